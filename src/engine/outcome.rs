//! What a trial found. Checks return these types, and reports read them.

use std::{fmt, sync::Arc};

use super::{Exchange, history::History};

/// One observed breach of a requirement.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Failure {
    /// Where: a path such as `tasks[1].status.timestamp` or `events[2].task.id`, or a header.
    pub at: String,
    pub expected: String,
    pub got: String,
    /// The exchange that shows it.
    pub exchange: Option<Arc<Exchange>>,
    /// For a watcher, the name of the trial whose traffic showed it.
    pub seen_in: Option<String>,
    /// A remark on who may have to fix it, which changes no verdict.
    pub note: Option<String>,
    /// The calls that led to it, in the attempt that saw it.
    pub history: Option<History>,
    pub replay: Replay,
    /// Printable lines that the agent printed during the trial, if the kit started it.
    pub printed: Vec<String>,
}

/// How a user can see a failure again without the kit.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Replay {
    /// By sending the exchange's request again.
    #[default]
    Command,
    /// By the attachment of this name, which first builds the state that the request needs.
    Script(String),
    /// In no way, for this reason.
    Impossible(&'static str),
}

impl Failure {
    pub fn new(at: impl Into<String>, expected: impl Into<String>, got: impl Into<String>) -> Self {
        Self {
            at: at.into(),
            expected: expected.into(),
            got: got.into(),
            ..Self::default()
        }
    }

    pub fn shown_by(mut self, exchange: &Arc<Exchange>) -> Self {
        self.exchange = Some(Arc::clone(exchange));
        self
    }
}

/// In one sentence. The agent's text in it is as it came.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.at.is_empty() {
            write!(f, "{}: ", self.at)?;
        }
        write!(f, "expected {}, got {}", self.expected, self.got)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Pass,
    /// Never empty.
    Fail(Vec<Failure>),
    /// The requirement does not bind this agent.
    NotApplicable(String),
    /// It binds the agent, but could not be checked. Says what would help.
    NotTestable(String),
    /// Our own bug or environment, never blamed on the agent.
    KitError(String),
}

impl Outcome {
    pub fn failures(&self) -> &[Failure] {
        match self {
            Self::Fail(failures) => failures,
            _ => &[],
        }
    }

    /// Why it is neither a pass nor a failure.
    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::NotApplicable(why) | Self::NotTestable(why) | Self::KitError(why) => Some(why),
            Self::Pass | Self::Fail(_) => None,
        }
    }
}

/// Every way for a trial to end other than passing, so that checks can use `?`.
#[derive(Clone, Debug, PartialEq)]
pub enum Halt {
    Fail(Box<Failure>),
    NotApplicable(String),
    NotTestable(String),
    /// Not testable this time, for timing alone. The trial is tried again when the agent is less busy.
    Inconclusive(String),
    KitError(String),
}

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Self {
        Self::Fail(Box::new(failure))
    }
}

impl From<Result<(), Halt>> for Outcome {
    fn from(result: Result<(), Halt>) -> Self {
        match result {
            Ok(()) => Self::Pass,
            Err(Halt::Fail(failure)) => Self::Fail(vec![*failure]),
            Err(Halt::NotApplicable(reason)) => Self::NotApplicable(reason),
            Err(Halt::NotTestable(reason) | Halt::Inconclusive(reason)) => {
                Self::NotTestable(reason)
            }
            Err(Halt::KitError(reason)) => Self::KitError(reason),
        }
    }
}
