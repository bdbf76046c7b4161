//! Renders one file's result for `aap verify`. Only a finding, a warning or a refusal starts with
//! `line N`.

use super::{Audit, Checked, word};
use crate::{
    aap::{
        json,
        rules::{Rule, Violation, excerpt, ledger},
    },
    engine::{Exit, text::printable},
};

pub(crate) fn render(audit: &Audit, file: &Checked) -> String {
    let exit = audit.exit_for(file);
    let found = &file.found;
    let mut lines = vec![format!("{}: {}", printable(&file.name), word(exit))];
    if let Some(unreadable) = &found.unreadable {
        let place = unreadable.line.map(|line| format!("line {line}: "));
        let cause = printable(&unreadable.cause);
        lines.push(format!("  {}{cause}", place.unwrap_or_default()));
    }
    for (line, finding) in found.findings.listed() {
        for (index, violation) in finding.violations.iter().enumerate() {
            let lead = if index == 0 {
                format!("line {line}:")
            } else {
                "  and".into()
            };
            describe(&lead, violation, &mut lines);
        }
        lines.extend(finding.notes().iter().map(|note| detail("note", note)));
    }
    for (first, count) in found.findings.warnings() {
        describe(
            &format!("line {}: warning", first.line),
            &first.violation,
            &mut lines,
        );
        if count > 1 {
            lines.push(detail("note", &format!("the first of {count}")));
        }
    }
    if exit != Exit::NoVerdict {
        summarise(audit, file, &mut lines);
    }
    lines.join("\n") + "\n"
}

fn describe(lead: &str, violation: &Violation, lines: &mut Vec<String>) {
    let rule = violation.rule.requirement();
    let citation = format!("{} §{}, {}", ledger().title, rule.section, rule.level);
    lines.extend([
        format!("  {lead} {} {} ({citation})", rule.id, rule.summary),
        detail("at", &violation.at),
        detail("expected", &violation.expected),
        detail("actual", &violation.actual),
    ]);
}

fn detail(name: &str, value: &str) -> String {
    format!("    {name:9} {value}")
}

fn summarise(audit: &Audit, file: &Checked, lines: &mut Vec<String>) {
    let found = &file.found;
    let mut field = |name: &str, value: &str| lines.push(format!("  {name:9} {value}"));
    let (count, listed) = (found.findings.count(), found.findings.listed().count());
    if count > listed as u64 {
        field("findings", &format!("{count}, of which {listed} are shown"));
    } else if count > 0 {
        field("findings", &count.to_string());
    }
    field("actions", &found.actions.to_string());
    let anchored = audit.expectations.head.is_some();
    let state = match (file.is_linked(), count, anchored) {
        (false, ..) => "broken",
        (true, 1.., _) => "its hashes and links hold",
        (true, 0, true) => "intact, and ends at the expected head",
        (true, 0, false) => "intact (only --head can show a dropped tail or a full rewrite)",
    };
    field("chain", state);
    if let Some(session) = found
        .session
        .as_deref()
        .and_then(|id| json::content(id.as_bytes()))
    {
        field("session", &excerpt(session));
    }
    // The head of a broken chain is nothing to keep.
    if let Some(head) = found.head.filter(|_| file.is_linked()) {
        field("head", &head.to_string());
    }
    if audit.expectations.report.is_some() {
        let matches = found.findings.first(Rule::Report).is_none();
        let state = match (matches, file.is_linked(), anchored) {
            (false, ..) => "does not match the chain",
            (true, false, _) => "unproven, since the chain is broken",
            (true, true, true) => "unchanged",
            (true, true, false) => "matches the chain (without --head, both may be rewritten)",
        };
        field("report", state);
    }
    for note in &found.notes {
        field("note", note);
    }
}
