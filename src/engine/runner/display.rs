//! Shows the runner's trials through libtest-mimic.
//!
//! libtest-mimic writes to a log file, which is relayed to stdout. Printing by itself, it would
//! panic on a closed pipe, tear a progress bar, and list every failure before the summary does.

use std::{
    io::Read,
    sync::{Arc, Mutex},
};

use indicatif::{ProgressBar, ProgressStyle};
use libtest_mimic::{Arguments, ColorSetting, Completion, Failed, FormatSetting, Trial};
use tempfile::NamedTempFile;

use super::{Format, RunOptions};
use crate::engine::{
    Exit, Outcome, RunResult, TrialResult, console,
    files::is_unprintable,
    lock,
    verdict::{self, Standing},
};
use tokio::sync::oneshot;

/// A reason longer than this is cut on a trial's line; the reports have all of it.
const REASON_CHARS: usize = 200;

/// A result in libtest's three words.
#[derive(Debug, PartialEq)]
pub enum Shown {
    Ok,
    Ignored(String),
    Failed(String),
}

impl Shown {
    pub fn of(result: &TrialResult, strict: bool) -> Self {
        match (&result.outcome, &result.known) {
            (Outcome::Pass, None) => Self::Ok,
            (Outcome::Pass, Some(_)) => {
                Self::Failed("listed as a known failure, but passes".into())
            }
            (Outcome::NotApplicable(why), _) => Self::ignored("not applicable", why),
            (Outcome::NotTestable(why), _) => Self::ignored("not testable", why),
            (Outcome::KitError(why), _) => Self::Failed(format!("kit error: {why}")),
            (Outcome::Fail(_), Some(reason)) => Self::ignored("known failure", reason),
            (Outcome::Fail(failures), None) => {
                let lines = failures.iter().map(ToString::to_string);
                let text = lines.collect::<Vec<_>>().join("\n");
                if Standing::under(strict, result) == Standing::Failed {
                    Self::Failed(text)
                } else {
                    Self::ignored(&format!("{} not met", result.spec.level), &text)
                }
            }
        }
    }

    fn ignored(kind: &str, reason: &str) -> Self {
        let first = reason.lines().next().unwrap_or_default();
        let mut line: String = first.chars().take(REASON_CHARS).collect();
        if line.len() < reason.trim_end().len() {
            line.push('…');
        }
        Self::Ignored(format!(
            "{kind}: {}",
            line.replace(is_unprintable, "\u{fffd}")
        ))
    }
}

pub fn progress_bar(trials: usize, format: Format) -> ProgressBar {
    if format != Format::Progress {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {elapsed} {msg}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(trials as u64).with_style(style);
    bar.enable_steady_tick(std::time::Duration::from_millis(200));
    bar
}

/// Returns when every awaited trial has been shown, in the order given.
pub fn show(
    awaited: Vec<(String, oneshot::Receiver<Shown>)>,
    options: &RunOptions,
    progress: &ProgressBar,
) {
    // With nowhere to write, libtest-mimic prints by itself.
    let log = NamedTempFile::new()
        .or_else(|_| NamedTempFile::new_in("."))
        .ok();
    let arguments = Arguments {
        // The trials run on tokio; these only wait for them.
        test_threads: Some(1),
        logfile: log
            .as_ref()
            .and_then(|log| log.path().to_str().map(str::to_owned)),
        color: Some(if options.colour {
            ColorSetting::Always
        } else {
            ColorSetting::Never
        }),
        format: Some(match options.format {
            Format::Lines | Format::Progress => FormatSetting::Pretty,
            Format::Terse => FormatSetting::Terse,
            Format::Json => FormatSetting::Json,
        }),
        ..Arguments::default()
    };
    let relay = Arc::new(Mutex::new(Relay {
        log,
        unsent: String::new(),
        format: options.format,
        progress: progress.clone(),
        failed: 0,
    }));
    let trials = awaited.into_iter().map(|(name, result)| {
        let relay = Arc::clone(&relay);
        Trial::ignorable_test(name, move || lock(&relay).wait_for(result))
    });
    let _ = libtest_mimic::run(&arguments, trials.collect());
    progress.finish_and_clear();
    let mut relay = lock(&relay);
    relay.read();
    console::out(last_trial(&relay.unsent, options.format));
}

struct Relay {
    log: Option<NamedTempFile>,
    unsent: String,
    format: Format,
    progress: ProgressBar,
    failed: usize,
}

impl Relay {
    fn read(&mut self) {
        if let Some(log) = &mut self.log {
            let _ = log.read_to_string(&mut self.unsent);
        }
    }

    fn wait_for(&mut self, result: oneshot::Receiver<Shown>) -> Result<Completion, Failed> {
        self.read();
        // Whole lines only, so that a log on stderr never lands inside one.
        let whole = match self.format {
            Format::Terse => self.unsent.len(),
            _ => self.unsent.rfind('\n').map_or(0, |end| end + 1),
        };
        let ready = self.unsent.drain(..whole);
        if self.format != Format::Progress {
            console::out(ready.as_str());
        }
        drop(ready);
        match result.blocking_recv()? {
            Shown::Ok => Ok(Completion::Completed),
            Shown::Ignored(reason) => Ok(Completion::ignored_with(reason)),
            Shown::Failed(text) => {
                self.failed += 1;
                self.progress.set_message(format!("{} failed", self.failed));
                Err(match self.format {
                    Format::Json => text.into(),
                    _ => Failed::without_message(),
                })
            }
        }
    }
}

/// What is left of libtest's log, less its list of failures and its total.
pub fn last_trial(rest: &str, format: Format) -> &str {
    let after = match format {
        Format::Progress => return "",
        Format::Json => [
            r#"{ "type": "suite", "event": "ok""#,
            r#"{ "type": "suite", "event": "failed""#,
        ],
        Format::Lines | Format::Terse => ["\nfailures:\n", "\ntest result: "],
    };
    let end = after.iter().filter_map(|mark| rest.find(mark)).min();
    &rest[..end.unwrap_or(rest.len())]
}

/// libtest's closing line. It comes from the finished result, which knows of a stop, of stale known
/// failures and of failures met during set-up, so that it agrees with the exit code.
pub fn total(run: &RunResult, options: &RunOptions) -> String {
    let count = |wanted: &[Standing]| {
        let standings = run.trials.iter().map(|trial| Standing::of(run, trial));
        standings.filter(|it| wanted.contains(it)).count()
    };
    let passed = count(&[Standing::Passed]);
    let failed = count(&[Standing::Failed, Standing::Fixed, Standing::KitError]);
    let ignored = run.trials.len() - passed - failed;
    let (filtered_out, seconds) = (run.scope.left_out.len(), run.duration.as_secs_f64());
    let ok = verdict::exit(run) == Exit::Passed;
    if options.format == Format::Json {
        let event = serde_json::json!({
            "type": "suite", "event": if ok { "ok" } else { "failed" },
            "passed": passed, "failed": failed, "ignored": ignored, "measured": 0,
            "filtered_out": filtered_out, "exec_time": seconds,
        });
        return format!("{event}\n");
    }
    let word = match (ok, options.colour) {
        (true, false) => "ok",
        (true, true) => "\x1b[32mok\x1b[0m",
        (false, false) => "FAILED",
        (false, true) => "\x1b[31mFAILED\x1b[0m",
    };
    format!(
        "\ntest result: {word}. {passed} passed; {failed} failed; {ignored} ignored; 0 measured; \
         {filtered_out} filtered out; finished in {seconds:.2}s\n"
    )
}
