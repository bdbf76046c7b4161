//! The lines that a driver writes, as `docs/clients.md` defines them. Read by `driver`.

use serde_json::{Value, json};

use crate::a2a::model::{
    Binding, Operation, version_number,
    view::{brief, clip, integer, letters, text},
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
        /// Those before the error, if the driver lists them.
        events: Option<Vec<Value>>,
    },
    Unsupported(String),
    /// The driver failed by its own account, or wrote no outcome that the contract has.
    DriverError(String),
}

impl Report {
    pub fn read(outcome: &Value, op: Op) -> Self {
        let detail = || clip(text(outcome, "detail"));
        let wrong = |what: &str| Self::DriverError(format!("{what}, in {}", brief(outcome)));
        let events = || match &outcome["events"] {
            Value::Null => Ok(None),
            Value::Array(all) => all.iter().map(event).collect::<Result<_, _>>().map(Some),
            _ => Err("`events` must be a list"),
        };
        match text(outcome, "kind") {
            "result" | "card" => match outcome.get("value") {
                None if op != Some(Operation::DeletePushConfig) => wrong("`value` is missing"),
                value => Self::Value(value.cloned().unwrap_or_default()),
            },
            // Many languages write an empty list as null.
            "stream" => events().map_or_else(wrong, |it| Self::Stream(it.unwrap_or_default())),
            "error" => match (integer(&outcome["errorCode"]), events()) {
                (None, _) => wrong("`errorCode` must be a whole number or null"),
                (_, Err(what)) => wrong(what),
                (code, Ok(events)) => Self::Error {
                    code: code.filter(|_| !outcome["errorCode"].is_null()),
                    message: text(outcome, "errorMessage").to_owned(),
                    events,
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
            Self::Error { code, message, .. } => match code {
                Some(code) => format!("the error {code}: {}", clip(message)),
                None => format!("an error with no code: {}", clip(message)),
            },
            Self::Unsupported(detail) | Self::DriverError(detail) => detail.clone(),
        }
    }
}

/// An event whose kind is null is one that the client handed over empty.
fn event(written: &Value) -> Result<Value, &'static str> {
    if written.get("kind").is_some_and(Value::is_null) {
        return Ok(json!({}));
    }
    let kind = letters(text(written, "kind"));
    let known = EVENT_KINDS.into_iter().find(|it| letters(it) == kind);
    let kind = known
        .ok_or("an event's `kind` must be task, message, statusUpdate, artifactUpdate or null")?;
    let value = written
        .get("value")
        .ok_or("an event's `value` is missing")?;
    Ok(json!({kind: value}))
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
        let value = match Report::read(&line["outcome"], None) {
            Report::Value(value) => value,
            Report::DriverError(why) => return Err(format!("the driver failed: {why}")),
            _ => {
                let note = "The driver does not answer Describe, so only JSON-RPC is tested";
                description.notes.push(note.into());
                return Ok(description);
            }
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
