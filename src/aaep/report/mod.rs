//! Works out AAEP's reason against a run, and the conformance that it shows. Called by `cli::aaep`.

mod html;
mod json;
mod terminal;

use std::collections::HashMap;

pub use self::{html::html, json::json, terminal::summary};
use super::{
    evidence::Mark,
    message::{delta, stamp},
    rule::{Role, Rule, conformance_level_of, severity},
};
use crate::{
    engine::{
        Event, Exit, Failure, Level, Outcome, Reason, Requirement, RunResult, TrialResult,
        text::{brief, count},
        verdict::{self, Standing},
    },
    report::replay,
};

pub const JSON: &str = "conformance-report.json";
pub const HTML: &str = "conformance-report.html";

const PASS_RATE: f64 = 0.95;

/// What was tested, beside what the engine's result holds.
#[derive(Clone, Debug)]
pub struct Subject {
    pub role: Role,
    pub level: u8,
    pub transport: String,
    pub name: Option<String>,
    /// For each failure, by the ID of its requirement.
    pub marks: HashMap<&'static str, Vec<Option<Mark>>>,
}

/// The conformance that a run supports. Unlike the exit code, it makes no allowance for known
/// failures or for a filter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    Pass,
    Fail,
    /// Nothing failed, but the level was not shown either.
    Incomplete,
}

impl Claim {
    pub fn word(self) -> &'static str {
        match self {
            Self::Pass => "PASS",
            Self::Fail => "FAIL",
            Self::Incomplete => "INCOMPLETE",
        }
    }
}

pub struct Report<'a> {
    pub run: &'a RunResult,
    pub subject: Subject,
    pub claim: Claim,
    /// Why it is not a pass.
    pub reason: Option<String>,
    pub counts: Counts,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub passed: usize,
    pub errors: usize,
    pub warnings: usize,
    pub not_tested: usize,
    pub not_applicable: usize,
}

impl Counts {
    pub fn of<'a>(trials: impl IntoIterator<Item = &'a TrialResult>) -> Self {
        let mut counts = Self::default();
        for trial in trials {
            *match trial.outcome {
                Outcome::Pass => &mut counts.passed,
                Outcome::Fail(_) if trial.spec.level == Level::Must => &mut counts.errors,
                Outcome::Fail(_) => &mut counts.warnings,
                Outcome::NotApplicable(_) => &mut counts.not_applicable,
                Outcome::NotTestable(_) | Outcome::KitError(_) => &mut counts.not_tested,
            } += 1;
        }
        counts
    }

    pub fn failed(self) -> usize {
        self.errors + self.warnings
    }

    pub fn checked(self) -> usize {
        self.passed + self.failed()
    }

    /// Among the tests that could be checked; 0 if none could.
    pub fn pass_rate(self) -> f64 {
        self.passed as f64 / self.checked().max(1) as f64
    }

    pub fn sentence(self) -> String {
        let (errors, warnings) = (count(self.errors, "error"), count(self.warnings, "warning"));
        format!(
            "{} passed, {errors}, {warnings}, {} not tested, {} not applicable",
            self.passed, self.not_tested, self.not_applicable
        )
    }
}

/// What AAEP holds against a run beside its errors: a level that was not shown, or else a low pass
/// rate among the tests that are `counted`.
fn shortfall(run: &RunResult, level: u8, counted: Counts) -> Option<Reason> {
    let is_unshown = |trial: &&TrialResult| {
        let defines = |rule: &Rule| rule.defines_level() && rule.id() == trial.spec.requirement;
        matches!(trial.outcome, Outcome::NotTestable(_)) && Rule::ALL.iter().any(defines)
    };
    if Counts::of(&run.trials).errors == 0
        && let Some(trial) = run.trials.iter().find(is_unshown)
    {
        let (id, why) = (&trial.spec.requirement, remark(trial));
        let text = format!("{id}, which level {level} rests on, could not run: {why}");
        return Some(Reason::for_no_verdict("level-shown", text));
    }
    let is_low = run.scope.is_whole() && counted.failed() > 0 && counted.pass_rate() < PASS_RATE;
    let text = format!("warnings bring the pass rate below {PASS_RATE}");
    is_low.then(|| Reason::to_fail("pass-rate", text))
}

/// AAEP's reason, if any, against a run in which no trial blocks. Known failures do not count.
pub fn reason(run: &RunResult, level: u8) -> Option<Reason> {
    let unlisted = Counts::of(run.trials.iter().filter(|trial| trial.known.is_none()));
    shortfall(run, level, unlisted).filter(|_| verdict::exit(run) == Exit::Passed)
}

/// What makes the exit code 1 although there is no error.
fn blocker(run: &RunResult) -> Option<Reason> {
    let any = |standing: Standing| standing.trials(run).next().is_some();
    if any(Standing::Failed) {
        Some(Reason::to_fail(
            "warnings",
            "there are warnings, which block under --fail-on-warning",
        ))
    } else if any(Standing::Fixed) {
        Some(Reason::to_fail(
            "fixed",
            "a known failure passes; take it out of the file",
        ))
    } else {
        verdict::reasons(run).into_iter().next()
    }
}

impl<'a> Report<'a> {
    pub fn new(run: &'a RunResult, subject: Subject) -> Self {
        let counts = Counts::of(&run.trials);
        let mut reasons = verdict::reasons(run).into_iter();
        let against = (reasons.find(|reason| reason.verdict == Exit::NoVerdict))
            .or_else(|| (counts.errors > 0).then(|| Reason::to_fail("errors", "there are errors")))
            .or_else(|| blocker(run))
            .or_else(|| shortfall(run, subject.level, counts));
        let (claim, reason) = match against {
            Some(it) if it.verdict == Exit::Failed => (Claim::Fail, Some(it.text)),
            Some(it) => (Claim::Incomplete, Some(it.text)),
            None if run.scope.is_whole() => (Claim::Pass, None),
            None => (
                Claim::Incomplete,
                Some("only some tests were selected".into()),
            ),
        };
        Self {
            run,
            subject,
            claim,
            reason,
            counts,
        }
    }

    /// The requirements of this role and level that no test can check.
    fn without_tests(&self) -> impl Iterator<Item = &Requirement> {
        let Subject { role, level, .. } = self.subject;
        let in_scope = move |id| Role::of(id) == role && conformance_level_of(id) <= level;
        let all = self.run.ledger.requirements.iter();
        all.filter(move |entry| entry.reason.is_some() && in_scope(&entry.id))
    }

    fn times(&self) -> [String; 2] {
        let started = self.run.started;
        [started, started + delta(self.run.duration)].map(stamp)
    }

    fn section(&self, trial: &TrialResult) -> &str {
        let requirement = self.run.ledger.get(&trial.spec.requirement);
        requirement.map_or("", |requirement| &requirement.section)
    }

    /// Where the `nth` failure of a trial lies among its messages.
    fn mark(&self, trial: &TrialResult, nth: usize) -> Option<&Mark> {
        let marks = self.subject.marks.get(trial.spec.requirement.as_str())?;
        marks.get(nth)?.as_ref()
    }

    fn replay(&self, failure: &Failure) -> Option<String> {
        replay::command_in(self.run, failure.exchange.as_ref()?)
    }

    /// The main duties that a pass says nothing about, as a clause to follow it.
    pub fn caveat(&self) -> String {
        let unseen = Standing::NotTestable.trials(self.run).filter_map(|trial| {
            let rule = Rule::ALL
                .iter()
                .find(|it| it.id() == trial.spec.requirement);
            rule?.duty()
        });
        let mut duties = Vec::from_iter(unseen);
        duties.dedup();
        match self.claim == Claim::Pass && !duties.is_empty() {
            true => format!("; not tested: {}", duties.join(", ")),
            false => String::new(),
        }
    }

    /// The claim that the run supports, in the form of 9.8, or why it supports none.
    pub fn statement(&self) -> String {
        let Subject {
            role, level, name, ..
        } = &self.subject;
        let name = name.as_deref().map_or(self.run.target.clone(), brief);
        let (version, date) = (
            env!("CARGO_PKG_VERSION"),
            self.run.started.format("%Y-%m-%d"),
        );
        let kit = format!("agent-tck version {version}, an independent conformance kit, on {date}");
        match &self.reason {
            None => format!(
                "{name} is AAEP Level {level} conformant as a {} against AAEP v{}, verified by {kit}: {}{}.",
                role.name(),
                self.run.ledger.version,
                self.counts.sentence(),
                self.caveat()
            ),
            Some(reason) => format!(
                "This run does not show that {name} conforms to AAEP Level {level}: {reason}. Tested by {kit}."
            ),
        }
    }
}

/// Why a trial neither passed nor failed.
fn remark(trial: &TrialResult) -> &str {
    trial.outcome.reason().unwrap_or_default()
}

/// The messages that show a failure.
fn messages(failure: &Failure) -> &[Event] {
    failure.exchange.as_ref().map_or(&[], |it| &it.events)
}

fn severity_of(trial: &TrialResult) -> &'static str {
    match trial.outcome {
        Outcome::Fail(_) => severity(trial.spec.level),
        _ => "info",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::sample;

    #[test]
    fn a_low_pass_rate_fails_the_run_unless_its_warnings_are_known() {
        let mut run = sample::run(vec![
            sample::trial("must::producer::A-1::a", Outcome::Pass),
            sample::trial("should::producer::A-2::b", sample::fail()),
        ]);
        let low = reason(&run, 1).unwrap();
        assert_eq!((low.verdict, low.name), (Exit::Failed, "pass-rate"));
        run.trials[1].known = Some("later".into());
        assert_eq!(reason(&run, 1), None);
    }
}
