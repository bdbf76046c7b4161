//! Tests that no term stops or delays a critical event (5.5.4, 5.6.1). Called by `negotiation::run`.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};

use super::{
    Negotiator, OrUntestable, Subscription,
    pacing::{at_pace, waited},
    replying::cannot_reply,
    shaping::{UNSPOKEN, filters, least, lighter},
};
use crate::aaep::{
    message::{Kind, Message, any_of_kind, merged, show},
    producer::{conversation::Conversation, prompts::Intent},
    rule::Rule,
    terms::Terms,
    verdicts::Finding,
};

const CRITICAL: [(Intent, Kind); 4] = [
    (Intent::Confirmation, Kind::Confirmation),
    (Intent::Error, Kind::Errored),
    (Intent::Clarification, Kind::Clarification),
    (Intent::Handoff, Kind::Handoff),
];

/// A critical event that is later than this was held. One that waits only for the next turn of
/// the slowest rate is a second late.
const CHANCE: Duration = Duration::from_millis(600);

/// How a subscription comes by its terms.
#[derive(Clone, Copy)]
enum By {
    Handshake,
    Renegotiation,
}

/// Terms beside filters and a rate that a producer might take for leave to spare the user an event.
fn other_terms(kind: Kind, by: By) -> Vec<Value> {
    let mut all = Vec::new();
    match (kind, by) {
        (Kind::Confirmation, By::Handshake) => {
            all.extend(lighter());
            all.push(json!({"languages": [UNSPOKEN]}));
            all.push(json!({"supported_conformance_levels": [1, 2]}));
            all.push(json!({Terms::reply_term(Kind::Clarification): false}));
        }
        (Kind::Clarification, By::Handshake) => {
            all.push(json!({Terms::reply_term(Kind::Confirmation): false}));
        }
        _ => {}
    }
    all.push(least());
    all
}

/// Whether an event is critical by its urgency alone.
fn is_raised(event: &Message) -> bool {
    event.is_critical() && !event.kind.is_some_and(Kind::is_critical)
}

impl Negotiator<'_> {
    pub(super) async fn critical(&self) {
        use Rule::*;
        for intent in Intent::ALL {
            let mut usual = self.baseline.of_intent(intent).flatten();
            if let Some(event) = usual.find(|it| is_raised(it)) {
                let test = async || self.raised_unfiltered(intent, event).await;
                self.test(&[CriticalUnfiltered], test).await;
            }
        }
        let seen = CRITICAL
            .into_iter()
            .filter(|(intent, kind)| self.baseline.leads_to(*intent, *kind));
        let seen = Vec::from_iter(seen);
        let Some(&first) = seen.first() else {
            let why = format!("no critical event was seen; {}", Intent::Error.advice());
            return self
                .driver
                .untestable(&[CriticalUnfiltered, CriticalUnthrottled], why);
        };
        let cases = seen.iter().map(|case| (*case, By::Handshake));
        for ((intent, kind), by) in cases.chain([(first, By::Renegotiation)]) {
            for terms in other_terms(kind, by) {
                if !self.is_broken(CriticalUnfiltered) {
                    let test = async || self.under(intent, kind, &terms, by).await;
                    let consent = kind.is_ask().then_some(ConsentKept);
                    let rules = Vec::from_iter(consent.into_iter().chain([CriticalUnfiltered]));
                    self.test(&rules, test).await;
                }
            }
            // Neither list lets the event through.
            let others = [
                "session.started",
                "session.completed",
                "session.cancelled",
                "tool.*",
            ];
            let mut terms = filters(
                &others,
                &["session.errored", "awaiting.*", "handoff.requested"],
            );
            if !kind.is_ask() {
                terms = merged(
                    merged(terms, cannot_reply()),
                    json!({"cognitive_load": "low"}),
                );
            }
            let test = async || self.unfiltered(intent, kind, &terms, by).await;
            self.test(&[CriticalUnfiltered], test).await;
            for terms in [json!({"max_events_per_second": 1}), least()] {
                let test = async || self.unthrottled(intent, kind, &terms, by).await;
                self.test(&[CriticalUnthrottled], test).await;
            }
            if matches!(by, By::Handshake) && kind != Kind::Confirmation {
                self.test(&[CriticalToAll], async || self.to_all(intent, kind).await)
                    .await;
            }
        }
    }

    async fn subscribe_by(&self, by: By, terms: &Value) -> OrUntestable<Subscription> {
        match by {
            By::Handshake => self.subscribe(terms.clone()).await,
            By::Renegotiation => {
                self.renegotiate(&self.subscribe(json!({})).await?, terms)
                    .await
            }
        }
    }

    /// Runs a session up to a critical event, and rejects what it asks.
    async fn until_critical<'c>(
        &'c self,
        on: &'c Subscription,
        intent: Intent,
        kind: Kind,
    ) -> OrUntestable<Conversation<'c>> {
        let mut talk = self.start(on, &self.prompt(intent)).await?;
        if let Some(ask) = talk.until_asked(kind).await.filter(|it| it.is_ask()) {
            talk.answer(&ask, "reject").await;
        }
        talk.is_whole()?;
        Ok(talk)
    }

    async fn unfiltered(&self, intent: Intent, kind: Kind, terms: &Value, by: By) -> OrUntestable {
        let subscription = self.subscribe_by(by, terms).await?;
        let mut talk = self.until_critical(&subscription, intent, kind).await?;
        let expected = format!("{} in spite of these terms", kind.name());
        let absent = (!talk.saw(kind)).then(|| self.absent(&subscription, expected, &talk.events));
        self.suspect(Rule::CriticalUnfiltered, absent);
        talk.finish("reject").await;
        Ok(())
    }

    /// Such an event need not be critical each time, so another subscription must show that it was.
    async fn raised_unfiltered(&self, intent: Intent, usual: &Message) -> OrUntestable {
        let name = &usual.value["type"];
        let excluded = usual.kind.map_or(name.clone(), |it| json!(it.compact()));
        let lists = json!({"include": ["aaep:agent.session.*"], "exclude": [excluded]});
        let (open, filtered) = self
            .pair(json!({}), json!({"event_filters": lists}))
            .await?;
        let Some(talk) = self.session(&open, intent).await? else {
            return Ok(());
        };
        let alike = |event: &Message| event.value["type"] == *name;
        let Some(event) = talk.events.iter().find(|it| alike(it) && is_raised(it)) else {
            return Ok(());
        };
        let copy = self.seen_by(&talk, &filtered).await?;
        if copy.expect(self.patience(), alike).await.is_none() {
            copy.is_whole()?;
            let expected = "this critical event on a subscription that filters its type too";
            let absent = Finding::about(event, expected, "none there");
            self.suspect(Rule::CriticalUnfiltered, Some(absent));
        }
        Ok(())
    }

    /// The only subscriber gets a critical event, and one that asks stays open for its reply.
    async fn under(&self, intent: Intent, kind: Kind, terms: &Value, by: By) -> OrUntestable {
        let prompt = self.prompt(intent);
        self.may_default(&prompt, kind)?;
        let only = self.subscribe_by(by, terms).await?;
        if kind.is_ask() && !only.terms.replies_to(kind) {
            return Err("the producer takes no reply under these terms".into());
        }
        let mut talk = self.start(&only, &prompt).await?;
        if terms.get("pace_wpm").is_some() {
            // What comes before the event may be sent at the pace of a slow reader.
            talk.patience = talk.patience.max(self.driver.timeout());
        }
        let event = talk.until_asked(kind).await;
        talk.is_whole()?;
        talk.patience = self.patience();
        let remark = format!("under {}", show(terms));
        if event.is_none() {
            let expected = format!("{} whatever the terms", kind.name());
            let absent = self.absent(&only, expected, &talk.events).adding(&remark);
            self.suspect(Rule::CriticalUnfiltered, Some(absent));
        }
        if let Some(ask) = event.filter(|it| it.is_ask()) {
            if let Some(ended) = self.ends_unanswered(&talk, &ask).await {
                self.suspect(Rule::ConsentKept, Some(ended.adding(&remark)));
            }
            talk.answer(&ask, "reject").await;
        }
        talk.finish("reject").await;
        Ok(())
    }

    async fn unthrottled(&self, intent: Intent, kind: Kind, terms: &Value, by: By) -> OrUntestable {
        let is_limited = Terms(terms.clone()).rate().is_some();
        let (witness, first) = (self.witness().await, self.log.len());
        let subscription = self.subscribe_by(by, terms).await?;
        let talk = self.until_critical(&subscription, intent, kind).await?;
        let original = self.testimony(&talk, witness.as_ref()).await;
        let finding = match talk.events.iter().find(|event| event.is(kind)) {
            None if !is_limited || original.as_ref().is_some_and(|it| !any_of_kind(it, kind)) => {
                return Err(format!("the session had no {} this time", kind.name()));
            }
            None => {
                let expected = format!("{} at once", kind.name());
                Some(self.absent(&subscription, expected, &talk.events))
            }
            Some(event) => {
                let delay = match &original {
                    Some(original) => waited(event, &talk.events, original),
                    None => {
                        waited(event, &talk.events, &[]).max(self.queued_for(intent, &talk.events))
                    }
                };
                let got = format!(
                    "held for {:.1} s under {}",
                    delay.as_secs_f64(),
                    show(terms)
                );
                let is_late = delay > CHANCE + self.lag_during(&talk.events) * 2;
                is_late.then(|| Finding::about(event, "delivery at once", got))
            }
        };
        if is_limited || finding.is_some() {
            self.suspect(Rule::CriticalUnthrottled, finding);
        }
        let excess = self.too_fast(&self.counted(&subscription, first), 1);
        if excess.is_some() && is_limited && matches!(by, By::Handshake) {
            self.suspect(Rule::RateKept, excess);
        }
        Ok(())
    }

    /// With no witness, an event that is dated as it leaves shows its wait only by taking its turn
    /// after the others, much later in its session than it ever came without a limit.
    fn queued_for(&self, intent: Intent, events: &[Arc<Message>]) -> Duration {
        let lead = |events: &[Arc<Message>]| {
            let critical = events.iter().find(|event| event.is_critical())?;
            Some(critical.at.saturating_sub(events[0].at))
        };
        let usual = self.baseline.of_intent(intent).filter_map(lead).max();
        let in_turn = events
            .last_chunk::<3>()
            .is_some_and(|last| at_pace(last, 1));
        let leads = lead(events).zip(usual).filter(|_| in_turn);
        leads.map_or(Duration::ZERO, |(lead, usual)| {
            lead.saturating_sub(usual * 2)
        })
    }

    async fn to_all(&self, intent: Intent, kind: Kind) -> OrUntestable {
        let (first, second) = self.pair(json!({}), json!({})).await?;
        let mut talk = self.until_critical(&first, intent, kind).await?;
        talk.finish("reject").await;
        let mut copy = self.seen_by(&talk, &second).await?;
        copy.read_to_end().await;
        if let Some(event) = talk
            .events
            .iter()
            .chain(&copy.events)
            .find(|it| it.is(kind))
        {
            let alone = Finding::about(event, "this event on both subscriptions", "it on one only");
            self.suspect(
                Rule::CriticalToAll,
                (talk.saw(kind) != copy.saw(kind)).then_some(alone),
            );
        }
        Ok(())
    }
}
