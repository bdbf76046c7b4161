//! Recognises an error of a dialect that gives its errors no set form on gRPC and HTTP+JSON. Both
//! bindings ask this where no detail names the error.

use serde_json::Value;
use tonic::Code;

use super::AgentError;
use crate::a2a::model::{Binding, Dialect, ErrorKind};

/// `body` is the error's JSON, or null. None where the answer leaves the error open.
pub fn kind_of(
    dialect: &Dialect,
    binding: Binding,
    error: &AgentError,
    body: &Value,
) -> Option<ErrorKind> {
    if dialect.rules.has_error_details {
        return None;
    }
    let by_code = body["code"]
        .as_i64()
        .and_then(|code| dialect.error_with_code(code));
    let by_name = || {
        ErrorKind::ALL
            .into_iter()
            .find(|kind| error.message.starts_with(kind.name()))
    };
    let is_about_a_task = match binding {
        Binding::Grpc => error.code == Some(Code::NotFound as i64),
        // A router's own 404 speaks of no task, though it may quote the path.
        _ => {
            error.code == Some(404)
                && error
                    .message
                    .to_lowercase()
                    .replace("/tasks", "")
                    .contains("task")
        }
    };
    by_code
        .or_else(by_name)
        .or(is_about_a_task.then_some(ErrorKind::TaskNotFound))
}
