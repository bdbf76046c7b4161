//! The invariants of a task's streams: each hears the end, and tells the same story as the others
//! and as the stored task (§3.1.2, §3.1.6, §3.5.2).

use serde_json::Value;

use super::trace::{Made, Report, Sight, Trace};
use crate::{
    a2a::{
        binding::Ending,
        checks::streams::not_adding_up,
        model::{
            Operation, state,
            view::{
                clip, joined_text, last_state, list, payload, reaches_terminal, state_of, text,
            },
        },
    },
    engine::Failure,
};

pub fn judge(trace: &Trace, report: &mut Report) {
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
fn hears_the_end(stream: &Made, stored: &Sight, report: &mut Report) {
    let events = &stream.record.payloads;
    let is_silent = !reaches_terminal(events);
    if !stream.about.was_awaited || (is_silent && stream.record.ending != Ending::HungUp) {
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
fn tells_all(trace: &Trace, stream: &Made, stored: &Sight, report: &mut Report) {
    let events = &stream.record.payloads;
    if !events[0]["task"].is_object()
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
    if !(trace.is_scripted && reports_progress && stream.about.starts.is_some()) {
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

#[derive(PartialEq)]
struct Update<'a> {
    /// Of its status message or its artifact.
    id: &'a str,
    words: String,
    /// It can happen only once, so that two streams can be lined up on it.
    is_unique: bool,
}

/// The updates after a stream's first event, which may be made for that stream alone.
fn updates(events: &[Value]) -> Vec<Update<'_>> {
    let contents = events.iter().skip(1).filter_map(payload);
    let updates = contents.filter_map(|(kind, content)| match kind {
        "statusUpdate" => {
            let (now, message) = (state_of(content), &content["status"]["message"]);
            let id = text(message, "messageId");
            Some(Update {
                id,
                words: match id {
                    "" => now.to_owned(),
                    _ => format!("{now} saying {:?}", joined_text(message)),
                },
                is_unique: !id.is_empty() || state::is_terminal(now),
            })
        }
        "artifactUpdate" => Some(Update {
            id: text(&content["artifact"], "artifactId"),
            words: format!("an artifact with {:?}", joined_text(&content["artifact"])),
            is_unique: false,
        }),
        _ => None,
    });
    updates.collect()
}

/// Back from the last update that both have, two streams are alike until one of them begins.
fn agree(earlier: &Made, later: &Made, report: &mut Report) {
    let [one, other] = [earlier, later].map(|it| updates(&it.record.payloads));
    let mut unique = one.iter().enumerate().filter(|(_, it)| it.is_unique).rev();
    let Some((end, other_end)) = unique.find_map(|(index, update)| {
        let is_first = !one[..index].contains(update);
        Some((index, other.iter().position(|it| it == update)?)).filter(|_| is_first)
    }) else {
        return;
    };
    let mut pairs = (one[..end].iter().rev()).zip(other[..other_end].iter().rev());
    let failure = pairs.find(|(one, other)| one != other).map(|(one, other)| {
        Failure::new(
            "events",
            format!("{}, as the task's other stream got", clip(&one.words)),
            format!("{} in its place", clip(&other.words)),
        )
    });
    report.judge(later, "STREAM-ORDER-003", failure);
}
