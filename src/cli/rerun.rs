//! Builds the command that repeats this run, to which the reports add each failure's filter.
//! Called by `cli::dispatch`, `session` and `aaep::suite`.

use std::{env, path::Path, sync::OnceLock};

use clap::{Arg, Command};

use super::{
    layers::{self, Parsed},
    secret, start,
};

/// These choose trials, shape the output, or would overwrite a file with a part of a run.
const LEFT_OUT: [&str; 14] = [
    "filters",
    "skip",
    "exact",
    "level",
    "fail_fast",
    "known_failures",
    "write_known_failures",
    "min_coverage",
    "format",
    "quiet",
    "annotations",
    "junit_form",
    "color",
    "compatibility_report",
];

static COMMAND: OnceLock<String> = OnceLock::new();

/// Quoted for a shell, without filters or secrets.
pub fn command() -> String {
    COMMAND.get().cloned().unwrap_or_else(program)
}

pub fn remember(command: &Command, parsed: &Parsed) {
    let mut words = vec![program()];
    let mut level = &parsed.typed;
    while let Some((name, inner)) = level.subcommand() {
        words.push(name.to_owned());
        level = inner;
    }
    let (named, typed) = layers::leaf(command, &parsed.typed);
    let (_, merged) = layers::leaf(command, &parsed.merged);
    for flag in named.get_arguments() {
        let id = flag.get_id().as_str();
        // Whoever reads a CI log has the config file, but not the job's environment.
        let in_environment = flag
            .get_long()
            .is_some_and(|name| env::var_os(layers::variable(name)).is_some());
        let given = layers::is_set(typed, flag)
            || (layers::is_set(merged, flag) && in_environment && !secret::is_secret(flag));
        if given && !flag.is_hide_set() && !LEFT_OUT.contains(&id) {
            let values = merged.get_raw(id).into_iter().flatten();
            words.extend(values.map(|value| spelled(flag, &value.to_string_lossy())));
        }
    }
    words.dedup();
    COMMAND.get_or_init(|| words.join(" "));
}

fn spelled(flag: &Arg, value: &str) -> String {
    let quoted = || {
        let value = match flag.get_long() {
            Some("start" | "command") => start::secrets::hidden_in_command(value),
            _ => without_userinfo(value),
        };
        shlex::try_quote(&value).unwrap_or_default().into_owned()
    };
    match flag.get_long() {
        None => quoted(),
        Some(name) if !flag.get_action().takes_values() => format!("--{name}"),
        Some(name) if secret::is_secret(flag) && secret::file_of(value).is_none() => {
            format!("--{name} \"${}\"", layers::variable(name))
        }
        Some(name) if value.starts_with('-') => format!("--{name}={}", quoted()),
        Some(name) => format!("--{name} {}", quoted()),
    }
}

/// Text that may hold a URL, less any `user:password@` in it.
pub fn without_userinfo(text: &str) -> String {
    let start = text.find("://").map_or(0, |at| at + "://".len());
    let authority = text[start..].split(['/', ' ']).next().unwrap_or_default();
    match authority.rfind('@') {
        Some(at) if start > 0 || authority[..at].contains(':') => {
            format!("{}{}", &text[..start], &text[start + at + 1..])
        }
        _ => text.to_owned(),
    }
}

/// How the user starts this program: by its name, or as a test or example of a Cargo package.
fn program() -> String {
    let path = env::args_os().next().unwrap_or_default();
    let path = Path::new(&path);
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let folder = path.parent().and_then(Path::file_name);
    // Cargo names a test binary after its target, a dash and a hash.
    let target = stem.rsplit_once('-').map_or(&*stem, |(target, _)| target);
    let ours = env::var("CARGO_PKG_NAME").is_ok_and(|package| package == super::NAME);
    match folder.and_then(|folder| folder.to_str()) {
        Some("deps") if ours => "cargo test --".into(),
        Some("deps") => format!("cargo test --test {target} --"),
        Some("examples") => format!("cargo run --example {target} --"),
        _ if ours => "cargo run --".into(),
        _ => super::NAME.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_in_an_address_is_dropped_and_nothing_else_is() {
        for (text, shown) in [
            ("https://me:p@ss@host/a@b", "https://host/a@b"),
            ("grpc=https://token@host", "grpc=https://host"),
            ("me:pass@host:1", "host:1"),
            ("http://host/a@b", "http://host/a@b"),
            ("@token.txt", "@token.txt"),
            ("done=write to me@host", "done=write to me@host"),
        ] {
            assert_eq!(without_userinfo(text), shown);
        }
    }
}
