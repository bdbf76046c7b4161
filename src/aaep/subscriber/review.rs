//! Judges everything that a subscriber sent, in whichever test. Called last by `subscriber::test`.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use super::{mock_producer::MockProducer, tester::Issued};
use crate::aaep::{
    judge::{self, handshake},
    message::{CLOSE, Message, RENEGOTIATE, REQUEST, show},
    rule::Rule,
    verdicts::{Finding, Verdicts},
};

const ABOUT_HANDSHAKE: [Rule; 5] = [
    Rule::SubDeclaresReplies,
    Rule::SubRequestShape,
    Rule::SubCapabilities,
    Rule::SubDeclaresLevel,
    Rule::SubReplySubscription,
];

/// Tests that tell replies apart by their tokens.
const NEED_TOKENS: [Rule; 5] = [
    Rule::SubConcurrent,
    Rule::SubConcurrentSessions,
    Rule::SubCriticalUnderLoad,
    Rule::SubTokenOpaque,
    Rule::SubChecksContext,
];

/// Gives the name that the subscriber goes by.
pub fn review(
    mock: &MockProducer,
    issued: &HashMap<String, Issued>,
    verdicts: &mut Verdicts,
) -> Option<String> {
    let received = mock.log.select(|message| message.sent.is_none());
    let mut answered = HashSet::new();
    for message in &received {
        let readable = message.unreadable.is_none() && message.str("type").is_some();
        verdicts.check(Rule::SubSendsJson, readable, || {
            Finding::about(
                message,
                "a JSON object in UTF-8, with a type",
                show(&message.text.as_str().into()),
            )
        });
        let peer = mock.peer(message.link);
        let subscription = peer.subscription();
        handshake::shape(message, subscription.is_some(), verdicts);
        let control = message.has_type(RENEGOTIATE) || message.has_type(CLOSE);
        if let (Some(id), Some(named)) = (subscription, message.str("subscription_id")) {
            let rule = if control {
                Rule::SubControlMessages
            } else {
                Rule::SubReplySubscription
            };
            verdicts.check(rule, id == named, || {
                let expected = format!("{}, as it was given", show(&id.into()));
                Finding::field(message, "subscription_id", expected)
            });
        }
        if message.has_type(REQUEST) {
            declarations(message, verdicts);
        } else if message.is_reply() {
            reply(message, issued, &mut answered, verdicts);
        }
    }
    let first = received.first();
    verdicts.check(
        Rule::SubHandshake,
        first.is_some_and(|first| first.has_type(REQUEST)),
        || Finding {
            message: first.cloned(),
            ..Finding::new(
                "the first message",
                REQUEST,
                first.map_or("nothing".into(), |first| first.label()),
            )
        },
    );
    if !verdicts.is_broken(Rule::SubTokenOpaque)
        || issued
            .keys()
            .all(|token| !answered.contains(token.as_str()))
    {
        verdicts.blocked_by(Rule::SubTokenEchoed, &NEED_TOKENS);
    }
    verdicts.blocked_by(
        Rule::SubOneReply,
        &[Rule::SubDuplicateAsk, Rule::SubDeduplicates],
    );
    verdicts.inapplicable(&ABOUT_HANDSHAKE, "there was no handshake");
    verdicts.inapplicable(
        &[Rule::SubReplyAnySubscription],
        "there was a handshake, so this is an error under another ID",
    );
    verdicts.inapplicable(&[Rule::SubControlMessages], "the subscriber sent neither");
    verdicts.inapplicable(&[Rule::SubSendsJson], "the subscriber sent nothing");
    let replies = [
        Rule::SubReplyDecision,
        Rule::SubReplyTimestamp,
        Rule::SubReplyFields,
        Rule::SubTokenEchoed,
        Rule::SubOneReply,
    ];
    verdicts.untestable(&replies, "no reply was well formed enough to show this");
    received
        .iter()
        .find_map(|message| message.str("subscriber_id"))
        .map(str::to_owned)
}

fn declarations(request: &Arc<Message>, verdicts: &mut Verdicts) {
    let capabilities = &request.value["capabilities"];
    if !capabilities.is_object() {
        return;
    }
    let term = "supports_confirmation_reply";
    verdicts.check(Rule::SubDeclaresReplies, capabilities[term] == true, || {
        Finding::nested(request, "capabilities", term, "true")
    });
    let term = "supported_conformance_levels";
    let listed = capabilities[term]
        .as_array()
        .is_some_and(|levels| levels.contains(&3.into()));
    verdicts.check(Rule::SubDeclaresLevel, listed, || {
        Finding::nested(request, "capabilities", term, "a list with 3 in it")
    });
}

fn reply<'a>(
    reply: &'a Arc<Message>,
    issued: &HashMap<String, Issued>,
    answered: &mut HashSet<&'a str>,
    verdicts: &mut Verdicts,
) {
    // Local time that is marked as UTC is the usual fault, and is at least this far out.
    judge::clock(Rule::SubReplyTimestamp, reply, 10, verdicts);
    let Some(token) = reply.str("reply_token") else {
        return;
    };
    let ask = issued
        .get(token)
        .filter(|issued| issued.index < reply.index);
    verdicts.check(Rule::SubTokenEchoed, ask.is_some(), || {
        Finding::field(reply, "reply_token", "a token that the producer issued")
    });
    if ask.is_some_and(|ask| !ask.redelivered) {
        verdicts.check(Rule::SubOneReply, answered.insert(token), || {
            Finding::of(
                reply,
                "reply_token",
                "one reply for each token",
                "a second reply",
            )
        });
    }
}
