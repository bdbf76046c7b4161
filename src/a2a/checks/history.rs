//! Checks what a task's history holds, and in what order (§3.7). Run by `x-check` steps.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{ensure, inapplicable, untestable};
use crate::{
    a2a::{
        binding::Record,
        fixtures::{self, Given, listing::ContextTasks},
        model::view::{joined_text, list, text},
        session::Session,
    },
    engine::Halt,
};

async fn whole(session: &Session) -> Result<(Value, Arc<Record>), Halt> {
    let known = fixtures::given(session, Given::TaskWithHistory, json!({})).await?;
    let (task, record) = session.read_task(text(&known, "id")).await?;
    if list(&task, "history").is_empty() {
        inapplicable("the agent keeps no history")
    } else {
        Ok((task, record))
    }
}

/// Which of the client's turns a message is. Only those have an order that we know.
fn turn(message: &Value) -> usize {
    let words = joined_text(message);
    let later = ["second turn", "third turn"]
        .iter()
        .position(|turn| words.contains(turn));
    later.map_or(1, |index| index + 2)
}

pub async fn is_own(session: &Session) -> Result<(), Halt> {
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
    let Ok(ContextTasks(tasks)) = ContextTasks::make(session).await else {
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

pub async fn is_in_order(session: &Session) -> Result<(), Halt> {
    let (task, record) = whole(session).await?;
    let messages = list(&task, "history").iter();
    let order: Vec<_> = messages
        .filter(|message| message["role"] == "ROLE_USER")
        .map(turn)
        .collect();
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
