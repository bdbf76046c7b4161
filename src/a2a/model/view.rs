//! Reads ProtoJSON as a client does: an absent field has its default value. Used by watchers,
//! fixtures and checks.

use base64::{
    Engine,
    alphabet::{STANDARD, URL_SAFE},
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use chrono::{DateTime, TimeDelta, Utc};
use serde_json::Value;

use super::state;
use crate::engine::text::excerpt;

pub fn text<'a>(object: &'a Value, key: &str) -> &'a str {
    object[key].as_str().unwrap_or_default()
}

pub fn list<'a>(object: &'a Value, key: &str) -> &'a [Value] {
    object[key].as_array().map_or(&[], Vec::as_slice)
}

/// ProtoJSON may write an integer as a string.
pub fn integer(value: &Value) -> Option<i64> {
    match value {
        Value::Null => Some(0),
        Value::String(digits) => digits.parse().ok(),
        Value::Number(number) => number.as_i64().or_else(|| {
            let float = number.as_f64()?;
            (float.fract() == 0.0).then_some(float as i64)
        }),
        _ => None,
    }
}

/// The state of a task or a status update.
pub fn state_of(holder: &Value) -> &str {
    text(&holder["status"], "state")
}

pub fn updated_at(holder: &Value) -> Option<DateTime<Utc>> {
    let time = DateTime::parse_from_rfc3339(text(&holder["status"], "timestamp"));
    Some(time.ok()?.to_utc())
}

pub fn status_message_id(task: &Value) -> &str {
    text(&task["status"]["message"], "messageId")
}

/// By how much a time may have been cut: an agent may keep finer times than it writes.
pub fn grain(time: DateTime<Utc>) -> TimeDelta {
    match time.timestamp_subsec_nanos() {
        0 => TimeDelta::seconds(1),
        _ => TimeDelta::milliseconds(1),
    }
}

/// The kind and content of a StreamResponse or a SendMessageResponse.
pub fn payload(event: &Value) -> Option<(&'static str, &Value)> {
    ["task", "message", "statusUpdate", "artifactUpdate"]
        .into_iter()
        .map(|kind| (kind, &event[kind]))
        .find(|(_, content)| content.is_object())
}

/// The state that an event reports, if it reports one.
pub fn event_state(event: &Value) -> Option<&str> {
    let (_, content) = payload(event)?;
    content["status"]["state"].as_str()
}

pub fn event_task_id(event: &Value) -> &str {
    match payload(event) {
        Some(("task", task)) => text(task, "id"),
        Some((_, content)) => text(content, "taskId"),
        None => "",
    }
}

pub fn last_state(events: &[Value]) -> Option<&str> {
    events.iter().rev().find_map(event_state)
}

pub fn reaches_terminal(events: &[Value]) -> bool {
    events
        .iter()
        .filter_map(event_state)
        .any(state::is_terminal)
}

/// The text parts of a message or an artifact, joined.
pub fn joined_text(holder: &Value) -> String {
    list(holder, "parts")
        .iter()
        .map(|part| text(part, "text"))
        .collect()
}

/// A value for a failure message, cut where it stops being readable.
pub fn brief(value: &Value) -> String {
    clip(&value.to_string())
}

pub fn clip(text: &str) -> String {
    excerpt(text, 200)
}

/// A name without its letter case and separators, to recognise it when misspelled.
pub fn letters(name: &str) -> String {
    let kept = name.chars().filter(char::is_ascii_alphanumeric);
    kept.map(|letter| letter.to_ascii_lowercase()).collect()
}

/// The path of a member of the value at `at`.
pub fn member(at: &str, name: &str) -> String {
    if at.is_empty() {
        name.to_owned()
    } else {
        format!("{at}.{name}")
    }
}

/// ProtoJSON takes either alphabet, padded or not.
pub fn is_base64(text: &str) -> bool {
    let config = GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true);
    [STANDARD, URL_SAFE]
        .iter()
        .any(|alphabet| GeneralPurpose::new(alphabet, config).decode(text).is_ok())
}
