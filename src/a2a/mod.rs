//! The A2A protocol.

pub mod agent;
pub mod behavior;
pub mod binding;
pub mod card {
    pub mod signature;
}
pub mod model;
