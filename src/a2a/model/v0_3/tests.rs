//! The codec of 0.3 against examples from its specification. The reference agent uses the same
//! codec as the client, so only these show a mistake that both would make.

use serde_json::{Value, json};

use super::{V0_3, codec::Translator};
use crate::a2a::model::{Binding, Codec, Dialect, Operation, V1_0};

fn send() -> Value {
    json!({
        "message": {"messageId": "m", "role": "ROLE_USER", "parts": [
            {"text": "hi"},
            {"raw": "aGk=", "filename": "a.txt", "mediaType": "text/plain"},
            {"data": {"a": 1}},
        ]},
        "configuration": {"returnImmediately": true},
    })
}

#[test]
fn a_send_on_json_rpc_has_kinds_and_says_whether_it_blocks() {
    let written = Translator.requests(Binding::JsonRpc, Operation::SendMessage, &send());
    let expected = json!({
        "message": {"kind": "message", "messageId": "m", "role": "user", "parts": [
            {"kind": "text", "text": "hi"},
            {"kind": "file", "file": {"bytes": "aGk=", "name": "a.txt", "mimeType": "text/plain"}},
            {"kind": "data", "data": {"a": 1}},
        ]},
        "configuration": {"blocking": false},
    });
    assert_eq!(written, [expected]);
}

#[test]
fn a_send_on_rest_follows_the_proto_first() {
    let written = Translator.requests(Binding::HttpJson, Operation::SendMessage, &send());
    let message = &written[0]["message"];
    assert_eq!(message["role"], "ROLE_USER");
    assert_eq!(message["content"][2], json!({"data": {"data": {"a": 1}}}));
    assert_eq!(written[1]["message"]["kind"], "message");
}

#[test]
fn a_task_is_read_into_the_common_form() {
    let task = json!({
        "kind": "task", "id": "t", "contextId": "c", "status": {"state": "input-required"},
        "artifacts": [{"artifactId": "a", "parts": [{"kind": "file", "file": {"uri": "https://a.test/"}}]}],
    });
    let read = Translator.read_reply(Binding::JsonRpc, Operation::SendMessage, &task, 0);
    let expected = json!({"task": {
        "id": "t", "contextId": "c", "status": {"state": "TASK_STATE_INPUT_REQUIRED"},
        "artifacts": [{"artifactId": "a", "parts": [{"url": "https://a.test/"}]}],
    }});
    assert_eq!(read, expected);

    let task = json!({"id": "t", "status": {"state": "TASK_STATE_CANCELLED"}});
    let read = Translator.read_reply(Binding::Grpc, Operation::GetTask, &task, 0);
    assert_eq!(read["status"]["state"], "TASK_STATE_CANCELED");
}

#[test]
fn what_is_misshapen_passes_through() {
    let odd = [
        json!(null),
        json!(7),
        json!([[]]),
        json!({"kind": 1, "parts": [0], "status": [], "file": ""}),
    ];
    for (value, binding) in odd
        .iter()
        .flat_map(|it| Binding::ALL.map(|binding| (it, binding)))
    {
        for operation in V0_3.operations() {
            Translator.read_reply(binding, operation, value, 0);
            Translator.requests(binding, operation, value);
        }
        Translator.read_card(value);
        Translator.read_delivery(value);
    }
}

#[test]
fn a_version_is_known_by_its_major_and_minor_number() {
    for (written, dialect) in [
        ("0.2.5", Some(&V0_3)),
        ("0.3.0", Some(&V0_3)),
        ("v1", Some(&V1_0)),
        ("0.1.0", None),
        ("1.1", None),
    ] {
        assert_eq!(Dialect::of_version(written), dialect, "{written}");
    }
}
