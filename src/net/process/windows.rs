//! Holds a command's processes in a job object on Windows, for `process::Tree`.
//! Windows ends a job's processes when its last handle closes, so also when the kit dies.

use std::{
    io,
    os::windows::{io::AsRawHandle, process::CommandExt},
    process::{Child, Command},
    sync::Mutex,
};

use win32job::{ExtendedLimitInfo, Job};

use crate::engine::lock;

const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

/// A command line, as the system's shell reads it.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("cmd");
    // With /S, cmd takes off the outer quotes and leaves the rest as typed.
    command.raw_arg(format!("/D /S /C \"{line}\""));
    command
}

pub struct Members(Mutex<Option<Job>>);

pub fn start(command: &mut Command) -> io::Result<(Child, Members)> {
    let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
    let mut child = command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()?;
    if let Err(error) = job.assign_process(child.as_raw_handle() as isize) {
        let _ = child.kill();
        return Err(error.into());
    }
    Ok((child, Members(Mutex::new(Some(job)))))
}

impl Members {
    pub fn any_runs(&self) -> bool {
        let is_empty = |job: &Job| job.query_process_id_list().is_ok_and(|ids| ids.is_empty());
        lock(&self.0).as_ref().is_some_and(|job| !is_empty(job))
    }

    /// Windows has no signal that every console program takes as a request.
    pub fn ask_to_end(&self) {
        self.kill();
    }

    pub fn kill(&self) {
        lock(&self.0).take();
    }
}
