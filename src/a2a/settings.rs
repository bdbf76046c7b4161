//! What the user chose for an A2A run. The CLI fills it in.

use std::{collections::BTreeMap, path::PathBuf, time::Duration};

use super::model::{Binding, Dialect};
use crate::net;

#[derive(Clone, Default)]
pub struct Settings {
    /// As the user typed it.
    pub sut_host: String,
    /// Empty for every binding in the card.
    pub transports: Vec<Binding>,
    /// The port that the kit chose for an agent that it starts.
    pub started_port: Option<u16>,
    /// Empty for every version that the agent has.
    pub dialects: Vec<&'static Dialect>,
    /// Versions that the known-failures file is too old to speak for. They are tested only on an
    /// agent that has no other.
    pub unrecorded: Vec<&'static Dialect>,
    /// Addresses to use in place of those in the card.
    pub interface_urls: BTreeMap<Binding, String>,
    /// How long to wait for an agent that is still starting.
    pub wait: Duration,
    pub net: net::Settings,
    /// Send no message and change nothing.
    pub read_only: bool,
    /// The most messages that the run may send.
    pub max_messages: Option<usize>,
    /// Words, or `@` and a file, that bring the agent to a state, by behaviour name as typed.
    pub prompts: Vec<(String, String)>,
    /// The name by which the agent reaches the kit's webhook. Loopback if unset.
    pub webhook_host: Option<String>,
    /// Folders or files of the user's own scenarios.
    pub scenarios: Vec<PathBuf>,
    /// Public keys to verify the card's signatures with.
    pub card_keys: Vec<PathBuf>,
}

impl Settings {
    pub fn selects(&self, dialect: &Dialect) -> bool {
        self.dialects.is_empty() || self.dialects.contains(&dialect)
    }
}
