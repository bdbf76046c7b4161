//! What the watchers made of one exchange. A session keeps it, and the run adds it up.

use std::sync::Arc;

use crate::{
    a2a::model::Dialect,
    engine::{Exchange, Failure},
};

/// More than this from one exchange tells the user nothing new.
const MOST_PER_REQUIREMENT: usize = 8;

#[derive(Clone, Debug)]
pub struct Violation {
    pub requirement: &'static str,
    pub failure: Failure,
    /// Nothing else in the exchange can be trusted.
    pub unreadable: bool,
}

#[derive(Debug, Default)]
pub struct Findings {
    /// Requirements that the exchange put to the test. Only these can pass.
    pub checked: Vec<&'static str>,
    pub violations: Vec<Violation>,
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

    pub fn violate(&mut self, requirement: &'static str, failure: Failure) {
        self.add(requirement, failure, false);
    }

    /// A violation that leaves the exchange unreadable.
    pub fn unreadable(&mut self, requirement: &'static str, failure: Failure) {
        self.add(requirement, failure, true);
    }

    /// Takes in what another look checked, and those of its violations that are wanted.
    pub fn absorb(&mut self, other: Self, wanted: impl Fn(&str) -> bool) {
        other.checked.into_iter().for_each(|key| self.saw(key));
        let kept = other.violations.into_iter();
        self.violations
            .extend(kept.filter(|it| wanted(it.requirement)));
    }

    /// Drops what concerns a duty that this dialect does not have.
    pub fn keep_to(&mut self, dialect: &Dialect) {
        self.violations
            .retain(|it| dialect.requirement(it.requirement).is_some());
    }

    /// Points each violation at the exchange that shows it, and at the trial that made it.
    pub fn attach(&mut self, exchange: &Arc<Exchange>, trial: &str) {
        for violation in &mut self.violations {
            violation.failure.exchange = Some(Arc::clone(exchange));
            violation.failure.seen_in = Some(trial.to_owned());
        }
    }

    fn add(&mut self, requirement: &'static str, failure: Failure, unreadable: bool) {
        self.saw(requirement);
        let same = self
            .violations
            .iter()
            .filter(|known| known.requirement == requirement);
        if same.count() < MOST_PER_REQUIREMENT {
            self.violations.push(Violation {
                requirement,
                failure,
                unreadable,
            });
        }
    }
}
