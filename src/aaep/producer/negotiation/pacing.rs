//! Tests rate limits and their renegotiation (5.6, 5.7). Called by `shaping`.

use std::{sync::Arc, time::Duration};

use serde_json::{Map, json};
use tokio::time::Instant;

use super::{
    Negotiator, Step, Subscription,
    shaping::{filters, unwanted},
};
use crate::{
    aaep::{
        judge,
        message::{ACCEPTED, Kind, Message, RENEGOTIATE, delta, merged, show},
        producer::{conversation::Conversation, prompts::Intent, review::skew},
        rule::Rule,
        terms::Terms,
        verdicts::Finding,
    },
    engine::rules::blocked_by,
};

/// Low enough for a short session to exceed it, and high enough not to wait long.
const RATE: u64 = 2;

/// Fewer events than this fit in the burst that is allowed.
const ENOUGH_EVENTS: usize = 7;

/// A slow subscription is not followed for longer.
const LONGEST_PACED: Duration = Duration::from_secs(15);

impl Negotiator<'_> {
    pub(super) async fn rate(&self) -> Step {
        let subscription = self
            .subscribe(json!({"max_events_per_second": RATE}))
            .await?;
        let rate = subscription.terms.rate().unwrap_or(RATE).min(RATE);
        let intent = self.busy_intent();
        let mut all = Vec::new();
        for _ in 0..6 {
            let conversation = self.paced_session(&subscription).await?;
            let events = &conversation.events;
            if conversation.fell_silent || conversation.has_ended() {
                let kept = [
                    Kind::Started,
                    Kind::Invoked,
                    Kind::ToolCompleted,
                    Kind::Completed,
                ];
                self.expect_all(Rule::RateLosesNothing, &subscription, intent, events, &kept);
                self.whole_text(events);
            }
            all.extend(conversation.events);
            if self.enough(&all) || conversation.fell_silent {
                break;
            }
        }
        let breach = self.too_fast(&all, rate);
        subscription.close().await;
        if breach.is_none() && !self.enough(&all) {
            return Err(format!(
                "the sessions had too few events to press on a rate limit; {}",
                Intent::Tool.advice()
            ));
        }
        self.judge(Rule::RateKept, breach);
        Ok(())
    }

    async fn paced_session<'c>(&'c self, on: &'c Subscription) -> Step<Conversation<'c>> {
        let mut conversation = self.start(on, self.busy_intent()).await?;
        conversation.deadline = Instant::now() + LONGEST_PACED;
        conversation.finish("reject").await;
        Ok(conversation)
    }

    /// A stall of the kit makes events seem to come together, or late.
    fn lag_during(&self, events: &[Arc<Message>]) -> Duration {
        let first = events.first().map_or(Duration::ZERO, |event| event.at);
        self.log
            .lag_since(first.saturating_sub(Duration::from_millis(100)))
    }

    /// Whether there are more events than the allowances for bursts and stalls could hide.
    fn enough(&self, events: &[Arc<Message>]) -> bool {
        let hidden = 2.0 * RATE as f64 * self.lag_during(events).as_secs_f64();
        events.len() >= ENOUGH_EVENTS + hidden as usize
    }

    /// The first event that passed a rate, after a burst of one second's worth.
    fn too_fast(&self, events: &[Arc<Message>], rate: u64) -> Option<Finding> {
        let paced: Vec<_> = events.iter().filter(|event| !event.is_critical()).collect();
        let jitter = 0.5 + self.lag_during(events).as_secs_f64();
        let credit = |at: usize| at as f64 - rate as f64 * paced[at].at.as_secs_f64();
        let mut from = 0;
        for to in 0..paced.len() {
            if credit(to) < credit(from) {
                from = to;
            }
            if credit(to) - credit(from) > rate as f64 * (1.0 + jitter) {
                let span = (paced[to].at - paced[from].at).as_secs_f64();
                let got = format!("{} events in {span:.2} s", to - from + 1);
                return Some(Finding::about(
                    paced[to],
                    format!("at most {rate} events a second"),
                    got,
                ));
            }
        }
        None
    }

    pub(super) async fn critical_unthrottled(&self) -> Step {
        let intents = self.critical_intents()?;
        for (intent, kind) in intents.into_iter().take(2) {
            let subscription = self.subscribe(json!({"max_events_per_second": 1})).await?;
            let events = self
                .await_critical(&subscription, intent, kind)
                .await?
                .unwrap_or_default();
            let finding = match events.iter().find(|event| event.is(kind)) {
                None => Some(Finding::about(
                    &subscription.accepted,
                    format!("{} at once", kind.name()),
                    "none",
                )),
                Some(event) => self.delay(event, &events).map(|delay| {
                    let got = format!("held for {delay:.1} s under a limit of 1 event a second");
                    Finding::about(event, "delivery at once", got)
                }),
            };
            self.judge(Rule::CriticalUnthrottled, finding);
            subscription.close().await;
        }
        Ok(())
    }

    /// How long after its making an event arrived, if that is too long to be chance.
    fn delay(&self, event: &Message, session: &[Arc<Message>]) -> Option<f64> {
        let coarse = event.in_whole_seconds();
        let chance =
            Duration::from_millis(if coarse { 1700 } else { 700 }) + self.lag_during(session) * 2;
        let delay = event.wall - skew(session) - event.time?;
        (delay > delta(chance)).then(|| delay.as_seconds_f64())
    }

    pub(super) async fn renegotiate(&self) -> Step {
        let lasting =
            json!({"preferred_verbosity": "detailed", "coalesce_boundaries": ["completion"]});
        let subscription = self
            .subscribe(merged(
                lasting.clone(),
                json!({"max_events_per_second": 100}),
            ))
            .await?;
        let changes = merged(
            filters(
                &["aaep:agent.*"],
                &["aaep:agent.progress.updated", "aaep:agent.tool.completed"],
            ),
            json!({"max_events_per_second": RATE}),
        );
        let channel = &subscription.channel;
        let mut cursor = self.log.cursor(channel.link);
        let message = json!({"type": RENEGOTIATE, "subscription_id": channel.name(), "capabilities": changes});
        let (sent, post) = channel.send(&message, None).await;
        let answer = cursor
            .receive(self.answer_wait(), Message::answers_handshake)
            .await;
        self.check(Rule::RenegotiationAnswered, answer.is_some(), || {
            Finding::about(
                &sent,
                "subscription.accepted or subscription.rejected",
                "no answer",
            )
            .shown_by(post.map(Arc::new))
        });
        let answer = answer.ok_or(blocked_by(Rule::RenegotiationAnswered))?;
        if !answer.has_type(ACCEPTED) {
            return Err("the producer rejected the new terms, which is legal".into());
        }
        let (before, after) = (
            &subscription.accepted.value["honored_capabilities"],
            &answer.value["honored_capabilities"],
        );
        let mut terms = lasting.as_object().into_iter().flat_map(Map::keys);
        let changed = |term: &&String| {
            let both = before.get(term).zip(after.get(term));
            both.is_some_and(|(before, after)| before != after)
        };
        let finding = terms.find(changed).map(|term| {
            let expected = format!("{}, as before", show(&before[term]));
            Finding::nested(&answer, "honored_capabilities", term, expected)
        });
        self.judge(Rule::RenegotiationKeepsRest, finding);
        judge::handshake::no_wider(&changes, &answer, &mut self.driver.verdicts());
        let events = self.paced_session(&subscription).await?.events;
        // Terms that the producer breaks from the start have failed a test of their own.
        let works = |rule| !self.driver.verdicts().is_broken(rule);
        let leak = unwanted(&events, &Terms(changes)).filter(|_| works(Rule::ExcludeFilter));
        self.judge(
            Rule::RenegotiationApplied,
            leak.or(self
                .too_fast(&events, RATE)
                .filter(|_| works(Rule::RateKept))),
        );
        subscription.close().await;
        Ok(())
    }
}
