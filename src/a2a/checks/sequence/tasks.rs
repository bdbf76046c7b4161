//! The invariants of one task: each call gets a fitting answer, some order explains them all, and
//! no answer falls behind an earlier one. Asked when a sequence ends.

use serde_json::Value;

use super::{
    Mistake,
    trace::{InvariantFindings, Repeat, Snapshot, Trace, TracedCall},
};
use crate::{
    a2a::{
        checks::{compare::difference, equivalence::comparable_task},
        judge::blame,
        model::{
            ErrorKind,
            Operation::{self, *},
            order::{self, Effect, Timed},
            state,
            view::{brief, last_state, list, payload, state_of, text, updated_at},
        },
    },
    engine::Failure,
};

pub fn judge(trace: &Trace, report: &mut InvariantFindings) {
    for call in &trace.calls {
        answer(trace, call, report);
    }
    for task in 0..trace.tasks.len() {
        let snapshots = trace.snapshots(task);
        lifecycle(trace, task, report);
        for snapshot in &snapshots {
            is_not_stale(&snapshots, snapshot, report);
            artifacts(trace, task, &snapshots, snapshot, report);
        }
        same_everywhere(trace, task, &snapshots, report);
    }
}

/// What one answer shows by itself.
fn answer(trace: &Trace, call: &TracedCall, report: &mut InvariantFindings) {
    let (record, info) = (&call.record, &call.info);
    let Some(operation) = record.operation else {
        return;
    };
    let unexpected = |at, expected: &str| Failure::new(at, expected, record.describe());
    let crashed = call.has_crashed();
    let was_canceled = last_state(&record.payloads) == Some(state::CANCELED);
    if operation == SendMessage && (info.was_awaited || was_canceled) {
        let expected = "an answer, since the task has ended";
        let failure = (info.was_awaited).then(|| Failure::new("connection", expected, "none"));
        report.judge(call, "CORE-EXECUTION-MODE-001", failure);
    }
    if record.is_system_error() && !record.dialect.rules.has_error_details {
        return;
    }
    if !operation.sends_message() {
        if info.mistake.is_some() {
            return;
        }
        let has_recovered = info.repeat == Repeat::Recovered;
        let expected = "the answer that the same call got a moment later";
        report.judge(
            call,
            "CORE-ERR-008",
            has_recovered.then(|| unexpected("error", expected)),
        );
        let can_read = |task| trace.stored(task).is_some();
        let is_lost = operation == GetTask
            && record.is_error(ErrorKind::TaskNotFound)
            && info.task.is_some_and(can_read);
        let expected = format!(
            "{} to be served, or refused with a reason",
            operation.name()
        );
        let failure = match (crashed && !has_recovered, is_lost) {
            (true, _) => Some(unexpected("error", &expected)),
            (_, true) => Some(unexpected("error", "the task, which a later GetTask gives")),
            _ => None,
        };
        if failure.is_some() || call.is_served() {
            report.judge(call, blame::owner(operation), failure);
        }
        return;
    }
    if info.mistake.is_none() && !info.may_fail {
        let expected = "the message to be taken, or refused as the client's error";
        let failure = crashed.then(|| unexpected("error", expected));
        report.judge(call, "CORE-SEND-004", failure);
    }
    if info.mistake == Some(Mistake::WrongContext) {
        let expected = "an error, since the context is not the task's";
        let failure = (call.is_served()).then(|| unexpected("response", expected));
        report.judge(call, "CORE-MULTI-006", failure);
    }
    let asked = text(&record.params["message"], "contextId");
    if let (Some(task), Some(_), false) = (info.task, &info.starts, asked.is_empty()) {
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
pub struct Sighting<'a> {
    pub timed: Timed<'a>,
    pub call: &'a TracedCall,
    pub requirement: &'static str,
    pub failure: Failure,
}

/// What the calls say of when the task ended, and how.
pub fn sightings(trace: &Trace, task: usize) -> Vec<Sighting<'_>> {
    let mut sightings = Vec::new();
    let mut add = |call, (sent, answered), effect, requirement, failure| {
        let timed = Timed {
            sent,
            answered,
            effect,
        };
        sightings.push(Sighting {
            timed,
            call,
            requirement,
            failure,
        });
    };
    let span = |call: &TracedCall| (call.info.sent, call.info.answered);
    // What may be ahead of the store, or behind it, only has to agree with it in the end.
    let at_the_end = (usize::MAX, usize::MAX);
    let wrong_state = |at, now| Failure::new(at, "the state in which the task had ended", now);
    for snapshot in trace.snapshots(task) {
        let (call, now) = (snapshot.call, state_of(snapshot.task));
        let (shows, failure) = (
            Effect::Shows(now),
            wrong_state(snapshot.at("status.state"), now),
        );
        if snapshot.is_current() {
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
    sightings
}

/// The rule by which this call is refused once its task has ended.
fn refused_at_the_end(call: &TracedCall) -> Option<&'static str> {
    let given = call.record.payloads.first().map(state_of);
    Some(match call.record.operation? {
        _ if call.info.starts.is_some() => return None,
        SendMessage => "CORE-SEND-002",
        SendStreamingMessage => "CORE-STREAM-009",
        SubscribeToTask => "STREAM-SUB-003",
        // A second cancel may give the canceled task again (§3.3.1).
        CancelTask if given != Some(state::CANCELED) => "CORE-CANCEL-002",
        _ => return None,
    })
}

fn lifecycle(trace: &Trace, task: usize, report: &mut InvariantFindings) {
    let mut sightings = sightings(trace, task);
    let mut ends = sightings
        .iter()
        .filter_map(|sighting| match sighting.timed.effect {
            Effect::Shows(now) if state::is_terminal(now) => Some((sighting.timed.answered, now)),
            _ => None,
        });
    let Some((ended_by, end)) = ends.next() else {
        return;
    };
    let late = trace.calls_on(task).filter(|it| it.info.sent > ended_by);
    for call in late.filter(|call| call.is_refused()) {
        if let Some(requirement) = refused_at_the_end(call) {
            report.judge(call, requirement, None);
        }
    }
    loop {
        let timed = Vec::from_iter(sightings.iter().map(|sighting| sighting.timed));
        let Some(wrong) = order::unexplained(&timed) else {
            break;
        };
        let mut sighting = sightings.remove(wrong);
        if let Effect::Shows(_) = sighting.timed.effect {
            sighting.failure.expected = format!("{end}, in which another call saw the task end");
        }
        report.judge(sighting.call, sighting.requirement, Some(sighting.failure));
    }
    for sighting in sightings.iter().filter(|it| it.timed.answered > ended_by) {
        report.judge(sighting.call, sighting.requirement, None);
    }
}

/// A read or a snapshot does not go back to a status that an earlier answer had seen replaced.
/// Only a status that was seen before counts, since two writers may stamp theirs out of order.
fn is_not_stale(all: &[Snapshot], snapshot: &Snapshot, report: &mut InvariantFindings) {
    let requirement = match snapshot.call.record.operation {
        Some(GetTask) => "CORE-GET-003",
        Some(SubscribeToTask) => "STREAM-SUB-001",
        _ => return,
    };
    let status = |it: &Snapshot| {
        Some((
            updated_at(it.task)?.timestamp_millis(),
            it.state().to_owned(),
        ))
    };
    let precedes = |one: &Snapshot, other: &Snapshot| {
        one.is_current()
            && one.call.info.answered < other.call.info.sent
            && one.call.record.dialect == other.call.record.dialect
    };
    let latest = all.iter().rfind(|it| precedes(it, snapshot));
    // Once the task has ended, the order of its calls shows it.
    let Some(latest) = latest.filter(|it| state::is_interrupted(it.state())) else {
        return;
    };
    let (Some(own), Some(newer)) = (status(snapshot), status(latest)) else {
        return;
    };
    let was_replaced = |it: &Snapshot| precedes(it, latest) && status(it).as_ref() == Some(&own);
    let failure = (own.0 < newer.0 && all.iter().any(was_replaced)).then(|| {
        let expected = format!(
            "{}, which the task had before this call, or a later one",
            latest.status()
        );
        Failure::new(snapshot.at("status"), expected, snapshot.status())
    });
    report.judge(snapshot.call, requirement, failure);
}

/// An artifact that was shown before a call is in its answer.
fn artifacts(
    trace: &Trace,
    task: usize,
    all: &[Snapshot],
    snapshot: &Snapshot,
    report: &mut InvariantFindings,
) {
    let (call, stored) = (snapshot.call, trace.stored(task));
    let earlier = (all.iter()).filter(|it| it.call.info.answered < call.info.sent);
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
        let failure = (!snapshot.has_artifact(id)).then(|| {
            let count = list(snapshot.task, "artifacts").len();
            Failure::new(
                snapshot.at("artifacts"),
                format!("artifact {id:?}, which the task had before this call"),
                format!("{count} artifacts, without it"),
            )
        });
        report.judge(call, requirement, failure);
    }
}

/// A finished task reads the same on every binding. Its history is held to what was sent.
fn same_everywhere(
    trace: &Trace,
    task: usize,
    snapshots: &[Snapshot],
    report: &mut InvariantFindings,
) {
    let Some(stored) = trace.stored(task) else {
        return;
    };
    let elsewhere = snapshots.iter().filter(|it| {
        it.call.is(Operation::GetTask)
            && state::is_terminal(it.state())
            // A task that has ended twice fails DM-TASK-003.
            && it.state() == stored.state()
            && it.call.record.binding != stored.call.record.binding
            && it.call.record.dialect == stored.call.record.dialect
    });
    for snapshot in elsewhere {
        let (own, other) = (&snapshot.call.record, &stored.call.record);
        let [expected, got] =
            [comparable_task(other, own), comparable_task(own, other)].map(|mut task| {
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
        report.judge(snapshot.call, "BIND-EQUIV-002", failure);
    }
}
