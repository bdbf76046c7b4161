//! Answers, and silences, that say nothing for or against the requirement under test.

use std::{
    sync::atomic::Ordering,
    time::{Duration, Instant},
};

use serde_json::json;

use super::Trial;
use crate::net::lock;
use crate::{
    a2a::{
        binding::{Call, Ending, Record},
        given::Intent,
        interface::unknown_task,
        model::{
            ErrorKind, Operation, state,
            view::{list, reaches_terminal, state_of, text},
        },
    },
    engine::{Failure, Halt},
    net::{Identity, NetErrorKind},
};

impl Trial {
    pub(super) fn lacks_credentials(&self) -> Halt {
        let given = self.target().has_identity(Identity::Primary);
        Halt::NotTestable(format!(
            "the agent refused the call for {}. {}",
            if given {
                "the credentials given, or their scope"
            } else {
                "its credentials"
            },
            self.target().credentials_help()
        ))
    }

    /// What can be told from the record alone.
    pub(super) fn inconclusive(&self, record: &Record, identity: Identity) -> Option<Halt> {
        match &record.ending {
            Ending::Broken(error) if error.kind == NetErrorKind::Local => {
                Some(Halt::KitError(error.to_string()))
            }
            // A rough end loses nothing once the last event is in.
            Ending::Broken(error)
                if error.kind == NetErrorKind::Broken && reaches_terminal(&record.payloads) =>
            {
                None
            }
            Ending::Broken(error) if error.kind == NetErrorKind::Connect => {
                Some(Halt::NotTestable(format!(
                    "{error}; an agent that serves one call at a time needs a lower --jobs"
                )))
            }
            Ending::Broken(error) => Some(Halt::NotTestable(error.to_string())),
            _ if identity == Identity::Primary && self.wants_credentials(record) => {
                Some(self.lacks_credentials())
            }
            _ if record.is_unavailable() => Some(Halt::NotTestable(format!(
                "the agent was unavailable: {}",
                record.describe()
            ))),
            _ => None,
        }
    }

    fn wants_credentials(&self, record: &Record) -> bool {
        let guarded = self.target().demands_credentials()
            || record.operation == Some(Operation::GetExtendedAgentCard);
        let empty_handed = guarded && !self.target().has_identity(Identity::Primary);
        record.refused_credentials() || (empty_handed && record.is_custom_json_rpc_error())
    }

    /// What can be told by asking the agent more.
    pub(super) async fn excuse(&self, record: &Record, identity: Identity) -> Result<(), Halt> {
        let interface = self.interface()?;
        let sends = record.operation.is_some_and(Operation::sends_message);
        let Some(halt) = self.inconclusive(record, identity) else {
            if sends && identity == Identity::Primary {
                interface.send_answered.get_or_init(|| ());
                self.require_text_taken(record).await?;
            }
            return match identity {
                Identity::Primary if record.error.is_some() => {
                    self.task_is_still_there(record).await
                }
                _ => Ok(()),
            };
        };
        let kind = match &record.ending {
            Ending::Broken(error) => error.kind,
            _ if record.is_unavailable() => NetErrorKind::Connect,
            _ => {
                if sends {
                    interface.send_lost.get_or_init(|| {
                        format!(
                            "{}. {}",
                            record.describe(),
                            self.target().credentials_help()
                        )
                    });
                }
                return Err(halt);
            }
        };
        if matches!(
            kind,
            NetErrorKind::Connect | NetErrorKind::Broken | NetErrorKind::Timeout
        ) {
            self.require_pulse().await?;
        }
        if kind == NetErrorKind::Broken && identity == Identity::Primary {
            // The agent lives, so it dropped this very call.
            let failure = Failure::new(
                "connection",
                "a whole answer: a result or an error",
                record.describe_end(),
            );
            return Err(failure.shown_by(&record.exchange).into());
        }
        if sends {
            interface.send_lost.get_or_init(|| record.describe_end());
        }
        Err(halt)
    }

    /// An agent that refuses even the plainest message refuses every other for the same reason,
    /// which says nothing of what the trial put into it.
    async fn require_text_taken(&self, record: &Record) -> Result<(), Halt> {
        let interface = self.interface()?;
        let verdict = &interface.abilities.text_taken;
        if record.error.is_none() {
            verdict.set(Ok(())).ok();
        }
        if self.require_words_taken(record).is_ok() {
            return Ok(());
        }
        let try_plainest = || async {
            self.campaign.messages_sent.fetch_add(1, Ordering::Relaxed);
            let call = self.message(Operation::SendMessage, Intent::COMPLETE, json!({}));
            let plain = interface.client.call(&call).await;
            plain
                .payloads
                .iter()
                .for_each(|reply| lock(&interface.tasks).adopt(reply, Identity::Primary));
            self.require_words_taken(&plain)
        };
        verdict.get_or_init(try_plainest).await.clone()
    }

    pub(super) async fn timed_out(&self, operation: Option<Operation>, events: usize) -> Halt {
        if let Err(halt) = self.require_pulse().await {
            return halt;
        }
        let seconds = self.timeout().as_secs_f64();
        let what = operation.map_or("the request", Operation::method);
        let silence = if events == 0 {
            "got no whole answer"
        } else {
            "did not come to its end"
        };
        let reason =
            format!("{what} {silence} within {seconds} s; raise --timeout, or lower --jobs");
        if let (Ok(interface), true) = (
            self.interface(),
            operation.is_some_and(Operation::sends_message),
        ) {
            interface.send_lost.get_or_init(|| reason.clone());
        }
        Halt::NotTestable(reason)
    }

    /// Stops the run if the agent is gone, so that its death is one message and not many failures.
    pub async fn require_pulse(&self) -> Result<(), Halt> {
        let interface = self.interface()?;
        interface.pulse().await.map_err(|error| {
            let reason = format!(
                "the agent stopped answering on {}: {error}",
                interface.label()
            );
            self.campaign.stop.stop(reason.clone());
            Halt::NotTestable(format!("in flight when the run stopped: {reason}"))
        })
    }

    /// How much longer to wait for something overdue: several of the agent's own round trips, so
    /// that the wait stretches with its load.
    pub async fn last_look(&self) -> Result<Duration, Halt> {
        const ROUND_TRIPS: u32 = 5;
        self.require_pulse().await?;
        let began = Instant::now();
        self.client()?.call(&unknown_task()).await;
        let shortest = self.campaign.grace() / 5;
        Ok((began.elapsed() * ROUND_TRIPS).clamp(shortest, self.timeout()))
    }

    /// An agent may purge a finished task (§3.3.2), and a running one may finish under our hands.
    async fn task_is_still_there(&self, record: &Record) -> Result<(), Halt> {
        let interface = self.interface()?;
        let params = &record.params;
        let ids = [
            text(&params["message"], "taskId"),
            text(params, "taskId"),
            text(params, "id"),
        ];
        let id = ids
            .into_iter()
            .find(|id| !id.is_empty())
            .unwrap_or_default();
        let Some(known) = lock(&interface.tasks).0.get(id).cloned() else {
            return Ok(());
        };
        let missing = record.is_error(ErrorKind::TaskNotFound);
        let was_running = !state::is_at_rest(&known.state);
        let outrun = was_running && record.operation != Some(Operation::CancelTask);
        if state::is_interrupted(&known.state) || !(missing || outrun) {
            return Ok(());
        }
        let purged = || {
            Halt::NotTestable(
                "the agent purges finished tasks, and this one was already gone".into(),
            )
        };
        if record.operation == Some(Operation::GetTask) {
            let filter = json!({ "contextId": known.context, "historyLength": 0 });
            let page = interface
                .client
                .call(&Call::new(Operation::ListTasks, filter))
                .await;
            let listed = page
                .payloads
                .iter()
                .flat_map(|page| list(page, "tasks"))
                .any(|task| task["id"] == id);
            return if listed || !missing {
                Ok(())
            } else {
                Err(purged())
            };
        }
        let read = interface
            .client
            .call(&Call::new(Operation::GetTask, json!({ "id": id })))
            .await;
        match read.payloads.first() {
            None if read.is_error(ErrorKind::TaskNotFound) => Err(purged()),
            Some(task) if outrun && state::is_terminal(state_of(task)) => Err(Halt::NotTestable(
                "the task finished before the trial was done with it; --prompt cancel=TEXT can name words that keep one working".into(),
            )),
            _ => Ok(()),
        }
    }
}
