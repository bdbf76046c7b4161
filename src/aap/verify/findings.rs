//! Collects the violations that `chain` finds, by line and by rule, in bounded memory.

use std::collections::BTreeMap;

use crate::{
    aap::rules::{Rule, Violation},
    engine::{
        rules::{Example, RuleTally},
        sort_by_key,
    },
};

/// A broken writer damages every line in the same way, and a hundred show that as well as a million.
const LISTED: usize = 100;

/// The MUST rules that one line breaks. An edit often breaks several, and is still one finding.
#[derive(Clone, Debug, Default)]
pub(crate) struct Finding {
    pub violations: Vec<Violation>,
    /// Later actions that the same edit put out of place.
    pub displaced: u64,
    /// The actions right after this one that repeat earlier ids too.
    pub repeats: u64,
}

impl Finding {
    /// What later lines revealed about the edit.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.displaced > 0 {
            notes.push("the chain resumes further on, so actions were inserted or moved".into());
        }
        match self.repeats {
            0 => {}
            1 => notes.push("the next action repeats an earlier id too".into()),
            count => notes.push(format!("the next {count} actions repeat earlier ids too")),
        }
        notes
    }
}

/// Where a rule is first broken.
#[derive(Clone, Debug)]
pub(crate) struct First {
    pub line: u64,
    pub violation: Violation,
}

impl Example for First {
    const KEPT: usize = 1;
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Findings {
    listed: BTreeMap<u64, Finding>,
    count: u64,
    latest: u64,
    rules: RuleTally<Rule, First>,
}

impl Findings {
    /// Listed or not.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The first findings, and the first for each rule, by line.
    pub fn listed(&self) -> impl Iterator<Item = (u64, &Finding)> {
        self.listed.iter().map(|(line, finding)| (*line, finding))
    }

    /// Each SHOULD rule that is broken: where first, and how often.
    pub fn warnings(&self) -> impl Iterator<Item = (&First, usize)> {
        let advice = self.rules.broken().filter(|(rule, _)| !rule.is_must());
        advice.filter_map(|(_, record)| Some((record.examples.first()?, record.broken)))
    }

    /// None if the rule is not broken.
    pub fn first(&self, rule: Rule) -> Option<&First> {
        self.rules.get(rule)?.examples.first()
    }

    pub(super) fn add(&mut self, line: u64, mut violations: Vec<Violation>) {
        let mut new_rule = false;
        for violation in &violations {
            self.rules.check(violation.rule, false, || {
                new_rule = true;
                let violation = violation.clone();
                First { line, violation }
            });
        }
        violations.retain(|violation| violation.rule.is_must());
        if violations.is_empty() {
            return;
        }
        let is_listed = self.listed.contains_key(&line);
        self.count += u64::from(!is_listed && line != self.latest);
        self.latest = line;
        if is_listed || self.listed.len() < LISTED || new_rule {
            sort_by_key(&mut violations, |violation| violation.rule);
            self.listed
                .entry(line)
                .or_default()
                .violations
                .extend(violations);
        }
    }

    /// Drops a finding that is a broken link and nothing else. Returns whether it was one.
    pub(super) fn withdraw_link(&mut self, line: u64) -> bool {
        let violations = self
            .listed
            .get(&line)
            .map(|finding| &finding.violations[..]);
        if !matches!(violations, Some([only]) if only.rule == Rule::Link) {
            return false;
        }
        self.listed.remove(&line);
        self.count -= 1;
        self.rules.withdraw(Rule::Link);
        true
    }

    pub(super) fn amend(&mut self, line: u64, change: impl FnOnce(&mut Finding)) {
        self.listed.get_mut(&line).map(change);
    }
}
