//! The invariant of a refused request: it leaves nothing behind. No sentence says so, but a client
//! can only retry if it holds. The invariants of listings and webhooks look for the rest of it.
//! Asked when a sequence ends.

use super::trace::{InvariantFindings, Repeat, Trace, TracedCall};
use crate::{
    a2a::model::{
        Operation::CancelTask,
        state,
        view::{joined_text, list},
    },
    engine::Failure,
};

pub fn judge(trace: &Trace, report: &mut InvariantFindings) {
    for task in 0..trace.tasks.len() {
        let refused = trace
            .calls_on(task)
            .filter(|it| it.is_refused() && !it.info.may_fail && it.info.repeat == Repeat::None);
        for call in refused {
            if call.sends_message() {
                is_not_kept(trace, task, call, report);
            }
            if call.sends_message() || call.is(CancelTask) {
                leaves_the_status(trace, task, call, report);
            }
        }
    }
}

fn is_not_kept(trace: &Trace, task: usize, send: &TracedCall, report: &mut InvariantFindings) {
    for snapshot in trace.snapshots(task) {
        let kept = list(snapshot.task, "history");
        if kept.is_empty() || snapshot.call.info.sent < send.info.answered {
            continue;
        }
        let place = (kept.iter()).position(|it| it["messageId"] == send.message_id());
        let failure = place.map(|index| {
            let said = send.record.describe();
            Failure::new(
                snapshot.at(&format!("history[{index}]")),
                format!("no trace of the message that was refused with {said}"),
                "that message",
            )
        });
        report.judge(snapshot.call, "CORE-ERR-007", failure);
    }
}

fn leaves_the_status(
    trace: &Trace,
    task: usize,
    refused: &TracedCall,
    report: &mut InvariantFindings,
) {
    let span = (refused.info.sent, refused.info.answered);
    // A task that waits for authorisation may get it from elsewhere (§7.6.1).
    let waits = trace
        .around(task, span)
        .filter(|it| it[0].state() == state::INPUT_REQUIRED);
    let Some([before, after]) = waits else {
        return;
    };
    let [asked, asks] = [&before, &after].map(|it| joined_text(&it.task["status"]["message"]));
    let failure = (before.state() != after.state() || asked != asks).then(|| {
        let said = refused.record.describe();
        Failure::new(
            after.at("status"),
            format!(
                "{}, as before the request that was refused with {said}",
                before.status()
            ),
            after.status(),
        )
    });
    report.judge(after.call, "CORE-ERR-007", failure);
}
