//! How the kit accounts for the specification: sentence by sentence, and against a checkout of it.
//! Used by the `spec` and `explain` commands.

mod accounts;
mod compare;
mod explain;
mod extract;
mod interface;
mod page;
#[cfg(test)]
mod tests;

pub use accounts::Accounts;
pub use compare::compare;
pub use explain::explain;
pub use page::page;
