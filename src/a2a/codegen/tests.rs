use std::{fs, path::Path};

use clap::ValueEnum;

use super::*;
use crate::a2a::behavior;

fn every_step() -> Behaviors {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    Behaviors::load(&root.join("src/a2a/codegen/every_step.feature")).unwrap()
}

fn builtin(target: Target) -> Vec<File> {
    generate(target, behavior::builtin(), JAVA_SDK_VERSION)
}

/// A file that is its template plus the mark is only named, since the template is its snapshot.
#[test]
fn projects_match_their_snapshots() {
    for &target in Target::value_variants() {
        let folder = target.project().folder;
        let shown = generate(target, &every_step(), JAVA_SDK_VERSION)
            .into_iter()
            .map(|File { path, content }| {
                let template = TEMPLATES.get_file(format!("{folder}/{path}.in"));
                let body =
                    template.and_then(|template| content.strip_suffix(template.contents_utf8()?));
                match body {
                    Some(heading) => format!("=== {path}\n{heading}(the template)\n"),
                    None => format!("=== {path}\n{content}"),
                }
            });
        insta::assert_snapshot!(folder, shown.collect::<String>());
    }
}

#[test]
fn a_project_can_be_generated_again_in_place() {
    for &target in Target::value_variants() {
        let folder = tempfile::tempdir().unwrap();
        write(folder.path(), &builtin(target)).unwrap();
        write(folder.path(), &generate(target, &every_step(), "1")).unwrap();
        let listed = fs::read_to_string(folder.path().join(target.project().behaviors)).unwrap();
        assert!(listed.contains("x-endless") && !listed.contains("tck-cancel"));
    }
}

#[test]
fn a_driver_is_whole_and_can_be_generated_again_in_place() {
    for &target in Target::value_variants() {
        let Some(files) = generate_driver(target) else {
            assert_eq!(target, Target::Java);
            continue;
        };
        let folder = tempfile::tempdir().unwrap();
        for _ in 0..2 {
            write(folder.path(), &files).unwrap();
        }
        let has = |text| files.iter().any(|file| file.content.contains(text));
        assert!(has("Describe") && !has("{{mark}}") && !has("{{start}}"));
    }
}

#[test]
fn one_foreign_file_stops_all_writing() {
    let folder = tempfile::tempdir().unwrap();
    let own = format!("# Mine\n\nIt only mentions \"{MARK}\"\n");
    fs::write(folder.path().join("steps.py"), &own).unwrap();
    let error = write(folder.path(), &builtin(Target::Python)).unwrap_err();
    assert!(error.0.ends_with("steps.py"), "{error}");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert_eq!(
        fs::read_to_string(folder.path().join("steps.py")).unwrap(),
        own
    );
}

#[cfg(unix)]
#[test]
fn a_link_is_not_written_through() {
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink("elsewhere", folder.path().join("main.go")).unwrap();
    assert!(write(folder.path(), &builtin(Target::Go)).is_err());
    assert!(!folder.path().join("elsewhere").exists());
}

#[test]
fn a_project_without_states_does_not_import_them() {
    let folder = tempfile::tempdir().unwrap();
    let feature = "Feature: F\nScenario: S\nWhen a message is received with prefix \"p\"\nThen return a message with a text part \"t\"";
    fs::write(folder.path().join("f.feature"), feature).unwrap();
    let behaviors = Behaviors::load(folder.path()).unwrap();
    for &target in Target::value_variants() {
        let imports = scenarios::list(target, &behaviors).imports;
        assert!(
            !imports.contains("TaskState") && !imports.contains("a2a-go"),
            "{imports}"
        );
    }
}
