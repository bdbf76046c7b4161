//! Splits a file into messages, and finds the line of a field within one, for `validate`.

use std::ops::Range;

use serde::de::{DeserializeOwned, IgnoredAny};

/// A message, or text that should have been one.
#[derive(Debug, PartialEq)]
pub struct Piece {
    pub range: Range<usize>,
    /// Where it stops being JSON, and why.
    pub error: Option<(usize, String)>,
}

/// Lines of a captured event stream that hold no message.
const STREAM_FIELDS: [&[u8]; 4] = [b"event:", b"id:", b"retry:", b":"];

/// Takes one value, an array of them, JSON Lines, values one after another, or captured
/// server-sent events.
pub fn pieces(text: &[u8]) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut at = 0;
    let mut in_array = false;
    loop {
        at = skip_space(text, at);
        let rest = &text[at..];
        if rest.is_empty() && !in_array {
            return pieces;
        } else if !in_array && rest[0] == b'[' {
            at = skip_space(text, at + 1);
            in_array = text.get(at) != Some(&b']');
            at += usize::from(!in_array);
        } else if !in_array && rest.starts_with(b"data:") {
            at += b"data:".len();
        } else if !in_array && STREAM_FIELDS.iter().any(|field| rest.starts_with(field)) {
            at = line_end(text, at);
        } else {
            let piece = piece_at(text, at, in_array);
            at = piece.range.end;
            in_array &= piece.error.is_none();
            pieces.push(piece);
            if in_array {
                at = skip_space(text, at);
                match text.get(at) {
                    Some(b',') => {}
                    Some(b']') => in_array = false,
                    _ => {
                        let error = Some((at, "expected `,` or `]`".into()));
                        pieces.push(Piece {
                            range: at..text.len(),
                            error,
                        });
                        return pieces;
                    }
                }
                at += 1;
            }
        }
    }
}

fn piece_at(text: &[u8], start: usize, in_array: bool) -> Piece {
    // In JSON Lines, and between printed objects, a line that starts with `{` starts a message.
    let next =
        || memchr::memmem::find(&text[start..], b"\n{").map_or(text.len(), |found| start + found);
    let first_line = start..line_end(text, start);
    let end = match text.get(start) {
        _ if in_array => text.len(),
        Some(b'{') => value_at::<IgnoredAny>(&text[..first_line.end], start)
            .map_or_else(|_| next(), |(_, end)| end),
        _ => first_line.end,
    };
    // An object whose inner objects are not indented reaches past that line.
    let unindented = || {
        value_at::<IgnoredAny>(text, start)
            .ok()
            .filter(|_| text[first_line.clone()].trim_ascii() == b"{")
    };
    match value_at::<IgnoredAny>(&text[..end], start).or_else(|error| unindented().ok_or(error)) {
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
            let problem = error.to_string();
            let problem = problem
                .split(" at line ")
                .next()
                .unwrap_or_default()
                .to_owned();
            Piece {
                range: start..end,
                error: Some(((start + offset).min(last), problem)),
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

/// Where a path such as `choices[1].label` leads from the value at `start`, or as far as it goes.
pub fn locate(text: &[u8], mut start: usize, path: &str) -> usize {
    for step in path.split(['.', '[']).filter(|step| !step.is_empty()) {
        match child(text, start, step.trim_end_matches(']')) {
            Some(found) => start = found,
            None => break,
        }
    }
    start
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
