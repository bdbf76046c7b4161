//! What faults and variants have in common: sets of operations, and ways to drive the agent.

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use futures_util::{StreamExt, future::BoxFuture, stream};
use http::StatusCode;
use prost::Message;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::{
    call::{Answer, Call, Error, Events, Reply},
    json::{items, set, take, text},
    setup::On,
    wire::{Body, Operations, Request, Response},
};
use crate::{
    a2a::model::{
        Binding,
        Operation::{self, *},
    },
    engine::spawn,
};

pub const EVERY: On = &Operation::ALL;
pub const SEND: On = &[SendMessage];
pub const STREAM: On = &[SendStreamingMessage];
pub const SENDS: On = &[SendMessage, SendStreamingMessage];
pub const GET: On = &[GetTask];
pub const LIST: On = &[ListTasks];
pub const CANCEL: On = &[CancelTask];
pub const SUBSCRIBE: On = &[SubscribeToTask];
pub const STREAMS: On = &[SendStreamingMessage, SubscribeToTask];
pub const CREATE_CONFIG: On = &[CreatePushConfig];
pub const GET_CONFIG: On = &[GetPushConfig];
pub const LIST_CONFIGS: On = &[ListPushConfigs];
pub const DELETE_CONFIG: On = &[DeletePushConfig];
pub const CONFIGS: On = &[
    CreatePushConfig,
    GetPushConfig,
    ListPushConfigs,
    DeletePushConfig,
];
pub const EXTENDED_CARD: On = &[GetExtendedAgentCard];

pub const ALL_BINDINGS: &[Binding] = &Binding::ALL;
pub const JSON_BINDINGS: &[Binding] = &[Binding::JsonRpc, Binding::HttpJson];
pub const JSONRPC: &[Binding] = &[Binding::JsonRpc];
pub const GRPC: &[Binding] = &[Binding::Grpc];
pub const REST: &[Binding] = &[Binding::HttpJson];

pub const AT_ONCE: &str = "/configuration/returnImmediately";

impl Call {
    pub fn text(&self, pointer: &str) -> &str {
        text(&self.params, pointer)
    }

    pub fn has(&self, pointer: &str) -> bool {
        self.params.pointer(pointer).is_some()
    }

    pub fn number(&self, pointer: &str) -> Option<i64> {
        self.params.pointer(pointer)?.as_i64()
    }

    pub fn returns_at_once(&self) -> bool {
        self.params.pointer(AT_ONCE) == Some(&Value::Bool(true))
    }

    /// Sets a member of a send's `configuration`.
    pub fn configure(&mut self, pointer: &str, value: impl Into<Value>) {
        if !self.has("/configuration") {
            set(&mut self.params, "/configuration", json!({}));
        }
        set(&mut self.params, pointer, value);
    }

    /// The task that the call is about; empty if it names none.
    pub fn task_id(&self) -> &str {
        self.text(match self.operation {
            SendMessage | SendStreamingMessage => "/message/taskId",
            GetTask | CancelTask | SubscribeToTask => "/id",
            _ => "/taskId",
        })
    }

    /// Another operation, asked for by the same caller.
    pub fn then(&self, operation: Operation, mut params: Value) -> Self {
        if let Some(tenant) = self.params.get("tenant") {
            set(&mut params, "/tenant", tenant.clone());
        }
        Self {
            operation,
            params,
            ..self.clone()
        }
    }

    /// A GetTask with as much history as this send asks for.
    pub fn read_back(&self, id: &str) -> Self {
        let length = self.number("/configuration/historyLength");
        self.then(GetTask, json!({"id": id, "historyLength": length}))
    }

    /// GetTask, CancelTask or SubscribeToTask, asked for by the same caller.
    pub fn on_task(&self, operation: Operation, id: &str) -> Self {
        self.then(operation, json!({"id": id}))
    }
}

impl Operations {
    /// The reply to a call, or the first event of its stream.
    pub async fn value(&self, call: Call) -> Result<Value, Error> {
        Ok(self.events(call).await?.next().await.unwrap_or_default())
    }

    /// The stream of a call, or its reply as a stream of one.
    pub async fn events(&self, call: Call) -> Result<Events, Error> {
        Ok(match self.run(call).await? {
            Reply::One(payload) => stream::iter([payload]).boxed(),
            Reply::Stream(events) => events,
        })
    }

    /// The task that a call is about, as it is now.
    pub async fn task(&self, call: &Call) -> Result<Value, Error> {
        self.value(call.on_task(GetTask, call.task_id())).await
    }

    /// The configs of the task that a call is about.
    pub async fn configs(&self, call: &Call) -> Result<Vec<Value>, Error> {
        let list = call.then(ListPushConfigs, json!({"taskId": call.task_id()}));
        let listed = self.value(list).await?;
        Ok(listed["configs"].as_array().cloned().unwrap_or_default())
    }

    /// Every task that a ListTasks call matches, from its page on.
    pub async fn all_tasks(&self, call: &Call) -> Result<Vec<Value>, Error> {
        let mut call = call.clone();
        set(&mut call.params, "/pageSize", 100);
        let mut tasks = Vec::new();
        loop {
            let page = self.value(call.clone()).await?;
            tasks.extend_from_slice(items(&page, "/tasks"));
            match text(&page, "/nextPageToken") {
                "" => return Ok(tasks),
                token => set(&mut call.params, "/pageToken", token),
            }
        }
    }

    /// The answer to a ListTasks call, as if the agent had only the tasks that `keep` picks.
    pub async fn page_of(
        &self,
        call: &Call,
        keep: impl Fn(&Value) -> bool,
    ) -> Result<Value, Error> {
        let mut page = self.value(call.clone()).await?;
        let size = page["pageSize"].as_u64().unwrap_or_default() as usize;
        let rest = self.all_tasks(call).await?;
        let kept: Vec<_> = rest
            .iter()
            .enumerate()
            .filter(|(_, task)| keep(task))
            .collect();
        page["tasks"] = kept
            .iter()
            .take(size)
            .map(|(_, task)| (*task).clone())
            .collect();
        page["nextPageToken"] = "".into();
        if kept.len() > size {
            // The agent's own cursor, moved past the last task that this page shows.
            let mut ahead = call.clone();
            let mut to_skip = kept[size - 1].0 + 1;
            while to_skip > 0 {
                set(&mut ahead.params, "/pageSize", to_skip.min(100));
                let mut skipped = self.value(ahead.clone()).await?;
                // Another switch may make the page shorter than was asked.
                to_skip -= items(&skipped, "/tasks").len().clamp(1, to_skip);
                page["nextPageToken"] = skipped["nextPageToken"].take();
                set(
                    &mut ahead.params,
                    "/pageToken",
                    page["nextPageToken"].clone(),
                );
            }
        }
        let mut from_start = call.clone();
        page["totalSize"] = match take(&mut from_start.params, "/pageToken") {
            Some(_) => self
                .all_tasks(&from_start)
                .await?
                .iter()
                .filter(|task| keep(task))
                .count(),
            None => kept.len(),
        }
        .into();
        Ok(page)
    }

    pub fn delete_config(&self, call: &Call, config: &Value) -> BoxFuture<'static, Answer> {
        let params = json!({"taskId": config["taskId"], "id": config["id"]});
        self.run(call.then(DeletePushConfig, params))
    }
}

/// One payload, in the form that the call's operation answers in.
pub fn reply(call: &Call, payload: Value) -> Answer {
    Ok(if call.operation.streams() {
        Reply::Stream(stream::iter([payload]).boxed())
    } else {
        Reply::One(payload)
    })
}

/// Where a relay writes its events.
pub struct Outlet(mpsc::UnboundedSender<Value>);

impl Outlet {
    pub fn send(&self, event: Value) {
        // Once the client has gone, the relay is dropped at its next wait.
        let _ = self.0.send(event);
    }

    pub async fn forward(&self, mut events: Events) {
        while let Some(event) = events.next().await {
            self.send(event);
        }
    }
}

/// A stream of what some code sends. The code is dropped when the client hangs up.
pub fn relay<F>(code: impl FnOnce(Outlet) -> F) -> Events
where
    F: Future<Output = ()> + Send + 'static,
{
    let (sender, mut receiver) = mpsc::unbounded_channel();
    let running = code(Outlet(sender.clone()));
    spawn(async move {
        tokio::select! {
            () = running => {}
            () = sender.closed() => {}
        }
    });
    stream::poll_fn(move |context| receiver.poll_recv(context)).boxed()
}

/// Ends a stream after the first event that `is_last` picks.
pub fn cut_after(mut events: Events, is_last: fn(&Value) -> bool) -> Events {
    relay(|out| async move {
        while let Some(event) = events.next().await {
            let last = is_last(&event);
            out.send(event);
            if last {
                break;
            }
        }
    })
}

/// Runs some code when a stream is dropped, whether it has ended or the client has gone.
pub fn on_hang_up(events: Events, code: impl FnOnce() + Send + 'static) -> Events {
    struct Guard<F: FnOnce()>(Option<F>);
    impl<F: FnOnce()> Drop for Guard<F> {
        fn drop(&mut self) {
            if let Some(code) = self.0.take() {
                code();
            }
        }
    }
    let guard = Guard(Some(code));
    let holding = move |_: &Value| {
        let _ = &guard;
    };
    events.inspect(holding).boxed()
}

pub fn filtered(events: Events, keep: impl Fn(&Value) -> bool + Send + 'static) -> Events {
    events
        .filter(move |event| std::future::ready(keep(event)))
        .boxed()
}

impl Request {
    /// The body as JSON; null if it is none.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    pub fn edit_json(&mut self, change: impl FnOnce(&mut Value)) {
        if let Ok(mut body) = serde_json::from_slice(&self.body) {
            change(&mut body);
            self.body = body.to_string().into();
        }
    }
}

impl Response {
    pub fn edit_json(&mut self, change: impl FnOnce(&mut Value)) {
        if let Body::Json(body) = &mut self.body {
            change(body);
        }
    }

    /// Sets the status of a REST error, in the head and in the body alike.
    pub fn set_rest_status(&mut self, status: u16) {
        self.status = StatusCode::from_u16(status).unwrap_or(self.status);
        self.edit_json(|body| set(body, "/error/code", status));
    }

    /// Changes the `google.rpc.Status` of a gRPC error.
    pub fn edit_grpc_details(&mut self, change: impl FnOnce(&mut tonic_types::Status)) {
        const DETAILS: &str = "grpc-status-details-bin";
        let bytes = self
            .headers
            .get(DETAILS)
            .and_then(|text| STANDARD_NO_PAD.decode(text).ok());
        if let Some(Ok(mut status)) = bytes.as_deref().map(tonic_types::Status::decode) {
            change(&mut status);
            self.set_header(DETAILS, &STANDARD_NO_PAD.encode(status.encode_to_vec()));
        }
    }

    pub fn set_grpc_code(&mut self, code: tonic::Code) {
        self.set_header("grpc-status", &(code as i32).to_string());
        self.edit_grpc_details(|status| status.code = code as i32);
    }

    /// Whether this carries one of the nine errors of A2A.
    pub fn is_a2a_error(&self) -> bool {
        self.error
            .as_ref()
            .is_some_and(|error| error.reason().is_some())
    }

    /// Sets the media type of a JSON body, and leaves that of a stream alone.
    pub fn set_json_type(&mut self, media_type: &str) {
        if matches!(self.body, Body::Json(_)) {
            self.set_header("content-type", media_type);
        }
    }
}
