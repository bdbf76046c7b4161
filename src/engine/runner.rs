//! Runs any protocol's trials concurrently, and shows them as libtest tests.
//! Called by the runs of A2A and AAEP, and by the CLI to list trials and print their total.

mod display;
mod schedule;
#[cfg(test)]
mod tests;

pub use display::{progress_bar, total};
use futures_util::future::BoxFuture;
use tokio::{runtime::Runtime, sync::oneshot};

use super::{
    TrialOutput, TrialResult, TrialSpec, console, known_failures::KnownFailures,
    selection::Selection, stop::Stop,
};

/// Trials wait on the agent, not on the processor, so this has nothing to do with cores.
pub const DEFAULT_JOBS: usize = 64;

/// What is printed while trials run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// A line for each trial.
    #[default]
    Lines,
    /// A progress bar, for a terminal.
    Progress,
    /// A character for each trial.
    Terse,
    /// libtest's JSON events. Nothing else may go to stdout.
    Json,
}

#[derive(Clone)]
pub struct RunOptions {
    pub selection: Selection,
    pub jobs: usize,
    pub strict: bool,
    pub fail_fast: bool,
    pub known: KnownFailures,
    pub format: Format,
    pub colour: bool,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            selection: Selection::default(),
            jobs: DEFAULT_JOBS,
            strict: false,
            fail_fast: false,
            known: KnownFailures::default(),
            format: Format::default(),
            colour: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Main,
    /// Runs when every main trial has ended, even after a stop.
    Closing,
}

pub struct Planned {
    pub spec: TrialSpec,
    pub phase: Phase,
    /// False for a trial that only makes traffic. It is neither shown nor returned.
    pub reported: bool,
    pub run: BoxFuture<'static, Attempt>,
}

/// What one run of a trial gave.
pub struct Attempt {
    pub output: TrialOutput,
    /// Another attempt, if only timing kept this one from a verdict. The runner starts it once all
    /// other trials have had their turn: at first with a few others, then alone.
    pub retry: Option<BoxFuture<'static, Attempt>>,
}

impl<T: Into<TrialOutput>> From<T> for Attempt {
    fn from(output: T) -> Self {
        Self {
            output: output.into(),
            retry: None,
        }
    }
}

/// Runs the plan, and returns the reported trials in its order, the closing ones last.
/// Call it from outside the runtime, and print [`total`] once the result is whole.
pub fn run(
    runtime: &Runtime,
    mut planned: Vec<Planned>,
    options: &RunOptions,
    stop: &Stop,
) -> Vec<TrialResult> {
    super::sort_by_key(&mut planned, |trial| trial.phase == Phase::Closing);
    let progress = display::progress_bar(planned.len(), options.format);
    let mut awaited = Vec::new();
    let mut jobs = Vec::new();
    for trial in planned {
        let (shown, showing) = oneshot::channel();
        if trial.reported {
            awaited.push((trial.spec.name.clone(), showing));
        }
        jobs.push(schedule::Job { trial, shown });
    }
    let work = schedule::run(jobs, options.clone(), stop.clone(), progress.clone());
    let work = runtime.spawn(work);
    display::show(awaited, options, &progress);
    runtime
        .block_on(work)
        .unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}

/// Prints the selected trials as libtest's `--list` does.
pub fn list(specs: &[TrialSpec], options: &RunOptions) {
    let line = |spec: &TrialSpec| match options.format {
        Format::Json => {
            let event = serde_json::json!({
                "type": "test", "event": "discovered", "name": spec.name, "ignore": false,
            });
            format!("{event}\n")
        }
        _ => format!("{}: test\n", spec.name),
    };
    let selected = specs.iter().filter(|spec| options.selection.admits(spec));
    console::out(&selected.map(line).collect::<String>());
}
