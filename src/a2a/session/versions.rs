//! Which version a session speaks, and its findings in that version's words. Checks work in the
//! common form, and whatever leaves a session passes through here.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use serde_json::{Value, json};

use super::{Again, Interface, Session, one_task_page, unknown_task};
use crate::{
    a2a::{
        binding::{AgentError, Call, Record},
        model::{Binding, Dialect, Operation},
    },
    engine::{Failure, Halt, Outcome, lock},
};

/// An interface answers in another version than the card says.
pub struct WrongVersion {
    pub counts_against: &'static Dialect,
    pub spoken: &'static Dialect,
    /// None if the card names no version, which is a fault of its structure.
    pub failure: Option<Failure>,
}

impl Session {
    pub fn dialect(&self) -> &'static Dialect {
        match &self.interface {
            Some(interface) => interface.client.dialect(),
            None => Dialect::of_label(&self.spec.transport),
        }
    }

    /// The trial's requirement, as scenarios and watchers name it.
    pub fn key(&self) -> &str {
        Dialect::of_label(&self.spec.transport).key(&self.spec.requirement)
    }

    /// This session on a working interface of another version, of the same binding if there is one.
    pub fn in_other_version(&self) -> Result<Option<Self>, Halt> {
        let own = &self.interface()?.client;
        lock(&self.evidence).compares_interfaces = true;
        let others = self.context.interfaces.iter().filter(|other| {
            other.client.dialect() != own.dialect()
                && other.client.tenant() == own.tenant()
                && other.trouble.is_none()
        });
        let nearest = others.min_by_key(|other| other.client.binding() != own.binding());
        Ok(nearest.map(|other| self.moved_to(other)))
    }

    /// The reads that need no task, the one that can succeed first.
    pub fn plain_reads(&self) -> impl DoubleEndedIterator<Item = Call> + use<> {
        let (dialect, calls) = (self.dialect(), [one_task_page(), unknown_task()]);
        calls.into_iter().filter(|call| dialect.has(call.operation))
    }

    /// Sets the attempt back if the agent has just refused to wait, where its version lets it.
    pub(super) fn require_waiting_taken(&self, record: &Record) -> Result<(), Halt> {
        let is_about_waiting =
            |error: &AgentError| error.message.to_lowercase().contains("blocking");
        if self.dialect().rules.may_refuse_to_wait.is_empty()
            || record.operation != Some(Operation::SendMessage)
            || record.params["configuration"]["returnImmediately"] == true
            || record.is_system_error()
            || !record.error.as_ref().is_some_and(is_about_waiting)
        {
            return Ok(());
        }
        self.interface()?.refuses_to_wait.store(true, Relaxed);
        Err(self.set_back("the agent refuses a blocking send", Again::AtOnce))
    }

    /// For an agent that has refused to wait, makes this a send that returns at once.
    pub(super) fn send_without_waiting(&self, call: &mut Call) -> Result<(), Halt> {
        if call.operation != Operation::SendMessage
            || !self.interface()?.refuses_to_wait.load(Relaxed)
        {
            return Ok(());
        }
        if self
            .dialect()
            .rules
            .may_refuse_to_wait
            .contains(&self.key())
        {
            let reason = "the agent refuses a blocking send, as it may";
            return Err(Halt::NotApplicable(reason.into()));
        }
        if let Some(members) = call.params.as_object_mut()
            && let Value::Object(settings) = members.entry("configuration").or_insert(json!({}))
        {
            settings.insert("returnImmediately".into(), true.into());
        }
        Ok(())
    }

    pub(super) fn moved_to(&self, interface: &Arc<Interface>) -> Self {
        Self {
            interface: Some(Arc::clone(interface)),
            ..self.clone()
        }
    }

    /// The card is written as JSON-RPC writes its objects.
    pub(super) fn wording(&self) -> Binding {
        let interface = self.interface.as_ref();
        interface.map_or(Binding::JsonRpc, |it| it.client.binding())
    }

    /// Rewords the reason of an outcome that has one.
    pub fn reworded(&self, mut outcome: Outcome) -> Outcome {
        if let Outcome::NotTestable(reason) | Outcome::NotApplicable(reason) = &mut outcome {
            *reason = self.dialect().reword(self.wording(), reason);
        }
        outcome
    }
}
