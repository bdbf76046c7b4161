//! Faults that show only when calls overlap, come in a certain order, or carry an unusual value.
//! Listed in `faults::ALL`.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use chrono::{DateTime, SecondsFormat};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::a2a::{
    agent::{
        call::{Answer, Call, Error, Reply},
        catalog::{Fault, fault},
        json::{edit, items, items_mut, push, set, state_of, take, text},
        service::PUSH_CONFIG,
        setup::{Memory, On, Setup},
        tools::*,
        wire::Operations,
    },
    behavior::Step,
    model::{
        ErrorKind::Internal,
        Operation::{CancelTask, CreatePushConfig},
        state,
    },
};

/// How long the two halves of a racy operation lie apart. Long, so that load does not hide it.
const GAP: Duration = Duration::from_millis(800);

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    fault("STREAM-SUB-002", "subscribe-listens-late", "A subscription reads its snapshot a while before it listens, and misses an end in between", |agent| {
        agent.around(SUBSCRIBE, listen_late);
        agent.around(CANCEL, within_the_gap);
    }),
    fault("STREAM-SUB-002", "subscribe-misses-completion", "The same, where a reply ends the task", |agent| {
        agent.around(SUBSCRIBE, listen_late);
        agent.around(SEND, within_the_gap);
    }),
    fault("DM-TASK-003", "cancel-checks-then-writes", "A cancel finds the task live, and a while later reports it canceled, however it has ended", |agent| {
        agent.script(|prompt, inner| {
            let mut plan = inner(prompt);
            if plan.behavior.as_deref() == Some("tck-burst") {
                plan.steps.insert(1, Step::Pause(GAP / 2));
            }
            plan
        });
        agent.around(CANCEL, |call, next| async move {
            let mut task = next.task(&call).await?;
            if state::is_at_rest(state_of(&task)) {
                return next.run(call).await;
            }
            sleep(GAP).await;
            set(&mut task, "/status/state", state::CANCELED);
            Ok(next.run(call).await.unwrap_or(Reply::One(task)))
        });
    }),
    fault("CORE-ERR-008", "cancels-collide", "A cancel gives an internal error while another is at work on the task", |agent| {
        agent.around_with(&Memory::<HashSet<String>>::default(), CANCEL, |busy, call, next| async move {
            let id = call.task_id().to_owned();
            if !busy.with(|busy| busy.insert(id.clone())) {
                return Err(Error::new(Internal, "the task is locked"));
            }
            sleep(GAP / 2).await;
            busy.with(|busy| busy.remove(&id));
            next.run(call).await
        });
    }),
    fault("CORE-EXECUTION-MODE-001", "blocking-send-misses-cancel", "A blocking send never returns once its task is canceled", |agent| {
        agent.around(SEND, |call, next| async move {
            match next.value(call).await? {
                answer if state_of(&answer) == state::CANCELED => std::future::pending().await,
                answer => Ok(Reply::One(answer)),
            }
        });
    }),
    fault("STREAM-SUB-001", "snapshot-is-of-first-turn", "A subscription's snapshot has the status in which the task first waited", |agent| {
        keep_first_status(agent, SUBSCRIBE);
    }),
    fault("CORE-LIST-016", "listed-status-is-of-first-turn", "A task that waits is listed with the status in which it first waited", |agent| {
        keep_first_status(agent, LIST);
    }),
    fault("STREAM-ORDER-003", "subscription-starts-late", "A subscription loses the updates before its first artifact", |agent| {
        agent.streams(SUBSCRIBE, |events| filtered(events, |event| event.get("task").is_some() || state_of(event) != state::WORKING));
    }),
    fault("STREAM-ORDER-003", "subscription-loses-last-chunk", "A subscription's chunks have no `lastChunk`", |agent| {
        agent.omit(SUBSCRIBE, "TaskArtifactUpdateEvent", "/lastChunk");
    }),
    fault("PUSH-LIST-001", "listed-token-is-decoded", "A webhook's token is listed as if it had come in a URL", |agent| {
        agent.each(LIST_CONFIGS, "TaskPushNotificationConfig", |config| {
            edit(config, "/token", |token| *token = text(token, "").replace('+', " ").into());
        });
    }),
    fault("CORE-ERR-007", "refused-reply-fails-task", "A reply that is refused ends its task", |agent| {
        agent.around(SENDS, |call, next| async move {
            let answer = next.run(call.clone()).await;
            if answer.is_err() {
                next.run(call.on_task(CancelTask, call.task_id())).await.ok();
            }
            answer
        });
    }),
    fault("CORE-ERR-007", "refused-message-leaves-task", "A task is made before its message's webhook is checked", |agent| {
        agent.around(SENDS, |mut call, next| async move {
            let answer = next.run(call.clone()).await;
            if answer.is_err() && take(&mut call.params, PUSH_CONFIG).is_some() {
                next.value(call).await.ok();
            }
            answer
        });
    }),
    fault("CORE-HIST-006", "history-loses-file-names", "A kept file has no name", |agent| {
        agent.each(GET, "Message", |message| items_mut(message, "/parts").iter_mut().for_each(|part| drop(take(part, "/filename"))));
    }),
    fault("CORE-HIST-006", "history-loses-extensions", "A kept message has no extensions", |agent| agent.omit(GET, "Message", "/extensions")),
    fault("CORE-STREAM-007", "subscribe-reads-late", "A subscription listens a while before it reads its snapshot, and gets chunks twice", |agent| {
        agent.around(SUBSCRIBE, |call, next| async move {
            let updates = next.events(call.clone()).await?.skip(1);
            sleep(GAP * 2).await;
            let mut task = next.task(&call).await?;
            set(&mut task, "/status/state", state::WORKING);
            Ok(Reply::Stream(stream::iter([json!({"task": task})]).chain(updates).boxed()))
        });
    }),
    fault("PUSH-LIST-001", "webhooks-overwrite-each-other", "Registering reads a task's webhooks, and a while later writes them back with the new one", |agent| {
        agent.around(CREATE_CONFIG, |call, next| async move {
            let before = next.configs(&call).await.unwrap_or_default();
            sleep(GAP).await;
            let own = next.value(call.clone()).await?;
            for config in next.configs(&call).await? {
                if config != own && !before.contains(&config) {
                    next.delete_config(&call, &config).await?;
                }
            }
            Ok(Reply::One(own))
        });
    }),
    fault("STREAM-SUB-001", "snapshot-without-artifacts", "A subscription's snapshot lacks the artifacts made so far", |agent| {
        agent.omit(SUBSCRIBE, "Task", "/artifacts");
    }),
    fault("CORE-STREAM-015", "stream-drops-progress-message", "A send's stream drops an update that repeats the state with a message", |agent| {
        agent.streams(STREAM, |events| filtered(events, |event| !is_progress_message(event)));
    }),
    fault("STREAM-ORDER-003", "subscription-drops-progress-message", "A subscription drops an update that repeats the state with a message", |agent| {
        agent.streams(SUBSCRIBE, |events| filtered(events, |event| !is_progress_message(event)));
    }),
    fault("CORE-STREAM-016", "update-loses-metadata", "A status update is sent without its metadata", |agent| {
        agent.omit(STREAMS, "TaskStatusUpdateEvent", "/metadata");
    }),
    fault("CORE-STREAM-007", "stream-queue-overflows", "A stream drops the artifact updates past its 32nd event", |agent| {
        agent.streams(STREAMS, |events| {
            let fits = |(index, event): (usize, Value)| (index < 32 || event.get("artifactUpdate").is_none()).then_some(event);
            events.enumerate().filter_map(move |it| std::future::ready(fits(it))).boxed()
        });
    }),
    fault("CORE-STREAM-007", "replacement-is-appended", "An update that replaces an artifact is sent as an append", |agent| {
        agent.streams(STREAMS, |events| {
            let mut begun = HashSet::new();
            let appending = move |mut event: Value| {
                if !begun.insert(text(&event, "/artifactUpdate/artifact/artifactId").to_owned()) {
                    set(&mut event, "/artifactUpdate/append", true);
                }
                event
            };
            events.map(appending).boxed()
        });
    }),
    fault("CORE-ERR-007", "refused-reply-is-kept", "A reply is added to the history before it is checked", keep_refused_replies),
    fault("CORE-ERR-007", "refused-reply-registers-webhook", "A reply's webhook is registered before the reply is checked", |agent| {
        agent.around(SENDS, |call, next| async move {
            let answer = next.run(call.clone()).await;
            if let (Err(_), Some(config)) = (&answer, call.params.pointer(PUSH_CONFIG)) {
                let mut config = config.clone();
                set(&mut config, "/taskId", call.task_id());
                next.run(call.then(CreatePushConfig, config)).await.ok();
            }
            answer
        });
    }),
    fault("CORE-HIST-012", "reply-is-kept-twice", "The handler and the executor each add a reply to the history", |agent| {
        agent.each(GET, "Task", |task| {
            let reply = items(task, "/history").iter().skip(1).rfind(|it| it["role"] == "ROLE_USER");
            if let Some(reply) = reply.cloned() {
                push(task, "/history", reply);
            }
        });
    }),
    fault("DM-ART-003", "reply-drops-artifacts", "A reply starts the task's artifacts anew", drop_artifacts_on_reply),
    fault("PUSH-DELIVER-007", "webhook-hears-cancel-as-failure", "A webhook is told that a canceled task has failed", |agent| {
        agent.deliveries(|delivery| {
            if state_of(&delivery.payload) == state::CANCELED {
                set(&mut delivery.payload, "/statusUpdate/status/state", state::FAILED);
            }
        });
    }),
    fault("CORE-LIST-007", "status-index-keeps-old-entries", "A task stays under every state in which a send has reported it", stale_status_index),
    fault("CORE-LIST-008", "time-filter-is-a-moment-early", "The time filter reaches back by more than a millisecond", |agent| {
        agent.calls(LIST, |call| {
            if let Ok(from) = DateTime::parse_from_rfc3339(call.text("/statusTimestampAfter")) {
                let early = from.to_utc() - Duration::from_micros(1500);
                set(&mut call.params, "/statusTimestampAfter", early.to_rfc3339_opts(SecondsFormat::Nanos, true));
            }
        });
    }),
    fault("DM-PART-001", "null-data-is-dropped", "A part whose data is null is written with no content", |agent| {
        agent.each(EVERY, "Part", |part| {
            if part.get("data") == Some(&Value::Null) {
                take(part, "/data");
            }
        });
    }),
    fault("CORE-HIST-006", "nulls-in-metadata-are-dropped", "A message's metadata loses its null values", |agent| {
        agent.each(GET, "Message", |message| edit(message, "/metadata", |metadata| {
            metadata.as_object_mut().into_iter().for_each(|it| it.retain(|_, value| !value.is_null()));
        }));
    }),
    fault("CORE-HIST-006", "numbers-are-single-precision", "A number in a data part is stored in 32 bits", |agent| {
        agent.each(GET, "Part", |part| {
            for number in items_mut(part, "/data").iter_mut().filter(|it| it.is_number()) {
                *number = number.as_f64().map(|it| f64::from(it as f32)).into();
            }
        });
    }),
];

/// Slows a call on a task, so that it falls into the gap of one that was sent at about the same time.
async fn within_the_gap(call: Call, next: Operations) -> Answer {
    if !call.task_id().is_empty() {
        sleep(GAP / 2).await;
    }
    next.run(call).await
}

async fn listen_late(call: Call, next: Operations) -> Answer {
    let snapshot = next.value(call.clone()).await?;
    sleep(GAP).await;
    let updates = match next.events(call).await {
        Ok(events) => events.skip(1).boxed(),
        Err(_) => stream::pending().boxed(),
    };
    Ok(Reply::Stream(
        stream::iter([snapshot]).chain(updates).boxed(),
    ))
}

fn is_progress_message(event: &Value) -> bool {
    state_of(event) == state::WORKING && event.pointer("/statusUpdate/status/message").is_some()
}

/// Something that a fault remembers of each task, by its ID.
type ByTask = Memory<HashMap<String, Vec<Value>>>;

fn remember(memory: &ByTask, id: &str, values: impl IntoIterator<Item = Value>) {
    memory.with(|all| all.entry(id.to_owned()).or_default().extend(values));
}

fn recall(memory: &ByTask, task: &Value) -> Vec<Value> {
    memory.with(|all| all.get(text(task, "/id")).cloned().unwrap_or_default())
}

/// Shows a task that waits for input with the status in which a send first reported that.
fn keep_first_status(agent: &mut Setup, on: On) {
    let statuses = ByTask::default();
    agent.around_with(&statuses, SEND, |statuses, call, next| async move {
        let answer = next.value(call).await?;
        if state_of(&answer) == state::INPUT_REQUIRED {
            remember(
                &statuses,
                text(&answer, "/task/id"),
                [answer["task"]["status"].clone()],
            );
            // The next status gets a later time.
            sleep(Duration::from_millis(2)).await;
        }
        Ok(Reply::One(answer))
    });
    agent.each(on, "Task", move |task| {
        if let (state::INPUT_REQUIRED, [first, ..]) = (state_of(task), &recall(&statuses, task)[..])
        {
            task["status"] = first.clone();
        }
    });
}

fn keep_refused_replies(agent: &mut Setup) {
    let refused = ByTask::default();
    agent.around_with(&refused, SENDS, |refused, call, next| async move {
        let answer = next.run(call.clone()).await;
        if answer.is_err() && !items(&call.params, "/message/parts").is_empty() {
            remember(&refused, call.task_id(), [call.params["message"].clone()]);
        }
        answer
    });
    agent.each(GET, "Task", move |task| {
        for message in recall(&refused, task) {
            push(task, "/history", message);
        }
    });
}

fn drop_artifacts_on_reply(agent: &mut Setup) {
    let dropped = ByTask::default();
    agent.around_with(&dropped, SENDS, |dropped, call, next| async move {
        if let Ok(task) = next.task(&call).await
            && !state::is_terminal(state_of(&task))
        {
            remember(
                &dropped,
                call.task_id(),
                items(&task, "/artifacts").to_vec(),
            );
        }
        next.run(call).await
    });
    agent.each(EVERY, "Task", move |task| {
        let dropped = recall(&dropped, task);
        if let Some(Value::Array(artifacts)) = task.get_mut("artifacts") {
            artifacts.retain(|it| !dropped.contains(it));
        }
    });
}

fn stale_status_index(agent: &mut Setup) {
    let states = ByTask::default();
    let seen = states.clone();
    agent.payloads(SEND, move |_, reply| {
        remember(&seen, text(reply, "/task/id"), [state_of(reply).into()]);
    });
    agent.around_with(&states, LIST, |states, mut call, next| async move {
        let wanted = call.params["status"].clone();
        if !wanted.is_string() || !call.has("/contextId") {
            return next.run(call).await;
        }
        // The agent's own checks of the request still apply.
        next.value(call.clone()).await?;
        take(&mut call.params, "/status");
        let is_indexed =
            |task: &Value| wanted == state_of(task) || recall(&states, task).contains(&wanted);
        Ok(Reply::One(next.page_of(&call, is_indexed).await?))
    });
}
