//! An independent conformance kit for agent protocols.

mod a2a;
mod engine;
mod net;
