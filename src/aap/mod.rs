//! Records what an agent decided as an Agent Action Protocol (AAP) 0.1 chain.

mod decision;
mod digest;
mod error;
pub(crate) mod evidence;
mod json;
mod payload;
mod record;
mod rules;

pub use decision::Decision;
pub use digest::Digest;
pub use error::Error;
pub use payload::{hash_context, hash_payload, hash_prompt, redact};
pub use record::AgentAction;
