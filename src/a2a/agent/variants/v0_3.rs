//! Agents that speak 0.3, and the shapes that are legal only there. Listed in `variants::ALL`.

use futures_util::StreamExt;
use http::{HeaderValue, Method, StatusCode, header::CONTENT_TYPE};
use serde_json::{Value, json};

use super::timestamps;
use crate::a2a::{
    agent::{
        call::{Error, VERSION_HEADER},
        catalog::{Variant, variant},
        json::{edit, items, set, take},
        setup::Setup,
        tools::*,
        wire::{CARD_PATH, JSON, Request, Response, Target, jsonrpc, rest},
    },
    model::{Binding, Encoding, ErrorKind, Operation, V0_3, V1_0},
};

const OLD: &[&str] = &["only-0.3"];

#[rustfmt::skip]
pub const VARIANTS: &[Variant] = &[
    variant("only-0.3", "Speaks 0.3, and not 1.0", |agent| agent.profile.dialects = vec![&V0_3]),
    variant("also-0.3", "Speaks 0.3 too, at the same addresses", |agent| agent.profile.dialects = vec![&V1_0, &V0_3]),
    variant("0.2-card", "Has a card of 0.2.5, at agent.json and without `preferredTransport`, and any extended card at a plain GET", |agent| {
        agent.http(|mut request, next| async move {
            if request.path == CARD_PATH {
                return rest::no_route(&request);
            }
            if request.path == "/.well-known/agent.json" {
                request.target = Target::Card;
            }
            next.run(request).await
        });
        extended_card_by_get(agent);
        agent.card_responses(|response| response.edit_json(|card| {
            set(card, "/protocolVersion", "0.2.5");
            take(card, "/preferredTransport");
        }));
    }).needs(OLD),
    variant("0.3-rest-with-kinds", "Reads and writes the objects of §6 on HTTP+JSON, and not those of the proto", |agent| {
        agent.profile.rest_encoding = Encoding::Tagged;
    }).needs(OLD),
    variant("0.3-rest-bare-configs", "Takes a webhook only bare, as the proto has it, and lists them in an array, as §7.7 has it", |agent| {
        only_body(agent, "pushNotificationConfig");
        agent.bodies(|body| *body = take(body, "/configs").unwrap_or(body.take()));
    }).needs(OLD),
    variant("0.3-rest-wrapped-configs", "Takes a webhook only under `config`, as §7.5 has it", |agent| only_body(agent, "config")).needs(OLD),
    variant("0.3-rest-errors-in-words", "Gives a REST error only a message, and a finished task's cancel the status 409", |agent| {
        agent.only(REST).bodies(|body| drop(take(body, "/code")));
        agent.on_error(ErrorKind::TaskNotCancelable, |response| response.status = StatusCode::CONFLICT);
    }).needs(OLD),
    variant("0.3-own-errors", "Refuses a message to a finished task as invalid, and writes free-form `data`", |agent| {
        agent.recast(SENDS, ErrorKind::UnsupportedOperation, ErrorKind::InvalidParams);
        agent.only(JSONRPC).bodies(|body| set(body, "/error/data", "see the log"));
    }).needs(OLD),
    variant("0.3-streams-without-task", "Opens a stream with a status update, and a subscription with nothing", |agent| {
        agent.streams(SUBSCRIBE, |events| events.skip(1).boxed());
        agent.payloads(STREAM, |_, event| {
            if let Some(task) = take(event, "/task") {
                *event = json!({"statusUpdate": {"taskId": task["id"], "contextId": task["contextId"], "status": task["status"]}});
            }
        });
    }).needs(OLD),
    variant("0.3-local-times", "Writes timestamps with an offset, and on JSON-RPC with no zone", |agent| {
        timestamps(agent.only(REST), |time| time.replace('Z', "+00:00"));
        timestamps(agent.only(JSONRPC), |time| time.replace('Z', ""));
    }).needs(OLD),
    variant("0.3-unknown-state", "Reports a task that has not begun as `unknown`", |agent| {
        agent.only(JSONRPC).bodies(|body| edit(body, "/result/status/state", |state| {
            if state == "submitted" {
                *state = "unknown".into();
            }
        }));
    }).needs(OLD),
    variant("0.3-core-methods", "Leaves out resubscribing, and reading, listing and deleting webhooks", |agent| {
        agent.intercept(|request| {
            let mut body = request.json();
            let is_optional = V0_3.rules.optional_methods.iter().any(|it| body["method"] == V0_3.route(*it).method);
            is_optional.then(|| jsonrpc::failure(body["id"].take(), Error::new(ErrorKind::MethodNotFound, "no such method")))
        });
    }).needs(&["only-0.3", "jsonrpc-only"]),
    variant("0.3-never-blocks", "Refuses a send with `blocking` true", |agent| {
        agent.only(JSONRPC).intercept(|request| {
            let mut body = request.json();
            let blocks = body["params"]["configuration"]["blocking"] == true;
            blocks.then(|| jsonrpc::failure(body["id"].take(), Error::new(ErrorKind::UnsupportedOperation, "blocking is not offered")))
        });
    }).needs(&["only-0.3", "jsonrpc-only"]),
    variant("0.3-needs-output-modes", "Refuses a send that accepts no output mode, or does not say", |agent| {
        agent.refuse(SENDS, ErrorKind::ContentTypeNotSupported, |call| !call.has("/configuration/acceptedOutputModes/0"));
    }).needs(OLD),
    variant("0.3-own-members", "Adds `@type` to its card and `task_id` to a task, which have no such fields", |agent| {
        agent.card_responses(|response| response.edit_json(|card| set(card, "/@type", "SoftwareApplication")));
        agent.only(JSONRPC).bodies(|body| edit(body, "/result", |result| {
            if result["kind"] == "task" {
                result["task_id"] = result["id"].clone();
            }
        }));
    }).needs(OLD),
    variant("0.3-refuses-other-versions", "Refuses its card to a client that names a version", |agent| {
        agent.http(|request: Request, next| async move {
            if request.target == Target::Card && request.headers.contains_key(VERSION_HEADER) {
                return Response::empty(StatusCode::BAD_REQUEST);
            }
            next.run(request).await
        });
    }).needs(OLD),
    variant("0.3-rest-configs-with-task", "Takes a webhook only under `config`, and with its `taskId`", |agent| {
        agent.only(REST).intercept(|request| {
            let is_other = request.path.ends_with("Configs") && request.json().as_object().is_some_and(|body| {
                body.get("config").is_none_or(|config| config.get("taskId").is_none())
            });
            is_other.then(|| Response::json(StatusCode::BAD_REQUEST, JSON, json!({"message": "unknown field"})))
        });
    }).needs(OLD),
    variant("0.3-rest-errors-as-jsonrpc", "Wraps a REST error as JSON-RPC would", |agent| {
        agent.only(REST).responses(|_, response| {
            if response.status.as_u16() >= 400 {
                response.edit_json(|body| *body = json!({"jsonrpc": "2.0", "id": null, "error": body.take()}));
            }
        });
    }).needs(OLD),
    variant("0.3-merged-card", "Serves all clients one card, with the members of both versions", |agent| {
        agent.http(|request: Request, next| async move {
            if request.target != Target::Card {
                return next.run(request).await;
            }
            let older = next.run(Request { dialect: &V0_3, ..request.clone() }).await;
            let mut response = next.run(Request { dialect: &V1_0, ..request }).await;
            merge_card(older, &mut response);
            response
        });
    }).needs(&["also-0.3"]),
    variant("0.3-undeclared", "Serves 0.3 too, but its card declares only 1.0, and has a `url` besides", |agent| {
        agent.http(|mut request, next| {
            if request.target == Target::Card {
                request.dialect = &V1_0;
            }
            next.run(request)
        });
        agent.card_responses(|response| response.edit_json(|card| {
            let all = items(card, "/supportedInterfaces").iter();
            let newer = Vec::from_iter(all.filter(|it| it["protocolVersion"] == V1_0.version).cloned());
            card["url"] = newer.first().map_or(Value::Null, |main| main["url"].clone());
            card["supportedInterfaces"] = newer.into();
        }));
    }).needs(&["also-0.3", "jsonrpc-only"]),
];

/// On JSON-RPC, 0.2 has a path for the extended card in place of a method.
fn extended_card_by_get(agent: &mut Setup) {
    let method = V0_3.route(Operation::GetExtendedAgentCard).method;
    agent.http(move |mut request, next| async move {
        if request.json()["method"] == method {
            let error = Error::new(ErrorKind::MethodNotFound, "no such method");
            return jsonrpc::failure(request.json()["id"].take(), error);
        }
        if request.method != Method::GET || request.path != "/agent/authenticatedExtendedCard" {
            return next.run(request).await;
        }
        request.target = Target::Binding(Binding::JsonRpc);
        (request.method, request.encoding) = (Method::POST, Encoding::Tagged);
        let json = HeaderValue::from_static(JSON);
        request.headers.insert(CONTENT_TYPE, json);
        let body = json!({"jsonrpc": "2.0", "id": 1, "method": method});
        request.body = body.to_string().into();
        let mut response = next.run(request).await;
        if response.error.is_some() && response.status.is_success() {
            response.status = StatusCode::NOT_FOUND;
        }
        response.edit_json(|body| {
            *body = take(body, "/result").unwrap_or(json!({"error": "no card for you"}));
        });
        response
    });
}

/// Refuses to register a webhook whose body has any other member than this one, or its name.
fn only_body(agent: &mut Setup, member: &'static str) {
    agent.only(REST).intercept(move |request| {
        let body = request.json();
        let mut keys = body.as_object().into_iter().flat_map(|all| all.keys());
        let is_other =
            request.path.ends_with("Configs") && keys.any(|key| key != member && key != "name");
        is_other.then(|| {
            Response::json(
                StatusCode::BAD_REQUEST,
                JSON,
                json!({"message": "unknown field"}),
            )
        })
    });
}

fn merge_card(mut older: Response, newer: &mut Response) {
    older.edit_json(|older| {
        newer.edit_json(|card| {
            for (key, value) in older.as_object().into_iter().flatten() {
                if card.get(key).is_none() {
                    card[key] = value.clone();
                }
            }
            for (name, scheme) in older["securitySchemes"].as_object().into_iter().flatten() {
                for (key, value) in scheme.as_object().into_iter().flatten() {
                    card["securitySchemes"][name][key] = value.clone();
                }
            }
        });
    });
}
