//! Faults of the card: its content, its caching and its signature (§4.4, §8).
//! Listed in `faults::ALL`.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use http::StatusCode;
use serde_json::{Value, json};

use crate::a2a::{
    agent::{
        catalog::{Fault, fault},
        json::{edit, items, items_mut, new_id, push, set, take},
        setup::{Memory, Setup},
        tools::*,
        variants::edit_url,
        wire::{Response, Target, rest},
    },
    model::{Binding, ErrorKind::*, V0_3},
};

const SIGNED: &[&str] = &["signed"];

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    fault("CARD-DISC-001", "card-served-once", "The card comes from a reader that is used up after the first request", |agent| {
        after_first_card(agent, || rest::refusal(StatusCode::INTERNAL_SERVER_ERROR, "the card was already read"));
    }).on_card(),
    fault("CARD-DISC-001", "card-always-not-modified", "After the first request, the card is 304 without being asked conditionally", |agent| {
        after_first_card(agent, || Response::empty(StatusCode::NOT_MODIFIED));
    }).on_card(),
    fault("CARD-PROTO-001", "binding-in-lower-case", "The card spells a binding `jsonrpc`", |agent| respell(agent, "JSONRPC", "jsonrpc")).on_card(),
    fault("CARD-PROTO-001", "binding-called-rest", "The card calls HTTP+JSON `REST`", |agent| respell(agent, "HTTP+JSON", "REST")).on_card(),
    fault("CARD-PROTO-002", "jsonrpc-at-wrong-path", "The card's JSON-RPC URL has a path where nothing is served", |agent| {
        agent.card(|card| edit_url(card, "JSONRPC", |url| format!("{url}/v1")));
    }).on(JSONRPC),
    fault("CARD-PROTO-002", "rest-without-prefix", "The card's REST URL lacks the prefix that the routes are under", |agent| {
        agent.card(|card| edit_url(card, "HTTP+JSON", |url| url.trim_end_matches("/rest").to_owned()));
    }).on(REST),
    fault("CARD-PROTO-002", "grpc-declared-not-served", "The card declares gRPC at an address that speaks only plain HTTP", |agent| {
        agent.intercept(|request| Some(rest::no_route(request)));
    }).on(GRPC),
    fault("CARD-PROTO-002", "says-1.0-speaks-0.3", "The card declares 1.0, and the agent speaks only 0.3", |agent| {
        agent.card_responses(|response| response.edit_json(|card| {
            *card = V0_3.codec.map_or(Value::Null, |codec| codec.read_card(card));
            items_mut(card, "/supportedInterfaces").iter_mut().for_each(|each| set(each, "/protocolVersion", "1.0"));
        }));
    }).on_card().needs(&["only-0.3"]),
    fault("CARD-PROTO-003", "custom-binding-no-uri", "A custom binding is named WEBSOCKET", |agent| {
        agent.card(|card| add_interface(card, "protocolBinding", "WEBSOCKET"));
    }).on_card(),
    fault("CARD-PROTO-004", "card-patch-version", "The interfaces declare version 1.0.0", |agent| {
        agent.card(|card| items_mut(card, "/supportedInterfaces").iter_mut().for_each(|each| set(each, "/protocolVersion", "1.0.0")));
    }).on_card(),
    fault("CARD-STRUCT-001", "card-without-description", "The card has no description", |agent| leave_out(agent, "/description")).on_card(),
    fault("CARD-STRUCT-001", "card-without-version", "The card has no version", |agent| leave_out(agent, "/version")).on_card(),
    fault("CARD-STRUCT-001", "card-empty-output-modes", "The card's `defaultOutputModes` is empty", |agent| {
        agent.card(|card| card["defaultOutputModes"] = json!([]));
    }).on_card(),
    fault("CARD-STRUCT-001", "skill-without-tags", "A skill has no tags", |agent| leave_out(agent, "/skills/0/tags")).on_card(),
    fault("CARD-STRUCT-001", "provider-without-url", "The provider has no URL", |agent| {
        agent.card(|card| card["provider"] = json!({"organization": "agent-tck"}));
    }).on_card(),
    fault("CARD-STRUCT-001", "interface-without-version", "One interface has no `protocolVersion`", |agent| {
        leave_out(agent, "/supportedInterfaces/1/protocolVersion");
    }).on_card(),
    fault("CARD-STRUCT-001", "extended-card-only-extras", "The extended card has only the skills that the public one lacks", |agent| {
        agent.payloads(EXTENDED_CARD, |_, card| *card = json!({"name": card["name"], "skills": card["skills"]}));
    }).needs(&["secured"]),
    fault("CARD-STRUCT-002", "card-without-skills", "The card's `skills` is empty", |agent| agent.card(|card| card["skills"] = json!([]))).on_card(),
    fault("CARD-STRUCT-003", "scheme-in-openapi-form", "A security scheme has `type`, as in OpenAPI, and none of the five kinds", |agent| {
        add_scheme(agent, json!({"type": "http", "scheme": "bearer"}));
    }).on_card(),
    fault("CARD-STRUCT-003", "scheme-of-two-kinds", "A security scheme is both HTTP and mutual TLS", |agent| {
        add_scheme(agent, json!({"httpAuthSecurityScheme": {"scheme": "Bearer"}, "mtlsSecurityScheme": {}}));
    }).on_card(),
    fault("CARD-STRUCT-003", "api-key-in-body", "An API key's location is `body`", |agent| {
        add_scheme(agent, json!({"apiKeySecurityScheme": {"location": "body", "name": "key"}}));
    }).on_card(),
    fault("CARD-STRUCT-003", "token-address-no-url", "An OAuth flow's token address is no URL", |agent| {
        add_scheme(agent, json!({"oauth2SecurityScheme": {"flows": {"password": {"tokenUrl": "ask your administrator"}}}}));
    }).on_card(),
    fault("CARD-EXT-001", "extended-card-crashes", "A caller with credentials gets an internal error for the extended card", |agent| {
        agent.refuse(EXTENDED_CARD, Internal, super::security::is_signed_in);
    }).needs(&["secured"]),
    fault("CARD-EXT-002", "absent-extended-card-unsupported", "A declared but absent extended card gives UnsupportedOperationError", |agent| {
        agent.refuse(EXTENDED_CARD, UnsupportedOperation, super::security::is_signed_in);
    }).needs(&["secured"]),
    fault("CARD-SIGN-001", "card-changed-after-signing", "The card's version is set after it is signed", |agent| {
        agent.signing(|signing| signing.card["version"] = "2.0.0".into());
    }).on_card().needs(SIGNED),
    fault("CARD-SIGN-001", "signs-plain-json", "The signed payload is the card in its own key order", |agent| {
        agent.signing(|signing| signing.payload = signing.card.to_string().into());
    }).on_card().needs(SIGNED),
    fault("CARD-SIGN-001", "signs-encoded-payload", "The payload is base64url-encoded twice", |agent| {
        agent.signing(|signing| signing.payload = URL_SAFE_NO_PAD.encode(&signing.payload).into());
    }).on_card().needs(SIGNED),
    fault("CARD-SIGN-002", "signs-signatures-field", "The signed payload has an empty `signatures`", |agent| {
        agent.signing(|signing| {
            let mut card: Value = serde_json::from_slice(&signing.payload).unwrap_or_default();
            set(&mut card, "/signatures", json!([]));
            signing.payload = serde_json_canonicalizer::to_vec(&card).unwrap_or_default();
        });
    }).on_card().needs(SIGNED),
    fault("CARD-SIGN-003", "signature-without-kid", "The protected header has no `kid`", |agent| leave_out_of_header(agent, "/kid")).on_card().needs(SIGNED),
    fault("CARD-SIGN-003", "signature-without-alg", "The protected header has no `alg`", |agent| leave_out_of_header(agent, "/alg")).on_card().needs(SIGNED),
    fault("CARD-SIGN-005", "signature-typ-jwt", "The protected header's `typ` is JWT", |agent| {
        agent.signing(|signing| signing.header["typ"] = "JWT".into());
    }).on_card().needs(SIGNED),
    fault("CARD-CACHE-001", "card-without-max-age", "The card's Cache-Control has no max-age", |agent| {
        agent.card_responses(|response| response.set_header("cache-control", "public"));
    }).on_card(),
    fault("CARD-CACHE-002", "card-without-etag", "The card has no ETag", |agent| {
        agent.card_responses(|response| drop(response.headers.remove("etag")));
    }).on_card(),
    fault("CARD-CACHE-002", "card-etag-random", "The card's ETag is new on every request", |agent| {
        agent.card_responses(|response| response.set_header("etag", &format!("\"{}\"", new_id())));
    }).on_card(),
    fault("CARD-CACHE-003", "last-modified-iso", "Last-Modified is in ISO 8601", |agent| {
        agent.card_responses(|response| response.set_header("last-modified", "2026-01-31T09:30:00Z"));
    }).on_card(),
    fault("BIND-FIELD-001", "rest-served-not-declared", "REST is served at the JSON-RPC address, and the card leaves it out", |agent| {
        undeclare(agent, Binding::HttpJson);
    }).on_card().needs(&["root-paths"]),
    fault("BIND-FIELD-001", "jsonrpc-served-not-declared", "JSON-RPC is served at the REST address, and the card leaves it out", |agent| {
        undeclare(agent, Binding::JsonRpc);
    }).on_card().needs(&["root-paths"]),
];

fn after_first_card(agent: &mut Setup, response: fn() -> Response) {
    let served = Memory::<bool>::default();
    agent.http(move |request, next| {
        let again =
            request.target == Target::Card && served.with(|served| std::mem::replace(served, true));
        async move {
            if again {
                response()
            } else {
                next.run(request).await
            }
        }
    });
}

fn leave_out(agent: &mut Setup, pointer: &'static str) {
    agent.card(move |card| drop(take(card, pointer)));
}

fn leave_out_of_header(agent: &mut Setup, pointer: &'static str) {
    agent.signing(move |signing| drop(take(&mut signing.header, pointer)));
}

fn respell(agent: &mut Setup, right: &'static str, wrong: &'static str) {
    agent.card(move |card| {
        for interface in items_mut(card, "/supportedInterfaces") {
            if interface["protocolBinding"] == right {
                interface["protocolBinding"] = wrong.into();
            }
        }
    });
}

/// Adds a copy of the first interface with one member changed.
fn add_interface(card: &mut Value, member: &str, value: &str) {
    let mut interface = card["supportedInterfaces"][0].clone();
    interface[member] = value.into();
    push(card, "/supportedInterfaces", interface);
}

fn add_scheme(agent: &mut Setup, scheme: Value) {
    agent.card(move |card| card["securitySchemes"]["partner"] = scheme.clone());
}

fn undeclare(agent: &mut Setup, binding: Binding) {
    agent.card(move |card| {
        edit(card, "/supportedInterfaces", |all| {
            let others = items(all, "")
                .iter()
                .filter(|each| each["protocolBinding"] != binding.card_name());
            *all = others.cloned().collect();
        });
    });
}
