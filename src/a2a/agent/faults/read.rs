//! Faults of GetTask, and of history on every operation (§3.1.3, §3.2.4). Listed in `faults::ALL`.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{made_up_task, make_stale, remember_new_tasks};
use crate::a2a::{
    agent::{
        call::{Call, Error, Reply},
        catalog::{Fault, fault},
        json::{edit, items, items_mut, set, state_of, take, text},
        setup::{Memory, On, Setup},
        tools::*,
    },
    model::{ErrorKind::*, state},
};

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    fault("CORE-GET-001", "get-not-implemented", "GetTask gives UnsupportedOperationError for every task", |agent| {
        agent.around(GET, |call, next| async move {
            next.run(call).await?;
            Err(Error::new(UnsupportedOperation, "not implemented"))
        });
    }),
    fault("CORE-GET-001", "live-task-not-stored", "A task can be read only once it has ended", |agent| {
        agent.around(GET, |call, next| async move {
            let task = next.value(call.clone()).await?;
            if !state::is_terminal(state_of(&task)) {
                return Err(Error::no_task(call.task_id()));
            }
            Ok(Reply::One(task))
        });
    }),
    fault("CORE-GET-001", "get-returns-context-as-id", "GetTask puts the context's ID in `id`", |agent| {
        agent.payloads(GET, |_, task| {
            task["id"] = task["contextId"].clone();
            take(task, "/status/message/taskId");
        });
    }),
    fault("CORE-GET-002", "unknown-task-made-up", "GetTask invents a task for an unknown ID", |agent| {
        agent.instead_of(GET, TaskNotFound, |call, _| async move { reply(&call, made_up_task(call.task_id(), state::SUBMITTED)) });
    }),
    fault("CORE-GET-002", "unknown-task-internal-error", "GetTask gives an internal error for an unknown ID", |agent| agent.recast(GET, TaskNotFound, Internal)),
    fault("CORE-GET-003", "get-omits-artifacts", "GetTask leaves out the artifacts", |agent| agent.omit(GET, "Task", "/artifacts")),
    fault("CORE-GET-003", "get-returns-stale-state", "GetTask gives the state that the first send reported", |agent| {
        let seen = remember_new_tasks(agent);
        agent.payloads(GET, move |_, task| make_stale(&seen, task));
    }),
    fault("CORE-GET-004", "get-trims-stored-history", "`historyLength` trims the stored task, not a copy", |agent| {
        let lost = Memory::<HashMap<String, usize>>::default();
        agent.around_with(&lost, GET, |lost, call, next| async move {
            let mut task = next.value(call.clone()).await?;
            let whole = items(&next.task(&call).await?, "/history").len();
            let kept = lost.with(|lost| {
                let lost = lost.entry(call.task_id().to_owned()).or_default();
                *lost = (*lost).max(whole.saturating_sub(items(&task, "/history").len()));
                whole.saturating_sub(*lost)
            });
            keep_history(&mut task, |history| history[history.len().saturating_sub(kept)..].to_vec());
            Ok(Reply::One(task))
        });
    }),
    fault("CORE-HIST-001", "get-zero-history-is-empty-list", "GetTask with length 0 has `history: []`", |agent| empty_list_at_zero(agent, GET)).on(JSON_BINDINGS),
    fault("CORE-HIST-001", "get-zero-history-is-unset", "GetTask takes a length of 0 for none given", |agent| zero_is_unset(agent, GET)),
    fault("CORE-HIST-002", "get-ignores-history-length", "GetTask ignores a positive `historyLength`", |agent| ignore_length(agent, GET)),
    fault("CORE-HIST-002", "get-history-one-too-many", "GetTask returns one message more than asked", |agent| one_too_many(agent, GET)),
    fault("CORE-HIST-002", "get-history-oldest", "GetTask keeps the oldest messages, not the latest", |agent| keep_oldest(agent, GET)),
    fault("CORE-HIST-003", "send-zero-history-is-empty-list", "A send with length 0 has `history: []`", |agent| empty_list_at_zero(agent, SEND)).on(JSON_BINDINGS),
    fault("CORE-HIST-003", "send-zero-history-is-unset", "A send takes a length of 0 for none given", |agent| zero_is_unset(agent, SEND)),
    fault("CORE-HIST-004", "history-shared-between-tasks", "A task's history starts with a message of the task before it in its context", |agent| {
        let latest = Memory::<HashMap<String, Vec<Value>>>::default();
        let seen = latest.clone();
        agent.each(SENDS, "Task", move |task| {
            let opening = items(task, "/history").first().cloned();
            seen.with(|seen| seen.entry(text(task, "/contextId").to_owned()).or_default().extend(opening));
        });
        agent.payloads(GET, move |call, task| {
            let others = latest.with(|latest| latest.get(text(task, "/contextId")).cloned()).unwrap_or_default();
            let foreign = others.into_iter().find(|message| message["taskId"] != task["id"]);
            if length_of(call).is_none() {
                keep_history(task, |history| foreign.into_iter().chain(history.to_vec()).collect());
            }
        });
    }),
    fault("CORE-HIST-005", "history-newest-first", "History runs from newest to oldest", |agent| {
        agent.each(EVERY, "Task", |task| items_mut(task, "/history").reverse());
    }),
    fault("CORE-HIST-006", "history-all-from-agent", "Every message in history has the agent's role", |agent| {
        agent.each(EVERY, "Message", |message| message["role"] = "ROLE_AGENT".into());
    }),
    fault("CORE-HIST-006", "history-text-truncated", "A client's text is cut to eight letters in history", |agent| {
        agent.each(EVERY, "Message", |message| {
            if message["role"] == "ROLE_USER" {
                edit(message, "/parts/0/text", |words| *words = text(words, "").chars().take(8).collect::<String>().into());
            }
        });
    }),
    fault("CORE-HIST-007", "send-ignores-history-length", "A send ignores a positive `historyLength`", |agent| ignore_length(agent, SEND)),
    fault("CORE-HIST-007", "send-history-one-too-many", "A send returns one message more than asked", |agent| one_too_many(agent, SEND)),
    fault("CORE-HIST-007", "send-history-oldest", "A send keeps the oldest messages, not the latest", |agent| keep_oldest(agent, SEND)),
    fault("CORE-HIST-008", "list-ignores-history-length", "ListTasks ignores a positive `historyLength`", |agent| ignore_length(agent, LIST)),
    fault("CORE-HIST-011", "list-history-oldest", "ListTasks keeps the oldest messages, not the latest", |agent| keep_oldest(agent, LIST)),
    fault("CORE-HIST-009", "stream-ignores-history-length", "A streaming send ignores `historyLength`", |agent| agent.ignore(STREAM, SEND_LENGTH)),
    fault("CORE-HIST-010", "list-zero-history-is-unset", "ListTasks takes a length of 0 for none given", |agent| zero_is_unset(agent, LIST)),
];

const SEND_LENGTH: &str = "/configuration/historyLength";

fn length_pointer(call: &Call) -> &'static str {
    if call.operation.sends_message() {
        SEND_LENGTH
    } else {
        "/historyLength"
    }
}

fn length_of(call: &Call) -> Option<i64> {
    call.number(length_pointer(call))
}

/// Lets the agent see another `historyLength` than was sent, or none.
fn misread_length(agent: &mut Setup, on: On, misread: fn(i64) -> Option<i64>) {
    agent.calls(on, move |call| {
        if let Some(length) = length_of(call) {
            let pointer = length_pointer(call);
            set(&mut call.params, pointer, misread(length));
        }
    });
}

fn zero_is_unset(agent: &mut Setup, on: On) {
    misread_length(agent, on, |length| (length != 0).then_some(length));
}

fn ignore_length(agent: &mut Setup, on: On) {
    misread_length(agent, on, |length| (length <= 0).then_some(length));
}

fn one_too_many(agent: &mut Setup, on: On) {
    misread_length(agent, on, |length| {
        Some(if length > 0 {
            length.saturating_add(1)
        } else {
            length
        })
    });
}

fn keep_oldest(agent: &mut Setup, on: On) {
    agent.payloads(on, |call, answer| {
        if let Some(length @ 1..) = length_of(call) {
            let oldest =
                |history: &[Value]| history.iter().take(length as usize).cloned().collect();
            keep_history(answer, oldest);
            edit(answer, "/task", |task| keep_history(task, oldest));
            items_mut(answer, "/tasks")
                .iter_mut()
                .for_each(|task| keep_history(task, oldest));
        }
    });
    ignore_length(agent, on);
}

fn empty_list_at_zero(agent: &mut Setup, on: On) {
    agent.payloads(on, |call, answer| {
        if length_of(call) == Some(0) {
            set(
                answer,
                if call.operation.sends_message() {
                    "/task/history"
                } else {
                    "/history"
                },
                json!([]),
            );
        }
    });
}

fn keep_history(task: &mut Value, choose: impl FnOnce(&[Value]) -> Vec<Value>) {
    let kept = take(task, "/history").map(|history| choose(items(&history, "")));
    if let Some(kept) = kept.filter(|kept| !kept.is_empty()) {
        task["history"] = kept.into();
    }
}
