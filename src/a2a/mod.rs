//! The A2A protocol.

pub mod binding;
pub mod model;
