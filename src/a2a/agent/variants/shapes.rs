//! Legal ways to write the same data. Listed in `variants::ALL`.

use prost_reflect::{Kind, MessageDescriptor};
use serde_json::{Value, json};

use crate::a2a::{
    agent::{
        catalog::{Variant, variant},
        json::{set, take, text},
        setup::Setup,
        tools::*,
    },
    model::Operation,
};

#[rustfmt::skip]
pub const VARIANTS: &[Variant] = &[
    variant("whole-seconds", "Writes timestamps without a fraction", |agent| {
        timestamps(agent, |time| format!("{}Z", time.split('.').next().unwrap_or(time)));
        // Its clock has no fraction either, so a task is compared by its whole second.
        agent.calls(LIST, |call| {
            let since = chrono::DateTime::parse_from_rfc3339(call.text("/statusTimestampAfter"));
            if let Ok(since) = since
                && let Ok(next_second) = chrono::DurationRound::duration_round_up(since, chrono::TimeDelta::seconds(1))
            {
                set(&mut call.params, "/statusTimestampAfter", next_second.to_rfc3339());
            }
        });
    }),
    variant("nanoseconds", "Writes timestamps with nine digits of fraction", |agent| {
        timestamps(agent, |time| time.replace('Z', "000000Z"));
    }),
    variant("no-timestamps", "Writes no timestamps", |agent| agent.omit(EVERY, "TaskStatus", "/timestamp")),
    variant("omits-defaults", "Leaves out an empty `tasks` or `configs`, and a `totalSize` of zero", |agent| {
        agent.payloads(&[Operation::ListTasks, Operation::ListPushConfigs], |call, page| {
            for (pointer, default) in [("/tasks", json!([])), ("/configs", json!([])), ("/totalSize", json!(0))] {
                if page.pointer(pointer) == Some(&default) {
                    take(page, pointer);
                }
            }
            if call.operation == Operation::ListPushConfigs && page["nextPageToken"] == "" {
                take(page, "/nextPageToken");
            }
        });
    }),
    variant("writes-defaults", "Writes out empty strings, empty lists and false", |agent| {
        agent.messages(EVERY, write_defaults);
    }),
    variant("unknown-fields", "Adds a member that the proto lacks to every object", |agent| {
        agent.messages(EVERY, |message, value| {
            if !matches!(message.name(), "StreamResponse" | "SendMessageResponse") {
                set(value, "/vendorTrace", json!({"span_id": 7}));
            }
        });
        agent.card(|card| card["vendorTier"] = "gold".into());
    }),
    variant("free-form-lookalikes", "Has `state`, `role`, `timestamp` and snake_case keys in its metadata", |agent| {
        agent.messages(EVERY, |message, value| {
            if message.get_field_by_name("metadata").is_some() && value.get("metadata").is_none() {
                let lookalikes = json!({"state": "done", "role": "user", "timestamp": "noon", "task_id": 1, "parts": [{}]});
                set(value, "/metadata", lookalikes);
            }
        });
    }),
    variant("bare-messages", "Leaves `taskId` and `contextId` off the messages within a task", |agent| {
        agent.each(EVERY, "Message", |message| {
            if take(message, "/taskId").is_some() {
                take(message, "/contextId");
            }
        });
    }),
];

pub fn timestamps(agent: &mut Setup, rewrite: fn(&str) -> String) {
    agent.each(EVERY, "TaskStatus", move |status| {
        if status.get("timestamp").is_some() {
            status["timestamp"] = rewrite(text(status, "/timestamp")).into();
        }
    });
}

fn write_defaults(message: &MessageDescriptor, value: &mut Value) {
    // The specification wants a task's `artifacts` and `history` left out, not empty.
    if message.name() == "Task" {
        return;
    }
    for field in message.fields().filter(|field| !field.supports_presence()) {
        let default = match field.kind() {
            _ if field.is_map() => json!({}),
            _ if field.is_list() => json!([]),
            Kind::String => json!(""),
            Kind::Bool => json!(false),
            _ => continue,
        };
        if value.get(field.json_name()).is_none() {
            value[field.json_name()] = default;
        }
    }
}
