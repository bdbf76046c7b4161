//! What an attempt saw that bears on more than its own trial. A session writes it, and the run
//! decides whether to keep it.

use std::{
    mem,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
};

use crate::{
    a2a::judge::Findings,
    engine::{Failure, lock},
};

pub enum Fact {
    /// What the watchers made of an exchange.
    Watched(Findings),
    /// A failure under this requirement kept the trial from running. It must be reported.
    Blocker(&'static str, Failure),
    /// A send of the user's got an answer: a result, an error, or one that cannot be read.
    SendAnswered(SendResult),
    TaskCompleted,
    /// A task that was asked to complete did not: its state, and the agent's words.
    TaskStopped(String),
    /// Timing kept shared work from its result, whatever the attempt then did without it.
    Delayed,
    /// A send got no usable answer, for this reason.
    SendLost(String),
    /// The task with this ID was made, or seen in a new state.
    TaskChanged(String),
    /// No stream gets through before its end.
    StreamsBuffered,
}

#[derive(Clone, PartialEq, Eq)]
pub enum SendResult {
    Accepted,
    /// With what the agent said.
    Refused(String),
    Unreadable,
}

pub struct Observation {
    /// The label of the interface.
    pub interface: String,
    pub fact: Fact,
    /// The making of a shared fixture is in the journal of each attempt that uses it, and counts once.
    taken: AtomicBool,
}

/// Clones write to the same journal.
#[derive(Clone, Default)]
pub struct Journal(Arc<Mutex<Vec<Arc<Observation>>>>);

impl Journal {
    pub fn add(&self, interface: &str, fact: Fact) {
        lock(&self.0).push(Arc::new(Observation {
            interface: interface.to_owned(),
            fact,
            taken: AtomicBool::new(false),
        }));
    }

    pub(super) fn shows_delay(&self) -> bool {
        let observations = lock(&self.0);
        observations
            .iter()
            .any(|it| matches!(it.fact, Fact::Delayed))
    }

    /// The IDs of the tasks that changed last, the latest first.
    pub(super) fn changed_tasks(&self) -> Vec<String> {
        let observations = lock(&self.0);
        let ids = observations.iter().filter_map(|it| match &it.fact {
            Fact::TaskChanged(id) => Some(id.clone()),
            _ => None,
        });
        ids.collect()
    }

    pub(super) fn len(&self) -> usize {
        lock(&self.0).len()
    }

    pub(super) fn since(&self, start: usize) -> Vec<Arc<Observation>> {
        lock(&self.0).iter().skip(start).cloned().collect()
    }

    pub(super) fn extend(&self, observations: Vec<Arc<Observation>>) {
        lock(&self.0).extend(observations);
    }

    /// Empties the journal, and gives what no other journal has given yet.
    pub fn take(&self) -> impl Iterator<Item = Arc<Observation>> + use<> {
        let all = mem::take(&mut *lock(&self.0)).into_iter();
        all.filter(|observation| !observation.taken.swap(true, Ordering::Relaxed))
    }
}
