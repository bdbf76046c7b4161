//! Builds valid replies, for the producer tests and the reference subscriber, and says which
//! replies an ask takes.

use chrono::{DateTime, Utc};
use serde_json::{Value, json};

use super::message::{CLARIFICATION_REPLY, CONFIRMATION_REPLY, Kind, stamp, strings};

/// `decision` is for a confirmation; a clarification gets an answer of a kind that it accepts.
pub fn to(ask: &Value, decision: &str, subscription: &str, time: DateTime<Utc>) -> Value {
    let (field, content) = match type_for(ask) {
        CLARIFICATION_REPLY => ("response", response(ask)),
        _ => ("decision", json!(decision)),
    };
    json!({
        "type": type_for(ask),
        "reply_token": ask["reply_token"],
        field: content,
        "subscription_id": subscription,
        "timestamp": stamp(time),
    })
}

pub fn type_for(ask: &Value) -> &'static str {
    match Kind::of(ask) {
        Some(Kind::Clarification) => CLARIFICATION_REPLY,
        _ => CONFIRMATION_REPLY,
    }
}

/// Whether a clarification accepts this kind of answer.
pub fn takes(ask: &Value, kind: &str) -> bool {
    let kinds = strings(&ask["accepted_response_kinds"]);
    kinds.is_empty() || kinds.contains(&kind)
}

fn response(ask: &Value) -> Value {
    let takes = |kind| takes(ask, kind);
    match &ask["choices"][0]["value"] {
        Value::String(choice) if takes("multiple_choice") => json!(choice),
        _ if takes("freetext") => json!("Lisbon"),
        _ if takes("yes_no") => json!(false),
        _ if takes("numeric") => json!(1),
        _ => json!("Lisbon"),
    }
}
