//! Keeps every message of a run in the order seen. The tests wait on it, and the judges read it.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use chrono::{DateTime, Utc};
use tokio::{
    sync::watch,
    time::{Instant, sleep, timeout_at},
};

use super::duplex::{Ending, MAX_MESSAGE};
use crate::{
    aaep::message::{Message, Sent, delta},
    engine::{
        Exchange, console,
        stop::Stop,
        text::{clip, printable},
    },
    net::{Redactor, lock},
};

/// The memory that the messages of one run may take: some 25,000 events of the usual size.
const MAX_WEIGHT: usize = 96 << 20;

pub struct Log {
    state: Mutex<State>,
    changed: watch::Sender<()>,
    began: Instant,
    began_wall: DateTime<Utc>,
    pub stop: Stop,
    /// Set under `--verbose-log`.
    echo: Option<Redactor>,
}

#[derive(Default)]
struct State {
    messages: Vec<Arc<Message>>,
    links: Vec<Link>,
    weight: usize,
    /// When each stall ended and how long it was, without those that a later one outdid.
    stalls: Vec<(Duration, Duration)>,
}

#[derive(Default)]
struct Link {
    /// The request that opened it, and the head of the answer.
    opening: Exchange,
    ended: Option<String>,
}

/// A generous guess at the size of a message once it is parsed.
fn weight(bytes: &[u8]) -> usize {
    let values = memchr::memchr3_iter(b',', b'{', b'[', bytes).count();
    400 + 3 * bytes.len() + 140 * values
}

impl Log {
    pub fn new(stop: Stop, echo: Option<Redactor>) -> Arc<Self> {
        Arc::new(Self {
            state: Mutex::default(),
            changed: watch::Sender::new(()),
            began: Instant::now(),
            began_wall: Utc::now(),
            stop,
            echo,
        })
    }

    /// The time of day, on a clock that never steps.
    pub fn now(&self) -> DateTime<Utc> {
        self.began_wall + delta(self.began.elapsed())
    }

    pub fn instant_of(&self, message: &Message) -> Instant {
        self.began + message.at
    }

    pub fn add_link(&self) -> usize {
        let mut state = lock(&self.state);
        state.links.push(Link::default());
        state.links.len() - 1
    }

    pub fn describe_link(&self, link: usize, opening: Exchange) {
        lock(&self.state).links[link].opening = opening;
    }

    pub fn opening(&self, link: usize) -> Exchange {
        lock(&self.state).links[link].opening.clone()
    }

    pub fn end_link(&self, link: usize, ending: Ending) {
        if let Ending::Limit(why) = &ending {
            self.stop.stop(why.clone());
        }
        let (Ending::Closed(why) | Ending::Limit(why)) = ending;
        lock(&self.state).links[link].ended.get_or_insert(why);
        self.changed.send_replace(());
    }

    /// Why a connection is over, if it is.
    pub fn ended(&self, link: usize) -> Option<String> {
        lock(&self.state).links[link].ended.clone()
    }

    /// None if it passes a limit, which also stops the run.
    pub fn received(&self, link: usize, bytes: &[u8]) -> Option<Arc<Message>> {
        let total = {
            let mut state = lock(&self.state);
            state.weight += weight(bytes);
            state.weight
        };
        if bytes.len() > MAX_MESSAGE {
            self.end_link(link, Ending::too_large());
        } else if total > MAX_WEIGHT {
            let why = format!(
                "the other side sent more than the kit keeps of one run: {} messages, and its limit is {} MiB once parsed",
                self.len(),
                MAX_WEIGHT >> 20
            );
            self.end_link(link, Ending::Limit(why));
        } else {
            return Some(self.push(link, Message::parse(bytes)));
        }
        None
    }

    /// Call it before the message leaves, so that whatever it causes comes after it.
    pub fn sending(&self, link: usize, text: &str, sent: Sent) -> Arc<Message> {
        let mut message = Message::parse(text.as_bytes());
        message.sent = Some(sent);
        self.push(link, message)
    }

    fn push(&self, link: usize, mut message: Message) -> Arc<Message> {
        if let Some(redactor) = &self.echo {
            let arrow = if message.sent.is_some() { '>' } else { '<' };
            let text = printable(&clip(&redactor.text(&message.text), 2000));
            console::err(&format!("{arrow} [{link}] {text}\n"));
        }
        let mut state = lock(&self.state);
        message.index = state.messages.len();
        message.link = link;
        message.at = self.began.elapsed();
        message.wall = self.began_wall + delta(message.at);
        let message = Arc::new(message);
        state.messages.push(Arc::clone(&message));
        drop(state);
        self.changed.send_replace(());
        message
    }

    pub fn len(&self) -> usize {
        lock(&self.state).messages.len()
    }

    pub fn select(&self, wanted: impl Fn(&Message) -> bool) -> Vec<Arc<Message>> {
        let state = lock(&self.state);
        let found = state.messages.iter().filter(|message| wanted(message));
        found.cloned().collect()
    }

    /// Reads what a connection carries from now on.
    pub fn cursor(self: &Arc<Self>, link: usize) -> Cursor {
        self.cursor_at(link, self.len())
    }

    pub fn cursor_at(self: &Arc<Self>, link: usize, next: usize) -> Cursor {
        let log = Arc::clone(self);
        Cursor { log, link, next }
    }

    /// The longest that the kit has been kept from running. Judgements of time allow for it.
    pub fn lag(&self) -> Duration {
        self.lag_since(Duration::ZERO)
    }

    /// The same, from a moment in the run.
    pub fn lag_since(&self, at: Duration) -> Duration {
        let state = lock(&self.state);
        let longest = state.stalls.iter().find(|(ended, _)| *ended >= at);
        longest.map_or(Duration::ZERO, |(_, length)| *length)
    }

    pub async fn measure_lag(self: Arc<Self>) {
        const TICK: Duration = Duration::from_millis(50);
        loop {
            let before = Instant::now();
            sleep(TICK).await;
            let length = before.elapsed().saturating_sub(TICK);
            let mut state = lock(&self.state);
            state.stalls.retain(|(_, earlier)| *earlier > length);
            state.stalls.push((self.began.elapsed(), length));
        }
    }
}

#[derive(Clone)]
pub struct Cursor {
    log: Arc<Log>,
    link: usize,
    next: usize,
}

pub enum Waited {
    Got(Arc<Message>),
    Silent,
    /// The connection is over, and why.
    Ended(String),
}

impl Waited {
    pub fn got(self) -> Option<Arc<Message>> {
        match self {
            Self::Got(message) => Some(message),
            _ => None,
        }
    }
}

impl Cursor {
    /// The next received message that is wanted. Cancel-safe.
    pub async fn find(&mut self, until: Instant, wanted: impl Fn(&Message) -> bool) -> Waited {
        let mut changed = self.log.changed.subscribe();
        loop {
            let late = Instant::now() >= until;
            if let Some(found) = self.scan(&wanted) {
                return found;
            }
            if late {
                return Waited::Silent;
            }
            timeout_at(until, changed.changed()).await.ok();
        }
    }

    pub async fn within(&mut self, wait: Duration, wanted: impl Fn(&Message) -> bool) -> Waited {
        self.find(Instant::now() + wait, wanted).await
    }

    /// As `within`, for a caller to whom silence and the end of the connection are alike.
    pub async fn receive(
        &mut self,
        wait: Duration,
        wanted: impl Fn(&Message) -> bool,
    ) -> Option<Arc<Message>> {
        self.within(wait, wanted).await.got()
    }

    fn scan(&mut self, wanted: &impl Fn(&Message) -> bool) -> Option<Waited> {
        let state = lock(&self.log.state);
        while let Some(message) = state.messages.get(self.next) {
            self.next += 1;
            if message.link == self.link && message.sent.is_none() && wanted(message) {
                return Some(Waited::Got(Arc::clone(message)));
            }
        }
        state.links[self.link].ended.clone().map(Waited::Ended)
    }
}
