//! Renders `conformance-report.html` for `cli::aaep`: no script, and fit for a screen reader.

use askama::Template;

use super::{Counts, Report, remark, severity_of};
use crate::{
    aaep::rule::{area_of, conformance_level_of},
    engine::{Failure, Outcome, Requirement, TrialResult, text::printable},
    report::replay,
};

#[derive(Template)]
#[template(path = "conformance.html")]
struct Page<'a> {
    report: &'a Report<'a>,
    started: String,
    pass_rate: String,
    categories: Vec<Category<'a>>,
    untestable: Vec<&'a Requirement>,
}

struct Category<'a> {
    id: &'a str,
    title: String,
    counts: Counts,
    tests: Vec<Test<'a>>,
}

struct Test<'a> {
    trial: &'a TrialResult,
    /// Its outcome in words, and the class that colours it.
    status: (&'static str, &'static str),
    section: &'a str,
    link: String,
    remark: String,
    failures: Vec<Shown>,
}

struct Shown {
    at: String,
    expected: String,
    got: String,
    replay: Option<String>,
    /// When, which way, and the text.
    messages: Vec<(String, &'static str, String)>,
}

fn title(area: &str) -> &'static str {
    match area {
        "ENV" => "Envelope",
        "LANG" => "Language",
        "LIFE" => "Session lifecycle",
        "STATE" => "State and progress",
        "TOOL" => "Tool calls",
        "STREAM" => "Streamed output",
        "ASK" => "Requests to the user",
        "SAFETY" => "Safety",
        "WIRE" => "Transport",
        "CONF" => "Confirmations",
        "REPLY" => "Checking replies",
        "CLAR" => "Clarifications",
        "HS" => "Handshake",
        "CAP" => "Capabilities",
        "RATE" => "Rate and coalescing",
        "FILTER" => "Filters",
        "RENEG" => "Renegotiation",
        "CLOSE" => "Closing",
        "MULTI" => "Several subscriptions",
        "SIG" => "Manifest and signature",
        _ => "Subscriber",
    }
}

pub fn html(report: &Report) -> String {
    let Report { run, counts, .. } = report;
    let category = |trial: &TrialResult| trial.spec.requirement.rfind('-').unwrap_or_default();
    let same = |one: &TrialResult, other: &TrialResult| {
        one.spec.requirement[..category(one)] == other.spec.requirement[..category(other)]
    };
    let categories = run.trials.chunk_by(same).map(|trials| {
        let id = &trials[0].spec.requirement;
        Category {
            id: &id[..category(&trials[0])],
            title: format!("Level {}: {}", conformance_level_of(id), title(area_of(id))),
            counts: Counts::of(trials),
            tests: trials.iter().map(|trial| test(report, trial)).collect(),
        }
    });
    let [started, _] = report.times();
    let page = Page {
        report,
        started,
        pass_rate: match counts.checked() {
            0 => "n/a".into(),
            checked => format!(
                "{:.1}% of the {checked} tests that could be checked",
                counts.pass_rate() * 100.0
            ),
        },
        categories: categories.collect(),
        untestable: report.without_tests().collect(),
    };
    // Writing to memory has no way to fail.
    page.render().unwrap_or_default()
}

fn test<'a>(report: &'a Report, trial: &'a TrialResult) -> Test<'a> {
    let ledger = &report.run.ledger;
    let section = ledger
        .get(&trial.spec.requirement)
        .map_or("", |requirement| &requirement.section);
    let status = match trial.outcome {
        Outcome::Pass => ("Passed", "pass"),
        Outcome::Fail(_) if severity_of(trial) == "error" => ("Error", "fail"),
        Outcome::Fail(_) => ("Warning", "warn"),
        Outcome::NotApplicable(_) => ("Not applicable", "skip"),
        Outcome::NotTestable(_) | Outcome::KitError(_) => ("Not tested", "warn"),
    };
    let failures = trial.outcome.failures().iter();
    Test {
        trial,
        status,
        section,
        link: ledger.link(section).unwrap_or_default(),
        remark: printable(remark(trial)),
        failures: failures.map(|failure| shown(report, failure)).collect(),
    }
}

fn shown(report: &Report, failure: &Failure) -> Shown {
    let exchange = failure.exchange.as_deref();
    let messages = exchange
        .into_iter()
        .flat_map(|exchange| &exchange.events)
        .map(|event| {
            let direction = if event.outgoing { "Sent" } else { "Received" };
            (
                format!("{:.3}", event.at.as_secs_f64()),
                direction,
                printable(&event.data),
            )
        });
    Shown {
        at: printable(&failure.at),
        expected: printable(&failure.expected),
        got: printable(&failure.got),
        replay: exchange.and_then(|exchange| replay::command_in(report.run, exchange)),
        messages: messages.collect(),
    }
}
