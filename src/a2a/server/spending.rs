//! Spends `--max-messages` where they test the most, and says what a run would send.
//! Used by the run and by `dry_run`.
//!
//! Trials run one by one, the cheapest first, so the same budget tests the same requirements in
//! every run. A requirement that has been tested gets more messages only after all others have.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Mutex,
};

use serde_json::Value;

use super::plan::{Entry, Work};
use crate::{
    a2a::{
        fixtures::Cost,
        judge::blame,
        model::{Dialect, Operation},
    },
    engine::{Outcome, TrialSpec, lock, sort_by_key},
};

fn cost_of(entry: &Entry, card: Option<&Value>) -> Cost {
    match &entry.work {
        Work::Scenario(scenario) => scenario.cost(card),
        Work::Watcher(_) => Cost::default(),
    }
}

/// The watchers of an interface need one message and one stream of its own.
fn feeds_watchers(spec: &TrialSpec) -> bool {
    let sends = [Operation::SendMessage, Operation::SendStreamingMessage];
    sends
        .map(blame::owner)
        .contains(&Dialect::of_label(&spec.transport).key(&spec.requirement))
}

/// Puts the stronger levels first, and within one the trials that cost least for a requirement.
pub fn order(entries: &mut [(Entry, bool)], card: &Value) {
    let mut users: BTreeMap<usize, BTreeSet<String>> = BTreeMap::new();
    for (entry, _) in entries.iter() {
        for (state, _) in cost_of(entry, Some(card)).shared(true) {
            let requirement = entry.spec.requirement.clone();
            users.entry(state as usize).or_default().insert(requirement);
        }
    }
    sort_by_key(entries, |(entry, _)| {
        let cost = cost_of(entry, Some(card));
        let shared = cost.shared(true);
        let share = shared.map(|(state, messages)| 100 * messages / users[&(state as usize)].len());
        let hundredths = 100 * cost.own(true) + share.sum::<usize>();
        (!feeds_watchers(&entry.spec), entry.spec.level, hundredths)
    });
}

/// The requirements that have a verdict so far, each with the interfaces on which it has one.
#[derive(Default)]
pub struct Tested(Mutex<BTreeMap<String, BTreeSet<String>>>);

impl Tested {
    pub fn add(&self, spec: &TrialSpec, outcome: &Outcome) {
        if outcome.reason().is_none() {
            let mut all = lock(&self.0);
            let interfaces = all.entry(spec.requirement.clone()).or_default();
            interfaces.insert(spec.transport.clone());
        }
    }

    /// Whether this trial may send in this round: in the first for a requirement that has no
    /// verdict, in the second for one that has none on this interface, and then for any.
    pub fn is_due(&self, spec: &TrialSpec, round: u8) -> bool {
        let all = lock(&self.0);
        let Some(interfaces) = all.get(&spec.requirement) else {
            return true;
        };
        let is_new_here = !interfaces.contains(&spec.transport);
        round > 1 || (is_new_here && (round == 1 || feeds_watchers(spec)))
    }
}

/// What a run sends to an agent that has every behaviour.
pub struct Forecast {
    /// Each trial that sends messages of its own, and how many.
    pub trials: Vec<(String, usize)>,
    /// For the tasks that trials share.
    pub shared: usize,
}

impl Forecast {
    pub fn of<'a>(entries: impl Iterator<Item = &'a Entry>, card: Option<&Value>) -> Self {
        let (mut trials, mut shared) = (Vec::new(), BTreeMap::new());
        for entry in entries {
            let cost = cost_of(entry, card);
            let on_interface = |(state, messages)| ((entry.interface, state as usize), messages);
            shared.extend(cost.shared(false).map(on_interface));
            trials.push((entry.spec.name.clone(), cost.own(false)));
        }
        trials.retain(|(_, messages)| *messages > 0);
        let shared = shared.into_values().sum();
        Self { trials, shared }
    }

    pub fn total(&self) -> usize {
        self.shared + self.trials.iter().map(|(_, own)| own).sum::<usize>()
    }
}
