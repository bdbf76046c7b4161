//! Checks messages against `schemas/aaep/message.schema.json`, for `judge` and `reference`.

use std::{
    collections::HashMap,
    sync::{LazyLock, OnceLock},
};

use jsonschema::{ValidationError, Validator, error::ValidationErrorKind, paths::LocationSegment};
use serde_json::{Value, json};

use super::{message::show, verdicts::Finding};

/// One message can be wrong in as many places as it has items; nobody reads more than these.
const REPORTED: usize = 32;

static DEFINITIONS: LazyLock<Value> = LazyLock::new(|| {
    let text = include_str!("../../schemas/aaep/message.schema.json");
    let mut schema: Value = serde_json::from_str(text).expect("the built-in schema is JSON");
    schema["$defs"].take()
});

static VALIDATORS: LazyLock<HashMap<&str, OnceLock<Validator>>> = LazyLock::new(|| {
    let names = DEFINITIONS.as_object().into_iter().flatten();
    let uncompiled = names.map(|(name, _)| (name.as_str(), OnceLock::new()));
    uncompiled.collect()
});

/// Each way in which a value departs from its shape, which is `envelope`, `manifest`, the name of a
/// core type or the type of another message.
pub fn mismatches(shape: &str, value: &Value) -> Vec<Finding> {
    let validator = VALIDATORS[shape].get_or_init(|| {
        let schema = json!({"$ref": format!("#/$defs/{shape}"), "$defs": *DEFINITIONS});
        let options = jsonschema::draft202012::options().should_validate_formats(true);
        options
            .build(&schema)
            .expect("the built-in schema compiles")
    });
    if validator.is_valid(value) {
        return Vec::new();
    }
    let errors = validator.iter_errors(value).take(REPORTED);
    errors.map(|error| describe(&error)).collect()
}

pub fn defines(shape: &str, field: &str) -> bool {
    DEFINITIONS[shape]["properties"].get(field).is_some()
}

fn describe(error: &ValidationError<'_>) -> Finding {
    use ValidationErrorKind as Broke;
    let mut path = String::new();
    for segment in error.instance_path().segments() {
        match segment {
            LocationSegment::Property(name) => path = join(&path, &name),
            LocationSegment::Index(index) => path = format!("{path}[{index}]"),
        }
    }
    let mut got = show(error.instance());
    let expected = match error.kind() {
        Broke::Required { property } => {
            path = join(&path, property.as_str().unwrap_or_default());
            got = "nothing".into();
            "this field, which is required".into()
        }
        Broke::AdditionalProperties { unexpected } => {
            path = join(&path, unexpected.first().map_or("", String::as_str));
            got = show(&json!(unexpected));
            "only the fields that the specification defines here".into()
        }
        Broke::Constant { expected_value } => show(expected_value),
        Broke::Enum { options } => format!("one of {options}"),
        Broke::Pattern { pattern } => format!("text that matches {pattern}"),
        Broke::Format { format } if format == "uri" => "an absolute URI".into(),
        Broke::Format { .. } => "an RFC 3339 time, such as 2026-05-24T14:22:11.342Z".into(),
        Broke::Minimum { limit } => format!("at least {limit}"),
        Broke::Maximum { limit } => format!("at most {limit}"),
        Broke::MinLength { .. } => "text that is not empty".into(),
        Broke::MaxLength { limit } => format!("at most {limit} characters"),
        Broke::MinItems { limit } => format!("{limit} or more items"),
        Broke::MaxItems { limit } => format!("at most {limit} items"),
        Broke::MinProperties { .. } => "an object that is not empty".into(),
        Broke::UniqueItems => "no item twice".into(),
        _ => {
            let sentence = error.masked().to_string();
            sentence.replace("value is not of", "a value of")
        }
    };
    Finding::new(&path, expected, got)
}

pub fn join(path: &str, field: &str) -> String {
    let field: String = field.chars().take(100).collect();
    match path {
        "" => field,
        _ => format!("{path}.{field}"),
    }
}
