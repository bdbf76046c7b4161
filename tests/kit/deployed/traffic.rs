//! Rate limits, reused connections and the log.

use std::{
    collections::HashMap,
    sync::Mutex,
    time::{Duration, Instant},
};

use super::front::*;

#[test]
fn a_rate_limit_slows_the_run_and_fails_nothing() {
    const PAUSE: Duration = Duration::from_millis(300);
    let (refused, waits) = (
        Mutex::new(HashMap::new()),
        std::sync::Arc::new(Mutex::new(Vec::new())),
    );
    let measured = waits.clone();
    // Refuses each message the first time that it comes.
    let front = Plan::new(&[]).rule(move |seen| {
        if !seen.is_send() {
            return Reply::Forward;
        }
        let earlier: Option<Instant> = refused
            .lock()
            .unwrap()
            .insert(seen.body.clone(), Instant::now());
        match earlier {
            None => refuse(seen, 429, "8", &[("retry-after", "0.3")]),
            Some(then) => {
                measured.lock().unwrap().push(then.elapsed());
                Reply::Forward
            }
        }
    });
    let front = front.start();
    passes_on(&front.kit().run(), &BINDINGS);
    let waits = waits.lock().unwrap();
    assert!(
        waits.len() >= 6 && waits.iter().all(|wait| *wait >= PAUSE),
        "{waits:?}"
    );
}

#[test]
fn a_rate_limit_that_never_lifts_gives_no_verdict() {
    let front = Plan::new(&[]).rule(|seen| match seen.binding() {
        Some(_) => refuse(seen, 429, "8", &[("retry-after", "86400")]),
        None => Reply::Forward,
    });
    let front = front.start();
    front.kit().run().exits(2).says("rate limit").says("86400s");
}

#[test]
fn a_server_that_drops_idle_connections_as_they_are_reused_is_not_blamed() {
    let front = Plan::new(&[]).rule(|seen| match seen.reused && !seen.is_grpc() {
        true => Reply::HangUp,
        false => Reply::Forward,
    });
    let front = front.start();
    passes_on(&front.kit().args(["--jobs", "1"]).run(), &BINDINGS);
    assert!(
        front
            .seen()
            .iter()
            .any(|seen| seen.reused && !seen.is_grpc())
    );
}

#[test]
fn a_card_that_is_lost_is_asked_for_a_few_times_and_no_more() {
    let front = Plan::new(&[]).rule(|_| Reply::HangUp).start();
    front.kit().run().exits(2).says("ended without an answer");
    assert_eq!(front.seen().len(), 6);
}

#[test]
fn the_log_shows_both_sides_of_each_binding() {
    let front = Plan::new(&[]).start();
    let run = front.kit().args(["--verbose-log"]).run();
    for line in [
        &format!("> POST {}/rest/message:send  (SendMessage)", front.url),
        &format!("> POST {}/lf.a2a.v1.A2AService/SendMessage", front.url),
        "> A2A-Version: 1.0",
        r#"> {"jsonrpc":"2.0","#,
        "< 200",
        "< grpc-status: 0",
        r#"< event {"task":"#,
    ] {
        assert!(run.stderr.contains(line), "no {line:?} in:\n{}", run.stderr);
    }
    assert!(!front.kit().run().output().contains("> POST"));
}

#[test]
fn grpc_calls_in_flight_together_share_no_connection() {
    // Neither call is answered, so a second request on a connection would be one that shares it.
    let front = Plan::new(&[]).rule(|seen| match seen.is_grpc() {
        true => Reply::Never,
        false => Reply::Forward,
    });
    let front = front.start();
    front
        .kit()
        .args(["--transport", "grpc", "--timeout", "3"])
        .run()
        .exits(2);
    let calls: Vec<_> = front.seen().into_iter().filter(Seen::is_grpc).collect();
    assert!(calls.len() > 1 && calls.iter().all(|call| !call.reused));
}

#[test]
fn a_trial_that_only_ran_out_of_time_is_tried_again() {
    let is_first = std::sync::atomic::AtomicBool::new(true);
    let front = Plan::new(&["jsonrpc-only"])
        .rule(move |seen| {
            match seen.is_send() && is_first.swap(false, std::sync::atomic::Ordering::SeqCst) {
                true => Reply::Never,
                false => Reply::Forward,
            }
        })
        .start();
    passes_on(&front.kit().args(["--timeout", "3"]).run(), &["jsonrpc"]);
}

#[test]
fn the_headline_says_when_no_blocking_send_ever_returned() {
    let front = Plan::new(&["jsonrpc-only"])
        .rule(
            |seen| match seen.is_send() && !seen.mentions("returnImmediately") {
                true => Reply::Never,
                false => Reply::Forward,
            },
        )
        .start();
    let flags = [
        "gets-through-send",
        "CORE-EXECUTION-MODE-002",
        "--timeout",
        "2",
    ];
    let run = front.suite().args(flags).run();
    run.exits(0)
        .says("no task ever completed: SendMessage got no whole answer");
}
