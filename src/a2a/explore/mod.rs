//! `agent-tck explore`: plays generated sequences against an agent, and cuts each one that breaks a
//! rule down to a scenario file. The CLI calls it.
//!
//! The check `sequence` plays and judges the steps, and `server` connects and gathers the result.

mod file;
mod generate;
mod random;
mod search;
mod shrink;
mod values;

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use futures_util::FutureExt;
use tokio::runtime::Runtime;

pub use self::file::is_finding;
use self::search::{Found, Search};
use super::{
    Settings,
    checks::sequence::INVARIANTS,
    judge::WATCHERS,
    server::{self, Run},
    session::{Interface, capacity},
};
use crate::engine::{
    Fatal, Outcome, Reason, RunResult, TrialOutput, TrialSpec,
    runner::{self, Phase, Planned, RunOptions},
    sort_by_key,
    stop::Stop,
    text::count,
};

/// What to explore, and for how long.
pub struct Plan {
    pub seed: u64,
    pub duration: Duration,
    pub most_sequences: Option<usize>,
    /// The least time between the starts of two sequences.
    pub pause: Duration,
}

pub fn run(
    runtime: &Runtime,
    settings: Settings,
    plan: &Plan,
    options: &RunOptions,
    stop: &Stop,
) -> Result<RunResult, Fatal> {
    let run = Run::begin(runtime, settings, options, stop)?;
    let context = &run.context;
    let keys = Vec::from_iter(keys());
    let specs = |it: &Arc<Interface>| Vec::from_iter(keys.iter().filter_map(|key| spec(it, key)));
    let (selected, left_out): (Vec<_>, _) =
        (context.interfaces.iter().flat_map(specs)).partition(|it| options.selection.admits(it));
    if selected.is_empty() {
        return Err(Fatal::new(
            "no trial matches the selection; those of `explore` are named like must::grpc::CORE-LIST-017::explored",
        ));
    }
    let watching = runtime.spawn(capacity::watch(Arc::clone(context)));
    let search = Search {
        run: &run,
        plan,
        options,
    };
    let found = runtime.block_on(search.run());
    watching.abort();

    let planned = trials(&run, options, &found);
    // The search has been stopped already. What it saw until then is still shown.
    let trials = runner::run(runtime, planned, options, &Stop::default());
    let mut dialects = Vec::from_iter(context.interfaces.iter().map(|it| it.client.dialect()));
    sort_by_key(&mut dialects, |dialect| std::cmp::Reverse(dialect.version));
    dialects.dedup();
    let mut result = server::conclude(runtime, &run, options, trials, &dialects, &[]);
    // Chance decides what is met, so a pass makes no known failure stale, and none is owed again.
    result.unsteady = result
        .trials
        .iter()
        .map(|it| it.spec.name.clone())
        .collect();
    result.scope.curtailed = result.unsteady.clone();
    result.scope.is_exploration = true;
    result.scope.left_out = left_out;
    describe(&mut result, plan, &found);
    context.target.net.redactor().result(&mut result);
    Ok(result)
}

/// The requirements that a sequence can break.
fn keys() -> BTreeSet<&'static str> {
    let watched = WATCHERS.iter().map(|watcher| watcher.requirement);
    watched.chain(INVARIANTS.iter().copied()).collect()
}

fn spec(interface: &Interface, key: &str) -> Option<TrialSpec> {
    let requirement = interface.client.dialect().requirement(key)?;
    let title = "Holds in every generated sequence";
    Some(requirement.trial(interface.label(), "explored", title))
}

/// One for each invariant, and for each watcher that saw traffic of its kind.
fn trials(run: &Run, options: &RunOptions, found: &Found) -> Vec<Planned> {
    let mut planned = Vec::new();
    for key in keys() {
        for interface in &run.context.interfaces {
            let Some(spec) = spec(interface, key).filter(|it| options.selection.admits(it)) else {
                continue;
            };
            let mut output: TrialOutput = match run
                .findings
                .on(interface.label(), |it| it.watched.output(key))
            {
                Some(output) => output,
                None if INVARIANTS.contains(&key) => {
                    Outcome::NotTestable("no sequence put it to the test".into()).into()
                }
                None => continue,
            };
            if let Outcome::Fail(failures) = &mut output.outcome {
                // A sequence is no trial that a filter could name.
                failures
                    .iter_mut()
                    .for_each(|failure| failure.seen_in = None);
                let own = found.findings.iter().filter(|it| it.key == key);
                output.notes.extend(own.map(file::Finding::summary));
            }
            run.context.target.net.redactor().output(&mut output);
            planned.push(Planned {
                spec,
                phase: Phase::Closing,
                reported: true,
                run: async { output.into() }.boxed(),
            });
        }
    }
    planned
}

/// Adds how far the search got, and its files.
fn describe(result: &mut RunResult, plan: &Plan, found: &Found) {
    let (played, seed) = (count(found.played, "sequence"), plan.seed);
    let mut note = format!("Played {played} from --seed {seed}");
    if let Some(cause) = &found.first_halt {
        note += &format!(
            "; {} more broke off, the first because {cause}",
            found.halted
        );
    }
    result.notes.push(note);
    if found.played == 0 {
        let cause = (found.first_halt.as_deref()).unwrap_or("--max-messages leaves too few");
        let text = format!("no sequence was played to its end: {cause}");
        (result.reasons).push(Reason::for_no_verdict("plays-sequences", text));
    } else if found.halted > found.played {
        let text = "most sequences broke off, and the invariants judged none of those";
        (result.reasons).push(Reason::for_caution("plays-sequences", text));
    }
    // The specification sets no time for an answer, so this is a doubt and no failure.
    if found.timed_out > 0 {
        let text = format!(
            "in {}, a call got no answer within --timeout while the agent answered others",
            count(found.timed_out, "sequence")
        );
        (result.reasons).push(Reason::for_no_verdict("answers-every-call", text));
    }
    if let Some(error) = &found.kit_error {
        let text = format!("the kit itself failed in a sequence: {error}");
        (result.reasons).push(Reason::for_no_verdict("plays-sequences", text));
    }
    for finding in &found.findings {
        result.notes.push(finding.summary());
        let text = finding.scenario().into_bytes();
        result.attachments.push((finding.file_name(), text));
    }
}
