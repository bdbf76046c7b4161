//! Turns a line of `aap record`'s input, whose data is still raw, into what it asks for.

use super::AgentAction;
use crate::aap::{
    Digest, Error,
    json::{Document, Kind, Member},
    payload::{hash_canonical, redact_document},
    rules::excerpt,
};

/// Stored as given.
const KEPT: [&str; 9] = [
    "decision",
    "actor",
    "tool",
    "timestamp",
    "session_id",
    "confidence_score",
    "context_hash",
    "parameters_hash",
    "result_hash",
];

/// Stored only as a hash, in the second field.
const HASHED: [(&str, &str); 3] = [
    ("context", "context_hash"),
    ("parameters", "parameters_hash"),
    ("result", "result_hash"),
];

const OTHERS: [&str; 7] = [
    "prompt",
    "intent_metadata",
    "extension",
    "redact",
    "starts",
    "ends",
    "check",
];

/// What a line asks for. A tool call goes by a name that the sender chooses.
pub(crate) enum Line {
    /// Only say whether the file still holds the chain.
    Check,
    /// A tool is about to run: keep its action, in case its end never comes.
    Start { call: Vec<u8>, action: AgentAction },
    /// Store the action, in the place of the one kept for the call that it ends.
    Record {
        ends: Option<Vec<u8>>,
        action: AgentAction,
    },
}

/// What holds for every line.
#[derive(Debug, Default)]
pub(crate) struct Defaults {
    pub actor: Option<String>,
    pub redact: Vec<String>,
}

/// No error quotes a value from the line.
pub(crate) fn parse(line: &[u8], defaults: &Defaults) -> Result<Line, Error> {
    let request = Request(Document::of(line).map_err(|error| refuse(error.to_string()))?);
    request.check_keys()?;
    if let Some(check) = request.set("check") {
        return match (check.as_slice(), request.0.fields()) {
            (b"true", [_]) => Ok(Line::Check),
            _ => Err(refuse("check: expected true, and no other field")),
        };
    }
    let action = action(&request, defaults)?;
    match (request.set("starts"), request.set("ends")) {
        (Some(_), Some(_)) => Err(refuse("give starts or ends, not both")),
        (Some(call), None) => Ok(Line::Start { call, action }),
        (None, ends) => Ok(Line::Record { ends, action }),
    }
}

fn action(request: &Request, defaults: &Defaults) -> Result<AgentAction, Error> {
    let mut action = AgentAction::blank().with("context_hash", Digest::of(b"{}").to_string());
    if let Some(actor) = &defaults.actor {
        action = action.with("actor", actor.as_str());
    }
    for field in KEPT {
        if let Some(value) = request.set(field) {
            action = action.with_json(field, value);
        }
    }
    for (raw, field) in HASHED {
        // A null here is a value like any other: a tool may return it.
        if let Some(member) = request.member(raw) {
            if request.set(field).is_some() {
                return Err(refuse(format!("give {raw} or {field}, not both")));
            }
            let hash = hash_canonical(&request.0.canonical_value(member));
            action = action.with(field, hash.to_string());
        }
    }

    let own_keys = request.redact_keys()?;
    let keys: Vec<_> = defaults
        .redact
        .iter()
        .chain(&own_keys)
        .map(String::as_str)
        .collect();
    if let Some(extension) = request.redacted("extension", &keys)? {
        action = action.with_json("extension", extension);
    }
    let mut metadata = request.redacted("intent_metadata", &keys)?;
    if let Some(prompt) = request.set("prompt") {
        metadata = Some(with_prompt_hash(metadata, &prompt)?);
    }
    if let Some(metadata) = metadata {
        action = action.with_json("intent_metadata", metadata);
    }
    Ok(action)
}

fn refuse(why: impl Into<String>) -> Error {
    Error::Refused(why.into())
}

fn with_prompt_hash(metadata: Option<Vec<u8>>, prompt: &[u8]) -> Result<Vec<u8>, Error> {
    let mut object = metadata.unwrap_or(b"{}".into());
    if memchr::memmem::find(&object, b"\"prompt_hash\":").is_some() {
        return Err(refuse(
            "give prompt or intent_metadata.prompt_hash, not both",
        ));
    }
    object.pop();
    let comma = if object.len() > 1 { "," } else { "" };
    object.extend(format!("{comma}\"prompt_hash\":\"{}\"}}", hash_canonical(prompt)).bytes());
    Ok(object)
}

struct Request(Document);

impl Request {
    fn check_keys(&self) -> Result<(), Error> {
        let document = &self.0;
        if document.kind() != Kind::Object {
            return Err(refuse(format!(
                "{}, not a JSON object",
                document.kind().name()
            )));
        }
        if let Some(key) = document.duplicate_key() {
            return Err(refuse(format!(
                "the key \"{}\" is given twice",
                excerpt(key)
            )));
        }
        let known = || {
            KEPT.into_iter()
                .chain(HASHED.map(|(raw, _)| raw))
                .chain(OTHERS)
        };
        for key in document.fields().iter().map(|field| document.key(field)) {
            if !known().any(|name| name.as_bytes() == key) {
                let (key, known) = (excerpt(key), known().collect::<Vec<_>>().join(", "));
                return Err(refuse(format!(
                    "unknown field \"{key}\"; the fields are {known}"
                )));
            }
        }
        Ok(())
    }

    fn member(&self, name: &str) -> Option<&Member> {
        let named = |field: &&Member| self.0.key(field) == name.as_bytes();
        self.0.fields().iter().find(named)
    }

    /// A field's canonical text, unless it is absent or null.
    fn set(&self, name: &str) -> Option<Vec<u8>> {
        Some(self.0.canonical_value(self.member(name)?)).filter(|value| value != b"null")
    }

    fn redact_keys(&self) -> Result<Vec<String>, Error> {
        self.set("redact").map_or(Ok(Vec::new()), |keys| {
            serde_json::from_slice(&keys)
                .map_err(|_| refuse("redact: expected an array of strings"))
        })
    }

    fn redacted(&self, name: &str, keys: &[&str]) -> Result<Option<Vec<u8>>, Error> {
        let Some(text) = self.set(name) else {
            return Ok(None);
        };
        // Canonical text parses again unless a number in it overflowed to Infinity.
        let object = Document::of(&text)
            .map_err(|_| refuse(format!("{name}: a number is too large to store")))?;
        // Extension keys have a namespace, so a bare key in the list would silently match none.
        let hidden_by_namespace = object
            .fields()
            .iter()
            .map(|field| String::from_utf8_lossy(object.key(field)))
            .find(|key| {
                let bare = key.rsplit_once('.').map(|(_, bare)| bare);
                name == "extension"
                    && !keys.contains(&key.as_ref())
                    && bare.is_some_and(|bare| keys.contains(&bare))
            });
        if let Some(key) = hidden_by_namespace {
            return Err(refuse(format!(
                "{name}: {key:?} would be stored in clear; list it with its namespace"
            )));
        }
        redact_document(&object, keys)
            .map(Some)
            .map_err(|error| refuse(format!("{name}: {error}")))
    }
}
