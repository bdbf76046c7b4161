//! The kit as a guest: on an agent that has other users, and among the user's files.

mod cleanup;
mod files;
mod outside;
mod strangers;

use std::sync::LazyLock;

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper_util::{
    client::legacy::{Client, connect::HttpConnector},
    rt::TokioExecutor,
};
use serde_json::{Value, json};

use crate::{
    deployed::front::{Port, RUNTIME},
    support::Kit,
};

/// A header that a test's own calls have, so that its gateway can let them through.
const DIRECT: &str = "x-direct";

async fn post(origin: String, body: Vec<u8>) -> String {
    static CLIENT: LazyLock<Client<HttpConnector, Full<Bytes>>> =
        LazyLock::new(|| Client::builder(TokioExecutor::new()).build_http());
    let request = http::Request::post(format!("{origin}/rpc"))
        .header("content-type", "application/json")
        .header("a2a-version", "1.0")
        .header(DIRECT, "yes");
    let answer = CLIENT.request(request.body(body.into()).unwrap()).await;
    let body = answer.unwrap().into_body().collect().await.unwrap();
    String::from_utf8_lossy(&body.to_bytes()).into_owned()
}

/// The result of a call to the reference agent.
fn rpc(origin: &str, method: &str, params: Value) -> Value {
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    let answer = RUNTIME.block_on(post(origin.into(), body.to_string().into()));
    let mut parsed: Value = serde_json::from_str(&answer).unwrap();
    assert!(parsed.get("result").is_some(), "{method}: {answer}");
    parsed["result"].take()
}

/// The IDs of the agent's open tasks, and of its tasks that have a webhook.
fn untidy(origin: &str) -> (Vec<Value>, Vec<Value>) {
    let (mut open, mut hooked, mut token) = (Vec::new(), Vec::new(), json!(""));
    loop {
        let params = json!({"pageSize": 100, "historyLength": 0, "pageToken": token});
        let mut page = rpc(origin, "ListTasks", params);
        for task in page["tasks"].as_array().into_iter().flatten() {
            let state = task["status"]["state"].as_str().unwrap();
            if !["COMPLETED", "FAILED", "CANCELED", "REJECTED"]
                .iter()
                .any(|it| state.ends_with(it))
            {
                open.push(task["id"].clone());
            }
            let params = json!({"taskId": task["id"]});
            let configs = rpc(origin, "ListTaskPushNotificationConfigs", params);
            if configs["configs"].get(0).is_some() {
                hooked.push(task["id"].clone());
            }
        }
        token = page["nextPageToken"].take();
        if token == "" {
            return (open, hooked);
        }
    }
}

/// A run that also knows `own.acts.yaml`. Its webhooks lead to this port.
fn kit_at(origin: &str, webhook: &Port) -> Kit {
    let scenarios = include_str!("guest/own.acts.yaml");
    let scenarios = scenarios.replace("WEBHOOK", &webhook.address.port().to_string());
    let kit = Kit::new().file("own.acts.yaml", scenarios);
    kit.args(["--sut-host", origin, "--scenarios", "own.acts.yaml"])
}
