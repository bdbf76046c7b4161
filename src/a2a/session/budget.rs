//! Counts the run's messages, and keeps them within `--max-messages`. Every send asks here first.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub struct Budget {
    most: Option<usize>,
    sent: AtomicUsize,
}

impl Budget {
    pub fn new(most: Option<usize>) -> Self {
        let sent = AtomicUsize::new(0);
        Self { most, sent }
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

    pub fn is_limited(&self) -> bool {
        self.most.is_some()
    }
}
