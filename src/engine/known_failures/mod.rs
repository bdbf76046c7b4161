//! Marks the failures that a team has accepted: they do not block, and must go once fixed. Used by
//! the runner and the CLI.

mod file;
mod tested;
#[cfg(test)]
mod tests;

use std::{collections::BTreeSet, path::Path};

use self::{file::File, tested::Tested};
use super::{
    Exit, Failure, Fatal, Outcome, RunResult, SET_UP, TrialResult, TrialSpec, fingerprint,
    tally::Status, verdict,
};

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
            Self::Trial(name) => spec.names().any(|own| own.eq_ignore_ascii_case(name)),
            Self::Requirement { id, transport } => {
                spec.requirements().any(|own| own.eq_ignore_ascii_case(id))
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
                    && !run.scope.some_trials()
                    && !run.scope.left_out.iter().any(|spec| self.covers(spec))
                    && (transport.is_some() || run.scope.transports.is_empty())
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
    /// The fingerprints of the failures that it excuses. If empty, it excuses any.
    observed: Vec<String>,
}

impl Entry {
    fn excuses(&self, failure: &Failure) -> bool {
        self.observed.is_empty() || self.observed.contains(&fingerprint::of(failure))
    }

    /// Its trials fail, but none in a way that it records.
    fn is_outdated(&self, run: &RunResult) -> bool {
        let covered = run.trials.iter().filter(|it| self.subject.covers(&it.spec));
        let mut failures = covered.flat_map(|it| it.outcome.failures());
        self.status(run) == Some(Status::Fail)
            && self.saw_all(run)
            && !failures.any(|failure| self.excuses(failure))
    }

    /// The run gave all trials that this covers their full chance to fail.
    fn saw_all(&self, run: &RunResult) -> bool {
        let mut covered = run.trials.iter().filter(|it| self.subject.covers(&it.spec));
        let is_curtailed = covered.any(|it| run.scope.curtailed.contains(&it.spec.name));
        self.subject.ran_whole(run) && !is_curtailed
    }

    /// None if the run has no trial that this entry covers.
    fn status(&self, run: &RunResult) -> Option<Status> {
        let covered = |trial: &&TrialResult| self.subject.covers(&trial.spec);
        Status::over(run.trials.iter().filter(covered))
    }

    /// The run shows that what this entry excuses no longer fails.
    fn is_stale(&self, run: &RunResult) -> bool {
        self.saw_all(run) && self.status(run) == Some(Status::Pass)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct KnownFailures {
    entries: Vec<Entry>,
    tested: Tested,
    is_of_first_format: bool,
}

impl KnownFailures {
    pub fn load(path: &Path) -> Result<Self, Fatal> {
        let file = File::read(path)?;
        Ok(Self {
            entries: file.entries().cloned().collect(),
            is_of_first_format: file.is_of_first_format,
            tested: file.tested,
        })
    }

    /// Whether the file is from before there were IDs with this prefix, and so cannot list their failures.
    pub fn predates(&self, id_prefix: &str) -> bool {
        let mut subjects = self
            .entries
            .iter()
            .map(|it| it.subject.describe().to_uppercase());
        self.is_of_first_format && !subjects.any(|it| it.contains(id_prefix))
    }

    /// Why this trial may have these failures. An entry for the trial itself outranks one for its
    /// requirement.
    pub fn reason_for(&self, spec: &TrialSpec, failures: &[Failure]) -> Option<&str> {
        let entries = failures.iter().map(|failure| self.excusing(spec, failure));
        let entries: Vec<&Entry> = entries.collect::<Option<_>>()?;
        Some(&entries.first()?.reason)
    }

    fn excusing(&self, spec: &TrialSpec, failure: &Failure) -> Option<&Entry> {
        // A set-up fails for what its requirement's own trials show, when a filter leaves them out.
        let own = format!("::{}::{}::", spec.transport, spec.requirement).to_lowercase();
        let is_cause = |entry: &&Entry| matches!(&entry.subject, Subject::Trial(name) if name.to_lowercase().contains(&own) && !name.ends_with(SET_UP));
        let causes = self
            .entries
            .iter()
            .filter(|entry| spec.is_set_up() && is_cause(entry));
        let entries = self
            .covering(spec)
            .filter(|entry| entry.excuses(failure))
            .chain(causes);
        entries.min_by_key(|entry| match &entry.subject {
            Subject::Trial(_) => 0,
            Subject::Requirement { transport, .. } => 1 + u8::from(transport.is_none()),
        })
    }

    pub fn records_as_tested(&self, spec: &TrialSpec) -> bool {
        self.tested.has(spec)
    }

    /// The reason of an entry that names this very trial, so that a pass alone makes it stale.
    pub fn reason_naming(&self, spec: &TrialSpec) -> Option<&str> {
        let mut entries = self.covering(spec);
        let entry = entries.find(|entry| matches!(entry.subject, Subject::Trial(_)))?;
        Some(&entry.reason)
    }

    /// Marks the listed trials that failed and the passing trials of every stale entry, and fails
    /// a run that tests less than the file records.
    pub fn apply(&self, run: &mut RunResult) {
        let stale: Vec<&Entry> = self.entries.iter().filter(|e| e.is_stale(run)).collect();
        for trial in &mut run.trials {
            let reason = match &trial.outcome {
                Outcome::Fail(failures) => self.reason_for(&trial.spec, failures),
                Outcome::Pass => stale
                    .iter()
                    .find(|entry| entry.subject.covers(&trial.spec))
                    .map(|entry| entry.reason.as_str()),
                _ => None,
            };
            trial.known = reason.map(str::to_owned);
            let mut failures = trial.outcome.failures().iter();
            if let Some(new) = failures.find(|it| self.excusing(&trial.spec, it).is_none())
                && self.covering(&trial.spec).next().is_some()
            {
                let (name, new) = (&trial.spec.name, fingerprint::of(new));
                run.notes.push(format!(
                    "{name} fails in another way than the known one; `observed` lacks {new:?}"
                ));
            }
        }
        run.reasons.extend(self.tested.reason(run));
        let is_whole = run.scope.is_whole() && !run.scope.is_exploration;
        let unmatched: Vec<String> = (self.entries.iter())
            .filter(|entry| is_whole && entry.status(run).is_none())
            .map(|entry| entry.subject.describe())
            .collect();
        if !unmatched.is_empty() {
            let names = unmatched.join(", ");
            run.notes.push(format!(
                "These known failures match no trial; check their spelling: {names}"
            ));
        }
    }

    /// Brings a file up to date with a run: adds its failures and what it tested, and drops what
    /// it shows fixed or lost. The rest stays as it is, so that shards of a run can update one file in turn.
    pub fn write(run: &RunResult, path: &Path) -> Result<(), Fatal> {
        let mut reasons = verdict::reasons(run).into_iter();
        if let Some(reason) = reasons.find(|reason| reason.verdict == Exit::NoVerdict) {
            let (path, cause) = (path.display(), reason.text);
            return Err(Fatal(format!("{path} was not written, because {cause}")));
        }
        let file = if path.is_file() {
            File::read(path)?
        } else {
            File::default()
        };
        let keep = |entry: &Entry| !(entry.is_stale(run) || entry.is_outdated(run));
        let kept = Self {
            entries: file
                .entries()
                .filter(|entry| keep(entry))
                .cloned()
                .collect(),
            ..Self::default()
        };
        let mut added = Vec::new();
        for trial in &run.trials {
            let failures = trial.outcome.failures().iter();
            let new: Vec<_> = failures
                .filter(|it| kept.excusing(&trial.spec, it).is_none())
                .collect();
            let Some(first) = new.first() else { continue };
            let observed: BTreeSet<_> = new.iter().map(|it| fingerprint::of(it)).collect();
            added.push(Entry {
                subject: Subject::Trial(trial.spec.name.clone()),
                reason: trial.known.clone().unwrap_or_else(|| first_reason(first)),
                observed: observed.into_iter().collect(),
            });
        }
        let mut tested = file.tested.clone();
        tested.update(run);
        file::write(path, &file.edited(keep, &added, &tested))
    }

    fn covering(&self, spec: &TrialSpec) -> impl Iterator<Item = &Entry> {
        let entries = self.entries.iter();
        entries.filter(move |entry| entry.subject.covers(spec))
    }
}

/// A first reason for a new entry, which its owner can replace.
fn first_reason(failure: &Failure) -> String {
    /// It is a reminder; the evidence is in the reports.
    const LONGEST: usize = 200;
    let sentence = failure.to_string();
    match sentence.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &sentence[..end]),
        None => sentence.trim().to_owned(),
    }
}
