//! The request of each operation, between the common form and 0.3 (§7). Used by the codec.

use serde_json::{Value, json};

use super::objects::{self, carry, ids_in, put, rename, resource_name, take};
use crate::a2a::model::{
    Binding,
    Encoding::{self, Proto, Tagged},
    Operation::{self, *},
    view::list,
};

const COMMON_WEBHOOK: &str = "taskPushNotificationConfig";

fn webhook_member(encoding: Encoding) -> &'static str {
    match encoding {
        Tagged => "pushNotificationConfig",
        Proto => "pushNotification",
    }
}

/// On HTTP+JSON, §7 and the proto disagree about two bodies, and servers follow either.
pub fn alternatives(binding: Binding, operation: Operation, params: &Value) -> Vec<Value> {
    let written = |encoding| write(encoding, operation, params.clone());
    match (binding, operation) {
        (Binding::JsonRpc, _) => vec![written(Tagged)],
        (Binding::HttpJson, CreatePushConfig) => {
            let whole = written(Proto);
            let config = whole["config"].clone();
            vec![
                whole,
                config.clone(),
                json!({"config": config}),
                written(Tagged),
                json!({"config": written(Tagged)}),
            ]
        }
        (Binding::HttpJson, SendMessage | SendStreamingMessage) if is_sound(&params["message"]) => {
            vec![written(Proto), written(Tagged)]
        }
        _ => vec![written(Proto)],
    }
}

/// A message that is wrong on purpose goes one way only, or its refusal could be lost.
fn is_sound(message: &Value) -> bool {
    message["role"] == "ROLE_USER" && !list(message, "parts").is_empty()
}

fn write(encoding: Encoding, operation: Operation, mut params: Value) -> Value {
    let (id, task) = (params["id"].clone(), params["taskId"].clone());
    let named = |key: &str, name: Option<String>| Value::from_iter(name.map(|name| (key, name)));
    match (operation, encoding) {
        (SendMessage | SendStreamingMessage, _) => write_send(&mut params, operation, encoding),
        (GetExtendedAgentCard, Tagged) => return Value::Null,
        (GetExtendedAgentCard | ListTasks, _)
        | (GetTask | CancelTask | SubscribeToTask, Tagged) => {}
        (GetTask | CancelTask | SubscribeToTask, Proto) => {
            let mut request = named("name", resource_name(&id, None));
            carry(&mut params, "historyLength", &mut request, "historyLength");
            return request;
        }
        (CreatePushConfig, Tagged) => objects::write_config(&mut params, Tagged),
        (CreatePushConfig, Proto) => {
            // The proto requires an ID, where JSON-RPC lets the agent choose.
            let id = id
                .as_str()
                .map_or_else(|| uuid::Uuid::new_v4().to_string(), str::to_owned);
            put(&mut params, "id", id.as_str());
            objects::write_config(&mut params, Proto);
            let mut request = named("parent", resource_name(&task, None));
            put(&mut request, "configId", id);
            put(&mut request, "config", params);
            return request;
        }
        (GetPushConfig | DeletePushConfig | ListPushConfigs, Tagged) => {
            rename(&mut params, "id", "pushNotificationConfigId");
            rename(&mut params, "taskId", "id");
        }
        (GetPushConfig | DeletePushConfig, Proto) => {
            return named("name", resource_name(&task, Some(&id)));
        }
        (ListPushConfigs, Proto) => return named("parent", resource_name(&task, None)),
    }
    params
}

fn write_send(params: &mut Value, operation: Operation, encoding: Encoding) {
    if let Some(message) = params.get_mut("message") {
        objects::write_message(message, encoding);
    }
    let mut settings = take(params, "configuration").unwrap_or(json!({}));
    // 0.3 gives `blocking` no default, and its SDKs differ, so a plain send always has it.
    let at_once = take(&mut settings, "returnImmediately");
    if operation == SendMessage || at_once.is_some() {
        put(&mut settings, "blocking", at_once != Some(true.into()));
    }
    if let Some(mut webhook) = take(&mut settings, COMMON_WEBHOOK) {
        objects::write_webhook(&mut webhook);
        put(&mut settings, webhook_member(encoding), webhook);
    }
    put(params, "configuration", settings);
}

pub fn read(encoding: Encoding, operation: Operation, mut request: Value) -> Value {
    match (operation, encoding) {
        (SendMessage | SendStreamingMessage, _) => read_send(&mut request, encoding),
        (CreatePushConfig, _) => {
            let ([task, _], id) = (ids_in(&request["parent"]), take(&mut request, "configId"));
            request = take(&mut request, "config").unwrap_or(request);
            objects::read_config(&mut request);
            put_ids(&mut request, [task, id], ["taskId", "id"]);
        }
        (GetPushConfig | DeletePushConfig | ListPushConfigs, Tagged) => {
            rename(&mut request, "id", "taskId");
            rename(&mut request, "pushNotificationConfigId", "id");
        }
        (_, Tagged) => {}
        (_, Proto) => {
            let name = take(&mut request, "name").or_else(|| take(&mut request, "parent"));
            let task = match operation {
                GetTask | CancelTask | SubscribeToTask => "id",
                _ => "taskId",
            };
            put_ids(
                &mut request,
                ids_in(&name.unwrap_or_default()),
                [task, "id"],
            );
        }
    }
    request
}

fn put_ids(request: &mut Value, ids: [Option<Value>; 2], keys: [&str; 2]) {
    for (id, key) in ids.into_iter().zip(keys) {
        if let Some(id) = id {
            put(request, key, id);
        }
    }
}

fn read_send(request: &mut Value, encoding: Encoding) {
    if let Some(message) = request.get_mut("message") {
        objects::read_message(message, encoding);
    }
    let Some(settings) = request.get_mut("configuration") else {
        return;
    };
    // The proto cannot tell false from unset.
    let waits = take(settings, "blocking").map_or(encoding == Tagged, |flag| flag == true);
    if !waits {
        put(settings, "returnImmediately", true);
    }
    if let Some(mut webhook) = take(settings, webhook_member(encoding)) {
        objects::read_webhook(&mut webhook);
        put(settings, COMMON_WEBHOOK, webhook);
    }
}
