//! The agent's public and extended cards, and their signatures (§4.4, §8). Made once, when the
//! agent starts.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use chrono::Utc;
use serde_json::{Map, Value, json};

use super::{
    json::push,
    profile::{API_KEY_NAME, MEDIA_TYPES, Profile, Scheme},
    setup::Setup,
    wire::{KEYS_PATH, versions},
};
use crate::{
    a2a::{
        card::signature::{Form, payload, signing_input},
        model::{Binding, V1_0},
    },
    engine::Fatal,
    net::jwk::SigningKey,
};

const KEY_ID: &str = "reference-agent-1";

pub struct Published {
    pub public: Value,
    /// For a client that names no version, or an earlier one than 1.0.
    pub unversioned: Value,
    pub extended: Value,
    /// The JWK set that verifies both.
    pub keys: Value,
    pub last_modified: String,
}

/// A signature about to be made.
pub struct Signing {
    pub card: Value,
    pub header: Value,
    pub payload: Vec<u8>,
}

/// `origin` is the scheme, host and port at which the agent listens.
pub fn publish(setup: &Setup, origin: &str) -> Result<Published, Fatal> {
    let mut public = describe(&setup.profile, origin);
    let mut extended = public.clone();
    let extra = skill(
        "tck-extended",
        "Extended",
        "Listed only for callers with credentials.",
    );
    push(&mut extended, "/skills", extra);
    for edit in &setup.card_edits {
        edit(&mut public);
        edit(&mut extended);
    }
    let unversioned = versions::add_to(&setup.profile, &mut public);
    let mut keys = Value::Null;
    if setup.profile.signs_card {
        let key = SigningKey::new()?;
        sign(&mut public, &key, setup, origin)?;
        sign(&mut extended, &key, setup, origin)?;
        keys = key_set(&key);
    }
    Ok(Published {
        unversioned: unversioned.unwrap_or_else(|| public.clone()),
        public,
        extended,
        keys,
        last_modified: Utc::now().format("%a, %d %b %Y %H:%M:%S GMT").to_string(),
    })
}

fn describe(profile: &Profile, origin: &str) -> Value {
    let interface = |binding: &Binding| {
        let path = match binding {
            Binding::Grpc => "",
            Binding::JsonRpc => profile.jsonrpc_path,
            Binding::HttpJson => profile.rest_path,
        };
        let mut interface = json!({
            "url": format!("{origin}{path}"),
            "protocolBinding": binding.card_name(),
            "protocolVersion": V1_0.version,
        });
        if let Some(tenant) = profile.tenant {
            interface["tenant"] = tenant.into();
        }
        interface
    };
    let mut card = json!({
        "name": "agent-tck reference agent",
        "description": "Acts out test behaviours on request, and echoes every other message.",
        "supportedInterfaces": profile.bindings.iter().map(interface).collect::<Vec<_>>(),
        "version": env!("CARGO_PKG_VERSION"),
        "capabilities": {
            "streaming": profile.streaming,
            "pushNotifications": profile.push_notifications,
            "extendedAgentCard": profile.extended_card,
        },
        "defaultInputModes": MEDIA_TYPES,
        "defaultOutputModes": ["text/plain", "application/json"],
        "skills": [skill("tck", "Test behaviours", "Brings a task to the state that a test needs.")],
    });
    for extension in &profile.extensions {
        let mut entry = json!({"uri": extension.uri, "description": "Changes nothing."});
        if extension.required {
            entry["required"] = true.into();
        }
        push(&mut card, "/capabilities/extensions", entry);
    }
    if !profile.schemes.is_empty() {
        let schemes: Map<_, _> = profile.schemes.iter().map(security_scheme).collect();
        if !profile.admits_anonymous {
            for name in schemes.keys() {
                push(
                    &mut card,
                    "/securityRequirements",
                    json!({"schemes": {name: {}}}),
                );
            }
        }
        card["securitySchemes"] = schemes.into();
    }
    card
}

fn skill(id: &str, name: &str, description: &str) -> Value {
    json!({"id": id, "name": name, "description": description, "tags": ["testing"]})
}

fn security_scheme(scheme: &Scheme) -> (String, Value) {
    let http = |scheme| json!({"httpAuthSecurityScheme": {"scheme": scheme}});
    let key = |place| json!({"apiKeySecurityScheme": {"location": place, "name": API_KEY_NAME}});
    let (name, entry) = match scheme {
        Scheme::Bearer => ("bearer", http("Bearer")),
        Scheme::Basic => ("basic", http("Basic")),
        Scheme::KeyInHeader => ("apiKey", key("header")),
        Scheme::KeyInQuery => ("apiKeyInQuery", key("query")),
        Scheme::KeyInCookie => ("apiKeyInCookie", key("cookie")),
    };
    (name.to_owned(), entry)
}

fn sign(card: &mut Value, key: &SigningKey, setup: &Setup, origin: &str) -> Result<(), Fatal> {
    let jku = format!("{origin}{KEYS_PATH}");
    let mut signing = Signing {
        card: card.clone(),
        header: json!({"alg": "ES256", "typ": "JOSE", "kid": KEY_ID, "jku": jku}),
        payload: payload(card, Form::Presence),
    };
    for edit in &setup.signing_edits {
        edit(&mut signing);
    }
    let protected = URL_SAFE_NO_PAD.encode(signing.header.to_string());
    let input = signing_input(&protected, &signing.payload);
    let signature = key
        .sign(&input)
        .map_err(|error| Fatal(format!("cannot sign the card: {error}")))?;
    *card = signing.card;
    let entry = json!({"protected": protected, "signature": signature});
    push(card, "/signatures", entry);
    Ok(())
}

fn key_set(key: &SigningKey) -> Value {
    let [x, y] = key.coordinates();
    json!({"keys": [{
        "kty": "EC",
        "crv": "P-256",
        "use": "sig",
        "alg": "ES256",
        "kid": KEY_ID,
        "x": x,
        "y": y,
    }]})
}
