//! Faults of SendMessage, and of its blocking (§3.1.1, §3.2.2). Listed in `faults::ALL`.

use std::time::Duration;

use futures_util::StreamExt;
use serde_json::json;

use super::{DISTINCT_CODES, answer_with_task, run_under_named_id};
use crate::a2a::{
    agent::{
        call::Reply,
        catalog::{Fault, fault},
        json::{items, new_id, set, state_of, take, text},
        setup::Setup,
        tools::*,
    },
    model::{ErrorKind::*, Operation::*, state},
};

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    fault("CORE-SEND-001", "send-returns-nothing", "A send is answered with neither a task nor a message", |agent| {
        agent.payloads(SEND, |_, answer| *answer = json!({}));
    }),
    fault("CORE-SEND-001", "send-returns-bare-task", "A send's task is not wrapped in `task`", |agent| {
        agent.payloads(SEND, |_, answer| *answer = take(answer, "/task").unwrap_or(answer.take()));
    }).on(JSON_BINDINGS),
    fault("CORE-SEND-001", "send-returns-both", "A send is answered with a task and a message at once", |agent| {
        agent.payloads(SEND, |_, answer| {
            if let Some(task) = answer.get("task") {
                answer["message"] = json!({"messageId": new_id(), "contextId": task["contextId"], "role": "ROLE_AGENT", "parts": [{"text": "ok"}]});
            }
        });
    }).on(JSON_BINDINGS),
    fault("CORE-SEND-001", "sends-unsupported", "Every message gives UnsupportedOperationError", |agent| agent.refuse(SENDS, UnsupportedOperation, |_| true)),
    fault("CORE-SEND-002", "finished-task-takes-message", "A message to a finished task is answered with that task", |agent| {
        agent.instead_of(SEND, UnsupportedOperation, answer_with_task);
    }),
    fault("CORE-SEND-002", "finished-task-wrong-error", "A message to a finished task gives invalid parameters", |agent| {
        agent.recast(SEND, UnsupportedOperation, InvalidParams);
    }).on(DISTINCT_CODES),
    fault("CORE-SEND-002", "finished-task-not-cancelable", "A message to a finished task gives the error of a late cancel", |agent| {
        agent.recast(SEND, UnsupportedOperation, TaskNotCancelable);
    }),
    fault("CORE-SEND-002", "canceled-task-takes-message", "The check for a finished task forgets the canceled state", |agent| forget_state(agent, state::CANCELED)),
    fault("CORE-SEND-002", "rejected-task-takes-message", "The check for a finished task forgets the rejected state", |agent| forget_state(agent, state::REJECTED)),
    fault("CORE-SEND-003", "media-type-is-unsupported-operation", "A refused media type gives UnsupportedOperationError", |agent| {
        agent.recast(SENDS, ContentTypeNotSupported, UnsupportedOperation);
    }),
    fault("CORE-SEND-003", "media-type-is-internal-error", "A refused media type gives an internal error", |agent| {
        agent.recast(SENDS, ContentTypeNotSupported, Internal);
    }),
    fault("CORE-SEND-004", "raw-part-crashes", "A raw part causes an internal error", |agent| crash_on_part(agent, "raw")),
    fault("CORE-SEND-004", "url-part-crashes", "A url part causes an internal error", |agent| crash_on_part(agent, "url")),
    fault("CORE-SEND-004", "data-part-crashes", "A data part causes an internal error", |agent| crash_on_part(agent, "data")),
    fault("CORE-SEND-004", "data-array-crashes", "A data part that is no object causes an internal error", |agent| {
        agent.refuse(SENDS, Internal, |call| {
            items(&call.params, "/message/parts").iter().any(|part| part.get("data").is_some_and(|data| !data.is_object()))
        });
    }),
    fault("CORE-SEND-005", "follow-up-starts-new-task", "A message to a waiting task starts another task", |agent| {
        agent.around(SEND, |mut call, next| async move {
            if let Ok(task) = next.task(&call).await
                && state::is_interrupted(state_of(&task))
                && [text(&task, "/contextId"), ""].contains(&call.text("/message/contextId"))
            {
                take(&mut call.params, "/message/taskId");
                set(&mut call.params, "/message/contextId", task["contextId"].clone());
            }
            next.run(call).await
        });
    }),
    fault("CORE-SEND-005", "follow-up-dropped", "A message to a waiting task is acknowledged and never acted on", |agent| {
        agent.around(SEND, |call, next| async move {
            match next.task(&call).await {
                Ok(task) if state::is_interrupted(state_of(&task))
                    && [text(&task, "/contextId"), ""].contains(&call.text("/message/contextId")) => reply(&call, json!({"task": task})),
                _ => next.run(call).await,
            }
        });
    }),
    fault("CORE-SEND-006", "request-metadata-refused", "A send with `metadata` is refused", |agent| refuse_field(agent, "/metadata")),
    fault("CORE-SEND-006", "output-modes-refused", "A send with `acceptedOutputModes` is refused", |agent| refuse_field(agent, "/configuration/acceptedOutputModes")),
    fault("CORE-SEND-006", "references-refused", "A message with `referenceTaskIds` is refused", |agent| refuse_field(agent, "/message/referenceTaskIds")),
    fault("CORE-EXECUTION-MODE-001", "send-never-waits", "A send returns at once unless `returnImmediately` is given", |agent| {
        agent.calls(SEND, |call| {
            if !call.has(AT_ONCE) {
                call.configure(AT_ONCE, true);
            }
        });
    }),
    fault("CORE-EXECUTION-MODE-001", "send-waits-briefly", "A blocking send gives up waiting after a third of a second", |agent| {
        agent.around(SEND, |call, next| async move {
            let mut events = next.events(call.then(SendStreamingMessage, call.params.clone())).await?;
            let first = events.next().await.unwrap_or_default();
            if call.returns_at_once() || first.get("task").is_none() {
                return Ok(Reply::One(first));
            }
            let at_rest = cut_after(events, |event| state::is_at_rest(state_of(event))).count();
            let _ = tokio::time::timeout(Duration::from_millis(333), at_rest).await;
            Ok(Reply::One(json!({"task": next.value(call.read_back(text(&first, "/task/id"))).await?})))
        });
    }),
    fault("CORE-EXECUTION-MODE-001", "false-means-at-once", "`returnImmediately` counts as true whenever it is present", |agent| {
        agent.calls(SEND, |call| {
            if call.params.pointer(AT_ONCE).is_some_and(|flag| flag == false) {
                call.configure(AT_ONCE, true);
            }
        });
    }).on(JSON_BINDINGS),
    fault("CORE-EXECUTION-MODE-002", "send-always-waits", "`returnImmediately` is ignored", |agent| agent.ignore(SEND, AT_ONCE)),
    fault("CORE-EXECUTION-MODE-003", "send-omits-artifacts", "A blocking send returns its task without the artifacts", |agent| {
        agent.omit(SEND, "Task", "/artifacts");
    }),
    fault("CORE-EXECUTION-MODE-003", "send-omits-later-chunks", "A blocking send returns only the first chunk of an artifact", |agent| {
        agent.each(SEND, "Artifact", |artifact| artifact["parts"] = json!([artifact["parts"][0]]));
    }),
    fault("CORE-EXECUTION-MODE-004", "at-once-cuts-stream", "With `returnImmediately`, a stream closes after the task", |agent| {
        agent.around(STREAM, |call, next| async move {
            if call.returns_at_once() {
                return reply(&call, next.value(call.clone()).await?);
            }
            next.run(call).await
        });
    }),
    fault("DM-TASK-003", "finished-task-restarts", "A message to a finished task sets it working again", |agent| {
        agent.instead_of(SENDS, UnsupportedOperation, |mut call, next| async move {
            let mut task = next.task(&call).await?;
            set(&mut call.params, "/message/contextId", task["contextId"].take());
            call.configure(AT_ONCE, true);
            run_under_named_id(call, next).await
        });
    }),
];

fn forget_state(agent: &mut Setup, forgotten: &'static str) {
    agent.instead_of(SEND, UnsupportedOperation, move |call, next| async move {
        if state_of(&next.task(&call).await?) == forgotten {
            return answer_with_task(call, next).await;
        }
        next.run(call).await
    });
}

fn crash_on_part(agent: &mut Setup, kind: &'static str) {
    agent.refuse(SENDS, Internal, move |call| {
        items(&call.params, "/message/parts")
            .iter()
            .any(|part| part.get(kind).is_some())
    });
}

fn refuse_field(agent: &mut Setup, pointer: &'static str) {
    agent.refuse(SENDS, InvalidParams, move |call| call.has(pointer));
}
