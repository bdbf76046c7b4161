//! Takes the content out of strangers' tasks, and leaves the shape that checks judge: field names,
//! types, task and context IDs, states and times. A call's `screen` applies it to what comes back.
//!
//! It works from a list of what may stay, so a field that it does not know, in a task however
//! malformed, goes. Names are compared by their letters, which covers each version and misspelling.

use std::{
    collections::{HashMap, HashSet},
    mem,
    sync::LazyLock,
};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value};

use crate::a2a::model::view::{is_base64, letters};

/// Stands for a value or a key.
pub const WITHHELD: &str = "[withheld]";
/// The metadata key of a message that the kit made invalid. It outlasts the run that sent it.
pub const INVALID_ON_PURPOSE: &str = "agent-tck/invalidOnPurpose";

/// The fields of a task, and of the answers that carry tasks or their webhook configurations.
const FIELDS: &str = "tasks configs nextpagetoken pagesize totalsize task message statusupdate \
    artifactupdate id taskid contextid status state timestamp seconds nanos history artifacts \
    artifact artifactid name description parts content extensions referencetaskids messageid role \
    metadata data text raw url filename mediatype kind type file uri bytes mimetype filewithuri \
    filewithbytes append lastchunk final tenant token authentication scheme schemes credentials \
    pushnotificationconfig";
/// The values of `state`, `role` and `kind` that stay, right or wrong.
const WORDS: &str = "unspecified unknown submitted working running completed failed canceled \
    cancelled rejected inputrequired authrequired user agent assistant system task message \
    statusupdate artifactupdate text file data";
/// Only a task, or a part of one, has these.
const CONTENT: [&str; 4] = ["history", "artifacts", "artifact", "parts"];
const LONGEST_TIME: usize = 40;

fn is_field(name: &str) -> bool {
    static ALL: LazyLock<HashSet<&str>> = LazyLock::new(|| FIELDS.split(' ').collect());
    ALL.contains(name)
}

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|each| each == word)
}

/// The member whose name has these letters.
pub fn field<'a>(object: &'a Value, name: &str) -> &'a Value {
    let mut members = object.as_object().into_iter().flatten();
    let found = members.find(|(key, _)| letters(key) == name);
    found.map_or(&Value::Null, |(_, value)| value)
}

/// The ID of a task, or of the task that an update, a message or a configuration belongs to.
pub fn task_id(holder: &Value) -> &str {
    let named = field(holder, "taskid").as_str().filter(|id| !id.is_empty());
    // In the proto of 0.3, a webhook configuration has its task's ID only in its name.
    let in_name = || {
        holder.get("pushNotificationConfig")?;
        holder["name"]
            .as_str()?
            .strip_prefix("tasks/")?
            .split('/')
            .next()
    };
    named
        .or(holder["id"].as_str())
        .or_else(in_name)
        .unwrap_or_default()
}

/// Whether a value stands for withheld content, or is an object some of whose keys do.
pub fn is_withheld(value: &Value) -> bool {
    match value {
        Value::String(text) => text.starts_with(WITHHELD) || *text == withheld_bytes(),
        other => other.get(WITHHELD).is_some(),
    }
}

fn withheld_bytes() -> String {
    BASE64_STANDARD.encode(WITHHELD)
}

/// Whether free text, such as an error's message, seems to have a task printed in it.
pub fn quotes_a_task(text: &str) -> bool {
    // Pydantic quotes the value that it refuses as `input_value`.
    let names = ["parts", "history", "artifacts", "metadata", "input_value"];
    let is_given_a_value = |name: &&str| {
        text.match_indices(*name).any(|(at, _)| {
            let after = text[at + name.len()..].trim_start_matches(['"', '\'', '\\', ' ']);
            let value = after.trim_start_matches([':', ' ']);
            value.starts_with(['=', '{', '[']) || after.starts_with("&quot;")
        })
    };
    names.iter().any(is_given_a_value)
}

pub struct Withholder<F> {
    /// Says whether a task, or a part of one, is the run's.
    is_own: F,
    pub has_withheld: bool,
    /// Artifact IDs are numbered, since a check looks for two that are the same.
    artifacts: HashMap<String, usize>,
}

impl<F: FnMut(&Value) -> bool> Withholder<F> {
    pub fn new(is_own: F) -> Self {
        Self {
            is_own,
            has_withheld: false,
            artifacts: HashMap::new(),
        }
    }

    /// For what should hold no stranger's task: withholds any that it does hold, and each string
    /// that `is_private`.
    pub fn among(&mut self, value: &mut Value, is_private: fn(&str) -> bool) {
        if self.is_about_a_task(value) {
            return self.all_but_own(value);
        }
        match value {
            Value::String(text) if is_private(text) => self.replace(value, WITHHELD.into()),
            Value::Array(items) => items
                .iter_mut()
                .for_each(|item| self.among(item, is_private)),
            Value::Object(members) => members
                .values_mut()
                .for_each(|it| self.among(it, is_private)),
            _ => {}
        }
    }

    fn is_about_a_task(&self, value: &Value) -> bool {
        let is_config = || {
            (value["url"].is_string() && field(value, "taskid").is_string())
                || field(value, "pushnotificationconfig").is_object()
        };
        !task_id(value).is_empty()
            && (value["status"].is_object()
                || CONTENT.iter().any(|name| value.get(name).is_some())
                || is_config())
    }

    /// Withholds all but the run's own tasks.
    pub fn all_but_own(&mut self, value: &mut Value) {
        self.value(value, "", None);
    }

    /// As [`Self::all_but_own`], for a page of tasks, whose own keys and counts are the agent's.
    pub fn page(&mut self, page: &mut Value) {
        let has = |name: &&str| page.get(name).is_some();
        let is_task =
            !has(&"tasks") && ["id", "status", "metadata"].iter().chain(&CONTENT).any(has);
        let Some(members) = page.as_object_mut().filter(|_| !is_task) else {
            return self.all_but_own(page);
        };
        for (key, member) in members.iter_mut().filter(|(_, it)| !it.is_number()) {
            self.value(member, &letters(key), None);
        }
    }

    /// `name` is that of the field. `ids` are those of the stranger's task that this is inside.
    fn value(&mut self, value: &mut Value, name: &str, ids: Option<&[Value]>) {
        let is_id = matches!(name, "id" | "taskid" | "contextid");
        let is_known_id = is_id && ids.is_none_or(|ids| ids.contains(value));
        let is_paging = ids.is_none() && matches!(name, "nextpagetoken" | "pagesize" | "totalsize");
        match value {
            Value::Null => {}
            _ if matches!(name, "metadata" | "data") => self.free_form(value),
            Value::Object(_) => self.object(value, ids),
            Value::Array(items) => (items.iter_mut()).for_each(|item| self.value(item, name, ids)),
            Value::Bool(_) => {}
            _ if is_known_id || is_paging => {}
            Value::Number(_) if is_among("state role timestamp seconds nanos", name) => {}
            Value::Number(_) => self.replace(value, 0.into()),
            Value::String(text) => {
                if let Some(stand_in) = self.stand_in(text, name) {
                    self.replace(value, stand_in.into());
                }
            }
        }
    }

    fn object(&mut self, object: &mut Value, ids: Option<&[Value]>) {
        let is_task = ids.is_none() && !task_id(object).is_empty();
        if is_task && (self.is_own)(object) {
            return;
        }
        let own_ids = ["id", "taskid", "contextid"].map(|name| match field(object, name) {
            id @ Value::String(_) if is_task => id.clone(),
            _ => Value::Null,
        });
        let ids = if is_task { Some(&own_ids[..]) } else { ids };
        let Some(members) = object.as_object_mut() else {
            return;
        };
        for (key, mut member) in mem::take(members) {
            let name = letters(&key);
            if key.is_ascii() && is_field(&name) {
                self.value(&mut member, &name, ids);
                members.insert(key, member);
            } else {
                self.has_withheld = true;
                members.insert(WITHHELD.into(), WITHHELD.into());
            }
        }
    }

    /// Metadata and data, whose keys and layout are content too.
    fn free_form(&mut self, value: &mut Value) {
        let Value::Object(members) = value else {
            return self.replace(value, WITHHELD.into());
        };
        let stand_in = |key: &String| match key == INVALID_ON_PURPOSE {
            true => (key.clone(), true.into()),
            false => (WITHHELD.into(), WITHHELD.into()),
        };
        let members: Map<_, _> = members.keys().map(stand_in).collect();
        self.replace(value, members.into());
    }

    /// None if the text stays. What takes its place is valid only if it was.
    fn stand_in(&mut self, text: &str, name: &str) -> Option<String> {
        let is_word = || {
            let word = letters(text);
            let word = word.trim_start_matches("taskstate");
            text.is_ascii() && is_among(WORDS, word.trim_start_matches("role"))
        };
        let in_time = |c: char| c.is_ascii_digit() || "-:.+ TZtz".contains(c);
        match name {
            _ if text.is_empty() => None,
            "state" | "status" | "role" | "kind" | "type" if is_word() => None,
            "timestamp" | "seconds" if text.len() <= LONGEST_TIME && text.chars().all(in_time) => {
                None
            }
            "raw" | "bytes" | "filewithbytes" if is_base64(text) => Some(withheld_bytes()),
            "artifactid" => {
                let next = self.artifacts.len() + 1;
                let number = self.artifacts.entry(text.to_owned()).or_insert(next);
                Some(format!("{WITHHELD}-{number}"))
            }
            _ => Some(WITHHELD.into()),
        }
    }

    fn replace(&mut self, value: &mut Value, stand_in: Value) {
        self.has_withheld |= *value != stand_in;
        *value = stand_in;
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::a2a::model::{V1_0, schema::ValueType};

    fn page(mut page: Value) -> Value {
        Withholder::new(|task: &Value| task["id"] == "ours").page(&mut page);
        page
    }

    #[test]
    fn a_strangers_task_keeps_its_shape_and_the_runs_own_is_whole() {
        let task = |id| {
            json!({"id": id, "context_id": "c", "status": {"state": "working", "timestamp": "2026-03-01 10:00"},
                "history": [{"messageId": "m", "role": 1, "taskId": id, "parts": [
                    {"text": "private"}, {"text": 7}, {"raw": "AAE="}, {"raw": "?"}, {"data": {"a": 1}}]}],
                "artifacts": [{"artifactId": "a"}, {"artifactId": "b"}, {"artifactId": "a"}]})
        };
        let shown = page(json!({"tasks": [task("ours"), task("t")], "nextPageToken": "n"}));
        let stranger = json!({"id": "t", "context_id": "c", "status": {"state": "working", "timestamp": "2026-03-01 10:00"},
            "history": [{"messageId": WITHHELD, "role": 1, "taskId": "t", "parts": [
                {"text": WITHHELD}, {"text": 0}, {"raw": withheld_bytes()}, {"raw": WITHHELD}, {"data": {WITHHELD: WITHHELD}}]}],
            "artifacts": [{"artifactId": "[withheld]-1"}, {"artifactId": "[withheld]-2"}, {"artifactId": "[withheld]-1"}]});
        assert_eq!(
            shown,
            json!({"tasks": [task("ours"), stranger], "nextPageToken": "n"})
        );
    }

    #[test]
    fn nothing_private_survives_in_any_field_of_a_malformed_task() {
        let values = [
            json!("PRIVATE"),
            json!(["PRIVATE"]),
            json!({"PRIVATE": "PRIVATE", "id": "PRIVATE", "text": ["PRIVATE"]}),
            json!({"id": "ours", "text": "PRIVATE"}),
        ];
        for name in FIELDS
            .split(' ')
            .filter(|name| *name != "tasks")
            .chain(["PRIVATE"])
        {
            for value in &values {
                let mut task = json!({"id": "t", "history": [{name: value}]});
                if !(name.ends_with("id") && value.is_string()) && name != "id" {
                    task[name] = value.clone();
                }
                for listing in [json!({"tasks": [task]}), json!([task]), task] {
                    let shown = page(listing).to_string();
                    assert!(!shown.contains("PRIVATE"), "{name}: {shown}");
                }
            }
        }
        let shown = page(json!({"items": ["PRIVATE", {"text": "PRIVATE"}]}));
        assert_eq!(shown, json!({"items": [WITHHELD, {"text": WITHHELD}]}));
    }

    #[test]
    fn every_field_that_a_task_can_have_keeps_its_name() {
        let mut due = vec![
            "ListTasksResponse",
            "StreamResponse",
            "ListTaskPushNotificationConfigsResponse",
        ];
        while let Some(message) = due.pop() {
            for field in &V1_0.shape(message).unwrap().fields {
                let name = &field.json_name;
                assert!(is_field(&letters(name)), "{name}");
                if let ValueType::Message(inner) = &field.value {
                    due.push(inner);
                }
            }
        }
    }

    #[test]
    fn an_error_loses_only_the_tasks_that_it_quotes() {
        let error = |printed: &str, text: &str| {
            json!({"message": "history must not be negative", "status": "INTERNAL", "details": [
                {"metadata": {"taskId": "t", "hint": "none"}}, printed, {"id": "t", "history": [{"text": text}]}]})
        };
        let mut shown = error("bad Task(parts=['private'])", "private");
        Withholder::new(|_: &Value| false).among(&mut shown, quotes_a_task);
        assert_eq!(shown, error(WITHHELD, WITHHELD));
    }
}
