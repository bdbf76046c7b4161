//! Compares two renderings of the same data, whatever each left out or spelled differently. Used
//! by the checks, and by the operator `x-content`.

use serde_json::{Map, Value, json};

use crate::{
    a2a::model::view::{brief, list, member, text, updated_at},
    engine::Failure,
};

/// The value without defaults, with one spelling for numbers and bytes, and times cut to seconds.
pub fn plain(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(plain).collect(),
        Value::Object(members) => {
            let kept = members.iter().filter_map(|(key, value)| {
                let value = match (key.as_str(), value) {
                    ("data", _) => return Some((key.clone(), free_form(value))),
                    ("text", _) => return Some((key.clone(), value.clone())),
                    ("metadata", _) => free_form(value),
                    ("raw", Value::String(bytes)) => bytes
                        .replace('-', "+")
                        .replace('_', "/")
                        .trim_end_matches('=')
                        .into(),
                    ("timestamp", Value::String(time)) => time
                        .get(.."2026-03-01T10:00:00".len())
                        .unwrap_or(time)
                        .into(),
                    _ => plain(value),
                };
                (!is_default(&value)).then(|| (key.clone(), value))
            });
            Value::Object(kept.collect())
        }
        other => other.clone(),
    }
}

/// Protobuf holds every number of free-form data as a double.
fn free_form(value: &Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(items) => items.iter().map(free_form).collect(),
        Value::Object(members) => members
            .iter()
            .map(|(key, value)| (key.clone(), free_form(value)))
            .collect::<Map<_, _>>()
            .into(),
        other => other.clone(),
    }
}

fn is_default(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
        _ => false,
    }
}

/// The first place where two values differ: its path, and what each has there.
pub fn difference(at: &str, expected: &Value, got: &Value) -> Option<(String, String, String)> {
    match (expected, got) {
        _ if expected == got => None,
        (Value::Object(one), Value::Object(other)) => {
            let inner = one
                .keys()
                .chain(other.keys())
                .find_map(|key| difference(&member(at, key), &expected[key], &got[key]));
            inner.or_else(|| Some((at.to_owned(), brief(expected), brief(got))))
        }
        (Value::Array(one), Value::Array(other)) if one.len() == other.len() => {
            let mut pairs = one.iter().zip(other).enumerate();
            pairs
                .find_map(|(index, (one, other))| difference(&format!("{at}[{index}]"), one, other))
        }
        _ => {
            let shown = |value: &Value| {
                if value.is_null() {
                    "nothing".into()
                } else {
                    brief(value)
                }
            };
            Some((at.to_owned(), shown(expected), shown(got)))
        }
    }
}

/// What an artifact holds. An agent may join neighbouring text parts when it stores them.
pub fn content(parts: &[Value]) -> Vec<Value> {
    let mut content: Vec<Value> = Vec::new();
    for part in parts.iter().map(plain) {
        match (content.last_mut(), part.get("text").and_then(Value::as_str)) {
            (Some(Value::String(before)), Some(more)) => before.push_str(more),
            (_, Some(words)) => content.push(words.into()),
            (_, None) => content.push(
                ["raw", "url", "data"]
                    .into_iter()
                    .filter_map(|kind| Some((kind, part.get(kind)?.clone())))
                    .collect(),
            ),
        }
    }
    content
}

/// The content of each of a task's artifacts, by ID.
pub fn artifacts(task: &Value) -> Value {
    let each = list(task, "artifacts").iter();
    each.map(|artifact| {
        (
            text(artifact, "artifactId"),
            Value::from(content(list(artifact, "parts"))),
        )
    })
    .collect()
}

/// Where a listed task was updated later than the one before it. None if one of them has no time.
pub fn not_newest_first(at: &str, before: &Value, task: &Value) -> Option<Option<Failure>> {
    let [shown, written] = [before, task].map(|it| text(&it["status"], "timestamp"));
    Some((updated_at(task)? > updated_at(before)?).then(|| {
        let expected = format!("no later than {shown}, the task before it");
        Failure::new(format!("{at}.status.timestamp"), expected, written)
    }))
}

/// For `x-content`: where `got` lacks what a list of artifacts, or a message, holds.
pub fn content_difference(at: &str, wanted: &Value, got: &Value) -> Option<Failure> {
    if wanted.is_array() {
        let [wanted, got] = [wanted, got].map(|list| artifacts(&json!({ "artifacts": list })));
        return wanted.as_object()?.iter().find_map(|(id, content)| {
            let (_, expected, got) = difference("", content, &got[id])?;
            Some(Failure::new(
                at,
                format!("artifact {id:?} with {expected}"),
                got,
            ))
        });
    }
    let essence = |message: &Value| {
        let keys = wanted["metadata"]
            .as_object()
            .into_iter()
            .flat_map(Map::keys);
        let metadata: Value = keys
            .map(|key| (key.clone(), free_form(&message["metadata"][key])))
            .collect();
        json!({ "role": message["role"], "parts": content(list(message, "parts")), "metadata": metadata })
    };
    let (at, expected, got) = difference(at, &essence(wanted), &essence(got))?;
    Some(Failure::new(at, expected, got))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn spellings_of_the_same_data_are_equal() {
        let one = json!({ "name": "", "parts": [{ "raw": "-_8" }, { "data": { "n": 1 } }], "history": [] });
        let other = json!({ "parts": [{ "raw": "+/8=" }, { "data": { "n": 1.0 } }] });
        assert_eq!(difference("", &plain(&one), &plain(&other)), None);
    }

    #[test]
    fn free_form_data_keeps_its_empty_values() {
        let (one, other) = (json!({ "data": { "on": false } }), json!({ "data": {} }));
        let found = difference("", &plain(&one), &plain(&other));
        assert_eq!(
            found,
            Some(("data.on".into(), "false".into(), "nothing".into()))
        );
    }

    #[test]
    fn text_chunks_equal_their_join_but_not_another_order() {
        let chunks = content(&[json!({ "text": "a" }), json!({ "text": "b" })]);
        assert_eq!(chunks, content(&[json!({ "text": "ab" })]));
        assert_ne!(
            chunks,
            content(&[json!({ "text": "b" }), json!({ "text": "a" })])
        );
    }
}
