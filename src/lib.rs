//! An independent conformance kit for agent protocols.

mod a2a;
mod aaep;
pub mod aap;
mod cli;
mod embed;
mod engine;
mod net;
mod report;

pub use cli::main;
pub use embed::Suite;
