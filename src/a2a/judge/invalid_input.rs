//! Bad input that the kit sends on purpose. An agent that takes it may show it again in any later
//! list, where it must not count as the agent's own violation of the data model.
//! A session marks it, and the watchers look for the mark.

use serde_json::{Map, Value, json};

use super::{findings::Findings, schema::Walk};
use crate::a2a::{
    binding::INVALID_ON_PURPOSE as MARK,
    model::{COMMON, Operation, spelling},
};

pub fn is_invalid(operation: Operation, params: &Value) -> bool {
    if is_marked(&params["message"]) {
        return true;
    }
    let findings = &mut Findings::default();
    let request = COMMON.rpc(operation).input();
    Walk {
        dialect: COMMON,
        findings,
        json: true,
        carrier: "",
    }
    .root(request.name(), params, "");
    let misspelled = spelling::find(COMMON, request.name(), params, holds_bad_input);
    !(findings.violations.is_empty() && misspelled.is_empty())
}

pub fn mark_if_invalid(operation: Operation, params: &mut Value) {
    if is_invalid(operation, params)
        && let Some(Value::Object(message)) = params.get_mut("message")
    {
        message
            .entry("metadata")
            .or_insert_with(|| json!({ MARK: true }));
    }
}

fn is_marked(message: &Value) -> bool {
    message["metadata"].get(MARK).is_some()
}

/// Whether this is a marked message, or a task made from one.
pub fn holds_bad_input(shape: &str, object: &Map<String, Value>) -> bool {
    match (shape, object.get("metadata"), object.get("history")) {
        ("Message", Some(metadata), _) => metadata.get(MARK).is_some(),
        ("Task", _, Some(Value::Array(history))) => history.iter().any(is_marked),
        _ => false,
    }
}
