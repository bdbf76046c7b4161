//! Appends to a `SessionChain`'s file, which other processes may share, a crash may have cut, and
//! anyone may delete or replace.

use std::{
    fs::{self, File, Metadata},
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use super::{action::Sealed, chain::End};
use crate::aap::{
    Error,
    json::{Document, Problem},
    verify::{Expectations, MAX_LINE, verify},
};

/// How much of the file's end is read again before each use: several actions of the usual size.
const ENDING: u64 = 4 << 10;

pub(super) struct ChainFile {
    file: File,
    path: PathBuf,
    /// How many bytes have been verified or written.
    known: u64,
    /// The last of those bytes. They show a file that was overwritten in place.
    ending: Vec<u8>,
    /// The last line has no line end, as AAP's Python implementation leaves it.
    line_open: bool,
    pub torn: Option<PathBuf>,
}

impl ChainFile {
    pub fn open(path: &Path, end: &mut End) -> Result<Self, Error> {
        // Not in append mode, in which Windows cannot cut a torn line. The lock orders the writes.
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)?;
        if !file.metadata()?.is_file() {
            return Err(io::Error::other("not a regular file").into());
        }
        let mut chain = Self {
            file,
            path: std::path::absolute(path)?,
            known: 0,
            ending: Vec::new(),
            line_open: false,
            torn: None,
        };
        sync_folder_of(&chain.path);
        chain.locked(end, |_, _| Ok(()))?;
        Ok(chain)
    }

    /// Appends the line that `seal` makes for the chain's end as it is by then.
    pub fn append(
        &mut self,
        end: &mut End,
        seal: impl FnOnce(&End) -> Result<Sealed, Error>,
    ) -> Result<Sealed, Error> {
        self.locked(end, |chain, end| {
            chain.check_path()?;
            let sealed = seal(end)?;
            let separator = if chain.line_open { "\n" } else { "" };
            let text = format!("{separator}{}\n", sealed.line);
            chain.file.seek(SeekFrom::End(0))?;
            if let Err(error) = chain.file.write_all(text.as_bytes()) {
                // If this fails too, the next writer finds a torn line and sets it aside.
                let _ = chain.file.set_len(chain.known);
                return Err(error.into());
            }
            chain.known += text.len() as u64;
            chain.ending.extend(text.as_bytes());
            let surplus = chain.ending.len().saturating_sub(ENDING as usize);
            chain.ending.drain(..surplus);
            chain.line_open = false;
            Ok(sealed)
        })
    }

    pub fn read<T>(
        &mut self,
        end: &mut End,
        reader: impl FnOnce(&mut dyn Read, &End) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.locked(end, |chain, end| {
            reader(&mut chain.bytes(0, chain.known)?, end)
        })
    }

    pub fn sync(&self) -> Result<(), Error> {
        self.file.sync_data()?;
        self.check_path()
    }

    /// Fails unless the file is in its place and still holds the chain.
    pub fn check(&mut self, end: &mut End) -> Result<(), Error> {
        self.locked(end, |chain, _| chain.check_path())
    }

    /// Fails if the file could not grow by so many bytes. The trial is made on a file with no name
    /// beside it, so that no reader meets padding in the chain.
    pub fn check_room(&self, bytes: usize) -> Result<(), Error> {
        let trial = || {
            let path = fs::canonicalize(&self.path)?;
            let mut file = tempfile::tempfile_in(path.parent().unwrap_or(&path))?;
            if cfg!(unix) {
                // The gap takes no space, and brings a limit on file size into play.
                file.seek(SeekFrom::Start(self.known))?;
            }
            file.write_all(&vec![b' '; bytes])
        };
        use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
        match trial() {
            Err(error) if matches!(error.kind(), StorageFull | QuotaExceeded | FileTooLarge) => {
                Err(Error::Refused(format!(
                    "there is no room to record the call: {error}"
                )))
            }
            // A folder that takes no new file says nothing about the chain's own.
            _ => Ok(()),
        }
    }

    /// An open file takes writes even when its path no longer leads to it.
    fn check_path(&self) -> Result<(), Error> {
        let change = match fs::metadata(&self.path) {
            Ok(named) if identity(&named) == identity(&self.file.metadata()?) => return Ok(()),
            Ok(_) => "replaced",
            Err(error) if error.kind() == io::ErrorKind::NotFound => "deleted or renamed",
            Err(error) => return Err(error.into()),
        };
        Err(io::Error::other(format!("the file has been {change} since it was opened")).into())
    }

    /// Runs `job` with other writers shut out and `end` up to date.
    fn locked<T>(
        &mut self,
        end: &mut End,
        job: impl FnOnce(&mut Self, &End) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.file.lock()?;
        let result = self.catch_up(end).and_then(|()| job(self, end));
        self.file.unlock()?;
        result
    }

    /// Verifies what has been added since this process last looked.
    fn catch_up(&mut self, end: &mut End) -> Result<(), Error> {
        let length = self.file.metadata()?.len();
        if length < self.known {
            let lost = self.known - length;
            return Err(io::Error::other(format!(
                "the file has lost {lost} bytes since it was last read"
            ))
            .into());
        }
        if self.read_ending()? != self.ending {
            return Err(self.overwritten(length));
        }
        if length == self.known {
            return Ok(());
        }
        let tail = self.unended_line(length)?;
        let torn = is_torn(&tail);
        let whole = length - if torn { tail.len() as u64 } else { 0 };
        let mut read = verify(self.bytes(self.known, whole)?, &end.expectations()).into_result();
        if read.is_err() && self.known > 0 {
            // From the start, for the true line number.
            let all = verify(self.bytes(0, whole)?, &Expectations::default());
            read = all.into_result().and(read);
        }
        let read = read?;
        if torn {
            self.set_aside(&tail, whole)?;
        }
        end.advance(read);
        self.known = whole;
        self.ending = self.read_ending()?;
        self.line_open = !torn && !tail.is_empty();
        Ok(())
    }

    fn read_ending(&self) -> io::Result<Vec<u8>> {
        let mut ending = Vec::with_capacity(ENDING as usize);
        self.bytes(self.known.saturating_sub(ENDING), self.known)?
            .read_to_end(&mut ending)?;
        Ok(ending)
    }

    /// The first line at fault, unless another valid chain has taken this one's place.
    fn overwritten(&self, length: u64) -> Error {
        let finding = self.bytes(0, length).ok().and_then(|all| {
            let read = verify(all, &Expectations::default());
            read.into_result().err()
        });
        let message = "the file has been overwritten since it was last read";
        finding.unwrap_or_else(|| io::Error::other(message).into())
    }

    /// What follows the last line end among the new bytes.
    fn unended_line(&self, length: u64) -> io::Result<Vec<u8>> {
        let mut tail = Vec::new();
        // Nearly always the last byte settles it.
        for window in [1, MAX_LINE as u64 + 1] {
            tail.clear();
            let start = length.saturating_sub(window).max(self.known);
            self.bytes(start, length)?.read_to_end(&mut tail)?;
            if let Some(at) = memchr::memrchr(b'\n', &tail) {
                return Ok(tail.split_off(at + 1));
            }
        }
        Ok(tail)
    }

    fn set_aside(&mut self, fragment: &[u8], at: u64) -> io::Result<()> {
        let mut path = self.path.clone().into_os_string();
        path.push(".torn");
        let mut kept = File::options().append(true).create(true).open(&path)?;
        kept.write_all(&[fragment, b"\n"].concat())?;
        kept.sync_data()?;
        sync_folder_of(&self.path);
        self.torn = Some(path.into());
        self.file.set_len(at)
    }

    fn bytes(&self, start: u64, end: u64) -> io::Result<impl Read + '_> {
        let mut file = &self.file;
        file.seek(SeekFrom::Start(start))?;
        Ok(file.take(end - start))
    }
}

/// The start of a line as a recorder writes it, perhaps followed by the zeros that a file system
/// leaves after a power cut. Any other text is not ours to move.
fn is_torn(tail: &[u8]) -> bool {
    const OPENING: &[u8] = b"{\"action_id\":";
    let written = &tail[..tail
        .iter()
        .rposition(|&byte| byte != 0)
        .map_or(0, |at| at + 1)];
    let cut = written.len() < tail.len()
        || Document::of(written).is_err_and(|error| error.problem == Problem::Cut);
    !tail.is_empty() && cut && (written.starts_with(OPENING) || OPENING.starts_with(written))
}

#[cfg(unix)]
fn identity(file: &Metadata) -> impl PartialEq + use<> {
    use std::os::unix::fs::MetadataExt;
    (file.dev(), file.ino())
}

/// Stable Rust has no file id here.
#[cfg(not(unix))]
fn identity(file: &Metadata) -> impl PartialEq + use<> {
    file.created().ok()
}

/// Makes a new file's name durable, where the platform can.
fn sync_folder_of(path: &Path) {
    if let Some(Ok(folder)) = path.parent().map(File::open) {
        let _ = folder.sync_all();
    }
}
