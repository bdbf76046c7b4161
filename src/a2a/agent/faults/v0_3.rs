//! Faults of an agent that speaks 0.3: those of 1.0 that break the same rule there, and its own.
//! Listed in `faults::ALL`.

use http::StatusCode;
use serde_json::{Value, json};

use super::{ALL, jsonrpc::rename};
use crate::a2a::{
    agent::{
        catalog::{Fault, fault},
        json::{edit, items_mut, set, take},
        service::webhook::TOKEN_HEADER,
        setup::Setup,
        tools::*,
        wire::{Response, Target},
    },
    model::{Binding, Encoding, ErrorKind::*, V0_3, V1_0, state},
};

const OLD: &[&str] = &["only-0.3"];
const BOTH: &[&str] = &["also-0.3"];

/// One for each requirement that a fault of 1.0 can break. `serve --a2a-version 0.3` takes the rest too.
const SHARED: &str = "
    card-served-once binding-in-lower-case jsonrpc-at-wrong-path rest-without-prefix grpc-declared-not-served
    card-without-description api-key-in-body extended-card-crashes extended-card-public rest-served-not-declared
    public-http-interface tls-1.2-only any-token-accepted bad-credentials-are-invalid-params no-challenge
    authorization-asked-by-message authorization-is-input-required authorization-unexplained authorization-blocks-messages
    send-returns-nothing finished-task-takes-message raw-part-crashes follow-up-starts-new-task request-metadata-refused
    send-never-waits send-always-waits send-omits-artifacts
    one-context-for-all client-context-not-stored task-id-is-constant unknown-task-created task-id-per-context
    get-returns-context-as-id unknown-task-made-up get-omits-artifacts get-trims-stored-history get-ignores-history-length
    history-shared-between-tasks history-newest-first history-text-truncated send-ignores-history-length
    cancel-not-stored cancel-of-finished-task-succeeds cancel-of-unknown-task-succeeds cancel-leaves-work-running
    second-cancel-crashes cancel-takes-whole-context
    stream-is-empty stream-message-twice stream-without-last-update artifact-update-wrong-task streamed-state-not-stored
    stream-drops-last-chunk stream-buffered stream-to-finished-task stream-to-unknown-task stream-appends-to-nothing
    stream-greets chunks-swapped hang-up-cancels-task subscribe-without-last-update subscribe-to-unknown-task
    config-lost-on-next-turn config-on-unknown-task send-ignores-webhook get-config-returns-first unknown-config-falls-back
    list-configs-latest-only list-configs-of-unknown-task list-configs-of-all-tasks delete-does-nothing delete-on-unknown-task
    deleted-webhook-still-called delete-removes-all-configs webhook-without-credentials only-one-webhook-called
    webhook-by-put webhook-names-config-as-task
    errors-without-message unknown-role-accepted bad-input-is-internal-error
    push-served-not-declared streaming-served-not-declared
    canceled-task-without-id cancel-overwrites-finished-task cancel-changes-context message-without-id role-assistant
    reply-as-user status-message-of-other-task part-without-content raw-as-python-bytes artifact-without-id
    chunks-stored-as-artifacts snake-case-in-events timestamp-with-space status-update-without-context flag-as-string
    text-read-as-latin-1
    rest-has-no-push grpc-drops-artifact-names rest-unknown-task-invalid rest-skips-authentication
    jsonrpc-without-version jsonrpc-as-plain-text jsonrpc-id-zero-lost jsonrpc-any-version-served jsonrpc-code-as-string
    jsonrpc-parse-error-invalid-request jsonrpc-bad-envelope-invalid-params jsonrpc-unknown-method-invalid-request
    jsonrpc-stream-as-json
    grpc-task-as-json public-plain-grpc-interface grpc-not-found-is-unknown grpc-stream-ends-cancelled
    rest-cancel-as-subpath rest-cancel-by-delete rest-as-plain-text rest-task-encoded-twice rest-bad-json-answered-ok
    rest-stream-as-json";

/// Those that do not show everywhere: gRPC cannot ask for no history, and the proto's times are typed.
const NARROWER: &[(&str, &[Binding])] = &[
    ("get-trims-stored-history", JSONRPC),
    ("timestamp-with-space", JSONRPC),
];

/// The faults of [`SHARED`], each under a name of its own and on an agent that speaks 0.3.
pub fn shared_with_0_3() -> Vec<Fault> {
    let all = || ALL.iter().copied().flatten();
    let named = SHARED
        .split_whitespace()
        .filter_map(|name| all().find(|it| it.name == name));
    let renamed = named.map(|original| Fault {
        requirement: format!("{}{}", V0_3.id_prefix, original.requirement).leak(),
        name: format!("0.3-{}", original.name).leak(),
        needs: [original.needs, OLD].concat().leak(),
        bindings: NARROWER
            .iter()
            .find(|it| it.0 == original.name)
            .map_or(original.bindings, |it| it.1),
        ..*original
    });
    renamed.collect()
}

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    fault("V03-CARD-DISC-002", "0.3-card-only-for-1.0", "Clients of 0.3 get the card of 1.0", |agent| {
        agent.http(|mut request, next| {
            if request.target == Target::Card {
                request.dialect = &V1_0;
            }
            next.run(request)
        });
    }).on_card().needs(BOTH),
    fault("V03-CARD-PROTO-002", "says-0.3-speaks-1.0", "The card declares 0.3, and the agent speaks only 1.0", |agent| {
        agent.card_responses(|response| response.edit_json(|card| {
            *card = V0_3.codec.map_or(Value::Null, |codec| codec.write_card(Encoding::Tagged, card.take()));
        }));
    }).on_card(),
    fault("V03-CARD-PROTO-002", "0.3-card-names-own-version", "`protocolVersion` is the agent's own version", |agent| {
        agent.card_responses(|response| response.edit_json(|card| set(card, "/protocolVersion", "2.4.1")));
    }).on_card().needs(OLD),
    fault("V03-CARD-PROTO-002", "0.3-main-url-is-dead", "The card lists an interface of 0.3, and its `url` leads nowhere", |agent| {
        agent.card_responses(|response| response.edit_json(|card| {
            let mut others = take(card, "/additionalInterfaces").unwrap_or_default();
            let rest = items_mut(&mut others, "").iter().filter(|it| it["transport"] == "HTTP+JSON");
            card["supportedInterfaces"] = rest.map(|it| json!({"url": it["url"], "protocolBinding": "HTTP+JSON", "protocolVersion": "0.3"})).collect();
            card["url"] = format!("{}/nothing", card["url"].as_str().unwrap_or_default()).into();
        }));
    }).on(JSONRPC).needs(OLD),
    fault("CARD-STRUCT-001", "says-nothing-speaks-0.3", "A card in the form of 1.0 names no version, and the agent speaks only 0.3", |agent| {
        agent.card_responses(|response| response.edit_json(|card| {
            *card = V0_3.codec.map_or(Value::Null, |codec| codec.read_card(card));
            items_mut(card, "/supportedInterfaces").iter_mut().for_each(|each| drop(take(each, "/protocolVersion")));
        }));
    }).on_card().needs(OLD),
    fault("V03-CARD-STRUCT-001", "0.3-card-with-empty-version", "`protocolVersion` is empty", |agent| {
        agent.card_responses(|response| response.edit_json(|card| set(card, "/protocolVersion", "")));
    }).on_card().needs(OLD),
    fault("V03-CARD-PROTO-005", "0.3-card-without-transport", "The card has no `preferredTransport`", |agent| {
        agent.card_responses(|response| response.edit_json(|card| drop(take(card, "/preferredTransport"))));
    }).on_card().needs(OLD),
    fault("V03-CARD-PROTO-006", "0.3-main-interface-unlisted", "`additionalInterfaces` lacks the main one", |agent| {
        agent.card_responses(|response| response.edit_json(|card| {
            edit(card, "/additionalInterfaces", |all| *all = items_mut(all, "").iter().skip(1).cloned().collect());
        }));
    }).on_card().needs(OLD),
    fault("V03-CORE-SEND-003", "0.3-media-type-is-internal-error", "A part of an unknown media type gives -32603", |agent| {
        agent.recast(SENDS, ContentTypeNotSupported, Internal);
    }).on(JSONRPC).needs(OLD),
    fault("V03-CORE-GET-002", "0.3-unknown-task-is-internal-error", "An unknown task gives -32603", |agent| {
        agent.recast(GET, TaskNotFound, Internal);
    }).on(JSONRPC).needs(OLD),
    fault("V03-CORE-CAP-001", "0.3-undeclared-push-is-internal-error", "Without push in the card, registering a webhook gives -32603", |agent| {
        agent.recast(CREATE_CONFIG, PushNotificationNotSupported, Internal);
    }).on(JSONRPC).needs(&["only-0.3", "no-push"]),
    fault("V03-CORE-CAP-003", "0.3-undeclared-extended-card-is-internal-error", "Without an extended card, asking for it gives -32603", |agent| {
        agent.recast(EXTENDED_CARD, UnsupportedOperation, Internal);
    }).on(JSONRPC).needs(OLD),
    fault("V03-CORE-ERR-003", "0.3-cancel-without-id-accepted", "A cancel that names no task is answered with a task", |agent| {
        agent.instead_of(CANCEL, InvalidParams, |call, _| async move { reply(&call, super::made_up_task("none", state::CANCELED)) });
    }).on(JSONRPC).needs(OLD),
    fault("V03-CORE-STREAM-014", "0.3-final-never-set", "`final` is false on the update that ends a stream", |agent| {
        agent.each(STREAMS, "TaskStatusUpdateEvent", |update| set(update, "/final", false));
    }).needs(OLD),
    fault("V03-CORE-STREAM-014", "0.3-final-unset-when-waiting", "`final` is false where a stream ends because its task needs input", |agent| {
        agent.each(STREAMS, "TaskStatusUpdateEvent", |update| {
            if update["status"]["state"] == state::INPUT_REQUIRED {
                set(update, "/final", false);
            }
        });
    }).needs(OLD),
    fault("V03-CORE-STREAM-014", "0.3-final-always-set", "`final` is true on every status update", |agent| {
        agent.each(STREAMS, "TaskStatusUpdateEvent", |update| set(update, "/final", true));
    }).needs(OLD),
    fault("V03-CORE-STREAM-014", "0.3-final-on-first-update", "A stream opens with a status update that has `final`", |agent| {
        agent.payloads(STREAM, |_, event| {
            if let Some(task) = take(event, "/task") {
                *event = json!({"statusUpdate": {"taskId": task["id"], "contextId": task["contextId"], "status": task["status"], "final": true}});
            }
        });
    }).needs(OLD),
    fault("V03-STREAM-SUB-001", "0.3-subscribe-crashes", "A subscription gives an internal error", |agent| {
        agent.refuse(SUBSCRIBE, Internal, |_| true);
    }).needs(OLD),
    fault("V03-PUSH-CREATE-001", "0.3-create-config-crashes", "Registering a webhook gives an internal error", |agent| {
        agent.refuse(CREATE_CONFIG, Internal, |_| true);
    }).needs(OLD),
    fault("V03-PUSH-GET-003", "0.3-config-id-demanded", "A read that names no webhook finds none", |agent| {
        agent.requests(|request| request.edit_json(|body| {
            if body["method"] == "tasks/pushNotificationConfig/get" && body["params"].get("pushNotificationConfigId").is_none() {
                set(body, "/params/pushNotificationConfigId", "default");
            }
        }));
    }).on(JSONRPC).needs(OLD),
    fault("V03-PUSH-DELIVER-003", "0.3-webhook-gets-1.0", "A webhook that was registered in 0.3 gets the StreamResponse of 1.0", |agent| {
        agent.deliveries(|delivery| delivery.dialect = &V1_0);
    }).on(JSONRPC).needs(OLD),
    fault("V03-PUSH-DELIVER-003", "0.3-webhook-task-without-context", "The task that a webhook gets has no `contextId`", |agent| {
        agent.deliveries(|delivery| {
            for member in ["/task/contextId", "/statusUpdate/contextId"] {
                take(&mut delivery.payload, member);
            }
        });
    }).needs(OLD),
    fault("V03-PUSH-DELIVER-006", "0.3-webhook-without-token", "Webhook calls lack the token", |agent| {
        agent.deliveries(|delivery| drop(delivery.headers.remove(TOKEN_HEADER)));
    }).needs(OLD),
    fault("V03-DM-KIND-001", "0.3-task-without-kind", "A task has no `kind`", |agent| results(agent, |task| drop(take(task, "/kind")))).on(JSONRPC).needs(OLD),
    fault("V03-DM-KIND-001", "0.3-part-with-type", "A part has `type`, as in 0.1, and no `kind`", |agent| {
        results(agent, |task| {
            for part in items_mut(task, "/artifacts/0/parts") {
                part["type"] = take(part, "/kind").unwrap_or_default();
            }
        });
    }).on(JSONRPC).needs(OLD),
    fault("V03-DM-TASK-001", "0.3-task-without-context", "A task has no `contextId`", |agent| agent.omit(GET, "Task", "/contextId")).needs(OLD),
    fault("V03-DM-TASK-002", "0.3-state-as-in-1.0", "A completed task's state is spelt as in 1.0", |agent| {
        results(agent, |task| edit(task, "/status/state", |now| {
            if now == "completed" {
                *now = state::COMPLETED.into();
            }
        }));
    }).on(JSONRPC).needs(OLD),
    fault("V03-DM-TASK-002", "0.3-rest-state-in-lower-case", "A task has no `kind`, as in the proto, and its state is `completed`", |agent| {
        agent.bodies(|body| edit(body, "/status/state", |now| {
            if now == state::COMPLETED {
                *now = "completed".into();
            }
        }));
    }).on(REST).needs(OLD),
    fault("V03-DM-MSG-001", "0.3-rest-parts-as-in-1.0", "A message of the proto has `parts` in place of `content`", |agent| {
        agent.bodies(|body| {
            for message in items_mut(body, "/history") {
                message["parts"] = take(message, "/content").unwrap_or_default();
            }
        });
    }).on(REST).needs(OLD),
    fault("V03-DM-TASK-005", "0.3-output-in-message", "A task's output is in its status message, and it has no artifact", |agent| {
        agent.each(EVERY, "Task", |task| {
            if let Some(artifacts) = take(task, "/artifacts") {
                let message = json!({"messageId": "output", "role": "ROLE_AGENT", "parts": artifacts[0]["parts"]});
                set(task, "/status/message", message);
            }
        });
    }).needs(OLD),
    fault("V03-DM-STATUS-001", "0.3-status-without-state", "The status of a task that is read has no `state`", |agent| {
        agent.omit(GET, "TaskStatus", "/state");
    }).on(JSONRPC).needs(OLD),
    fault("V03-DM-SERIAL-009", "0.3-nulls-for-nothing", "A task's `metadata` is null", |agent| {
        agent.each(EVERY, "Task", |task| set(task, "/metadata", Value::Null));
    }).on(JSONRPC).needs(OLD),
    fault("V03-BIND-EQUIV-005", "0.3-loses-artifact-names", "Artifacts have no name in 0.3, where they have one in 1.0", |agent| {
        agent.payloads(GET, |call, task| {
            for artifact in items_mut(task, "/artifacts").iter_mut().filter(|_| *call.dialect == V0_3) {
                take(artifact, "/name");
            }
        });
    }).needs(BOTH),
    fault("V03-JSONRPC-FMT-001", "0.3-delete-without-result", "The answer to a delete has no `result`", |agent| {
        agent.bodies(|body| {
            if body.get("result") == Some(&Value::Null) {
                take(body, "/result");
            }
        });
    }).on(JSONRPC).needs(OLD),
    fault("V03-JSONRPC-FMT-006", "0.3-parse-error-without-id", "The answer to broken JSON has no `id`", |agent| {
        agent.on_error(JsonParse, |response| response.edit_json(|body| drop(take(body, "/id"))));
    }).on(JSONRPC).needs(OLD),
    fault("V03-JSONRPC-SVC-001", "0.3-stream-by-old-name", "A streaming send is served only as tasks/sendSubscribe", |agent| {
        rename(agent, "message/stream", "tasks/sendSubscribe");
    }).on(JSONRPC).needs(OLD),
    fault("V03-GRPC-SVC-001", "0.3-grpc-cannot-list-configs", "Listing webhooks is left as the generated stub", |agent| {
        super::grpc::leave_stub(agent, "/ListTaskPushNotificationConfig");
    }).on(GRPC).needs(OLD),
    fault("V03-HTTP_JSON-ERR-001", "0.3-rest-errors-without-body", "A cancel that comes too late gives a 409 with no body", |agent| {
        agent.on_error(TaskNotCancelable, |response| *response = Response::empty(StatusCode::CONFLICT));
    }).on(REST).needs(OLD),
    fault("V03-HTTP_JSON-STATUS-001", "0.3-rest-error-is-200", "TaskNotCancelableError has the status 200", |agent| {
        agent.on_error(TaskNotCancelable, |response| {
            response.status = StatusCode::OK;
            response.edit_json(|body| *body = json!({"error": body.take()}));
        });
    }).on(REST).needs(OLD),
    fault("V03-HTTP_JSON-STATUS-002", "0.3-rest-not-found-is-500", "TaskNotFoundError has the status 500", |agent| {
        agent.on_error(TaskNotFound, |response| response.status = StatusCode::INTERNAL_SERVER_ERROR);
    }).on(REST).needs(OLD),
];

/// Changes the result of each JSON-RPC response that is not a stream, as it is on the wire.
fn results(agent: &mut Setup, change: fn(&mut Value)) {
    agent.bodies(move |body| edit(body, "/result", change));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shared_fault_exists() {
        assert_eq!(shared_with_0_3().len(), SHARED.split_whitespace().count());
    }
}
