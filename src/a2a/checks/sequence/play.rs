//! Makes the calls of a sequence's steps, and writes the trace. It judges nothing.

use std::{collections::HashMap, mem, time::Duration};

use chrono::{SecondsFormat, TimeDelta};
use serde_json::{Value, json};
use uuid::Uuid;

use super::{
    Action, How, Mistake, Step,
    trace::{About, Hook, Made, Task, Trace},
};
use crate::{
    a2a::{
        binding::{Call, Version},
        fixtures,
        model::{
            Operation, state,
            view::{event_task_id, payload, state_of, text, updated_at},
        },
        session::{Intent, Session, Stream, capacity::Held},
    },
    engine::{Halt, sort_by_key},
};

/// The search for an order that explains overlapping calls doubles with each.
const MOST_IN_FLIGHT: usize = 4;
/// More than a sequence can send, since an agent may give little history unasked.
pub const WHOLE_HISTORY: usize = 200;

pub struct Open<'a> {
    pub about: About,
    pub stream: Stream<'a>,
    operation: Operation,
}

pub struct Player<'a> {
    pub sessions: &'a [Session],
    pub trace: Trace,
    /// Calls whose answer has not been read.
    in_flight: Vec<Open<'a>>,
    /// Streams that have begun, the oldest first.
    pub streams: Vec<Open<'a>>,
    contexts: HashMap<u8, String>,
    clock: usize,
    /// Taken before calls that overlap, so that none of them has to queue behind other trials.
    places: Option<Held>,
}

pub async fn run(sessions: &[Session], steps: &[Step]) -> (Trace, Result<(), Halt>) {
    let mut player = Player {
        sessions,
        trace: Trace::default(),
        in_flight: Vec::new(),
        streams: Vec::new(),
        contexts: HashMap::new(),
        clock: 0,
        places: None,
    };
    let result = async {
        for step in steps {
            player.step(step).await?;
        }
        player.end().await
    };
    let result = result.await;
    for hook in &player.trace.webhooks {
        hook.webhook.close();
    }
    sort_by_key(&mut player.trace.calls, |call| call.about.answered);
    (player.trace, result)
}

impl<'a> Player<'a> {
    fn tick(&mut self) -> usize {
        self.clock += 1;
        self.clock
    }

    async fn step(&mut self, step: &Step) -> Result<(), Halt> {
        // A step cannot overlap the call that gives it an ID or a token.
        let gives_what_it_needs = |open: &Open| match (&open.about.starts, step.action) {
            (Some((task, context)), _) => {
                *task == step.task
                    || (*context == step.context && !self.contexts.contains_key(context))
            }
            (_, Action::List | Action::NextPage) => open.about.walk.is_some(),
            (_, Action::RemoveWebhook) => open.about.webhook.is_some(),
            _ => false,
        };
        if self.in_flight.len() >= MOST_IN_FLIGHT || self.in_flight.iter().any(gives_what_it_needs)
        {
            self.await_answers().await?;
        }
        let mut about = About {
            interface: (self.sessions.iter())
                .position(|it| it.client().ok().map(|it| it.label()) == step.on.as_deref())
                .unwrap_or(0),
            task: self.trace.tasks.iter().position(|it| it.name == step.task),
            ..About::default()
        };
        if step.needs_task() && about.task.is_none() {
            return Ok(());
        }
        if let Some(call) = self.request(step, &mut about).await? {
            if step.overlap_ms.is_some() && self.places.is_none() {
                self.places = Some(self.sessions[0].take_places(true, true).await);
            }
            self.begin(call, about).await?;
        }
        match step.overlap_ms {
            Some(gap) => tokio::time::sleep(Duration::from_millis(gap)).await,
            None => self.await_answers().await?,
        }
        Ok(())
    }

    /// None if the step has nothing to send.
    async fn request(&mut self, step: &Step, about: &mut About) -> Result<Option<Call>, Halt> {
        let mut params = Value::Object(step.params.clone());
        let id = about.task.map(|task| self.trace.tasks[task].id.clone());
        let operation = match step.action {
            Action::Start | Action::Reply => return self.message(step, about, params).await,
            Action::List => return Ok(self.first_page(step, about, params)),
            Action::NextPage => return Ok(self.next_page(about)),
            Action::HangUp => {
                let oldest = (self.streams.iter()).position(|it| it.about.task == about.task);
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
                if !self.add_webhook(about, &mut params).await? {
                    return Ok(None);
                }
                Operation::CreatePushConfig
            }
            Action::RemoveWebhook => {
                let calls = self.trace.calls.iter();
                let own = calls.filter(|call| call.about.task == about.task);
                let hooks = &mut self.trace.webhooks;
                let mut own = own.filter_map(|call| call.about.webhook);
                let Some((hook, id)) = own.find_map(|it| Some((it, hooks[it].id.take()?))) else {
                    return Ok(None);
                };
                (about.webhook, params["id"]) = (Some(hook), id.into());
                Operation::DeletePushConfig
            }
        };
        let is_about_webhooks = operation.capability() == Some("pushNotifications");
        params[if is_about_webhooks { "taskId" } else { "id" }] = id.into();
        Ok(Some(Call::new(operation, params)))
    }

    /// Makes `config` that of a new webhook. False if the agent takes none.
    async fn add_webhook(&mut self, about: &mut About, config: &mut Value) -> Result<bool, Halt> {
        let session = &self.sessions[about.interface];
        if !session.target().declares("pushNotifications") {
            return Ok(false);
        }
        let webhook = match fixtures::webhook(session).await {
            Err(Halt::NotTestable(_)) => return Ok(false),
            other => other?,
        };
        let number = self.trace.webhooks.len();
        config["id"] = format!("{}hook{number}", text(config, "id")).into();
        config["url"] = webhook.url().into();
        about.webhook = Some(number);
        self.trace.webhooks.push(Hook { webhook, id: None });
        Ok(true)
    }

    async fn message(
        &mut self,
        step: &Step,
        about: &mut About,
        mut params: Value,
    ) -> Result<Option<Call>, Halt> {
        let session = &self.sessions[about.interface];
        match (about.task, self.contexts.get(&step.context)) {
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
        if step.webhook && self.add_webhook(about, &mut config).await? {
            params["configuration"]["taskPushNotificationConfig"] = config;
        }
        let operation = match step.how {
            How::Stream => Operation::SendStreamingMessage,
            _ => Operation::SendMessage,
        };
        let intent = step.intent();
        about.starts = (about.task.is_none()).then(|| (step.task.clone(), step.context));
        about.mistake = step.mistake;
        about.is_held = intent.is_endless();
        about.may_fail = [Intent::FAIL, Intent::REJECT, Intent::RAISE].contains(&intent);
        let call = session.message(operation, intent, params);
        Ok(match step.mistake {
            Some(mistake) => with_mistake(session, call, mistake),
            None => Some(call),
        })
    }

    fn first_page(&self, step: &Step, about: &mut About, mut params: Value) -> Option<Call> {
        params["contextId"] = self.contexts.get(&step.context)?.as_str().into();
        if let Some((task, offset)) = about.task.take().zip(step.since_ms) {
            let last = updated_at(self.trace.sights(task).last()?.task)?;
            let from = last.checked_add_signed(TimeDelta::milliseconds(offset.into()))?;
            params["statusTimestampAfter"] =
                from.to_rfc3339_opts(SecondsFormat::AutoSi, true).into();
        }
        about.walk = Some(self.clock);
        Some(Call::new(Operation::ListTasks, params))
    }

    /// The page after the latest, on the interface that gave its token.
    pub fn next_page(&self, about: &mut About) -> Option<Call> {
        let mut calls = self.trace.calls.iter();
        let last = calls.rfind(|call| call.about.walk.is_some())?;
        let token = text(last.record.payloads.first()?, "nextPageToken");
        let mut params = last.record.params.clone();
        params["pageToken"] = token.into();
        *about = last.about.clone();
        (!token.is_empty()).then(|| Call::new(Operation::ListTasks, params))
    }

    /// Sends a call, unless the agent or the version has no such operation.
    pub async fn begin(&mut self, call: Call, mut about: About) -> Result<(), Halt> {
        let (session, operation) = (&self.sessions[about.interface], call.operation);
        let is_declared = |capability| session.target().declares(capability);
        if !session.dialect().has(operation) || !operation.capability().is_none_or(is_declared) {
            return Ok(());
        }
        about.sent = self.tick();
        let stream = session.open(call).await?.taking_any_refusal();
        self.in_flight.push(Open {
            about,
            stream,
            operation,
        });
        Ok(())
    }

    pub async fn await_answers(&mut self) -> Result<(), Halt> {
        self.places = None;
        for mut open in mem::take(&mut self.in_flight) {
            if open.stream.may_open_quietly() {
                open.stream.await_opening().await?;
            } else if open.operation.streams() {
                open.stream.next().await?;
            } else if self.outlasts_its_task(&mut open).await? {
                open.about.was_awaited = true;
            } else {
                while open.stream.next().await?.is_some() {}
            }
            open.about.answered = self.tick();
            self.note_task(&mut open);
            if open.operation.streams() && open.stream.is_open() {
                self.streams.push(open);
            } else {
                self.close(open)?;
            }
        }
        Ok(())
    }

    /// Whether a reply that blocks gets no answer, though its task has ended.
    async fn outlasts_its_task(&self, open: &mut Open<'a>) -> Result<bool, Halt> {
        let (Some(task), Operation::SendMessage) = (open.about.task, open.operation) else {
            return Ok(false);
        };
        if open.stream.read_while_due(|_| false).await? {
            return Ok(false);
        }
        let session = &self.sessions[open.about.interface];
        let (task, _) = session.read_task(&self.trace.tasks[task].id).await?;
        Ok(state::is_terminal(state_of(&task)) && !open.stream.read_while_due(|_| false).await?)
    }

    /// Takes note of the task that a message has started or moved on.
    fn note_task(&mut self, open: &mut Open) {
        let Some(first) = open.stream.events().first() else {
            return;
        };
        let id = event_task_id(first);
        if let (Some((name, context)), Some((kind, content))) = (&open.about.starts, payload(first))
            && kind != "message"
            && !id.is_empty()
        {
            let context_id = text(content, "contextId").to_owned();
            if !context_id.is_empty() {
                let known = self.contexts.entry(*context);
                known.or_insert_with(|| context_id.clone());
            }
            self.sessions[0].holds_running(id);
            open.about.task = Some(self.trace.tasks.len());
            self.trace.tasks.push(Task {
                name: name.clone(),
                id: id.to_owned(),
                context_id,
                is_held: false,
            });
        }
        if let Some(task) = open.about.task {
            self.trace.tasks[task].is_held |= open.about.is_held;
        }
    }

    /// Hangs up if need be, and adds the call to the trace.
    pub fn close(&mut self, open: Open) -> Result<(), Halt> {
        let (about, record) = (open.about, open.stream.finish()?);
        match (open.operation, record.payloads.first(), about.task) {
            (Operation::CancelTask, Some(_), Some(task)) => self.trace.tasks[task].is_held = false,
            (Operation::CreatePushConfig, Some(config), _) => {
                let id = Some(text(config, "id")).filter(|id| !id.is_empty());
                if let Some(hook) = about.webhook {
                    self.trace.webhooks[hook].id = id.map(str::to_owned);
                }
            }
            _ => {}
        }
        self.trace.calls.push(Made { about, record });
        Ok(())
    }
}

/// None if nothing of the kind can be wrong with this call.
fn with_mistake(session: &Session, mut call: Call, mistake: Mistake) -> Option<Call> {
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
