//! Reads a card as its author meant it. Checks judge the card; discovery only has to use it.

use crate::engine::text::excerpt;
use serde_json::Value;

/// A member by its JSON name, or by that name in another case or with separators. Null if absent.
pub fn member<'a>(object: &'a Value, name: &str) -> &'a Value {
    let same = |key: &str| {
        let letters = key.bytes().filter(|byte| !matches!(byte, b'_' | b'-'));
        letters
            .map(|byte| byte.to_ascii_lowercase())
            .eq(name.bytes().map(|byte| byte.to_ascii_lowercase()))
    };
    let respelled = || {
        object
            .as_object()?
            .iter()
            .find(|(key, _)| same(key))
            .map(|(_, value)| value)
    };
    object.get(name).or_else(respelled).unwrap_or(&Value::Null)
}

/// The first of these members that is a string or a number, unless it is empty.
pub fn text(object: &Value, names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| match member(object, name) {
        Value::String(text) if !text.trim().is_empty() => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    })
}

/// The items of a list. A lone value counts as a list of one.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        lone => std::slice::from_ref(lone),
    }
}

pub fn is_true(value: &Value) -> bool {
    *value == true
        || *value == 1
        || value
            .as_str()
            .is_some_and(|text| text.eq_ignore_ascii_case("true"))
}

/// Text from a card, made short and inert for a message.
pub fn quoted(text: &str) -> String {
    let inert = |each: char| match each {
        '"' | '\'' | '\\' => each.to_string(),
        _ => each.escape_debug().to_string(),
    };
    excerpt(text, 200).chars().map(inert).collect()
}
