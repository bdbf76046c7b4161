//! The error that the public API returns.

/// Why something could not be hashed, recorded or loaded.
///
/// ```
/// use agent_tck::aap::{Error, SessionChain};
///
/// let error = SessionChain::from_jsonl("\nnot JSON").unwrap_err();
/// assert!(matches!(error, Error::Unreadable { line: 2, .. }));
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The value or action is not one that AAP allows. Nothing was stored.
    #[error("{0}")]
    Refused(String),
    /// The chain breaks a rule. `agent-tck aap verify` lists every finding; this is the first.
    #[error("line {line}: {rule}: {detail}")]
    #[non_exhaustive]
    Invalid {
        /// From 1, counting blank lines.
        line: u64,
        /// The requirement's ID, such as `AAP-HASH-001`.
        rule: &'static str,
        /// The field, what was expected and what is there.
        detail: String,
    },
    /// A line is not a JSON object in UTF-8, or is past a limit.
    #[error("line {line}: {cause}")]
    #[non_exhaustive]
    Unreadable {
        /// From 1, counting blank lines.
        line: u64,
        /// What is wrong with it.
        cause: String,
    },
    /// The chain's file could not be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}
