//! Keeps a session's calls as the lead-up to its failures, and a long answer uncut until it is
//! known whether, and where, it fails. A session calls it for each answer and each failure.

use std::{
    borrow::Cow,
    sync::{Arc, atomic::Ordering::Relaxed},
};

use super::Session;
use crate::{
    a2a::{
        binding::{Ending, Record},
        model::{Operation, state, view::state_of},
    },
    engine::{Exchange, Failure, Replay, cut, history::Call, lock, place::Place},
};

/// A session holds its latest long answer uncut, and those before it up to this many bytes.
const UNCUT_BYTES: usize = 4 * 1024 * 1024;
/// A history outlives its session, so past this many bytes it takes answers only as they were cut.
const HISTORY_BYTES: usize = 1024 * 1024;

impl Session {
    pub(super) fn remember(&self, record: &mut Record) {
        let uncut = record.uncut.take().map(Arc::<Exchange>::from);
        let is_progress = record.operation == Some(Operation::GetTask)
            && (record.payloads.iter()).any(|task| state_of(task) != state::SUBMITTED);
        let streams = record.streamed || record.operation.is_some_and(Operation::streams);
        let mut calls = self.history.calls();
        // The IDs and tokens that later calls use may stand at the very end of an answer.
        let affordable = uncut.as_ref().filter(|uncut| {
            let held = calls.iter().map(|call| cut::size(&call.exchange));
            held.sum::<usize>() + cut::size(uncut) <= HISTORY_BYTES
        });
        calls.push(Call {
            exchange: Arc::clone(affordable.unwrap_or(&record.exchange)),
            writes: record.operation.is_none_or(Operation::writes),
            streams,
            hung_up: matches!(record.ending, Ending::HungUp | Ending::LeftOpen),
            borrowed: false,
            awaited: (is_progress || streams).then_some("status.state"),
        });
        drop(calls);
        if let Some(uncut) = uncut {
            let mut held = lock(&self.uncut);
            while held.iter().map(|it| cut::size(it)).sum::<usize>() > UNCUT_BYTES {
                held.remove(0);
            }
            held.push(uncut);
        }
    }

    pub fn note_timed_calls(&self) {
        self.is_timed.store(true, Relaxed);
    }

    /// Gives a failure that is to be reported its version's words, its lead-up, and the right part of its answer.
    pub(super) fn attach_evidence(&self, failure: &mut Failure) {
        self.dialect().reword_failure(self.wording(), failure);
        if self.is_timed.load(Relaxed) {
            failure.replay = Replay::Impossible("it takes finer timing than a script has");
        }
        failure.history.get_or_insert_with(|| {
            let mut history = self.history.clone();
            history.later_calls_count = failure.seen_in.is_none();
            history
        });
        let Some(shown) = &failure.exchange else {
            return;
        };
        let held = lock(&self.uncut).clone();
        let Some(uncut) = held.into_iter().find(|it| it.is_same_call(shown)) else {
            return;
        };
        failure.exchange = Some(Arc::clone(&uncut));
        if cut::size(&uncut) > cut::WHOLE {
            // First, since a secret that is cut in two may no longer be recognised.
            let mut clean = Exchange::clone(&uncut);
            self.target().net.redactor().exchange(&mut clean);
            let kept = cut::around(&clean, Place::of(failure).as_ref());
            failure.exchange = Some(Arc::new(Cow::into_owned(kept)));
        }
    }
}
