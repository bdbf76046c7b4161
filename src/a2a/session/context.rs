//! What all sessions of one run share: the agent, its interfaces and the user's settings.
//! It holds no findings. Made by `server`.

use std::{sync::Arc, time::Duration};

use super::{
    Interface, Memo, Prompts, WrongVersion, budget::Budget, capacity::Capacity,
    listing_lag::ListingLag,
};
use crate::{
    a2a::{Settings, card::Target, judge::KnownTask},
    engine::{lock, stop::Stop},
};

pub struct RunContext {
    pub settings: Settings,
    pub target: Target,
    pub interfaces: Vec<Arc<Interface>>,
    pub wrong_versions: Vec<WrongVersion>,
    pub prompts: Prompts,
    pub stop: Stop,
    pub budget: Budget,
    pub capacity: Capacity,
    pub(super) listing_lag: ListingLag,
    /// What fixtures set up once for the run.
    pub memo: Memo,
}

impl RunContext {
    pub fn new(
        settings: Settings,
        target: Target,
        interfaces: Vec<Arc<Interface>>,
        wrong_versions: Vec<WrongVersion>,
        prompts: Prompts,
        stop: Stop,
    ) -> Self {
        Self {
            prompts: prompts.for_card(&target.common_card),
            budget: Budget::new(settings.max_messages),
            capacity: Capacity::default(),
            listing_lag: ListingLag::default(),
            settings,
            target,
            interfaces,
            wrong_versions,
            stop,
            memo: Memo::default(),
        }
    }

    /// Drops what is known of a task that no call will name again, unless clean-up still needs it.
    pub fn forget(&self, task_id: &str) {
        self.listing_lag.forget(task_id);
        for interface in &self.interfaces {
            lock(&interface.tasks).0.remove(task_id);
            let tasks = &mut interface.client.footprint().made().tasks;
            if tasks.get(task_id).is_some_and(|task| task.is_tidy()) {
                tasks.remove(task_id);
            }
        }
    }

    /// Changes what each interface knows of a task, since a call on one moves it on all.
    pub fn change_known_task(&self, id: &str, change: fn(&mut KnownTask)) {
        for interface in &self.interfaces {
            if let Some(known) = lock(&interface.tasks).0.get_mut(id) {
                change(known);
            }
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
