//! Writing chains.

mod action;

pub use action::AgentAction;
pub(crate) use action::random_session;
