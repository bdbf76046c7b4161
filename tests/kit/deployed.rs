//! Agents as they are deployed: behind gateways and proxies, with credentials and rate limits.

mod credentials;
mod discovery;
pub mod front;
mod oauth;
pub mod proxy;
mod traffic;
