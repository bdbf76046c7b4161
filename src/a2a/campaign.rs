//! What all trials of one run share.

use std::{
    sync::{Arc, atomic::AtomicUsize},
    time::Duration,
};

use serde_json::Value;
use tokio::sync::OnceCell;

use super::{
    Settings, card::Target, given::Prompts, interface::Interface, watch, webhook::Receiver,
};
use crate::engine::{Halt, stop::Stop};

pub struct Campaign {
    pub settings: Settings,
    pub target: Target,
    /// The card with its spelling mended, as scenarios read it.
    pub card: Value,
    pub interfaces: Vec<Arc<Interface>>,
    pub prompts: Prompts,
    pub stop: Stop,
    pub messages_sent: AtomicUsize,
    /// Started by the first trial that needs it.
    pub receiver: OnceCell<Result<Receiver, Halt>>,
}

impl Campaign {
    pub fn new(
        settings: Settings,
        target: Target,
        interfaces: Vec<Arc<Interface>>,
        prompts: Prompts,
        stop: Stop,
    ) -> Self {
        let mut card = target.card.clone();
        watch::inspect_card(&mut card);
        Self {
            settings,
            target,
            card,
            interfaces,
            prompts,
            stop,
            messages_sent: AtomicUsize::new(0),
            receiver: OnceCell::new(),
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
