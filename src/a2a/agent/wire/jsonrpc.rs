//! The JSON-RPC binding (§9). `wire` routes requests to it.

use http::{Method, StatusCode};
use serde_json::{Value, json};

use super::{Body, JSON, Operations, Request, Response, is_json, rest, versions};
use crate::a2a::{
    agent::call::Error,
    model::{Binding, ErrorKind, V1_0},
};

/// For refused credentials: a server error of JSON-RPC that lies outside the range of A2A.
const UNAUTHENTICATED: i64 = -32000;

pub async fn serve(operations: &Operations, request: Request) -> Response {
    if request.method != Method::POST {
        return rest::wrong_method(&["POST"]);
    }
    if !is_json(request.content_type()) {
        let mut response = malformed(Value::Null, "the Content-Type must be application/json");
        response.status = StatusCode::UNSUPPORTED_MEDIA_TYPE;
        return response;
    }
    match serde_json::from_slice(&request.body) {
        Ok(Value::Array(batch)) if !batch.is_empty() => {
            let mut answers = Vec::new();
            for envelope in &batch {
                if let Body::Json(answer) = answer(operations, &request, envelope, true).await.body
                {
                    answers.push(answer);
                }
            }
            if answers.is_empty() {
                return Response::empty(StatusCode::NO_CONTENT);
            }
            Response::json(StatusCode::OK, JSON, answers.into())
        }
        Ok(envelope) => answer(operations, &request, &envelope, false).await,
        Err(error) => failure(
            Value::Null,
            Error::new(
                ErrorKind::JsonParse,
                format!("the body is not JSON: {error}"),
            ),
        ),
    }
}

async fn answer(
    operations: &Operations,
    request: &Request,
    envelope: &Value,
    in_batch: bool,
) -> Response {
    let id = match &envelope["id"] {
        id @ (Value::Null | Value::String(_) | Value::Number(_)) => id.clone(),
        _ => return malformed(Value::Null, "id must be a string or a number"),
    };
    if envelope["jsonrpc"] != "2.0" {
        return malformed(id, r#"a request is an object with "jsonrpc": "2.0""#);
    }
    let Some(method) = envelope["method"].as_str() else {
        return malformed(id, "method must be a string");
    };
    let params = match &envelope["params"] {
        Value::Null => json!({}),
        params @ (Value::Object(_) | Value::Array(_)) => params.clone(),
        _ => return malformed(id, "params must be an object"),
    };
    let response = match request.dialect.operation(Binding::JsonRpc, method) {
        None => {
            let why = format!("{:?} has no method {method}", request.dialect);
            failure(id, Error::new(ErrorKind::MethodNotFound, why))
        }
        Some(operation) if in_batch && operation.streams() => {
            malformed(id, "a streaming call cannot be part of a batch")
        }
        Some(_) if params.is_array() => {
            failure(id, Error::invalid("params", "must be given by name"))
        }
        Some(operation) => {
            let call = request.call(Binding::JsonRpc, operation, request.read(operation, params));
            match versions::run(operations, call, request.encoding).await {
                Ok(reply) => Response::reply(
                    operation,
                    reply,
                    JSON,
                    move |result| json!({"jsonrpc": "2.0", "id": id, "result": result}),
                ),
                Err(error) => failure(id, error),
            }
        }
    };
    let is_notification = envelope.get("id").is_none();
    if is_notification && response.status == StatusCode::OK {
        return Response::empty(StatusCode::NO_CONTENT);
    }
    response
}

fn malformed(id: Value, why: &str) -> Response {
    failure(id, Error::new(ErrorKind::InvalidRequest, why))
}

pub fn failure(id: Value, error: Error) -> Response {
    let (status, code) = match error.kind() {
        Some(kind) => (StatusCode::OK, V1_0.error(kind).jsonrpc),
        None => (StatusCode::UNAUTHORIZED, UNAUTHENTICATED),
    };
    let mut object = json!({"code": code, "message": error.message});
    let details = error.details();
    if !details.is_empty() {
        object["data"] = details.into();
    }
    let envelope = json!({"jsonrpc": "2.0", "id": id, "error": object});
    Response::json(status, JSON, envelope).carrying(error)
}
