//! Writes chains, for the public API and for `aap record`.

mod action;
mod chain;
mod file;
pub(crate) mod request;
#[cfg(test)]
mod tests;
mod tool;

pub use action::AgentAction;
pub(crate) use action::random_session;
pub use chain::SessionChain;
