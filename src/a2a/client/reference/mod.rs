//! The reference client: a correct A2A client that speaks the driver contract, for `agent-tck
//! driver`. It shares no transport code with the kit's own calls. Each fault changes what passes
//! between two of its stages, and the client knows none of them.

mod calls;
pub mod faults;

use std::{collections::HashMap, time::Duration};

use serde_json::{Value, json};

use self::{
    calls::{Outgoing, Reading},
    faults::Faults,
};
use super::{
    compare::canonical,
    contract::{DESCRIBE, FEATURES, op_named},
};
use crate::{
    a2a::{
        card::signature::{Form, Signature, payload, signing_input},
        model::{
            Binding, COMMON, Operation, version_number,
            view::{self, list, text},
        },
    },
    engine::{Fatal, header},
    net::jwk::{Algorithm, parse_keys},
};

/// What one client object remembers.
#[derive(Clone, Default)]
struct Memory {
    /// The card that calls go by.
    card: Option<Value>,
    /// A stored public card with its ETag. It is revalidated at each use.
    stored: Option<(String, Value)>,
}

pub struct Client {
    faults: Faults,
    memories: HashMap<String, Memory>,
}

impl Client {
    pub fn new(faults: &[String]) -> Result<Self, Fatal> {
        Ok(Self {
            faults: Faults::named(faults)?,
            memories: HashMap::new(),
        })
    }

    /// The line that answers a line of the kit's.
    pub async fn answer(&mut self, line: &str) -> Value {
        let mut order = serde_json::from_str(line.trim_start_matches('\u{feff}'));
        let outcome = match &mut order {
            Ok(order @ Value::Object(_)) => self.outcome(order).await,
            _ => json!({"kind": "harness-error", "detail": "the line is no JSON object"}),
        };
        json!({
            "scenario": order.unwrap_or_default()["scenario"],
            "impl": {"name": "agent-tck reference client", "version": env!("CARGO_PKG_VERSION")},
            "outcome": outcome,
        })
    }

    async fn outcome(&mut self, order: &mut Value) -> Value {
        if order["op"] == DESCRIBE {
            let features = FEATURES.into_iter().filter(|it| *it != "ownPreference");
            let value = json!({
                "bindings": Binding::ALL.map(Binding::card_name),
                "versions": [COMMON.version],
                "features": Vec::from_iter(features),
            });
            return json!({"kind": "result", "value": value});
        }
        let Some(op) = op_named(text(order, "op")) else {
            return json!({"kind": "unsupported", "detail": "no such operation"});
        };
        self.faults.order(order);
        let name = order["client"].as_str();
        let memory = name.and_then(|name| self.memories.remove(name));
        let mut memory = memory.unwrap_or_default();
        let read = match op {
            Some(operation) => self.call(order, operation, &mut memory).await,
            None => self.resolve(order, &mut memory).await.map(|it| vec![it]),
        };
        self.memories.extend(name.map(|name| (name.into(), memory)));
        let mut outcome = match (read, op) {
            (Err((code, message)), _) => {
                json!({"kind": "error", "errorCode": code, "errorMessage": message})
            }
            (Ok(events), Some(operation)) if operation.streams() => {
                let event = |(kind, value)| json!({"kind": kind, "value": value});
                let events = events.iter().filter_map(view::payload).map(event);
                json!({"kind": "stream", "events": Vec::from_iter(events)})
            }
            (Ok(value), _) => {
                json!({"kind": op.map_or("card", |_| "result"), "value": value.first()})
            }
        };
        self.faults.outcome(order, &mut outcome);
        outcome
    }

    fn http(&self, order: &Value, is_grpc: bool) -> Result<reqwest::Client, Refusal> {
        let roots = reqwest::Certificate::from_pem_bundle(text(order, "caPem").as_bytes());
        let limit = Duration::from_millis(order["timeoutMs"].as_u64().unwrap_or(30_000));
        let mut builder = reqwest::Client::builder()
            .tls_certs_only(roots.map_err(refusal)?)
            .redirect(reqwest::redirect::Policy::none())
            .no_proxy()
            .timeout(limit);
        if is_grpc {
            builder = builder.http2_prior_knowledge();
        }
        self.faults.connection(builder).build().map_err(refusal)
    }

    async fn resolve(&self, order: &Value, memory: &mut Memory) -> Result<Value, Refusal> {
        let base = text(order, "baseUrl").trim_end_matches('/');
        let mut request = Outgoing::new("GET", format!("{base}/.well-known/agent-card.json"));
        if let Some((etag, _)) = &memory.stored {
            request.set("if-none-match", etag);
        }
        self.faults.card_request(&mut request);
        let answer = request.send(&self.http(order, false)?).await;
        let answer = answer.map_err(refusal)?;
        let served = match (answer.status, memory.stored.take()) {
            (304, Some((_, stored))) => stored,
            (200, _) => serde_json::from_slice(&answer.body).map_err(refusal)?,
            (status, _) => return Err(refusal(format!("HTTP {status} for the card"))),
        };
        let rules = header(&answer.headers, "cache-control").unwrap_or_default();
        let etag = header(&answer.headers, "etag").filter(|_| !rules.contains("no-store"));
        memory.stored = etag.map(|etag| (etag.to_owned(), served.clone()));
        let mut card = served;
        self.faults.card(&mut card);
        if !order["jwks"].is_null() && !is_signed_by(&card, &order["jwks"]) {
            return Err(refusal("no signature of the card verifies"));
        }
        let card = canonical(&COMMON.message("AgentCard"), &card).map_err(refusal)?;
        Ok(memory.card.insert(card).clone())
    }

    async fn call(&self, order: &Value, mut operation: Operation, memory: &mut Memory) -> Reading {
        let mut card = match memory.card.clone() {
            Some(card) => card,
            None => self.resolve(order, memory).await?,
        };
        let mut usable = list(&card, "supportedInterfaces").to_vec();
        usable.retain(|it| {
            binding_of(it).is_some() && version_number(text(it, "protocolVersion")) == Some((1, 0))
        });
        self.faults.choice(&mut usable, &mut card);
        match operation
            .capability()
            .filter(|it| card["capabilities"][it] != true)
        {
            Some(_) if operation.sends_message() => operation = Operation::SendMessage,
            Some(name) => return Err(refusal(format!("the card does not declare {name}"))),
            None => {}
        }
        let mut last = refusal("the card has no interface that this client can use");
        for interface in &usable {
            let Some(binding) = binding_of(interface) else {
                continue;
            };
            let mut params = order["params"].as_object().cloned().unwrap_or_default();
            params.extend(
                interface
                    .get("tenant")
                    .map(|it| ("tenant".into(), it.clone())),
            );
            let mut params = params.into();
            self.faults.params(operation, &mut params);
            let url = match (text(interface, "url"), order.get("caPem")) {
                (url, _) if url.contains("://") => url.to_owned(),
                (address, Some(_)) => format!("https://{address}"),
                (address, None) => format!("http://{address}"),
            };
            let mut request = Outgoing::call(binding, &url, operation, params)?;
            add_service_parameters(&mut request, order, &card);
            self.faults.request(&mut request);
            match request
                .send(&self.http(order, binding == Binding::Grpc)?)
                .await
            {
                Err(error) if error.is_connect() => last = refusal(error),
                Err(error) => return Err(refusal(error)),
                Ok(mut answer) => {
                    self.faults.answer(&mut answer);
                    let mut reading = answer.read(binding, operation);
                    self.faults.reading(&mut reading);
                    let payloads = checked(operation, &reading?)?;
                    if operation == Operation::GetExtendedAgentCard {
                        memory.card = payloads.first().cloned();
                    }
                    return Ok(payloads);
                }
            }
        }
        Err(last)
    }
}

/// An error's JSON-RPC code, if it has one, and its message.
type Refusal = (Option<i64>, String);

fn refusal(why: impl ToString) -> Refusal {
    (None, why.to_string())
}

fn binding_of(interface: &Value) -> Option<Binding> {
    let mut all = Binding::ALL.into_iter();
    all.find(|it| interface["protocolBinding"] == it.card_name())
}

fn add_service_parameters(request: &mut Outgoing, order: &Value, card: &Value) {
    request.set("a2a-version", COMMON.version);
    let extensions = Vec::from_iter(list(order, "extensions").iter().filter_map(Value::as_str));
    if !extensions.is_empty() {
        request.set("a2a-extensions", &extensions.join(","));
    }
    for (name, secret) in order["credentials"].as_object().into_iter().flatten() {
        let (scheme, secret) = (
            &card["securitySchemes"][name],
            secret.as_str().unwrap_or_default(),
        );
        match scheme["apiKeySecurityScheme"]["name"].as_str() {
            Some(header) => request.set(header, secret),
            None if scheme.is_null() => {}
            None => request.set("authorization", &format!("Bearer {secret}")),
        }
    }
}

fn is_signed_by(card: &Value, keys: &Value) -> bool {
    let keys = parse_keys(&keys.to_string()).unwrap_or_default();
    let verifies = |entry: &Value| {
        let signature = Signature::parse(entry).ok()?;
        let algorithm = Algorithm::from_name(signature.parameter("alg")?)?;
        let input = signing_input(text(entry, "protected"), &payload(card, Form::Presence));
        let bytes = signature.bytes()?;
        Some(
            keys.iter()
                .any(|key| key.verifies(algorithm, input.as_bytes(), &bytes)),
        )
    };
    let mut all = list(card, "signatures").iter();
    all.any(|entry| verifies(entry) == Some(true))
}

/// The payloads as their proto message, without unknown fields.
fn checked(operation: Operation, payloads: &[Value]) -> Reading {
    let output = COMMON.rpc(operation).output();
    let check = |written| {
        let read = canonical(&output, written).map_err(refusal)?;
        let task = if output.name() == "Task" {
            Some(&read)
        } else {
            read.get("task")
        };
        match task.is_some_and(|task| task.get("id").is_none()) {
            true => Err(refusal("the task has no id")),
            false => Ok(read),
        }
    };
    payloads.iter().map(check).collect()
}
