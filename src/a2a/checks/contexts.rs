//! Context and task IDs, and conversations of several turns (§3.4).

use serde_json::{Value, json};
use uuid::Uuid;

use super::{Check, ensure, inapplicable, intent_argument, untestable};
use crate::{
    a2a::{
        binding::Record,
        fixtures::{self, Given, to_task},
        model::{
            ErrorKind, Operation, state,
            view::{event_task_id, list, payload, text},
        },
        session::{Intent, Session, require_words_taken},
    },
    engine::Halt,
};

pub const CHECKS: &[(&str, Check)] = checks![
    "new-contexts-differ" => new_contexts_differ,
    "context-is-in-reply" => context_is_in_reply,
    "client-context-is-stored" => client_context_is_stored,
    "client-context-is-not-swapped" => client_context_is_not_swapped,
    "context-is-inferred" => context_is_inferred,
    "messages-are-in-context" => messages_are_in_context,
    "context-starts-new-task" => context_starts_new_task,
    "follow-up-continues" => follow_up_continues,
];

const NO_CONTEXT: &str = "the agent gives its tasks no contextId";

/// The kind and content of a send's reply, or of its stream's first event.
fn reply<'a>(session: &Session, record: &'a Record) -> Result<(&'static str, &'a Value), Halt> {
    require_words_taken(record)?;
    session.set_up(record, session.expect_ok(record))?;
    record.payloads.first().and_then(payload).map_or_else(
        || untestable("the reply is neither a task nor a message; see CORE-SEND-001"),
        Ok,
    )
}

fn in_context(context: &str) -> Value {
    json!({ "message": { "contextId": context } })
}

async fn new_contexts_differ(session: &Session, _: &Value) -> Result<(), Halt> {
    let (one, other) = tokio::try_join!(
        session.send(Intent::COMPLETE, json!({})),
        session.send(Intent::COMPLETE, json!({}))
    )?;
    let (first, (kind, second)) = (
        text(reply(session, &one)?.1, "contextId"),
        reply(session, &other)?,
    );
    if first.is_empty() {
        return inapplicable("the agent makes up no contextId");
    }
    let second = text(second, "contextId");
    ensure(
        first != second,
        &other,
        format!("{kind}.contextId"),
        "a new context for a message that names none",
        format!("{second:?} again"),
    )
}

async fn context_is_in_reply(session: &Session, _: &Value) -> Result<(), Halt> {
    let record = session.send(Intent::COMPLETE, json!({})).await?;
    let (kind, content) = reply(session, &record)?;
    if !text(content, "contextId").is_empty() {
        return Ok(());
    }
    let id = text(content, "id");
    if kind == "task" && !id.is_empty() {
        let (stored, _) = session.read_task(id).await?;
        let context = text(&stored, "contextId");
        ensure(
            context.is_empty(),
            &record,
            "task.contextId",
            format!("{context:?}, which GetTask shows"),
            "no such field",
        )?;
    }
    inapplicable("the agent makes up no contextId")
}

async fn client_context_is_stored(session: &Session, _: &Value) -> Result<(), Halt> {
    let context = Uuid::new_v4().to_string();
    let record = session.send(Intent::COMPLETE, in_context(&context)).await?;
    if record.error.is_some() || reply(session, &record)?.1["contextId"] != context {
        return inapplicable("the agent does not take a client's contextId");
    }
    let Some(id) = record.payloads[0]["task"]["id"].as_str() else {
        return Ok(());
    };
    let (stored, read) = session.read_task(id).await?;
    let kept = text(&stored, "contextId");
    ensure(
        kept == context,
        &read,
        "contextId",
        format!("{context:?}, as the send returned"),
        format!("{kept:?}"),
    )
}

async fn client_context_is_not_swapped(session: &Session, args: &Value) -> Result<(), Halt> {
    let context = Uuid::new_v4().to_string();
    let operation = if args["stream"] == true {
        Operation::SendStreamingMessage
    } else {
        Operation::SendMessage
    };
    let record = session
        .call(session.message(operation, intent_argument(args)?, in_context(&context)))
        .await?;
    if record.payloads.is_empty() {
        // A refusal is legal, provided that it is the context that is refused.
        return reply(session, &*session.send(Intent::COMPLETE, json!({})).await?).map(drop);
    }
    let (kind, content) = reply(session, &record)?;
    let got = text(content, "contextId");
    let at = format!(
        "{}{kind}.contextId",
        if operation.streams() {
            "events[0]."
        } else {
            ""
        }
    );
    // A reply may leave the optional field out.
    ensure(
        got.is_empty() || got == context,
        &record,
        at,
        format!("{context:?} as sent, or an error"),
        format!("{got:?}"),
    )
}

async fn context_is_inferred(session: &Session, _: &Value) -> Result<(), Halt> {
    let task = fixtures::given(session, Given::WaitingTask, json!({})).await?;
    let context = text(&task, "contextId");
    if context.is_empty() {
        return inapplicable(NO_CONTEXT);
    }
    let record = session
        .send(
            Intent::INPUT_REQUIRED,
            json!({ "message": { "taskId": task["id"] } }),
        )
        .await?;
    if record.error.is_some() {
        require_follow_ups(session).await?;
    }
    let answer = session.expect_ok(&record)?;
    let (stored, read) = session.read_task(text(&task, "id")).await?;
    let (kind, content) = payload(&answer).unwrap_or(("task", &Value::Null));
    for (prefix, holder, record) in [
        (format!("{kind}."), content, &record),
        (String::new(), &stored, &read),
    ] {
        let history = list(holder, "history")
            .iter()
            .enumerate()
            .map(|(index, message)| (format!("history[{index}]."), message));
        for (at, each) in [
            (String::new(), holder),
            ("status.message.".into(), &holder["status"]["message"]),
        ]
        .into_iter()
        .chain(history)
        {
            let got = text(each, "contextId");
            ensure(
                got.is_empty() || got == context,
                record,
                format!("{prefix}{at}contextId"),
                format!("{context:?}, the task's own"),
                format!("{got:?}"),
            )?;
        }
    }
    Ok(())
}

/// On a task of one turn, since a context that is not inferred fails CORE-MULTI-005.
async fn messages_are_in_context(session: &Session, _: &Value) -> Result<(), Halt> {
    let task = fixtures::given(session, Given::SharedTask, json!({})).await?;
    let (stored, read) = session.read_task(text(&task, "id")).await?;
    let (context, named) = (
        text(&stored, "contextId"),
        text(&stored["status"]["message"], "contextId"),
    );
    if context.is_empty() || named.is_empty() {
        return inapplicable("the task has no status message that names a context");
    }
    ensure(
        named == context,
        &read,
        "status.message.contextId",
        format!("{context:?}, the task's own"),
        format!("{named:?}"),
    )
}

/// Taking messages on a live task is optional (§3.3.3).
async fn require_follow_ups(session: &Session) -> Result<(), Halt> {
    let task = fixtures::given(session, Given::WaitingTask, json!({})).await?;
    match session
        .send(Intent::INPUT_REQUIRED, to_task(&task))
        .await?
        .error
    {
        Some(_) => untestable("the agent takes no follow-up at all; see CORE-SEND-005"),
        None => Ok(()),
    }
}

async fn context_starts_new_task(session: &Session, _: &Value) -> Result<(), Halt> {
    let first = fixtures::given(session, Given::FinishedTask, json!({})).await?;
    let context = text(&first, "contextId");
    if context.is_empty() {
        return inapplicable(NO_CONTEXT);
    }
    let record = session.send(Intent::COMPLETE, in_context(context)).await?;
    if record.error.is_some() && !record.is_system_error() {
        return inapplicable(
            "the agent takes no further message in the context of a finished task (§3.4.1)",
        );
    }
    let answer = session.expect_ok(&record)?;
    let id = &answer["task"]["id"];
    ensure(
        *id != first["id"],
        &record,
        "task.id",
        "a new task",
        format!("{id}, the finished one"),
    )
}

async fn follow_up_continues(session: &Session, args: &Value) -> Result<(), Halt> {
    let task = fixtures::given(session, Given::WaitingTask, json!({})).await?;
    let operation = if args["stream"] == true {
        Operation::SendStreamingMessage
    } else {
        Operation::SendMessage
    };
    let record = session
        .call(session.message(operation, Intent::COMPLETE, to_task(&task)))
        .await?;
    require_words_taken(&record)?;
    if record.is_error(ErrorKind::UnsupportedOperation) && !fixtures::is_scripted(session).await {
        return inapplicable("the agent takes no further message on a task, as §3.3.3 allows");
    }
    let answer = session.expect_ok(&record)?;
    let (id, got) = (text(&task, "id"), event_task_id(&answer));
    let at = if operation.streams() {
        "events[0].task.id"
    } else {
        "task.id"
    };
    ensure(
        got == id || answer["message"].is_object(),
        &record,
        at,
        format!("{id:?}, the task that the message names"),
        format!("{got:?}"),
    )?;
    // A script always moves on, where another agent may have nothing new to say.
    let is_unchanged =
        |now: &Value| now["status"] == task["status"] && now["history"] == task["history"];
    if operation.streams()
        || !is_unchanged(&answer["task"])
        || !fixtures::is_scripted(session).await
    {
        return Ok(());
    }
    let grace = session.grace();
    let stored = fixtures::poll(session, task.clone(), grace, state::is_terminal).await?;
    ensure(
        !is_unchanged(&stored),
        &record,
        "task.status",
        "a task that has acted on the message",
        "the status and history from before it",
    )
}
