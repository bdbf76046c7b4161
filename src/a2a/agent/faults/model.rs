//! Faults in the data that the agent writes (§4, §5.5 to §5.7). Listed in `faults::ALL`.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use crate::a2a::{
    agent::{
        catalog::{Fault, fault},
        json::{edit, items, new_id, push, set, take, text},
        setup::{On, Setup},
        tools::*,
        variants::timestamps,
    },
    model::{V1_0, state},
};

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    fault("DM-TASK-001", "canceled-task-without-id", "The task that a cancel returns has no `id`", |agent| agent.omit(CANCEL, "Task", "/id")),
    fault("DM-TASK-001", "listed-task-without-status", "Listed tasks have no `status`", |agent| agent.omit(LIST, "Task", "/status")),
    fault("DM-TASK-002", "state-cancelled", "The canceled state is spelt with two Ls", |agent| {
        replace(agent, "TaskStatus", "/state", state::CANCELED, json!("TASK_STATE_CANCELLED"));
    }).on(JSON_BINDINGS),
    fault("DM-TASK-002", "state-out-of-range", "The submitted state has a number that the enum lacks", |agent| {
        replace(agent, "TaskStatus", "/state", state::SUBMITTED, json!(42));
    }).on(GRPC),
    fault("DM-STATUS-001", "status-without-state", "The status of a new task has no `state`", |agent| {
        agent.each(EVERY, "TaskStatus", |status| {
            if status["state"] == state::SUBMITTED {
                take(status, "/state");
            }
        });
    }),
    fault("DM-MSG-001", "message-without-id", "The agent's messages have no `messageId`", |agent| agent_messages(agent, |message| drop(take(message, "/messageId")))),
    fault("DM-MSG-001", "message-without-role", "The agent's messages have no `role`", |agent| agent_messages(agent, |message| drop(take(message, "/role")))),
    fault("DM-MSG-001", "message-with-no-parts", "The agent's messages have empty `parts`", |agent| agent_messages(agent, |message| message["parts"] = json!([]))),
    fault("DM-MSG-002", "role-assistant", "The agent's role is ROLE_ASSISTANT", |agent| {
        replace(agent, "Message", "/role", "ROLE_AGENT", json!("ROLE_ASSISTANT"));
    }).on(JSON_BINDINGS),
    fault("DM-MSG-002", "role-out-of-range", "The agent's role has a number that the enum lacks", |agent| replace(agent, "Message", "/role", "ROLE_AGENT", json!(3))).on(GRPC),
    fault("DM-MSG-003", "reply-as-user", "A reply keeps the role of the message that it answers", |agent| {
        agent.payloads(SENDS, |_, answer| set(answer, "/message/role", "ROLE_USER"));
    }),
    fault("DM-MSG-004", "status-message-of-other-task", "A status message has a new `taskId`", |agent| {
        agent.each(EVERY, "TaskStatus", |status| set(status, "/message/taskId", new_id()));
    }),
    fault("DM-MSG-004", "status-message-of-other-context", "A status message has a new `contextId`", |agent| {
        agent.each(EVERY, "TaskStatus", |status| set(status, "/message/contextId", new_id()));
    }),
    fault("DM-PART-001", "part-without-content", "A file part has its name and type, and no content", |agent| agent.omit(EVERY, "Part", "/raw")),
    fault("DM-PART-001", "part-with-two-contents", "A data part also has its JSON as text", |agent| {
        agent.each(EVERY, "Part", |part| {
            if let Some(data) = part.get("data") {
                part["text"] = data.to_string().into();
            }
        });
    }).on(JSON_BINDINGS),
    fault("DM-PART-001", "part-file-as-in-0.3", "A url part is nested under `file`, as in 0.3", |agent| {
        agent.each(EVERY, "Part", |part| {
            if let Some(url) = take(part, "/url") {
                part["file"] = json!({"uri": url});
            }
        });
    }).on(JSON_BINDINGS),
    fault("DM-PART-002", "raw-as-python-bytes", "`raw` is the printed form of a bytes object", |agent| {
        agent.each(EVERY, "Part", |part| {
            edit(part, "/raw", |raw| {
                let bytes = STANDARD.decode(text(raw, "")).unwrap_or_default();
                *raw = format!("b'{}'", bytes.escape_ascii()).into();
            });
        });
    }).on(JSON_BINDINGS),
    fault("DM-ART-001", "artifact-without-id", "Artifacts have no `artifactId`", |agent| agent.omit(EVERY, "Artifact", "/artifactId")),
    fault("DM-ART-001", "listed-artifact-without-parts", "Listed artifacts have no parts", |agent| agent.omit(LIST, "Artifact", "/parts")),
    fault("DM-ART-002", "chunks-stored-as-artifacts", "Each chunk is stored as another artifact with the same ID", |agent| {
        agent.each(EVERY, "Task", |task| {
            for artifact in items(&take(task, "/artifacts").unwrap_or_default(), "") {
                for part in items(artifact, "/parts") {
                    let mut chunk = artifact.clone();
                    chunk["parts"] = json!([part]);
                    push(task, "/artifacts", chunk);
                }
            }
        });
    }),
    fault("DM-SERIAL-001", "snake-case-media-type", "A part's media type is written `media_type`", |agent| rename(agent, EVERY, "Part", "mediaType", "media_type")).on(JSON_BINDINGS),
    fault("DM-SERIAL-001", "snake-case-in-events", "An artifact update has `last_chunk`", |agent| {
        rename(agent, STREAMS, "TaskArtifactUpdateEvent", "lastChunk", "last_chunk");
    }).on(JSON_BINDINGS),
    fault("DM-SERIAL-001", "snake-case-everywhere", "Replies have the proto's own field names", |agent| {
        agent.messages(EVERY, |message, value| {
            for field in message.fields() {
                if let Some(member) = take(value, &format!("/{}", field.json_name())) {
                    value[field.name()] = member;
                }
            }
        });
    }).on(JSON_BINDINGS),
    fault("DM-SERIAL-002", "role-in-lower-case", "Roles are `user` and `agent`", |agent| {
        agent.each(EVERY, "Message", |message| message["role"] = text(message, "/role").trim_start_matches("ROLE_").to_lowercase().into());
    }).on(JSON_BINDINGS),
    fault("DM-SERIAL-002", "states-as-numbers", "States are written as their numbers", |agent| {
        agent.each(EVERY, "TaskStatus", |status| {
            let states = V1_0.pool().get_enum_by_name("lf.a2a.v1.TaskState");
            status["state"] = states.and_then(|states| states.get_value_by_name(text(status, "/state"))).map(|state| state.number()).into();
        });
    }).on(JSON_BINDINGS),
    fault("DM-SERIAL-003", "timestamp-with-offset", "Timestamps end in +00:00", |agent| timestamps(agent, |time| time.replace('Z', "+00:00"))).on(JSON_BINDINGS),
    fault("DM-SERIAL-003", "timestamp-without-zone", "Timestamps have no zone", |agent| timestamps(agent, |time| time.replace('Z', ""))).on(JSON_BINDINGS),
    fault("DM-SERIAL-003", "timestamp-with-space", "Timestamps have a space in place of the T", |agent| timestamps(agent, |time| time.replace('T', " "))).on(JSON_BINDINGS),
    fault("DM-SERIAL-003", "webhook-timestamp-with-offset", "Timestamps end in +00:00, in webhook calls alone", |agent| {
        agent.deliveries(|delivery| edit(&mut delivery.payload, "/statusUpdate/status/timestamp", |time| *time = text(time, "").replace('Z', "+00:00").into()));
    }),
    fault("DM-SERIAL-004", "status-update-without-context", "Status updates have no `contextId`", |agent| agent.omit(STREAMS, "TaskStatusUpdateEvent", "/contextId")),
    fault("DM-SERIAL-004", "artifact-update-without-task", "Artifact updates have no `taskId`", |agent| agent.omit(STREAMS, "TaskArtifactUpdateEvent", "/taskId")),
    fault("DM-SERIAL-004", "listed-config-without-url", "Listed configs have no `url`", |agent| agent.omit(LIST_CONFIGS, "TaskPushNotificationConfig", "/url")),
    fault("DM-SERIAL-006", "flag-as-string", "`lastChunk` is the string \"true\"", |agent| {
        agent.each(STREAMS, "TaskArtifactUpdateEvent", |update| edit(update, "/lastChunk", |flag| *flag = flag.to_string().into()));
    }).on(JSON_BINDINGS),
    fault("DM-SERIAL-006", "metadata-as-string", "A task's `metadata` is JSON in a string", |agent| agent.each(EVERY, "Task", |task| task["metadata"] = "{}".into())).on(JSON_BINDINGS),
    fault("DM-SERIAL-008", "text-read-as-latin-1", "Text is decoded as Latin-1", |agent| {
        rewrite_text(agent, |words| words.bytes().map(char::from).collect());
    }),
    fault("DM-SERIAL-008", "text-forced-to-ascii", "Letters outside ASCII become question marks", |agent| {
        rewrite_text(agent, |words| words.chars().map(|letter| if letter.is_ascii() { letter } else { '?' }).collect());
    }),
];

fn replace(
    agent: &mut Setup,
    message: &'static str,
    pointer: &'static str,
    right: &'static str,
    wrong: Value,
) {
    agent.each(EVERY, message, move |value| {
        if text(value, pointer) == right {
            set(value, pointer, wrong.clone());
        }
    });
}

fn agent_messages(agent: &mut Setup, change: fn(&mut Value)) {
    agent.each(EVERY, "Message", move |message| {
        if message["role"] == "ROLE_AGENT" {
            change(message);
        }
    });
}

fn rename(
    agent: &mut Setup,
    on: On,
    message: &'static str,
    right: &'static str,
    wrong: &'static str,
) {
    agent.each(on, message, move |value| {
        if let Some(member) = take(value, &format!("/{right}")) {
            value[wrong] = member;
        }
    });
}

fn rewrite_text(agent: &mut Setup, rewrite: fn(&str) -> String) {
    agent.each(EVERY, "Part", move |part| {
        edit(part, "/text", |words| {
            *words = rewrite(text(words, "")).into()
        })
    });
}
