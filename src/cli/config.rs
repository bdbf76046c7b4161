//! Reads `agent-tck.toml` for `layers`. Its keys are the long names of the flags.
//!
//! Errors give the file and line and never the text there, which may be a secret.

use std::{
    any::TypeId,
    path::{Path, PathBuf},
};

use clap::Arg;
use toml::de::{DeTable, DeValue};

use super::{layers::Given, secret};
use crate::{
    a2a,
    engine::{Fatal, files, sort_by_key},
};

pub const DEFAULT_FILE: &str = "agent-tck.toml";

/// The only value of the optional `version` key so far.
const VERSION: &str = "1";

const MAX_BYTES: u64 = 1024 * 1024;

/// The settings of a file, by the names of `flags`.
pub fn load(path: &Path, flags: &[&Arg]) -> Result<Vec<Given>, Fatal> {
    let text = files::read_text(path, MAX_BYTES)
        .map_err(|error| Fatal(format!("cannot read {}: {error}", path.display())))?;
    let text = if DeTable::parse(&text).is_ok() {
        text
    } else {
        as_typed(&text)
    };
    let line_ends: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let place = |offset: usize| {
        let line = line_ends.partition_point(|end| *end < offset) + 1;
        format!("{}:{line}", path.display())
    };
    let table = DeTable::parse(&text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        Fatal(format!("{}: bad TOML: {}", place(offset), error.message()))
    })?;
    let mut entries: Vec<_> = table.get_ref().iter().collect();
    sort_by_key(&mut entries, |(key, _)| key.span().start);

    let mut settings: Vec<Given> = Vec::new();
    for (key, value) in entries {
        let place = place(key.span().start);
        let refuse = |problem: String| Fatal(format!("{place}: {problem}"));
        let name = key.get_ref().to_lowercase().replace('_', "-");
        if name == "version" {
            if scalar(value.get_ref()).as_deref() != Some(VERSION) {
                return Err(refuse(format!("this kit reads version {VERSION} only")));
            }
            continue;
        }
        let flag = find(flags, &name).map_err(refuse)?;
        if let Some(earlier) = settings.iter().find(|earlier| earlier.name == name) {
            return Err(refuse(format!("{name} is also set at {}", earlier.origin)));
        }
        let folder = path.parent().unwrap_or(Path::new(""));
        let values = texts(value.get_ref(), flag)
            .and_then(|texts| {
                texts
                    .into_iter()
                    .map(|text| settled(text, flag, folder))
                    .collect()
            })
            .map_err(|problem| refuse(format!("{name}: {problem}")))?;
        settings.push(Given {
            name,
            values,
            origin: place,
        });
    }
    Ok(settings)
}

/// Undoes what pasting from a web page adds: a code fence, and no-break spaces between tokens.
fn as_typed(text: &str) -> String {
    let line = |line: &str| {
        let (tokens, quoted) = line.split_at(line.find(['"', '\'']).unwrap_or(line.len()));
        match line.starts_with("```") {
            true => "\n".to_owned(),
            false => format!("{}{}\n", tokens.replace('\u{a0}', " "), quoted.trim_end()),
        }
    };
    text.lines().map(line).collect()
}

/// The flag that a setting's name stands for.
pub fn find<'a>(flags: &[&'a Arg], name: &str) -> Result<&'a Arg, String> {
    if let Some(flag) = flags.iter().find(|flag| flag.get_long() == Some(name)) {
        return Ok(flag);
    }
    let nearest = flags
        .iter()
        .filter_map(|flag| flag.get_long())
        .map(|known| (strsim::jaro_winkler(name, known), known))
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    Err(match nearest {
        Some((_, known)) => format!("unknown setting {name:?}; did you mean {known}?"),
        None => format!("unknown setting {name:?}; settings are named as the flags in --help"),
    })
}

/// A value as it would be typed after the flag, once for each use of the flag.
fn texts(value: &DeValue, flag: &Arg) -> Result<Vec<String>, String> {
    let plain = |value: &DeValue| {
        scalar(value).ok_or_else(|| format!("expected text, found {}", value.type_str()))
    };
    // A flag that takes `NAME: VALUE` or `NAME=VALUE` may be written as a table.
    let shape = flag.get_value_names().and_then(<[_]>::first);
    let joint = [": ", "="]
        .into_iter()
        .find(|joint| shape.is_some_and(|shape| shape.contains(joint)));
    match (value, joint) {
        (DeValue::Array(items), _) => items.iter().map(|item| plain(item.get_ref())).collect(),
        (DeValue::Table(entries), Some(joint)) => entries
            .iter()
            .map(|(key, value)| {
                Ok(format!(
                    "{}{joint}{}",
                    key.get_ref(),
                    plain(value.get_ref())?
                ))
            })
            .collect(),
        _ => Ok(vec![plain(value)?]),
    }
}

fn scalar(value: &DeValue) -> Option<String> {
    match value {
        DeValue::String(text) => Some(text.to_string()),
        DeValue::Boolean(set) => Some(set.to_string()),
        DeValue::Float(number) => Some(number.as_str().to_owned()),
        DeValue::Integer(number) if number.radix() == 10 => Some(number.as_str().to_owned()),
        _ => None,
    }
}

/// Makes a path start from the file's folder, and refuses text that cannot mean what it seems to.
fn settled(text: String, flag: &Arg, folder: &Path) -> Result<String, String> {
    let beside = |path: &str| {
        if path.contains(char::is_control) {
            return Err(
                r"a backslash starts an escape; put the path in 'single quotes'".to_owned(),
            );
        }
        Ok(folder.join(path).to_string_lossy().into_owned())
    };
    let is_path = flag.get_value_parser().type_id() == TypeId::of::<PathBuf>();
    if text.contains("${") && !matches!(flag.get_long(), Some("prompt" | "start")) {
        let variable = super::layers::variable(flag.get_long().unwrap_or_default());
        return Err(format!(
            "variables are not expanded; set {variable} instead"
        ));
    }
    if flag.get_long() == Some("prompt")
        && let Some((name, prompt)) = text.split_once('=')
        && let Some(file) = a2a::file_named_by(prompt.trim())
    {
        return Ok(format!("{name}=@{}", beside(&file.to_string_lossy())?));
    }
    match secret::file_of(&text) {
        Some(file) if secret::is_secret(flag) => Ok(format!("@{}", beside(file)?)),
        _ if is_path => beside(&text),
        _ => Ok(text),
    }
}
