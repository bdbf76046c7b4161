//! Prepares the folder that reports go to, and writes them whole. Used by the CLI.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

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
        let mut first_refusal = Ok(());
        for file in names.iter().map(|name| path.join(name)) {
            if let Err(error) = fs::remove_file(&file)
                && error.kind() != io::ErrorKind::NotFound
            {
                let refusal = refuse("remove the earlier report", &file, error);
                first_refusal = first_refusal.and(Err(refusal));
            }
        }
        first_refusal?;
        tempfile::tempfile_in(path)
            .and_then(|mut probe| probe.write_all(b"\n"))
            .map_err(|error| refuse("write in the report folder", path, error))?;
        Ok(Self {
            path: path.to_owned(),
        })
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
        let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
        match folder.and_then(|()| files::write_atomically(&path, fill)) {
            Ok(()) => Ok(path),
            Err(error) => Err(Fatal(format!("cannot write {}: {error}", path.display()))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn earlier_reports_go_and_other_files_stay() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["old.json", "mine.txt"] {
            fs::write(folder.path().join(name), "x").unwrap();
        }
        ReportDir::prepare(folder.path(), &["absent.xml", "old.json"]).unwrap();
        let left = fs::read_dir(&folder)
            .unwrap()
            .map(|file| file.unwrap().file_name());
        assert_eq!(left.collect::<Vec<_>>(), ["mine.txt"]);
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
        fs::write(folder.path().join("b.xml"), "green").unwrap();
        let error = ReportDir::prepare(folder.path(), &["a.json", "b.xml"]).unwrap_err();
        assert!(error.0.contains("a.json"));
        assert!(!folder.path().join("b.xml").exists());
    }
}
