//! Judges recorded messages for `producer`, `subscriber` and `validate`. It makes no traffic.

pub mod asks;
mod clarification;
mod confirmation;
pub mod defect;
mod event;
pub mod handshake;
mod lifecycle;
pub mod output;
pub mod secrets;
mod session;

mod timeout;
mod tools;

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

pub use event::event;
pub use session::{Gaps, Session, View};

use super::{
    message::Message,
    rule::Rule,
    verdicts::{Finding, Verdicts},
};

/// Judges the order of events in each session, and what became of its confirmations.
pub fn sessions(sessions: &[Session], verdicts: &mut Verdicts) {
    for session in sessions {
        lifecycle::judge(session, verdicts);
        tools::judge(session, verdicts);
        output::judge(session, verdicts);
    }
    let history = asks::trace(sessions);
    confirmation::judge(&history, verdicts);
    clarification::judge(&history, verdicts);
}

/// Holds the timestamp of a live message to within some minutes of the kit's clock.
pub fn clock(rule: Rule, message: &Arc<Message>, minutes: i64, verdicts: &mut Verdicts) {
    let Some(time) = message.time else { return };
    let near = (message.wall - time).num_minutes().abs() < minutes;
    verdicts.check(rule, near, || {
        let expected = format!("a time within {minutes} minutes of the kit's clock");
        Finding::field(message, "timestamp", expected)
    });
}

/// The events that one connection has carried, by ID.
#[derive(Default)]
pub struct Deliveries(HashMap<String, u64>);

impl Deliveries {
    /// False for an event that is delivered again, which is legal (8.2.4).
    pub fn is_new(&mut self, event: &Arc<Message>, verdicts: &mut Verdicts) -> bool {
        let Some(id) = event.str("event_id") else {
            return true;
        };
        let mut hasher = DefaultHasher::new();
        event.value.hash(&mut hasher);
        let content = hasher.finish();
        let earlier = self.0.insert(id.to_owned(), content);
        if earlier == Some(content) {
            return false;
        }
        verdicts.check(Rule::EventIdUnique, earlier.is_none(), || {
            Finding::field(event, "event_id", "an ID of its own")
                .adding("which an earlier, different event has")
        });
        true
    }
}
