//! The one result of a run. Every report, and the exit code, is a function of it.

use std::{collections::BTreeSet, fmt, path::PathBuf, sync::Arc, time::Duration};

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::Value;

use super::{
    Exchange, Exit, Failure, Ledger, Level, Outcome, Requirement, selection::Selection,
    versions::Version,
};

/// The slug of a trial that stands for a failure which other trials met in their set-up.
pub const SET_UP: &str = "set-up";

/// Adds such a trial, unless another already fails this requirement on this transport.
pub fn add_set_up(
    trials: &mut Vec<TrialResult>,
    selection: &Selection,
    requirement: &Requirement,
    transport: &str,
    failures: Vec<Failure>,
) {
    let spec = requirement.trial(transport, SET_UP, "Works when other trials rely on it");
    let is_shown = trials.iter().any(|it| {
        (&it.spec.requirement, &it.spec.transport) == (&spec.requirement, &spec.transport)
            && matches!(it.outcome, Outcome::Fail(_))
    });
    if !is_shown && !failures.is_empty() && selection.admits_blocker(&spec) {
        trials.push(TrialResult {
            spec,
            exchanges: Vec::from_iter(failures.iter().filter_map(|it| it.exchange.clone())),
            outcome: Outcome::Fail(failures),
            notes: Vec::new(),
            duration: Duration::ZERO,
            known: None,
        });
    }
}

/// What a trial is, before it runs.
#[derive(Clone, Debug, PartialEq)]
pub struct TrialSpec {
    /// As in `must::jsonrpc::CORE-LIST-003::newest-first`.
    pub name: String,
    /// Its whole names in earlier releases, where it had another level or requirement.
    pub former_names: Vec<String>,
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
            former_names: Vec::new(),
            requirement: requirement.to_owned(),
            level,
            transport: transport.to_owned(),
            title: title.to_owned(),
        }
    }

    pub fn is_set_up(&self) -> bool {
        self.name.rsplit("::").next() == Some(SET_UP)
    }

    /// Every name that it answers to, the present one first.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let all = std::iter::once(&self.name).chain(&self.former_names);
        all.map(String::as_str)
    }

    /// The ID of its requirement, and the IDs in its former names.
    pub fn requirements(&self) -> impl Iterator<Item = &str> {
        let former = self.former_names.iter();
        let former = former.filter_map(|name| name.rsplit("::").nth(1));
        std::iter::once(self.requirement.as_str()).chain(former)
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
    /// Each version of the protocol that was tested. Empty for a protocol that has only one.
    pub versions: Vec<Version>,
    /// What was tested, as the user typed it.
    pub target: String,
    /// How the target describes itself.
    pub card: Option<Value>,
    pub started: DateTime<Utc>,
    pub duration: Duration,
    /// SHOULD and MAY failures block too.
    pub strict: bool,
    pub trials: Vec<TrialResult>,
    /// Why the run ended early: a signal, or an agent that died. Such a run has no verdict.
    pub incomplete: Option<String>,
    /// The end of the output of an agent that the kit started, if the run has no verdict.
    pub last_printed: Vec<String>,
    /// What the protocol holds against the run as a whole. Every report shows these.
    pub reasons: Vec<Reason>,
    /// Remarks on the whole run, such as interfaces left out and why.
    pub notes: Vec<String>,
    /// What the run made in the target, and could not remove.
    pub left_behind: Vec<Leftover>,
    pub messages_sent: usize,
    /// The command that repeats this run, quoted for a shell, without filters or secrets.
    pub rerun: String,
    /// Files that replay commands need beside the reports, by name.
    pub attachments: Vec<(String, Vec<u8>)>,
    pub replay: ReplaySetup,
    pub scope: Scope,
    /// The names of trials that can be tested or not by what the target holds from earlier runs.
    pub unsteady: BTreeSet<String>,
}

impl RunResult {
    /// Why too little was seen to rely on this run: it ended early, or its protocol says so.
    pub fn inconclusive(&self) -> Option<&str> {
        let mut reasons = self.reasons.iter();
        let given = reasons.find(|reason| reason.verdict == Exit::NoVerdict);
        (self.incomplete.as_deref()).or(given.map(|reason| reason.text.as_str()))
    }
}

/// What stands against a run, where no single trial shows it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reason {
    /// The best end that the run can still have.
    pub verdict: Exit,
    /// A stable name for programs, as in `pass-rate`.
    pub name: &'static str,
    /// A clause for people, as in "no trial ran".
    pub text: String,
}

impl Reason {
    pub fn to_fail(name: &'static str, text: impl Into<String>) -> Self {
        Self {
            verdict: Exit::Failed,
            name,
            text: text.into(),
        }
    }

    /// It changes no exit code, but the headline has it, and is not green.
    pub fn for_caution(name: &'static str, text: impl Into<String>) -> Self {
        Self {
            verdict: Exit::Passed,
            ..Self::to_fail(name, text)
        }
    }

    /// It outranks every failure.
    pub fn for_no_verdict(name: &'static str, text: impl Into<String>) -> Self {
        Self {
            verdict: Exit::NoVerdict,
            name,
            text: text.into(),
        }
    }
}

/// Something of the run's that may still be in the target.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Leftover {
    pub kind: LeftoverKind,
    pub transport: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task_id: Option<String>,
    /// Of the webhook or the message, if it is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum LeftoverKind {
    Task,
    Webhook,
    /// It may have started a task, which no answer named.
    Message,
}

impl fmt::Display for Leftover {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let task = self.task_id.as_deref().unwrap_or_default();
        let named = |noun| match &self.id {
            Some(id) => format!("{noun} {id}"),
            None => format!("a {noun}"),
        };
        let what = match self.kind {
            LeftoverKind::Task => format!("task {task} may still be open"),
            LeftoverKind::Webhook => format!("{} may still be on task {task}", named("webhook")),
            LeftoverKind::Message => {
                format!(
                    "{} may have started a task that the kit could not find",
                    named("message")
                )
            }
        };
        write!(f, "{}: {what}", self.transport)
    }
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
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope {
    pub selection: Selection,
    pub fail_fast: bool,
    /// Empty for all.
    pub transports: Vec<String>,
    /// The target has a version that the user did not select.
    pub some_versions: bool,
    /// The names of trials that the narrowing may have kept from being tested, such as a watcher
    /// that got less traffic.
    pub curtailed: BTreeSet<String>,
    /// The trials stand for generated sequences, so most requirements have none.
    pub is_exploration: bool,
    /// The trials that the selection left out.
    pub left_out: Vec<TrialSpec>,
}

impl Scope {
    /// By name, or by stopping at the first failure.
    pub fn some_trials(&self) -> bool {
        self.fail_fast || self.selection.has_names()
    }

    pub fn is_whole(&self) -> bool {
        !self.some_trials()
            && self.selection.has_all_levels()
            && self.transports.is_empty()
            && !self.some_versions
    }
}
