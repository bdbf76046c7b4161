//! The findings of a run: what the attempts that it kept saw on each interface. The watchers'
//! trials, and the trials named `set-up`, are read from them.

use std::{collections::BTreeMap, sync::Mutex};

use crate::{
    a2a::{
        judge::Watched,
        session::{Fact, Journal, SendResult},
    },
    engine::{Failure, lock},
};

#[derive(Default)]
pub struct RunFindings(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    /// They stay, because a webhook call can come after its attempt has ended.
    journals: Vec<Journal>,
    interfaces: BTreeMap<String, InterfaceFindings>,
}

#[derive(Default)]
pub struct InterfaceFindings {
    pub watched: Watched,
    /// Failures that kept other trials from running, by requirement. Each must be reported.
    pub blockers: BTreeMap<&'static str, Failure>,
    pub send_answered: bool,
    pub send_accepted: bool,
    /// What the agent said to the first send that it refused.
    pub send_refused: Option<String>,
    pub streams_buffered: bool,
    pub task_completed: bool,
    /// How the first task ended that was asked to complete and did not.
    pub task_stopped: Option<String>,
    /// Why the first send without a usable answer had none.
    pub send_lost: Option<String>,
}

impl RunFindings {
    pub fn keep(&self, journal: &Journal) {
        let mut kept = lock(&self.0);
        add(&mut kept.interfaces, journal);
        kept.journals.push(journal.clone());
    }

    /// The same for an attempt whose webhooks are closed, so that nothing of it need stay.
    pub fn keep_closed(&self, journal: &Journal) {
        add(&mut lock(&self.0).interfaces, journal);
    }

    /// Reads what was found on the interface with this label.
    pub fn on<T>(&self, label: &str, read: impl FnOnce(&InterfaceFindings) -> T) -> T {
        let kept = &mut *lock(&self.0);
        for journal in &kept.journals {
            add(&mut kept.interfaces, journal);
        }
        read(kept.interfaces.entry(label.to_owned()).or_default())
    }
}

fn add(interfaces: &mut BTreeMap<String, InterfaceFindings>, journal: &Journal) {
    for observation in journal.take() {
        let found = interfaces.entry(observation.interface.clone());
        found.or_default().add(&observation.fact);
    }
}

impl InterfaceFindings {
    fn add(&mut self, fact: &Fact) {
        match fact {
            Fact::Watched(findings) => self.watched.add(findings, None),
            Fact::Blocker(requirement, failure) => {
                let blocker = self.blockers.entry(requirement);
                blocker.or_insert_with(|| failure.clone());
            }
            Fact::SendAnswered(answer) => {
                self.send_answered = true;
                self.send_accepted |= *answer == SendResult::Accepted;
                if let SendResult::Refused(said) = answer {
                    self.send_refused.get_or_insert_with(|| said.clone());
                }
            }
            Fact::TaskCompleted => self.task_completed = true,
            Fact::TaskStopped(how) => drop(self.task_stopped.get_or_insert_with(|| how.clone())),
            Fact::StreamsBuffered => self.streams_buffered = true,
            Fact::Delayed | Fact::TaskChanged(_) => {}
            Fact::SendLost(cause) => drop(self.send_lost.get_or_insert_with(|| cause.clone())),
        }
    }
}
