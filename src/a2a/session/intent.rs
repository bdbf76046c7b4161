//! Words a message so that it asks for a behaviour, in both ways that test agents understand and
//! in the owner's words. Used by sessions, fixtures and a scenario's `x-ask`.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use serde_json::{Value, json};
use uuid::Uuid;

use super::input::{self, Input};
use crate::{
    a2a::{behavior, model::view::text},
    engine::{Fatal, Halt},
};

/// A behaviour, by its prefix without `tck-`. Any agent may ignore it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Intent(&'static str);

impl Intent {
    pub const COMPLETE: Self = Self("complete-task");
    pub const INPUT_REQUIRED: Self = Self("input-required");
    pub const AUTH_REQUIRED: Self = Self("auth-required");
    pub const REJECT: Self = Self("reject-task");
    pub const FAIL: Self = Self("task-failure");
    pub const HOLD: Self = Self("cancel");
    pub const LONG_RUNNING: Self = Self("long-running");
    /// The official convention's only pause.
    pub const LONG_STREAM: Self = Self("test-resubscribe-message-id");
    pub const ARTIFACT: Self = Self("artifact-text");
    pub const RAISE: Self = Self("executor-raises");
    pub const CHUNKS: Self = Self("stream-chunked");

    pub const NAMES: &[&str] = &[
        "complete-task",
        "message-response",
        "input-required",
        "auth-required",
        "reject-task",
        "task-failure",
        "multi-turn",
        "cancel",
        "long-running",
        "artifact-text",
        "artifact-file",
        "artifact-file-url",
        "artifact-data",
        "stream-basic",
        "stream-chunked",
        "stream-001",
        "stream-002",
        "stream-003",
        "stream-ordering-001",
        "stream-artifact-text",
        "stream-artifact-file",
        "stream-artifact-chunked",
        "test-resubscribe-message-id",
        "draft",
        "slow-chunks",
        "executor-raises",
        "artifact-replaced",
        "burst",
        "update-metadata",
        "quiet-cancel",
    ];

    pub fn from_name(name: &str) -> Option<Self> {
        let name = name.trim().to_ascii_lowercase().replace('_', "-");
        let name = name.strip_prefix("tck-").unwrap_or(&name);
        Self::NAMES
            .iter()
            .find(|known| **known == name)
            .map(|known| Self(known))
    }

    pub fn name(self) -> &'static str {
        self.0
    }

    /// Whether it asks for work that goes on until it is canceled.
    pub fn is_endless(self) -> bool {
        self == Self::HOLD || self.0 == "quiet-cancel"
    }

    /// Ends a trial that needs what this behaviour would have given.
    pub fn lacking(self, what: &str) -> Halt {
        let name = self.0;
        Halt::NotTestable(format!(
            "it needs {what}; --prompt {name}=TEXT can name words that give one"
        ))
    }

    pub fn prefix(self) -> String {
        if self == Self::LONG_STREAM {
            self.0.to_owned()
        } else {
            format!("tck-{}", self.0)
        }
    }
}

/// What the run's messages carry: what `--prompt` gives for a behaviour, else what the agent takes.
#[derive(Default)]
pub struct Prompts {
    given: HashMap<Intent, Input>,
    /// What the agent may take, the likeliest first.
    inputs: Vec<Input>,
    /// The index of the one in use.
    chosen: AtomicUsize,
}

impl Prompts {
    pub fn parse(given: &[(String, String)]) -> Result<Self, Fatal> {
        let parsed = given
            .iter()
            .map(|(name, words)| match Intent::from_name(name) {
                Some(intent) => Ok((intent, Input::from_prompt(words)?)),
                None => Err(Fatal(format!(
                    "--prompt names the unknown behaviour {name:?}. The behaviours are: {}",
                    Intent::NAMES.join(", ")
                ))),
            });
        Ok(Self {
            given: parsed.collect::<Result<_, _>>()?,
            ..Self::default()
        })
    }

    /// The owner's word on a plain message outranks the card.
    pub fn for_card(self, card: &Value) -> Self {
        let inputs = match self.given.get(&Intent::COMPLETE) {
            Some(own) if own.is_text() => vec![Input::Words],
            Some(own) => vec![own.clone()],
            None => input::offered_by(card),
        };
        Self { inputs, ..self }
    }

    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    pub fn chosen(&self) -> usize {
        self.chosen.load(Relaxed)
    }

    pub fn choose(&self, index: usize) {
        self.chosen.fetch_max(index, Relaxed);
    }

    pub fn input(&self) -> &Input {
        self.inputs.get(self.chosen()).unwrap_or(&Input::Words)
    }

    /// A remark for the run's reports, unless messages carried the kit's own words.
    pub fn note(&self) -> Option<String> {
        let input = self.input();
        let why = match self.chosen() {
            _ if self.given.contains_key(&Intent::COMPLETE) => return None,
            0 if *input == Input::Words => return None,
            0 => "the card's defaultInputModes have no plain text".to_owned(),
            _ => format!("the agent refused {}", self.inputs[0].describe()),
        };
        Some(format!(
            "messages carried {}, since {why}; --prompt complete-task=@FILE can give another part",
            input.describe()
        ))
    }

    /// Puts the request for a behaviour into a send's `params`, before any parts that it has.
    pub fn fill(&self, intent: Intent, params: &mut Value) {
        self.fill_with(self.input(), intent, params);
    }

    pub fn fill_with(&self, input: &Input, intent: Intent, params: &mut Value) {
        let prefix = intent.prefix();
        let part = self
            .given
            .get(&intent)
            .unwrap_or(input)
            .part(&format!("{prefix} hello"));
        if !params.is_object() {
            *params = json!({});
        }
        let Some(message) = params.as_object_mut().and_then(|params| {
            params
                .entry("message")
                .or_insert_with(|| json!({}))
                .as_object_mut()
        }) else {
            return;
        };
        message
            .entry("messageId")
            .or_insert_with(|| message_id(&prefix).into());
        message.entry("role").or_insert_with(|| "ROLE_USER".into());
        if let Value::Array(parts) = message.entry("parts").or_insert_with(|| json!([])) {
            parts.insert(0, part);
        }
    }
}

/// Fresh for every send, since an agent may drop a message whose ID it has seen (§3.3.1).
fn message_id(prefix: &str) -> String {
    format!("{prefix}-{}", Uuid::new_v4().simple())
}

/// Gives a message without an ID one that asks for the behaviour that its text asks for.
pub fn fill_message_id(params: &mut Value) {
    let words = text(&params["message"]["parts"][0], "text");
    let id = match behavior::builtin().select("", words) {
        Some(behavior) => message_id(&behavior.prefix),
        None => Uuid::new_v4().to_string(),
    };
    if let Some(message) = params.get_mut("message").and_then(Value::as_object_mut) {
        message.entry("messageId").or_insert(id.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_behaviour_can_be_asked_for_in_both_ways() {
        let behaviors = behavior::builtin();
        assert_eq!(behaviors.iter().count(), Intent::NAMES.len());
        for name in Intent::NAMES {
            let intent = Intent::from_name(name).unwrap();
            let mut params = Value::Null;
            Prompts::default().fill(intent, &mut params);
            let message = &params["message"];
            let by_id = behaviors.select(text(message, "messageId"), "");
            let by_text = behaviors.select("", text(&message["parts"][0], "text"));
            assert_eq!(by_id.unwrap().prefix, intent.prefix());
            assert_eq!(by_text.unwrap().prefix, intent.prefix());
        }
    }

    #[test]
    fn an_owners_words_replace_the_text_and_other_parts_follow() {
        let prompts =
            Prompts::parse(&[("TCK-Input_Required".into(), "book a flight".into())]).unwrap();
        let mut params = json!({ "message": { "parts": [{ "data": 1 }] } });
        prompts.fill(Intent::INPUT_REQUIRED, &mut params);
        assert_eq!(
            params["message"]["parts"],
            json!([{ "text": "book a flight" }, { "data": 1 }])
        );
    }

    #[test]
    fn an_unknown_behaviour_is_refused_with_the_known_ones() {
        let error = Prompts::parse(&[("dance".into(), "x".into())])
            .err()
            .unwrap();
        assert!(error.0.contains("\"dance\"") && error.0.contains("input-required"));
    }
}
