//! Small helpers on ProtoJSON values. None of them panics on an unexpected shape. Used throughout
//! the agent.

use prost_reflect::{Kind, MessageDescriptor};
use serde_json::Value;

pub fn new_id() -> String {
    uuid::Uuid::new_v4().to_string()
}

/// The string at a JSON pointer; empty if there is none, as in proto3.
pub fn text<'a>(value: &'a Value, pointer: &str) -> &'a str {
    let found = value.pointer(pointer).and_then(Value::as_str);
    found.unwrap_or_default()
}

/// The array at a JSON pointer; empty if there is none.
pub fn items<'a>(value: &'a Value, pointer: &str) -> &'a [Value] {
    let found = value.pointer(pointer).and_then(Value::as_array);
    found.map(Vec::as_slice).unwrap_or_default()
}

pub fn items_mut<'a>(value: &'a mut Value, pointer: &str) -> &'a mut [Value] {
    let found = value.pointer_mut(pointer).and_then(Value::as_array_mut);
    found.map(Vec::as_mut_slice).unwrap_or_default()
}

/// Sets the member at a JSON pointer, if the object that would hold it exists.
pub fn set(value: &mut Value, pointer: &str, new: impl Into<Value>) {
    if let Some((parent, key)) = pointer.rsplit_once('/')
        && let Some(Value::Object(parent)) = value.pointer_mut(parent)
    {
        parent.insert(key.to_owned(), new.into());
    }
}

/// Removes the member at a JSON pointer.
pub fn take(value: &mut Value, pointer: &str) -> Option<Value> {
    let (parent, key) = pointer.rsplit_once('/')?;
    let parent = value.pointer_mut(parent)?.as_object_mut()?;
    parent.shift_remove(key)
}

/// Changes the value at a JSON pointer, if there is one.
pub fn edit(value: &mut Value, pointer: &str, change: impl FnOnce(&mut Value)) {
    if let Some(found) = value.pointer_mut(pointer) {
        change(found);
    }
}

/// Appends to the array at a JSON pointer, making the array if need be.
pub fn push(value: &mut Value, pointer: &str, item: Value) {
    match value.pointer_mut(pointer) {
        Some(Value::Array(list)) => list.push(item),
        _ => set(value, pointer, vec![item]),
    }
}

/// The state that a task, a send response or a stream event reports; empty if it has none.
pub fn state_of(payload: &Value) -> &str {
    let holder = payload.get("task").or(payload.get("statusUpdate"));
    text(holder.unwrap_or(payload), "/status/state")
}

/// Visits every A2A message in a value, innermost first, and never enters free-form data.
pub fn walk(
    value: &mut Value,
    message: &MessageDescriptor,
    visit: &dyn Fn(&MessageDescriptor, &mut Value),
) {
    if !value.is_object() || message.package_name() == "google.protobuf" {
        return;
    }
    for field in message.fields().filter(|field| !field.is_map()) {
        match (field.kind(), value.get_mut(field.json_name())) {
            (Kind::Message(inner), Some(Value::Array(list))) => {
                list.iter_mut().for_each(|item| walk(item, &inner, visit));
            }
            (Kind::Message(inner), Some(child)) => walk(child, &inner, visit),
            _ => {}
        }
    }
    visit(message, value);
}
