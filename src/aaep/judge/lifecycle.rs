//! Judges a session's start, end, clock, numbering and states (3.2.5, 3.4.1, 4.2.1, 4.5.1), for
//! `judge::sessions`.

use std::{collections::HashMap, sync::Arc};

use super::{Gaps, Session};
use crate::aaep::{
    message::{Kind, Message, whole},
    rule::Rule,
    verdicts::{Finding, Verdicts},
};

pub fn judge(session: &Session, verdicts: &mut Verdicts) {
    start(session, verdicts);
    end(session, verdicts);
    clock(session, verdicts);
    numbering(session, verdicts);
    states(session, verdicts);
}

fn start(session: &Session, verdicts: &mut Verdicts) {
    let Some(first) = session.events.first() else {
        return;
    };
    if !session.view.joined_late && session.shows(Kind::Started) {
        verdicts.check(Rule::SessionStarts, first.is(Kind::Started), || {
            Finding::of(first, "type", "session.started first", first.label())
        });
    }
    let mut starts = session
        .events
        .iter()
        .filter(|event| event.is(Kind::Started));
    if starts.next().is_some() {
        let finding = starts.next().map(|again| {
            Finding::of(
                again,
                "type",
                "one session.started",
                "a second one for this session_id",
            )
        });
        verdicts.judge(Rule::OneStart, finding);
    }
}

fn end(session: &Session, verdicts: &mut Verdicts) {
    let Some(terminal) = session.terminal() else {
        let visible = session.shows(Kind::Completed) && session.shows(Kind::Cancelled);
        if let (Some(why), Some(last), true) =
            (&session.view.exhausted, session.events.last(), visible)
        {
            let expected = "session.completed, session.errored or session.cancelled to follow";
            let finding = Finding::about(last, expected, format!("no terminal event: {why}"));
            verdicts.broke(Rule::TerminalEvent, finding);
        }
        return;
    };
    verdicts.held(Rule::TerminalEvent);
    let after = &session.events[session.body().len()..];
    for terminal_too in [true, false] {
        let extra = after
            .iter()
            .find(|event| event.is_terminal() == terminal_too);
        match extra.zip(terminal.kind) {
            Some((extra, end)) => after_end(end, extra, verdicts),
            None => verdicts.held(rule_after_end(terminal_too)),
        }
    }
}

fn rule_after_end(terminal_too: bool) -> Rule {
    match terminal_too {
        true => Rule::OneTerminal,
        false => Rule::NothingAfterTerminal,
    }
}

/// Blames an event whose session had ended.
pub fn after_end(end: Kind, extra: &Arc<Message>, verdicts: &mut Verdicts) {
    let expected = format!("no event after {}", end.name());
    let finding = Finding::of(extra, "type", expected, extra.label());
    verdicts.broke(rule_after_end(extra.is_terminal()), finding);
}

fn clock(session: &Session, verdicts: &mut Verdicts) {
    let timed: Vec<_> = session
        .body()
        .iter()
        .filter(|event| event.time.is_some())
        .collect();
    for pair in timed.windows(2) {
        verdicts.check(Rule::TimestampOrder, pair[0].time <= pair[1].time, || {
            let before = pair[0].quote("timestamp");
            let expected = format!("no earlier than {before}, the event before it");
            Finding::field(pair[1], "timestamp", expected)
        });
    }
}

fn numbering(session: &Session, verdicts: &mut Verdicts) {
    const FIELD: &str = "sequence_number";
    let events = session.body();
    let Some(first) = events.first() else { return };
    let numbered = first.value.get(FIELD).is_some();
    let odd = events
        .iter()
        .find(|event| event.value.get(FIELD).is_some() != numbered);
    let finding = odd.map(|odd| {
        let expected = if numbered { "a number" } else { "nothing" };
        let expected = format!("{expected}, as on the session's first event");
        Finding::field(odd, FIELD, expected)
    });
    verdicts.judge(Rule::SequenceEverywhere, finding);
    if let Some(number) = whole(&first.value[FIELD]).filter(|_| first.is(Kind::Started)) {
        verdicts.check(Rule::SequenceStart, number == 0, || {
            Finding::of(first, FIELD, "0", number.to_string())
        });
    }
    for pair in events.windows(2) {
        let (Some(before), Some(number)) =
            (whole(&pair[0].value[FIELD]), whole(&pair[1].value[FIELD]))
        else {
            continue;
        };
        let may_skip = match session.view.gaps {
            Gaps::Nowhere => false,
            Gaps::BeforeChunks => pair.iter().any(|event| event.is(Kind::Output)),
            Gaps::Anywhere => true,
        };
        let next = before.saturating_add(1);
        verdicts.check(
            Rule::SequenceStep,
            number == next || (may_skip && number > before),
            || Finding::of(&pair[1], FIELD, next.to_string(), number.to_string()),
        );
    }
}

/// The states that a producer may be in after an event, without having announced them.
fn implied(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Invoked => &["calling_tool"],
        Kind::ToolCompleted => &["calling_tool", "thinking"],
        Kind::Output => &["writing_output"],
        Kind::Confirmation | Kind::Clarification => &["awaiting_input"],
        Kind::Handoff => &["handing_off"],
        _ => &[],
    }
}

fn states(session: &Session, verdicts: &mut Verdicts) {
    if session.view.gaps == Gaps::Anywhere {
        return;
    }
    // Agents that share a session each have a state of their own (2.2.5).
    let mut possible: HashMap<&str, Vec<&str>> = HashMap::new();
    let mut latest = None;
    for event in session.body() {
        let agent = event.value["producer"]["agent_id"]
            .as_str()
            .unwrap_or_default();
        if !event.is(Kind::State) {
            if let (Some(states), Some(kind)) = (possible.get_mut(agent), event.kind) {
                let new: Vec<_> = implied(kind)
                    .iter()
                    .filter(|s| !states.contains(s))
                    .collect();
                states.extend(new);
            }
            continue;
        }
        let (Some(from), Some(to)) = (event.str("from_state"), event.str("to_state")) else {
            return;
        };
        match (possible.insert(agent, vec![to]), latest.replace(to)) {
            (Some(states), latest) => {
                let follows = states.contains(&from) || latest == Some(from);
                verdicts.check(Rule::StateChain, follows, || {
                    Finding::field(event, "from_state", states.join(" or "))
                });
            }
            (None, None) if !session.view.joined_late => {
                verdicts.check(Rule::StartsIdle, from == "idle", || {
                    Finding::field(event, "from_state", "\"idle\"")
                });
            }
            (None, _) => {}
        }
    }
}
