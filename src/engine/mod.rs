//! Requirements, trials and their results. Knows no protocol.

pub mod console;
mod exchange;
mod exit;
mod outcome;
mod requirement;
mod result;
pub mod runner;
pub mod selection;
pub mod stop;

pub use exchange::{Event, Exchange, Headers, Request, Response, Wire, header};
pub use exit::{Exit, Fatal};
pub use outcome::{Failure, Halt, Outcome};
pub use requirement::{Ledger, Level, Requirement, Section};
pub use result::{RunResult, TrialOutput, TrialResult, TrialSpec};
