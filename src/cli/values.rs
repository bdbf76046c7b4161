//! Parsers for the values of flags. Their messages never repeat a value, which may be a secret.
//! Used by the commands, and by the flags that they share in `agent`, `network` and `options`.

use std::time::Duration;

use crate::{
    a2a::model::{Binding, DIALECTS, Dialect},
    engine::Level,
};

/// The versions that one item of `--a2a-version` stands for. The alias keeps clap from unpacking it.
pub type Dialects = Vec<&'static Dialect>;

/// A day: far beyond any use, and far below where adding to a clock overflows.
const MAX_SECONDS: f64 = 86_400.0;

/// Each trial in flight may hold sockets, of which a process gets only so many.
const MAX_JOBS: usize = 1024;

pub fn seconds(text: &str) -> Result<Duration, String> {
    let number = text.trim();
    match number.strip_suffix('s').unwrap_or(number).parse::<f64>() {
        Ok(seconds) if (0.0..=MAX_SECONDS).contains(&seconds) => {
            Ok(Duration::from_secs_f64(seconds.abs()))
        }
        _ => Err(format!(
            "expected seconds up to {MAX_SECONDS}, such as 30 or 0.5"
        )),
    }
}

pub fn timeout(text: &str) -> Result<Duration, String> {
    let timeout = seconds(text)?;
    if timeout.is_zero() {
        return Err("expected more than 0 seconds".into());
    }
    Ok(timeout)
}

pub fn percent(text: &str) -> Result<f64, String> {
    match text.trim().trim_end_matches('%').trim_end().parse() {
        Ok(percent @ 0.0..=100.0) => Ok(percent),
        _ => Err("expected a percentage from 0 to 100, such as 70".into()),
    }
}

pub fn jobs(text: &str) -> Result<usize, String> {
    match text.trim().parse() {
        Ok(jobs @ 1..=MAX_JOBS) => Ok(jobs),
        _ => Err(format!("expected a whole number from 1 to {MAX_JOBS}")),
    }
}

pub fn count(text: &str) -> Result<usize, String> {
    (text.trim().parse()).map_err(|_| "expected a whole number, such as 20".into())
}

/// One item of a list, in which `all` stands for every choice.
pub fn levels(text: &str) -> Result<Vec<Level>, String> {
    one_or_all(text, &Level::ALL, text.parse().ok())
        .ok_or_else(|| "expected must, should, may or all".into())
}

/// One item of a list, in which `all` stands for every binding.
pub fn bindings(text: &str) -> Result<Vec<Binding>, String> {
    one_or_all(text, &Binding::ALL, Binding::from_name(text))
        .ok_or_else(|| "expected grpc, jsonrpc, http_json or all".into())
}

/// One item of a list, in which `all` stands for every version.
pub fn dialects(text: &str) -> Result<Dialects, String> {
    one_or_all(text, &DIALECTS, Dialect::of_version(text)).ok_or_else(|| {
        format!(
            "expected {} or all",
            DIALECTS.map(|it| it.version).join(", ")
        )
    })
}

/// The versions that the items of such a list name, the newest first.
pub fn named_dialects(items: &[Dialects]) -> Dialects {
    let named = items.concat();
    DIALECTS
        .into_iter()
        .filter(|it| named.contains(it))
        .collect()
}

/// An unset variable in a CI job gives an empty one, which must not pass for the reference agent.
pub fn host(text: &str) -> Result<String, String> {
    match text.trim() {
        "" => Err("it is empty; expected the agent's URL".into()),
        host => Ok(host.to_owned()),
    }
}

pub fn command(text: &str) -> Result<String, String> {
    match text.trim() {
        "" => Err("it is empty; expected a command".into()),
        command => Ok(command.to_owned()),
    }
}

pub fn interface_url(text: &str) -> Result<(Binding, String), String> {
    pair(text)
        .and_then(|(name, url)| Some((Binding::from_name(&name)?, url)))
        .ok_or_else(|| "expected grpc=URL, jsonrpc=URL or http_json=URL".into())
}

pub fn prompt(text: &str) -> Result<(String, String), String> {
    pair(text).ok_or_else(|| "expected BEHAVIOUR=TEXT".into())
}

fn pair(text: &str) -> Option<(String, String)> {
    let (name, value) = text.split_once('=')?;
    let (name, value) = (name.trim(), value.trim());
    (!name.is_empty() && !value.is_empty()).then(|| (name.to_owned(), value.to_owned()))
}

fn one_or_all<T: Clone>(text: &str, all: &[T], one: Option<T>) -> Option<Vec<T>> {
    if text.trim().eq_ignore_ascii_case("all") {
        return Some(all.to_vec());
    }
    one.map(|one| vec![one])
}
