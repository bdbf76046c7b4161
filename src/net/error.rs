//! Says why an exchange did not complete. Returned by all of `net`.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NetErrorKind {
    /// No connection: nothing listens, or the name does not resolve.
    Connect,
    Tls,
    Timeout,
    /// The connection was made, then broke or did not speak the protocol.
    Broken,
    /// A gateway answered in place of the peer.
    Gateway,
    /// The kit hung up on a stream, because the peer served nothing else while it was open.
    AgentFull,
    /// The kit had no file descriptor for a connection.
    NoDescriptor,
    /// The answer passed one of the kit's limits on size, nesting, events or redirects.
    Limit,
    /// Still told to slow down after waiting as asked.
    RateLimited,
    /// The kit could not build or send the request. Not the agent's doing.
    Local,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct NetError {
    pub kind: NetErrorKind,
    /// Names the cause and, where there is one, the flag that helps.
    pub message: String,
}

impl NetError {
    pub fn new(kind: NetErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
        }
    }

    pub fn no_answer(wait: std::time::Duration) -> Self {
        let message = format!(
            "timed out: no answer within {wait:?}; if the agent is just slow, raise --timeout"
        );
        Self::new(NetErrorKind::Timeout, message)
    }

    pub fn local(message: impl Into<String>) -> Self {
        Self::new(NetErrorKind::Local, message)
    }

    pub fn broken(message: impl Into<String>) -> Self {
        Self::new(NetErrorKind::Broken, message)
    }

    pub fn limit(message: impl Into<String>) -> Self {
        Self::new(NetErrorKind::Limit, message)
    }
}
