//! Finds the normative sentences of the specification and of the proto's comments. Used by the
//! `spec` command.

use std::collections::BTreeMap;

use aws_lc_rs::digest::{SHA256, digest};

use crate::engine::Level;

/// Enough that two of some hundred sentences never share one.
const FINGERPRINT_BYTES: usize = 6;

#[derive(Debug, PartialEq)]
pub struct Sentence {
    pub section: String,
    pub text: String,
}

#[derive(Debug, Default)]
pub struct Extract {
    pub sentences: Vec<Sentence>,
    /// All the other text of each section.
    pub rest: BTreeMap<String, String>,
}

pub fn fingerprint(text: &str) -> String {
    let hash = digest(&SHA256, text.as_bytes());
    hash.as_ref()[..FINGERPRINT_BYTES]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// How often MUST, SHOULD and MAY occur.
pub fn keywords(text: &str) -> [usize; 3] {
    let words = || text.split(|letter: char| !letter.is_ascii_alphabetic() && letter != '_');
    Level::ALL
        .map(|level| level.to_string())
        .map(|keyword| words().filter(|word| *word == keyword).count())
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Paragraph,
    /// A list's item, and its indentation.
    Item(usize),
    /// Code and headings, in which a keyword binds nobody.
    Verbatim,
}

struct Block {
    section: String,
    kind: Kind,
    text: String,
}

impl Extract {
    pub fn of(markdown: &str, proto: &str) -> Self {
        let mut extract = Self::default();
        // A sentence that ends in a colon takes in the list below it: its place, and its own depth.
        let mut lead: Option<(usize, Option<usize>)> = None;
        for Block {
            section,
            kind,
            text,
        } in markdown_blocks(markdown)
            .into_iter()
            .chain(proto_blocks(proto))
        {
            let depth = if let Kind::Item(depth) = kind {
                Some(depth)
            } else {
                None
            };
            lead = lead.filter(|(_, own)| depth > *own);
            let text = plain(&text);
            if let Some((index, _)) = lead.filter(|_| keywords(&text) == [0; 3]) {
                extract.sentences[index].text += &format!(" {text}");
                continue;
            }
            for sentence in sentences(&text) {
                if kind == Kind::Verbatim || keywords(sentence) == [0; 3] {
                    *extract.rest.entry(section.clone()).or_default() += &format!("{sentence} ");
                    continue;
                }
                if sentence.ends_with(':') {
                    lead = Some((extract.sentences.len(), depth));
                }
                extract.sentences.push(Sentence {
                    section: section.clone(),
                    text: sentence.to_owned(),
                });
            }
        }
        extract
    }
}

fn markdown_blocks(markdown: &str) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    let (mut section, mut fenced, mut open) = ("0", false, false);
    for line in markdown.lines() {
        let text = line.trim();
        fenced ^= text.starts_with("```");
        if text.is_empty() || text.starts_with("```") {
            open = false;
            continue;
        }
        let (kind, text) = if fenced {
            (Kind::Verbatim, text)
        } else if text.starts_with('#') {
            section = number_of(text).unwrap_or(section);
            (Kind::Verbatim, text)
        } else if let Some(item) = item_text(text) {
            (Kind::Item(line.len() - line.trim_start().len()), item)
        } else if let Some(last) = blocks.last_mut().filter(|_| open && !text.starts_with('|')) {
            last.text += &format!(" {text}");
            continue;
        } else {
            (Kind::Paragraph, text)
        };
        open = kind != Kind::Verbatim;
        blocks.push(Block {
            section: section.to_owned(),
            kind,
            text: text.to_owned(),
        });
    }
    blocks
}

fn proto_blocks(proto: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    let (mut section, mut comment) = (None, String::new());
    for line in proto.lines() {
        if let Some(more) = line.trim().strip_prefix("//") {
            comment += &format!(" {more}");
            continue;
        }
        if let Some(("message" | "enum" | "service", rest)) = line.split_once(' ') {
            section = rest.split(|letter: char| !letter.is_alphanumeric()).next();
        }
        let comment = std::mem::take(&mut comment);
        if let Some(section) = section.filter(|_| !line.trim().is_empty()) {
            let both = [
                (Kind::Paragraph, comment),
                (Kind::Verbatim, line.to_owned()),
            ];
            blocks.extend(both.map(|(kind, text)| Block {
                section: section.to_owned(),
                kind,
                text,
            }));
        }
    }
    blocks
}

/// `3.1.4` or `A.2`, if the heading has a number.
fn number_of(heading: &str) -> Option<&str> {
    let word = heading
        .split_whitespace()
        .skip(1)
        .find(|word| *word != "Appendix")?;
    let number = word.trim_end_matches('.');
    let is_appendix = |part: &str| matches!(part.as_bytes(), [b'A'..=b'Z']) && word.contains('.');
    number
        .split('.')
        .all(|part| part.parse::<u32>().is_ok() || is_appendix(part))
        .then_some(number)
}

fn item_text(line: &str) -> Option<&str> {
    let (marker, text) = line.split_once(' ')?;
    let numbered = marker
        .strip_suffix('.')
        .is_some_and(|number| number.parse::<u32>().is_ok());
    (numbered || matches!(marker, "-" | "*")).then_some(text)
}

/// The words alone, so that new emphasis, link targets, padding or line breaks change no fingerprint.
fn plain(text: &str) -> String {
    let mut pieces = text.split("](");
    let mut words = pieces.next().unwrap_or_default().to_owned();
    words.extend(pieces.map(|piece| piece.split_once(')').map_or(piece, |(_, after)| after)));
    words.retain(|letter| !"*`[]".contains(letter));
    let is_table_rule =
        |word: &str| word.contains("--") && word.chars().all(|letter| "-:|".contains(letter));
    words
        .split_whitespace()
        .filter(|word| !is_table_rule(word))
        .collect::<Vec<_>>()
        .join(" ")
}

fn sentences(text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let mut start = 0;
    for (stop, _) in text.match_indices(". ") {
        if text[stop + 2..].starts_with(|letter: char| letter.is_ascii_uppercase()) {
            found.push(&text[start..=stop]);
            start = stop + 2;
        }
    }
    found.extend(Some(&text[start..]).filter(|last| !last.is_empty()));
    found
}
