//! Bounds how much of an answer `response` and the bindings take, as docs/limits.md tells users.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use super::NetError;

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

/// One body or stream, after decompression. Twice what gRPC clients take by default.
pub const ANSWER_BYTES: usize = 8 * MIB;
/// JSON values or protobuf fields in one answer, each of which is far larger once parsed.
pub const ANSWER_VALUES: usize = 100_000;
/// Room for a long answer that is streamed a word at a time.
pub const STREAM_EVENTS: usize = 5_000;
/// The depth that protobuf libraries stop at.
pub const NESTING: usize = 100;
pub const REDIRECTS: usize = 5;

/// The memory that one parsed value takes, on average.
const VALUE_COST: usize = 300;
/// What any answer may hold, whatever the others do.
const OWN_SHARE: usize = 128 * KIB;
/// What all answers in flight may hold beyond their own shares. One at either limit fits.
const SHARED: usize = 32 * MIB;

/// The memory that the answers in flight share, so that many endless ones cost no more than one.
#[derive(Clone, Default)]
pub struct Budget(Arc<AtomicUsize>);

impl Budget {
    pub fn allowance(&self) -> Allowance {
        Allowance {
            budget: self.clone(),
            bytes: 0,
            values: 0,
            borrowed: 0,
        }
    }
}

/// What one answer has used. Dropping it gives that back.
pub struct Allowance {
    budget: Budget,
    bytes: usize,
    values: usize,
    borrowed: usize,
}

impl Allowance {
    pub fn add_bytes(&mut self, count: usize) -> Result<(), NetError> {
        self.bytes = self.bytes.saturating_add(count);
        if self.bytes > ANSWER_BYTES {
            return Err(too_large());
        }
        self.borrow()
    }

    pub fn add_values(&mut self, count: usize) -> Result<(), NetError> {
        self.values = self.values.saturating_add(count);
        if self.values > ANSWER_VALUES {
            return Err(NetError::limit(format!(
                "the answer is too large: it holds more than the kit's limit of {ANSWER_VALUES} values"
            )));
        }
        self.borrow()
    }

    fn borrow(&mut self) -> Result<(), NetError> {
        let needed = (self.bytes + self.values * VALUE_COST).saturating_sub(OWN_SHARE);
        let more = needed - self.borrowed;
        self.borrowed = needed;
        if more > 0 && self.budget.0.fetch_add(more, Ordering::Relaxed) + more > SHARED {
            return Err(NetError::limit(format!(
                "the answer is too large: it took the answers in flight past the kit's limit of \
                 {} MiB for all together; if they are meant to be this large, lower --jobs",
                SHARED / MIB
            )));
        }
        Ok(())
    }
}

impl Drop for Allowance {
    fn drop(&mut self) {
        self.budget.0.fetch_sub(self.borrowed, Ordering::Relaxed);
    }
}

pub fn too_large() -> NetError {
    NetError::limit(format!(
        "the answer is too large: it passed the kit's limit of {} MiB",
        ANSWER_BYTES / MIB
    ))
}

pub fn too_deep() -> NetError {
    NetError::limit(format!(
        "the answer is nested deeper than the kit's limit of {NESTING} levels"
    ))
}

pub fn too_many_events() -> NetError {
    NetError::limit(format!(
        "the stream did not end within the kit's limit of {STREAM_EVENTS} events"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_answer_may_reach_either_limit_and_no_more() {
        let mut allowance = Budget::default().allowance();
        assert_eq!(allowance.add_bytes(ANSWER_BYTES), Ok(()));
        assert_eq!(allowance.add_bytes(1), Err(too_large()));
        let mut allowance = Budget::default().allowance();
        assert_eq!(allowance.add_values(ANSWER_VALUES), Ok(()));
        assert!(allowance.add_values(1).is_err());
    }

    #[test]
    fn large_answers_share_a_budget_that_small_ones_never_need() {
        let budget = Budget::default();
        let mut large: Vec<_> = (0..5).map(|_| budget.allowance()).collect();
        let taken: Vec<_> = large
            .iter_mut()
            .map(|each| each.add_bytes(ANSWER_BYTES).is_ok())
            .collect();
        assert_eq!(taken, [true, true, true, true, false]);
        assert_eq!(budget.allowance().add_bytes(OWN_SHARE), Ok(()));
        drop(large);
        assert_eq!(budget.allowance().add_bytes(ANSWER_BYTES), Ok(()));
    }
}
