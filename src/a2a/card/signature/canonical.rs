//! The payloads that a card's signature may cover. §8.4.1 and §8.4.2 disagree about default
//! values, and SDKs differ from both, so there are four. Used by `signature`.

use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};
use serde_json::{Map, Value};

use crate::a2a::model::{COMMON, descriptor};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// §8.4.1: defaults stay only in REQUIRED fields, and in `optional` ones that are set.
    Presence,
    /// §8.4.2: no field keeps a default.
    NoDefaults,
    /// As `Presence`, then without any empty string, list or object, at any depth.
    NoEmpties,
    AsServed,
}

impl Form {
    pub const ALL: [Self; 4] = [
        Self::Presence,
        Self::NoDefaults,
        Self::NoEmpties,
        Self::AsServed,
    ];

    pub fn description(self) -> &'static str {
        match self {
            Self::Presence => "the card under the field presence rules of §8.4.1",
            Self::NoDefaults => "the card without any default value",
            Self::NoEmpties => "the card without empty strings, lists and objects",
            Self::AsServed => "the card as served",
        }
    }
}

/// Whether members that the proto lacks are signed. A signer that works from the proto never
/// sees those which its server adds for older clients; a newer one signs fields of its own.
#[derive(Clone, Copy, PartialEq)]
enum Unknown {
    Dropped,
    Kept,
}

/// The bytes to sign: the card in this form, without `signatures`, under RFC 8785.
pub fn payload(card: &Value, form: Form) -> Vec<u8> {
    jcs(&reading(card, form, Unknown::Dropped))
}

/// Every distinct legal payload, each an object, before RFC 8785.
pub fn readings(card: &Value) -> Vec<(Form, Value)> {
    let mut distinct: Vec<(Form, Value)> = Vec::new();
    for unknown in [Unknown::Dropped, Unknown::Kept] {
        for form in Form::ALL {
            let reading = reading(card, form, unknown);
            if distinct.iter().all(|(_, earlier)| *earlier != reading) {
                distinct.push((form, reading));
            }
        }
    }
    distinct
}

pub fn jcs(value: &Value) -> Vec<u8> {
    // Only NaN and keys that are not strings have no canonical form, and a `Value` has neither.
    serde_json_canonicalizer::to_vec(value).unwrap_or_default()
}

fn reading(card: &Value, form: Form, unknown: Unknown) -> Value {
    let mut members = card.as_object().cloned().unwrap_or_default();
    members.shift_remove("signatures");
    if form == Form::AsServed {
        return Value::Object(members);
    }
    let card = message(&members, &COMMON.message("AgentCard"), form, unknown);
    match form {
        Form::NoEmpties => without_empties(card).unwrap_or_else(|| Map::new().into()),
        _ => card,
    }
}

fn message(
    members: &Map<String, Value>,
    schema: &MessageDescriptor,
    form: Form,
    unknown: Unknown,
) -> Value {
    let mut kept = Map::new();
    for (name, value) in members {
        let field = schema
            .get_field_by_json_name(name)
            .or_else(|| schema.get_field_by_name(name));
        match field {
            // In ProtoJSON, null is a field that is not set.
            Some(_) if value.is_null() => {}
            Some(field) => {
                let value = field_value(value, &field, form, unknown);
                if !is_default(&value) || keeps_default(&field, form) {
                    kept.insert(field.json_name().to_owned(), value);
                }
            }
            None if unknown == Unknown::Kept => {
                kept.insert(name.clone(), value.clone());
            }
            None => {}
        }
    }
    if form == Form::Presence {
        // The served JSON may leave out a REQUIRED field at its default; the payload may not.
        for field in schema.fields().filter(descriptor::is_required) {
            kept.entry(field.json_name())
                .or_insert_with(|| default_of(&field));
        }
    }
    Value::Object(kept)
}

fn field_value(value: &Value, field: &FieldDescriptor, form: Form, unknown: Unknown) -> Value {
    let element = |value: &Value, kind: Kind| match (value, kind) {
        (Value::Object(members), Kind::Message(schema))
            if schema.package_name() == COMMON.package =>
        {
            message(members, &schema, form, unknown)
        }
        _ => value.clone(),
    };
    match (value, field.kind()) {
        (Value::Object(entries), Kind::Message(entry)) if field.is_map() => entries
            .iter()
            .map(|(key, value)| (key, element(value, entry.map_entry_value_field().kind())))
            .collect(),
        (Value::Array(items), kind) => items
            .iter()
            .map(|item| element(item, kind.clone()))
            .collect(),
        (_, kind) => element(value, kind),
    }
}

fn keeps_default(field: &FieldDescriptor, form: Form) -> bool {
    match form {
        // A message that is set is no default, even with nothing in it.
        Form::NoDefaults => field.supports_presence() && field.kind().as_message().is_some(),
        _ => field.supports_presence() || descriptor::is_required(field),
    }
}

fn is_default(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(set) => !set,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
    }
}

/// Every REQUIRED field of a card is a list, a map, a message or a string.
fn default_of(field: &FieldDescriptor) -> Value {
    match field.kind() {
        _ if field.is_list() => Value::Array(Vec::new()),
        Kind::Message(_) => Value::Object(Map::new()),
        _ => Value::String(String::new()),
    }
}

fn without_empties(value: Value) -> Option<Value> {
    let value = match value {
        Value::Bool(_) | Value::Number(_) => return Some(value),
        Value::Array(items) => items.into_iter().filter_map(without_empties).collect(),
        Value::Object(members) => members
            .into_iter()
            .filter_map(|(name, value)| Some((name, without_empties(value)?)))
            .collect(),
        Value::Null | Value::String(_) => value,
    };
    (!is_default(&value)).then_some(value)
}
