//! Faults of the JSON-RPC binding (§9). Listed in `faults::ALL`.

use futures_util::{StreamExt, stream};
use http::StatusCode;
use serde_json::{Value, json};

use super::{never_split_extensions, read_old_extensions_header, unwrapped};
use crate::a2a::model::V1_0;
use crate::a2a::{
    agent::{
        call::Error,
        catalog::{Fault, all_on, fault},
        json::{edit, items_mut, new_id, set, take, text},
        setup::Setup,
        tools::*,
        wire::{Body, JSON, Response, jsonrpc},
    },
    model::ErrorKind::{self, *},
};

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &all_on(JSONRPC, [
    fault("JSONRPC-FMT-001", "jsonrpc-without-version", "Responses have no `jsonrpc`", |agent| agent.bodies(|body| drop(take(body, "/jsonrpc")))),
    fault("JSONRPC-FMT-001", "jsonrpc-result-and-error", "An error response also has `result: null`", |agent| {
        agent.bodies(|body| {
            if body.get("error").is_some() {
                body["result"] = Value::Null;
            }
        });
    }),
    fault("JSONRPC-FMT-001", "jsonrpc-error-loses-id", "An A2A error has `id: null`", |agent| a2a_errors(agent, |body| body["id"] = Value::Null)),
    fault("JSONRPC-FMT-002", "jsonrpc-as-plain-text", "Responses are sent as text/plain", |agent| agent.responses(|_, response| response.set_json_type("text/plain"))),
    fault("JSONRPC-FMT-002", "jsonrpc-errors-as-html", "Errors are sent as text/html", |agent| {
        agent.responses(|_, response| {
            if response.error.is_some() {
                response.set_json_type("text/html");
            }
        });
    }),
    fault("JSONRPC-FMT-003", "jsonrpc-id-zero-lost", "An `id` of 0 comes back as null", |agent| change_id(agent, |id| if *id == 0 { Value::Null } else { id.clone() })),
    fault("JSONRPC-FMT-003", "jsonrpc-id-as-string", "A numeric `id` comes back as a string", |agent| {
        change_id(agent, |id| if id.is_number() { id.to_string().into() } else { id.clone() });
    }),
    fault("JSONRPC-FMT-004", "jsonrpc-any-version-served", "A request with another `jsonrpc` is served", |agent| {
        agent.requests(|request| request.edit_json(|body| edit(body, "/jsonrpc", |version| *version = "2.0".into())));
    }),
    fault("JSONRPC-FMT-004", "jsonrpc-version-optional", "A request without `jsonrpc` is served", |agent| {
        agent.requests(|request| request.edit_json(|body| {
            if body.get("jsonrpc").is_none() {
                set(body, "/jsonrpc", "2.0");
            }
        }));
    }),
    fault("JSONRPC-FMT-005", "jsonrpc-params-required", "A request without `params` is invalid", |agent| {
        agent.intercept(|request| {
            let mut body = request.json();
            let lacks_params = body["method"] == "GetExtendedAgentCard" && body.get("params").is_none();
            lacks_params.then(|| jsonrpc::failure(body["id"].take(), Error::invalid("params", "is required")))
        });
    }).needs(&["secured"]),
    fault("JSONRPC-SVC-001", "jsonrpc-list-by-old-name", "ListTasks is served only as tasks/list", |agent| rename(agent, "ListTasks", "tasks/list")),
    fault("JSONRPC-SVC-001", "jsonrpc-subscribe-by-old-name", "SubscribeToTask is served only as tasks/resubscribe", |agent| rename(agent, "SubscribeToTask", "tasks/resubscribe")),
    fault("JSONRPC-SVC-001", "jsonrpc-configs-by-draft-name", "Configs are listed only as ListTaskPushNotificationConfig", |agent| {
        rename(agent, "ListTaskPushNotificationConfigs", "ListTaskPushNotificationConfig");
    }),
    fault("JSONRPC-SVC-002", "jsonrpc-extensions-not-split", "A2A-Extensions is not split at its commas", never_split_extensions).needs(&["required-extension"]),
    fault("JSONRPC-SVC-002", "jsonrpc-old-extensions-header", "Extensions are read from X-A2A-Extensions", read_old_extensions_header).needs(&["required-extension"]),
    fault("JSONRPC-ERR-001", "jsonrpc-code-as-string", "An error's `code` is a string", |agent| {
        agent.bodies(|body| edit(body, "/error/code", |code| *code = code.to_string().into()));
    }),
    fault("JSONRPC-ERR-001", "jsonrpc-details-without-type", "Error details have no `@type`", |agent| {
        agent.bodies(|body| items_mut(body, "/error/data").iter_mut().for_each(|detail| drop(take(detail, "/@type"))));
    }),
    fault("JSONRPC-ERR-001", "jsonrpc-a2a-data-is-object", "An A2A error's `data` is a bare object", |agent| {
        a2a_errors(agent, |body| edit(body, "/error/data", |data| *data = data[0].take()));
    }),
    fault("JSONRPC-ERR-002", "jsonrpc-codes-positive", "A2A errors have positive codes", |agent| {
        a2a_errors(agent, |body| edit(body, "/error/code", |code| *code = code.as_i64().map(i64::abs).into()));
    }),
    fault("JSONRPC-ERR-002", "jsonrpc-a2a-errors-internal", "A2A errors have the code -32603", |agent| a2a_errors(agent, |body| set(body, "/error/code", -32603))),
    fault("JSONRPC-ERR-003", "jsonrpc-without-error-info", "A2A errors have no `data`", |agent| a2a_errors(agent, |body| drop(take(body, "/error/data")))),
    fault("JSONRPC-ERR-003", "jsonrpc-wrong-domain", "ErrorInfo has another domain", |agent| a2a_errors(agent, |body| set(body, "/error/data/0/domain", "agent-tck.invalid"))),
    fault("JSONRPC-ERR-004", "jsonrpc-parse-error-invalid-request", "A body that is not JSON gives -32600", |agent| recode(agent, JsonParse, InvalidRequest)),
    fault("JSONRPC-ERR-004", "jsonrpc-parse-error-plain-400", "A body that is not JSON gets the web framework's own 400", |agent| {
        agent.on_error(JsonParse, |response| *response = Response::json(StatusCode::BAD_REQUEST, JSON, json!({"detail": "Invalid JSON"})));
    }),
    fault("JSONRPC-ERR-005", "jsonrpc-bad-envelope-invalid-params", "A bad envelope gives -32602", |agent| recode(agent, InvalidRequest, InvalidParams)),
    fault("JSONRPC-ERR-006", "jsonrpc-unknown-method-unsupported", "An unknown method gives -32004", |agent| recode(agent, MethodNotFound, UnsupportedOperation)),
    fault("JSONRPC-ERR-006", "jsonrpc-unknown-method-invalid-request", "An unknown method gives -32600", |agent| recode(agent, MethodNotFound, InvalidRequest)),
    fault("JSONRPC-ERR-007", "jsonrpc-generic-data-is-object", "A generic error's `data` is an object", |agent| {
        agent.responses(|_, response| {
            if !response.is_a2a_error() {
                response.edit_json(|body| set(body, "/error/data", json!({"hint": "see the specification"})));
            }
        });
    }),
    fault("JSONRPC-SSE-001", "jsonrpc-events-without-envelope", "Events are bare StreamResponses", |agent| agent.sse_data(|event| *event = event["result"].take())),
    fault("JSONRPC-SSE-001", "jsonrpc-events-unwrapped", "An event's `result` is the bare update", |agent| agent.sse_data(|event| event["result"] = unwrapped(&event["result"]))),
    fault("JSONRPC-SSE-001", "jsonrpc-events-with-new-id", "Events do not have the request's `id`", |agent| agent.sse_data(|event| event["id"] = new_id().into())),
    fault("JSONRPC-SSE-001", "jsonrpc-stream-as-json", "A stream is sent as application/json", mislabel_streams),
    fault("JSONRPC-SSE-001", "jsonrpc-stream-ends-with-done", "A stream ends with `data: [DONE]`", end_with_done),
    fault("JSONRPC-SSE-002", "jsonrpc-not-cancelable-code", "TaskNotCancelableError has the code -32004", |agent| recode(agent, TaskNotCancelable, UnsupportedOperation)),
    fault("JSONRPC-SSE-002", "jsonrpc-version-code", "VersionNotSupportedError has the code -32008", |agent| recode(agent, VersionNotSupported, ExtensionSupportRequired)),
]);

pub fn a2a_errors(agent: &mut Setup, change: fn(&mut Value)) {
    agent.responses(move |_, response| {
        if response.is_a2a_error() {
            response.edit_json(change);
        }
    });
}

/// Gives one error the code of another, and leaves its details as they are.
fn recode(agent: &mut Setup, from: ErrorKind, to: ErrorKind) {
    agent.on_error(from, move |response| {
        response.edit_json(|body| set(body, "/error/code", V1_0.error(to).jsonrpc))
    });
}

fn change_id(agent: &mut Setup, change: fn(&Value) -> Value) {
    agent.bodies(move |body| edit(body, "/id", |id| *id = change(id)));
}

pub fn rename(agent: &mut Setup, right: &'static str, wrong: &'static str) {
    agent.requests(move |request| {
        request.edit_json(|body| match text(body, "/method") {
            method if method == right => set(body, "/method", wrong),
            method if method == wrong => set(body, "/method", right),
            _ => {}
        });
    });
}

pub fn mislabel_streams(agent: &mut Setup) {
    agent.responses(|_, response| {
        if matches!(response.body, Body::Events(_)) {
            response.set_header("content-type", JSON);
        }
    });
}

pub fn end_with_done(agent: &mut Setup) {
    agent.responses(|_, response| {
        response.map_body(|body| match body {
            Body::Events(events) => Body::Text(
                Body::frames(events)
                    .chain(stream::iter(["data: [DONE]\n\n".to_owned()]))
                    .boxed(),
            ),
            other => other,
        });
    });
}
