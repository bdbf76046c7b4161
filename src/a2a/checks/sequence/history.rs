//! The invariants of a task's history: it is as short as asked, and what it keeps of a message is
//! there once, and as it was sent (§3.2.4, §3.7). Asked when a sequence ends.

use serde_json::{Map, Value, json};

use super::trace::{InvariantFindings, Snapshot, Trace};
use crate::{
    a2a::{
        checks::{
            compare::{content, difference, plain},
            equivalence::carried_by,
        },
        model::{
            Operation::GetTask,
            view::{integer, list},
        },
    },
    engine::Failure,
};

pub fn judge(trace: &Trace, report: &mut InvariantFindings) {
    for task in 0..trace.tasks.len() {
        for snapshot in &trace.snapshots(task) {
            history(trace, task, snapshot, report);
        }
    }
}

fn history(trace: &Trace, task: usize, snapshot: &Snapshot, report: &mut InvariantFindings) {
    let (call, kept) = (snapshot.call, list(snapshot.task, "history"));
    let asked = &call.record.params["historyLength"];
    if let Some(most @ 1..) = integer(asked).filter(|_| call.is(GetTask)) {
        let failure = (kept.len() as i64 > most).then(|| {
            let got = format!("{} messages", kept.len());
            Failure::new("history", format!("at most {most}"), got)
        });
        report.judge(call, "CORE-HIST-002", failure);
    }
    let sends = trace.calls_on(task).filter(|it| it.sends_message());
    for send in sends.filter(|it| it.is_served() && it.info.mistake.is_none()) {
        let mut places = (0..kept.len()).filter(|it| kept[*it]["messageId"] == send.message_id());
        let Some(first) = places.next() else { continue };
        let at = |index| snapshot.at(&format!("history[{index}]"));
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
