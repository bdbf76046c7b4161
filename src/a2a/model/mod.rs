//! The facts of A2A, with no I/O: what each version puts on the wire, and how a task may change.
//! Used by every other folder, the reference agent included.

mod binding;
pub mod descriptor;
mod dialect;
mod error;
pub mod lifecycle;
mod operation;
pub mod schema;
pub mod spelling;
pub mod state;
mod v1_0;
pub mod view;

pub use binding::Binding;
pub use dialect::Dialect;
pub use error::{ERROR_DOMAIN, ERROR_INFO_TYPE, ErrorKind};
pub use operation::Operation;
pub use v1_0::V1_0;

/// The dialect in which scenarios and checks are written, whichever one an interface speaks.
pub static COMMON: &Dialect = &V1_0;
