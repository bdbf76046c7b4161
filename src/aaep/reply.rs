//! Builds valid replies, for the producer tests and the reference subscriber.

use chrono::{DateTime, Utc};
use serde_json::{Value, json};

use super::message::{CLARIFICATION_REPLY, CONFIRMATION_REPLY, Kind, stamp, strings};

/// `decision` is for a confirmation; a clarification gets an answer of a kind that it accepts.
pub fn to(ask: &Value, decision: &str, subscription: &str, time: DateTime<Utc>) -> Value {
    let (name, field, content) = match Kind::of(ask) {
        Some(Kind::Clarification) => (CLARIFICATION_REPLY, "response", response(ask)),
        _ => (CONFIRMATION_REPLY, "decision", json!(decision)),
    };
    json!({
        "type": name,
        "reply_token": ask["reply_token"],
        field: content,
        "subscription_id": subscription,
        "timestamp": stamp(time),
    })
}

fn response(ask: &Value) -> Value {
    let kinds = strings(&ask["accepted_response_kinds"]);
    let takes = |kind| kinds.is_empty() || kinds.contains(&kind);
    match &ask["choices"][0]["value"] {
        Value::String(choice) if takes("multiple_choice") => json!(choice),
        _ if takes("freetext") => json!("Lisbon"),
        _ if takes("yes_no") => json!(false),
        _ if takes("numeric") => json!(1),
        _ => json!("Lisbon"),
    }
}
