//! Adds up what the watchers found on one interface, and gives each watcher's trial its output.
//! The runs against an agent and against a client both keep these.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use super::Findings;
use crate::engine::{
    Exchange, Failure, Outcome, TrialOutput, fingerprint,
    rules::{Example, RuleTally},
};

#[derive(Default)]
pub struct Watched {
    rules: RuleTally<&'static str, Distinct>,
    /// The first exchange that put each rule to the test, where a pass is to show one.
    samples: HashMap<&'static str, Arc<Exchange>>,
    pub notes: BTreeSet<String>,
}

impl Watched {
    pub fn add(&mut self, findings: &Findings, sample: Option<&Arc<Exchange>>) {
        self.notes.extend(findings.notes.iter().cloned());
        for requirement in &findings.checked {
            let all = findings.violations.iter();
            let own = all.filter(|violation| violation.requirement == *requirement);
            let failures = own.map(|it| Distinct(fingerprint::of(&it.failure), it.failure.clone()));
            self.rules.judge(requirement, failures);
            if let Some(sample) = sample {
                (self.samples.entry(requirement)).or_insert_with(|| Arc::clone(sample));
            }
        }
    }

    /// A watcher's output. None if no exchange put the requirement to the test.
    pub fn output(&self, requirement: &'static str) -> Option<TrialOutput> {
        let record = self.rules.get(requirement)?;
        let all = record.held + record.broken;
        // Reports show the first few, which should be about different fields.
        let mut fields = BTreeSet::new();
        let examples = record.examples.iter().map(|example| &example.1);
        let (firsts, others): (Vec<_>, Vec<_>) = examples.partition(|it| fields.insert(field(it)));
        let failures: Vec<Failure> = firsts.into_iter().chain(others).cloned().collect();
        let shown = failures.iter().filter_map(|each| each.exchange.clone());
        let mut exchanges: Vec<Arc<Exchange>> = shown.collect();
        exchanges.dedup_by(|one, other| Arc::ptr_eq(one, other));
        let (outcome, note) = match record.broken {
            0 => {
                exchanges.extend(self.samples.get(requirement).cloned());
                (Outcome::Pass, format!("held in {all} exchanges"))
            }
            broken => (
                Outcome::Fail(failures),
                format!("broken in {broken} of {all} exchanges"),
            ),
        };
        Some(TrialOutput {
            outcome,
            exchanges,
            notes: vec![note],
        })
    }
}

/// A failure, after its fingerprint.
struct Distinct(String, Failure);

impl Example for Distinct {
    /// Enough for every way in which one bug shows, so that a known-failures file can record them
    /// all, in whatever order a run meets them.
    const KEPT: usize = 32;

    fn repeats(&self, kept: &Self) -> bool {
        self.0 == kept.0
    }
}

/// The field at fault, wherever in a message it is.
fn field(failure: &Failure) -> Option<&str> {
    failure.at.rsplit('.').next()?.split('[').next()
}
