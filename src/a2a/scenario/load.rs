//! Finds scenario files, follows their includes, and gathers what is wrong with them. Used by a run
//! and by `lint`.

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
    rc::Rc,
};

use annotate_snippets::Level;
use include_dir::{Dir, include_dir};

use super::{
    Scenario,
    parse::{Document, Variables},
    problem::{Problem, quoted},
};
use crate::engine::{Fatal, files, sort_by_key};

static EMBEDDED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/scenarios");

/// Some fifty times all of the kit's own scenarios.
pub const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_INCLUDE_DEPTH: usize = 16;
/// Showing a problem takes a pass over its file.
const MAX_WARNINGS_SHOWN: usize = 100;
const SUFFIXES: [&str; 3] = [".acts.yaml", ".acts.yml", ".acts.json"];

/// The kit's own scenarios.
pub fn builtin() -> Result<Vec<Scenario>, Fatal> {
    read_builtin().into_result()
}

/// The scenarios in these folders and files.
pub fn load_dirs(paths: &[PathBuf]) -> Result<Vec<Scenario>, Fatal> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let mut loaded = read_paths(paths)?;
    if loaded.errors.is_empty() && loaded.scenarios.is_empty() {
        loaded
            .errors
            .push("error: no test in them is for this protocol version".to_owned());
    }
    loaded.into_result()
}

/// A requirement, if the test names one, and an ID.
type TestName = (Option<String>, String);

/// Scenarios, and the problems met on the way, ready to print.
#[derive(Default)]
pub struct Loaded {
    pub scenarios: Vec<Scenario>,
    pub files: usize,
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
    /// With those that are too many to show.
    pub warning_count: usize,
    /// Where the tests of each name are among the scenarios, and their files.
    taken: HashMap<TestName, Vec<(usize, String)>>,
}

impl Loaded {
    fn into_result(self) -> Result<Vec<Scenario>, Fatal> {
        if self.errors.is_empty() {
            return Ok(self.scenarios);
        }
        Err(Fatal(format!(
            "the scenarios cannot be loaded\n\n{}",
            self.errors.join("\n\n")
        )))
    }

    /// Takes the tests and problems out of a document.
    pub(super) fn add(&mut self, file: &str, text: &str, document: &mut Document) {
        self.files += 1;
        for (test, span) in document.tests.drain(..) {
            let namesakes = self
                .taken
                .entry((test.requirement.clone(), test.id.clone()))
                .or_default();
            // Trial names hold the transport, so tests of different bindings may share a slug.
            let clash = namesakes.iter().find(|(index, _)| {
                test.requirement.is_none()
                    || self.scenarios[*index]
                        .bindings
                        .iter()
                        .any(|each| test.bindings.contains(each))
            });
            if let Some((_, other)) = clash {
                let problem = Problem::new(
                    &span,
                    format!("another test is also named {}", quoted(&test.id)),
                );
                document
                    .errors
                    .push(problem.help(format!("it is in {other}")));
                break;
            }
            namesakes.push((self.scenarios.len(), file.to_owned()));
            self.scenarios.push(test);
        }
        self.errors.extend(
            document
                .errors
                .iter()
                .map(|problem| problem.render(Level::ERROR, file, text)),
        );
        self.warning_count += document.warnings.len();
        let shown = document
            .warnings
            .iter()
            .take(MAX_WARNINGS_SHOWN - self.warnings.len());
        self.warnings
            .extend(shown.map(|problem| problem.render(Level::WARNING, file, text)));
    }
}

pub(super) fn builtin_files() -> impl Iterator<Item = &'static include_dir::File<'static>> {
    let levels = crate::engine::Level::ALL.into_iter();
    let folders = levels.filter_map(|level| EMBEDDED.get_dir(level.slug()));
    folders
        .flat_map(Dir::files)
        .filter(|file| is_scenario_file(file.path()))
}

pub(super) fn read_builtin() -> Loaded {
    let mut loaded = Loaded::default();
    for file in builtin_files() {
        let text = String::from_utf8_lossy(file.contents());
        let name = format!("scenarios/{}", file.path().display());
        loaded.add(&name, &text, &mut Document::parse(&text, None));
    }
    loaded
}

/// Fails only if a path cannot be read or holds no scenario file.
pub fn read_paths(paths: &[PathBuf]) -> Result<Loaded, Fatal> {
    let mut files = Vec::new();
    for path in paths {
        let before = files.len();
        find(path, &mut HashSet::new(), &mut files)?;
        if files.len() == before {
            return Err(Fatal(format!(
                "{} has no scenario files; their names end in .acts.yaml",
                shown(path)
            )));
        }
    }
    // A file that another includes waits for it, so as to see its variables.
    let included: HashSet<PathBuf> = files
        .iter()
        .flat_map(|file| {
            let names = Document::includes_of(&read_text(file).unwrap_or_default());
            names.into_iter().map(|name| identity(&beside(file, &name)))
        })
        .collect();
    sort_by_key(&mut files, |file| included.contains(&identity(file)));

    let mut reader = Reader {
        loaded: Loaded::default(),
        seen: HashSet::new(),
        chain: Vec::new(),
    };
    for file in &files {
        if let Err(why) = reader.read(file, None) {
            reader.loaded.errors.push(format!("error: {why}"));
        }
    }
    Ok(reader.loaded)
}

struct Reader {
    loaded: Loaded,
    seen: HashSet<PathBuf>,
    /// The files whose includes are being read.
    chain: Vec<PathBuf>,
}

impl Reader {
    fn read(&mut self, file: &Path, inherited: Option<Rc<Variables>>) -> Result<(), String> {
        let (name, id) = (shown(file), identity(file));
        if self.chain.contains(&id) {
            return Err(format!(
                "the includes form a cycle: {name} leads back to itself"
            ));
        } else if self.chain.len() == MAX_INCLUDE_DEPTH {
            return Err(format!(
                "the includes pass the limit of {MAX_INCLUDE_DEPTH} levels"
            ));
        } else if !self.seen.insert(id.clone()) {
            return Ok(());
        }
        let text = read_text(file).map_err(|why| format!("cannot read {name}: {why}"))?;
        let mut document = Document::parse(&text, inherited);
        self.chain.push(id);
        for (included, span) in &document.includes {
            if let Err(why) = self.read(
                &beside(file, included),
                Some(Rc::clone(&document.variables)),
            ) {
                document.errors.push(Problem::new(span, why));
                break;
            }
        }
        self.chain.pop();
        self.loaded.add(&name, &text, &mut document);
        Ok(())
    }
}

/// A file named outright is taken whatever it is called.
fn find(
    path: &Path,
    folders: &mut HashSet<PathBuf>,
    files: &mut Vec<PathBuf>,
) -> Result<(), Fatal> {
    let unreadable = |error| {
        Fatal(format!(
            "cannot read the scenarios at {}: {error}",
            shown(path)
        ))
    };
    if !fs::metadata(path).map_err(unreadable)?.is_dir() {
        files.push(path.to_owned());
    } else if folders.insert(identity(path)) {
        let entries =
            fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut entries: Vec<PathBuf> = entries.map_err(unreadable)?;
        entries.sort();
        for entry in entries {
            // Editors' locks and the `._` twins that macOS leaves have the same ending.
            let hidden = entry
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            if !hidden && (entry.is_dir() || is_scenario_file(&entry)) {
                find(&entry, folders, files)?;
            }
        }
    }
    Ok(())
}

fn is_scenario_file(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
}

fn beside(file: &Path, name: &str) -> PathBuf {
    file.parent().unwrap_or(file).join(name.replace('\\', "/"))
}

fn identity(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

fn shown(path: &Path) -> String {
    path.to_string_lossy()
        .replace(files::is_unprintable, "\u{fffd}")
}

fn read_text(file: &Path) -> Result<String, String> {
    // A pipe or a device would never end, or never start.
    if !fs::metadata(file)
        .map_err(|error| error.to_string())?
        .is_file()
    {
        return Err("it is not a file".to_owned());
    }
    files::read_text(file, MAX_FILE_BYTES).map_err(|error| error.to_string())
}
