//! Agents that misbehave never hang, crash or bloat the kit, and the cause is named.

mod answers;
mod measure;

use std::{
    io::{BufRead, BufReader},
    sync::mpsc,
};

use self::answers::*;
use crate::{
    deployed::front::*,
    support::{Kit, Run, Server},
};

/// Which requests get the bad answer.
type Scope = fn(&Seen) -> bool;

const THE_CARD: Scope = |_| true;
const EVERY_CALL: Scope = |seen| seen.binding().is_some();
/// Reads still work, so the kit cannot tell at once that anything is wrong.
const EVERY_SEND: Scope = Seen::is_send;

fn misbehaving(scope: Scope, answer: fn(&Seen) -> Reply) -> Front {
    Plan::new(&[])
        .rule(move |seen| {
            if scope(seen) {
                answer(seen)
            } else {
                Reply::Forward
            }
        })
        .start()
}

/// The output and the JSON report, which has the reasons for what was not tested.
fn everything(run: &Run) -> String {
    let report = std::fs::read_to_string(run.path("reports/compatibility.json"));
    run.output() + &report.unwrap_or_default()
}

/// Runs one trial on each binding. No run may pass, and each must name one of the causes.
#[track_caller]
fn is_survived(trial: &str, answer: fn(&Seen) -> Reply, timeout: &str, code: i32, causes: &[&str]) {
    let front = misbehaving(EVERY_SEND, answer);
    let one = |binding| {
        front
            .suite()
            .args(["--timeout", timeout, "--transport", binding, trial])
            .run()
    };
    let runs = std::thread::scope(|scope| {
        BINDINGS
            .map(|name| scope.spawn(move || one(name)))
            .map(|run| run.join().unwrap())
    });
    for run in runs {
        let said = everything(run.exits(code));
        assert!(
            causes.iter().any(|cause| said.contains(cause)),
            "none of {causes:?} in:\n{said}"
        );
        assert!(!said.contains("panicked"), "{said}");
    }
}

const SEND: &str = "gets-through-send";
const STREAM: &str = "gets-through-stream";
/// Long enough that only a limit can end the answer, however busy the machine.
const NO_HURRY: &str = "120";

#[test]
fn no_answer() {
    is_survived(SEND, silence, "2", 2, &["within 2"]);
}

#[test]
fn a_byte_a_second() {
    is_survived(SEND, drip, "2", 2, &["within 2"]);
}

#[test]
fn an_endless_body() {
    is_survived(SEND, endless_body, NO_HURRY, 2, &["too large"]);
}

#[test]
fn an_endless_stream() {
    is_survived(STREAM, endless_stream, NO_HURRY, 2, &["5000 events"]);
}

#[test]
fn a_compression_bomb() {
    is_survived(SEND, bomb, NO_HURRY, 2, &["too large"]);
}

#[test]
fn a_flood_of_tiny_values() {
    is_survived(SEND, tiny_values, NO_HURRY, 2, &["100000 values"]);
}

#[test]
fn deep_nesting() {
    is_survived(SEND, nesting, NO_HURRY, 2, &["nested deeper"]);
}

#[test]
fn invalid_utf8() {
    is_survived(SEND, bad_text, NO_HURRY, 1, &["UTF-8"]);
}

#[test]
fn html_in_place_of_json() {
    is_survived(SEND, html, NO_HURRY, 1, &["HTML", "text/html"]);
}

#[test]
fn an_answer_that_is_cut_off() {
    is_survived(SEND, cut_off, NO_HURRY, 1, &["connection"]);
}

#[test]
fn a_redirect_loop() {
    let front = misbehaving(EVERY_CALL, redirect_loop);
    let run = front.kit().args(["--transport", "jsonrpc,http_json"]).run();
    run.exits(2).says("redirect loop");
}

#[test]
fn a_card_that_misbehaves_ends_the_run_with_the_cause() {
    for (answer, timeout, cause) in [
        (silence as fn(&Seen) -> Reply, "0.5", "no answer within"),
        (drip, "0.5", "timed out"),
        (endless_body, NO_HURRY, "too large"),
        (bomb, NO_HURRY, "once decompressed"),
        (nesting, NO_HURRY, "nested deeper"),
        (html, NO_HURRY, "an HTML page"),
        (redirect_loop, NO_HURRY, "redirect loop"),
    ] {
        let front = misbehaving(THE_CARD, answer);
        front
            .kit()
            .args(["--timeout", timeout])
            .run()
            .exits(2)
            .says(cause);
    }
}

#[test]
fn death_in_mid_run_is_reported_once() {
    let mut agent = Server::reference(&[]);
    let (tell, told) = mpsc::channel();
    let kit = Kit::new().against(&agent).args(["--verbose-log"]);
    let run = kit.run_while(|child| {
        let mut log = BufReader::new(child.stderr.take().unwrap())
            .lines()
            .map_while(Result::ok);
        std::thread::spawn(move || {
            log.by_ref()
                .filter(|line| line.ends_with("(SendMessage)"))
                .nth(30);
            tell.send(()).unwrap();
            log.for_each(drop);
        });
        told.recv().unwrap();
        agent.child.kill().unwrap();
    });
    run.exits(2).says("stopped answering");
    assert_eq!(run.failed(), [""; 0], "{}", run.output());
}
