//! Judges confirmations that get no reply (6.4). Called by `confirmation`.

use std::sync::Arc;

use super::asks::{Ask, follows_up, moves_on};
use crate::aaep::{
    message::{Kind, Message, any_of_kind},
    rule::Rule,
    verdicts::{Finding, Verdicts},
};

pub fn unanswered(ask: &Ask<'_>, verdicts: &mut Verdicts) {
    if ask.performed.is_some_and(|action| ask.in_time(action)) {
        return;
    }
    if let Some(end) = ask.unprompted_end() {
        return ended_early(ask, end, verdicts);
    }
    if !ask.timed_out() {
        return;
    }
    verdicts.held(Rule::TimeoutNotEarly);
    let Some(next) = ask.timeout_follow_up() else {
        if ask.overdue() && !ask.moved_on_unprompted() {
            let expected = "an event once timeout_seconds has passed, as the default is applied";
            let finding = Finding::of(ask.event, "timeout_seconds", expected, "none");
            verdicts.broke(Rule::TimeoutResolves, finding);
        }
        return;
    };
    verdicts.held(Rule::TimeoutResolves);
    if ask.event.value["timeout_seconds"].as_f64() > Some(60.0) && ask.session.shows(Kind::Progress)
    {
        let mut waiting = ask
            .after
            .iter()
            .take_while(|event| event.index < next.index);
        verdicts.check(
            Rule::Countdown,
            waiting.any(|event| event.is(Kind::Progress)),
            || Finding::about(ask.event, "progress.updated while it waits", "none"),
        );
    }
    if !ask.defaults_to_accept() {
        verdicts.held(Rule::DefaultReject);
        if ask.got_late_reply() {
            verdicts.held(Rule::ExpiredToken);
        }
    } else if ask
        .session
        .terminal()
        .is_some_and(|end| !end.is(Kind::Errored))
    {
        let invoked = ask.performed.is_some() || any_of_kind(ask.after, Kind::Invoked);
        verdicts.check(Rule::DefaultAccept, invoked, || {
            Finding::about(next, "a tool.invoked, since the default is accept", "none")
        });
    }
}

/// A producer may withdraw a confirmation early, but not call that a timeout.
fn blames_the_clock(event: &Message) -> bool {
    let fields = ["cancelled_by", "cancellation_reason", "summary_normal"];
    let mut texts = fields
        .iter()
        .filter_map(|field| event.str(field))
        .map(str::to_lowercase);
    texts.any(|text| {
        ["timeout", "timed out", "expired"]
            .iter()
            .any(|word| text.contains(word))
    })
}

fn ended_early(ask: &Ask<'_>, end: &Arc<Message>, verdicts: &mut Verdicts) {
    let announced = ask
        .unprompted()
        .any(|event| !event.is_terminal() && follows_up(event) && moves_on(event));
    let rule = match end.kind {
        Some(Kind::Errored) => return,
        _ if ask
            .unprompted()
            .any(|event| moves_on(event) && blames_the_clock(event)) =>
        {
            Rule::TimeoutResolves
        }
        Some(Kind::Completed) if !announced => Rule::Blocks,
        _ => Rule::TimeoutNotEarly,
    };
    let early = (ask.deadline - ask.session.seen(end)).as_seconds_f64();
    let got = format!(
        "{} {early:.1} s before the timeout, with no reply",
        end.label()
    );
    verdicts.broke(
        rule,
        Finding::about(end, "the confirmation to stay open", got),
    );
}
