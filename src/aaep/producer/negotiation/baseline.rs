//! The sessions of levels 1 and 2, which show the tests of `negotiation` what each prompt leads to
//! when no term holds anything back.

use std::{sync::Arc, time::Duration};

use super::OrUntestable;
use crate::aaep::{
    judge::asks::follows_up,
    message::{Kind, Message, any_of_kind},
    producer::{
        driver::{Driver, OwnSession},
        prompts::{Intent, Prompt},
    },
    terms::Terms,
};

type Events = [Arc<Message>];

pub struct Baseline(Vec<Earlier>);

struct Earlier {
    prompt: Prompt,
    events: Vec<Arc<Message>>,
    replies: Vec<Arc<Message>>,
}

impl Earlier {
    /// When the producer was last given cause to go on before this event: by the event before, a
    /// reply or a timeout. None if it was still waiting for a reply.
    fn free_since(&self, at: usize) -> Option<Duration> {
        let (earlier, event) = (&self.events[..at], &self.events[at]);
        let last = earlier.last()?.at;
        let Some(ask) = earlier.iter().rfind(|it| it.is_ask()) else {
            return Some(last);
        };
        let mut replies = self.replies.iter();
        let reply = replies.rfind(|it| (ask.index..event.index).contains(&it.index));
        // A timer may fire a little early.
        let expiry = ask.timeout().map(|open| ask.at + open.mul_f64(0.9));
        let cause = (reply.map(|it| it.at)).max(expiry.filter(|it| *it < event.at))?;
        follows_up(event).then_some(cause.max(last))
    }
}

impl Baseline {
    pub fn of(driver: &Driver<'_>) -> Self {
        let log = &driver.endpoint.log;
        let session = |own: &OwnSession| {
            let ours = |it: &Message| it.link == own.link && it.session() == Some(&own.session);
            let events = log.select(ours);
            let is_cut = log.was_lost(own.link) && !events.iter().any(|it| it.is_terminal());
            let replies = log.select(|it| {
                let about = it.sent.as_ref().and_then(|sent| sent.session.as_ref());
                about == Some(&own.session)
            });
            (!is_cut).then(|| Earlier {
                prompt: own.prompt.clone(),
                events,
                replies,
            })
        };
        Self(
            driver
                .notes()
                .own_sessions
                .iter()
                .filter_map(session)
                .collect(),
        )
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn all(&self) -> impl Iterator<Item = &Events> {
        self.0.iter().map(|it| &it.events[..])
    }

    pub fn of_intent(&self, intent: Intent) -> impl Iterator<Item = &Events> {
        let same = self.0.iter().filter(move |it| it.prompt.intent == intent);
        same.map(|it| &it.events[..])
    }

    /// Whether the first prompt of an intent led to this kind of event.
    pub fn leads_to(&self, intent: Intent, kind: Kind) -> bool {
        let first = self.of_intent(intent).next();
        first.is_some_and(|events| any_of_kind(events, kind))
    }

    pub fn require(&self, intent: Intent, kind: Kind) -> OrUntestable {
        match self.leads_to(intent, kind) {
            true => Ok(()),
            false => Err(format!("no {} was seen; {}", kind.name(), intent.advice())),
        }
    }

    /// A prompt that leads to many kinds of event.
    pub fn busy_intent(&self) -> Intent {
        match self.leads_to(Intent::Tool, Kind::Invoked) {
            true => Intent::Tool,
            false => Intent::Plain,
        }
    }

    /// The confirmation or clarification that a prompt led to.
    pub fn ask(&self, prompt: &Prompt, kind: Kind) -> OrUntestable<&Arc<Message>> {
        let same = self.0.iter().filter(|it| it.prompt.text == prompt.text);
        let ask = same.flat_map(|it| &it.events).find(|it| it.is(kind));
        ask.ok_or_else(|| format!("no {} was seen; {}", kind.name(), prompt.intent.advice()))
    }

    /// The longest that a session was silent while it waited for no reply.
    pub fn longest_silence(&self) -> Duration {
        let gaps = self.0.iter().flat_map(|session| {
            let events = session.events.iter().enumerate();
            events.filter_map(|(at, event)| Some(event.at.saturating_sub(session.free_since(at)?)))
        });
        gaps.max().unwrap_or_default()
    }

    /// Whether an ask defaults to an action that was never seen to run, and so may take any time.
    pub fn is_untimed(&self, ask: &Message) -> bool {
        let acted = |events: &Events| {
            let mut after = events.iter().skip_while(|it| !it.defaults_to_accept());
            after.any(|it| it.is(Kind::Invoked))
        };
        ask.defaults_to_accept() && !self.all().any(acted)
    }

    /// Whether a session with this kind of ask ended only after a reply.
    pub fn waits_for(&self, kind: Kind) -> bool {
        self.0.iter().any(|it| {
            let end = it.events.last().filter(|end| end.is_terminal());
            let replied = end.zip(it.replies.first());
            any_of_kind(&it.events, kind) && replied.is_some_and(|(end, it)| it.index < end.index)
        })
    }

    /// Whether the producer leaves `awaiting_input` for other work while an ask is open (6.1).
    pub fn works_while_waiting(&self) -> bool {
        self.0.iter().any(|session| {
            let events = session.events.iter().enumerate();
            let mut left = events.filter(|(_, it)| it.value["from_state"] == "awaiting_input");
            left.any(|(at, _)| session.free_since(at).is_none())
        })
    }

    /// A kind of event that every earlier session with this intent had, and these events lack.
    pub fn missing(&self, intent: Intent, terms: &Terms, events: &Events) -> Option<Kind> {
        use Kind::*;
        // A session that went another way this time owes only its start.
        let diverged = any_of_kind(events, Errored)
            || any_of_kind(events, Cancelled)
            || events.iter().any(|event| event.is_ask());
        let kinds = [Started, State, Invoked, ToolCompleted, Output, Completed];
        kinds.into_iter().find(|kind| {
            let usual = self.leads_to(intent, *kind)
                && self
                    .of_intent(intent)
                    .all(|earlier| any_of_kind(earlier, *kind));
            // Changes of state may be merged to keep a rate (5.6.1).
            let merged = *kind == State && terms.rate().is_some();
            usual
                && terms.admits(*kind)
                && !any_of_kind(events, *kind)
                && !merged
                && (!diverged || *kind == Started)
        })
    }
}
