//! Renders the summary that `cli::aaep` prints, with the most urgent part last, nearest the prompt.

use std::path::PathBuf;

use super::{Claim, Report, remark};
use crate::{
    engine::{
        Exit,
        text::{brief, printable, some_of},
        verdict::{self, Standing},
    },
    report::terminal::failure,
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
    let heading = format!(
        "AAEP level {} {} ({})",
        subject.level,
        subject.role.name(),
        subject.transport
    );
    let reason = report
        .reason
        .as_deref()
        .map_or(String::new(), |reason| format!(": {}", brief(reason)));
    lines.push(format!(
        "\n{}: {heading}{reason}{}",
        report.claim.word(),
        report.caveat()
    ));
    let rate = match counts.checked() {
        0 => "n/a".into(),
        _ => format!("{:.1}%", counts.pass_rate() * 100.0),
    };
    lines.push(format!(
        "{}; pass rate {rate}; {:.1} s",
        counts.sentence(),
        run.duration.as_secs_f64()
    ));
    match (report.claim, verdict::exit(report.run)) {
        (Claim::Fail, Exit::Passed) => {
            lines.push("The known-failures file lists what failed, so the exit code is 0.".into())
        }
        (Claim::Pass, Exit::Failed) => {
            lines.push("A warning blocks, or a known failure passes, so the exit code is 1.".into())
        }
        _ => {}
    }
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
