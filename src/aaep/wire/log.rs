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
        Exchange, console, lock,
        stop::Stop,
        text::{clip, printable},
    },
    net::Redactor,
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
    lost: bool,
    /// Its subscription is over, so the other side may drop it in any way.
    released: bool,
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

    /// Since the run began, as a message's `at` is.
    pub fn elapsed(&self) -> Duration {
        self.began.elapsed()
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
        let lost = matches!(ending, Ending::Lost(_));
        let (Ending::Closed(why) | Ending::Lost(why) | Ending::Limit(why)) = ending;
        let mut state = lock(&self.state);
        let link = &mut state.links[link];
        link.lost |= lost && link.ended.is_none() && !link.released;
        link.ended.get_or_insert(why);
        drop(state);
        self.changed.send_replace(());
    }

    /// Why a connection is over, if it is.
    pub fn ended(&self, link: usize) -> Option<String> {
        lock(&self.state).links[link].ended.clone()
    }

    /// However a connection ends, or has ended, that is no loss.
    pub fn release(&self, link: usize) {
        let link = &mut lock(&self.state).links[link];
        (link.released, link.lost) = (true, false);
    }

    /// Whether a connection broke while it was still needed.
    pub fn was_lost(&self, link: usize) -> bool {
        lock(&self.state).links[link].lost
    }

    /// How many did.
    pub fn lost_links(&self) -> usize {
        lock(&self.state)
            .links
            .iter()
            .filter(|link| link.lost)
            .count()
    }

    /// Names the first message that the kit sent and lost, from this index on.
    pub fn lost_since(&self, first: usize) -> Option<String> {
        let sent = self.select(|message| message.index >= first && message.sent.is_some());
        name_lost(&sent)
    }

    /// Whether a connection is carrying events as fast as this rate lets it, so that more may be
    /// waiting. The budget may refill smoothly, or once a second.
    pub fn is_backlogged(&self, link: usize, rate: u64) -> bool {
        let (now, slack) = (
            self.elapsed(),
            Duration::from_millis(100) + self.recent_lag(),
        );
        let state = lock(&self.state);
        let all = state.messages.iter().rev();
        let recent = all.take_while(|it| it.at + Duration::from_secs(2) + slack > now);
        let counted = recent.filter(|it| it.link == link && it.is_event() && !it.is_critical());
        let ages =
            Vec::from_iter(counted.map(|it| now.saturating_sub(it.at + slack).as_secs_f64()));
        ages.first().is_some_and(|age| *age < 1.5 / rate as f64)
            || ages.iter().filter(|age| **age < 1.0).count() as u64 >= rate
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

    pub fn select(&self, wanted: impl Fn(&Message) -> bool + Sync) -> Vec<Arc<Message>> {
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

    /// The same, in the last few seconds.
    pub fn recent_lag(&self) -> Duration {
        self.lag_since(self.elapsed().saturating_sub(Duration::from_secs(5)))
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

/// Names the first of these messages that was lost, in words that another attempt would repeat.
pub fn name_lost(sent: &[Arc<Message>]) -> Option<String> {
    let at = sent.iter().position(|message| message.is_lost())?;
    let label = sent[at].label();
    let earlier = sent[..at].iter().filter(|other| other.label() == label);
    Some(format!("{label} number {}", earlier.count() + 1))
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

/// Picks the messages that a caller waits for.
pub type Wanted<'a> = &'a (dyn Fn(&Message) -> bool + Sync);

impl Cursor {
    /// The next received message that is wanted. Cancel-safe.
    pub async fn find(&mut self, until: Instant, wanted: Wanted<'_>) -> Waited {
        let mut changed = self.log.changed.subscribe();
        loop {
            let late = Instant::now() >= until;
            if let Some(found) = self.scan(wanted) {
                return found;
            }
            if late {
                return Waited::Silent;
            }
            timeout_at(until, changed.changed()).await.ok();
        }
    }

    pub async fn within(
        &mut self,
        wait: Duration,
        wanted: impl Fn(&Message) -> bool + Sync,
    ) -> Waited {
        self.find(Instant::now() + wait, &wanted).await
    }

    /// As `within`, for a caller to whom silence and the end of the connection are alike.
    pub async fn receive(
        &mut self,
        wait: Duration,
        wanted: impl Fn(&Message) -> bool + Sync,
    ) -> Option<Arc<Message>> {
        self.within(wait, wanted).await.got()
    }

    fn scan(&mut self, wanted: Wanted) -> Option<Waited> {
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
