use std::sync::Arc;

use serde_json::{Value, json};

use super::*;
use crate::a2a::model::V1_0;

fn record(operation: Operation, params: Value, payloads: Vec<Value>) -> Record {
    Record {
        uncut: None,
        dialect: &V1_0,
        binding: Binding::HttpJson,
        operation: Some(operation),
        params,
        request_id: None,
        untranslated: Vec::new(),
        payloads,
        envelopes: Vec::new(),
        error: None,
        flaws: Vec::new(),
        foreign_event: None,
        streamed: operation.streams(),
        ending: Ending::Closed,
        exchange: Arc::default(),
    }
}

fn broken(findings: &Findings) -> Vec<(&str, &str)> {
    let violations = findings.violations.iter();
    violations
        .map(|violation| (violation.requirement, violation.failure.at.as_str()))
        .collect()
}

fn inspect(record: &mut Record) -> Findings {
    let mut findings = wire(record);
    record.normalize();
    content(record, &mut findings);
    findings
}

fn read(task: Value) -> (Value, Findings) {
    let mut record = record(Operation::GetTask, json!({ "id": "t" }), vec![task]);
    let findings = inspect(&mut record);
    (record.payloads.remove(0), findings)
}

fn task(state: &str) -> Value {
    json!({ "task": { "id": "t", "contextId": "c", "status": { "state": state } } })
}

fn status(state: &str) -> Value {
    json!({ "statusUpdate": { "taskId": "t", "contextId": "c", "status": { "state": state } } })
}

#[test]
fn a_misspelling_fails_its_own_requirement_and_is_normalized_for_scenarios() {
    let status = json!({ "state": "input-required", "timestamp": "2026-03-01T12:00:00+02:00" });
    let (normalized, findings) = read(json!({ "id": "t", "context_id": "c", "status": status }));
    assert_eq!(
        broken(&findings),
        [
            ("DM-SERIAL-001", "context_id"),
            ("DM-SERIAL-002", "status.state"),
            ("DM-SERIAL-003", "status.timestamp")
        ]
    );
    let status =
        json!({ "state": "TASK_STATE_INPUT_REQUIRED", "timestamp": "2026-03-01T10:00:00Z" });
    assert_eq!(
        normalized,
        json!({ "id": "t", "contextId": "c", "status": status })
    );
}

#[test]
fn free_form_values_unknown_fields_and_written_defaults_are_legal() {
    let odd = json!({ "snake_case": 1, "state": "done", "timestamp": "now" });
    let parts =
        json!([{ "data": odd }, { "data": null }, { "text": "", "url": null }, { "raw": "-_8" }]);
    let (_, findings) = read(json!({
        "id": "t", "kind": "task", "contextId": "", "history": [], "metadata": odd,
        "status": { "state": "TASK_STATE_WORKING", "message": null, "timestamp": "2026-03-01T10:00:00.123456789Z" },
        "artifacts": [{ "artifactId": "a", "parts": parts }],
    }));
    assert_eq!(broken(&findings), []);
}

#[test]
fn only_what_was_seen_counts_as_checked() {
    let (_, findings) = read(json!({ "id": "t", "status": { "state": "TASK_STATE_WORKING" } }));
    assert!(findings.checked.contains(&"DM-TASK-001"));
    for unseen in ["DM-SERIAL-003", "DM-ART-001", "DM-MSG-001"] {
        assert!(!findings.checked.contains(&unseen), "{unseen}");
    }
}

#[test]
fn bad_input_that_comes_back_is_not_the_agents_breach() {
    let mut params = json!({ "message": { "messageId": "m", "role": "ROLE_USER", "parts": [] } });
    let with_history = |params: &Value| json!({ "id": "t", "status": { "state": "TASK_STATE_WORKING" }, "history": [params["message"]] });
    assert_eq!(
        broken(&read(with_history(&params)).1),
        [("DM-MSG-001", "history[0].parts")]
    );
    invalid_input::mark_if_invalid(Operation::SendMessage, &mut params);
    assert_eq!(broken(&read(with_history(&params)).1), []);
}

#[test]
fn streams_may_repeat_a_state_and_end_with_a_snapshot_but_not_go_on_or_stop_short() {
    let (working, completed) = ("TASK_STATE_WORKING", "TASK_STATE_COMPLETED");
    let judge = |events: Vec<Value>| {
        let params = json!({ "message": { "messageId": "m", "role": "ROLE_USER", "parts": [{ "text": "" }] } });
        let findings = inspect(&mut record(Operation::SendStreamingMessage, params, events));
        findings
            .violations
            .iter()
            .map(|violation| violation.requirement)
            .collect::<Vec<_>>()
    };
    assert!(judge(vec![task(completed)]).is_empty());
    assert!(
        judge(vec![
            task(working),
            status(working),
            status(completed),
            task(completed)
        ])
        .is_empty()
    );
    assert_eq!(
        judge(vec![task(working), status(completed), status(working)]),
        ["STREAM-ORDER-001"]
    );
    assert_eq!(
        judge(vec![task(working), status(working)]),
        ["CORE-STREAM-003"]
    );
    assert_eq!(judge(vec![status(completed)]), ["CORE-STREAM-003"]);
}

#[test]
fn an_append_to_nothing_is_told_once_and_only_where_no_chunk_can_have_been_missed() {
    let chunk = |append: bool| {
        let artifact = json!({ "artifactId": "a", "parts": [{ "text": "x" }] });
        json!({ "artifactUpdate": { "taskId": "t", "contextId": "c", "artifact": artifact, "append": append } })
    };
    let events = vec![
        task("TASK_STATE_WORKING"),
        chunk(true),
        chunk(true),
        chunk(false),
        status("TASK_STATE_COMPLETED"),
    ];
    let judge = |operation, params| inspect(&mut record(operation, params, events.clone()));
    let mut send =
        json!({ "message": { "messageId": "m", "role": "ROLE_USER", "parts": [{ "text": "" }] } });
    assert_eq!(
        broken(&judge(Operation::SendStreamingMessage, send.clone())),
        [("CORE-STREAM-012", "events[1].artifactUpdate.append")]
    );
    send["message"]["taskId"] = "t".into();
    assert_eq!(broken(&judge(Operation::SendStreamingMessage, send)), []);
    assert_eq!(
        broken(&judge(Operation::SubscribeToTask, json!({ "id": "t" }))),
        []
    );
}

#[test]
fn every_watcher_names_a_requirement_of_some_ledger() {
    for watcher in WATCHERS {
        assert!(
            crate::a2a::model::DIALECTS
                .iter()
                .any(|it| it.requirement(watcher.requirement).is_some()),
            "{}",
            watcher.requirement
        );
    }
}
