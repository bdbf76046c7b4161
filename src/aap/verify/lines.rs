//! Reads JSON Lines in chunks for the verifier: split at LF alone, and as people really save it.

use std::{
    io::{self, Read},
    mem,
    ops::{ControlFlow, Range},
};

use super::{Entry, Inspector, Unreadable};

/// Thousands of times a usual action, which holds hashes and little else.
pub(crate) const MAX_LINE: usize = 16 << 20;

pub(crate) const BOM: &[u8] = b"\xef\xbb\xbf";

/// Small enough to stay in a core's cache between the read and the hashing.
const CHUNK: usize = 256 << 10;

/// More actions than a chunk can hold if they are valid. Bounds memory when they are not.
const BATCH: usize = 1024;

pub(crate) fn too_long() -> String {
    format!("longer than the limit of {} MiB", MAX_LINE >> 20)
}

pub(crate) fn is_blank(line: &[u8]) -> bool {
    line.iter().all(u8::is_ascii_whitespace)
}

/// Cuts a stream into runs of whole lines.
pub(super) struct Chunks<R> {
    input: R,
    /// The start of a line whose end has not been read.
    carry: Vec<u8>,
    started: bool,
    ended: bool,
}

impl<R: Read> Chunks<R> {
    pub fn new(input: R) -> Self {
        Self {
            input,
            carry: Vec::new(),
            started: false,
            ended: false,
        }
    }

    /// Fills the front of `buffer`, and returns how far.
    fn read(&mut self, buffer: &mut Vec<u8>) -> io::Result<usize> {
        let mut filled = self.carry.len();
        buffer.resize(filled + CHUNK, 0);
        buffer[..filled].copy_from_slice(&self.carry);
        self.carry.clear();
        // A line that is sure to be refused is handed on unfinished.
        while filled <= MAX_LINE + BOM.len() + b"\r".len() {
            buffer.resize(filled + CHUNK, 0);
            let fresh = match self.input.read(&mut buffer[filled..]) {
                Ok(0) => break,
                Ok(count) => filled..filled + count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Err(error),
            };
            filled = fresh.end;
            if let Some(at) = memchr::memrchr(b'\n', &buffer[fresh.clone()]) {
                let end = fresh.start + at + 1;
                self.carry.extend_from_slice(&buffer[end..filled]);
                return Ok(end);
            }
        }
        self.ended = true;
        Ok(filled)
    }
}

/// What some consecutive lines held. Line numbers count from 1 within the batch.
#[derive(Default)]
pub(super) struct Batch {
    pub entries: Vec<(u64, Entry)>,
    pub lines: u64,
    pub bytes: u64,
    pub unreadable: Option<Unreadable>,
}

/// One thread's buffers.
#[derive(Default)]
pub(super) struct Worker {
    buffer: Vec<u8>,
    inspector: Inspector,
}

impl Worker {
    /// Where the next lines lie in this worker's buffer; None at the end of the input.
    pub fn take_chunk(
        &mut self,
        chunks: &mut Chunks<impl Read>,
    ) -> Option<io::Result<Range<usize>>> {
        if chunks.ended {
            return None;
        }
        let first = !mem::replace(&mut chunks.started, true);
        let read = chunks.read(&mut self.buffer);
        chunks.ended |= read.is_err();
        Some(read.map(|end| {
            let marked = first && self.buffer[..end].starts_with(BOM);
            usize::from(marked) * BOM.len()..end
        }))
    }

    pub fn inspect(
        &mut self,
        chunk: io::Result<Range<usize>>,
        mut deliver: impl FnMut(Batch) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut batch = Batch::default();
        let mut rest = match chunk {
            Ok(range) => &self.buffer[range],
            Err(error) => {
                batch.unreadable = Some(Unreadable::from(error));
                &[]
            }
        };
        batch.entries.reserve(BATCH.min(rest.len() / 400 + 1));
        while !rest.is_empty() && batch.unreadable.is_none() {
            let end = memchr::memchr(b'\n', rest).map_or(rest.len(), |at| at + 1);
            let line;
            (line, rest) = rest.split_at(end);
            batch.lines += 1;
            batch.bytes += end as u64;
            let line = line.strip_suffix(b"\n").unwrap_or(line);
            let line = line.strip_suffix(b"\r").unwrap_or(line);
            if line.len() <= MAX_LINE && is_blank(line) {
                continue;
            }
            match self.inspector.inspect(line) {
                Ok(entry) => batch.entries.push((batch.lines, entry)),
                Err(cause) => {
                    let line = Some(batch.lines);
                    batch.unreadable = Some(Unreadable { line, cause });
                }
            }
            if batch.entries.len() == BATCH {
                deliver(mem::take(&mut batch))?;
            }
        }
        deliver(batch)
    }
}

impl From<io::Error> for Unreadable {
    fn from(error: io::Error) -> Self {
        Self {
            line: None,
            cause: format!("cannot read it: {error}"),
        }
    }
}

/// The likely reason that a line is no JSON object, where it is a matter of how the file was saved.
pub(super) fn diagnose(line: &[u8]) -> Option<&'static str> {
    Some(match line.trim_ascii() {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [b'{', 0, ..] | [0, b'{', ..] => {
            "this is UTF-16; save the file as UTF-8"
        }
        [0x1f, 0x8b, ..] => "this is gzip; pipe it through `gunzip -c`",
        [0xef, 0xbb, 0xbf, ..] => "a byte order mark is allowed only at the start of the file",
        [b'{'] | [b'['] | [b'[', b'{', ..] => {
            "a chain is JSON Lines, with one whole action on each line, not indented or in an array"
        }
        text if memchr::memmem::find(text, b"}\r").is_some() => {
            "its lines end in CR alone; save the file with LF or CRLF"
        }
        text if memchr::memmem::find(text, b"}{\"").is_some() => {
            "two actions seem to share this line; put a line end between them"
        }
        _ => return None,
    })
}
