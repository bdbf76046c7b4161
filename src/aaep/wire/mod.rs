//! Moves messages over server-sent events, WebSocket and TCP, for the tests and the reference pair.

pub mod client;
pub mod duplex;
pub mod host;
mod log;
pub mod retry;

use crate::engine::spawn;
pub use log::{Cursor, Log, Waited, Wanted, name_lost};

/// The ways of carrying AAEP over HTTP that are in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum HttpLayout {
    /// POST /sessions starts, GET /events streams, POST /messages replies
    Sessions,
    /// POST /messages starts, replies and shakes hands; GET /events streams
    Messages,
    /// Appendix B.1: /aaep/v1/subscriptions, /aaep/v1/events, /aaep/v1/replies
    Sse,
    /// Appendix B.2: /aaep/v1/ws
    #[value(alias = "ws")]
    Websocket,
}

impl HttpLayout {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sessions => "sessions",
            Self::Messages => "messages",
            Self::Sse => "sse",
            Self::Websocket => "websocket",
        }
    }
}

pub const SUBPROTOCOL: &str = "aaep.v1";
pub const PREFIX: &str = "/aaep/v1";
pub const MANIFEST_PATH: &str = "/.well-known/aaep-manifest.json";

/// A task that ends when this is dropped.
pub struct Task(tokio::task::JoinHandle<()>);

impl Task {
    pub fn spawn(work: impl Future<Output = ()> + Send + 'static) -> Self {
        Self(spawn(work))
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}
