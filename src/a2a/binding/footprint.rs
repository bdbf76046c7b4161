//! What a run has made in the agent: its tasks, their webhooks, and messages that got no answer.
//! All clients of a run share one. It tells the run's tasks from strangers', and clean-up works
//! from it.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    sync::{Mutex, MutexGuard},
};

use serde_json::Value;
use tokio::sync::watch;

use super::withhold::{Withholder, field, task_id};
use crate::{
    a2a::model::view::letters,
    engine::lock,
    net::{Identity, json, limits::Budget},
};

/// A shorter message ID, which a scenario made up, could be a stranger's too.
const DISTINCTIVE_ID: usize = 32;
/// Bounds on what is remembered of strangers' IDs, whatever an agent lists.
const MOST_STRANGERS: usize = 50_000;
const LONGEST_ID: usize = 256;

/// Who made something, and where. Clean-up calls in the same way.
#[derive(Clone, Debug, Default)]
pub struct Maker {
    /// The label of the interface.
    pub interface: String,
    pub identity: Identity,
}

#[derive(Clone, Debug, Default)]
pub struct OwnTask {
    pub maker: Maker,
    /// Not known to be finished.
    pub is_open: bool,
    /// The IDs of its webhook configurations that are not known to be gone.
    pub webhooks: BTreeSet<String>,
    /// It may have others, which only the agent can name.
    pub has_unnamed_webhooks: bool,
    /// One of them came in a send, whose answer does not name it.
    pub has_inline_webhook: bool,
}

impl OwnTask {
    /// Clean-up has nothing left to do for it.
    pub fn is_tidy(&self) -> bool {
        !self.is_open && !self.has_unnamed_webhooks && self.webhooks.is_empty()
    }
}

/// A message that may have started a task whose ID has not come.
#[derive(Clone, Debug)]
pub struct Unanswered {
    pub maker: Maker,
    pub begun: std::time::Instant,
    pub message_id: String,
    pub has_webhook: bool,
}

impl Unanswered {
    /// Whether a task's history could show that this message started it.
    pub fn is_traceable(&self) -> bool {
        self.message_id.len() >= DISTINCTIVE_ID
    }
}

#[derive(Default)]
pub struct Created {
    pub tasks: BTreeMap<String, OwnTask>,
    /// By the number of the send.
    pub unanswered: BTreeMap<usize, Unanswered>,
    sends: usize,
    /// Tasks that the agent showed before, or without, any send of the run's naming them.
    seen: HashSet<String>,
}

#[derive(Default)]
pub struct Footprint {
    made: Mutex<Created>,
    /// Each write that awaits its answer holds a receiver.
    writes: watch::Sender<()>,
}

impl Footprint {
    /// The body of a webhook call, less the content of any stranger's task.
    pub fn screened(&self, body: String) -> String {
        // The call may come before the answer that names its task.
        let mut made = self.made();
        if made.unanswered.values().any(|send| send.has_webhook) {
            return body;
        }
        let Ok(Ok(mut document)) = json::parse(&body, &mut Budget::default().allowance()) else {
            return body;
        };
        let mut withholder = Withholder::new(|task: &Value| made.claims(task));
        withholder.among(&mut document, |_| false);
        if withholder.has_withheld {
            document.to_string()
        } else {
            body
        }
    }

    pub fn made(&self) -> MutexGuard<'_, Created> {
        lock(&self.made)
    }

    pub(super) fn begin_write(&self) -> watch::Receiver<()> {
        self.writes.subscribe()
    }

    /// Waits until no write is on its way, so that none takes effect after clean-up.
    pub async fn writes_ended(&self) {
        self.writes.closed().await;
    }
}

impl Created {
    pub(super) fn begin_send(&mut self, send: Unanswered) -> usize {
        self.sends += 1;
        self.unanswered.insert(self.sends, send);
        self.sends
    }

    pub(super) fn adopt(&mut self, id: &str, send: &Unanswered) -> &mut OwnTask {
        let task = self.tasks.entry(id.to_owned()).or_insert_with(|| OwnTask {
            maker: send.maker.clone(),
            ..OwnTask::default()
        });
        task.has_unnamed_webhooks |= send.has_webhook;
        task.has_inline_webhook |= send.has_webhook;
        task
    }

    /// Whether this task, or this part of one, is the run's. A task is, too, if its first message
    /// is one that awaits its answer.
    pub(super) fn claims(&mut self, holder: &Value) -> bool {
        let id = task_id(holder);
        let first = field(&holder["history"][0], "messageid");
        let mut sends = self.unanswered.iter();
        let started_by = sends.find(|(_, send)| send.is_traceable() && *first == *send.message_id);
        if let Some((&number, _)) = started_by.filter(|_| !id.is_empty())
            && let Some(send) = self.unanswered.remove(&number)
        {
            self.adopt(id, &send).is_open = true;
        }
        if let Some(task) = self.tasks.get_mut(id) {
            task.is_open &= !is_finished(holder);
            return true;
        }
        if (1..=LONGEST_ID).contains(&id.len()) && self.seen.len() < MOST_STRANGERS {
            self.seen.insert(id.to_owned());
        }
        false
    }

    /// The tasks that the agent has shown, and the run did not make.
    pub(super) fn strangers(&self) -> impl Iterator<Item = &String> {
        self.seen.iter().filter(|id| !self.tasks.contains_key(*id))
    }
}

/// Whether a task or a status update is in a terminal state, in any version's spelling.
pub fn is_finished(holder: &Value) -> bool {
    let state = letters(holder["status"]["state"].as_str().unwrap_or_default());
    let ends = ["completed", "failed", "canceled", "cancelled", "rejected"];
    ends.contains(&state.trim_start_matches("taskstate"))
}
