//! Counts the run's messages, and keeps them within `--max-messages`. Every send asks here first.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// Why the user's limits keep a trial from its verdict. The run tells these from a lost test.
pub const NO_WRITES: &str = "it needs a message sent or a change made; run without --read-only";
pub const NO_MESSAGES_LEFT: &str = "it needs more messages than --max-messages leaves for it";
pub const NO_MESSAGES_TO_PROBE: &str = "it needs a task that is still working, and under --max-messages the kit does not look for one in an agent that is this quick";

/// Whether one of the user's limits is among the causes that this reason gives.
pub fn names_a_limit(reason: &str) -> bool {
    let limits = [NO_WRITES, NO_MESSAGES_LEFT, NO_MESSAGES_TO_PROBE];
    limits.iter().any(|limit| reason.contains(limit))
}

pub struct Budget {
    most: Option<usize>,
    sent: AtomicUsize,
    is_tight: AtomicBool,
}

impl Budget {
    pub fn new(most: Option<usize>) -> Self {
        Self {
            most,
            sent: AtomicUsize::new(0),
            is_tight: AtomicBool::new(false),
        }
    }

    /// Takes one message. False if none is left.
    pub fn spend(&self) -> bool {
        let one_more = |sent| self.most.is_none_or(|most| sent < most).then_some(sent + 1);
        self.sent.fetch_update(Relaxed, Relaxed, one_more).is_ok()
    }

    pub fn sent(&self) -> usize {
        self.sent.load(Relaxed)
    }

    pub fn left(&self) -> usize {
        self.most.map_or(usize::MAX, |most| most - self.sent())
    }

    /// Takes note of how many messages the run is expected to need.
    pub fn expect(&self, messages: usize) {
        // Twice as many leave room for controls and retries.
        self.is_tight.store(self.left() / 2 < messages, Relaxed);
    }

    /// Whether it may not be enough for every trial.
    pub fn is_tight(&self) -> bool {
        self.is_tight.load(Relaxed)
    }
}
