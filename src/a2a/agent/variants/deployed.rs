//! Agents as they are deployed: with an input of their own, or a listing that is an index.
//! Listed in `variants::ALL`.

use std::collections::HashMap;

use chrono::{TimeDelta, Utc};
use serde_json::{Value, json};

use super::conduct::{plan, status};
use crate::a2a::{
    agent::{
        catalog::{Variant, variant},
        json::{edit, items, text},
        setup::{Memory, Setup},
        tools::*,
    },
    model::{
        ErrorKind::{ContentTypeNotSupported, InvalidParams},
        state,
        view::updated_at,
    },
};

#[rustfmt::skip]
pub const VARIANTS: &[Variant] = &[
    variant("takes-only-json", "Declares JSON alone, and refuses every part that is no data", |agent| {
        takes_only(agent, "application/json", |part| part.get("data").is_some());
    }),
    variant("takes-only-pdf", "Declares PDF alone, and refuses every part that is no such file", |agent| {
        // "%PDF-1", in Base64.
        takes_only(agent, "application/pdf", |part| part["raw"].as_str().is_some_and(|raw| raw.starts_with("JVBERi0x")));
    }),
    variant("fails-without-text", "Declares JSON alone, and fails every task whose message has no text", |agent| {
        agent.card(|card| card["defaultInputModes"] = json!(["application/json"]));
        agent.script(|prompt, inner| match prompt.text {
            "" => plan([status(state::WORKING, None), status(state::FAILED, Some("I cannot read that."))]),
            _ => inner(prompt),
        });
    }),
    variant("caps-history", "Refuses to read more than ten messages of a task's history", |agent| {
        agent.refuse(GET, InvalidParams, |call| call.number("/historyLength") > Some(10));
    }),
    variant("listing-lags", "Lists a task's latest change only a second after it, and until then the turn before", list_late),
    variant("listing-in-whole-seconds", "Lists a task's time cut to seconds, and gives it in full elsewhere", |agent| {
        agent.each(LIST, "TaskStatus", |status| edit(status, "/timestamp", |time| {
            *time = format!("{}Z", text(time, "").split(['.', 'Z']).next().unwrap_or_default()).into();
        }));
    }),
];

fn takes_only(agent: &mut Setup, mode: &'static str, takes: fn(&Value) -> bool) {
    agent.card(move |card| card["defaultInputModes"] = json!([mode]));
    agent.refuse(SENDS, ContentTypeNotSupported, move |call| {
        !items(&call.params, "/message/parts").iter().all(takes)
    });
}

fn list_late(agent: &mut Setup) {
    let turns = Memory::<HashMap<String, Vec<Value>>>::default();
    let seen = turns.clone();
    agent.payloads(SEND, move |_, answer| {
        let (id, status) = (
            text(answer, "/task/id").to_owned(),
            answer["task"]["status"].clone(),
        );
        seen.with(|all| all.entry(id).or_default().push(status));
    });
    let indexed = move |task: &Value| {
        if updated_at(task).is_none_or(|time| Utc::now() - time > TimeDelta::seconds(1)) {
            return Some(task.clone());
        }
        let is_earlier = |status: &&Value| **status != task["status"];
        let earlier = turns.with(|all| {
            all.get(text(task, "/id"))?
                .iter()
                .rfind(is_earlier)
                .cloned()
        });
        let mut task = task.clone();
        task["status"] = earlier?;
        Some(task)
    };
    agent.payloads(LIST, move |_, page| {
        edit(page, "/tasks", |tasks| {
            *tasks = items(tasks, "").iter().filter_map(&indexed).collect()
        });
    });
}
