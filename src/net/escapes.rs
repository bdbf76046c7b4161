//! Finds a secret in text that has been escaped any number of times, as when a server prints a
//! header with Python's `repr` and puts that in JSON. The redactor calls it.
//!
//! Escaping leaves letters and digits alone. Any other character gains backslashes, becomes a code,
//! or both, and each further round escapes the backslash, `%` or `&` that opens the code.

use std::{iter::successors, ops::Range};

/// Five rounds of escaping put 31 backslashes before a quote.
const MOST_BACKSLASHES: usize = 32;
const BACKSLASHES: [&str; 4] = ["\\", "%5c", "%255c", "%25255c"];
/// How an HTML entity opens, when it has been escaped again for HTML or by Go's JSON.
const AMPERSANDS: [&str; 5] = ["&", "&amp;", "&amp;amp;", "u0026", "u0026amp;"];

#[derive(Clone, PartialEq)]
pub struct Escapable {
    /// Its first run of plain characters, which any text that has the secret has too.
    anchor: String,
    /// Each character, with its codes. A plain one has none.
    characters: Vec<(char, Vec<String>)>,
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-_.".contains(c)
}

impl Escapable {
    /// None if no escaping would change the secret.
    pub fn new(secret: &str) -> Option<Self> {
        let mut runs = secret.split(|c| !is_plain(c));
        let anchor = runs.find(|run| !run.is_empty()).unwrap_or_default();
        (anchor != secret).then(|| Self {
            anchor: anchor.to_owned(),
            characters: secret.chars().map(|c| (c, codes(c))).collect(),
        })
    }

    /// Gives each place where a beginning of the secret stands, how many of its characters that
    /// has, and whether those are all.
    pub fn find(&self, text: &str, mut found: impl FnMut(Range<usize>, usize, bool)) {
        if !text.contains(&self.anchor) {
            return;
        }
        let Some((first, codes)) = self.characters.first() else {
            return;
        };
        let starts: Vec<_> = match codes.is_empty() {
            true => text.match_indices(&self.anchor).collect(),
            false => text.match_indices([*first, '\\', '%', '&']).collect(),
        };
        for (start, _) in starts {
            let (mut ends, mut count) = (vec![start], 0);
            for (character, codes) in &self.characters {
                let after = |at: &usize| ends_of(text, *at, *character, codes);
                let mut next: Vec<_> = ends.iter().flat_map(after).collect();
                if next.is_empty() {
                    break;
                }
                next.sort_unstable();
                next.dedup();
                (ends, count) = (next, count + 1);
            }
            let is_whole = count == self.characters.len();
            found(start..ends[ends.len() - 1], count, is_whole);
        }
    }
}

/// Where the character ends, for each way in which it can be read as beginning at `at`.
fn ends_of(text: &str, mut at: usize, character: char, codes: &[String]) -> Vec<usize> {
    let after = |at: usize, code: &str| {
        let written = text.as_bytes().get(at..at + code.len())?;
        (written.eq_ignore_ascii_case(code.as_bytes())).then_some(at + code.len())
    };
    let backslash = |at| BACKSLASHES.iter().find_map(|code| after(at, code));
    let mut ends = Vec::new();
    for backslashes in 0..=MOST_BACKSLASHES {
        if text[at..].starts_with(character) {
            ends.push(at + character.len_utf8());
        }
        for code in codes {
            match code.strip_prefix('\\') {
                // A character of several units has a backslash before each.
                Some(units) if backslashes > 0 => {
                    let past_backslashes = |at| successors(Some(at), |at| backslash(*at)).last();
                    let mut units = units.split('\\');
                    ends.extend(units.try_fold(at, |at, unit| after(past_backslashes(at)?, unit)));
                }
                Some(_) => {}
                None => ends.extend(after(at, code)),
            }
        }
        match backslash(at).filter(|_| !codes.is_empty()) {
            Some(next) => at = next,
            None => break,
        }
    }
    ends
}

/// The ways to write a character in string literals, URLs and HTML.
fn codes(c: char) -> Vec<String> {
    if is_plain(c) {
        return Vec::new();
    }
    let (text, number) = (c.to_string(), u32::from(c));
    let bytes = |write: fn(u8) -> String| text.bytes().map(write).collect();
    let units = text.encode_utf16().map(|unit| format!("\\u{unit:04x}"));
    let mut codes = vec![
        units.collect(),
        format!("\\u{{{number:x}}}"),
        format!("\\x{number:02x}"),
        bytes(|byte| format!("\\x{byte:02x}")),
        bytes(|byte| format!("\\{byte:03o}")),
        bytes(|byte| format!("%{byte:02x}")),
        // Python's servers read a header as Latin-1.
        bytes(|byte| char::from(byte).into()),
        bytes(|byte| format!("\\u{byte:04x}")),
    ];
    let name = match c {
        '"' => "quot",
        '\'' => "apos",
        '&' => "amp",
        '<' => "lt",
        '>' => "gt",
        _ => "",
    };
    let numbers = [
        format!("#{number}"),
        format!("#0{number}"),
        format!("#x{number:x}"),
    ];
    for entity in (numbers.iter().map(String::as_str)).chain((!name.is_empty()).then_some(name)) {
        codes.extend(AMPERSANDS.map(|opening| format!("{opening}{entity};")));
    }
    match c {
        ' ' => codes.push("+".into()),
        '\t' => codes.push("\\t".into()),
        '"' | '\'' => codes.push(text.repeat(2)),
        _ => {}
    }
    let in_url = |code: &str| url::form_urlencoded::byte_serialize(code.as_bytes()).collect();
    let mut latest = Vec::from_iter(codes.iter().filter(|it| !it.starts_with('\\')).cloned());
    for _ in 0..2 {
        latest = latest.iter().map(|code| in_url(code)).collect();
        codes.extend_from_slice(&latest);
    }
    codes
}
