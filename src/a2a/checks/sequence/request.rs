//! Turns a step into its call, from what the earlier steps have given. The player asks for each.

use chrono::{SecondsFormat, TimeDelta};
use serde_json::{Value, json};
use uuid::Uuid;

use super::{
    Action, How, Mistake, Step,
    play::Player,
    trace::{CallInfo, TracedWebhook},
};
use crate::{
    a2a::{
        binding::{Call, Version},
        fixtures,
        model::{
            Operation,
            view::{text, updated_at},
        },
        session::{Intent, Session},
    },
    engine::Halt,
};

/// More than a sequence can send, since an agent may give little history unasked.
pub const WHOLE_HISTORY: usize = 200;

impl Player<'_> {
    /// None if the step has nothing to send.
    pub async fn request(
        &mut self,
        step: &Step,
        info: &mut CallInfo,
    ) -> Result<Option<Call>, Halt> {
        let mut params = Value::Object(step.params.clone());
        let id = info.task.map(|task| self.trace.tasks[task].id.clone());
        let operation = match step.action {
            Action::Start | Action::Reply => return self.message(step, info, params).await,
            Action::List => return Ok(self.first_page(step, info, params)),
            Action::NextPage => return Ok(self.next_page(info)),
            Action::HangUp => {
                let oldest = (self.streams.iter()).position(|it| it.info.task == info.task);
                if let Some(oldest) = oldest {
                    let open = self.streams.remove(oldest);
                    self.close(open)?;
                }
                return Ok(None);
            }
            Action::Get => {
                if !step.params.contains_key("historyLength") {
                    params["historyLength"] = WHOLE_HISTORY.into();
                }
                Operation::GetTask
            }
            Action::Cancel => Operation::CancelTask,
            Action::Subscribe => Operation::SubscribeToTask,
            Action::ListWebhooks => Operation::ListPushConfigs,
            Action::AddWebhook => {
                if !self.add_webhook(info, &mut params).await? {
                    return Ok(None);
                }
                Operation::CreatePushConfig
            }
            Action::RemoveWebhook | Action::GetWebhook => {
                let calls = self.trace.calls.iter();
                let own = calls.filter(|call| call.info.task == info.task);
                let hooks = &mut self.trace.webhooks;
                let mut own = own.filter_map(|call| call.info.webhook);
                let Some((hook, id)) = own.find_map(|it| Some((it, hooks[it].id.clone()?))) else {
                    return Ok(None);
                };
                (info.webhook, params["id"]) = (Some(hook), id.into());
                if step.action == Action::GetWebhook {
                    Operation::GetPushConfig
                } else {
                    hooks[hook].id = None;
                    Operation::DeletePushConfig
                }
            }
        };
        let is_about_webhooks = operation.capability() == Some("pushNotifications");
        params[if is_about_webhooks { "taskId" } else { "id" }] = id.into();
        let session = &self.sessions[info.interface];
        Ok(with_mistake(
            session,
            Call::new(operation, params),
            step.mistake,
        ))
    }

    /// Makes `config` that of a new webhook. False if the agent takes none.
    async fn add_webhook(&mut self, info: &mut CallInfo, config: &mut Value) -> Result<bool, Halt> {
        let session = &self.sessions[info.interface];
        let webhook = match session.target().declares("pushNotifications") {
            true => Some(fixtures::webhook(session).await),
            false => None,
        };
        let webhook = match webhook {
            None | Some(Err(Halt::NotTestable(_))) => {
                self.trace.has_gaps = true;
                return Ok(false);
            }
            Some(other) => other?,
        };
        let number = self.trace.webhooks.len();
        config["id"] = format!("{}hook{number}", text(config, "id")).into();
        config["url"] = webhook.url().into();
        info.webhook = Some(number);
        self.trace
            .webhooks
            .push(TracedWebhook { webhook, id: None });
        Ok(true)
    }

    async fn message(
        &mut self,
        step: &Step,
        info: &mut CallInfo,
        mut params: Value,
    ) -> Result<Option<Call>, Halt> {
        let session = &self.sessions[info.interface];
        match (info.task, self.contexts.get(&step.context)) {
            // An agent may queue a message behind work that never ends.
            (Some(task), _) if self.trace.tasks[task].is_held => return Ok(None),
            (Some(task), _) => {
                let task = &self.trace.tasks[task];
                params["message"]["taskId"] = task.id.as_str().into();
                if !task.context_id.is_empty() {
                    params["message"]["contextId"] = task.context_id.as_str().into();
                }
            }
            (None, Some(context)) => params["message"]["contextId"] = context.as_str().into(),
            (None, None) => {
                if let Some(Value::String(own)) = params.pointer_mut("/message/contextId") {
                    own.push_str(&Uuid::new_v4().to_string());
                }
            }
        }
        if step.how == How::ReturnImmediately {
            params["configuration"]["returnImmediately"] = true.into();
        }
        let mut config = json!({});
        if step.webhook && self.add_webhook(info, &mut config).await? {
            params["configuration"]["taskPushNotificationConfig"] = config;
        }
        let operation = match step.how {
            How::Stream => Operation::SendStreamingMessage,
            _ => Operation::SendMessage,
        };
        let intent = step.intent();
        info.starts = (info.task.is_none()).then(|| (step.task.clone(), step.context));
        info.returns_immediately = params["configuration"]["returnImmediately"] == true;
        info.is_held = intent.is_endless();
        info.may_fail = [Intent::FAIL, Intent::REJECT, Intent::RAISE].contains(&intent);
        let call = session.message(operation, intent, params);
        Ok(with_mistake(session, call, step.mistake))
    }

    fn first_page(&self, step: &Step, info: &mut CallInfo, mut params: Value) -> Option<Call> {
        params["contextId"] = self.contexts.get(&step.context)?.as_str().into();
        if let Some((task, offset)) = info.task.take().zip(step.since_ms) {
            let last = updated_at(self.trace.snapshots(task).last()?.task)?;
            let from = last.checked_add_signed(TimeDelta::milliseconds(offset.into()))?;
            params["statusTimestampAfter"] =
                from.to_rfc3339_opts(SecondsFormat::AutoSi, true).into();
        }
        info.walk = Some(self.clock);
        Some(Call::new(Operation::ListTasks, params))
    }

    /// The page after the latest, on the interface that gave its token.
    pub fn next_page(&self, info: &mut CallInfo) -> Option<Call> {
        let mut calls = self.trace.calls.iter();
        let last = calls.rfind(|call| call.info.walk.is_some())?;
        let token = text(last.record.payloads.first()?, "nextPageToken");
        let mut params = last.record.params.clone();
        params["pageToken"] = token.into();
        (info.interface, info.walk) = (last.info.interface, last.info.walk);
        (!token.is_empty()).then(|| Call::new(Operation::ListTasks, params))
    }
}

/// None if nothing of the kind can be wrong with this call.
fn with_mistake(session: &Session, mut call: Call, mistake: Option<Mistake>) -> Option<Call> {
    let Some(mistake) = mistake else {
        return Some(call);
    };
    let params = &mut call.params;
    match mistake {
        Mistake::WrongContext => {
            params["message"].get("taskId")?;
            params["message"]["contextId"] = Uuid::new_v4().to_string().into();
        }
        Mistake::NoExtension => {
            let mut required = session.target().required_extensions();
            required.pop()?;
            call.extensions = Some(required);
        }
        Mistake::NoParts => params["message"]["parts"] = json!([]),
        Mistake::UnknownMediaType => {
            let part = json!({ "raw": "AA==", "mediaType": "application/x-agent-tck-unknown" });
            params["message"]["parts"].as_array_mut()?.push(part);
        }
        Mistake::BadWebhook => {
            params["configuration"]["taskPushNotificationConfig"] = json!({ "url": "no URL" });
        }
        Mistake::NegativeHistory => params["configuration"]["historyLength"] = (-1).into(),
        Mistake::WrongVersion if session.dialect().rules.names_its_version => {
            call.version = Version::Exactly("99.0".into());
        }
        Mistake::WrongVersion => return None,
    }
    Some(call)
}
