//! Faults in the handling of context and task IDs (§3.4). Listed in `faults::ALL`.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::{run_under_named_id, tolerate};
use crate::a2a::{
    agent::{
        call::{Call, Error},
        catalog::{Fault, fault},
        json::{items, new_id, set, take, text},
        setup::{Memory, On, Setup},
        tools::*,
    },
    model::{ErrorKind::*, Operation::*},
};

const CONTEXT: &str = "/message/contextId";

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    fault("CORE-MULTI-001", "one-context-for-all", "Every message without a contextId gets the same one", |agent| {
        agent.calls(SENDS, |call| {
            if opens_context(call) {
                set(&mut call.params, CONTEXT, "default");
            }
        });
    }),
    fault("CORE-MULTI-001a", "made-up-context-withheld", "A made-up contextId is stored, and left out of the reply", |agent| {
        agent.payloads(SEND, |call, answer| {
            if opens_context(call) {
                take(answer, "/task/contextId");
            }
        });
    }),
    fault("CORE-MULTI-002", "client-context-not-stored", "A client's contextId is echoed in the reply, and the task is stored under another", |agent| {
        agent.around_with(&Memory::<HashSet<String>>::default(), SEND, |ours, mut call, next| async move {
            let given = call.text(CONTEXT).to_owned();
            let is_clients = !given.is_empty() && call.task_id().is_empty() && !ours.with(|ours| ours.contains(&given));
            if is_clients {
                take(&mut call.params, CONTEXT);
            }
            let mut answer = next.value(call.clone()).await?;
            ours.with(|ours| ours.insert(text(&answer, "/task/contextId").to_owned()));
            if is_clients {
                set(&mut answer, "/task/contextId", given);
            }
            reply(&call, answer)
        });
    }),
    fault("CORE-MULTI-002a", "client-context-swapped", "A contextId that the agent did not make is replaced in silence", |agent| swap_context(agent, SEND)),
    fault("CORE-MULTI-002a", "client-context-swapped-in-stream", "The same, on a streaming send alone", |agent| swap_context(agent, STREAM)),
    fault("CORE-MULTI-002a", "reply-in-new-context", "A direct reply always has a new contextId", |agent| {
        agent.payloads(SENDS, |_, answer| set(answer, CONTEXT, new_id()));
    }),
    fault("CORE-MULTI-003", "task-id-is-constant", "Every new task is reported under the ID of the first", |agent| reuse_task_id(agent, |_| String::new())),
    fault("CORE-MULTI-007", "task-id-per-context", "The tasks of one context share an ID", |agent| {
        reuse_task_id(agent, |task| text(task, "/contextId").to_owned());
    }),
    fault("CORE-MULTI-004", "unknown-task-created", "A message that names an unknown task creates it", |agent| {
        agent.instead_of(SEND, TaskNotFound, run_under_named_id);
    }),
    fault("CORE-MULTI-004", "unknown-task-invalid-params", "A message that names an unknown task gives invalid parameters", |agent| {
        agent.recast(SEND, TaskNotFound, InvalidParams);
    }),
    fault("CORE-MULTI-005", "context-not-inferred", "A follow-up without a contextId moves its task to a new context", |agent| {
        agent.payloads(SEND, |call, answer| {
            if needs_inference(call) {
                set(answer, "/task/contextId", new_id());
            }
        });
    }),
    fault("CORE-MULTI-005", "context-not-inferred-in-history", "A follow-up without a contextId is stored under a new one", |agent| {
        let strays = Memory::<HashMap<String, String>>::default();
        let seen = strays.clone();
        agent.calls(SENDS, move |call| {
            if needs_inference(call) {
                seen.with(|seen| seen.insert(call.text("/message/messageId").to_owned(), new_id()));
            }
        });
        agent.each(EVERY, "Message", move |message| {
            if let Some(context) = strays.with(|strays| strays.get(text(message, "/messageId")).cloned()) {
                message["contextId"] = context.into();
            }
        });
    }),
    fault("CORE-MULTI-005", "follow-up-needs-context", "A follow-up without a contextId is refused", |agent| {
        agent.around(SEND, |mut call, next| {
            if needs_inference(&call) {
                set(&mut call.params, CONTEXT, new_id());
            }
            next.run(call)
        });
    }),
    fault("CORE-MULTI-006", "context-mismatch-accepted", "A follow-up's contextId is never compared with its task's", |agent| {
        tolerate(agent, SEND, "contextId", |params| drop(take(params, CONTEXT)));
    }),
    fault("CORE-MULTI-006", "context-mismatch-accepted-in-stream", "The same, on a streaming send alone", |agent| {
        tolerate(agent, STREAM, "contextId", |params| drop(take(params, CONTEXT)));
    }),
    fault("CORE-SEND-004", "second-task-in-context-crashes", "A message with only the contextId of an earlier task gives an internal error", |agent| {
        agent.around(SEND, |call, next| async move {
            if call.task_id().is_empty() && !call.text(CONTEXT).is_empty() {
                let siblings = next.value(call.then(ListTasks, json!({"contextId": call.text(CONTEXT)}))).await?;
                if !items(&siblings, "/tasks").is_empty() {
                    return Err(Error::new(Internal, "duplicate key in the table of contexts"));
                }
            }
            next.run(call).await
        });
    }),
    fault("DM-TASK-004", "cancel-changes-context", "A canceled task comes back in a new context", |agent| {
        agent.payloads(CANCEL, |_, task| set(task, "/contextId", new_id()));
    }),
];

fn opens_context(call: &Call) -> bool {
    call.task_id().is_empty() && call.text(CONTEXT).is_empty()
}

fn needs_inference(call: &Call) -> bool {
    !call.task_id().is_empty() && call.text(CONTEXT).is_empty()
}

fn swap_context(agent: &mut Setup, on: On) {
    let ours = Memory::<HashSet<String>>::default();
    agent.calls(SENDS, move |call| {
        let is_foreign = on.contains(&call.operation)
            && call.task_id().is_empty()
            && !ours.with(|ours| ours.contains(call.text(CONTEXT)));
        if opens_context(call) || is_foreign {
            let id = new_id();
            set(&mut call.params, CONTEXT, id.as_str());
            ours.with(|ours| ours.insert(id));
        }
    });
}

/// Reports a new task under the ID of the first task that had the same key.
fn reuse_task_id(agent: &mut Setup, key: fn(&Value) -> String) {
    let firsts = Memory::<HashMap<String, Value>>::default();
    agent.payloads(SEND, move |call, answer| {
        if let Some(task) = answer.get_mut("task").filter(|_| call.task_id().is_empty()) {
            let id = firsts.with(|firsts| {
                firsts
                    .entry(key(task))
                    .or_insert(task["id"].clone())
                    .clone()
            });
            set(task, "/status/message/taskId", id.clone());
            task["id"] = id;
        }
    });
}
