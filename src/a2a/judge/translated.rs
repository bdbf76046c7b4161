//! Judges what a dialect with a codec writes, before any translation: tagged JSON by the dialect's
//! JSON Schema, and the rest by its proto. Asked of every answer, and of the card.

use serde_json::Value;

use super::{Findings, framing, invalid_input, misspellings, schema::Walk};
use crate::{
    a2a::{
        binding::Record,
        model::{
            Binding, Codec, Operation, Written,
            json_schema::Slip,
            spelling,
            view::{brief, member},
        },
    },
    engine::Failure,
};

/// The rules that relate one value to another, which only the common form is held to.
pub const RELATIONS: [&str; 2] = ["DM-ART-002", "DM-MSG-004"];

pub fn reply(
    codec: &dyn Codec,
    record: &Record,
    operation: Operation,
    reply: &Value,
    at: &str,
    findings: &mut Findings,
) {
    let carrier = framing::carrier(record);
    match codec.written(record.binding, operation, reply) {
        Written::Tagged {
            definition,
            member: inside,
        } => {
            if record.binding == Binding::HttpJson {
                findings.notes.push(format!(
                    "REST answers hold the objects of A2A {} §6, with `kind`; clients that follow its proto cannot read them",
                    record.dialect.version
                ));
            }
            match inside {
                Some(key) => tagged(codec, definition, &reply[key], &member(at, key), findings),
                None => tagged(codec, definition, reply, at, findings),
            }
        }
        Written::Proto(mut reply) => {
            let (dialect, output) = (record.dialect, record.dialect.rpc(operation).output());
            misspellings(dialect, output.name(), &reply, at, findings);
            spelling::normalize(dialect, output.name(), &mut reply);
            let mut walked = Findings::default();
            let json = record.binding != Binding::Grpc;
            Walk {
                dialect,
                findings: &mut walked,
                json,
                carrier,
            }
            .root(output.name(), &reply, at);
            findings.absorb(walked, |key| !RELATIONS.contains(&key));
        }
        Written::Unknown(expected) => {
            let key = if operation.streams() {
                carrier
            } else {
                "CORE-SEND-001"
            };
            findings.unreadable(key, Failure::new(at, expected, brief(reply)));
        }
    }
}

pub fn tagged(
    codec: &dyn Codec,
    definition: &str,
    value: &Value,
    at: &str,
    findings: &mut Findings,
) {
    if value
        .as_object()
        .is_some_and(|object| invalid_input::holds_bad_input(definition, object))
    {
        return;
    }
    let (schema, mut value) = (codec.schema(), value.clone());
    let slips = schema.tidy(definition, &mut value, at);
    let mismatches = schema.mismatches(definition, &value, at);
    ["DM-SERIAL-001", "DM-SERIAL-006", "DM-SERIAL-009"]
        .into_iter()
        .for_each(|key| findings.saw(key));
    if value.get("kind").is_some() {
        findings.saw("DM-KIND-001");
    }
    for slip in slips {
        match slip {
            Slip::Key(at, written, right) => {
                let failure =
                    Failure::new(at, format!("the key {right:?}"), format!("{written:?}"));
                findings.violate("DM-SERIAL-001", failure);
            }
            // One that is required fails as missing.
            Slip::Null(at) if mismatches.iter().any(|(_, failure)| failure.at == at) => {}
            Slip::Null(at) => findings.violate(
                "DM-SERIAL-009",
                Failure::new(at, "a value, or no such field", "null"),
            ),
        }
    }
    for (key, failure) in mismatches {
        // No scenario can reason about a task whose state it cannot read, or about no object at all.
        if key == "DM-TASK-002" || failure.at == at {
            findings.unreadable(key, failure);
        } else {
            findings.violate(key, failure);
        }
    }
}
