//! The webhooks that trials register with an agent.

mod receiver;

use std::{sync::Arc, time::Duration};

pub use receiver::Receiver;
use serde_json::{Value, json};
use tokio::sync::watch;
use uuid::Uuid;

use super::{
    binding::{Call, Record},
    given::Given,
    model::{ErrorKind, Operation},
    trial::Trial,
    watch::errors::unrouted,
};
use crate::{
    engine::{Exchange, Halt},
    net,
};

#[derive(Clone, Debug)]
pub struct Delivery {
    pub exchange: Arc<Exchange>,
    /// Mended as watchers do. Null if the body is not JSON.
    pub payload: Value,
}

/// Whether the agent can call the kit.
#[derive(Clone, Debug)]
pub enum Reach {
    Direct,
    /// It cannot, for this reason, so it is given an address that leads nowhere.
    Nowhere(String),
}

#[derive(Clone)]
pub struct Webhook {
    url: String,
    reach: Reach,
    deliveries: watch::Receiver<Vec<Delivery>>,
}

impl Webhook {
    pub fn url(&self) -> String {
        self.url.clone()
    }

    pub fn require_reachable(&self) -> Result<(), Halt> {
        match &self.reach {
            Reach::Direct => Ok(()),
            Reach::Nowhere(reason) => Err(Halt::NotTestable(reason.clone())),
        }
    }

    pub fn deliveries(&self) -> Vec<Delivery> {
        self.deliveries.borrow().clone()
    }

    /// False if the deliveries are still not enough when the time is up.
    pub async fn wait(&self, patience: Duration, enough: impl Fn(&[Delivery]) -> bool) -> bool {
        let mut deliveries = self.deliveries.clone();
        let arrived = tokio::time::timeout(patience, deliveries.wait_for(|all| enough(all))).await;
        arrived.is_ok_and(|seen| seen.is_ok())
    }
}

/// An agent may refuse a private or plain-HTTP address (§13.2), with any error that blames the request.
pub fn refuses_address(record: &Record) -> bool {
    let other_causes = [
        ErrorKind::PushNotificationNotSupported,
        ErrorKind::TaskNotFound,
    ];
    let named = record.error.as_ref().and_then(|error| error.kind);
    record.error.is_some()
        && !record.is_system_error()
        && unrouted(record).is_none()
        && !named.is_some_and(|kind| other_causes.contains(&kind))
}

pub const REFUSED: &str = "the agent refuses the kit's webhook address, as §13.2 allows; --webhook-host can name one that it accepts";

impl Trial {
    /// A new webhook, at an address that the agent accepts.
    pub async fn webhook(&self) -> Result<Webhook, Halt> {
        let probe = || self.for_all_trials(self.probe_reach());
        let reach = self
            .interface()?
            .abilities
            .webhook
            .get_or_init(probe)
            .await
            .clone()?;
        let webhook = self.webhook_with(reach).await?;
        self.listen_to(&webhook);
        Ok(webhook)
    }

    async fn webhook_with(&self, reach: Reach) -> Result<Webhook, Halt> {
        let (url, deliveries) = match reach {
            Reach::Direct => {
                let campaign = self.campaign();
                let start = || Receiver::start(campaign.settings.webhook_host.as_deref());
                let receiver = campaign
                    .receiver
                    .get_or_init(start)
                    .await
                    .as_ref()
                    .map_err(Clone::clone)?;
                receiver.register(self.interface()?, &self.spec().name)
            }
            // `.invalid` never resolves (RFC 2606), so nobody gets calls that they did not ask for.
            Reach::Nowhere(_) => (
                format!("https://webhook.invalid/{}", Uuid::new_v4()),
                watch::channel(Vec::new()).1,
            ),
        };
        Ok(Webhook {
            url,
            reach,
            deliveries,
        })
    }

    async fn probe_reach(&self) -> Result<Reach, Halt> {
        if self.campaign().settings.webhook_host.is_none()
            && !net::is_loopback(&self.target().card_url)
        {
            return Ok(Reach::Nowhere("the agent is on another host; give --webhook-host, a name by which it reaches this one".into()));
        }
        if !self.target().declares("pushNotifications") {
            return Ok(Reach::Direct);
        }
        // Without a live task the address can only be tried in a send, which delivery checks do.
        let Ok(task) = self.given(Given::LiveTask, json!({})).await else {
            return Ok(Reach::Direct);
        };
        let mut broken = None;
        for reach in [Reach::Direct, Reach::Nowhere(REFUSED.into())] {
            let url = self.webhook_with(reach.clone()).await?.url;
            let record = self
                .call(Call::new(
                    Operation::CreatePushConfig,
                    json!({ "taskId": task["id"], "url": url }),
                ))
                .await?;
            if record.error.is_none() {
                return Ok(reach);
            }
            broken = broken.or((!refuses_address(&record)).then_some(Reach::Direct));
        }
        // Registering is broken, and not choosy: let the trials show it.
        broken.ok_or_else(|| Halt::NotTestable(REFUSED.into()))
    }
}
