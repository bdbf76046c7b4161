//! `aap-junit.xml`: a test case for each file and rule.

use std::time::Duration;

use super::{Audit, Checked};
use crate::{
    aap::rules::{Rule, ledger},
    engine::{RunResult, TrialResult, TrialSpec},
    report,
};

pub(crate) fn render(audit: &Audit) -> String {
    let names: Vec<_> = audit.files.iter().map(|file| file.name.as_str()).collect();
    let unreadable: Vec<_> = audit.files.iter().filter_map(why_unreadable).collect();
    let trials = |file| Rule::ALL.iter().map(move |rule| trial(audit, file, *rule));
    report::junit::render(&RunResult {
        ledger: ledger().clone(),
        target: crate::engine::text::some_of(&names, 3),
        started: audit.started,
        duration: audit.duration,
        strict: audit.strict,
        trials: audit.files.iter().flat_map(trials).collect(),
        incomplete: (!unreadable.is_empty()).then(|| unreadable.join("; ")),
        ..RunResult::default()
    })
}

fn why_unreadable(file: &Checked) -> Option<String> {
    let why = file.found.unreadable.as_ref()?;
    let place = why.line.map(|line| format!(", line {line}"));
    Some(format!(
        "{}{}: {}",
        file.name,
        place.unwrap_or_default(),
        why.cause
    ))
}

fn trial(audit: &Audit, file: &Checked, rule: Rule) -> TrialResult {
    let entry = rule.requirement();
    TrialResult {
        spec: TrialSpec::new(
            entry.level,
            &file.name,
            &entry.id,
            rule.slug(),
            &entry.summary,
        ),
        outcome: audit.outcome(file, rule),
        exchanges: Vec::new(),
        notes: Vec::new(),
        duration: Duration::ZERO,
        known: None,
    }
}
