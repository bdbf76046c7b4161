//! Reads the secrets of flags and config, given as they are or as `@FILE`. No message repeats one.
//! Used by `network`; `config` and `rerun` ask which flags hold one.

use std::{any::TypeId, path::Path};

use crate::engine::{Headers, files};

/// No server takes a header anywhere near this size.
const MAX_FILE_BYTES: u64 = 64 * 1024;

const UNQUOTED: &str = "the credential itself is missing; quote a value that has spaces";

/// As typed. A file is read only after parsing, since it may be a pipe that gives its text once.
#[derive(Clone)]
pub struct Secret(String);

pub fn is_secret(arg: &clap::Arg) -> bool {
    arg.get_value_parser().type_id() == TypeId::of::<Secret>()
}

/// The file that `@FILE` names. `@@` stands for a secret's own `@`.
pub fn file_of(text: &str) -> Option<&str> {
    text.strip_prefix('@').filter(|rest| !rest.starts_with('@'))
}

/// Parses the value of a flag that takes one secret.
pub fn token(text: &str) -> Result<Secret, String> {
    match text.trim() {
        "" => Err("it is empty".into()),
        word if is_scheme(word) => Err(UNQUOTED.into()),
        text => Ok(Secret(text.to_owned())),
    }
}

/// Parses the value of a flag that takes `Name: value`.
pub fn header(text: &str) -> Result<Secret, String> {
    if file_of(text.trim()).is_none() {
        split_header(text)?;
    }
    token(text)
}

/// What is left of a credential whose shell split it at the space.
fn is_scheme(word: &str) -> bool {
    word.eq_ignore_ascii_case("bearer") || word.eq_ignore_ascii_case("basic")
}

fn split_header(line: &str) -> Result<(String, String), String> {
    let (name, value) = line
        .split_once(':')
        .map(|(name, value)| (name.trim(), value.trim()))
        .filter(|(name, _)| http::HeaderName::try_from(*name).is_ok())
        .ok_or("expected 'Name: value'")?;
    if value.is_empty() || (name.eq_ignore_ascii_case("authorization") && is_scheme(value)) {
        return Err(UNQUOTED.into());
    }
    Ok((name.to_owned(), value.to_owned()))
}

impl Secret {
    pub fn value(&self) -> Result<String, String> {
        let Some(file) = file_of(&self.0) else {
            return Ok(self.0.strip_prefix('@').unwrap_or(&self.0).to_owned());
        };
        match read(file)?.trim() {
            "" => Err(format!("{file} is empty")),
            text if text.contains('\n') => Err(format!("{file} has more than one line")),
            text => Ok(text.to_owned()),
        }
    }

    /// A file has a header on each line, and may have blank lines and `#` comments.
    pub fn headers(&self) -> Result<Headers, String> {
        let Some(file) = file_of(&self.0) else {
            return Ok(vec![split_header(&self.0)?]);
        };
        let headers = (1..)
            .zip(read(file)?.lines().map(str::trim))
            .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
            .map(|(at, line)| split_header(line).map_err(|why| format!("{file}:{at}: {why}")))
            .collect::<Result<Headers, _>>()?;
        if headers.is_empty() {
            return Err(format!("{file} is empty"));
        }
        Ok(headers)
    }
}

fn read(file: &str) -> Result<String, String> {
    files::read_text(Path::new(file), MAX_FILE_BYTES).map_err(|error| {
        // What does not look like a path may be a password that happens to start with @.
        let plain = |c: char| c.is_alphanumeric() || r"/\.:_- ".contains(c);
        if file.contains(['/', '\\', '.']) && file.chars().all(plain) {
            format!("cannot read {file}: {error}")
        } else {
            format!("cannot read the file named after @: {error}. Write a secret's own @ as @@")
        }
    })
}
