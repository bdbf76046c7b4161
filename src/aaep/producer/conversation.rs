//! Follows one session that the kit started, and answers what it asks. Made by the `Driver`.

use std::{collections::HashSet, sync::Arc, time::Duration};

use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    channel::Channel,
    driver::{Driver, OwnSession},
};
use crate::{
    aaep::{
        judge::asks::follows_up,
        message::{Kind, Message, any_of_kind},
        reply,
        rule::Rule,
        wire::{Cursor, Waited, Wanted, name_lost, retry::REPEATS},
    },
    net::Identity,
};

/// A session that never stops sending is followed for this many timeouts.
const LONGEST_SESSION: u32 = 3;
/// A session that asks without end gets this many answers.
const MOST_ANSWERS: usize = 8;

pub struct Conversation<'a> {
    driver: &'a Driver<'a>,
    pub channel: &'a Channel,
    pub session: String,
    own: usize,
    cursor: Cursor,
    /// Its events so far, each once.
    pub events: Vec<Arc<Message>>,
    seen: HashSet<(Option<String>, usize)>,
    /// How long to wait for the next event.
    pub patience: Duration,
    pub deadline: Instant,
    pub fell_silent: bool,
    answers: usize,
}

impl<'a> Conversation<'a> {
    pub fn new(
        driver: &'a Driver<'a>,
        channel: &'a Channel,
        session: String,
        own: usize,
        cursor: Cursor,
    ) -> Self {
        Self {
            driver,
            channel,
            session,
            own,
            cursor,
            events: Vec::new(),
            seen: HashSet::new(),
            patience: driver.timeout(),
            deadline: Instant::now() + driver.timeout() * LONGEST_SESSION,
            fell_silent: false,
            answers: 0,
        }
    }

    pub fn note(&self, change: impl FnOnce(&mut OwnSession)) {
        change(&mut self.driver.notes().own_sessions[self.own]);
    }

    /// The same session, as another subscription gets it.
    pub fn on(&self, channel: &'a Channel) -> Self {
        let cursor = self.driver.endpoint.log.cursor_at(channel.link, 0);
        Self {
            patience: self.patience,
            ..Self::new(self.driver, channel, self.session.clone(), self.own, cursor)
        }
    }

    /// From now on, an action in this session breaks this rule.
    pub fn guard(&self, rule: Rule, occasion: &'static str) {
        self.note(|own| own.guard = Some((rule, occasion)));
    }

    pub fn replies(&self) -> Vec<Arc<Message>> {
        let ours = |it: &Message| {
            it.sent
                .as_ref()
                .is_some_and(|sent| sent.session.as_ref() == Some(&self.session))
        };
        self.driver.endpoint.log.select(ours)
    }

    /// Names the first reply that was lost on the way.
    pub fn lost_reply(&self) -> Option<String> {
        name_lost(&self.replies())
    }

    /// Why the rest of the session cannot be seen, if its connection ended first.
    pub fn is_whole(&self) -> Result<(), String> {
        let cut = self.driver.endpoint.log.ended(self.channel.link);
        cut.filter(|_| !self.has_ended()).map_or(Ok(()), Err)
    }

    /// As `find`, but silence does not count while events are waiting for a rate limit.
    async fn find_due(
        &self,
        cursor: &mut Cursor,
        mut until: Instant,
        wanted: Wanted<'_>,
    ) -> Waited {
        loop {
            let waited = self.find(cursor, until, wanted).await;
            if !matches!(waited, Waited::Silent) || !self.channel.is_backlogged() {
                return waited;
            }
            if self.is_overdue() {
                self.note(|own| own.backlogged = true);
                return Waited::Ended("the rate limit still holds events back".into());
            }
            until = Instant::now() + Duration::from_millis(100);
        }
    }

    /// As `peek`, for an event that is due.
    pub async fn expect(
        &self,
        wait: Duration,
        wanted: impl Fn(&Message) -> bool + Sync,
    ) -> Option<Arc<Message>> {
        let until = Instant::now() + wait;
        self.find_due(&mut self.cursor.clone(), until, &wanted)
            .await
            .got()
    }

    /// Whether it has run for longer than the kit follows it.
    pub fn is_overdue(&self) -> bool {
        Instant::now() >= self.deadline
    }

    async fn find(&self, cursor: &mut Cursor, until: Instant, wanted: Wanted<'_>) -> Waited {
        let ours = |event: &Message| event.session() == Some(&self.session) && wanted(event);
        let waited = cursor.find(until, &ours).await;
        if !matches!(waited, Waited::Ended(_)) {
            let now = self.driver.endpoint.log.now();
            self.note(|own| own.until = now);
        }
        waited
    }

    /// Waits for such an event, and leaves it and all others to be read.
    pub async fn peek(
        &self,
        wait: Duration,
        wanted: impl Fn(&Message) -> bool + Sync,
    ) -> Option<Arc<Message>> {
        self.find(&mut self.cursor.clone(), Instant::now() + wait, &wanted)
            .await
            .got()
    }

    /// Whether the session's terminal event comes in this time. It takes no event.
    pub async fn ends_within(&self, wait: Duration) -> bool {
        self.peek(wait, Message::is_terminal).await.is_some()
    }

    /// Gives the producer time to do what it should not.
    pub async fn pause(&self, wait: Duration) {
        self.peek(wait, |_| false).await;
    }

    /// The next event; None once the session has ended, fallen silent or run too long.
    pub async fn next(&mut self) -> Option<Arc<Message>> {
        let until = Instant::now() + self.patience;
        while !self.has_ended() && !self.fell_silent && !self.is_overdue() {
            let mut cursor = self.cursor.clone();
            let waited = self.find_due(&mut cursor, until, &|_| true).await;
            self.cursor = cursor;
            match waited {
                Waited::Got(event) if self.is_new(&event) => {
                    self.events.push(Arc::clone(&event));
                    return Some(event);
                }
                Waited::Got(_) => {}
                Waited::Silent => {
                    self.fell_silent = true;
                    self.note(|own| own.silent_for = Some(self.patience));
                }
                Waited::Ended(_) => break,
            }
        }
        None
    }

    fn is_new(&mut self, event: &Message) -> bool {
        let id = event.str("event_id").map(str::to_owned);
        self.seen.insert((id, event.text.len()))
            || !self
                .events
                .iter()
                .rev()
                .take(64)
                .any(|other| other.value == event.value)
    }

    /// Reads up to an event of this kind, and deals with whatever is asked before it.
    pub async fn until_asked(&mut self, kind: Kind) -> Option<Arc<Message>> {
        while let Some(event) = self.next().await {
            if event.is(kind) {
                return Some(event);
            }
            self.deal_with(&event, "reject").await;
        }
        None
    }

    /// Reads to the end, with this decision for each further confirmation.
    pub async fn finish(&mut self, decision: &str) {
        while let Some(event) = self.next().await {
            self.deal_with(&event, decision).await;
        }
        self.note(|own| own.finished = true);
    }

    /// Reads to the end, and answers nothing.
    pub async fn read_to_end(&mut self) {
        while self.next().await.is_some() {}
        self.note(|own| own.finished = true);
    }

    async fn deal_with(&mut self, event: &Message, decision: &str) {
        if !event.is_ask() || self.answers == MOST_ANSWERS {
            return;
        }
        self.answers += 1;
        // A moment shows whether the producer asks again without waiting.
        self.peek(Duration::from_millis(30), Message::is_ask).await;
        let sent = self.answer(event, decision).await;
        // Level 1 takes no replies, so its producer may sit out the timeout.
        let brief = self.patience.min(Duration::from_secs(2)) + self.driver.endpoint.log.lag();
        let reacts = |next: &Message| next.index > sent.index && follows_up(next);
        if self.driver.settings.level == 1 && self.peek(brief, reacts).await.is_none() {
            self.abandon();
        }
    }

    /// Stops following it, with no blame for what is then not seen.
    pub fn abandon(&mut self) {
        self.deadline = Instant::now();
    }

    /// A valid reply. `decision` is for a confirmation.
    pub fn reply(&self, ask: &Message, decision: &str) -> Value {
        // The producer compares the time with its own clock, which may not be the kit's.
        let now = self.driver.endpoint.log.now();
        let time = ask.time.map_or(now, |asked| asked + (now - ask.wall));
        let mut reply = reply::to(&ask.value, decision, &self.channel.name(), time);
        reply["decided_by"] = json!("auto:agent-tck");
        reply
    }

    /// Sends a valid reply.
    pub async fn answer(&self, ask: &Message, decision: &str) -> Arc<Message> {
        self.decide(ask, &self.reply(ask, decision)).await
    }

    /// Sends the reply that should settle an ask. If that is lost, nothing that follows is judged,
    /// and a reject keeps the session from waiting for its timeout.
    pub async fn decide(&self, ask: &Message, reply: &Value) -> Arc<Message> {
        let first = self.send(reply).await;
        let mut lost = first.is_lost();
        for _ in 1..REPEATS {
            lost = lost && self.send(&self.reply(ask, "reject")).await.is_lost();
        }
        first
    }

    pub async fn send(&self, reply: &Value) -> Arc<Message> {
        self.send_text(&reply.to_string(), Identity::Primary).await
    }

    pub async fn send_text(&self, text: &str, identity: Identity) -> Arc<Message> {
        self.channel
            .send_text(text, Some(&self.session), identity)
            .await
            .0
    }

    pub fn saw(&self, kind: Kind) -> bool {
        any_of_kind(&self.events, kind)
    }

    pub fn has_ended(&self) -> bool {
        self.events.last().is_some_and(|event| event.is_terminal())
    }
}
