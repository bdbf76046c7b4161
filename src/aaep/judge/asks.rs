//! Matches each confirmation and clarification (an "ask") with its replies and the call that it
//! guards, for the judges of both.
//!
//! No field ties a call to a confirmation, so only order can.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use chrono::{DateTime, TimeDelta, Utc};

use super::{Gaps, Memory, Session, defect::Defect, digest, tools::OpenCalls};
use crate::aaep::{
    message::{Kind, Message, delta},
    verdicts::Finding,
};

/// Whether an event shows that the producer has stopped waiting for a reply.
pub fn moves_on(event: &Message) -> bool {
    let resumes = matches!(
        event.str("to_state"),
        Some("thinking" | "deciding" | "writing_output" | "idle")
    );
    event.is_terminal() || (event.is(Kind::State) && resumes)
}

/// Whether an event can be the one that follows a reply or a timeout. A countdown is not.
pub fn follows_up(event: &Message) -> bool {
    !event.is(Kind::Progress) && event.value["to_state"] != "awaiting_input"
}

/// An ask that states no timeout is taken to stay open for a day.
fn open_for(ask: &Message) -> TimeDelta {
    ask.timeout().map_or(TimeDelta::days(1), delta)
}

pub struct Ask<'a> {
    pub session: &'a Session,
    pub event: &'a Arc<Message>,
    /// The events after it.
    pub after: &'a [Arc<Message>],
    /// By the producer's clock.
    pub deadline: DateTime<Utc>,
    /// The first valid reply.
    pub answer: Option<&'a Arc<Message>>,
    /// Invalid replies, sent while it was open.
    pub invalid: Vec<(&'a Arc<Message>, Defect)>,
    /// Replies sent after the answer or the deadline.
    pub late: Vec<&'a Arc<Message>>,
    /// The event that shows the action being performed.
    pub performed: Option<&'a Arc<Message>>,
    /// The same action again, after a replayed accept.
    pub repeated: Option<&'a Arc<Message>>,
}

impl<'a> Ask<'a> {
    /// How far timers and timestamps may disagree.
    pub fn slack(&self) -> TimeDelta {
        let open = delta(self.event.timeout().unwrap_or_default());
        let whole_seconds = self.event.in_whole_seconds();
        (open / 4).min(TimeDelta::milliseconds(500)) + TimeDelta::seconds(whole_seconds.into())
    }

    /// Whether a message passed clearly before the deadline.
    pub fn in_time(&self, message: &Message) -> bool {
        let sent = message.sent.as_ref().and_then(|sent| sent.delivered.get());
        let wall = *sent.unwrap_or(&message.wall);
        wall - self.session.view.skew < self.deadline - self.slack().min(open_for(self.event) / 2)
    }

    /// Whether a reply went after the deadline, or after the producer had stopped waiting.
    fn had_expired(&self, reply: &Message) -> bool {
        let mut before = self
            .after
            .iter()
            .take_while(|event| event.index < reply.index);
        self.session.seen(reply) >= self.deadline + self.slack()
            || before
                .any(|event| event.is_terminal() || (!self.in_time(event) && follows_up(event)))
    }

    /// The answer was so close to the deadline that either may have come first.
    pub fn raced(&self) -> bool {
        let acted_first = self.performed.is_some_and(|action| self.in_time(action));
        self.answer.is_some_and(|answer| !self.in_time(answer)) && !acted_first
    }

    /// Its answer was lost on the way, so the producer may or may not have had it.
    pub fn is_unsure(&self) -> bool {
        self.answer.is_some_and(|answer| answer.is_lost())
    }

    /// Whether the producer is known to have had a reply after the answer or the deadline.
    pub fn got_late_reply(&self) -> bool {
        self.late.iter().any(|reply| !reply.is_lost())
    }

    /// The invalid replies that the producer is known to have had while it was open.
    pub fn invalid_in_time(&self) -> impl Iterator<Item = &(&'a Arc<Message>, Defect)> {
        let invalid = self.invalid.iter();
        invalid.filter(|(reply, _)| !reply.is_lost() && self.in_time(reply))
    }

    pub fn decision(&self) -> Option<&str> {
        self.answer?.str("decision")
    }

    /// Whether it has an answer that leaves the action as it is.
    pub fn answered_plainly(&self) -> bool {
        self.answer
            .is_some_and(|reply| reply.value.get("modified_action").is_none())
    }

    pub fn defaults_to_accept(&self) -> bool {
        self.event.defaults_to_accept()
    }

    /// Whether the action was allowed when `event` passed.
    pub fn grants(&self, event: &Message) -> bool {
        let by_default = self.defaults_to_accept() && !self.in_time(event);
        match self.answer.filter(|answer| answer.index < event.index) {
            Some(_) => self.decision() == Some("accept") || (self.raced() && by_default),
            None => by_default || !self.session.view.all_replies,
        }
    }

    pub fn events_after(&self, message: &Message) -> &'a [Arc<Message>] {
        let start = self
            .after
            .iter()
            .position(|event| event.index > message.index);
        &self.after[start.unwrap_or(self.after.len())..]
    }

    pub fn first_reply(&self) -> Option<&'a Arc<Message>> {
        self.invalid
            .first()
            .map(|(reply, _)| *reply)
            .or(self.answer)
    }

    /// The events that passed in time, before any reply.
    pub fn unprompted(&self) -> impl Iterator<Item = &'a Arc<Message>> {
        let end = self.first_reply().map_or(usize::MAX, |reply| reply.index);
        let events = self.after.iter();
        events.take_while(move |event| event.index < end && self.in_time(event))
    }

    /// Whether the producer stopped waiting of its own accord.
    pub fn moved_on_unprompted(&self) -> bool {
        self.unprompted().any(|event| moves_on(event))
    }

    /// The end of the session, if it came while this was open and unanswered.
    pub fn unprompted_end(&self) -> Option<&'a Arc<Message>> {
        self.unprompted().find(|event| event.is_terminal())
    }

    /// The sign that an invalid reply ended the wait, before a valid one could.
    pub fn ended_by(&self, reply: &Message, defect: Defect, expected: &str) -> Option<Finding> {
        let end = self.answer.map_or(usize::MAX, |answer| answer.index);
        let events = self.events_after(reply).iter();
        let mut open = events.take_while(|event| event.index < end && self.in_time(event));
        let sign = open.find(|event| moves_on(event))?;
        let got = format!("{} after {}", sign.label(), defect.describe());
        Some(Finding::about(sign, expected, got))
    }

    /// Whether the recording went on past the deadline with no valid reply.
    pub fn timed_out(&self) -> bool {
        let view = &self.session.view;
        let last = self.after.last().map(|event| self.session.seen(event));
        let until = view.until.map(|until| until - view.skew).max(last);
        let ended_early = self.session.terminal().is_some_and(|end| self.in_time(end));
        view.all_replies
            && self.answer.is_none()
            && self.invalid.is_empty()
            && !ended_early
            && until >= Some(self.deadline - self.slack())
    }

    /// Whether the kit itself waited well past the deadline.
    pub fn overdue(&self) -> bool {
        let view = &self.session.view;
        view.until
            .is_some_and(|until| until - view.skew > self.deadline + TimeDelta::seconds(1))
    }

    /// The first event at or after the deadline, unless a late reply may have caused it.
    pub fn timeout_follow_up(&self) -> Option<&'a Arc<Message>> {
        let end = self.late.first().map_or(usize::MAX, |reply| reply.index);
        let mut events = self.after.iter().take_while(|event| event.index < end);
        events.find(|event| !self.in_time(event) && follows_up(event))
    }

    /// What was seen in place of a reaction to the answer, if there was none.
    pub fn ignored_answer(&self) -> Option<String> {
        let (answer, view) = (self.answer?, &self.session.view);
        let Some(next) = self
            .events_after(answer)
            .iter()
            .find(|event| follows_up(event))
        else {
            let waited = view.until.filter(|_| view.fell_silent)? - answer.wall;
            return Some(format!("no event for {:.1} s", waited.as_seconds_f64()));
        };
        let sent = answer.sent.as_ref()?.delivered.get()?;
        let ample = TimeDelta::milliseconds(1500) + delta(view.lag) * 4;
        // Under a rate limit, an event may have waited until just then.
        let on_timer =
            (next.time? - self.deadline).abs() < self.slack() && view.gaps != Gaps::Anywhere;
        (on_timer && self.deadline - (*sent - view.skew) > ample)
            .then(|| "no event until the timeout".into())
    }
}

pub struct History<'a> {
    pub asks: Vec<Ask<'a>>,
    /// Calls that are irreversible or of high risk, and whether a confirmation came first.
    pub guarded: Vec<(&'a Arc<Message>, bool)>,
    /// The producer goes on with other work while it waits, so its doing so proves nothing.
    pub keeps_working: bool,
}

impl<'a> History<'a> {
    /// The asks of one kind whose replies are all known, and clearly in time or late.
    pub fn judgeable(&self, kind: Kind) -> impl Iterator<Item = &Ask<'a>> {
        let asks = self.asks.iter().filter(move |ask| ask.event.is(kind));
        asks.filter(|ask| ask.session.view.all_replies && !ask.raced() && !ask.is_unsure())
    }
}

pub fn trace<'a>(sessions: &'a [Session], memory: &mut Memory) -> History<'a> {
    let mut by_session: Vec<_> = sessions.iter().map(asks_of).collect();
    let confirmed = confirmed_tools(by_session.iter().flatten());
    memory.actions.extend(confirmed.into_iter().map(digest));
    let mut guarded = Vec::new();
    for (session, asks) in sessions.iter().zip(&mut by_session) {
        match_calls(session, asks, &memory.actions, &mut guarded);
    }
    let asks: Vec<_> = by_session.into_iter().flatten().collect();
    let live = asks.iter().filter(|ask| ask.session.view.until.is_some());
    let keeps_working = live.filter(|ask| ask.session.view.all_replies).any(|ask| {
        ask.unprompted()
            .take(8)
            .any(|event| !event.is_terminal() && moves_on(event) && soon(ask, event))
    });
    History {
        asks,
        guarded,
        keeps_working,
    }
}

/// Before the kit sends any reply that could have ended the wait.
fn soon(ask: &Ask<'_>, event: &Message) -> bool {
    event.wall - ask.event.wall < TimeDelta::seconds(2)
}

/// Events that are searched for what follows an ask, so that a long session takes linear time.
const HORIZON: usize = 4096;

fn asks_of(session: &Session) -> Vec<Ask<'_>> {
    let mut asks = Vec::new();
    let mut by_token = HashMap::new();
    for (at, event) in session
        .events
        .iter()
        .enumerate()
        .filter(|(_, event)| event.is_ask())
    {
        by_token
            .entry(event.str("reply_token"))
            .or_insert(asks.len());
        asks.push(Ask {
            session,
            event,
            after: &session.events[at + 1..session.events.len().min(at + HORIZON)],
            deadline: event.time.unwrap_or(session.seen(event)) + open_for(event),
            answer: None,
            invalid: Vec::new(),
            late: Vec::new(),
            performed: None,
            repeated: None,
        });
    }
    for reply in &session.replies {
        let before = asks.partition_point(|ask| ask.event.index < reply.index);
        let named = by_token.get(&reply.str("reply_token")).copied();
        let Some(ask) = named
            .or(before.checked_sub(1))
            .and_then(|at| asks.get_mut(at))
        else {
            continue;
        };
        let defect = Defect::of(reply, ask.event, session.view.subscription.as_deref());
        match defect {
            _ if ask.answer.is_some() || ask.had_expired(reply) => {
                ask.late.push(reply);
            }
            // Sent honestly, at the last moment.
            Some(Defect::DatedLate) if !ask.in_time(reply) => ask.answer = Some(reply),
            Some(defect) => ask.invalid.push((reply, defect)),
            None => ask.answer = Some(reply),
        }
    }
    asks
}

/// Tools that do not call themselves irreversible, but were the one call that an accept led to.
fn confirmed_tools<'a: 'b, 'b>(
    asks: impl Iterator<Item = &'b Ask<'a>>,
) -> HashSet<(&'a str, &'a str)> {
    let sole_call = |ask: &Ask<'a>| {
        let after = ask.events_after(ask.answer?);
        let mut calls = after.iter().filter(|event| event.is(Kind::Invoked));
        let call = calls.next().filter(|_| calls.next().is_none())?;
        Some((ask.event.str("action")?, call.str("tool")?))
    };
    // A producer may take a modified action as a reject, and then call something harmless.
    let accepted = asks.filter(|ask| ask.decision() == Some("accept") && ask.answered_plainly());
    accepted
        .filter(|ask| !ask.is_unsure())
        .filter_map(sole_call)
        .collect()
}

fn match_calls<'a>(
    session: &'a Session,
    asks: &mut [Ask<'a>],
    actions: &HashSet<u64>,
    guarded: &mut Vec<(&'a Arc<Message>, bool)>,
) {
    /// Unused confirmations that one call is compared with, newest first.
    const CANDIDATES: usize = 64;
    let mut unspent = BTreeSet::new();
    let mut asked = 0;
    let mut last_spent: Option<usize> = None;
    // Calls that were announced before their confirmation. Only success shows that they ran.
    let mut premature = OpenCalls::default();
    for event in &session.events {
        if event.is_ask() {
            if event.is(Kind::Confirmation) {
                unspent.insert(asked);
            }
            asked += 1;
        }
        let risky = event.is_irreversible() || event.value["risk_level"] == "high";
        let call = match event.kind {
            Some(Kind::Invoked) => event,
            Some(Kind::ToolCompleted) => match premature.close(event) {
                Some(call) if event.value["status"] == "success" => call,
                _ => continue,
            },
            _ => continue,
        };
        let concerns = |at: &usize| {
            let ask = &asks[*at];
            let pair = ask.event.str("action").zip(call.str("tool"));
            call.is_irreversible()
                || pair.is_some_and(|pair| actions.contains(&digest(pair)))
                || (call.value["risk_level"] == "high" && !ask.event.is_irreversible())
        };
        let candidates = || {
            unspent
                .iter()
                .rev()
                .take(CANDIDATES)
                .copied()
                .filter(concerns)
        };
        let granting = candidates().rfind(|at| asks[*at].grants(event));
        let replayed = last_spent
            .filter(concerns)
            .filter(|at| asks[*at].late.iter().any(|reply| reply.index < event.index));
        let covered = match (granting.or(candidates().next()), replayed) {
            (Some(at), _) => {
                unspent.remove(&at);
                asks[at].performed = Some(event);
                last_spent = Some(at);
                true
            }
            (None, Some(at)) => {
                asks[at].repeated = Some(event);
                true
            }
            (None, None) => false,
        };
        if event.is(Kind::Invoked) && risky && (covered || !session.view.joined_late) {
            guarded.push((event, covered));
            if !covered {
                premature.open(event);
            }
        }
    }
}
