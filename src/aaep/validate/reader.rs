//! Reads a file one message at a time, and finds the place of a field within one, for `validate`.

use std::{io::Read, ops::Range};

use serde::de::{DeserializeOwned, IgnoredAny};

use crate::aaep::{
    message::{Message, Unreadable},
    wire::duplex::MAX_MESSAGE,
};

/// Lines of a captured event stream that hold no message.
const STREAM_FIELDS: [&[u8]; 4] = [b"event:", b"id:", b"retry:", b":"];

/// What is in memory ahead of each message, so that one past the limit shows as such.
const LOOKAHEAD: usize = MAX_MESSAGE + 1024;

/// Bytes that are quoted of a line that is not JSON.
const QUOTED: usize = 400;

/// A message, or text that should have been one.
struct Piece {
    range: Range<usize>,
    /// Where it stops being JSON, and why.
    error: Option<(usize, serde_json::Error)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Next {
    /// Anything that may stand outside an array.
    Any,
    FirstItem,
    Item,
    Separator,
    /// An array is broken, so the rest of the file has no known shape.
    Nothing,
}

/// Takes one value, an array of them, JSON Lines, values one after another, or captured
/// server-sent events.
pub struct Reader<R> {
    source: R,
    /// The part of the file that is in memory, and the place reached in it.
    window: Vec<u8>,
    at: usize,
    line: usize,
    /// The bytes read so far.
    size: u64,
    source_ended: bool,
    /// A carriage return alone ends each line.
    old_mac: bool,
    next: Next,
}

impl<R: Read> Reader<R> {
    pub fn new(source: R) -> Result<Self, String> {
        let mut this = Self {
            source,
            window: Vec::new(),
            at: 0,
            line: 1,
            size: 0,
            source_ended: false,
            old_mac: false,
            next: Next::Any,
        };
        this.fill()?;
        let head = &this.window[..this.window.len().min(2)];
        if head == [0xFF, 0xFE] || head == [0xFE, 0xFF] || head.contains(&0) {
            let why = "it is UTF-16 or binary, and AAEP allows only UTF-8 (§3.8); save it as UTF-8";
            return Err(why.into());
        }
        if this.window.starts_with("\u{feff}".as_bytes()) {
            this.at = '\u{feff}'.len_utf8();
        }
        this.old_mac = !this.window.contains(&b'\n');
        this.mend_line_ends();
        Ok(this)
    }

    fn fill(&mut self) -> Result<(), String> {
        if self.source_ended || self.window.len() - self.at >= LOOKAHEAD {
            return Ok(());
        }
        self.window.drain(..std::mem::take(&mut self.at));
        let mut part = self.source.by_ref().take(2 * LOOKAHEAD as u64);
        let read = part.read_to_end(&mut self.window);
        let read = read.map_err(|error| error.to_string())?;
        self.source_ended = read < 2 * LOOKAHEAD;
        self.size += read as u64;
        self.mend_line_ends();
        super::within_limit(self.size)
    }

    fn mend_line_ends(&mut self) {
        if self.old_mac {
            let returns = self.window.iter_mut().filter(|byte| **byte == b'\r');
            returns.for_each(|byte| *byte = b'\n');
        }
    }

    fn line_of(&self, offset: usize) -> usize {
        self.line + line_ends(&self.window[self.at..offset])
    }

    fn advance(&mut self, to: usize) {
        (self.line, self.at) = (self.line_of(to), to);
    }

    /// The next message, with its line. The error says why the file cannot be judged at all.
    pub fn message(&mut self) -> Result<Option<Message>, String> {
        loop {
            self.fill()?;
            let (text, at) = (&self.window, self.at);
            let rest = &text[at..];
            let (next, to) = match (self.next, rest.first()) {
                (Next::Nothing, _) | (Next::Any, None) => return Ok(None),
                (same, Some(byte)) if byte.is_ascii_whitespace() => (same, skip_space(text, at)),
                (Next::Any, Some(b'[')) => (Next::FirstItem, at + 1),
                (Next::FirstItem | Next::Separator, Some(b']')) => (Next::Any, at + 1),
                (Next::Separator, Some(b',')) => (Next::Item, at + 1),
                (Next::Separator, _) => {
                    self.next = Next::Nothing;
                    return Ok(Some(self.broken(at, "expected `,` or `]`")));
                }
                (Next::Any, _) if rest.starts_with(b"data:") => (Next::Any, at + b"data:".len()),
                (Next::Any, _) if STREAM_FIELDS.iter().any(|field| rest.starts_with(field)) => {
                    (Next::Any, line_end(text, at))
                }
                _ => return self.value().map(Some),
            };
            self.next = next;
            self.advance(to);
        }
    }

    fn value(&mut self) -> Result<Message, String> {
        let in_array = self.next != Next::Any;
        let Piece { range, error } = piece_at(&self.window, self.at, in_array);
        let cut_off = !self.source_ended && range.end == self.window.len();
        let too_large = match &error {
            Some((_, error)) => cut_off && error.is_eof(),
            None => range.len() > MAX_MESSAGE,
        };
        if too_large {
            let line = self.line;
            return Err(format!(
                "the message on line {line} is larger than the limit of 1 MiB"
            ));
        }
        if in_array {
            self.next = error.as_ref().map_or(Next::Separator, |_| Next::Nothing);
        }
        let message = match error {
            Some((offset, error)) => {
                let problem = error.to_string();
                let problem = problem.split(" at line ").next().unwrap_or_default();
                self.broken(offset, problem)
            }
            None => Message {
                line: self.line,
                ..Message::parse(&self.window[range.clone()])
            },
        };
        self.advance(range.end);
        Ok(message)
    }

    /// Stands for text that stops being JSON at `offset`.
    fn broken(&self, offset: usize, problem: &str) -> Message {
        let before = memchr::memrchr(b'\n', &self.window[self.at..offset]);
        let start = self.at + before.map_or(0, |end| end + 1);
        let shown = &self.window[start..line_end(&self.window, start).min(start + QUOTED)];
        Message {
            line: self.line_of(offset),
            text: String::from_utf8_lossy(shown).trim().into(),
            unreadable: Some(Unreadable::Json(problem.into())),
            ..Message::default()
        }
    }
}

pub fn line_ends(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count()
}

fn piece_at(text: &[u8], start: usize, in_array: bool) -> Piece {
    // In JSON Lines, and between printed objects, a line that starts with `{` starts a message.
    let next = |end: usize| memchr::memmem::find(&text[start..end], b"\n{").map(|at| start + at);
    // An object whose inner objects are not indented reaches past such a line.
    let unindented = || text[start..line_end(text, start)].trim_ascii() == b"{";
    let is_object = text.get(start) == Some(&b'{');
    if (in_array || is_object)
        && let Ok((_, end)) = value_at::<IgnoredAny>(text, start)
        && (in_array || next(end).is_none() || unindented())
    {
        let (range, error) = (start..end, None);
        return Piece { range, error };
    }
    let end = match is_object {
        _ if in_array => text.len(),
        true => next(text.len()).unwrap_or(text.len()),
        false => line_end(text, start),
    };
    match value_at::<IgnoredAny>(&text[..end], start) {
        Ok((_, end)) => Piece {
            range: start..end,
            error: None,
        },
        Err(error) => {
            let lines = text[start..end].split_inclusive(|byte| *byte == b'\n');
            let offset: usize = lines
                .take(error.line().saturating_sub(1))
                .map(<[u8]>::len)
                .sum();
            let last = start + text[start..end].trim_ascii_end().len().saturating_sub(1);
            Piece {
                range: start..end,
                error: Some(((start + offset).min(last), error)),
            }
        }
    }
}

/// A value and where it ends.
fn value_at<T: DeserializeOwned>(text: &[u8], start: usize) -> serde_json::Result<(T, usize)> {
    let mut values = serde_json::Deserializer::from_slice(&text[start..]).into_iter::<T>();
    let value = values
        .next()
        .unwrap_or_else(|| serde_json::from_slice(b""))?;
    Ok((value, start + values.byte_offset()))
}

fn skip_space(text: &[u8], at: usize) -> usize {
    text.len() - text[at.min(text.len())..].trim_ascii_start().len()
}

fn line_end(text: &[u8], at: usize) -> usize {
    memchr::memchr(b'\n', &text[at..]).map_or(text.len(), |found| at + found)
}

/// Where a path such as `choices[1].label` leads in a message, or as far as it goes.
pub fn locate(text: &[u8], path: &str) -> usize {
    let mut start = skip_space(text, 0);
    for step in steps(path) {
        match child(text, start, step) {
            Some(found) => start = found,
            None => break,
        }
    }
    start
}

/// The text of the value that a path names, if the message has one there.
pub fn span(text: &[u8], path: &str) -> Option<Range<usize>> {
    let start = steps(path).try_fold(skip_space(text, 0), |at, step| child(text, at, step))?;
    Some(start..value_at::<IgnoredAny>(text, start).ok()?.1)
}

fn steps(path: &str) -> impl Iterator<Item = &str> {
    let steps = path.split(['.', '[']).filter(|step| !step.is_empty());
    steps.map(|step| step.trim_end_matches(']'))
}

fn child(text: &[u8], start: usize, name: &str) -> Option<usize> {
    let object = *text.get(start).filter(|byte| b"{[".contains(byte))? == b'{';
    let mut at = start;
    for index in 0_usize.. {
        at = skip_space(text, at + 1);
        let mut key = index.to_string();
        if object {
            (key, at) = value_at::<String>(text, at).ok()?;
            at = skip_space(text, skip_space(text, at) + 1);
        }
        if key == name {
            break;
        }
        at = skip_space(text, value_at::<IgnoredAny>(text, at).ok()?.1);
        text.get(at).filter(|byte| **byte == b',')?;
    }
    Some(at)
}
