//! Whether the stream keeps to its terms: rate, filters, coalescing, language (5.3, 5.6, 5.7).

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use tokio::time::Instant;

use super::{Negotiator, Step, Subscription};
use crate::aaep::{
    judge::{self, Session},
    message::{ACCEPTED, Kind, Message, RENEGOTIATE, delta, merged, show, show_field},
    producer::{prompts::Intent, review::skew},
    rule::Rule,
    terms::{Terms, languages_match},
    verdicts::{Finding, Verdicts},
};

/// The first of the language tags that are reserved for private use.
pub const UNSPOKEN: &str = "qaa";

/// Low enough for a short session to exceed it, and high enough not to wait long.
const RATE: u64 = 2;
/// Fewer events than this fit in the burst that is allowed.
const ENOUGH_EVENTS: usize = 7;
/// A slow subscription is not followed for longer.
const LONGEST_PACED: Duration = Duration::from_secs(15);

const CRITICAL: [(Intent, Kind); 4] = [
    (Intent::Confirmation, Kind::Confirmation),
    (Intent::Error, Kind::Errored),
    (Intent::Clarification, Kind::Clarification),
    (Intent::Handoff, Kind::Handoff),
];

fn filters(include: &[&str], exclude: &[&str]) -> Value {
    json!({"event_filters": {"include": include, "exclude": exclude}})
}

impl Negotiator<'_> {
    pub(super) async fn shaping(&self) {
        use Rule::*;
        let exclude = filters(
            &["aaep:agent.*"],
            &["aaep:agent.tool.*", "aaep:agent.state.changed"],
        );
        self.test(
            &[ExcludeFilter, FilterKeepsRest],
            self.filtered(ExcludeFilter, exclude),
        )
        .await;
        let include = filters(&["aaep:agent.session.*", "aaep:agent.tool.invoked"], &[]);
        self.test(
            &[IncludeFilter, FilterKeepsRest],
            self.filtered(IncludeFilter, include),
        )
        .await;
        self.test(&[CriticalUnfiltered], self.critical_unfiltered())
            .await;
        self.test(&[RateKept, RateLosesNothing], self.rate()).await;
        self.test(&[CriticalUnthrottled], self.critical_unthrottled())
            .await;
        for boundaries in [json!(["sentence", "completion"]), json!(["completion"])] {
            self.test(&[Coalesced, CoalescedTextWhole], self.coalesced(boundaries))
                .await;
        }
        self.test(
            &[VerbosityHonoured, VerbosityKeepsEvents, LanguageHonoured],
            self.wording(),
        )
        .await;
        self.test(&[LanguageFallback], self.unspoken_language())
            .await;
        let renegotiation = [
            RenegotiationAnswered,
            RenegotiationApplied,
            RenegotiationKeepsRest,
        ];
        self.test(&renegotiation, self.renegotiate()).await;
    }

    /// A prompt that leads to many kinds of event.
    pub(super) fn busy_intent(&self) -> Intent {
        match self.leads_to(Intent::Tool, Kind::Invoked) {
            true => Intent::Tool,
            false => Intent::Plain,
        }
    }

    /// A kind of event that every earlier session with this prompt had, and these events lack.
    pub(super) fn missing(
        &self,
        intent: Intent,
        terms: &Terms,
        events: &[Arc<Message>],
        kinds: &[Kind],
    ) -> Option<Kind> {
        let has = |events: &[Arc<Message>], kind: Kind| events.iter().any(|event| event.is(kind));
        // A session that went another way this time owes only its start.
        let derailed = has(events, Kind::Errored)
            || has(events, Kind::Cancelled)
            || events.iter().any(|event| event.is_ask());
        kinds.iter().copied().find(|kind| {
            let usual = self.leads_to(intent, *kind)
                && self.earlier(intent).all(|earlier| has(earlier, *kind));
            usual
                && terms.admits(*kind)
                && !has(events, *kind)
                && (!derailed || *kind == Kind::Started)
        })
    }

    fn expect_all(
        &self,
        rule: Rule,
        subscription: &Subscription,
        intent: Intent,
        events: &[Arc<Message>],
        kinds: &[Kind],
    ) {
        let finding = self
            .missing(intent, &subscription.terms, events, kinds)
            .map(|kind| {
                let expected = format!("{} under these terms, as without them", kind.name());
                Finding::of(&subscription.accepted, "", expected, "none")
            });
        self.judge(rule, finding);
    }

    /// Whether these terms would have stopped anything that the prompt led to before.
    fn bites(&self, intent: Intent, terms: &Terms) -> bool {
        let stopped = |event: &Arc<Message>| {
            event
                .kind
                .is_some_and(|kind| !event.is_critical() && !terms.admits(kind))
        };
        self.earlier(intent).flatten().any(stopped)
    }

    async fn filtered(&self, rule: Rule, capabilities: Value) -> Step {
        let intent = self.busy_intent();
        if !self.bites(intent, &Terms(capabilities.clone())) {
            return Err(format!(
                "no event was seen that a filter would stop; {}",
                Intent::Tool.advice()
            ));
        }
        let subscription = self.subscribe(capabilities.clone()).await?;
        let events = self.observe(&subscription, intent).await?;
        let leak =
            unwanted(&events, &subscription.terms).or(unwanted(&events, &Terms(capabilities)));
        self.judge(rule, leak);
        let kept = [Kind::Started, Kind::Invoked, Kind::Output, Kind::Completed];
        self.expect_all(Rule::FilterKeepsRest, &subscription, intent, &events, &kept);
        subscription.close().await;
        Ok(())
    }

    fn critical_intents(&self) -> Step<Vec<(Intent, Kind)>> {
        let seen: Vec<_> = CRITICAL
            .into_iter()
            .filter(|(intent, kind)| self.leads_to(*intent, *kind))
            .collect();
        match seen.is_empty() {
            true => Err(format!(
                "no critical event was seen; {}",
                Intent::Error.advice()
            )),
            false => Ok(seen),
        }
    }

    /// A model may take another path once, so an event is missing only if it is missing twice.
    async fn await_critical(
        &self,
        subscription: &Subscription,
        intent: Intent,
        kind: Kind,
    ) -> Step<Option<Vec<Arc<Message>>>> {
        for _ in 0..2 {
            let mut conversation = self.start(subscription, intent).await?;
            while let Some(event) = conversation.next().await {
                if event.is_ask() {
                    conversation
                        .send(&conversation.reply(&event, "reject"))
                        .await;
                }
                if event.is(kind) {
                    conversation.abandon();
                }
            }
            conversation.finish("reject").await;
            if conversation.saw(kind).is_some() {
                return Ok(Some(conversation.events));
            }
            self.driver
                .site
                .log
                .ended(subscription.channel.link)
                .map_or(Ok(()), Err)?;
        }
        Ok(None)
    }

    async fn critical_unfiltered(&self) -> Step {
        let intents = self.critical_intents()?;
        let critical = [
            "aaep:agent.session.errored",
            "aaep:agent.awaiting.*",
            "aaep:agent.handoff.requested",
        ];
        let subscription = self
            .subscribe(filters(&["aaep:agent.session.*"], &critical))
            .await?;
        for (intent, kind) in intents {
            let arrived = self
                .await_critical(&subscription, intent, kind)
                .await?
                .is_some();
            self.check(Rule::CriticalUnfiltered, arrived, || {
                Finding::of(
                    &subscription.accepted,
                    "",
                    format!("{} in spite of the filters", kind.name()),
                    "none",
                )
            });
            if !arrived {
                break;
            }
        }
        subscription.close().await;
        Ok(())
    }

    async fn critical_unthrottled(&self) -> Step {
        let intents = self.critical_intents()?;
        for (intent, kind) in intents.into_iter().take(2) {
            let subscription = self.subscribe(json!({"max_events_per_second": 1})).await?;
            let events = self
                .await_critical(&subscription, intent, kind)
                .await?
                .unwrap_or_default();
            let finding = match events.iter().find(|event| event.is(kind)) {
                None => Some(Finding::of(
                    &subscription.accepted,
                    "",
                    format!("{} at once", kind.name()),
                    "none",
                )),
                Some(event) => self.delay(event, &events).map(|delay| {
                    let got = format!("held for {delay:.1} s under a limit of 1 event a second");
                    Finding::of(event, "", "delivery at once", got)
                }),
            };
            self.judge(Rule::CriticalUnthrottled, finding);
            subscription.close().await;
        }
        Ok(())
    }

    /// How long after its making an event arrived, if that is too long to be chance.
    fn delay(&self, event: &Message, session: &[Arc<Message>]) -> Option<f64> {
        let coarse = event
            .str("timestamp")
            .is_some_and(|time| !time.contains('.'));
        let chance =
            Duration::from_millis(if coarse { 1700 } else { 700 }) + self.driver.site.log.lag() * 2;
        let delay = event.wall - skew(session) - event.time?;
        (delay > delta(chance)).then(|| delay.as_seconds_f64())
    }

    /// The first event that passed a rate, after a burst of one second's worth.
    fn too_fast(&self, events: &[Arc<Message>], rate: u64) -> Option<Finding> {
        let paced: Vec<_> = events.iter().filter(|event| !event.is_critical()).collect();
        let jitter = 0.5 + self.driver.site.log.lag().as_secs_f64();
        let credit = |at: usize| at as f64 - rate as f64 * paced[at].at.as_secs_f64();
        let mut from = 0;
        for to in 0..paced.len() {
            if credit(to) < credit(from) {
                from = to;
            }
            if credit(to) - credit(from) > rate as f64 * (1.0 + jitter) {
                let span = (paced[to].at - paced[from].at).as_secs_f64();
                let got = format!("{} events in {span:.2} s", to - from + 1);
                return Some(Finding::of(
                    paced[to],
                    "",
                    format!("at most {rate} events a second"),
                    got,
                ));
            }
        }
        None
    }

    async fn rate(&self) -> Step {
        let subscription = self
            .subscribe(json!({"max_events_per_second": RATE}))
            .await?;
        let rate = subscription.terms.rate().unwrap_or(RATE).min(RATE);
        let intent = self.busy_intent();
        let mut all = Vec::new();
        for _ in 0..4 {
            let mut conversation = self.start(&subscription, intent).await?;
            conversation.deadline = Instant::now() + LONGEST_PACED;
            conversation.finish("reject").await;
            let events = &conversation.events;
            if conversation.fell_silent || events.last().is_some_and(|event| event.is_terminal()) {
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
            if all.len() >= ENOUGH_EVENTS || conversation.fell_silent {
                break;
            }
        }
        let breach = self.too_fast(&all, rate);
        subscription.close().await;
        if breach.is_none() && all.len() < ENOUGH_EVENTS {
            return Err(format!(
                "the sessions had too few events to press on a rate limit; {}",
                Intent::Tool.advice()
            ));
        }
        self.judge(Rule::RateKept, breach);
        Ok(())
    }

    fn whole_text(&self, events: &[Arc<Message>]) {
        let faults = |events: &[Arc<Message>]| {
            let session = Session {
                events: events.to_vec(),
                ..Session::default()
            };
            let mut found = Verdicts::default();
            judge::output::judge(&session, &mut found);
            found
                .breaches()
                .find_map(|(_, record)| record.findings.first().cloned())
        };
        // Output that is wrong without any terms has failed at level 1, and an error may overtake it.
        let sound = self
            .baseline
            .iter()
            .all(|(_, events)| faults(events).is_none());
        let chunks = events.iter().any(|event| event.is(Kind::Output));
        if sound && chunks && !events.iter().any(|event| event.is(Kind::Errored)) {
            self.judge(Rule::CoalescedTextWhole, faults(events));
        }
    }

    async fn coalesced(&self, boundaries: Value) -> Step {
        self.require(Intent::Stream, Kind::Output)?;
        let subscription = self
            .subscribe(json!({"coalesce_boundaries": boundaries}))
            .await?;
        let events = self.observe(&subscription, Intent::Stream).await?;
        self.whole_text(&events);
        self.expect_all(
            Rule::CoalescedTextWhole,
            &subscription,
            Intent::Stream,
            &events,
            &[Kind::Output],
        );
        let agreed = subscription.terms.boundaries();
        let open =
            |event: &&Arc<Message>| event.is(Kind::Output) && event.value["complete"] == false;
        let stray = events
            .iter()
            .filter(open)
            .find(|event| !agreed.contains(&event.str("coalesce_hint").unwrap_or("none")));
        let finding = stray.map(|chunk| {
            let expected = format!("a chunk at one of the boundaries {}", agreed.join(", "));
            Finding::of(
                chunk,
                "coalesce_hint",
                expected,
                show_field(&chunk.value, "coalesce_hint"),
            )
        });
        self.judge(Rule::Coalesced, finding);
        subscription.close().await;
        Ok(())
    }

    async fn wording(&self) -> Step {
        let subscription = self
            .subscribe(json!({"preferred_verbosity": "terse", "languages": ["es-419", "en-US"]}))
            .await?;
        let intent = self.busy_intent();
        let events = self.observe(&subscription, intent).await?;
        let kept = [
            Kind::Started,
            Kind::State,
            Kind::Invoked,
            Kind::ToolCompleted,
            Kind::Output,
            Kind::Completed,
        ];
        self.expect_all(
            Rule::VerbosityKeepsEvents,
            &subscription,
            intent,
            &events,
            &kept,
        );
        let (verbosity, languages) = (
            &subscription.terms.0["preferred_verbosity"],
            subscription.terms.languages(),
        );
        for event in &events {
            if let Some(stated) = event.value.get("verbosity") {
                self.check(Rule::VerbosityHonoured, stated == verbosity, || {
                    Finding::of(event, "verbosity", show(verbosity), show(stated))
                });
            }
            if let Some(tag) = event.value["localization_hints"]["primary_language"].as_str() {
                self.check(
                    Rule::LanguageHonoured,
                    languages.iter().any(|agreed| languages_match(agreed, tag)),
                    || {
                        Finding::of(
                            event,
                            "localization_hints.primary_language",
                            languages.join(" or "),
                            show(&tag.into()),
                        )
                    },
                );
            }
        }
        let why = "the producer leaves this optional field out";
        self.verdicts(|verdicts| {
            verdicts.inapplicable(&[Rule::VerbosityHonoured, Rule::LanguageHonoured], why)
        });
        subscription.close().await;
        Ok(())
    }

    async fn unspoken_language(&self) -> Step {
        let subscription = self.subscribe(json!({"languages": [UNSPOKEN]})).await?;
        let events = self.observe(&subscription, Intent::Plain).await?;
        let kept = [Kind::Started, Kind::Output, Kind::Completed];
        self.expect_all(
            Rule::LanguageFallback,
            &subscription,
            Intent::Plain,
            &events,
            &kept,
        );
        subscription.close().await;
        Ok(())
    }

    async fn renegotiate(&self) -> Step {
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
        let mut cursor = self.driver.site.log.cursor(channel.link);
        let message = json!({"type": RENEGOTIATE, "subscription_id": channel.name(), "capabilities": changes});
        let (sent, post) = channel.send(&message, None).await;
        let answer = cursor
            .within(self.answer_wait(), Message::answers_handshake)
            .await
            .got();
        self.check(Rule::RenegotiationAnswered, answer.is_some(), || {
            Finding::of(
                &sent,
                "",
                "subscription.accepted or subscription.rejected",
                "no answer",
            )
            .shown_by(post.map(Arc::new))
        });
        let answer = answer.ok_or(format!(
            "blocked by {}; fix that first",
            Rule::RenegotiationAnswered.id()
        ))?;
        if !answer.has_type(ACCEPTED) {
            return Err("the producer rejected the new terms, which is legal".into());
        }
        let (before, after) = (
            &subscription.accepted.value["honored_capabilities"],
            &answer.value["honored_capabilities"],
        );
        let mut kept = lasting
            .as_object()
            .into_iter()
            .flatten()
            .map(|(term, _)| term)
            .filter(|term| before.get(term).is_some());
        let finding = kept
            .find(|term| after.get(term).is_some_and(|now| *now != before[term]))
            .map(|term| {
                let expected = format!("{}, as before", show(&before[term]));
                Finding::of(
                    &answer,
                    &format!("honored_capabilities.{term}"),
                    expected,
                    show(&after[term]),
                )
            });
        self.judge(Rule::RenegotiationKeepsRest, finding);
        let mut conversation = self.start(&subscription, self.busy_intent()).await?;
        conversation.deadline = Instant::now() + LONGEST_PACED;
        conversation.finish("reject").await;
        let events = conversation.events;
        // Terms that the producer breaks from the start have failed a test of their own.
        let works = |rule| !self.verdicts(|verdicts| verdicts.is_broken(rule));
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

fn unwanted(events: &[Arc<Message>], terms: &Terms) -> Option<Finding> {
    let stopped = |event: &&Arc<Message>| {
        event
            .kind
            .is_some_and(|kind| !event.is_critical() && !terms.admits(kind))
    };
    let event = events.iter().find(stopped)?;
    let expected = format!("only types that pass {}", show(&terms.0["event_filters"]));
    Some(Finding::of(event, "type", expected, event.label()))
}
