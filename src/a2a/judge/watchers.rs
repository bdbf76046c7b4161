//! The list of watchers. The plan makes each a trial on every interface that it applies to.

use crate::a2a::model::Binding::{self, Grpc, HttpJson, JsonRpc};

pub struct Watcher {
    pub requirement: &'static str,
    pub bindings: &'static [Binding],
    /// What the card must declare for such traffic to exist.
    pub capability: Option<&'static str>,
    /// What it needs to see, for the reason when it saw none.
    pub subject: &'static str,
    /// An agent need never send such a thing, and no behaviour asks for one.
    pub optional: bool,
    /// The tag of the scenarios that make such traffic, if only some do.
    pub traffic: Option<&'static str>,
}

const ALL: &[Binding] = &Binding::ALL;
const JSON: &[Binding] = &[JsonRpc, HttpJson];
const STREAMS: Option<&str> = Some("streaming");
const PUSH: Option<&str> = Some("pushNotifications");

const fn watcher(
    requirement: &'static str,
    bindings: &'static [Binding],
    capability: Option<&'static str>,
    subject: &'static str,
) -> Watcher {
    Watcher {
        requirement,
        bindings,
        capability,
        subject,
        optional: false,
        traffic: None,
    }
}

const fn optional(watcher: Watcher) -> Watcher {
    Watcher {
        optional: true,
        ..watcher
    }
}

#[rustfmt::skip]
pub const WATCHERS: &[Watcher] = &[
    watcher("CARD-STRUCT-001", ALL, Some("extendedAgentCard"), "extended card"),
    Watcher { traffic: Some("sending"), ..watcher("CORE-SEND-001", ALL, None, "reply to a send") },
    Watcher { traffic: Some("listing"), ..watcher("CORE-LIST-004", JSON, None, "list of tasks") },
    watcher("CORE-ERR-001", ALL, None, "error"),
    watcher("CORE-STREAM-001", ALL, STREAMS, "stream"),
    watcher("CORE-STREAM-002", ALL, STREAMS, "stream of a message"),
    watcher("CORE-STREAM-003", ALL, STREAMS, "stream of a task"),
    watcher("CORE-STREAM-004", ALL, STREAMS, "stream of several events"),
    watcher("CORE-STREAM-005", ALL, STREAMS, "stream of several events"),
    watcher("CORE-STREAM-011", ALL, STREAMS, "stream of a follow-up"),
    watcher("CORE-STREAM-012", ALL, STREAMS, "stream of a new task with an artifact"),
    watcher("CORE-STREAM-013", JSON, STREAMS, "stream"),
    watcher("CORE-STREAM-014", ALL, STREAMS, "stream with a status update"),
    watcher("STREAM-ORDER-001", ALL, STREAMS, "stream of several events"),
    watcher("STREAM-SUB-001", ALL, STREAMS, "subscription"),
    watcher("STREAM-SUB-002", ALL, STREAMS, "subscription to a task that finished"),
    watcher("PUSH-DELIVER-003", ALL, PUSH, "webhook call"),
    watcher("PUSH-DELIVER-004", ALL, PUSH, "webhook call"),
    watcher("DM-TASK-001", ALL, None, "task"),
    watcher("DM-TASK-002", ALL, None, "task state"),
    watcher("DM-TASK-003", ALL, None, "second sight of a finished task"),
    watcher("DM-TASK-004", ALL, None, "second sight of a task with a context"),
    watcher("DM-STATUS-001", ALL, None, "task status"),
    watcher("DM-MSG-001", ALL, None, "message"),
    watcher("DM-MSG-002", ALL, None, "message role"),
    watcher("DM-MSG-003", ALL, None, "message in reply to a send"),
    watcher("DM-MSG-004", ALL, None, "status message"),
    watcher("DM-PART-001", ALL, None, "part"),
    watcher("DM-PART-002", JSON, None, "raw part"),
    watcher("DM-ART-001", ALL, None, "artifact"),
    watcher("DM-ART-002", ALL, None, "task with artifacts"),
    // Webhook calls are JSON on every binding.
    optional(watcher("DM-SERIAL-001", ALL, None, "JSON")),
    optional(watcher("DM-SERIAL-002", ALL, None, "enum value in JSON")),
    optional(watcher("DM-SERIAL-003", ALL, None, "timestamp")),
    watcher("DM-SERIAL-004", ALL, None, "update event or webhook configuration"),
    optional(watcher("DM-SERIAL-006", ALL, None, "JSON")),
    optional(watcher("DM-SERIAL-009", &[JsonRpc], None, "JSON")),
    watcher("DM-KIND-001", &[JsonRpc], None, "task or message"),
    watcher("JSONRPC-FMT-001", &[JsonRpc], None, "response"),
    watcher("JSONRPC-FMT-002", &[JsonRpc], None, "response"),
    watcher("JSONRPC-SVC-001", &[JsonRpc], None, "result"),
    watcher("JSONRPC-ERR-001", &[JsonRpc], None, "error"),
    watcher("JSONRPC-ERR-002", &[JsonRpc], None, "A2A error"),
    watcher("JSONRPC-ERR-003", &[JsonRpc], None, "A2A error"),
    optional(watcher("JSONRPC-ERR-007", &[JsonRpc], None, "generic error with data")),
    watcher("JSONRPC-SSE-001", &[JsonRpc], STREAMS, "stream"),
    watcher("JSONRPC-SSE-002", &[JsonRpc], None, "A2A error"),
    watcher("GRPC-SVC-001", &[Grpc], None, "result"),
    watcher("GRPC-SVC-002", &[Grpc], None, "response message"),
    watcher("GRPC-ERR-001", &[Grpc], None, "A2A error"),
    watcher("GRPC-ERR-002", &[Grpc], None, "A2A error"),
    watcher("GRPC-ERR-003", &[Grpc], STREAMS, "stream"),
    watcher("HTTP_JSON-URL-001", &[HttpJson], None, "result"),
    watcher("HTTP_JSON-URL-002", &[HttpJson], None, "result"),
    watcher("HTTP_JSON-SVC-001", &[HttpJson], None, "body"),
    watcher("HTTP_JSON-SVC-003", &[HttpJson], None, "result"),
    watcher("HTTP_JSON-ERR-001", &[HttpJson], None, "error"),
    watcher("HTTP_JSON-ERR-002", &[HttpJson], None, "A2A error"),
    watcher("HTTP_JSON-STATUS-001", &[HttpJson], None, "A2A error"),
    watcher("HTTP_JSON-STATUS-002", &[HttpJson], None, "A2A error"),
    watcher("HTTP_JSON-SSE-001", &[HttpJson], STREAMS, "stream"),
];
