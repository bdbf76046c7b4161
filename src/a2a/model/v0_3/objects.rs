//! Tasks, messages, parts and events, between the common form and both encodings of 0.3 (§6).
//! Used by the codec. Each function changes its value in place, and leaves what it does not know.

use serde_json::{Value, json};

use crate::a2a::model::{
    Encoding::{self, Proto, Tagged},
    state,
    view::letters,
};

/// The objects that a send or a stream gives: the member that holds one in the common form, its
/// `kind`, and its definition in the schema.
pub const PAYLOADS: [(&str, &str, &str); 4] = [
    ("task", "task", "Task"),
    ("message", "message", "Message"),
    ("statusUpdate", "status-update", "TaskStatusUpdateEvent"),
    (
        "artifactUpdate",
        "artifact-update",
        "TaskArtifactUpdateEvent",
    ),
];

pub const CANCELLED: &str = "TASK_STATE_CANCELLED";
const STATE: &str = "TASK_STATE_";
const ROLE: &str = "ROLE_";

pub fn take(object: &mut Value, key: &str) -> Option<Value> {
    object.as_object_mut()?.shift_remove(key)
}

pub fn put(object: &mut Value, key: &str, value: impl Into<Value>) {
    if let Some(members) = object.as_object_mut() {
        members.insert(key.to_owned(), value.into());
    }
}

/// Moves a member to another object, under another name.
pub fn carry(from: &mut Value, key: &str, to: &mut Value, name: &str) {
    if let Some(value) = take(from, key) {
        put(to, name, value);
    }
}

pub fn rename(object: &mut Value, old: &str, new: &str) {
    if let Some(value) = take(object, old) {
        put(object, new, value);
    }
}

pub fn items<'a>(object: &'a mut Value, key: &str) -> &'a mut [Value] {
    let list = object.get_mut(key).and_then(Value::as_array_mut);
    list.map_or(&mut [], Vec::as_mut_slice)
}

fn respell(object: &mut Value, key: &str, spell: impl Fn(&str) -> Option<String>) {
    if let Some(word) = object[key].as_str().and_then(spell) {
        put(object, key, word);
    }
}

/// `TASK_STATE_INPUT_REQUIRED` as `input-required`, and `ROLE_USER` as `user`.
pub fn tagged_word(word: &str) -> Option<String> {
    let bare = word.strip_prefix(STATE).or(word.strip_prefix(ROLE))?;
    Some(bare.to_ascii_lowercase().replace('_', "-"))
}

/// Which of [`PAYLOADS`] a bare object is: by its `kind` or, failing that, by its members.
pub fn payload_of(object: &Value) -> Option<usize> {
    let has = |key| object.get(key).is_some();
    let kind = letters(object["kind"].as_str().unwrap_or_default());
    let named = PAYLOADS.iter().position(|(_, own, _)| letters(own) == kind);
    named.or(match (has("status"), has("artifact")) {
        (true, _) if has("taskId") && !has("id") => Some(2),
        (true, _) => Some(0),
        (_, true) => Some(3),
        _ => (has("messageId") || has("parts")).then_some(1),
    })
}

/// `member` is that of [`PAYLOADS`].
pub fn read_payload(member: &str, object: &mut Value, encoding: Encoding) {
    if member == "message" {
        return read_message(object, encoding);
    }
    take(object, "kind");
    if let Some(status) = object.get_mut("status") {
        read_status(status, encoding);
    }
    for message in items(object, "history") {
        read_message(message, encoding);
    }
    each_artifact(object, |artifact| read_parts(artifact, encoding));
}

pub fn write_payload(member: &str, object: &mut Value, encoding: Encoding) {
    if member == "message" {
        return write_message(object, encoding);
    }
    let kind = PAYLOADS.iter().find(|(own, ..)| *own == member);
    if let (Tagged, Some((_, kind, _))) = (encoding, kind) {
        put(object, "kind", *kind);
    }
    if let Some(status) = object.get_mut("status") {
        respell(status, "state", |word| match encoding {
            Tagged => tagged_word(word),
            Proto => (word == state::CANCELED).then(|| CANCELLED.into()),
        });
        if let Some(message) = status.get_mut("message") {
            write_message(message, encoding);
        }
    }
    for message in items(object, "history") {
        write_message(message, encoding);
    }
    each_artifact(object, |artifact| write_parts(artifact, encoding));
}

fn each_artifact(holder: &mut Value, change: impl Fn(&mut Value)) {
    items(holder, "artifacts").iter_mut().for_each(&change);
    holder.get_mut("artifact").into_iter().for_each(change);
}

fn read_status(status: &mut Value, encoding: Encoding) {
    if encoding == Proto && status.get("state").is_none() {
        put(status, "state", "unknown");
    }
    respell(status, "state", |word| {
        Some(match word {
            // It promises nothing, so the kit waits for another as it does at working.
            "unknown" | "TASK_STATE_UNSPECIFIED" => state::WORKING.into(),
            CANCELLED => state::CANCELED.into(),
            _ => Some(format!(
                "{STATE}{}",
                word.to_ascii_uppercase().replace('-', "_")
            ))
            .filter(|name| state::is_known(name))?,
        })
    });
    if let Some(message) = status.get_mut("message") {
        read_message(message, encoding);
    }
}

pub fn read_message(message: &mut Value, encoding: Encoding) {
    take(message, "kind");
    respell(message, "role", |word| {
        matches!(word, "user" | "agent").then(|| format!("{ROLE}{}", word.to_ascii_uppercase()))
    });
    if encoding == Proto {
        rename(message, "content", "parts");
    }
    read_parts(message, encoding);
}

pub fn write_message(message: &mut Value, encoding: Encoding) {
    write_parts(message, encoding);
    match encoding {
        Tagged => {
            put(message, "kind", "message");
            respell(message, "role", tagged_word);
        }
        Proto => {
            rename(message, "parts", "content");
            take(message, "referenceTaskIds");
        }
    }
}

/// The members of a file in the common form, each with its name in this encoding.
fn file_members(encoding: Encoding) -> [(&'static str, &'static str); 4] {
    let (bytes, uri) = match encoding {
        Tagged => ("bytes", "uri"),
        Proto => ("fileWithBytes", "fileWithUri"),
    };
    [
        ("raw", bytes),
        ("url", uri),
        ("mediaType", "mimeType"),
        ("filename", "name"),
    ]
}

fn read_parts(holder: &mut Value, encoding: Encoding) {
    for part in items(holder, "parts") {
        take(part, "kind");
        if let Some(mut file) = take(part, "file") {
            for (common, own) in file_members(encoding) {
                carry(&mut file, own, part, common);
            }
        }
        if let (Proto, Some(data)) = (encoding, part.get_mut("data")) {
            *data = take(data, "data").unwrap_or(json!({}));
        }
    }
}

fn write_parts(holder: &mut Value, encoding: Encoding) {
    for part in items(holder, "parts") {
        let mut file = json!({});
        for (common, own) in file_members(encoding) {
            carry(part, common, &mut file, own);
        }
        let kind = ["text", "data"]
            .into_iter()
            .find(|key| part.get(key).is_some());
        // Only a file has a media type or a name.
        if kind.is_none() {
            put(part, "file", file);
        }
        if encoding == Tagged {
            put(part, "kind", kind.unwrap_or("file"));
            continue;
        }
        // The released proto has neither, and a strict reader would refuse them.
        take(part, "metadata");
        part.get_mut("file").and_then(|file| take(file, "name"));
        if let Some(data) = part.get_mut("data") {
            *data = json!({"data": data.take()});
        }
    }
}

/// A webhook's own settings, which have the same form in both encodings.
pub fn read_webhook(config: &mut Value) {
    if let Some(authentication) = config.get_mut("authentication")
        && let Some(first) = take(authentication, "schemes").and_then(|all| all.get(0).cloned())
    {
        put(authentication, "scheme", first);
    }
}

pub fn write_webhook(config: &mut Value) {
    take(config, "taskId");
    if let Some(authentication) = config.get_mut("authentication")
        && let Some(scheme) = take(authentication, "scheme")
    {
        put(authentication, "schemes", vec![scheme]);
    }
}

/// A webhook together with its task.
pub fn read_config(holder: &mut Value) {
    let Some(mut config) = take(holder, "pushNotificationConfig") else {
        return;
    };
    read_webhook(&mut config);
    let [task, id] = ids_in(&holder["name"]);
    if let Some(task) = take(holder, "taskId").or(task) {
        put(&mut config, "taskId", task);
    }
    if let Some(id) = id.filter(|_| config.get("id").is_none()) {
        put(&mut config, "id", id);
    }
    *holder = config;
}

pub fn write_config(config: &mut Value, encoding: Encoding) {
    let mut holder = json!({});
    match (
        encoding,
        resource_name(&config["taskId"], Some(&config["id"])),
    ) {
        (Tagged, _) => carry(config, "taskId", &mut holder, "taskId"),
        (Proto, Some(name)) => put(&mut holder, "name", name),
        (Proto, None) => {}
    }
    write_webhook(config);
    put(&mut holder, "pushNotificationConfig", config.take());
    *config = holder;
}

const CONFIGS: &str = "/pushNotificationConfigs/";

/// `tasks/ID`, or `tasks/ID/pushNotificationConfigs/ID`, as the proto names things.
pub fn resource_name(task: &Value, config: Option<&Value>) -> Option<String> {
    let task = format!("tasks/{}", task.as_str()?);
    Some(match config {
        Some(id) => format!("{task}{CONFIGS}{}", id.as_str().unwrap_or_default()),
        None => task,
    })
}

/// The IDs of the task and of the webhook in such a name.
pub fn ids_in(name: &Value) -> [Option<Value>; 2] {
    let rest = name.as_str().and_then(|name| name.strip_prefix("tasks/"));
    let rest = rest.unwrap_or_default();
    let (task, config) = rest.split_once(CONFIGS).unwrap_or((rest, ""));
    [task, config].map(|id| (!id.is_empty()).then(|| id.into()))
}
