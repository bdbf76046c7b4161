//! `compatibility.json`: the keys that existing dashboards read, with ours beside them.
//! `schemas/compatibility.schema.json` describes it.

use std::{
    collections::BTreeMap,
    io::{self, Write},
    time::Duration,
};

use chrono::SecondsFormat;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::{evidence::Shown, gaps, headline, replay};
use crate::engine::{
    Basis, Exit, Failure, Leftover, Level, Reason, Replay, RunResult, TrialResult,
    place::Place,
    tally::{Counts, Row, Status, Tally},
    text,
    verdict::{self, Standing},
};

/// Raised when a key changes its meaning or goes. New keys do not raise it.
pub const FORMAT_VERSION: u64 = 1;

pub fn write(run: &RunResult, out: &mut dyn Write) -> io::Result<()> {
    let tally = Tally::of(run);
    let requirements = tally.rows.iter();
    let transports = tally.transports.iter();
    let document = Document {
        summary: summary(run, &tally),
        per_requirement: InOrder(
            requirements
                .map(|row| (row.id, requirement(run, row)))
                .collect(),
        ),
        per_transport: transports
            .map(|name| (*name, tally.trials_on(name).into()))
            .collect(),
        agent_card: run.card.as_ref(),
        format_version: FORMAT_VERSION,
        tool: Tool {
            name: env!("CARGO_PKG_NAME"),
            version: env!("CARGO_PKG_VERSION"),
        },
        notes: &run.notes,
        left_behind: &run.left_behind,
        trials: run.trials.iter().map(|one| trial(run, one)).collect(),
    };
    serde_json::to_writer_pretty(&mut *out, &document)?;
    out.write_all(b"\n")
}

/// A JSON object whose keys keep their order.
struct InOrder<K, V>(Vec<(K, V)>);

impl<K: Serialize, V: Serialize> Serialize for InOrder<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

#[derive(Serialize)]
struct Document<'a> {
    summary: Summary<'a>,
    per_requirement: InOrder<&'a str, Requirement<'a>>,
    per_transport: BTreeMap<&'a str, Transport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    agent_card: Option<&'a Value>,
    format_version: u64,
    tool: Tool,
    notes: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    left_behind: &'a [Leftover],
    trials: Vec<Trial<'a>>,
}

#[derive(Serialize)]
struct Tool {
    name: &'static str,
    version: &'static str,
}

#[derive(Serialize)]
struct Summary<'a> {
    timestamp: String,
    sut_url: &'a str,
    spec_version: &'a str,
    overall_compatibility: String,
    must_compatibility: String,
    should_compatibility: String,
    may_compatibility: String,
    overall_coverage: String,
    must_coverage: String,
    should_coverage: String,
    may_coverage: String,
    specification: &'a str,
    verdict: Exit,
    exit_code: u8,
    incomplete: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    reasons: &'a [Reason],
    strict: bool,
    partial: bool,
    duration_seconds: f64,
    messages_sent: usize,
    requirements: InOrder<Level, Counts>,
    trials: InOrder<Standing, usize>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    versions: BTreeMap<&'a str, VersionSummary<'a>>,
}

#[derive(Serialize)]
struct VersionSummary<'a> {
    spec_version: &'a str,
    verdict: Exit,
    transports: &'a [String],
    requirements: InOrder<Level, Counts>,
}

fn summary<'a>(run: &'a RunResult, tally: &Tally) -> Summary<'a> {
    let overall = tally.overall();
    let levels = Level::ALL.map(|level| tally.level(level));
    let [must, should, may] = levels;
    let exit = verdict::exit(run);
    Summary {
        timestamp: run.started.to_rfc3339_opts(SecondsFormat::Micros, false),
        sut_url: &run.target,
        spec_version: &run.ledger.version,
        overall_compatibility: overall.compatibility(),
        must_compatibility: must.compatibility(),
        should_compatibility: should.compatibility(),
        may_compatibility: may.compatibility(),
        overall_coverage: overall.coverage(),
        must_coverage: must.coverage(),
        should_coverage: should.coverage(),
        may_coverage: may.coverage(),
        specification: &run.ledger.title,
        verdict: exit,
        exit_code: exit as u8,
        incomplete: run.incomplete.as_deref(),
        reasons: &run.reasons,
        strict: run.strict,
        partial: !run.scope.is_whole(),
        duration_seconds: seconds(run.duration),
        messages_sent: run.messages_sent,
        requirements: InOrder(Level::ALL.into_iter().zip(levels).collect()),
        trials: InOrder(headline::standings(run).to_vec()),
        versions: BTreeMap::from_iter(run.versions.iter().map(|version| {
            let summary = VersionSummary {
                spec_version: &version.ledger.version,
                verdict: version.exit(run),
                transports: &version.transports,
                requirements: InOrder(Level::ALL.map(|it| (it, version.counts(tally, it))).into()),
            };
            (version.name.as_str(), summary)
        })),
    }
}

#[derive(Serialize)]
struct Requirement<'a> {
    level: Level,
    status: Status,
    transports: BTreeMap<&'a str, Status>,
    errors: Vec<String>,
    test_ids: Vec<&'a str>,
    section: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    basis: Option<Basis>,
    summary: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
}

fn requirement<'a>(run: &RunResult, row: &Row<'a>) -> Requirement<'a> {
    let mut transports = BTreeMap::new();
    for trial in &row.trials {
        let status = Status::of(&trial.outcome);
        let worst = transports
            .entry(trial.spec.transport.as_str())
            .or_insert(status);
        *worst = status.max(*worst);
    }
    let status = row.status();
    // Readers of this key know three values, and expect none at all for an untested requirement.
    transports.retain(|_, on| *on != Status::NotTested && status != Status::NotTested);
    let failures = row.trials.iter().flat_map(|trial| trial.outcome.failures());
    let mut test_ids: Vec<&str> = row.trials.iter().map(|t| t.spec.name.as_str()).collect();
    test_ids.sort_unstable();
    test_ids.dedup();
    Requirement {
        level: row.level,
        status,
        transports,
        errors: failures.map(text::sentence).collect(),
        test_ids,
        section: row.section,
        basis: row.basis,
        summary: row.summary,
        url: run.ledger_of(row.id).link(row.section),
        reason: gaps::why_undecided(run, row),
    }
}

#[derive(Serialize)]
struct Transport {
    total: usize,
    passed: usize,
    failed: usize,
    /// With `not_tested` in it, since readers expect the three counts to make the total.
    skipped: usize,
    not_tested: usize,
}

impl From<Counts> for Transport {
    fn from(counts: Counts) -> Self {
        Self {
            total: counts.total(),
            passed: counts.passed,
            failed: counts.failed,
            skipped: counts.skipped + counts.not_tested,
            not_tested: counts.not_tested,
        }
    }
}

#[derive(Serialize)]
struct Trial<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    former_names: &'a [String],
    requirement: &'a str,
    level: Level,
    transport: &'a str,
    outcome: Standing,
    duration_seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    known: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    failures: Vec<FailureEntry<'a>>,
}

fn trial<'a>(run: &RunResult, trial: &'a TrialResult) -> Trial<'a> {
    let failures = trial.outcome.failures().iter();
    Trial {
        name: &trial.spec.name,
        former_names: &trial.spec.former_names,
        requirement: &trial.spec.requirement,
        level: trial.spec.level,
        transport: &trial.spec.transport,
        outcome: Standing::of(run, trial),
        duration_seconds: seconds(trial.duration),
        reason: trial.outcome.reason(),
        known: trial.known.as_deref(),
        notes: &trial.notes,
        failures: failures
            .map(|failure| failure_entry(run, failure))
            .collect(),
    }
}

#[derive(Serialize)]
struct FailureEntry<'a> {
    at: &'a str,
    expected: &'a str,
    got: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    seen_in: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    printed: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    replay: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    replay_script: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    no_replay: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exchange: Option<Shown<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mark: Option<Place>,
}

fn failure_entry<'a>(run: &RunResult, failure: &'a Failure) -> FailureEntry<'a> {
    let exchange = failure.exchange.as_deref();
    let mark = Place::of(failure);
    let (replay_script, no_replay) = match &failure.replay {
        Replay::Command => (None, None),
        Replay::Script(name) => (Some(name.as_str()), None),
        Replay::Impossible(why) => (None, Some(*why)),
    };
    FailureEntry {
        at: &failure.at,
        expected: &failure.expected,
        got: &failure.got,
        seen_in: failure.seen_in.as_deref(),
        note: failure.note.as_deref(),
        printed: &failure.printed,
        replay: exchange.and_then(|exchange| replay::command_in(run, exchange)),
        replay_script,
        no_replay,
        exchange: Shown::as_proof(failure, mark.as_ref()),
        mark,
    }
}

pub(super) fn seconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1e6
}
