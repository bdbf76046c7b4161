//! Which version a session speaks, and its findings in that version's words. Checks work in the
//! common form, and whatever leaves a session passes through here.

use std::sync::Arc;

use super::{Interface, Session, one_task_page, unknown_task};
use crate::{
    a2a::{
        binding::Call,
        model::{Binding, Dialect},
    },
    engine::{Failure, Halt, Outcome},
    net::lock,
};

/// An interface answers in another version than the card says.
pub struct WrongVersion {
    pub counts_against: &'static Dialect,
    pub spoken: &'static Dialect,
    pub failure: Failure,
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
