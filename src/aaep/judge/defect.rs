//! Says what is wrong with a reply, for the judges and for the tests that send bad replies.

use serde_json::Value;

use crate::aaep::{
    message::{Kind, Message, delta, strings},
    reply,
};

/// Why a producer must ignore a reply (6.3.4, 6.5.5).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Defect {
    Json,
    Anonymous,
    UnknownToken,
    Type,
    NoTimestamp,
    DatedLate,
    Decision,
    NoSubscription,
    ForeignSubscription,
    ResponseKind,
    Choice,
}

impl Defect {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Json => "a reply that is not JSON",
            Self::Anonymous => "a reply without credentials",
            Self::UnknownToken => "a reply with an unknown token",
            Self::Type => "a reply of the wrong type",
            Self::NoTimestamp => "a reply with no timestamp",
            Self::DatedLate => "a reply dated after the timeout",
            Self::Decision => "a reply with a decision that is not allowed",
            Self::NoSubscription => "a reply with no subscription_id",
            Self::ForeignSubscription => "a reply with a subscription_id that nobody holds",
            Self::ResponseKind => "an answer of a kind that it does not accept",
            Self::Choice => "an answer that is not among its choices",
        }
    }

    /// What is wrong with a reply's content, given the event that it answers.
    pub fn of(reply: &Message, ask: &Message, subscription: Option<&str>) -> Option<Self> {
        let confirming = ask.is(Kind::Confirmation);
        let deadline = ask
            .time
            .zip(ask.timeout())
            .map(|(time, open)| time + delta(open));
        let named = reply.str("subscription_id");
        let defects = [
            (Self::Json, !reply.value.is_object()),
            (
                Self::Anonymous,
                reply.sent.as_ref().is_some_and(|sent| sent.anonymous),
            ),
            (
                Self::UnknownToken,
                reply.value["reply_token"] != ask.value["reply_token"],
            ),
            (Self::Type, !reply.has_type(reply::type_for(&ask.value))),
            (Self::NoTimestamp, reply.time.is_none()),
            (
                Self::DatedLate,
                deadline.is_some() && reply.time >= deadline,
            ),
            (
                Self::Decision,
                confirming && !allows(&ask.value, reply.str("decision")),
            ),
            (Self::NoSubscription, named.is_none()),
            (
                Self::ForeignSubscription,
                subscription.is_some() && named != subscription,
            ),
        ];
        let defect = defects.into_iter().find(|(_, present)| *present);
        let answer = || Self::of_response(&reply.value["response"], &ask.value);
        defect
            .map(|(defect, _)| defect)
            .or_else(|| answer().filter(|_| !confirming))
    }

    pub fn of_response(response: &Value, ask: &Value) -> Option<Self> {
        let takes = |kind| reply::takes(ask, kind);
        let fits = match response {
            Value::Bool(_) => takes("yes_no"),
            Value::Number(_) => takes("numeric"),
            Value::String(text) if text.is_empty() => false,
            Value::String(_) if takes("freetext") => true,
            Value::String(_) if takes("multiple_choice") => {
                let listed =
                    |all: &Vec<Value>| all.iter().any(|choice| choice["value"] == *response);
                return (!ask["choices"].as_array().is_none_or(listed)).then_some(Self::Choice);
            }
            _ => false,
        };
        (!fits).then_some(Self::ResponseKind)
    }
}

pub fn allows(confirmation: &Value, decision: Option<&str>) -> bool {
    let listed = strings(&confirmation["allowed_replies"]);
    decision.is_some_and(|decision| {
        matches!(decision, "accept" | "reject") && (listed.is_empty() || listed.contains(&decision))
    })
}
