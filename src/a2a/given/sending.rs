//! The steps that recipes are made of: send, follow up, cancel, wait.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use super::Intent;
use crate::{
    a2a::{
        binding::{Call, Record},
        model::{
            ErrorKind, Operation, state,
            view::{state_of, text},
        },
        trial::Trial,
    },
    engine::{Failure, Halt},
};

/// The `params` of a message to this task.
pub fn to_task(task: &Value) -> Value {
    let mut message = json!({ "taskId": task["id"] });
    if !text(task, "contextId").is_empty() {
        message["contextId"] = task["contextId"].clone();
    }
    json!({ "message": message })
}

pub fn lacks(what: &str, intent: Intent) -> Halt {
    Halt::NotTestable(format!(
        "it needs {what}; --prompt {}=TEXT can name words that give one",
        intent.name()
    ))
}

impl Trial {
    pub fn message(&self, operation: Operation, intent: Intent, mut params: Value) -> Call {
        self.campaign().prompts.fill(intent, &mut params);
        Call::new(operation, params)
    }

    pub async fn send(&self, intent: Intent, params: Value) -> Result<Arc<Record>, Halt> {
        self.call(self.message(Operation::SendMessage, intent, params))
            .await
    }

    /// An agent is free to refuse our words, so long as it says that they are the trouble.
    pub fn require_words_taken(&self, record: &Record) -> Result<(), Halt> {
        let refusals = [ErrorKind::ContentTypeNotSupported, ErrorKind::InvalidParams];
        if refusals.into_iter().any(|kind| record.is_error(kind)) {
            return Err(lacks("a message that the agent accepts", Intent::COMPLETE));
        }
        Ok(())
    }

    /// The task in the reply to a send that only prepares.
    pub fn task_in(&self, record: &Record, intent: Intent) -> Result<Value, Halt> {
        self.require_words_taken(record)?;
        // Only the plainest request has to work: some test agents act out a rejection as an error.
        if record.error.is_some() && intent != Intent::COMPLETE {
            return Err(lacks("a task, where the agent gave an error", intent));
        }
        let mut reply = self.set_up(record, self.expect_ok(record))?;
        if reply["message"].is_object() && !reply["task"].is_object() {
            return Err(lacks(
                "a task, and the agent answers with messages",
                Intent::COMPLETE,
            ));
        }
        let task = reply.get_mut("task").map(Value::take).unwrap_or_default();
        let at = match (text(&task, "id"), state_of(&task)) {
            ("", _) => "task.id",
            (_, now)
                if !state::is_at_rest(now) && !matches!(now, state::SUBMITTED | state::WORKING) =>
            {
                "task.status.state"
            }
            _ => return Ok(task),
        };
        let failure = Failure::new(at, "a task with an ID and a state", record.describe());
        self.set_up(record, Err(failure.shown_by(&record.exchange).into()))
    }

    /// Sends, and waits until the task is finished or interrupted.
    pub async fn send_and_settle(&self, intent: Intent, params: Value) -> Result<Value, Halt> {
        let record = self.send(intent, params).await?;
        self.settle(self.task_in(&record, intent)?).await
    }

    pub async fn settle(&self, task: Value) -> Result<Value, Halt> {
        let task = self.poll(task, self.timeout(), state::is_at_rest).await?;
        if state::is_at_rest(state_of(&task)) {
            return Ok(task);
        }
        Err(Halt::NotTestable(format!(
            "a task was still running after {} s; raise --timeout",
            self.timeout().as_secs_f64()
        )))
    }

    /// Reads the task until its state is as wanted or the time is up, and gives it as last read.
    pub async fn poll(
        &self,
        mut task: Value,
        patience: Duration,
        wanted: fn(&str) -> bool,
    ) -> Result<Value, Halt> {
        const LONGEST_PAUSE: Duration = Duration::from_millis(500);
        let (id, deadline) = (text(&task, "id").to_owned(), Instant::now() + patience);
        let mut pause = Duration::ZERO;
        while !wanted(state_of(&task)) {
            tokio::time::sleep(pause).await;
            let last_look = Instant::now() >= deadline;
            (task, _) = self.read_task(&id).await?;
            if last_look {
                break;
            }
            pause = (pause * 2).clamp(Duration::from_millis(50), LONGEST_PAUSE);
        }
        Ok(task)
    }

    /// Cancels a live task, and gives it once it is finished. An agent may refuse (§3.1.5).
    pub async fn cancel(&self, task: &Value) -> Result<Value, Halt> {
        let record = self
            .call(Call::new(
                Operation::CancelTask,
                json!({ "id": task["id"] }),
            ))
            .await?;
        let refused = || {
            Halt::NotTestable("it needs a canceled task, and the agent did not cancel one".into())
        };
        if record.is_error(ErrorKind::TaskNotCancelable)
            || record.is_error(ErrorKind::UnsupportedOperation)
        {
            return Err(refused());
        }
        self.set_up(&record, self.expect_ok(&record))?;
        // What is stored counts, and a reply that differs from it fails CORE-CANCEL-001.
        let stored = self
            .poll(task.clone(), self.campaign().grace(), state::is_terminal)
            .await?;
        if state::is_terminal(state_of(&stored)) {
            Ok(stored)
        } else {
            Err(refused())
        }
    }

    /// Brings a live task to its end: by a reply if it waits for one, else by cancelling.
    pub async fn finish_task(&self, task: &Value) -> Result<Value, Halt> {
        if state::is_interrupted(state_of(task)) {
            let after = self.send_and_settle(Intent::CHUNKS, to_task(task)).await?;
            if after["id"] == task["id"] && state::is_terminal(state_of(&after)) {
                return Ok(after);
            }
        }
        self.cancel(task).await
    }
}
