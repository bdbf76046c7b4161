//! How answers are carried: media types, JSON-RPC envelopes, and what could not be decoded. Asked
//! of every answer.

use serde_json::Value;

use super::findings::Findings;
use crate::{
    a2a::{
        binding::{Envelope, ForeignEvent, Record},
        model::{
            Binding, Operation,
            view::{brief, member},
        },
    },
    engine::{Failure, HeaderBlock},
    net,
};

/// The requirement that says how this answer's messages are carried.
pub fn carrier(record: &Record) -> &'static str {
    match (
        record.binding,
        record.operation.is_some_and(Operation::streams),
    ) {
        (Binding::Grpc, false) => "GRPC-SVC-002",
        (Binding::Grpc, true) => "GRPC-ERR-003",
        (Binding::JsonRpc, false) => "JSONRPC-FMT-001",
        (Binding::JsonRpc, true) => "JSONRPC-SSE-001",
        (Binding::HttpJson, false) => "HTTP_JSON-SVC-003",
        (Binding::HttpJson, true) => "HTTP_JSON-SSE-001",
    }
}

/// The media type without its parameters, in lower case.
pub fn media_type(headers: &HeaderBlock) -> String {
    net::media_type(headers.get("content-type").unwrap_or_default())
}

pub fn wrong_media_type(expected: &str, got: &str) -> Failure {
    Failure::new(
        "header Content-Type",
        expected,
        if got.is_empty() { "none" } else { got },
    )
}

pub fn check(record: &Record, findings: &mut Findings) {
    for flaw in &record.flaws {
        let requirement = match record.binding {
            Binding::Grpc => "GRPC-SVC-002",
            // The error watcher describes an error body that is not JSON.
            Binding::HttpJson if record.error.is_some() && !record.streamed => continue,
            _ => carrier(record),
        };
        findings.unreadable(requirement, flaw.clone());
    }
    // An operation that is a plain GET, as the extended card was in 0.2, owes no envelope.
    if record.binding == Binding::JsonRpc && record.exchange.request.method == "GET" {
        return;
    }
    if record.binding != Binding::Grpc {
        content_type(record, findings);
        foreign_event(record, findings);
    }
    if record.binding == Binding::JsonRpc {
        for envelope in &record.envelopes {
            json_rpc(record, envelope, findings);
        }
        if let (Some(error), []) = (&record.error, record.envelopes.as_slice()) {
            let got = format!("only {}", error.message);
            findings.unreadable(
                "JSONRPC-FMT-001",
                Failure::new("body", "a JSON-RPC response", got),
            );
        }
    }
}

/// SSE lets a client pass over an event by its name, and A2A does not say whether one must.
fn foreign_event(record: &Record, findings: &mut Findings) {
    const REQUIREMENT: &str = "CORE-STREAM-013";
    match &record.foreign_event {
        Some(ForeignEvent { name, data }) => {
            let expected = "only A2A events; send anything else as an SSE comment";
            let got = format!("an event named {name:?} with the data {data:?}");
            findings.violate(REQUIREMENT, Failure::new("events", expected, got));
        }
        None if record.streamed && !record.payloads.is_empty() => findings.saw(REQUIREMENT),
        None => {}
    }
}

fn content_type(record: &Record, findings: &mut Findings) {
    let Some(response) = &record.exchange.response else {
        return;
    };
    let media = media_type(&response.headers);
    if record.operation.is_some_and(Operation::streams) && !record.payloads.is_empty() {
        let streamed = media == "text/event-stream";
        findings.check(carrier(record), streamed, || {
            wrong_media_type("text/event-stream", &media)
        });
        return findings.check(carrier(record), response.status == 200, || {
            Failure::new("status", "200", response.status.to_string())
        });
    }
    // An error may come as a stream's first event, an empty stream is its trial's to report, and a
    // deletion may have no body.
    let may_stream = record.error.is_some() || record.operation.is_some_and(Operation::streams);
    if (record.streamed && may_stream) || (media.is_empty() && response.body.is_empty()) {
        return;
    }
    if record.binding == Binding::JsonRpc {
        let expected = "application/json";
        findings.check("JSONRPC-FMT-002", media == expected, || {
            wrong_media_type(expected, &media)
        });
    } else if !response.body.is_empty() && !is_faulted_error(record) {
        let legal = record.dialect.rules.rest_media_types;
        findings.check("HTTP_JSON-SVC-001", legal.contains(&&*media), || {
            wrong_media_type(legal[0], &media)
        });
        if legal[1..].contains(&&*media) {
            findings.notes.push("REST answers are application/json, as in v1.0.0; v1.0.1 recommends application/a2a+json (§11.1)".into());
        }
    }
}

/// Where an error need only be JSON, one that is not has failed for that already.
fn is_faulted_error(record: &Record) -> bool {
    record.error.is_some() && record.envelopes.is_empty() && !record.dialect.rules.has_error_details
}

fn json_rpc(record: &Record, envelope: &Envelope, findings: &mut Findings) {
    let (requirement, at) = match envelope.event {
        Some(index) => ("JSONRPC-SSE-001", format!("events[{index}]")),
        None => ("JSONRPC-FMT-001", String::new()),
    };
    let body = &envelope.json;
    let failed = body.get("error").is_some();
    if body.get("result").is_some() == failed {
        let got = if failed { "both".into() } else { brief(body) };
        return findings.unreadable(
            requirement,
            Failure::new(at, "a JSON-RPC response with one of result and error", got),
        );
    }
    let shown = |key| body.get(key).map_or_else(|| "no such field".into(), brief);
    findings.check(requirement, body["jsonrpc"] == "2.0", || {
        Failure::new(member(&at, "jsonrpc"), "\"2.0\"", shown("jsonrpc"))
    });
    let Some(sent) = &record.request_id else {
        return;
    };
    // A server that could not read the request cannot know its ID.
    let unread = matches!(body["error"]["code"].as_i64(), Some(-32700 | -32600));
    let echoed = body
        .get("id")
        .is_some_and(|id| id == sent || (unread && *id == Value::Null));
    findings.check(requirement, echoed, || {
        Failure::new(
            member(&at, "id"),
            format!("{sent}, the request's"),
            shown("id"),
        )
    });
}
