//! Results made by hand, for tests of what is computed from a result.

use std::{sync::Arc, time::Duration};

use chrono::DateTime;
use serde_json::json;

use super::*;

const LEDGER: &str = r##"
title: Demo 1.0
version: 1.0.1
url: https://spec.example/demo
sections:
  "3.1.4": {title: List Tasks, anchor: "#list"}
  "3.1.10": {title: Streams, anchor: "#streams"}
requirements:
  - {id: LIST-001, level: MUST, section: "3.1.4", summary: "Tasks are listed newest first"}
  - {id: LIST-002, level: MUST, section: "3.1.4", summary: "A page is no larger than asked for"}
  - {id: TIME-001, level: MUST, section: "3.1.10", summary: "Timestamps are in UTC"}
  - {id: PUSH-001, level: MUST, section: "4", summary: "A webhook is called"}
  - {id: TURN-001, level: MUST, section: "4", summary: "A task that waits for input takes it"}
  - {id: LOGS-001, level: MUST, section: "9", summary: "Logs hold no secret", reason: "Logs cannot be seen from outside"}
  - {id: CACHE-001, level: SHOULD, section: "8", summary: "The card can be cached"}
  - {id: EXTRA-001, level: MAY, section: "8", summary: "The card has an icon"}
"##;

pub fn run(trials: Vec<TrialResult>) -> RunResult {
    RunResult {
        ledger: Ledger::parse(LEDGER).unwrap(),
        target: "http://localhost:9999".into(),
        card: Some(json!({"name": "Demo agent", "skills": [{"id": "echo", "tags": ["a", "b"]}]})),
        started: DateTime::from_timestamp(1_772_359_200, 123_456_000).unwrap(),
        duration: Duration::from_millis(1250),
        trials,
        messages_sent: 12,
        rerun: "cargo test -- --sut-host http://localhost:9999".into(),
        attachments: vec![("demo.protoset".into(), vec![1])],
        replay: ReplaySetup {
            report_dir: "reports".into(),
            ..ReplaySetup::default()
        },
        ..RunResult::default()
    }
}

/// A trial by its whole name, as in `must::grpc::LIST-001::order`.
pub fn trial(name: &str, outcome: Outcome) -> TrialResult {
    let [level, transport, id, slug] = name.splitn(4, "::").collect::<Vec<_>>()[..] else {
        panic!("{name} is not a trial's name");
    };
    let exchanges = match &outcome {
        Outcome::Fail(failures) => failures
            .iter()
            .filter_map(|one| one.exchange.clone())
            .collect(),
        _ => Vec::new(),
    };
    TrialResult {
        spec: TrialSpec::new(
            level.parse().unwrap(),
            transport,
            id,
            slug,
            &format!("Checks {slug}"),
        ),
        outcome,
        exchanges,
        notes: Vec::new(),
        duration: Duration::from_millis(20),
        known: None,
    }
}

pub fn fail() -> Outcome {
    Outcome::Fail(vec![Failure::new("id", "a string", "7")])
}

pub fn exchange(wire: Wire, url: &str, body: &str, answer: &str) -> Exchange {
    Exchange {
        wire,
        label: "ListTasks".into(),
        request: Request {
            method: if body.is_empty() { "GET" } else { "POST" }.into(),
            url: url.into(),
            headers: HeaderBlock::from_iter([("Demo-Version", "1.0")]),
            body: body.into(),
        },
        response: Some(Response {
            status: 200,
            headers: HeaderBlock::from_iter([("content-type", "application/json")]),
            body: answer.into(),
        }),
        duration: Duration::from_millis(4),
        ..Exchange::default()
    }
}

/// A run with one of everything but kit errors.
pub fn mixed() -> RunResult {
    let out_of_order = |wire, url: &str, body: &str, millis: u32| {
        let time = format!("2026-03-01T10:00:00.{millis}Z");
        let answer = json!({"tasks": [{}, {"status": {"timestamp": time}}]}).to_string();
        let failure = Failure::new(
            "tasks[1].status.timestamp",
            "no later than the task before it",
            time,
        );
        Outcome::Fail(vec![
            failure.shown_by(&Arc::new(exchange(wire, url, body, &answer))),
        ])
    };
    let mut stream = exchange(
        Wire::Grpc,
        "http://localhost:9999/demo.Service/Watch",
        r#"{"id":"7"}"#,
        "",
    );
    stream.events = [r#"{"task":{}}"#, r#"{"update":{"timestamp":"noon"}}"#]
        .into_iter()
        .zip(1..)
        .map(|(data, at)| Event {
            at: Duration::from_millis(at),
            data: data.into(),
            outgoing: false,
        })
        .collect();
    let watched = Failure {
        seen_in: Some("must::grpc::LIST-002::size".into()),
        ..Failure::new("events[1].update.timestamp", "a time in UTC", "\"noon\"")
            .shown_by(&Arc::new(stream))
    };
    let no_input = || {
        Outcome::NotTestable("no task waited for input; give --prompt input-required=TEXT".into())
    };
    let known = |trial| TrialResult {
        known: Some("tracked upstream".into()),
        ..trial
    };
    let mut run = run(vec![
        trial(
            "must::grpc::LIST-001::order",
            out_of_order(
                Wire::Grpc,
                "http://localhost:9999/demo.Service/List",
                "{}",
                120,
            ),
        ),
        trial(
            "must::http_json::LIST-001::order",
            out_of_order(
                Wire::Http,
                "http://localhost:9999/tasks?contextId=7f3a",
                "",
                480,
            ),
        ),
        trial("must::grpc::LIST-002::size", Outcome::Pass),
        known(trial("must::http_json::LIST-002::size", fail())),
        trial("must::grpc::TIME-001::watch", Outcome::Fail(vec![watched])),
        known(trial("must::http_json::TIME-001::watch", Outcome::Pass)),
        trial(
            "must::grpc::PUSH-001::called",
            Outcome::NotApplicable("the card does not declare push".into()),
        ),
        trial("must::grpc::TURN-001::resume", no_input()),
        trial("must::http_json::TURN-001::resume", no_input()),
        trial(
            "should::agent_card::CACHE-001::etag",
            Outcome::Fail(vec![Failure::new("ETag", "a header", "none")]),
        ),
        trial("may::agent_card::EXTRA-001::icon", Outcome::Pass),
    ]);
    run.notes =
        vec!["Left out the interface at ws://localhost:9999: its binding is a custom one".into()];
    run
}
