//! What each trial means for the run, and what the run means for its caller.

use serde::{Deserialize, Serialize};

use super::{Exit, Level, Outcome, RunResult, TrialResult};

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
        match (&trial.outcome, trial.known.is_some()) {
            (Outcome::Pass, false) => Self::Passed,
            (Outcome::Pass, true) => Self::Fixed,
            (Outcome::Fail(_), true) => Self::Known,
            (Outcome::Fail(_), false) if run.strict || trial.spec.level == Level::Must => {
                Self::Failed
            }
            (Outcome::Fail(_), false) => Self::Warned,
            (Outcome::NotApplicable(_), _) => Self::NotApplicable,
            (Outcome::NotTestable(_), _) => Self::NotTestable,
            (Outcome::KitError(_), _) => Self::KitError,
        }
    }

    pub fn blocks(self) -> bool {
        matches!(self, Self::Failed | Self::Fixed)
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

/// Why a run gives no verdict, if it gives none.
pub fn obstacle(run: &RunResult) -> Option<String> {
    if let Some(cause) = &run.incomplete {
        return Some(format!("the run is incomplete: {cause}"));
    }
    if run.trials.is_empty() {
        return Some("no trial ran".to_owned());
    }
    let is_kit_error = |trial: &&TrialResult| matches!(trial.outcome, Outcome::KitError(_));
    match run.trials.iter().filter(is_kit_error).count() {
        0 => None,
        1 => Some("the kit itself failed in 1 trial".to_owned()),
        count => Some(format!("the kit itself failed in {count} trials")),
    }
}

pub fn exit(run: &RunResult) -> Exit {
    let blocks = |trial| Standing::of(run, trial).blocks();
    if obstacle(run).is_some() {
        Exit::NoVerdict
    } else if run.trials.iter().any(blocks) {
        Exit::Failed
    } else {
        Exit::Passed
    }
}
