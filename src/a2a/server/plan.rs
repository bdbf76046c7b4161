//! Which trials there are: scenarios and watchers, each on every interface that it applies to.
//! Used by the run and by `--list`.

use std::sync::Arc;

use crate::engine::{Ledger, Requirement, TrialSpec, selection::Selection};
use crate::{
    a2a::{
        judge::{WATCHERS, Watcher},
        model::{Binding, DIALECTS, Dialect},
        scenario::Scenario,
    },
    engine::sort_by_key,
};

/// The transport of trials that look only at the card.
const CARD: &str = "agent_card";
/// Scenarios with this tag between them make every kind of traffic that a watcher needs.
const TRAFFIC: [&str; 2] = ["traffic", "tour"];
/// These wait on the agent, so they start first and the rest run meanwhile.
const SLOW: &str = "slow";
/// These need the many tasks that the others leave behind.
const LATE: &str = "late";
/// These tests of the card run though it is written for another version than theirs.
const ANY_CARD: &str = "any-card";

/// An interface to plan for, whether or not the agent has it.
pub struct PlannedInterface {
    pub dialect: &'static Dialect,
    pub binding: Binding,
    pub label: String,
}

#[derive(Clone)]
pub enum Work {
    Scenario(Arc<Scenario>),
    Watcher(&'static Watcher),
}

#[derive(Clone)]
pub struct Entry {
    pub dialect: &'static Dialect,
    pub spec: TrialSpec,
    pub work: Work,
    /// The index of its interface. None for a trial of the card.
    pub interface: Option<usize>,
}

impl Work {
    /// Whether it can be tested depends on how many tasks the agent holds.
    pub fn is_late(&self) -> bool {
        matches!(self, Self::Scenario(scenario) if tagged(scenario, LATE))
    }

    pub fn takes_any_card(&self) -> bool {
        matches!(self, Self::Scenario(scenario) if tagged(scenario, ANY_CARD))
    }

    pub fn bindings(&self) -> &[Binding] {
        match self {
            Self::Scenario(scenario) => &scenario.bindings,
            Self::Watcher(watcher) => watcher.bindings,
        }
    }
}

fn tagged(scenario: &Scenario, tag: &str) -> bool {
    scenario.tags.iter().any(|own| own == tag)
}

/// A plain ACTS test stands for itself. Its ID may resemble one of the ledger's and mean something else.
fn requirement_of(scenario: &Scenario) -> String {
    match &scenario.requirement {
        Some(id) => id.clone(),
        None if Dialect::of_requirement(&scenario.id)
            .ledger()
            .get(&scenario.id)
            .is_some() =>
        {
            format!("ACTS-{}", scenario.id)
        }
        None => scenario.id.clone(),
    }
}

fn slug(scenario: &Scenario) -> String {
    if scenario.requirement.is_some() {
        return scenario.id.clone();
    }
    let name = scenario.name.to_lowercase();
    let words: Vec<_> = name
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .take(8)
        .collect();
    if words.is_empty() {
        "test".into()
    } else {
        words.join("-")
    }
}

/// The ledger, with a requirement for each plain ACTS test.
pub fn ledger_for(dialect: &Dialect, scenarios: &[Arc<Scenario>]) -> Ledger {
    let mut ledger = dialect.ledger().clone();
    let plain = scenarios
        .iter()
        .filter(|scenario| scenario.requirement.is_none() && scenario.dialects.contains(&dialect));
    ledger
        .requirements
        .extend(plain.map(|scenario| Requirement {
            id: requirement_of(scenario),
            level: scenario.level,
            section: scenario.spec_ref.clone().unwrap_or_default(),
            basis: None,
            note: None,
            summary: scenario.name.clone(),
            reason: None,
            official: false,
            formerly: Vec::new(),
        }));
    ledger
}

/// Every trial, in the order of starting. An interface gets those that its dialect's ledger has.
pub fn entries(scenarios: &[Arc<Scenario>], interfaces: &[PlannedInterface]) -> Vec<Entry> {
    let mut ordered: Vec<_> = scenarios.iter().collect();
    sort_by_key(&mut ordered, |scenario| {
        (
            !scenario.on_card,
            !tagged(scenario, SLOW),
            tagged(scenario, LATE),
        )
    });
    let dialects = DIALECTS.into_iter();
    let cards = dialects.filter(|dialect| interfaces.iter().any(|it| it.dialect == *dialect));
    let cards = Vec::from_iter(cards.map(|dialect| PlannedInterface {
        dialect,
        binding: Binding::JsonRpc,
        label: dialect.label(CARD),
    }));
    let scenarios = ordered.into_iter().map(|it| Work::Scenario(Arc::clone(it)));
    let mut entries = Vec::new();
    for work in scenarios.chain(WATCHERS.iter().map(Work::Watcher)) {
        let on_card = matches!(&work, Work::Scenario(scenario) if scenario.on_card);
        let places = if on_card { &cards } else { interfaces }.iter().enumerate();
        let places = places.filter(|(_, it)| on_card || work.bindings().contains(&it.binding));
        entries.extend(places.filter_map(|(index, place)| {
            Some(Entry {
                dialect: place.dialect,
                spec: spec_of(&work, place)?,
                work: work.clone(),
                interface: (!on_card).then_some(index),
            })
        }));
    }
    entries
}

/// None if the version has no such duty, or the scenario is not for it.
fn spec_of(work: &Work, place: &PlannedInterface) -> Option<TrialSpec> {
    let PlannedInterface {
        dialect,
        binding,
        label,
    } = place;
    let scenario = match work {
        Work::Scenario(scenario) => Some(scenario).filter(|it| it.dialects.contains(dialect))?,
        Work::Watcher(watcher) => {
            let title = format!("Holds for every {} in the run", watcher.subject);
            let requirement = dialect.requirement(watcher.requirement)?;
            return Some(requirement.trial(
                label,
                "all-traffic",
                &dialect.reword(*binding, &title),
            ));
        }
    };
    let (slug, title) = (slug(scenario), &scenario.name);
    Some(match &scenario.requirement {
        Some(key) => {
            dialect
                .requirement(key)?
                .trial(label, &slug, &dialect.reword(*binding, title))
        }
        None => TrialSpec::new(
            scenario.level,
            label,
            &requirement_of(scenario),
            &slug,
            title,
        ),
    })
}

/// The selected trials, and with `false` those that run unreported to give selected watchers traffic.
pub fn select(entries: Vec<Entry>, selection: &Selection) -> Vec<(Entry, bool)> {
    let watched = entries.iter().filter_map(|entry| match entry.work {
        Work::Watcher(watcher) if selection.admits(&entry.spec) => Some((entry.interface, watcher)),
        _ => None,
    });
    let watched: Vec<_> = watched.collect();
    let chosen = entries.into_iter().filter_map(|entry| {
        let reported = selection.admits(&entry.spec);
        let is_needed = |(interface, watcher): &(_, &Watcher)| {
            let Work::Scenario(scenario) = &entry.work else {
                return false;
            };
            *interface == entry.interface && makes_traffic(scenario, watcher)
        };
        (reported || (watched.iter().any(is_needed) && !selection.skips(&entry.spec)))
            .then_some((entry, reported))
    });
    chosen.collect()
}

fn makes_traffic(scenario: &Scenario, watcher: &Watcher) -> bool {
    TRAFFIC.iter().any(|tag| tagged(scenario, tag))
        && watcher.traffic.is_none_or(|tag| tagged(scenario, tag))
        && (watcher.capability).is_none_or(|capability| scenario.needs_capability(capability))
}
