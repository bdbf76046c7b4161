//! Faults of push notification configs and their delivery (§3.1.7 to §3.1.10, §4.3.3).
//! Listed in `faults::ALL`.

use std::collections::{HashMap, HashSet};

use http::Method;
use serde_json::{Value, json};

use super::unwrapped;
use crate::{
    a2a::{
        agent::{
            call::{Answer, Call, Error, Reply, put_header},
            catalog::{Fault, fault},
            json::{items, new_id, push, set, state_of, take, text},
            service::{PUSH_CONFIG, webhook::Delivery},
            setup::{Memory, Setup},
            tools::*,
            wire::Operations,
        },
        model::{ErrorKind::*, Operation::*, state},
    },
    engine::spawn,
};

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    fault("PUSH-CREATE-001", "config-without-id", "A new config comes back without an ID", |agent| agent.omit(CREATE_CONFIG, "TaskPushNotificationConfig", "/id")),
    fault("PUSH-CREATE-001", "push-declared-not-served", "The card declares push notifications, and creating a config is not supported", |agent| {
        agent.refuse(CREATE_CONFIG, PushNotificationNotSupported, |_| true);
    }),
    fault("PUSH-CREATE-002", "config-lost-on-next-turn", "A task's configs are dropped when it gets another message", |agent| {
        agent.around(SENDS, delete_all_first);
    }),
    fault("PUSH-CREATE-005", "second-config-replaces-first", "A task holds one config, so a second replaces the first", |agent| {
        agent.around(CREATE_CONFIG, delete_all_first);
    }),
    fault("PUSH-CREATE-003", "config-on-unknown-task", "A config is accepted for an unknown task", |agent| {
        agent.instead_of(CREATE_CONFIG, TaskNotFound, |mut call, _| async move {
            call.params["id"] = new_id().into();
            Ok(Reply::One(call.params))
        });
    }),
    fault("PUSH-CREATE-004", "send-ignores-webhook", "A webhook in a send's configuration is ignored", |agent| agent.ignore(SEND, PUSH_CONFIG)),
    fault("PUSH-CREATE-004", "stream-ignores-webhook", "The same, on a streaming send", |agent| agent.ignore(STREAM, PUSH_CONFIG)),
    fault("PUSH-CREATE-005", "config-id-defaults-to-task", "A config without an ID gets the task's, and so replaces the one before", |agent| {
        agent.calls(CREATE_CONFIG, |call| {
            if call.text("/id").is_empty() {
                call.params["id"] = call.task_id().into();
            }
        });
    }),
    fault("PUSH-GET-001", "get-config-not-found", "A config cannot be read by its ID", |agent| agent.refuse(GET_CONFIG, TaskNotFound, |_| true)),
    fault("PUSH-GET-001", "get-config-returns-first", "Reading a config that exists gives the task's first", |agent| {
        agent.around(GET_CONFIG, |call, next| async move {
            next.run(call.clone()).await?;
            first_config(call, next).await
        });
    }),
    fault("PUSH-GET-001", "config-url-loses-path", "A stored config keeps only the origin of its URL", |agent| {
        agent.payloads(GET_CONFIG, |_, config| config["url"] = text(config, "/url").splitn(4, '/').take(3).collect::<Vec<_>>().join("/").into());
    }),
    fault("PUSH-GET-002", "get-config-ignores-task", "A config is found by its ID under any task", |agent| {
        let created = remember_configs(agent);
        agent.instead_of(GET_CONFIG, TaskNotFound, move |mut call, next| {
            if let Some(owner) = created.with(|all| all.iter().find(|each| each["id"] == call.params["id"]).cloned()) {
                call.params["taskId"] = owner["taskId"].clone();
            }
            next.run(call)
        });
    }),
    fault("PUSH-GET-002", "unknown-config-falls-back", "Reading an unknown config gives the task's first, or an empty one", |agent| {
        agent.instead_of(GET_CONFIG, TaskNotFound, first_config);
    }),
    fault("PUSH-GET-002", "unknown-config-internal-error", "Reading an unknown config gives an internal error", |agent| agent.recast(GET_CONFIG, TaskNotFound, Internal)),
    fault("PUSH-LIST-001", "list-configs-latest-only", "Only the latest config is listed", |agent| {
        agent.payloads(LIST_CONFIGS, |_, page| page["configs"] = items(page, "/configs").last().into_iter().cloned().collect());
    }),
    fault("PUSH-LIST-002", "list-configs-of-unknown-task", "An unknown task has an empty list of configs", |agent| {
        agent.instead_of(LIST_CONFIGS, TaskNotFound, |_, _| async { Ok(Reply::One(json!({"configs": []}))) });
    }),
    fault("PUSH-LIST-003", "list-configs-of-all-tasks", "The configs of all tasks are listed", |agent| {
        let created = remember_configs(agent);
        agent.payloads(LIST_CONFIGS, move |call, page| {
            for config in created.with(|all| all.clone()).into_iter().filter(|each| each["taskId"] != call.task_id()) {
                push(page, "/configs", config);
            }
        });
    }),
    fault("PUSH-DEL-001", "delete-does-nothing", "A delete is confirmed, and the config stays", |agent| agent.around(DELETE_CONFIG, confirm)),
    fault("PUSH-DEL-001", "deleted-config-still-listed", "A deleted config cannot be read, and is still listed", |agent| {
        let created = remember_configs(agent);
        agent.payloads(LIST_CONFIGS, move |call, page| {
            for config in created.with(|all| all.clone()) {
                if config["taskId"] == call.task_id() && items(page, "/configs").iter().all(|each| each["id"] != config["id"]) {
                    push(page, "/configs", config);
                }
            }
        });
    }),
    fault("PUSH-DEL-002", "second-delete-crashes", "Deleting a config that is gone gives an internal error", |agent| {
        agent.around(DELETE_CONFIG, |call, next| async move {
            if next.configs(&call).await?.iter().all(|config| config["id"] != call.params["id"]) {
                return Err(Error::new(Internal, "no such key"));
            }
            next.run(call).await
        });
    }),
    fault("PUSH-DEL-003", "delete-on-unknown-task", "Deleting a config of an unknown task succeeds", |agent| {
        agent.instead_of(DELETE_CONFIG, TaskNotFound, |_, _| async { Ok(Reply::One(json!({}))) });
    }),
    fault("PUSH-DEL-004", "deleted-webhook-still-called", "A delete hides the config, and the sender keeps its own copy", |agent| {
        agent.around_with(&Memory::default(), CONFIGS, hide_deleted);
    }),
    fault("PUSH-DEL-005", "delete-removes-all-configs", "Deleting one config removes all of the task's", |agent| {
        agent.around(DELETE_CONFIG, delete_all_first);
    }),
    fault("PUSH-DELIVER-001", "webhook-without-credentials", "Webhook calls have no Authorization", |agent| {
        agent.deliveries(|delivery| drop(delivery.headers.remove("authorization")));
    }),
    fault("PUSH-DELIVER-001", "webhook-without-scheme", "Authorization has the credentials without their scheme", |agent| authorize(agent, "")),
    fault("PUSH-DELIVER-001", "webhook-always-bearer", "Authorization says Bearer, whatever scheme is configured", |agent| authorize(agent, "Bearer ")),
    fault("PUSH-DELIVER-001", "webhook-last-call-without-credentials", "The call for the terminal state has no Authorization", |agent| {
        agent.deliveries(|delivery| {
            if state::is_terminal(state_of(&delivery.payload)) {
                delivery.headers.remove("authorization");
            }
        });
    }),
    fault("PUSH-DELIVER-002", "only-one-webhook-called", "Of a task's webhooks, only one is ever called", |agent| {
        let chosen = Memory::<HashMap<String, Value>>::default();
        agent.webhook_sender(move |delivery, next| {
            let config = &delivery.config;
            let is_chosen = chosen.with(|chosen| *chosen.entry(text(config, "/taskId").to_owned()).or_insert(config["id"].clone()) == config["id"]);
            async move { !is_chosen || next.run(delivery).await }
        });
    }),
    fault("PUSH-DELIVER-002", "webhook-misses-the-end", "Configs are dropped before the terminal update is sent", |agent| {
        agent.webhook_sender(|delivery, next| async move { state::is_terminal(state_of(&delivery.payload)) || next.run(delivery).await });
    }),
    fault("PUSH-DELIVER-002", "webhook-ends-with-send", "Once a send has returned, the end of its work is not pushed", |agent| {
        let left = Memory::<HashSet<String>>::default();
        let memory = left.clone();
        agent.payloads(SEND, move |call, answer| {
            if call.returns_at_once() {
                memory.with(|left| left.insert(text(answer, "/task/id").to_owned()));
            }
        });
        agent.webhook_sender(move |delivery, next| {
            let lost = state::is_terminal(state_of(&delivery.payload)) && left.with(|left| left.contains(text(&delivery.config, "/taskId")));
            async move { lost || next.run(delivery).await }
        });
    }),
    fault("PUSH-DELIVER-002", "webhook-misses-cancel", "A cancel is not sent to webhooks", |agent| {
        agent.webhook_sender(|delivery, next| async move { state_of(&delivery.payload) == state::CANCELED || next.run(delivery).await });
    }),
    fault("PUSH-DELIVER-003", "webhook-bare-payload", "A webhook gets the update without its StreamResponse", |agent| {
        agent.deliveries(|delivery| delivery.payload = unwrapped(&delivery.payload));
    }),
    fault("PUSH-DELIVER-003", "webhook-in-jsonrpc-envelope", "A webhook's body is wrapped in a JSON-RPC response", |agent| {
        agent.deliveries(|delivery| delivery.payload = json!({"jsonrpc": "2.0", "id": null, "result": delivery.payload}));
    }),
    fault("PUSH-DELIVER-003", "webhook-two-payloads", "A webhook's body has the task beside the update", |agent| {
        agent.deliveries(|delivery| {
            if let Some(update) = delivery.payload.get("statusUpdate") {
                delivery.payload["task"] = json!({"id": update["taskId"], "contextId": update["contextId"], "status": update["status"]});
            }
        });
    }),
    fault("PUSH-DELIVER-004", "webhook-by-put", "Webhooks are called with PUT", |agent| agent.deliveries(|delivery| delivery.method = Method::PUT)),
    fault("PUSH-DELIVER-004", "webhook-as-plain-text", "Webhook bodies are sent as text/plain", |agent| {
        agent.deliveries(|delivery| put_header(&mut delivery.headers, "content-type", "text/plain"));
    }),
    fault("PUSH-DELIVER-005", "webhooks-hear-all-tasks", "Each notification also goes to the latest webhooks of other tasks", |agent| {
        let created = remember_configs(agent);
        agent.webhook_sender(move |delivery, next| {
            let latest = created.with(|all| all.iter().rev().take(LEAKED_TO).cloned().collect::<Vec<_>>());
            for config in latest.into_iter().filter(|each| each["taskId"] != delivery.config["taskId"]) {
                spawn(next.run(Delivery { config, ..delivery.clone() }));
            }
            next.run(delivery)
        });
    }),
    fault("PUSH-DELIVER-005", "webhook-names-config-as-task", "A notification has the config's ID as `taskId`", |agent| {
        agent.deliveries(|delivery| {
            take(&mut delivery.payload, "/statusUpdate/status/message/taskId");
            for pointer in ["/statusUpdate/taskId", "/artifactUpdate/taskId"] {
                set(&mut delivery.payload, pointer, delivery.config["id"].clone());
            }
        });
    }),
];

/// Keeps the traffic of a leak in proportion to the number of events.
const LEAKED_TO: usize = 16;

fn remember_configs(agent: &mut Setup) -> Memory<Vec<Value>> {
    let created = Memory::<Vec<Value>>::default();
    let memory = created.clone();
    agent.payloads(CREATE_CONFIG, move |_, config| {
        memory.with(|all| all.push(config.clone()))
    });
    created
}

async fn delete_all_first(call: Call, next: Operations) -> Answer {
    for config in next.configs(&call).await.unwrap_or_default() {
        let _ = next.delete_config(&call, &config).await;
    }
    next.run(call).await
}

async fn first_config(call: Call, next: Operations) -> Answer {
    Ok(Reply::One(
        next.configs(&call)
            .await?
            .into_iter()
            .next()
            .unwrap_or(json!({})),
    ))
}

async fn confirm(call: Call, next: Operations) -> Answer {
    next.configs(&call).await?;
    Ok(Reply::One(json!({})))
}

async fn hide_deleted(
    hidden: Memory<HashSet<(String, String)>>,
    call: Call,
    next: Operations,
) -> Answer {
    let key = |config: &Value| {
        (
            text(config, "/taskId").to_owned(),
            text(config, "/id").to_owned(),
        )
    };
    let is_hidden = |config: &Value| hidden.with(|hidden| hidden.contains(&key(config)));
    match call.operation {
        DeletePushConfig => {
            hidden.with(|hidden| hidden.insert(key(&call.params)));
            confirm(call, next).await
        }
        GetPushConfig if is_hidden(&call.params) => Err(Error::new(TaskNotFound, "no such config")),
        ListPushConfigs => {
            let mut page = next.value(call).await?;
            page["configs"] = items(&page, "/configs")
                .iter()
                .filter(|config| !is_hidden(config))
                .cloned()
                .collect();
            Ok(Reply::One(page))
        }
        _ => next.run(call).await,
    }
}

fn authorize(agent: &mut Setup, prefix: &'static str) {
    agent.deliveries(move |delivery| {
        if let Some(credentials) = delivery
            .config
            .pointer("/authentication/credentials")
            .and_then(Value::as_str)
        {
            put_header(
                &mut delivery.headers,
                "authorization",
                &format!("{prefix}{credentials}"),
            );
        }
    });
}
