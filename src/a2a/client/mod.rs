//! Tests an A2A client. The reference agent plays the other side, a driver of the user's makes the
//! client call it, and both the requests and the client's account of the answers are judged. The
//! CLI calls [`run`], or [`listen`] for an application that has no driver.

mod certificates;
mod compare;
mod contract;
mod driver;
mod expect;
mod listen;
mod plan;
pub mod reference;
mod scenario;
mod secrets;
mod site;
#[cfg(test)]
mod tests;
mod trial;
mod watch;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::Arc,
    time::Instant,
};

use chrono::Utc;
use futures_util::FutureExt;
use tokio::runtime::Runtime;

use self::{
    driver::Driver,
    plan::{Entry, Plan, Work},
    scenario::label,
    trial::{Run, plain_requirement},
};
pub use self::{driver::Launch, listen::listen, scenario::ledger};
use super::model::Binding;
use crate::{
    a2a::judge::Watched,
    engine::{
        Fatal, Halt, Level, Outcome, Reason, Replay, RunResult, Scope, TrialOutput, TrialResult,
        TrialSpec, add_set_up, lock,
        runner::{self, Phase, Planned, RunOptions},
        stop::Stop,
        text::count,
    },
};

#[derive(Default)]
pub struct Settings {
    /// Empty for every binding that the client has.
    pub transports: Vec<Binding>,
    /// Folders or files of the user's own ACTS tests.
    pub scenarios: Vec<PathBuf>,
    /// Of the agent that `--listen` serves.
    pub variants: Vec<String>,
}

/// The trials of a run with a driver, or of one without.
pub fn list(settings: &Settings, listens: bool) -> Result<Vec<TrialSpec>, Fatal> {
    let plan = match listens {
        true => Plan::listening(settings),
        false => Plan::with_driver(settings)?,
    };
    Ok(plan.entries.into_iter().map(|it| it.spec).collect())
}

pub fn run(
    runtime: &Runtime,
    settings: &Settings,
    launch: Launch,
    options: &RunOptions,
    stop: &Stop,
) -> Result<RunResult, Fatal> {
    let (started, clock) = (Utc::now(), Instant::now());
    let plan = Plan::with_driver(settings)?;
    let scope = scope(settings, &plan, options)?;
    let (command, timeout) = ((launch.hide)(&launch.command), launch.timeout);
    let (driver, description) = runtime.block_on(async {
        tokio::select! {
            started = Driver::start(launch) => started.map_err(Fatal),
            () = stop.stopped() => Err(Fatal(stop.reason().unwrap_or_default())),
        }
    })?;
    let run = Arc::new(Run {
        driver: driver.into(),
        description,
        timeout,
        stop: stop.clone(),
        redactor: Default::default(),
        messages: Default::default(),
        found: Default::default(),
    });
    // A driver reads one line at a time.
    let options = &RunOptions {
        jobs: 1,
        ..options.clone()
    };
    let planned = selected(&plan, options).map(|(entry, reported)| planned(&run, entry, reported));
    let mut trials = runner::run(runtime, planned.collect(), options, stop);
    let restarts = runtime.block_on(async {
        let mut driver = run.driver.lock().await;
        driver.finish().await;
        driver.losses
    });
    add_blockers(&run, options, &mut trials);

    let mut notes = [plan.notes, run.description.notes.clone()].concat();
    notes.extend(notes_of(&lock(&run.found).watched));
    if restarts > 0 {
        let times = count(restarts, "time");
        notes.push(format!(
            "The driver crashed or hung {times}, and was started again"
        ));
    }
    let mut result = RunResult {
        ledger: plan.ledger,
        target: run.description.name.clone().unwrap_or(command),
        started,
        duration: clock.elapsed(),
        strict: options.strict,
        reasons: reasons(&run, &trials),
        trials,
        incomplete: stop.reason(),
        notes,
        scope,
        messages_sent: run.messages.load(std::sync::atomic::Ordering::Relaxed),
        ..RunResult::default()
    };
    without_replays(&mut result);
    run.redactor.result(&mut result);
    Ok(result)
}

/// Refuses a selection that is empty.
fn scope(settings: &Settings, plan: &Plan, options: &RunOptions) -> Result<Scope, Fatal> {
    let selection = &options.selection;
    let specs = plan.entries.iter().map(|it| &it.spec);
    let left_out = Vec::from_iter(specs.filter(|it| !selection.admits(it)).cloned());
    if left_out.len() == plan.entries.len() {
        return Err(Fatal::new(
            "no trial matches the selection; --list shows the names",
        ));
    }
    let has_less_traffic = selection.has_names() || !selection.has_all_levels();
    let watchers = plan.entries.iter();
    let watchers = watchers.filter(|it| has_less_traffic && matches!(it.work, Work::Watcher(_)));
    Ok(Scope {
        transports: settings
            .transports
            .iter()
            .map(|it| it.name().into())
            .collect(),
        curtailed: watchers.map(|it| it.spec.name.clone()).collect(),
        left_out,
        ..Scope::default()
    })
}

/// The trials to run, each with whether it is reported. The others make traffic for a watcher.
fn selected<'a>(
    plan: &'a Plan,
    options: &'a RunOptions,
) -> impl Iterator<Item = (&'a Entry, bool)> {
    let selection = &options.selection;
    let watchers = plan
        .entries
        .iter()
        .filter(|it| matches!(it.work, Work::Watcher(_)));
    let watchers = watchers.filter(|it| selection.admits(&it.spec));
    let watched = Vec::from_iter(watchers.map(|it| it.transport));
    plan.entries.iter().filter_map(move |entry| {
        let is_reported = selection.admits(&entry.spec);
        let makes_traffic = matches!(entry.work, Work::Scenario(scenario) if scenario.traffic)
            && watched.contains(&entry.transport)
            && !selection.skips(&entry.spec);
        (is_reported || makes_traffic).then_some((entry, is_reported))
    })
}

fn planned(run: &Arc<Run>, entry: &Entry, reported: bool) -> Planned {
    let (run, transport, work) = (Arc::clone(run), entry.transport, entry.work);
    let name = entry.spec.name.clone();
    let output = async move {
        let watcher = match work {
            Work::Scenario(scenario) => return run.trial(scenario, transport, &name).await,
            Work::Watcher(watcher) => watcher,
        };
        let seen = transport.and_then(|it| {
            lock(&run.found)
                .watched
                .get(&it)?
                .output(watcher.requirement)
        });
        let mut output = seen.unwrap_or_else(|| {
            let unseen = Halt::NotTestable(format!("the client sent no {}", watcher.subject));
            Outcome::from(Err(run.obstacle(transport).unwrap_or(unseen))).into()
        });
        run.redactor.output(&mut output);
        output
    };
    Planned {
        spec: entry.spec.clone(),
        phase: match work {
            Work::Scenario(_) => Phase::Main,
            Work::Watcher(_) => Phase::Closing,
        },
        reported,
        run: output.map(|output: TrialOutput| output.into()).boxed(),
    }
}

/// A failure that blocked a trial is always reported, even if its own trial was not selected.
fn add_blockers(run: &Run, options: &RunOptions, trials: &mut Vec<TrialResult>) {
    let found = lock(&run.found);
    let mut blockers = Vec::new();
    for ((transport, op), result) in &found.plain {
        if let Err(Halt::Fail(failure)) = result {
            blockers.push((plain_requirement(*op), *transport, vec![*failure.clone()]));
        }
    }
    for watcher in watch::WATCHERS {
        for binding in watcher.bindings {
            let reason = trial::blocked_on(watcher.requirement, Some(*binding));
            if trials.iter().any(|it| it.outcome.reason() == Some(&reason))
                && let Some(output) = found
                    .watched
                    .get(binding)
                    .and_then(|it| it.output(watcher.requirement))
            {
                let failures = output.outcome.failures().to_vec();
                blockers.push((watcher.requirement, Some(*binding), failures));
            }
        }
    }
    for (id, transport, failures) in blockers {
        if let Some(requirement) = ledger().get(id) {
            add_set_up(
                trials,
                &options.selection,
                requirement,
                label(transport),
                failures,
            );
        }
    }
}

/// Each note once, whichever bindings it came from.
fn notes_of(watched: &BTreeMap<Binding, Watched>) -> Vec<String> {
    let notes = watched.values().flat_map(|it| it.notes.iter().cloned());
    BTreeSet::from_iter(notes).into_iter().collect()
}

/// A driver that failed, or a plain call that did, leaves the client without a verdict.
fn reasons(run: &Run, trials: &[TrialResult]) -> Vec<Reason> {
    let found = lock(&run.found);
    let mut reasons = Vec::new();
    for (transport, control) in &found.controls {
        let name = label(*transport);
        let why = match control {
            Err(Halt::Fail(failure)) => failure.to_string(),
            Err(Halt::Inconclusive(why)) => why.clone(),
            // The driver claims this binding, and yet nothing was sent on it.
            Err(Halt::NotApplicable(why)) if transport.is_some() => why.clone(),
            // A watcher has the cause, and if that is a MUST, the verdict too.
            Err(Halt::NotTestable(why)) if !breaks_a_must(trials, name) => why.clone(),
            _ => continue,
        };
        let text = format!("a plain call fails on {name}, so nothing is blamed there: {why}");
        reasons.push(Reason::for_no_verdict("control-call", text));
    }
    let in_plain_calls = found.plain.values().filter_map(|it| match it {
        Err(Halt::Inconclusive(why)) => Some(why),
        _ => None,
    });
    if let Some(first) = found.lost.iter().chain(in_plain_calls).next() {
        let text = format!("the driver left trials without a verdict; in the first, {first}");
        reasons.push(Reason::for_no_verdict("driver", text));
    }
    let only_the_card = found
        .controls
        .get(&None)
        .filter(|_| found.controls.len() == 1);
    if let Some(Err(Halt::NotApplicable(why))) = only_the_card {
        reasons.push(Reason::for_no_verdict("control-call", why));
    }
    reasons
}

fn breaks_a_must(trials: &[TrialResult], transport: &str) -> bool {
    let mut own = trials.iter().filter(|it| it.spec.transport == transport);
    own.any(|it| it.spec.level == Level::Must && !it.outcome.failures().is_empty())
}

fn without_replays(result: &mut RunResult) {
    for trial in &mut result.trials {
        if let Outcome::Fail(failures) = &mut trial.outcome {
            for failure in failures {
                failure.replay = Replay::Impossible("it takes the client to make the call");
            }
        }
    }
}
