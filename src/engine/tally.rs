//! Counts a result for the reports: each requirement's status, and totals by level and transport.

use std::{collections::HashMap, fmt};

use serde::{Deserialize, Serialize};

use super::{Basis, Level, Outcome, RunResult, TrialResult};

/// What a run shows about a requirement. Over several trials the greatest wins, so a requirement
/// passes only if some trial passed and none failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Status {
    #[serde(rename = "SKIPPED")]
    Skipped,
    #[serde(rename = "NOT TESTED")]
    NotTested,
    #[serde(rename = "PASS")]
    Pass,
    #[serde(rename = "FAIL")]
    Fail,
}

impl Status {
    pub fn of(outcome: &Outcome) -> Self {
        match outcome {
            Outcome::Pass => Self::Pass,
            Outcome::Fail(_) => Self::Fail,
            Outcome::NotApplicable(_) => Self::Skipped,
            Outcome::NotTestable(_) | Outcome::KitError(_) => Self::NotTested,
        }
    }

    /// None if there is no trial.
    pub fn over<'a>(trials: impl IntoIterator<Item = &'a TrialResult>) -> Option<Self> {
        let statuses = trials.into_iter().map(|trial| Self::of(&trial.outcome));
        statuses.max()
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Skipped => "SKIPPED",
            Self::NotTested => "NOT TESTED",
            Self::Pass => "PASS",
            Self::Fail => "FAIL",
        })
    }
}

/// How many requirements, or trials, have each status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub not_tested: usize,
}

impl Counts {
    pub fn tested(&self) -> usize {
        self.passed + self.failed
    }

    pub fn applicable(&self) -> usize {
        self.tested() + self.not_tested
    }

    pub fn total(&self) -> usize {
        self.applicable() + self.skipped
    }

    /// The share of what was tested that passed. Never show it without [`Self::coverage`].
    pub fn compatibility(&self) -> String {
        percent(self.passed, self.tested())
    }

    /// The share of what applies that was tested.
    pub fn coverage(&self) -> String {
        percent(self.tested(), self.applicable())
    }
}

impl FromIterator<Status> for Counts {
    fn from_iter<I: IntoIterator<Item = Status>>(statuses: I) -> Self {
        let mut counts = Self::default();
        for status in statuses {
            *match status {
                Status::Pass => &mut counts.passed,
                Status::Fail => &mut counts.failed,
                Status::Skipped => &mut counts.skipped,
                Status::NotTested => &mut counts.not_tested,
            } += 1;
        }
        counts
    }
}

fn percent(part: usize, whole: usize) -> String {
    if whole == 0 {
        return "n/a".to_owned();
    }
    // Rounding must not turn a shortfall into 100.0%.
    let ceiling = if part < whole { 99.9 } else { 100.0 };
    format!("{:.1}%", (100.0 * part as f64 / whole as f64).min(ceiling))
}

/// One requirement with its trials.
#[derive(Clone, Debug)]
pub struct Row<'a> {
    pub id: &'a str,
    pub level: Level,
    pub section: &'a str,
    pub basis: Option<Basis>,
    pub summary: &'a str,
    /// Why no black-box test can exist.
    pub untestable: Option<&'a str>,
    pub trials: Vec<&'a TrialResult>,
}

impl<'a> Row<'a> {
    pub fn status(&self) -> Status {
        Status::over(self.trials.iter().copied()).unwrap_or(Status::NotTested)
    }

    pub fn trials_on(&self, transport: &str) -> impl Iterator<Item = &'a TrialResult> {
        let trials = self.trials.iter().copied();
        trials.filter(move |trial| trial.spec.transport == transport)
    }

    pub fn status_on(&self, transport: &str) -> Option<Status> {
        Status::over(self.trials_on(transport))
    }
}

#[derive(Clone, Debug)]
pub struct Tally<'a> {
    /// Every requirement, in the ledger's order.
    pub rows: Vec<Row<'a>>,
    /// Those that have a trial, sorted.
    pub transports: Vec<&'a str>,
}

impl<'a> Tally<'a> {
    pub fn of(run: &'a RunResult) -> Self {
        let listed = run.ledger.requirements.iter().map(|requirement| Row {
            id: &requirement.id,
            level: requirement.level,
            section: &requirement.section,
            basis: requirement.basis,
            summary: &requirement.summary,
            untestable: requirement.reason.as_deref(),
            trials: Vec::new(),
        });
        let mut rows: Vec<Row> = listed.collect();
        let mut places: HashMap<&str, usize> = rows.iter().map(|row| row.id).zip(0..).collect();
        let mut transports = Vec::new();
        for trial in &run.trials {
            let spec = &trial.spec;
            // A trial that the ledger lacks still counts: no failure may drop out of a report.
            let place = *places.entry(&spec.requirement).or_insert_with(|| {
                rows.push(Row {
                    id: &spec.requirement,
                    level: spec.level,
                    section: "",
                    basis: None,
                    summary: &spec.title,
                    untestable: None,
                    trials: Vec::new(),
                });
                rows.len() - 1
            });
            rows[place].trials.push(trial);
            if !transports.contains(&spec.transport.as_str()) {
                transports.push(spec.transport.as_str());
            }
        }
        transports.sort_unstable();
        Self { rows, transports }
    }

    pub fn overall(&self) -> Counts {
        self.rows.iter().map(Row::status).collect()
    }

    pub fn level(&self, level: Level) -> Counts {
        self.rows_at(level).map(Row::status).collect()
    }

    /// Requirements of one level, judged on one transport alone.
    pub fn cell(&self, level: Level, transport: &str) -> Counts {
        let rows = self.rows_at(level);
        rows.filter_map(|row| row.status_on(transport)).collect()
    }

    /// Trials, not requirements.
    pub fn trials_on(&self, transport: &str) -> Counts {
        let trials = self.rows.iter().flat_map(|row| row.trials_on(transport));
        trials.map(|trial| Status::of(&trial.outcome)).collect()
    }

    fn rows_at(&self, level: Level) -> impl Iterator<Item = &Row<'a>> {
        self.rows.iter().filter(move |row| row.level == level)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentages_never_flatter() {
        assert_eq!(percent(0, 0), "n/a");
        assert_eq!(percent(7, 8), "87.5%");
        assert_eq!(percent(9999, 10000), "99.9%");
        assert_eq!(percent(3, 3), "100.0%");
    }
}
