//! Tells a call that was lost on its way from an answer of the peer's, and counts such calls.
//! `client` and the protocols' own clients ask here.

use std::{collections::BTreeMap, sync::Mutex, time::Duration};

use super::{NetError, NetErrorKind};
use crate::engine::{lock, text::count};

/// The waits before a lost call that changes nothing is sent again.
pub const RESEND_PAUSES: [Duration; 5] = [
    Duration::ZERO,
    Duration::from_millis(50),
    Duration::from_millis(100),
    Duration::from_millis(200),
    Duration::from_millis(400),
];

/// Whether gateways answer with this status in place of the server behind them. Those from 520 are
/// Cloudflare's.
pub fn is_gateway_status(status: u16) -> bool {
    matches!(status, 502..=504 | 520..=530)
}

/// The error that this status is, if it is a gateway's.
pub fn from_gateway(status: u16) -> Option<NetError> {
    is_gateway_status(status).then(|| NetError::gateway(&format!("HTTP {status}")))
}

impl NetError {
    /// `status` is as in "HTTP 502".
    pub fn gateway(status: &str) -> Self {
        let message = format!("a gateway answered {status} in place of the agent");
        Self::new(NetErrorKind::Gateway, message)
    }

    /// Whether the request or its answer went missing. The peer may or may not have acted on it.
    pub fn is_lost(&self) -> bool {
        matches!(self.kind, NetErrorKind::Gateway | NetErrorKind::Broken)
    }
}

/// How many calls were lost, by cause.
#[derive(Default)]
pub struct Losses(Mutex<BTreeMap<String, usize>>);

impl Losses {
    pub fn add(&self, error: &NetError) {
        let cause = match error.kind {
            NetErrorKind::Gateway => &error.message,
            _ => "the connection broke",
        };
        *lock(&self.0).entry(cause.to_owned()).or_default() += 1;
    }

    pub fn count(&self) -> usize {
        lock(&self.0).values().sum()
    }

    /// A remark for the run's reports, if any was lost.
    pub fn note(&self) -> Option<String> {
        let losses = lock(&self.0);
        let causes = losses
            .iter()
            .map(|(cause, calls)| format!("{cause}: {calls}"));
        let causes = causes.collect::<Vec<_>>().join("; ");
        (!losses.is_empty()).then(|| {
            format!(
                "{} lost on the way ({causes}). A lost call is no evidence about the agent, so what needed it was tried again",
                count(losses.values().sum(), "call")
            )
        })
    }
}
