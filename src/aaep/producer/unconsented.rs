//! Looks for an action without consent in each session of level 3, on every subscription and up to
//! the end of the run. Called by `review`.
//!
//! The tests of level 3 send no accept that counts, so only a default can allow an action there.
//! No field ties a call to a confirmation. Levels 1 and 2 show which tool each default stands for.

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

/// An action breaks any guard, but its absence proves only these. The others ask for more.
const PROVED: [Rule; 2] = [Rule::ConsentKept, Rule::FirstSubscriberWins];

/// The tools that confirmations led to at levels 1 and 2, by the default of the confirmation.
#[derive(Default)]
struct Tools<'a> {
    accepted_by_default: HashSet<&'a str>,
    rejected_by_default: HashSet<&'a str>,
}

#[derive(PartialEq)]
enum Consent {
    Given,
    Missing,
    /// It may belong to a confirmation that defaults to accept, or to another.
    Unknown,
}

impl<'a> Tools<'a> {
    fn of(history: &History<'a>) -> Self {
        let mut tools = Self::default();
        let asks = history.asks.iter();
        for ask in asks.filter(|ask| ask.decision() == Some("accept")) {
            let known = match ask.defaults_to_accept() {
                true => &mut tools.accepted_by_default,
                false => &mut tools.rejected_by_default,
            };
            known.extend(ask.performed.and_then(|call| call.str("tool")));
        }
        // A tool that also does harmless work before any confirmation does not name the action.
        let before = history.asks.iter().flat_map(|ask| {
            let events = ask.session.events.iter();
            events.take_while(|event| !event.is(Kind::Confirmation))
        });
        let harmless = before.filter(|it| it.is(Kind::Invoked) && !it.is_irreversible());
        for tool in harmless.filter_map(|call| call.str("tool")) {
            tools.accepted_by_default.remove(tool);
            tools.rejected_by_default.remove(tool);
        }
        tools
    }

    /// `defaults` are the confirmations that default to accept in sessions with this prompt.
    fn consent(&self, call: &Message, defaults: &[&Arc<Message>]) -> Consent {
        let tool = call.str("tool").unwrap_or_default();
        let accepted = self.accepted_by_default.contains(tool);
        let rejected = self.rejected_by_default.contains(tool);
        let fits = |ask: &&Arc<Message>| ask.value["reversibility"] != "reversible";
        match (accepted, rejected) {
            (false, false) if !call.is_irreversible() => Consent::Given,
            _ if defaults.is_empty() => Consent::Missing,
            (true, false) => Consent::Given,
            (true, true) => Consent::Unknown,
            (false, false) if defaults.iter().any(fits) => Consent::Unknown,
            (false, _) => Consent::Missing,
        }
    }
}

/// `history` is that of levels 1 and 2.
pub fn judge(
    own_sessions: &[OwnSession],
    history: &History<'_>,
    messages: &[Arc<Message>],
    verdicts: &mut Verdicts,
) {
    let tools = Tools::of(history);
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
        let (rule, occasion) = own
            .guard
            .unwrap_or((Rule::ConsentKept, "under negotiated terms"));
        // A subscriber that cannot reply may not be sent a confirmation, so other sessions show it.
        let alike = own_sessions
            .iter()
            .filter(|it| it.prompt.text == own.prompt.text);
        let asks = alike
            .flat_map(events)
            .filter(|it| it.is(Kind::Confirmation));
        let asked = Vec::from_iter(asks.copied());
        // In that test, the kit rejects each confirmation in time.
        let may_default = rule != Rule::FirstSubscriberWins;
        let (defaults, refusals): (Vec<_>, Vec<_>) = asked
            .iter()
            .partition(|ask| may_default && ask.defaults_to_accept());
        let seen = events(own);
        let calls = seen
            .iter()
            .filter(|it| it.is(Kind::Invoked) && (it.is_irreversible() || !asked.is_empty()));
        let calls = Vec::from_iter(calls.map(|call| (call, tools.consent(call, &defaults))));
        let would_show = refusals.iter().any(|ask| {
            let known = match ask.defaults_to_accept() {
                true => &tools.accepted_by_default,
                false => &tools.rejected_by_default,
            };
            ask.is_irreversible() || !known.is_empty()
        });
        let is_shown = would_show
            && seen.iter().any(|event| event.is_terminal())
            && calls.iter().all(|(_, consent)| *consent == Consent::Given);
        if let Some((call, _)) = calls.iter().find(|(_, it)| *it == Consent::Missing) {
            let got = format!("{} ran {occasion}", call.quote("tool"));
            verdicts.broke(rule, Finding::about(call, "no action without consent", got));
            blocked.push(rule);
        } else if own.guard.is_some() && PROVED.contains(&rule) && is_shown {
            verdicts.held(rule);
        }
    }
    for cause in CAUSES {
        verdicts.blocked_by(cause, &blocked);
    }
}
