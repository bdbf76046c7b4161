//! The facts of A2A 1.0 that the kit and the reference agent share.

mod binding;
pub mod descriptor;
mod error;
mod operation;
pub mod schema;
pub mod state;
pub mod view;

pub use binding::Binding;
pub use error::{ERROR_DOMAIN, ERROR_INFO_TYPE, ErrorKind};
pub use operation::Operation;

/// The protocol version that the kit tests.
pub const VERSION: &str = "1.0";
