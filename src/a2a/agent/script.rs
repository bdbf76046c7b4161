//! What the agent does with a message: the part that an SDK leaves to its user. The service runs it
//! for each send.

use std::sync::Arc;

use serde_json::{Value, json};

use super::profile::media_type_fits;
use crate::a2a::behavior::{self, Part, Step};

#[derive(Clone, Copy)]
pub struct Prompt<'a> {
    pub message_id: &'a str,
    /// The first text part.
    pub text: &'a str,
    pub accepted_modes: &'a [Value],
    /// The message names no task.
    pub is_first: bool,
    /// What the plan of the task's last turn gave.
    pub behavior: Option<&'a str>,
}

pub struct Plan {
    pub behavior: Option<String>,
    pub steps: Vec<Step>,
}

pub type Script = Arc<dyn Fn(Prompt) -> Plan + Send + Sync>;

/// Acts out the behaviour that a message asks for, and echoes any other message.
pub fn with_behaviors() -> Script {
    Arc::new(|prompt| {
        let behaviors = behavior::builtin();
        let turn = if prompt.is_first {
            behaviors.first_turn(prompt.message_id, prompt.text)
        } else {
            behaviors.later_turn(prompt.behavior, prompt.message_id, prompt.text)
        };
        let mut steps = turn.steps.into_owned();
        tailor(&mut steps, prompt.accepted_modes);
        Plan {
            behavior: turn.prefix.map(str::to_owned),
            steps,
        }
    })
}

/// A client that takes JSON but no plain text gets text as data (§3.2.2).
fn tailor(steps: &mut [Step], accepted_modes: &[Value]) {
    let accepts = |media_type| {
        let mut modes = accepted_modes.iter().filter_map(Value::as_str);
        modes.any(|mode| media_type_fits(media_type, mode))
    };
    if accepts("text/plain") || !accepts("application/json") {
        return;
    }
    for step in steps {
        if let Step::Artifact(artifact) = step
            && let Part::Text(text) = &artifact.part
        {
            artifact.part = Part::Data(json!({"text": text}));
        }
    }
}
