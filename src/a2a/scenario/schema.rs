//! The JSON Schema of a scenario file, for editors. `lint` checks more than a schema can say.
//! Printed by the `schema` command.

use serde_json::{Map, Value, json};

use super::format::{self, Form, Object};
use crate::a2a::model::DIALECTS;

pub fn schema() -> Value {
    let errors = format::names(&format::error_types());
    let errors_or_any = [errors.as_slice(), &["any"]].concat();
    let steps: Vec<Value> = format::STEPS.iter().map(|step| object(step)).collect();
    let mut schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "ACTS scenarios, with the keys of agent-tck",
        "patternProperties": {"^x-": {"description": "A place to keep YAML anchors."}},
        "anyOf": [{"required": ["suites"]}, {"required": ["include"]}],
        "definitions": {
            "step": {"oneOf": steps},
            "errorType": {"anyOf": [
                {"enum": errors_or_any},
                {
                    "type": "object",
                    "properties": {"one_of": {"type": "array", "minItems": 1, "items": {"enum": errors}}},
                    "required": ["one_of"],
                    "additionalProperties": false,
                },
            ]},
            // Any key can be a field's name, so operators are offered and nothing is refused.
            "assertion": {
                "properties": described(&format::OPERATORS, |_| json!({})),
                "additionalProperties": reference("assertion"),
                "items": reference("assertion"),
            },
        },
    });
    for (key, value) in object(&format::DOCUMENT).as_object().into_iter().flatten() {
        schema[key] = value.clone();
    }
    let tested = DIALECTS
        .iter()
        .flat_map(|dialect| &dialect.ledger().requirements)
        .map(|requirement| requirement.id.as_str());
    schema["properties"]["suites"]["items"]["properties"]["tests"]["items"]["properties"]["x-requirement"]
        ["enum"] = tested.collect();
    schema
}

fn object(object: &Object) -> Value {
    let required: Vec<&str> = object
        .keys()
        .filter(|key| key.required)
        .map(|key| key.name)
        .collect();
    json!({"type": "object", "properties": described(object, form), "required": required, "additionalProperties": false})
}

fn described(object: &Object, schema_of: fn(&Form) -> Value) -> Map<String, Value> {
    let properties = object.keys().map(|key| {
        let mut schema = schema_of(&key.form);
        schema["description"] = key.doc.into();
        (key.name.to_owned(), schema)
    });
    properties.collect()
}

fn form(form: &Form) -> Value {
    match form {
        Form::Any => json!({}),
        Form::Text => json!({"type": ["string", "number", "boolean"]}),
        Form::Flag => json!({"type": "boolean"}),
        Form::Count => json!({"type": "integer", "minimum": 0}),
        Form::Word(words) => json!({"enum": words()}),
        Form::Assertion => reference("assertion"),
        Form::ErrorType => reference("errorType"),
        Form::Step => reference("step"),
        Form::Of(inner) => object(inner),
        Form::List(item) => json!({"type": "array", "items": self::form(item)}),
        Form::OneOrMore(item) => {
            json!({"anyOf": [self::form(item), self::form(&Form::List(item))]})
        }
        Form::Map(value) => json!({"type": "object", "additionalProperties": self::form(value)}),
    }
}

/// Wrapped, because draft 7 ignores a description that stands beside `$ref`.
fn reference(name: &str) -> Value {
    json!({"allOf": [{"$ref": format!("#/definitions/{name}")}]})
}
