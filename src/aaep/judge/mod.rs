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
    collections::{HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

pub use event::event;
pub use lifecycle::after_end;
pub use session::{Gaps, Session, View};

use super::{
    message::Message,
    rule::Rule,
    verdicts::{Finding, Verdicts},
};

/// Stands for a value that is only ever compared, so that a long file leaves little in memory.
pub fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// What earlier sessions have shown, for one who judges them a few at a time.
#[derive(Default)]
pub struct Memory {
    /// The digests of the reply tokens that were issued.
    tokens: HashSet<u64>,
    /// The digests of each confirmed action, paired with the tool that accepting it led to.
    actions: HashSet<u64>,
    /// Rules that an action broke with no reject before it.
    before_any_reject: HashSet<Rule>,
}

/// Judges the order of events in each session, and what became of its confirmations.
pub fn sessions(sessions: &[Session], memory: &mut Memory, verdicts: &mut Verdicts) {
    for session in sessions {
        lifecycle::judge(session, verdicts);
        tools::judge(session, verdicts);
        output::judge(session, verdicts);
    }
    let history = asks::trace(sessions, memory);
    confirmation::judge(&history, memory, verdicts);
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

/// The events that one connection has carried: the digests of each ID and its content.
#[derive(Default)]
pub struct Deliveries(HashMap<u64, u64>);

impl Deliveries {
    /// False for an event that is delivered again, which is legal (8.2.4).
    pub fn is_new(&mut self, event: &Arc<Message>, verdicts: &mut Verdicts) -> bool {
        let Some(id) = event.str("event_id") else {
            return true;
        };
        let content = digest(&event.value);
        let earlier = self.0.insert(digest(id), content);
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
