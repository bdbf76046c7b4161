//! What the kit's messages carry, and how many it sends.

use super::front::*;
use crate::support::{Kit, Run, Server};

fn musts_tested(run: &Run) -> usize {
    let report = run.report();
    let all = report["per_requirement"].as_object().unwrap().values();
    let is_tested = |it: &&serde_json::Value| it["level"] == "MUST" && it["status"] == "PASS";
    let tested = all.filter(is_tested).count();
    println!("{tested} MUSTs tested");
    tested
}

fn sends(front: &Front) -> usize {
    front.seen().iter().filter(|seen| seen.is_send()).count()
}

fn run(front: &Front, flags: &[&str]) -> Run {
    Kit::new()
        .args(["--sut-host", &front.url])
        .args(flags)
        .run()
}

#[test]
fn an_agent_that_takes_no_text_is_tested_with_no_flag() {
    for (variant, part) in [
        ("takes-only-json", "a data part"),
        ("takes-only-pdf", "a file (application/pdf)"),
    ] {
        let run = run(
            &Plan::new(&[variant, "echo-only", "jsonrpc-only"]).start(),
            &[],
        );
        assert!(
            musts_tested(run.exits(0).says(part)) >= 85,
            "{}",
            run.output()
        );
    }
}

#[test]
fn an_agent_that_refuses_the_kits_words_gets_a_skills_example() {
    let refusal = r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32602,"message":"name a city"}}"#;
    let plan = Plan::new(&["jsonrpc-only"]).rule(move |seen| {
        match seen.is_send() && !seen.mentions("Oslo") {
            true => reply(200, &[("content-type", "application/json")], refusal),
            false => Reply::Forward,
        }
    });
    let front = plan
        .card(|card| card["skills"][0]["examples"] = ["Weather in Oslo"].into())
        .start();
    let run = run(&front, &["CORE-GET-001"]);
    assert_eq!(
        run.says("since the agent refused the kit's own text")
            .status("CORE-GET-001"),
        "PASS"
    );
}

#[test]
fn a_task_that_fails_after_the_send_has_returned_is_a_refusal_too() {
    let switches = [
        "--variant",
        "fails-without-text",
        "--fault",
        "send-never-waits",
    ];
    let agent = Server::reference(&switches);
    let selection = ["--transport", "jsonrpc", "CORE-GET-003"];
    let run = Kit::new().against(&agent).args(selection).run();
    run.exits(0).says("the kit's own text");
    assert_eq!(run.status("CORE-GET-003"), "PASS");
}

#[test]
fn a_rejected_task_is_a_refusal_too() {
    let rejected = r#"{"task":{"id":"no","status":{"state":"TASK_STATE_REJECTED"}}}"#;
    let plan = Plan::new(&["http-json-only"]).rule(move |seen| {
        match seen.is_send() && !seen.mentions("Oslo") {
            true => reply(200, &[("content-type", "application/json")], rejected),
            false => Reply::Forward,
        }
    });
    let front = plan
        .card(|card| card["skills"][0]["examples"] = [r#"{"city":"Oslo"}"#].into())
        .start();
    assert_eq!(
        run(&front, &["read-task"]).exits(0).status("CORE-GET-001"),
        "PASS"
    );
}

#[test]
fn a_budget_that_runs_out_does_not_hide_a_call_that_is_always_dropped() {
    let rule = |seen: &Seen| match seen.mentions("SendStreamingMessage") {
        true => Reply::HangUp,
        false => Reply::Forward,
    };
    let front = Plan::new(&["jsonrpc-only"]).rule(rule).start();
    let run = run(&front, &["CORE-STREAM", "CORE-SEND", "--max-messages", "8"]);
    run.exits(2).says("SendStreamingMessage was lost each time");
}

#[test]
fn a_prompt_can_be_a_data_or_file_part_from_a_file() {
    for (name, content, sent) in [
        (
            "order.JSON",
            "\u{feff}{\"sku\":\r\n7}\r\n",
            r#"\"data\":{\"sku\":7}"#,
        ),
        (
            "scan.pdf",
            "%PDF-1.7",
            r#"\"raw\":\"JVBERi0xLjc=\",\"mediaType\":\"application/pdf\""#,
        ),
    ] {
        let front = Plan::new(&["jsonrpc-only"]).start();
        let config = format!("[prompt]\ncomplete-task = '@{name}'\n");
        let kit = front
            .suite()
            .file("kit/settings.toml", config)
            .file(&format!("kit/{name}"), content);
        kit.args(["--config", "kit/settings.toml", "CORE-GET-001"])
            .run()
            .exits(0);
        let mut sends = front.seen().into_iter().filter(Seen::is_send).peekable();
        assert!(sends.peek().is_some() && sends.all(|seen| seen.mentions(sent)));
    }
    let kit = Kit::new()
        .file("bad.json", "{\n  oops")
        .args(["--prompt", "complete-task=@bad.json"]);
    kit.run().exits(2).says("bad.json").says("line 2");
}

#[test]
fn twenty_messages_test_most_musts_and_the_same_each_time() {
    let runs = [(); 2].map(|()| {
        let front = Plan::new(&["echo-only", "jsonrpc-only"]).start();
        let run = run(&front, &["--max-messages", "20"]);
        assert!(musts_tested(run.exits(0)) >= 75, "{}", run.output());
        run.says(" 20 messages sent");
        assert_eq!(sends(&front), 20);
        run.report()["per_requirement"]
            .as_object()
            .unwrap()
            .values()
            .map(|it| it["status"].clone())
            .collect::<Vec<_>>()
    });
    assert_eq!(runs[0], runs[1]);
}

#[test]
fn a_budget_is_never_exceeded() {
    for (variant, most) in [
        ("jsonrpc-only", 0),
        ("takes-no-text", 1),
        ("streams-stay-open", 7),
    ] {
        let front = Plan::new(&[variant]).start();
        let run = run(
            &front,
            &["--max-messages", &most.to_string(), "--level", "must"],
        );
        assert_eq!(run.failed(), [""; 0], "{}", run.output());
        assert!(sends(&front) <= most, "{variant} got {}", sends(&front));
    }
}

#[test]
fn a_budget_loses_nothing_that_a_known_failures_file_recorded() {
    let agent = Server::reference(&["--variant", "jsonrpc-only"]);
    let whole = Kit::new()
        .against(&agent)
        .args(["CORE-CANCEL", "--write-known-failures", "known.yaml"])
        .run();
    let flags = [
        "CORE-CANCEL",
        "--known-failures",
        "known.yaml",
        "--max-messages",
        "2",
    ];
    whole
        .exits(0)
        .then()
        .against(&agent)
        .args(flags)
        .run()
        .exits(0)
        .says("--max-messages");
}

#[test]
fn a_dry_run_sends_nothing_and_foretells_the_run() {
    let front = Plan::new(&["jsonrpc-only"]).start();
    // These two fill a test agent with tasks until it has more than a page.
    let flags = ["--skip", "CORE-LIST-010", "--skip", "CORE-LIST-013"];
    let dry = run(&front, &[&flags[..], &["--dry-run"]].concat());
    dry.exits(0)
        .says("must::jsonrpc::CORE-SEND-001::plain-text");
    assert!(sends(&front) == 0 && !dry.path("reports").exists());

    let (_, rest) = dry.stdout.split_once("would send about ").unwrap();
    let foretold: usize = rest.split(' ').next().unwrap().parse().unwrap();
    run(&front, &flags).exits(0);
    assert!(
        foretold.abs_diff(sends(&front)) * 5 < foretold,
        "{foretold}, and {} came",
        sends(&front)
    );
}

#[test]
fn a_filtered_run_sends_only_what_its_trials_need() {
    for (filter, needed) in [
        ("CARD-", 0),
        ("CORE-LIST-012", 0),
        ("CORE-LIST-004::all-traffic", 1),
        ("CORE-SEND-001", 2),
        ("cancel-failed-task", 2),
    ] {
        let front = Plan::new(&["jsonrpc-only"]).start();
        run(&front, &[filter]).exits(0);
        assert_eq!(sends(&front), needed, "{filter}");
    }
}
