//! Pure functions of what was recorded. Watchers hold every exchange to the rules that apply to
//! all traffic, and [`blame`] says which requirement a bad answer counts against.
//!
//! A session calls [`wire`] on an answer as it came, normalizes it, and then calls [`content`].

pub mod blame;
pub mod deliveries;
pub mod errors;
mod findings;
mod framing;
pub mod inconclusive;
pub mod invalid_input;
mod scalars;
mod schema;
pub mod sdk_bugs;
mod streams;
mod tasks;
#[cfg(test)]
mod tests;
mod translated;
mod watched;
mod watchers;

pub use findings::{Findings, Violation};
use serde_json::Value;
pub use streams::FINAL;
pub use tasks::{KnownTask, KnownTasks, leaves_task_waiting, task_moved_by};
pub use watched::Watched;
pub use watchers::{WATCHERS, Watcher};

use self::schema::Walk;
use super::{
    binding::{Ending, Record},
    model::{
        Binding, COMMON, Dialect, Operation,
        spelling::{self, Kind},
        view::{brief, text},
    },
};
use crate::engine::Failure;

/// A raw call has no operation to judge its answer by. A refusal for lack of credentials often
/// comes from a gateway, and §3.3.2 leaves its form open.
fn judged_operation(record: &Record) -> Option<Operation> {
    record.operation.filter(|_| !record.refused_credentials())
}

/// Each payload with its path.
fn placed<'a>(record: &Record, payloads: &'a [Value]) -> impl Iterator<Item = (&'a Value, String)> {
    let streams = record.operation.is_some_and(Operation::streams);
    let at = move |index| streams.then(|| format!("events[{index}]"));
    let paths = (0..).map(move |index| at(index).unwrap_or_default());
    payloads.iter().zip(paths)
}

/// Judges how an answer is written: its framing, the form of an error, and spelling or, where
/// the dialect has a codec, all of its shape.
pub fn wire(record: &Record) -> Findings {
    let mut findings = Findings::default();
    let Some(operation) = judged_operation(record) else {
        return findings;
    };
    if let Some(failure) = errors::disguised(record) {
        findings.unreadable("HTTP_JSON-STATUS-001", failure);
        return findings;
    }
    if !matches!(record.ending, Ending::Broken(_)) {
        framing::check(record, &mut findings);
    }
    // An unknown route is one cause, which the scenario that expected an answer reports.
    if errors::unrouted(record).is_none() || record.binding != Binding::HttpJson {
        errors::check(record, &mut findings);
    }
    let output = record.dialect.rpc(operation).output();
    for (payload, at) in placed(record, record.as_written()) {
        match record.dialect.codec {
            Some(codec) => translated::reply(codec, record, operation, payload, &at, &mut findings),
            None => misspellings(record.dialect, output.name(), payload, &at, &mut findings),
        }
    }
    findings
}

/// Judges what a normalized answer says: its fields, and the order of a stream.
pub fn content(record: &Record, findings: &mut Findings) {
    let judged = judged_operation(record).filter(|_| errors::disguised(record).is_none());
    let Some(operation) = judged else { return };
    let (output, mut walked) = (COMMON.rpc(operation).output(), Findings::default());
    let mut walk = Walk {
        dialect: COMMON,
        json: record.binding != Binding::Grpc,
        carrier: framing::carrier(record),
        findings: &mut walked,
    };
    for (payload, at) in placed(record, &record.payloads) {
        walk.root(output.name(), payload, &at);
    }
    // The shape of a translation is ours, and that of its source has been judged.
    let is_own_shape = record.dialect.codec.is_none();
    findings.absorb(walked, |key| {
        is_own_shape || translated::RELATIONS.contains(&key)
    });
    if !findings.violations.is_empty() && invalid_input::is_invalid(operation, &record.params) {
        // Taking bad input is the one cause, and handing it back is no second one.
        let violations = &mut findings.violations;
        violations.retain(|violation| !violation.requirement.starts_with("DM-"));
    }
    if let Some(first) = record.payloads.first() {
        errors::routes(record.binding)
            .iter()
            .for_each(|route| findings.saw(route));
        if operation.sends_message() {
            reply_role(operation, first, findings);
        }
    }
    if operation.streams() {
        streams::check(record, findings);
    }
}

/// Judges the public card, as it was served.
pub fn card(dialect: &Dialect, card: &Value) -> Findings {
    let mut findings = Findings::default();
    if let Some(codec) = dialect.codec {
        findings.saw("CARD-STRUCT-001");
        if card["securitySchemes"]
            .as_object()
            .is_some_and(|all| !all.is_empty())
        {
            findings.saw("CARD-STRUCT-003");
        }
        translated::tagged(codec, "AgentCard", card, "", &mut findings);
        return findings;
    }
    document(
        dialect,
        "AgentCard",
        "CARD-STRUCT-001",
        card.clone(),
        &mut findings,
    );
    findings
}

/// Judges a client's request message, and gives it normalized. On gRPC, the JSON is not the client's.
pub fn request(operation: Operation, mut params: Value, json: bool) -> (Findings, Value) {
    let (input, mut findings) = (COMMON.rpc(operation).input(), Findings::default());
    misspellings(COMMON, input.name(), &params, "", &mut findings);
    spelling::normalize(COMMON, input.name(), &mut params);
    let mut walk = Walk {
        dialect: COMMON,
        findings: &mut findings,
        json,
        carrier: "DM-SERIAL-006",
    };
    walk.root(input.name(), &params, "");
    (findings, params)
}

/// Judges JSON that is no answer to an operation, and gives it normalized.
fn document(
    dialect: &Dialect,
    name: &str,
    carrier: &'static str,
    mut json: Value,
    findings: &mut Findings,
) -> Value {
    misspellings(dialect, name, &json, "", findings);
    spelling::normalize(dialect, name, &mut json);
    let mut walk = Walk {
        dialect,
        findings,
        json: true,
        carrier,
    };
    walk.root(name, &json, "");
    json
}

fn misspellings(dialect: &Dialect, name: &str, json: &Value, at: &str, findings: &mut Findings) {
    for found in spelling::find(dialect, name, json, invalid_input::holds_bad_input) {
        let (requirement, expected) = match found.kind {
            Kind::Key => ("DM-SERIAL-001", format!("the key {:?}", found.correct)),
            Kind::Enum => {
                let requirement = match dialect.requirement("DM-SERIAL-002") {
                    Some(_) => "DM-SERIAL-002",
                    // With no rule that demands names, ProtoJSON allows numbers too.
                    None if found.written.is_number() => continue,
                    None if found.correct.starts_with("ROLE_") => "DM-MSG-002",
                    None => "DM-TASK-002",
                };
                (requirement, format!("{:?}", found.correct))
            }
            Kind::Timestamp if !dialect.rules.has_utc_times => continue,
            Kind::Timestamp => ("DM-SERIAL-003", scalars::utc_like(&found.correct)),
        };
        let failure = Failure::new(found.at(at), expected, brief(&found.written));
        findings.violate(requirement, failure);
    }
}

fn reply_role(operation: Operation, reply: &Value, findings: &mut Findings) {
    if operation.streams() {
        findings.saw("CORE-STREAM-001");
    }
    let role = text(&reply["message"], "role");
    if matches!(role, "ROLE_AGENT" | "ROLE_USER") {
        let at = if operation.streams() {
            "events[0].message.role"
        } else {
            "message.role"
        };
        findings.check("DM-MSG-003", role == "ROLE_AGENT", || {
            Failure::new(at, "ROLE_AGENT", role)
        });
    }
}
