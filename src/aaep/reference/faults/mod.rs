//! How the reference producer and subscriber break each rule. The hooks are methods of `Fault`,
//! which both call as they work. Each leaves its input alone unless its own fault is on.

mod events;
mod replies;
pub mod subscriber;
mod terms;

pub use replies::Spent;
