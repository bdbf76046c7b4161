//! Runs `expect_webhook`: waits for deliveries, and judges them. Used by the executor.

use std::time::Duration;

use serde_json::Value;

use super::{Executor, shown_by};
use crate::{
    a2a::{fixtures::Delivery, model::view, scenario::model::WebhookExpectation},
    engine::Halt,
};

/// As in ACTS.
const DEFAULT_WAIT: Duration = Duration::from_secs(10);

/// An agent may decline to call a private address, and need not say so (§13.2). So silence is a
/// failure only beside a call that did come.
pub(super) fn never_called() -> Halt {
    Halt::NotTestable("the agent did not call the kit's webhook, which §13.2 allows for a private or plain-HTTP address; --webhook-host can name another".to_owned())
}

impl Executor<'_> {
    pub(super) async fn expect_deliveries(&self, wanted: &WebhookExpectation) -> Result<(), Halt> {
        let url = match &wanted.url {
            Some(url) => url.text(&self.values)?,
            None => self
                .values
                .get("webhookUrl")?
                .as_str()
                .unwrap_or_default()
                .to_owned(),
        };
        let webhook = self.webhooks.values().find(|webhook| webhook.url() == url);
        let webhook = webhook
            .ok_or_else(|| Halt::KitError(format!("{url} is not a webhook of this test")))?;
        if wanted.task_ended || wanted.events.min_count > Some(0) {
            webhook.require_reachable()?;
        }
        let task = wanted
            .task_id
            .as_ref()
            .map(|id| id.text(&self.values))
            .transpose()?;
        let judge = |all: &[Delivery]| self.judge_deliveries(wanted, task.as_deref(), all);

        // Only the whole wait can show that no more than so many come.
        let most = wanted.events.max_count;
        let settled = |all: &[Delivery]| match most {
            Some(most) => about(task.as_deref(), all).count() > most,
            None => judge(all).is_ok(),
        };
        if wanted.task_ended {
            webhook.await_end(self.session).await?;
        } else {
            webhook
                .wait(wanted.timeout.unwrap_or(DEFAULT_WAIT), settled)
                .await;
        }
        // Where nothing came, the call that registered the webhook is the evidence.
        let mut calls = self.evidence.values();
        let registration = calls.find(|exchange| exchange.request.body.contains(&url));
        judge(&webhook.deliveries()).map_err(|halt| shown_by(halt, registration))
    }

    pub(super) fn no_webhook_was_called(&self) -> bool {
        self.webhooks
            .values()
            .all(|webhook| webhook.deliveries().is_empty())
    }

    fn judge_deliveries(
        &self,
        wanted: &WebhookExpectation,
        task: Option<&str>,
        all: &[Delivery],
    ) -> Result<(), Halt> {
        let deliveries: Vec<&Delivery> = about(task, all).collect();
        let payloads: Vec<Value> = deliveries
            .iter()
            .map(|delivery| delivery.payload.clone())
            .collect();
        wanted
            .events
            .check("deliveries", &payloads, &self.values)
            .map_err(|(index, halt)| {
                let delivery = index
                    .and_then(|index| deliveries.get(index).copied())
                    .or(all.last());
                shown_by(halt, delivery.map(|delivery| &delivery.exchange))
            })?;
        deliveries.iter().try_for_each(|Delivery { exchange, .. }| {
            self.judge_headers(&wanted.headers, &exchange.request.headers)
                .map_err(|halt| shown_by(halt, Some(exchange)))
        })
    }
}

fn about<'a>(task: Option<&'a str>, all: &'a [Delivery]) -> impl Iterator<Item = &'a Delivery> {
    all.iter().filter(move |delivery| {
        task.is_none_or(|task| view::event_task_id(&delivery.payload) == task)
    })
}
