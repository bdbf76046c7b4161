//! The conformance report, as a function of the run's result.

mod html;
mod json;
mod terminal;

use chrono::SecondsFormat;

pub use self::{html::html, json::json, terminal::summary};
use super::rule::{Role, Rule, severity};
use crate::engine::{
    Exit, Level, Outcome, RunResult, TrialResult,
    verdict::{self, Standing},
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Pass,
    Fail,
    /// Nothing failed, but the level was not shown either.
    Incomplete,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Self::Pass => "PASS",
            Self::Fail => "FAIL",
            Self::Incomplete => "INCOMPLETE",
        }
    }
}

pub struct Report {
    pub run: RunResult,
    pub subject: Subject,
    pub verdict: Verdict,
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
        let count = crate::engine::text::count;
        let (errors, warnings) = (count(self.errors, "error"), count(self.warnings, "warning"));
        format!(
            "{} passed, {errors}, {warnings}, {} not tested, {} not applicable",
            self.passed, self.not_tested, self.not_applicable
        )
    }
}

impl Report {
    /// Known failures have been applied to `run`. They change the exit code, never the verdict.
    pub fn new(mut run: RunResult, subject: Subject) -> Self {
        let counts = Counts::of(&run.trials);
        let whole = run.scope.is_whole();
        let defining = |trial: &&TrialResult| {
            Rule::ALL
                .iter()
                .any(|rule| rule.defines_level() && rule.id() == trial.spec.requirement)
        };
        let unshown = run
            .trials
            .iter()
            .filter(defining)
            .find(|trial| matches!(trial.outcome, Outcome::NotTestable(_)));
        let unshown = unshown.map(|trial| {
            format!(
                "{}, which level {} rests on, could not run: {}",
                trial.spec.requirement,
                subject.level,
                remark(trial)
            )
        });
        let low_rate =
            |counts: Counts| whole && counts.failed() > 0 && counts.pass_rate() < PASS_RATE;
        let (verdict, reason) = match (verdict::obstacle(&run), &unshown) {
            (Some(obstacle), _) => (Verdict::Incomplete, Some(obstacle)),
            _ if counts.errors > 0 => (Verdict::Fail, Some("there are errors".into())),
            (_, Some(unshown)) => (Verdict::Incomplete, Some(unshown.clone())),
            _ if low_rate(counts) => (
                Verdict::Fail,
                Some(format!("warnings bring the pass rate below {PASS_RATE}")),
            ),
            _ if !whole => (
                Verdict::Incomplete,
                Some("only some tests were selected".into()),
            ),
            _ => (Verdict::Pass, None),
        };
        // The engine's exit code and JUnit report are made to say what the verdict says.
        if verdict::exit(&run) == Exit::Passed {
            let unlisted = Counts::of(run.trials.iter().filter(|trial| trial.known.is_none()));
            match unshown.filter(|_| counts.errors == 0) {
                Some(unshown) => run.incomplete = Some(unshown),
                None => run.strict |= low_rate(unlisted),
            }
        }
        Self {
            run,
            subject,
            verdict,
            reason,
            counts,
        }
    }

    pub fn exit(&self) -> Exit {
        verdict::exit(&self.run)
    }

    fn standing(&self, trial: &TrialResult) -> Standing {
        Standing::of(&self.run, trial)
    }

    fn times(&self) -> [String; 2] {
        let ended = self.run.started + super::message::delta(self.run.duration);
        [self.run.started, ended].map(|time| time.to_rfc3339_opts(SecondsFormat::Millis, true))
    }

    /// A pass does not rest on the timeout, which is often minutes, but must not hide that gap.
    pub fn caveat(&self) -> &'static str {
        let unseen = self.run.trials.iter().any(|trial| {
            trial.spec.requirement == Rule::DefaultReject.id()
                && matches!(trial.outcome, Outcome::NotTestable(_))
        });
        if unseen && self.verdict == Verdict::Pass {
            "; what an unanswered confirmation does was not tested"
        } else {
            ""
        }
    }

    /// The claim that the run supports, in the form of 9.8, or why it supports none.
    pub fn statement(&self) -> String {
        let Subject {
            role, level, name, ..
        } = &self.subject;
        let name = name
            .as_deref()
            .map_or(self.run.target.clone(), crate::engine::text::brief);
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
    match &trial.outcome {
        Outcome::NotApplicable(why) | Outcome::NotTestable(why) | Outcome::KitError(why) => why,
        Outcome::Pass | Outcome::Fail(_) => "",
    }
}

fn severity_of(trial: &TrialResult) -> &'static str {
    match trial.outcome {
        Outcome::Fail(_) => severity(trial.spec.level),
        _ => "info",
    }
}
