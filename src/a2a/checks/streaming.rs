//! Streaming sends, held against what the agent stores (§3.1.2, §3.5.2).
//!
//! The watchers judge the form of every stream, so these checks need only judge its meaning.

use std::{sync::Arc, time::Instant};

use serde_json::{Map, Value, json};

use super::{
    Check,
    compare::{artifacts, content, difference},
    ensure, failure, intent_argument, untestable,
};
use crate::{
    a2a::{
        binding::Record,
        fixtures::{self, Given},
        model::{
            Operation, state,
            view::{event_task_id, joined_text, last_state, list, payload, state_of, text},
        },
        session::{Intent, Session, Stream, require_words_taken},
    },
    engine::Halt,
};

pub const CHECKS: &[(&str, Check)] = checks![
    "stream-opens" => opens,
    "stream-of-message" => of_message,
    "stream-of-task" => of_task,
    "stream-ends-as-stored" => ends_as_stored,
    "stream-builds-artifacts" => builds_artifacts,
    "stream-keeps-chunk-order" => keeps_chunk_order,
    "stream-ignores-return-immediately" => ignores_return_immediately,
    "stream-is-live" => is_live,
    "held-task-outlives-stream" => held_task_outlives_stream,
    "slow-task-outlives-stream" => slow_task_outlives_stream,
];

async fn stream(session: &Session, intent: Intent, params: Value) -> Result<Arc<Record>, Halt> {
    let record = session
        .call(session.message(Operation::SendStreamingMessage, intent, params))
        .await?;
    require_words_taken(&record)?;
    Ok(record)
}

/// A stream of a task, read to its end.
async fn task_stream(
    session: &Session,
    intent: Intent,
    params: Value,
) -> Result<Arc<Record>, Halt> {
    let record = stream(session, intent, params).await?;
    if record.payloads.is_empty() && intent == Intent::COMPLETE {
        session.set_up(&record, session.expect_ok(&record))?;
    }
    match record.payloads.first().and_then(payload) {
        Some(("task", task)) if !text(task, "id").is_empty() => Ok(record),
        Some(("message", _)) => untestable(
            "it needs a task, and the agent answers with messages; --prompt complete-task=TEXT can name words that give one",
        ),
        _ => untestable(
            "it needs a stream that opens with a task; see CORE-STREAM-001 and CORE-STREAM-003",
        ),
    }
}

fn require_rest(record: &Record) -> Result<&str, Halt> {
    let last = last_state(&record.payloads).filter(|last| state::is_at_rest(last));
    last.map_or_else(
        || untestable("it needs a stream that lasts until its task rests; see CORE-STREAM-003"),
        Ok,
    )
}

async fn stored(session: &Session, record: &Record) -> Result<(Value, Arc<Record>), Halt> {
    session.read_task(event_task_id(&record.payloads[0])).await
}

async fn opens(session: &Session, _: &Value) -> Result<(), Halt> {
    session
        .expect_ok(&*stream(session, Intent::COMPLETE, json!({})).await?)
        .map(drop)
}

async fn of_message(session: &Session, args: &Value) -> Result<(), Halt> {
    match stream(session, intent_argument(args)?, json!({}))
        .await?
        .payloads
        .first()
        .and_then(payload)
    {
        Some(("message", _)) => Ok(()),
        _ => untestable(
            "it needs a message in place of a task; --prompt message-response=TEXT can name words that give one",
        ),
    }
}

async fn of_task(session: &Session, args: &Value) -> Result<(), Halt> {
    require_rest(&*task_stream(session, intent_argument(args)?, json!({})).await?).map(drop)
}

async fn ends_as_stored(session: &Session, args: &Value) -> Result<(), Halt> {
    let record = task_stream(session, intent_argument(args)?, json!({})).await?;
    let last = require_rest(&record)?;
    let (task, _) = stored(session, &record).await?;
    // An agent may store a state just after it has sent it.
    let task = fixtures::poll(session, task, session.grace(), state::is_at_rest).await?;
    let at = format!("events[{}]", record.payloads.len() - 1);
    ensure(
        state_of(&task) == last,
        &record,
        at,
        format!("{}, which GetTask reports", state_of(&task)),
        last,
    )
}

/// The parts of each artifact after applying the events in order.
fn assemble(events: &[Value]) -> Map<String, Value> {
    let mut built = Map::new();
    for (kind, body) in events.iter().filter_map(payload) {
        let whole = if kind == "task" {
            list(body, "artifacts")
        } else {
            std::slice::from_ref(&body["artifact"])
        };
        for artifact in whole.iter().filter(|artifact| artifact.is_object()) {
            let (id, parts) = (
                text(artifact, "artifactId"),
                list(artifact, "parts").to_vec(),
            );
            match built.get_mut(id) {
                Some(Value::Array(before)) if body["append"] == true => before.extend(parts),
                _ => drop(built.insert(id.to_owned(), parts.into())),
            }
        }
    }
    built
}

async fn streamed_and_stored(
    session: &Session,
    args: &Value,
) -> Result<(Arc<Record>, Map<String, Value>, Value), Halt> {
    let record = task_stream(session, intent_argument(args)?, json!({})).await?;
    require_rest(&record)?;
    let task = fixtures::settle(session, stored(session, &record).await?.0).await?;
    let built = assemble(&record.payloads);
    Ok((record, built, task))
}

async fn builds_artifacts(session: &Session, args: &Value) -> Result<(), Halt> {
    let (record, built, task) = streamed_and_stored(session, args).await?;
    let kept = artifacts(&task);
    if built.contains_key("") || kept.get("").is_some() {
        return untestable("it needs artifacts with IDs; see DM-ART-001");
    }
    let mut ids: Vec<_> = built.keys().collect();
    // Streaming an artifact is optional (§3.1.2), but a test agent's script does it.
    if fixtures::is_scripted(session).await {
        ids.extend(kept.as_object().into_iter().flat_map(Map::keys));
    }
    if ids.is_empty() {
        return untestable(
            "it needs a stream with an artifact; --prompt stream-chunked=TEXT can name words that give one",
        );
    }
    for id in ids {
        let streamed = built
            .get(id)
            .and_then(Value::as_array)
            .map_or(Value::Null, |parts| content(parts).into());
        if let Some((_, expected, got)) = difference("", &kept[id], &streamed) {
            let expected =
                format!("updates of artifact {id:?} that add up to {expected}, which GetTask has");
            return Err(failure(&record, "events", expected, got).into());
        }
    }
    Ok(())
}

async fn keeps_chunk_order(session: &Session, args: &Value) -> Result<(), Halt> {
    let (record, _, task) = streamed_and_stored(session, args).await?;
    let mut judged = false;
    for artifact in list(&task, "artifacts") {
        let updates = record
            .payloads
            .iter()
            .map(|event| &event["artifactUpdate"]["artifact"]);
        let chunks: Vec<_> = updates
            .filter(|update| update["artifactId"] == artifact["artifactId"])
            .map(joined_text)
            .collect();
        let (streamed, kept) = (chunks.concat(), joined_text(artifact));
        // Lost or doubled chunks fail CORE-STREAM-007.
        if chunks.len() > 1
            && streamed.len() == kept.len()
            && chunks.iter().all(|chunk| kept.contains(chunk))
        {
            ensure(
                streamed == kept,
                &record,
                "events",
                format!("chunks in the order of {kept:?}, which GetTask has"),
                format!("{chunks:?}"),
            )?;
            judged = true;
        }
    }
    if judged {
        Ok(())
    } else {
        untestable(
            "it needs an artifact in several chunks; --prompt stream-chunked=TEXT can name words that give one",
        )
    }
}

async fn ignores_return_immediately(session: &Session, _: &Value) -> Result<(), Halt> {
    let record = task_stream(
        session,
        Intent::CHUNKS,
        json!({ "configuration": { "returnImmediately": true } }),
    )
    .await?;
    if require_rest(&record).is_ok() {
        return Ok(());
    }
    require_rest(&*task_stream(session, Intent::CHUNKS, json!({})).await?)?;
    let got = format!(
        "the stream closed at {}",
        last_state(&record.payloads).unwrap_or_default()
    );
    Err(failure(
        &record,
        "events",
        "the whole stream, as without returnImmediately",
        got,
    )
    .into())
}

/// Opens a stream and gives the task of its first event, or None if that is overdue.
async fn begin(session: &Session, intent: Intent) -> Result<(Stream<'_>, Option<Value>), Halt> {
    let mut stream = session
        .open(session.message(Operation::SendStreamingMessage, intent, json!({})))
        .await?;
    if !stream.read_while_due(|events| !events.is_empty()).await? {
        return Ok((stream, None));
    }
    let task = stream
        .events()
        .first()
        .map(|first| first["task"].clone())
        .unwrap_or_default();
    if text(&task, "id").is_empty() {
        return untestable(
            "it needs a stream that opens with a task; see CORE-STREAM-001 and CORE-STREAM-003",
        );
    }
    session.holds_running(text(&task, "id"));
    Ok((stream, Some(task)))
}

const NOT_LIVE: &str = "it needs a first event while the task works; see CORE-STREAM-008";

async fn is_live(session: &Session, _: &Value) -> Result<(), Halt> {
    if fixtures::require(session, Given::WorkingTask).await.is_ok() {
        let (stream, task) = begin(session, Intent::HOLD).await?;
        let expected = "the task, as soon as it exists";
        return ensure(
            task.is_some(),
            &*stream.finish()?,
            "events[0]",
            expected,
            "nothing, for as long as the task worked",
        );
    }
    fixtures::require(session, Given::SlowTask).await?;
    let (_stream, Some(task)) = begin(session, Intent::LONG_RUNNING).await? else {
        return untestable("the first event was slow in coming");
    };
    let (task, _) = session.read_task(text(&task, "id")).await?;
    if state::is_at_rest(state_of(&task)) {
        untestable("the task was over by its first event")
    } else {
        Ok(())
    }
}

async fn held_task_outlives_stream(session: &Session, _: &Value) -> Result<(), Halt> {
    fixtures::require(session, Given::WorkingTask).await?;
    let (stream, Some(task)) = begin(session, Intent::HOLD).await? else {
        return untestable(NOT_LIVE);
    };
    stream.finish()?;
    // Other work, so that the agent has had time to notice the hang-up.
    session.send(Intent::COMPLETE, json!({})).await?;
    let (task, read) = session.read_task(text(&task, "id")).await?;
    let aborted = matches!(state_of(&task), state::CANCELED | state::FAILED);
    ensure(
        !aborted,
        &read,
        "status.state",
        "a task still at work after its stream was closed",
        state_of(&task),
    )
}

async fn slow_task_outlives_stream(session: &Session, _: &Value) -> Result<(), Halt> {
    fixtures::require(session, Given::SlowTask).await?;
    let (stream, Some(task)) = begin(session, Intent::LONG_RUNNING).await? else {
        return untestable(NOT_LIVE);
    };
    stream.finish()?;
    // The same work, begun later and left alone, shows how and when this one should end.
    let began = Instant::now();
    let control = fixtures::send_and_settle(session, Intent::LONG_RUNNING, json!({})).await?;
    let scripted = fixtures::is_scripted(session).await;
    let patience = if scripted {
        began.elapsed()
    } else {
        session.timeout()
    };
    fixtures::poll(session, task.clone(), patience, state::is_at_rest).await?;
    let (task, read) = session.read_task(text(&task, "id")).await?;
    let (expected, now) = (state_of(&control), state_of(&task));
    if !scripted && now != expected && now != state::CANCELED {
        return untestable(
            "two tasks of the same words ended differently, which an agent without a script may do",
        );
    }
    ensure(
        now == expected,
        &read,
        "status.state",
        format!("{expected}, like the same task with no stream closed on it"),
        now,
    )
}
