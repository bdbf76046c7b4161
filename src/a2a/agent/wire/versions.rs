//! Serves several versions from one agent: which one a request is in, and the way from its wire to
//! the common form and back. The bindings call it, so the service and its layers see one form.

use futures_util::{FutureExt, future::BoxFuture};
use serde_json::{Value, json};

use super::{JSON, Operations, Request, Response, Target};
use crate::a2a::{
    agent::{
        call::{Answer, Call, Error, VERSION_HEADER},
        json::{items, push, set, take},
        profile::Profile,
    },
    model::{Binding, COMMON, Dialect, Encoding, ErrorKind, Operation, V1_0},
};

/// gRPC tells versions apart by its package, HTTP+JSON by its paths, and the rest by `A2A-Version`.
pub fn of(profile: &Profile, request: &Request) -> (&'static Dialect, Encoding) {
    let asked = request
        .headers
        .get(VERSION_HEADER)
        .and_then(|it| it.to_str().ok());
    let is_meant = |dialect: &&&'static Dialect| match request.target {
        Target::Binding(Binding::Grpc) => {
            request.path.starts_with(&format!("/{}/", dialect.service))
        }
        Target::Binding(Binding::HttpJson) => {
            let (prefix, _) = dialect
                .route(Operation::SendMessage)
                .path
                .split_once("message")
                .unwrap_or_default();
            request
                .path
                .starts_with(&format!("{}{prefix}", profile.rest_path))
        }
        _ => asked.map_or(!dialect.rules.names_its_version, |it| {
            Dialect::of_version(it) == Some(dialect)
        }),
    };
    // The oldest first, since its paths begin like those of the others.
    let meant = profile.dialects.iter().rev().find(is_meant);
    let dialect = meant
        .or(profile.dialects.first())
        .copied()
        .unwrap_or(COMMON);
    let encoding = match (request.target, dialect.codec) {
        (Target::Binding(Binding::HttpJson), _) => profile.rest_encoding,
        (Target::Binding(binding), Some(codec)) => codec.encoding(binding),
        _ => Encoding::Proto,
    };
    (dialect, encoding)
}

impl Request {
    /// An operation's parameters, in the common form.
    pub fn read(&self, operation: Operation, mut params: Value) -> Value {
        let Some(codec) = self.dialect.codec else {
            return params;
        };
        // Each encoding has its own name for a message's parts, and knows no other.
        take(
            &mut params,
            if self.encoding == Encoding::Proto {
                "/message/parts"
            } else {
                "/message/content"
            },
        );
        codec.read_request(self.encoding, operation, params)
    }
}

/// Runs a call, and writes its answer in the call's version.
pub fn run(
    operations: &Operations,
    mut call: Call,
    encoding: Encoding,
) -> BoxFuture<'static, Answer> {
    let Some(codec) = call.dialect.codec else {
        return operations.run(call);
    };
    let (operations, binding, operation) = (operations.clone(), call.binding, call.operation);
    async move {
        // 0.3 lets a read leave out which webhook it means (§7.6.1).
        if operation == Operation::GetPushConfig && !call.has("/id") {
            let first = operations.configs(&call).await?.into_iter().next();
            let first = first
                .ok_or_else(|| Error::new(ErrorKind::TaskNotFound, "the task has no webhook"))?;
            set(&mut call.params, "/id", first["id"].clone());
        }
        let reply = operations.run(call).await?;
        Ok(reply.map(move |payload| {
            *payload = codec.write_reply(binding, encoding, operation, payload.take())
        }))
    }
    .boxed()
}

/// Takes the typed details out of an error. On HTTP+JSON it becomes the error object of JSON-RPC,
/// as 0.3 §7.1 suggests.
pub fn simplify_error(response: &mut Response, target: Target) {
    response.headers.remove("grpc-status-details-bin");
    let code = response
        .error
        .as_ref()
        .and_then(Error::kind)
        .map(|kind| V1_0.error(kind).jsonrpc);
    if target == Target::Binding(Binding::JsonRpc) {
        response.edit_json(|body| drop(take(body, "/error/data")));
    } else if response.status.as_u16() >= 400 {
        response.set_json_type(JSON);
        response.edit_json(|body| {
            *body = json!({"code": code.unwrap_or(-32000), "message": body["error"]["message"]})
        });
    }
}

/// Gives the card that clients of an earlier version read, if the agent serves one. A card that is
/// for 1.0 as well gets that version's interfaces, after its own.
pub fn add_to(profile: &Profile, card: &mut Value) -> Option<Value> {
    let (dialect, codec) = profile
        .dialects
        .iter()
        .find_map(|it| Some((it, it.codec?)))?;
    let older = codec.write_card(Encoding::Tagged, card.clone());
    for mut interface in items(card, "/supportedInterfaces").to_vec() {
        set(&mut interface, "/protocolVersion", dialect.version);
        take(&mut interface, "/tenant");
        push(card, "/supportedInterfaces", interface);
    }
    Some(older)
}
