//! Checks of how an agent asks for authorisation in the middle of work (§7.6.1).
//! Run by `x-check` steps.

use std::sync::Arc;

use serde_json::json;

use crate::{
    a2a::{
        binding::{Call, Record},
        fixtures::{self, Given},
        model::{Operation, state, view::state_of},
        session::{Intent, Session},
    },
    engine::{Failure, Halt},
};

/// How the agent met a message.
#[derive(PartialEq)]
enum Answer {
    Message,
    /// A task, at rest in this state.
    Task(String),
    Error,
}

async fn answer(session: &Session, record: &Record) -> Result<Answer, Halt> {
    Ok(match record.payloads.first() {
        Some(reply) if reply["task"].is_object() => {
            let task = fixtures::task_in(session, record, Intent::AUTH_REQUIRED)?;
            Answer::Task(state_of(&fixtures::settle(session, task).await?).to_owned())
        }
        Some(reply) if reply["message"].is_object() => Answer::Message,
        _ => Answer::Error,
    })
}

/// What the agent does in place of an auth-required task when it needs authorisation, or None if
/// it gives one. Halts unless the agent is known to need it, which an ordinary agent never is.
async fn departure(session: &Session) -> Result<Option<(Answer, Arc<Record>)>, Halt> {
    let Err(unknown) = fixtures::require(session, Given::AuthTask).await else {
        return Ok(None);
    };
    let mut prompts = session.context().settings.prompts.iter();
    let prompted = prompts.any(|(name, _)| Intent::from_name(name) == Some(Intent::AUTH_REQUIRED));
    if !prompted && !fixtures::is_scripted(session).await {
        return Err(unknown);
    }
    let record = session.send(Intent::AUTH_REQUIRED, json!({})).await?;
    let asked = answer(session, &record).await?;
    // An agent that fails or finishes the task has asked for nothing.
    if asked != Answer::Message && asked != Answer::Task(state::INPUT_REQUIRED.into()) {
        return Err(unknown);
    }
    if !prompted {
        // A test agent has the behaviour only if it meets an unknown one differently.
        let message = json!({"role": "ROLE_USER", "parts": [{"text": "tck-unheard-of hello"}]});
        let control = Call::new(Operation::SendMessage, json!({ "message": message }));
        if answer(session, &*session.call(control).await?).await? == asked {
            return Err(unknown);
        }
    }
    Ok(Some((asked, record)))
}

fn no_task(record: &Record) -> Failure {
    let expected = "a task that tracks the request for authorisation";
    Failure::new("message", expected, "a message, and no task").shown_by(&record.exchange)
}

pub async fn tracked_by_a_task(session: &Session) -> Result<(), Halt> {
    match departure(session).await? {
        Some((Answer::Message, record)) => Err(no_task(&record).into()),
        _ => Ok(()),
    }
}

pub async fn in_its_own_state(session: &Session) -> Result<(), Halt> {
    match departure(session).await? {
        None => Ok(()),
        Some((Answer::Task(reached), record)) => {
            let failure = Failure::new("task.status.state", state::AUTH_REQUIRED, reached);
            Err(failure.shown_by(&record.exchange).into())
        }
        Some((_, record)) => Err(session.blocked("AUTH-INTASK-001", &no_task(&record))),
    }
}
