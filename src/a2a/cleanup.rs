//! Leaves the agent as it was found: no webhook of ours registered, no task of ours open.

use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use super::{
    binding::Call,
    campaign::Campaign,
    interface::Interface,
    model::{ErrorKind, Operation, state, view::state_of},
};
use crate::net::lock;

const CALLS_AT_ONCE: usize = 16;

/// Closes these tasks, and forgets those that are closed. No verdict rests on
/// these calls, so the watchers do not see them.
pub async fn close(interface: &Interface, ids: &[String]) {
    stream::iter(ids.to_vec())
        .for_each_concurrent(CALLS_AT_ONCE, |id| close_one(interface, id))
        .await;
}

async fn close_one(interface: &Interface, id: String) {
    let Some(task) = lock(&interface.tasks).retire(&id) else {
        return;
    };
    let identity = task.owner;
    let call = |operation, params: Value| async move {
        interface
            .client
            .call(&Call {
                identity,
                ..Call::new(operation, params)
            })
            .await
    };
    for config in &task.webhooks {
        call(
            Operation::DeletePushConfig,
            json!({ "taskId": id, "id": config }),
        )
        .await;
    }
    let mut closed = state::is_terminal(&task.state);
    if !closed {
        let record = call(Operation::CancelTask, json!({ "id": id })).await;
        closed = !record.payloads.is_empty() || record.is_error(ErrorKind::TaskNotFound);
        if !closed {
            let read = call(Operation::GetTask, json!({ "id": id, "historyLength": 0 })).await;
            closed = read
                .payloads
                .iter()
                .any(|task| state::is_terminal(state_of(task)));
        }
    }
    if closed {
        lock(&interface.tasks).0.remove(&id);
    }
}

/// Closes all that is left, and says so if something stays open.
pub async fn sweep(campaign: &Campaign) -> Option<String> {
    let each = campaign.interfaces.iter().map(|interface| async {
        let ids: Vec<_> = lock(&interface.tasks).0.keys().cloned().collect();
        close(interface, &ids).await;
    });
    // An agent that has died or hung must not hold up the reports.
    let patience = if campaign.stop.reason().is_some() {
        campaign.grace()
    } else {
        campaign.timeout()
    };
    tokio::time::timeout(patience, futures_util::future::join_all(each))
        .await
        .ok();
    let open: usize = campaign
        .interfaces
        .iter()
        .map(|interface| {
            lock(&interface.tasks)
                .0
                .values()
                .filter(|task| !state::is_terminal(&task.state))
                .count()
        })
        .sum();
    (open > 0)
        .then(|| format!("{open} of the run's tasks could not be canceled, and may still be open"))
}
