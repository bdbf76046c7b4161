//! The YAML form of known failures.

use std::{fmt::Write as _, fs, io, path::Path};

use serde::Deserialize;
use serde_saphyr::Spanned;

use super::{Entry, KnownFailures, Subject};
use crate::engine::{Failure, Fatal, files};

const VERSION: u32 = 1;
/// Several times what listing every trial of a run takes.
const SIZE_LIMIT: u64 = 1024 * 1024;
/// A written reason is a reminder; the evidence is in the reports.
const OBSERVED_CHARS: usize = 200;

/// Read first, so that a newer file is refused for its version and not for a key that it added.
#[derive(Deserialize)]
struct Versioned {
    version: Option<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(rename = "version")]
    _version: String,
    #[serde(default)]
    failures: Option<Vec<Spanned<Listed>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Listed {
    trial: Option<String>,
    requirement: Option<String>,
    transport: Option<String>,
    reason: Option<String>,
}

impl Listed {
    fn into_entry(self, comments: Vec<String>) -> Result<Entry, &'static str> {
        let given = |text: Option<String>| {
            let text = text?.trim().to_owned();
            (!text.is_empty()).then_some(text)
        };
        let transport = given(self.transport);
        let subject = match (given(self.trial), given(self.requirement)) {
            (None, None) => return Err("this entry needs a `trial` or a `requirement`"),
            (Some(_), Some(_)) => return Err("give either `trial` or `requirement`, not both"),
            (Some(_), None) if transport.is_some() => {
                return Err("`transport` goes with `requirement`; a trial's name already has one");
            }
            (Some(name), None) if !name.contains("::") => {
                return Err(
                    "`trial` takes a whole name, as --list prints it; for an ID use `requirement`",
                );
            }
            (None, Some(id)) if id.contains("::") => {
                return Err("`requirement` takes an ID; for the name of a trial use `trial`");
            }
            (Some(name), None) => Subject::Trial(name),
            (None, Some(id)) => Subject::Requirement { id, transport },
        };
        let reason = given(self.reason).ok_or("this entry needs a `reason`")?;
        Ok(Entry {
            subject,
            reason,
            comments,
        })
    }
}

pub(super) fn blank() -> KnownFailures {
    KnownFailures {
        header: vec![
            "# Failures that do not block `agent-tck --known-failures`, each with its reason."
                .into(),
            "# An entry that no longer fails blocks the run until it is removed.".into(),
        ],
        ..KnownFailures::default()
    }
}

pub(super) fn read(path: &Path) -> Result<KnownFailures, Fatal> {
    let name = path.display();
    let text = files::read_text(path, SIZE_LIMIT).map_err(|error| {
        let help = match error.kind() {
            io::ErrorKind::NotFound => "; --write-known-failures makes one from a run",
            _ => "",
        };
        Fatal(format!(
            "cannot read the known failures in {name}: {error}{help}"
        ))
    })?;
    parse(&text).map_err(|problem| Fatal(format!("bad known failures in {name}: {problem}")))
}

fn parse(text: &str) -> Result<KnownFailures, String> {
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    let is_comment = |line: &&str| line.is_empty() || line.starts_with('#');
    let start = lines.iter().take_while(|line| is_comment(line)).count();
    let comments_above = |end: usize| -> Vec<String> {
        let above = lines.get(start..end).unwrap_or_default();
        let count = above.iter().rev().take_while(|l| is_comment(l)).count();
        comments(&above[above.len() - count..])
    };
    let mut known = KnownFailures {
        header: comments(&lines[..start]),
        footer: comments_above(lines.len()),
        entries: Vec::new(),
    };
    if start == lines.len() {
        return Ok(known);
    }
    let shape = "the file starts with `version: 1`, and lists its entries under `failures:`";
    let Versioned { version } =
        serde_saphyr::from_str(text).map_err(|error| format!("{error}\n{shape}"))?;
    let version = version.ok_or_else(|| format!("it has no `version`; {shape}"))?;
    if version.value.trim().parse() != Ok(f64::from(VERSION)) {
        return Err(format!(
            "line {}: it has format version {:?}, and this agent-tck reads version {VERSION}",
            version.referenced.line(),
            version.value
        ));
    }
    let document: Document = serde_saphyr::from_str(text).map_err(|error| error.to_string())?;
    for listed in document.failures.unwrap_or_default() {
        let line = listed.referenced.line() as usize;
        let entry = listed
            .value
            .into_entry(comments_above(line.saturating_sub(1)));
        let entry = entry.map_err(|problem| format!("line {line}: {problem}"))?;
        known.entries.push(entry);
    }
    Ok(known)
}

fn comments(lines: &[&str]) -> Vec<String> {
    let lines = lines.iter().filter(|line| !line.is_empty());
    lines.map(|line| (*line).to_owned()).collect()
}

pub(super) fn write(known: &KnownFailures, path: &Path) -> Result<(), Fatal> {
    let text = render(known);
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| files::write_atomically(path, |out| out.write_all(text.as_bytes())))
        .map_err(|error| Fatal(format!("cannot write {}: {error}", path.display())))
}

fn render(known: &KnownFailures) -> String {
    let mut lines = known.header.clone();
    lines.push(format!("version: {VERSION}"));
    lines.push("failures:".to_owned());
    for entry in &known.entries {
        lines.extend(entry.comments.iter().map(|line| format!("  {line}")));
        match &entry.subject {
            Subject::Trial(name) => lines.push(format!("  - trial: {}", name_scalar(name))),
            Subject::Requirement { id, transport } => {
                lines.push(format!("  - requirement: {}", name_scalar(id)));
                let transport = transport.as_deref().map(name_scalar);
                lines.extend(transport.map(|name| format!("    transport: {name}")));
            }
        }
        lines.push(format!("    reason: {}", quoted(&entry.reason)));
    }
    lines.extend_from_slice(&known.footer);
    lines.join("\n") + "\n"
}

fn name_scalar(name: &str) -> String {
    let plain = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && !name.ends_with(':')
        && !name.eq_ignore_ascii_case("null")
        && (name.chars()).all(|c| c.is_ascii_alphanumeric() || "-_:.+".contains(c));
    if plain { name.to_owned() } else { quoted(name) }
}

/// A double-quoted YAML scalar on one line, with nothing in it that a terminal would act on.
fn quoted(text: &str) -> String {
    let mut out = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            _ if files::is_unprintable(c) => {
                let _ = write!(out, "\\u{:04x}", u32::from(c));
            }
            _ => out.push(c),
        }
    }
    out + "\""
}

/// A first reason for a new entry, which its owner can replace.
pub(super) fn observed(failure: &Failure) -> String {
    let sentence = failure.to_string();
    match sentence.char_indices().nth(OBSERVED_CHARS) {
        Some((end, _)) => format!("{}…", &sentence[..end]),
        None => sentence,
    }
}
