//! Reads and writes the YAML form of `KnownFailures`.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Write as _,
    fs, io,
    path::Path,
};

use serde::Deserialize;
use serde_saphyr::Spanned;

use super::{Entry, Subject, Tested};
use crate::engine::{Fatal, files};

/// Version 1 lacks `observed` and `tested`.
const VERSION: u32 = 2;
const TESTED: &str = "tested:";
/// Several times what listing every trial of a run takes.
const SIZE_LIMIT: u64 = 1024 * 1024;
const HEADER: &str = "\
# Failures that do not block `agent-tck --known-failures`, each with its reason.
# An entry that no longer fails blocks the run until it is removed.
# So does a trial under `tested` that can no longer be tested.
";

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
    tested: Option<BTreeMap<String, BTreeSet<String>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Listed {
    trial: Option<String>,
    requirement: Option<String>,
    transport: Option<String>,
    reason: Option<String>,
    observed: Option<Vec<String>>,
}

impl Listed {
    fn into_entry(self) -> Result<Entry, &'static str> {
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
        let observed = self.observed.unwrap_or_default();
        Ok(Entry {
            subject,
            reason,
            observed,
        })
    }
}

#[derive(Default)]
pub(super) struct File {
    text: String,
    /// Each with the index of the line that it starts on.
    listed: Vec<(usize, Entry)>,
    pub tested: Tested,
    /// It is of format version 1, or so empty that it names none.
    pub is_of_first_format: bool,
}

impl File {
    pub fn read(path: &Path) -> Result<Self, Fatal> {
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
        let text = tidy(&text);
        parse(text).map_err(|problem| {
            Fatal(format!(
                "bad known failures in {name}: {}",
                problem.replace("<input>", &name.to_string())
            ))
        })
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.listed.iter().map(|(_, entry)| entry)
    }

    /// The text with some entries dropped and others added. It is edited line by line, which keeps
    /// its comments and layout; a layout that this would break is written afresh.
    pub fn edited(
        &self,
        keep: impl Fn(&Entry) -> bool,
        added: &[Entry],
        tested: &Tested,
    ) -> String {
        let wanted: Vec<&Entry> = self
            .entries()
            .filter(|entry| keep(entry))
            .chain(added)
            .collect();
        let record = render_tested(tested);
        let edited = self.edited_in_place(&keep, added) + &record;
        let is_right =
            |file: Self| file.tested == *tested && file.entries().eq(wanted.iter().copied());
        if !self.text.lines().all(is_remark) && parse(edited.clone()).is_ok_and(is_right) {
            return edited;
        }
        let comments = self
            .text
            .lines()
            .map(str::trim_start)
            .filter(|line| line.starts_with('#'));
        let header: String = comments.map(|line| format!("{line}\n")).collect();
        let header = if header.is_empty() { HEADER } else { &header };
        let entries: String = wanted.iter().map(|entry| render(entry, "  ")).collect();
        format!("{header}version: {VERSION}\nfailures:\n{entries}{record}")
    }

    /// Without `tested`, which goes last.
    fn edited_in_place(&self, keep: impl Fn(&Entry) -> bool, added: &[Entry]) -> String {
        let lines: Vec<&str> = self.text.lines().collect();
        let mut dropped = vec![false; lines.len()];
        if let Some(start) = lines.iter().position(|line| line.starts_with(TESTED)) {
            let inside = |line: &&&str| line.starts_with(' ') || is_remark(line);
            let length = 1 + lines[start + 1..].iter().take_while(inside).count();
            for index in start..start + length {
                dropped[index] = !lines[index].trim_start().starts_with('#');
            }
        }
        // The last entry ends where the next top-level key begins.
        let last = self.listed.last().map_or(0, |(start, _)| *start);
        let is_key = |index: &usize| lines[*index].starts_with(char::is_alphabetic);
        let end_of_list = (last + 1..lines.len()).find(is_key).unwrap_or(lines.len());
        let ends = self
            .listed
            .iter()
            .skip(1)
            .map(|(start, _)| *start)
            .chain([end_of_list]);
        for ((start, entry), next) in self.listed.iter().zip(ends) {
            let Some(span) = lines.get(*start..next).filter(|_| !keep(entry)) else {
                continue;
            };
            let end = next - span.iter().rev().take_while(|line| is_remark(line)).count();
            // A comment above an entry goes with it, unless it may be about the next entry too.
            let is_shared = end == next && next < end_of_list;
            let above = lines[..*start].iter().rev();
            let own = above.take_while(|line| !is_shared && line.trim_start().starts_with('#'));
            dropped[start - own.count()..end].fill(true);
        }
        let first = self.listed.first().and_then(|(start, _)| lines.get(*start));
        let indent = first.map_or("  ", |line| &line[..line.len() - line.trim_start().len()]);
        let kept = lines.iter().zip(dropped).filter(|(_, dropped)| !dropped);
        let kept = kept.map(|(line, _)| match line.split_once(':') {
            Some(("version", _)) => {
                line.replacen(['1', '2'], &VERSION.to_string(), 1)
                    + "
"
            }
            Some(("failures", rest)) if rest.starts_with(" []") => {
                line.replacen(" []", "", 1)
                    + "
"
            }
            _ => format!(
                "{line}
"
            ),
        });
        kept.chain(added.iter().map(|entry| render(entry, indent)))
            .collect()
    }
}

/// Undoes what pasting from a page or a chat does, which YAML would refuse. Lines keep their numbers.
fn tidy(text: &str) -> String {
    let line = |line: &str| {
        let content = if line.starts_with("```") {
            ""
        } else {
            line.trim_start_matches('\t')
        };
        let tabs = line.len() - line.trim_start_matches('\t').len();
        format!("{}{}\n", "  ".repeat(tabs), content.replace('\u{a0}', " "))
    };
    text.lines().map(line).collect()
}

fn is_remark(line: &str) -> bool {
    line.trim_start()
        .chars()
        .next()
        .is_none_or(|first| first == '#')
}

fn parse(text: String) -> Result<File, String> {
    if text.lines().all(is_remark) {
        return Ok(File {
            text,
            is_of_first_format: true,
            ..File::default()
        });
    }
    let shape = format!(
        "the file starts with `version: {VERSION}`, and lists its entries under `failures:`"
    );
    let explain =
        |error: serde_saphyr::Error| error.to_string().trim_start_matches("error: ").to_owned();
    let Versioned { version } =
        serde_saphyr::from_str(&text).map_err(|error| format!("{}\n{shape}", explain(error)))?;
    let version = version.ok_or_else(|| format!("it has no `version`; {shape}"))?;
    let (line, written) = (version.referenced.line(), version.value.trim());
    let number = (1..=VERSION).find(|known| written.parse() == Ok(f64::from(*known)));
    let number = number.ok_or_else(|| {
        format!("line {line}: it has format version {written:?}, and this agent-tck reads 1 and {VERSION}")
    })?;
    let document: Document = serde_saphyr::from_str(&text).map_err(explain)?;
    let entry = |listed: Spanned<Listed>| {
        let line = listed.referenced.line() as usize;
        let entry = listed.value.into_entry();
        let entry = entry.map_err(|problem| format!("line {line}: {problem}"))?;
        Ok((line.saturating_sub(1), entry))
    };
    let listed = document.failures.into_iter().flatten().map(entry);
    let listed: Vec<_> = listed.collect::<Result<_, String>>()?;
    let observes = listed.iter().any(|(_, entry)| !entry.observed.is_empty());
    if number == 1 && (observes || document.tested.is_some()) {
        return Err(format!(
            "line {line}: `observed` and `tested` need `version: {VERSION}`"
        ));
    }
    let tested = Tested(document.tested.unwrap_or_default());
    Ok(File {
        text,
        listed,
        tested,
        is_of_first_format: number == 1,
    })
}

pub(super) fn write(path: &Path, text: &str) -> Result<(), Fatal> {
    // A file that has not changed keeps its encoding and line ends.
    if path.is_file() && files::read_text(path, SIZE_LIMIT).is_ok_and(|old| tidy(&old) == text) {
        return Ok(());
    }
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| files::write_atomically(path, |out| out.write_all(text.as_bytes())))
        .map_err(|error| Fatal(format!("cannot write {}: {error}", path.display())))
}

fn render(entry: &Entry, indent: &str) -> String {
    let subject = match &entry.subject {
        Subject::Trial(name) => format!("trial: {}", name_scalar(name)),
        Subject::Requirement { id, transport } => {
            let transport = transport.as_deref().map(name_scalar);
            let transport = transport.map(|name| format!("\n{indent}  transport: {name}"));
            format!(
                "requirement: {}{}",
                name_scalar(id),
                transport.unwrap_or_default()
            )
        }
    };
    let mut text = format!(
        "{indent}- {subject}\n{indent}  reason: {}\n",
        quoted(&entry.reason)
    );
    if !entry.observed.is_empty() {
        let _ = writeln!(text, "{indent}  observed:");
    }
    for fingerprint in &entry.observed {
        let _ = writeln!(text, "{indent}    - {}", quoted(fingerprint));
    }
    text
}

fn render_tested(tested: &Tested) -> String {
    let mut text = String::new();
    if !tested.0.is_empty() {
        let _ = writeln!(text, "{TESTED}");
    }
    for (trial, transports) in &tested.0 {
        let transports: Vec<_> = transports.iter().map(|name| name_scalar(name)).collect();
        let _ = writeln!(
            text,
            "  {}: [{}]",
            name_scalar(trial),
            transports.join(", ")
        );
    }
    text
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
            _ if files::is_unprintable(c) || c == '\u{a0}' => {
                let _ = write!(out, "\\u{:04x}", u32::from(c));
            }
            _ => out.push(c),
        }
    }
    out + "\""
}
