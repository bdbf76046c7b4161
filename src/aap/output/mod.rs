//! What `aap verify` shows. Every form, and the exit code, is a function of one [`Audit`].

pub(crate) mod json;
pub(crate) mod junit;
pub(crate) mod terminal;

use std::time::Duration;

use chrono::{DateTime, Utc};

use super::{
    rules::{Breach, Rule},
    verify::{Expectations, Verification},
};
use crate::engine::{Exit, Failure, Outcome};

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

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Valid,
    Invalid,
    Unreadable,
}

impl Verdict {
    fn word(self) -> &'static str {
        match self {
            Self::Valid => "valid",
            Self::Invalid => "invalid",
            Self::Unreadable => "unreadable",
        }
    }
}

impl Audit {
    fn verdict_on(&self, file: &Checked) -> Verdict {
        let findings = &file.found.findings;
        if file.found.unreadable.is_some() {
            Verdict::Unreadable
        } else if findings.count() > 0 || (self.strict && findings.warnings().next().is_some()) {
            Verdict::Invalid
        } else {
            Verdict::Valid
        }
    }

    fn verdict(&self) -> Verdict {
        let verdicts = self.files.iter().map(|file| self.verdict_on(file));
        verdicts.max().unwrap_or(Verdict::Unreadable)
    }

    pub fn exit(&self) -> Exit {
        match self.verdict() {
            Verdict::Valid => Exit::Passed,
            Verdict::Invalid => Exit::Failed,
            Verdict::Unreadable => Exit::NoVerdict,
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
        let failure = |line: u64, breach: &Breach| {
            Failure::new(
                format!("line {line}, {}", breach.at),
                &breach.expected,
                &breach.actual,
            )
        };
        let mut failures = vec![failure(first.line, &first.breach)];
        for (line, finding) in self.found.findings.listed() {
            let own = |breach: &&Breach| {
                breach.rule == rule && (line, *breach) != (first.line, &first.breach)
            };
            failures.extend(
                finding
                    .breaches
                    .iter()
                    .filter(own)
                    .map(|breach| failure(line, breach)),
            );
        }
        failures
    }
}
