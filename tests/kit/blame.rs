//! One cause gives one failure, which says what the cause is and who can mend it.

use crate::support::{Kit, Run, Server};

/// Every trial about streams, on one binding, but two that these faults really do break: `append`
/// on every chunk loses a replacement, and they change the sender's stream and not a subscriber's.
fn streams(fault: &str, transport: &str) -> Run {
    let agent = Server::reference(&["--fault", fault]);
    Kit::new()
        .against(&agent)
        .args(["--transport", transport, "STREAM", "SSE"])
        .args(["--skip", "replacement-adds-up"])
        .args(["--skip", "sender-and-subscriber-agree"])
        .run()
}

#[test]
fn an_append_to_nothing_warns_and_is_no_reordering() {
    for fault in ["stream-appends-to-nothing", "stream-appends-then-replaces"] {
        let run = streams(fault, "jsonrpc");
        run.exits(0).says("which the stream never began");
        assert_eq!(run.failed(), ["CORE-STREAM-012"], "{fault}");
    }
}

#[test]
fn events_of_0_3_fail_for_their_shape_alone() {
    for (fault, transport, requirement) in [
        ("jsonrpc-stream-ends-as-0.3", "jsonrpc", "JSONRPC-SSE-001"),
        ("rest-stream-ends-as-0.3", "http_json", "HTTP_JSON-SSE-001"),
    ] {
        let run = streams(fault, transport);
        run.exits(1).says("as A2A 0.3 did");
        run.never_shows("see CORE-STREAM-003");
        assert_eq!(run.failed(), [requirement], "{}", run.output());
    }
}

#[test]
fn a_greeting_in_a_stream_only_warns() {
    for transport in ["jsonrpc", "http_json"] {
        let run = streams("stream-greets", transport);
        run.exits(0).says(r#"an event named "connected""#);
        assert_eq!(run.failed(), ["CORE-STREAM-013"]);
    }
}

#[test]
fn a_greeting_does_not_move_the_mark_of_a_later_failure() {
    let agent = Server::reference(&[
        "--fault",
        "stream-greets",
        "--fault",
        "stream-appends-to-nothing",
    ]);
    let selection = ["--transport", "http_json", "CORE-STREAM-012"];
    let report = Kit::new().against(&agent).args(selection).run().report();
    let failure = &report["trials"][0]["failures"][0];
    let marked = failure["mark"]["event"].as_u64().unwrap() as usize;
    let data = &failure["exchange"]["events"][marked]["data"];
    assert!(
        data.as_str().unwrap().contains(r#""append":true"#),
        "{data}"
    );
}

#[test]
fn an_artifact_that_is_streamed_and_not_stored_is_called_that() {
    let agent = Server::reference(&["--fault", "streamed-artifacts-not-stored"]);
    let selection = ["--transport", "jsonrpc", "CORE-STREAM-007"];
    let run = Kit::new().against(&agent).args(selection).run();
    run.exits(1).says("a stored task without it");
}

#[test]
fn an_empty_stream_is_called_that_once() {
    let agent = Server::reference(&["--fault", "stream-is-empty"]);
    let users = ["CORE-STREAM-001", "CORE-STREAM-011", "DM-SERIAL-008"];
    let run = Kit::new().against(&agent).args(users).run();
    assert_eq!(run.failed(), ["CORE-STREAM-001"]);
    run.exits(1)
        .says("an empty stream")
        .never_shows("neither a result nor an error");
}

#[test]
fn a_failure_that_an_sdk_is_known_for_has_a_note_and_still_blocks() {
    let run = streams("follow-up-stream-without-task", "jsonrpc");
    run.exits(1);
    let note = "a2a-sdk 1.4.1 are known to do this; if your agent is built on one";
    run.says(note);
    for report in [
        "compatibility.json",
        "tck_report.html",
        "junitreport.xml",
        "summary.md",
    ] {
        assert!(
            run.read(&format!("reports/{report}")).contains(note),
            "{report}"
        );
    }
}
