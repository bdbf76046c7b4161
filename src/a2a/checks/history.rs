//! `historyLength` on every operation that takes it (§3.2.4), and what history holds (§3.7).

use std::sync::Arc;

use serde_json::{Value, json};

use super::{
    Check, bad_argument,
    compare::{content, difference, free_form},
    ensure, failure, inapplicable, operation_argument,
    shelf::Shelf,
    untestable,
};
use crate::{
    a2a::{
        binding::Record,
        fixtures::{self, Given, to_task},
        model::{
            Operation,
            view::{brief, joined_text, list, text},
        },
        session::{Intent, Session},
    },
    engine::Halt,
};

pub const CHECKS: &[(&str, Check)] = checks![
    "history-is-capped" => is_capped,
    "history-is-omitted" => is_omitted,
    "history-is-recent" => is_recent,
    "history-is-own" => is_own,
    "history-is-in-order" => is_in_order,
    "history-is-faithful" => is_faithful,
];

const KEEPS_NONE: &str = "the agent keeps no history";

/// A task as one operation returned it under a limit.
struct Limited {
    task: Value,
    at: String,
    record: Arc<Record>,
}

async fn limited(session: &Session, args: &Value, length: u64) -> Result<Limited, Halt> {
    let operation = operation_argument(args)?;
    if operation.sends_message() {
        // A first turn has one message to cut; a higher limit needs a second turn.
        let waiting = match length {
            0 => None,
            _ => fixtures::given(session, Given::WaitingTask, json!({}))
                .await
                .ok(),
        };
        let mut params = waiting.as_ref().map_or_else(|| json!({}), to_task);
        params["configuration"]["historyLength"] = length.into();
        let record = session
            .call(session.message(operation, Intent::COMPLETE, params))
            .await?;
        if record.error.is_some() && waiting.is_some() {
            return untestable("the agent refused the follow-up; see CORE-SEND-005");
        }
        let task = fixtures::task_in(session, &record, Intent::COMPLETE)?;
        return Ok(Limited {
            task,
            at: if operation.streams() {
                "events[0].task."
            } else {
                "task."
            }
            .into(),
            record,
        });
    }
    let known = fixtures::given(session, Given::TaskWithHistory, json!({})).await?;
    if operation == Operation::GetTask {
        let (task, record) = session
            .prepare(
                operation,
                json!({ "id": known["id"], "historyLength": length }),
            )
            .await?;
        return Ok(Limited {
            task,
            at: String::new(),
            record,
        });
    }
    let (page, record) = session
        .prepare(
            operation,
            json!({ "contextId": text(&known, "contextId"), "historyLength": length }),
        )
        .await?;
    match list(&page, "tasks")
        .iter()
        .position(|task| task["id"] == known["id"])
    {
        Some(index) => Ok(Limited {
            task: page["tasks"][index].clone(),
            at: format!("tasks[{index}]."),
            record,
        }),
        None => untestable("the task is not on the first page of its context"),
    }
}

/// A limit is only put to the test by a task that has more.
async fn require_more_than(session: &Session, task: &Value, length: u64) -> Result<Value, Halt> {
    let (stored, _) = session.read_task(text(task, "id")).await?;
    match list(&stored, "history").len() as u64 {
        0 => inapplicable(KEEPS_NONE),
        kept if kept <= length => untestable(
            "it needs a task with a longer history; --prompt input-required=TEXT can name words that give one",
        ),
        _ => Ok(stored),
    }
}

async fn is_capped(session: &Session, args: &Value) -> Result<(), Halt> {
    let length = args["length"]
        .as_u64()
        .ok_or_else(|| bad_argument("length", args))?;
    let Limited { task, at, record } = limited(session, args, length).await?;
    let count = list(&task, "history").len() as u64;
    ensure(
        count <= length,
        &record,
        format!("{at}history"),
        format!("at most {length} messages"),
        format!("{count}"),
    )?;
    let stored = require_more_than(session, &task, length).await?;
    // A blocking follow-up returns after its own message was taken, so the opening one is stale.
    let own: Vec<_> = turns(&stored)
        .into_iter()
        .map(|(_, message)| &message["messageId"])
        .collect();
    let sent = &record.params["message"]["messageId"];
    let stale = record.operation == Some(Operation::SendMessage)
        && own.contains(&sent)
        && matches!(list(&task, "history"), [only] if only["messageId"] != *sent && own.contains(&&only["messageId"]));
    ensure(
        !stale,
        &record,
        format!("{at}history[0]"),
        "the most recent message",
        "the client's first message",
    )
}

async fn is_omitted(session: &Session, args: &Value) -> Result<(), Halt> {
    let Limited { task, at, record } = limited(session, args, 0).await?;
    let history = &task["history"];
    ensure(
        history.is_null(),
        &record,
        format!("{at}history"),
        "no such field",
        brief(history),
    )?;
    require_more_than(session, &task, 0).await.map(drop)
}

async fn whole(session: &Session) -> Result<(Value, Arc<Record>), Halt> {
    let known = fixtures::given(session, Given::TaskWithHistory, json!({})).await?;
    let (task, record) = session.read_task(text(&known, "id")).await?;
    if list(&task, "history").is_empty() {
        inapplicable(KEEPS_NONE)
    } else {
        Ok((task, record))
    }
}

/// Which of the client's turns each kept message is. Only those have an order that we know.
fn turns(task: &Value) -> Vec<(usize, &Value)> {
    let own = list(task, "history")
        .iter()
        .filter(|message| message["role"] == "ROLE_USER");
    own.map(|message| {
        let words = joined_text(message);
        (
            ["second turn", "third turn"]
                .iter()
                .position(|turn| words.contains(turn))
                .map_or(0, |index| index + 1),
            message,
        )
    })
    .collect()
}

async fn is_recent(session: &Session, args: &Value) -> Result<(), Halt> {
    let (all, _) = whole(session).await?;
    let known = turns(&all);
    let (Some(oldest), Some(newest)) = (
        known.iter().min_by_key(|(turn, _)| *turn),
        known.iter().max_by_key(|(turn, _)| *turn),
    ) else {
        return inapplicable("the agent keeps none of the client's messages");
    };
    if oldest.0 == newest.0 {
        return untestable(
            "it needs a task of several turns; --prompt input-required=TEXT can name words that give one",
        );
    }
    let Limited { task, at, record } = limited(session, args, 1).await?;
    let stale =
        matches!(list(&task, "history"), [only] if only["messageId"] == oldest.1["messageId"]);
    ensure(
        !stale,
        &record,
        format!("{at}history[0]"),
        "the most recent message",
        "the task's first message",
    )
}

async fn is_own(session: &Session, _: &Value) -> Result<(), Halt> {
    let (task, record) = whole(session).await?;
    for (index, message) in list(&task, "history").iter().enumerate() {
        let (id, named) = (text(&task, "id"), text(message, "taskId"));
        ensure(
            named.is_empty() || named == id,
            &record,
            format!("history[{index}].taskId"),
            format!("{id:?}, or none"),
            format!("{named:?}"),
        )?;
    }
    // Tasks that share a context are the likeliest to share messages.
    let Ok(Shelf(tasks)) = Shelf::stock(session).await else {
        return Ok(());
    };
    let (first, last) = (&tasks[0], &tasks[tasks.len() - 1]);
    let (task, record) = session.read_task(text(last, "id")).await?;
    for (index, message) in list(&task, "history").iter().enumerate() {
        let id = text(message, "messageId");
        let mut foreign = list(first, "history").iter();
        ensure(
            message["role"] != "ROLE_USER" || foreign.all(|other| other["messageId"] != id),
            &record,
            format!("history[{index}]"),
            "a message of this task",
            format!("message {id:?} of task {}", first["id"]),
        )?;
    }
    Ok(())
}

async fn is_in_order(session: &Session, _: &Value) -> Result<(), Halt> {
    let (task, record) = whole(session).await?;
    let order: Vec<_> = turns(&task).iter().map(|(turn, _)| turn + 1).collect();
    if order.iter().all(|turn| *turn == order[0]) {
        return untestable(
            "it needs a task of several turns; --prompt input-required=TEXT can name words that give one",
        );
    }
    ensure(
        order.is_sorted(),
        &record,
        "history",
        "the client's turns in the order sent",
        format!("turns {order:?}"),
    )
}

/// Sends the extra `parts` and `metadata`, and compares the message as it was kept.
async fn is_faithful(session: &Session, args: &Value) -> Result<(), Halt> {
    let call = session.message(
        Operation::SendMessage,
        Intent::COMPLETE,
        json!({ "message": args["message"] }),
    );
    let sent = call.params["message"].clone();
    let answer = session.call(call).await?;
    if answer.error.is_some() {
        return untestable("the agent refused the message");
    }
    let (task, record) = session
        .read_task(text(
            &fixtures::task_in(session, &answer, Intent::COMPLETE)?,
            "id",
        ))
        .await?;
    let Some(index) = list(&task, "history")
        .iter()
        .position(|message| message["messageId"] == sent["messageId"])
    else {
        return inapplicable("the agent does not keep the client's message");
    };
    let essence = |message: &Value| {
        let metadata: Value = sent["metadata"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, _)| (key.clone(), free_form(&message["metadata"][key])))
            .collect();
        json!({ "role": message["role"], "parts": content(list(message, "parts")), "metadata": metadata })
    };
    match difference(
        &format!("history[{index}]"),
        &essence(&sent),
        &essence(&task["history"][index]),
    ) {
        Some((at, expected, got)) => {
            Err(failure(&record, at, format!("{expected}, as sent"), got).into())
        }
        None => Ok(()),
    }
}
