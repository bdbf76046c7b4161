//! Faults in validation, capabilities, extensions and versions (§3.3, §3.6, §4.6), and in the
//! sameness of the bindings (§5.1). Listed in `faults::ALL`.

use serde_json::json;

use super::{DISTINCT_CODES, answer_with_task, tolerate};
use crate::a2a::{
    agent::{
        call::{Call, EXTENSIONS_HEADER, VERSION_HEADER, put_header},
        catalog::{Fault, fault},
        json::{new_id, set, state_of, take},
        setup::{On, Setup},
        tools::*,
        variants::{OPTIONAL_EXTENSION, REQUIRED_EXTENSION},
    },
    model::{ErrorKind::*, Operation::*, V1_0},
};

const REQUIRED: &[&str] = &["required-extension"];

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    fault("CORE-ERR-001", "errors-without-message", "Every error's message is empty", |agent| agent.errors(EVERY, |error| error.message.clear())),
    fault("CORE-ERR-006", "get-takes-negative-history", "GetTask ignores a negative `historyLength`", |agent| {
        tolerate(agent, GET, "historyLength", |params| drop(take(params, "/historyLength")));
    }),
    fault("CORE-ERR-006", "send-takes-negative-history", "A send ignores a negative `historyLength`", |agent| {
        tolerate(agent, SENDS, "historyLength", |params| drop(take(params, "/configuration/historyLength")));
    }),
    fault("CORE-ERR-002", "two-contents-accepted", "Of a part with both text and a URL, the text is taken", |agent| {
        agent.calls(SENDS, |call| {
            if call.has("/message/parts/0/text") {
                take(&mut call.params, "/message/parts/0/url");
            }
        });
    }).on(JSON_BINDINGS),
    fault("CORE-ERR-002", "unknown-role-accepted", "A role that the enum lacks is taken for the user's", |agent| {
        tolerate(agent, SENDS, "role", |params| {
            if params["message"].get("role").is_some() {
                set(params, "/message/role", "ROLE_USER");
            }
        });
    }).on(JSON_BINDINGS),
    fault("CORE-ERR-002", "parts-of-any-type-accepted", "`parts` that is no array is turned into text", |agent| {
        tolerate(agent, SENDS, "parts", |params| {
            if let Some(parts) = params.pointer("/message/parts").filter(|parts| !parts.is_array()).cloned() {
                set(params, "/message/parts", json!([{"text": parts.to_string()}]));
            }
        });
    }).on(JSON_BINDINGS),
    fault("CORE-ERR-003", "message-without-parts-accepted", "A message with no parts is run", |agent| {
        tolerate(agent, SENDS, "parts", |params| {
            if params["message"]["parts"].is_null() || params["message"]["parts"] == json!([]) {
                set(params, "/message/parts", json!([{"text": ""}]));
            }
        });
    }),
    fault("CORE-ERR-003", "message-without-role-accepted", "A message with no role is run", |agent| {
        tolerate(agent, SENDS, "role", |params| {
            if params["message"].get("role").is_none() {
                set(params, "/message/role", "ROLE_USER");
            }
        });
    }),
    fault("CORE-ERR-003", "message-without-id-accepted", "A message with no ID is given one", |agent| {
        tolerate(agent, SENDS, "messageId", |params| set(params, "/message/messageId", new_id()));
    }),
    fault("CORE-ERR-004", "bad-input-is-internal-error", "Invalid parameters give an internal error", |agent| agent.recast(EVERY, InvalidParams, Internal)),
    fault("CORE-ERR-005", "validation-error-vague", "A validation error says only that the request is bad", |agent| {
        agent.errors(EVERY, |error| {
            if error.field.take().is_some() {
                error.message = "Bad request".into();
            }
        });
    }),
    fault("DM-SERIAL-005", "unknown-request-field-refused", "A send with an unknown member is refused", |agent| {
        agent.refuse(SENDS, InvalidParams, |call| has_unknown(call, "", "SendMessageRequest"));
    }).on(JSON_BINDINGS),
    fault("DM-SERIAL-005", "unknown-message-field-refused", "A message with an unknown member is refused", |agent| {
        agent.refuse(SENDS, InvalidParams, |call| has_unknown(call, "/message", "Message"));
    }).on(JSON_BINDINGS),
    fault("CORE-CAP-001", "push-served-not-declared", "Configs are served although the card denies push notifications", |agent| deny(agent, "pushNotifications")),
    fault("CORE-CAP-001", "undeclared-push-wrong-error", "Without push notifications, a config gives UnsupportedOperationError", |agent| {
        agent.recast(CONFIGS, PushNotificationNotSupported, UnsupportedOperation);
    }).needs(&["no-push"]),
    fault("CORE-CAP-001", "undeclared-push-list-unchecked", "Listing configs skips the check of the capability", |agent| {
        agent.instead_of(LIST_CONFIGS, PushNotificationNotSupported, |call, _| async move { reply(&call, json!({"configs": []})) });
    }).needs(&["no-push"]),
    fault("CORE-CAP-002", "streaming-served-not-declared", "Streams are served although the card denies streaming", |agent| deny(agent, "streaming")),
    fault("CORE-CAP-002", "undeclared-subscribe-unchecked", "SubscribeToTask skips the check of the capability", |agent| {
        agent.instead_of(SUBSCRIBE, UnsupportedOperation, answer_with_task);
    }).needs(&["no-streaming"]),
    fault("CORE-CAP-003", "extended-card-served-not-declared", "An extended card is served although the card denies it", |agent| {
        deny(agent, "extendedAgentCard");
    }).needs(&["secured"]),
    fault("CORE-CAP-003", "undeclared-extended-card-wrong-error", "An undeclared extended card gives ExtendedAgentCardNotConfiguredError", |agent| {
        agent.recast(EXTENDED_CARD, UnsupportedOperation, ExtendedAgentCardNotConfigured);
    }),
    fault("CORE-CAP-004", "required-extension-unchecked", "A required extension is never checked for", |agent| {
        assume_extension(agent, EVERY, |_| true);
    }).needs(REQUIRED),
    fault("CORE-CAP-004", "required-extension-unchecked-in-stream", "A streaming send skips the check for a required extension", |agent| {
        assume_extension(agent, STREAM, |_| true);
    }).needs(REQUIRED),
    fault("CORE-CAP-004", "required-extension-wrong-error", "A missing extension gives invalid parameters", |agent| {
        agent.recast(EVERY, ExtensionSupportRequired, InvalidParams);
    }).on(DISTINCT_CODES).needs(REQUIRED),
    fault("CORE-CAP-004", "required-extension-unsupported", "A missing extension gives UnsupportedOperationError", |agent| {
        agent.recast(EVERY, ExtensionSupportRequired, UnsupportedOperation);
    }).needs(REQUIRED),
    fault("CORE-CAP-005", "unknown-extension-refused", "An extension that the agent does not know is refused", |agent| {
        agent.refuse(EVERY, UnsupportedOperation, |call| call.extensions().iter().any(|uri| ![REQUIRED_EXTENSION, OPTIONAL_EXTENSION].contains(uri)));
    }),
    fault("CORE-CAP-006", "extension-version-ignored", "A required extension is matched without its version", |agent| {
        assume_extension(agent, EVERY, |call| {
            let family = REQUIRED_EXTENSION.trim_end_matches(char::is_numeric);
            call.extensions().iter().any(|uri| uri.starts_with(family))
        });
    }).needs(REQUIRED),
    fault("VER-CLIENT-002", "patch-version-refused", "The version is compared as a whole string", |agent| {
        agent.refuse(EVERY, VersionNotSupported, |call| call.version() != V1_0.version);
    }),
    fault("VER-SERVER-001", "declared-version-refused", "The card says 1.0, and a request for 1.0 is not supported", |agent| {
        agent.refuse(EVERY, VersionNotSupported, |_| true);
    }),
    fault("DM-SERIAL-002", "answers-in-0.3", "Tasks are written as in 0.3, with `kind` and states in lower case", |agent| {
        agent.each(EVERY, "Task", |task| {
            let state = state_of(task).trim_start_matches("TASK_STATE_").to_lowercase().replace('_', "-");
            set(task, "/status/state", state);
            set(task, "/kind", "task");
        });
    }).on(JSON_BINDINGS),
    fault("VER-SERVER-002", "any-version-served", "A version is demanded, and any is served", |agent| assume_version(agent, EVERY, |asked| !asked.is_empty())),
    fault("VER-SERVER-002", "version-unchecked-in-streams", "The streaming operations serve any version", |agent| assume_version(agent, STREAMS, |asked| !asked.is_empty())),
    fault("VER-SERVER-002", "version-checked-on-send-alone", "Reading operations serve any version", |agent| {
        assume_version(agent, &[GetTask, ListTasks], |asked| !asked.is_empty());
    }),
    fault("VER-SERVER-002", "version-wrong-error", "A version that is not served gives UnsupportedOperationError", |agent| {
        agent.recast(EVERY, VersionNotSupported, UnsupportedOperation);
    }),
    fault("VER-SERVER-003", "no-version-means-1.0", "A request without a version is served as 1.0", |agent| assume_version(agent, EVERY, str::is_empty)),
    fault("VER-SERVER-004", "minor-version-ignored", "Only the major version is compared", |agent| assume_version(agent, EVERY, |asked| asked.starts_with("1."))),
    fault("BIND-EQUIV-001", "grpc-cannot-list", "ListTasks is unsupported on gRPC alone", |agent| agent.refuse(LIST, UnsupportedOperation, |_| true)).on(GRPC),
    fault("BIND-EQUIV-001", "rest-has-no-push", "Configs are unsupported on REST alone", |agent| agent.refuse(CONFIGS, PushNotificationNotSupported, |_| true)).on(REST),
    fault("BIND-EQUIV-002", "grpc-drops-artifact-names", "The conversion to gRPC loses an artifact's name", |agent| agent.omit(EVERY, "Artifact", "/name")).on(GRPC),
    fault("BIND-EQUIV-002", "rest-drops-status-message", "The conversion to REST loses the status message", |agent| agent.omit(EVERY, "TaskStatus", "/message")).on(REST),
    fault("BIND-EQUIV-002", "jsonrpc-drops-artifacts", "JSON-RPC alone reads a task without its artifacts", |agent| agent.omit(GET, "Task", "/artifacts")).on(JSONRPC),
    fault("BIND-EQUIV-003", "rest-unknown-task-invalid", "An unknown task is invalid on REST, and not found elsewhere", |agent| agent.recast(EVERY, TaskNotFound, InvalidParams)).on(REST),
    fault("BIND-EQUIV-003", "grpc-not-cancelable-unsupported", "A finished task's cancel is unsupported on gRPC, and not cancelable elsewhere", |agent| {
        agent.recast(CANCEL, TaskNotCancelable, UnsupportedOperation);
    }).on(GRPC),
];

fn has_unknown(call: &Call, pointer: &str, message: &'static str) -> bool {
    let known = V1_0.message(message);
    let members = call
        .params
        .pointer(pointer)
        .and_then(|value| value.as_object());
    members.is_some_and(|members| {
        members
            .keys()
            .any(|name| known.get_field_by_json_name(name).is_none())
    })
}

fn deny(agent: &mut Setup, capability: &'static str) {
    agent.card(move |card| card["capabilities"][capability] = false.into());
}

fn assume_extension(agent: &mut Setup, on: On, when: fn(&Call) -> bool) {
    agent.calls(on, move |call| {
        if when(call) {
            put_header(&mut call.headers, EXTENSIONS_HEADER, REQUIRED_EXTENSION);
        }
    });
}

fn assume_version(agent: &mut Setup, on: On, when: fn(&str) -> bool) {
    agent.calls(on, move |call| {
        if when(call.version()) {
            put_header(&mut call.headers, VERSION_HEADER, V1_0.version);
        }
    });
}
