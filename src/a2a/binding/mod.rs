//! The three clients behind one interface: JSON in, JSON out.

mod call;
mod record;

pub use call::{Call, RawCall, Version};
pub use record::{AgentError, Ending, Envelope, Next, Record};
