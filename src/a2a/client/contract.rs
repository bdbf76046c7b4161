//! The lines that a driver writes, as `docs/clients.md` defines them. Read by `driver`.

use serde_json::{Value, json};

use crate::a2a::model::{
    Binding, Operation, version_number,
    view::{brief, clip, integer, letters, list, text},
};

pub const DESCRIBE: &str = "Describe";
pub const RESOLVE_CARD: &str = "ResolveCard";

/// What a driver can claim. Scenarios that need one are not applicable without it.
pub const FEATURES: [&str; 8] = [
    "credentials",
    "extensions",
    "tls",
    "signatures",
    "sharedClient",
    "cardCache",
    "fallback",
    "ownPreference",
];

const EVENT_KINDS: [&str; 4] = ["task", "message", "statusUpdate", "artifactUpdate"];

/// What a driver is asked to do: an operation, or None to resolve the card.
pub type Op = Option<Operation>;

pub fn name_of(op: Op) -> &'static str {
    op.map_or(RESOLVE_CARD, Operation::name)
}

pub fn op_named(name: &str) -> Option<Op> {
    let mut all = Operation::ALL.map(Some).into_iter().chain([None]);
    all.find(|op| name_of(*op) == name)
}

/// What the client made of a call.
#[derive(Clone, Debug, PartialEq)]
pub enum Report {
    /// A result or a card.
    Value(Value),
    /// Each event as a StreamResponse.
    Stream(Vec<Value>),
    Error {
        code: Option<i64>,
        message: String,
    },
    Unsupported(String),
    /// The driver failed by its own account, or wrote no outcome that the contract has.
    DriverError(String),
}

impl Report {
    pub fn read(outcome: &Value) -> Self {
        let detail = || clip(text(outcome, "detail"));
        let wrong = |what: &str| Self::DriverError(format!("{what}, in {}", brief(outcome)));
        match text(outcome, "kind") {
            "result" | "card" => Self::Value(outcome["value"].clone()),
            // Many languages write an empty list as null.
            "stream" if outcome["events"].is_array() || outcome["events"].is_null() => {
                match list(outcome, "events").iter().map(event).collect() {
                    Some(events) => Self::Stream(events),
                    None => wrong("each event needs `kind` and `value`"),
                }
            }
            "stream" => wrong("`events` must be a list"),
            "error" => match (&outcome["errorCode"], integer(&outcome["errorCode"])) {
                (_, None) => wrong("`errorCode` must be a whole number or null"),
                (written, code) => Self::Error {
                    code: code.filter(|_| !written.is_null()),
                    message: text(outcome, "errorMessage").to_owned(),
                },
            },
            "unsupported" => Self::Unsupported(detail()),
            "harness-error" => Self::DriverError(detail()),
            _ => wrong(
                "`outcome.kind` must be result, card, stream, error, unsupported or harness-error",
            ),
        }
    }

    /// For the `got` of a failure.
    pub fn in_words(&self) -> String {
        match self {
            Self::Value(value) => format!("the result {}", brief(value)),
            Self::Stream(events) if events.is_empty() => {
                "a stream with no event and no error".into()
            }
            Self::Stream(events) => format!("a stream of {}, and no error", kinds(events)),
            Self::Error { code, message } => match code {
                Some(code) => format!("the error {code}: {}", clip(message)),
                None => format!("an error with no code: {}", clip(message)),
            },
            Self::Unsupported(detail) | Self::DriverError(detail) => detail.clone(),
        }
    }
}

/// An event of no known kind is one that the client handed over empty.
fn event(written: &Value) -> Option<Value> {
    let kind = letters(
        written
            .as_object()?
            .get("kind")?
            .as_str()
            .unwrap_or_default(),
    );
    let known = EVENT_KINDS.into_iter().find(|it| letters(it) == kind);
    Some(known.map_or_else(|| json!({}), |kind| json!({kind: written["value"]})))
}

/// As in "task, statusUpdate".
pub fn kinds(events: &[Value]) -> String {
    let kind = |event: &Value| EVENT_KINDS.into_iter().find(|it| event.get(it).is_some());
    let names = events.iter().map(|it| kind(it).unwrap_or("an empty event"));
    clip(&Vec::from_iter(names).join(", "))
}

/// The answer to `Describe`.
#[derive(Clone, Debug, PartialEq)]
pub struct Description {
    /// The client's name and version, if the driver gave them.
    pub name: Option<String>,
    pub bindings: Vec<Binding>,
    pub features: Vec<&'static str>,
    /// What the kit could not use.
    pub notes: Vec<String>,
}

impl Description {
    pub fn read(line: &Value) -> Result<Self, String> {
        let about = &line["impl"];
        let name = format!("{} {}", text(about, "name"), text(about, "version"));
        let mut description = Self {
            name: Some(clip(name.trim())).filter(|name| !name.is_empty()),
            bindings: vec![Binding::JsonRpc],
            features: Vec::new(),
            notes: Vec::new(),
        };
        let Report::Value(value) = Report::read(&line["outcome"]) else {
            let note = "The driver does not answer Describe, so only JSON-RPC is tested";
            description.notes.push(note.into());
            return Ok(description);
        };
        let words = |key: &str| match &value[key] {
            Value::Null => Ok(Vec::new()),
            given => (given.as_array())
                .and_then(|items| items.iter().map(Value::as_str).collect::<Option<Vec<_>>>())
                .ok_or_else(|| format!("`{key}` must be a list of strings, not {}", brief(given))),
        };
        let versions = words("versions")?;
        if !versions.is_empty() && !versions.iter().any(|it| version_number(it) == Some((1, 0))) {
            return Err("`versions` lacks 1.0, the only one in which clients are tested".into());
        }
        let mut unknown = |what: &str, word: &str| {
            let note = format!("The kit knows no {what} named {:?}", clip(word));
            description.notes.push(note);
        };
        let (mut bindings, mut features) = (Vec::new(), Vec::new());
        for word in words("bindings")? {
            match Binding::from_name(word) {
                Some(binding) => bindings.push(binding),
                None => unknown("binding", word),
            }
        }
        for word in words("features")? {
            match FEATURES.into_iter().find(|it| letters(it) == letters(word)) {
                Some(feature) => features.push(feature),
                None => unknown("feature", word),
            }
        }
        if bindings.is_empty() && !value["bindings"].is_null() {
            return Err("`bindings` has none of JSONRPC, HTTP+JSON and GRPC".into());
        }
        if !bindings.is_empty() {
            description.bindings = bindings;
        }
        description.features = features;
        Ok(description)
    }
}
