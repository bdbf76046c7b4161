//! Finds the IDs, tokens and times in a call: those that it sends, and those that its answer gives.
//! They tie a script's steps together. Used by `steps` and `writer`.

use std::ops::Range;

use chrono::{DateTime, FixedOffset};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::engine::{Exchange, Request, place::Step};

/// A string in a request or an answer.
pub struct Found {
    /// As the script's `leaves` writes it. Empty for a part of a URL.
    pub path: String,
    pub text: String,
}

pub fn time(text: &str) -> Option<DateTime<FixedOffset>> {
    DateTime::parse_from_rfc3339(text).ok()
}

/// Whether a key, or a path that ends in one, is like `id`, `contextId` or `nextPageToken`.
fn names_a_handle(path: &str) -> bool {
    let key = path.trim_end_matches(|c: char| c.is_ascii_digit() || c == '[' || c == ']');
    let key = key.to_ascii_lowercase();
    ["id", "ids", "token"].iter().any(|end| key.ends_with(end))
}

fn matters(path: &str, text: &str) -> bool {
    !text.is_empty() && (names_a_handle(path) || time(text).is_some())
}

/// Each string of the message at this position in an answer.
pub fn strings(position: usize, message: &str) -> Vec<Found> {
    fn walk(value: Value, path: String, found: &mut Vec<Found>) {
        match value {
            Value::String(text) => found.push(Found { path, text }),
            Value::Array(items) => (items.into_iter().enumerate())
                .for_each(|(index, item)| walk(item, format!("{path}[{index}]"), found)),
            Value::Object(members) => (members.into_iter())
                .for_each(|(key, member)| walk(member, format!("{path}.{key}"), found)),
            _ => {}
        }
    }
    let mut found = Vec::new();
    walk(
        without_envelope_id(message),
        path(position, &[]),
        &mut found,
    );
    found
}

/// A JSON-RPC `id` only pairs an answer with its request.
pub fn without_envelope_id(message: &str) -> Value {
    let mut json = serde_json::from_str(message).unwrap_or_else(|_| Value::from(message));
    if let Some(members) = json.as_object_mut().filter(|it| it.contains_key("jsonrpc")) {
        members.shift_remove("id");
    }
    json
}

pub fn path(position: usize, steps: &[Step]) -> String {
    let steps = steps.iter().map(|step| match step {
        Step::Key(key) => format!(".{key}"),
        Step::Index(index) => format!("[{index}]"),
    });
    format!("answer[{position}]{}", steps.collect::<String>())
}

pub fn given_by(exchange: &Exchange) -> Vec<Found> {
    let events = exchange.events.iter().map(|event| &event.data);
    // The body beside a gRPC stream is its status, decoded.
    let body = exchange.response.iter().map(|response| &response.body);
    let messages = events.chain(body.filter(|_| exchange.events.is_empty()));
    let all = (messages.enumerate()).flat_map(|(position, message)| strings(position, message));
    all.filter(|it| matters(&it.path, &it.text)).collect()
}

pub fn sent_by(request: &Request) -> Vec<Found> {
    let mut all = strings(0, &request.body);
    all.retain(|it| matters(&it.path, &it.text) || uuid_in(&it.text).is_some());
    all.extend(in_url(&request.url).into_iter().map(|(_, text)| Found {
        path: String::new(),
        text,
    }));
    all
}

/// The segments of a URL's path and the values of its query that may be such strings, decoded.
pub fn in_url(url: &str) -> Vec<(Range<usize>, String)> {
    let (mut found, mut start, mut name) = (Vec::new(), origin(url).len(), "");
    let query = url.find('?').unwrap_or(url.len());
    for piece in url[start..].split_inclusive(['/', ':', '?', '&', '=']) {
        let raw = piece.trim_end_matches(['/', ':', '?', '&', '=']);
        let text = percent_decode_str(raw).decode_utf8_lossy().into_owned();
        if !text.is_empty() && (start < query || matters(name, &text)) {
            found.push((start..start + raw.len(), text));
        }
        name = if piece.ends_with('=') { raw } else { "" };
        start += piece.len();
    }
    found
}

/// The scheme, host and port.
pub fn origin(url: &str) -> &str {
    let host = url.find("://").map_or(0, |at| at + "://".len());
    let end = url[host..].find(['/', '?']);
    &url[..end.map_or(url.len(), |end| host + end)]
}

/// The first UUID in the text, with or without hyphens.
pub fn uuid_in(text: &str) -> Option<Range<usize>> {
    const FORMS: [&str; 2] = [
        "00000000-0000-0000-0000-000000000000",
        "00000000000000000000000000000000",
    ];
    let bytes = text.as_bytes();
    let mut starts = (0..bytes.len()).filter(|at| bytes[*at].is_ascii_hexdigit());
    starts.find_map(|start| {
        FORMS.iter().find_map(|form| {
            let end = start + form.len();
            let mut pairs = bytes.get(start..end)?.iter().zip(form.bytes());
            let fits = pairs.all(|(byte, wanted)| match wanted {
                b'-' => *byte == b'-',
                _ => byte.is_ascii_hexdigit(),
            });
            // What goes before may be the end of an escape, such as `%2B`.
            (fits && !bytes.get(end).is_some_and(u8::is_ascii_hexdigit)).then_some(start..end)
        })
    })
}

/// Whether text is so unlikely that two calls cannot have it by chance.
pub fn is_distinctive(text: &str) -> bool {
    text.len() >= 8 && text.contains(|c: char| c.is_ascii_digit())
}

/// Where a sentence names this value.
pub fn mention(sentence: &str, value: &str) -> Option<Range<usize>> {
    let start = if is_distinctive(value) {
        sentence.find(value)?
    } else {
        sentence.find(&format!("\"{value}\""))? + 1
    };
    Some(start..start + value.len())
}
