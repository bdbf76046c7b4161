//! The A2A protocol. The CLI calls its three kinds of run: `server` tests an agent, `client` a client,
//! and `explore` plays generated sequences.
//!
//! Below them, each folder uses only those after it: `spec`, `scenario`, `checks`, `fixtures`,
//! `session`, `judge`, `card` and `binding`, `model`. `agent`, `behavior` and `codegen` stand apart.

pub mod agent;
pub mod behavior;
pub mod binding;
pub mod card;
pub mod checks;
pub mod client;
pub mod codegen;
pub(crate) mod explore;
mod fixtures;
mod judge;
pub mod model;
pub mod scenario;
mod server;
mod session;
mod settings;
pub mod spec;

pub use server::{dry_run, list, messages_for_list, run};
pub use session::file_named_by;
pub use settings::Settings;
