//! `junitreport.xml`. It has a `<failure>` or `<error>` exactly when the exit code is not 0.

use std::collections::BTreeMap;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::terminal;
use crate::engine::{
    Exit, RunResult, TrialResult,
    tally::{Row, Tally},
    text::{brief, printable, sentence},
    verdict::{self, Standing},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Form {
    /// With properties on each test case
    #[default]
    Full,
    /// Valid by junit-10.xsd of Jenkins xUnit; those properties are lines of system-out
    Strict,
}

pub fn render(run: &RunResult, form: Form) -> String {
    let tally = Tally::of(run);
    let mut suites = BTreeMap::new();
    for row in &tally.rows {
        for trial in &row.trials {
            let spec = &trial.spec;
            let suite = suites
                .entry((spec.level, &spec.transport))
                .or_insert_with(|| {
                    let name = format!("{}::{}", spec.level.slug(), spec.transport);
                    let mut suite = new_suite(run, &name);
                    suite.add_property(("level", spec.level.to_string().as_str()));
                    suite.add_property(("transport", printable(&spec.transport).as_str()));
                    suite
                });
            suite.set_time(suite.time.unwrap_or_default() + trial.duration);
            suite.add_test_case(case(run, row, trial, form));
        }
    }
    let mut report = Report::new("agent-tck");
    report.set_time(run.duration);
    report.add_test_suites(suites.into_values().chain(reasons(run)));
    // Serialising to memory has no way to fail.
    let text = report.to_string().unwrap_or_default();
    match form {
        Form::Full => text,
        // The root comes first, and quick-junit always gives it this. Each suite keeps its own.
        Form::Strict => text.replacen(&format!(" skipped=\"{}\"", report.skipped), "", 1),
    }
}

fn new_suite(run: &RunResult, name: &str) -> TestSuite {
    let mut suite = TestSuite::new(printable(name));
    suite
        .set_timestamp(run.started)
        .set_time(Default::default());
    suite.add_property(("target", printable(&run.target).as_str()));
    suite
}

/// A case for each reason against the run that none of its trials shows.
fn reasons(run: &RunResult) -> Option<TestSuite> {
    let mut suite = new_suite(run, "run");
    let reasons = verdict::reasons(run).into_iter();
    let reasons = reasons.filter(|reason| reason.verdict != Exit::Passed);
    for reason in reasons.filter(|reason| reason.name != verdict::KIT_ERRORS) {
        let (element, kind) = match reason.verdict {
            Exit::NoVerdict => (NonSuccessKind::Error, "no-verdict"),
            _ => (NonSuccessKind::Failure, "failed"),
        };
        let (mut status, text) = (TestCaseStatus::non_success(element), brief(&reason.text));
        status
            .set_type(kind)
            .set_message(&text)
            .set_description(&text);
        let mut case = TestCase::new(format!("run::{}", reason.name), status);
        case.set_classname("run").set_time(Default::default());
        suite.add_test_case(case);
    }
    (!suite.test_cases.is_empty()).then_some(suite)
}

fn case(run: &RunResult, row: &Row, trial: &TrialResult, form: Form) -> TestCase {
    let spec = &trial.spec;
    let mut case = TestCase::new(printable(&spec.name), status(run, row, trial));
    // Jenkins makes a package and a class of this, and takes every dot for a separator.
    let class = format!(
        "{}.{}.{}",
        spec.level.slug(),
        spec.transport,
        row.id.replace('.', "_")
    );
    case.set_classname(printable(&class))
        .set_time(trial.duration);
    let mut lines = Vec::new();
    for (name, value) in [("requirement", row.id), ("section", row.section)] {
        let value = printable(value);
        if form == Form::Strict {
            lines.push(format!("{name}: {value}"));
        } else {
            case.add_property((name, value.as_str()));
        }
    }
    let notes = trial.notes.iter();
    lines.extend(notes.map(|note| format!("note: {}", brief(note))));
    if !lines.is_empty() {
        case.set_system_out(lines.join("\n"));
    }
    case
}

fn status(run: &RunResult, row: &Row, trial: &TrialResult) -> TestCaseStatus {
    let standing = Standing::of(run, trial);
    let mut status = match standing.exit() {
        _ if standing == Standing::Passed => return TestCaseStatus::success(),
        Exit::NoVerdict => TestCaseStatus::non_success(NonSuccessKind::Error),
        Exit::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Exit::Passed => TestCaseStatus::skipped(),
    };
    let failure = trial
        .outcome
        .failures()
        .first()
        .map(sentence)
        .unwrap_or_default();
    let reason = brief(
        trial
            .known
            .as_deref()
            .or(trial.outcome.reason())
            .unwrap_or_default(),
    );
    let message = match standing {
        Standing::Failed => format!("{}: {failure}", printable(row.id)),
        Standing::Warned => format!("expected failure, {} unmet: {failure}", trial.spec.level),
        Standing::Known => format!("known failure ({reason}): {failure}"),
        Standing::Fixed => format!("passes now; remove it from the known failures ({reason})"),
        Standing::NotTestable => format!("not testable: {reason}"),
        Standing::NotApplicable => format!("not applicable: {reason}"),
        Standing::KitError | Standing::Passed => format!("kit error: {reason}"),
    };
    status.set_type(standing.slug()).set_message(message);
    // GitLab shows an element's text and ignores its message.
    if !matches!(standing, Standing::NotTestable | Standing::NotApplicable) {
        status.set_description(terminal::failure(run, trial, false));
    }
    status
}
