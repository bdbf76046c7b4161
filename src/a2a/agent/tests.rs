//! What the agent does that the suite does not ask about. The suite itself covers the rest.

use http::StatusCode;
use proptest::{
    prelude::*,
    strategy::ValueTree,
    test_runner::{Config, RngAlgorithm, TestRng, TestRunner},
};
use serde_json::{Value, json};

use super::*;
use crate::a2a::model::{Operation, V1_0};

struct Client {
    http: reqwest::Client,
    agent: Running,
}

impl Client {
    async fn of(options: Options) -> Self {
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]);
        Self {
            http: http.build().unwrap(),
            agent: start(options).await.unwrap(),
        }
    }

    fn get(&self, path: &str) -> reqwest::RequestBuilder {
        self.http.get(self.agent.url() + path)
    }

    fn post(&self, path: &str, body: String) -> reqwest::RequestBuilder {
        let request = self.http.post(self.agent.url() + path).body(body);
        request
            .header("content-type", "application/json")
            .header("a2a-version", "1.0")
    }

    async fn json(&self, path: &str, body: Value) -> Value {
        let response = self.post(path, body.to_string()).send().await.unwrap();
        serde_json::from_slice(&response.bytes().await.unwrap()).unwrap()
    }
}

fn hello() -> Value {
    json!({"messageId": "m", "role": "ROLE_USER", "parts": [{"text": "hello"}]})
}

#[tokio::test]
async fn an_unchanged_card_is_not_sent_again() {
    let client = Client::of(Options::default()).await;
    let first = client.get(wire::CARD_PATH).send().await.unwrap();
    for (condition, validator) in [
        ("if-none-match", "etag"),
        ("if-modified-since", "last-modified"),
    ] {
        let again = client
            .get(wire::CARD_PATH)
            .header(condition, &first.headers()[validator]);
        assert_eq!(
            again.send().await.unwrap().status(),
            StatusCode::NOT_MODIFIED
        );
    }
    let other = client
        .get(wire::CARD_PATH)
        .header("if-none-match", "\"other\"");
    assert_eq!(other.send().await.unwrap().status(), StatusCode::OK);
}

#[tokio::test]
async fn the_version_can_be_a_query_parameter() {
    let client = Client::of(Options::default()).await;
    for (path, status) in [("/rest/tasks?A2A-Version=1.0", 200), ("/rest/tasks", 400)] {
        assert_eq!(client.get(path).send().await.unwrap().status(), status);
    }
}

#[tokio::test]
async fn a_batch_is_answered_and_a_notification_is_not() {
    let client = Client::of(Options::default()).await;
    let notification =
        json!({"jsonrpc": "2.0", "method": "SendMessage", "params": {"message": hello()}});
    let alone = client
        .post("/rpc", notification.to_string())
        .send()
        .await
        .unwrap();
    assert_eq!(alone.status(), StatusCode::NO_CONTENT);

    let batch = json!([notification, {"jsonrpc": "2.0", "id": 1, "method": "ListTasks"}, 7]);
    let answers = client.json("/rpc", batch).await;
    assert_eq!(answers.as_array().unwrap().len(), 2);
    assert_eq!(answers[0]["result"]["totalSize"], 2);
    assert_eq!(answers[1]["error"]["code"], -32600);
}

#[tokio::test]
async fn the_echo_takes_a_form_that_the_client_accepts() {
    let client = Client::of(Options::default()).await;
    for (modes, part) in [
        (json!([]), json!({"text": "hello"})),
        (
            json!(["text/*", "application/json"]),
            json!({"text": "hello"}),
        ),
        (
            json!(["application/json"]),
            json!({"data": {"text": "hello"}}),
        ),
    ] {
        let send = json!({"message": hello(), "configuration": {"acceptedOutputModes": modes}});
        let answer = client.json("/rest/message:send", send).await;
        assert_eq!(answer["task"]["artifacts"][0]["parts"], json!([part]));
    }
}

#[tokio::test]
async fn a_refused_webhook_leaves_no_task_behind() {
    let client = Client::of(Options::default()).await;
    let webhook = json!({"taskPushNotificationConfig": {"url": "https://agent-tck.invalid/hook"}});
    let send = json!({"message": hello(), "configuration": webhook});
    assert_eq!(
        client.json("/rest/message:send", send).await["error"]["code"],
        400
    );
    let list = json!({"jsonrpc": "2.0", "id": 1, "method": "ListTasks"});
    assert_eq!(client.json("/rpc", list).await["result"]["totalSize"], 0);
}

#[tokio::test]
async fn any_parameters_get_an_answer_and_never_an_internal_error() {
    let names = prop::sample::select(vec![
        "message",
        "messageId",
        "role",
        "parts",
        "text",
        "data",
        "raw",
        "configuration",
        "id",
        "taskId",
        "historyLength",
        "pageSize",
        "pageToken",
        "status",
        "statusTimestampAfter",
        "url",
        "metadata",
    ]);
    let leaf = prop_oneof![
        Just(Value::Null),
        Just(hello()),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        (-2..3).prop_map(Value::from),
        ".{0,4}".prop_map(Value::from),
    ];
    let object = move |member: BoxedStrategy<Value>| {
        prop::collection::vec((names.clone(), member), 0..5).prop_map(Value::from_iter)
    };
    let nested = object.clone();
    let value = leaf.prop_recursive(3, 24, 4, move |inner| {
        prop_oneof![
            nested(inner.clone()),
            prop::collection::vec(inner, 0..3).prop_map(Value::from)
        ]
    });
    let params = object(value.boxed());
    let seeded = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let mut runner = TestRunner::new_with_rng(Config::default(), seeded);

    let client = Client::of(Options::default()).await;
    for operation in Operation::ALL.into_iter().cycle().take(330) {
        let params = params.new_tree(&mut runner).unwrap().current();
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": V1_0.route(operation).method, "params": params});
        let response = client
            .post("/rpc", request.to_string())
            .send()
            .await
            .unwrap();
        let answer = response.text().await.unwrap();
        assert!(
            answer.contains("\"jsonrpc\"") && !answer.contains("-32603"),
            "{request} gave {answer}"
        );
    }
}

#[tokio::test]
async fn dropping_the_agent_ends_its_streams() {
    let client = Client::of(Options::default()).await;
    let mut message = hello();
    message["messageId"] = "tck-cancel".into();
    let open = client.post(
        "/rest/message:stream",
        json!({"message": message}).to_string(),
    );
    let mut stream = open.send().await.unwrap();
    assert!(stream.chunk().await.unwrap().is_some());
    drop(client.agent);
    while let Ok(Some(_)) = stream.chunk().await {}
}
