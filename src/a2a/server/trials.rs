//! Runs one planned trial: an attempt at a scenario, or the reading of a watcher's findings.
//! The engine's runner calls what this gives it.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::{FutureExt, future::BoxFuture};

use super::{
    Run, applicability,
    findings::RunFindings,
    plan::{Entry, Work},
};
use crate::{
    a2a::{
        fixtures::{self, cleanup},
        judge::Watcher,
        scenario::{self, Scenario},
        session::{Again, Ended, Journal, Session, budget},
    },
    engine::{
        Halt, Outcome, TrialOutput, lock,
        runner::{Attempt, Phase, Planned},
        text::shape,
    },
};

pub fn planned(run: Arc<Run>, entry: Entry, reported: bool) -> Planned {
    Planned {
        spec: entry.spec.clone(),
        phase: match entry.work {
            Work::Watcher(_) => Phase::Closing,
            Work::Scenario(_) => Phase::Main,
        },
        reported,
        run: first_attempt(run, entry).boxed(),
    }
}

async fn first_attempt(run: Arc<Run>, entry: Entry) -> Attempt {
    let interfaces = &run.context.interfaces;
    let interface = entry.interface.and_then(|index| interfaces.get(index));
    if let Some(why) = applicability::not_applicable(&run.context, &entry) {
        return Outcome::NotApplicable(why).into();
    }
    let session = Session::new(Arc::clone(&run.context), interface.cloned(), entry.spec);
    match entry.work {
        Work::Scenario(scenario) => attempt(run, scenario, session, 0).await,
        Work::Watcher(watcher) => {
            if run.has_less_traffic {
                lock(&run.curtailed).insert(session.spec().name.clone());
            }
            let output = watched(&session, &run.findings, watcher);
            redacted(
                &run,
                output.unwrap_or_else(|halt| session.reworded(Err(halt).into()).into()),
            )
            .into()
        }
    }
}

/// The runner prints an outcome as soon as it has it.
fn redacted(run: &Run, mut output: TrialOutput) -> TrialOutput {
    run.context.target.net.redactor().output(&mut output);
    output
}

/// Boxed, so that a trial that has not started holds no room for its steps.
fn attempt(
    run: Arc<Run>,
    scenario: Arc<Scenario>,
    trial: Session,
    round: u8,
) -> BoxFuture<'static, Attempt> {
    async move {
        let began = Instant::now();
        let mut ended = until_not_set_back(&run, &scenario, &trial, round).await;
        ended.output.outcome =
            applicability::excuse_if_only_recommended(&trial, ended.output.outcome);
        let (output, spec) = (redacted(&run, ended.output), trial.spec());
        run.tested.add(spec, &output.outcome);
        let settings = &run.context.settings;
        let reason = output.outcome.reason();
        let lacks_messages = ended.again == Some(Again::WithMessages);
        let is_curtailed = (ended.compares_interfaces
            && (!settings.transports.is_empty() || run.context.target.is_narrowed))
            || reason.is_some_and(budget::names_a_limit);
        if is_curtailed {
            lock(&run.curtailed).insert(spec.name.clone());
        }
        match (ended.again, reason) {
            (Some(Again::LaterOrNoVerdict), Some(reason)) => {
                lock(&run.always_lost).insert(spec.name.clone(), reason.to_owned());
            }
            // Only an attempt that gets to its end shows that the call can get through.
            (None, _) => drop(lock(&run.always_lost).remove(&spec.name)),
            _ => {}
        }
        // Losing a recorded trial fails the run, so a race in the agent must not be enough for it.
        let is_lost = reason.is_some() && !is_curtailed && run.known.records_as_tested(spec);
        let tries_again = ended.again.is_some() || is_lost;
        if tries_again && round > 0 && !lacks_messages {
            let cause = cause_of(&output);
            *lock(&run.retried_in_vain).entry(cause).or_default() += began.elapsed();
        }
        let retry =
            tries_again.then(|| retry(run, scenario, trial, round + 1, output.clone()).boxed());
        Attempt { output, retry }
    }
    .boxed()
}

/// One round's attempts. Each starts on fresh state, so no message is ever judged twice.
async fn until_not_set_back(run: &Run, scenario: &Scenario, trial: &Session, round: u8) -> Ended {
    const MOST_IN_A_ROUND: usize = 6;
    let context = &run.context;
    let mut attempts = 0;
    loop {
        let may_send = !context.budget.is_tight()
            || (run.tested.is_due(trial.spec(), round)
                && scenario.cost(Some(&context.target.common_card)).own(true)
                    <= context.budget.left());
        let session = trial.attempt_in(round, may_send);
        // What an inconclusive attempt saw counts too: a wrong value seen once is wrong.
        let _kept = KeepOnDrop(&run.findings, session.journal().clone());
        let ended = execute(scenario, session).await;
        attempts += 1;
        if ended.again != Some(Again::AtOnce) || attempts == MOST_IN_A_ROUND {
            return ended;
        }
    }
}

async fn retry(
    run: Arc<Run>,
    scenario: Arc<Scenario>,
    trial: Session,
    round: u8,
    last: TrialOutput,
) -> Attempt {
    /// So many timeouts' worth of vain retries, whatever their causes, end all retries.
    const MOST_TIMEOUTS: u32 = 10;
    let (on_cause, on_all) = {
        let spent = lock(&run.retried_in_vain);
        let on_cause = spent.get(&cause_of(&last)).copied().unwrap_or_default();
        (on_cause, spent.values().sum::<Duration>())
    };
    // By then it is plain that load is not the cause, and an agent that hangs must not hold up the run.
    if on_cause >= run.context.timeout() || on_all >= run.context.timeout() * MOST_TIMEOUTS {
        return last.into();
    }
    attempt(run, scenario, trial, round).await
}

fn cause_of(output: &TrialOutput) -> String {
    shape(output.outcome.reason().unwrap_or_default(), "\n")
}

/// Changes none of the run's findings: what it sees is in the session's journal.
async fn execute(scenario: &Scenario, session: Session) -> Ended {
    let mut result = scenario::execute(scenario, &session).await;
    if matches!(result, Err(Halt::Inconclusive(_))) && session.met_silent_stream() {
        result = fixtures::require_unbuffered(&session).await.and(result);
    }
    cleanup::release(&session).await;
    session.finish(result)
}

/// Keeps a journal even if the run stops in the middle of its attempt.
struct KeepOnDrop<'a>(&'a RunFindings, Journal);

impl Drop for KeepOnDrop<'_> {
    fn drop(&mut self) {
        self.0.keep(&self.1);
    }
}

fn watched(
    session: &Session,
    findings: &RunFindings,
    watcher: &Watcher,
) -> Result<TrialOutput, Halt> {
    let label = session.declared_interface()?.label();
    if let Some(output) = findings.on(label, |found| found.watched.output(watcher.requirement)) {
        return Ok(output);
    }
    if let Some(capability) = watcher.capability
        && !session.target().declares(capability)
    {
        let why = format!("the card does not declare {capability}");
        return Err(Halt::NotApplicable(why));
    }
    session.interface()?;
    Err(if watcher.optional {
        Halt::NotApplicable(format!("the agent sent no {}", watcher.subject))
    } else {
        Halt::NotTestable(format!("the run met no {}", watcher.subject))
    })
}
