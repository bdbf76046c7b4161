//! Reads users' text files and writes files atomically, for the CLI, the loaders and the reports.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Read, Write},
    path::Path,
};

/// The text of a file as editors save it: UTF-8, or UTF-16 with a byte order mark, with any kind
/// of line end. A file of more than `limit` bytes is refused.
pub fn read_text(path: &Path, limit: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        let message = format!("it is larger than the limit of {} KiB", limit / 1024);
        return Err(io::Error::other(message));
    }
    let text = match bytes.as_slice() {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = memchr::memchr_iter(b'\n', valid).count() + 1;
            io::Error::other(format!("line {line} is not UTF-8; save the file as UTF-8"))
        })?,
    };
    let text = text.trim_start_matches('\u{feff}');
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> io::Result<String> {
    let (pairs, odd) = bytes.as_chunks::<2>();
    let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
    String::from_utf16(&units)
        .ok()
        .filter(|_| odd.is_empty())
        .ok_or_else(|| io::Error::other("it is not valid UTF-16; save the file as UTF-8"))
}

/// Whether a character would act on a terminal, reorder the text around it, or break YAML or XML.
pub fn is_unprintable(c: char) -> bool {
    matches!(c, '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Replaces a file with what `fill` writes. A reader sees the old file or the whole new one.
pub fn write_atomically(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    // Renaming over a link or a device such as /dev/stdout would replace it, not write to it.
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|found| !found.is_file()) {
        return fill(&mut File::options().write(true).open(path)?);
    }
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().filter(|parent| *parent != Path::new(""));
    // Opened here because tempfile's own files are private, and CI jobs read reports as other users.
    let mut file = tempfile::Builder::new().make_in(folder.unwrap_or(Path::new(".")), |name| {
        File::create_new(name)
    })?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    let mut out = BufWriter::with_capacity(64 * 1024, file.as_file_mut());
    fill(&mut out)?;
    out.flush()?;
    drop(out);
    file.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Result<String, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, bytes).unwrap();
        read_text(file.path(), 1024).map_err(|error| error.to_string())
    }

    #[test]
    fn marks_and_line_ends_do_not_change_the_text() {
        for saved in [
            &b"a\nb"[..],
            b"\xef\xbb\xbfa\r\nb",
            b"a\rb",
            b"\xff\xfea\0\r\0\n\0b\0",
            b"\xfe\xff\0a\0\n\0b",
        ] {
            assert_eq!(read(saved).unwrap(), "a\nb");
        }
    }

    #[test]
    fn unreadable_text_is_refused_with_its_cause() {
        assert!(read(b"a\n\xe9").unwrap_err().contains("line 2"));
        assert!(read(b"\xff\xfea").unwrap_err().contains("UTF-16"));
        assert!(read(&[b'a'; 1025]).unwrap_err().contains("1 KiB"));
    }

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        fs::write(&path, "old").unwrap();
        let result = write_atomically(&path, |out| {
            out.write_all(b"half")?;
            Err(io::Error::other("disk full"))
        });
        assert!(result.is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
