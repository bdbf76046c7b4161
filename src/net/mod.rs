//! HTTP with limits, server-sent events, TLS, credentials and redaction, for A2A and AAEP alike.

mod buffer;
mod client;
mod credentials;
pub mod descriptors;
mod dial;
mod error;
mod escapes;
mod identity;
pub mod json;
pub mod jwk;
pub mod limits;
pub mod loss;
mod oauth;
pub mod process;
mod recorder;
mod redact;
mod request;
mod response;
pub mod server;
mod settings;
mod socket;
pub mod sse;
mod throttle;
mod tls;
mod transport;
mod trust;

pub use buffer::BodyBuffer;
pub use client::{Fetched, Net, Retries};
pub use credentials::{KeyPlace, Schemes};
pub use error::{NetError, NetErrorKind};
pub use identity::Identity;
pub use recorder::{Recorder, Screen};
pub use redact::Redactor;
pub use request::HttpRequest;
pub use response::HttpResponse;
pub use settings::{Credentials, OAuthClient, Settings};
pub use trust::is_loopback;

pub use crate::engine::{lock, text::excerpt};
