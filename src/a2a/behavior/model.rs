//! Behaviours and their steps, free of the words that they were written in. Read by the reference
//! agent and by `codegen`.

use std::time::Duration;

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use crate::a2a::model::ErrorKind;

#[derive(Clone, Debug, PartialEq)]
pub struct Behavior {
    pub prefix: String,
    /// The scenario's name.
    pub title: String,
    /// Run on the first turn, and on each later one that `later` does not cover.
    pub steps: Vec<Step>,
    /// The first that matches is taken.
    pub later: Vec<LaterTurn>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LaterTurn {
    /// In lower case, since a message's text matches in any case.
    pub starts_with: String,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// Moves the task to a state of `model::state`, with a status message if there is a text.
    Status {
        state: &'static str,
        text: Option<String>,
    },
    /// A status update to working, with this object as its metadata.
    Progress(Value),
    Artifact(Artifact),
    /// Answers with a Message of this text and makes no task. Always the only step.
    Reply(String),
    /// Fails the call with `Internal`, `UnsupportedOperation` or `TaskNotCancelable`. Always last.
    Raise {
        kind: ErrorKind,
        message: String,
    },
    Pause(Duration),
    /// Leaves the task as it is until a client cancels it. Always last.
    AwaitCancel,
    /// The same, but the executor stops with no event, and leaves it to its SDK to tell of that.
    AwaitQuietCancel,
}

/// One artifact update.
#[derive(Clone, Debug, PartialEq)]
pub struct Artifact {
    /// Updates of one turn with the same number share an artifact ID. A later one that does not
    /// append replaces the artifact.
    pub number: usize,
    pub name: Option<String>,
    pub part: Part,
    pub append: bool,
    pub last_chunk: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Text(String),
    /// A file sent as `raw`: the UTF-8 bytes of `content`.
    File {
        content: String,
        filename: String,
        media_type: String,
    },
    Url {
        url: String,
        filename: String,
        media_type: String,
    },
    Data(Value),
}

impl Part {
    /// The part in ProtoJSON.
    pub fn to_json(&self) -> Value {
        match self {
            Self::Text(text) => json!({ "text": text }),
            Self::File {
                content,
                filename,
                media_type,
            } => {
                let raw = STANDARD.encode(content);
                json!({ "raw": raw, "filename": filename, "mediaType": media_type })
            }
            Self::Url {
                url,
                filename,
                media_type,
            } => json!({ "url": url, "filename": filename, "mediaType": media_type }),
            Self::Data(data) => json!({ "data": data }),
        }
    }
}
