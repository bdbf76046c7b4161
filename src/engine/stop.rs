//! Lets a signal or a dead agent end a run early, with the reason. The runner watches it.

use std::sync::{Arc, OnceLock};

use tokio_util::sync::CancellationToken;

/// A switch that any part may throw and any part may wait for. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Stop {
    reason: Arc<OnceLock<String>>,
    thrown: CancellationToken,
}

impl Stop {
    /// The first reason stands.
    pub fn stop(&self, reason: String) {
        self.reason.get_or_init(|| reason);
        self.thrown.cancel();
    }

    pub fn reason(&self) -> Option<String> {
        self.reason.get().cloned()
    }

    pub async fn stopped(&self) {
        self.thrown.cancelled().await;
    }
}
