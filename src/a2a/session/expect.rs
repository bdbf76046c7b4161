//! Holds a session's answers to what a check expects, and records whom [`blame`] finds at fault.
//! Used by scenarios, checks and fixtures.

use serde_json::Value;

use super::{Fact, Session};
use crate::{
    a2a::{
        binding::{Ending, Record},
        judge::{blame, errors},
        model::{ErrorKind, Operation},
    },
    engine::{Failure, Halt, lock},
};

/// An error that a check has judged.
pub struct Refusal {
    pub record: Record,
    pub wanted: Wanted,
}

/// What the check wanted of the call.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    ThisError,
    AnyError,
    /// Success, or another error.
    Other,
}

impl Wanted {
    /// For an error that is one of these or, if none is named, any.
    pub fn one_of(kinds: &[ErrorKind]) -> Self {
        if kinds.is_empty() {
            Self::AnyError
        } else {
            Self::ThisError
        }
    }
}

impl Session {
    /// Keeps an answer that is only an error, to be held beside a valid request when the trial ends.
    pub fn note_refusal(&self, record: &Record, wanted: Wanted) {
        if record.error.is_some() && (record.payloads.is_empty() || !record.streamed) {
            let record = record.clone();
            let refusals = &mut lock(&self.evidence).refusals;
            refusals.push(Refusal { record, wanted });
        }
    }

    pub fn take_refusals(&self) -> Vec<Refusal> {
        std::mem::take(&mut lock(&self.evidence).refusals)
    }

    /// The result, or a stream's first event.
    pub fn expect_ok(&self, record: &Record) -> Result<Value, Halt> {
        match record.payloads.first() {
            Some(payload) if record.error.is_none() => Ok(payload.clone()),
            None if record.is_quiet_subscription() && record.ending == Ending::HungUp => {
                Ok(Value::Null)
            }
            _ => {
                let what = record.operation.map_or("the request", Operation::name);
                let expected = match record.is_quiet_subscription() && record.streamed {
                    true => "an update that ends the task, before the stream closes".into(),
                    false => format!("{what} to succeed"),
                };
                let failed = Err(self.wrong_answer(record, expected));
                match blame::empty_stream(record).filter(|id| *id != self.key()) {
                    Some(requirement) => self.counting_against(requirement, failed),
                    None => failed,
                }
            }
        }
    }

    /// One of these errors or, if none is named, any.
    pub fn expect_error(&self, record: &Record, kinds: &[ErrorKind]) -> Result<(), Halt> {
        let kinds = &record.dialect.errors_meeting(self.key(), kinds);
        if let Some(findings) = blame::as_error(record, kinds) {
            self.record_findings(findings, &record.exchange);
            let wanted = match errors::names_no_status(record) {
                true => Wanted::AnyError,
                false => Wanted::one_of(kinds),
            };
            self.note_refusal(record, wanted);
            return Ok(());
        }
        let names = kinds.iter().map(|kind| {
            let code = record.dialect.codes(*kind, record.binding)[0];
            format!("{} ({})", kind.name(), record.binding.show_code(code))
        });
        let expected = if kinds.is_empty() {
            // No name says what was wrong with the request, so the trial's title has to.
            format!("an error ({})", self.spec.title)
        } else {
            names.collect::<Vec<_>>().join(" or ")
        };
        Err(self.wrong_answer(record, expected))
    }

    fn wrong_answer(&self, record: &Record, expected: String) -> Halt {
        if let Some(reason) = blame::optional_method(record) {
            return Halt::NotApplicable(reason);
        }
        self.note_refusal(record, Wanted::Other);
        if let Ok(client) = self.client() {
            let findings = blame::missing_route(record, client, self.target());
            self.record_findings(findings, &record.exchange);
        }
        let at = if record.error.is_some() {
            "error"
        } else {
            "response"
        };
        Failure::new(at, expected, record.describe())
            .shown_by(&record.exchange)
            .into()
    }

    /// Makes the failure of a step that only prepares count against that step's operation.
    pub fn set_up<T>(&self, record: &Record, result: Result<T, Halt>) -> Result<T, Halt> {
        match record.operation {
            Some(operation) => self.counting_against(blame::owner(operation), result),
            None => result,
        }
    }

    /// Makes a failure count against another requirement than the trial's, unless a watcher has
    /// found its cause.
    pub fn counting_against<T>(
        &self,
        requirement: &'static str,
        result: Result<T, Halt>,
    ) -> Result<T, Halt> {
        result.map_err(|halt| match halt {
            Halt::Fail(failure) => self
                .explained(&failure)
                .unwrap_or_else(|| self.blocked(requirement, &failure)),
            other => other,
        })
    }

    /// Not testable because of a failure under another requirement, which is sure to be reported.
    pub fn blocked(&self, requirement: &'static str, failure: &Failure) -> Halt {
        let mut seen_here = Failure {
            seen_in: Some(self.spec.name.clone()),
            ..failure.clone()
        };
        self.attach_evidence(&mut seen_here);
        self.observe(Fact::Blocker(requirement, seen_here));
        Halt::NotTestable(format!(
            "blocked by the failure of {requirement}: expected {}",
            failure.expected
        ))
    }

    /// The halt to give in place of a failure that only repeats what a watcher found.
    pub fn explained(&self, failure: &Failure) -> Option<Halt> {
        let evidence = lock(&self.evidence);
        let cause = blame::cause(failure, &evidence.violations, |at| {
            self.dialect().path(self.wording(), at)
        })?;
        Some(self.blocked(cause.requirement, &cause.failure))
    }
}
