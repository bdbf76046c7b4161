//! Whether an agent has a behaviour as the Gherkin files describe it, for tests that assert its details.

use serde_json::{Value, json};

use super::{Given, Intent};
use crate::{
    a2a::{
        behavior::{self, Part, Step},
        model::view::{list, state_of},
        trial::Trial,
    },
    engine::Halt,
};

impl Trial {
    /// The agent gave two different states on request, which an ordinary one does not.
    /// Its owner's words can bring any agent to those states, so they prove no script.
    pub async fn is_scripted(&self) -> bool {
        if !self.campaign().settings.prompts.is_empty() {
            return false;
        }
        let (completes, waits) = tokio::join!(
            self.require(Given::CompletedTask),
            self.require(Given::WaitingTask)
        );
        completes.is_ok() && waits.is_ok()
    }

    pub async fn require_behavior(&self, prefix: &str) -> Result<(), Halt> {
        let lacking =
            || Halt::NotTestable(format!("the agent does not have the behaviour {prefix}"));
        let abilities = &self.interface()?.abilities;
        let intent = Intent::from_name(prefix).ok_or_else(|| {
            Halt::NotTestable(format!("the kit does not know the behaviour {prefix}, so it cannot tell whether the agent has it"))
        })?;
        let place = Intent::NAMES
            .iter()
            .position(|name| *name == intent.name())
            .ok_or_else(lacking)?;
        let probe = async {
            if intent == Intent::HOLD {
                return self.require(Given::WorkingTask).await;
            }
            let record = self.send(intent, json!({})).await?;
            let reply = record.payloads.first().ok_or_else(lacking)?;
            let steps = &behavior::builtin()
                .get(&intent.prefix())
                .ok_or_else(lacking)?
                .steps;
            // An echo completes with a text artifact too, so that alone proves little.
            let could_be_chance = intent != Intent::COMPLETE
                && state_of(&reply["task"]) == crate::a2a::model::state::COMPLETED;
            if acted_out(steps, reply) && (!could_be_chance || self.is_scripted().await) {
                Ok(())
            } else {
                Err(lacking())
            }
        };
        abilities.behaviors[place]
            .get_or_init(|| self.for_all_trials(probe))
            .await
            .clone()
    }
}

/// Compares states and kinds of part, but no literal: the two conventions differ in those.
fn acted_out(steps: &[Step], reply: &Value) -> bool {
    let task = &reply["task"];
    let parts: Vec<_> = list(task, "artifacts")
        .iter()
        .flat_map(|artifact| list(artifact, "parts"))
        .collect();
    let has = |kind: &str| parts.iter().any(|part| part.get(kind).is_some());
    let made_artifacts = steps.iter().all(|step| match step {
        Step::Artifact(artifact) => has(match artifact.part {
            Part::Text(_) => "text",
            Part::File { .. } => "raw",
            Part::Url { .. } => "url",
            Part::Data(_) => "data",
        }),
        _ => true,
    });
    made_artifacts
        && match steps.last() {
            Some(Step::Reply(_)) => reply["message"].is_object(),
            Some(Step::Status { state, .. }) => state_of(task) == *state,
            _ => false,
        }
}
