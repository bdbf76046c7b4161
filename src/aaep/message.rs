//! Parses one message and names the message types. Used by all of `aaep`.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use serde_json::Value;

pub const CONTEXT: &str = "https://aaep-protocol.org/context/v1";
pub const TYPE_URI: &str = "https://aaep-protocol.org/types/";
pub const VERSION: &str = "1.0.0";

pub const CONFIRMATION_REPLY: &str = "confirmation.reply";
pub const CLARIFICATION_REPLY: &str = "clarification.reply";
pub const REQUEST: &str = "subscription.request";
pub const ACCEPTED: &str = "subscription.accepted";
pub const REJECTED: &str = "subscription.rejected";
pub const RENEGOTIATE: &str = "subscription.renegotiate";
pub const CLOSE: &str = "subscription.close";
pub const MANIFEST: &str = "aaep:producer.manifest";

/// The twelve core event types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Started,
    Completed,
    Errored,
    Cancelled,
    State,
    Progress,
    Invoked,
    ToolCompleted,
    Output,
    Confirmation,
    Clarification,
    Handoff,
}

impl Kind {
    pub const ALL: [Self; 12] = [
        Self::Started,
        Self::Completed,
        Self::Errored,
        Self::Cancelled,
        Self::State,
        Self::Progress,
        Self::Invoked,
        Self::ToolCompleted,
        Self::Output,
        Self::Confirmation,
        Self::Clarification,
        Self::Handoff,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Started => "session.started",
            Self::Completed => "session.completed",
            Self::Errored => "session.errored",
            Self::Cancelled => "session.cancelled",
            Self::State => "state.changed",
            Self::Progress => "progress.updated",
            Self::Invoked => "tool.invoked",
            Self::ToolCompleted => "tool.completed",
            Self::Output => "output.streaming",
            Self::Confirmation => "awaiting.confirmation",
            Self::Clarification => "awaiting.clarification",
            Self::Handoff => "handoff.requested",
        }
    }

    pub fn compact(self) -> String {
        format!("aaep:agent.{}", self.name())
    }

    pub fn of(event: &Value) -> Option<Self> {
        let name = core_name(event["type"].as_str()?)?.strip_prefix("agent.")?;
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    pub fn is_terminal(self) -> bool {
        matches!(self, Self::Completed | Self::Errored | Self::Cancelled)
    }

    pub fn is_ask(self) -> bool {
        matches!(self, Self::Confirmation | Self::Clarification)
    }

    pub fn is_critical(self) -> bool {
        self.is_ask() || matches!(self, Self::Errored | Self::Handoff)
    }
}

/// The local name of a type in the core namespace, in either of its two spellings.
pub fn core_name(written: &str) -> Option<&str> {
    let compact = written.strip_prefix("aaep:");
    compact.or_else(|| written.strip_prefix(TYPE_URI))
}

#[derive(Debug, Default)]
pub struct Message {
    /// Its place among all messages of a run or a file.
    pub index: usize,
    /// The line on which it starts, in a file.
    pub line: usize,
    /// The connection that carried it.
    pub link: usize,
    /// Since the run began.
    pub at: Duration,
    /// By the kit's clock. In a file, its own timestamp.
    pub wall: DateTime<Utc>,
    pub text: String,
    /// Null if `unreadable`.
    pub value: Value,
    pub unreadable: Option<Unreadable>,
    pub kind: Option<Kind>,
    pub time: Option<DateTime<Utc>>,
    /// Set if the kit sent it.
    pub sent: Option<Sent>,
}

#[derive(Debug, PartialEq)]
pub enum Unreadable {
    Encoding,
    Json(String),
}

#[derive(Debug, Default)]
pub struct Sent {
    /// The session that it concerns, which a reply does not name.
    pub session: Option<String>,
    /// It went without credentials.
    pub anonymous: bool,
    /// When the other side had taken it, as far as the transport tells.
    pub delivered: OnceLock<DateTime<Utc>>,
    /// Set if a gateway answered for it or its connection broke, so that it may not have arrived.
    pub lost: OnceLock<()>,
}

impl Message {
    pub fn parse(bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(bytes).into_owned();
        // Text in another encoding is still read, so that it is not also missed in its session.
        let (value, unreadable) = match serde_json::from_str(&text) {
            Ok(value) if text.as_bytes() == bytes => (value, None),
            Ok(value) => (value, Some(Unreadable::Encoding)),
            Err(error) => (Value::Null, Some(Unreadable::Json(error.to_string()))),
        };
        Self {
            kind: Kind::of(&value),
            time: value["timestamp"].as_str().and_then(parse_time),
            text,
            value,
            unreadable,
            ..Self::default()
        }
    }

    pub fn str(&self, field: &str) -> Option<&str> {
        self.value[field].as_str()
    }

    /// A field as a failure quotes it.
    pub fn quote(&self, field: &str) -> String {
        show_field(&self.value, field)
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.kind == Some(kind)
    }

    pub fn has_type(&self, name: &str) -> bool {
        self.str("type") == Some(name)
    }

    pub fn is_terminal(&self) -> bool {
        self.kind.is_some_and(Kind::is_terminal)
    }

    pub fn is_ask(&self) -> bool {
        self.kind.is_some_and(Kind::is_ask)
    }

    pub fn is_critical(&self) -> bool {
        self.value["urgency"] == "critical" || self.kind.is_some_and(Kind::is_critical)
    }

    pub fn is_lost(&self) -> bool {
        self.sent
            .as_ref()
            .is_some_and(|sent| sent.lost.get().is_some())
    }

    pub fn note_lost(&self) {
        if let Some(sent) = &self.sent {
            sent.lost.get_or_init(|| ());
        }
    }

    pub fn is_reply(&self) -> bool {
        self.has_type(CONFIRMATION_REPLY) || self.has_type(CLARIFICATION_REPLY)
    }

    pub fn answers_handshake(&self) -> bool {
        self.sent.is_none() && (self.has_type(ACCEPTED) || self.has_type(REJECTED))
    }

    /// Whatever a producer sends that is no other kind of message is held to the rules of events.
    pub fn is_event(&self) -> bool {
        let other = [REQUEST, ACCEPTED, REJECTED, RENEGOTIATE, CLOSE, MANIFEST];
        let is_other = || self.is_reply() || other.iter().any(|name| self.has_type(name));
        self.sent.is_none() && (self.kind.is_some() || !is_other())
    }

    /// The session of an event.
    pub fn session(&self) -> Option<&str> {
        self.str("session_id").filter(|_| self.is_event())
    }

    /// Either of two fields may say so (4.4.1, 6.4.1).
    pub fn is_irreversible(&self) -> bool {
        self.value["irreversible"] == true || self.value["reversibility"] == "irreversible"
    }

    pub fn defaults_to_accept(&self) -> bool {
        self.value["default_decision"] == "accept"
    }

    /// How long a confirmation or clarification stays open.
    pub fn timeout(&self) -> Option<Duration> {
        const LONGEST: f64 = 86_400.0;
        let seconds = self.value["timeout_seconds"].as_f64()?;
        (seconds > 0.0).then(|| Duration::from_secs_f64(seconds.min(LONGEST)))
    }

    /// Its timestamp has no fraction, and so may be up to a second early.
    pub fn in_whole_seconds(&self) -> bool {
        self.str("timestamp")
            .is_some_and(|time| !time.contains('.'))
    }

    /// What to call it in a sentence.
    pub fn label(&self) -> String {
        match (self.kind, self.str("type")) {
            (Some(kind), _) => kind.name().into(),
            (None, Some(name)) => name.chars().take(SHOWN).collect(),
            (None, None) => "message".into(),
        }
    }
}

pub fn any_of_kind(events: &[Arc<Message>], kind: Kind) -> bool {
    events.iter().any(|event| event.is(kind))
}

pub fn parse_time(text: &str) -> Option<DateTime<Utc>> {
    Some(DateTime::parse_from_rfc3339(text).ok()?.to_utc())
}

pub fn stamp(time: DateTime<Utc>) -> String {
    time.to_rfc3339_opts(SecondsFormat::Millis, true)
}

pub fn delta(duration: Duration) -> TimeDelta {
    TimeDelta::from_std(duration).unwrap_or_default()
}

/// A new identifier, such as `evt_` and 32 hexadecimal digits.
pub fn new_id(prefix: &str) -> String {
    format!("{prefix}_{}", uuid::Uuid::new_v4().simple())
}

/// A JSON number with no fraction, however it is written.
pub fn whole(value: &Value) -> Option<u64> {
    let written = value.as_f64().filter(|n| *n >= 0.0 && n.fract() == 0.0);
    value.as_u64().or(written.map(|n| n as u64))
}

pub fn strings(value: &Value) -> Vec<&str> {
    let items = value.as_array().into_iter().flatten();
    items.filter_map(Value::as_str).collect()
}

/// Sets the fields of `over` in `base`.
pub fn merged(mut base: Value, over: Value) -> Value {
    if let (Some(base), Value::Object(over)) = (base.as_object_mut(), over) {
        base.extend(over);
    }
    base
}

pub fn remove(value: &mut Value, field: &str) {
    if let Some(fields) = value.as_object_mut() {
        fields.shift_remove(field);
    }
}

pub fn without(mut value: Value, fields: &[&str]) -> Value {
    fields.iter().for_each(|field| remove(&mut value, field));
    value
}

/// Characters of a value that a failure quotes.
const SHOWN: usize = 200;

/// A value as a failure quotes it.
pub fn show(value: &Value) -> String {
    let text = value.to_string();
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("{}… ({} bytes)", &text[..end], text.len()),
        None => text,
    }
}

/// A field as a failure quotes it.
pub fn show_field(value: &Value, field: &str) -> String {
    value.get(field).map_or("nothing".into(), show)
}
