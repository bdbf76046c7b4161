//! Checks of authentication, authorisation, TLS and signed cards (§7, §8.4, §13).
//! Run by `x-check` steps.

pub mod authentication;
pub mod in_task;
pub mod scope;
pub mod signatures;
pub mod tls;
