//! Renders the summary that the CLI prints. The most urgent part comes last, nearest the prompt.

use std::{path::PathBuf, slice};

use super::{
    findings::{self, Broken, Finding},
    gaps,
    headline::Headline,
    replay::{self, Advice},
    table,
};
use crate::engine::{
    Exit, RunResult, TrialResult,
    tally::Tally,
    text::{brief, count, printable},
    verdict::Standing,
};

/// More distinct failures of one requirement than this would bury the next requirement.
const FINDINGS_SHOWN: usize = 3;
const REASONS_SHOWN: usize = 8;
/// A longer command is no longer something to copy from a terminal.
const LONGEST_REPLAY: usize = 4000;

pub fn summary(run: &RunResult, reports: &[PathBuf], colour: bool) -> String {
    let tally = Tally::of(run);
    let broken = findings::broken(run, &tally);
    let with = |standing| broken.iter().filter(move |one| one.standing == standing);
    let mut page = Page {
        run,
        colour,
        text: String::new(),
    };
    page.notes();
    page.not_tested(&tally);
    page.known(with(Standing::Known).collect());
    for one in with(Standing::Warned).chain(with(Standing::Failed)) {
        page.line("");
        page.requirement(one.standing, one.row.id, &one.findings);
    }
    page.fixed();
    page.reasons(
        "Kit errors, which are no fault of the target",
        Standing::KitError,
    );
    page.left_behind();
    last_printed(run).into_iter().for_each(|it| page.line(it));
    page.table(&tally);
    page.verdict(&tally);
    page.reports(reports);
    page.text
}

/// The end of the agent's output under a title, if the result has it.
pub fn last_printed(run: &RunResult) -> Option<String> {
    let lines = run.last_printed.iter().map(|it| format!("\n  | {it}"));
    let lines: String = lines.collect();
    (!lines.is_empty()).then(|| format!("\nThe agent's output ends{lines}"))
}

/// One trial that did not simply pass, in full.
pub fn failure(run: &RunResult, trial: &TrialResult, colour: bool) -> String {
    let mut page = Page {
        run,
        colour,
        text: String::new(),
    };
    let standing = Standing::of(run, trial);
    let findings = findings::distinct(slice::from_ref(&trial));
    if findings.is_empty() {
        page.heading(standing, trial);
        page.rule(trial);
        page.field("reason", trial.outcome.reason().map(brief));
        page.field("known", trial.known.as_deref().map(brief));
    } else {
        page.requirement(standing, &trial.spec.requirement, &findings);
    }
    page.text
}

/// The failures of one requirement, as the summary has them, without colour.
pub(super) fn requirement(run: &RunResult, broken: &Broken) -> String {
    let mut page = Page {
        run,
        colour: false,
        text: String::new(),
    };
    page.requirement(broken.standing, broken.row.id, &broken.findings);
    page.text
}

/// Select Graphic Rendition parameters.
#[derive(Clone, Copy)]
enum Style {
    Bold = 1,
    Dim = 2,
    Red = 31,
    Green = 32,
    Yellow = 33,
}

struct Page<'a> {
    run: &'a RunResult,
    colour: bool,
    text: String,
}

impl Page<'_> {
    fn paint(&self, style: Style, text: &str) -> String {
        if self.colour {
            format!("\x1b[{}m{text}\x1b[0m", style as u8)
        } else {
            text.to_owned()
        }
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text.push_str(line.as_ref().trim_end());
        self.text.push('\n');
    }

    fn title(&mut self, title: &str) {
        self.line(format!("\n{}", self.paint(Style::Bold, title)));
    }

    fn field(&mut self, name: &str, value: impl Into<Option<String>>) {
        if let Some(value) = value.into().filter(|value| !value.is_empty()) {
            self.line(format!(
                "  {} {value}",
                self.paint(Style::Dim, &format!("{name:9}"))
            ));
        }
    }

    fn heading(&mut self, standing: Standing, trial: &TrialResult) {
        let (style, word) = match standing {
            Standing::KitError => (Style::Red, "ERROR"),
            Standing::Failed => (Style::Red, "FAIL"),
            Standing::Fixed => (Style::Red, "FIXED"),
            Standing::Warned => (Style::Yellow, "WARN"),
            Standing::Known => (Style::Yellow, "KNOWN"),
            Standing::NotTestable => (Style::Yellow, "NOT TESTED"),
            Standing::Passed => (Style::Green, "PASS"),
            Standing::NotApplicable => (Style::Dim, "SKIPPED"),
        };
        let name = self.paint(Style::Bold, &printable(&trial.spec.name));
        self.line(format!("{} {name}", self.paint(style, word)));
    }

    fn rule(&mut self, trial: &TrialResult) {
        let spec = &trial.spec;
        let requirement = self.run.ledger.get(&spec.requirement);
        let summary = requirement.map_or(&spec.title, |known| &known.summary);
        let citation = findings::citation(self.run, &spec.requirement, spec.level);
        let summary = summary.trim().trim_end_matches('.');
        self.line(printable(&format!("  {summary} ({citation})")));
    }

    fn requirement(&mut self, standing: Standing, id: &str, findings: &[Finding]) {
        let (shown, hidden) = findings.split_at(findings.len().min(FINDINGS_SHOWN));
        let mut previous = None;
        for finding in shown {
            let trial = finding.trial;
            if previous == Some(&trial.spec.name) {
                self.line(format!("  {}", self.paint(Style::Dim, "and")));
            } else {
                self.heading(standing, trial);
            }
            if previous.replace(&trial.spec.name).is_none() {
                self.rule(trial);
            }
            self.finding(finding);
        }
        if !hidden.is_empty() {
            let more = count(hidden.len(), "other failure");
            self.field("and", format!("{more} of this requirement, in the reports"));
        }
        self.field("rerun", findings::rerun(self.run, id, shown));
    }

    fn finding(&mut self, finding: &Finding) {
        let failure = finding.failure;
        self.field("also on", finding.also_on());
        self.field("also in", finding.also_in());
        self.field("known", finding.trial.known.as_deref().map(brief));
        self.field("seen in", failure.seen_in.as_deref().map(brief));
        self.field("at", brief(&failure.at));
        self.field("expected", brief(&failure.expected));
        self.field("got", brief(&failure.got));
        self.field("note", failure.note.as_deref().map(brief));
        for (number, line) in failure.printed.iter().enumerate() {
            let name = if number == 0 { "printed" } else { "" };
            self.field(name, format!("| {line}"));
        }
        let replay = replay::advice(self.run, failure).map(|advice| match advice {
            Advice::Command(command) if command.len() > LONGEST_REPLAY => {
                format!("too long to print; it is in {}", super::JSON)
            }
            Advice::Command(text) | Advice::Words(text) => text,
        });
        self.field("replay", replay);
    }

    fn notes(&mut self) {
        if !self.run.notes.is_empty() {
            self.title("Notes");
        }
        for note in &self.run.notes {
            self.line(format!("  - {}", brief(note)));
        }
    }

    fn left_behind(&mut self) {
        const LISTED: usize = 20;
        let all = &self.run.left_behind;
        if !all.is_empty() {
            self.title("Left behind, since it could not be cleaned up");
        }
        for leftover in all.iter().take(LISTED) {
            self.line(format!("  - {}", brief(&leftover.to_string())));
        }
        if all.len() > LISTED {
            let more = all.len() - LISTED;
            self.line(format!("  - and {more} more; {} has all", super::JSON));
        }
    }

    fn not_tested(&mut self, tally: &Tally) {
        let titled = self.reasons("Not tested", Standing::NotTestable);
        let others = gaps::without_trials(self.run, tally);
        if !titled && !others.is_empty() {
            self.title("Not tested");
        }
        for sentence in others {
            self.line(format!("  - {sentence}"));
        }
    }

    /// Tells whether there were any.
    fn reasons(&mut self, title: &str, standing: Standing) -> bool {
        let gaps = gaps::grouped(self.run, standing);
        let (shown, hidden) = gaps.split_at(gaps.len().min(REASONS_SHOWN));
        if !shown.is_empty() {
            self.title(title);
        }
        for gap in shown {
            self.line(format!("  - {}", brief(gap.reason)));
            self.line(format!("    {}", self.paint(Style::Dim, &gap.extent())));
        }
        if !hidden.is_empty() {
            let trials = count(hidden.iter().map(|gap| gap.trials).sum(), "trial");
            self.line(format!(
                "  - {trials} for other reasons, which the reports give"
            ));
        }
        !shown.is_empty()
    }

    fn known(&mut self, known: Vec<&Broken>) {
        if !known.is_empty() {
            self.title("Known failures, which do not block");
        }
        for one in known {
            let reason = one
                .findings
                .iter()
                .find_map(|found| found.trial.known.as_deref());
            let place = printable(&format!("{} on {}", one.row.id, one.transports.join(", ")));
            self.line(format!(
                "  - {place}: {}",
                brief(reason.unwrap_or_default())
            ));
        }
    }

    fn fixed(&mut self) {
        let run = self.run;
        let fixed: Vec<&TrialResult> = Standing::Fixed.trials(run).collect();
        if fixed.is_empty() {
            return;
        }
        self.line("");
        for trial in fixed {
            self.heading(Standing::Fixed, trial);
            self.field("known", trial.known.as_deref().map(brief));
        }
        self.line("  Remove what passes now from the known-failures file, or let --write-known-failures do it.");
    }

    fn table(&mut self, tally: &Tally) {
        let rows = table::levels_by_transport(tally);
        let mut widths = Vec::new();
        for row in &rows {
            widths.resize(row.len(), 0);
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = cell.text.chars().count().max(*width);
            }
        }
        self.line("");
        for (index, row) in rows.iter().enumerate() {
            let cells = row
                .iter()
                .zip(&widths)
                .enumerate()
                .map(|(column, (cell, width))| {
                    let text = &cell.text;
                    let text = if column == 0 {
                        format!("{text:width$}")
                    } else {
                        format!("{text:>width$}")
                    };
                    match (index, cell.has_failure) {
                        (0, _) => self.paint(Style::Bold, &text),
                        (_, true) => self.paint(Style::Red, &text),
                        (_, false) => text,
                    }
                });
            self.line(cells.collect::<Vec<_>>().join("  "));
        }
    }

    fn verdict(&mut self, tally: &Tally) {
        let headline = Headline::of(self.run, tally);
        let style = match headline.exit {
            Exit::Failed => Style::Red,
            _ if headline.is_green => Style::Green,
            _ => Style::Yellow,
        };
        let word = self.paint(Style::Bold, &self.paint(style, headline.word));
        self.line(format!("\n{word}: {}", headline.detail));
        self.line(headline.coverage);
        self.line(headline.effort);
    }

    fn reports(&mut self, reports: &[PathBuf]) {
        if !reports.is_empty() {
            self.title("Reports");
        }
        for path in reports {
            self.line(format!("  {}", printable(&path.to_string_lossy())));
        }
    }
}
