//! How each state is reached.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{
    Given, Intent,
    sending::{lacks, to_task},
};
use crate::{
    a2a::{
        model::{
            Operation, state,
            view::{list, state_of, text},
        },
        trial::Trial,
    },
    engine::Halt,
};

/// Work that is still going on after this long is not an agent that finishes at once.
const A_MOMENT: Duration = Duration::from_millis(300);

impl Trial {
    pub(super) async fn make(
        &self,
        given: Given,
        params: Value,
        probing: bool,
    ) -> Result<Value, Halt> {
        match given {
            Given::Task | Given::SharedTask => self.send_and_settle(Intent::COMPLETE, params).await,
            Given::FinishedTask => {
                let task = self.given(Given::Task, params).await?;
                if state::is_terminal(state_of(&task)) {
                    Ok(task)
                } else {
                    self.finish_task(&task).await
                }
            }
            Given::CompletedTask => self.reach(Intent::COMPLETE, state::COMPLETED, params).await,
            Given::FailedTask => self.reach(Intent::FAIL, state::FAILED, params).await,
            Given::RejectedTask => self.reach(Intent::REJECT, state::REJECTED, params).await,
            Given::WaitingTask => {
                self.reach(Intent::INPUT_REQUIRED, state::INPUT_REQUIRED, params)
                    .await
            }
            Given::AuthTask => {
                self.reach(Intent::AUTH_REQUIRED, state::AUTH_REQUIRED, params)
                    .await
            }
            Given::CanceledTask => {
                let task = self
                    .cancel(&self.given(Given::LiveTask, params).await?)
                    .await?;
                in_state(task, state::CANCELED, Intent::HOLD)
            }
            Given::WorkingTask => self.working(params, probing).await,
            Given::SlowTask => self.slow(params, probing).await,
            Given::RunningTask => {
                self.first_of(Given::WorkingTask, Given::SlowTask, params)
                    .await
            }
            Given::LiveTask => {
                self.first_of(Given::WaitingTask, Given::RunningTask, params)
                    .await
            }
            Given::TaskWithArtifact => {
                let task = self.send_and_settle(Intent::ARTIFACT, params).await?;
                if list(&task, "artifacts").is_empty() {
                    return Err(lacks("a task with an artifact", Intent::ARTIFACT));
                }
                Ok(task)
            }
            Given::TaskWithHistory => self.conversation(params).await,
        }
    }

    async fn reach(&self, intent: Intent, wanted: &str, params: Value) -> Result<Value, Halt> {
        // If no send works, the plainest one is the one to report.
        let (plain, task) = tokio::join!(
            self.require(Given::Task),
            self.send_and_settle(intent, params)
        );
        in_state(
            task.map_err(|halt| plain.err().unwrap_or(halt))?,
            wanted,
            intent,
        )
    }

    /// The preferred state if the agent has it, else the other. The reason given is the first one's.
    async fn first_of(&self, preferred: Given, other: Given, params: Value) -> Result<Value, Halt> {
        match self.given(preferred, params.clone()).await {
            Err(Halt::NotTestable(reason)) => self
                .given(other, params)
                .await
                .map_err(|_| Halt::NotTestable(reason)),
            made => made,
        }
    }

    /// Sends without waiting for the work, and gives the task if it is running.
    async fn start(&self, intent: Intent, mut params: Value) -> Result<Value, Halt> {
        let none = || lacks("a task that is still working", intent);
        params["configuration"]["returnImmediately"] = true.into();
        let mut call = self
            .open(self.message(Operation::SendMessage, intent, params))
            .await?;
        // An agent that waits all the same would never answer this.
        if !call.read_while_due(|_| false).await? {
            // It gets as long again as it takes over a whole ordinary task.
            self.send(Intent::COMPLETE, json!({})).await?;
            if !call.read_while_due(|_| false).await? {
                return Err(Halt::NotTestable("it needs a send that returns before its work is done; see CORE-EXECUTION-MODE-002".into()));
            }
        }
        let task = self.task_in(&*call.finish()?, intent)?;
        self.holds_running(text(&task, "id"));
        if state::is_at_rest(state_of(&task)) {
            Err(none())
        } else {
            Ok(task)
        }
    }

    async fn working(&self, params: Value, probing: bool) -> Result<Value, Halt> {
        let task = self.start(Intent::HOLD, params).await?;
        if probing {
            // Work that outlasts a later, ordinary task is being held, not merely slow.
            let later = self.send(Intent::COMPLETE, json!({}));
            tokio::join!(later, tokio::time::sleep(A_MOMENT)).0?;
            self.read_task(text(&task, "id")).await?;
            return self.still_running(&task, Intent::HOLD).await;
        }
        // Lets the work begin, so that trials meet a steady state and not the race to reach it.
        let task = self
            .poll(task, A_MOMENT, |now| now != state::SUBMITTED)
            .await?;
        running(task, Intent::HOLD)
    }

    async fn slow(&self, params: Value, probing: bool) -> Result<Value, Halt> {
        // An agent that holds a task on request has the pause too, and timing it under load would mislead.
        if probing && self.require(Given::WorkingTask).await.is_err() {
            let began = Instant::now();
            let sample = self.start(Intent::LONG_RUNNING, json!({})).await?;
            tokio::time::sleep(A_MOMENT.max(began.elapsed())).await;
            self.still_running(&sample, Intent::LONG_RUNNING).await?;
        }
        self.start(Intent::LONG_RUNNING, params).await
    }

    async fn still_running(&self, task: &Value, intent: Intent) -> Result<Value, Halt> {
        running(self.read_task(text(task, "id")).await?.0, intent)
    }

    async fn conversation(&self, params: Value) -> Result<Value, Halt> {
        let Ok(mut task) = self.given(Given::WaitingTask, params.clone()).await else {
            return self.given(Given::SharedTask, params).await;
        };
        for turn in ["second turn", "third turn"] {
            let mut params = to_task(&task);
            params["message"]["parts"] = json!([{ "text": turn }]);
            let record = self.send(Intent::INPUT_REQUIRED, params).await?;
            match self.task_in(&record, Intent::INPUT_REQUIRED) {
                Ok(after) if after["id"] == task["id"] => task = self.settle(after).await?,
                _ => break,
            }
            if state_of(&task) != state::INPUT_REQUIRED {
                break;
            }
        }
        Ok(task)
    }
}

fn in_state(task: Value, wanted: &str, intent: Intent) -> Result<Value, Halt> {
    if state_of(&task) == wanted {
        Ok(task)
    } else {
        Err(lacks(&format!("a task in {wanted}"), intent))
    }
}

fn running(task: Value, intent: Intent) -> Result<Value, Halt> {
    if state::is_at_rest(state_of(&task)) {
        Err(lacks("a task that is still working", intent))
    } else {
        Ok(task)
    }
}
