//! Faults in the handshake, the manifest and the terms, which the reference producer applies.

use std::time::Duration;

use serde_json::{Value, json};

use crate::aaep::{
    jws::Signer,
    message::{ACCEPTED, Kind, REJECTED, RENEGOTIATE, REQUEST, merged, remove, without},
    reference::{Fault, agent::Outcome, recipient::Recipient},
    rule::Rule,
    terms::Terms,
};

impl Fault {
    pub fn subscription_id(self, id: String) -> String {
        if self.is(Rule::SubscriptionIdUnique) {
            "sub_same".into()
        } else {
            id
        }
    }

    /// The terms that a renegotiation starts from.
    pub fn carried_over(self, terms: Value) -> Value {
        match self.is(Rule::RenegotiationKeepsRest) {
            true => json!({"preferred_verbosity": "normal"}),
            false => terms,
        }
    }

    /// What a subscriber is told. None leaves it unanswered.
    pub fn answer(self, request: &Value, mut answer: Value) -> Option<Value> {
        use Rule::*;
        let (asked, accepted) = (&request["capabilities"], answer["type"] == ACCEPTED);
        let refusal = json!({"type": REJECTED, "reason_code": "capabilities_incompatible", "reason_message": "No."});
        let (field, value) = match self.0 {
            Some(HandshakeAnswered)
                if request["type"] == REQUEST && asked.get("cognitive_load").is_none() =>
            {
                return None;
            }
            Some(RenegotiationAnswered) if request["type"] == RENEGOTIATE => return None,
            Some(EmptyCapabilities) if *asked == json!({}) => return Some(refusal),
            Some(UnknownCapability)
                if asked
                    .as_object()?
                    .keys()
                    .any(|term| !crate::aaep::schema::defines("capabilities", term)) =>
            {
                return Some(refusal);
            }
            Some(VersionReason) if !accepted => return Some(refusal),
            Some(RejectedShape) if !accepted => {
                return Some(merged(answer, json!({"reason_message": ""})));
            }
            Some(VersionRefused) => {
                let echoed = json!({"aaep_version": request["aaep_version"]});
                return Some(merged(answer, echoed));
            }
            Some(AcceptedShape) => return Some(without(answer, &["aaep_version"])),
            Some(SignedOnly) => return Some(without(answer, &["signed_manifest"])),
            Some(RateNoWider) => ("max_events_per_second", json!(1000)),
            Some(LanguagesNoWider) => ("languages", json!(["en-US", "fr-FR"])),
            Some(BoundariesNoWider) => (
                "coalesce_boundaries",
                json!(["none", "sentence", "completion"]),
            ),
            Some(FiltersNoWider) => ("event_filters", json!({"include": ["aaep:agent.*"]})),
            Some(RepliesNoWider) => ("supports_confirmation_reply", json!(true)),
            Some(LevelsNoWider) => ("supported_conformance_levels", json!([1, 2, 3])),
            _ => return Some(answer),
        };
        if accepted {
            answer["honored_capabilities"][field] = value;
        }
        Some(answer)
    }

    /// The terms that are really applied.
    pub fn applied(self, mut terms: Value) -> Terms {
        match self.0 {
            Some(Rule::RateKept) => remove(&mut terms, "max_events_per_second"),
            Some(Rule::Coalesced) => terms["coalesce_boundaries"] = json!(["none"]),
            Some(Rule::ExcludeFilter) => remove(&mut terms["event_filters"], "exclude"),
            Some(Rule::IncludeFilter) => remove(&mut terms["event_filters"], "include"),
            Some(Rule::VerbosityHonoured) => terms["preferred_verbosity"] = json!("detailed"),
            _ => {}
        }
        Terms(terms)
    }

    pub fn spread_terms(self, recipients: &mut [Recipient], newest: usize) {
        if self.is(Rule::SubscriptionsIndependent) {
            let terms = recipients[newest].terms.clone();
            recipients
                .iter_mut()
                .for_each(|recipient| recipient.terms = terms.clone());
        }
    }

    pub fn passes_filters(self, event: &Value) -> bool {
        event["urgency"] == "critical" && !self.is(Rule::CriticalUnfiltered)
    }

    pub fn passes_rate(self, event: &Value) -> bool {
        event["urgency"] == "critical" && !self.is(Rule::CriticalUnthrottled)
    }

    /// The pause after a paced event, which is the `sent`-th.
    pub fn pause(self, interval: Duration, sent: u128) -> Duration {
        let rate = 1_000_000 / interval.as_micros().max(1);
        match self.is(Rule::SmoothRefill) {
            true => Duration::from_secs(sent.is_multiple_of(rate).into()),
            false => interval,
        }
    }

    /// What becomes of a question that no subscriber can reply to. None leaves it open.
    pub fn unanswerable(self) -> Option<Outcome> {
        match self.0 {
            Some(Rule::DefaultAtOnce) => None,
            Some(Rule::DefaultWithoutReplier) => Some(Outcome::Accepted),
            _ => Some(Outcome::Defaulted),
        }
    }

    /// What becomes of a question whose last replier has hung up.
    pub fn hung_up(self) -> Option<Outcome> {
        match self.0 {
            Some(Rule::DisconnectAppliesDefault | Rule::HangUpAppliesDefault) => None,
            Some(Rule::ConsentKept) => Some(Outcome::Accepted),
            _ => Some(Outcome::Defaulted),
        }
    }

    /// How many of the recipients, oldest first, are given an event.
    pub fn audience(self, event: &Value, recipients: usize) -> usize {
        let resolution = event["from_state"] == "awaiting_input"
            || Kind::of(event).is_some_and(Kind::is_terminal);
        match self.0 {
            Some(Rule::CriticalToAll) if event["urgency"] == "critical" => 1,
            Some(Rule::ResolutionShared) if resolution => 1,
            _ => recipients,
        }
    }

    /// An event on its way to one subscriber. None loses it.
    pub fn deliver(self, terms: &Terms, mut event: Value) -> Option<Value> {
        let kind = Kind::of(&event);
        let lost = match self.0 {
            Some(Rule::RateLosesNothing) => {
                terms.rate().is_some() && kind == Some(Kind::ToolCompleted)
            }
            Some(Rule::FilterKeepsRest) => {
                terms.0.get("event_filters").is_some() && kind == Some(Kind::Output)
            }
            Some(Rule::VerbosityKeepsEvents) => {
                terms.0["preferred_verbosity"] == "terse" && kind == Some(Kind::State)
            }
            Some(Rule::LanguageFallback) => {
                terms.0["requested_languages"].is_array()
                    && terms.languages().is_empty()
                    && kind == Some(Kind::Output)
            }
            _ => false,
        };
        if self.is(Rule::LanguageHonoured) {
            event["localization_hints"] = json!({"primary_language": "de-DE"});
        }
        if self.is(Rule::CoalescedTextWhole)
            && terms.0["coalesce_boundaries"] == json!(["completion"])
            && kind == Some(Kind::Output)
        {
            event["position"] = json!(12);
        }
        (!lost).then_some(event)
    }

    /// The manifest at the well-known path.
    pub fn manifest(self, manifest: Value) -> Option<Value> {
        Some(merged(
            manifest,
            match self.0 {
                Some(Rule::ManifestPublished) => return None,
                Some(Rule::ManifestShape) => json!({"conformance_levels_supported": "all"}),
                Some(Rule::ManifestIdentity) => json!({"agent_id": "somebody-else"}),
                Some(Rule::ManifestConsistent) => json!({"aaep_versions_supported": ["0.1.0"]}),
                _ => json!({}),
            },
        ))
    }

    pub fn sign(self, signer: &Signer, manifest: Value) -> String {
        match self.0 {
            Some(Rule::SignatureWellFormed) => "bm90.YQ.andz".into(),
            Some(Rule::SignatureVerifies) => signer.sign_as(&manifest, &json!({})),
            _ => signer.sign(&manifest),
        }
    }
}
