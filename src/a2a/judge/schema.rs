//! Holds a normalized message to its dialect's strict schema: required fields, one-ofs and types.
//! Used for answers, webhook calls and the card.

use serde_json::{Map, Value};

use super::{findings::Findings, invalid_input, scalars};
use crate::{
    a2a::model::{
        Dialect,
        schema::{Container, Field, Shape, ValueType},
        view::{brief, list, member, text},
    },
    engine::Failure,
};

pub struct Walk<'a> {
    pub dialect: &'a Dialect,
    pub findings: &'a mut Findings,
    /// The agent wrote this JSON. On gRPC we did, so its spelling proves nothing.
    pub json: bool,
    /// The requirement that says how the outermost message is carried.
    pub carrier: &'static str,
}

impl Walk<'_> {
    pub fn root(&mut self, name: &str, value: &Value, at: &str) {
        let Some(shape) = self.dialect.shape(name) else {
            return;
        };
        self.findings.saw(self.carrier);
        match value {
            Value::Object(object) => self.object(shape, object, at),
            other => {
                let failure = Failure::new(at, format!("a {name} object"), brief(other));
                self.findings.unreadable(self.carrier, failure);
            }
        }
    }

    fn object(&mut self, shape: &Shape, object: &Map<String, Value>, at: &str) {
        if invalid_input::holds_bad_input(&shape.name, object) {
            return;
        }
        if self.json {
            self.findings.saw("DM-SERIAL-001");
        }
        self.alternatives(shape, object, at);
        for field in &shape.fields {
            let value = object.get(&field.json_name);
            if field.required {
                self.presence(shape, field, value, at);
            }
            if let Some(value) = value.filter(|value| !value.is_null()) {
                self.field(field, value, &member(at, &field.json_name));
            }
        }
        match shape.name.as_str() {
            "Task" => self.task(object, at),
            "Message" => self.misplaced_parts(shape, object, at),
            _ => {}
        }
    }

    /// Where the proto calls them `content`, its clients find no parts under `parts`, though the
    /// common form would.
    fn misplaced_parts(&mut self, shape: &Shape, message: &Map<String, Value>, at: &str) {
        let is_renamed = shape.fields.iter().any(|it| it.json_name == "content");
        if is_renamed && message.contains_key("parts") && !message.contains_key("content") {
            let expected = "the message's parts, which the proto has here and not under \"parts\"";
            let failure = Failure::new(member(at, "content"), expected, "no such field");
            self.findings.violate("DM-MSG-001", failure);
        }
    }

    fn alternatives(&mut self, shape: &Shape, object: &Map<String, Value>, at: &str) {
        let requirement = match shape.name.as_str() {
            "Part" | "FilePart" => "DM-PART-001",
            "SendMessageResponse" => "CORE-SEND-001",
            "StreamResponse" => self.carrier,
            "SecurityScheme" | "OAuthFlows" => "CARD-STRUCT-003",
            _ => return,
        };
        self.findings.saw(requirement);
        let choices = || shape.fields.iter().filter(|field| field.alternative);
        let set = choices().filter(|field| match object.get(&field.json_name) {
            // JSON null is a value like any other for a part's `data`.
            Some(Value::Null) => matches!(field.value, ValueType::AnyJson),
            found => found.is_some(),
        });
        let set = set.count();
        if set == 1 {
            return;
        }
        let names: Vec<_> = choices().map(|field| field.json_name.as_str()).collect();
        let keys: Vec<_> = object.keys().collect();
        let expected = format!("exactly one of {}", names.join(", "));
        let mut got = format!("the keys {}", brief(&serde_json::json!(keys)));
        if object.get("kind").is_some_and(Value::is_string) && set == 0 {
            got.push_str(", which tell the kind by `kind`, as A2A 0.3 did");
        }
        let failure = Failure::new(at, expected, got);
        match shape.name.as_str() {
            "SendMessageResponse" | "StreamResponse" => {
                self.findings.unreadable(requirement, failure)
            }
            _ => self.findings.violate(requirement, failure),
        }
    }

    fn presence(&mut self, shape: &Shape, field: &Field, value: Option<&Value>, at: &str) {
        let value = value.filter(|value| !value.is_null());
        let empty = match value {
            None => true,
            // The signing example of §8.4.1 has an empty description.
            Some(Value::String(_)) if field.json_name == "description" => false,
            Some(Value::String(text)) => text.is_empty() || text == "TASK_STATE_UNSPECIFIED",
            Some(Value::Array(items)) => items.is_empty(),
            Some(_) => false,
        };
        let requirement = match (shape.name.as_str(), field.json_name.as_str()) {
            ("ListTasksResponse", "nextPageToken") if self.json => {
                return self.findings.check("CORE-LIST-004", value.is_some(), || {
                    Failure::new(
                        member(at, "nextPageToken"),
                        "a token, or \"\" on the last page",
                        "no such field",
                    )
                });
            }
            // An empty list has defaults here, which ProtoJSON drops; so does an empty map.
            ("ListTasksResponse", _) | (_, "scopes") => return,
            (_, "description") if !self.json => return,
            ("AgentCard", "skills") if value.is_some() || !self.json => "CARD-STRUCT-002",
            ("Task", _) => "DM-TASK-001",
            ("TaskStatus", _) => "DM-STATUS-001",
            ("Message", _) => "DM-MSG-001",
            ("Artifact", _) => "DM-ART-001",
            (
                "TaskStatusUpdateEvent"
                | "TaskArtifactUpdateEvent"
                | "TaskPushNotificationConfig"
                | "PushNotificationConfig"
                | "AuthenticationInfo",
                _,
            ) => "DM-SERIAL-004",
            _ => "CARD-STRUCT-001",
        };
        self.findings.check(requirement, !empty, || {
            let wanted = if field.container == Container::List {
                "at least one entry"
            } else {
                "a value"
            };
            Failure::new(
                member(at, &field.json_name),
                format!("{wanted}: the field is required in {}", shape.name),
                value.map_or_else(|| "no such field".into(), brief),
            )
        });
    }

    fn field(&mut self, field: &Field, value: &Value, at: &str) {
        match (field.container, value) {
            (Container::Single, value) => self.value(field, value, at),
            (Container::List, Value::Array(items)) => {
                for (index, item) in items.iter().enumerate() {
                    self.value(field, item, &format!("{at}[{index}]"));
                }
            }
            (Container::Map, Value::Object(entries)) => {
                for (key, entry) in entries {
                    self.value(field, entry, &member(at, key));
                }
            }
            (Container::List, other) => scalars::wrong_type(self.findings, at, "an array", other),
            (Container::Map, other) => scalars::wrong_type(self.findings, at, "an object", other),
        }
    }

    fn value(&mut self, field: &Field, value: &Value, at: &str) {
        let ValueType::Message(name) = &field.value else {
            return scalars::check(self.findings, self.json, field, value, at);
        };
        match (self.dialect.shape(name), value) {
            (Some(shape), Value::Object(object)) => self.object(shape, object, at),
            (_, other) => {
                scalars::wrong_type(self.findings, at, &format!("a {name} object"), other)
            }
        }
    }

    /// The rules that relate one field of a task to another.
    fn task(&mut self, task: &Map<String, Value>, at: &str) {
        let artifacts = task.get("artifacts").and_then(Value::as_array);
        let mut ids = std::collections::HashSet::new();
        for (index, artifact) in artifacts.into_iter().flatten().enumerate() {
            let id = text(artifact, "artifactId");
            self.findings
                .check("DM-ART-002", id.is_empty() || ids.insert(id), || {
                    let at = member(at, &format!("artifacts[{index}].artifactId"));
                    Failure::new(
                        at,
                        "an ID that no earlier artifact of the task has",
                        format!("{id:?}"),
                    )
                });
        }
        let (Some(id), Some(status)) = (task.get("id").and_then(Value::as_str), task.get("status"))
        else {
            return;
        };
        let message = &status["message"];
        if !list(message, "parts").is_empty() {
            let named = text(message, "taskId");
            self.findings
                .check("DM-MSG-004", named.is_empty() || named == id, || {
                    Failure::new(
                        member(at, "status.message.taskId"),
                        format!("{id:?}, or none"),
                        format!("{named:?}"),
                    )
                });
        }
    }
}
