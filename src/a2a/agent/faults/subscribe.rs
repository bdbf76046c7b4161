//! Faults of SubscribeToTask, and of several streams on one task (§3.1.6, §3.5.2).
//! Listed in `faults::ALL`.

use std::collections::HashMap;

use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::{
    DISTINCT_CODES, answer_with_task,
    stream::{ends_task, hang_after},
};
use crate::a2a::{
    agent::{
        call::{Call, Error, Events, Reply},
        catalog::{Fault, fault},
        json::{set, state_of, take, text},
        setup::{Memory, Setup},
        tools::*,
        wire::Operations,
    },
    model::{ErrorKind::*, Operation::CancelTask, state},
};

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    fault("STREAM-SUB-001", "subscribe-without-snapshot", "A subscription starts with a status update", |agent| {
        agent.payloads(SUBSCRIBE, |_, event| {
            if let Some(task) = event.get("task") {
                *event = json!({"statusUpdate": {"taskId": task["id"], "contextId": task["contextId"], "status": task["status"]}});
            }
        });
    }),
    fault("STREAM-SUB-001", "subscribe-stale-snapshot", "A subscription starts with the task as it was created", |agent| {
        agent.each(SUBSCRIBE, "Task", |task| {
            set(task, "/status/state", state::SUBMITTED);
            take(task, "/status/message");
        });
    }),
    fault("STREAM-SUB-002", "subscribe-never-closes", "A subscription stays open after the terminal state", |agent| {
        agent.streams(SUBSCRIBE, |events| hang_after(events, ends_task));
    }),
    fault("STREAM-SUB-002", "subscribe-without-last-update", "A subscription closes before it reports the terminal state", |agent| {
        agent.streams(SUBSCRIBE, |events| filtered(events, |event| !ends_task(event)));
    }),
    fault("STREAM-SUB-002", "subscribe-misses-cancel", "A cancel is not published to subscriptions, which stay open", |agent| {
        agent.streams(SUBSCRIBE, |events| {
            let is_cancel = |event: &Value| state_of(event) == state::CANCELED;
            filtered(hang_after(events, is_cancel), move |event| !is_cancel(event))
        });
    }),
    fault("STREAM-SUB-003", "subscribe-to-finished-task", "Subscribing to a finished task streams that task", |agent| {
        agent.instead_of(SUBSCRIBE, UnsupportedOperation, answer_with_task);
    }),
    fault("STREAM-SUB-003", "subscribe-to-finished-task-wrong-error", "Subscribing to a finished task gives invalid parameters", |agent| {
        agent.recast(SUBSCRIBE, UnsupportedOperation, InvalidParams);
    }).on(DISTINCT_CODES),
    fault("STREAM-SUB-003", "subscribe-to-finished-task-not-found", "A finished task has no queue, so subscribing to it gives TaskNotFoundError", |agent| {
        agent.recast(SUBSCRIBE, UnsupportedOperation, TaskNotFound);
    }),
    fault("STREAM-SUB-004", "subscribe-to-unknown-task", "Subscribing to an unknown task gives an empty stream", |agent| {
        agent.instead_of(SUBSCRIBE, TaskNotFound, |_, _| async { Ok(Reply::Stream(stream::empty().boxed())) });
    }),
    fault("STREAM-SUB-004", "subscribe-to-unknown-task-wrong-error", "Subscribing to an unknown task gives UnsupportedOperationError", |agent| {
        agent.recast(SUBSCRIBE, TaskNotFound, UnsupportedOperation);
    }),
    fault("STREAM-ORDER-002", "only-first-stream-fed", "A task's later streams get its snapshot, and then only its close", |agent| {
        share(agent, |position, _| position.place == 0);
    }),
    fault("STREAM-ORDER-002", "only-latest-stream-fed", "A new stream takes a task's events from the earlier ones", |agent| {
        share(agent, |position, _| position.place + 1 == position.streams);
    }),
    fault("STREAM-ORDER-002", "subscriptions-miss-artifacts", "Subscriptions get status updates alone", |agent| {
        agent.streams(SUBSCRIBE, |events| filtered(events, |event| event.get("artifactUpdate").is_none()));
    }),
    fault("STREAM-ORDER-003", "later-streams-miss-artifacts", "A task's later streams get no artifact updates", |agent| {
        share(agent, |position, event| position.place == 0 || event.get("artifactUpdate").is_none());
    }),
    fault("STREAM-ORDER-003", "later-streams-get-only-the-end", "A task's later streams get its terminal update alone", |agent| {
        share(agent, |position, event| position.place == 0 || ends_task(event));
    }),
    fault("STREAM-ORDER-004", "hang-up-closes-all-streams", "When one client hangs up, the task's other streams are closed", |agent| {
        let queues = Memory::<HashMap<String, CancellationToken>>::default();
        per_task(agent, move |id, events, _, _| {
            let queue = queues.with(|queues| {
                queues.retain(|_, queue| !queue.is_cancelled());
                queues.entry(id.to_owned()).or_default().clone()
            });
            let closed = queue.clone().cancelled_owned();
            on_early_hang_up(events.take_until(closed).boxed(), move || queue.cancel())
        });
    }),
    fault("STREAM-ORDER-005", "hang-up-cancels-task", "When a client hangs up, its task is canceled", |agent| per_task(agent, cancel_on_hang_up)),
    fault("STREAM-ORDER-004", "senders-hang-up-cancels-task", "When the sender hangs up, the task is canceled under its subscribers", |agent| {
        per_task(agent, |id, events, call, next| if call.operation.sends_message() { cancel_on_hang_up(id, events, call, next) } else { events });
    }),
    fault("STREAM-SUB-001", "waiting-task-has-no-queue", "Subscribing to a task that waits for input gives TaskNotFoundError", |agent| {
        agent.around(SUBSCRIBE, |call, next| async move {
            if state::is_interrupted(state_of(&next.task(&call).await?)) {
                return Err(Error::no_task(call.task_id()));
            }
            next.run(call).await
        });
    }),
    fault("STREAM-SUB-001", "subscribe-not-implemented", "The card declares streaming, and no task can be subscribed to", |agent| {
        agent.refuse(SUBSCRIBE, UnsupportedOperation, |_| true);
    }),
];

fn cancel_on_hang_up(id: &str, events: Events, call: &Call, next: &Operations) -> Events {
    let cancel = next.run(call.on_task(CancelTask, id));
    let runtime = tokio::runtime::Handle::current();
    on_early_hang_up(events, move || {
        runtime.spawn(async { cancel.await.is_ok() });
    })
}

/// Changes each stream of a task, knowing the task's ID.
fn per_task(
    agent: &mut Setup,
    change: impl Fn(&str, Events, &Call, &Operations) -> Events + Clone + Send + Sync + 'static,
) {
    agent.around(STREAMS, move |call, next| {
        let change = change.clone();
        async move {
            let mut events = next.events(call.clone()).await?;
            let first = events.next().await;
            if let Some(task) = first.as_ref().and_then(|first| first.get("task")) {
                events = change(text(task, "/id"), events, &call, &next);
            }
            Ok(Reply::Stream(stream::iter(first).chain(events).boxed()))
        }
    });
}

/// Runs some code when the client leaves a stream that has not ended.
fn on_early_hang_up(events: Events, code: impl FnOnce() + Send + 'static) -> Events {
    let ended = Memory::<bool>::default();
    let mark = ended.clone();
    let end = stream::poll_fn(move |_| {
        mark.with(|ended| *ended = true);
        std::task::Poll::Ready(None)
    });
    on_hang_up(events.chain(end).boxed(), move || {
        if !ended.with(|ended| *ended) {
            code();
        }
    })
}

/// Where a stream stands among those that are open on its task.
struct Position {
    place: usize,
    streams: usize,
}

/// Gives each stream only the updates that `gets` allows.
fn share(agent: &mut Setup, gets: fn(Position, &Value) -> bool) {
    let open = Memory::<HashMap<String, Vec<uuid::Uuid>>>::default();
    per_task(agent, move |id, events, _, _| {
        let (id, ticket) = (id.to_owned(), uuid::Uuid::new_v4());
        open.with(|open| open.entry(id.clone()).or_default().push(ticket));
        let (by_task, task) = (open.clone(), id.clone());
        let events = filtered(events, move |event| {
            let tickets = by_task
                .with(|by_task| by_task.get(&task).cloned())
                .unwrap_or_default();
            let place = tickets
                .iter()
                .position(|each| *each == ticket)
                .unwrap_or_default();
            gets(
                Position {
                    place,
                    streams: tickets.len(),
                },
                event,
            )
        });
        // A stream that ran to its end keeps its position, so that the others do not move up in the last moment.
        let open = open.clone();
        on_early_hang_up(events, move || {
            open.with(|open| open.entry(id).or_default().retain(|each| *each != ticket))
        })
    });
}
