//! One step of a sequence, as scenario files write it. `explore` generates and shrinks these.

use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};

use crate::a2a::{
    model::{Binding, DIALECTS, Dialect},
    session::Intent,
};

const LONGEST_OVERLAP_MS: u64 = 10_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    /// Sends a message that names no task.
    #[default]
    Start,
    Reply,
    Get,
    Cancel,
    Subscribe,
    /// Closes the oldest open stream of the task.
    HangUp,
    /// Asks for the first page of a context's tasks.
    List,
    NextPage,
    AddWebhook,
    /// Deletes the oldest webhook that `add-webhook` gave the task.
    RemoveWebhook,
    /// Reads that one.
    GetWebhook,
    ListWebhooks,
}

/// How a message is sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum How {
    #[default]
    Blocking,
    ReturnImmediately,
    Stream,
}

/// What makes a request one that the agent may refuse.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mistake {
    WrongContext,
    NoExtension,
    NoParts,
    UnknownMediaType,
    BadWebhook,
    NegativeHistory,
    WrongVersion,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    #[serde(rename = "do")]
    pub action: Action,
    /// A name of the sequence's own. A step on a task that was never made is passed over.
    #[serde(default, skip_serializing_if = "is_default")]
    pub task: String,
    /// Tasks that start with the same number share a context.
    #[serde(default, skip_serializing_if = "is_default")]
    pub context: u8,
    #[serde(default, skip_serializing_if = "is_default")]
    pub ask: Option<Intent>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub how: How,
    #[serde(default, skip_serializing_if = "is_default")]
    pub mistake: Option<Mistake>,
    /// The message carries a webhook.
    #[serde(default, skip_serializing_if = "is_default")]
    pub webhook: bool,
    /// A list asks for tasks updated from this long after the last known update of `task`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub since_ms: Option<i32>,
    /// The label of another interface than the trial's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub on: Option<String>,
    /// The next step begins this long after the request, without waiting for the answer.
    #[serde(default, skip_serializing_if = "is_default")]
    pub overlap_ms: Option<u64>,
    /// More of the request, as ProtoJSON.
    #[serde(default, skip_serializing_if = "is_default")]
    pub params: Map<String, Value>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Serialize for Intent {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(self.name())
    }
}

impl Mistake {
    pub fn fits(self, action: Action) -> bool {
        match action {
            Action::Start | Action::Reply => true,
            Action::Cancel | Action::AddWebhook => self == Self::WrongVersion,
            _ => false,
        }
    }
}

impl Step {
    pub fn sends_message(&self) -> bool {
        matches!(self.action, Action::Start | Action::Reply)
    }

    pub fn intent(&self) -> Intent {
        self.ask.unwrap_or(Intent::COMPLETE)
    }

    pub fn needs_task(&self) -> bool {
        match self.action {
            Action::Start | Action::NextPage => false,
            Action::List => self.since_ms.is_some(),
            _ => true,
        }
    }
}

/// Refuses what could never be played.
pub fn validate(steps: &[Step]) -> Result<(), String> {
    for (index, step) in steps.iter().enumerate() {
        let starts = |it: &Step| it.action == Action::Start && it.task == step.task;
        let is_started = steps[..index].iter().any(starts);
        let is_object = |key| step.params.get(key).is_none_or(Value::is_object);
        let problem = match step.action {
            Action::Start if is_started => format!("starts task {:?} again", step.task),
            _ if step.needs_task() && !is_started => {
                format!("names task {:?}, which no earlier step starts", step.task)
            }
            _ if step.intent().is_endless() && step.how == How::Blocking => {
                "would block for ever; add `how: return-immediately`".to_owned()
            }
            _ if step.mistake.is_some_and(|it| !it.fits(step.action)) => {
                "has a `mistake` that its call cannot make".to_owned()
            }
            _ if !step.on.as_deref().is_none_or(is_label) => {
                let label = step.on.as_deref().unwrap_or_default();
                format!(
                    "is on {label:?}, which is no label such as grpc, jsonrpc_v03 or http_json_2"
                )
            }
            _ if step.overlap_ms > Some(LONGEST_OVERLAP_MS) => {
                format!("has an `overlap_ms` above {LONGEST_OVERLAP_MS}")
            }
            _ if !(is_object("message") && is_object("configuration")) => {
                "has a `message` or a `configuration` that is no map".to_owned()
            }
            _ => continue,
        };
        return Err(format!("step {} {problem}", index + 1));
    }
    Ok(())
}

/// Whether an interface can have this label.
fn is_label(label: &str) -> bool {
    let first_of_its_kind = match label.rsplit_once('_') {
        Some((first, number)) if number.parse::<usize>().is_ok() => first,
        _ => label,
    };
    let has = |dialect: &&Dialect| {
        (Binding::ALL.iter()).any(|it| dialect.label(it.name()) == first_of_its_kind)
    };
    DIALECTS.iter().any(has)
}

/// The behaviours that the steps ask for, as a list for people.
pub fn behaviours(steps: &[Step]) -> String {
    let sends = steps.iter().filter(|step| step.sends_message());
    let mut names = Vec::from_iter(sends.map(|step| step.intent().name()));
    names.sort_unstable();
    names.dedup();
    names.join(", ")
}
