//! Subscriptions: one, two, and one of two leaving (§3.1.6, §3.5.2).

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};

use super::{Check, compare::content, ensure, failure, given_argument, inapplicable, untestable};
use crate::{
    a2a::{
        binding::{Call, Record},
        fixtures,
        model::{
            ErrorKind, Operation, state,
            view::{brief, last_state, list, payload, reaches_terminal, state_of, text},
        },
        session::{Session, Stream},
    },
    engine::Halt,
};

pub const CHECKS: &[(&str, Check)] = checks![
    "subscription-opens" => opens,
    "subscription-ends" => ends,
    "subscribers-all-hear" => all_hear,
    "subscribers-agree" => agree,
    "subscriber-leaves" => one_leaves,
];

/// Subscribes and reads the snapshot. The failure is STREAM-SUB-001's, whichever trial meets it.
async fn subscribe<'a>(
    session: &'a Session,
    task: &Value,
) -> Result<Result<Stream<'a>, Arc<Record>>, Halt> {
    let mut stream = session
        .open(Call::new(
            Operation::SubscribeToTask,
            json!({ "id": task["id"] }),
        ))
        .await?;
    stream.read_while_due(|events| !events.is_empty()).await?;
    match stream.events().first() {
        Some(first) if first["task"].is_object() => Ok(Ok(stream)),
        _ => Ok(Err(stream.finish()?)),
    }
}

fn no_snapshot(session: &Session, record: &Record) -> Halt {
    match session.expect_ok(record) {
        Err(halt) if record.error.is_some() => halt,
        _ => {
            let got = record
                .payloads
                .first()
                .map_or_else(|| "no event".into(), brief);
            failure(record, "events[0]", "the task, at once", got).into()
        }
    }
}

async fn first_subscriber<'a>(session: &'a Session, task: &Value) -> Result<Stream<'a>, Halt> {
    subscribe(session, task)
        .await?
        .or_else(|record| session.set_up(&record, Err(no_snapshot(session, &record))))
}

async fn two_subscribers<'a>(
    session: &'a Session,
    task: &Value,
) -> Result<(Stream<'a>, Stream<'a>), Halt> {
    let first = first_subscriber(session, task).await?;
    match subscribe(session, task).await? {
        Ok(second) => Ok((first, second)),
        Err(record) if record.error.is_some() && !record.is_error(ErrorKind::TaskNotFound) => {
            inapplicable("the agent serves one stream for each task, as §3.5.2 allows")
        }
        Err(record) => Err(no_snapshot(session, &record)),
    }
}

/// Reads a subscription to the end of its finished task.
async fn heard(mut stream: Stream<'_>) -> Result<Arc<Record>, Halt> {
    let ended = stream.catch_up().await?;
    let record = stream.finish()?;
    if ended
        && record.error.is_none()
        && last_state(&record.payloads).is_some_and(state::is_interrupted)
    {
        return inapplicable("the agent closes a stream at an interrupted state, as §11.7 allows");
    }
    Ok(record)
}

fn hears_the_end(record: &Record, task: &Value, expected: &str) -> Result<(), Halt> {
    let got = match (&record.error, last_state(&record.payloads)) {
        (Some(_), _) => record.describe(),
        (None, last) => format!("nothing after {}", last.unwrap_or("the first event")),
    };
    let at = format!("events[{}]", record.payloads.len());
    ensure(
        reaches_terminal(&record.payloads),
        record,
        at,
        format!("{}, {expected}", state_of(task)),
        got,
    )
}

async fn opens(session: &Session, args: &Value) -> Result<(), Halt> {
    let task = fixtures::given(session, given_argument(args)?, json!({})).await?;
    let stream = subscribe(session, &task)
        .await?
        .map_err(|record| no_snapshot(session, &record))?;
    let snapshot = stream.events()[0]["task"].clone();
    let record = stream.finish()?;
    ensure(
        snapshot["id"] == task["id"],
        &record,
        "events[0].task.id",
        task["id"].to_string(),
        snapshot["id"].to_string(),
    )?;
    let (before, now) = (state_of(&task), state_of(&snapshot));
    // A running task may have moved on since we read it, but not back.
    let current = now == before || (!state::is_at_rest(before) && now != state::SUBMITTED);
    ensure(
        current,
        &record,
        "events[0].task.status.state",
        format!("{before}, the task's current state"),
        now,
    )
}

async fn ends(session: &Session, args: &Value) -> Result<(), Halt> {
    let task = fixtures::given(session, given_argument(args)?, json!({})).await?;
    let stream = first_subscriber(session, &task).await?;
    let finished = fixtures::finish_task(session, &task).await?;
    hears_the_end(
        &*heard(stream).await?,
        &finished,
        "which the task has reached",
    )
}

async fn both_heard(
    session: &Session,
    args: &Value,
) -> Result<(Value, Arc<Record>, Arc<Record>), Halt> {
    let task = fixtures::given(session, given_argument(args)?, json!({})).await?;
    let (first, second) = two_subscribers(session, &task).await?;
    let finished = fixtures::finish_task(session, &task).await?;
    let (first, second) = tokio::try_join!(heard(first), heard(second))?;
    Ok((finished, first, second))
}

const LONE_FAILS_TOO: &str = "no subscriber hears the task end; see STREAM-SUB-002";

/// If a lone subscriber hears nothing either, the fault is not in serving several.
async fn require_lone_subscriber(session: &Session, args: &Value) -> Result<(), Halt> {
    match ends(session, args).await {
        Err(Halt::Fail(_)) => untestable(LONE_FAILS_TOO),
        other => other,
    }
}

async fn all_hear(session: &Session, args: &Value) -> Result<(), Halt> {
    let (task, first, second) = both_heard(session, args).await?;
    if !reaches_terminal(&first.payloads) && !reaches_terminal(&second.payloads) {
        require_lone_subscriber(session, args).await?;
    }
    for record in [&first, &second] {
        hears_the_end(record, &task, "on every open stream")?;
    }
    // Streaming an artifact is optional (§3.1.2), but a test agent's script does it. One stream
    // without it beside one with it fails STREAM-ORDER-003.
    let has_artifact = |record: &Record| {
        let mut events = record.payloads.iter();
        events.any(|event| {
            event["artifactUpdate"].is_object() || !list(&event["task"], "artifacts").is_empty()
        })
    };
    let lost =
        !list(&task, "artifacts").is_empty() && !has_artifact(&first) && !has_artifact(&second);
    ensure(
        !(lost && fixtures::is_scripted(session).await),
        &first,
        "events",
        "an update for the artifact that the task made while the stream was open",
        updates(&first).join(", "),
    )
}

/// The updates of a stream, each in a few words.
fn updates(record: &Record) -> Vec<String> {
    let described =
        record
            .payloads
            .iter()
            .filter_map(payload)
            .filter_map(|(kind, body)| match kind {
                "statusUpdate" => Some(state_of(body).to_owned()),
                "artifactUpdate" => Some(format!(
                    "artifact {} {}",
                    text(&body["artifact"], "artifactId"),
                    brief(&content(list(&body["artifact"], "parts")).into())
                )),
                _ => None,
            });
    described.collect()
}

async fn agree(session: &Session, args: &Value) -> Result<(), Halt> {
    let (_, first, second) = both_heard(session, args).await?;
    if !reaches_terminal(&first.payloads) || !reaches_terminal(&second.payloads) {
        return untestable("it needs two streams that hear the task end; see STREAM-ORDER-002");
    }
    let (earlier, later) = (updates(&first), updates(&second));
    // A running task can move between the two snapshots, so only the later stream's span is common.
    let resting = state::is_at_rest(state_of(&first.payloads[0]["task"]));
    let same = if resting {
        earlier == later
    } else {
        earlier.ends_with(&later) || later.ends_with(&earlier)
    };
    ensure(
        same,
        &second,
        "events",
        format!("{}, as the other stream got", earlier.join(", ")),
        later.join(", "),
    )
}

async fn one_leaves(session: &Session, args: &Value) -> Result<(), Halt> {
    const NOTICING: Duration = Duration::from_millis(200);
    let task = fixtures::given(session, given_argument(args)?, json!({})).await?;
    let (first, second) = two_subscribers(session, &task).await?;
    let (leaving, mut staying) = if args["leaving"] == "second" {
        (second, first)
    } else {
        (first, second)
    };
    leaving.finish()?;
    // A round trip and a moment, so that the agent has noticed the hang-up before anything else happens.
    let (read, _) = tokio::join!(
        session.read_task(text(&task, "id")),
        staying.next_within(NOTICING)
    );
    let (now, read) = read?;
    let aborted = matches!(state_of(&now), state::CANCELED | state::FAILED);
    ensure(
        !aborted,
        &read,
        "status.state",
        "a task that goes on when a subscriber leaves",
        state_of(&now),
    )?;
    let finished = fixtures::finish_task(session, &task).await?;
    // A close at an interrupted state is legal only if it also happens when nobody leaves.
    staying.catch_up().await?;
    let record = staying.finish()?;
    if !reaches_terminal(&record.payloads) {
        match all_hear(session, args).await {
            Err(Halt::Fail(_)) => {
                return untestable(
                    "two subscribers fail even when both stay; see STREAM-ORDER-002",
                );
            }
            other => other?,
        }
    }
    hears_the_end(&record, &finished, "on the stream that stayed open")
}
