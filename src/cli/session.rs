//! Sets up the runtime for the commands that run or serve, and writes a run's reports.

use std::{
    env,
    path::{Path, PathBuf},
};

use tokio::runtime::Runtime;

pub use super::signals::stop_on_signals;
use super::{official::read_back, options::RunArgs, rerun};
use crate::{
    aap,
    engine::{
        Exit, Fatal, RunResult, console,
        known_failures::KnownFailures,
        runner::{self, Format, RunOptions},
        text::printable,
        verdict,
    },
    report::{self, ReportDir, script, terminal},
};

const SESSION_LOG: &str = "session.jsonl";
const MOST_THREADS: usize = 4;

pub fn runtime() -> Result<Runtime, Fatal> {
    // Trials mostly wait. More threads gain nothing, and the allocator keeps memory for each.
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(MOST_THREADS.min(cores))
        .enable_all()
        .build()
        .map_err(|error| Fatal(format!("cannot start the runtime: {error}")))
}

/// Prints for a person: to stdout, unless a program reads that.
pub fn say(options: &RunOptions, text: &str) {
    match options.format {
        Format::Json => console::err(text),
        _ => console::out(text),
    }
}

/// The trial that this process is for, when nextest starts a process for each.
pub fn nextest_trial(args: &RunArgs) -> Option<&str> {
    match args.filters.as_slice() {
        [name] if args.exact && env::var_os("NEXTEST").is_some() => Some(name),
        _ => None,
    }
}

/// Removes an earlier run's reports and proves that new ones can be written.
pub fn prepare_reports(args: &RunArgs) -> Result<ReportDir, Fatal> {
    let mut dir = args.report_dir.clone();
    if let Some(trial) = nextest_trial(args) {
        let plain = |c: char| c.is_alphanumeric() || "-_".contains(c);
        let words: Vec<&str> = trial
            .split(|c| !plain(c))
            .filter(|w| !w.is_empty())
            .collect();
        dir.extend(["nextest", &words.join(".")]);
    }
    remove_agent_output(&dir);
    let removed = script::remove_all(&dir);
    let dir = ReportDir::prepare(&dir, &report_names())?;
    removed.map(|()| dir)
}

/// For a run that was refused before it had a report folder.
pub fn remove_reports(dir: &Path) {
    let _ = ReportDir::clear(dir, &report_names());
    let _ = script::remove_all(dir);
    remove_agent_output(dir);
}

/// Only a run with `--start` minds if a file of the user's has that name.
pub fn remove_agent_output(dir: &Path) {
    let _ = ReportDir::clear(dir, &[report::AGENT_OUTPUT]);
}

fn report_names() -> Vec<&'static str> {
    [report::FILES, &[SESSION_LOG, "a2a.protoset"]].concat()
}

/// Refuses, before the first trial, a known-failures file that could not be written after the last.
pub fn check_known_failures_target(args: &RunArgs) -> Result<(), Fatal> {
    let Some(path) = &args.write_known_failures else {
        return Ok(());
    };
    let refuse = |why: &str| Err(Fatal(format!("cannot write {}: {why}", path.display())));
    let folder = path.parent().filter(|folder| *folder != Path::new(""));
    if nextest_trial(args).is_some() {
        refuse("nextest runs each trial alone; use cargo test for --write-known-failures")
    } else if path.is_file() {
        KnownFailures::load(path).map(drop)
    } else if path.is_dir() {
        refuse("it is a folder")
    } else if path.exists() {
        Ok(())
    } else {
        let probe = tempfile::tempfile_in(folder.unwrap_or(Path::new(".")));
        probe.map(drop).or_else(|error| refuse(&error.to_string()))
    }
}

/// Turns a result into reports, a summary and an exit code.
pub fn conclude(
    mut run: RunResult,
    dir: &ReportDir,
    args: &RunArgs,
    options: &RunOptions,
) -> Result<Exit, Fatal> {
    run.rerun = rerun::command();
    run.replay.report_dir = dir.path().to_owned();
    run.scope.selection = options.selection.clone();
    run.scope.fail_fast = options.fail_fast;
    options.known.apply(&mut run);
    let least = args.min_coverage.filter(|_| nextest_trial(args).is_none());
    run.reasons
        .extend(least.and_then(|least| verdict::below_coverage(&run, least)));
    script::add_all(&mut run);
    console::out(&runner::total(&run, options));

    let written = write_reports(&run, dir, args);
    let paths = written.as_ref().map_or(&[][..], |(paths, _)| paths);
    say(options, &terminal::summary(&run, paths, options.colour));
    let (_, head) = written.inspect_err(|_| remove_reports(dir.path()))?;
    say(options, &format!("Head of {SESSION_LOG}: {head}\n"));
    if args.annotations {
        say(options, &report::annotations::render(&run));
    }
    if let Some(path) = &args.write_known_failures {
        KnownFailures::write(&run, path)?;
        let path = printable(&path.display().to_string());
        say(options, &format!("Known failures are in {path}\n"));
    }
    Ok(verdict::exit(&run))
}

/// The paths, and the head hash of the session log.
fn write_reports(
    run: &RunResult,
    dir: &ReportDir,
    args: &RunArgs,
) -> Result<(Vec<PathBuf>, String), Fatal> {
    let mut paths = report::write_all(dir, run, args.junit.junit_form)?;
    let (log, head) = aap::evidence::session_log(run, &read_back(dir, report::JSON)?);
    paths.push(dir.write(SESSION_LOG, log.as_bytes())?);
    Ok((paths, head))
}
