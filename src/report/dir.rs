//! Prepares the folder that reports go to, and writes them whole, never in place of a file of
//! the user's. Used by the CLI.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::own;
use crate::engine::{Fatal, files};

#[derive(Clone, Debug)]
pub struct ReportDir {
    path: PathBuf,
}

impl ReportDir {
    /// Makes the folder, proves it writable and removes the named files of an earlier run, so that
    /// a run which then dies leaves no old verdict behind. Call it before anything else can fail.
    pub fn prepare(path: &Path, names: &[&str]) -> Result<Self, Fatal> {
        let path = if path == Path::new("") {
            Path::new(".")
        } else {
            path
        };
        let refuse = |what: &str, place: &Path, error: io::Error| {
            let place = place.display();
            Fatal(format!(
                "cannot {what} {place}: {error}. Choose another folder with --report-dir"
            ))
        };
        fs::create_dir_all(path).map_err(|error| refuse("make the report folder", path, error))?;
        Self::clear(path, names)?;
        tempfile::tempfile_in(path)
            .and_then(|mut probe| probe.write_all(b"\n"))
            .map_err(|error| refuse("write in the report folder", path, error))?;
        Ok(Self {
            path: path.to_owned(),
        })
    }

    /// Removes those of the named files that the kit wrote. The error names each other one.
    pub fn clear(path: &Path, names: &[&str]) -> Result<(), Fatal> {
        let clear = |file: &Path| match is_earlier_report(file)? {
            false => Ok(()),
            // The link is the user's.
            true if file.is_symlink() => fs::write(file, "").map_err(|it| it.to_string()),
            true => fs::remove_file(file).map_err(|error| error.to_string()),
        };
        let files = names.iter().map(|name| path.join(name));
        let refusals = files.filter_map(|file| Some(refusal(&file, &clear(&file).err()?)));
        match refusals.collect::<Vec<_>>().join("\n") {
            none if none.is_empty() => Ok(()),
            all => Err(Fatal(all)),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<PathBuf, Fatal> {
        self.write_with(name, |out| out.write_all(bytes))
    }

    /// For a report too large to hold in memory beside the result.
    pub(super) fn write_with(
        &self,
        name: &str,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<PathBuf, Fatal> {
        let path = self.path.join(name);
        // A file may have come since the folder was prepared.
        is_earlier_report(&path).map_err(|why| Fatal(refusal(&path, &why)))?;
        let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
        match folder.and_then(|()| files::write_atomically(&path, fill)) {
            Ok(()) => Ok(path),
            Err(error) => Err(Fatal(format!("cannot write {}: {error}", path.display()))),
        }
    }
}

/// False if writing here loses nothing. An error if a file of the user's is in the way.
fn is_earlier_report(path: &Path) -> Result<bool, String> {
    let found = match fs::metadata(path) {
        Ok(found) => found,
        Err(_) if path.is_symlink() => return Err("it is a link that leads nowhere".into()),
        // Writing will say what else is wrong.
        Err(_) => return Ok(false),
    };
    // A recorder may have an empty chain open.
    let is_chain = path.extension().is_some_and(|kind| kind == "jsonl") && !path.is_symlink();
    match () {
        () if found.is_dir() => Err("it is a folder".into()),
        () if !found.is_file() || (found.len() == 0 && !is_chain) => Ok(false),
        () if own::is_ours(path).map_err(|error| error.to_string())? => Ok(true),
        () => Err("agent-tck did not write it".into()),
    }
}

fn refusal(path: &Path, why: &str) -> String {
    let path = path.display();
    format!("cannot replace {path}: {why}. Move it, or choose another place for the reports")
}

#[cfg(test)]
mod tests {
    use super::*;

    const EARLIER: &str = r#"<?xml version="1.0"?> <testsuites name="agent-tck"/>"#;

    #[test]
    fn earlier_reports_go_and_other_files_stay() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["old.xml", "copy.xml"] {
            fs::write(folder.path().join(name), EARLIER).unwrap();
        }
        let dir = ReportDir::prepare(folder.path(), &["absent.json", "old.xml"]).unwrap();
        let left = fs::read_dir(&folder)
            .unwrap()
            .map(|file| file.unwrap().file_name());
        assert_eq!(left.collect::<Vec<_>>(), ["copy.xml"]);

        let late = folder.path().join("absent.json");
        fs::write(&late, "mine").unwrap();
        assert!(dir.write("absent.json", b"{}").is_err());
        assert_eq!(fs::read_to_string(late).unwrap(), "mine");
    }

    #[test]
    fn a_folder_that_cannot_exist_is_refused_by_name() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let error = ReportDir::prepare(&file.path().join("out"), &[])
            .unwrap_err()
            .0;
        assert!(
            error.contains("out: ") && error.contains("--report-dir"),
            "{error}"
        );
    }

    #[test]
    fn one_report_that_cannot_be_removed_does_not_save_the_others() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("a.json")).unwrap();
        fs::write(folder.path().join("b.xml"), EARLIER).unwrap();
        let error = ReportDir::prepare(folder.path(), &["a.json", "b.xml"]).unwrap_err();
        assert!(error.0.contains("a.json"));
        assert!(!folder.path().join("b.xml").exists());
    }
}
