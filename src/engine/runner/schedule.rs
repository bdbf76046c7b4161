//! Starts the runner's trials in order, a bounded number at a time, until they end or it stops.

use std::{
    any::Any,
    panic::{AssertUnwindSafe, resume_unwind},
    sync::Arc,
    time::Instant,
};

use futures_util::{FutureExt, StreamExt, future::BoxFuture, stream};
use indicatif::ProgressBar;

use super::{Attempt, Phase, Planned, RunOptions, display::Shown};
use crate::engine::{Exit, Outcome, TrialResult, sort_by_key, stop::Stop, verdict::Standing};
use tokio::sync::oneshot;

/// The first retries run this many times fewer at once than `--jobs`.
const QUIETER: usize = 8;

pub struct Job {
    pub trial: Planned,
    pub shown: oneshot::Sender<Shown>,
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
    let placed = jobs.into_iter().enumerate();
    let (mut main, closing): (Vec<_>, _) =
        placed.partition(|(_, job)| job.trial.phase == Phase::Main);
    let mut results = Vec::new();
    let jobs = schedule.options.jobs.max(1);
    for (at_once, is_last) in [(jobs, false), (jobs.div_ceil(QUIETER), false), (1, true)] {
        main = schedule.round(main, at_once, is_last, &mut results).await;
    }
    schedule.round(closing, jobs, true, &mut results).await;
    sort_by_key(&mut results, |(place, _)| *place);
    results.into_iter().map(|(_, result)| result).collect()
}

enum Ended {
    /// None if the trial is not reported.
    Done(Option<TrialResult>),
    Again(Job),
}

impl Schedule {
    /// Makes one attempt at each job, and gives those that are to be tried again.
    async fn round(
        self: &Arc<Self>,
        jobs: Vec<(usize, Job)>,
        at_once: usize,
        is_last: bool,
        results: &mut Vec<(usize, TrialResult)>,
    ) -> Vec<(usize, Job)> {
        let started = stream::iter(jobs).map(|(place, job)| {
            let schedule = Arc::clone(self);
            tokio::spawn(async move { (place, schedule.job(job, is_last).await) })
        });
        let mut running = started.buffer_unordered(at_once);
        let mut again = Vec::new();
        while let Some(ended) = running.next().await {
            match ended.unwrap_or_else(|error| resume_unwind(error.into_panic())) {
                (place, Ended::Done(result)) => results.extend(result.map(|it| (place, it))),
                (place, Ended::Again(job)) => again.push((place, job)),
            }
        }
        sort_by_key(&mut again, |(place, _)| *place);
        again
    }

    async fn job(&self, Job { trial, shown }: Job, is_last: bool) -> Ended {
        let started = Instant::now();
        let Attempt { output, retry } = match trial.phase {
            Phase::Main => self.until_stopped(trial.run).await,
            Phase::Closing => catching_panics(trial.run).await,
        };
        if let Some(run) = retry.filter(|_| !is_last && self.cause().is_none()) {
            let trial = Planned { run, ..trial };
            return Ended::Again(Job { trial, shown });
        }
        self.progress.inc(1);
        if !trial.reported {
            return Ended::Done(None);
        }
        // Whether a pass makes a requirement's entry stale is known only at the end of the run.
        let known = &self.options.known;
        let reason = match &output.outcome {
            Outcome::Fail(failures) => known.reason_for(&trial.spec, failures),
            // A watcher may pass for want of traffic.
            Outcome::Pass if trial.phase == Phase::Main => known.reason_naming(&trial.spec),
            _ => None,
        };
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
        Ended::Done(Some(result))
    }

    async fn until_stopped(&self, run: BoxFuture<'static, Attempt>) -> Attempt {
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

async fn catching_panics(run: BoxFuture<'static, Attempt>) -> Attempt {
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
