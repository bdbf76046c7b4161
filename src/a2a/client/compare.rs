//! Compares two messages by what they mean, whichever ProtoJSON spelling each has.
//! Used by `expect` and the reference client.

use std::collections::BTreeSet;

use chrono::{DateTime, TimeDelta};
use prost_reflect::{DeserializeOptions, DynamicMessage, MessageDescriptor};
use serde_json::Value;

use crate::a2a::model::view::{brief, member};

/// The members whose content is free-form, so that no default or spelling applies inside.
const FREE_FORM: [&str; 4] = ["data", "metadata", "params", "header"];

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    /// From the caller to the agent. A client may add to a request, but must keep even a zero.
    Request,
    /// From the agent to the caller. A client's types need not tell a default from an absent field.
    Answer,
}

#[derive(Debug, PartialEq)]
pub struct Difference {
    pub at: String,
    pub given: String,
    pub passed_on: String,
}

pub fn decode(message: &MessageDescriptor, value: &Value) -> Result<DynamicMessage, String> {
    let options = DeserializeOptions::new().deny_unknown_fields(false);
    DynamicMessage::deserialize_with_options(message.clone(), value.clone(), &options)
        .map_err(|error| error.to_string())
}

/// In one spelling, and without unknown fields.
pub fn canonical(message: &MessageDescriptor, value: &Value) -> Result<Value, String> {
    serde_json::to_value(decode(message, value)?).map_err(|error| error.to_string())
}

impl Direction {
    /// The first place where the client passed on something else than it was given. Both are
    /// [`canonical`].
    pub fn difference(self, given: &Value, passed_on: &Value, at: &str) -> Option<Difference> {
        self.walk(Some(given), Some(passed_on), at, false)
    }

    fn walk(
        self,
        given: Option<&Value>,
        passed_on: Option<&Value>,
        at: &str,
        is_free: bool,
    ) -> Option<Difference> {
        let name = at.rsplit('.').next().unwrap_or_default();
        let is_same = match (given, passed_on) {
            (Some(Value::Object(left)), Some(Value::Object(right))) => {
                let keys = BTreeSet::from_iter(left.keys().chain(right.keys()));
                let is_free = is_free || FREE_FORM.contains(&name);
                return keys.into_iter().find_map(|key| {
                    self.walk(left.get(key), right.get(key), &member(at, key), is_free)
                });
            }
            (Some(Value::Array(left)), Some(Value::Array(right))) => {
                let is_free = is_free || FREE_FORM.contains(&name);
                return (0..left.len().max(right.len())).find_map(|index| {
                    let at = format!("{at}[{index}]");
                    self.walk(left.get(index), right.get(index), &at, is_free)
                });
            }
            (Some(Value::Number(left)), Some(Value::Number(right))) => {
                left.as_f64() == right.as_f64()
            }
            (Some(Value::String(left)), Some(Value::String(right)))
                if !is_free && matches!(name, "timestamp" | "statusTimestampAfter") =>
            {
                is_same_millisecond(left, right)
            }
            (None, Some(_)) if self == Self::Request => !at.ends_with(']'),
            (Some(only), None) | (None, Some(only)) if self == Self::Answer => {
                // An empty text or datum is still what makes its part one of that kind.
                !is_free
                    && !at.ends_with(']')
                    && !matches!(name, "text" | "data")
                    && is_default(only)
            }
            _ => given == passed_on,
        };
        let show = |value: Option<&Value>| value.map_or_else(|| "nothing".into(), brief);
        (!is_same).then(|| Difference {
            at: at.to_owned(),
            given: show(given),
            passed_on: show(passed_on),
        })
    }
}

/// §5.6.1 asks for no more, and many languages' times hold no more.
fn is_same_millisecond(left: &str, right: &str) -> bool {
    match [left, right].map(DateTime::parse_from_rfc3339) {
        [Ok(left), Ok(right)] => (left - right).abs() < TimeDelta::milliseconds(1),
        _ => left == right,
    }
}

fn is_default(value: &Value) -> bool {
    value == false || value == "" || value.as_object().is_some_and(|it| it.is_empty())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::a2a::model::COMMON;

    fn place(direction: Direction, name: &'static str, both: [Value; 2]) -> Option<String> {
        let [given, passed_on] = both.map(|it| canonical(&COMMON.message(name), &it).unwrap());
        direction.difference(&given, &passed_on, "").map(|it| it.at)
    }

    #[test]
    fn spelling_is_no_difference_and_content_is() {
        let part = |given, passed_on| place(Direction::Answer, "Part", [given, passed_on]);
        let spelled_out = json!({"raw": "+/8=", "media_type": "", "metadata": {}});
        assert_eq!(part(json!({"raw": "-_8"}), spelled_out), None);
        assert_eq!(part(json!({"data": 1}), json!({"data": 1.0})), None);
        for (given, passed_on, at) in [
            (json!({"text": ""}), json!({}), "text"),
            (json!({"data": false}), json!({}), "data"),
            (json!({"data": {"a": ""}}), json!({"data": {}}), "data.a"),
            (json!({"data": [{}]}), json!({"data": []}), "data[0]"),
            (json!({}), json!({"filename": "a"}), "filename"),
        ] {
            assert_eq!(part(given, passed_on).as_deref(), Some(at));
        }
    }

    #[test]
    fn a_time_is_compared_to_the_millisecond() {
        let at = |seconds: &str| json!({"timestamp": format!("2026-03-01T10:00:{seconds}Z")});
        let status = |both: [&str; 2]| place(Direction::Answer, "TaskStatus", both.map(at));
        assert_eq!(status(["00.123456789", "00.123"]), None);
        assert!(status(["00.123", "00"]).is_some());
    }

    #[test]
    fn a_request_may_gain_a_field_but_not_lose_a_zero() {
        let request = |both| place(Direction::Request, "GetTaskRequest", both);
        assert_eq!(request([json!({}), json!({"tenant": "a"})]), None);
        assert!(request([json!({"historyLength": 0}), json!({})]).is_some());
    }
}
