//! Stands for your agent: about the smallest that conforms. It speaks JSON-RPC, keeps no tasks,
//! and answers each message with a message.

use std::ops::RangeInclusive;

use axum::{
    Json, Router,
    body::Bytes,
    http::HeaderMap,
    routing::{get, post},
};
use chrono::DateTime;
use serde_json::{Value, json};
use tokio::net::TcpListener;

pub async fn serve(listener: TcpListener, url: String) -> std::io::Result<()> {
    let card = json!({
        "name": "Greeter",
        "description": "Says hello",
        "version": "1.0.0",
        "supportedInterfaces": [{"url": url, "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}],
        "capabilities": {},
        "defaultInputModes": ["text/plain"],
        "defaultOutputModes": ["text/plain"],
        "skills": [{"id": "greet", "name": "Greet", "description": "Says hello", "tags": ["demo"]}],
    });
    let routes = Router::new()
        .route("/.well-known/agent-card.json", get(async || Json(card)))
        .route("/", post(call));
    axum::serve(listener, routes).await
}

/// A JSON-RPC error code and its message.
type Refusal = (i32, &'static str);

const INVALID: Refusal = (-32602, "invalid parameters");
const NO_TASK: Refusal = (-32001, "no such task");

async fn call(headers: HeaderMap, body: Bytes) -> Json<Value> {
    let request = serde_json::from_slice::<Value>(&body);
    let id = request.as_ref().map_or(&Value::Null, |it| &it["id"]);
    let id = if id.is_string() || id.is_number() {
        id
    } else {
        &Value::Null
    };
    let version = headers.get("a2a-version").and_then(|it| it.to_str().ok());
    let is_served = version.is_some_and(|it| it == "1.0" || it.starts_with("1.0."));
    let answer = match &request {
        Err(_) => Err((-32700, "not JSON")),
        Ok(it) if it["jsonrpc"] != "2.0" || !it["method"].is_string() => {
            Err((-32600, "not a JSON-RPC 2.0 request"))
        }
        Ok(_) if !is_served => Err((-32009, "send A2A-Version: 1.0")),
        Ok(it) => operate(it["method"].as_str().unwrap_or_default(), &it["params"]),
    };
    Json(match answer {
        Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
        Err((code, message)) => {
            json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
        }
    })
}

fn operate(method: &str, params: &Value) -> Result<Value, Refusal> {
    match method {
        "SendMessage" => greet(params),
        "GetTask" | "CancelTask" if !params["id"].is_string() => Err(INVALID),
        "GetTask" | "CancelTask" => Err(NO_TASK),
        "ListTasks" => list(params),
        "SendStreamingMessage" | "SubscribeToTask" | "GetExtendedAgentCard" => {
            Err((-32004, "not supported"))
        }
        _ if method.contains("TaskPushNotificationConfig") => Err((-32003, "no push")),
        _ => Err((-32601, "no such method")),
    }
}

/// Absent, or a whole number in this range.
fn within(value: &Value, range: RangeInclusive<i64>) -> bool {
    value.is_null() || value.as_i64().is_some_and(|it| range.contains(&it))
}

fn greet(params: &Value) -> Result<Value, Refusal> {
    let message = &params["message"];
    let text = |key: &str| message[key].as_str().filter(|it| !it.is_empty());
    let has_one_content = |part: &Value| {
        let kinds = ["text", "raw", "url", "data"].into_iter();
        kinds.filter(|kind| part.get(kind).is_some()).count() == 1
    };
    let parts = message["parts"].as_array().filter(|it| !it.is_empty());
    if !parts.is_some_and(|parts| parts.iter().all(has_one_content))
        || text("role") != Some("ROLE_USER")
        || text("messageId").is_none()
        || !within(&params["configuration"]["historyLength"], 0..=i64::MAX)
    {
        return Err(INVALID);
    }
    if text("taskId").is_some() {
        return Err(NO_TASK);
    }
    let fresh = || uuid::Uuid::new_v4().to_string();
    let context = text("contextId").map_or_else(fresh, str::to_owned);
    Ok(json!({"message": {
        "messageId": fresh(), "contextId": context, "role": "ROLE_AGENT", "parts": [{"text": "Hello"}],
    }}))
}

fn list(params: &Value) -> Result<Value, Refusal> {
    const STATES: &str = "UNSPECIFIED SUBMITTED WORKING COMPLETED FAILED CANCELED REJECTED INPUT_REQUIRED AUTH_REQUIRED";
    let is_state = |it: &str| {
        STATES
            .split(' ')
            .any(|name| it == format!("TASK_STATE_{name}"))
    };
    let is_time = |it: &str| DateTime::parse_from_rfc3339(it).is_ok();
    let is_valid = within(&params["pageSize"], 1..=100)
        && within(&params["historyLength"], 0..=i64::MAX)
        && params["pageToken"].as_str().is_none_or(str::is_empty)
        && params["status"].as_str().is_none_or(is_state)
        && params["statusTimestampAfter"].as_str().is_none_or(is_time);
    let size = params["pageSize"].as_i64().unwrap_or(50);
    let page = json!({"tasks": [], "nextPageToken": "", "pageSize": size, "totalSize": 0});
    is_valid.then_some(page).ok_or(INVALID)
}
