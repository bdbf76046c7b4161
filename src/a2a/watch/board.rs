//! Adds up what the watchers found on one interface.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use super::findings::Findings;
use crate::engine::{Exchange, Failure, Outcome, TrialOutput};

/// Different examples of one breach that are worth a user's reading.
const MOST_EXAMPLES: usize = 3;

#[derive(Default)]
struct Tally {
    exchanges: usize,
    broken: usize,
    failures: Vec<Failure>,
}

#[derive(Default)]
pub struct Board {
    tallies: HashMap<&'static str, Tally>,
    pub notes: BTreeSet<String>,
}

impl Board {
    pub fn post(&mut self, findings: &Findings) {
        self.notes.extend(findings.notes.iter().cloned());
        for requirement in &findings.checked {
            let tally = self.tallies.entry(requirement).or_default();
            let mut breaches = findings
                .breaches
                .iter()
                .filter(|breach| breach.requirement == *requirement)
                .peekable();
            tally.exchanges += 1;
            tally.broken += usize::from(breaches.peek().is_some());
            for breach in breaches {
                let new = tally
                    .failures
                    .iter()
                    .all(|known| place(known) != place(&breach.failure));
                if new && tally.failures.len() < MOST_EXAMPLES {
                    tally.failures.push(breach.failure.clone());
                }
            }
        }
    }

    /// None if no exchange put the requirement to the test.
    pub fn verdict(&self, requirement: &str) -> Option<TrialOutput> {
        let Tally {
            exchanges,
            broken,
            failures,
        } = self.tallies.get(requirement)?;
        let mut shown: Vec<Arc<Exchange>> = failures
            .iter()
            .filter_map(|failure| failure.exchange.clone())
            .collect();
        shown.dedup_by(|one, other| Arc::ptr_eq(one, other));
        let (outcome, note) = if failures.is_empty() {
            (Outcome::Pass, format!("held in {exchanges} exchanges"))
        } else {
            (
                Outcome::Fail(failures.clone()),
                format!("broken in {broken} of {exchanges} exchanges"),
            )
        };
        Some(TrialOutput {
            outcome,
            exchanges: shown,
            notes: vec![note],
        })
    }
}

/// The field at fault, wherever in a message it is.
fn place(failure: &Failure) -> &str {
    let last = failure.at.rsplit('.').next().unwrap_or_default();
    last.split('[').next().unwrap_or_default()
}
