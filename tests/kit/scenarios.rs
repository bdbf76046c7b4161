//! Users' own scenarios, and the commands around scenarios and requirements.

use serde_json::Value;

use crate::support::{Kit, Run, Server};

const PASSING: &str = include_str!("scenarios/passing.acts.yaml");
const FAILING: &str = include_str!("scenarios/failing.acts.yaml");

/// Runs the tests of one file, and none of the kit's own. Gives each test's ID and name.
fn run(file: &str, agent: &Server) -> (Run, Vec<(String, String)>) {
    let document: Value = serde_saphyr::from_str(file).unwrap();
    let tests = document["suites"][0]["tests"].as_array().unwrap().iter();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let tests: Vec<_> = tests
        .map(|test| (text(&test["id"]), text(&test["name"])))
        .collect();
    let kit = Kit::new()
        .file("mine/a.acts.yaml", file)
        .against(agent)
        .env("SCENARIO_GREETING", "hello");
    (
        kit.args(["--scenarios", "mine"])
            .args(tests.iter().map(|(id, _)| id))
            .run(),
        tests,
    )
}

#[test]
fn every_kind_of_step_passes_on_a_correct_agent() {
    let (run, tests) = run(PASSING, &Server::reference(&[]));
    run.exits(0);
    let report = run.report();
    for (id, _) in tests {
        let transports = report["per_requirement"][&id]["transports"]
            .as_object()
            .unwrap();
        assert!(
            !transports.is_empty() && transports.values().all(|status| status == "PASS"),
            "{id}\n{}",
            run.output()
        );
    }
}

#[test]
fn every_expectation_can_fail_and_says_why() {
    let (run, tests) = run(FAILING, &Server::reference(&[]));
    run.exits(1);
    let report = run.report();
    for (id, words) in tests {
        let status = id
            .split('-')
            .next()
            .unwrap()
            .replace("UNTESTED", "NOT TESTED");
        assert_eq!(run.status(&id), status, "{id}\n{}", run.output());
        let trials = report["trials"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|trial| trial["requirement"] == *id);
        let said: Vec<String> = trials
            .map(|trial| format!("{}{}", trial["failures"], trial["reason"]))
            .collect();
        assert!(
            !said.is_empty() && said.iter().all(|said| said.contains(&words)),
            "{id}: {said:?}"
        );
    }
}

#[test]
fn an_optional_operation_is_not_asked_of_an_agent_without_it() {
    let (run, _) = run(PASSING, &Server::reference(&["--variant", "no-streaming"]));
    run.exits(1);
    // A raw step's method is not known to the kit, so that test needs a precondition of its own.
    assert_eq!(run.failed(), ["PASS-RAW"]);
    assert_eq!(run.status("PASS-STREAM"), "SKIPPED");
}

#[test]
fn a_faulty_file_stops_the_run_before_any_trial() {
    let faulty = PASSING.replacen("operation: get_task", "operation: get_tsak", 1);
    let run = Kit::new()
        .file("mine/a.acts.yaml", faulty)
        .args(["--scenarios", "mine"])
        .run();
    run.exits(2)
        .says("mine/a.acts.yaml:")
        .says("did you mean `get_task`?");
    run.then()
        .args(["lint", "mine"])
        .run()
        .exits(1)
        .says("did you mean `get_task`?");
}

#[test]
fn lint_counts_tests_and_warnings() {
    let run = Kit::new()
        .file("a.acts.yaml", FAILING)
        .args(["lint", "a.acts.yaml"])
        .run();
    run.exits(0)
        .says("0 errors, 1 warning; the kit cannot run 1 of the tests");
    run.then().args(["lint", "--strict", "."]).run().exits(1);
    run.then()
        .args(["lint", "nowhere"])
        .run()
        .exits(2)
        .says("nowhere");
}

#[test]
fn schema_prints_a_json_schema() {
    let run = Kit::new().args(["schema"]).run();
    assert!(jsonschema::meta::is_valid(
        &serde_json::from_str(&run.exits(0).stdout).unwrap()
    ));
}

#[test]
fn explain_finds_a_requirement_however_it_is_typed() {
    let explain = |id: &str| Kit::new().args(["explain", id]).run();
    let run = explain("core-list-003");
    run.exits(0)
        .says("CORE-LIST-003 (MUST)")
        .says("specification.md#314-list-tasks")
        .says("(grpc, jsonrpc, http_json)");
    assert_eq!(
        explain("must::grpc::CORE-LIST-003::newest-first").stdout,
        run.stdout
    );
    explain("VER-CLIENT-001").exits(0).says("It binds clients");
    explain("CORE-LSIT-003")
        .exits(2)
        .says("did you mean CORE-LIST-003?");
    explain("push-get")
        .exits(2)
        .says("PUSH-GET-001, PUSH-GET-002");
}

#[test]
fn spec_lists_what_a_checkout_changes() {
    let proto = include_str!("../../proto/a2a.proto").replacen(
        "message Task {",
        "message Task {\n  bool urgent = 99;",
        1,
    );
    let kit = Kit::new().file(
        "a2a/docs/specification.md",
        "### 3.1.1. Sending\n\nAgents **MUST** say \x1b[2Jplease.\n",
    );
    let run = kit
        .file("a2a/specification/a2a.proto", proto)
        .args(["spec", "a2a"])
        .run();
    run.exits(1)
        .says("MUST  Agents MUST say")
        .says("removed  §3.1.4")
        .says("added    field Task.urgent  bool = 99")
        .never_shows("\x1b");
    run.then()
        .args(["spec", "."])
        .run()
        .exits(2)
        .says("docs/specification.md");
}

const RELEASE: &str = include_str!("scenarios/release.acts.yaml");

#[test]
fn every_check_name_of_the_release_loads() {
    let kit = Kit::new().file("a.acts.yaml", RELEASE);
    kit.args(["lint", "--strict", "."]).run().exits(0);
}

#[test]
fn retired_check_names_pass_and_catch_their_faults() {
    for (test, requirement, fault) in [
        (
            "old-get-at-most-2",
            "CORE-HIST-002",
            "get-history-one-too-many",
        ),
        (
            "old-with-metadata",
            "CORE-SEND-006",
            "request-metadata-refused",
        ),
        (
            "old-basic-credentials",
            "PUSH-DELIVER-001",
            "webhook-always-bearer",
        ),
        (
            "old-end-of-running-task",
            "STREAM-SUB-002",
            "subscribe-misses-cancel",
        ),
    ] {
        for (flags, status) in [(&[][..], "PASS"), (&["--fault", fault], "FAIL")] {
            let agent = Server::reference(flags);
            let kit = Kit::new().file("mine/a.acts.yaml", RELEASE).against(&agent);
            let run = kit.args(["--scenarios", "mine", test]).run();
            assert_eq!(run.status(requirement), status, "{test}\n{}", run.output());
        }
    }
}
