//! The one verdict policy: what each trial means for its run, and the run for its exit code. The
//! runner, the reports and the commands of every protocol ask here. A protocol that has grounds of
//! its own adds a [`Reason`] to the result.

use serde::{Deserialize, Serialize};

use super::{
    Exit, Level, Outcome, Reason, RunResult, TrialResult,
    tally::{Counts, Tally},
    text::count,
};
use crate::engine::sort_by_key;

/// A trial's outcome once its level, `--strict` and the known failures are taken into account.
/// Every report classifies trials by this alone. The order is from most to least urgent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    KitError,
    /// It failed, and that blocks.
    Failed,
    /// It passed although it is listed as a known failure, which blocks.
    Fixed,
    /// A SHOULD or MAY failed without `--strict`.
    Warned,
    /// It failed, as the known-failures file says it does.
    Known,
    NotTestable,
    Passed,
    NotApplicable,
}

impl Standing {
    pub const ALL: [Self; 8] = [
        Self::KitError,
        Self::Failed,
        Self::Fixed,
        Self::Warned,
        Self::Known,
        Self::NotTestable,
        Self::Passed,
        Self::NotApplicable,
    ];

    pub fn of(run: &RunResult, trial: &TrialResult) -> Self {
        Self::under(run.strict, trial)
    }

    /// For the runner, which has no whole result yet.
    pub fn under(strict: bool, trial: &TrialResult) -> Self {
        match (&trial.outcome, trial.known.is_some()) {
            (Outcome::Pass, false) => Self::Passed,
            (Outcome::Pass, true) => Self::Fixed,
            (Outcome::Fail(_), true) => Self::Known,
            (Outcome::Fail(_), false) if blocks(trial.spec.level, strict) => Self::Failed,
            (Outcome::Fail(_), false) => Self::Warned,
            (Outcome::NotApplicable(_), _) => Self::NotApplicable,
            (Outcome::NotTestable(_), _) => Self::NotTestable,
            (Outcome::KitError(_), _) => Self::KitError,
        }
    }

    /// The trials of a run that have this standing.
    pub fn trials(self, run: &RunResult) -> impl Iterator<Item = &TrialResult> {
        (run.trials.iter()).filter(move |trial| Self::of(run, trial) == self)
    }

    /// The best end that a run with such a trial can have.
    pub fn exit(self) -> Exit {
        match self {
            Self::KitError => Exit::NoVerdict,
            Self::Failed | Self::Fixed => Exit::Failed,
            _ => Exit::Passed,
        }
    }

    /// The spelling in stored reports.
    pub fn slug(self) -> &'static str {
        match self {
            Self::KitError => "kit_error",
            Self::Failed => "failed",
            Self::Fixed => "fixed",
            Self::Warned => "warned",
            Self::Known => "known",
            Self::NotTestable => "not_testable",
            Self::Passed => "passed",
            Self::NotApplicable => "not_applicable",
        }
    }
}

/// Whether breaking a requirement of this level keeps a run from passing.
pub fn blocks(level: Level, strict: bool) -> bool {
    strict || level == Level::Must
}

/// The name of the reason that only counts the trials in which the kit failed.
pub const KIT_ERRORS: &str = "kit-errors";

/// All that stands against the run as a whole, the engine's and the protocol's, the gravest first.
pub fn reasons(run: &RunResult) -> Vec<Reason> {
    let own = match (&run.incomplete, Standing::KitError.trials(run).count()) {
        (Some(cause), _) => Some(("completes", format!("the run is incomplete: {cause}"))),
        _ if run.trials.is_empty() => Some(("completes", "no trial ran".to_owned())),
        (None, 0) => None,
        (None, errors) => {
            let trials = count(errors, "trial");
            Some((KIT_ERRORS, format!("the kit itself failed in {trials}")))
        }
    };
    let own = own.map(|(name, text)| Reason::for_no_verdict(name, text));
    let mut all: Vec<_> = own.into_iter().chain(run.reasons.clone()).collect();
    sort_by_key(&mut all, |reason| std::cmp::Reverse(reason.verdict));
    all
}

/// Why the run fails, if it tested less than this percentage of the MUST requirements that apply.
/// A narrowed run is measured against those that it selected.
pub fn below_coverage(run: &RunResult, least: f64) -> Option<Reason> {
    let whole = run.scope.is_whole();
    let rows = Tally::of(run).rows.into_iter();
    let counted = rows.filter(|row| row.level == Level::Must && (whole || !row.trials.is_empty()));
    let must: Counts = counted.map(|row| row.status()).collect();
    let which = if whole { "applicable" } else { "selected" };
    (100.0 * (must.tested() as f64) < least * must.applicable() as f64).then(|| {
        let text = format!(
            "{} of the {which} MUST requirements were tested ({} of {}), and --min-coverage asks for {least}%",
            must.coverage(),
            must.tested(),
            must.applicable()
        );
        Reason::to_fail("min-coverage", text)
    })
}

/// The worst that any trial or reason calls for.
pub fn exit(run: &RunResult) -> Exit {
    let trials = run.trials.iter().map(|it| Standing::of(run, it).exit());
    let reasons = reasons(run).into_iter().map(|reason| reason.verdict);
    trials.chain(reasons).fold(Exit::Passed, Exit::max)
}
