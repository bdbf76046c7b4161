//! Renders the summary that `cli::aaep` prints, with the most urgent part last, nearest the prompt.

use std::path::PathBuf;

use super::{Claim, Report, remark};
use crate::{
    engine::{
        Exit,
        text::{brief, printable, some_of},
        verdict::{self, Standing},
    },
    report::terminal::{failure, last_printed},
};

pub fn summary(report: &Report, paths: &[PathBuf], colour: bool) -> String {
    let Report {
        run,
        subject,
        counts,
        ..
    } = report;
    let mut lines = Vec::new();
    lines.extend(
        run.notes
            .iter()
            .map(|note| format!("Note: {}", brief(note))),
    );
    let mut gaps: Vec<(&str, Vec<&str>)> = Vec::new();
    for trial in Standing::NotTestable.trials(run) {
        match gaps.iter_mut().find(|(why, _)| *why == remark(trial)) {
            Some((_, ids)) => ids.push(&trial.spec.requirement),
            None => gaps.push((remark(trial), vec![&trial.spec.requirement])),
        }
    }
    if !gaps.is_empty() {
        lines.push("\nNot tested".into());
    }
    lines.extend(
        gaps.iter()
            .map(|(why, ids)| format!("  - {}\n    {}", brief(why), some_of(ids, 6))),
    );
    for standing in [
        Standing::Known,
        Standing::Warned,
        Standing::Fixed,
        Standing::Failed,
        Standing::KitError,
    ] {
        lines.extend(
            standing
                .trials(run)
                .map(|trial| format!("\n{}", failure(run, trial, colour).trim_end())),
        );
    }
    lines.extend(last_printed(run));
    let heading = format!(
        "AAEP level {} {} ({})",
        subject.level,
        subject.role.name(),
        subject.transport
    );
    let reason = report.reason.as_deref().map(brief).unwrap_or_default();
    // The first word follows the exit code.
    lines.push(match (verdict::exit(run), report.claim) {
        (Exit::Passed, Claim::Pass) => format!("\nPASS: {heading}{}", report.caveat()),
        (Exit::Passed, Claim::Fail) => {
            format!("\nPASS apart from known failures: {heading}; they keep it from conforming")
        }
        (Exit::Passed, Claim::Incomplete) => {
            format!("\nPASS as far as tested: {heading}; the level is not shown: {reason}")
        }
        (_, claim) => format!("\n{}: {heading}: {reason}", claim.word()),
    });
    let rate = match counts.checked() {
        0 => "n/a".into(),
        _ => format!("{:.1}%", counts.pass_rate() * 100.0),
    };
    lines.push(format!(
        "{}; pass rate {rate}; {:.1} s",
        counts.sentence(),
        run.duration.as_secs_f64()
    ));
    if !paths.is_empty() {
        lines.push("\nReports".into());
    }
    lines.extend(
        paths
            .iter()
            .map(|path| format!("  {}", printable(&path.to_string_lossy()))),
    );
    lines.join("\n") + "\n"
}
