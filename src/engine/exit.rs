//! The exit codes and the fatal error that every command returns.

/// The exit codes, which users' CI jobs are written against. Of several, the greatest stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Exit {
    /// Nothing blocking failed.
    Passed = 0,
    /// Something blocking failed.
    Failed = 1,
    /// The run gives no verdict on the agent.
    NoVerdict = 2,
}

/// Why a command could not do its job: the cause, the place, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Fatal(pub String);

impl Fatal {
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}
