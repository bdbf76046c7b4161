//! Renders `conformance-report.html` for `cli::aaep`: no script, and fit for a screen reader.

use std::{ops::Range, time::Duration};

use askama::Template;

use super::{Counts, Report, messages, remark, severity_of};
use crate::{
    aaep::{
        rule::{area_of, conformance_level_of},
        validate::span,
    },
    engine::{Exchange, Failure, Outcome, Requirement, TrialResult, sort_by_key, text::printable},
};

#[derive(Template)]
#[template(path = "conformance.html")]
struct Page<'a> {
    report: &'a Report<'a>,
    started: String,
    pass_rate: String,
    /// Errors, then warnings.
    failed: Vec<&'a TrialResult>,
    categories: Vec<Category<'a>>,
    untestable: Vec<&'a Requirement>,
}

struct Category<'a> {
    id: &'a str,
    title: String,
    counts: Counts,
    trials: &'a [TrialResult],
}

/// A message that shows a failure.
struct Row {
    seconds: f64,
    outgoing: bool,
    /// The text before the mark, within it and after it.
    text: [String; 3],
    marked: bool,
}

impl Row {
    fn new(at: Duration, outgoing: bool, text: &str, mark: Option<Range<usize>>) -> Self {
        let place = mark.clone().unwrap_or_default();
        let parts = [0..place.start, place.clone(), place.end..text.len()];
        Self {
            seconds: at.as_secs_f64(),
            outgoing,
            text: parts.map(|part| printable(text.get(part).unwrap_or_default())),
            marked: mark.is_some(),
        }
    }
}

impl Page<'_> {
    /// The messages of a trial's `nth` failure. The mark is on the field at fault or, if the
    /// message has no such field, on all of it.
    fn rows(&self, trial: &TrialResult, nth: &usize) -> Vec<Row> {
        let failure = &trial.outcome.failures()[*nth];
        if let Some(call) = failure.exchange.as_ref().filter(|it| it.events.is_empty()) {
            return call_rows(call, failure);
        }
        let mark = self.report.mark(trial, *nth);
        let rows = messages(failure).iter().enumerate().map(|(at, message)| {
            let (text, mark) = (&message.data, mark.filter(|mark| mark.message == at));
            let place = mark.map(|mark| span(text.as_bytes(), &mark.path).unwrap_or(0..text.len()));
            Row::new(message.at, message.outgoing, text, place)
        });
        rows.collect()
    }
}

/// An HTTP call that shows a failure by itself. The mark is on its answer, if it has one.
fn call_rows(call: &Exchange, failure: &Failure) -> Vec<Row> {
    let request = &call.request;
    let sent = format!("{} {} {}", request.method, request.url, request.body);
    let Some(response) = &call.response else {
        return vec![Row::new(Duration::ZERO, true, &sent, Some(0..sent.len()))];
    };
    let media = response.headers.get("content-type");
    let media = media.map_or(String::new(), |media| format!(" ({media})"));
    let head = format!("HTTP {}{media} ", response.status);
    let field = failure.at.strip_prefix("manifest.");
    let place = match field.and_then(|path| span(response.body.as_bytes(), path)) {
        Some(place) => head.len() + place.start..head.len() + place.end,
        None => 0..head.len() - 1,
    };
    vec![
        Row::new(Duration::ZERO, true, &sent, None),
        Row::new(call.duration, false, &(head + &response.body), Some(place)),
    ]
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
    let same = |one: &TrialResult, other: &TrialResult| category(one) == category(other);
    let categories = run.trials.chunk_by(same).map(|trials| {
        let id = category(&trials[0]);
        Category {
            id,
            title: format!("Level {}: {}", conformance_level_of(id), title(area_of(id))),
            counts: Counts::of(trials),
            trials,
        }
    });
    let [started, _] = report.times();
    let failed = run
        .trials
        .iter()
        .filter(|it| !it.outcome.failures().is_empty());
    let mut failed = Vec::from_iter(failed);
    sort_by_key(&mut failed, |trial| severity_of(trial) != "error");
    let page = Page {
        failed,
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

/// The `L2-CONF` of `L2-CONF-001`.
fn category(trial: &TrialResult) -> &str {
    let id = &trial.spec.requirement;
    &id[..id.rfind('-').unwrap_or_default()]
}

/// Its outcome in words, and the class that colours it.
fn status(trial: &TrialResult) -> (&'static str, &'static str) {
    match trial.outcome {
        Outcome::Pass => ("Passed", "pass"),
        Outcome::Fail(_) if severity_of(trial) == "error" => ("Error", "fail"),
        Outcome::Fail(_) => ("Warning", "warn"),
        Outcome::NotApplicable(_) => ("Not applicable", "skip"),
        Outcome::NotTestable(_) | Outcome::KitError(_) => ("Not tested", "warn"),
    }
}
