//! What is known of each task that the run made: for the rules that span calls.
//! Each interface has one, which its sessions feed.

use std::{collections::HashMap, time::Instant};

use serde_json::Value;

use super::findings::Findings;
use crate::{
    a2a::{
        binding::Record,
        model::{
            Operation,
            lifecycle::{Lifecycle, Transition},
            state,
            view::{last_state, list, member, payload, state_of, text},
        },
    },
    engine::Failure,
};

#[derive(Clone, Debug, Default)]
pub struct KnownTask {
    pub context: String,
    pub lifecycle: Lifecycle,
    /// The replies and cancels sent to it whose effect is not known. Any of them may have ended it.
    pub calls_in_doubt: usize,
    /// When we had read that the task was finished.
    finished: Option<Instant>,
    /// Its trial is over. What clean-up then does to it, racing with its work, is not judged.
    retired: bool,
}

impl KnownTask {
    /// It waits for the client, so it cannot have ended and been purged.
    pub fn is_surely_waiting(&self) -> bool {
        state::is_interrupted(self.lifecycle.state()) && self.calls_in_doubt == 0
    }
}

/// The task that a call can move on: that of a reply, or of a cancel.
pub fn task_moved_by(operation: Operation, params: &Value) -> Option<&str> {
    let id = match operation {
        Operation::CancelTask => text(params, "id"),
        _ => text(&params["message"], "taskId"),
    };
    (!id.is_empty()).then_some(id)
}

/// Whether such a call was refused, or waited until its task was interrupted again.
pub fn leaves_task_waiting(record: &Record) -> bool {
    let has_waited = match record.operation {
        // The first event may show the task as the reply found it.
        Some(Operation::SendStreamingMessage) => record.payloads.len() > 1,
        _ => record.is_blocking_send(),
    };
    match last_state(&record.payloads) {
        Some(now) => has_waited && state::is_interrupted(now),
        None => record.is_refused(),
    }
}

/// The tasks of one interface, by ID.
#[derive(Default)]
pub struct KnownTasks(pub HashMap<String, KnownTask>);

impl KnownTasks {
    /// Notes the task of a send's reply or event.
    pub fn adopt(&mut self, reply: &Value) {
        let Some((kind @ ("task" | "statusUpdate"), content)) = payload(reply) else {
            return;
        };
        let id = text(content, if kind == "task" { "id" } else { "taskId" });
        if !id.is_empty() {
            self.0.entry(id.to_owned()).or_default();
        }
    }

    pub fn retire(&mut self, id: &str) {
        if let Some(known) = self.0.get_mut(id) {
            known.retired = true;
        }
    }

    /// `sent` is when the request left: only what we knew by then can contradict its answer.
    pub fn observe(&mut self, record: &Record, sent: Instant, findings: &mut Findings) {
        let Some(operation) = record.operation else {
            return;
        };
        for (index, reply) in record.payloads.iter().enumerate() {
            match operation {
                Operation::GetTask | Operation::CancelTask => {
                    self.see(text(reply, "id"), reply, "", sent, findings)
                }
                Operation::ListTasks => {
                    for (index, task) in list(reply, "tasks").iter().enumerate() {
                        let (id, at) = (text(task, "id"), format!("tasks[{index}]"));
                        // A listing may lag, and CORE-LIST-016 judges whether it catches up.
                        if state::is_terminal(state_of(task)) {
                            self.see(id, task, &at, sent, findings);
                        } else {
                            self.see_context(id, task, &at, findings);
                        }
                    }
                }
                _ => {
                    let Some((kind @ ("task" | "statusUpdate"), content)) = payload(reply) else {
                        continue;
                    };
                    let at = if operation.streams() {
                        format!("events[{index}].{kind}")
                    } else {
                        kind.to_owned()
                    };
                    let id = text(content, if kind == "task" { "id" } else { "taskId" });
                    self.see(id, content, &at, sent, findings);
                }
            }
        }
    }

    fn watched(&mut self, id: &str) -> Option<&mut KnownTask> {
        self.0.get_mut(id).filter(|known| !known.retired)
    }

    fn see_context(&mut self, id: &str, holder: &Value, at: &str, findings: &mut Findings) {
        let Some(known) = self.watched(id) else {
            return;
        };
        let context = text(holder, "contextId");
        // The contexts of update events are the stream watcher's.
        if !context.is_empty() && holder.get("id").is_some() {
            if known.context.is_empty() {
                known.context = context.to_owned();
            } else {
                findings.check("DM-TASK-004", known.context == context, || {
                    Failure::new(
                        member(at, "contextId"),
                        format!("{:?}, as before", known.context),
                        format!("{context:?}"),
                    )
                });
            }
        }
    }

    fn see(&mut self, id: &str, holder: &Value, at: &str, sent: Instant, findings: &mut Findings) {
        self.see_context(id, holder, at, findings);
        let Some(known) = self.watched(id) else {
            return;
        };
        let now = state_of(holder);
        let transition = known.lifecycle.enter(now);
        match known.finished {
            Some(read_at) if state::is_known(now) && read_at <= sent => {
                findings.check("DM-TASK-003", transition != Transition::AfterEnd, || {
                    let expected =
                        format!("{}, which task {id} had reached", known.lifecycle.state());
                    Failure::new(member(at, "status.state"), expected, now)
                })
            }
            Some(_) => {}
            None => known.finished = known.lifecycle.is_finished().then(Instant::now),
        }
    }
}
