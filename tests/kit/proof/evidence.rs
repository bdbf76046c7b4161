//! Checks the evidence of a fault's run: the mark of every failure, and one replay.

use std::io::{Write, stderr};

use serde_json::Value;

use super::{
    harness::{Switch, Verdict},
    marks,
    replays::{self, Replayed},
};

/// Their replays make the right calls, but the answer is wrong only with luck: in the order of
/// random IDs, or in where the tasks of other trials come to stand.
const BY_CHANCE: [&str; 2] = ["list-sorted-by-id", "list-token-drops-filters"];
/// Only calls that overlap, or a bound to the millisecond, show these.
const TIMED: [&str; 6] = [
    "blocking-send-misses-cancel",
    "cancels-collide",
    "subscribe-misses-completion",
    "subscribe-listens-late",
    "subscribe-reads-late",
    "time-filter-is-a-moment-early",
];

pub struct Evidence {
    fault: String,
    marked: usize,
    wrong_marks: Vec<String>,
    replayed: Replayed,
}

impl Evidence {
    pub fn of(fault: &Switch, verdict: &Verdict, replayed_one_in: usize) -> Self {
        let trials = verdict.report.iter().flat_map(|it| it["trials"].as_array());
        let trials = Vec::from_iter(trials.flatten());
        let all = trials
            .iter()
            .flat_map(|trial| trial["failures"].as_array())
            .flatten();
        let own = (trials.iter()).filter(|trial| trial["requirement"] == fault.requirement);
        let own = Vec::from_iter(own.filter_map(|trial| trial["failures"].get(0)));
        let describe = |failure: &Value| {
            let [mark, at, got] = ["mark", "at", "got"].map(|key| failure[key].to_string());
            let message = marks::marked_message(&failure["exchange"], &failure["mark"]);
            format!("{mark} for at {at}, got {got:.200}, in {message:.400}")
        };
        let wrong = all.clone().filter(|failure| !marks::is_right(failure));
        let turn: usize = fault.name.bytes().map(usize::from).sum();
        Self {
            fault: fault.name.clone(),
            marked: all.clone().filter(|it| it["mark"].is_object()).count(),
            wrong_marks: wrong.map(describe).collect(),
            replayed: match fault.name.len() % replayed_one_in {
                0 => replays::replay(&verdict.run, &own, &fault.kit_flags, turn),
                _ => Replayed::NotTried,
            },
        }
    }

    pub fn is_replay_missed(&self) -> bool {
        matches!(self.replayed, Replayed::Missed(_))
    }

    /// What is wrong with these. Also prints the counts, even if the tests capture their output.
    pub fn problems(all: &[Self]) -> Vec<String> {
        let [commands, scripts, impossible, skipped, untried] = [
            Replayed::ByCommand,
            Replayed::ByScript,
            Replayed::Impossible,
            Replayed::ToolMissing,
            Replayed::NotTried,
        ]
        .map(|kind| all.iter().filter(|it| it.replayed == kind).count());
        let marked: usize = all.iter().map(|it| it.marked).sum();
        let wrong: usize = all.iter().map(|it| it.wrong_marks.len()).sum();
        let missed = all.len() - commands - scripts - impossible - skipped - untried;
        let counts = format!(
            "{} faults: {commands} replayed by a command, {scripts} by a script, {missed} missed, \
             {impossible} without a replay, {skipped} skipped for want of curl or grpcurl, \
             {untried} left to `make slow-test`; {marked} marks, {wrong} wrong",
            all.len()
        );
        // Past libtest's capture, which would hide that replays were skipped.
        writeln!(stderr(), "{counts}").ok();

        let mut problems = Vec::new();
        for Self {
            fault,
            wrong_marks,
            replayed,
            ..
        } in all
        {
            problems.extend(
                wrong_marks
                    .first()
                    .map(|it| format!("{fault} is marked {it}")),
            );
            let may_have_none = ["webhook", "tls", "public-"]
                .iter()
                .chain(&TIMED)
                .any(|word| fault.contains(word));
            if *replayed == Replayed::Impossible && !may_have_none {
                problems.push(format!("{fault} has no replay"));
            }
            if let Replayed::Missed(why) = replayed
                && !BY_CHANCE.contains(&fault.as_str())
            {
                problems.push(format!("{fault} is not replayed: {why}"));
            }
        }
        problems
    }
}
