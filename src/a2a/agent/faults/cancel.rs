//! Faults of CancelTask (§3.1.5, §3.3.1). Listed in `faults::ALL`.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::made_up_task;
use crate::a2a::{
    agent::{
        call::{Answer, Call, Error, Reply},
        catalog::{Fault, fault},
        json::{items, new_id, set, state_of, text},
        setup::{Memory, Setup},
        tools::*,
        wire::Operations,
    },
    model::{
        ErrorKind::{self, *},
        Operation::*,
        state,
    },
};

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    fault("CORE-CANCEL-001", "cancel-not-stored", "A cancel is reported, and the stored task stays as it was", |agent| agent.around(CANCEL, pretend)),
    fault("CORE-CANCEL-001", "cancel-of-waiting-task-not-stored", "The same, for a task that waits for input", |agent| {
        agent.around(CANCEL, |call, next| async move {
            if state::is_interrupted(state_of(&next.task(&call).await?)) {
                return pretend(call, next).await;
            }
            next.run(call).await
        });
    }),
    fault("CORE-CANCEL-001", "cancel-crashes", "Cancelling a live task gives an internal error", |agent| {
        refuse_in(agent, Internal, |state| !state::is_terminal(state));
    }),
    fault("CORE-CANCEL-001", "cancel-returns-other-task", "A cancel answers with a new task in the canceled state", |agent| {
        agent.payloads(CANCEL, |_, task| *task = made_up_task(&new_id(), state::CANCELED));
    }),
    fault("CORE-CANCEL-002", "cancel-of-finished-task-succeeds", "Cancelling a finished task returns it unchanged", |agent| accept_in(agent, |_| true)),
    fault("CORE-CANCEL-002", "cancel-of-failed-task-succeeds", "The check for a finished task forgets the failed state", |agent| {
        accept_in(agent, |state| state == state::FAILED);
    }),
    fault("CORE-CANCEL-002", "cancel-of-rejected-task-succeeds", "The check for a finished task forgets the rejected state", |agent| {
        accept_in(agent, |state| state == state::REJECTED);
    }),
    fault("CORE-CANCEL-002", "cancel-of-finished-task-wrong-error", "Cancelling a finished task gives UnsupportedOperationError", |agent| {
        agent.recast(CANCEL, TaskNotCancelable, UnsupportedOperation);
    }),
    fault("DM-TASK-003", "cancel-overwrites-finished-task", "Cancelling a completed task makes it canceled", |agent| {
        agent.instead_of(CANCEL, TaskNotCancelable, |call, next| async move { Ok(Reply::One(as_canceled(next.task(&call).await?))) });
    }),
    fault("CORE-CANCEL-003", "cancel-of-unknown-task-succeeds", "Cancelling an unknown task reports it as canceled", |agent| {
        agent.instead_of(CANCEL, TaskNotFound, |call, _| async move { reply(&call, made_up_task(call.task_id(), state::CANCELED)) });
    }),
    fault("CORE-CANCEL-003", "cancel-of-unknown-task-wrong-error", "Cancelling an unknown task gives TaskNotCancelableError", |agent| {
        agent.recast(CANCEL, TaskNotFound, TaskNotCancelable);
    }),
    fault("CORE-CANCEL-004", "cancel-leaves-work-running", "A cancel sets the state, and the work goes on to overwrite it", |agent| {
        let canceled = Memory::<HashSet<String>>::default();
        let marked = canceled.clone();
        agent.each(EVERY, "Task", move |task| {
            if !state::is_terminal(state_of(task)) && marked.with(|marked| marked.contains(text(task, "/id"))) {
                *task = as_canceled(task.take());
            }
        });
        agent.around_with(&canceled, CANCEL, |canceled, call, next| async move {
            let task = next.task(&call).await?;
            if state::is_at_rest(state_of(&task)) {
                return next.run(call).await;
            }
            canceled.with(|canceled| canceled.insert(call.task_id().to_owned()));
            Ok(Reply::One(task))
        });
    }),
    fault("CORE-CANCEL-005", "second-cancel-crashes", "A second cancel gives an internal error", |agent| {
        refuse_in(agent, Internal, |state| state == state::CANCELED);
    }),
    fault("CORE-CANCEL-005", "second-cancel-unsupported", "A second cancel gives UnsupportedOperationError", |agent| {
        refuse_in(agent, UnsupportedOperation, |state| state == state::CANCELED);
    }),
    fault("CORE-CANCEL-006", "cancel-takes-whole-context", "A cancel ends every live task of the context", |agent| {
        agent.around(CANCEL, |call, next| async move {
            let task = next.value(call.clone()).await?;
            let siblings = next.value(call.then(ListTasks, json!({"contextId": task["contextId"]}))).await?;
            for sibling in items(&siblings, "/tasks") {
                let _ = next.run(call.on_task(CancelTask, text(sibling, "/id"))).await;
            }
            Ok(Reply::One(task))
        });
    }),
];

fn as_canceled(mut task: Value) -> Value {
    set(&mut task, "/status/state", state::CANCELED);
    task
}

async fn pretend(call: Call, next: Operations) -> Answer {
    let task = next.task(&call).await?;
    if state::is_terminal(state_of(&task)) {
        return next.run(call).await;
    }
    Ok(Reply::One(as_canceled(task)))
}

fn refuse_in(agent: &mut Setup, kind: ErrorKind, states: fn(&str) -> bool) {
    agent.around(CANCEL, move |call, next| async move {
        if states(state_of(&next.task(&call).await?)) {
            return Err(Error::new(kind, "the task has no running executor"));
        }
        next.run(call).await
    });
}

fn accept_in(agent: &mut Setup, states: fn(&str) -> bool) {
    agent.instead_of(CANCEL, TaskNotCancelable, move |call, next| async move {
        let task = next.task(&call).await?;
        if states(state_of(&task)) {
            return Ok(Reply::One(task));
        }
        next.run(call).await
    });
}
