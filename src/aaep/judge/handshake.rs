//! Judges the shape of every message that is not an event, and honoured terms against requested
//! ones. Called for producers, subscribers and files.

use std::sync::Arc;

use serde_json::Value;

use crate::aaep::{
    message::{
        ACCEPTED, CLARIFICATION_REPLY, CLOSE, CONFIRMATION_REPLY, Kind, MANIFEST, Message,
        REJECTED, RENEGOTIATE, REQUEST, show, strings,
    },
    rule::Rule,
    schema,
    terms::{Terms, languages_match},
    verdicts::{Finding, Verdicts},
};

/// `subscribed` says whether a handshake has given replies a subscription to name.
pub fn shape(message: &Arc<Message>, subscribed: bool, verdicts: &mut Verdicts) {
    let Some(name) = message.str("type") else {
        return;
    };
    let rule_for = |field: &str| {
        Some(match (name, field) {
            (ACCEPTED, "signed_manifest") => Rule::SignatureWellFormed,
            (ACCEPTED, _) => Rule::AcceptedShape,
            (REJECTED, _) => Rule::RejectedShape,
            (MANIFEST, _) => Rule::ManifestShape,
            (REQUEST, "capabilities") => Rule::SubCapabilities,
            (REQUEST, _) => Rule::SubRequestShape,
            (RENEGOTIATE | CLOSE, _) => Rule::SubControlMessages,
            _ if !message.is_reply() => return None,
            (_, "reply_token") => Rule::SubTokenEchoed,
            (_, "timestamp") => Rule::SubReplyTimestamp,
            (_, "subscription_id") if subscribed => Rule::SubReplySubscription,
            (_, "subscription_id") => Rule::SubReplyAnySubscription,
            (CONFIRMATION_REPLY, "decision") => Rule::SubReplyDecision,
            (CLARIFICATION_REPLY, "response") => Rule::SubClarifies,
            _ => Rule::SubReplyFields,
        })
    };
    if rule_for("type").is_none() {
        return;
    }
    let shape = if name == MANIFEST { "manifest" } else { name };
    for mismatch in schema::mismatches(shape, &message.value) {
        if let Some(rule) = rule_for(mismatch.top_field()) {
            verdicts.broke(rule, mismatch.in_message(message));
        }
    }
    let fields = message.value.as_object().into_iter().flatten();
    for rule in fields.filter_map(|(field, _)| rule_for(field)) {
        verdicts.held(rule);
    }
}

/// 5.4.4. A term that is left out of either side is not compared.
pub fn no_wider(requested: &Value, accepted: &Arc<Message>, verdicts: &mut Verdicts) {
    let honoured = &accepted.value["honored_capabilities"];
    let mut compare = |rule, term: &str, within: &dyn Fn(&Value, &Value) -> bool| {
        let Some(asked) = requested.get(term) else {
            return;
        };
        let given = &honoured[term];
        verdicts.check(rule, given.is_null() || within(asked, given), || {
            let expected = format!("nothing beyond the requested {}", show(asked));
            Finding::nested(accepted, "honored_capabilities", term, expected)
        });
    };
    let subset = |asked: &Value, given: &Value| {
        let (asked, given) = (asked.as_array(), given.as_array());
        asked
            .zip(given)
            .is_none_or(|(asked, given)| given.iter().all(|item| asked.contains(item)))
    };
    compare(
        Rule::RateNoWider,
        "max_events_per_second",
        &|asked, given| given.as_f64() <= asked.as_f64(),
    );
    compare(Rule::LanguagesNoWider, "languages", &|asked, given| {
        let wanted = |tag: &&str| {
            strings(asked)
                .iter()
                .any(|asked| languages_match(asked, tag))
        };
        strings(given).iter().all(wanted)
    });
    compare(Rule::BoundariesNoWider, "coalesce_boundaries", &subset);
    compare(Rule::LevelsNoWider, "supported_conformance_levels", &subset);
    compare(Rule::FiltersNoWider, "event_filters", &|_, _| {
        let (asked, given) = (Terms(requested.clone()), Terms(honoured.clone()));
        let mut filterable = Kind::ALL.into_iter().filter(|kind| !kind.is_critical());
        filterable.all(|kind| asked.admits(kind) || !given.admits(kind))
    });

    for term in [
        "supports_confirmation_reply",
        "supports_clarification_reply",
    ] {
        compare(Rule::RepliesNoWider, term, &|asked, given| {
            asked == true || given != true
        });
    }
}
