//! Names whose credentials a request carries. Tests choose it, and `client` acts on it.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Identity {
    /// The user's credentials, if any were given.
    #[default]
    Primary,
    /// Another caller, who must not see the first one's data.
    Second,
    /// No credentials at all.
    Anonymous,
    /// Well-formed credentials that nobody issued.
    Wrong,
}
