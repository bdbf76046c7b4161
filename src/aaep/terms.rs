//! Reads the terms of a subscription (5.3), for the tests, the judges and the reference producer.

use serde_json::{Value, json};

use super::message::{Kind, Message, TYPE_URI, merged, strings, whole};

/// A capabilities object. The default is that of a subscriber who made no handshake.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Terms(pub Value);

impl Terms {
    /// A term that the producer leaves out stands as requested, as in the example of 5.4.3.
    pub fn agreed(requested: &Value, accepted: &Value) -> Self {
        let honoured = accepted["honored_capabilities"].clone();
        Self(merged(requested.clone(), honoured))
    }

    /// The terms whose absence from a request allows less than a producer might honour (5.3.1).
    pub fn defaults() -> Value {
        json!({
            "supports_confirmation_reply": false,
            "supports_clarification_reply": false,
            "coalesce_boundaries": Self::default().boundaries(),
        })
    }

    pub fn rate(&self) -> Option<u64> {
        whole(&self.0["max_events_per_second"]).filter(|rate| *rate > 0)
    }

    /// Whether the subscriber can reply to this kind of ask.
    pub fn replies_to(&self, kind: Kind) -> bool {
        self.0[Self::reply_term(kind)] == true
    }

    pub fn reply_term(kind: Kind) -> &'static str {
        match kind {
            Kind::Clarification => "supports_clarification_reply",
            _ => "supports_confirmation_reply",
        }
    }

    pub fn languages(&self) -> Vec<&str> {
        strings(&self.0["languages"])
    }

    pub fn boundaries(&self) -> Vec<&str> {
        match self.0.get("coalesce_boundaries") {
            Some(listed) => strings(listed),
            None => vec!["sentence", "completion"],
        }
    }

    /// Whether the filters let the type of this compact name through.
    pub fn admits_name(&self, name: &str) -> bool {
        let filters = &self.0["event_filters"];
        let matches = |patterns| any_matches(&strings(patterns), name);
        filters.get("include").is_none_or(matches) && !matches(&filters["exclude"])
    }

    /// Whether the filters should hold an event back.
    pub fn stop(&self, event: &Message) -> bool {
        !event.is_critical() && event.kind.is_some_and(|kind| !self.admits(kind))
    }

    /// Whether the filters let a type through. Critical events pass them anyway.
    pub fn admits(&self, kind: Kind) -> bool {
        self.admits_name(&kind.compact())
    }
}

fn any_matches(patterns: &[&str], name: &str) -> bool {
    patterns.iter().any(|pattern| {
        let pattern = pattern.replace(TYPE_URI, "aaep:");
        match pattern.strip_suffix('*') {
            Some(prefix) => name.starts_with(prefix),
            None => name == pattern,
        }
    })
}

/// Whether two language tags are the same, or one is the other with more subtags (11.1.3).
pub fn languages_match(one: &str, other: &str) -> bool {
    let mut subtags = one.split('-').zip(other.split('-'));
    subtags.all(|(one, other)| one.eq_ignore_ascii_case(other))
}
