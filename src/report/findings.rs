//! Groups failures by requirement for the reports, with each distinct failure told once.

use std::collections::{BTreeSet, HashMap};

use super::shell;
use crate::engine::{
    Failure, Level, RunResult, TrialResult, TrialSpec, Wire, sort_by_key,
    tally::{Row, Tally},
    text,
    verdict::Standing,
};

/// One way in which a requirement is broken, with every trial that showed it.
pub struct Finding<'a> {
    /// The trial that stands for the others, and its failure.
    pub trial: &'a TrialResult,
    pub failure: &'a Failure,
    trials: Vec<&'a TrialResult>,
}

impl Finding<'_> {
    /// The other transports that show it.
    pub fn also_on(&self) -> String {
        self.others_by(|spec| &spec.transport)
    }

    /// The other trials that show it, by the last part of their names.
    pub fn also_in(&self) -> String {
        self.others_by(|spec| spec.name.rsplit("::").next().unwrap_or_default())
    }

    fn others_by(&self, part: fn(&TrialSpec) -> &str) -> String {
        let mut parts: BTreeSet<&str> = self.trials.iter().map(|trial| part(&trial.spec)).collect();
        parts.remove(part(&self.trial.spec));
        text::brief(&text::some_of(&Vec::from_iter(parts), 4))
    }
}

/// The failures of one requirement that have one standing.
pub struct Broken<'a> {
    pub row: &'a Row<'a>,
    pub standing: Standing,
    /// Never empty.
    pub findings: Vec<Finding<'a>>,
    pub transports: Vec<&'a str>,
}

/// What to fix, most urgent first: what blocks, then by level, then in the ledger's order.
pub fn broken<'a>(run: &RunResult, tally: &'a Tally<'a>) -> Vec<Broken<'a>> {
    let mut all = Vec::new();
    for row in &tally.rows {
        for standing in [Standing::Failed, Standing::Warned, Standing::Known] {
            let trials: Vec<&TrialResult> = (row.trials.iter().copied())
                .filter(|trial| Standing::of(run, trial) == standing)
                .collect();
            let findings = distinct(&trials);
            if !findings.is_empty() {
                let mut transports = tally.transports.clone();
                transports.retain(|name| trials.iter().any(|t| t.spec.transport == *name));
                all.push(Broken {
                    row,
                    standing,
                    findings,
                    transports,
                });
            }
        }
    }
    sort_by_key(&mut all, |broken| (broken.standing, broken.row.level));
    all
}

pub fn distinct<'a>(trials: &[&'a TrialResult]) -> Vec<Finding<'a>> {
    let mut all: Vec<(&TrialResult, &Failure)> = (trials.iter())
        .flat_map(|trial| {
            trial
                .outcome
                .failures()
                .iter()
                .map(|failure| (*trial, failure))
        })
        .collect();
    // The first of a kind is the one shown, and more readers have curl than grpcurl.
    sort_by_key(&mut all, |(_, failure)| {
        failure
            .exchange
            .as_ref()
            .is_none_or(|e| e.wire != Wire::Http)
    });
    let mut findings: Vec<Finding> = Vec::new();
    let mut places = HashMap::new();
    for (trial, failure) in all {
        let parts = [&failure.at, &failure.expected, &failure.got];
        let shape = parts.map(|part| text::shape(&gist(part), &trial.spec.transport));
        let place = *places.entry((shape, &trial.known)).or_insert_with(|| {
            findings.push(Finding {
                trial,
                failure,
                trials: Vec::new(),
            });
            findings.len() - 1
        });
        findings[place].trials.push(trial);
    }
    findings
}

/// A value without what each transport spells in its own way: the code in parentheses after an
/// error's name, and the members of a quoted object after its first key.
fn gist(value: &str) -> String {
    let end = value
        .find("{\"")
        .map(|start| start + value[start..].find(':').unwrap_or(0));
    let mut pieces = value[..end.unwrap_or(value.len())].split(" (");
    let first = pieces.next().unwrap_or_default();
    let rest = pieces.map(|piece| piece.split_once(')').map_or(piece, |(_, after)| after));
    rest.fold(first.to_owned(), |gist, piece| gist + piece)
}

/// Where a rule comes from, as in "A2A 1.0 §3.1.4, MUST; basis: the proto".
pub fn citation(run: &RunResult, id: &str, level: Level) -> String {
    let title = &run.ledger_of(id).title;
    let requirement = run.ledger.get(id);
    let section = requirement.map_or("", |known| &known.section);
    let place = match section.chars().next() {
        None => level.to_string(),
        Some(first) if first.is_ascii_digit() => format!("{title} §{section}, {level}"),
        Some(_) => format!("{title} {section}, {level}"),
    };
    match requirement.and_then(|known| known.basis) {
        Some(basis) => format!("{place}; basis: {basis}"),
        None => place,
    }
}

/// The command that runs a requirement again, with the trials whose traffic a watcher needs.
pub fn rerun(run: &RunResult, requirement: &str, findings: &[Finding]) -> Option<String> {
    if run.rerun.is_empty() {
        return None;
    }
    let mut words = vec![text::printable(&run.rerun), shell::quote(requirement)];
    for name in findings
        .iter()
        .filter_map(|found| found.failure.seen_in.as_deref())
    {
        let word = shell::quote(name);
        if !name.contains(requirement) && !words.contains(&word) {
            words.push(word);
        }
    }
    Some(words.join(" "))
}
