//! The invariants of a task's streams: each hears the end, and tells the same story as the others
//! and as the stored task (§3.1.2, §3.1.6, §3.5.2). Asked when a sequence ends.

use super::trace::{InvariantFindings, Snapshot, Trace, TracedCall};
use crate::{
    a2a::{
        binding::Ending,
        checks::streams::{not_adding_up, updates},
        model::{
            Operation, state,
            view::{clip, joined_text, last_state, list, payload, reaches_terminal, state_of},
        },
    },
    engine::Failure,
};

pub fn judge(trace: &Trace, report: &mut InvariantFindings) {
    for task in 0..trace.tasks.len() {
        let streams = trace.calls_on(task).filter(|it| it.streams());
        let streams = Vec::from_iter(streams.filter(|it| it.is_served()));
        let stored = trace.stored(task);
        for (index, stream) in streams.iter().enumerate() {
            for earlier in &streams[..index] {
                agree(earlier, stream, report);
            }
            if let Some(stored) = stored.as_ref().filter(|it| state::is_terminal(it.state())) {
                hears_the_end(stream, stored, report);
                tells_all(trace, stream, stored, report);
            }
        }
    }
}

/// A stream that the agent closed is the watchers' to judge.
fn hears_the_end(stream: &TracedCall, stored: &Snapshot, report: &mut InvariantFindings) {
    let events = &stream.record.payloads;
    let is_silent = !reaches_terminal(events);
    if !stream.info.was_awaited || (is_silent && stream.record.ending != Ending::HungUp) {
        return;
    }
    let has_waited =
        |event| last_state(std::slice::from_ref(event)).is_some_and(state::is_interrupted);
    let requirement = match stream.is(Operation::SubscribeToTask) {
        true => "STREAM-SUB-002",
        false if events.iter().skip(1).any(has_waited) => "STREAM-ORDER-002",
        false => "CORE-STREAM-003",
    };
    let failure = is_silent.then(|| {
        Failure::new(
            format!("events[{}]", events.len()),
            format!("an update to {}, and then the close", stored.state()),
            format!(
                "a stream that stayed open at {}",
                last_state(events).unwrap_or("its first event")
            ),
        )
    });
    report.judge(stream, requirement, failure);
}

/// A stream that runs from a snapshot to the end leaves its reader with the stored task.
fn tells_all(
    trace: &Trace,
    stream: &TracedCall,
    stored: &Snapshot,
    report: &mut InvariantFindings,
) {
    let events = &stream.record.payloads;
    if !stream.opens_with_task()
        || !reaches_terminal(events)
        || stream.record.dialect != stored.call.record.dialect
    {
        return;
    }
    if let Some(failure) = not_adding_up(events, stored.task, trace.is_scripted) {
        report.judge(stream, "CORE-STREAM-007", failure);
    }
    // An agent may keep its progress to itself, and one without a script may keep other messages.
    let reports_progress =
        (events.iter()).any(|it| state_of(&it["statusUpdate"]) == state::WORKING);
    if !(trace.is_scripted && reports_progress && stream.info.starts.is_some()) {
        return;
    }
    let holders = events.iter().filter_map(payload);
    let told = Vec::from_iter(holders.map(|(_, it)| &it["status"]["message"]["messageId"]));
    let kept = list(stored.task, "history").iter();
    for message in kept.filter(|it| it["role"] == "ROLE_AGENT") {
        let failure = (!told.contains(&&message["messageId"])).then(|| {
            let words = clip(&joined_text(message));
            Failure::new(
                "events",
                format!("a status update with the message {words:?}, which GetTask has"),
                "no such update",
            )
        });
        report.judge(stream, "CORE-STREAM-015", failure);
    }
}

/// Back from the last update that both have, two streams are alike until the later one begins.
fn agree(earlier: &TracedCall, later: &TracedCall, report: &mut InvariantFindings) {
    let is_same_form = earlier.record.dialect == later.record.dialect;
    // A first event may be made for its stream alone.
    let [one, other] = [earlier, later].map(|it| {
        let mut updates = updates(&it.record.payloads[1..]);
        if !is_same_form {
            updates.iter_mut().for_each(|it| it.content.clear());
        }
        updates
    });
    let mut unique = one.iter().enumerate().filter(|(_, it)| it.is_unique).rev();
    let Some((end, other_end)) = unique.find_map(|(index, update)| {
        let is_first = !one[..index].contains(update);
        Some((index, other.iter().position(|it| it == update)?)).filter(|_| is_first)
    }) else {
        return;
    };
    let mut pairs = (one[..end].iter().rev()).zip(other[..other_end].iter().rev());
    if let Some((one, other)) = pairs.find(|(one, other)| one != other) {
        let expected = format!("{one}, as the task's other stream got");
        let failure = Failure::new("events", expected, format!("{other} in its place"));
        return report.judge(later, "STREAM-ORDER-003", Some(failure));
    }
    report.judge(later, "STREAM-ORDER-003", None);
    // What was open before the other was even asked for has missed nothing of it.
    let was_open = earlier.opens_with_task() && earlier.info.answered < later.info.sent;
    if was_open && other_end > end {
        let missed = &other[other_end - end - 1];
        let expected = format!("{missed}, as a stream got that was opened later");
        let failure = Failure::new("events", expected, "only the updates after it");
        report.judge(earlier, "STREAM-ORDER-003", Some(failure));
    }
}
