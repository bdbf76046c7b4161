//! Tests handshakes that need no session (5.2 to 5.5). Called by `negotiation::run`.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Negotiator, OrUntestable};
use crate::aaep::{
    message::{ACCEPTED, Message, merged},
    producer::request,
    rule::Rule,
    verdicts::Finding,
};

pub const NO_SUCH_VERSION: &str = "99.0.0";

/// The capability of an extension that no producer has.
pub(super) fn unknown() -> Value {
    json!({"tckhaptic": {"patterns": ["pulse"]}})
}

impl Negotiator<'_> {
    pub(super) async fn handshakes(&self) {
        use Rule::*;
        let narrow = [
            RateNoWider,
            LanguagesNoWider,
            BoundariesNoWider,
            FiltersNoWider,
            RepliesNoWider,
            LevelsNoWider,
            SubscriptionIdUnique,
        ];
        self.test(&narrow, async || self.narrow_terms().await).await;
        let unknown = request(unknown())["capabilities"].take();
        for (rule, terms) in [(EmptyCapabilities, json!({})), (UnknownCapability, unknown)] {
            self.test(&[rule], async || self.not_rejected(rule, &terms).await)
                .await;
        }
        self.test(&[HandshakeAnswered, AcceptedShape], async || {
            self.every_field().await
        })
        .await;
        let rules = [VersionRefused, VersionReason, RejectedShape];
        self.test(&rules, async || self.unknown_version().await)
            .await;
    }

    async fn narrow_terms(&self) -> OrUntestable {
        let modest = self.subscribe(json!({
            "max_events_per_second": 3,
            "languages": ["yo-NG", "en-US"],
            "coalesce_boundaries": ["sentence", "completion"],
            "event_filters": {"include": ["aaep:agent.*"], "exclude": ["aaep:agent.progress.updated"]},
        }));
        let modest = modest.await?;
        let least = self.subscribe(json!({
            "max_events_per_second": 1,
            "languages": ["en-US"],
            "coalesce_boundaries": ["completion"],
            "event_filters": {"include": ["aaep:agent.session.*"], "exclude": []},
            "supports_confirmation_reply": false,
            "supports_clarification_reply": false,
            "supported_conformance_levels": [1],
        }));
        let least = least.await?;
        let id = least.channel.subscription();
        let own = id.is_none() || id != modest.channel.subscription();
        self.check(Rule::SubscriptionIdUnique, own, || {
            Finding::field(&least.accepted, "subscription_id", "an ID of its own")
                .adding("which an open subscription has")
        });
        self.tidy().await;
        self.subscribe(json!({"coalesce_boundaries": ["sentence"]}))
            .await
            .ok();
        // What is not declared has its default, and is no more honoured than if it were denied.
        self.tidy().await;
        let undeclared = merged(request(json!({})), json!({"capabilities": {}}));
        self.subscribe_with(undeclared).await.map(drop)
    }

    /// A request with every optional field and term (5.2.2, 5.3.1) gets an answer too.
    async fn every_field(&self) -> OrUntestable {
        let terms = json!({"supported_extensions": ["https://example.org/tckext/context/v1"], "cognitive_load": "low", "pace_wpm": 50});
        let fields = json!({"subscriber_name": "agent-tck", "subscriber_version": env!("CARGO_PKG_VERSION"), "correlation_id": "agent-tck"});
        self.answer_to(merged(request(terms), fields))
            .await
            .map(drop)
    }

    async fn answer_to(&self, changes: Value) -> OrUntestable<Arc<Message>> {
        let (_, answer) = self.handshake(&merged(request(json!({})), changes)).await?;
        Ok(answer)
    }

    async fn not_rejected(&self, rule: Rule, capabilities: &Value) -> OrUntestable {
        let answer = self
            .answer_to(json!({"capabilities": capabilities}))
            .await?;
        if answer.value["reason_code"] == "rate_limit" {
            return Err("the producer has too many subscriptions to take another".into());
        }
        self.check(rule, answer.has_type(ACCEPTED), || {
            let got = format!("a rejection with {}", answer.quote("reason_code"));
            Finding::of(&answer, "type", ACCEPTED, got)
        });
        Ok(())
    }

    async fn unknown_version(&self) -> OrUntestable {
        let answer = self
            .answer_to(json!({"aaep_version": NO_SUCH_VERSION}))
            .await?;
        self.check(
            Rule::VersionRefused,
            answer.value["aaep_version"] != NO_SUCH_VERSION,
            || {
                let expected = "a rejection, or a version that the producer speaks";
                Finding::of(&answer, "aaep_version", expected, NO_SUCH_VERSION)
            },
        );
        if answer.has_type(ACCEPTED) {
            let why = "the producer offers another version instead of rejecting";
            self.driver
                .inapplicable(&[Rule::VersionReason, Rule::RejectedShape], why);
        } else {
            let code = json!("version_unsupported");
            self.expect(Rule::VersionReason, &answer, "reason_code", &code);
        }
        Ok(())
    }

    /// The acceptance of a subscriber that demands a signed manifest, if there is one. It is judged
    /// with the manifest, since the signature may be in either.
    pub(super) async fn signed_only(&self) -> Option<Arc<Message>> {
        let demand = request(json!({"accept_signed_manifests_only": true}));
        let answer = self.answer_to(demand).await;
        self.tidy().await;
        let excuse = |why| self.driver.untestable(&[Rule::SignedOnly], why);
        let answer = answer.map_err(excuse).ok()?;
        if answer.has_type(ACCEPTED) {
            return Some(answer);
        }
        let code = json!("manifest_signature_required");
        self.expect(Rule::SignedOnly, &answer, "reason_code", &code);
        None
    }
}
