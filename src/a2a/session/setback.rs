//! Ends an attempt for something that is not the agent's doing, such as a lost call, and says when
//! to make another. A session's streams and calls note these, and the run acts on them.

use std::{collections::HashMap, sync::Mutex};

use super::{Session, budget::NO_MESSAGES_LEFT};
use crate::{
    a2a::{
        binding::{Call, Record},
        judge::inconclusive,
        model::Operation,
    },
    engine::{Failure, Halt, lock},
    net::{Identity, NetErrorKind},
};

/// After so many losses of the same call, the next attempt waits for a quieter round.
const LOSSES_IN_A_ROUND: u8 = 3;
/// So many drops of the same call are no chance, even where one call in ten is lost.
const DROPS_THAT_FAIL: u8 = 6;

/// Once an attempt has one, it makes no more calls, and only a failure that it has seen stands.
/// So a check that goes on after a halt cannot pass, or find a rule not applicable, for want of it.
#[derive(Clone)]
pub struct Setback {
    pub reason: String,
    pub again: Again,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Again {
    AtOnce,
    /// In the next round, when fewer trials run.
    Later,
    /// The same, but it keeps happening on one call. If it lasts, the run has no verdict.
    LaterOrNoVerdict,
    /// The same, when it is this trial's turn to spend messages.
    WithMessages,
}

impl Setback {
    pub fn halt(&self) -> Halt {
        Halt::Inconclusive(self.reason.clone())
    }
}

tokio::task_local! {
    /// The name of the shared work that is making calls, whichever trial does it, and how many
    /// calls that trial had made before.
    pub(super) static SHARED_WORK: (&'static str, usize);
}

/// For each trial and each piece of shared work: the call that it last lost, and how often in a row.
#[derive(Default)]
pub struct LostCalls(Mutex<HashMap<String, (String, u8)>>);

impl LostCalls {
    fn add(&self, work: &str, call: String) -> u8 {
        let mut all = lock(&self.0);
        let last = all.entry(work.to_owned()).or_default();
        let times = if last.0 == call {
            last.1.saturating_add(1)
        } else {
            1
        };
        *last = (call, times);
        times
    }
}

impl Session {
    /// The first one stands.
    pub fn set_back(&self, reason: impl Into<String>, again: Again) -> Halt {
        let mut evidence = lock(&self.evidence);
        let reason = reason.into();
        let setback = evidence.setback.get_or_insert(Setback { reason, again });
        setback.halt()
    }

    pub(super) fn setback(&self) -> Option<Setback> {
        lock(&self.evidence).setback.clone()
    }

    pub(super) fn require_no_setback(&self) -> Result<(), Halt> {
        self.setback().map_or(Ok(()), |setback| Err(setback.halt()))
    }

    /// Notes a call that was lost, or that the kit broke off. True if the connection has now been
    /// dropped on this very call too often for chance.
    pub(super) fn note_if_lost(&self, record: &Record, identity: Identity) -> bool {
        let is_void = || inconclusive::of(record, identity, self.target()).is_some();
        let (Some(error), Some(interface)) = (record.broken_by(), &self.interface) else {
            return false;
        };
        if error.kind == NetErrorKind::AgentFull {
            self.set_back(&error.message, Again::Later);
        }
        if !error.is_lost() || !is_void() || self.setback().is_some() {
            return false;
        }
        let label = &record.exchange.label;
        let (work, first_call) = SHARED_WORK
            .try_with(|it| *it)
            .unwrap_or((&self.spec.name, 0));
        let times = (interface.lost_calls).add(work, self.which_call(record, first_call));
        let status = record.exchange.response.as_ref().map(|it| it.status);
        let is_suspect = match error.kind {
            // A gateway may hang up on a caller that it does not know.
            NetErrorKind::Broken => identity == Identity::Primary,
            // A server that is full turns away the call beside a stream, as unavailable.
            _ => self.open_streams() == 0 || !matches!(status, Some(200 | 503)),
        };
        let again = match times {
            _ if times % LOSSES_IN_A_ROUND != 0 => Again::AtOnce,
            _ if is_suspect => Again::LaterOrNoVerdict,
            _ => Again::Later,
        };
        self.set_back(
            format!("{label} was lost each time that it was tried: {error}"),
            again,
        );
        is_suspect
            && error.kind == NetErrorKind::Broken
            && times >= DROPS_THAT_FAIL
            && self.is_retry()
    }

    /// A name for the latest call that is the same in every attempt. Reads are not numbered, since
    /// polling makes more or fewer of them.
    fn which_call(&self, record: &Record, first_call: usize) -> String {
        let label = &record.exchange.label;
        let calls = self.history.calls();
        let own = calls.iter().skip(first_call).filter(|call| !call.borrowed);
        let count = own.filter(|call| call.exchange.label == *label).count();
        match record.operation.is_none_or(Operation::writes) {
            true => format!("{label} {count}"),
            false => label.clone(),
        }
    }

    /// A read that only helps to understand an answer. The watchers do not see it.
    pub(super) async fn read_unjudged(&self, call: Call) -> Result<Record, Halt> {
        let mut record = self.client()?.call(&call).await;
        record.normalize();
        match record.broken_by() {
            Some(error) if error.is_lost() => Err(self.set_back(&error.message, Again::Later)),
            // Without its answer, what it was to explain stays in doubt.
            Some(error) => Err(Halt::Inconclusive(error.to_string())),
            None => Ok(record),
        }
    }

    /// Whether the kit has had to hang up on streams for the agent to answer anything else.
    pub(super) fn has_filled_the_agent(&self) -> bool {
        self.open_streams() > 0 && self.context.capacity.note().is_some()
    }

    pub(super) fn lacks_messages(&self) -> Halt {
        self.set_back(NO_MESSAGES_LEFT, Again::WithMessages)
    }

    /// The agent lives, and drops this very call every time.
    pub(super) fn fail_for_drop(&self, record: &Record) -> Halt {
        lock(&self.evidence).setback = None;
        let got = format!(
            "{}, on each of {DROPS_THAT_FAIL} tries",
            record.describe_end()
        );
        let expected = format!(
            "a whole answer to {}: a result or an error",
            record.operation.map_or("the request", Operation::name)
        );
        let mut failure = Failure::new("connection", expected, got);
        failure.note = record.streamed.then(|| {
            "Servers do this when a handler throws after the stream has begun; the agent's log may show it.".into()
        });
        failure.shown_by(&record.exchange).into()
    }
}
