//! The invariants of one task: some order explains its calls, a refusal changes nothing, and what
//! it holds is what was sent and shown before.

use serde_json::{Map, Value, json};

use super::{
    Mistake,
    trace::{Made, Report, Sight, Trace},
};
use crate::{
    a2a::{
        checks::{
            compare::{content, difference, plain},
            equivalence::{carried_by, essence},
        },
        judge::blame,
        model::{
            ErrorKind,
            Operation::{self, *},
            order::{self, Effect, Timed},
            state,
            view::{brief, integer, list, payload, state_of, text},
        },
    },
    engine::Failure,
};

pub fn judge(trace: &Trace, report: &mut Report) {
    for call in &trace.calls {
        answer(trace, call, report);
    }
    for task in 0..trace.tasks.len() {
        let sights = trace.sights(task);
        lifecycle(trace, task, report);
        for sight in &sights {
            history(trace, task, sight, report);
            refusals(trace, task, sight, report);
            artifacts(trace, task, &sights, sight, report);
        }
        same_everywhere(trace, task, &sights, report);
    }
}

/// What one answer shows by itself.
fn answer(trace: &Trace, call: &Made, report: &mut Report) {
    let (record, about) = (&call.record, &call.about);
    let Some(operation) = record.operation else {
        return;
    };
    let unexpected = |at, expected: &str| Failure::new(at, expected, record.describe());
    let crashed = !call.is_served() && record.is_system_error();
    if operation == SendMessage && about.starts.is_none() {
        let expected = "an answer, since the task has ended";
        let failure = (about.was_awaited).then(|| Failure::new("connection", expected, "none"));
        report.judge(call, "CORE-EXECUTION-MODE-001", failure);
    }
    // Where errors have no set form, a refusal may look like a crash.
    if !record.dialect.rules.has_error_details && crashed {
        return;
    }
    if !operation.sends_message() {
        let can_read = |task| trace.stored(task).is_some();
        let is_lost = operation == GetTask
            && record.is_error(ErrorKind::TaskNotFound)
            && about.task.is_some_and(can_read);
        let expected = format!(
            "{} to be served, or refused with a reason",
            operation.name()
        );
        let failure = match (crashed, is_lost) {
            (true, _) => Some(unexpected("error", &expected)),
            (_, true) => Some(unexpected("error", "the task, which a later GetTask gives")),
            _ => None,
        };
        if failure.is_some() || call.is_served() {
            report.judge(call, blame::owner(operation), failure);
        }
        return;
    }
    if about.mistake.is_none() && !about.may_fail {
        let expected = "the message to be taken, or refused as the client's error";
        let failure = crashed.then(|| unexpected("error", expected));
        report.judge(call, "CORE-SEND-004", failure);
    }
    if about.mistake == Some(Mistake::WrongContext) {
        let expected = "an error, since the context is not the task's";
        let failure = (call.is_served()).then(|| unexpected("response", expected));
        report.judge(call, "CORE-MULTI-006", failure);
    }
    let asked = text(&record.params["message"], "contextId");
    if let (Some(task), Some(_), false) = (about.task, &about.starts, asked.is_empty()) {
        let kept = &trace.tasks[task].context_id;
        let at = match operation {
            SendMessage => "task.contextId",
            _ => "events[0].task.contextId",
        };
        let failure = (kept != asked)
            .then(|| Failure::new(at, brief(&asked.into()), brief(&kept.as_str().into())));
        report.judge(call, "CORE-MULTI-002a", failure);
    }
}

/// An answer's part in the task's life, with the rule that it breaks if no order explains it.
pub struct Claim<'a> {
    pub timed: Timed<'a>,
    pub call: &'a Made,
    pub requirement: &'static str,
    pub failure: Failure,
}

/// What the calls say of when the task ended, and how.
pub fn claims(trace: &Trace, task: usize) -> Vec<Claim<'_>> {
    let mut claims = Vec::new();
    let mut add = |call, (sent, answered), effect, requirement, failure| {
        let timed = Timed {
            sent,
            answered,
            effect,
        };
        claims.push(Claim {
            timed,
            call,
            requirement,
            failure,
        });
    };
    let span = |call: &Made| (call.about.sent, call.about.answered);
    // What may be ahead of the store, or behind it, only has to agree with it in the end.
    let at_the_end = (usize::MAX, usize::MAX);
    let wrong_state = |at, now| Failure::new(at, "the state in which the task had ended", now);
    for sight in trace.sights(task) {
        let (call, now) = (sight.call, state_of(sight.task));
        let (shows, failure) = (
            Effect::Shows(now),
            wrong_state(sight.at("status.state"), now),
        );
        if sight.is_current() {
            add(call, span(call), shows, "DM-TASK-003", failure);
        } else if call.is(ListTasks) && state::is_terminal(now) {
            add(call, at_the_end, shows, "CORE-LIST-016", failure);
        }
    }
    for call in trace.calls_on(task).filter(|call| call.is_served()) {
        let events = call.record.payloads.iter().filter(|_| call.streams());
        for (index, event) in events.enumerate() {
            if let Some((kind, content)) = payload(event)
                && state::is_terminal(state_of(content))
            {
                let now = state_of(content);
                let failure = wrong_state(format!("events[{index}].{kind}.status.state"), now);
                let shows = Effect::Shows(now);
                add(call, at_the_end, shows, "CORE-STREAM-006", failure);
            }
        }
        if let Some(requirement) = refused_at_the_end(call) {
            let expected = "an error, since the task had ended before the call";
            let failure = Failure::new("response", expected, call.record.describe());
            add(
                call,
                span(call),
                Effect::NeedsLiveTask,
                requirement,
                failure,
            );
        }
    }
    claims
}

/// The rule by which this call is refused once its task has ended.
fn refused_at_the_end(call: &Made) -> Option<&'static str> {
    let given = call.record.payloads.first().map(state_of);
    Some(match call.record.operation? {
        _ if call.about.starts.is_some() => return None,
        SendMessage => "CORE-SEND-002",
        SendStreamingMessage => "CORE-STREAM-009",
        SubscribeToTask => "STREAM-SUB-003",
        // A second cancel may give the canceled task again (§3.3.1).
        CancelTask if given != Some(state::CANCELED) => "CORE-CANCEL-002",
        _ => return None,
    })
}

fn lifecycle(trace: &Trace, task: usize, report: &mut Report) {
    let mut claims = claims(trace, task);
    let mut ends = claims.iter().filter_map(|claim| match claim.timed.effect {
        Effect::Shows(now) if state::is_terminal(now) => Some((claim.timed.answered, now)),
        _ => None,
    });
    let Some((ended_by, end)) = ends.next() else {
        return;
    };
    let late = trace.calls_on(task).filter(|it| it.about.sent > ended_by);
    for call in late.filter(|call| call.is_refused()) {
        if let Some(requirement) = refused_at_the_end(call) {
            report.judge(call, requirement, None);
        }
    }
    loop {
        let timed = Vec::from_iter(claims.iter().map(|claim| claim.timed));
        let Some(wrong) = order::unexplained(&timed) else {
            break;
        };
        let mut claim = claims.remove(wrong);
        if let Effect::Shows(_) = claim.timed.effect {
            claim.failure.expected = format!("{end}, in which another call saw the task end");
        }
        report.judge(claim.call, claim.requirement, Some(claim.failure));
    }
    for claim in claims.iter().filter(|it| it.timed.answered > ended_by) {
        report.judge(claim.call, claim.requirement, None);
    }
}

fn history(trace: &Trace, task: usize, sight: &Sight, report: &mut Report) {
    let (call, kept) = (sight.call, list(sight.task, "history"));
    let asked = &call.record.params["historyLength"];
    if let Some(most @ 1..) = integer(asked).filter(|_| call.is(GetTask)) {
        let failure = (kept.len() as i64 > most).then(|| {
            let got = format!("{} messages", kept.len());
            Failure::new("history", format!("at most {most}"), got)
        });
        report.judge(call, "CORE-HIST-002", failure);
    }
    let sends = trace.calls_on(task).filter(|it| it.sends_message());
    for send in sends.filter(|it| it.is_served() && it.about.mistake.is_none()) {
        let mut places = (0..kept.len()).filter(|it| kept[*it]["messageId"] == send.message_id());
        let Some(first) = places.next() else { continue };
        let at = |index| sight.at(&format!("history[{index}]"));
        let again = places.next().map(|index| {
            let expected = format!("another message than {}", at(first));
            Failure::new(at(index), expected, "the same message again")
        });
        report.judge(call, "CORE-HIST-012", again);
        let carried = |message: &Value| {
            let task = json!({ "id": "", "history": [message] });
            carried_by(&call.record, carried_by(&send.record, task))["history"][0].take()
        };
        let (sent, got) = (&send.record.params["message"], &kept[first]);
        let changed = changed(&at(first), &carried(sent), &carried(got));
        let failure = changed
            .map(|(at, expected, got)| Failure::new(at, format!("{expected}, as sent"), got));
        report.judge(call, "CORE-HIST-006", failure);
    }
}

/// Where a kept message lacks something of the one sent. An agent may add to it, and join texts.
fn changed(at: &str, sent: &Value, kept: &Value) -> Option<(String, String, String)> {
    let only = |keys: &Value, from: &Value| -> Value {
        let keys = keys.as_object().into_iter().flat_map(Map::keys);
        (keys.filter_map(|key| Some((key.clone(), from.get(key)?.clone())))).collect()
    };
    let narrowed = |sent: &Value, kept: &Value| {
        let mut kept = only(sent, kept);
        if let Some(metadata) = kept.get_mut("metadata") {
            *metadata = only(&sent["metadata"], metadata);
        }
        kept
    };
    let (mut sent, kept) = (plain(sent), plain(kept));
    (sent.as_object_mut()?).retain(|key, _| !["taskId", "contextId"].contains(&key.as_str()));
    let mut kept = narrowed(&sent, &kept);
    let (ours, theirs) = (list(&sent, "parts").to_vec(), list(&kept, "parts").to_vec());
    if ours.len() == theirs.len() {
        let pairs = ours.iter().zip(&theirs);
        kept["parts"] = pairs.map(|(sent, kept)| narrowed(sent, kept)).collect();
    } else if content(&ours) == content(&theirs) {
        kept["parts"] = ours.into();
    }
    difference(at, &sent, &kept)
}

/// No sentence says that a refusal changes nothing, but a client can only retry if it does not.
fn refusals(trace: &Trace, task: usize, sight: &Sight, report: &mut Report) {
    let kept = list(sight.task, "history");
    let refused = trace.calls_on(task).filter(|it| {
        it.sends_message() && it.is_refused() && it.about.answered < sight.call.about.sent
    });
    for send in refused.filter(|it| !it.about.may_fail && !kept.is_empty()) {
        let place = kept
            .iter()
            .position(|it| it["messageId"] == send.message_id());
        let failure = place.map(|index| {
            let said = send.record.describe();
            Failure::new(
                sight.at(&format!("history[{index}]")),
                format!("no trace of the message that was refused with {said}"),
                "that message",
            )
        });
        report.judge(sight.call, "CORE-ERR-007", failure);
    }
}

/// An artifact that was shown before a call is in its answer.
fn artifacts(trace: &Trace, task: usize, all: &[Sight], sight: &Sight, report: &mut Report) {
    let (call, stored) = (sight.call, trace.stored(task));
    let earlier = (all.iter()).filter(|it| it.call.about.answered < call.about.sent);
    let earlier = earlier.filter(|it| it.is_current());
    let shown = earlier.flat_map(|it| list(it.task, "artifacts"));
    for id in shown.map(|it| text(it, "artifactId")) {
        let stays = stored.as_ref().is_some_and(|it| it.has_artifact(id));
        let is_last = stored
            .as_ref()
            .is_some_and(|it| std::ptr::eq(it.call, call));
        let requirement = match call.record.operation {
            _ if is_last => "DM-ART-003",
            Some(GetTask) if stays => "CORE-GET-003",
            Some(SubscribeToTask) if stays => "STREAM-SUB-001",
            _ => continue,
        };
        let failure = (!sight.has_artifact(id)).then(|| {
            let count = list(sight.task, "artifacts").len();
            Failure::new(
                sight.at("artifacts"),
                format!("artifact {id:?}, which the task had before this call"),
                format!("{count} artifacts, without it"),
            )
        });
        report.judge(call, requirement, failure);
    }
}

/// A finished task reads the same on every binding. Its history is held to what was sent.
fn same_everywhere(trace: &Trace, task: usize, sights: &[Sight], report: &mut Report) {
    let Some(stored) = trace.stored(task) else {
        return;
    };
    let elsewhere = sights.iter().filter(|it| {
        it.call.is(Operation::GetTask)
            && state::is_terminal(it.state())
            && it.call.record.binding != stored.call.record.binding
            && it.call.record.dialect == stored.call.record.dialect
    });
    for sight in elsewhere {
        let (own, other) = (&sight.call.record, &stored.call.record);
        let [expected, got] = [essence(other, own), essence(own, other)].map(|mut task| {
            task["history"] = Value::Null;
            task
        });
        let failure = difference("", &expected, &got).map(|(at, expected, got)| {
            Failure::new(
                at,
                format!("{expected}, as on {}", other.binding.name()),
                got,
            )
        });
        report.judge(sight.call, "BIND-EQUIV-002", failure);
    }
}
