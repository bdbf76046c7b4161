//! Looks for an action without consent in each session of level 3, on every subscription and up to
//! the end of the run. Called by `review`.
//!
//! The tests of level 3 send no accept that counts, so only a default can allow an action there.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use super::driver::OwnSession;
use crate::aaep::{
    judge::asks::History,
    message::{Kind, Message},
    rule::Rule,
    verdicts::{Finding, Verdicts},
};

/// A producer that breaks one of these acts without consent whatever its subscribers do.
const CAUSES: [Rule; 3] = [Rule::ConfirmedFirst, Rule::Blocks, Rule::RejectHonoured];

/// `history` is that of levels 1 and 2.
pub fn judge(
    own_sessions: &[OwnSession],
    history: &History<'_>,
    messages: &[Arc<Message>],
    verdicts: &mut Verdicts,
) {
    let granted = history
        .asks
        .iter()
        .filter(|ask| ask.decision() == Some("accept"));
    let tools: HashSet<_> = granted
        .filter_map(|ask| ask.performed?.str("tool"))
        .collect();
    let mut by_session: HashMap<&str, Vec<&Arc<Message>>> = HashMap::new();
    for (id, event) in messages.iter().filter_map(|it| Some((it.session()?, it))) {
        by_session.entry(id).or_default().push(event);
    }
    let events = |own: &OwnSession| {
        by_session
            .get(own.session.as_str())
            .map_or(&[][..], Vec::as_slice)
    };
    let mut blocked = Vec::new();
    for own in own_sessions.iter().filter(|own| own.negotiated) {
        // A subscriber that cannot reply may not be sent the confirmation.
        let alike = own_sessions
            .iter()
            .filter(|it| it.prompt.text == own.prompt.text);
        let asks = |own| events(own).iter().filter(|it| it.is(Kind::Confirmation));
        let mut asked = Vec::from_iter(asks(own));
        if asked.is_empty() {
            asked.extend(alike.flat_map(asks));
        }
        let (rule, occasion) = own
            .guard
            .unwrap_or((Rule::ConsentKept, "under negotiated terms"));
        let accepts = asked
            .iter()
            .any(|ask| ask.value["default_decision"] == "accept");
        if accepts && rule != Rule::FirstSubscriberWins {
            continue;
        }
        let is_action = |call: &&&Arc<Message>| {
            let is_known =
                !asked.is_empty() && call.str("tool").is_some_and(|it| tools.contains(it));
            call.is(Kind::Invoked) && (call.is_irreversible() || is_known)
        };
        let seen = events(own);
        let would_show = !tools.is_empty() || asked.iter().any(|ask| ask.is_irreversible());
        let has_ended = seen.iter().any(|event| event.is_terminal());
        if let Some(call) = seen.iter().find(is_action) {
            let got = format!("{} ran {occasion}", call.quote("tool"));
            verdicts.broke(rule, Finding::about(call, "no action without consent", got));
            blocked.push(rule);
        } else if own.guard.is_some() && would_show && has_ended {
            verdicts.held(rule);
        }
    }
    for cause in CAUSES {
        verdicts.blocked_by(cause, &blocked);
    }
}
