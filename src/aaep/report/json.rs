//! Renders `conformance-report.json` for `cli::aaep`. It has the keys that the AAEP project's suite
//! documents, those that it really writes, and ours.

use serde_json::{Value, json};

use super::{Claim, Report, messages, remark, severity_of};
use crate::{
    aaep::{evidence::Mark, rule::area_of},
    engine::{Failure, Outcome, TrialResult, tally::Status, text::sentence, verdict},
};

const FORMAT_VERSION: u32 = 1;

pub fn json(report: &Report) -> String {
    let Report {
        run,
        subject,
        counts,
        ..
    } = report;
    let [started, completed] = report.times();
    let (version, suite) = (&run.ledger.version, env!("CARGO_PKG_VERSION"));
    let failed = run
        .trials
        .iter()
        .filter(|trial| matches!(trial.outcome, Outcome::Fail(_)));
    let document = json!({
        "format_version": FORMAT_VERSION,
        "aaep_version": version,
        "aaep_spec_version": version,
        "suite_version": suite,
        "conformance_level": subject.level,
        "endpoint": run.target,
        "started_at": started,
        "completed_at": completed,
        "duration_seconds": run.duration.as_millis() as f64 / 1000.0,
        "result": report.claim.word(),
        "verdict": if report.claim == Claim::Incomplete { "SKIPPED" } else { report.claim.word() },
        "reason": report.reason,
        "exit_code": verdict::exit(report.run) as u8,
        "statement": report.statement(),
        "pass_rate": (counts.pass_rate() * 10_000.0).round() / 10_000.0,
        "tests_run": run.trials.len(),
        "tests_passed": counts.passed,
        "tests_failed": counts.failed(),
        "tests_skipped": counts.not_tested + counts.not_applicable,
        "tests_not_testable": counts.not_tested,
        "metadata": {
            "suite": "agent-tck",
            "suite_version": suite,
            "aaep_spec_version": version,
            "target_kind": subject.role.name(),
            "transport": subject.transport,
            "implementation": subject.name,
            "notes": run.notes,
        },
        "failures": failed.map(|trial| entry(report, trial, true)).collect::<Value>(),
        "test_results": run.trials.iter().map(|trial| entry(report, trial, false)).collect::<Value>(),
        "requirements_without_tests": report.without_tests().map(|entry| json!({
            "id": entry.id,
            "level": entry.level,
            "section": entry.section,
            "summary": entry.summary,
            "reason": entry.reason,
        })).collect::<Value>(),
    });
    format!("{document:#}\n")
}

fn entry(report: &Report, trial: &TrialResult, with_evidence: bool) -> Value {
    let id = &trial.spec.requirement;
    let (status, failures) = (Status::of(&trial.outcome), trial.outcome.failures());
    let first = failures.first();
    let section = report.section(trial);
    let chapter = section.split('.').next().unwrap_or_default();
    let mut entry = json!({
        "test_id": id,
        "name": trial.spec.name,
        "category": area_of(id),
        "description": trial.spec.title,
        "status": status,
        "passed": status == Status::Pass,
        "severity": severity_of(trial),
        "message": first.map_or(remark(trial).into(), sentence),
        "expected": first.map(|failure| &failure.expected),
        "actual": first.map(|failure| &failure.got),
        "duration_ms": trial.duration.as_millis() as u64,
        "spec_reference": format!("Chapter {chapter} §{section}"),
        "known_failure": trial.known,
    });
    if with_evidence {
        entry["evidence"] = failures
            .iter()
            .enumerate()
            .map(|(nth, failure)| evidence(report, failure, report.mark(trial, nth)))
            .collect();
    }
    entry
}

fn evidence(report: &Report, failure: &Failure, mark: Option<&Mark>) -> Value {
    let messages = messages(failure).iter().map(|event| {
        let direction = if event.outgoing { "sent" } else { "received" };
        json!({"at_ms": event.at.as_millis() as u64, "direction": direction, "text": event.data})
    });
    let mut evidence = json!({
        "at": failure.at,
        "expected": failure.expected,
        "actual": failure.got,
        "replay": report.replay(failure),
        "messages": messages.collect::<Value>(),
        "marked_message": mark.map(|mark| mark.message),
    });
    if !failure.printed.is_empty() {
        evidence["printed"] = json!(failure.printed);
    }
    evidence
}
