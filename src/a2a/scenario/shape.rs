//! What the proto says of a place in a reply. It tells fields from operators, shows up misspelt
//! names, and gives the defaults that ProtoJSON leaves out.
//! Used by the parser, paths and the matcher.

use prost_reflect::{EnumDescriptor, FieldDescriptor, Kind, MessageDescriptor};
use serde_json::{Value, json};

use crate::a2a::model::COMMON;
use crate::a2a::model::descriptor;

#[derive(Clone, Debug)]
pub enum Shape {
    /// Anything: metadata, a data part, the body of a raw step.
    Free,
    Scalar,
    Enum(EnumDescriptor),
    Message(MessageDescriptor),
    List(Box<Shape>),
    /// A StreamResponse, whose payload's fields may be named directly.
    Event,
}

/// What it means when a reply lacks a member.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Omitted {
    /// Nothing is known of the member, and null is a value like any other.
    #[default]
    Unknown,
    /// It is not set, and null says the same.
    Unset,
    /// It has this value.
    Default(Value),
    /// Text that equals `""`, but does not count as a string: an ID that is left out is no ID.
    NoText { required: bool },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub name: String,
    pub omitted: Omitted,
    /// It is looked for inside an event's payload. These kinds of payload have it.
    pub payload_of: Option<Vec<String>>,
}

impl Member {
    pub fn unknown(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            omitted: Omitted::Unknown,
            payload_of: None,
        }
    }
}

impl Shape {
    pub fn named(message: &'static str) -> Self {
        Self::Message(COMMON.message(message))
    }

    pub fn of_message(message: MessageDescriptor) -> Self {
        match (message.package_name(), message.name()) {
            ("google.protobuf", "Timestamp") => Self::Scalar,
            ("google.protobuf", _) => Self::Free,
            (_, "StreamResponse") => Self::Event,
            _ => Self::Message(message),
        }
    }

    fn of_field(field: &FieldDescriptor) -> Self {
        let one = match field.kind() {
            _ if field.is_map() => Self::Free,
            Kind::Message(message) => Self::of_message(message),
            Kind::Enum(values) => Self::Enum(values),
            _ => Self::Scalar,
        };
        if field.is_list() {
            Self::List(Box::new(one))
        } else {
            one
        }
    }

    pub fn element(&self) -> Self {
        match self {
            Self::List(element) => (**element).clone(),
            _ => Self::Free,
        }
    }

    /// The member that the proto has here under this name.
    pub fn member(&self, name: &str) -> Option<(Member, Self)> {
        let describe = |field: &FieldDescriptor, payload_of| {
            let shape = Self::of_field(field);
            let omitted = omitted(field, &shape);
            (
                Member {
                    name: field.json_name().to_owned(),
                    omitted,
                    payload_of,
                },
                shape,
            )
        };
        match self {
            Self::Message(message) => Some(describe(&message.get_field_by_json_name(name)?, None)),
            Self::Event => {
                let event = COMMON.message("StreamResponse");
                let kind = event
                    .get_field_by_json_name(name)
                    .or_else(|| event.get_field_by_name(name));
                if let Some(kind) = kind {
                    return Some(describe(&kind, None));
                }
                let (kinds, fields): (Vec<_>, Vec<_>) = event
                    .fields()
                    .filter_map(|kind| {
                        let field = kind.kind().as_message()?.get_field_by_json_name(name)?;
                        Some((kind.json_name().to_owned(), field))
                    })
                    .unzip();
                Some(describe(fields.first()?, Some(kinds)))
            }
            _ => None,
        }
    }

    pub fn member_names(&self) -> Vec<String> {
        match self {
            Self::Message(message) => message
                .fields()
                .map(|field| field.json_name().to_owned())
                .collect(),
            Self::Event => {
                let event = COMMON.message("StreamResponse");
                let mut names = Self::Message(event.clone()).member_names();
                names.extend(
                    event
                        .fields()
                        .flat_map(|kind| Self::of_field(&kind).member_names()),
                );
                names
            }
            _ => Vec::new(),
        }
    }

    /// As a message names it.
    pub fn title(&self) -> &str {
        match self {
            Self::Free => "the value",
            Self::Scalar | Self::Enum(_) => "a single value",
            Self::Message(message) => message.name(),
            Self::List(_) => "a list",
            Self::Event => "a stream event",
        }
    }
}

fn omitted(field: &FieldDescriptor, shape: &Shape) -> Omitted {
    match (shape, field.kind()) {
        (Shape::List(_), _) => Omitted::Default(json!([])),
        _ if field.is_map() => Omitted::Default(json!({})),
        (_, Kind::Message(message)) if message.full_name() == "google.protobuf.Value" => {
            Omitted::Unknown
        }
        _ if field.supports_presence() => Omitted::Unset,
        // The one text whose emptiness is an answer: this is the last page.
        _ if field.json_name() == "nextPageToken" => Omitted::Default(json!("")),
        (_, Kind::String | Kind::Bytes) => Omitted::NoText {
            required: descriptor::is_required(field),
        },
        (_, Kind::Bool) => Omitted::Default(json!(false)),
        (_, Kind::Enum(values)) => Omitted::Default(json!(values.default_value().name())),
        _ => Omitted::Default(json!(0)),
    }
}
