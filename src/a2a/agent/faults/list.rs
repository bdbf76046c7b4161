//! Faults in what ListTasks selects and shows (§3.1.4). Those of order and paging are in `paging`.
//! Listed in `faults::ALL`.

use chrono::{DateTime, FixedOffset, SubsecRound, TimeDelta};
use serde_json::{Value, json};

use super::{make_stale, remember_new_tasks, tolerate};
use crate::a2a::{
    agent::{
        call::{Call, Reply},
        catalog::{Fault, fault},
        json::{items, items_mut, set, take, text},
        setup::Setup,
        tools::*,
    },
    model::{ErrorKind::*, state},
};

const SINCE: &str = "/statusTimestampAfter";

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    fault("CORE-LIST-001", "list-empty-without-filter", "Without a filter, ListTasks finds nothing", |agent| {
        find_nothing(agent, |call| !call.has("/contextId") && !call.has("/status"));
    }),
    fault("CORE-LIST-001", "list-not-implemented", "ListTasks gives UnsupportedOperationError", |agent| agent.refuse(LIST, UnsupportedOperation, |_| true)),
    fault("JSONRPC-SVC-001", "list-method-not-found", "There is no method ListTasks", |agent| agent.refuse(LIST, MethodNotFound, |_| true)).on(JSONRPC),
    fault("CORE-LIST-001", "list-hides-live-tasks", "ListTasks shows only tasks that have ended", |agent| {
        agent.around(LIST, |call, next| async move {
            Ok(Reply::One(next.page_of(&call, |task| state::is_terminal(text(task, "/status/state"))).await?))
        });
    }),
    fault("CORE-LIST-005", "list-always-has-artifacts", "Listed tasks have their artifacts without being asked", |agent| {
        agent.calls(LIST, |call| {
            if !call.has("/includeArtifacts") {
                call.params["includeArtifacts"] = true.into();
            }
        });
    }),
    fault("CORE-LIST-005", "list-false-includes-artifacts", "`includeArtifacts` counts as true whenever it is present", |agent| {
        agent.calls(LIST, |call| {
            if call.params["includeArtifacts"] == false {
                call.params["includeArtifacts"] = true.into();
            }
        });
    }),
    fault("CORE-LIST-005", "list-artifacts-empty-array", "Listed tasks have `artifacts: []`", |agent| blank_artifacts(agent, json!([]))).on(JSON_BINDINGS),
    fault("CORE-LIST-005", "list-artifacts-null", "Listed tasks have `artifacts: null`", |agent| blank_artifacts(agent, Value::Null)).on(JSON_BINDINGS),
    fault("CORE-LIST-011", "list-never-has-artifacts", "`includeArtifacts` is ignored", |agent| agent.ignore(LIST, "/includeArtifacts")),
    fault("CORE-LIST-011", "list-artifacts-of-first-task", "Only the first listed task gets its artifacts", |agent| {
        agent.payloads(LIST, |_, page| {
            for task in items_mut(page, "/tasks").iter_mut().skip(1) {
                take(task, "/artifacts");
            }
        });
    }),
    fault("CORE-LIST-006", "list-ignores-context", "The `contextId` filter is ignored", |agent| agent.ignore(LIST, "/contextId")),
    fault("CORE-LIST-006", "list-by-context-empty", "The `contextId` filter matches nothing", |agent| find_nothing(agent, |call| call.has("/contextId"))),
    fault("CORE-LIST-006", "list-by-context-latest-only", "The index by context keeps only the latest task", |agent| {
        agent.around(LIST, |call, next| async move {
            if !call.has("/contextId") {
                return next.run(call).await;
            }
            let all = next.value(call.then(call.operation, json!({"contextId": call.params["contextId"]}))).await?;
            Ok(Reply::One(next.page_of(&call, |task| task["id"] == all["tasks"][0]["id"]).await?))
        });
    }),
    fault("CORE-LIST-006", "list-unknown-context-lists-all", "A `contextId` that no task has is dropped from the query", |agent| {
        agent.around(LIST, |mut call, next| async move {
            let known = next.value(call.then(call.operation, json!({"contextId": call.params["contextId"]}))).await?;
            if items(&known, "/tasks").is_empty() {
                take(&mut call.params, "/contextId");
            }
            next.run(call).await
        });
    }),
    fault("CORE-LIST-006", "list-status-overrides-context", "With a `status` filter, the `contextId` filter is ignored", |agent| {
        ignore_beside(agent, "/contextId", "/status");
    }),
    fault("CORE-LIST-007", "list-ignores-status", "The `status` filter is checked and then ignored", |agent| {
        agent.around(LIST, |mut call, next| async move {
            next.run(call.clone()).await?;
            take(&mut call.params, "/status");
            next.run(call).await
        });
    }),
    fault("CORE-LIST-007", "list-by-status-empty", "The `status` filter compares names with numbers, and matches nothing", |agent| {
        find_nothing(agent, |call| call.has("/status"));
    }),
    fault("CORE-LIST-007", "list-by-canceled-empty", "The `status` filter looks for the canceled state under another spelling", |agent| {
        find_nothing(agent, |call| call.text("/status") == state::CANCELED);
    }),
    fault("CORE-LIST-007", "list-context-overrides-status", "With a `contextId` filter, the `status` filter is ignored", |agent| {
        ignore_beside(agent, "/status", "/contextId");
    }),
    fault("CORE-LIST-008", "list-ignores-time", "The time filter is checked and then ignored", |agent| shift_time(agent, |_| DateTime::UNIX_EPOCH.into())),
    fault("CORE-LIST-019", "list-time-exclusive", "The time filter leaves out a task updated at exactly that time", |agent| {
        shift_time(agent, |time| time + TimeDelta::microseconds(1));
    }),
    fault("CORE-LIST-008", "list-time-in-whole-seconds", "The time filter drops its fraction of a second", |agent| shift_time(agent, |time| time.trunc_subsecs(0))),
    fault("CORE-LIST-008", "list-time-in-local-zone", "The time filter is read in a zone an hour behind UTC", |agent| {
        shift_time(agent, |time| time + TimeDelta::hours(1));
    }),
    fault("CORE-LIST-008", "list-time-inverted", "The time filter keeps the tasks before that time", |agent| {
        agent.around(LIST, |mut call, next| async move {
            let Some(since) = time_at(&call.params, SINCE) else { return next.run(call).await };
            take(&mut call.params, SINCE);
            Ok(Reply::One(next.page_of(&call, |task| time_at(task, "/status/timestamp") <= Some(since)).await?))
        });
    }),
    fault("CORE-LIST-008", "list-time-of-creation", "The time filter looks at when a task was first reported, not at its last update", |agent| {
        let seen = remember_new_tasks(agent);
        agent.around_with(&seen, LIST, |seen, call, next| async move {
            let Some(since) = time_at(&call.params, SINCE) else { return next.run(call).await };
            let created = |task: &Value| seen.with(|seen| time_at(&seen.get(text(task, "/id"))?.1, "/status/timestamp"));
            Ok(Reply::One(next.page_of(&call, |task| created(task).is_none_or(|time| time >= since)).await?))
        });
    }),
    fault("DM-SERIAL-007", "time-needs-fraction", "A request's timestamp must have a fraction of a second", |agent| {
        agent.refuse(LIST, InvalidParams, |call| call.has(SINCE) && !call.text(SINCE).contains('.'));
    }).on(JSON_BINDINGS),
    fault("DM-SERIAL-007", "time-refuses-fraction", "A request's timestamp must be in whole seconds", |agent| {
        agent.refuse(LIST, InvalidParams, |call| call.text(SINCE).contains('.'));
    }).on(JSON_BINDINGS),
    fault("CORE-LIST-012", "list-takes-negative-size", "A negative `pageSize` is taken for the default", |agent| {
        agent.calls(LIST, |call| {
            if call.number("/pageSize").is_some_and(i64::is_negative) {
                take(&mut call.params, "/pageSize");
            }
        });
    }),
    fault("CORE-ERR-006", "list-takes-negative-history", "A negative `historyLength` is ignored", |agent| {
        tolerate(agent, LIST, "historyLength", |params| drop(take(params, "/historyLength")));
    }),
    fault("CORE-LIST-018", "list-takes-unknown-state", "An unknown `status` is ignored", |agent| {
        tolerate(agent, LIST, "status", |params| drop(take(params, "/status")));
    }).on(JSON_BINDINGS),
    fault("CORE-LIST-012", "list-takes-malformed-time", "A malformed time is ignored", |agent| {
        tolerate(agent, LIST, "statusTimestampAfter", |params| drop(take(params, SINCE)));
    }).on(JSON_BINDINGS),
    fault("CORE-LIST-012", "list-takes-malformed-token", "A malformed `pageToken` starts from the first page", |agent| {
        tolerate(agent, LIST, "pageToken", |params| drop(take(params, "/pageToken")));
    }),
    fault("CORE-LIST-016", "list-shows-stale-state", "A listed task has the state that the first send reported", |agent| {
        let seen = remember_new_tasks(agent);
        agent.each(LIST, "Task", move |task| make_stale(&seen, task));
    }),
];

fn find_nothing(agent: &mut Setup, when: fn(&Call) -> bool) {
    agent.payloads(LIST, move |call, page| {
        if when(call) {
            *page = json!({"tasks": [], "nextPageToken": "", "pageSize": page["pageSize"], "totalSize": 0});
        }
    });
}

fn blank_artifacts(agent: &mut Setup, blank: Value) {
    agent.each(LIST, "Task", move |task| {
        if task.get("artifacts").is_none() {
            task["artifacts"] = blank.clone();
        }
    });
}

fn ignore_beside(agent: &mut Setup, ignored: &'static str, other: &'static str) {
    agent.calls(LIST, move |call| {
        if call.has(other) {
            take(&mut call.params, ignored);
        }
    });
}

fn time_at(value: &Value, pointer: &str) -> Option<DateTime<FixedOffset>> {
    DateTime::parse_from_rfc3339(text(value, pointer)).ok()
}

fn shift_time(agent: &mut Setup, shift: fn(DateTime<FixedOffset>) -> DateTime<FixedOffset>) {
    agent.calls(LIST, move |call| {
        if let Some(time) = time_at(&call.params, SINCE) {
            set(&mut call.params, SINCE, shift(time).to_rfc3339());
        }
    });
}
