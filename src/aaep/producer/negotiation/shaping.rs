//! Tests filters, coalescing, verbosity and language (5.3). Called by `negotiation::run`.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Negotiator, Step, Subscription};
use crate::aaep::{
    judge::{self, Session},
    message::{Kind, Message, any_of_kind, show},
    producer::prompts::Intent,
    rule::Rule,
    terms::{Terms, languages_match},
    verdicts::{Finding, Verdicts},
};

/// The first of the language tags that are reserved for private use.
pub const UNSPOKEN: &str = "qaa";

const CRITICAL: [(Intent, Kind); 4] = [
    (Intent::Confirmation, Kind::Confirmation),
    (Intent::Error, Kind::Errored),
    (Intent::Clarification, Kind::Clarification),
    (Intent::Handoff, Kind::Handoff),
];

pub(super) fn filters(include: &[&str], exclude: &[&str]) -> Value {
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
        // A session that went another way this time owes only its start.
        let diverged = any_of_kind(events, Kind::Errored)
            || any_of_kind(events, Kind::Cancelled)
            || events.iter().any(|event| event.is_ask());
        kinds.iter().copied().find(|kind| {
            let usual = self.leads_to(intent, *kind)
                && self
                    .earlier(intent)
                    .all(|earlier| any_of_kind(earlier, *kind));
            usual
                && terms.admits(*kind)
                && !any_of_kind(events, *kind)
                && (!diverged || *kind == Kind::Started)
        })
    }

    pub(super) fn expect_all(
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
                Finding::about(&subscription.accepted, expected, "none")
            });
        self.judge(rule, finding);
    }

    /// Whether these terms would have stopped anything that the prompt led to before.
    fn would_filter(&self, intent: Intent, terms: &Terms) -> bool {
        self.earlier(intent)
            .flatten()
            .any(|event| terms.stop(event))
    }

    async fn filtered(&self, rule: Rule, capabilities: Value) -> Step {
        let intent = self.busy_intent();
        if !self.would_filter(intent, &Terms(capabilities.clone())) {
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

    pub(super) fn critical_intents(&self) -> Step<Vec<(Intent, Kind)>> {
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
    pub(super) async fn await_critical(
        &self,
        subscription: &Subscription,
        intent: Intent,
        kind: Kind,
    ) -> Step<Option<Vec<Arc<Message>>>> {
        for _ in 0..2 {
            let mut conversation = self.start(subscription, intent).await?;
            while let Some(event) = conversation.next().await {
                if event.is_ask() {
                    conversation.answer(&event, "reject").await;
                }
                if event.is(kind) {
                    conversation.abandon();
                }
            }
            conversation.finish("reject").await;
            if conversation.saw(kind) {
                return Ok(Some(conversation.events));
            }
            self.log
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
                Finding::about(
                    &subscription.accepted,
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

    pub(super) fn whole_text(&self, events: &[Arc<Message>]) {
        let faults = |events: &[Arc<Message>]| {
            let session = Session {
                events: events.to_vec(),
                ..Session::default()
            };
            let mut found = Verdicts::default();
            judge::output::judge(&session, &mut found);
            found
                .broken()
                .find_map(|(_, record)| record.examples.first().cloned())
        };
        // Output that is wrong without any terms has failed at level 1, and an error may overtake it.
        let sound = self
            .baseline
            .iter()
            .all(|(_, events)| faults(events).is_none());
        if sound && any_of_kind(events, Kind::Output) && !any_of_kind(events, Kind::Errored) {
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
            Finding::field(chunk, "coalesce_hint", expected)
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
            if event.value.get("verbosity").is_some() {
                self.expect(Rule::VerbosityHonoured, event, "verbosity", verbosity);
            }
            if let Some(tag) = event.value["localization_hints"]["primary_language"].as_str() {
                let agreed = languages.iter().any(|agreed| languages_match(agreed, tag));
                self.check(Rule::LanguageHonoured, agreed, || {
                    let expected = languages.join(" or ");
                    Finding::nested(event, "localization_hints", "primary_language", expected)
                });
            }
        }
        let why = "the producer leaves this optional field out";
        self.driver
            .inapplicable(&[Rule::VerbosityHonoured, Rule::LanguageHonoured], why);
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
}

pub(super) fn unwanted(events: &[Arc<Message>], terms: &Terms) -> Option<Finding> {
    let event = events.iter().find(|event| terms.stop(event))?;
    let expected = format!("only types that pass {}", show(&terms.0["event_filters"]));
    Some(Finding::of(event, "type", expected, event.label()))
}
