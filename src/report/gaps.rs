//! Groups what a run did not test by why, for the reports.

use std::{cmp::Reverse, collections::HashMap};

use crate::engine::{
    RunResult, sort_by_key,
    tally::{Row, Status, Tally},
    text,
    verdict::Standing,
};

const NOT_SELECTED: &str = "not selected for this run";
const NO_TRIAL: &str = "no trial of it fits this target";

/// Trials that were left undecided for one reason, or for reasons that have one remedy.
pub struct Gap<'a> {
    /// It says what would help.
    pub reason: &'a str,
    is_one_of_several: bool,
    pub trials: usize,
    pub requirements: Vec<&'a str>,
}

impl Gap<'_> {
    pub fn extent(&self) -> String {
        self.extent_naming(4)
    }

    /// The same, with up to this many IDs.
    pub fn extent_naming(&self, most: usize) -> String {
        let ids = text::printable(&text::some_of(&self.requirements, most));
        let trials = text::count(self.trials, "trial");
        let alike = if self.is_one_of_several {
            ", for this or a like reason"
        } else {
            ""
        };
        format!("{trials} of {ids}{alike}")
    }
}

/// The reasons of the trials with one standing, the most common first.
pub fn grouped(run: &RunResult, standing: Standing) -> Vec<Gap<'_>> {
    let mut gaps: Vec<Gap> = Vec::new();
    let mut by_text: HashMap<&str, usize> = HashMap::new();
    let mut by_shape = HashMap::new();
    for trial in standing.trials(run) {
        let Some(reason) = trial.outcome.reason() else {
            continue;
        };
        let place = *by_text.entry(reason).or_insert_with(|| {
            let shape = text::shape(reason, &trial.spec.transport);
            *by_shape.entry(shape).or_insert_with(|| {
                gaps.push(Gap {
                    reason,
                    is_one_of_several: false,
                    trials: 0,
                    requirements: Vec::new(),
                });
                gaps.len() - 1
            })
        });
        let (gap, id) = (&mut gaps[place], trial.spec.requirement.as_str());
        gap.trials += 1;
        if !gap.requirements.contains(&id) {
            gap.requirements.push(id);
        }
    }
    by_remedy(gaps)
}

/// Joins reasons that end in the same remedy, after a semicolon, under the most common of them.
fn by_remedy(mut gaps: Vec<Gap>) -> Vec<Gap> {
    sort_by_key(&mut gaps, |gap| Reverse(gap.trials));
    let mut joined: Vec<Gap> = Vec::new();
    let mut places = HashMap::new();
    for gap in gaps {
        let remedy = gap.reason.rsplit("; ").next();
        let place = *places.entry(remedy).or_insert(joined.len());
        let Some(first) = joined.get_mut(place) else {
            joined.push(gap);
            continue;
        };
        first.is_one_of_several = true;
        first.trials += gap.trials;
        for id in gap.requirements {
            if !first.requirements.contains(&id) {
                first.requirements.push(id);
            }
        }
    }
    sort_by_key(&mut joined, |gap| Reverse(gap.trials));
    joined
}

/// Why a requirement neither passed nor failed.
pub fn why_undecided<'a>(run: &RunResult, row: &Row<'a>) -> Option<&'a str> {
    let status = row.status();
    match row
        .trials
        .iter()
        .find(|trial| Status::of(&trial.outcome) == status)
    {
        Some(trial) => trial.outcome.reason(),
        None if run.scope.is_whole() => row.untestable.or(Some(NO_TRIAL)),
        None => row.untestable.or(Some(NOT_SELECTED)),
    }
}

/// A sentence for each kind of requirement that has no trial.
pub fn without_trials(run: &RunResult, tally: &Tally) -> Vec<String> {
    without_trials_naming(run, tally, 3)
}

/// The same, with up to this many IDs in each.
pub fn without_trials_naming(run: &RunResult, tally: &Tally, most: usize) -> Vec<String> {
    let (untestable, absent): (Vec<&Row>, Vec<&Row>) = (tally.rows.iter())
        .filter(|row| row.trials.is_empty())
        .partition(|row| row.untestable.is_some());
    let absent_because = if run.scope.is_whole() {
        "with no trial for this target"
    } else {
        "not selected"
    };
    [
        (untestable, "that no test from outside can check"),
        (absent, absent_because),
    ]
    .into_iter()
    .filter(|(rows, _)| !rows.is_empty())
    .map(|(rows, why)| {
        let ids: Vec<&str> = rows.iter().map(|row| row.id).collect();
        let number = text::count(ids.len(), "requirement");
        text::printable(&format!("{number} {why}: {}", text::some_of(&ids, most)))
    })
    .collect()
}
