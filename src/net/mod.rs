//! HTTP with limits, server-sent events, TLS, credentials and redaction. Knows no protocol.

mod error;
mod identity;

pub use error::{NetError, NetErrorKind};
pub use identity::Identity;
