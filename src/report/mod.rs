//! Renders the reports for the CLI, each as a pure function of the result. Knows no protocol.

pub mod annotations;
mod badge;
pub mod diff;
mod dir;
mod evidence;
mod findings;
mod gaps;
mod headline;
mod html;
pub mod json;
pub mod junit;
mod markdown;
mod own;
mod prose;
pub mod replay;
pub mod script;
mod shell;
mod table;
pub mod terminal;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

pub use dir::ReportDir;

use crate::engine::{Fatal, RunResult};

pub const JSON: &str = "compatibility.json";
pub const JUNIT: &str = "junitreport.xml";
/// What an agent that the kit started has printed, and how that file begins.
pub const AGENT_OUTPUT: &str = "agent-output.log";
pub const AGENT_OUTPUT_MARK: &str = "# agent-tck started:";
const OVERVIEW: &str = "compatibility.html";
const TRIALS: &str = "tck_report.html";
const MARKDOWN: &str = "summary.md";
const BADGE: &str = "badge.svg";

/// Every report that a run writes.
pub const FILES: &[&str] = &[OVERVIEW, TRIALS, JSON, JUNIT, MARKDOWN, BADGE];

/// Writes every report and attachment, and gives the paths of the reports.
pub fn write_all(
    dir: &ReportDir,
    run: &RunResult,
    form: junit::Form,
) -> Result<Vec<PathBuf>, Fatal> {
    for (name, bytes) in &run.attachments {
        let is_descriptors = name.ends_with(".protoset");
        let mark = is_descriptors.then_some(own::DESCRIPTOR_MARK);
        dir.write(name, &[bytes, mark.unwrap_or_default()].concat())?;
    }
    Ok(vec![
        dir.write_with(OVERVIEW, |out| html::overview::write(run, out))?,
        dir.write_with(TRIALS, |out| html::trials::write(run, out))?,
        dir.write_with(JSON, |out| json::write(run, out))?,
        dir.write(JUNIT, junit::render(run, form).as_bytes())?,
        dir.write(MARKDOWN, markdown::render(run).as_bytes())?,
        dir.write(BADGE, badge::render(run).as_bytes())?,
    ])
}
