//! Failures grouped as a reader wants them: by requirement, with each distinct failure told once.

use std::collections::HashMap;

use super::{shell, text};
use crate::engine::{
    Failure, Level, Outcome, RunResult, TrialResult, Wire,
    tally::{Row, Tally},
    verdict::Standing,
};

/// One way in which a requirement is broken, with every trial that showed it.
pub struct Finding<'a> {
    /// The trial that stands for the others, and its failure.
    pub trial: &'a TrialResult,
    pub failure: &'a Failure,
    pub others: Vec<&'a TrialResult>,
}

impl Finding<'_> {
    /// The other trials: by transport alone where the rest of the name is the same.
    pub fn also(&self) -> Vec<String> {
        let spec = &self.trial.spec;
        let label = |other: &&TrialResult| {
            let other = &other.spec;
            let moved = spec.name.replacen(&spec.transport, &other.transport, 1);
            text::printable(if moved == other.name {
                &other.transport
            } else {
                &other.name
            })
        };
        self.others.iter().map(label).collect()
    }
}

/// The failures of one requirement that have one standing.
pub struct Broken<'a> {
    pub row: &'a Row<'a>,
    pub standing: Standing,
    /// Never empty.
    pub findings: Vec<Finding<'a>>,
    pub transports: Vec<&'a str>,
}

/// What to fix, most urgent first: what blocks, then by level, then in the ledger's order.
pub fn broken<'a>(run: &RunResult, tally: &'a Tally<'a>) -> Vec<Broken<'a>> {
    let mut all = Vec::new();
    for row in &tally.rows {
        for standing in [Standing::Failed, Standing::Warned, Standing::Known] {
            let trials: Vec<&TrialResult> = (row.trials.iter().copied())
                .filter(|trial| Standing::of(run, trial) == standing)
                .collect();
            let findings = distinct(&trials);
            if !findings.is_empty() {
                let mut transports = tally.transports.clone();
                transports.retain(|name| trials.iter().any(|t| t.spec.transport == *name));
                all.push(Broken {
                    row,
                    standing,
                    findings,
                    transports,
                });
            }
        }
    }
    all.sort_by_key(|broken| (broken.standing, broken.row.level));
    all
}

pub fn failures(trial: &TrialResult) -> &[Failure] {
    match &trial.outcome {
        Outcome::Fail(failures) => failures,
        _ => &[],
    }
}

pub fn distinct<'a>(trials: &[&'a TrialResult]) -> Vec<Finding<'a>> {
    let mut all: Vec<(&TrialResult, &Failure)> = (trials.iter())
        .flat_map(|trial| failures(trial).iter().map(|failure| (*trial, failure)))
        .collect();
    // The first of a kind is the one shown, and more readers have curl than grpcurl.
    all.sort_by_key(|(_, failure)| {
        failure
            .exchange
            .as_ref()
            .is_none_or(|e| e.wire != Wire::Http)
    });
    let mut findings: Vec<Finding> = Vec::new();
    let mut places = HashMap::new();
    for (trial, failure) in all {
        let parts = [&failure.at, &failure.expected, &failure.got];
        let shape = parts.map(|part| text::shape(part, &trial.spec.transport));
        let place = *places.entry((shape, &trial.known)).or_insert_with(|| {
            findings.push(Finding {
                trial,
                failure,
                others: Vec::new(),
            });
            findings.len() - 1
        });
        let finding = &mut findings[place];
        let is_this = |other: &&TrialResult| other.spec.name == trial.spec.name;
        if !is_this(&finding.trial) && !finding.others.iter().any(is_this) {
            finding.others.push(trial);
        }
    }
    findings
}

/// Where a rule comes from, as in "A2A 1.0 §3.1.4, MUST".
pub fn citation(run: &RunResult, section: &str, level: Level) -> String {
    let title = &run.ledger.title;
    match section.chars().next() {
        None => level.to_string(),
        Some(first) if first.is_ascii_digit() => format!("{title} §{section}, {level}"),
        Some(_) => format!("{title} {section}, {level}"),
    }
}

/// The command that runs a requirement again, with the trials whose traffic a watcher needs.
pub fn rerun(run: &RunResult, requirement: &str, findings: &[Finding]) -> Option<String> {
    if run.rerun.is_empty() {
        return None;
    }
    let mut words = vec![text::printable(&run.rerun), shell::quote(requirement)];
    for name in findings
        .iter()
        .filter_map(|found| found.failure.seen_in.as_deref())
    {
        let word = shell::quote(name);
        if !name.contains(requirement) && !words.contains(&word) {
            words.push(word);
        }
    }
    Some(words.join(" "))
}
