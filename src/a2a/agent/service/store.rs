//! Tasks in memory, and the events that changing one sends to its streams and webhooks. Used by
//! each operation.

use std::{
    collections::{HashMap, VecDeque},
    sync::{Mutex, PoisonError},
};

use chrono::{DateTime, SecondsFormat, SubsecRound, Utc};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::{sync::mpsc, task::JoinSet};

use super::{admission::Caller, webhook::Webhook};
use crate::a2a::{
    agent::{
        call::{Error, Events},
        json::{self, new_id},
    },
    model::{ErrorKind, state},
};

/// Past this many, the oldest task is purged (§3.3.2). A run of the kit makes about a thousand.
const MAX_TASKS: usize = 50_000;

#[derive(Default)]
pub struct Store {
    tasks: HashMap<String, Task>,
    oldest_first: VecDeque<String>,
}

impl Store {
    pub fn insert(&mut self, task: Task) -> &mut Task {
        if self.tasks.len() == MAX_TASKS
            && let Some(oldest) = self.oldest_first.pop_front()
        {
            self.tasks.remove(&oldest);
        }
        self.oldest_first.push_back(task.id.clone());
        self.tasks.entry(task.id.clone()).or_insert(task)
    }

    /// Another caller's task is reported exactly as one that never existed (§13.1).
    pub fn find(&mut self, caller: Caller, id: &str) -> Result<&mut Task, Error> {
        let found = self.tasks.get_mut(id).filter(|task| task.owner == caller);
        found.ok_or_else(|| Error::no_task(id))
    }

    pub fn owned_by(&self, caller: Caller) -> impl Iterator<Item = &Task> {
        self.tasks.values().filter(move |task| task.owner == caller)
    }
}

/// When a status was set. The serial number orders changes within one millisecond.
#[derive(Clone, Copy)]
pub struct Stamp {
    pub serial: u64,
    pub time: DateTime<Utc>,
}

impl Stamp {
    /// Never earlier than the stamp before it, even if the system clock steps back.
    fn now() -> Self {
        static LAST: Mutex<Stamp> = Mutex::new(Stamp {
            serial: 0,
            time: DateTime::UNIX_EPOCH,
        });
        let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
        last.serial += 1;
        last.time = last.time.max(Utc::now().trunc_subsecs(3));
        *last
    }
}

pub struct Task {
    pub id: String,
    pub context_id: String,
    owner: Caller,
    pub state: &'static str,
    pub updated: Stamp,
    status_message: Option<Value>,
    artifacts: Vec<Value>,
    history: Vec<Value>,
    streams: Vec<mpsc::UnboundedSender<Value>>,
    pub webhooks: Vec<Webhook>,
    /// The behaviour that later turns continue.
    pub behavior: Option<String>,
    /// Counts the client's messages, so that the work of an earlier one can tell that it is stale.
    pub turn: u64,
    /// Aborts what it holds when dropped.
    pub work: JoinSet<()>,
}

impl Task {
    pub fn new(owner: Caller, context_id: String) -> Self {
        Self {
            id: new_id(),
            context_id,
            owner,
            state: state::SUBMITTED,
            updated: Stamp::now(),
            status_message: None,
            artifacts: Vec::new(),
            history: Vec::new(),
            streams: Vec::new(),
            webhooks: Vec::new(),
            behavior: None,
            turn: 0,
            work: JoinSet::new(),
        }
    }

    pub fn require_live(&self) -> Result<(), Error> {
        if !state::is_terminal(self.state) {
            return Ok(());
        }
        let why = format!("the task has ended, in {}; start a new one", self.state);
        Err(Error::new(ErrorKind::UnsupportedOperation, why))
    }

    /// The task as ProtoJSON, with at most so many of its latest messages.
    pub fn snapshot(&self, history_length: Option<usize>) -> Value {
        let mut task = self.summary(history_length);
        if !self.artifacts.is_empty() {
            task["artifacts"] = self.artifacts.clone().into();
        }
        task
    }

    /// A snapshot without the artifacts.
    pub fn summary(&self, history_length: Option<usize>) -> Value {
        let mut task =
            json!({"id": self.id, "contextId": self.context_id, "status": self.status()});
        let dropped = history_length.map_or(0, |kept| self.history.len().saturating_sub(kept));
        if dropped < self.history.len() {
            task["history"] = self.history[dropped..].into();
        }
        task
    }

    fn status(&self) -> Value {
        let timestamp = self
            .updated
            .time
            .to_rfc3339_opts(SecondsFormat::Millis, true);
        let mut status = json!({"state": self.state, "timestamp": timestamp});
        if let Some(message) = &self.status_message {
            status["message"] = message.clone();
        }
        status
    }

    /// The task as it is now, then every event until it ends.
    pub fn subscribe(&mut self, history_length: Option<usize>) -> Events {
        let first = json!({"task": self.snapshot(history_length)});
        let (sender, mut receiver) = mpsc::unbounded_channel();
        self.streams.retain(|stream| !stream.is_closed());
        self.streams.push(sender);
        let rest = stream::poll_fn(move |context| receiver.poll_recv(context));
        stream::iter([first]).chain(rest).boxed()
    }

    /// Adds a message to the history, tied to this task and its context.
    pub fn remember(&mut self, mut message: Value) -> Value {
        json::set(&mut message, "/taskId", self.id.as_str());
        json::set(&mut message, "/contextId", self.context_id.as_str());
        self.history.push(message.clone());
        message
    }

    pub fn set_status(&mut self, state: &'static str, says: Option<&str>) {
        self.status_message = says.map(|text| self.remember(agent_message(text)));
        self.state = state;
        self.updated = Stamp::now();
        self.publish("statusUpdate", json!({"status": self.status()}));
        if state::is_terminal(state) {
            self.streams.clear();
            self.work.abort_all();
        }
    }

    pub fn report_progress(&mut self, metadata: Value) {
        (self.state, self.status_message) = (state::WORKING, None);
        self.updated = Stamp::now();
        let update = json!({"status": self.status(), "metadata": metadata});
        self.publish("statusUpdate", update);
    }

    pub fn add_artifact(&mut self, artifact: Value, append: bool, last_chunk: bool) {
        let same_id = |each: &&mut Value| each["artifactId"] == artifact["artifactId"];
        match self.artifacts.iter_mut().find(same_id) {
            Some(earlier) if append => {
                for part in json::items(&artifact, "/parts") {
                    json::push(earlier, "/parts", part.clone());
                }
            }
            Some(earlier) => *earlier = artifact.clone(),
            None => self.artifacts.push(artifact.clone()),
        }
        let mut update = json!({"artifact": artifact});
        for (flag, on) in [("append", append), ("lastChunk", last_chunk)] {
            if on {
                update[flag] = true.into();
            }
        }
        self.publish("artifactUpdate", update);
    }

    fn publish(&mut self, kind: &str, mut update: Value) {
        update["taskId"] = self.id.as_str().into();
        update["contextId"] = self.context_id.as_str().into();
        let event = json!({kind: update});
        self.streams
            .retain(|stream| stream.send(event.clone()).is_ok());
        for webhook in &self.webhooks {
            webhook.notify(&event);
        }
    }
}

pub fn agent_message(text: &str) -> Value {
    json!({"messageId": new_id(), "role": "ROLE_AGENT", "parts": [{"text": text}]})
}
