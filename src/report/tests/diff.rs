//! Comparing two reports.

use super::{
    super::diff::{Stored, compare},
    *,
};
use crate::engine::{
    Exit, Outcome,
    sample::{self, fail},
};

fn stored_run(run: &RunResult) -> Stored {
    Stored::parse(&Written::by(run).0[JSON]).unwrap()
}

fn stored(trials: &[(&str, Outcome)]) -> Stored {
    let trials = trials
        .iter()
        .map(|(name, outcome)| sample::trial(name, outcome.clone()));
    stored_run(&sample::run(trials.collect()))
}

#[test]
fn each_kind_of_change_is_told_apart() {
    let old = stored(&[
        ("must::grpc::LIST-001::a", Outcome::Pass),
        ("must::jsonrpc::LIST-001::a", fail()),
        ("must::grpc::LIST-002::a", fail()),
        ("must::grpc::TIME-001::a", fail()),
        ("must::grpc::TIME-001::b", Outcome::Pass),
    ]);
    let new = stored(&[
        ("must::grpc::LIST-001::a", fail()),
        ("must::jsonrpc::LIST-001::a", Outcome::Pass),
        (
            "must::grpc::LIST-002::a",
            Outcome::NotTestable("no task".into()),
        ),
        ("must::grpc::TIME-001::a", fail()),
        ("must::grpc::TIME-001::b", fail()),
        ("must::grpc::PUSH-001::a", Outcome::Pass),
    ]);
    let (text, exit) = compare(&old, &new, false).unwrap();
    insta::assert_snapshot!(text);
    assert_eq!(exit, Exit::Failed);
    let (text, exit) = compare(&new, &new, true).unwrap();
    assert!(text.ends_with("No requirement changed.\n") && exit == Exit::Passed);
}

#[test]
fn a_new_should_failure_blocks_only_when_strict() {
    let [old, new] =
        [Outcome::Pass, fail()].map(|outcome| stored(&[("should::grpc::CACHE-001::a", outcome)]));
    let exits = [false, true].map(|strict| compare(&old, &new, strict).unwrap().1);
    assert_eq!(exits, [Exit::Passed, Exit::Failed]);
}

#[test]
fn an_incomplete_run_is_not_an_improvement() {
    let cut = RunResult {
        incomplete: Some("interrupted".into()),
        ..sample::run(Vec::new())
    };
    let old = stored_run(&sample::mixed());
    assert_eq!(
        compare(&old, &stored_run(&cut), false).unwrap().1,
        Exit::NoVerdict
    );
}

#[test]
fn a_report_with_only_the_shared_keys_can_be_compared() {
    let with = |status: &str| {
        let entry = format!(
            r#"{{"level": "MUST", "status": "{status}", "transports": {{"grpc": "PASS"}}}}"#
        );
        Stored::parse(&format!(r#"{{"per_requirement": {{"A": {entry}}}}}"#)).unwrap()
    };
    assert_eq!(
        compare(&with("PASS"), &with("FAIL"), false).unwrap().1,
        Exit::Failed
    );
}

#[test]
fn other_files_are_refused() {
    let refusal = |text| Stored::parse(text).err().unwrap();
    assert!(refusal("<testsuites/>").contains("is not a compatibility.json"));
    assert!(refusal("{}").contains("per_requirement"));
    assert!(refusal(r#"{"format_version": 2}"#).contains("format version 2"));
}
