//! Legal shapes of the card, its addresses and its signature. Listed in `variants::ALL`.

use serde_json::{Value, json};

use crate::a2a::{
    agent::{
        catalog::{Variant, variant},
        json::{edit, items, items_mut, push, set, take, text},
        setup::Setup,
    },
    card::signature::{Form, payload},
};

#[rustfmt::skip]
pub const VARIANTS: &[Variant] = &[
    variant("signed", "Signs its cards with ES256, and serves the key at the `jku`", |agent| {
        agent.profile.signs_card = true;
    }),
    variant("signed-with-presence", "Signs a card full of defaults by the presence rules of §8.4.1", |agent| {
        sign_defaults(agent, Form::Presence);
    }).needs(&["signed"]),
    variant("signed-without-defaults", "Strips every default before it signs", |agent| {
        sign_defaults(agent, Form::NoDefaults);
    }).needs(&["signed"]),
    variant("signed-without-empties", "Strips empty strings, lists and objects before it signs", |agent| {
        sign_defaults(agent, Form::NoEmpties);
    }).needs(&["signed"]),
    variant("signed-as-served", "Signs the card as it is served", |agent| {
        sign_defaults(agent, Form::AsServed);
    }).needs(&["signed"]),
    variant("grpc-bare-address", "Gives its gRPC address as host:port", |agent| {
        agent.card(|card| edit_url(card, "GRPC", |url| url.rsplit("://").next().unwrap_or(url).to_owned()));
    }),
    variant("grpc-address-with-path", "Gives its gRPC address with a path", |agent| {
        agent.card(|card| edit_url(card, "GRPC", |url| format!("{url}/a2a/grpc")));
    }),
    variant("foreign-interfaces-first", "Lists a custom binding and an interface of a later version before those of 1.0", |agent| {
        agent.card(|card| {
            add_later_interfaces(card);
            let url = text(card, "/supportedInterfaces/0/url").replacen("http", "ws", 1);
            let binding = "https://agent-tck.invalid/bindings/websocket/v1";
            prepend(card, json!({"url": url, "protocolBinding": binding, "protocolVersion": "1.0"}));
        });
    }),
    variant("legacy-card-fields", "Keeps `security`, `url` and other members of 0.3 in its card", |agent| {
        agent.card(|card| {
            card["url"] = card["supportedInterfaces"][0]["url"].clone();
            card["protocolVersion"] = "0.3.0".into();
            card["preferredTransport"] = "JSONRPC".into();
            card["security"] = json!([{"bearer": []}]);
        });
    }),
    variant("no-last-modified", "Sends its card without Last-Modified", |agent| {
        agent.card_responses(|response| drop(response.headers.remove("last-modified")));
    }),
    variant("rich-card", "Has a provider, links, OAuth schemes that it does not demand, and a skill's own modes", |agent| {
        agent.card(describe_richly);
    }),
    variant("card-of-few-words", "Has a patch number in its versions, no skills, no caching headers and no `typ`", |agent| {
        agent.card(|card| {
            card["skills"] = json!([]);
            for interface in items_mut(card, "/supportedInterfaces") {
                interface["protocolVersion"] = "1.0.1".into();
            }
        });
        agent.signing(|signing| drop(take(&mut signing.header, "/typ")));
        agent.card_responses(|response| {
            response.headers.remove("etag");
            response.headers.remove("cache-control");
        });
    })
    .needs(&["signed"])
    .departs_from(&["CARD-PROTO-004", "CARD-STRUCT-002", "CARD-SIGN-005", "CARD-CACHE-001", "CARD-CACHE-002"]),
];

/// Signs a card on which the four canonical forms all differ.
fn sign_defaults(agent: &mut Setup, form: Form) {
    agent.card(|card| {
        card["iconUrl"] = "".into();
        set(card, "/skills/0/examples", json!([]));
    });
    agent.signing(move |signing| signing.payload = payload(&signing.card, form));
}

pub fn edit_url(card: &mut Value, binding: &str, change: impl Fn(&str) -> String) {
    for interface in items_mut(card, "/supportedInterfaces") {
        if interface["protocolBinding"] == binding {
            interface["url"] = change(text(interface, "/url")).into();
        }
    }
}

fn add_later_interfaces(card: &mut Value) {
    for mut interface in items(card, "/supportedInterfaces").to_vec() {
        if interface["protocolBinding"] != "GRPC" {
            interface["url"] = format!("{}/next", text(&interface, "/url")).into();
            interface["protocolVersion"] = "2.0".into();
            prepend(card, interface);
        }
    }
}

fn prepend(card: &mut Value, interface: Value) {
    push(card, "/supportedInterfaces", interface);
    items_mut(card, "/supportedInterfaces").rotate_right(1);
}

fn describe_richly(card: &mut Value) {
    let site = "https://agent-tck.invalid";
    card["provider"] = json!({"organization": "agent-tck", "url": site});
    card["documentationUrl"] = format!("{site}/docs").into();
    card["iconUrl"] = format!("{site}/icon.png").into();
    edit(card, "/skills/0", |skill| {
        skill["examples"] = json!(["tck-complete-task"]);
        skill["inputModes"] = json!(["text/plain"]);
    });
    let flow = json!({"tokenUrl": format!("{site}/token"), "scopes": {"read_tasks": "Read tasks"}});
    let oidc = json!({"openIdConnectUrl": format!("{site}/.well-known/openid-configuration")});
    card["securitySchemes"]["partner_oauth"] =
        json!({"oauth2SecurityScheme": {"flows": {"clientCredentials": flow}}});
    card["securitySchemes"]["partner_oidc"] = json!({"openIdConnectSecurityScheme": oidc});
    card["securitySchemes"]["partner_mtls"] = json!({"mtlsSecurityScheme": {}});
}
