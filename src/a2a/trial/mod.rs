//! A scenario's hold on one interface: it makes the calls, keeps the evidence, feeds the watchers,
//! and sees to it that one cause gives one failure.

mod blame;
mod calls;
mod excuses;
mod stream;

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use serde_json::Value;
pub use stream::Stream;

use super::{
    binding::{Client, Ending, Record},
    campaign::Campaign,
    card::Target,
    interface::{Interface, Trouble},
    model::Binding,
    watch::{Breach, Findings},
    webhook::Webhook,
};
use crate::engine::{Exchange, Halt, Outcome, TrialOutput, TrialSpec};
use crate::net::lock;

#[derive(Default)]
struct Log {
    exchanges: Vec<Arc<Exchange>>,
    breaches: Vec<Breach>,
    notes: Vec<String>,
    webhooks: Vec<Webhook>,
    /// Tasks that were still running when the trial got them.
    running: Vec<String>,
}

pub struct Trial {
    campaign: Arc<Campaign>,
    /// None for a trial of the card.
    interface: Option<Arc<Interface>>,
    spec: Arc<TrialSpec>,
    log: Arc<Mutex<Log>>,
}

impl Trial {
    pub fn new(
        campaign: Arc<Campaign>,
        interface: Option<Arc<Interface>>,
        spec: TrialSpec,
    ) -> Self {
        Self {
            campaign,
            interface,
            spec: Arc::new(spec),
            log: Arc::default(),
        }
    }

    pub fn campaign(&self) -> &Arc<Campaign> {
        &self.campaign
    }

    pub fn spec(&self) -> &TrialSpec {
        &self.spec
    }

    pub fn target(&self) -> &Target {
        &self.campaign.target
    }

    pub fn card(&self) -> &Value {
        &self.campaign.card
    }

    pub fn timeout(&self) -> Duration {
        self.campaign.timeout()
    }

    /// The interface, whatever its state.
    pub fn declared_interface(&self) -> Result<&Arc<Interface>, Halt> {
        let none =
            || Halt::KitError("a scenario of the card (x-card) cannot call an operation".into());
        self.interface.as_ref().ok_or_else(none)
    }

    /// The interface, if it can be tested.
    pub fn interface(&self) -> Result<&Arc<Interface>, Halt> {
        let interface = self.declared_interface()?;
        match &interface.trouble {
            None => Ok(interface),
            Some(Trouble::Misdeclared(failure)) => Err(self.blocked("CARD-PROTO-002", failure)),
            Some(Trouble::Unusable(cause)) => Err(Halt::NotTestable(format!(
                "the interface is unusable: {cause}"
            ))),
            Some(Trouble::Locked(_)) => Err(self.lacks_credentials()),
        }
    }

    pub fn client(&self) -> Result<&Client, Halt> {
        Ok(&self.interface()?.client)
    }

    /// This trial on each other working interface of the same tenant.
    pub fn elsewhere(&self) -> Result<Vec<Self>, Halt> {
        let own = self.interface()?;
        let others = self.campaign.interfaces.iter().filter(|other| {
            other.client.binding() != own.client.binding()
                && other.client.tenant() == own.client.tenant()
                && other.trouble.is_none()
        });
        let moved = |other: &Arc<Interface>| Self {
            campaign: Arc::clone(&self.campaign),
            interface: Some(Arc::clone(other)),
            spec: Arc::clone(&self.spec),
            log: Arc::clone(&self.log),
        };
        Ok(others.map(moved).collect())
    }

    /// The fetch of the card, as if it were an operation.
    pub fn card_record(&self) -> Arc<Record> {
        let exchange = Arc::clone(&self.target().card_exchange);
        self.keep(&exchange);
        Arc::new(Record {
            binding: Binding::HttpJson,
            operation: None,
            params: Value::Null,
            request_id: None,
            payloads: vec![self.card().clone()],
            envelopes: Vec::new(),
            error: None,
            flaws: Vec::new(),
            streamed: false,
            ending: Ending::Closed,
            exchange,
        })
    }

    /// Adds an exchange to the evidence.
    pub fn keep(&self, exchange: &Arc<Exchange>) {
        let exchanges = &mut lock(&self.log).exchanges;
        if !exchanges.iter().any(|kept| Arc::ptr_eq(kept, exchange)) {
            exchanges.push(Arc::clone(exchange));
        }
    }

    pub fn note(&self, note: impl Into<String>) {
        lock(&self.log).notes.push(note.into());
    }

    pub fn listen_to(&self, webhook: &Webhook) {
        lock(&self.log).webhooks.push(webhook.clone());
    }

    /// Notes a task that may finish by itself, and that should not outlive the trial.
    pub fn holds_running(&self, task_id: &str) {
        lock(&self.log).running.push(task_id.to_owned());
    }

    fn post(&self, mut findings: Findings, exchange: &Arc<Exchange>) {
        findings.attach(exchange, &self.spec.name);
        if let Some(interface) = &self.interface {
            lock(&interface.board).post(&findings);
        }
        lock(&self.log).breaches.extend(findings.breaches);
    }

    /// Turns the way that the scenario ended into the trial's outcome.
    pub async fn conclude(self, result: Result<(), Halt>) -> TrialOutput {
        let result = match result {
            Err(Halt::Fail(failure)) => {
                Err(self.explained(&failure).unwrap_or(Halt::Fail(failure)))
            }
            other => other,
        };
        let running = std::mem::take(&mut lock(&self.log).running);
        if let Some(interface) = &self.interface {
            // A task held at work can occupy one of the agent's few threads.
            super::cleanup::close(interface, &running).await;
        }
        let mut log = std::mem::take(&mut *lock(&self.log));
        let own = log
            .breaches
            .into_iter()
            .find(|breach| breach.requirement == self.spec.requirement);
        let outcome = match (own, result) {
            (_, Err(Halt::Fail(failure))) => Outcome::Fail(vec![*failure]),
            (Some(breach), _) => Outcome::Fail(vec![crate::engine::Failure {
                seen_in: None,
                ..breach.failure
            }]),
            (None, result) => result.into(),
        };
        for webhook in &log.webhooks {
            log.exchanges.extend(
                webhook
                    .deliveries()
                    .into_iter()
                    .map(|delivery| delivery.exchange),
            );
        }
        TrialOutput {
            outcome,
            exchanges: log.exchanges,
            notes: log.notes,
        }
    }
}
