//! Between ProtoJSON and the bytes of a protobuf message. Used by the gRPC binding.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use prost::{
    Message,
    encoding::{self, DecodeContext, WireType},
};
use prost_reflect::{
    DescriptorPool, DynamicMessage, Kind, MessageDescriptor, ReflectMessage,
    prost_types::FileDescriptorSet,
};
use serde_json::{Map, Value};

use crate::net::{
    NetError,
    limits::{self, Allowance},
};

/// Far from every number that the A2A proto uses, or is likely to.
const UNKNOWN_FIELD: u32 = 18_000;
/// The largest whole number that a double holds exactly.
const EXACT: f64 = 9_007_199_254_740_991.0;

/// The standard error details, such as `google.rpc.ErrorInfo`.
static ERROR_DETAILS: LazyLock<DescriptorPool> = LazyLock::new(|| {
    const VALID: &str = "tonic-types ships a valid descriptor set";
    let mut set = FileDescriptorSet::decode(tonic_types::pb::FILE_DESCRIPTOR_SET).expect(VALID);
    // Most of it is comments.
    set.file
        .iter_mut()
        .for_each(|file| file.source_code_info = None);
    DescriptorPool::from_file_descriptor_set(set).expect(VALID)
});

/// Keys that the proto lacks travel as unknown fields of the message that they were in.
pub fn encode(descriptor: &MessageDescriptor, json: &Value) -> Result<Vec<u8>, NetError> {
    let mut known = json.clone();
    drop_unknown(descriptor, &mut known);
    let mut message = DynamicMessage::deserialize(descriptor.clone(), known).map_err(|error| {
        NetError::local(format!(
            "gRPC cannot carry this as a {}: {error}",
            descriptor.name()
        ))
    })?;
    add_unknown(&mut message, json);
    Ok(message.encode_to_vec())
}

pub fn string_field(number: u32, text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    encoding::string::encode(number, &text.to_owned(), &mut bytes);
    bytes
}

fn field(descriptor: &MessageDescriptor, key: &str) -> Option<prost_reflect::FieldDescriptor> {
    descriptor
        .get_field_by_json_name(key)
        .or_else(|| descriptor.get_field_by_name(key))
}

/// The well-known types have JSON forms of their own, in which any key is at home.
fn is_well_known(descriptor: &MessageDescriptor) -> bool {
    descriptor.package_name() == "google.protobuf"
}

fn drop_unknown(descriptor: &MessageDescriptor, json: &mut Value) {
    match json {
        _ if is_well_known(descriptor) => {}
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| drop_unknown(descriptor, item)),
        Value::Object(members) => members.retain(|key, value| {
            let Some(field) = field(descriptor, key) else {
                return false;
            };
            if let (Kind::Message(inner), false) = (field.kind(), field.is_map()) {
                drop_unknown(&inner, value);
            }
            true
        }),
        _ => {}
    }
}

fn add_unknown(message: &mut DynamicMessage, json: &Value) {
    use prost_reflect::Value::{List, Message};
    let descriptor = message.descriptor();
    let members = json.as_object().filter(|_| !is_well_known(&descriptor));
    for (key, value) in members.into_iter().flatten() {
        match field(&descriptor, key) {
            None => {
                // A well-formed field of an unused number always merges.
                message
                    .merge(&*string_field(UNKNOWN_FIELD, &format!("{key}={value}")))
                    .ok();
            }
            Some(field) if message.has_field(&field) => match message.get_field_mut(&field) {
                Message(inner) => add_unknown(inner, value),
                List(items) => {
                    for (item, value) in
                        items.iter_mut().zip(value.as_array().into_iter().flatten())
                    {
                        if let Message(inner) = item {
                            add_unknown(inner, value);
                        }
                    }
                }
                _ => {}
            },
            Some(_) => {}
        }
    }
}

/// The outer error is a limit of the kit; the inner one says why the bytes are no such message.
pub fn decode(
    descriptor: &MessageDescriptor,
    bytes: &[u8],
    allowance: &mut Allowance,
) -> Result<Result<Value, String>, NetError> {
    measure(descriptor, bytes, 1, allowance)?;
    let message = match DynamicMessage::decode(descriptor.clone(), bytes) {
        Ok(message) => message,
        Err(error) => return Ok(Err(error.to_string())),
    };
    let json = serde_json::to_value(&message).map_err(|error| error.to_string());
    Ok(json.map(|mut json| {
        whole_numbers(&mut json);
        json
    }))
}

/// Charges for each field before any is built. Malformed bytes are left for the decoder to name.
fn measure(
    descriptor: &MessageDescriptor,
    mut bytes: &[u8],
    depth: usize,
    allowance: &mut Allowance,
) -> Result<(), NetError> {
    if depth > limits::NESTING {
        return Err(limits::too_deep());
    }
    while let Ok((number, wire_type)) = encoding::decode_key(&mut bytes) {
        let mut content = bytes;
        if encoding::skip_field(wire_type, number, &mut bytes, DecodeContext::default()).is_err() {
            break;
        }
        content = &content[..content.len() - bytes.len()];
        // A group is never part of A2A, and may hold a field in every two bytes.
        let in_group = if wire_type == WireType::StartGroup {
            content.len() / 2
        } else {
            0
        };
        allowance.add_values(1 + in_group)?;
        if wire_type == WireType::LengthDelimited
            && let Some(Kind::Message(inner)) =
                descriptor.get_field(number).map(|field| field.kind())
            && encoding::decode_varint(&mut content).is_ok()
        {
            measure(&inner, content, depth + 1, allowance)?;
        }
    }
    Ok(())
}

/// A `Struct` holds 3 as the double 3.0, which must equal the 3 of the JSON bindings.
fn whole_numbers(json: &mut Value) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(whole_numbers),
        Value::Object(members) => members.values_mut().for_each(whole_numbers),
        Value::Number(number) => {
            if let Some(whole) = number
                .as_f64()
                .filter(|it| it.fract() == 0.0 && it.abs() <= EXACT)
            {
                *number = (whole as i64).into();
            }
        }
        _ => {}
    }
}

/// One error detail as ProtoJSON. A type that the kit does not know keeps its bytes, in base64.
pub fn detail(
    type_url: &str,
    bytes: &[u8],
    allowance: &mut Allowance,
) -> Result<Result<Value, String>, NetError> {
    let name = type_url.rsplit('/').next().unwrap_or_default();
    let decoded = match ERROR_DETAILS.get_message_by_name(name) {
        Some(descriptor) if name.starts_with("google.rpc.") => {
            decode(&descriptor, bytes, allowance)?
        }
        _ => Ok(BASE64_STANDARD.encode(bytes).into()),
    };
    Ok(decoded.map(|decoded| {
        let mut members = Map::from_iter([("@type".to_owned(), type_url.into())]);
        match decoded {
            Value::Object(fields) => members.extend(fields),
            other => members.extend([("value".to_owned(), other)]),
        }
        Value::Object(members)
    }))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{a2a::model::V1_0, net::limits::Budget};

    fn read(name: &'static str, bytes: &[u8]) -> Result<Result<Value, String>, NetError> {
        decode(
            &V1_0.message(name),
            bytes,
            &mut Budget::default().allowance(),
        )
    }

    #[test]
    fn a_message_comes_back_as_it_went() {
        let sent = json!({"messageId": "m", "role": 99, "parts": [
            {"text": ""}, {"data": null}, {"data": {"any_key": [3, 0.5]}}, {"raw": "AAE="},
        ]});
        let bytes = encode(&V1_0.message("Message"), &sent).unwrap();
        assert_eq!(read("Message", &bytes), Ok(Ok(sent)));
    }

    #[test]
    fn an_unknown_key_travels_in_the_message_that_had_it() {
        let bytes = encode(
            &V1_0.message("Message"),
            &json!({"parts": [{"text": "a", "x": 1}]}),
        )
        .unwrap();
        let outer = DynamicMessage::decode(V1_0.message("Message"), &*bytes).unwrap();
        let parts = outer.get_field_by_name("parts").unwrap();
        let part = parts.as_list().unwrap()[0].as_message().unwrap();
        assert_eq!(
            (
                outer.unknown_fields().count(),
                part.unknown_fields().count()
            ),
            (0, 1)
        );
    }

    #[test]
    fn what_protobuf_cannot_say_is_not_sent_as_something_else() {
        for json in [json!({"role": "ROLE_NOBODY"}), json!({"parts": "text"})] {
            assert!(encode(&V1_0.message("Message"), &json).is_err(), "{json}");
        }
    }

    #[test]
    fn bad_bytes_are_a_flaw_and_excess_is_a_limit() {
        assert!(read("Task", b"\x0A\x01\xFF").unwrap().is_err());
        assert!(read("Task", b"\x0A\x7Fshort").unwrap().is_err());
        assert!(read("Task", &b"\x22\x00".repeat(limits::ANSWER_VALUES + 1)).is_err());
        let within = |number, inner: Vec<u8>| {
            let mut outer = Vec::new();
            encoding::bytes::encode(number, &inner, &mut outer);
            outer
        };
        let lists = (0..60).fold(Vec::new(), |inner, _| within(6, within(1, inner)));
        let bytes = within(4, lists);
        assert_eq!(read("Part", &bytes), Err(limits::too_deep()));
    }

    #[test]
    fn a_standard_error_detail_reads_as_json() {
        let url = crate::a2a::model::ERROR_INFO_TYPE;
        let decoded = detail(
            url,
            &string_field(1, "GONE"),
            &mut Budget::default().allowance(),
        );
        assert_eq!(decoded, Ok(Ok(json!({"@type": url, "reason": "GONE"}))));
    }
}
