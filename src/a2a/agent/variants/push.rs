//! Legal choices about webhooks and their configs. Listed in `variants::ALL`.

use std::time::Duration;

use http::{Method, StatusCode};
use serde_json::json;

use crate::a2a::{
    agent::{
        call::{Error, Reply, put_header},
        catalog::{Variant, variant},
        json::{edit, set, state_of, take},
        service::{PUSH_CONFIG, webhook::TOKEN_HEADER},
        tools::*,
        wire::{JSON, Response},
    },
    model::{ErrorKind::TaskNotFound, Operation::*, state},
};

#[rustfmt::skip]
pub const VARIANTS: &[Variant] = &[
    variant("refuses-webhooks", "Refuses a webhook on a private address, as §13.2 advises", |agent| {
        agent.around(&[CreatePushConfig, SendMessage, SendStreamingMessage], |call, next| async move {
            if call.operation == CreatePushConfig {
                next.configs(&call).await?;
            } else if !call.has(PUSH_CONFIG) {
                return next.run(call).await;
            }
            Err(Error::invalid("url", "must be a public HTTPS address"))
        });
    }),
    variant("never-calls-webhooks", "Takes a webhook on a private address, and never calls it", |agent| {
        agent.webhook_sender(|_, _| std::future::ready(true));
    }),
    variant("webhook-plain-json", "Calls webhooks with application/json and no token header", |agent| {
        agent.deliveries(|delivery| {
            put_header(&mut delivery.headers, "content-type", JSON);
            delivery.headers.remove(TOKEN_HEADER);
        });
    }),
    variant("webhook-repeats", "Delivers every notification twice", |agent| {
        agent.webhook_sender(|delivery, next| async move {
            next.run(delivery.clone()).await;
            next.run(delivery).await
        });
    }),
    variant("webhook-snapshots", "Sends webhooks a task in place of each status update", |agent| {
        agent.deliveries(|delivery| {
            if let Some(update) = delivery.payload.get("statusUpdate") {
                let task = json!({"id": update["taskId"], "contextId": update["contextId"], "status": update["status"]});
                delivery.payload = json!({"task": task});
            }
        });
    }),
    variant("webhook-results-only", "Calls webhooks only when a task ends or waits", |agent| {
        agent.webhook_sender(|delivery, next| async move {
            !state::is_at_rest(state_of(&delivery.payload)) || next.run(delivery).await
        });
    }),
    variant("webhook-queue", "Calls all webhooks from one queue, ten a second", |agent| {
        let turn = std::sync::Arc::new(tokio::sync::Mutex::new(()));
        agent.webhook_sender(move |delivery, next| {
            let turn = std::sync::Arc::clone(&turn);
            async move {
                let _turn = turn.lock().await;
                tokio::time::sleep(std::time::Duration::from_millis(100)).await;
                next.run(delivery).await
            }
        });
    }),
    variant("webhook-slow", "Waits a little before each notification", |agent| {
        agent.webhook_sender(|delivery, next| async move {
            tokio::time::sleep(Duration::from_millis(150)).await;
            next.run(delivery).await
        });
    }),
    variant("configs-end-with-task", "Forgets a task's configs when the task ends", |agent| {
        agent.around(&[GetPushConfig, ListPushConfigs], |call, next| async move {
            let ended = next.task(&call).await.is_ok_and(|task| state::is_terminal(state_of(&task)));
            match call.operation {
                GetPushConfig if ended => Err(Error::new(TaskNotFound, "the config ended with its task")),
                ListPushConfigs if ended => Ok(Reply::One(json!({}))),
                _ => next.run(call).await,
            }
        });
    }),
    variant("second-delete-not-found", "Reports a config that is gone as not found when it is deleted", |agent| {
        agent.around(DELETE_CONFIG, |call, next| async move {
            next.run(call.then(GetPushConfig, call.params.clone())).await?;
            next.run(call).await
        });
    }),
    variant("delete-no-content", "Confirms a deletion with 204 on REST, and a null result on JSON-RPC", |agent| {
        agent.only(JSONRPC).payloads(DELETE_CONFIG, |_, confirmation| drop(confirmation.take()));
        agent.only(REST).responses(|request, response| {
            if request.method == Method::DELETE && response.status.is_success() {
                *response = Response::empty(StatusCode::NO_CONTENT);
            }
        });
    }),
    variant("assigns-config-ids", "Gives each config an ID of its own, whatever the client proposes", |agent| {
        agent.ignore(CREATE_CONFIG, "/id");
        agent.calls(SENDS, |call| drop(take(&mut call.params, &format!("{PUSH_CONFIG}/id"))));
    }),
    variant("hides-webhook-secrets", "Never returns a config's credentials, and lists its token masked", |agent| {
        agent.each(LIST_CONFIGS, "TaskPushNotificationConfig", |config| edit(config, "/token", |token| *token = "[hidden]".into()));
        agent.omit(CONFIGS, "AuthenticationInfo", "/credentials");
    }),
    variant("pages-configs", "Lists configs one to a page", |agent| {
        agent.calls(LIST_CONFIGS, |call| {
            if call.number("/pageSize").is_none_or(|size| size >= 0) {
                set(&mut call.params, "/pageSize", 1);
            }
        });
    }),
];
