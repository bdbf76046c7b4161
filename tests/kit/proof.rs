//! Proof that every check can fail, and that none blames a legal agent.
//!
//! `PROOF_ONLY=list-,CORE-GET` narrows these tests to the faults and variants whose name or
//! requirement contains one of the words.

mod evidence;
pub mod groups;
pub mod harness;
mod marks;
mod replays;
mod serve;

use std::collections::BTreeSet;

use evidence::Evidence;
use groups::GROUPS;
use harness::{Switch, Verdict, catalog, in_parallel, is_narrowed, tested_requirements};
use serde_json::Value;

#[test]
fn every_tested_requirement_has_a_fault() {
    let tested = tested_requirements();
    let broken: BTreeSet<_> = catalog()
        .faults
        .iter()
        .map(|fault| fault.requirement.clone())
        .collect();
    let unproven: Vec<_> = tested.difference(&broken).collect();
    assert!(unproven.is_empty(), "no fault breaks {unproven:?}");
    let strays: Vec<_> = broken.difference(&tested).collect();
    assert!(
        strays.is_empty(),
        "faults name {strays:?}, which the ledger does not test"
    );
}

#[test]
fn each_fault_fails_its_requirement_wherever_it_applies() {
    prove_faults(if is_narrowed() { 1 } else { 6 });
}

#[test]
#[ignore = "`make test` replays a sixth of them"]
fn each_faults_replay_shows_its_failure() {
    prove_faults(1);
}

/// A trial must not rest on tasks that other trials happen to have made.
#[test]
#[ignore = "runs each trial that catches a fault on an agent of its own"]
fn no_trial_that_catches_a_fault_passes_it_alone() {
    let with_outcome = |run: &Verdict, outcome: &str| {
        let trials = run.report.iter().filter_map(|it| it["trials"].as_array());
        let found = trials.flatten().filter(|it| it["outcome"] == outcome);
        Vec::from_iter(found.map(|it| it["name"].as_str().unwrap().to_owned()))
    };
    let problems = in_parallel(&catalog().faults, |fault| {
        let together = fault.run(&[&fault.requirement]);
        let mut names = [
            with_outcome(&together, "failed"),
            with_outcome(&together, "warned"),
        ]
        .concat();
        // A watcher judges the traffic that there is.
        names.retain(|name| !name.ends_with("::all-traffic"));
        // Each scenario once, whatever its binding.
        let mut scenarios = BTreeSet::new();
        names.retain(|name| scenarios.insert(name.splitn(3, "::").last().map(str::to_owned)));
        names.retain(|name| with_outcome(&fault.run(&["--exact", name]), "passed").contains(name));
        Vec::from_iter(
            names
                .iter()
                .map(|name| format!("{name} alone passes {}", fault.name)),
        )
    });
    assert_none(problems.into_iter().flatten());
}

/// Every fault is caught and marked, and one in so many is also replayed.
fn prove_faults(replayed_one_in: usize) {
    let results = in_parallel(&catalog().faults, |fault| {
        let prove = || {
            let run = fault.run(&[&fault.requirement]);
            (
                miss(fault, &run),
                Evidence::of(fault, &run, replayed_one_in),
            )
        };
        match prove() {
            // What a listing holds at the replay depends on which trial came first in the run.
            (None, evidence) if evidence.is_replay_missed() => prove(),
            first => first,
        }
    });
    let (misses, evidence): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    assert_none(
        misses
            .into_iter()
            .flatten()
            .chain(Evidence::problems(&evidence)),
    );
}

/// Where the run did not fail the fault's requirement.
fn miss(fault: &Switch, run: &Verdict) -> Option<String> {
    let Some(report) = &run.report else {
        return Some(format!("{}: no report\n{}", fault.name, run.output));
    };
    let transports = &report["per_requirement"][&fault.requirement]["transports"];
    let missed: Vec<_> = fault
        .transports
        .iter()
        .filter(|name| transports[name] != "FAIL")
        .collect();
    (!missed.is_empty()).then(|| {
        let outcomes = outcomes(report, |trial| {
            missed.iter().any(|name| trial["transport"] == **name)
        });
        format!(
            "{} ({}) is missed on {missed:?}{outcomes}",
            fault.name, fault.requirement
        )
    })
}

#[test]
fn every_variant_is_in_a_group() {
    let grouped: BTreeSet<_> = GROUPS
        .iter()
        .flat_map(|names| Switch::group(names).turns_on)
        .collect();
    let left_out = catalog()
        .variants
        .iter()
        .filter(|variant| !grouped.contains(&variant.name));
    assert_none(left_out.map(|variant| format!("{} is in no group", variant.name)));
}

#[test]
fn no_legal_agent_is_blamed_and_every_requirement_can_pass() {
    let groups: Vec<_> = GROUPS.iter().map(|names| Switch::group(names)).collect();
    let mut problems = Vec::new();
    let mut never_passed = tested_requirements();
    for (problem, passed) in in_parallel(&groups, judge_legal) {
        problems.extend(problem);
        never_passed.retain(|id| !passed.contains(id));
    }
    if !never_passed.is_empty() && !is_narrowed() {
        problems.push(format!("no variant passes {never_passed:?}"));
    }
    assert_none(problems);
}

#[test]
#[ignore = "runs the whole suite once per variant"]
fn no_variant_is_blamed_alone() {
    let judged = in_parallel(&catalog().variants, judge_legal);
    assert_none(judged.into_iter().filter_map(|(problem, _)| problem));
}

/// What went wrong in a full run against a legal agent, and the requirements that passed.
fn judge_legal(agent: &Switch) -> (Option<String>, Vec<String>) {
    let run = agent.run(&[]);
    let report = run.report.unwrap_or_default();
    let blame = outcomes(&report, |trial| {
        let departs = agent
            .departs_from
            .iter()
            .any(|id| trial["requirement"] == *id);
        match trial["outcome"].as_str() {
            Some("failed" | "kit_error") => true,
            Some("warned") => !departs,
            _ => false,
        }
    });
    let problem = match run.code {
        _ if !blame.is_empty() => Some(format!("{} is blamed{blame}", agent.name)),
        Some(0) => None,
        code => Some(format!(
            "{} gives exit code {code:?}\n{}",
            agent.name, run.output
        )),
    };
    (problem, with_status(&report, "PASS"))
}

/// One cause should give one failure. A full run for every fault takes too long for `make test`.
#[test]
#[ignore = "runs the whole suite once per fault"]
fn a_typical_fault_fails_few_requirements() {
    let mut counts = in_parallel(&catalog().faults, |fault| {
        let failed = with_status(&fault.run(&[]).report.unwrap_or_default(), "FAIL");
        println!("{:3} {:42} {}", failed.len(), fault.name, failed.join(" "));
        failed.len()
    });
    counts.sort_unstable();
    let median = counts[counts.len() / 2];
    let few = counts
        .iter()
        .filter(|count| (1..=3).contains(*count))
        .count();
    let unnoticed = counts.iter().filter(|count| **count == 0).count();
    println!(
        "{} faults: median {median}, {few} fail 1 to 3 requirements, {unnoticed} fail none",
        counts.len()
    );
    assert!(median <= 3, "the median fault fails {median} requirements");
}

fn with_status(report: &Value, status: &str) -> Vec<String> {
    let requirements = report["per_requirement"].as_object().into_iter().flatten();
    let found = requirements.filter(|(_, entry)| entry["status"] == status);
    found.map(|(id, _)| id.clone()).collect()
}

/// A line for each trial that `wanted` picks.
fn outcomes(report: &Value, wanted: impl Fn(&Value) -> bool) -> String {
    let trials = report["trials"].as_array().into_iter().flatten();
    let line = |trial: &Value| {
        let text = |pointer| {
            trial
                .pointer(pointer)
                .and_then(Value::as_str)
                .unwrap_or_default()
        };
        let why = match trial.pointer("/failures/0") {
            Some(_) => format!(
                "at {}: expected {}, got {}",
                text("/failures/0/at"),
                text("/failures/0/expected"),
                text("/failures/0/got")
            ),
            None => text("/reason").to_owned(),
        };
        format!("\n    {} {} {why}", text("/name"), text("/outcome"))
    };
    trials.filter(|trial| wanted(trial)).map(line).collect()
}

#[track_caller]
fn assert_none(problems: impl IntoIterator<Item = String>) {
    let problems: Vec<_> = problems.into_iter().collect();
    assert!(
        problems.is_empty(),
        "{} problems:\n{}",
        problems.len(),
        problems.join("\n")
    );
}
