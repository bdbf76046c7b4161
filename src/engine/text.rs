//! Cuts and escapes text from an agent or a user. Used by every report and failure message.

use std::{borrow::Cow, fmt::Write};

use super::{Failure, files::is_unprintable};

/// One line in which nothing acts on a terminal: control characters are spelled out as escapes.
pub fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((at, c)) = first_unprintable(rest) {
        out.push_str(&rest[..at]);
        let _ = match c {
            '\n' => write!(out, "\\n"),
            '\r' => write!(out, "\\r"),
            '\t' => write!(out, "\\t"),
            _ => write!(out, "\\u{:04x}", u32::from(c)),
        };
        rest = &rest[at + c.len_utf8()..];
    }
    out += rest;
    // The runners of GitHub and Azure take this for a command, anywhere in a line of a job's log.
    if out.contains("##") {
        out = out
            .replace("##[", "##\\u005b")
            .replace("##vso[", "##vso\\u005b");
    }
    out
}

/// As [`printable`], for text whose line breaks are our own.
pub fn printable_lines(text: &str) -> String {
    let lines: Vec<String> = text.split('\n').map(printable).collect();
    lines.join("\n")
}

pub fn first_unprintable(text: &str) -> Option<(usize, char)> {
    // Nearly all text is plain ASCII, and without optimisation only a bare loop skips it quickly.
    let (mut bytes, mut plain) = (text.as_bytes(), 0);
    while let [b' '..=b'~', rest @ ..] = bytes {
        (bytes, plain) = (rest, plain + 1);
    }
    let mut others = text[plain..].char_indices();
    let (at, c) = others.find(|(_, c)| is_unprintable(*c))?;
    Some((plain + at, c))
}

/// At most `limit` characters, and a word on what was cut.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return Cow::Borrowed(text);
    }
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}… ({} more bytes)", &text[..end], text.len() - end).into(),
        None => Cow::Borrowed(text),
    }
}

/// The text, or its beginning and an ellipsis if it has more than `most` bytes.
pub fn excerpt(text: &str, most: usize) -> String {
    if text.len() <= most {
        return text.to_owned();
    }
    format!("{}…", &text[..text.floor_char_boundary(most)])
}

/// Printable, and short enough to read where a report has room for a few lines.
pub fn brief(text: &str) -> String {
    printable(&clip(text, 500))
}

/// A failure on one printable line.
pub fn sentence(failure: &Failure) -> String {
    let parts = [&failure.at, &failure.expected, &failure.got];
    let [at, expected, got] = parts.map(|part| brief(part));
    Failure::new(at, expected, got).to_string()
}

/// As in "1 trial" and "2 trials".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first few items, and how many more there are.
pub fn some_of<T: AsRef<str>>(items: &[T], limit: usize) -> String {
    let shown: Vec<&str> = items.iter().take(limit).map(AsRef::as_ref).collect();
    match items.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// What is left of a message without the parts that differ each time it occurs: IDs, times,
/// positions in lists and the transport's name. Messages of one shape have one cause.
pub fn shape(text: &str, transport: &str) -> String {
    /// No status or error code is this long, and no generated ID or timestamp is shorter.
    const GENERATED: usize = 8;
    let text = clip(text, 500).replace(transport, "*");
    let in_word = |c: char| c.is_alphanumeric() || "-:._".contains(c);
    let mut out = String::with_capacity(text.len());
    for piece in text.split_inclusive(|c| !in_word(c)) {
        let word = piece.trim_end_matches(|c| !in_word(c));
        let digits = word.bytes().filter(u8::is_ascii_digit).count();
        let is_index = out.ends_with('[') && digits > 0 && digits == word.len();
        let is_generated = digits > 0 && word.len() >= GENERATED && !is_name(word);
        out.push_str(if is_index || is_generated { "*" } else { word });
        out.push_str(&piece[word.len()..]);
    }
    out
}

/// A trial's name or a requirement's ID has digits too, but tells causes apart.
fn is_name(word: &str) -> bool {
    let is_hex = |c: char| c.is_ascii_hexdigit() || c == '-';
    word.contains("::")
        || (word.contains('-')
            && word.starts_with(|c: char| c.is_ascii_uppercase())
            && !word.chars().all(is_hex))
}

/// `page_size` as `pageSize`.
pub fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| {
        let mut letters = word.chars();
        name + &letters
            .next()
            .map(|first| first.to_uppercase().to_string())
            .unwrap_or_default()
            + letters.as_str()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_for_a_ci_runner_is_not_printable() {
        assert_eq!(
            printable("a ##[stop-commands]b"),
            "a ##\\u005bstop-commands]b"
        );
        assert_eq!(printable("## [a]"), "## [a]");
    }

    #[test]
    fn controls_are_spelled_out_and_other_text_is_kept() {
        assert_eq!(
            printable("é\x1b[2J\0\n\u{9b}\u{202e}日本"),
            "é\\u001b[2J\\u0000\\n\\u009b\\u202e日本"
        );
        assert_eq!(printable_lines("a\r\nb"), "a\\r\nb");
    }

    #[test]
    fn clipping_counts_characters() {
        assert_eq!(clip("ééé", 3), "ééé");
        assert_eq!(clip("éééé", 3), "ééé… (2 more bytes)");
    }

    #[test]
    fn ids_times_and_positions_do_not_change_a_shape() {
        assert_eq!(
            shape(
                "tasks[1] \"7f3a9c1e-01\" at 2026-03-01T10:00:00.120Z on grpc",
                "grpc"
            ),
            shape(
                "tasks[20] \"0b11d2aa-ff\" at 2026-03-01T10:00:09Z on jsonrpc",
                "jsonrpc"
            )
        );
        assert_ne!(shape("-32001", "grpc"), shape("-32002", "grpc"));
        assert_ne!(
            shape("see CORE-GET-001", "grpc"),
            shape("see CORE-GET-002", "grpc")
        );
    }
}
