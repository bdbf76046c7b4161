//! The three transports behind one client: JSON in, JSON out. Sessions make their calls through it.
//!
//! A client adds the envelope, the tenant and the service parameters, and judges nothing.

mod address;
mod call;
mod client;
mod grpc;
mod http;
mod jsonrpc;
mod open;
mod protobuf;
mod record;
mod refusal;
mod rest;

pub use address::Address;
pub use call::{Call, RawCall, Version};
pub use client::{Client, Endpoint};
pub use open::{CallHandle, OpenCall};
pub use record::{AgentError, Ending, Envelope, ForeignEvent, Next, Record};
