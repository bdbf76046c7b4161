//! Which requirement a bad answer counts against, so that one cause gives one failure.
//! A session calls these with what it has recorded, and keeps what they give.

use std::sync::Arc;

use super::{Findings, Violation, errors};
use crate::{
    a2a::{
        binding::{Client, Ending, Record},
        card::Target,
        model::{Binding, ErrorKind, Operation},
    },
    engine::{Failure, Halt, Outcome},
};

/// The requirement that an operation works at all.
pub fn owner(operation: Operation) -> &'static str {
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

/// The requirement that a stream with nothing in it breaks, whichever trial wanted its events.
pub fn empty_stream(record: &Record) -> Option<&'static str> {
    let operation = record.operation.filter(|operation| operation.streams())?;
    let empty = record.streamed && record.payloads.is_empty() && record.error.is_none();
    // What need not open with anything can only have ended too soon.
    let requirement = if record.is_quiet_subscription() {
        "STREAM-SUB-002"
    } else {
        owner(operation)
    };
    (empty && record.ending == Ending::Closed).then_some(requirement)
}

/// Why there is nothing to test, if the agent leaves out a method that it may leave out.
pub fn optional_method(record: &Record) -> Option<String> {
    let is_optional = |it: &Operation| record.dialect.rules.optional_methods.contains(it);
    let operation = record.operation.filter(is_optional)?;
    let absent = [ErrorKind::MethodNotFound, ErrorKind::UnsupportedOperation];
    let is_absent =
        record.binding == Binding::JsonRpc && absent.iter().any(|it| record.is_error(*it));
    is_absent.then(|| {
        format!(
            "the agent does not offer {}, which is optional",
            operation.name()
        )
    })
}

/// Whether the answer is one of these errors or, if none is named, any. If so, gives what the
/// watchers could not judge without knowing which error was meant.
pub fn as_error(record: &Record, kinds: &[ErrorKind]) -> Option<Findings> {
    let error = record.error.as_ref()?;
    let fitting: Vec<_> = kinds
        .iter()
        .filter(|kind| record.is_error(**kind))
        .collect();
    let mut findings = Findings::default();
    if errors::names_no_status(record) {
        // One that names its error has been held to that error's statuses.
        let is_unheld = error.kind.or_else(|| error.named_kind()).is_none() || fitting.is_empty();
        // A missing route has a requirement of its own.
        if is_unheld && (errors::unrouted(record).is_none() || !fitting.is_empty()) {
            errors::fitting_status(record, kinds, &mut findings);
        }
        return Some(findings);
    }
    let Some(kind) = fitting.first() else {
        return kinds.is_empty().then_some(findings);
    };
    if error.kind.or_else(|| error.named_kind()).is_none() {
        // A bare 404 from a router is not TaskNotFoundError, though it has the same status.
        let unrouted =
            errors::unrouted(record).is_some() && !kinds.contains(&ErrorKind::MethodNotFound);
        if unrouted && record.binding == Binding::HttpJson {
            errors::check(record, &mut findings);
        }
        if record.operation.is_some() && fitting.iter().all(|kind| !kind.is_generic()) {
            errors::error_info(record, error, **kind, &mut findings);
        }
    }
    Some(findings)
}

/// What an unwanted answer shows about routing.
pub fn missing_route(record: &Record, client: &Client, target: &Target) -> Findings {
    let mut findings = Findings::default();
    let (Some(requirement), Some(operation)) = (errors::unrouted(record), record.operation) else {
        return findings;
    };
    // What the card leaves undeclared need not exist, so long as it is refused rightly.
    if !target.offers(operation) {
        return findings;
    }
    let route = record.dialect.route(operation);
    let expected = match record.binding {
        Binding::HttpJson => format!(
            "{} {} to be served{}",
            route.verb,
            route.path,
            client.tenant_in_paths()
        ),
        binding => format!("{} to be served", route.name_on(binding)),
    };
    let failure = Failure::new("error", expected, record.describe());
    findings.unreadable(requirement, failure);
    findings
}

/// The watcher's finding that this failure only repeats. `on_wire` gives a place as it was sent.
pub fn cause<'a>(
    failure: &Failure,
    found: &'a [Violation],
    on_wire: impl Fn(&str) -> String,
) -> Option<&'a Violation> {
    let exchange = failure.exchange.as_ref()?;
    found.iter().find(|violation| {
        let shown = violation.failure.exchange.as_ref();
        // A field that is absent or of the wrong type cannot be compared with anything.
        let bad_field = violation.requirement.starts_with("DM-")
            && !STILL_READABLE.contains(&violation.requirement)
            && overlap(&on_wire(&violation.failure.at), &on_wire(&failure.at));
        shown.is_some_and(|shown| Arc::ptr_eq(shown, exchange))
            && (violation.unreadable || bad_field)
    })
}

/// A trial's outcome. It also fails if a watcher found its own requirement broken in its traffic.
pub fn outcome(tested: &str, result: Result<(), Halt>, found: &[Violation]) -> Outcome {
    let own = found
        .iter()
        .find(|violation| violation.requirement == tested);
    match (own, result) {
        (_, result @ Err(Halt::Fail(_))) | (None, result) => result.into(),
        (Some(violation), _) => Outcome::Fail(vec![Failure {
            seen_in: None,
            ..violation.failure.clone()
        }]),
    }
}

/// Data-model violations after which a scenario can still read the value.
const STILL_READABLE: [&str; 4] = [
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
