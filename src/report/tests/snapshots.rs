//! Each format, whole, for a run with one of everything.

use insta::assert_snapshot;

use super::*;
use crate::engine::{Failure, Outcome, sample};

fn written(name: &str) -> String {
    let written = Written::by(&sample::mixed());
    written.json();
    written.0[name].replace(env!("CARGO_PKG_VERSION"), "VERSION")
}

/// Without the style and the script, which are files of their own.
fn content(page: &str) -> String {
    let page = written(page);
    page[page.find("<body>").unwrap()..page.rfind("<script>").unwrap()].to_owned()
}

#[test]
fn files() {
    assert_snapshot!("compatibility_json", written(JSON));
    assert_snapshot!("junitreport_xml", written(JUNIT));
    assert_snapshot!("summary_md", written(MARKDOWN));
    assert_snapshot!("badge_svg", written(BADGE));
    assert_snapshot!("compatibility_html", content(OVERVIEW));
    assert_snapshot!("tck_report_html", content(TRIALS));
}

#[test]
fn terminal() {
    let paths = ["reports/compatibility.html".into()];
    assert_snapshot!(terminal::summary(&sample::mixed(), &paths, false));
}

#[test]
fn colour_adds_nothing_but_colour() {
    let [plain, mut painted] =
        [false, true].map(|colour| terminal::summary(&sample::mixed(), &[], colour));
    assert_ne!(plain, painted);
    for code in [0, 1, 2, 31, 32, 33] {
        painted = painted.replace(&format!("\x1b[{code}m"), "");
    }
    assert_eq!(plain, painted);
}

#[test]
fn failures_that_differ_are_each_told() {
    let got = |got: &str| Outcome::Fail(vec![Failure::new("error", "not found", got)]);
    let run = sample::run(vec![
        sample::trial("must::grpc::LIST-001::a", got("INTERNAL")),
        sample::trial("must::jsonrpc::LIST-001::a", got("a result")),
        sample::trial("must::jsonrpc::LIST-001::b", got("a result")),
    ]);
    let summary = terminal::summary(&run, &[], false);
    for once in [
        "INTERNAL",
        "a result",
        "also in   b\n",
        "newest first",
        "rerun",
    ] {
        assert_eq!(summary.matches(once).count(), 1, "{once} in {summary}");
    }
}

#[test]
fn one_failure_in_the_spelling_of_each_transport_is_told_once() {
    let on = |transport: &str, code: &str, answer: &str| {
        let failure = Failure::new(
            "response",
            format!("NotFound ({code})"),
            format!("success: {answer}"),
        );
        sample::trial(
            &format!("must::{transport}::LIST-001::a"),
            Outcome::Fail(vec![failure]),
        )
    };
    let run = sample::run(vec![
        on("jsonrpc", "-32001", r#"{"task":{"id":"a","n":1}}"#),
        on("grpc", "NOT_FOUND", r#"{"task":{"n":2,"id":"b"}}"#),
        on("http_json", "HTTP 404", r#"{"task":{}}"#),
    ]);
    let summary = terminal::summary(&run, &[], false);
    assert_eq!(summary.matches("NotFound").count(), 1, "{summary}");
    assert!(summary.contains("also on   grpc, http_json\n"), "{summary}");
}

#[test]
fn reasons_with_one_remedy_are_told_together() {
    let reasons = [
        "no turns; use --a",
        "no wait; use --a",
        "no wait; use --a",
        "no wait; use --b",
    ];
    let trial = |reason: &str| {
        sample::trial(
            "must::grpc::TURN-001::a",
            Outcome::NotTestable(reason.into()),
        )
    };
    let summary = terminal::summary(&sample::run(reasons.map(trial).to_vec()), &[], false);
    let expected = "  - no wait; use --a\n    3 trials of TURN-001, for this or a like reason\n  \
        - no wait; use --b\n    1 trial of TURN-001\n";
    assert!(summary.contains(expected), "{summary}");
}

#[test]
fn strict_junit_drops_what_the_schema_forbids_and_loses_no_fact() {
    let strict = junit::render(&sample::mixed(), junit::Form::Strict);
    let root = strict.lines().nth(1).unwrap();
    assert_eq!(
        root,
        r#"<testsuites name="agent-tck" tests="11" failures="4" errors="0" time="1.250">"#
    );
    let cases = |text: &str| {
        let suites = Report::deserialize_from_str(text).unwrap().test_suites;
        suites.into_iter().flat_map(|suite| suite.test_cases)
    };
    assert_eq!(cases(&strict).count(), 11);
    for (strict, full) in cases(&strict).zip(cases(&written(JUNIT))) {
        assert!(strict.properties.is_empty());
        assert_eq!((strict.name, strict.status), (full.name, full.status));
        let properties = full.properties.iter();
        let mut lines: Vec<_> = properties
            .map(|it| format!("{}: {}", it.name.as_str(), it.value.as_str()))
            .collect();
        lines.extend(full.system_out.map(|notes| notes.as_str().to_owned()));
        assert_eq!(strict.system_out.unwrap().as_str(), lines.join("\n"));
    }
}
