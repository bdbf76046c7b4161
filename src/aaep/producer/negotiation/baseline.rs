//! The sessions of levels 1 and 2, which show the tests of `negotiation` what each prompt leads to
//! when no term holds anything back.

use std::{sync::Arc, time::Duration};

use super::Step;
use crate::aaep::{
    message::{Kind, Message, any_of_kind},
    producer::{
        driver::{Driver, OwnSession},
        prompts::{Intent, Prompt},
    },
    terms::Terms,
};

type Events = [Arc<Message>];

pub struct Baseline(Vec<(Prompt, Vec<Arc<Message>>)>);

impl Baseline {
    pub fn of(driver: &Driver<'_>) -> Self {
        let log = &driver.endpoint.log;
        let session = |own: &OwnSession| {
            let ours = |it: &Message| it.link == own.link && it.session() == Some(&own.session);
            let events = log.select(ours);
            let is_cut = log.was_lost(own.link) && !events.iter().any(|it| it.is_terminal());
            (!is_cut).then(|| (own.prompt.clone(), events))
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
        self.0.iter().map(|(_, events)| &events[..])
    }

    pub fn of_intent(&self, intent: Intent) -> impl Iterator<Item = &Events> {
        let same = self.0.iter().filter(move |(it, _)| it.intent == intent);
        same.map(|(_, events)| &events[..])
    }

    /// Whether the first prompt of an intent led to this kind of event.
    pub fn leads_to(&self, intent: Intent, kind: Kind) -> bool {
        let first = self.of_intent(intent).next();
        first.is_some_and(|events| any_of_kind(events, kind))
    }

    pub fn require(&self, intent: Intent, kind: Kind) -> Step {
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
    pub fn ask(&self, prompt: &Prompt, kind: Kind) -> Step<&Arc<Message>> {
        let same = self.0.iter().filter(|(it, _)| it.text == prompt.text);
        let ask = same.flat_map(|(_, events)| events).find(|it| it.is(kind));
        ask.ok_or_else(|| format!("no {} was seen; {}", kind.name(), prompt.intent.advice()))
    }

    /// The longest that a session was silent before it asked anything.
    pub fn longest_silence(&self) -> Duration {
        let pairs = self.all().flat_map(|events| {
            let ask = events.iter().position(|event| event.is_ask());
            events[..ask.map_or(events.len(), |ask| ask + 1)].windows(2)
        });
        let gaps = pairs.map(|pair| pair[1].at.saturating_sub(pair[0].at));
        gaps.max().unwrap_or_default()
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
