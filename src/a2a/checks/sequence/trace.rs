//! All that a sequence saw, with the order in which it saw it. The player writes it, and the
//! invariants read it.

use std::{collections::BTreeMap, sync::Arc};

use serde_json::Value;

use super::Mistake;
use crate::{
    a2a::{
        binding::Record,
        fixtures::Webhook,
        judge::Findings,
        model::{
            Operation, state,
            view::{list, member, state_of, text},
        },
    },
    engine::Failure,
};

#[derive(Default)]
pub struct Trace {
    pub tasks: Vec<Task>,
    /// In the order of their answers.
    pub calls: Vec<TracedCall>,
    pub webhooks: Vec<TracedWebhook>,
    /// The agent acts out behaviours, so it is known to stream all that it makes.
    pub is_scripted: bool,
    /// A step was not played as it is written, for want of its task, operation or interface.
    pub has_gaps: bool,
}

pub struct Task {
    pub name: String,
    pub id: String,
    pub context_id: String,
    /// It was asked to work until it is canceled, and has not been.
    pub is_held: bool,
}

pub struct TracedWebhook {
    pub webhook: Webhook,
    /// What the agent calls its configuration, until a step deletes it.
    pub id: Option<String>,
}

/// What a call was for, and when it was made. Times only count the player's moves.
#[derive(Clone, Default)]
pub struct CallInfo {
    /// Indexes of the player's sessions, the trace's tasks and its webhooks.
    pub interface: usize,
    pub task: Option<usize>,
    pub webhook: Option<usize>,
    /// Pages of one listing have the same number.
    pub walk: Option<usize>,
    /// For a message that names no task: the step's names for the task and its context.
    pub starts: Option<(String, u8)>,
    pub mistake: Option<Mistake>,
    pub is_held: bool,
    /// As the step asks. The record has what was sent, which differs if the agent refuses to block.
    pub returns_immediately: bool,
    /// The behaviour that it asks for may end in an error.
    pub may_fail: bool,
    pub sent: usize,
    /// When the answer, or a stream's first event, had been read.
    pub answered: usize,
    /// The kit waited for more of it after its task had ended.
    pub was_awaited: bool,
    pub repeat: Repeat,
}

/// A call that gets an internal error is made again, since the cause may pass (§3.3.2).
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Repeat {
    #[default]
    None,
    /// It got an internal error, and a repeat did not.
    Recovered,
    /// It is that repeat. The call before it may have taken effect all the same.
    Recovery,
}

pub struct TracedCall {
    pub info: CallInfo,
    pub record: Arc<Record>,
}

impl TracedCall {
    pub fn is(&self, operation: Operation) -> bool {
        self.record.operation == Some(operation)
    }

    pub fn sends_message(&self) -> bool {
        self.record.operation.is_some_and(Operation::sends_message)
    }

    pub fn streams(&self) -> bool {
        self.record.operation.is_some_and(Operation::streams)
    }

    pub fn is_served(&self) -> bool {
        !self.record.payloads.is_empty()
    }

    pub fn is_refused(&self) -> bool {
        self.record.is_refused()
    }

    /// It got only an internal error. Where errors have no set form, a refusal may look like one.
    pub fn has_crashed(&self) -> bool {
        let record = &self.record;
        !self.is_served() && record.is_system_error() && record.dialect.rules.has_error_details
    }

    /// Its first event is a task of the agent's own, and none that a codec has made of an update.
    pub fn opens_with_task(&self) -> bool {
        let first = self.record.as_written().first();
        first.is_some_and(|it| it["task"].is_object() || it["kind"] == "task")
    }

    pub fn message_id(&self) -> &str {
        text(&self.record.params["message"], "messageId")
    }
}

/// A whole task in an answer.
pub struct Snapshot<'a> {
    pub call: &'a TracedCall,
    pub task: &'a Value,
    at: String,
}

impl Snapshot<'_> {
    pub fn state(&self) -> &str {
        state_of(self.task)
    }

    /// In words.
    pub fn status(&self) -> String {
        match text(&self.task["status"], "timestamp") {
            "" => self.state().to_owned(),
            time => format!("{} since {time}", self.state()),
        }
    }

    /// The path of one of the task's members in the answer.
    pub fn at(&self, name: &str) -> String {
        member(&self.at, name)
    }

    /// A listing may lag, and a stream may be ahead of the store. Other answers are current.
    pub fn is_current(&self) -> bool {
        !self.call.streams() && !self.call.is(Operation::ListTasks)
    }

    pub fn has_artifact(&self, id: &str) -> bool {
        let mut artifacts = list(self.task, "artifacts").iter();
        artifacts.any(|it| text(it, "artifactId") == id)
    }
}

impl Trace {
    pub fn calls_on(&self, task: usize) -> impl DoubleEndedIterator<Item = &TracedCall> + Clone {
        let calls = self.calls.iter();
        calls.filter(move |call| call.info.task == Some(task))
    }

    /// Every answer that has this task, a stream's opening one included.
    pub fn snapshots(&self, task: usize) -> Vec<Snapshot<'_>> {
        let mut snapshots = Vec::new();
        for call in &self.calls {
            let Some(first) = call.record.payloads.first() else {
                continue;
            };
            let places = match call.record.operation {
                Some(Operation::GetTask | Operation::CancelTask) => vec![(String::new(), first)],
                Some(Operation::SendMessage) => vec![("task".into(), &first["task"])],
                Some(Operation::ListTasks) => (list(first, "tasks").iter().enumerate())
                    .map(|(index, task)| (format!("tasks[{index}]"), task))
                    .collect(),
                _ => vec![("events[0].task".into(), &first["task"])],
            };
            let own = places.into_iter().filter(|(_, it)| {
                text(it, "id") == self.tasks[task].id && state::is_known(state_of(it))
            });
            snapshots.extend(own.map(|(at, task)| Snapshot { call, task, at }));
        }
        snapshots
    }

    /// The task as GetTask last gave it. None if the agent has purged it.
    pub fn stored(&self, task: usize) -> Option<Snapshot<'_>> {
        let last = self.calls_on(task).rfind(|it| it.is(Operation::GetTask))?;
        let mut snapshots = self.snapshots(task).into_iter();
        snapshots.find(|it| std::ptr::eq(it.call, last))
    }

    /// The task as last seen before one time and as first read after another, if it was at rest
    /// and no call was accepted in between that could move it on.
    pub fn around(&self, task: usize, (from, to): (usize, usize)) -> Option<[Snapshot<'_>; 2]> {
        let current = || {
            self.snapshots(task)
                .into_iter()
                .filter(Snapshot::is_current)
        };
        let before = current().rfind(|it| it.call.info.answered < from)?;
        let after =
            current().find(|it| it.call.info.sent > to && it.call.is(Operation::GetTask))?;
        let is_touched = self.calls_on(task).any(|it| {
            let has_returned = it.record.is_blocking_send()
                && it.is_served()
                && (it.info.answered < before.call.info.sent || std::ptr::eq(it, before.call));
            (it.sends_message() || it.is(Operation::CancelTask))
                && (!it.is_refused() || it.info.may_fail || it.info.repeat != Repeat::None)
                && !has_returned
                && it.info.sent < after.call.info.answered
        });
        let is_at_rest = state::is_terminal(before.state())
            || (state::is_interrupted(before.state()) && !is_touched);
        is_at_rest.then_some([before, after])
    }

    /// Whether an answer shows that the task was still live after this time.
    pub fn is_live_after(&self, task: usize, time: usize) -> bool {
        self.snapshots(task).iter().any(|it| {
            it.call.is(Operation::GetTask)
                && it.call.info.sent > time
                && !state::is_terminal(it.state())
        })
    }
}

/// What the invariants found, by the interface that showed it.
#[derive(Default)]
pub struct InvariantFindings(pub BTreeMap<usize, Findings>);

impl InvariantFindings {
    /// Notes that this call put a requirement to the test, and how it failed if it did.
    pub fn judge(
        &mut self,
        call: &TracedCall,
        requirement: &'static str,
        failure: Option<Failure>,
    ) {
        // `explore` has a trial only for those that are listed.
        #[cfg(feature = "self-test")]
        assert!(super::INVARIANTS.contains(&requirement), "{requirement}");
        let findings = self.0.entry(call.info.interface).or_default();
        findings.saw(requirement);
        if let Some(mut failure) = failure {
            let exchange = &call.record.exchange;
            failure.exchange.get_or_insert_with(|| Arc::clone(exchange));
            findings.violate(requirement, failure);
        }
    }
}
