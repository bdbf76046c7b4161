//! On any run, the exit code and every report tell the same story.

use std::collections::BTreeMap;

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::engine::{Outcome, Reason, TrialResult, sample, verdict};

const REQUIREMENTS: [(&str, &str); 5] = [
    ("must", "LIST-001"),
    ("must", "TIME-001"),
    ("must", "NOT-IN-THE-LEDGER"),
    ("should", "CACHE-001"),
    ("may", "EXTRA-001"),
];
const TRANSPORTS: [&str; 3] = ["grpc", "jsonrpc", "agent_card"];

fn runs() -> impl Strategy<Value = RunResult> {
    let outcome = prop_oneof![
        12 => Just(Outcome::Pass),
        5 => Just(sample::fail()),
        4 => Just(Outcome::NotApplicable("not declared".into())),
        4 => Just(Outcome::NotTestable("no such state".into())),
        1 => Just(Outcome::KitError("our bug".into())),
    ];
    let trial = (
        0..REQUIREMENTS.len(),
        0..TRANSPORTS.len(),
        outcome,
        prop::bool::weighted(0.1),
    );
    let reasons = vec![
        Reason::to_fail("coverage", "coverage is too low"),
        Reason::for_no_verdict("messages", "no message was accepted"),
    ];
    let shape = (
        prop::collection::vec(trial, 0..12),
        any::<bool>(),
        prop::bool::weighted(0.1),
        prop_oneof![3 => Just(Vec::new()), 1 => prop::sample::subsequence(reasons, 1..=2)],
    );
    shape.prop_map(|(trials, strict, incomplete, reasons)| {
        let trials = trials
            .into_iter()
            .enumerate()
            .map(|(n, (id, on, outcome, known))| {
                let (level, id) = REQUIREMENTS[id];
                let known = known && matches!(outcome, Outcome::Pass | Outcome::Fail(_));
                let trial =
                    sample::trial(&format!("{level}::{}::{id}::t{n}", TRANSPORTS[on]), outcome);
                TrialResult {
                    known: known.then(|| "later".into()),
                    ..trial
                }
            });
        RunResult {
            strict,
            reasons,
            incomplete: incomplete.then(|| "interrupted".into()),
            ..sample::run(trials.collect())
        }
    })
}

/// The design's table of outcomes, restated: the JSON outcome and the JUnit element of a trial.
fn expected(run: &RunResult, trial: &TrialResult) -> (&'static str, &'static str) {
    let blocks = run.strict || trial.spec.name.starts_with("must");
    match trial.outcome {
        Outcome::Pass if trial.known.is_some() => ("fixed", "failure"),
        Outcome::Pass => ("passed", ""),
        Outcome::Fail(_) if trial.known.is_some() => ("known", "skipped"),
        Outcome::Fail(_) if blocks => ("failed", "failure"),
        Outcome::Fail(_) => ("warned", "skipped"),
        Outcome::NotApplicable(_) => ("not_applicable", "skipped"),
        Outcome::NotTestable(_) => ("not_testable", "skipped"),
        Outcome::KitError(_) => ("kit_error", "error"),
    }
}

/// The `data-result` of each element of a page that has one, by its ID.
fn results_in(page: &str) -> BTreeMap<&str, &str> {
    let rows = page.lines().filter_map(|line| {
        let (id, rest) = line
            .split_once(" id=\"")?
            .1
            .split_once("\" data-result=\"")?;
        Some((id, rest.split_once('"')?.0))
    });
    rows.collect()
}

fn check_trials(run: &RunResult, written: &Written) {
    let (json, junit) = (written.json(), written.junit());
    let suites = junit
        .test_suites
        .iter()
        .filter(|suite| &*suite.name != "run");
    let cases = suites.flat_map(|suite| &suite.test_cases);
    let cases: BTreeMap<&str, _> = cases
        .map(|case| (&*case.name, junit_kind(&case.status)))
        .collect();
    let page = results_in(&written.0[TRIALS]);
    let listed = json["trials"].as_array().unwrap();
    assert_eq!(
        [cases.len(), page.len(), listed.len()],
        [run.trials.len(); 3]
    );
    for (trial, listed) in run.trials.iter().zip(listed) {
        let (name, (outcome, element)) = (trial.spec.name.as_str(), expected(run, trial));
        assert_eq!(listed["outcome"], outcome);
        assert_eq!(cases[name], (element, outcome));
        assert_eq!(page[name], outcome);
    }
    for (outcome, number) in json["summary"]["trials"].as_object().unwrap() {
        assert_eq!(
            *number,
            page.values().filter(|shown| *shown == outcome).count()
        );
    }
    for (name, counts) in json["per_transport"].as_object().unwrap() {
        let among = |outcomes: &[&str]| {
            let own = listed.iter().filter(|trial| trial["transport"] == *name);
            own.filter(|trial| outcomes.contains(&trial["outcome"].as_str().unwrap()))
                .count()
        };
        let passed = among(&["passed", "fixed"]);
        let failed = among(&["failed", "warned", "known"]);
        let skipped = among(&["not_applicable", "not_testable", "kit_error"]);
        let stated = ["passed", "failed", "skipped", "total"].map(|key| counts[key].clone());
        assert_eq!(stated, [passed, failed, skipped, passed + failed + skipped]);
    }
}

fn check_requirements(run: &RunResult, written: &Written) {
    let (json, overview) = (written.json(), &written.0[OVERVIEW]);
    let (requirements, page) = (
        json["per_requirement"].as_object().unwrap(),
        results_in(overview),
    );
    assert_eq!(requirements.len(), page.len());
    for (id, entry) in requirements {
        let own = run
            .trials
            .iter()
            .filter(|trial| trial.spec.requirement == *id);
        let outcomes: Vec<&Outcome> = own.clone().map(|trial| &trial.outcome).collect();
        let inapplicable = |outcome: &&Outcome| matches!(outcome, Outcome::NotApplicable(_));
        let (status, shown) = if outcomes.contains(&&sample::fail()) {
            let standings = own.map(|trial| expected(run, trial).0).collect::<Vec<_>>();
            let mut by_urgency = ["failed", "warned", "known"].into_iter();
            (
                "FAIL",
                by_urgency.find(|it| standings.contains(it)).unwrap(),
            )
        } else if outcomes.contains(&&Outcome::Pass) {
            ("PASS", "passed")
        } else if !outcomes.is_empty() && outcomes.iter().all(inapplicable) {
            ("SKIPPED", "skipped")
        } else {
            ("NOT TESTED", "not_tested")
        };
        assert_eq!(
            (entry["status"].as_str().unwrap(), page[id.as_str()]),
            (status, shown)
        );
        let transports = entry["transports"].as_object().unwrap();
        assert_eq!(transports.values().any(|on| on == "FAIL"), status == "FAIL");
        assert_eq!(entry["errors"][0].is_string(), status == "FAIL");
    }
    for level in ["MUST", "SHOULD", "MAY"] {
        let [passed, failed, untested, skipped] =
            ["PASS", "FAIL", "NOT TESTED", "SKIPPED"].map(|status| {
                let all = requirements.values();
                all.filter(|entry| entry["level"] == level && entry["status"] == status)
                    .count()
            });
        let stated = ["passed", "failed", "not_tested", "skipped"]
            .map(|key| json["summary"]["requirements"][level][key].clone());
        assert_eq!(stated, [passed, failed, untested, skipped]);
        let share = |part: usize, whole: usize| match whole {
            0 => "n/a".to_owned(),
            _ => format!("{:.1}%", 100.0 * part as f64 / whole as f64),
        };
        let compatibility = share(passed, passed + failed);
        let coverage = share(passed + failed, passed + failed + untested);
        let key = level.to_lowercase();
        assert_eq!(
            json["summary"][format!("{key}_compatibility")],
            compatibility
        );
        assert_eq!(json["summary"][format!("{key}_coverage")], coverage);
        let panel = overview.split_once(&format!("<h3>{level}</h3>")).unwrap().1;
        let panel = panel.split("<h3>").next().unwrap();
        assert!(panel.contains(&format!(
            "<b>{compatibility}</b> compatible at <b>{coverage}</b>"
        )));
        assert!(panel.replace(" unmet,", " failed,").contains(&format!(
            ">{passed} passed, {failed} failed, {untested} not tested, {skipped} not"
        )));
    }
}

fn check_verdict(run: &RunResult, written: &Written) {
    let (json, junit) = (written.json(), written.junit());
    let code = if junit.errors > 0 {
        2
    } else {
        u8::from(junit.failures > 0)
    };
    assert_eq!(verdict::exit(run) as u8, code);
    assert_eq!(json["summary"]["exit_code"], code);
    assert!(code == 2 || (run.incomplete.is_none() && !run.trials.is_empty()));
    let word = match code {
        0 if json["summary"]["overall_compatibility"] == "n/a" => "NOTHING TESTED",
        0 => "PASSED",
        1 => "FAILED",
        _ => "NO VERDICT",
    };
    for page in [OVERVIEW, TRIALS] {
        assert!(written.0[page].contains(&format!("id=\"verdict\">{word}<")));
    }
    assert!(written.0[MARKDOWN].contains(&format!("**{word}**")));
    assert!(terminal::summary(run, &[], false).contains(&format!("\n{word}: ")));
    for (at, reason) in run.reasons.iter().enumerate() {
        assert!(code >= reason.verdict as u8);
        assert_eq!(json["summary"]["reasons"][at]["name"], reason.name);
        assert!(terminal::summary(run, &[], false).contains(&reason.text));
        for name in [OVERVIEW, TRIALS, MARKDOWN, crate::report::JUNIT] {
            assert!(written.0[name].contains(&reason.text), "{name}");
        }
    }
    let is_clean = code == 0 && json["summary"]["must_compatibility"] == "100.0%";
    assert_eq!(
        written.0[BADGE].contains("<title>Demo 1.0: MUST 100.0%"),
        is_clean
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_report_agrees_on_every_count(run in runs()) {
        let written = Written::by(&run);
        check_trials(&run, &written);
        check_requirements(&run, &written);
        check_verdict(&run, &written);
    }
}
