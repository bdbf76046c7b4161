//! Waits for webhook deliveries, and judges them.

use std::time::Duration;

use serde_json::Value;

use super::{Run, shown_by};
use crate::{
    a2a::{
        fixtures::Delivery,
        model::view,
        scenario::{model::WebhookExpectation, path::Place},
    },
    engine::{Halt, header},
};

/// As in ACTS.
const DEFAULT_WAIT: Duration = Duration::from_secs(10);
const TOKEN_HEADER: &str = "X-A2A-Notification-Token";

impl Run<'_> {
    pub(super) async fn expect_deliveries(&self, wanted: &WebhookExpectation) -> Result<(), Halt> {
        let webhook = self
            .webhook
            .as_ref()
            .ok_or_else(|| Halt::KitError("the test has no webhook".to_owned()))?;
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
        let wait = wanted.timeout.unwrap_or(DEFAULT_WAIT);
        webhook.wait(wait, settled).await;

        let deliveries = webhook.deliveries();
        if deliveries.is_empty() && wanted.events.min_count > Some(0) {
            // An agent may refuse to call private addresses, and need not say so (§13.2).
            let seconds = wait.as_secs_f64();
            return Err(Halt::NotTestable(format!(
                "the agent did not call {} within {seconds} s; if it cannot or will not reach that address, pass --webhook-host",
                webhook.url()
            )));
        }
        judge(&deliveries)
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
        let Some(token) = &wanted.token else {
            return Ok(());
        };
        deliveries.iter().try_for_each(|Delivery { exchange, .. }| {
            let sent = header(&exchange.request.headers, TOKEN_HEADER).map(Value::from);
            let place = Place::new(format!("header {TOKEN_HEADER}"), sent.as_ref());
            token
                .check(&place, &self.values)
                .map_err(|halt| shown_by(halt, Some(exchange)))
        })
    }
}

fn about<'a>(task: Option<&'a str>, all: &'a [Delivery]) -> impl Iterator<Item = &'a Delivery> {
    all.iter().filter(move |delivery| {
        task.is_none_or(|task| view::event_task_id(&delivery.payload) == task)
    })
}
