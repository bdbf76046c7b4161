//! Reads a request by its proto message: every input is checked, and an error names its field. The
//! service calls it first.

use prost_reflect::{DynamicMessage, FieldDescriptor, Kind, MessageDescriptor};
use serde_json::{Map, Value, json};

use crate::a2a::{agent::call::Error, model::descriptor};

/// The request with camelCase names and enum names, less unknown fields and default values.
pub fn canonical(message: &MessageDescriptor, value: &Value) -> Result<Value, Error> {
    read_message(message, value, "")
}

fn read_message(message: &MessageDescriptor, value: &Value, path: &str) -> Result<Value, Error> {
    let given = value
        .as_object()
        .ok_or_else(|| Error::invalid(path, "must be an object"))?;
    let mut read = Map::new();
    for field in message.fields() {
        let name = field.json_name();
        let path = format!("{path}{}{name}", if path.is_empty() { "" } else { "." });
        let value = match given.get(name).or_else(|| given.get(field.name())) {
            Some(value) => read_field(&field, value, &path)?,
            None => None,
        };
        match value {
            Some(value) => drop(read.insert(name.to_owned(), value)),
            None if descriptor::is_required(&field) => {
                return Err(Error::invalid(&path, "is required, and must not be empty"));
            }
            None => {}
        }
    }
    for oneof in message.oneofs().filter(|oneof| !oneof.is_synthetic()) {
        let names: Vec<_> = oneof.fields().map(|it| it.json_name().to_owned()).collect();
        if names.iter().filter(|it| read.contains_key(*it)).count() != 1 {
            let problem = format!("must have exactly one of {}", names.join(", "));
            return Err(Error::invalid(path, problem));
        }
    }
    Ok(read.into())
}

/// `None` if the field counts as not set.
fn read_field(field: &FieldDescriptor, value: &Value, path: &str) -> Result<Option<Value>, Error> {
    let Kind::Message(inner) = field.kind() else {
        return read_scalar(field, value, path);
    };
    match (inner.full_name(), value) {
        ("google.protobuf.Value", _) | ("google.protobuf.Struct", Value::Object(_)) => {
            Ok(Some(value.clone()))
        }
        (_, Value::Null) => Ok(None),
        ("google.protobuf.Timestamp", _) => read_scalar(field, value, path),
        (_, Value::Array(list)) if field.is_list() => {
            let read = |(index, item)| read_message(&inner, item, &format!("{path}[{index}]"));
            let list: Result<Vec<_>, _> = list.iter().enumerate().map(read).collect();
            Ok(Some(list?).filter(|list| !list.is_empty()).map(Value::from))
        }
        _ if field.is_list() => Err(Error::invalid(path, "must be an array")),
        _ => read_message(&inner, value, path).map(Some),
    }
}

/// A trip through the protobuf library both checks a value and gives its canonical spelling.
fn read_scalar(field: &FieldDescriptor, value: &Value, path: &str) -> Result<Option<Value>, Error> {
    let name = field.json_name();
    let mut alone =
        DynamicMessage::deserialize(field.parent_message().clone(), json!({name: value}))
            .and_then(serde_json::to_value)
            .map_err(|error| Error::invalid(path, error))?;
    match (field.kind(), alone.get_mut(name).map(Value::take)) {
        (Kind::Enum(kind), Some(Value::Number(number))) => Err(Error::invalid(
            path,
            format_args!("{number} is no value of {}", kind.name()),
        )),
        (_, read) => Ok(read),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(message: Value) -> Result<Value, Error> {
        let request = crate::a2a::model::V1_0.message("SendMessageRequest");
        canonical(&request, &json!({"message": message})).map(|read| read["message"].clone())
    }

    #[test]
    fn every_protojson_spelling_reads_alike() {
        let parts = json!([{"text": ""}, {"data": null}, {"data": {"snake_key": 1}}]);
        let given = json!({"message_id": "m", "role": 1, "parts": parts, "taskId": "", "new": 1});
        let expected = json!({"messageId": "m", "role": "ROLE_USER", "parts": parts});
        assert_eq!(read(given), Ok(expected));
    }

    #[test]
    fn an_error_names_its_field() {
        for (key, value, field) in [
            ("messageId", json!(""), "message.messageId"),
            ("role", json!("ROLE_UNSPECIFIED"), "message.role"),
            ("role", json!("user"), "message.role"),
            ("role", json!(9), "message.role"),
            ("parts", json!([]), "message.parts"),
            ("parts", json!({"text": "a"}), "message.parts"),
            ("parts", json!([{}]), "message.parts[0]"),
            (
                "parts",
                json!([{"text": "a", "url": "b"}]),
                "message.parts[0]",
            ),
            ("parts", json!([{"raw": "!"}]), "message.parts[0].raw"),
            ("metadata", json!([]), "message.metadata"),
        ] {
            let mut message = json!({"messageId": "m", "role": 1, "parts": [{"text": "a"}]});
            message[key] = value;
            assert_eq!(read(message).unwrap_err().field.as_deref(), Some(field));
        }
    }
}
