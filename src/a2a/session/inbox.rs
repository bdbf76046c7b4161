//! Records the calls that the agent makes to the kit for one session. The webhook receiver holds it.

use std::sync::{Arc, Mutex, Weak};

use super::{Evidence, Fact, Interface, Journal, Session};
use crate::{
    a2a::{binding::Client, judge::Findings},
    engine::{Exchange, Halt, TrialSpec, lock},
};

/// It outlives its session, since a webhook call that comes late is still judged.
pub struct Inbox {
    interface: Arc<Interface>,
    spec: Arc<TrialSpec>,
    evidence: Weak<Mutex<Evidence>>,
    journal: Journal,
}

impl Inbox {
    pub fn of(session: &Session) -> Result<Self, Halt> {
        Ok(Self {
            interface: Arc::clone(session.interface()?),
            spec: Arc::clone(&session.spec),
            evidence: Arc::downgrade(&session.evidence),
            journal: session.journal.clone(),
        })
    }

    pub fn client(&self) -> &Client {
        &self.interface.client
    }

    pub fn receive(&self, exchange: &Arc<Exchange>, mut findings: Findings) {
        findings.keep_to(self.client().dialect());
        findings.attach(exchange, &self.spec.name);
        self.journal
            .add(self.interface.label(), Fact::Watched(findings));
        if let Some(evidence) = self.evidence.upgrade() {
            lock(&evidence).exchanges.push(Arc::clone(exchange));
        }
    }
}
