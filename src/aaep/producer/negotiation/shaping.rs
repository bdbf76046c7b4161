//! Tests filters, coalescing, verbosity and language (5.3), each alone. Called by
//! `negotiation::run`; `renegotiation` and `sharing` try the same terms in other settings.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Negotiator, OrUntestable, Subscription, pacing::RATE};
use crate::aaep::{
    judge::{self, Session},
    message::{Kind, Message, any_of_kind, merged, show},
    producer::prompts::Intent,
    rule::Rule,
    terms::{Terms, languages_match},
    verdicts::{Finding, Verdicts},
};

/// The first of the language tags that are reserved for private use.
pub const UNSPOKEN: &str = "qaa";

/// The rules that hold a producer to terms which it is known to keep alone.
const OTHER_SETTINGS: [Rule; 3] = [
    Rule::RenegotiationApplied,
    Rule::RenegotiationKeepsRest,
    Rule::SubscriptionsIndependent,
];

/// A term whose effect shows in the events.
#[derive(Clone, Copy, PartialEq)]
pub enum Term {
    Filters,
    Boundaries,
    Verbosity,
    Language,
    Rate,
}

impl Term {
    pub const ALL: [Self; 5] = [
        Self::Filters,
        Self::Boundaries,
        Self::Verbosity,
        Self::Language,
        Self::Rate,
    ];
}

pub(super) fn filters(include: &[&str], exclude: &[&str]) -> Value {
    let names = |all: &[&str]| Vec::from_iter(all.iter().map(|it| format!("aaep:agent.{it}")));
    json!({"event_filters": {"include": names(include), "exclude": names(exclude)}})
}

/// Each of the terms by which a subscriber asks to be told less (5.3.1.2, 5.3.1.10, 5.3.1.11).
pub(super) fn lighter() -> [Value; 3] {
    [
        json!({"cognitive_load": "low"}),
        json!({"preferred_verbosity": "terse"}),
        json!({"pace_wpm": 50}),
    ]
}

/// All of those, with no output before its end.
pub(super) fn least() -> Value {
    let whole = json!({"coalesce_boundaries": ["completion"]});
    lighter().into_iter().fold(whole, merged)
}

impl Negotiator<'_> {
    pub(super) async fn shaping(&self) {
        use Rule::*;
        let (busy, stream) = (self.baseline.busy_intent(), Intent::Stream);
        // A pattern with no star matches a whole name, so the first of these matches nothing.
        let exclude = ["aaep:agent.output", "aaep:agent.progress.updated"];
        let cases = [
            (
                ExcludeFilter,
                busy,
                filters(&["*"], &["tool.*", "state.changed"]),
            ),
            (
                ExcludeFilter,
                stream,
                json!({"event_filters": {"exclude": exclude}}),
            ),
            (
                ExcludeFilter,
                stream,
                filters(&["session.*", "output.streaming"], &["output.*"]),
            ),
            (
                IncludeFilter,
                busy,
                filters(&["session.*", "tool.invoked"], &[]),
            ),
            (IncludeFilter, stream, filters(&["session.*"], &[])),
        ];
        for (rule, intent, terms) in cases {
            let test = async || self.filtered(rule, intent, &terms).await;
            self.test(&[rule, FilterKeepsRest], test).await;
        }
        for (rule, terms) in [
            (ExcludeFilter, filters(&["*"], &["session.*"])),
            (
                IncludeFilter,
                filters(&["state.*", "tool.*", "output.*"], &[]),
            ),
        ] {
            self.test(&[rule], async || self.without_lifecycle(rule, &terms).await)
                .await;
        }
        let needed = |rules| self.is_selected(rules) || self.is_selected(&OTHER_SETTINGS);
        let rules = &[Coalesced, CoalescedTextWhole];
        if needed(rules) {
            for terms in [json!({}), self.narrow(Term::Boundaries)] {
                self.run_test(rules, async || self.coalesced(&terms).await)
                    .await;
            }
        }
        self.test(&[CoalescedTextWhole], async || self.coalesced_apart().await)
            .await;
        let rules = &[VerbosityHonoured, VerbosityKeepsEvents];
        if needed(rules) {
            self.run_test(rules, async || self.verbosity().await).await;
        }
        let rules = &[LanguageHonoured, LanguageFallback];
        if needed(rules) {
            self.run_test(rules, async || self.language().await).await;
        }
        self.test(&[LanguageFallback], async || self.unspoken_language().await)
            .await;
    }

    /// A value of the term that holds something back, or differs from the default.
    pub(super) fn narrow(&self, term: Term) -> Value {
        let language = self.second_language.as_deref().unwrap_or("es-419");
        match term {
            Term::Filters => filters(&["session.*", "tool.*", "output.*"], &["tool.completed"]),
            Term::Boundaries => json!({"coalesce_boundaries": ["completion"]}),
            Term::Verbosity => json!({"preferred_verbosity": "terse"}),
            Term::Language => json!({"languages": [language, "en-US"]}),
            Term::Rate => json!({"max_events_per_second": RATE}),
        }
    }

    /// Its opposite.
    pub(super) fn wide(&self, term: Term) -> Value {
        match term {
            Term::Filters => filters(&["*"], &[]),
            Term::Boundaries => json!({"coalesce_boundaries": ["word", "sentence", "completion"]}),
            Term::Verbosity => json!({"preferred_verbosity": "detailed"}),
            Term::Language => json!({"languages": ["en-US"]}),
            Term::Rate => json!({"max_events_per_second": 100}),
        }
    }

    /// Whether the producer keeps a term when it stands alone. If not, it has failed for that.
    pub(super) fn keeps(&self, term: Term) -> bool {
        use Rule::*;
        let sound = |rules: &[Rule]| !rules.iter().any(|rule| self.is_broken(*rule));
        let shown = |rule| sound(&[rule]) && self.driver.verdicts().has_held(rule);
        match term {
            Term::Filters => sound(&[ExcludeFilter, IncludeFilter, FilterKeepsRest]),
            Term::Boundaries => shown(Coalesced) && sound(&[CoalescedTextWhole]),
            Term::Verbosity => shown(VerbosityHonoured),
            Term::Language => shown(LanguageHonoured) && self.second_language.is_some(),
            Term::Rate => sound(&[RateKept]),
        }
    }

    /// Runs what a term has an effect on, and gives the first departure from the agreed value.
    pub(super) async fn breach(
        &self,
        term: Term,
        on: &Subscription,
    ) -> OrUntestable<Option<Finding>> {
        let intent = match term {
            Term::Rate => return self.rate_breach(on).await,
            Term::Boundaries => Intent::Stream,
            _ => self.baseline.busy_intent(),
        };
        let events = self.observe(on, intent).await?;
        let mut each = events.iter();
        Ok(match term {
            Term::Boundaries => uncoalesced(&events, &on.terms).or(self.broken_text(&events)),
            Term::Verbosity => each.find_map(|it| wrong_verbosity(it, &on.terms)),
            Term::Language => each.find_map(|it| self.wrong_language(it, &on.terms)),
            _ => unwanted(&events, &on.terms).or(self.lack(on, intent, &events)),
        })
    }

    /// What the terms let through, and a session lacks.
    pub(super) fn lack(
        &self,
        on: &Subscription,
        intent: Intent,
        events: &[Arc<Message>],
    ) -> Option<Finding> {
        let kind = self.baseline.missing(intent, &on.terms, events)?;
        let expected = format!("{} under these terms, as without them", kind.name());
        Some(self.absent(on, expected, events))
    }

    async fn filtered(&self, rule: Rule, intent: Intent, capabilities: &Value) -> OrUntestable {
        let asked = Terms(capabilities.clone());
        let subscription = self.subscribe(capabilities.clone()).await?;
        let events = self.observe(&subscription, intent).await?;
        self.suspect(
            Rule::FilterKeepsRest,
            self.lack(&subscription, intent, &events),
        );
        let leak = unwanted(&events, &subscription.terms).or(unwanted(&events, &asked));
        let mut earlier = self.baseline.of_intent(intent).flatten();
        if leak.is_none() && !earlier.any(|event| asked.stop(event)) {
            let advice = Intent::Tool.advice();
            return Err(format!(
                "no event was seen that a filter would stop; {advice}"
            ));
        }
        let included =
            json!({"event_filters": {"include": capabilities["event_filters"]["include"]}});
        let has_include = capabilities["event_filters"].get("include").is_some();
        let stray = unwanted(&events, &Terms(included)).filter(|_| has_include);
        match stray.or(foreign(&events, &asked).filter(|_| rule == Rule::IncludeFilter)) {
            Some(stray) => self.judge(Rule::IncludeFilter, Some(stray)),
            None => self.judge(rule, leak),
        }
        Ok(())
    }

    /// A session's start and end can be filtered too. Another subscription then has to follow it.
    async fn without_lifecycle(&self, rule: Rule, capabilities: &Value) -> OrUntestable {
        let (open, filtered) = self.pair(json!({}), capabilities.clone()).await?;
        let Some(talk) = self.session(&open, self.baseline.busy_intent()).await? else {
            return Ok(());
        };
        let copy = self.seen_by(&talk, &filtered).await?;
        let leak = copy
            .expect(self.moment(), |event| filtered.terms.stop(event))
            .await;
        self.judge(rule, unwanted(leak.as_slice(), &filtered.terms));
        Ok(())
    }

    /// What is wrong with the positions or the end of a session's output.
    pub(super) fn broken_text(&self, events: &[Arc<Message>]) -> Option<Finding> {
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
        let sound = self.baseline.all().all(|events| faults(events).is_none());
        faults(events).filter(|_| sound && !any_of_kind(events, Kind::Errored))
    }

    async fn coalesced(&self, capabilities: &Value) -> OrUntestable {
        self.baseline.require(Intent::Stream, Kind::Output)?;
        let witness = self.witness().await;
        let subscription = self.subscribe(capabilities.clone()).await?;
        let talk = self.session(&subscription, Intent::Stream).await?;
        let events = talk.as_ref().map_or(&[][..], |talk| &talk.events);
        let mut lost = self.lack(&subscription, Intent::Stream, events);
        if let Some(talk) = &talk {
            let original = self.testimony(talk, witness.as_ref()).await;
            lost = lost.or(original.and_then(|original| other_text(events, &original)));
        }
        self.suspect(Rule::CoalescedTextWhole, lost);
        if any_of_kind(events, Kind::Output) {
            self.broken_text(events)
                .into_iter()
                .for_each(|it| self.judge(Rule::CoalescedTextWhole, Some(it)));
            self.judge(Rule::Coalesced, uncoalesced(events, &subscription.terms));
        }
        Ok(())
    }

    /// The text that is held for one session does not go out in another.
    async fn coalesced_apart(&self) -> OrUntestable {
        self.baseline.require(Intent::Stream, Kind::Output)?;
        let witness = self.witness().await;
        let subscription = self.subscribe(self.narrow(Term::Boundaries)).await?;
        let load = self.press(&subscription, &[Intent::Stream; 2], 0).await?;
        for (_, talk) in load.talks.iter().filter(|(_, talk)| talk.has_ended()) {
            let original = self.testimony(talk, witness.as_ref()).await;
            let mixed = original.and_then(|original| other_text(&talk.events, &original));
            if let Some(mixed) = mixed.or(self.broken_text(&talk.events)) {
                let remark = "with two sessions at once";
                self.suspect(Rule::CoalescedTextWhole, Some(mixed.adding(remark)));
            }
        }
        Ok(())
    }

    async fn verbosity(&self) -> OrUntestable {
        let subscription = self.subscribe(self.narrow(Term::Verbosity)).await?;
        let intent = self.baseline.busy_intent();
        let events = self.observe(&subscription, intent).await?;
        self.suspect(
            Rule::VerbosityKeepsEvents,
            self.lack(&subscription, intent, &events),
        );
        for event in events
            .iter()
            .filter(|it| it.value.get("verbosity").is_some())
        {
            self.judge(
                Rule::VerbosityHonoured,
                wrong_verbosity(event, &subscription.terms),
            );
        }
        self.driver
            .inapplicable(&[Rule::VerbosityHonoured], OPTIONAL);
        Ok(())
    }

    async fn language(&self) -> OrUntestable {
        let subscription = self.subscribe(self.narrow(Term::Language)).await?;
        let intent = self.baseline.busy_intent();
        let events = self.observe(&subscription, intent).await?;
        self.suspect(
            Rule::LanguageFallback,
            self.lack(&subscription, intent, &events),
        );
        for event in events.iter().filter(|event| language_of(event).is_some()) {
            self.judge(
                Rule::LanguageHonoured,
                self.wrong_language(event, &subscription.terms),
            );
        }
        self.driver
            .inapplicable(&[Rule::LanguageHonoured], OPTIONAL);
        Ok(())
    }

    /// The first of the agreed languages is due if the manifest lists it (5.3.1.3).
    fn wrong_language(&self, event: &Arc<Message>, terms: &Terms) -> Option<Finding> {
        let (tag, mut agreed) = (language_of(event)?, terms.languages());
        if agreed.first().copied() == self.second_language.as_deref() {
            agreed.truncate(1);
        }
        let is_wrong = !agreed.is_empty() && !agreed.iter().any(|it| languages_match(it, tag));
        let expected = agreed.join(" or ");
        is_wrong.then(|| Finding::nested(event, "localization_hints", "primary_language", expected))
    }

    async fn unspoken_language(&self) -> OrUntestable {
        let subscription = self.subscribe(json!({"languages": [UNSPOKEN]})).await?;
        let events = self.observe(&subscription, Intent::Plain).await?;
        self.suspect(
            Rule::LanguageFallback,
            self.lack(&subscription, Intent::Plain, &events),
        );
        Ok(())
    }
}

const OPTIONAL: &str = "the producer leaves this optional field out";

fn language_of(event: &Message) -> Option<&str> {
    event.value["localization_hints"]["primary_language"].as_str()
}

fn wrong_verbosity(event: &Arc<Message>, terms: &Terms) -> Option<Finding> {
    let agreed = terms.0.get("preferred_verbosity")?;
    (event.value.get("verbosity")? != agreed)
        .then(|| Finding::field(event, "verbosity", show(agreed)))
}

fn stopped(event: &Arc<Message>, terms: &Terms) -> Finding {
    let expected = format!("only types that pass {}", show(&terms.0["event_filters"]));
    Finding::of(event, "type", expected, event.label())
}

pub(super) fn unwanted(events: &[Arc<Message>], terms: &Terms) -> Option<Finding> {
    Some(stopped(
        events.iter().find(|event| terms.stop(event))?,
        terms,
    ))
}

/// An extension's event, which no pattern for core types includes.
fn foreign(events: &[Arc<Message>], terms: &Terms) -> Option<Finding> {
    let event = events
        .iter()
        .find(|it| it.kind.is_none() && !it.is_critical())?;
    Some(stopped(event, terms))
}

/// A chunk that ends at no agreed boundary, by its own hint or by its text.
fn uncoalesced(events: &[Arc<Message>], terms: &Terms) -> Option<Finding> {
    let agreed = terms.boundaries();
    let mut open = events
        .iter()
        .filter(|it| it.is(Kind::Output) && it.value["complete"] == false);
    open.find_map(|chunk| {
        let hint = chunk.str("coalesce_hint").unwrap_or("none");
        let text = chunk.str("chunk").unwrap_or_default().trim_end_matches(' ');
        if !agreed.contains(&hint) {
            let expected = format!("a chunk at one of the boundaries {}", agreed.join(", "));
            return Some(Finding::field(chunk, "coalesce_hint", expected));
        }
        let mid_sentence = text.ends_with(|last: char| last.is_ascii_alphabetic());
        (mid_sentence && matches!(hint, "sentence" | "paragraph")).then(|| {
            Finding::field(
                chunk,
                "chunk",
                format!("text that ends a {hint}, as its hint says"),
            )
        })
    })
}

/// Where the output of a session that completed is not the text that a witness got.
pub(super) fn other_text(events: &[Arc<Message>], original: &[Arc<Message>]) -> Option<Finding> {
    // Outputs may interleave differently, and be joined with other spaces.
    let letters = |events: &[Arc<Message>]| {
        let chunks = events.iter().filter_map(|event| event.str("chunk"));
        let letters = chunks.flat_map(str::chars).filter(|it| !it.is_whitespace());
        any_of_kind(events, Kind::Completed).then(|| letters.count())
    };
    let (got, expected) = (letters(events)?, letters(original)?);
    let last = events
        .iter()
        .rfind(|it| it.is(Kind::Output))
        .or(events.last())?;
    let expected_text =
        format!("the whole output, of {expected} characters on another subscription");
    (got != expected).then(|| Finding::about(last, expected_text, format!("{got} characters")))
}
