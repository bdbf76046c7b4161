//! Records what an agent decided as an Agent Action Protocol (AAP) 0.1 chain: a log in which each
//! action holds the hash of the one before, and hashes in place of prompts, parameters and results.
//!
//! ```
//! use agent_tck::aap::{AgentAction, Decision, SessionChain, hash_prompt};
//!
//! let chain = SessionChain::new();
//! let context = hash_prompt("Refund order 17 to my card");
//! chain.add(AgentAction::new("support", Decision::Route, context))?;
//! chain.call_tool("support", "refund", 17, |_order| Ok::<_, std::io::Error>("refunded"))??;
//! let head = chain.add(AgentAction::new("support", Decision::Complete, context))?;
//!
//! // `agent-tck aap verify --head HEAD` checks this text.
//! let text = chain.to_jsonl()?;
//! assert_eq!(SessionChain::from_jsonl(&text)?.head(), Some(head));
//! # Ok::<(), agent_tck::aap::Error>(())
//! ```

#![warn(missing_docs)]

mod decision;
mod digest;
mod error;
pub(crate) mod evidence;
mod json;
pub(crate) mod output;
mod payload;
pub(crate) mod record;
mod rules;
pub(crate) mod verify;

pub use decision::Decision;
pub use digest::Digest;
pub use error::Error;
pub use payload::{hash_context, hash_payload, hash_prompt, redact};
pub use record::{AgentAction, SessionChain};
pub(crate) use rules::ledger;
