//! Gives their values, before the first step, to the variables that the kit supplies.
//! Used by the executor.

use serde_json::{Value, json};

use super::Executor;

use crate::{
    a2a::{
        binding::Call,
        fixtures,
        model::{COMMON, Operation},
        scenario::model::Supplied,
        session::Intent,
    },
    engine::Halt,
    net::Identity,
};

impl Executor<'_> {
    pub(super) async fn supply(&mut self, name: &str, variable: Supplied) -> Result<Value, Halt> {
        Ok(match variable {
            Supplied::SpecVersion => COMMON.version.into(),
            Supplied::BaseUrl => {
                let card = &self.session.target().card_url;
                let prefix = card
                    .path()
                    .split_once("/.well-known/")
                    .map_or("", |(prefix, _)| prefix);
                format!("{}{prefix}", card.origin().ascii_serialization()).into()
            }
            Supplied::WebhookUrl | Supplied::OtherWebhookUrl => {
                if !self.webhooks.contains_key(name) {
                    let webhook = fixtures::webhook(self.session).await?;
                    self.webhooks.insert(name.to_owned(), webhook);
                }
                self.webhooks[name].url().into()
            }
            Supplied::Scripted => fixtures::is_scripted(self.session).await.into(),
            Supplied::OtherUserTaskId => self.task_of_second_caller().await?,
            Supplied::InsufficientAuthToken => {
                let why = "the test needs a token with too few rights; define insufficientAuthToken under `variables`";
                return Err(Halt::NotTestable(why.to_owned()));
            }
        })
    }

    async fn task_of_second_caller(&self) -> Result<Value, Halt> {
        if !self.session.target().has_identity(Identity::Second) {
            let why = "the test needs another caller's task; pass a second caller's credentials, or define otherUserTaskId under `variables`";
            return Err(Halt::NotTestable(why.to_owned()));
        }
        let call = Call {
            identity: Identity::Second,
            ..self
                .session
                .message(Operation::SendMessage, Intent::COMPLETE, json!({}))
        };
        let record = self.session.call(call).await?;
        let reply = self
            .session
            .set_up(&record, self.session.expect_ok(&record))?;
        let no_task =
            || Halt::NotTestable("the agent answered the second caller without a task".to_owned());
        reply.pointer("/task/id").cloned().ok_or_else(no_task)
    }
}
