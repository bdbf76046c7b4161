//! Values at the edges of each type in the proto, in each spelling that ProtoJSON allows. The
//! generator puts them into requests. A new field of a message gets them with no change here.

use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};
use serde_json::{Map, Value, json};

use super::random::Random;
use crate::a2a::model::COMMON;

/// Past 64 KiB, where buffers end.
const LARGE: usize = 66_000;
/// Together they are below the 100 kB that some web frameworks take by default.
const LARGEST_MESSAGE: usize = 80_000;
const LARGEST_REST: usize = 10_000;
/// Protobuf libraries stop at 100 levels, and each level of a Struct takes three.
const DEEP: usize = 20;

/// These fit in a path, a query and a header's value once they are escaped.
const NAMES: &[&str] = &[
    "a b",
    "a/b",
    "a+b&c=d",
    "?#",
    "%2F%",
    "a:b;c,d",
    "'\"<>\\",
    "Grüße 你好 🚀",
    "null",
    "007",
];
const TEXTS: &[&str] = &[
    "",
    " ",
    " padded\t",
    "\r\n\ndata: x\n\n",
    "\u{0}\u{1b}\u{7f}",
    "\u{2028}\u{2029}\u{85}\u{feff}",
    "e\u{301} \u{e9} \u{10ffff}",
    "\\u0041\\n",
    "{\"a\": 1}",
    "2026-01-02T03:04:05Z",
];
/// Keys that a careless converter renames, or takes for its own.
const KEYS: &[&str] = &[
    "",
    "snake_case",
    "camelCase",
    "a.b",
    "$ref",
    "@type",
    "kind",
    "taskId",
    "é",
];
/// Both alphabets, with and without padding.
const BYTES: &[&str] = &["", "AA==", "AA", "+/+/", "-_-_", "/+8=", "_-8", "QUE9PQ=="];
const MEDIA_TYPES: &[&str] = &[
    "text/plain",
    "application/json",
    "text/plain; charset=utf-8",
];

/// Members of a message beside those that the kit fills in.
pub fn message(random: &mut Random, opens_context: bool, takes_any_data: bool) -> Value {
    let own = ["messageId", "taskId", "contextId", "role"];
    loop {
        let mut message = object(random, &COMMON.message("Message"), &own);
        if opens_context && random.one_in(3) {
            message.insert("contextId".into(), random.pick(NAMES).into());
        }
        let mut message = Value::from(message);
        let parts = message["parts"].as_array_mut().into_iter().flatten();
        for data in parts.filter_map(|part| part.get_mut("data")) {
            if !takes_any_data && !data.is_object() {
                *data = json!({ "value": data.take() });
            }
        }
        if message.to_string().len() <= LARGEST_MESSAGE {
            return message;
        }
    }
}

/// Members of the request with this name, beside those that say what the call is about.
pub fn request(random: &mut Random, name: &'static str) -> Map<String, Value> {
    let own = ["tenant", "id", "message", "configuration"];
    loop {
        let members = object(random, &COMMON.message(name), &own);
        if json!(members).to_string().len() <= LARGEST_REST {
            return members;
        }
    }
}

/// The address is always the kit's own.
pub fn webhook(random: &mut Random) -> Map<String, Value> {
    // A token and credentials travel in a header.
    let mut secret = || random.pick(NAMES).replace(|it: char| !it.is_ascii(), "x");
    let (token, credentials) = (secret(), secret());
    let mut members = Map::new();
    members.insert("id".into(), random.pick(NAMES).into());
    members.insert("token".into(), token.into());
    if random.one_in(2) {
        let authentication = json!({ "scheme": "Bearer", "credentials": credentials });
        members.insert("authentication".into(), authentication);
    }
    members
}

/// Mostly a small one. An integer may be written as a string.
pub fn count(random: &mut Random, least: i32, most: i32) -> Value {
    let count = random.pick(&[least, 1, 1, 2, 2, 3, most]);
    match random.one_in(6) {
        true => count.to_string().into(),
        false => count.into(),
    }
}

fn object(random: &mut Random, shape: &MessageDescriptor, own: &[&str]) -> Map<String, Value> {
    let oneofs = shape.oneofs().filter(|oneof| !oneof.is_synthetic());
    let chosen = Vec::from_iter(oneofs.map(|it| random.pick(&Vec::from_iter(it.fields()))));
    let mut members = Map::new();
    for field in shape.fields().filter(|it| !own.contains(&it.json_name())) {
        let is_content = field.is_list() && matches!(field.kind(), Kind::Message(_));
        let value = match field.containing_oneof() {
            Some(_) if chosen.contains(&field) => single(random, &field),
            Some(_) => continue,
            None if !is_content && !random.one_in(4) => continue,
            None if field.is_list() => {
                let length = usize::from(is_content) + random.below(3);
                (0..length).map(|_| single(random, &field)).collect()
            }
            // The same as leaving it out.
            None if random.one_in(8) => Value::Null,
            None => single(random, &field),
        };
        members.insert(field.json_name().to_owned(), value);
    }
    members
}

fn single(random: &mut Random, field: &FieldDescriptor) -> Value {
    match field.kind() {
        // An agent may fetch an address, and `.invalid` never resolves (RFC 2606).
        Kind::String if ["url", "extensions"].contains(&field.name()) => {
            let rest = ["", "a%20b?c=d&e=%2F#f", "%C3%A9/../x", "a+b;c"];
            format!("https://files.invalid/{}", random.pick(&rest)).into()
        }
        Kind::String if field.name() == "media_type" => random.pick(MEDIA_TYPES).into(),
        Kind::String if field.containing_oneof().is_some() => text(random),
        Kind::String => random.pick(NAMES).into(),
        Kind::Bytes if random.one_in(12) => "/+8A".repeat(LARGE / 4).into(),
        Kind::Bytes => random.pick(BYTES).into(),
        Kind::Bool => random.one_in(2).into(),
        Kind::Int32 => count(random, 0, i32::MAX),
        Kind::Message(shape) => match shape.full_name() {
            "google.protobuf.Value" => free_form(random, 2),
            "google.protobuf.Struct" => members(random, 2),
            _ => object(random, &shape, &[]).into(),
        },
        _ => Value::Null,
    }
}

fn text(random: &mut Random) -> Value {
    match random.below(16) {
        0 => "long ".repeat(LARGE / 5).into(),
        1..=5 => random.pick(NAMES).into(),
        _ => random.pick(TEXTS).into(),
    }
}

fn members(random: &mut Random, depth: usize) -> Value {
    let length = random.below(3);
    let members = (0..length).map(|_| (random.pick(KEYS), free_form(random, depth)));
    members.collect()
}

fn free_form(random: &mut Random, depth: usize) -> Value {
    match random.below(if depth == 0 { 5 } else { 9 }) {
        0 => Value::Null,
        1 => random.pick(&[json!(false), json!(true), json!([]), json!({})]),
        // All that a double holds exactly.
        2 => random
            .pick(&[0, -1, 1 << 31, (1_i64 << 53) - 1, 1 - (1 << 53)])
            .into(),
        3 => random
            .pick(&[0.1, 1e21, f64::MAX, f64::MIN_POSITIVE])
            .into(),
        4 => text(random),
        5 | 6 => members(random, depth - 1),
        7 => (0..=random.below(3))
            .map(|_| free_form(random, depth - 1))
            .collect(),
        _ => (0..DEEP).fold(json!(1), |inner, _| json!({ "in": inner })),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::a2a::{judge::invalid_input::is_invalid, model::Operation};

    #[test]
    fn every_message_is_valid_and_every_field_of_a_part_is_met() {
        let mut keys = std::collections::BTreeSet::new();
        for number in 0..300 {
            let mut message = message(&mut Random::new(1, number), true, true);
            (message["messageId"], message["role"]) = ("m".into(), "ROLE_USER".into());
            for part in message["parts"].as_array().unwrap() {
                keys.extend(part.as_object().unwrap().keys().cloned());
            }
            let request = json!({ "message": message });
            assert!(!is_invalid(Operation::SendMessage, &request), "{request}");
        }
        assert_eq!(keys.len(), COMMON.message("Part").fields().len());
    }
}
