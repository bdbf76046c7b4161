//! The reports. Each is a pure function of the run's result, and none knows a protocol.

mod dir;
mod evidence;
mod findings;
mod gaps;
mod headline;
pub mod json;
pub mod junit;
pub mod replay;
mod shell;
mod table;
pub mod terminal;
pub mod text;

use std::path::PathBuf;

pub use dir::ReportDir;

use crate::engine::{Fatal, RunResult};

pub const JSON: &str = "compatibility.json";
pub const JUNIT: &str = "junitreport.xml";

/// Every report that a run writes.
pub const FILES: &[&str] = &[JSON, JUNIT];

/// Writes every report and attachment, and gives the paths of the reports.
pub fn write_all(dir: &ReportDir, run: &RunResult) -> Result<Vec<PathBuf>, Fatal> {
    for (name, bytes) in &run.attachments {
        dir.write(name, bytes)?;
    }
    Ok(vec![
        dir.write_with(JSON, |out| json::write(run, out))?,
        dir.write(JUNIT, junit::render(run).as_bytes())?,
    ])
}
