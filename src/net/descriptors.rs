//! Fits a run into the file descriptors that this process may open, one for each connection.
//! The CLI asks before a run, and `dial` when a connection fails.

use std::io;

use super::{NetError, NetErrorKind};
use crate::engine::Fatal;

/// For the runtime, the reports, the webhook receiver and idle connections.
const RESERVED: usize = 20;
/// A trial can have two streams and a call open, and be called back.
const FOR_A_TRIAL: usize = 4;

/// The most trials in flight, up to `jobs`, that there are descriptors for.
pub fn affordable_jobs(jobs: usize) -> Result<usize, Fatal> {
    let free = free_descriptors(RESERVED + jobs * FOR_A_TRIAL);
    match free.saturating_sub(RESERVED) / FOR_A_TRIAL {
        0 => Err(Fatal(format!(
            "the kit may open only {free} more files, and needs {}; raise the limit with ulimit -n",
            RESERVED + FOR_A_TRIAL
        ))),
        affordable => Ok(affordable),
    }
}

/// Counts by opening, which also sees the descriptors that are already in use.
fn free_descriptors(wanted: usize) -> usize {
    let mut held = Vec::new();
    while cfg!(unix) && held.len() < wanted {
        match std::fs::File::open("/dev/null") {
            Ok(file) => held.push(file),
            Err(error) if is_shortage(&error) => return held.len(),
            Err(_) => break,
        }
    }
    wanted
}

/// ENFILE or EMFILE, or the like from Windows sockets.
pub(super) fn is_shortage(error: &io::Error) -> bool {
    let codes: &[i32] = if cfg!(windows) { &[10024] } else { &[23, 24] };
    error
        .raw_os_error()
        .is_some_and(|code| codes.contains(&code))
}

pub(super) fn shortage() -> NetError {
    let message = "the kit ran out of file descriptors; raise ulimit -n, or lower --jobs";
    NetError::new(NetErrorKind::NoDescriptor, message)
}
