//! The JSON-RPC binding (§9). The client calls it to wrap a request and unwrap its answer.

use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::{Value, json};

use super::{
    Call, Client, Envelope, RawCall,
    client::{accept, override_headers},
    http::{self, Decoder, Document, JSON},
    open::{Decoded, Progress},
};
use crate::{
    a2a::model::{ErrorKind, Operation},
    net::{HttpRequest, NetError},
};

/// No two requests share an id, so an answer that carries another's is noticed.
static NEXT_ID: AtomicU64 = AtomicU64::new(1);

const DECODER: Decoder = Decoder {
    interpret,
    rest: false,
    raw: false,
};

pub async fn call(
    client: &Client,
    call: &Call,
    mut request: HttpRequest,
    progress: &Progress,
) -> Result<(), NetError> {
    if let Some(path) = plain_path(client, call.operation) {
        return get_extended_card(client, call, path, request, progress).await;
    }
    let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
    progress.set_request_id(Some(id.into()));
    let method = client.dialect().route(call.operation).method;
    let mut body = json!({"jsonrpc": "2.0", "id": id, "method": method});
    let params = client.message(call);
    if !params.is_null() {
        body["params"] = params;
    }
    request.body = body.to_string().into();
    request.set_header("Content-Type", JSON);
    request.set_header("Accept", &accept(call.operation, JSON));
    override_headers(&mut request, &call.headers);
    http::exchange(client, request, DECODER, progress)
        .await
        .map(drop)
}

/// Where this operation is, if the version in the card has it as a plain GET.
fn plain_path(client: &Client, operation: Operation) -> Option<&'static str> {
    let earlier = client
        .dialect()
        .earlier(client.endpoint().claim.version.as_deref()?)?;
    (operation == Operation::GetExtendedAgentCard).then_some(earlier.extended_card_path)
}

async fn get_extended_card(
    client: &Client,
    call: &Call,
    path: &str,
    mut request: HttpRequest,
    progress: &Progress,
) -> Result<(), NetError> {
    request.method = "GET".into();
    request.url = http::below(&request.url, path);
    request.set_header("Accept", JSON);
    override_headers(&mut request, &call.headers);
    let decoder = Decoder {
        interpret: |document, answer| {
            if document.succeeded() {
                answer.payloads.push(document.json);
            }
        },
        ..DECODER
    };
    let status = http::exchange(client, request, decoder, progress).await?;
    // 0.2 gives this status the meaning that later became an error of its own.
    let absent = ErrorKind::ExtendedAgentCardNotConfigured;
    progress.answer(|answer| {
        if let (404, Some(error)) = (status, &mut answer.error) {
            error.kind = Some(absent);
            error.code = Some(client.dialect().error(absent).jsonrpc);
        }
    });
    Ok(())
}

pub async fn raw(
    client: &Client,
    call: &RawCall,
    tenant: Option<&str>,
    mut request: HttpRequest,
    progress: &Progress,
) -> Result<(), NetError> {
    request.method.clone_from(&call.method);
    request.url = http::below(&request.url, call.path.trim_start_matches('/'));
    request.body = call.body.clone().into();
    if let Ok(Value::Object(mut body)) = serde_json::from_slice(&call.body) {
        let mut id = body.get("id").cloned();
        id.iter_mut().for_each(http::as_integer_if_whole);
        progress.set_request_id(id);
        let params = body.get("params").unwrap_or(&Value::Null);
        if tenant.is_some() && params.is_object() {
            body.insert("params".into(), client.with_tenant(params));
            request.body = Value::Object(body).to_string().into();
        }
    }
    override_headers(&mut request, &call.headers);
    let decoder = Decoder {
        raw: true,
        ..DECODER
    };
    http::exchange(client, request, decoder, progress)
        .await
        .map(drop)
}

fn interpret(document: Document, answer: &mut Decoded) {
    let from_agent = document.succeeded() || claims_to_be_jsonrpc(&document.json);
    if !from_agent {
        return;
    }
    let Document {
        mut json,
        event,
        dialect,
        ..
    } = document;
    let result = json.get_mut("result").map(Value::take);
    let error = json.get("error").filter(|error| !error.is_null());
    if let Some(error) = error {
        let mut error = http::agent_error(dialect, error, "data");
        error.kind = error.code.and_then(|code| dialect.error_with_code(code));
        answer.error.get_or_insert(error);
    }
    answer
        .payloads
        .extend(result.filter(|result| error.is_none() || !result.is_null()));
    answer.envelopes.push(Envelope { json, event });
}

/// Under an HTTP error, JSON may as well be a gateway's, which owes no envelope.
fn claims_to_be_jsonrpc(json: &Value) -> bool {
    json.get("jsonrpc").is_some() || json["error"]["code"].as_i64().is_some_and(i64::is_negative)
}
