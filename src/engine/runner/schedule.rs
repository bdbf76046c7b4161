//! Starts the runner's trials in order, a bounded number at a time, until they end or it stops.

use std::{
    any::Any,
    panic::{AssertUnwindSafe, resume_unwind},
    sync::{Arc, mpsc},
    time::Instant,
};

use futures_util::{
    FutureExt, StreamExt,
    future::{self, BoxFuture},
    stream,
};
use indicatif::ProgressBar;

use super::{Phase, Planned, RunOptions, display::Shown};
use crate::engine::{Exit, Outcome, TrialOutput, TrialResult, stop::Stop, verdict::Standing};

pub struct Job {
    pub trial: Planned,
    pub shown: mpsc::Sender<Shown>,
}

struct Schedule {
    options: RunOptions,
    stop: Stop,
    /// Apart from `stop`, because a run that `--fail-fast` ends still has a verdict.
    failed_fast: Stop,
    progress: ProgressBar,
}

pub async fn run(
    jobs: Vec<Job>,
    options: RunOptions,
    stop: Stop,
    progress: ProgressBar,
) -> Vec<TrialResult> {
    let schedule = Arc::new(Schedule {
        options,
        stop,
        failed_fast: Stop::default(),
        progress,
    });
    let (main, closing): (Vec<_>, _) = jobs
        .into_iter()
        .partition(|job| job.trial.phase == Phase::Main);
    let mut results = schedule.phase(main).await;
    results.extend(schedule.phase(closing).await);
    results
}

impl Schedule {
    async fn phase(self: &Arc<Self>, jobs: Vec<Job>) -> Vec<TrialResult> {
        let mut results: Vec<(usize, TrialResult)> = stream::iter(jobs.into_iter().enumerate())
            .map(|(place, job)| {
                let schedule = Arc::clone(self);
                tokio::spawn(async move { Some((place, schedule.job(job).await?)) })
            })
            .buffer_unordered(self.options.jobs.max(1))
            .map(|ended| ended.unwrap_or_else(|error| resume_unwind(error.into_panic())))
            .filter_map(future::ready)
            .collect()
            .await;
        results.sort_by_key(|(place, _)| *place);
        results.into_iter().map(|(_, result)| result).collect()
    }

    async fn job(&self, Job { trial, shown }: Job) -> Option<TrialResult> {
        let started = Instant::now();
        let output = match trial.phase {
            Phase::Main => self.until_stopped(trial.run).await,
            Phase::Closing => catching_panics(trial.run).await,
        };
        self.progress.inc(1);
        if !trial.reported {
            return None;
        }
        // Whether a pass makes a requirement's entry stale is known only at the end of the run.
        let known = &self.options.known;
        let listed = match output.outcome {
            Outcome::Fail(_) => true,
            Outcome::Pass => known.names_trial(&trial.spec),
            _ => false,
        };
        let reason = known.reason_for(&trial.spec).filter(|_| listed);
        let result = TrialResult {
            known: reason.map(str::to_owned),
            spec: trial.spec,
            outcome: output.outcome,
            exchanges: output.exchanges,
            notes: output.notes,
            duration: started.elapsed(),
        };
        let standing = Standing::under(self.options.strict, &result);
        if self.options.fail_fast && standing.exit() != Exit::Passed {
            self.failed_fast
                .stop(format!("--fail-fast stopped at {}", result.spec.name));
        }
        let _ = shown.send(Shown::of(&result, self.options.strict));
        Some(result)
    }

    async fn until_stopped(&self, run: BoxFuture<'static, TrialOutput>) -> TrialOutput {
        if let Some(cause) = self.cause() {
            return Outcome::NotTestable(format!("not started: {cause}")).into();
        }
        tokio::select! {
            biased;
            () = self.stop.stopped() => {}
            () = self.failed_fast.stopped() => {}
            output = catching_panics(run) => return output,
        }
        let cause = self.cause().unwrap_or_default();
        Outcome::NotTestable(format!("in flight when the run stopped: {cause}")).into()
    }

    fn cause(&self) -> Option<String> {
        self.stop.reason().or_else(|| self.failed_fast.reason())
    }
}

async fn catching_panics(run: BoxFuture<'static, TrialOutput>) -> TrialOutput {
    let ended = AssertUnwindSafe(run).catch_unwind().await;
    ended.unwrap_or_else(|panic| {
        Outcome::KitError(format!("the kit panicked: {}", panic_text(&*panic))).into()
    })
}

fn panic_text(panic: &(dyn Any + Send)) -> &str {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    owned
        .or_else(|| panic.downcast_ref::<&str>().copied())
        .unwrap_or("no message")
}
