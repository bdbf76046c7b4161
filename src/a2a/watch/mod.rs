//! Watchers: rules that hold for all traffic, each reported under its own requirement.

mod board;
pub mod deliveries;
pub mod errors;
mod findings;
mod framing;
pub mod provoked;
mod roster;
mod scalars;
mod schema;
mod streams;
mod tasks;
#[cfg(test)]
mod tests;

pub use board::Board;
pub use findings::{Breach, Findings};
pub use roster::{WATCHERS, Watcher};
use serde_json::Value;
pub use tasks::TaskBook;

use self::schema::Walk;
use super::{
    binding::{Ending, Record},
    model::{Binding, Operation, view::text},
};
use crate::engine::Failure;

/// Judges one exchange on its own, and mends the spelling of its payloads.
pub fn inspect(record: &mut Record, lingered: bool) -> Findings {
    let mut findings = Findings::default();
    // A raw call has no operation to judge its answer by. A refusal for lack of credentials often
    // comes from a gateway, and §3.3.2 leaves its form open.
    let Some(operation) = record.operation.filter(|_| !record.refused_credentials()) else {
        return findings;
    };
    if errors::disguised(record, &mut findings) {
        return findings;
    }
    if !matches!(record.ending, Ending::Broken(_)) {
        framing::check(record, &mut findings);
    }
    // An unknown route is one cause, which the scenario that expected an answer reports.
    if errors::unrouted(record).is_none() || record.binding != Binding::HttpJson {
        errors::check(record, &mut findings);
    }

    let output = operation.descriptor().output();
    let mut walk = Walk {
        json: record.binding != Binding::Grpc,
        carrier: framing::carrier(record),
        findings: &mut findings,
    };
    for (index, payload) in record.payloads.iter_mut().enumerate() {
        let at = if operation.streams() {
            format!("events[{index}]")
        } else {
            String::new()
        };
        walk.root(output.name(), payload, &at);
    }
    if !findings.breaches.is_empty() && provoked::is_invalid(operation, &record.params) {
        // Taking bad input is the one cause, and handing it back is no second one.
        findings
            .breaches
            .retain(|breach| !breach.requirement.starts_with("DM-"));
    }
    if let Some(first) = record.payloads.first() {
        errors::routes(record.binding)
            .iter()
            .for_each(|route| findings.saw(route));
        if operation.sends_message() {
            reply_role(operation, first, &mut findings);
        }
    }
    if operation.streams() {
        streams::check(record, lingered, &mut findings);
    }
    findings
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

/// Holds the public card to the schema.
pub fn inspect_card(card: &mut Value) -> Findings {
    let mut findings = Findings::default();
    Walk {
        findings: &mut findings,
        json: true,
        carrier: "CARD-STRUCT-001",
    }
    .root("AgentCard", card, "");
    findings
}

/// Mends an event for a scenario that reads it before its stream is judged.
pub fn mend_event(binding: Binding, event: &mut Value) {
    let findings = &mut Findings::default();
    Walk {
        findings,
        json: binding != Binding::Grpc,
        carrier: "",
    }
    .root("StreamResponse", event, "");
}
