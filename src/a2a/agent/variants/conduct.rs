//! Agents that do other things with a message than the test behaviours. Listed in `variants::ALL`.

use std::time::Duration;

use serde_json::json;

use crate::a2a::{
    agent::{
        call::Error,
        catalog::{Variant, variant},
        json::{state_of, take},
        script::{Plan, Prompt, Script},
        tools::*,
    },
    behavior::{self, Part, Step},
    model::{ErrorKind, Operation, state},
};

/// Far beyond any wait that the kit could mistake for silence on loopback.
const THINKING: Duration = Duration::from_secs(2);

/// The behaviours that only ACTS agents have, and those that only the official kit's agents have.
const ACTS_ONLY: [&str; 7] = [
    "tck-task-failure",
    "tck-auth-required",
    "tck-multi-turn",
    "tck-cancel",
    "tck-long-running",
    "tck-stream-basic",
    "tck-stream-chunked",
];
const OFFICIAL_ONLY: [&str; 4] = [
    "tck-stream-00",
    "tck-stream-ordering",
    "tck-stream-artifact",
    "test-",
];

#[rustfmt::skip]
pub const VARIANTS: &[Variant] = &[
    variant("echo-only", "Has no behaviours, and echoes every message in a task", |agent| agent.script(echo)),
    variant("message-only", "Answers every message with a message", |agent| {
        agent.script(|prompt, _| plan([Step::Reply(format!("You said: {}", prompt.text))]));
    }),
    variant("always-asks", "Asks for more input after every message", |agent| {
        agent.script(|_, _| plan([status(state::WORKING, None), status(state::INPUT_REQUIRED, Some("Go on."))]));
    }),
    variant("always-rejects", "Rejects every task", |agent| {
        agent.script(|_, _| plan([status(state::REJECTED, Some("That is not for me."))]));
    }),
    variant("always-needs-authorization", "Brings every task to auth-required", |agent| {
        agent.script(|_, _| plan([status(state::AUTH_REQUIRED, Some("Sign in to the calendar first."))]));
    }),
    variant("takes-no-text", "Refuses every message that starts with text, before it looks at the rest", |agent| {
        agent.refuse(SENDS, ErrorKind::ContentTypeNotSupported, |call| call.has("/message/parts/0/text"));
    }),
    variant("takes-no-follow-ups", "Takes no message on a task that exists", |agent| {
        agent.around(SENDS, |call, next| async move {
            if call.task_id().is_empty() {
                return next.run(call).await;
            }
            next.task(&call).await?;
            Err(Error::new(ErrorKind::UnsupportedOperation, "a task takes one message"))
        });
    }).departs_from(&["AUTH-INTASK-006"]),
    variant("takes-no-references", "Does not support `referenceTaskIds`", |agent| {
        agent.refuse(SENDS, ErrorKind::UnsupportedOperation, |call| call.has("/message/referenceTaskIds"));
    }),
    variant("slow", "Has no behaviours, and works for two seconds on each echo", |agent| {
        agent.script(|prompt, inner| {
            let mut plan = echo(prompt, inner);
            plan.steps.insert(1, Step::Pause(THINKING));
            plan
        });
    }),
    variant("slow-network", "Takes a fifth of a second over every call", |agent| {
        agent.around(EVERY, |call, next| async move {
            tokio::time::sleep(THINKING / 10).await;
            next.run(call).await
        });
    }),
    variant("finishes-at-once", "Has finished before it answers, so a stream is one terminal task", |agent| {
        agent.around(SENDS, |call, next| async move {
            let mut blocking = call.then(Operation::SendMessage, call.params.clone());
            take(&mut blocking.params, AT_ONCE);
            reply(&call, next.value(blocking).await?)
        });
    }).needs(&["echo-only"]),
    variant("official-behaviors", "Has the behaviours of the official kit's agents, chosen by message ID alone", |agent| {
        agent.script(official);
    }),
    variant("acts-behaviors", "Has the behaviours of ACTS agents, chosen by text alone", |agent| agent.script(acts)),
    variant("odd-transitions", "Repeats states, and goes back from working to submitted", |agent| {
        agent.script(|prompt, inner| {
            let mut plan = inner(prompt);
            if let Some(Step::Status { .. }) = plan.steps.first() {
                let detour = [state::WORKING, state::WORKING, state::SUBMITTED];
                plan.steps.splice(0..0, detour.map(|state| status(state, None)));
            }
            plan
        });
    }),
    variant("skips-working", "Goes from submitted straight to its result, unless it has to wait", |agent| {
        agent.script(|prompt, inner| {
            let mut plan = inner(prompt);
            if !plan.steps.iter().any(|step| matches!(step, Step::Pause(_) | Step::AwaitCancel | Step::AwaitQuietCancel)) {
                plan.steps.retain(|step| !matches!(step, Step::Status { state: state::WORKING, .. }));
            }
            plan
        });
    }),
    variant("odd-parts", "Adds artifacts whose part is empty text, a scalar or null", |agent| {
        agent.script(|prompt, inner| {
            let mut plan = inner(prompt);
            if plan.behavior.is_none() {
                let parts = [Part::Text(String::new()), Part::Data(json!(7)), Part::Data(json!(null))];
                let updates = parts.into_iter().enumerate().map(|(number, part)| artifact(number + 1, part));
                plan.steps.splice(1..1, updates);
            }
            plan
        });
    }),
    variant("replaces-artifacts", "Sends a draft of its echo, then the result under the same ID", |agent| {
        agent.script(|prompt, inner| {
            let mut plan = inner(prompt);
            if plan.behavior.is_none() {
                plan.steps.insert(1, artifact(0, Part::Text("draft".into())));
            }
            plan
        });
    }),
    variant("no-progress-events", "Streams no update for the working state", |agent| {
        agent.streams(STREAMS, |events| {
            filtered(events, |event| event.get("task").is_some() || state_of(event) != state::WORKING)
        });
    }),
];

pub fn plan(steps: impl Into<Vec<Step>>) -> Plan {
    Plan {
        behavior: None,
        steps: steps.into(),
    }
}

pub fn status(state: &'static str, says: Option<&str>) -> Step {
    Step::Status {
        state,
        text: says.map(str::to_owned),
    }
}

fn artifact(number: usize, part: Part) -> Step {
    Step::Artifact(behavior::Artifact {
        number,
        name: None,
        part,
        append: false,
        last_chunk: false,
    })
}

fn echo(prompt: Prompt, inner: &Script) -> Plan {
    inner(Prompt {
        message_id: "",
        text: &format!("Echo: {}", prompt.text),
        behavior: None,
        ..prompt
    })
}

/// Each message selects anew, and an unknown name completes the task with a remark.
fn official(prompt: Prompt, inner: &Script) -> Plan {
    let selected = behavior::builtin().select(prompt.message_id, "");
    match selected.map(|behavior| behavior.prefix.as_str()) {
        Some("tck-reject-task") => plan([Step::Raise {
            kind: crate::a2a::model::ErrorKind::Internal,
            message: "rejected".into(),
        }]),
        Some("tck-input-required") => plan([status(state::INPUT_REQUIRED, None)]),
        Some(prefix) if !ACTS_ONLY.contains(&prefix) => inner(Prompt { text: "", ..prompt }),
        _ => {
            let remark = format!("Unhandled messageId prefix: {}", prompt.message_id);
            plan([status(state::COMPLETED, Some(&remark))])
        }
    }
}

/// A task keeps its behaviour, and an unknown `tck-` word fails it.
fn acts(prompt: Prompt, inner: &Script) -> Plan {
    let word = prompt.text.split_whitespace().next().unwrap_or_default();
    let is_official = OFFICIAL_ONLY.iter().any(|start| word.starts_with(start));
    let is_known = behavior::builtin().get(word).is_some() && !is_official;
    if word.starts_with("tck-") && !is_known {
        plan([status(state::FAILED, Some("unknown behaviour"))])
    } else if is_official {
        echo(prompt, inner)
    } else {
        inner(Prompt {
            message_id: "",
            ..prompt
        })
    }
}
