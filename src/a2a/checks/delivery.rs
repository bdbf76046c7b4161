//! Real webhook calls (§3.1.7, §3.1.10, §4.3.3).
//!
//! An agent may decline to call a private address (§13.2), so silence is a failure only beside
//! a call that did come.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use uuid::Uuid;

use super::{Check, untestable};
use crate::{
    a2a::{
        fixtures::{self, Delivery, Given, REFUSED, Webhook, refuses_address},
        model::{
            Operation, state,
            view::{clip, event_state, event_task_id, list, state_of, text},
        },
        session::{Intent, Session},
    },
    engine::{Exchange, Failure, Halt, header},
};

pub const CHECKS: &[(&str, Check)] = checks![
    "webhook-is-called" => is_called,
    "webhook-gets-credentials" => gets_credentials,
    "webhooks-are-all-called" => are_all_called,
    "webhook-hears-cancel" => hears_cancel,
    "webhook-hears-own-task" => hears_own_task,
    "webhook-in-send" => in_send,
    "webhook-is-silent-after-delete" => is_silent_after_delete,
];

const NEVER_CALLED: &str = "the agent never called the kit's webhook, which §13.2 allows for a private or plain-HTTP address; --webhook-host can name another";

/// A webhook that an agent has accepted.
struct Registered {
    webhook: Webhook,
    config: Value,
    exchange: std::sync::Arc<Exchange>,
}

fn tells_the_end(deliveries: &[Delivery]) -> bool {
    deliveries
        .iter()
        .filter_map(|delivery| event_state(&delivery.payload))
        .any(state::is_terminal)
}

impl Registered {
    /// The calls, once one has told of the task's end or they have stopped coming.
    async fn calls(&self, session: &Session) -> Result<Vec<Delivery>, Halt> {
        let deadline = Instant::now() + session.timeout();
        loop {
            let so_far = self.webhook.deliveries();
            if tells_the_end(&so_far) {
                return Ok(so_far);
            }
            if Instant::now() > deadline {
                return untestable(
                    "webhook calls were still coming at the timeout; raise --timeout",
                );
            }
            let another = |calls: &[Delivery]| calls.len() > so_far.len();
            if !self.webhook.wait(session.grace(), another).await
                && !self.webhook.wait(session.last_look().await?, another).await
            {
                return Ok(so_far);
            }
        }
    }

    fn failure(&self, expected: impl Into<String>, got: impl Into<String>) -> Halt {
        Failure::new(format!("webhook {}", self.webhook.url()), expected, got)
            .shown_by(&self.exchange)
            .into()
    }
}

async fn register(session: &Session, task: &Value, mut config: Value) -> Result<Registered, Halt> {
    let webhook = fixtures::webhook(session).await?;
    webhook.require_reachable()?;
    config["taskId"] = task["id"].clone();
    config["url"] = webhook.url().into();
    // With IDs of our own, an agent that mishandles a missing one fails only PUSH-CREATE-002.
    config["id"] = Uuid::new_v4().to_string().into();
    let (config, record) = session.prepare(Operation::CreatePushConfig, config).await?;
    Ok(Registered {
        webhook,
        config,
        exchange: record.exchange.clone(),
    })
}

async fn register_in_send(
    session: &Session,
    operation: Operation,
    intent: Intent,
    mut config: Value,
) -> Result<(Value, Registered), Halt> {
    let webhook = fixtures::webhook(session).await?;
    config["url"] = webhook.url().into();
    let params = json!({ "configuration": { "taskPushNotificationConfig": config } });
    let record = session
        .call(session.message(operation, intent, params))
        .await?;
    if refuses_address(&record) {
        return untestable(REFUSED);
    }
    let task = fixtures::settle(session, fixtures::task_in(session, &record, intent)?).await?;
    Ok((
        task,
        Registered {
            webhook,
            config,
            exchange: record.exchange.clone(),
        },
    ))
}

/// A task that has run with a webhook on it, registered in whichever way the agent allows.
async fn watched_task(session: &Session, config: Value) -> Result<(Value, Vec<Delivery>), Halt> {
    let (task, hook) = match fixtures::given(session, Given::LiveTask, json!({})).await {
        Ok(task) => {
            let hook = register(session, &task, config).await?;
            (fixtures::finish_task(session, &task).await?, hook)
        }
        Err(_) => register_in_send(session, Operation::SendMessage, Intent::CHUNKS, config).await?,
    };
    hook.webhook.require_reachable()?;
    let calls = hook.calls(session).await?;
    if calls.is_empty() {
        untestable(NEVER_CALLED)
    } else {
        Ok((task, calls))
    }
}

/// The watchers judge each call; this makes sure that there are some.
async fn is_called(session: &Session, _: &Value) -> Result<(), Halt> {
    watched_task(session, json!({})).await.map(drop)
}

async fn gets_credentials(session: &Session, args: &Value) -> Result<(), Halt> {
    let (scheme, credentials) = (text(args, "scheme"), text(args, "credentials"));
    let (_, calls) = watched_task(
        session,
        json!({ "authentication": { "scheme": scheme, "credentials": credentials } }),
    )
    .await?;
    for Delivery { exchange, .. } in calls {
        let got = header(&exchange.request.headers, "authorization");
        let right = got
            .and_then(|value| value.split_once(' '))
            .is_some_and(|(sent, rest)| {
                sent.eq_ignore_ascii_case(scheme) && rest.trim() == credentials
            });
        if !right {
            let failure = Failure::new(
                "header Authorization",
                format!("{scheme} {credentials}"),
                got.map_or_else(|| "no such header".into(), clip),
            );
            return Err(failure.shown_by(&exchange).into());
        }
    }
    Ok(())
}

async fn are_all_called(session: &Session, _: &Value) -> Result<(), Halt> {
    let Ok(task) = fixtures::given(session, Given::LiveTask, json!({})).await else {
        // Only one webhook fits in a send.
        return is_called(session, &Value::Null).await;
    };
    let hooks = [
        register(session, &task, json!({})).await?,
        register(session, &task, json!({})).await?,
    ];
    let task = fixtures::finish_task(session, &task).await?;
    let (first, second) = tokio::try_join!(hooks[0].calls(session), hooks[1].calls(session))?;
    if first.is_empty() && second.is_empty() {
        let (_, control) =
            register_in_send(session, Operation::SendMessage, Intent::CHUNKS, json!({})).await?;
        if control.calls(session).await?.is_empty() {
            return untestable(NEVER_CALLED);
        }
    }
    for (hook, calls) in hooks.iter().zip([first, second]) {
        if calls.is_empty() {
            return Err(hook.failure("a call, as another webhook at the same host got", "none"));
        }
        // Unreadable bodies fail PUSH-DELIVER-003.
        if !tells_the_end(&calls)
            && calls
                .iter()
                .all(|call| !event_task_id(&call.payload).is_empty())
        {
            return Err(hook.failure(
                format!("a call for the update to {}", state_of(&task)),
                format!("{} calls, none for that", calls.len()),
            ));
        }
    }
    Ok(())
}

async fn hears_cancel(session: &Session, _: &Value) -> Result<(), Halt> {
    let task = fixtures::given(session, Given::LiveTask, json!({})).await?;
    let hook = register(session, &task, json!({})).await?;
    let task = fixtures::cancel(session, &task).await?;
    if !hook.calls(session).await?.is_empty() {
        return Ok(());
    }
    watched_task(session, json!({})).await?;
    Err(hook.failure(
        format!(
            "a call for the update to {}, as for other updates",
            state_of(&task)
        ),
        "none",
    ))
}

async fn hears_own_task(session: &Session, _: &Value) -> Result<(), Halt> {
    // Two at once, so that there is another task to be confused with.
    let (one, other) = tokio::try_join!(
        watched_task(session, json!({})),
        watched_task(session, json!({}))
    )?;
    for (task, calls) in [one, other] {
        for Delivery { payload, exchange } in calls {
            let named = event_task_id(&payload);
            if !named.is_empty() && task["id"] != named {
                return Err(
                    Failure::new("taskId", task["id"].to_string(), format!("{named:?}"))
                        .shown_by(&exchange)
                        .into(),
                );
            }
        }
    }
    Ok(())
}

async fn in_send(session: &Session, args: &Value) -> Result<(), Halt> {
    let operation = if args["stream"] == true {
        Operation::SendStreamingMessage
    } else {
        Operation::SendMessage
    };
    let (task, hook) =
        register_in_send(session, operation, Intent::INPUT_REQUIRED, json!({})).await?;
    if state::is_terminal(state_of(&task)) {
        hook.webhook.require_reachable()?;
        return if hook.calls(session).await?.is_empty() {
            untestable(NEVER_CALLED)
        } else {
            Ok(())
        };
    }
    let task = &task;
    let is_listed = |url: String| async move {
        let (page, _) = session
            .prepare(Operation::ListPushConfigs, json!({ "taskId": task["id"] }))
            .await?;
        Ok::<_, Halt>(
            list(&page, "configs")
                .iter()
                .any(|config| config["url"] == url),
        )
    };
    if !hook.webhook.deliveries().is_empty() || is_listed(hook.webhook.url()).await? {
        return Ok(());
    }
    let control = fixtures::webhook(session).await?.url();
    session
        .prepare(
            Operation::CreatePushConfig,
            json!({ "taskId": task["id"], "url": control }),
        )
        .await?;
    if !is_listed(control).await? {
        return untestable("no webhook is listed, however it was registered; see PUSH-LIST-001");
    }
    Err(hook.failure(
        "to be among the task's configurations, or to be called",
        "neither",
    ))
}

async fn is_silent_after_delete(session: &Session, _: &Value) -> Result<(), Halt> {
    /// Calls to two webhooks leave together, but need not arrive together.
    const STRAGGLERS: Duration = Duration::from_millis(300);
    let task = fixtures::given(session, Given::LiveTask, json!({})).await?;
    let (deleted, kept) = (
        register(session, &task, json!({})).await?,
        register(session, &task, json!({})).await?,
    );
    if text(&deleted.config, "id").is_empty() {
        return untestable("it needs a configuration with an ID; see PUSH-CREATE-001");
    }
    session
        .prepare(
            Operation::DeletePushConfig,
            json!({ "taskId": task["id"], "id": deleted.config["id"] }),
        )
        .await?;
    fixtures::finish_task(session, &task).await?;
    let proven = tells_the_end(&kept.calls(session).await?);
    // Calls about updates from before the deletion may still come; one about the end cannot be such.
    deleted.webhook.wait(STRAGGLERS, tells_the_end).await;
    match deleted
        .webhook
        .deliveries()
        .into_iter()
        .find(|call| tells_the_end(std::slice::from_ref(call)))
    {
        Some(call) => Err(Failure::new(
            "webhook call",
            "none after the configuration was deleted",
            "one about the task's end",
        )
        .shown_by(&call.exchange)
        .into()),
        None if proven => Ok(()),
        None => untestable(NEVER_CALLED),
    }
}
