//! JSON text to its canonical form (§6), byte for byte what Python writes for
//! `json.dumps(json.loads(text), sort_keys=True, separators=(",", ":"))`.
//! Used by `record`, `verify` and `payload`.
//!
//! A general parser will not do: it rounds big integers, refuses lone surrogates and hides
//! repeated keys, and building a tree costs more than all the rest of verification. Here one pass
//! respells what needs it and notes where each object's members lie. Members are put in order only
//! when the text is written out, so every byte moves twice however deep it is.

mod number;
mod parser;
mod string;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub(crate) use string::{unescape_non_ascii, unquote};

/// Arrays and objects inside one another. Python gives up near 1,000.
pub(crate) const MAX_DEPTH: usize = 512;

/// Keeps offsets within `u32` even if every byte becomes a six-byte escape.
const MAX_TEXT: usize = 512 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Problem {
    #[error("the JSON stops before it is complete")]
    Cut,
    #[error("not JSON: expected {0}")]
    Expected(&'static str),
    #[error("not JSON: NaN and Infinity are not JSON numbers")]
    NotFinite,
    #[error("not JSON: a control character in a string must be escaped")]
    Control,
    #[error("not UTF-8; save the file as UTF-8")]
    Encoding,
    #[error("more text follows the JSON value")]
    Trailing,
    #[error("nested deeper than the limit of {MAX_DEPTH} levels")]
    TooDeep,
    #[error("longer than the limit of {} MiB", MAX_TEXT >> 20)]
    TooLong,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{problem} (at byte {})", offset + 1)]
pub(crate) struct SyntaxError {
    pub problem: Problem,
    pub offset: usize,
}

/// A key and its value, as offsets into [`Document::flat`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    start: u32,
    value: u32,
    end: u32,
    /// 1 in the outermost object.
    pub depth: u16,
    /// The key has escapes, so its bytes do not sort as its code points do.
    escaped: bool,
}

impl Member {
    /// A member contains itself.
    pub fn contains(&self, other: &Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    fn key_in<'a>(&self, flat: &'a [u8]) -> &'a [u8] {
        &flat[self.start as usize + 1..self.value as usize - 2]
    }
}

/// An object whose members must be written in another order than they were read.
#[derive(Debug)]
struct Unsorted {
    text: Range<usize>,
    members: Range<usize>,
}

/// One parsed JSON value. Reuse it to keep its buffers.
#[derive(Debug, Default)]
pub(crate) struct Document {
    /// Canonical but for the order of keys.
    flat: Vec<u8>,
    /// Of every closed object, each one's sorted, inner objects first.
    members: Vec<Member>,
    /// Members of the objects that the parser is inside.
    open: Vec<Member>,
    /// Where the members of the last object to close begin.
    outermost: usize,
    unsorted: Vec<Unsorted>,
    duplicate: Option<Member>,
}

impl Document {
    pub fn of(text: &[u8]) -> Result<Self, SyntaxError> {
        let mut document = Self::default();
        document.parse(text)?;
        Ok(document)
    }

    pub fn parse(&mut self, text: &[u8]) -> Result<(), SyntaxError> {
        self.flat.clear();
        self.members.clear();
        self.open.clear();
        self.unsorted.clear();
        self.outermost = 0;
        self.duplicate = None;
        parser::parse(text, self)?;
        self.unsorted
            .sort_unstable_by_key(|object| object.text.start);
        Ok(())
    }

    pub fn kind(&self) -> Kind {
        Kind::of(&self.flat)
    }

    /// The outermost object's members in key order; none if the value is not an object.
    pub fn fields(&self) -> &[Member] {
        match self.kind() {
            Kind::Object => &self.members[self.outermost..],
            _ => &[],
        }
    }

    /// The members of every object inside the outermost one.
    pub fn nested(&self) -> &[Member] {
        &self.members[..self.outermost]
    }

    /// In canonical spelling, without its quotes.
    pub fn key(&self, member: &Member) -> &[u8] {
        member.key_in(&self.flat)
    }

    /// Canonical, except that keys within it may be out of order.
    pub fn value(&self, member: &Member) -> &[u8] {
        &self.flat[member.value as usize..member.end as usize]
    }

    /// A key that some object has twice. As in Python, the last value stands.
    pub fn duplicate_key(&self) -> Option<&[u8]> {
        self.duplicate.as_ref().map(|member| self.key(member))
    }

    pub fn canonical(&self) -> Vec<u8> {
        let mut out = Vec::with_capacity(self.flat.len());
        self.write(0..self.flat.len(), &mut out);
        out
    }

    pub fn canonical_value(&self, member: &Member) -> Vec<u8> {
        let mut out = Vec::new();
        self.write(member.value as usize..member.end as usize, &mut out);
        out
    }

    /// Writes the outermost object in canonical form, less one of its members.
    pub fn write_without(&self, omitted: Option<&Member>, out: &mut Vec<u8>) {
        match omitted {
            None => self.write(0..self.flat.len(), out),
            Some(member) if self.unsorted.is_empty() && member.start > 1 => {
                out.extend_from_slice(&self.flat[..member.start as usize - 1]);
                out.extend_from_slice(&self.flat[member.end as usize..]);
            }
            Some(member) => {
                let kept = |field: &&Member| field.start != member.start;
                self.write_object(self.fields().iter().filter(kept), out);
            }
        }
    }

    fn write(&self, mut text: Range<usize>, out: &mut Vec<u8>) {
        loop {
            let before = |object: &Unsorted| object.text.start < text.start;
            match self.unsorted.get(self.unsorted.partition_point(before)) {
                Some(object) if object.text.start < text.end => {
                    out.extend_from_slice(&self.flat[text.start..object.text.start]);
                    self.write_object(self.members[object.members.clone()].iter(), out);
                    text.start = object.text.end;
                }
                _ => return out.extend_from_slice(&self.flat[text]),
            }
        }
    }

    fn write_object<'a>(&self, members: impl Iterator<Item = &'a Member>, out: &mut Vec<u8>) {
        out.push(b'{');
        for (index, member) in members.enumerate() {
            if index > 0 {
                out.push(b',');
            }
            self.write(member.start as usize..member.end as usize, out);
        }
        out.push(b'}');
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Object,
    Array,
    String,
    Number,
    Boolean,
    Null,
}

impl Kind {
    /// Of a value in canonical spelling.
    pub fn of(value: &[u8]) -> Self {
        match value.first() {
            Some(b'{') => Self::Object,
            Some(b'[') => Self::Array,
            Some(b'"') => Self::String,
            Some(b't' | b'f') => Self::Boolean,
            Some(b'n') | None => Self::Null,
            Some(_) => Self::Number,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Object => "an object",
            Self::Array => "an array",
            Self::String => "a string",
            Self::Number => "a number",
            Self::Boolean => "a boolean",
            Self::Null => "null",
        }
    }
}

/// What lies between a string value's quotes, still escaped.
pub(crate) fn content(value: &[u8]) -> Option<&[u8]> {
    value.strip_prefix(b"\"")?.strip_suffix(b"\"")
}
