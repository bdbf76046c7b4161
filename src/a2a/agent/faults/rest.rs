//! Faults of the HTTP+JSON binding (§11). Listed in `faults::ALL`.

use http::{Method, StatusCode};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use super::{
    jsonrpc::{a2a_errors, end_with_done, mislabel_streams},
    never_split_extensions, read_old_extensions_header, unwrapped,
};
use crate::{
    a2a::{
        agent::{
            catalog::{Fault, all_on, fault},
            json::{edit, items_mut, set, take},
            setup::Setup,
            tools::*,
            wire::{A2A_JSON, JSON, Request, Response, grpc, rest},
        },
        model::ErrorKind::*,
    },
    engine::text::camel_case,
};

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &all_on(REST, [
    fault("HTTP_JSON-URL-001", "rest-cancel-as-subpath", "Cancel is at /tasks/{id}/cancel", |agent| move_route(agent, ":cancel", "/cancel")),
    fault("HTTP_JSON-URL-001", "rest-stream-as-subpath", "A streaming send is at /message/stream", |agent| move_route(agent, ":stream", "/stream")),
    fault("HTTP_JSON-URL-001", "rest-configs-in-kebab-case", "Configs are under /push-notification-configs", |agent| {
        move_route(agent, "/pushNotificationConfigs", "/push-notification-configs");
    }),
    fault("HTTP_JSON-URL-002", "rest-cancel-by-delete", "Cancel takes DELETE", |agent| {
        change_verb(agent, Method::POST, Method::DELETE, |request| request.path.ends_with(":cancel"));
    }),
    fault("HTTP_JSON-URL-002", "rest-list-by-post", "ListTasks takes POST", |agent| {
        change_verb(agent, Method::GET, Method::POST, |request| request.path.ends_with("/tasks"));
    }),
    fault("HTTP_JSON-URL-002", "rest-create-config-by-put", "Creating a config takes PUT", |agent| {
        change_verb(agent, Method::POST, Method::PUT, |request| request.path.ends_with("/pushNotificationConfigs"));
    }),
    fault("HTTP_JSON-SVC-001", "rest-as-plain-text", "Bodies are sent as text/plain", |agent| agent.responses(|_, response| response.set_json_type("text/plain"))),
    fault("HTTP_JSON-SVC-002", "rest-extensions-not-split", "A2A-Extensions is not split at its commas", never_split_extensions).needs(&["required-extension"]),
    fault("HTTP_JSON-SVC-002", "rest-old-extensions-header", "Extensions are read from X-A2A-Extensions", read_old_extensions_header).needs(&["required-extension"]),
    fault("HTTP_JSON-SVC-003", "rest-list-is-bare-array", "ListTasks answers with a bare array", |agent| agent.payloads(LIST, |_, page| *page = page["tasks"].take())),
    fault("HTTP_JSON-SVC-003", "rest-task-encoded-twice", "GetTask answers with its JSON in a string", |agent| agent.payloads(GET, |_, task| *task = task.to_string().into())),
    fault("HTTP_JSON-QP-001", "rest-query-in-snake-case", "Query parameters are known only by their snake_case names", |agent| {
        agent.requests(|request| {
            request.query.retain(|(name, _)| !name.starts_with(char::is_lowercase) || !name.contains(char::is_uppercase));
            for (name, _) in &mut request.query {
                *name = camel_case(name);
            }
        });
    }),
    fault("HTTP_JSON-QP-002", "rest-query-not-decoded", "Query values are used as they are on the wire", |agent| {
        const RESERVED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
        agent.requests(|request| {
            for (_, value) in &mut request.query {
                *value = utf8_percent_encode(value, RESERVED).to_string();
            }
        });
    }),
    fault("HTTP_JSON-ERR-001", "rest-error-not-wrapped", "An error's members are not under `error`", |agent| {
        agent.bodies(|body| *body = take(body, "/error").unwrap_or(body.take()));
    }),
    fault("HTTP_JSON-ERR-001", "rest-error-code-of-grpc", "`error.code` is the gRPC code, not the HTTP status", |agent| {
        agent.responses(|_, response| {
            if let Some(code) = response.error.as_ref().map(grpc::code_of) {
                response.edit_json(|body| set(body, "/error/code", code as i32));
            }
        });
    }),
    fault("HTTP_JSON-ERR-001", "rest-problem-json", "Errors are problem details, as in drafts of 1.0", |agent| {
        agent.responses(|_, response| {
            if let Some(error) = &response.error {
                let problem = json!({"type": "about:blank", "status": response.status.as_u16(), "detail": error.message});
                *response = Response::json(response.status, "application/problem+json", problem);
            }
        });
    }),
    fault("HTTP_JSON-ERR-001", "rest-details-without-type", "A validation error's details have no `@type`", |agent| {
        agent.responses(|_, response| {
            if !response.is_a2a_error() {
                response.edit_json(|body| items_mut(body, "/error/details").iter_mut().for_each(|detail| drop(take(detail, "/@type"))));
            }
        });
    }),
    fault("HTTP_JSON-ERR-002", "rest-without-error-info", "A2A errors have no `details`", |agent| a2a_errors(agent, |body| drop(take(body, "/error/details")))),
    fault("HTTP_JSON-ERR-002", "rest-wrong-domain", "ErrorInfo has another domain", |agent| a2a_errors(agent, |body| set(body, "/error/details/0/domain", "agent-tck.invalid"))),
    fault("HTTP_JSON-ERR-002", "rest-reason-with-suffix", "The reason keeps the suffix _ERROR", |agent| {
        a2a_errors(agent, |body| edit(body, "/error/details/0/reason", |reason| *reason = format!("{}_ERROR", reason.as_str().unwrap_or_default()).into()));
    }),
    fault("HTTP_JSON-ERR-003", "rest-bad-json-answered-ok", "A body that is not JSON is answered with 200 and an empty object", |agent| {
        agent.on_error(JsonParse, |response| *response = Response::json(StatusCode::OK, A2A_JSON, json!({})));
    }),
    fault("HTTP_JSON-STATUS-001", "rest-not-found-is-400", "TaskNotFoundError has the status 400", |agent| agent.on_error(TaskNotFound, |response| response.set_rest_status(400))),
    fault("HTTP_JSON-STATUS-001", "rest-unsupported-is-501", "UnsupportedOperationError has the status 501", |agent| {
        agent.on_error(UnsupportedOperation, |response| response.set_rest_status(501));
    }),
    fault("HTTP_JSON-STATUS-001", "rest-not-cancelable-is-200", "TaskNotCancelableError has the status 200", |agent| {
        agent.on_error(TaskNotCancelable, |response| response.set_rest_status(200));
    }),
    fault("HTTP_JSON-SSE-001", "rest-events-in-jsonrpc-envelope", "Events have the envelope of JSON-RPC", |agent| {
        agent.sse_data(|event| *event = json!({"jsonrpc": "2.0", "id": 1, "result": event}));
    }),
    fault("HTTP_JSON-SSE-001", "rest-events-unwrapped", "An event is the bare update", |agent| agent.sse_data(|event| *event = unwrapped(event))),
    fault("HTTP_JSON-SSE-001", "rest-stream-as-json", "A stream is sent as application/json", mislabel_streams),
    fault("HTTP_JSON-SSE-001", "rest-stream-as-json-lines", "A stream is lines of JSON, without `data:`", |agent| {
        agent.sse_text(|frame| format!("{}\n", frame.trim_start_matches("data: ").trim_end()));
    }),
    fault("HTTP_JSON-SSE-001", "rest-stream-ends-with-done", "A stream ends with `data: [DONE]`", end_with_done),
]);

fn move_route(agent: &mut Setup, right: &'static str, wrong: &'static str) {
    let routers_own =
        || Response::json(StatusCode::NOT_FOUND, JSON, json!({"detail": "Not Found"}));
    agent.intercept(move |request| request.path.contains(right).then(routers_own));
    agent.requests(move |request| request.path = request.path.replace(wrong, right));
}

fn change_verb(agent: &mut Setup, right: Method, wrong: Method, is_route: fn(&Request) -> bool) {
    let (refused, allowed) = (right.clone(), wrong.clone());
    agent.intercept(move |request| {
        (is_route(request) && request.method == refused)
            .then(|| rest::wrong_method(&[allowed.as_str()]))
    });
    agent.requests(move |request| {
        if is_route(request) && request.method == wrong {
            request.method = right.clone();
        }
    });
}
