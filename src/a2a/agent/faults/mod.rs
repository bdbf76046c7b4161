//! Bugs that a real agent could have, each written from the specification to break one requirement.
//! `catalog` finds them by name in [`ALL`].

mod cancel;
mod card;
mod context;
mod errors;
mod grpc;
mod jsonrpc;
mod list;
mod model;
mod paging;
mod push;
mod read;
mod rest;
mod security;
mod send;
mod sequence;
mod stream;
mod subscribe;
mod v0_3;

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{
    call::{Answer, Call, EXTENSIONS_HEADER, put_header},
    catalog::Fault,
    json::{new_id, set, take, text},
    setup::{Memory, On, Setup},
    tools::{SENDS, reply},
    wire::Operations,
};
use crate::a2a::model::{Binding, state};

pub use self::v0_3::shared_with_0_3;

pub const ALL: &[&[Fault]] = &[
    card::FAULTS,
    security::FAULTS,
    send::FAULTS,
    context::FAULTS,
    read::FAULTS,
    list::FAULTS,
    paging::FAULTS,
    cancel::FAULTS,
    stream::FAULTS,
    subscribe::FAULTS,
    push::FAULTS,
    sequence::FAULTS,
    errors::FAULTS,
    model::FAULTS,
    jsonrpc::FAULTS,
    grpc::FAULTS,
    rest::FAULTS,
    v0_3::FAULTS,
];

/// Where invalid parameters can be told from an error of A2A. On REST both are 400, so the kit
/// takes the one for the other without its ErrorInfo, and fails HTTP_JSON-ERR-002.
const DISTINCT_CODES: &[Binding] = &[Binding::Grpc, Binding::JsonRpc];

/// Where the agent refuses a call over this field, repairs the call and runs it after all.
fn tolerate(agent: &mut Setup, on: On, field: &'static str, repair: fn(&mut Value)) {
    agent.around(on, move |mut call, next| async move {
        match next.run(call.clone()).await {
            Err(error)
                if error
                    .field
                    .as_deref()
                    .is_some_and(|name| name.ends_with(field)) =>
            {
                repair(&mut call.params);
                next.run(call).await
            }
            other => other,
        }
    });
}

/// Runs a send as if it named no task, and reports the new task under the ID that it did name.
async fn run_under_named_id(mut call: Call, next: Operations) -> Answer {
    let named = take(&mut call.params, "/message/taskId").unwrap_or_default();
    Ok(next.run(call).await?.map(move |payload| {
        for pointer in [
            "/task/id",
            "/statusUpdate/taskId",
            "/artifactUpdate/taskId",
            "/task/status/message/taskId",
            "/statusUpdate/status/message/taskId",
        ] {
            set(payload, pointer, named.clone());
        }
    }))
}

/// Answers with the task that the call names, as it is.
async fn answer_with_task(call: Call, next: Operations) -> Answer {
    reply(&call, json!({"task": next.task(&call).await?}))
}

fn made_up_task(id: &str, state: &str) -> Value {
    json!({"id": id, "contextId": new_id(), "status": {"state": state}})
}

/// Each task as a send first reported it, with its place in the order of creation.
type FirstSeen = Memory<HashMap<String, (usize, Value)>>;

fn remember_new_tasks(agent: &mut Setup) -> FirstSeen {
    let seen = FirstSeen::default();
    let memory = seen.clone();
    agent.payloads(SENDS, move |_, payload| {
        if let Some(task) = payload.get("task") {
            memory.with(|seen| {
                let place = seen.len();
                seen.entry(text(task, "/id").to_owned())
                    .or_insert((place, task.clone()));
            });
        }
    });
    seen
}

/// Gives a task back the state in which a send first reported it.
fn make_stale(seen: &FirstSeen, task: &mut Value) {
    let first = seen.with(|seen| Some(seen.get(text(task, "/id"))?.1["status"]["state"].clone()));
    set(
        task,
        "/status/state",
        first.unwrap_or(state::SUBMITTED.into()),
    );
}

/// Takes a list of extensions for one URI, as an agent does that never splits it at the commas.
fn never_split_extensions(agent: &mut Setup) {
    agent.requests(|request| {
        let list = request
            .headers
            .get(EXTENSIONS_HEADER)
            .and_then(|list| list.to_str().ok());
        if let Some(one_uri) = list.map(|list| list.replace(',', "%2C")) {
            put_header(&mut request.headers, EXTENSIONS_HEADER, &one_uri);
        }
    });
}

/// Looks for extensions under the header name that 0.3 used.
fn read_old_extensions_header(agent: &mut Setup) {
    agent.requests(|request| {
        request.headers.remove(EXTENSIONS_HEADER);
        if let Some(list) = request.headers.remove("x-a2a-extensions") {
            request.headers.insert(EXTENSIONS_HEADER, list);
        }
    });
}

/// What a StreamResponse holds, without the member that names its kind.
fn unwrapped(event: &Value) -> Value {
    let payload = event
        .as_object()
        .and_then(|members| members.values().next());
    payload.cloned().unwrap_or_default()
}
