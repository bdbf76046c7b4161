//! The strict schema of every A2A message, generated from a dialect's descriptor.
//! The watchers hold answers to it.

use std::collections::HashMap;

use prost_reflect::{DescriptorPool, FieldDescriptor, Kind, MessageDescriptor};

use super::descriptor;

pub struct Shape {
    pub name: String,
    pub fields: Vec<Field>,
}

pub struct Field {
    pub json_name: String,
    pub proto_name: String,
    pub value: ValueType,
    pub container: Container,
    pub required: bool,
    /// A member of the message's one-of. No A2A message has two.
    pub alternative: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Container {
    Single,
    List,
    Map,
}

pub enum ValueType {
    String,
    Bytes,
    Bool,
    Integer,
    /// Numbers and names, without the zero value, which means "not set".
    Enum(Vec<(i64, String)>),
    Timestamp,
    /// Free-form, so nothing inside is looked at.
    Object,
    AnyJson,
    Message(String),
}

/// The shape of each message of a package, by its short name.
pub(super) fn shapes(pool: &DescriptorPool, package: &str) -> HashMap<String, Shape> {
    pool.all_messages()
        .filter(|message| message.package_name() == package)
        .map(|message| (message.name().to_owned(), shape_of(&message)))
        .collect()
}

fn shape_of(message: &MessageDescriptor) -> Shape {
    Shape {
        name: message.name().to_owned(),
        fields: message.fields().map(|field| field_of(&field)).collect(),
    }
}

fn field_of(field: &FieldDescriptor) -> Field {
    let (container, kind) = match field.kind() {
        Kind::Message(entry) if field.is_map() => {
            (Container::Map, entry.map_entry_value_field().kind())
        }
        kind if field.is_list() => (Container::List, kind),
        kind => (Container::Single, kind),
    };
    Field {
        json_name: field.json_name().to_owned(),
        proto_name: field.name().to_owned(),
        value: value_type(kind),
        container,
        required: descriptor::is_required(field),
        alternative: field
            .containing_oneof()
            .is_some_and(|oneof| !oneof.is_synthetic()),
    }
}

fn value_type(kind: Kind) -> ValueType {
    match kind {
        Kind::String => ValueType::String,
        Kind::Bytes => ValueType::Bytes,
        Kind::Bool => ValueType::Bool,
        Kind::Enum(values) => ValueType::Enum(
            values
                .values()
                .filter(|value| value.number() != 0)
                .map(|value| (value.number().into(), value.name().to_owned()))
                .collect(),
        ),
        Kind::Message(message) => match message.full_name() {
            "google.protobuf.Timestamp" => ValueType::Timestamp,
            "google.protobuf.Struct" => ValueType::Object,
            "google.protobuf.Value" => ValueType::AnyJson,
            _ => ValueType::Message(message.name().to_owned()),
        },
        _ => ValueType::Integer,
    }
}
