//! The A2A protocol. `server` runs the suite against an agent, and `explore` generated sequences.
//! The CLI calls these.
//!
//! Each of these folders uses only those after it: `server`, `scenario`, `checks`, `fixtures`,
//! `session`, `judge`, `card`, `binding`, `model`.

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
