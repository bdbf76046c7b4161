//! Renders `aap-report.json`, for `aap verify`.

use serde_json::{Map, Value, json};

use super::{Audit, Checked, word};
use crate::{
    aap::{
        json::{content, unquote},
        rules::{Rule, Violation, ledger},
    },
    engine::{Outcome, Requirement, tally::Status},
};

/// Raised only by a change that would break a reader; new keys do not.
const FORMAT_VERSION: u32 = 1;

pub(crate) fn render(audit: &Audit) -> String {
    let report = json!({
        "format_version": FORMAT_VERSION,
        "kit_version": env!("CARGO_PKG_VERSION"),
        "specification": ledger().title,
        "started": audit.started.to_rfc3339(),
        "strict": audit.strict,
        "expected_head": audit.expectations.head.map(|head| head.to_string()),
        "verdict": word(audit.exit()),
        "files": Value::from_iter(audit.files.iter().map(|checked| file(audit, checked))),
    });
    format!("{report:#}\n")
}

fn file(audit: &Audit, file: &Checked) -> Value {
    let found = &file.found;
    let findings = found.findings.listed().map(|(line, finding)| {
        let violations = Value::from_iter(finding.violations.iter().map(violation));
        json!({"line": line, "breaches": violations, "notes": finding.notes()})
    });
    let warnings = found.findings.warnings().map(|(first, count)| {
        json!({"line": first.line, "count": count, "breach": violation(&first.violation)})
    });
    let unreadable = found.unreadable.as_ref();
    let session = found.session.as_ref().and_then(|id| content(id.as_bytes()));
    let statuses = ledger()
        .requirements
        .iter()
        .map(|entry| (entry.id.clone(), status(audit, file, entry)));
    json!({
        "file": file.name,
        "verdict": word(audit.exit_for(file)),
        "actions": found.actions,
        "chain_intact": unreadable.is_none().then(|| file.is_linked()),
        "session_id": session.map(|id| String::from_utf8_lossy(&unquote(id)).into_owned()),
        "head": found.head.filter(|_| file.is_linked()).map(|head| head.to_string()),
        "unreadable": unreadable.map(|why| json!({"line": why.line, "cause": why.cause})),
        "finding_count": found.findings.count(),
        "findings": Value::from_iter(findings),
        "warnings": Value::from_iter(warnings),
        "notes": found.notes,
        "per_requirement": Map::from_iter(statuses),
    })
}

fn violation(violation: &Violation) -> Value {
    json!({
        "requirement": violation.rule.id(),
        "at": violation.at,
        "expected": violation.expected,
        "actual": violation.actual,
    })
}

fn status(audit: &Audit, file: &Checked, entry: &Requirement) -> Value {
    let rule = Rule::ALL.iter().find(|rule| rule.id() == entry.id);
    let outcome = rule.map(|rule| audit.outcome(file, *rule));
    let status = outcome.as_ref().map_or(Status::NotTested, Status::of);
    let reason = (outcome.as_ref()).map_or(entry.reason.as_deref(), Outcome::reason);
    json!({
        "level": entry.level,
        "section": entry.section,
        "summary": entry.summary,
        "status": status,
        "reason": reason,
    })
}
