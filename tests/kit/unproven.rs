//! Agents that cannot prove a rule: its trial is not testable, and one cause is one failure.

use serde_json::Value;

use crate::support::{Kit, Run, Server};

fn run(agent: &[&str], flags: &[&str]) -> Run {
    let agent = Server::reference(agent);
    let kit = Kit::new().against(&agent).args(flags);
    kit.args(["--transport", "jsonrpc", "--timeout", "12"])
        .run()
}

fn trials(run: &Run, part_of_name: &str) -> Vec<Value> {
    let mut all = run.report()["trials"].as_array().unwrap().clone();
    all.retain(|trial| trial["name"].as_str().unwrap().contains(part_of_name));
    assert!(!all.is_empty(), "no trial is named {part_of_name}");
    all
}

/// Runs the trials that have these in their names, of which none may reach a verdict.
#[track_caller]
fn none_is_testable(agent: &[&str], flags: &[&str], names: &[&str]) -> Run {
    let run = run(agent, &[flags, names].concat());
    for trial in names.iter().flat_map(|name| trials(&run, name)) {
        assert_eq!(trial["outcome"], "not_testable", "{trial}");
    }
    run
}

#[test]
fn an_empty_page_from_an_agent_with_no_task_proves_no_filter() {
    let (agent, name) = (
        ["--fault", "list-unknown-context-lists-all"],
        "CORE-LIST-006::unknown-context",
    );
    assert_eq!(run(&agent, &[name]).failed(), ["CORE-LIST-006"]);
    none_is_testable(&agent, &["--read-only"], &[name]);
    assert_eq!(run(&[], &[name]).status("CORE-LIST-006"), "PASS");
}

#[test]
fn a_filter_is_tested_on_later_pages_without_the_tasks_of_other_trials() {
    let run = run(
        &["--fault", "list-token-drops-filters"],
        &["pages-of-", "--jobs", "1"],
    );
    for trial in trials(&run, "pages-of-") {
        assert_eq!(trial["outcome"], "failed", "{trial}");
    }
}

#[test]
fn a_waiting_task_may_be_purged_once_a_cancel_has_taken_effect() {
    let agent = ["--variant", "purges", "--variant", "cancels-later"];
    let run = none_is_testable(&agent, &[], &["cancel-waiting-task"]);
    assert_eq!(run.failed(), [""; 0]);
}

#[test]
fn an_agent_with_no_list_tasks_has_one_failure_and_no_pass_on_lists() {
    for (fault, cause) in [
        ("list-not-implemented", "CORE-LIST-001"),
        ("list-method-not-found", "JSONRPC-SVC-001"),
    ] {
        let run = run(&["--fault", fault], &[]);
        assert_eq!(run.failed(), [cause]);
        for name in ["CORE-LIST", "negative-list", "bad-page", "old-version"] {
            for trial in trials(&run, name) {
                assert_ne!(trial["outcome"], "passed", "{trial}");
            }
        }
    }
}

#[test]
fn an_agent_that_refuses_every_message_passes_no_rule_on_bad_ones() {
    let names = [
        "unknown-role",
        "no-parts",
        "negative-history-in-send",
        "CORE-MULTI-004",
        "CORE-STREAM-010",
    ];
    none_is_testable(&["--fault", "sends-unsupported"], &[], &names);
}

#[test]
fn a_raw_request_counts_only_beside_a_valid_one() {
    let agent = Server::reference(&["--fault", "sends-unsupported"]);
    let run = Kit::new().against(&agent).args(["broken-body"]).run();
    assert_eq!(run.status("HTTP_JSON-ERR-003"), "NOT TESTED");
}

#[test]
fn the_right_error_proves_nothing_if_a_valid_request_gets_it_too() {
    for (agent, name) in [
        (["--fault", "subscribe-not-implemented"], "STREAM-SUB-003"),
        (["--fault", "get-config-not-found"], "PUSH-GET-002"),
        (["--variant", "never-cancels"], "CORE-CANCEL-002"),
        (["--variant", "takes-no-follow-ups"], "CORE-MULTI-006"),
    ] {
        none_is_testable(&agent, &[], &[name]);
    }
}

#[test]
fn one_valid_request_that_succeeds_is_enough() {
    let run = run(
        &["--fault", "waiting-task-has-no-queue"],
        &["STREAM-SUB-004"],
    );
    assert_eq!(run.exits(0).status("STREAM-SUB-004"), "PASS");
}

#[test]
fn with_no_live_task_an_error_counts_only_if_it_depends_on_the_task() {
    let (echo, name) = (["--variant", "echo-only"], "subscribe-to-finished-task");
    assert_eq!(run(&echo, &[name]).status("STREAM-SUB-003"), "PASS");
    let broken = [echo, ["--fault", "subscribe-not-implemented"]].concat();
    none_is_testable(&broken, &[], &[name]);
}

#[test]
fn a_stranger_is_kept_out_only_of_what_the_owner_can_do() {
    let callers = [
        "--bearer",
        "tck-first-token",
        "--second-bearer",
        "tck-second-token",
    ];
    for (switch, name) in [
        (["--variant", "never-cancels"], "others-task-uncanceled"),
        (["--variant", "takes-no-follow-ups"], "task-unmessaged"),
        (["--fault", "subscribe-not-implemented"], "task-unwatched"),
        (["--fault", "list-by-context-empty"], "task-unlisted"),
    ] {
        let agent = [switch, ["--variant", "bearer-only"]].concat();
        none_is_testable(&agent, &callers, &[name]);
    }
}

#[test]
fn an_agent_that_ignores_service_parameters_is_not_said_to_read_them() {
    let agent = ["--fault", "any-version-served"];
    none_is_testable(&agent, &[], &["JSONRPC-SVC-002"]);
}

#[test]
fn work_that_was_over_before_the_hang_up_proves_nothing() {
    // The first event comes only when the work is done.
    let faults = ["stream-buffered", "hang-up-cancels-task"];
    let agent = ["--fault", faults[0], "--fault", faults[1]];
    let run = none_is_testable(&agent, &[], &["still-finishes"]);
    let reason = trials(&run, "still-finishes")[0]["reason"].to_string();
    assert!(reason.contains("over too soon"), "{reason}");
}

#[test]
fn work_that_is_over_at_once_does_not_show_that_a_send_waits() {
    let agent = ["--variant", "finishes-at-once", "--variant", "echo-only"];
    none_is_testable(&agent, &[], &["waits-by-default"]);
}

#[test]
fn a_rule_that_allows_refusal_names_both_answers() {
    run(&["--fault", "data-part-crashes"], &["::data-part"])
        .says("SendMessage to succeed, or ContentTypeNotSupportedError or InvalidParamsError");
}

#[test]
fn a_failure_shows_a_value_and_not_its_template() {
    let run = run(
        &["--fault", "context-mismatch-accepted"],
        &["made-up-context"],
    );
    let trial = &trials(&run, "made-up-context")[0];
    let expected = trial["failures"][0]["expected"].as_str().unwrap();
    let (_, context) = expected.split_once("the task is in ").unwrap();
    assert!(!context.contains("contextId"), "{expected}");
}

#[test]
fn an_agent_that_stops_pushing_when_the_send_returns_is_told_of_the_completion() {
    let run = run(
        &["--fault", "webhook-ends-with-send"],
        &["completion-is-pushed"],
    );
    run.exits(1)
        .says("the task finished after its send had returned");
}
