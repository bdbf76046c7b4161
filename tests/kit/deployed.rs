//! Agents as they are deployed: behind gateways and proxies, with credentials and rate limits.

mod credentials;
mod discovery;
pub mod front;
pub mod gateway;
mod messages;
mod oauth;
pub mod proxy;
mod surroundings;
mod traffic;
