//! Builds a producer's valid messages, for the subscriber tests and the reference producer.

use chrono::Utc;
use serde_json::{Value, json};

use super::message::{ACCEPTED, CONTEXT, Kind, MANIFEST, VERSION, merged, new_id, stamp};

/// An event without its envelope. `summary` is left out if it is empty.
pub fn body(kind: Kind, summary: &str, fields: Value) -> Value {
    let urgency = if kind.is_critical() {
        "critical"
    } else {
        "normal"
    };
    let mut body = json!({"type": kind.compact(), "urgency": urgency});
    if !summary.is_empty() {
        body["summary_normal"] = json!(summary);
    }
    merged(body, fields)
}

/// Puts a body in an envelope. The body's own fields win.
pub fn seal(agent: &str, session: &str, body: Value) -> Value {
    let envelope = json!({
        "@context": CONTEXT,
        "type": null,
        "event_id": new_id("evt"),
        "session_id": session,
        "timestamp": stamp(Utc::now()),
        "producer": {"agent_id": agent, "agent_version": env!("CARGO_PKG_VERSION")},
        "localization_hints": {"primary_language": "en-US"},
    });
    merged(envelope, body)
}

pub fn state(from: &str, to: &str) -> Value {
    let summary = format!("Now {}.", to.replace('_', " "));
    body(
        Kind::State,
        &summary,
        json!({"from_state": from, "to_state": to}),
    )
}

pub fn progress(percent: usize) -> Value {
    let fields = json!({"urgency": "background", "progress": {"percent": percent}});
    body(Kind::Progress, &format!("{percent} percent."), fields)
}

pub fn chunk(output: &str, text: &str, position: usize, hint: &str) -> Value {
    let complete = hint == "completion";
    let fields = json!({"output_id": output, "chunk": text, "position": position, "complete": complete, "coalesce_hint": hint});
    body(Kind::Output, "", fields)
}

/// A call and its completion.
pub fn call(tool: &str, status: &str, traits: Value) -> [Value; 2] {
    let call = json!({"tool": tool, "tool_call_id": new_id("call")});
    [
        body(
            Kind::Invoked,
            &format!("Calling {tool}."),
            merged(call.clone(), traits),
        ),
        body(
            Kind::ToolCompleted,
            &format!("{tool} returned."),
            merged(call, json!({"status": status})),
        ),
    ]
}

pub fn confirmation(action: &str, seconds: u64) -> Value {
    let fields = json!({
        "action": action,
        "consequence": "Nothing happens outside this test.",
        "reply_token": new_id("rpl"),
        "timeout_seconds": seconds,
        "default_decision": "reject",
        "risk_level": "low",
        "reversibility": "reversible",
    });
    body(Kind::Confirmation, &format!("Confirm: {action}"), fields)
}

/// `kind` is the one kind of answer that it accepts.
pub fn clarification(kind: &str, seconds: u64) -> Value {
    let mut fields = json!({
        "question": "Which will it be?",
        "reply_token": new_id("rpl"),
        "timeout_seconds": seconds,
        "accepted_response_kinds": [kind],
    });
    if kind == "multiple_choice" {
        fields["choices"] =
            json!([{"value": "lagos", "label": "Lagos"}, {"value": "lima", "label": "Lima"}]);
    }
    body(Kind::Clarification, "Which will it be?", fields)
}

pub fn handoff() -> Value {
    let fields = json!({"reason": "A person should take this on.", "target_kind": "human"});
    body(Kind::Handoff, "Handing over to a person.", fields)
}

/// The event that starts or ends a session.
pub fn lifecycle(kind: Kind) -> Value {
    let (summary, fields) = match kind {
        Kind::Errored => ("The work failed.", json!({"error_category": "transient"})),
        Kind::Cancelled => (
            "The work was cancelled.",
            json!({"cancelled_by": "producer"}),
        ),
        Kind::Started => ("Working on the request.", json!({})),
        _ => ("Done.", json!({})),
    };
    body(kind, summary, fields)
}

pub fn accepted(agent: &str, subscription: &str, honoured: &Value) -> Value {
    json!({
        "type": ACCEPTED,
        "subscription_id": subscription,
        "aaep_version": VERSION,
        "producer": {"agent_id": agent},
        "honored_capabilities": honoured,
    })
}

pub fn manifest(agent: &str) -> Value {
    json!({
        "@context": CONTEXT,
        "type": MANIFEST,
        "agent_id": agent,
        "aaep_versions_supported": [VERSION],
        "conformance_levels_supported": [1, 2, 3],
    })
}
