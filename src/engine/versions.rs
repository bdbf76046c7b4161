//! A run that tests several versions of a protocol: the part of its result that belongs to each.
//! The reports give each part its own verdict, and cite each requirement from its own ledger.

use super::{
    Exit, Ledger, Level, RunResult,
    tally::{Counts, Tally},
    verdict::{self, Standing},
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Version {
    /// As the user names it, such as `0.3`.
    pub name: String,
    pub ledger: Ledger,
    /// Those of the run's transports that were tested in it.
    pub transports: Vec<String>,
}

impl Version {
    /// What stands against the run as a whole stands against each version.
    pub fn exit(&self, run: &RunResult) -> Exit {
        let own = run
            .trials
            .iter()
            .filter(|it| self.transports.contains(&it.spec.transport));
        let trials = own.map(|trial| Standing::of(run, trial).exit());
        let reasons = verdict::reasons(run)
            .into_iter()
            .filter(|it| it.name != verdict::KIT_ERRORS);
        trials
            .chain(reasons.map(|it| it.verdict))
            .fold(Exit::Passed, Exit::max)
    }

    pub fn counts(&self, tally: &Tally, level: Level) -> Counts {
        let rows = tally.rows.iter().filter(|row| row.level == level);
        rows.filter(|row| self.ledger.get(row.id).is_some())
            .map(|row| row.status())
            .collect()
    }
}

impl RunResult {
    /// The ledger that a requirement is cited from.
    pub fn ledger_of(&self, id: &str) -> &Ledger {
        let mut ledgers = self.versions.iter().map(|version| &version.ledger);
        ledgers
            .find(|it| it.get(id).is_some())
            .unwrap_or(&self.ledger)
    }
}
