//! Requirements, trials, results and the verdict. Used by every other folder; knows no protocol.

mod compiled_once;
pub mod console;
pub mod cut;
mod exchange;
mod exit;
pub mod files;
pub mod fingerprint;
pub mod history;
pub mod known_failures;
mod outcome;
pub mod place;
mod requirement;
mod result;
pub mod rules;
pub mod runner;
#[cfg(test)]
pub mod sample;
pub mod selection;
pub mod stop;
pub mod tally;
pub mod text;
pub mod verdict;
pub mod versions;

pub use compiled_once::{from_yaml, sort_by_key, spawn};
pub use exchange::{Event, Exchange, HeaderBlock, Headers, Request, Response, Wire, header};
pub use exit::{Exit, Fatal};
pub use outcome::{Failure, Halt, Outcome, Replay};
pub use requirement::{Basis, Ledger, Level, Requirement};
pub use result::{
    Leftover, LeftoverKind, Reason, ReplaySetup, RunResult, SET_UP, Scope, TrialOutput,
    TrialResult, TrialSpec, add_set_up,
};

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic in one trial is that trial's error, and must not spread to others through a lock.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
