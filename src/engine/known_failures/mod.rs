//! Marks the failures that a team has accepted: they do not block, and must go once fixed. Used by
//! the runner and the CLI.

mod file;
#[cfg(test)]
mod tests;

use std::path::Path;

use self::file::File;
use super::{Failure, Fatal, Outcome, RunResult, TrialResult, TrialSpec, tally::Status};

/// The trials that an entry is about.
#[derive(Clone, Debug, PartialEq)]
enum Subject {
    Trial(String),
    Requirement {
        id: String,
        transport: Option<String>,
    },
}

impl Subject {
    fn covers(&self, spec: &TrialSpec) -> bool {
        match self {
            Self::Trial(name) => name.eq_ignore_ascii_case(&spec.name),
            Self::Requirement { id, transport } => {
                id.eq_ignore_ascii_case(&spec.requirement)
                    && transport
                        .as_deref()
                        .is_none_or(|name| letters(name) == letters(&spec.transport))
            }
        }
    }

    /// Whether no selection or early end can have left out a trial that this covers.
    fn ran_whole(&self, run: &RunResult) -> bool {
        match self {
            Self::Trial(_) => true,
            Self::Requirement { transport, .. } => {
                run.incomplete.is_none()
                    && !run.scope.some_trials
                    && (transport.is_some() || !run.scope.some_transports)
            }
        }
    }

    fn describe(&self) -> String {
        match self {
            Self::Trial(name) => name.clone(),
            Self::Requirement { id, transport } => match transport {
                Some(transport) => format!("{id} on {transport}"),
                None => id.clone(),
            },
        }
    }
}

/// Makes `HTTP+JSON` and `http_json` one name.
fn letters(name: &str) -> String {
    name.replace(['-', '_', '+', ' '], "").to_lowercase()
}

#[derive(Clone, Debug, PartialEq)]
struct Entry {
    subject: Subject,
    reason: String,
}

impl Entry {
    /// None if the run has no trial that this entry covers.
    fn status(&self, run: &RunResult) -> Option<Status> {
        let covered = |trial: &&TrialResult| self.subject.covers(&trial.spec);
        Status::over(run.trials.iter().filter(covered))
    }

    /// The run shows that what this entry excuses no longer fails.
    fn is_stale(&self, run: &RunResult) -> bool {
        self.subject.ran_whole(run) && self.status(run) == Some(Status::Pass)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct KnownFailures {
    entries: Vec<Entry>,
}

impl KnownFailures {
    pub fn load(path: &Path) -> Result<Self, Fatal> {
        let entries = File::read(path)?.entries().cloned().collect();
        Ok(Self { entries })
    }

    /// Why this trial may fail. An entry for the trial itself outranks one for its requirement.
    pub fn reason_for(&self, spec: &TrialSpec) -> Option<&str> {
        let entry = self
            .covering(spec)
            .min_by_key(|entry| match &entry.subject {
                Subject::Trial(_) => 0,
                Subject::Requirement { transport, .. } => 1 + u8::from(transport.is_none()),
            })?;
        Some(&entry.reason)
    }

    /// Whether an entry names this very trial, so that a pass alone makes that entry stale.
    pub fn names_trial(&self, spec: &TrialSpec) -> bool {
        self.covering(spec)
            .any(|entry| matches!(entry.subject, Subject::Trial(_)))
    }

    /// Marks the listed trials that failed, and the passing trials of every stale entry.
    pub fn apply(&self, run: &mut RunResult) {
        let stale: Vec<&Entry> = self.entries.iter().filter(|e| e.is_stale(run)).collect();
        for trial in &mut run.trials {
            let reason = match trial.outcome {
                Outcome::Fail(_) => self.reason_for(&trial.spec),
                Outcome::Pass => stale
                    .iter()
                    .find(|entry| entry.subject.covers(&trial.spec))
                    .map(|entry| entry.reason.as_str()),
                _ => None,
            };
            trial.known = reason.map(str::to_owned);
        }
        let unmatched: Vec<String> = (self.entries.iter())
            .filter(|entry| run.scope.is_whole() && entry.status(run).is_none())
            .map(|entry| entry.subject.describe())
            .collect();
        if !unmatched.is_empty() {
            let names = unmatched.join(", ");
            run.notes.push(format!(
                "These known failures match no trial; check their spelling: {names}"
            ));
        }
    }

    /// Brings a file up to date with a run: adds its failures and drops what it shows fixed. Other
    /// entries stay as they are, so that shards of a run can update one file in turn.
    pub fn write(run: &RunResult, path: &Path) -> Result<(), Fatal> {
        if let Some(cause) = run.inconclusive() {
            let path = path.display();
            return Err(Fatal(format!(
                "{path} was not written, because the run is incomplete: {cause}"
            )));
        }
        let file = if path.is_file() {
            File::read(path)?
        } else {
            File::default()
        };
        let keep = |entry: &Entry| !entry.is_stale(run);
        let kept = Self {
            entries: file
                .entries()
                .filter(|entry| keep(entry))
                .cloned()
                .collect(),
        };
        let mut added = Vec::new();
        for trial in &run.trials {
            if let Outcome::Fail(failures) = &trial.outcome
                && kept.reason_for(&trial.spec).is_none()
            {
                let observed = || failures.first().map(observed).unwrap_or_default();
                added.push(Entry {
                    subject: Subject::Trial(trial.spec.name.clone()),
                    reason: trial.known.clone().unwrap_or_else(observed),
                });
            }
        }
        file::write(path, &file.edited(keep, &added))
    }

    fn covering(&self, spec: &TrialSpec) -> impl Iterator<Item = &Entry> {
        let entries = self.entries.iter();
        entries.filter(move |entry| entry.subject.covers(spec))
    }
}

/// A first reason for a new entry, which its owner can replace.
fn observed(failure: &Failure) -> String {
    /// It is a reminder; the evidence is in the reports.
    const LONGEST: usize = 200;
    let sentence = failure.to_string();
    match sentence.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &sentence[..end]),
        None => sentence.trim().to_owned(),
    }
}
