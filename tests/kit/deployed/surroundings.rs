//! The agent is not blamed for its gateway, and its faults are still caught behind one.

use std::{
    collections::{BTreeSet, HashSet},
    sync::{
        LazyLock,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use serde_json::{Value, json};

use super::{front::*, gateway::*};
use crate::support::{Kit, Run, Server};

fn passes(run: &Run) -> BTreeSet<String> {
    let report = run.report();
    let trials = report["trials"].as_array().unwrap().iter();
    let passed = trials.filter(|trial| trial["outcome"] == "passed");
    passed
        .map(|trial| trial["name"].as_str().unwrap().to_owned())
        .collect()
}

/// What passes with no gateway.
static DIRECT: LazyLock<BTreeSet<String>> =
    LazyLock::new(|| passes(Kit::new().against(&Server::reference(&[])).run().exits(0)));

/// A whole run exits 0, fails nothing, and keeps this percentage of its passes.
#[track_caller]
fn is_fair(plan: Plan, bindings: &[&str], percent: usize) -> Run {
    let front = plan.start();
    let flags = ["--sut-host", &front.url, "--transport", &bindings.join(",")];
    let run = Kit::new().args(flags).run();
    assert_eq!(run.exits(0).failed(), [""; 0], "{}", run.output());

    let is_due = |name: &&String| {
        let compares = name.contains("BIND-EQUIV") && bindings.len() == 1;
        !compares
            && bindings
                .iter()
                .any(|binding| name.contains(&format!("::{binding}::")))
    };
    let (due, kept): (Vec<_>, _) = (DIRECT.iter().filter(is_due).collect(), passes(&run));
    let lost: Vec<_> = due.iter().filter(|name| !kept.contains(**name)).collect();
    println!("lost {} of {} passes", lost.len(), due.len());
    assert!(
        100 * (due.len() - lost.len()) >= percent * due.len(),
        "{lost:#?}\n{}",
        run.output()
    );

    // Only a gateway that says when to come back is sent a message again.
    let sends = front
        .seen()
        .into_iter()
        .filter(|seen| seen.is_send() && seen.mentions("tck-"));
    let mut bodies = HashSet::new();
    let repeated = sends
        .filter(|seen| !bodies.insert(seen.body.clone()))
        .count();
    assert!(
        repeated == 0 || !run.output().contains("lost on the way"),
        "{repeated} went twice"
    );
    run
}

#[test]
fn lost_calls_are_counted_and_blame_nobody() {
    let plan = Plan::new(&[]).rule(lossy(1, 30, &EVERY_LOSS));
    is_fair(plan, &BINDINGS, 95)
        .says("calls lost on the way")
        .says("HTTP 520");
}

#[test]
fn an_agent_that_serves_one_request_at_a_time_gets_a_verdict() {
    let run = is_fair(Plan::new(&[]).rule(one_at_a_time()), &["jsonrpc"], 75);
    run.says("answered no other call while it had 1 stream open");
}

#[test]
fn a_slow_stream_of_such_an_agent_is_heard_to_its_end() {
    let (serial, pause) = (one_at_a_time(), Duration::from_secs(4));
    let agent = Server::reference(&["--fault", "stream-without-last-update"]);
    let front =
        Plan::before(agent).rule(
            move |seen| match (serial(seen), seen.mentions("Streaming")) {
                (Reply::Around(wrap), true) => {
                    Reply::around(move |forward| wrap(Box::pin(with_late_end(forward, pause))))
                }
                (reply, _) => reply,
            },
        );
    let front = front.start();
    let flags = [
        "--transport",
        "jsonrpc",
        "--timeout",
        "12",
        "task-that-completes",
    ];
    assert_eq!(
        front.suite().args(flags).run().exits(1).failed(),
        ["CORE-STREAM-003"]
    );
}

#[test]
fn a_503_that_names_a_long_pause_is_a_rate_limit_and_no_loss() {
    let front = Plan::new(&["jsonrpc-only"]).rule(|seen| match seen.is_send() {
        true => refuse(seen, 503, "14", &[("retry-after", "3600")]),
        false => Reply::Forward,
    });
    front
        .start()
        .kit()
        .run()
        .exits(2)
        .says("rate limit")
        .never_shows("lost on the way");
}

#[test]
fn a_task_that_ended_before_a_subscription_is_not_blamed_when_it_cannot_be_read() {
    let subscribed = AtomicBool::new(false);
    let front = Plan::new(&["jsonrpc-only"]).rule(move |seen| {
        if seen.mentions("SubscribeToTask") {
            subscribed.store(true, Ordering::Relaxed);
            let id = &serde_json::from_slice::<Value>(&seen.body).unwrap()["id"];
            let error = json!({"code": -32004, "message": "the task has ended"});
            let body = json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string();
            return reply(200, &[("content-type", "application/json")], body);
        }
        match subscribed.load(Ordering::Relaxed) && seen.mentions("GetTask") {
            true => refuse(seen, 429, "8", &[("retry-after", "3600")]),
            false => Reply::Forward,
        }
    });
    let trial = "STREAM-SUB-001::snapshot-of-running-task";
    let run = front.start().suite().args([trial]).run();
    assert_eq!(run.says("rate limit").failed(), [""; 0]);
}

#[test]
fn an_agent_that_refuses_a_fifth_request_gets_a_verdict() {
    is_fair(Plan::new(&[]).rule(at_most(4, 429)), &["http_json"], 95);
}

#[test]
fn a_rate_limit_of_bare_503s_is_found() {
    is_fair(Plan::new(&[]).rule(rate_limited(100, 10)), &["jsonrpc"], 95);
}

#[test]
fn buffering_is_named_and_not_held_against_the_agent() {
    let run = is_fair(Plan::new(&[]).rule(buffering), &["grpc", "jsonrpc"], 95);
    run.says("on jsonrpc, streams arrive all at once")
        .says("proxy buffering");
}

#[test]
fn an_agent_with_a_backlog_of_webhook_calls_is_not_taken_for_a_silent_one() {
    let agent = Server::reference(&["--variant", "webhook-queue"]);
    let flags = ["--timeout", "6", "PUSH-DELIVER-002"];
    let run = Kit::new().against(&agent).args(flags).run();
    assert_ne!(run.status("PUSH-DELIVER-002"), "FAIL", "{}", run.output());
}

#[test]
fn a_listing_that_lags_is_waited_for() {
    is_fair(Plan::new(&["listing-lags"]), &["http_json"], 95);
}

#[test]
#[ignore = "runs the whole suite a hundred times"]
fn every_condition_is_met_fairly_over_ten_seeds() {
    let conditions = |seed| {
        let losses = EVERY_LOSS.map(|loss| (Plan::new(&[]).rule(lossy(seed, 15, &[loss])), 95));
        losses.into_iter().chain([
            (Plan::new(&[]).rule(one_at_a_time()), 75),
            (Plan::new(&[]).rule(at_most(4, 429)), 95),
            (Plan::new(&[]).rule(rate_limited(100, 10)), 95),
            (Plan::new(&[]).rule(buffering), 95),
            (Plan::new(&["listing-lags"]), 95),
        ])
    };
    for seed in 0..10 {
        std::thread::scope(|scope| {
            for (plan, percent) in conditions(seed) {
                scope.spawn(move || is_fair(plan, &BINDINGS, percent));
            }
        });
    }
}

#[test]
fn faults_are_caught_behind_each_gateway() {
    let gateways: [fn(Plan) -> Plan; 4] = [
        |plan| plan.rule(lossy(2, 100, &EVERY_LOSS)),
        |plan| plan.rule(one_at_a_time()),
        |plan| plan.rule(at_most(4, 429)),
        |plan| plan.rule(buffering),
    ];
    let faults = [
        ("list-oldest-first", "CORE-LIST-003"),
        ("stream-to-finished-task", "CORE-STREAM-009"),
        ("cancel-returns-other-task", "CORE-CANCEL-001"),
    ];
    for gateway in gateways {
        for (fault, requirement) in faults {
            let front = gateway(Plan::before(Server::reference(&["--fault", fault]))).start();
            let run = front.suite().args([requirement]).run();
            assert_eq!(run.exits(1).failed(), [requirement], "{}", run.output());
        }
    }
}

fn losing_every_cancel(loss: Loss) -> Run {
    let rule = move |seen: &Seen| match seen.mentions("CancelTask") {
        true => lose_answer(loss),
        false => Reply::Forward,
    };
    let front = Plan::new(&["jsonrpc-only"]).rule(rule).start();
    front.suite().args(["CORE-CANCEL-003"]).run()
}

#[test]
fn a_drop_that_repeats_on_one_call_is_a_failure() {
    let run = losing_every_cancel(RESET);
    assert_eq!(
        run.exits(1).says("on each of 6 tries").failed(),
        ["CORE-CANCEL-003"]
    );
}

fn dropping(variants: &[&str], method: &'static str) -> Front {
    let rule = move |seen: &Seen| match seen.mentions(method) {
        true => lose_answer(RESET),
        false => Reply::Forward,
    };
    Plan::new(variants).rule(rule).start()
}

#[test]
fn a_drop_of_a_call_that_has_a_control_is_no_error_of_the_kit() {
    let front = dropping(&["jsonrpc-only"], "SendStreamingMessage");
    let run = front.suite().args(["DM-SERIAL-008"]).run();
    run.never_shows("has no value yet").never_shows("kit error");
    assert_ne!(run.status("DM-SERIAL-008"), "PASS");
}

#[test]
fn a_drop_does_not_make_the_bindings_differ() {
    let front = dropping(&[], "SubscribeToTask");
    let flags = ["--sut-host", &front.url, "--transport", "jsonrpc,http_json"];
    let run = Kit::new().args(flags).args(["BIND-EQUIV-001"]).run();
    run.says("the agent drops the connection");
    assert!(run.failed().is_empty(), "{}", run.output());
}

#[test]
fn a_gateways_page_that_repeats_on_one_call_gives_no_verdict() {
    let run = losing_every_cancel(502);
    run.exits(2)
        .says("CancelTask was lost each time")
        .says("HTTP 502");
    assert_eq!(run.failed(), [""; 0]);
}

#[test]
fn a_wrong_value_stands_though_its_attempt_lost_a_call() {
    // Only the first message reaches the agent with the fault, and the read that follows is lost.
    let front = Plan::before(Server::reference(&["--fault", "timestamp-with-offset"]));
    let sends = std::sync::atomic::AtomicUsize::new(0);
    let front = front.rule(move |seen| {
        match seen.is_send() && sends.fetch_add(1, std::sync::atomic::Ordering::SeqCst) == 1 {
            true => lose(502),
            false => Reply::Forward,
        }
    });
    let front = front.start();
    let run = front
        .suite()
        .args(["--transport", "jsonrpc", "DM-SERIAL-003"])
        .run();
    assert_eq!(run.exits(1).says("1 call lost").failed(), ["DM-SERIAL-003"]);
}

#[cfg(unix)]
#[test]
fn a_lack_of_file_descriptors_is_never_the_agents_fault() {
    let agent = Server::reference(&[]);
    for (limit, code, words) in [
        (100, 0, "--jobs is lowered"),
        (32, 0, "--jobs is lowered"),
        (16, 2, "ulimit -n"),
    ] {
        let script = format!("ulimit -n {limit} && exec \"$@\"");
        let kit = Kit::through(&["sh", "-c", &script, "sh"]).against(&agent);
        kit.args(["CORE-LIST", "PUSH-DELIVER-001"])
            .run()
            .exits(code)
            .says(words);
    }
}
