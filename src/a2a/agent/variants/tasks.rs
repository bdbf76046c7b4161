//! Legal choices in the life of a task: what is kept, what is refused, and how streams end.
//! Listed in `variants::ALL`.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use futures_util::StreamExt;
use serde_json::{Value, json};

use crate::{
    a2a::{
        agent::{
            call::{Answer, Call, Error, Reply},
            catalog::{Variant, variant},
            json::{edit, items, items_mut, new_id, set, state_of, take, text},
            setup::{Memory, Setup},
            tools::*,
            wire::Operations,
        },
        model::{ErrorKind::*, Operation::*, state},
    },
    engine::spawn,
};

const CANCEL_DELAY: Duration = Duration::from_millis(300);
const NO_CONTEXT: &str = "no-context-";

#[rustfmt::skip]
pub const VARIANTS: &[Variant] = &[
    variant("purges", "Forgets a task as soon as it has ended", |agent| purge(agent, state::is_terminal)),
    variant("purges-canceled", "Forgets a task once it is canceled, so a second cancel is not found", |agent| {
        purge(agent, |state| state == state::CANCELED);
    }),
    variant("second-cancel-refused", "Finds a canceled task not cancelable", |agent| {
        refuse_cancel(agent, state::is_terminal);
    }),
    variant("never-cancels", "Finds no task cancelable", |agent| refuse_cancel(agent, |_| true)),
    variant("cancels-later", "Answers a cancel with the task still live, and cancels it soon after", |agent| {
        agent.around(CANCEL, |call, next| async move {
            let task = next.task(&call).await?;
            if state::is_terminal(state_of(&task)) {
                return next.run(call).await;
            }
            spawn(async move {
                tokio::time::sleep(CANCEL_DELAY).await;
                next.value(call).await
            });
            Ok(Reply::One(task))
        });
    }),
    variant("drops-repeated-messages", "Answers a repeated messageId with its first answer, and does no work", |agent| {
        agent.around_with(&Memory::default(), SEND, deduplicate);
    }),
    variant("refuses-client-contexts", "Takes only a contextId of its own making", |agent| {
        agent.around_with(&Memory::default(), SENDS, own_contexts_only);
    }),
    variant("no-context-ids", "Makes up no contextId, and so neither streams nor pushes", |agent| {
        agent.calls(SENDS, |call| {
            if call.task_id().is_empty() && call.text("/message/contextId").is_empty() {
                set(&mut call.params, "/message/contextId", format!("{NO_CONTEXT}{}", new_id()));
            }
        });
        agent.messages(EVERY, |_, value| {
            if text(value, "/contextId").starts_with(NO_CONTEXT) {
                take(value, "/contextId");
            }
        });
    }).needs(&["no-streaming", "no-push"]),
    variant("mismatch-is-not-found", "Reports a task under the wrong context as not found", |agent| {
        agent.errors(SENDS, |error| {
            if error.field.as_deref() == Some("message.contextId") && error.message.contains("task") {
                *error = Error::new(TaskNotFound, "the context has no such task");
            }
        });
    }),
    variant("ids-must-be-uuids", "Reports a task ID that is no UUID as invalid", |agent| {
        agent.around(EVERY, |call, next| async move {
            let is_uuid = uuid::Uuid::parse_str(call.task_id()).is_ok();
            match next.run(call).await {
                Err(error) if error.kind() == Some(TaskNotFound) && !is_uuid => Err(Error::invalid("id", "is no UUID")),
                other => other,
            }
        });
    }),
    variant("invalid-is-bad-request", "Reports invalid parameters as an invalid request", |agent| {
        agent.recast(EVERY, InvalidParams, InvalidRequest);
    }),
    variant("takes-any-media-type", "Takes a part of any media type", |agent| {
        agent.instead_of(SENDS, ContentTypeNotSupported, |mut call, next| {
            for part in items_mut(&mut call.params, "/message/parts") {
                take(part, "/mediaType");
            }
            next.run(call)
        });
    }),
    variant("text-only", "Declares plain text alone, and refuses every other kind of part", |agent| {
        agent.card(|card| card["defaultInputModes"] = json!(["text/plain"]));
        agent.refuse(SENDS, ContentTypeNotSupported, |call| {
            let is_other = |part: &Value| part.get("text").is_none() && ["raw", "url", "data"].iter().any(|kind| part.get(kind).is_some());
            items(&call.params, "/message/parts").iter().any(is_other)
        });
    }),
    variant("no-history", "Keeps no history", |agent| agent.omit(EVERY, "Task", "/history")),
    variant("short-history", "Returns the latest message at most, whatever is asked", |agent| {
        agent.each(EVERY, "Task", |task| {
            edit(task, "/history", |history| *history = items(history, "").last().into_iter().cloned().collect());
        });
    }),
    variant("short-pages", "Lists at most seven tasks a page, and one fewer than a small page has room for", |agent| {
        agent.calls(LIST, |call| match call.number("/pageSize") {
            Some(size @ 2..=100) => set(&mut call.params, "/pageSize", (size - 1).min(7)),
            None if !call.has("/pageSize") => set(&mut call.params, "/pageSize", 7),
            _ => {}
        });
    }),
    variant("streams-stay-open", "Keeps a send's stream open while the task waits for input", |agent| {
        agent.around(STREAM, stay_open);
    }),
    variant("streams-close-when-interrupted", "Closes every stream when its task becomes interrupted", |agent| {
        agent.streams(STREAMS, |events| cut_after(events, |event| state::is_interrupted(text(event, "/statusUpdate/status/state"))));
    }),
    variant("subscriptions-close-when-waiting", "Closes a subscription to a waiting task right after the snapshot", |agent| {
        agent.streams(SUBSCRIBE, |events| cut_after(events, |event| state::is_interrupted(state_of(event))));
    // In 0.3, the update at which it closes is not marked `final`.
    }).departs_from(&["V03-CORE-STREAM-014"]),
    variant("final-snapshot", "Ends every stream with the task once more", |agent| agent.around(STREAMS, final_snapshot)),
    variant("one-stream-per-task", "Refuses a second subscription while one is open", |agent| {
        agent.around_with(&Memory::default(), SUBSCRIBE, one_subscriber);
    }),
];

fn purge(agent: &mut Setup, is_gone: fn(&str) -> bool) {
    agent.around(EVERY, move |call, next| async move {
        match next.task(&call).await {
            Ok(task) if is_gone(state_of(&task)) => Err(Error::no_task(call.task_id())),
            _ => next.run(call).await,
        }
    });
    agent.around(LIST, move |call, next| async move {
        let page = next.page_of(&call, |task| !is_gone(state_of(task))).await?;
        Ok(Reply::One(page))
    });
}

fn refuse_cancel(agent: &mut Setup, refuses: fn(&str) -> bool) {
    agent.around(CANCEL, move |call, next| async move {
        if refuses(state_of(&next.task(&call).await?)) {
            return Err(Error::new(TaskNotCancelable, "the task cannot be canceled"));
        }
        next.run(call).await
    });
}

async fn deduplicate(
    answers: Memory<HashMap<String, Value>>,
    call: Call,
    next: Operations,
) -> Answer {
    let id = call.text("/message/messageId").to_owned();
    if let Some(first) = answers.with(|answers| answers.get(&id).cloned()) {
        return Ok(Reply::One(first));
    }
    let answer = next.value(call).await?;
    answers.with(|answers| answers.insert(id, answer.clone()));
    Ok(Reply::One(answer))
}

async fn own_contexts_only(
    made: Memory<HashSet<String>>,
    mut call: Call,
    next: Operations,
) -> Answer {
    let given = call.text("/message/contextId");
    if !given.is_empty() && !made.with(|made| made.contains(given)) {
        return Err(Error::invalid(
            "message.contextId",
            "was not issued by this agent",
        ));
    }
    if !call.has("/message/contextId") && call.task_id().is_empty() {
        let id = new_id();
        set(&mut call.params, "/message/contextId", id.as_str());
        made.with(|made| made.insert(id));
    }
    next.run(call).await
}

async fn stay_open(call: Call, next: Operations) -> Answer {
    let mut events = next.events(call.clone()).await?;
    Ok(Reply::Stream(relay(|out| async move {
        while let Some(event) = events.next().await {
            if text(&event, "/statusUpdate/status/state") == state::INPUT_REQUIRED {
                // Subscribing before the client hears of the question loses no later event.
                let again = call.on_task(SubscribeToTask, text(&event, "/statusUpdate/taskId"));
                let later = next.events(again).await;
                out.send(event);
                if let Ok(later) = later {
                    out.forward(later.skip(1).boxed()).await;
                }
                return;
            }
            out.send(event);
        }
    })))
}

async fn final_snapshot(call: Call, next: Operations) -> Answer {
    let mut events = next.events(call.clone()).await?;
    Ok(Reply::Stream(relay(|out| async move {
        let first = events.next().await.unwrap_or_default();
        let read = call.read_back(text(&first, "/task/id"));
        out.send(first);
        out.forward(events).await;
        if let Ok(task) = next.value(read).await {
            out.send(json!({"task": task}));
        }
    })))
}

async fn one_subscriber(open: Memory<HashSet<String>>, call: Call, next: Operations) -> Answer {
    let id = call.task_id().to_owned();
    let events = next.events(call).await?;
    if !open.with(|open| open.insert(id.clone())) {
        return Err(Error::new(
            UnsupportedOperation,
            "the task has a subscriber already",
        ));
    }
    Ok(Reply::Stream(on_hang_up(events, move || {
        open.with(|open| open.remove(&id));
    })))
}
