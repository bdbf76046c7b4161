//! One session as one subscriber saw it: what `producer` and `validate` hand to the judges.

use std::{sync::Arc, time::Duration};

use chrono::{DateTime, TimeDelta, Utc};

use crate::aaep::{
    message::{Kind, Message},
    terms::Terms,
};

/// Where events may be missing through no fault of the producer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Gaps {
    #[default]
    Nowhere,
    /// Output is coalesced.
    BeforeChunks,
    /// Events are filtered, or merged to keep a rate.
    Anywhere,
}

/// How much of a session the recording can be trusted to show.
#[derive(Clone, Debug, Default)]
pub struct View {
    /// It may have begun before the recording did.
    pub joined_late: bool,
    /// Why no more of it is to be expected. Without this, a missing end proves nothing.
    pub exhausted: Option<String>,
    /// Every reply that the producer got is in the recording.
    pub all_replies: bool,
    /// The subscription that the handshake gave, if there was one.
    pub subscription: Option<String>,
    pub terms: Terms,
    pub gaps: Gaps,
    /// The kit's clock less the producer's.
    pub skew: TimeDelta,
    /// The longest that the kit itself was kept from running.
    pub lag: Duration,
    /// When the kit stopped waiting for it, by the kit's clock.
    pub until: Option<DateTime<Utc>>,
    /// The kit waited for another event for as long as it would, and none came.
    pub fell_silent: bool,
    /// It was run beside another, with the opposite reply.
    pub concurrent: bool,
}

#[derive(Debug, Default)]
pub struct Session {
    /// In order, each once.
    pub events: Vec<Arc<Message>>,
    pub replies: Vec<Arc<Message>>,
    pub view: View,
}

impl Session {
    /// The events up to and with the first terminal one.
    pub fn body(&self) -> &[Arc<Message>] {
        let end = self.events.iter().position(|event| event.is_terminal());
        &self.events[..end.map_or(self.events.len(), |end| end + 1)]
    }

    pub fn terminal(&self) -> Option<&Arc<Message>> {
        self.events.iter().find(|event| event.is_terminal())
    }

    pub fn shows(&self, kind: Kind) -> bool {
        kind.is_critical() || self.view.terms.admits(kind)
    }

    /// When a message passed, by the producer's clock. Never earlier than the truth.
    pub fn seen(&self, message: &Message) -> DateTime<Utc> {
        message.wall - self.view.skew
    }

    /// Puts critical events back behind those that they overtook under a rate limit (5.6.1).
    pub fn undo_overtaking(&mut self) {
        let place = |event: &Message| (event.time, event.value["sequence_number"].as_u64());
        for start in (0..self.events.len()).rev() {
            let mut at = start;
            while self.events[at].is_critical()
                && self.events.get(at + 1).is_some_and(|next| {
                    let (this, other) = (place(&self.events[at]), place(next));
                    other < this || (other == this && self.events[at].is_terminal())
                })
            {
                self.events.swap(at, at + 1);
                at += 1;
            }
        }
    }
}
