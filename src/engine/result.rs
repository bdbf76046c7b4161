//! The one result of a run. Every report, and the exit code, is a function of it.

use std::{path::PathBuf, sync::Arc, time::Duration};

use chrono::{DateTime, Utc};
use serde_json::Value;

use super::{Exchange, Ledger, Level, Outcome};

/// What a trial is, before it runs.
#[derive(Clone, Debug, PartialEq)]
pub struct TrialSpec {
    /// As in `must::jsonrpc::CORE-LIST-003::newest-first`.
    pub name: String,
    pub requirement: String,
    pub level: Level,
    pub transport: String,
    /// What this trial checks, in a sentence.
    pub title: String,
}

impl TrialSpec {
    pub fn new(level: Level, transport: &str, requirement: &str, slug: &str, title: &str) -> Self {
        Self {
            name: format!("{}::{transport}::{requirement}::{slug}", level.slug()),
            requirement: requirement.to_owned(),
            level,
            transport: transport.to_owned(),
            title: title.to_owned(),
        }
    }
}

/// What running a trial gives.
#[derive(Clone, Debug, PartialEq)]
pub struct TrialOutput {
    pub outcome: Outcome,
    pub exchanges: Vec<Arc<Exchange>>,
    /// Remarks that change no verdict, such as an answer that only an older release allows.
    pub notes: Vec<String>,
}

impl From<Outcome> for TrialOutput {
    fn from(outcome: Outcome) -> Self {
        Self {
            outcome,
            exchanges: Vec::new(),
            notes: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct TrialResult {
    pub spec: TrialSpec,
    pub outcome: Outcome,
    pub exchanges: Vec<Arc<Exchange>>,
    pub notes: Vec<String>,
    pub duration: Duration,
    /// The reason that the known-failures file gives. On a pass, the entry is stale.
    pub known: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunResult {
    /// With the requirements of the user's own scenarios added.
    pub ledger: Ledger,
    /// What was tested, as the user typed it.
    pub target: String,
    /// How the target describes itself.
    pub card: Option<Value>,
    pub started: DateTime<Utc>,
    pub duration: Duration,
    /// SHOULD and MAY failures block too.
    pub strict: bool,
    pub trials: Vec<TrialResult>,
    /// How many trials the selection left out.
    pub filtered_out: usize,
    /// Why the run ended early: a signal, or an agent that died. Such a run has no verdict.
    pub incomplete: Option<String>,
    /// Remarks on the whole run, such as interfaces left out and why.
    pub notes: Vec<String>,
    pub messages_sent: usize,
    /// The command that repeats this run, quoted for a shell, without filters or secrets.
    pub rerun: String,
    /// Files that replay commands need beside the reports, by name.
    pub attachments: Vec<(String, Vec<u8>)>,
    pub replay: ReplaySetup,
    pub scope: Scope,
}

/// The files that replay commands name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReplaySetup {
    /// Where the attachments are written.
    pub report_dir: PathBuf,
    pub ca_file: Option<PathBuf>,
    pub client_cert: Option<PathBuf>,
    pub client_key: Option<PathBuf>,
}

/// How the user narrowed a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    /// By name, or by stopping at the first failure.
    pub some_trials: bool,
    pub some_levels: bool,
    pub some_transports: bool,
}

impl Scope {
    pub fn is_whole(self) -> bool {
        self == Self::default()
    }
}
