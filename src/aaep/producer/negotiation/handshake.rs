//! Tests handshakes that need no session (5.2 to 5.5). Called by `negotiation::run`.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Negotiator, Step};
use crate::aaep::{
    message::{ACCEPTED, Message, merged},
    producer::request,
    rule::Rule,
    verdicts::Finding,
};

const NO_SUCH_VERSION: &str = "99.0.0";

impl Negotiator<'_> {
    /// Gives the acceptance of a subscriber that demands a signed manifest, if there was one.
    pub(super) async fn handshakes(&self) -> Option<Arc<Message>> {
        use Rule::*;
        let narrow = [
            RateNoWider,
            LanguagesNoWider,
            BoundariesNoWider,
            FiltersNoWider,
            RepliesNoWider,
            SubscriptionIdUnique,
        ];
        self.test(&narrow, self.narrow_terms()).await;
        self.test_acceptance(EmptyCapabilities, json!({})).await;
        let unknown = merged(
            request(json!({}))["capabilities"].take(),
            json!({"tckhaptic": {"patterns": ["pulse"]}}),
        );
        self.test_acceptance(UnknownCapability, unknown).await;
        self.test(
            &[VersionRefused, VersionReason, RejectedShape],
            self.unknown_version(),
        )
        .await;
        let signed = self.signed_only().await;
        let excuse = |why| self.driver.untestable(&[SignedOnly], why);
        signed.map_err(excuse).ok().flatten()
    }

    async fn narrow_terms(&self) -> Step {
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
        let outcome = match least.await {
            Ok(least) => {
                let id = least.channel.subscription();
                let own = id.is_none() || id != modest.channel.subscription();
                self.check(Rule::SubscriptionIdUnique, own, || {
                    Finding::field(&least.accepted, "subscription_id", "an ID of its own")
                        .adding("which an open subscription has")
                });
                least.close().await;
                Ok(())
            }
            Err(why) => Err(why),
        };
        modest.close().await;
        outcome
    }

    async fn answer_to(&self, changes: Value) -> Step<Arc<Message>> {
        let (channel, answer) = self.handshake(&merged(request(json!({})), changes)).await?;
        channel.unsubscribe().await;
        Ok(answer)
    }

    async fn test_acceptance(&self, rule: Rule, capabilities: Value) {
        let test = self.not_rejected(rule, capabilities);
        self.test(&[rule], test).await;
    }

    async fn not_rejected(&self, rule: Rule, capabilities: Value) -> Step {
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

    async fn unknown_version(&self) -> Step {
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

    /// An acceptance is judged with the manifest, since the signature may be in either.
    async fn signed_only(&self) -> Step<Option<Arc<Message>>> {
        let demand = request(json!({"accept_signed_manifests_only": true}));
        let answer = self.answer_to(demand).await?;
        if answer.has_type(ACCEPTED) {
            return Ok(Some(answer));
        }
        let code = json!("manifest_signature_required");
        self.expect(Rule::SignedOnly, &answer, "reason_code", &code);
        Ok(None)
    }
}
