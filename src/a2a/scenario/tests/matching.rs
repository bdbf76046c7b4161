//! Each operator, seen to hold and seen to fail.

use serde_json::{Value, json};

use super::{read, with_step};
use crate::{
    a2a::scenario::{model::Action, path::Place, template::Values},
    engine::Halt,
};

/// "" if the assertion holds for the reply to the call, and otherwise `at | expected | got`.
pub fn verdict(call: &str, assertion: &str, reply: &Value) -> String {
    let loaded = read(&with_step(&format!(
        "{call}\nexpect: {{body: {assertion}}}"
    )));
    assert_eq!(loaded.errors, [""; 0]);
    let Action::Call(call) = &loaded.scenarios[0].steps[0].action else {
        unreachable!()
    };
    worded(
        call.expectation
            .body
            .as_ref()
            .unwrap()
            .check(&Place::new("", Some(reply)), &Values::default()),
    )
}

fn worded(result: Result<(), Halt>) -> String {
    match result {
        Ok(()) => String::new(),
        Err(Halt::Fail(failure)) => {
            format!("{} | {} | {}", failure.at, failure.expected, failure.got)
        }
        Err(other) => panic!("{other:?}"),
    }
}

pub const RAW: &str = "raw: {method: GET, path: /}";

#[test]
fn every_operator_holds_and_fails() {
    let cases = [
        ("abc", json!("abc"), json!("abd"), r#"v | "abc" | "abd""#),
        ("1", json!(1.0), json!("1"), r#"v | 1 | "1""#),
        (
            "9007199254740993",
            json!(9007199254740993u64),
            json!(9007199254740992u64),
            "v | 9007199254740993 | 9007199254740992",
        ),
        ("null", json!(null), json!(0), "v | null | 0"),
        ("{type: array}", json!([]), json!({}), "v | a list | {}"),
        ("{}", json!({"a": 1}), json!([]), "v | an object | []"),
        (
            "{a: {exists: true}}",
            json!({"a": null}),
            json!({"b": 1}),
            "v.a | present | nothing; the object has only b",
        ),
        (
            "{a: {absent: true}}",
            json!({}),
            json!({"a": 0}),
            "v.a | absent | 0",
        ),
        (
            "{a: {absent: true}}",
            json!({}),
            json!(3),
            "v | an object with a: absent | 3",
        ),
        (
            "{contains: b}",
            json!("abc"),
            json!("ac"),
            r#"v | text that contains "b" | "ac""#,
        ),
        (
            "{starts_with: 1.0}",
            json!("1.0.1"),
            json!("1.1"),
            r#"v | text that starts with "1.0" | "1.1""#,
        ),
        (
            "{ends_with: c}",
            json!("abc"),
            json!("cb"),
            r#"v | text that ends with "c" | "cb""#,
        ),
        (
            "{matches: '^(?!x)\\d+$'}",
            json!("12"),
            json!(12),
            r"v | text that matches /^(?!x)\d+$/ | 12",
        ),
        ("{gt: 1}", json!("2"), json!(1), "v | more than 1 | 1"),
        ("{gte: 1, lt: 2}", json!(1), json!(2), "v | less than 2 | 2"),
        (
            "{lte: 1.5}",
            json!(1.5),
            json!("x"),
            r#"v | at most 1.5 | "x""#,
        ),
        (
            "{gt: '2026-01-01T00:00:00Z'}",
            json!("2026-01-01T00:00:00.1Z"),
            json!(1),
            r#"v | more than "2026-01-01T00:00:00Z" | 1"#,
        ),
        (
            "{count: 1}",
            json!([0]),
            json!([0, 0]),
            "v | a list of exactly 1 item | 2 items",
        ),
        (
            "{count_gte: 2}",
            json!([0, 0]),
            json!("ab"),
            r#"v | a list of at least 2 items | "ab""#,
        ),
        (
            "{count_lte: 0}",
            json!([]),
            json!([0]),
            "v | a list of at most 0 items | 1 item",
        ),
        (
            "[]",
            json!([]),
            json!([0]),
            "v | a list of exactly 0 items | 1 item",
        ),
        (
            "[1, 2]",
            json!([1, 2, 3]),
            json!([1]),
            "v[1] | 2 | nothing; the list has 1 item",
        ),
        (
            "{items: {gt: 0}}",
            json!([1, 2]),
            json!([1, 0]),
            "v[1] | more than 0 | 0",
        ),
        ("{items: [1]}", json!([1, 0]), json!([0, 1]), "v[0] | 1 | 0"),
        (
            "{one_of: [1, {a: {b: 2}}]}",
            json!({"a": {"b": 2}}),
            json!(2),
            "v | 1 or a.b: 2 | 2",
        ),
        (
            "{all_of: [{gt: 0}, {lt: 2}]}",
            json!(1),
            json!(0),
            "v | more than 0 | 0",
        ),
        (
            "{not: {any_of: [1, 2]}}",
            json!(3),
            json!(2),
            "v | anything but (1 or 2) | 2",
        ),
        (
            "{x-equals: {a: [1]}}",
            json!({"a": [1.0]}),
            json!({"a": [1], "b": 2}),
            r#"v | {"a":[1]} | {"a":[1],"b":2}"#,
        ),
        // In free-form data, an operator's name can be a key.
        (
            "{count: 42}",
            json!({"count": 42}),
            json!({"count": 1}),
            "v.count | 42 | 1",
        ),
        (
            "{items: [1]}",
            json!({"items": [1]}),
            json!({"items": [2]}),
            "v.items[0] | 1 | 2",
        ),
        (
            "{type: {type: string}}",
            json!({"type": "a"}),
            json!({"type": 1}),
            "v.type | a string | 1",
        ),
        (
            "{type: 'about:blank'}",
            json!({"type": "about:blank"}),
            json!({}),
            r#"v.type | "about:blank" | nothing"#,
        ),
        (
            "'{{not json'",
            json!("{{not json"),
            json!(""),
            r#"v | "{{not json" | """#,
        ),
    ];
    for (assertion, good, bad, failure) in cases {
        let assertion = format!("{{v: {assertion}}}");
        assert_eq!(
            verdict(RAW, &assertion, &json!({"v": good})),
            "",
            "{assertion}"
        );
        assert_eq!(
            verdict(RAW, &assertion, &json!({"v": bad})),
            failure,
            "{assertion}"
        );
    }
}

#[test]
fn a_field_that_protojson_drops_has_its_default() {
    let list = |assertion, reply| verdict("operation: list_tasks", assertion, &reply);
    let defaults = "{tasks: {type: array, count: 0}, totalSize: 0, pageSize: {lte: 1}, nextPageToken: {type: string, not: x}}";
    assert_eq!(list(defaults, json!({})), "");
    assert_eq!(
        list(
            defaults,
            json!({"tasks": null, "totalSize": 0, "nextPageToken": ""})
        ),
        ""
    );
    assert_eq!(
        list(
            "{tasks: [{contextId: '', status: {absent: true}}]}",
            json!({"tasks": [{"status": null}]})
        ),
        ""
    );

    // Presence is asked of what was written, and an ID that is left out is no ID.
    assert_eq!(
        list("{nextPageToken: {exists: true}}", json!({})),
        "nextPageToken | present | nothing"
    );
    assert_eq!(
        list("{tasks: {absent: true}}", json!({"tasks": []})),
        "tasks | absent | []"
    );
    assert_eq!(
        list("{tasks: [{id: {type: string}}]}", json!({"tasks": [{}]})),
        "tasks[0].id | a string | nothing"
    );
    assert_ne!(list("{tasks: [{history: {count: 0}}]}", json!({})), "");
}

#[test]
fn an_event_is_matched_by_its_kind_or_by_its_payloads_fields() {
    let event =
        |assertion, reply: &Value| verdict("operation: subscribe_to_task", assertion, reply);
    let update = json!({"statusUpdate": {"status": {"state": "TASK_STATE_WORKING"}}});
    for assertion in [
        "{status_update: {exists: true}}",
        "{statusUpdate: {}}",
        "{status: {state: TASK_STATE_WORKING}}",
    ] {
        assert_eq!(event(assertion, &update), "");
    }
    assert_eq!(
        event("{status: {state: TASK_STATE_FAILED}}", &update),
        r#"statusUpdate.status.state | "TASK_STATE_FAILED" | "TASK_STATE_WORKING""#
    );
    assert_eq!(event("{append: false}", &json!({"artifactUpdate": {}})), "");
    assert_ne!(event("{append: false}", &update), "");
}

#[test]
fn collection_checks_walk_nested_lists() {
    let claim = |claim: &str, reply: Value| {
        let loaded = read(&with_step(&format!(
            "operation: send_message\nassertions: [{{source: one.response, {claim}}}]"
        )));
        worded(
            loaded.scenarios[0].steps[0].claims[0]
                .check(Place::new("", Some(&reply)), &Values::default()),
        )
    };
    let reply =
        || json!({"task": {"artifacts": [{"parts": [{"text": "a"}]}, {"parts": [{"url": "u"}]}]}});
    let over = |word: &str, text: &str| {
        format!("{word}: {{path: 'task.artifacts[*].parts[*]', match: {{text: {text}}}}}")
    };
    assert_eq!(claim(&over("any", "a"), reply()), "");
    assert_eq!(claim(&over("none", "b"), reply()), "");
    assert_eq!(claim(&over("all", "{not: b}"), reply()), "");
    assert_eq!(
        claim(&over("any", "b"), reply()),
        r#"task.artifacts[*].parts[*] | at least one match for text: "b" | none among 2; the first is {"text":"a"}"#
    );
    assert_eq!(
        claim(&over("none", "a"), reply()),
        r#"task.artifacts[0].parts[0] | no match for text: "a" | {"text":"a"}"#
    );
    assert_eq!(
        claim(&over("all", "a"), reply()),
        r#"task.artifacts[1].parts[0].text | "a" | nothing; the object has only url"#
    );
    assert_eq!(claim(&over("all", "a"), json!({"task": {}})), "");
    assert_eq!(
        claim(&over("all", "a"), json!({"message": {}})),
        "task.artifacts | a list | nothing"
    );
    assert_eq!(
        claim(
            "path: 'task.artifacts[1].parts', match: {count: 1}",
            reply()
        ),
        ""
    );
}
