//! What all sessions of one run share: the agent, its interfaces and the user's settings.
//! It holds no findings. Made by `server`.

use std::{
    sync::{Arc, atomic::AtomicUsize},
    time::Duration,
};

use serde_json::Value;

use super::{Interface, Memo, Prompts};
use crate::{
    a2a::{
        Settings,
        card::Target,
        model::{COMMON, spelling},
    },
    engine::stop::Stop,
};

pub struct RunContext {
    pub settings: Settings,
    pub target: Target,
    /// The card normalized, as scenarios read it.
    pub card: Value,
    pub interfaces: Vec<Arc<Interface>>,
    pub prompts: Prompts,
    pub stop: Stop,
    pub messages_sent: AtomicUsize,
    /// What fixtures set up once for the run.
    pub memo: Memo,
}

impl RunContext {
    pub fn new(
        settings: Settings,
        target: Target,
        interfaces: Vec<Arc<Interface>>,
        prompts: Prompts,
        stop: Stop,
    ) -> Self {
        let mut card = target.card.clone();
        spelling::normalize(COMMON, "AgentCard", &mut card);
        Self {
            settings,
            target,
            card,
            interfaces,
            prompts,
            stop,
            messages_sent: AtomicUsize::new(0),
            memo: Memo::default(),
        }
    }

    pub fn timeout(&self) -> Duration {
        self.settings.net.timeout
    }

    /// How long to wait for something that is already due, such as the close of a finished stream.
    /// A sixth of the timeout, so that `--timeout` stretches it too, and 5 seconds by default.
    pub fn grace(&self) -> Duration {
        (self.timeout() / 6)
            .max(Duration::from_secs(2))
            .min(self.timeout())
    }
}
