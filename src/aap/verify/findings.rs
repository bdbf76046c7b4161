//! What is wrong with a chain, in bounded memory however much that is.

use std::collections::BTreeMap;

use crate::aap::rules::{Breach, Rule};

/// A broken writer spoils every line in the same way, and a hundred show that as well as a million.
const LISTED: usize = 100;

/// The MUST rules that one line breaks. An edit often breaks several, and is still one finding.
#[derive(Clone, Debug, Default)]
pub(crate) struct Finding {
    pub breaches: Vec<Breach>,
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

/// How often a rule is broken, and where first.
#[derive(Clone, Debug)]
pub(crate) struct Tally {
    pub count: u64,
    pub line: u64,
    pub first: Breach,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Findings {
    listed: BTreeMap<u64, Finding>,
    count: u64,
    latest: u64,
    rules: BTreeMap<Rule, Tally>,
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

    /// One for each SHOULD rule that is broken.
    pub fn warnings(&self) -> impl Iterator<Item = &Tally> {
        self.rules
            .values()
            .filter(|tally| !tally.first.rule.is_must())
    }

    pub fn tally(&self, rule: Rule) -> Option<&Tally> {
        self.rules.get(&rule)
    }

    pub(super) fn add(&mut self, line: u64, mut breaches: Vec<Breach>) {
        let known = self.rules.len();
        for breach in &breaches {
            let first = || Tally {
                count: 0,
                line,
                first: breach.clone(),
            };
            self.rules.entry(breach.rule).or_insert_with(first).count += 1;
        }
        breaches.retain(|breach| breach.rule.is_must());
        if breaches.is_empty() {
            return;
        }
        let is_listed = self.listed.contains_key(&line);
        self.count += u64::from(!is_listed && line != self.latest);
        self.latest = line;
        if is_listed || self.listed.len() < LISTED || self.rules.len() > known {
            breaches.sort_by_key(|breach| breach.rule);
            self.listed
                .entry(line)
                .or_default()
                .breaches
                .extend(breaches);
        }
    }

    /// Drops a finding that is a broken link and nothing else. Returns whether it was one.
    pub(super) fn withdraw_link(&mut self, line: u64) -> bool {
        let breaches = self.listed.get(&line).map(|finding| &finding.breaches[..]);
        if !matches!(breaches, Some([only]) if only.rule == Rule::Link) {
            return false;
        }
        self.listed.remove(&line);
        self.count -= 1;
        self.rules
            .entry(Rule::Link)
            .and_modify(|tally| tally.count -= 1);
        true
    }

    pub(super) fn amend(&mut self, line: u64, change: impl FnOnce(&mut Finding)) {
        self.listed.get_mut(&line).map(change);
    }
}
