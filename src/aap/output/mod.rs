//! Turns what `aap verify` found, an [`Audit`], into the engine's result, an exit code and reports.

pub(crate) mod json;
pub(crate) mod terminal;

use std::{slice, time::Duration};

use chrono::{DateTime, Utc};

use super::{
    rules::{Rule, Violation, ledger},
    verify::{Expectations, Unreadable, Verification},
};
use crate::{
    engine::{
        Exit, Failure, Outcome, Requirement, RunResult, TrialResult, TrialSpec, text::some_of,
        verdict,
    },
    report,
};

/// Not the names of a run's reports, whose folder may be the one being checked.
pub(crate) const JSON: &str = "aap-report.json";
pub(crate) const JUNIT: &str = "aap-junit.xml";

/// One use of `aap verify`.
pub(crate) struct Audit {
    pub expectations: Expectations,
    /// Warnings make a file invalid.
    pub strict: bool,
    pub started: DateTime<Utc>,
    pub duration: Duration,
    pub files: Vec<Checked>,
}

pub(crate) struct Checked {
    pub name: String,
    pub found: Verification,
}

/// What the reports call a file, or several, with this exit code.
fn word(exit: Exit) -> &'static str {
    match exit {
        Exit::Passed => "valid",
        Exit::Failed => "invalid",
        Exit::NoVerdict => "unreadable",
    }
}

impl Audit {
    pub fn exit(&self) -> Exit {
        let exits = self.files.iter().map(|file| self.exit_for(file));
        exits.max().unwrap_or(Exit::NoVerdict)
    }

    fn exit_for(&self, file: &Checked) -> Exit {
        verdict::exit(&self.result(slice::from_ref(file)))
    }

    /// The text of [`JUNIT`].
    pub fn junit(&self, form: report::junit::Form) -> String {
        report::junit::render(&self.result(&self.files), form)
    }

    /// The engine's result: a trial for each of these files and each rule.
    fn result(&self, files: &[Checked]) -> RunResult {
        let names: Vec<_> = files.iter().map(|file| &file.name).collect();
        let unreadable: Vec<_> = files.iter().filter_map(Checked::why_unreadable).collect();
        let trials = |file| Rule::ALL.iter().map(move |rule| self.trial(file, *rule));
        RunResult {
            ledger: ledger().clone(),
            target: some_of(&names, 3),
            started: self.started,
            duration: self.duration,
            strict: self.strict,
            trials: files.iter().flat_map(trials).collect(),
            incomplete: (!unreadable.is_empty()).then(|| unreadable.join("; ")),
            ..RunResult::default()
        }
    }

    fn trial(&self, file: &Checked, rule: Rule) -> TrialResult {
        let Requirement {
            level, id, summary, ..
        } = rule.requirement();
        TrialResult {
            spec: TrialSpec::new(*level, &file.name, id, rule.slug(), summary),
            outcome: self.outcome(file, rule),
            exchanges: Vec::new(),
            notes: Vec::new(),
            duration: Duration::ZERO,
            known: None,
        }
    }

    fn outcome(&self, file: &Checked, rule: Rule) -> Outcome {
        let failures = file.failures(rule);
        match rule {
            _ if !failures.is_empty() => Outcome::Fail(failures),
            Rule::Report if self.expectations.report.is_none() => {
                Outcome::NotApplicable("no --report was given".into())
            }
            Rule::Head if self.expectations.head.is_none() => {
                Outcome::NotTestable("give the head hash that was kept, with --head".into())
            }
            _ if file.found.unreadable.is_some() => {
                Outcome::NotTestable("the file could not be read as a chain".into())
            }
            Rule::OwnHash | Rule::FirstLink | Rule::Link if file.found.unlinkable > 0 => {
                Outcome::NotTestable("an action has no usable hash_self or hash_prev".into())
            }
            _ => Outcome::Pass,
        }
    }
}

impl Checked {
    fn why_unreadable(&self) -> Option<String> {
        let Unreadable { line, cause } = self.found.unreadable.as_ref()?;
        let place = line.map_or(String::new(), |line| format!(", line {line}"));
        Some(format!("{}{place}: {cause}", self.name))
    }

    /// The state of the hashes and links alone.
    fn is_linked(&self) -> bool {
        let broken = |rule| self.found.findings.first(rule).is_some();
        let rules = [
            Rule::DuplicateKey,
            Rule::OwnHash,
            Rule::FirstLink,
            Rule::Link,
            Rule::Head,
        ];
        self.found.unlinkable == 0 && !rules.into_iter().any(broken)
    }

    fn failures(&self, rule: Rule) -> Vec<Failure> {
        let Some(first) = self.found.findings.first(rule) else {
            return Vec::new();
        };
        let failure = |line: u64, violation: &Violation| {
            Failure::new(
                format!("line {line}, {}", violation.at),
                &violation.expected,
                &violation.actual,
            )
        };
        let mut failures = vec![failure(first.line, &first.violation)];
        for (line, finding) in self.found.findings.listed() {
            let own = |violation: &&Violation| {
                violation.rule == rule && (line, *violation) != (first.line, &first.violation)
            };
            failures.extend(
                finding
                    .violations
                    .iter()
                    .filter(own)
                    .map(|violation| failure(line, violation)),
            );
        }
        failures
    }
}
