//! Counts how often each rule held or broke, and keeps a few examples of the breaking. The A2A
//! watchers, the AAEP judges and the AAP verifier write to it; their trials are read from it.

use std::{collections::BTreeMap, fmt::Display};

use super::Outcome;

/// Why a rule was not tested, when another one broke first.
pub fn blocked_by(cause: impl Display) -> String {
    format!("blocked by {cause}; fix that first")
}

/// What shows that a rule broke.
pub trait Example {
    /// How many are kept for one rule. The rest are only counted, which bounds memory.
    const KEPT: usize;

    /// Whether this tells a reader nothing that `kept` does not.
    fn repeats(&self, _kept: &Self) -> bool {
        false
    }
}

/// What was seen of one rule.
#[derive(Clone, Debug)]
pub struct RuleRecord<E> {
    pub held: usize,
    pub broken: usize,
    /// The earliest ones, in order.
    pub examples: Vec<E>,
    /// The outcome if the rule neither held nor broke.
    pub excuse: Option<Outcome>,
}

impl<E: Example> RuleRecord<E> {
    fn has_room(&self) -> bool {
        self.examples.len() < E::KEPT
    }

    fn keep(&mut self, examples: impl IntoIterator<Item = E>) {
        for example in examples {
            if self.has_room() && !self.examples.iter().any(|kept| example.repeats(kept)) {
                self.examples.push(example);
            }
        }
    }
}

/// What was seen of each rule `R`, with examples of kind `E`.
#[derive(Clone, Debug)]
pub struct RuleTally<R, E>(BTreeMap<R, RuleRecord<E>>);

impl<R, E> Default for RuleTally<R, E> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<R: Copy + Ord, E: Example> RuleTally<R, E> {
    fn record(&mut self, rule: R) -> &mut RuleRecord<E> {
        self.0.entry(rule).or_insert_with(|| RuleRecord {
            held: 0,
            broken: 0,
            examples: Vec::new(),
            excuse: None,
        })
    }

    /// Counts one observation: the rule broke once if there are any examples, and otherwise held.
    pub fn judge(&mut self, rule: R, examples: impl IntoIterator<Item = E>) {
        let mut examples = examples.into_iter().peekable();
        let record = self.record(rule);
        match examples.peek() {
            Some(_) => record.broken += 1,
            None => record.held += 1,
        }
        record.keep(examples);
    }

    /// Counts one observation. The example is made only if there is room for it.
    pub fn check(&mut self, rule: R, holds: bool, example: impl FnOnce() -> E) {
        let record = self.record(rule);
        record.held += usize::from(holds);
        record.broken += usize::from(!holds);
        if !holds && record.has_room() {
            record.keep([example()]);
        }
    }

    pub fn held(&mut self, rule: R) {
        self.judge(rule, None);
    }

    pub fn broke(&mut self, rule: R, example: E) {
        self.judge(rule, Some(example));
    }

    /// Takes one breaking off the count, when it proves to follow from an earlier one.
    pub fn withdraw(&mut self, rule: R) {
        let record = self.record(rule);
        record.broken = record.broken.saturating_sub(1);
    }

    /// Says why the rules could not be tested. The first excuse for a rule stands.
    pub fn untestable(&mut self, rules: &[R], why: impl Into<String>) {
        self.excuse(rules, &Outcome::NotTestable(why.into()));
    }

    /// Says why the rules do not bind. The first excuse for a rule stands.
    pub fn inapplicable(&mut self, rules: &[R], why: impl Into<String>) {
        self.excuse(rules, &Outcome::NotApplicable(why.into()));
    }

    fn excuse(&mut self, rules: &[R], outcome: &Outcome) {
        for rule in rules {
            let excuse = &mut self.record(*rule).excuse;
            excuse.get_or_insert_with(|| outcome.clone());
        }
    }

    /// One cause, one failure: if `cause` broke, what was seen of `rules` proves nothing.
    pub fn blocked_by(&mut self, cause: R, rules: &[R])
    where
        R: Display,
    {
        if self.is_broken(cause) {
            self.0.retain(|rule, _| !rules.contains(rule));
            self.untestable(rules, blocked_by(cause));
        }
    }

    /// None if nothing is known of the rule.
    pub fn get(&self, rule: R) -> Option<&RuleRecord<E>> {
        self.0.get(&rule)
    }

    pub fn is_broken(&self, rule: R) -> bool {
        self.get(rule).is_some_and(|record| record.broken > 0)
    }

    pub fn has_held(&self, rule: R) -> bool {
        self.get(rule).is_some_and(|record| record.held > 0)
    }

    /// The rules that broke, in their order.
    pub fn broken(&self) -> impl Iterator<Item = (R, &RuleRecord<E>)> {
        let records = self.0.iter().map(|(rule, record)| (*rule, record));
        records.filter(|(_, record)| record.broken > 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Example for char {
        const KEPT: usize = 3;

        fn repeats(&self, kept: &Self) -> bool {
            self.eq_ignore_ascii_case(kept)
        }
    }

    #[test]
    fn all_observations_count_and_a_few_distinct_examples_are_kept() {
        let mut tally = RuleTally::default();
        for seen in ["", "aA", "b", "", "Bcd", "e"] {
            tally.judge(1, seen.chars());
        }
        let record = tally.get(1).unwrap();
        assert_eq!((record.held, record.broken), (2, 4));
        assert_eq!(record.examples, ['a', 'b', 'c']);
        tally.check(1, false, || unreachable!("there is no room"));
    }
}
