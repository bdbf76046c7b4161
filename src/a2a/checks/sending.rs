//! Sending, blocking and not (§3.1.1, §3.2.2), and reading back (§3.1.3).

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{
    Check,
    compare::{artifacts, difference, plain},
    ensure, failure, given_argument, inapplicable, intent_argument,
    shelf::updated_task,
    untestable,
};
use crate::{
    a2a::{
        fixtures::{self, Given},
        model::{
            ErrorKind, Operation, state,
            view::{list, state_of, text},
        },
        session::{Intent, Session, require_words_taken},
    },
    engine::Halt,
};

pub const CHECKS: &[(&str, Check)] = checks![
    "send-is-answered" => is_answered,
    "send-with" => send_with,
    "send-with-output-modes" => send_with_output_modes,
    "unsupported-media" => unsupported_media,
    "blocking-send-waits" => blocking_send_waits,
    "blocking-send-is-complete" => blocking_send_is_complete,
    "returns-immediately" => returns_immediately,
    "read-matches-send" => read_matches_send,
    "read-shows-update" => read_shows_update,
    "read-changes-nothing" => read_changes_nothing,
];

/// The shape of the answer is the watchers' business.
async fn is_answered(session: &Session, args: &Value) -> Result<(), Halt> {
    let intent = intent_argument(args)?;
    let record = session.send(intent, json!({})).await?;
    require_words_taken(&record)?;
    if intent == Intent::COMPLETE {
        session.expect_ok(&record).map(drop)
    } else {
        record.payloads.first().map(drop).map_or_else(
            || untestable("the agent gave an error for this behaviour"),
            Ok,
        )
    }
}

/// Adds `request` to a send that is known to work without it. With `may_refuse`, the agent may
/// blame the addition, but not itself.
async fn send_with(session: &Session, args: &Value) -> Result<(), Halt> {
    let record = session
        .send(Intent::COMPLETE, args["request"].clone())
        .await?;
    if record.error.is_some() {
        let control = session.send(Intent::COMPLETE, json!({})).await?;
        require_words_taken(&control)?;
        session.set_up(&control, session.expect_ok(&control))?;
        let refusals = [
            ErrorKind::ContentTypeNotSupported,
            ErrorKind::InvalidParams,
            ErrorKind::UnsupportedOperation,
        ];
        let declined = record
            .error
            .as_ref()
            .is_some_and(|error| error.kind == Some(ErrorKind::UnsupportedOperation));
        if args["optional"] == true && declined {
            return inapplicable(
                "the agent does not support this part of a send, as §3.3.2 allows",
            );
        }
        if args["may_refuse"] == true && refusals.into_iter().any(|kind| record.is_error(kind)) {
            return Ok(());
        }
    }
    session.expect_ok(&record).map(drop)
}

/// Only an agent whose card names no output of its own may refuse these.
async fn send_with_output_modes(session: &Session, _: &Value) -> Result<(), Halt> {
    let declared = list(session.card(), "defaultOutputModes");
    let modes = [declared, &[json!("text/plain"), json!("application/json")]].concat();
    let request = json!({ "configuration": { "acceptedOutputModes": modes } });
    send_with(
        session,
        &json!({ "may_refuse": declared.is_empty(), "request": request }),
    )
    .await
}

async fn unsupported_media(session: &Session, _: &Value) -> Result<(), Halt> {
    let part = json!({ "raw": "dGNr", "mediaType": "application/x-agent-tck-unsupported", "filename": "sample.bin" });
    let record = session
        .send(Intent::COMPLETE, json!({ "message": { "parts": [part] } }))
        .await?;
    if record.error.is_none() {
        return inapplicable("the agent takes a part of an unknown media type, as it may");
    }
    let control = session.send(Intent::COMPLETE, json!({})).await?;
    require_words_taken(&control)?;
    session.set_up(&control, session.expect_ok(&control))?;
    if record.is_error(ErrorKind::InvalidParams)
        && !record.is_error(ErrorKind::ContentTypeNotSupported)
    {
        return inapplicable(
            "the agent refuses the part as invalid input, which §3.3.2 also allows",
        );
    }
    session.expect_error(&record, &[ErrorKind::ContentTypeNotSupported])
}

async fn blocking_send_waits(session: &Session, args: &Value) -> Result<(), Halt> {
    let intent = intent_argument(args)?;
    let record = session.send(intent, args["request"].clone()).await?;
    let task = fixtures::task_in(session, &record, intent)?;
    let now = state_of(&task);
    ensure(
        state::is_at_rest(now),
        &record,
        "task.status.state",
        "a terminal or interrupted state",
        now,
    )
}

async fn blocking_send_is_complete(session: &Session, args: &Value) -> Result<(), Halt> {
    let intent = intent_argument(args)?;
    let record = session.send(intent, json!({})).await?;
    let task = fixtures::task_in(session, &record, intent)?;
    if !state::is_at_rest(state_of(&task)) {
        return untestable("the send did not wait, which fails CORE-EXECUTION-MODE-001");
    }
    let (stored, _) = session.read_task(text(&task, "id")).await?;
    if list(&stored, "artifacts").is_empty() {
        return untestable(
            "it needs a stored task with an artifact; --prompt artifact-text=TEXT can name words that give one",
        );
    }
    match difference("task.artifacts", &artifacts(&stored), &artifacts(&task)) {
        Some((at, expected, got)) => {
            Err(failure(&record, at, format!("{expected}, as GetTask has"), got).into())
        }
        None => Ok(()),
    }
}

async fn returns_immediately(session: &Session, _: &Value) -> Result<(), Halt> {
    /// Most of the shortest scripted pause, which is a second.
    const A_PAUSE: Duration = Duration::from_millis(800);
    let mut waited = false;
    // Short work can be over before even a prompt agent answers, so longer work gets its turn.
    for intent in [Intent::LONG_RUNNING, Intent::LONG_STREAM] {
        let began = Instant::now();
        let record = session
            .send(
                intent,
                json!({ "configuration": { "returnImmediately": true } }),
            )
            .await?;
        let took = began.elapsed();
        let task = fixtures::task_in(session, &record, intent)?;
        if !state::is_at_rest(state_of(&task)) {
            session.holds_running(text(&task, "id"));
            return Ok(());
        }
        waited |= took >= A_PAUSE;
        if took >= A_PAUSE && is_seen_working(session, intent, took / 2).await? {
            let got = format!(
                "{} after {:.1} s, when the work was done",
                state_of(&task),
                took.as_secs_f64()
            );
            return Err(failure(
                &record,
                "task.status.state",
                "a task still in progress, as soon as it exists",
                got,
            )
            .into());
        }
    }
    if waited {
        return untestable(
            "the send was slow and its task finished, but only a stream could show that the task existed sooner",
        );
    }
    untestable(
        "it needs work that takes a while; --prompt long-running=TEXT can name words that give some",
    )
}

/// Whether such a task exists well before it ends. An agent that is slow to create it is not at fault.
async fn is_seen_working(session: &Session, intent: Intent, long: Duration) -> Result<bool, Halt> {
    if !session.target().declares("streaming") {
        let began = Instant::now();
        session.send(Intent::COMPLETE, json!({})).await?;
        return Ok(began.elapsed() < long / 2 && fixtures::is_scripted(session).await);
    }
    let mut stream = session
        .open(session.message(Operation::SendStreamingMessage, intent, json!({})))
        .await?;
    let first = stream.next().await?.unwrap_or_default();
    let created = Instant::now();
    // A stored task in progress, which a queue of events on a busy agent cannot fake.
    tokio::time::sleep(long / 2).await;
    let id = text(&first["task"], "id");
    let working = !id.is_empty() && !state::is_at_rest(state_of(&session.read_task(id).await?.0));
    stream.drain().await?;
    Ok(working && created.elapsed() >= long)
}

async fn read_matches_send(session: &Session, args: &Value) -> Result<(), Halt> {
    reads_as(
        session,
        &fixtures::given(session, given_argument(args)?, json!({})).await?,
    )
    .await
}

async fn read_shows_update(session: &Session, _: &Value) -> Result<(), Halt> {
    reads_as(session, &updated_task(session).await?).await
}

async fn reads_as(session: &Session, task: &Value) -> Result<(), Halt> {
    let (stored, record) = session.read_task(text(task, "id")).await?;
    let (sent, now) = (state_of(task), state_of(&stored));
    ensure(
        now == sent,
        &record,
        "status.state",
        format!("{sent}, as the send returned"),
        now,
    )?;
    // Artifacts that the send left out fail CORE-EXECUTION-MODE-003.
    let (promised, kept) = (artifacts(task), artifacts(&stored));
    for (id, content) in promised.as_object().into_iter().flatten() {
        if let Some((_, expected, got)) = difference("", content, &kept[id]) {
            return Err(failure(
                &record,
                "artifacts",
                format!("artifact {id:?} with {expected}, as the send returned"),
                got,
            )
            .into());
        }
    }
    Ok(())
}

async fn read_changes_nothing(session: &Session, _: &Value) -> Result<(), Halt> {
    // A task of its own, since a read that does harm would spoil a shared one.
    let task = fixtures::given(session, Given::Task, json!({})).await?;
    let id = text(&task, "id");
    let (before, _) = session.read_task(id).await?;
    session
        .prepare(Operation::GetTask, json!({ "id": id, "historyLength": 0 }))
        .await?;
    let (after, record) = session.read_task(id).await?;
    let essence = |task: &Value| {
        plain(
            &json!({ "status": { "state": state_of(task) }, "history": task["history"], "artifacts": task["artifacts"] }),
        )
    };
    match difference("", &essence(&before), &essence(&after)) {
        Some((at, expected, got)) => Err(failure(
            &record,
            at,
            format!("{expected}, as before it was read"),
            got,
        )
        .into()),
        None => Ok(()),
    }
}
