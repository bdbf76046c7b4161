//! What the watchers made of one exchange.

use std::sync::Arc;

use crate::engine::{Exchange, Failure};

/// More than this from one exchange tells the user nothing new.
const MOST_PER_REQUIREMENT: usize = 8;

#[derive(Clone, Debug)]
pub struct Breach {
    pub requirement: &'static str,
    pub failure: Failure,
    /// Nothing else in the exchange can be trusted.
    pub spoils_exchange: bool,
}

#[derive(Debug, Default)]
pub struct Findings {
    /// Requirements that the exchange put to the test. Only these can pass.
    pub checked: Vec<&'static str>,
    pub breaches: Vec<Breach>,
    pub notes: Vec<String>,
}

impl Findings {
    pub fn saw(&mut self, requirement: &'static str) {
        if !self.checked.contains(&requirement) {
            self.checked.push(requirement);
        }
    }

    pub fn check(
        &mut self,
        requirement: &'static str,
        holds: bool,
        failure: impl FnOnce() -> Failure,
    ) {
        self.saw(requirement);
        if !holds {
            self.add(requirement, failure(), false);
        }
    }

    pub fn breach(&mut self, requirement: &'static str, failure: Failure) {
        self.add(requirement, failure, false);
    }

    /// A breach that leaves the exchange unreadable.
    pub fn spoil(&mut self, requirement: &'static str, failure: Failure) {
        self.add(requirement, failure, true);
    }

    /// Points each breach at the exchange that shows it, and at the trial that made it.
    pub fn attach(&mut self, exchange: &Arc<Exchange>, trial: &str) {
        for breach in &mut self.breaches {
            breach.failure.exchange = Some(Arc::clone(exchange));
            breach.failure.seen_in = Some(trial.to_owned());
        }
    }

    fn add(&mut self, requirement: &'static str, failure: Failure, spoils_exchange: bool) {
        self.saw(requirement);
        let same = self
            .breaches
            .iter()
            .filter(|known| known.requirement == requirement);
        if same.count() < MOST_PER_REQUIREMENT {
            self.breaches.push(Breach {
                requirement,
                failure,
                spoils_exchange,
            });
        }
    }
}

/// The path of a member of the value at `at`.
pub fn member(at: &str, name: &str) -> String {
    if at.is_empty() {
        name.to_owned()
    } else {
        format!("{at}.{name}")
    }
}
