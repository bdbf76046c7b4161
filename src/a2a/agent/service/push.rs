//! The four operations on push notification configs (§3.1.7 to §3.1.10). Called by the service.

use serde_json::{Value, json};

use super::{
    Request, Service,
    list::{read_token, token},
    store::Task,
    webhook::{self, Webhook},
};
use crate::a2a::{
    agent::{
        call::Error,
        json::{new_id, text},
    },
    model::{Dialect, ErrorKind},
};

/// Each webhook multiplies the requests that one event causes.
const MAX_WEBHOOKS: usize = 100;

impl Service {
    pub(super) fn create_config(&self, request: &Request) -> Result<Value, Error> {
        if request.text("/taskId").is_empty() {
            return Err(Error::invalid("taskId", "is required"));
        }
        let mut store = self.store();
        let task = store.find(request.caller, request.text("/taskId"))?;
        webhook::check(&request.params)?;
        self.register(task, &request.params, request.dialect)
    }

    /// Adds a config to a task, in place of any with the same id.
    pub(super) fn register(
        &self,
        task: &mut Task,
        config: &Value,
        dialect: &'static Dialect,
    ) -> Result<Value, Error> {
        let mut config = config.clone();
        config["taskId"] = task.id.as_str().into();
        if text(&config, "/id").is_empty() {
            config["id"] = new_id().into();
        }
        task.webhooks
            .retain(|each| each.config["id"] != config["id"]);
        if task.webhooks.len() >= MAX_WEBHOOKS {
            let problem = format!("the task has {MAX_WEBHOOKS} configs already; delete one");
            return Err(Error::invalid("taskId", problem));
        }
        task.webhooks.push(Webhook::new(
            config.clone(),
            dialect,
            self.webhook_sender.clone(),
        ));
        Ok(config)
    }

    pub(super) fn get_config(&self, request: &Request) -> Result<Value, Error> {
        let id = request.text("/id");
        let mut store = self.store();
        let task = store.find(request.caller, request.text("/taskId"))?;
        let found = task.webhooks.iter().find(|each| each.config["id"] == id);
        found.map(|each| each.config.clone()).ok_or_else(|| {
            let why = format!("the task has no push notification config {id}");
            Error::new(ErrorKind::TaskNotFound, why)
        })
    }

    pub(super) fn list_configs(&self, request: &Request) -> Result<Value, Error> {
        let page_size = request.count("/pageSize")?.unwrap_or(MAX_WEBHOOKS);
        let cursor = read_token(request.text("/pageToken"))?.unwrap_or(0);
        let mut store = self.store();
        let task = store.find(request.caller, request.text("/taskId"))?;
        let mut rest = task.webhooks.iter().filter(|each| each.serial > cursor);
        let page: Vec<_> = rest.by_ref().take(page_size).collect();
        let next_page_token = rest.next().and(page.last()).map(|last| token(last.serial));
        Ok(json!({
            "configs": page.iter().map(|each| &each.config).collect::<Vec<_>>(),
            "nextPageToken": next_page_token.unwrap_or_default(),
        }))
    }

    pub(super) fn delete_config(&self, request: &Request) -> Result<Value, Error> {
        let mut store = self.store();
        let task = store.find(request.caller, request.text("/taskId"))?;
        task.webhooks
            .retain(|each| each.config["id"] != request.text("/id"));
        Ok(json!({}))
    }
}
