//! One requirement in full: the rule, where it comes from, and its tests. Used by the `explain`
//! command.

use std::fmt::Write;

use super::accounts::{Accounts, cite};
use crate::engine::{Ledger, Requirement, TrialSpec};

/// `trials` are those of all requirements.
pub fn explain(
    requirement: &Requirement,
    ledger: &Ledger,
    accounts: Option<&Accounts>,
    trials: &[TrialSpec],
) -> String {
    let Requirement {
        id,
        level,
        section,
        summary,
        ..
    } = requirement;
    let mut out = format!("{id} ({level})\n  {summary}\n");
    let mut part = |title: &str, lines: Vec<String>| {
        if !lines.is_empty() {
            let _ = write!(out, "\n{title}\n  {}\n", lines.join("\n  "));
        }
    };

    let title = ledger
        .sections
        .get(section)
        .map_or("", |known| &known.title);
    let place = format!("{} §{section} {title}", ledger.title)
        .trim_end()
        .to_owned();
    part(
        "Section",
        [place].into_iter().chain(ledger.link(section)).collect(),
    );
    let basis = requirement.basis.iter().map(|basis| {
        let effect = if basis.can_block() {
            ""
        } else {
            ", so it blocks only under --strict"
        };
        format!("It rests on {basis}{effect}.")
    });
    part("Basis", basis.chain(requirement.note.clone()).collect());
    if let Some(accounts) = accounts {
        let statements = accounts
            .statements
            .iter()
            .filter(|each| each.requirements.contains(id));
        part(
            "Statements, in our words",
            statements
                .map(|each| format!("{:<8} {}", cite(&each.section), each.says))
                .collect(),
        );
        let fields = accounts
            .required_fields
            .iter()
            .filter(|each| each.requirements.contains(id));
        part(
            "Required fields",
            fields.map(|each| each.field.clone()).collect(),
        );
    }

    // A test is one slug, on any number of transports.
    let mut tests: Vec<(&str, &str, Vec<&str>)> = Vec::new();
    for trial in trials.iter().filter(|trial| trial.requirement == *id) {
        let slug = trial.name.rsplit("::").next().unwrap_or_default();
        match tests
            .iter_mut()
            .find(|(other, title, _)| *other == slug && *title == trial.title)
        {
            Some((.., transports)) => transports.push(&trial.transport),
            None => tests.push((slug, &trial.title, vec![&trial.transport])),
        }
    }
    let lines = tests.iter().map(|(slug, title, transports)| {
        format!("{slug} ({})\n    {title}", transports.join(", "))
    });
    part("Tests", lines.collect());
    let formerly = requirement.formerly.iter().map(|was| {
        let (level, id) = (was.level.slug(), was.id.as_ref().unwrap_or(id));
        let tests = match was.tests.as_slice() {
            [] => "TEST".to_owned(),
            some => some.join(", "),
        };
        format!("{level}::TRANSPORT::{id}::{tests}")
    });
    part("Also answers to", formerly.collect());
    part("Not tested", requirement.reason.iter().cloned().collect());
    if !tests.is_empty() {
        part(
            "Run them",
            vec![format!("agent-tck --sut-host URL ::{id}::")],
        );
    }
    out
}
