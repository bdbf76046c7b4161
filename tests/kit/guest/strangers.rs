//! Other users' tasks reach no output, and are never changed.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{kit_at, rpc, untidy};
use crate::{
    deployed::front::{Plan, Port, Reply, Seen, reply},
    support::{Kit, Run, Server},
};

const MARKER: &str = "WALRUS";

fn message(behaviour: &str) -> Value {
    json!({"messageId": format!("{behaviour}-{MARKER}"), "contextId": "theirs", "role": "ROLE_USER",
        "metadata": {MARKER: {"id": MARKER}},
        "parts": [
            {"text": MARKER}, {"data": {MARKER: [MARKER]}},
            {"raw": BASE64_STANDARD.encode(MARKER), "filename": MARKER},
            {"url": format!("https://files.invalid/{MARKER}")}]})
}

#[track_caller]
fn keeps_quiet(run: &Run) {
    run.never_shows(MARKER);
    for shift in 0..3 {
        let encoded = BASE64_STANDARD.encode("x".repeat(shift) + MARKER);
        run.never_shows(&encoded[(shift * 8).div_ceil(6)..(shift + MARKER.len()) * 8 / 6]);
    }
}

fn outcomes(run: &Run, slug: &str) -> Vec<Value> {
    let trials = run.report()["trials"].take();
    let all = trials.as_array().unwrap().iter();
    let named = all.filter(|trial| trial["requirement"] == slug);
    named.map(|trial| trial["outcome"].clone()).collect()
}

#[test]
fn a_whole_run_shows_nothing_of_strangers_and_leaves_only_what_was_there() {
    let (agent, webhook) = (Server::reference(&[]), Port::new());
    let send = |params| rpc(&agent.url, "SendMessage", params)["task"]["id"].take();
    send(json!({"message": message("echo")}));
    let config = json!({"url": format!("{}/{MARKER}", webhook.url()), "token": MARKER});
    let waiting = send(json!({"message": message("tck-input-required"),
        "configuration": {"taskPushNotificationConfig": config}}));
    let theirs = || {
        let task = rpc(&agent.url, "GetTask", json!({"id": waiting}));
        let params = json!({"taskId": waiting});
        [
            task,
            rpc(&agent.url, "ListTaskPushNotificationConfigs", params),
        ]
    };
    let before = theirs();
    assert!(before.iter().all(|it| it.to_string().contains(MARKER)));

    for mode in [&["--read-only"][..], &[]] {
        let flags = ["--verbose-log", "--write-known-failures", "known.yaml"];
        let run = kit_at(&agent.url, &webhook).args(flags).args(mode).run();
        keeps_quiet(run.exits(0));
        assert!(!run.read("known.yaml").contains(MARKER));
        assert!(run.read("reports/tck_report.html").contains("[withheld]"));
        for slug in ["nosy-shape", "nosy-stream-and-webhooks"] {
            assert_eq!(outcomes(&run, slug), ["warned"; 3], "{slug}");
        }
        for slug in ["nosy-content", "nosy-cancel", "nosy-send", "nosy-webhook"] {
            assert_eq!(outcomes(&run, slug), ["not_testable"; 3], "{slug}");
        }
        assert_eq!(run.report().get("left_behind"), None);
    }
    assert_eq!(theirs(), before);
    assert_eq!(untidy(&agent.url), (vec![waiting.clone()], vec![waiting]));
}

/// A listing-only run, in which every listing is answered by `answer`.
fn listing(answer: impl Fn(&Seen) -> Reply + Send + Sync + 'static) -> Run {
    let rule =
        move |seen: &Seen| match seen.mentions("ListTasks") || seen.path().ends_with("/tasks") {
            true => answer(seen),
            false => Reply::Forward,
        };
    let front = Plan::new(&[]).rule(rule).start();
    let kit = Kit::new().args(["--sut-host", &front.url, "--read-only", "--verbose-log"]);
    let run = kit.args(["CORE-LIST-001", "all-traffic"]).run();
    keeps_quiet(&run);
    run
}

type Edit = fn(String) -> String;

/// The result in the request's JSON binding, changed by `edit`. gRPC is left to the agent.
fn in_json(seen: &Seen, result: Value, kind: &str, edit: Edit) -> Reply {
    let body = match serde_json::from_slice::<Value>(&seen.body) {
        _ if seen.is_grpc() => return Reply::Forward,
        Ok(request) => json!({"jsonrpc": "2.0", "id": request["id"], "result": result}),
        Err(_) => result,
    };
    reply(200, &[("content-type", kind)], edit(body.to_string()))
}

#[test]
fn a_strangers_malformed_task_fails_its_rules_without_being_shown() {
    let run = listing(|seen| {
        let parts = json!([{"raw": format!("{MARKER}!")}, {MARKER: 1}, {"text": [MARKER]}]);
        let task = json!({"id": "t", "context_id": "c", MARKER: MARKER, "metadata": MARKER,
            "status": {"state": "TASK_STATE_WORKING", "timestamp": MARKER},
            "history": [{"messageId": MARKER, "role": MARKER, "parts": parts}],
            "artifacts": vec![json!({"artifactId": MARKER, "parts": [{"text": MARKER}]}); 2]});
        let page = json!({"tasks": [task, MARKER], "nextPageToken": ""});
        in_json(seen, page, "application/json", |text| text)
    });
    let failed = run.exits(1).failed();
    for rule in
        "DM-ART-002 DM-MSG-002 DM-PART-001 DM-PART-002 DM-SERIAL-001 DM-SERIAL-003 DM-SERIAL-006"
            .split(' ')
    {
        assert!(failed.iter().any(|id| id == rule), "{rule}: {failed:?}");
    }
}

#[test]
fn a_listing_that_cannot_be_read_is_withheld_whole() {
    let edits: [(&str, Edit); 3] = [
        ("application/json", |text| text[..text.len() - 9].into()),
        ("text/html", |text| format!("<pre>{text}")),
        ("text/event-stream", |text| {
            format!("data: {text}x\n\n{text}\n\n")
        }),
    ];
    for (kind, edit) in edits {
        let run = listing(move |seen| {
            // A task whose ID is longer than the message that holds it.
            let frame = [b"\0\0\0\0\x0a\x0a\x08\x0a\x7f", MARKER.as_bytes()].concat();
            let status = [("content-type", "application/grpc"), ("grpc-status", "0")];
            let page = json!({"tasks": [{"history": [message("")], "id": "t"}]});
            match seen.is_grpc() {
                true => reply(200, &status, frame),
                false => in_json(seen, page, kind, edit),
            }
        });
        run.exits(1).says("[withheld]");
    }
}

#[test]
fn an_error_that_prints_a_strangers_task_is_withheld() {
    let run = listing(|seen| {
        let said = format!("cannot write Task(history=[Message(parts=['{MARKER}'])])");
        let status = [
            ("content-type", "application/grpc"),
            ("grpc-status", "13"),
            ("grpc-message", &said),
        ];
        let error =
            json!({"jsonrpc": "2.0", "id": null, "error": {"code": -32603, "message": said}});
        match seen.binding() {
            Some("grpc") => reply(200, &status, ""),
            Some("jsonrpc") => reply(
                200,
                &[("content-type", "application/json")],
                error.to_string(),
            ),
            _ => reply(500, &[], said),
        }
    });
    run.exits(1).says("[withheld]");
}

#[test]
fn a_strangers_event_on_the_runs_stream_is_withheld_and_its_task_is_left_alone() {
    let status = json!({"state": "TASK_STATE_WORKING", "message": message("any")});
    let events = [
        json!({"task": {"id": "ours", "status": {"state": "TASK_STATE_WORKING"}}}),
        json!({"statusUpdate": {"taskId": "their-task", "contextId": "theirs", "status": status}}),
    ];
    let body = events.map(|event| format!("data: {event}\n\n")).concat();
    let front = Plan::new(&["http-json-only"]).rule(move |seen| match seen.is_send() {
        true => reply(200, &[("content-type", "text/event-stream")], body.clone()),
        false => Reply::Forward,
    });
    let front = front.start();
    keeps_quiet(
        &front
            .suite()
            .args(["gets-through-stream", "--verbose-log"])
            .run(),
    );
    assert!(front.saw("ours:cancel") && !front.saw("their-task"));
}

#[test]
fn a_listing_with_a_member_named_error_keeps_its_token() {
    let page =
        json!({"tasks": [], "nextPageToken": "abc", "pageSize": 1, "totalSize": 0, "error": null});
    let run = listing(move |seen| in_json(seen, page.clone(), "application/json", |text| text));
    run.never_shows("[withheld]\",\"pageSize");
}
