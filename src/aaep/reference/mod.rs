//! A producer and a subscriber that conform at level 3, and can be made to break any one rule. Run
//! by `aaep serve` and by our tests.

mod agent;
mod dispatcher;
mod faults;
pub mod producer;
#[cfg(test)]
mod proof;
mod recipient;
pub mod subscriber;

use super::rule::{Role, Rule};
use crate::engine::Fatal;

/// The rule to break, if any.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fault(pub Option<Rule>);

impl Fault {
    /// A fault goes by its test's ID or by the last part of its test's name.
    pub fn named(role: Role, name: &str) -> Result<Self, Fatal> {
        let matches = |rule: &Rule| {
            rule.role() == role
                && [rule.id(), &rule.slug()]
                    .iter()
                    .any(|known| known.eq_ignore_ascii_case(name))
        };
        match Rule::ALL.iter().copied().find(matches) {
            Some(rule) => Ok(Self(Some(rule))),
            None => Err(Fatal(format!(
                "the reference {0} has no fault {name:?}; `aaep serve {0} --list` names them",
                role.name()
            ))),
        }
    }

    fn is(self, rule: Rule) -> bool {
        self.0 == Some(rule)
    }
}
