//! An independent conformance kit for agent protocols.

// The unit tests need the crates that `self-test` brings, so they are built only with it.
#![cfg(any(not(test), feature = "self-test"))]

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
