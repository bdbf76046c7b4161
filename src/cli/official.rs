//! Accepts, for `suite`, the flags of a CI job written for a2aproject/a2a-tck and its pytest.

use std::{ffi::OsString, fs, path::PathBuf};

use crate::{
    engine::{Fatal, selection::Selection},
    report::ReportDir,
};

const EXTENSIONS: [&str; 2] = ["json", "html"];

#[derive(clap::Args, Clone)]
pub struct OfficialArgs {
    /// Also write compatibility.json and .html as PATH.json and PATH.html
    #[arg(long, value_name = "PATH", help_heading = "Output")]
    compatibility_report: Option<PathBuf>,
    #[arg(short = 'k', hide = true, value_name = "EXPRESSION", value_parser = keywords)]
    keywords: Option<Selection>,
    #[arg(long, hide = true, value_name = "NODE", value_parser = deselect)]
    deselect: Option<String>,
}

/// The official kit takes pytest's flags after a `--`. Here all flags are alike.
pub fn without_separators(argv: Vec<OsString>) -> Vec<OsString> {
    argv.into_iter().filter(|word| word != "--").collect()
}

/// The part of pytest's `-k` that filters and skips can say.
fn keywords(expression: &str) -> Result<Selection, String> {
    let words: Vec<&str> = expression.split_whitespace().collect();
    let unsupported = || "expected 'A or B' or 'A and not B and not C'; or use filters and --skip";
    if expression.contains(['(', ')']) {
        return Err(unsupported().into());
    }
    let mut selection = Selection::default();
    let joint = if words.contains(&"or") { "or" } else { "and" };
    for term in words.split(|word| *word == joint) {
        match (term, joint) {
            (["not", part], "and") => selection.skip.push((*part).to_owned()),
            ([part], _) if joint == "or" || selection.filters.is_empty() => {
                selection.filters.push((*part).to_owned());
            }
            _ => return Err(unsupported().into()),
        }
    }
    Ok(selection)
}

fn deselect(_: &str) -> Result<String, String> {
    Err("trials have other names here; use --skip REQUIREMENT-ID, or --known-failures".into())
}

impl OfficialArgs {
    pub fn filters(&self) -> Selection {
        self.keywords.clone().unwrap_or_default()
    }

    /// Removes an earlier run's copies, and proves that new ones can be written.
    pub fn prepare_copies(&self) -> Result<Option<Copies>, Fatal> {
        let Some(path) = &self.compatibility_report else {
            return Ok(None);
        };
        let (Some(folder), Some(stem)) = (path.parent(), path.file_stem()) else {
            return Err(Fatal::new("--compatibility-report needs a file name"));
        };
        let names = EXTENSIONS.map(|extension| format!("{}.{extension}", stem.display()));
        let dir = ReportDir::prepare(folder, &names.each_ref().map(String::as_str))?;
        Ok(Some(Copies { dir, names }))
    }
}

pub struct Copies {
    dir: ReportDir,
    names: [String; 2],
}

impl Copies {
    pub fn write(&self, originals: &ReportDir) -> Result<(), Fatal> {
        for (name, extension) in self.names.iter().zip(EXTENSIONS) {
            let bytes = read_back(originals, &format!("compatibility.{extension}"))?;
            self.dir.write(name, &bytes)?;
        }
        Ok(())
    }
}

pub fn read_back(dir: &ReportDir, name: &str) -> Result<Vec<u8>, Fatal> {
    let path = dir.path().join(name);
    fs::read(&path).map_err(|error| Fatal(format!("cannot read {}: {error}", path.display())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_keyword_expression_is_taken_exactly_or_refused() {
        let read = |text| keywords(text).map(|it| (it.filters.join(","), it.skip.join(",")));
        assert_eq!(read("A or B"), Ok(("A,B".into(), String::new())));
        assert_eq!(
            read("not B and A and not C"),
            Ok(("A".into(), "B,C".into()))
        );
        for refused in ["A and B", "A or not B", "A or B and not C", "not (A)", ""] {
            assert!(read(refused).is_err(), "{refused}");
        }
    }
}
