//! Tests rate limits (5.3.1.1, 5.6.1). Called by `negotiation::run`, and by the tests that try a
//! rate in other settings.

use std::{collections::HashSet, sync::Arc, time::Duration};

use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::{Negotiator, OrUntestable, Subscription, shaping::other_text};
use crate::aaep::{
    judge::digest,
    message::{Kind, Message, any_of_kind, merged},
    producer::{conversation::Conversation, prompts::Intent, review::skew, unshaped},
    rule::Rule,
    verdicts::Finding,
};

/// Low enough for two short sessions to exceed it, and high enough not to wait long.
pub const RATE: u64 = 4;
/// A few short sessions do not press on a higher rate.
const HIGHEST_PRESSED: u64 = 12;
/// Nor do a few that stream their output word by word on one higher than this.
const HIGHEST_STREAMED: u64 = 20;
const MOST_ROUNDS: usize = 4;
/// How far the delivery of two events may differ, in seconds.
const JITTER: f64 = 0.5;
/// Long enough for a budget with no ceiling to grow past any burst that is allowed.
const IDLE: Duration = Duration::from_secs(2);
/// A slow subscription is not followed for longer.
const LONGEST_PACED: Duration = Duration::from_secs(15);

/// Sessions that were run side by side on one subscription.
pub struct Load<'c> {
    pub talks: Vec<(Intent, Conversation<'c>)>,
    /// All that counts against the rate.
    pub events: Vec<Arc<Message>>,
}

impl Negotiator<'_> {
    pub(super) async fn pacing(&self) {
        use Rule::*;
        let rules = [RateKept, RateLosesNothing, SmoothRefill];
        self.test(&rules, async || self.rate().await).await;
        for asked in [
            json!({}),
            json!({"max_events_per_second": HIGHEST_STREAMED}),
        ] {
            self.test(&[RateKept], async || self.honoured_rate(&asked).await)
                .await;
        }
        self.test(&[RateKept], async || self.slowest().await).await;
    }

    /// A braille display asks for one event a second. The start of a session shows if it gets that.
    async fn slowest(&self) -> OrUntestable {
        let only = self.subscribe(json!({"max_events_per_second": 1})).await?;
        let first = self.log.len();
        let prompt = self.prompt(self.baseline.busy_intent());
        let talk = self.start(&only, &prompt).await?;
        talk.ends_within(IDLE).await;
        if let Some(excess) = self.too_fast(&self.counted(&only, first), 1) {
            self.suspect(Rule::RateKept, Some(excess));
        }
        Ok(())
    }

    async fn rate(&self) -> OrUntestable {
        let witness = self.witness().await;
        let words = merged(unshaped(), json!({"max_events_per_second": RATE}));
        let subscription = self.subscribe(words).await?;
        let rate = subscription.terms.rate().unwrap_or(RATE).min(RATE);
        sleep(IDLE).await;
        let intents = [self.baseline.busy_intent(), Intent::Stream];
        let load = self.press(&subscription, &intents, rate).await?;
        let mut held_long = Vec::new();
        for (intent, talk) in &load.talks {
            let original = self
                .testimony(talk, witness.as_ref())
                .await
                .unwrap_or_default();
            held_long.extend(waited_long(&talk.events, &original));
            if talk.fell_silent || talk.has_ended() {
                let lost = self.lack(&subscription, *intent, &talk.events);
                let lost = lost.or(other_calls(&talk.events, &original));
                let lost = lost.or(self.broken_text(&talk.events));
                self.suspect(
                    Rule::RateLosesNothing,
                    lost.or(other_text(&talk.events, &original)),
                );
            }
        }
        let breach = self.too_fast(&load.events, rate);
        if breach.is_none() && !self.enough(&load.events, rate) {
            let advice = Intent::Tool.advice();
            return Err(format!(
                "the sessions had too few events to press on a rate limit; {advice}"
            ));
        }
        let kept = breach.is_none();
        self.suspect(Rule::RateKept, breach);
        match in_batches(&load.events, rate, &held_long) {
            Some(finding) => self.suspect(Rule::SmoothRefill, Some(finding)),
            None if kept && load.events.windows(5).any(|run| at_pace(run, rate)) => {
                self.suspect(Rule::SmoothRefill, None);
            }
            None => {
                return Err(
                    "no events waited for the rate limit long enough to show how it refills".into(),
                );
            }
        }
        Ok(())
    }

    /// A producer is held to the rate that it honours, which may be lower than was asked (5.4.4).
    async fn honoured_rate(&self, asked: &Value) -> OrUntestable {
        let on = self.subscribe(merged(unshaped(), asked.clone())).await?;
        let breach = match on.terms.rate() {
            Some(..=HIGHEST_PRESSED) => self.rate_breach(&on).await?,
            Some(rate @ ..=HIGHEST_STREAMED) => {
                let load = self.press(&on, &[Intent::Stream; 3], rate).await?;
                self.too_fast(&load.events, rate)
            }
            _ => None,
        };
        if breach.is_some() {
            self.suspect(Rule::RateKept, breach);
        }
        Ok(())
    }

    /// Events that come faster than a low rate, or at `RATE` when a high one was agreed.
    pub(super) async fn rate_breach(&self, on: &Subscription) -> OrUntestable<Option<Finding>> {
        let intent = self.baseline.busy_intent();
        let low = on.terms.rate().filter(|rate| *rate <= HIGHEST_PRESSED);
        let load = self.press(on, &[intent; 2], low.unwrap_or(RATE)).await?;
        if let Some(rate) = low {
            return Ok(self.too_fast(&load.events, rate));
        }
        let crawls = |events: &[Arc<Message>]| ends_at_pace(events, RATE);
        let last = load.talks.last().map_or(&[][..], |(_, talk)| &talk.events);
        let slowed = crawls(last) && crawls(&load.events) && !self.baseline.all().any(crawls);
        Ok(last.last().filter(|_| slowed).map(|event| {
            let got = format!("{RATE} a second, which is not this subscription's rate");
            Finding::about(event, "events at their usual pace", got)
        }))
    }

    /// Runs these sessions at once, and again until there are enough events to exceed a rate.
    pub(super) async fn press<'c>(
        &'c self,
        on: &'c Subscription,
        intents: &[Intent],
        rate: u64,
    ) -> OrUntestable<Load<'c>> {
        let first = self.log.len();
        let (mut talks, mut events) = (Vec::new(), Vec::new());
        for _ in 0..MOST_ROUNDS {
            for together in intents.chunks(self.driver.settings.jobs.max(1)) {
                let mut round = Vec::new();
                for intent in together {
                    let mut talk = self.start(on, &self.prompt(*intent)).await?;
                    talk.deadline = Instant::now() + LONGEST_PACED;
                    round.push((*intent, talk));
                }
                join_all(round.iter_mut().map(|(_, talk)| talk.finish("reject"))).await;
                round.iter().try_for_each(|(_, talk)| talk.is_whole())?;
                talks.extend(round);
            }
            events = self.counted(on, first);
            if self.enough(&events, rate) || !talks.iter().all(|(_, talk)| talk.has_ended()) {
                break;
            }
        }
        Ok(Load { talks, events })
    }

    /// The events that count against a subscription's rate, from the log's message of this index on.
    pub(super) fn counted(&self, on: &Subscription, first: usize) -> Vec<Arc<Message>> {
        let mut events = self.log.select(|event| {
            event.index >= first && event.link == on.channel.link && event.session().is_some()
        });
        // A critical event may take its session's queue out with it, to keep them in order (8.2.3).
        let critical = Vec::from_iter(events.iter().filter(|it| it.is_critical()).cloned());
        let with_critical = |event: &Message| {
            critical
                .iter()
                .any(|it| it.index >= event.index && it.at - event.at < self.moment())
        };
        let mut seen = HashSet::new();
        events.retain(|event| !with_critical(event) && seen.insert(digest(&event.text)));
        events
    }

    /// A stall of the kit makes events seem to come together, or late.
    pub(super) fn lag_during(&self, events: &[Arc<Message>]) -> Duration {
        let first = events.first().map_or(Duration::ZERO, |event| event.at);
        self.log
            .lag_since(first.saturating_sub(Duration::from_millis(100)))
    }

    /// The events that may seem to come at once: a second's worth, and what jitter and stalls add.
    fn burst(&self, events: &[Arc<Message>], rate: u64) -> f64 {
        rate as f64 * (1.0 + JITTER + self.lag_during(events).as_secs_f64())
    }

    fn enough(&self, events: &[Arc<Message>], rate: u64) -> bool {
        events.len() as f64 > self.burst(events, rate) + 3.0
    }

    /// The first event that passed a rate, after the burst that is allowed.
    pub(super) fn too_fast(&self, events: &[Arc<Message>], rate: u64) -> Option<Finding> {
        let burst = self.burst(events, rate);
        let credit = |at: usize| at as f64 - rate as f64 * events[at].at.as_secs_f64();
        let mut from = 0;
        for to in 0..events.len() {
            if credit(to) < credit(from) {
                from = to;
            }
            if credit(to) - credit(from) > burst {
                let span = (events[to].at - events[from].at).as_secs_f64();
                let got = format!("{} events in {span:.2} s", to - from + 1);
                let expected = format!("at most {rate} events a second");
                return Some(Finding::about(&events[to], expected, got));
            }
        }
        None
    }
}

fn gap(pair: &[Arc<Message>]) -> f64 {
    pair[1].at.saturating_sub(pair[0].at).as_secs_f64()
}

/// Whether each event came about one interval of this rate after the one before.
pub(super) fn at_pace(events: &[Arc<Message>], rate: u64) -> bool {
    events
        .windows(2)
        .all(|pair| (0.6..1.4).contains(&(gap(pair) * rate as f64)))
}

pub(super) fn ends_at_pace(events: &[Arc<Message>], rate: u64) -> bool {
    events
        .last_chunk::<5>()
        .is_some_and(|last| at_pace(last, rate))
}

/// How long an event was held after its making, by its timestamp or by when a witness got it.
pub(super) fn waited(
    event: &Message,
    session: &[Arc<Message>],
    original: &[Arc<Message>],
) -> Duration {
    let coarse = Duration::from_secs(event.in_whole_seconds().into());
    let by_clock = event
        .time
        .and_then(|made| (event.wall - skew(session) - made).to_std().ok());
    // The same event may have another ID and number on another subscription.
    let alike = |other: &&Arc<Message>| other.kind == event.kind;
    let before = session
        .iter()
        .filter(alike)
        .filter(|it| it.index < event.index);
    let copy = original.iter().filter(alike).nth(before.count());
    // Changes of state and chunks may have been merged, which leaves no telling which is which.
    let copy = copy.filter(|_| {
        !matches!(
            event.kind,
            Some(Kind::State | Kind::Progress | Kind::Output)
        )
    });
    let by_witness = copy.map(|copy| event.at.saturating_sub(copy.at));
    by_clock
        .unwrap_or_default()
        .saturating_sub(coarse)
        .max(by_witness.unwrap_or_default())
}

/// The times between which a session had an event waiting for more than a second.
fn waited_long(session: &[Arc<Message>], original: &[Arc<Message>]) -> Option<[Duration; 2]> {
    let spans = session
        .iter()
        .map(|it| [it.at.saturating_sub(waited(it, session, original)), it.at]);
    spans
        .max_by_key(|[from, to]| *to - *from)
        .filter(|[from, to]| *to - *from > Duration::from_millis(1200))
}

/// A budget that is refilled once a second lets a queue out in batches of a second's worth.
fn in_batches(events: &[Arc<Message>], rate: u64, queued: &[[Duration; 2]]) -> Option<Finding> {
    let together = |one: &Arc<Message>, next: &Arc<Message>| {
        next.at.saturating_sub(one.at).as_secs_f64() < 0.4 / rate as f64
    };
    let batches = Vec::from_iter(events.chunk_by(together));
    let run = batches.windows(3).find(|run| {
        let starts = Vec::from_iter(run.iter().map(|batch| Arc::clone(&batch[0])));
        let waiting = |[from, to]: &[Duration; 2]| (*from..=*to).contains(&starts[1].at);
        run.iter()
            .all(|batch| rate > 1 && batch.len() as u64 == rate)
            && at_pace(&starts, 1)
            && queued.iter().any(waiting)
    })?;
    let expected = format!(
        "waiting events to leave one by one, {:.2} s apart",
        1.0 / rate as f64
    );
    Some(Finding::about(
        &run[1][0],
        expected,
        format!("{rate} together, once a second"),
    ))
}

/// Where a session's start, calls and end are not those that a witness got, in their order.
fn other_calls(events: &[Arc<Message>], original: &[Arc<Message>]) -> Option<Finding> {
    use Kind::*;
    let outline = |events: &[Arc<Message>]| {
        let kinds = events.iter().filter_map(|event| event.kind);
        let kept = kinds.filter(|it| matches!(it, Started | Invoked | ToolCompleted | Completed));
        any_of_kind(events, Completed).then(|| Vec::from_iter(kept.map(Kind::name)).join(", "))
    };
    let (got, expected, last) = (outline(events)?, outline(original)?, events.last()?);
    (got != expected)
        .then(|| Finding::about(last, format!("{expected}, as on another subscription"), got))
}
