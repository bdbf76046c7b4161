//! What has been found about each rule so far.

use std::{collections::BTreeMap, sync::Arc};

use super::{message::Message, rule::Rule};
use crate::engine::{Exchange, Outcome};

/// Breaches that are kept for one rule. The rest are only counted.
const KEPT: usize = 1000;

/// One breach of a rule.
#[derive(Clone, Debug, Default)]
pub struct Finding {
    pub message: Option<Arc<Message>>,
    /// The evidence, where no message is.
    pub exchange: Option<Arc<Exchange>>,
    /// A path in the message, such as `producer.agent_id`; empty for the whole of it.
    pub path: String,
    pub expected: String,
    pub got: String,
}

impl Finding {
    pub fn new(path: &str, expected: impl Into<String>, got: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            expected: expected.into(),
            got: got.into(),
            ..Self::default()
        }
    }

    pub fn of(
        message: &Arc<Message>,
        path: &str,
        expected: impl Into<String>,
        got: impl Into<String>,
    ) -> Self {
        Self {
            message: Some(Arc::clone(message)),
            ..Self::new(path, expected, got)
        }
    }

    pub fn shown_by(mut self, exchange: Option<Arc<Exchange>>) -> Self {
        self.exchange = exchange;
        self
    }
}

#[derive(Debug, Default)]
pub struct Record {
    pub held: usize,
    pub broken: usize,
    pub findings: Vec<Finding>,
    /// The outcome if the rule neither held nor broke.
    pub excuse: Option<Outcome>,
}

#[derive(Debug, Default)]
pub struct Verdicts(BTreeMap<Rule, Record>);

impl Verdicts {
    pub fn held(&mut self, rule: Rule) {
        self.0.entry(rule).or_default().held += 1;
    }

    pub fn broke(&mut self, rule: Rule, finding: Finding) {
        let record = self.0.entry(rule).or_default();
        record.broken += 1;
        if record.findings.len() < KEPT {
            record.findings.push(finding);
        }
    }

    pub fn check(&mut self, rule: Rule, holds: bool, finding: impl FnOnce() -> Finding) {
        self.judge(rule, (!holds).then(finding));
    }

    pub fn judge(&mut self, rule: Rule, breach: Option<Finding>) {
        match breach {
            Some(finding) => self.broke(rule, finding),
            None => self.held(rule),
        }
    }

    /// The first excuse for a rule stands.
    pub fn untestable(&mut self, rules: &[Rule], why: impl Into<String>) {
        self.excuse(rules, &Outcome::NotTestable(why.into()));
    }

    pub fn inapplicable(&mut self, rules: &[Rule], why: impl Into<String>) {
        self.excuse(rules, &Outcome::NotApplicable(why.into()));
    }

    fn excuse(&mut self, rules: &[Rule], outcome: &Outcome) {
        for rule in rules {
            let record = self.0.entry(*rule).or_default();
            record.excuse.get_or_insert_with(|| outcome.clone());
        }
    }

    /// One cause, one failure: if `cause` broke, what was seen of `rules` proves nothing.
    pub fn blocked_by(&mut self, cause: Rule, rules: &[Rule]) {
        if !self.is_broken(cause) {
            return;
        }
        for rule in rules {
            self.0.remove(rule);
        }
        self.untestable(rules, format!("blocked by {}; fix that first", cause.id()));
    }

    pub fn is_broken(&self, rule: Rule) -> bool {
        self.0.get(&rule).is_some_and(|record| record.broken > 0)
    }

    pub fn has_held(&self, rule: Rule) -> bool {
        self.0.get(&rule).is_some_and(|record| record.held > 0)
    }

    pub fn get(&self, rule: Rule) -> Option<&Record> {
        self.0.get(&rule)
    }

    pub fn breaches(&self) -> impl Iterator<Item = (Rule, &Record)> {
        let records = self.0.iter().map(|(rule, record)| (*rule, record));
        records.filter(|(_, record)| record.broken > 0)
    }
}
