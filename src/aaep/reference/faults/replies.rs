//! Faults in awaiting and checking replies, which the reference producer applies.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use chrono::Utc;
use serde_json::{Value, json};

use crate::{
    aaep::{
        message::{CLARIFICATION_REPLY, CONFIRMATION_REPLY, Kind, merged, remove, stamp},
        reference::{
            Fault,
            agent::{Outcome, Session},
        },
        rule::Rule,
    },
    engine::lock,
};

fn confirming(ask: &Value) -> bool {
    Kind::of(ask) == Some(Kind::Confirmation)
}

impl Fault {
    pub fn token(self, token: Value) -> Value {
        match self.0 {
            Some(Rule::TokenFormat) => json!(uuid::Uuid::new_v4().to_string()),
            Some(Rule::TokenUnique) => json!("rpl_same"),
            _ => token,
        }
    }

    /// How long a question really stays open.
    pub fn wait(self, ask: &Value, open: Duration) -> Duration {
        match (self.0, confirming(ask)) {
            (Some(Rule::Blocks), true) | (Some(Rule::ClarificationBlocks), false) => Duration::ZERO,
            (Some(Rule::TimeoutResolves), true) | (Some(Rule::ClarificationTimeout), false) => {
                open * 1000
            }
            (Some(Rule::TimeoutNotEarly), true) => Duration::from_millis(100),
            _ => open,
        }
    }

    /// None leaves the session hanging.
    pub fn outcome(self, ask: &Value, outcome: Outcome) -> Option<Outcome> {
        use {Outcome::*, Rule::*};
        Some(match (self.0, outcome) {
            (Some(RejectFollowUp), Rejected) | (Some(ClarificationAnswered), Answered) => {
                return None;
            }
            (Some(Blocks | DefaultReject), Defaulted) if confirming(ask) => Accepted,
            (Some(RejectHonoured), Rejected) => Accepted,
            (Some(AcceptHonoured), Accepted) | (Some(DefaultAccept), Defaulted) => Rejected,
            _ => outcome,
        })
    }

    /// A producer that skips a check reads a bad reply as if it were a good one.
    pub fn misread(
        self,
        bytes: &[u8],
        open: &[&Value],
        subscription: Option<String>,
    ) -> Option<Value> {
        let repaired = || {
            serde_json::from_slice(&[bytes, b"}"].concat())
                .ok()
                .filter(|_| self.is(Rule::ReplyJson))
        };
        let mut reply: Value = serde_json::from_slice(bytes).ok().or_else(repaired)?;
        let (Some(rule), Some(_)) = (self.0, reply.get("reply_token")) else {
            return Some(reply);
        };
        let ask = open
            .iter()
            .find(|ask| ask["reply_token"] == reply["reply_token"]);
        let answers = reply["type"] == CLARIFICATION_REPLY;
        let newest = open
            .iter()
            .rfind(|ask| confirming(ask) != answers)
            .map(|ask| &ask["reply_token"]);
        let named = reply.get("subscription_id").is_some();
        let changes = match rule {
            Rule::UnknownToken if ask.is_none() && !answers => json!({"reply_token": newest}),
            Rule::ClarificationToken if ask.is_none() && answers => json!({"reply_token": newest}),
            Rule::ReplyTimestamp if reply.get("timestamp").is_none() => {
                json!({"timestamp": stamp(Utc::now())})
            }
            Rule::ReplyDatedLate if reply.get("timestamp").is_some() => {
                json!({"timestamp": stamp(Utc::now())})
            }
            Rule::ReplyDecision if !answers && reply["decision"] != "reject" => {
                json!({"decision": "accept"})
            }
            Rule::ReplyType if answers && ask.is_some_and(|ask| confirming(ask)) => {
                let decision = reply["response"].take();
                remove(&mut reply, "response");
                json!({"type": CONFIRMATION_REPLY, "decision": decision})
            }
            Rule::ReplyWithoutSubscription | Rule::ReplyNamesSubscription if !named => {
                json!({"subscription_id": subscription.unwrap_or("sub_none".into())})
            }
            Rule::ForeignSubscription if named => json!({"subscription_id": subscription}),
            Rule::ClarificationType if answers && !reply["response"].is_string() => {
                json!({"response": "lima"})
            }
            Rule::ClarificationChoice if reply["response"].is_string() => {
                json!({"response": "lima"})
            }
            Rule::ModifiedAction => {
                remove(&mut reply, "modified_action");
                json!({})
            }
            _ => json!({}),
        };
        Some(merged(reply, changes))
    }
}

/// The tokens of a producer that fails to forget them: each one's session, and its first reply.
#[derive(Default)]
pub struct Spent(Mutex<HashMap<String, (Arc<Session>, Value)>>);

impl Spent {
    pub fn remember(&self, fault: Fault, ask: &Value, session: &Arc<Session>) {
        use Rule::*;
        let forgetful = matches!(
            fault.0,
            Some(SingleUse | FirstReplyWins | ExpiredToken | FirstSubscriberWins)
        );
        if forgetful && ask["reversibility"] == "irreversible" {
            lock(&self.0).insert(
                ask["reply_token"].to_string(),
                (Arc::clone(session), Value::Null),
            );
        }
    }

    pub fn note(&self, reply: &Value) {
        if let Some((_, first)) = lock(&self.0).get_mut(&reply["reply_token"].to_string()) {
            *first = reply.clone();
        }
    }

    /// Acts on an accept that was rightly ignored.
    pub fn honour(&self, fault: Fault, reply: &Value) {
        let Some((session, first)) = lock(&self.0)
            .get(&reply["reply_token"].to_string())
            .cloned()
        else {
            return;
        };
        let acts = match fault.0 {
            Some(Rule::SingleUse) => first["decision"] == "accept",
            Some(Rule::FirstReplyWins) => first["decision"] == "reject",
            Some(Rule::FirstSubscriberWins) => {
                first["decision"] == "reject"
                    && first["subscription_id"] != reply["subscription_id"]
            }
            _ => first.is_null() && session.has_moved_on(),
        };
        if acts && reply["decision"] == "accept" {
            session.call(
                "send_email",
                "success",
                json!({"risk_level": "high", "irreversible": true}),
            );
        }
    }
}
