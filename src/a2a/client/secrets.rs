//! Finds the secrets in a client's requests, so that no report shows them. Used with a driver and
//! by `--listen`.

use serde_json::Value;

use crate::{
    a2a::{
        agent::staged::{Arrival, Target},
        model::view::letters,
    },
    net::Redactor,
};

/// Tells the redactor of whatever looks like a secret: an application may send its real ones.
pub fn learn_secrets(arrival: &Arrival, redactor: &Redactor, is_own: &dyn Fn(&str) -> bool) {
    let exchange = arrival.exchange();
    let query = arrival
        .request
        .query
        .iter()
        .map(|(name, value)| (name.as_str(), value.as_str()));
    let named = exchange.request.headers.iter().chain(query);
    let named = named.filter(|(name, _)| names_a_secret(name));
    let mut secrets = Vec::from_iter(named.map(|(_, value)| value));
    // The agent hands secrets back, in a webhook or in a task's history.
    let is_public = matches!(arrival.request.target, Target::Card | Target::Keys);
    let answers = exchange.response.iter().filter(|_| !is_public);
    let bodies = answers.map(|it| &it.body).chain([&exchange.request.body]);
    let texts = bodies.chain(exchange.events.iter().map(|it| &it.data));
    let messages = Vec::from_iter(texts.map(String::as_str).filter_map(json_in));
    for message in messages.iter().chain(arrival.calls.iter().map(|it| &it.1)) {
        secrets_in(message, false, &mut secrets);
    }
    for value in secrets {
        // The word before a space is a scheme, such as Bearer.
        let secret = value.split_once(' ').map_or(value, |(_, rest)| rest);
        if !is_own(value) && !is_own(secret) {
            redactor.add(value);
            redactor.add(secret);
        }
    }
}

/// Of a header, a query parameter or a field.
fn names_a_secret(name: &str) -> bool {
    const MARKS: [&str; 9] = [
        "auth",
        "cookie",
        "credential",
        "key",
        "token",
        "secret",
        "passw",
        "session",
        "signature",
    ];
    let name = letters(name);
    !name.ends_with("pagetoken") && MARKS.iter().any(|mark| name.contains(mark))
}

/// A body, or the data of a server-sent event.
fn json_in(text: &str) -> Option<Value> {
    serde_json::from_str(text).ok().or_else(|| {
        let data = text
            .split(['\r', '\n'])
            .filter_map(|it| it.strip_prefix("data:"));
        serde_json::from_str(&String::from_iter(data)).ok()
    })
}

/// Every text in or below a field whose name says that it is a secret.
fn secrets_in<'a>(value: &'a Value, is_secret: bool, found: &mut Vec<&'a str>) {
    match value {
        Value::String(secret) if is_secret => found.push(secret),
        Value::Array(items) => items.iter().for_each(|it| secrets_in(it, is_secret, found)),
        Value::Object(members) => {
            for (name, inner) in members {
                // A webhook's `authentication` names its scheme beside the secret.
                let is_secret = name != "scheme" && (is_secret || names_a_secret(name));
                secrets_in(inner, is_secret, found);
            }
        }
        _ => {}
    }
}
