//! SendMessage and SendStreamingMessage (§3.1.1, §3.1.2, §3.4). Called by the service.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use super::{
    Request, Service,
    admission::{self, Caller},
    store::{Task, agent_message},
    webhook,
};
use crate::a2a::{
    agent::{
        call::{Error, Events},
        json::{items, new_id, state_of, text},
        profile::{MEDIA_TYPES, media_type_fits},
        script::{Plan, Prompt},
    },
    behavior::Step,
    model::{ErrorKind, state},
};

const HISTORY_LENGTH: &str = "/configuration/historyLength";
pub const PUSH_CONFIG: &str = "/configuration/taskPushNotificationConfig";

impl Service {
    pub(super) async fn send(self: &Arc<Self>, request: &Request) -> Result<Value, Error> {
        let mut events = self.accept(request)?;
        let first = events.next().await.unwrap_or_default();
        let at_once = request.params["configuration"]["returnImmediately"] == true;
        if at_once || first.get("task").is_none() {
            return Ok(first);
        }
        while let Some(event) = events.next().await
            && !state::is_at_rest(state_of(&event))
        {}
        let mut store = self.store();
        let task = store.find(request.caller, text(&first, "/task/id"))?;
        Ok(json!({"task": task.snapshot(request.count(HISTORY_LENGTH)?)}))
    }

    /// Closes when it is the client's turn to speak (§11.7), but not at auth-required (§7.6.1).
    pub(super) fn stream(self: &Arc<Self>, request: &Request) -> Result<Events, Error> {
        let events = stream::unfold(Some(self.accept(request)?), |events| async {
            let mut events = events?;
            let event = events.next().await?;
            let rest = (state_of(&event) != state::INPUT_REQUIRED).then_some(events);
            Some((event, rest))
        });
        Ok(events.boxed())
    }

    /// Starts on a message. The events are a lone reply, or the task and then its updates.
    fn accept(self: &Arc<Self>, request: &Request) -> Result<Events, Error> {
        let message = &request.params["message"];
        let history_length = request.count(HISTORY_LENGTH)?;
        check_message(message)?;
        let push_config = request.params.pointer(PUSH_CONFIG);
        if let Some(config) = push_config {
            admission::require_push(&self.profile)?;
            webhook::check(config)?;
        }

        let mut store = self.store();
        let (task_id, context_id) = (text(message, "/taskId"), text(message, "/contextId"));
        let (context_id, behavior) = if !task_id.is_empty() {
            let task = store.find(request.caller, task_id)?;
            task.require_live()?;
            if !context_id.is_empty() && context_id != task.context_id {
                return Err(Error::invalid(
                    "message.contextId",
                    "is not that of the task",
                ));
            }
            (task.context_id.clone(), task.behavior.clone())
        } else if context_id.is_empty() {
            (new_id(), None)
        } else {
            (context_id.to_owned(), None)
        };

        let mut texts = items(message, "/parts").iter();
        let Plan { behavior, steps } = (self.profile.script)(Prompt {
            message_id: text(message, "/messageId"),
            text: texts
                .find_map(|part| part["text"].as_str())
                .unwrap_or_default(),
            accepted_modes: items(&request.params, "/configuration/acceptedOutputModes"),
            is_first: task_id.is_empty(),
            behavior: behavior.as_deref(),
        });
        if let Some(Step::Raise { kind, message }) = steps.first() {
            return Err(Error::new(*kind, message));
        }
        if let Some(Step::Reply(text)) = steps.first() {
            let mut reply = agent_message(text);
            reply["contextId"] = context_id.into();
            return Ok(stream::iter([json!({"message": reply})]).boxed());
        }

        let task = match task_id {
            "" => store.insert(Task::new(request.caller, context_id)),
            _ => store.find(request.caller, task_id)?,
        };
        if let Some(config) = push_config {
            self.register(task, config, request.dialect)?;
        }
        task.remember(message.clone());
        if state::is_interrupted(task.state) {
            task.set_status(state::WORKING, None);
        }
        task.behavior = behavior;
        task.turn += 1;
        let worker = Worker {
            service: Arc::downgrade(self),
            caller: request.caller,
            task_id: task.id.clone(),
            turn: task.turn,
        };
        task.work.abort_all();
        task.work.spawn(worker.perform(steps));
        Ok(task.subscribe(history_length))
    }
}

fn check_message(message: &Value) -> Result<(), Error> {
    if message["role"] != "ROLE_USER" {
        return Err(Error::invalid(
            "message.role",
            "a client speaks as ROLE_USER",
        ));
    }
    for part in items(message, "/parts") {
        let given = text(part, "/mediaType");
        if !given.is_empty() && !MEDIA_TYPES.iter().any(|ours| media_type_fits(given, ours)) {
            let why = format!("{given} is not one of {}", MEDIA_TYPES.join(", "));
            return Err(Error::new(ErrorKind::ContentTypeNotSupported, why));
        }
    }
    Ok(())
}

/// The work on one turn of a task. It goes on whether or not anyone is listening (§3.5.2).
struct Worker {
    service: Weak<Service>,
    caller: Caller,
    task_id: String,
    turn: u64,
}

impl Worker {
    async fn perform(self, steps: Vec<Step>) {
        let mut artifact_ids = HashMap::new();
        for step in steps {
            match step {
                Step::Pause(time) => tokio::time::sleep(time).await,
                Step::Status { state, text } => {
                    self.change(|task| task.set_status(state, text.as_deref()));
                }
                Step::Progress(metadata) => self.change(|task| task.report_progress(metadata)),
                Step::Artifact(update) => {
                    let id = artifact_ids.entry(update.number).or_insert_with(new_id);
                    let mut artifact = json!({"artifactId": id, "parts": [update.part.to_json()]});
                    if let Some(name) = update.name {
                        artifact["name"] = name.into();
                    }
                    self.change(|task| {
                        task.add_artifact(artifact, update.append, update.last_chunk)
                    });
                }
                // The call may have been answered by now, so only the task can tell of it.
                Step::Raise { message, .. } => {
                    self.change(|task| task.set_status(state::FAILED, Some(&message)));
                }
                Step::AwaitCancel | Step::AwaitQuietCancel | Step::Reply(_) => return,
            }
        }
    }

    /// An abort takes effect only at a pause, so each change checks that it is still wanted.
    fn change(&self, change: impl FnOnce(&mut Task)) {
        if let Some(service) = self.service.upgrade()
            && let Ok(task) = service.store().find(self.caller, &self.task_id)
            && task.turn == self.turn
            && !state::is_terminal(task.state)
        {
            change(task);
        }
    }
}
