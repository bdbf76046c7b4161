//! Agents of 0.3, of both versions, and with a card that is silent or wrong about its version.

use serde_json::json;

use crate::support::{Kit, Run, Server};

fn run(agent: &[&str], flags: &[&str]) -> Run {
    let agent = Server::reference(agent);
    let kit = Kit::new().against(&agent).args(flags);
    kit.args(["--transport", "jsonrpc"]).run()
}

fn versions(run: &Run) -> Vec<String> {
    let report = run.report();
    let all = report["summary"]["versions"].as_object().unwrap();
    let mut names = Vec::from_iter(all.keys().cloned());
    names.sort();
    names
}

const BOTH: &[&str] = &["--a2a-version", "1.0,0.3"];
const FAULTY_IN_0_3: &[&str] = &["--fault", "0.3-loses-artifact-names"];

#[test]
fn each_version_has_its_own_trials_and_verdict() {
    let run = run(
        &["--fault", "0.3-loses-artifact-names"],
        &["BIND-EQUIV-005", "CORE-GET-002"],
    );
    run.exits(1).says("A2A 1.0: PASSED").says("A2A 0.3: FAILED");
    assert_eq!(run.failed(), ["V03-BIND-EQUIV-005"]);
    let report = run.report();
    let old = &report["summary"]["versions"]["0.3"];
    assert_eq!(old["transports"], json!(["jsonrpc_v03"]));
    assert_eq!(old["verdict"], "failed");
    let url = &report["per_requirement"]["V03-CORE-GET-002"]["url"];
    assert!(url.as_str().unwrap().contains("v0.3.0"), "{url}");
}

#[test]
fn an_agent_of_one_version_hears_nothing_of_the_other() {
    let new = run(&[], &["CORE-GET-002"]);
    new.exits(0).never_shows("V03-");
    assert_eq!(versions(&new), ["1.0"]);
    let old = run(&["--a2a-version", "0.3"], &["CORE-GET-002"]);
    assert_eq!(versions(old.exits(0)), ["0.3"]);
}

#[test]
fn a_failure_is_told_in_the_words_of_its_version() {
    let run = run(&["--fault", "0.3-cancel-not-stored"], &["V03-CORE-CANCEL"]);
    run.exits(1).says("(A2A 0.3 §").says("canceled");
    assert!(!run.stdout.contains("TASK_STATE_"), "{}", run.stdout);
}

#[test]
fn a_version_can_be_chosen() {
    let narrowed = run(BOTH, &["--a2a-version", "0.3", "CORE-GET-002"]);
    narrowed.exits(0).says("--a2a-version");
    assert_eq!(versions(&narrowed), ["0.3"]);
    run(&[], &["--a2a-version", "1.0,0.3", "CORE-GET-002"])
        .exits(0)
        .says("A2A 0.3: no interface of the agent speaks it");
    run(&[], &["--a2a-version", "0.3"])
        .exits(2)
        .says("--a2a-version");
    run(&[], &["--a2a-version", "0.1"])
        .exits(2)
        .says("expected 1.0, 0.3 or all");
}

#[test]
fn a_wrong_version_is_one_failure_and_the_agent_is_tested_in_the_true_one() {
    for (fault, broken, tested) in [
        ("says-1.0-speaks-0.3", "CARD-PROTO-002", "V03-CORE-GET-002"),
        ("says-0.3-speaks-1.0", "V03-CARD-PROTO-002", "CORE-GET-002"),
        (
            "says-nothing-speaks-0.3",
            "CARD-STRUCT-001",
            "V03-CORE-GET-002",
        ),
        (
            "0.3-card-names-own-version",
            "V03-CARD-PROTO-002",
            "V03-CORE-GET-002",
        ),
    ] {
        let run = run(&["--fault", fault], &["CARD-", "CORE-GET-002"]);
        run.exits(1).says("and is tested so");
        assert_eq!(run.failed(), [broken]);
        assert_eq!(run.status(tested), "PASS");
    }
}

#[test]
fn a_card_at_the_old_place_is_found_and_the_answer_at_the_usual_one_is_told() {
    let run = run(&["--variant", "0.2-card"], &["CARD-"]);
    run.exits(0)
        .says("/.well-known/agent.json")
        .says("HTTP 404");
}

#[test]
fn an_error_code_that_0_2_only_recommends_does_not_fail_an_agent_of_0_2() {
    let fault = "0.3-unknown-task-is-internal-error";
    let run = run(
        &["--variant", "0.2-card", "--fault", fault],
        &["CORE-GET-00"],
    );
    assert_eq!(run.exits(0).status("V03-CORE-GET-002"), "SKIPPED");
    let report = run.read("reports/compatibility.json");
    assert!(report.contains("0.2.5, which only recommends this"));
}

#[test]
fn diff_compares_the_versions_that_both_reports_have() {
    let trials = ["CORE-GET-002", "BIND-EQUIV-005"];
    let old = run(
        FAULTY_IN_0_3,
        &[&["--a2a-version", "1.0"][..], &trials].concat(),
    );
    let new = run(FAULTY_IN_0_3, &trials);
    let [old, new] = [old.exits(0), new.exits(1)].map(|it| it.path("reports"));
    let diff = |first, second| Kit::new().args(["diff"]).args([first, second]).run();
    diff(&old, &new)
        .exits(0)
        .says("Version 0.3 is not compared");
    diff(&new, &old)
        .says("No longer tested")
        .says("V03-CORE-GET-002");
}

#[test]
fn the_extended_card_of_0_2_is_a_plain_get() {
    let agent = |switch: [&str; 2]| {
        let old = [&["--variant", "0.2-card"], &switch[..]].concat();
        run(
            &old,
            &["--bearer", "tck-first-token", "CARD-EXT", "JSONRPC-FMT"],
        )
    };
    let guarded = agent(["--variant", "secured"]);
    for requirement in ["V03-CARD-EXT-001", "V03-CARD-EXT-003"] {
        assert_eq!(guarded.exits(0).status(requirement), "PASS");
    }
    let open = agent(["--fault", "extended-card-public"]);
    assert_eq!(open.failed(), ["V03-CARD-EXT-003"], "{}", open.output());
    let absent = agent(["--variant", "extended-card-missing"]);
    assert!(absent.exits(0).failed().is_empty(), "{}", absent.output());
}

#[test]
fn a_url_beside_the_interfaces_of_1_0_declares_no_version() {
    let agent = ["--variant", "0.3-undeclared"];
    let unasked = run(&agent, &["CARD-STRUCT", "CORE-GET-002"]);
    unasked.exits(0).says("--a2a-version 0.3 tests it");
    assert_eq!(versions(&unasked), ["1.0"]);
    let asked = run(&agent, &["--a2a-version", "0.3", "CORE-GET-002"]);
    assert_eq!(asked.status("V03-CORE-GET-002"), "PASS");
}

#[test]
fn versions_are_compared_on_an_agent_that_caps_history() {
    let agent = ["--variant", "also-0.3", "--variant", "caps-history"];
    let run = run(&agent, &["BIND-EQUIV-005"]);
    assert_eq!(run.exits(0).status("V03-BIND-EQUIV-005"), "PASS");
}

#[test]
fn a_known_failures_file_from_before_0_3_keeps_its_job_green() {
    let agent = Server::reference(FAULTY_IN_0_3);
    let kit = |kit: Kit| {
        kit.against(&agent)
            .args(["--transport", "jsonrpc", "CORE-GET-002", "BIND-EQUIV-005"])
    };
    let with_file = |kit: Kit| kit.args(["--known-failures", "known.yaml"]);
    let old = with_file(kit(Kit::new()))
        .file("known.yaml", "version: 1\nfailures: []\n")
        .run();
    old.exits(0).says("--write-known-failures");
    assert_eq!(versions(&old), ["1.0"]);

    let beside = with_file(kit(old.then())).args(["--write-known-failures", "other.yaml"]);
    assert_eq!(versions(beside.run().exits(0)), ["1.0"]);

    kit(old.then())
        .args(["--write-known-failures", "known.yaml"])
        .run();
    let recorded = with_file(kit(old.then())).run();
    assert_eq!(versions(recorded.exits(0)), ["0.3", "1.0"]);

    let without_0_3 = Server::reference(&[]);
    let lost = with_file(old.then().against(&without_0_3))
        .args(["CORE-GET-002"])
        .run();
    lost.exits(1).says("no interface speaks 0.3");
}

#[test]
fn a_users_scenario_runs_in_the_versions_that_its_file_names() {
    let file = |versions: &str| {
        format!(
            "acts_version: '1.0'\nspec_version: '1.0'\n{versions}\nsuites:\n- id: own\n  name: Own\n  tests:\n  \
             - {{id: OWN-1, name: Completes, level: must, steps: [{{id: send, operation: send_message, x-ask: complete-task, \
             expect: {{body: {{task: {{status: {{state: TASK_STATE_COMPLETED}}}}}}}}}}]}}\n"
        )
    };
    let agent = Server::reference(&["--a2a-version", "0.3"]);
    let run = |versions| {
        let kit = Kit::new()
            .against(&agent)
            .file("own.acts.yaml", file(versions));
        kit.args(["--scenarios", "own.acts.yaml", "OWN-1", "CORE-GET-002"])
            .run()
    };
    run("").exits(0).says("1 test of --scenarios did not run");
    assert_eq!(
        run("x-spec-versions: ['1.0', '0.3']").status("OWN-1"),
        "PASS"
    );
}
