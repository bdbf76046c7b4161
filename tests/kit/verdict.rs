//! The exit code fails closed: an agent that stops showing what it showed does not stay green.

use crate::support::{Kit, Run, Server};

const FILE: &str = "known.yaml";

fn test(kit: Kit, agent: &[&str], flags: &[&str]) -> Run {
    let agent = Server::reference(agent);
    kit.against(&agent).args(flags).run()
}

fn record(agent: &[&str], flags: &[&str]) -> Run {
    test(
        Kit::new().args(["--write-known-failures", FILE]),
        agent,
        flags,
    )
}

fn hold(recorded: &Run, agent: &[&str], flags: &[&str]) -> Run {
    test(
        recorded.then().args(["--known-failures", FILE]),
        agent,
        flags,
    )
}

#[test]
fn an_agent_that_accepts_no_message_gets_no_verdict_and_no_file() {
    let run = record(
        &["--variant", "takes-no-text"],
        &["CORE-SEND-001", "CORE-GET", "--prompt", "complete-task=hi"],
    );
    run.exits(2)
        .says("NO VERDICT: the agent accepted no message on")
        .says("it answered ContentTypeNotSupportedError");
    assert!(!run.path(FILE).exists());
}

#[test]
fn runs_that_need_no_accepted_task_still_pass() {
    for (variant, flag) in [
        ("message-only", "CORE-SEND-001"),
        ("takes-no-text", "--read-only"),
        // This sends only what must be refused.
        ("echo-only", "CORE-MULTI-004"),
    ] {
        let flags = ["--transport", "jsonrpc", flag];
        let run = test(Kit::new(), &["--variant", variant], &flags);
        assert!(!run.exits(0).stdout.contains("no task ever completed"));
    }
}

#[test]
fn the_headline_says_when_no_task_completed() {
    test(
        Kit::new(),
        &["--variant", "always-rejects"],
        &["CORE-SEND-001"],
    )
    .exits(0)
    .says("PASSED: no task ever completed")
    .says("TASK_STATE_REJECTED");
}

#[test]
fn what_was_recorded_as_tested_must_stay_testable() {
    let flags = ["CORE-CANCEL-001", "CORE-STREAM-001"];
    let recorded = record(&[], &flags);
    hold(&recorded, &[], &flags).exits(0);
    for (variant, cause) in [
        ("never-cancels", "did not cancel"),
        ("no-streaming", "does not declare streaming"),
        ("jsonrpc-only", "interface that the kit can use"),
    ] {
        let run = hold(&recorded, &["--variant", variant], &flags);
        let headline = run
            .exits(1)
            .stdout
            .lines()
            .find(|it| it.starts_with("FAILED:"));
        assert!(headline.unwrap().contains(cause), "{headline:?}");
        assert!(
            run.read("reports/junitreport.xml")
                .contains("run::still-tested")
        );
    }
}

#[test]
fn filters_and_shards_judge_only_what_they_selected() {
    let recorded = record(&[], &[]);
    for flags in [
        &["--transport", "grpc"][..],
        &["--level", "should"],
        &["--read-only"],
        &["all-traffic", "--transport", "jsonrpc"],
    ] {
        hold(&recorded, &[], flags).exits(0);
    }
    hold(&recorded, &["--variant", "no-streaming"], &["CORE-GET"]).exits(0);
}

#[test]
fn an_entry_excuses_its_own_failure_on_new_ids_and_no_other() {
    let flags = [
        "--transport",
        "http_json",
        "HTTP_JSON-STATUS-001",
        "CORE-LIST-003",
    ];
    let faults = [
        "--fault",
        "rest-not-found-is-400",
        "--fault",
        "list-oldest-first",
    ];
    let recorded = record(&faults, &flags);
    hold(recorded.exits(1), &faults, &flags).exits(0);
    let one_more = [&faults[..], &["--fault", "rest-unsupported-is-501"]].concat();
    hold(&recorded, &one_more, &flags)
        .exits(1)
        .says("fails in another way than the known one");
}

#[test]
fn a_file_of_version_1_excuses_any_failure_and_asks_for_no_coverage() {
    let released = include_str!("verdict/known-failures-v1.yaml");
    for agent in [
        ["--fault", "rest-unsupported-is-501"],
        ["--variant", "grpc-only"],
    ] {
        let kit = Kit::new()
            .file(FILE, released)
            .args(["--known-failures", FILE]);
        test(kit, &agent, &["HTTP_JSON-STATUS-001"]).exits(0);
    }
}

#[test]
fn min_coverage_blocks_below_its_share() {
    let run = |variant, least| {
        let flags = [
            "--transport",
            "jsonrpc",
            "CORE-CANCEL",
            "--min-coverage",
            least,
        ];
        test(Kit::new(), &["--variant", variant], &flags)
    };
    run("jsonrpc-only", "100").exits(0);
    run("message-only", "10%").exits(0);
    run("message-only", "50")
        .exits(1)
        .says("--min-coverage asks for 50%");
    run("jsonrpc-only", "101").exits(2).says("from 0 to 100");
}
