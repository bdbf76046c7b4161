//! The card, between the common form and 0.3 (§5.5). Used by the codec.

use serde_json::{Value, json};

use super::objects::{carry, items, put, rename, take};
use crate::a2a::model::{
    Binding,
    Encoding::{self, Tagged},
    view::list,
};

const EXTENDED: &str = "supportsAuthenticatedExtendedCard";
/// Each kind of security scheme: its wrapper in the protos, and its `type` in the schema.
const SCHEMES: [(&str, &str); 5] = [
    ("apiKeySecurityScheme", "apiKey"),
    ("httpAuthSecurityScheme", "http"),
    ("oauth2SecurityScheme", "oauth2"),
    ("openIdConnectSecurityScheme", "openIdConnect"),
    ("mtlsSecurityScheme", "mutualTLS"),
];

/// The two encodings of a card differ only in how they write security.
pub fn is_tagged(card: &Value) -> bool {
    let mut schemes = card["securitySchemes"].as_object().into_iter().flatten();
    schemes.any(|(_, scheme)| scheme.get("type").is_some())
}

/// The main interface comes first, and the additional ones follow in their order.
pub fn read(card: &mut Value) {
    let version = take(card, "protocolVersion").unwrap_or("0.3".into());
    let transport = take(card, "preferredTransport").unwrap_or(Binding::JsonRpc.card_name().into());
    let main = json!({"url": take(card, "url"), "transport": transport});
    let mut interfaces = [&[main], list(card, "additionalInterfaces")].concat();
    for interface in &mut interfaces {
        rename(interface, "transport", "protocolBinding");
        put(interface, "protocolVersion", version.clone());
    }
    take(card, "additionalInterfaces");
    put(card, "supportedInterfaces", interfaces);
    if let (Some(flag), Some(capabilities)) = (take(card, EXTENDED), card.get_mut("capabilities")) {
        put(capabilities, "extendedAgentCard", flag);
    }
    for scheme in schemes(card) {
        if let Some((wrapper, _)) = SCHEMES.iter().find(|(_, kind)| scheme["type"] == *kind) {
            take(scheme, "type");
            rename(scheme, "in", "location");
            *scheme = json!({*wrapper: scheme.take()});
        }
    }
    read_security(card);
    items(card, "skills").iter_mut().for_each(read_security);
}

fn read_security(holder: &mut Value) {
    for way in items(holder, "security") {
        if let Some(names) = way
            .as_object()
            .filter(|way| !way.get("schemes").is_some_and(Value::is_object))
        {
            let scopes = names
                .iter()
                .map(|(name, scopes)| (name, json!({"list": scopes})));
            *way = json!({"schemes": Value::from_iter(scopes)});
        }
    }
    rename(holder, "security", "securityRequirements");
}

/// Every interface of the card is taken to be of 0.3.
pub fn write(card: &mut Value, encoding: Encoding) {
    let mut interfaces = list(card, "supportedInterfaces").to_vec();
    take(card, "supportedInterfaces");
    for interface in &mut interfaces {
        *interface = json!({"url": interface["url"], "transport": interface["protocolBinding"]});
    }
    put(card, "protocolVersion", "0.3.0");
    if let Some(mut main) = interfaces.first().cloned() {
        carry(&mut main, "url", card, "url");
        carry(&mut main, "transport", card, "preferredTransport");
    }
    put(card, "additionalInterfaces", interfaces);
    let capabilities = card.get_mut("capabilities");
    if let Some(flag) = capabilities.and_then(|all| take(all, "extendedAgentCard")) {
        put(card, EXTENDED, flag);
    }
    // They are over the card in its other form.
    take(card, "signatures");
    for scheme in schemes(card).filter(|_| encoding == Tagged) {
        let wrapped =
            |(wrapper, kind): &(&str, &'static str)| Some((take(scheme, wrapper)?, *kind));
        if let Some((inner, kind)) = SCHEMES.iter().find_map(wrapped) {
            *scheme = inner;
            put(scheme, "type", kind);
            rename(scheme, "location", "in");
        }
    }
    write_security(card, encoding);
    for skill in items(card, "skills") {
        write_security(skill, encoding);
    }
}

fn write_security(holder: &mut Value, encoding: Encoding) {
    rename(holder, "securityRequirements", "security");
    for way in items(holder, "security")
        .iter_mut()
        .filter(|_| encoding == Tagged)
    {
        let names = way["schemes"].as_object().into_iter().flatten();
        *way = Value::from_iter(names.map(|(name, scopes)| (name, list(scopes, "list"))));
    }
}

fn schemes(card: &mut Value) -> impl Iterator<Item = &mut Value> {
    let all = card
        .get_mut("securitySchemes")
        .and_then(Value::as_object_mut);
    all.into_iter().flat_map(|all| all.values_mut())
}

/// The place in a card of 0.3, if this is the address or binding of an interface that [`read`] made.
pub fn path(at: &str) -> Option<String> {
    let (index, field) = at.strip_prefix("supportedInterfaces[")?.split_once("].")?;
    let (main, additional) = match field {
        "url" => ("url", "url"),
        "protocolBinding" => ("preferredTransport", "transport"),
        _ => return None,
    };
    Some(match index.parse::<usize>().ok()?.checked_sub(1) {
        None => main.to_owned(),
        Some(index) => format!("additionalInterfaces[{index}].{additional}"),
    })
}
