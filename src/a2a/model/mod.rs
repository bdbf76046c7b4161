//! The facts of A2A, with no I/O: what each version puts on the wire, and how a task may change.
//! Used by every other folder, the reference agent included.

mod binding;
mod codec;
pub mod descriptor;
mod dialect;
mod error;
pub mod json_schema;
pub mod lifecycle;
mod operation;
pub mod order;
pub mod schema;
pub mod spelling;
pub mod state;
mod v0_3;
mod v1_0;
pub mod view;
mod wording;

pub use binding::Binding;
pub use codec::{Codec, Encoding, Written};
pub use dialect::{Dialect, version_number};
pub use error::{ERROR_DOMAIN, ERROR_INFO_TYPE, ErrorKind};
pub use operation::Operation;
pub use v0_3::V0_3;
pub use v1_0::V1_0;

/// The dialect in which scenarios and checks are written, whichever one an interface speaks.
pub static COMMON: &Dialect = &V1_0;

/// Every version that the kit tests, the newest first.
pub static DIALECTS: [&Dialect; 2] = [&V1_0, &V0_3];
