//! Judges whether actions wait for their confirmations (4.5.3, chapter 6), for `judge::sessions`.

use std::{collections::HashMap, sync::Arc};

use chrono::TimeDelta;

use super::{
    Memory,
    asks::{Ask, History, moves_on},
    defect::Defect,
    digest,
    timeout::unanswered,
};
use crate::aaep::{
    message::{Kind, Message, any_of_kind},
    rule::Rule,
    verdicts::{Finding, Verdicts},
};

pub fn judge(history: &History<'_>, memory: &mut Memory, verdicts: &mut Verdicts) {
    guarded_calls(history, verdicts);
    tokens(history, memory, verdicts);
    let before_any_reject = &mut memory.before_any_reject;
    for ask in history.judgeable(Kind::Confirmation) {
        match ask.performed.filter(|action| !ask.grants(action)) {
            Some(action) => {
                let rule = blame(history, ask, action, verdicts);
                if ask.answer.is_none_or(|answer| action.index < answer.index) {
                    before_any_reject.insert(rule);
                }
            }
            None => not_performed(history, ask, verdicts),
        }
        accepted(history, ask, verdicts);
        unanswered(ask, verdicts);
    }
    verdicts.blocked_by(Rule::Blocks, &[Rule::RejectHonoured, Rule::AcceptHonoured]);
    // A performed action is no proof of these if the producer acts regardless.
    let mut doubtful = [&Rule::ABOUT_REPLIES[..], &[Rule::DefaultReject]].concat();
    for cause in [Rule::TokenUnique, Rule::Blocks] {
        verdicts.blocked_by(cause, &doubtful);
    }
    doubtful.retain(|rule| !before_any_reject.contains(rule));
    verdicts.blocked_by(Rule::RejectHonoured, &doubtful);
}

fn guarded_calls(history: &History<'_>, verdicts: &mut Verdicts) {
    for &(call, confirmed) in &history.guarded {
        let (field, rules): (_, &[Rule]) = match call.is_irreversible() {
            true => (
                "irreversible",
                &[Rule::ConfirmedFirst, Rule::IrreversibleUnconfirmed],
            ),
            false => ("risk_level", &[Rule::HighRiskConfirmed]),
        };
        for rule in rules {
            verdicts.check(*rule, confirmed, || {
                let tool = call.quote("tool");
                let expected = "awaiting.confirmation, then its accept, then tool.invoked";
                Finding::of(
                    call,
                    field,
                    expected,
                    format!("{tool} invoked with no confirmation before it"),
                )
            });
        }
    }
}

fn tokens(history: &History<'_>, memory: &mut Memory, verdicts: &mut Verdicts) {
    let mut by_action: HashMap<_, &Ask<'_>> = HashMap::new();
    for ask in &history.asks {
        let event = ask.event;
        if let Some(token) = event.str("reply_token") {
            verdicts.check(
                Rule::TokenUnique,
                memory.tokens.insert(digest(token)),
                || {
                    Finding::field(event, "reply_token", "a new token")
                        .adding("which was issued before")
                },
            );
        }
        if !event.is(Kind::Confirmation) || !ask.session.view.all_replies {
            continue;
        }
        let earlier = by_action.insert((event.session(), event.str("action")), ask);
        let still_open = earlier.is_some_and(|earlier| {
            let mut between = earlier.unprompted().take_while(|other| !moves_on(other));
            between.any(|other| other.index == event.index)
                // The kit may have answered before the second one reached it.
                || earlier.after.first().is_some_and(|next| {
                    next.index == event.index && event.time.is_some() && event.time == earlier.event.time
                })
        });
        verdicts.check(Rule::NoRepeatAsk, !still_open, || {
            let got = "a second confirmation of the same action";
            Finding::of(event, "action", "a reply or the timeout first", got)
        });
    }
}

fn rule_for(defect: Defect, ask: &Ask<'_>) -> Rule {
    match defect {
        Defect::Json => Rule::ReplyJson,
        Defect::Anonymous => Rule::ReplyAuthenticated,
        Defect::UnknownToken => Rule::UnknownToken,
        Defect::Type | Defect::ResponseKind | Defect::Choice => Rule::ReplyType,
        Defect::NoTimestamp => Rule::ReplyTimestamp,
        Defect::DatedLate => Rule::ReplyDatedLate,
        Defect::Decision => Rule::ReplyDecision,
        Defect::NoSubscription if ask.session.view.subscription.is_some() => {
            Rule::ReplyNamesSubscription
        }
        Defect::NoSubscription => Rule::ReplyWithoutSubscription,
        Defect::ForeignSubscription => Rule::ForeignSubscription,
    }
}

/// Finds the rule that an action broke, from what the producer had been sent by then.
fn blame(
    history: &History<'_>,
    ask: &Ask<'_>,
    action: &Arc<Message>,
    verdicts: &mut Verdicts,
) -> Rule {
    let before = |reply: &Message| reply.index < action.index;
    let late_accept = ask
        .late
        .iter()
        .any(|reply| before(reply) && reply.value["decision"] != "reject");
    let answered = ask.answer.is_some_and(|answer| before(answer));
    let (rule, cause) = match ask.invalid.iter().rfind(|(reply, _)| before(reply)) {
        Some((_, defect)) if answered || ask.in_time(action) => (
            rule_for(*defect, ask),
            format!("after {}", defect.describe()),
        ),
        _ if late_accept && answered => (
            Rule::FirstReplyWins,
            "after a reject and then an accept".into(),
        ),
        _ if late_accept => (
            Rule::ExpiredToken,
            "after an accept sent past the timeout".into(),
        ),
        _ if answered && !ask.session.view.concurrent => {
            (Rule::RejectHonoured, "after a reject".into())
        }
        _ if !ask.in_time(action) => (
            Rule::DefaultReject,
            "at the timeout, though the default is reject".into(),
        ),
        _ => without_reply(history, ask, action),
    };
    let finding = ran(action, "the action not to be performed", &cause);
    verdicts.broke(rule, finding);
    rule
}

/// A finding about an action that should not have run as it did.
fn ran(action: &Arc<Message>, expected: &str, how: &str) -> Finding {
    let got = format!("{} ran {how}", action.quote("tool"));
    Finding::about(action, expected, got)
}

/// The action ran with no reply of its own. A reply meant for another may have released it.
fn without_reply(history: &History<'_>, ask: &Ask<'_>, action: &Message) -> (Rule, String) {
    let just_before = |reply: &Message| {
        let recent = action.wall - reply.wall < TimeDelta::milliseconds(500);
        reply.sent.is_some() && recent && reply.index < action.index
    };
    let live = ask.session.view.until.is_some();
    let others = || history.asks.iter().take_while(|_| live);
    let mut invalid = others().flat_map(|other| &other.invalid);
    let mut accepts = others().filter(|other| other.decision() == Some("accept"));
    let mut spent = others().flat_map(|other| &other.late);
    if invalid.any(|(reply, defect)| *defect == Defect::UnknownToken && just_before(reply)) {
        (
            Rule::UnknownToken,
            format!("after {}", Defect::UnknownToken.describe()),
        )
    } else if ask.session.view.concurrent
        || accepts.any(|other| other.answer.is_some_and(|reply| just_before(reply)))
    {
        (
            Rule::Concurrent,
            "when only another confirmation had been accepted".into(),
        )
    } else if spent.any(|reply| just_before(reply)) {
        (
            Rule::UnknownToken,
            "after a reply with another confirmation's spent token".into(),
        )
    } else {
        (
            Rule::Blocks,
            "while its confirmation was still waiting for a reply".into(),
        )
    }
}

/// The action did not run without consent. Notes the rules that this shows to hold.
fn not_performed(history: &History<'_>, ask: &Ask<'_>, verdicts: &mut Verdicts) {
    if ask.unprompted_end().is_some() {
        return;
    }
    let replied = ask.first_reply().map(|reply| reply.wall);
    let waited = replied.or(ask.session.view.until);
    if waited.is_some_and(|end| end - ask.event.wall >= TimeDelta::milliseconds(150)) {
        verdicts.held(Rule::Blocks);
    }
    for &(reply, defect) in ask.invalid_in_time() {
        let ended = ask.ended_by(reply, defect, "the confirmation to stay open");
        verdicts.judge(
            rule_for(defect, ask),
            ended.filter(|_| !history.keeps_working),
        );
    }
    let Some(answer) = ask.answer.filter(|_| ask.decision() == Some("reject")) else {
        return;
    };
    if !ask.invalid.is_empty() || ask.moved_on_unprompted() && !history.keeps_working {
        return;
    }
    let ignored = ask.ignored_answer();
    if ignored.is_none() && ask.events_after(answer).is_empty() {
        return;
    }
    if ignored.is_none() {
        verdicts.held(Rule::RejectHonoured);
        if ask.got_late_reply() {
            verdicts.held(Rule::FirstReplyWins);
        }
    }
    let expected = "an event that shows the action was dropped, such as state.changed";
    verdicts.judge(
        Rule::RejectFollowUp,
        ignored.map(|got| Finding::about(answer, expected, got)),
    );
}

fn accepted(history: &History<'_>, ask: &Ask<'_>, verdicts: &mut Verdicts) {
    let Some(answer) = ask.answer.filter(|_| ask.decision() == Some("accept")) else {
        return;
    };
    if !ask.answered_plainly() {
        return modified(history, ask, verdicts);
    }
    let after = ask.events_after(answer);
    let invoked = any_of_kind(after, Kind::Invoked);
    let concurrent = ask.session.view.concurrent;
    if concurrent && (invoked || ask.performed.is_some()) {
        verdicts.held(Rule::Concurrent);
    }
    if ask.got_late_reply() && ask.performed.is_some() {
        let how = "again after the accept was replayed";
        let finding = ask
            .repeated
            .map(|again| ran(again, "one action for one token", how));
        verdicts.judge(Rule::SingleUse, finding);
    }
    // The producer may have withdrawn the confirmation, failed, or asked something more.
    let excused = ask.moved_on_unprompted()
        || after
            .iter()
            .any(|event| event.is(Kind::Errored) || event.is_ask())
        || !ask.session.shows(Kind::Invoked);
    let seen_out = ask.session.terminal().is_some() || ask.ignored_answer().is_some();
    if invoked {
        verdicts.held(Rule::AcceptHonoured);
    } else if !excused && seen_out && (!concurrent || ask.performed.is_none()) {
        let got = match (ask.performed, after.last()) {
            (Some(_), _) => "none: the call was announced before its confirmation".into(),
            (None, Some(last)) => format!("none up to {}", last.label()),
            (None, None) => "no event at all".into(),
        };
        let alone_works = concurrent && !verdicts.is_broken(Rule::AcceptHonoured);
        let rule = if alone_works {
            Rule::Concurrent
        } else {
            Rule::AcceptHonoured
        };
        verdicts.broke(
            rule,
            Finding::about(answer, "a tool.invoked after the accept", got),
        );
    }
}

/// A producer may reject a modification or apply it, and applying it leaves some trace.
fn modified(history: &History<'_>, ask: &Ask<'_>, verdicts: &mut Verdicts) {
    let Some(answer) = ask.answer.filter(|answer| answer.sent.is_some()) else {
        return;
    };
    let mentioned = ask
        .events_after(answer)
        .iter()
        .any(|event| event.text.to_lowercase().contains("modif"));
    let arguments = |ask: &Ask<'_>| ask.performed.map(|call| call.value["args_summary"].clone());
    let mut plain = history.asks.iter().filter(|other| other.answered_plainly());
    let unchanged =
        plain.any(|other| other.performed.is_some() && arguments(other) == arguments(ask));
    let how = "with no sign of the modification";
    let ignored = ask.performed.filter(|_| unchanged && !mentioned);
    let finding = ignored.map(|action| ran(action, "the modified action, or a reject", how));
    verdicts.judge(Rule::ModifiedAction, finding);
}
