//! Which requirement a bad answer counts against.

use std::sync::Arc;

use serde_json::Value;

use super::Trial;
use crate::net::lock;
use crate::{
    a2a::{
        binding::Record,
        model::{Binding, ErrorKind, Operation},
        watch::{Findings, errors},
    },
    engine::{Failure, Halt},
};

/// The requirement that an operation works at all.
fn owner(operation: Operation) -> &'static str {
    match operation {
        Operation::SendMessage => "CORE-SEND-001",
        Operation::SendStreamingMessage => "CORE-STREAM-001",
        Operation::GetTask => "CORE-GET-001",
        Operation::ListTasks => "CORE-LIST-001",
        Operation::CancelTask => "CORE-CANCEL-001",
        Operation::SubscribeToTask => "STREAM-SUB-001",
        Operation::CreatePushConfig => "PUSH-CREATE-001",
        Operation::GetPushConfig => "PUSH-GET-001",
        Operation::ListPushConfigs => "PUSH-LIST-001",
        Operation::DeletePushConfig => "PUSH-DEL-001",
        Operation::GetExtendedAgentCard => "CARD-EXT-001",
    }
}

impl Trial {
    /// The result, or a stream's first event.
    pub fn expect_ok(&self, record: &Record) -> Result<Value, Halt> {
        match record.payloads.first() {
            Some(payload) if record.error.is_none() => Ok(payload.clone()),
            _ => {
                let what = record.operation.map_or("the request", Operation::method);
                Err(self.wrong_answer(record, format!("{what} to succeed")))
            }
        }
    }

    /// One of these errors or, if none is named, any.
    pub fn expect_error(&self, record: &Record, kinds: &[ErrorKind]) -> Result<(), Halt> {
        let fitting: Vec<_> = kinds
            .iter()
            .filter(|kind| record.is_error(**kind))
            .collect();
        // A bare 404 from a router is not TaskNotFoundError, though it has the same status.
        let unrouted = errors::unrouted(record).is_some()
            && !kinds.is_empty()
            && !kinds.contains(&ErrorKind::MethodNotFound);
        let Some(error) = record
            .error
            .as_ref()
            .filter(|_| kinds.is_empty() || !fitting.is_empty())
        else {
            let names = kinds.iter().map(|kind| {
                format!(
                    "{} ({})",
                    kind.name(),
                    record.binding.show_code(kind.codes(record.binding)[0])
                )
            });
            let expected = if kinds.is_empty() {
                // No name says what was wrong with the request, so the trial's title has to.
                format!("an error ({})", self.spec.title)
            } else {
                names.collect::<Vec<_>>().join(" or ")
            };
            return Err(self.wrong_answer(record, expected));
        };
        if let ([kind, ..], None) = (
            fitting.as_slice(),
            error.kind.or_else(|| error.named_kind()),
        ) {
            let mut findings = Findings::default();
            if unrouted && record.binding == Binding::HttpJson {
                // The watchers held back, not knowing that this is an error of A2A's.
                errors::check(record, &mut findings);
            }
            if record.operation.is_some() && fitting.iter().all(|kind| kind.reason().is_some()) {
                errors::error_info(record.binding, error, **kind, &mut findings);
            }
            self.post(findings, &record.exchange);
        }
        Ok(())
    }

    fn wrong_answer(&self, record: &Record, expected: String) -> Halt {
        let at = if record.error.is_some() {
            "error"
        } else {
            "response"
        };
        if let (Some(requirement), Some(operation)) = (errors::unrouted(record), record.operation) {
            let (verb, path) = operation.route();
            let name = if record.binding == Binding::HttpJson {
                format!("{verb} {path}")
            } else {
                operation.method().to_owned()
            };
            let failure = Failure::new("error", format!("{name} to be served"), record.describe());
            let mut findings = Findings::default();
            // What the card leaves undeclared need not exist, so long as it is refused rightly.
            let declared = operation
                .capability()
                .is_none_or(|capability| self.target().declares(capability));
            if declared && self.spec.requirement == owner(operation) {
                findings.breach(
                    requirement,
                    Failure {
                        at: "route".into(),
                        ..failure
                    },
                );
            } else if declared {
                findings.spoil(requirement, failure);
            }
            self.post(findings, &record.exchange);
        }
        Failure::new(at, expected, record.describe())
            .shown_by(&record.exchange)
            .into()
    }

    /// Makes the failure of a step that only prepares count against that step's operation.
    pub fn set_up<T>(&self, record: &Record, result: Result<T, Halt>) -> Result<T, Halt> {
        result.map_err(|halt| match (halt, record.operation) {
            (Halt::Fail(failure), Some(operation)) => self
                .explained(&failure)
                .unwrap_or_else(|| self.blocked(owner(operation), &failure)),
            (halt, _) => halt,
        })
    }

    /// Not testable because of a failure under another requirement, which is sure to be reported.
    pub fn blocked(&self, requirement: &'static str, failure: &Failure) -> Halt {
        if let Some(interface) = &self.interface {
            interface.blocked_by(
                requirement,
                &Failure {
                    seen_in: Some(self.spec.name.clone()),
                    ..failure.clone()
                },
            );
        }
        Halt::NotTestable(format!(
            "blocked by the failure of {requirement}: expected {}",
            failure.expected
        ))
    }

    /// The halt to give in place of a failure that only repeats what a watcher found.
    pub fn explained(&self, failure: &Failure) -> Option<Halt> {
        let exchange = failure.exchange.as_ref()?;
        let log = lock(&self.log);
        let cause = log.breaches.iter().find(|breach| {
            let there = breach
                .failure
                .exchange
                .as_ref()
                .is_some_and(|shown| Arc::ptr_eq(shown, exchange));
            // A field that is absent or of the wrong type cannot be compared with anything.
            let unreadable = breach.requirement.starts_with("DM-")
                && !MENDED_OR_READABLE.contains(&breach.requirement);
            let in_the_way =
                breach.spoils_exchange || (unreadable && overlap(&breach.failure.at, &failure.at));
            there && in_the_way
        })?;
        Some(self.blocked(cause.requirement, &cause.failure))
    }
}

/// Data-model breaches after which a scenario can still read the value.
const MENDED_OR_READABLE: [&str; 4] = [
    "DM-SERIAL-001",
    "DM-SERIAL-002",
    "DM-TASK-003",
    "DM-TASK-004",
];

/// Whether one path is the other, or lies inside it.
fn overlap(one: &str, other: &str) -> bool {
    let inside = |inner: &str, outer: &str| {
        inner
            .strip_prefix(outer)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    };
    inside(one, other) || inside(other, one)
}

#[cfg(test)]
mod tests {
    use super::overlap;

    #[test]
    fn paths_overlap_only_at_whole_steps() {
        assert!(overlap("task.status", "task.status.state"));
        assert!(overlap("tasks[1].id", "tasks"));
        assert!(!overlap("task.id", "task.identity"));
        assert!(!overlap("tasks[1]", "tasks[10]"));
    }
}
