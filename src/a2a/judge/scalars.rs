//! The ProtoJSON forms of single values: types, enums, bytes and timestamps. Used by the schema.

use serde_json::Value;
use url::Url;

use super::findings::Findings;
use crate::{
    a2a::model::{
        schema::{Field, ValueType},
        spelling::is_timestamp,
        view::{brief, integer, is_base64},
    },
    engine::Failure,
};

pub fn check(findings: &mut Findings, json: bool, field: &Field, value: &Value, at: &str) {
    let (fits, wanted) = match &field.value {
        ValueType::Enum(names) => return enumeration(findings, json, names, value, at),
        ValueType::Timestamp => {
            return findings.check(
                "DM-SERIAL-003",
                value.as_str().is_some_and(is_timestamp),
                || Failure::new(at, utc_like("2026-03-01T10:00:00.120Z"), brief(value)),
            );
        }
        _ if !json => return,
        ValueType::Bytes => {
            return findings.check("DM-PART-002", value.as_str().is_some_and(is_base64), || {
                Failure::new(at, "a base64 string", brief(value))
            });
        }
        ValueType::String => (value.is_string(), "a string"),
        ValueType::Bool => (value.is_boolean(), "true or false"),
        ValueType::Integer => (integer(value).is_some(), "an integer"),
        ValueType::Object | ValueType::Message(_) => (value.is_object(), "an object"),
        ValueType::AnyJson => return,
    };
    findings.saw("DM-SERIAL-006");
    if !fits {
        wrong_type(findings, at, wanted, value);
    } else if field.json_name == "location" {
        let known = matches!(value.as_str(), Some("query" | "header" | "cookie" | ""));
        findings.check("CARD-STRUCT-003", known, || {
            Failure::new(at, "query, header or cookie", brief(value))
        });
    } else if matches!(
        field.json_name.as_str(),
        "authorizationUrl" | "tokenUrl" | "refreshUrl"
    ) {
        // OpenAPI, which these objects follow, allows a path on the agent's own host.
        let is_url =
            |text: &str| text.is_empty() || text.starts_with('/') || Url::parse(text).is_ok();
        findings.check(
            "CARD-STRUCT-003",
            value.as_str().is_some_and(is_url),
            || Failure::new(at, "a URL", brief(value)),
        );
    }
}

pub fn wrong_type(findings: &mut Findings, at: &str, wanted: &str, value: &Value) {
    findings.violate("DM-SERIAL-006", Failure::new(at, wanted, brief(value)));
}

fn enumeration(
    findings: &mut Findings,
    json: bool,
    names: &[(i64, String)],
    value: &Value,
    at: &str,
) {
    let is_role = names.iter().any(|(_, name)| name.starts_with("ROLE_"));
    let requirement = if is_role { "DM-MSG-002" } else { "DM-TASK-002" };
    if json {
        findings.saw("DM-SERIAL-002");
    }
    if names.iter().any(|(_, name)| value == name) {
        return findings.saw(requirement);
    }
    if matches!(value.as_str(), Some("" | "TASK_STATE_UNSPECIFIED")) {
        // Reported as a required field that is not set.
        return;
    }
    let names: Vec<_> = names.iter().map(|(_, name)| name.as_str()).collect();
    let failure = Failure::new(at, format!("one of {}", names.join(", ")), brief(value));
    // No scenario can reason about a task whose state it cannot read.
    if is_role {
        findings.violate(requirement, failure)
    } else {
        findings.unreadable(requirement, failure)
    }
}

pub fn utc_like(example: &str) -> String {
    format!("ISO 8601 in UTC, as in \"{example}\"")
}
