//! Checks of sends whose request, or whose timing, depends on the agent (§3.1.1, §3.2.2).
//! Run by `x-check` steps.

use std::time::{Duration, Instant};

use serde_json::json;

use super::{failure, require_plain_send, untestable};
use crate::{
    a2a::{
        fixtures,
        model::{
            ErrorKind, Operation, state,
            view::{list, state_of, text},
        },
        session::{Intent, Session},
    },
    engine::Halt,
};

/// Only an agent whose card names no output of its own may refuse these.
pub async fn send_with_output_modes(session: &Session) -> Result<(), Halt> {
    let declared = list(session.card(), "defaultOutputModes");
    let modes = [declared, &[json!("text/plain"), json!("application/json")]].concat();
    let request = json!({ "configuration": { "acceptedOutputModes": modes } });
    let record = session.send(Intent::COMPLETE, request).await?;
    if record.error.is_some() {
        require_plain_send(session, &*session.send(Intent::COMPLETE, json!({})).await?)?;
    }
    let refusals = [
        ErrorKind::ContentTypeNotSupported,
        ErrorKind::InvalidParams,
        ErrorKind::UnsupportedOperation,
    ];
    let is_refusal = refusals.into_iter().any(|kind| record.is_error(kind));
    match session.expect_ok(&record) {
        Err(_) if declared.is_empty() && is_refusal => Ok(()),
        Err(Halt::Fail(mut failure)) if declared.is_empty() => {
            failure.expected += ", or an error that blames the request";
            Err(Halt::Fail(failure))
        }
        judged => judged.map(drop),
    }
}

pub async fn returns_immediately(session: &Session) -> Result<(), Halt> {
    /// Most of the shortest scripted pause, which is a second.
    const A_PAUSE: Duration = Duration::from_millis(800);
    let mut waited = false;
    // Short work can be over before even a prompt agent answers, so longer work gets its turn.
    for intent in [Intent::LONG_RUNNING, Intent::LONG_STREAM] {
        let record = session
            .send(
                intent,
                json!({ "configuration": { "returnImmediately": true } }),
            )
            .await?;
        let took = record.exchange.duration;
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
        return Err(Halt::Inconclusive(
            "the send was slow and its task finished, but only a stream could show that the task existed sooner".into(),
        ));
    }
    untestable(
        "it needs work that takes a while; --prompt long-running=TEXT can name words that give some",
    )
}

/// Whether such a task exists well before it ends. An agent that is slow to create it is not at fault.
async fn is_seen_working(session: &Session, intent: Intent, long: Duration) -> Result<bool, Halt> {
    if !session.target().declares("streaming") {
        let quick = session.send(Intent::COMPLETE, json!({})).await?;
        return Ok(quick.exchange.duration < long / 2 && fixtures::is_scripted(session).await);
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
