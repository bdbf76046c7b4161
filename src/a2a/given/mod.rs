//! Bringing an agent into the state that a scenario needs, with whatever the agent does.
//!
//! Nothing rests on an agent's having a behaviour: we ask for it and look at the state that
//! results. The first attempt at a state is the probe, and a state that could not be reached is
//! not tried again on that interface.

mod intent;
mod recipes;
mod scripted;
mod sending;

use futures_util::{FutureExt, future::BoxFuture};
pub use intent::{Intent, Prompts, fill_message_id};
pub use sending::to_task;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::{trial::Trial, webhook::Reach};
use crate::engine::Halt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Given {
    /// Finished or interrupted, whichever the agent does.
    Task,
    /// The same, but one for all trials, which only read it.
    SharedTask,
    FinishedTask,
    CompletedTask,
    FailedTask,
    RejectedTask,
    CanceledTask,
    WaitingTask,
    AuthTask,
    /// At work until canceled.
    WorkingTask,
    /// At work for a while, then finished by itself.
    SlowTask,
    /// Working or slow.
    RunningTask,
    /// Waiting or running.
    LiveTask,
    /// Shared.
    TaskWithArtifact,
    /// Shared, with as many turns as the agent allows, up to three.
    TaskWithHistory,
}

const STATES: [(&str, Given); 15] = [
    ("task", Given::Task),
    ("shared-task", Given::SharedTask),
    ("finished-task", Given::FinishedTask),
    ("completed-task", Given::CompletedTask),
    ("failed-task", Given::FailedTask),
    ("rejected-task", Given::RejectedTask),
    ("canceled-task", Given::CanceledTask),
    ("waiting-task", Given::WaitingTask),
    ("auth-task", Given::AuthTask),
    ("working-task", Given::WorkingTask),
    ("slow-task", Given::SlowTask),
    ("running-task", Given::RunningTask),
    ("live-task", Given::LiveTask),
    ("task-with-artifact", Given::TaskWithArtifact),
    ("task-with-history", Given::TaskWithHistory),
];

impl Given {
    pub const NAMES: &[&str] = &{
        let mut names = [""; STATES.len()];
        let mut index = 0;
        while index < names.len() {
            names[index] = STATES[index].0;
            index += 1;
        }
        names
    };

    pub fn from_name(name: &str) -> Option<Self> {
        STATES
            .iter()
            .find(|(known, _)| *known == name)
            .map(|(_, given)| *given)
    }

    fn is_shared(self) -> bool {
        matches!(
            self,
            Self::SharedTask | Self::TaskWithArtifact | Self::TaskWithHistory
        )
    }
}

type Probe<T> = OnceCell<Result<T, Halt>>;

/// What the probes of one interface found.
#[derive(Default)]
pub struct Abilities {
    /// The first task made in each state.
    states: [Probe<Value>; STATES.len()],
    behaviors: [Probe<()>; Intent::NAMES.len()],
    /// Several tasks in one context, which the listing checks only read.
    pub shelf: Probe<Vec<Value>>,
    /// A task that was finished clearly later than it was made, which checks only read.
    pub updated: Probe<Value>,
    pub webhook: Probe<Reach>,
    /// Whether the agent takes a message of plain text at all.
    pub text_taken: Probe<()>,
}

impl Trial {
    /// A task in this state. `params` are added to the send that makes it.
    pub fn given(&self, given: Given, params: Value) -> BoxFuture<'_, Result<Value, Halt>> {
        async move {
            let plain = params.as_object().is_none_or(serde_json::Map::is_empty);
            let (first, own) = self.probe(given).await?;
            if plain && (own || given.is_shared()) {
                return Ok(first);
            }
            self.make(given, params, false).await
        }
        .boxed()
    }

    /// Halts unless the agent can be brought to this state.
    pub async fn require(&self, given: Given) -> Result<(), Halt> {
        self.probe(given).await.map(drop)
    }

    /// The first task made in this state, and whether this call made it.
    fn probe(&self, given: Given) -> BoxFuture<'_, Result<(Value, bool), Halt>> {
        async move {
            let mut own = false;
            let attempt = || {
                own = true;
                self.for_all_trials(self.make(given, json!({}), true))
            };
            let first = self.interface()?.abilities.states[given as usize]
                .get_or_init(attempt)
                .await;
            Ok((first.clone()?, own))
        }
        .boxed()
    }

    /// Runs work whose result other trials will share, so that a failure in it is nobody's but the send's.
    pub async fn for_all_trials<T>(
        &self,
        work: impl Future<Output = Result<T, Halt>>,
    ) -> Result<T, Halt> {
        work.await.map_err(|halt| match halt {
            Halt::Fail(failure) => self
                .explained(&failure)
                .unwrap_or_else(|| self.blocked("CORE-SEND-001", &failure)),
            other => other,
        })
    }

    pub async fn ask(&self, intent: Intent, params: &mut Value) -> Result<(), Halt> {
        self.interface()?;
        self.campaign().prompts.fill(intent, params);
        Ok(())
    }
}
