//! The order and the end of a stream (§3.1.2, §3.1.6, §3.5.2). Asked of every stream once it has
//! ended.

use serde_json::Value;

use super::findings::Findings;
use crate::{
    a2a::{
        binding::{Ending, Record},
        model::{
            Binding, Operation,
            lifecycle::Lifecycle,
            state,
            view::{event_task_id, last_state, payload, reaches_terminal, state_of, text},
        },
    },
    engine::Failure,
};

pub fn check(record: &Record, findings: &mut Findings) {
    let left_open = record.ending == Ending::LeftOpen;
    let subscribed = record.operation == Some(Operation::SubscribeToTask);
    let events = record.payloads.as_slice();
    let (opening, closing) = if subscribed {
        ("STREAM-SUB-001", "STREAM-SUB-002")
    } else {
        ("CORE-STREAM-003", "CORE-STREAM-003")
    };
    let follow_up = !text(&record.params["message"], "taskId").is_empty();
    let opening = if follow_up {
        "CORE-STREAM-011"
    } else {
        opening
    };
    // Only the trial knows whether an empty stream stands for lost events or for a lost error.
    let Some(first) = events.first() else { return };
    match payload(first) {
        None => return,
        Some(("message", _)) if !subscribed => return message_only(events, left_open, findings),
        // Half of CORE-STREAM-003 is the end, so a good start does not yet bear it out.
        Some(("task", _)) if subscribed || follow_up => findings.saw(opening),
        Some(("task", _)) => {}
        Some(_) if !record.dialect.rules.streams_open_with_task => {}
        Some((kind, _)) => {
            findings.unreadable(opening, Failure::new("events[0]", "the task", kind))
        }
    }
    if subscribed && !record.dialect.rules.streams_open_with_task {
        let (wanted, named) = (text(&record.params, "id"), event_task_id(first));
        findings.check(opening, named.is_empty() || named == wanted, || {
            Failure::new(
                "events[0]",
                format!("an event of task {wanted}"),
                format!("one of task {named}"),
            )
        });
    }
    if record.dialect.requirement(FINAL).is_some() {
        final_flag(record, findings);
    }
    identities(record, findings);
    kinds(events, subscribed, findings);
    order(
        events,
        !subscribed && !follow_up && all_read(record),
        findings,
    );
    if left_open {
        findings.violate(closing, still_open(events, "the task finished"));
    } else if record.ending == Ending::Closed {
        end(record, closing, findings);
    }
}

/// Only a dialect whose updates have `final` has this requirement.
pub const FINAL: &str = "CORE-STREAM-014";

/// Where updates have `final`, it marks the last event of a stream that ends as it should.
fn final_flag(record: &Record, findings: &mut Findings) {
    let (events, ended) = (
        &record.payloads,
        record.ending == Ending::Closed && record.error.is_none(),
    );
    for (index, event) in events.iter().enumerate() {
        let update = match payload(event) {
            Some(("statusUpdate", update)) => update,
            // An update that opens a stream is read as the task.
            Some(("task", update)) if index == 0 && update["final"] == true => update,
            _ => continue,
        };
        let failure = |expected: &str| {
            let got = update["final"].as_bool().unwrap_or_default().to_string();
            Failure::new(format!("events[{index}].statusUpdate.final"), expected, got)
        };
        if index + 1 < events.len() {
            findings.check(FINAL, update["final"] != true, || {
                failure("false, since more events follow")
            });
        } else if ended && state::is_at_rest(state_of(update)) {
            findings.check(FINAL, update["final"] == true, || {
                failure("true, since the stream ends here")
            });
        }
    }
}

/// An event that could not be read fails for its shape, and may have said what the others lack.
fn all_read(record: &Record) -> bool {
    let mut events = record.payloads.iter();
    record.flaws.is_empty() && events.all(|event| payload(event).is_some())
}

fn still_open(events: &[Value], after: &str) -> Failure {
    Failure::new(
        format!("events[{}]", events.len()),
        format!("the stream to close, since {after}"),
        "it stayed open",
    )
}

fn message_only(events: &[Value], left_open: bool, findings: &mut Findings) {
    findings.check("CORE-STREAM-002", events.len() == 1, || {
        let kind = payload(&events[1]).map_or("event", |(kind, _)| kind);
        Failure::new(
            "events[1]",
            "the end of the stream, after a message",
            format!("another event: {kind}"),
        )
    });
    findings.check("CORE-STREAM-002", !left_open, || {
        still_open(events, "its message was sent")
    });
}

fn identities(record: &Record, findings: &mut Findings) {
    let events = &record.payloads;
    let task = event_task_id(&events[0]);
    let mut context = "";
    for (index, event) in events.iter().enumerate() {
        let Some((kind, content)) = payload(event) else {
            continue;
        };
        let own_context = text(content, "contextId");
        if context.is_empty() {
            context = own_context;
        }
        let id_key = if kind == "task" { "id" } else { "taskId" };
        for (key, expected, got) in [
            (id_key, task, event_task_id(event)),
            ("contextId", context, own_context),
        ] {
            // A missing ID is the schema's business.
            if index > 0 && !expected.is_empty() && !got.is_empty() {
                findings.check("CORE-STREAM-004", got == expected, || {
                    Failure::new(
                        format!("events[{index}].{kind}.{key}"),
                        format!("{expected:?}, as the stream began"),
                        format!("{got:?}"),
                    )
                });
            }
        }
    }
}

fn kinds(events: &[Value], subscribed: bool, findings: &mut Findings) {
    let opened_with_task = matches!(payload(&events[0]), Some(("task", _)));
    for (index, event) in events.iter().enumerate().skip(1) {
        let Some((kind, _)) = payload(event) else {
            continue;
        };
        let legal = match kind {
            "message" => false,
            // §11.7 lets a snapshot come last. A task that merely comes late fails the opening rule.
            // A subscriber shares the events of later turns, and each of those opens with the task.
            "task" => index + 1 == events.len() || !opened_with_task || subscribed,
            _ => true,
        };
        findings.check("CORE-STREAM-005", legal, || {
            Failure::new(
                format!("events[{index}]"),
                "a statusUpdate or an artifactUpdate",
                format!("a {kind} in mid-stream"),
            )
        });
    }
}

/// `from_start` says that these are all the events that the task ever had. A subscriber, or a
/// follow-up, may have missed an artifact's first chunk.
fn order(events: &[Value], from_start: bool, findings: &mut Findings) {
    const ORDER: &str = "STREAM-ORDER-001";
    let mut task = Lifecycle::default();
    for (index, event) in events.iter().enumerate() {
        let Some((kind, content)) = payload(event) else {
            continue;
        };
        if index > 0 {
            findings.saw(ORDER);
        }
        let at = format!("events[{index}].{kind}");
        let id = text(&content["artifact"], "artifactId");
        if from_start && !id.is_empty() && !task.has_artifact(id) {
            findings.check("CORE-STREAM-012", content["append"] != true, || {
                Failure::new(
                    format!("{at}.append"),
                    "false or absent on the first chunk of an artifact",
                    format!("true: an append to {id:?}, which the stream never began"),
                )
            });
        }
        for failure in task.apply(event, &at) {
            findings.violate(ORDER, failure);
        }
    }
}

fn end(record: &Record, requirement: &'static str, findings: &mut Findings) {
    let events = &record.payloads;
    let finished = reaches_terminal(events);
    if record.error.is_some() {
        // An agent that fails in mid-work may say so with an error, but not one that has finished.
        let succeeded = last_state(events) == Some(state::COMPLETED);
        if succeeded {
            let requirement = if record.binding == Binding::Grpc {
                "GRPC-ERR-003"
            } else {
                requirement
            };
            findings.violate(
                requirement,
                Failure::new(
                    "end of stream",
                    "a clean close, since the task completed",
                    record.describe(),
                ),
            );
        }
        return;
    }
    let sent = record.operation == Some(Operation::SendStreamingMessage);
    match last_state(events) {
        _ if finished => findings.saw(requirement),
        // §11.7 closes streams at interrupted states too.
        Some(last) if state::is_interrupted(last) && sent => findings.saw(requirement),
        Some(last @ (state::SUBMITTED | state::WORKING)) if all_read(record) => findings.violate(
            requirement,
            Failure::new(
                format!("events[{}]", events.len()),
                "updates until the task is finished or interrupted",
                format!("the stream closed at {last}"),
            ),
        ),
        _ => {}
    }
}
