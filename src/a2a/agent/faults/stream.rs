//! Faults of a streaming send, and in the order of its events (§3.1.2, §3.5.2).
//! Listed in `faults::ALL`.

use std::collections::HashSet;

use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use super::{answer_with_task, run_under_named_id};
use crate::a2a::{
    agent::{
        call::{Events, Reply},
        catalog::{Fault, fault},
        json::{edit, items, new_id, push, set, state_of, take, text},
        setup::{Memory, Setup},
        tools::*,
        wire::Body,
    },
    model::{ErrorKind::*, state},
};

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    fault("CORE-STREAM-001", "streaming-declared-not-served", "The card declares streaming, and a streaming send is unsupported", |agent| {
        agent.refuse(STREAM, UnsupportedOperation, |_| true);
    }),
    fault("CORE-STREAM-001", "stream-is-empty", "A streaming send closes without an event", |agent| agent.streams(STREAM, |_| stream::empty().boxed())),
    fault("CORE-STREAM-002", "stream-message-twice", "A reply is streamed twice", |agent| {
        expand(agent, |event| if event.get("message").is_some() { vec![event.clone(), event] } else { vec![event] });
    }),
    fault("CORE-STREAM-002", "stream-message-then-status", "A reply is followed by a status update", |agent| {
        expand(agent, |event| match event.get("message") {
            Some(message) => {
                let update = json!({"taskId": new_id(), "contextId": message["contextId"], "status": {"state": state::COMPLETED}});
                vec![event, json!({"statusUpdate": update})]
            }
            None => vec![event],
        });
    }),
    fault("CORE-STREAM-002", "stream-message-stays-open", "The stream stays open after a reply", |agent| {
        agent.streams(STREAM, |events| hang_after(events, |event| event.get("message").is_some()));
    }),
    fault("CORE-STREAM-003", "stream-without-task", "A stream starts with an update, not with the task", |agent| {
        agent.streams(STREAM, |events| filtered(events, |event| event.get("task").is_none()));
    }),
    fault("CORE-STREAM-003", "stream-without-last-update", "A stream closes before it reports the terminal state", |agent| {
        agent.streams(STREAM, |events| filtered(events, |event| !ends_task(event)));
    }),
    fault("CORE-STREAM-003", "stream-never-closes", "A stream stays open after the terminal state", |agent| {
        agent.streams(STREAM, |events| hang_after(events, ends_task));
    }),
    fault("CORE-STREAM-003", "stream-open-after-failure", "A stream closes on completion, but not on failure or rejection", |agent| {
        agent.streams(STREAM, |events| hang_after(events, |event| matches!(state_of(event), state::FAILED | state::REJECTED)));
    }),
    fault("CORE-STREAM-004", "artifact-update-wrong-task", "An artifact update has the artifact's ID as `taskId`", |agent| {
        agent.each(STREAMS, "TaskArtifactUpdateEvent", |update| update["taskId"] = update["artifact"]["artifactId"].clone());
    }),
    fault("CORE-STREAM-004", "status-update-new-context", "Each status update has a new `contextId`", |agent| {
        agent.each(STREAMS, "TaskStatusUpdateEvent", |update| update["contextId"] = new_id().into());
    }),
    fault("CORE-STREAM-005", "stream-message-after-task", "A message follows the task in its stream", |agent| {
        expand(agent, |event| match event.get("task") {
            Some(task) => {
                let note = json!({"messageId": new_id(), "taskId": task["id"], "contextId": task["contextId"], "role": "ROLE_AGENT", "parts": [{"text": "On it."}]});
                vec![event, json!({"message": note})]
            }
            None => vec![event],
        });
    }),
    fault("CORE-STREAM-005", "stream-task-twice", "The task is streamed twice before its updates", |agent| {
        expand(agent, |event| if event.get("task").is_some() { vec![event.clone(), event] } else { vec![event] });
    }),
    fault("CORE-STREAM-006", "streamed-state-not-stored", "The last state of a streamed task is never stored", |agent| {
        edit_streamed_tasks(agent, |task| {
            if state::is_terminal(state_of(task)) {
                set(task, "/status/state", state::WORKING);
            }
        });
    }),
    fault("CORE-STREAM-006", "stream-reports-failure-as-completed", "A stream ends in completed when its task fails", |agent| {
        agent.each(STREAM, "TaskStatus", |status| {
            if status["state"] == state::FAILED {
                status["state"] = state::COMPLETED.into();
            }
        });
    }),
    fault("CORE-STREAM-007", "stream-drops-append", "Chunks are streamed without `append`", |agent| agent.omit(STREAMS, "TaskArtifactUpdateEvent", "/append")),
    fault("CORE-STREAM-007", "stream-drops-last-chunk", "The last chunk of an artifact is never streamed", |agent| {
        agent.streams(STREAMS, |events| filtered(events, |event| event["artifactUpdate"]["lastChunk"] != true));
    }),
    fault("CORE-STREAM-007", "chunks-overwrite-in-store", "Each appended chunk replaces the stored artifact", |agent| {
        edit_streamed_tasks(agent, |task| edit(task, "/artifacts/0/parts", |parts| *parts = json!([items(parts, "").last()])));
    }),
    fault("CORE-STREAM-007", "streamed-artifacts-not-stored", "Streamed artifacts are never stored", |agent| {
        edit_streamed_tasks(agent, |task| drop(take(task, "/artifacts")));
    }),
    fault("CORE-STREAM-008", "stream-buffered", "A stream's events are all sent when it ends", |agent| agent.streams(STREAM, |events| hold_back(events, |_| true))),
    fault("CORE-STREAM-009", "stream-to-finished-task", "A streaming send to a finished task streams that task", |agent| {
        agent.instead_of(STREAM, UnsupportedOperation, answer_with_task);
    }),
    fault("CORE-STREAM-009", "stream-to-finished-task-wrong-error", "A streaming send to a finished task gives an internal error", |agent| {
        agent.recast(STREAM, UnsupportedOperation, Internal);
    }),
    fault("CORE-STREAM-010", "stream-to-unknown-task", "A streaming send to an unknown task creates it", |agent| {
        agent.instead_of(STREAM, TaskNotFound, run_under_named_id);
    }),
    fault("CORE-STREAM-010", "stream-error-swallowed", "A streaming send to an unknown task closes with neither event nor error", |agent| {
        agent.instead_of(STREAM, TaskNotFound, |_, _| async { Ok(Reply::Stream(stream::empty().boxed())) });
    }),
    fault("CORE-STREAM-011", "follow-up-stream-without-task", "A follow-up's stream starts with an update, not with the task", |agent| {
        agent.around(STREAM, |call, next| async move {
            let skipped = usize::from(!call.task_id().is_empty());
            Ok(Reply::Stream(next.events(call).await?.skip(skipped).boxed()))
        });
    }),
    fault("STREAM-ORDER-001", "artifacts-after-terminal-update", "Artifact updates are overtaken by status updates", |agent| {
        agent.streams(STREAM, |events| hold_back(events, |event| event.get("artifactUpdate").is_some()));
    }),
    fault("STREAM-ORDER-001", "working-after-terminal-update", "The working update arrives after the terminal one", |agent| {
        agent.streams(STREAM, |events| hold_back(events, |event| text(event, "/statusUpdate/status/state") == state::WORKING));
    }),
    fault("STREAM-ORDER-001", "chunks-swapped", "The last chunk of an artifact overtakes the one before it", |agent| {
        agent.streams(STREAM, |mut events| relay(|out| async move {
            let mut held = None;
            while let Some(event) = events.next().await {
                let update = &event["artifactUpdate"];
                if update["append"] == true && update["lastChunk"] != true && held.is_none() {
                    held = Some(event);
                    continue;
                }
                out.send(event);
                held.take().into_iter().for_each(|late| out.send(late));
            }
        }));
    }),
    fault("CORE-STREAM-012", "stream-appends-to-nothing", "An artifact's first chunk has `append` too", |agent| {
        agent.each(STREAMS, "TaskArtifactUpdateEvent", |update| update["append"] = true.into());
    }),
    fault("CORE-STREAM-012", "stream-appends-then-replaces", "Every chunk has `append`, and the whole artifact follows them", append_then_replace),
    fault("CORE-STREAM-013", "stream-greets", "A stream opens with an event named `connected`, whose data is not JSON", |agent| {
        agent.responses(|_, response| {
            response.map_body(|body| match body {
                Body::Events(events) => Body::Text(stream::iter(["event: connected\ndata: ok\n\n".to_owned()]).chain(Body::frames(events)).boxed()),
                other => other,
            });
        });
    }).on(JSON_BINDINGS),
    fault("JSONRPC-SSE-001", "jsonrpc-stream-ends-as-0.3", "After the task, a stream's updates have the shape of 0.3", updates_of_0_3).on(JSONRPC),
    fault("HTTP_JSON-SSE-001", "rest-stream-ends-as-0.3", "After the task, a stream's updates have the shape of 0.3", updates_of_0_3).on(REST),
];

fn append_then_replace(agent: &mut Setup) {
    agent.streams(STREAMS, |mut events| {
        relay(|out| async move {
            let mut wholes: Vec<Value> = Vec::new();
            while let Some(mut event) = events.next().await {
                if state::is_at_rest(state_of(&event)) {
                    wholes.drain(..).for_each(|whole| out.send(whole));
                }
                if event["artifactUpdate"]["append"] == true {
                    const ID: &str = "/artifactUpdate/artifact/artifactId";
                    const PARTS: &str = "/artifactUpdate/artifact/parts";
                    for whole in wholes
                        .iter_mut()
                        .filter(|whole| text(whole, ID) == text(&event, ID))
                    {
                        items(&event, PARTS)
                            .iter()
                            .for_each(|part| push(whole, PARTS, part.clone()));
                    }
                } else if event.get("artifactUpdate").is_some() {
                    wholes.push(event.clone());
                    event["artifactUpdate"]["append"] = true.into();
                }
                out.send(event);
            }
        })
    });
}

fn updates_of_0_3(agent: &mut Setup) {
    agent.payloads(STREAMS, |_, event| {
        let is_last = ends_task(event);
        if let Some(mut update) = take(event, "/statusUpdate") {
            let state = state_of(&update).replace("TASK_STATE_", "");
            update["status"]["state"] = state.to_lowercase().replace('_', "-").into();
            update["kind"] = "status-update".into();
            update["final"] = is_last.into();
            *event = update;
        } else if let Some(mut update) = take(event, "/artifactUpdate") {
            update["kind"] = "artifact-update".into();
            *event = update;
        }
    });
}

pub fn ends_task(event: &Value) -> bool {
    state::is_terminal(state_of(event))
}

fn expand(agent: &mut Setup, into: fn(Value) -> Vec<Value>) {
    agent.streams(STREAM, move |events| {
        events
            .flat_map(move |event| stream::iter(into(event)))
            .boxed()
    });
}

/// Keeps a stream open for ever after the event that `is_last` picks.
pub fn hang_after(events: Events, is_last: fn(&Value) -> bool) -> Events {
    let with_tail = move |event: Value| {
        let tail = if is_last(&event) {
            stream::pending().boxed()
        } else {
            stream::empty().boxed()
        };
        stream::iter([event]).chain(tail)
    };
    events.flat_map(with_tail).boxed()
}

/// Sends the events that `is_late` picks only when all others have gone.
fn hold_back(mut events: Events, is_late: fn(&Value) -> bool) -> Events {
    relay(|out| async move {
        let mut late = Vec::new();
        while let Some(event) = events.next().await {
            if is_late(&event) {
                late.push(event)
            } else {
                out.send(event)
            }
        }
        late.into_iter().for_each(|event| out.send(event));
    })
}

/// Changes what GetTask shows of the tasks that a streaming send made.
fn edit_streamed_tasks(agent: &mut Setup, change: fn(&mut Value)) {
    let streamed = Memory::<HashSet<String>>::default();
    let seen = streamed.clone();
    agent.each(STREAM, "Task", move |task| {
        seen.with(|seen| seen.insert(text(task, "/id").to_owned()));
    });
    agent.payloads(GET, move |call, task| {
        if streamed.with(|streamed| streamed.contains(call.task_id())) {
            change(task);
        }
    });
}
