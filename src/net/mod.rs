//! HTTP with limits, server-sent events, TLS, credentials and redaction. Knows no protocol.

mod error;
mod identity;
pub mod jwk;
pub mod server;
mod settings;

pub use error::{NetError, NetErrorKind};
pub use identity::Identity;
pub use settings::{Credentials, OAuthClient, Settings};
