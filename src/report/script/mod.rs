//! Makes a shell script for each failure that needs state. It builds that state anew from the
//! calls that led to the failure, and prints the wrong answer. The CLI calls [`add_all`] before it
//! writes the reports, and [`remove_all`] before a run.

mod steps;
mod values;
mod writer;

use std::{
    collections::HashSet,
    fs::{self, File},
    io::Read,
    path::Path,
};

use super::{findings, replay};
use crate::engine::{
    Failure, Fatal, Outcome, Replay, RunResult, TrialSpec, Wire,
    history::History,
    place::Place,
    text::{brief, printable},
};

/// Below the report folder.
const FOLDER: &str = "replay";
/// Functions, each in a paragraph of its own and above those that it uses.
const HELPERS: &str = include_str!("helpers.sh");
/// File systems take 255 bytes.
const LONGEST_NAME: usize = 160;

const WEBHOOK: &str = "it takes the kit's webhook to see the agent's calls";
const NO_CALL: &str = "it shows in the connection, not in the answer to a call";
const RAW_BYTES: &str = "it takes a request that curl and grpcurl cannot send";
const FOLDER_TAKEN: &str = "a file named replay is in the way of the folder for scripts";

/// Adds the scripts to the run's attachments, and cuts each failure's history to its script's calls.
pub fn add_all(run: &mut RunResult) {
    let folder = run.replay.report_dir.join(FOLDER);
    let is_blocked = fs::symlink_metadata(&folder).is_ok() && !folder.is_dir();
    let (mut trials, mut names) = (std::mem::take(&mut run.trials), HashSet::new());
    for trial in &mut trials {
        let Outcome::Fail(failures) = &mut trial.outcome else {
            continue;
        };
        for failure in failures {
            let obstacle = obstacle(run, failure);
            let steps = obstacle.map_or_else(|| steps::needed(failure), |_| None);
            failure.replay = obstacle.map_or(Replay::Command, Replay::Impossible);
            failure.history = None;
            let Some(steps) = steps else { continue };
            let name = free_name(&trial.spec.name, &folder, &mut names);
            failure.replay = match script(run, &trial.spec, failure, &steps, &name) {
                None => Replay::Impossible(RAW_BYTES),
                Some(_) if is_blocked => Replay::Impossible(FOLDER_TAKEN),
                Some(text) => {
                    let path = format!("{FOLDER}/{name}");
                    run.attachments.push((path.clone(), text.into_bytes()));
                    Replay::Script(path)
                }
            };
            let calls = steps.into_iter().map(|step| step.call);
            failure.history = Some(History::of(calls.collect()));
        }
    }
    run.trials = trials;
}

/// Why neither a command nor a script can show this failure.
fn obstacle(run: &RunResult, failure: &Failure) -> Option<&'static str> {
    if let Replay::Impossible(why) = failure.replay {
        return Some(why);
    }
    let exchange = failure.exchange.as_deref();
    if exchange.is_some_and(|it| it.wire == Wire::Inbound) || failure.at.starts_with("deliveries") {
        return Some(WEBHOOK);
    }
    match exchange.filter(|_| Place::of(failure).is_some()) {
        None => Some(NO_CALL),
        Some(exchange) => replay::command_in(run, exchange)
            .is_none()
            .then_some(RAW_BYTES),
    }
}

/// A file name after the trial's, which no other script and no file of the user's has.
fn free_name(trial: &str, folder: &Path, used: &mut HashSet<String>) -> String {
    let words = trial.split(|c: char| !(c.is_ascii_alphanumeric() || "-_".contains(c)));
    let mut stem = Vec::from_iter(words.filter(|word| !word.is_empty())).join(".");
    stem.truncate(LONGEST_NAME);
    let mut name = format!("{stem}.sh");
    for number in 2.. {
        // Some file systems ignore letter case.
        if fs::symlink_metadata(folder.join(&name)).is_err() && used.insert(name.to_lowercase()) {
            break;
        }
        name = format!("{stem}.{number}.sh");
    }
    name
}

/// How a script begins. It has the name, so that a user's copy under another is not taken for ours.
fn opening(name: &str) -> String {
    format!("#!/bin/sh\n# {name}, written by agent-tck.\n")
}

fn script(
    run: &RunResult,
    spec: &TrialSpec,
    failure: &Failure,
    steps: &[steps::Step],
    name: &str,
) -> Option<String> {
    let body = writer::write(run, failure, steps)?;
    let mut text = opening(name);
    if let Some(rule) = run.ledger.get(&spec.requirement) {
        let citation = findings::citation(run, &spec.requirement, spec.level);
        let summary = brief(rule.summary.trim().trim_end_matches('.'));
        text += &printable(&format!("# {}: {summary} ({citation})", spec.requirement));
        text += "\n";
    }
    let uses = |wire| steps.iter().any(|step| step.call.exchange.wire == wire);
    let tools = match (uses(Wire::Http), uses(Wire::Grpc)) {
        (_, false) => "curl",
        (false, _) => "grpcurl, and the descriptor set that it names",
        _ => "curl and grpcurl, and the descriptor set that it names",
    };
    text += &format!("# Builds the state anew, and prints the wrong answer. Needs {tools}.\n");
    text += &body.settings.join("\n");
    let mut code = format!("\n\nreplay() {{\n  {}\n}}\n", body.lines.join("\n  "));
    for helper in HELPERS.replace('\r', "").split("\n\n") {
        let name = helper.lines().find_map(|line| line.strip_suffix("() {"));
        let mut lines = code.lines().filter(|line| !line.starts_with('#'));
        let is_used = name.is_some_and(|name| {
            lines.any(|line| line.split([' ', '(', ')']).any(|word| word == name))
        });
        if is_used {
            code += &format!("\n{}\n", helper.trim_end());
        }
    }
    text += &code;
    text += "\nout=$(mktemp -d) || exit 2\ntrap 'rm -r \"$out\"' EXIT\ntrap 'exit 2' INT TERM\n";
    // A command in the background or in a pipe could not stop the script for a missing secret.
    for variable in replay::variables_in(&code) {
        text += &format!(": \"${{{variable}:?}}\"\n");
    }
    Some(text + "replay\n")
}

/// Removes the scripts of an earlier run from a report folder, and no other file.
pub fn remove_all(report_dir: &Path) -> Result<(), Fatal> {
    let folder = report_dir.join(FOLDER);
    let Ok(entries) = fs::read_dir(&folder) else {
        return Ok(());
    };
    let mut removed = false;
    for entry in entries.flatten() {
        let ours = opening(&entry.file_name().to_string_lossy());
        let mut start = vec![0; ours.len()];
        let is_ours = entry.file_type().is_ok_and(|kind| kind.is_file())
            && (File::open(entry.path()).and_then(|mut file| file.read_exact(&mut start))).is_ok()
            && start == ours.as_bytes();
        if is_ours {
            fs::remove_file(entry.path()).map_err(|error| {
                let path = entry.path().display().to_string();
                Fatal(format!("cannot remove the earlier script {path}: {error}"))
            })?;
            removed = true;
        }
    }
    if removed {
        // This fails, as it should, if the user has a file there.
        fs::remove_dir(folder).ok();
    }
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn the_helpers_read_a_value_out_of_a_stream_and_put_it_in_a_url() {
        let folder = tempfile::tempdir().unwrap();
        let answer = concat!(
            "HTTP/1.1 200 OK\r\nContent-Type: a; b\r\n\r\n: remark\nevent: x\n",
            r#"data: {"a":[1,{"id":"\"}, $(x)"}]}"#,
            "\n\ndata: {\"token\":\ndata: \"\\u003d\\/+ é\"}\n\n"
        );
        fs::write(folder.path().join("1"), answer).unwrap();
        let lines = r#"
            value 1 status; value 1 'header content-type:'; value 1 'answer[0].b'
            take 1 'answer[0].a[1].id'; in_url "$(take 1 'answer[1].token')"
            take 1 'answer[0].a[0]'"#;
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{HELPERS}{lines}")]);
        let output = shell.env("out", folder.path()).output().unwrap();
        assert_eq!(
            String::from_utf8(output.stdout).unwrap(),
            "200\na; b\nnothing\n\\\"}, $(x)\n%3d%2F%2B%20%C3%A9"
        );
        assert!(!output.status.success());
    }
}
