//! The three transports behind one client: JSON in, JSON out. Sessions make their calls through it.
//!
//! A client adds the envelope, the tenant and the service parameters, and judges nothing.

mod address;
mod bare_errors;
mod call;
mod client;
mod footprint;
mod grpc;
mod http;
mod jsonrpc;
mod open;
mod protobuf;
mod record;
mod refusal;
mod rest;
mod screen;
mod withhold;

pub use address::Address;
pub use call::{Call, RawCall, Version};
pub use client::{Client, DeclaredVersion, Endpoint};
pub use footprint::{Footprint, Maker, OwnTask, is_finished};
pub use open::{CallHandle, OpenCall};
pub use record::{AgentError, Ending, Envelope, ForeignEvent, Next, Record};
pub use withhold::{INVALID_ON_PURPOSE, is_withheld};
