//! The HTTP+JSON binding (§11). The client calls it to make a path and a body of a request.

use std::sync::atomic::Ordering::Relaxed;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value};

use super::{
    Call, Client, Envelope, RawCall, bare_errors,
    client::{accept, override_headers},
    http::{self, Decoder, Document, JSON},
    open::{Decoded, Progress},
};
use crate::{
    a2a::model::{Binding, Codec, Dialect, Operation, Written},
    engine::{header, lock},
    net::{HttpRequest, NetError},
};

const A2A_JSON: &str = "application/a2a+json";
/// All but the unreserved characters of RFC 3986.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

const DECODER: Decoder = Decoder {
    interpret,
    rest: true,
    raw: false,
};

/// A call, with the request that every attempt at it starts from.
struct Attempts<'a> {
    client: &'a Client,
    call: &'a Call,
    base: HttpRequest,
    progress: &'a Progress,
    /// The request as the dialect's codec writes it, if it has one.
    body: Option<Value>,
}

pub async fn call(
    client: &Client,
    call: &Call,
    base: HttpRequest,
    progress: &Progress,
) -> Result<(), NetError> {
    let attempts = Attempts {
        client,
        call,
        base,
        progress,
        body: None,
    };
    match client.dialect().codec {
        Some(codec) => {
            let bodies = codec.requests(
                Binding::HttpJson,
                call.operation,
                &client.with_required_fields(call),
            );
            attempts.with_any_body(codec, bodies).await
        }
        None => attempts.perform().await.map(drop),
    }
}

impl Attempts<'_> {
    /// Gives the HTTP status.
    async fn perform(&self) -> Result<u16, NetError> {
        match self.call.operation {
            Operation::SubscribeToTask => self.by_either_verb().await,
            operation => {
                self.in_either_media_type(self.client.dialect().route(operation).verb)
                    .await
            }
        }
    }

    /// Where a specification shows several bodies, each is tried until the agent has taken one.
    async fn with_any_body(
        mut self,
        codec: &dyn Codec,
        bodies: Vec<Value>,
    ) -> Result<(), NetError> {
        let (learned, progress) = (&self.client.learned.bodies, self.progress);
        let sends = self.call.operation.sends_message();
        let kind = if sends {
            Operation::SendMessage
        } else {
            self.call.operation
        };
        let known = lock(learned)
            .get(&kind)
            .map(|index| (*index).min(bodies.len() - 1));
        let (mut first_refusal, are_several) = (None, bodies.len() > 1);
        for (index, body) in bodies.into_iter().enumerate() {
            if known.is_some_and(|known| known != index) {
                continue;
            }
            self.body = Some(body);
            let status = self.perform().await?;
            // A send that failed in the agent may have had its effect, so it does not go again.
            let unread = matches!(status, 400 | 422) || (status == 500 && !sends);
            // A lenient server takes a message in any form, and reads none of it.
            let answered_in_kind = |answer: &mut Decoded| {
                let mut written = (answer.payloads.iter())
                    .map(|it| codec.written(Binding::HttpJson, self.call.operation, it));
                written.all(|it| matches!(it, Written::Tagged { .. }))
            };
            if !unread && (index == 0 || !sends || progress.answer(answered_in_kind)) {
                if are_several && (200..300).contains(&status) {
                    lock(learned).insert(kind, index);
                }
                return Ok(());
            }
            let refusal = (progress.recorder.snapshot(), progress.start_over());
            first_refusal.get_or_insert(refusal);
        }
        if let Some((recorded, answer)) = first_refusal {
            progress.recorder.rewind(recorded);
            progress.answer(|current| *current = answer);
        }
        Ok(())
    }

    /// The prose subscribes by POST and the proto by GET, so an agent may have either route.
    async fn by_either_verb(&self) -> Result<u16, NetError> {
        let learned = &self.client.learned.subscribes_by_get;
        let by_get = learned.load(Relaxed);
        let verb = |get| if get { "GET" } else { "POST" };
        let first = self.in_either_media_type(verb(by_get)).await?;
        if !self.has_no_route(first) {
            return Ok(first);
        }
        let (recorded, answer) = (
            self.progress.recorder.snapshot(),
            self.progress.start_over(),
        );
        let second = self.in_either_media_type(verb(!by_get)).await?;
        if (200..300).contains(&second) {
            learned.store(!by_get, Relaxed);
        } else if self.has_no_route(second) && (first == 404 || second != 404) {
            // The first refusal says at least as much: a bare 404 may be about the task.
            self.progress.recorder.rewind(recorded);
            self.progress.answer(|current| *current = answer);
            return Ok(first);
        }
        Ok(second)
    }

    fn has_no_route(&self, status: u16) -> bool {
        let has_reason = |answer: &mut Decoded| {
            answer
                .error
                .as_ref()
                .is_some_and(|error| error.kind.is_some())
        };
        status == 405 || (matches!(status, 404 | 501) && !self.progress.answer(has_reason))
    }

    /// Plain JSON goes first: an agent of v1.0.0 may ignore a body of the newer type without a 415.
    async fn in_either_media_type(&self, verb: &str) -> Result<u16, NetError> {
        let learned = &self.client.learned.wants_a2a_media_type;
        let newer = learned.load(Relaxed);
        let first = self.once(verb, newer).await?;
        let ours_to_choose = verb == "POST" && header(&self.call.headers, "content-type").is_none();
        if first != 415 || !ours_to_choose || !self.media_types().contains(&A2A_JSON) {
            return Ok(first);
        }
        let (recorded, answer) = (
            self.progress.recorder.snapshot(),
            self.progress.start_over(),
        );
        let second = self.once(verb, !newer).await?;
        // Under v1.0.0 a 415 also refuses the media type of a part, whatever the request's is.
        let about_a_part = answer
            .error
            .as_ref()
            .is_some_and(|error| error.kind.is_some());
        let has_reason = |answer: &mut Decoded| {
            answer
                .error
                .as_ref()
                .is_some_and(|error| error.kind.is_some())
        };
        if (200..300).contains(&second) {
            learned.store(!newer, Relaxed);
        } else if about_a_part && !self.progress.answer(has_reason) {
            self.progress.recorder.rewind(recorded);
            self.progress.answer(|current| *current = answer);
            return Ok(first);
        }
        Ok(second)
    }

    fn media_types(&self) -> &'static [&'static str] {
        self.client.dialect().rules.rest_media_types
    }

    async fn once(&self, verb: &str, newer_media_type: bool) -> Result<u16, NetError> {
        let Self { client, call, .. } = self;
        let Value::Object(mut fields) = client.with_tenant(&call.params) else {
            return Err(NetError::local(
                "HTTP+JSON can carry only an object as a request",
            ));
        };
        let mut request = self.base.clone();
        request.method = verb.to_owned();
        let mut target = path(self.client.dialect(), call.operation, &mut fields)?;
        if let Some(Value::Object(written)) = &self.body {
            fields.clone_from(written);
            // Without a body, the path says which resource is meant.
            fields.retain(|name, _| verb == "POST" || !matches!(&**name, "name" | "parent"));
        }
        if verb == "POST" {
            request.body = Value::Object(fields).to_string().into();
            request.set_header(
                "Content-Type",
                if newer_media_type { A2A_JSON } else { JSON },
            );
        } else {
            target = format!("{target}?{}", query(&fields));
        }
        request.url = http::below(&request.url, &target);
        request.set_header(
            "Accept",
            &accept(call.operation, &self.media_types().join(", ")),
        );
        override_headers(&mut request, &call.headers);
        http::exchange(client, request, DECODER, self.progress).await
    }
}

pub async fn raw(
    client: &Client,
    call: &RawCall,
    tenant: Option<&str>,
    mut request: HttpRequest,
    progress: &Progress,
) -> Result<(), NetError> {
    request.method.clone_from(&call.method);
    if let Some(tenant) = tenant {
        request.url = http::below(&request.url, &escaped(&tenant.into()));
    }
    request.url = http::below(&request.url, &call.path);
    request.body = call.body.clone().into();
    override_headers(&mut request, &call.headers);
    let decoder = Decoder {
        raw: true,
        ..DECODER
    };
    http::exchange(client, request, decoder, progress)
        .await
        .map(drop)
}

/// The operation's path, filled in with fields that are then taken out of the request.
fn path(
    dialect: &Dialect,
    operation: Operation,
    fields: &mut Map<String, Value>,
) -> Result<String, NetError> {
    let tenant = fields.shift_remove("tenant").map(|tenant| escaped(&tenant));
    let mut path = tenant.unwrap_or_default();
    let mut template = dialect.route(operation).path;
    while let Some((literal, rest)) = template.split_once('{')
        && let Some((name, rest)) = rest.split_once('}')
    {
        let segment = fields
            .shift_remove(name)
            .map(|value| escaped(&value))
            .unwrap_or_default();
        // Such a path would name another resource, and the agent would rightly serve that one.
        if matches!(&*segment, "" | "." | "..") {
            return Err(NetError::local(format!(
                "HTTP+JSON cannot carry {} with `{name}` as {segment:?}, since that field is part of the path",
                operation.name()
            )));
        }
        path = path + literal + &segment;
        template = rest;
    }
    Ok(path + template)
}

fn query(fields: &Map<String, Value>) -> String {
    let mut pairs = Vec::new();
    for (name, value) in fields {
        let items = value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice);
        for item in items.iter().filter(|item| !item.is_null()) {
            pairs.push(format!(
                "{}={}",
                utf8_percent_encode(name, ESCAPED),
                escaped(item)
            ));
        }
    }
    pairs.join("&")
}

fn escaped(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => utf8_percent_encode(text, ESCAPED).to_string(),
        other => utf8_percent_encode(&other.to_string(), ESCAPED).to_string(),
    }
}

fn interpret(document: Document, answer: &mut Decoded) {
    let succeeded = document.succeeded();
    let Document {
        dialect,
        json,
        status,
        event,
        named_error,
    } = document;
    // A stream has sent its 200 by the time it fails, so the error comes as an event.
    let failed_in_stream = event.is_some() && (named_error || !json["error"].is_null());
    if succeeded && !failed_in_stream {
        return answer.payloads.push(json);
    }
    let wrapped = json.get("error").filter(|error| error.is_object());
    let mut error = http::agent_error(dialect, wrapped.unwrap_or(&json), "details");
    if !succeeded {
        error.code = Some(status.into());
    }
    if error.message.is_empty() {
        error.message = crate::engine::text::excerpt(&json.to_string(), 200);
    }
    let guess = bare_errors::kind_of(dialect, Binding::HttpJson, &error, wrapped.unwrap_or(&json));
    error.kind = error.kind.or(guess);
    answer.error.get_or_insert(error);
    answer.envelopes.push(Envelope { json, event });
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn target(operation: Operation, base: &str, params: Value) -> Result<String, NetError> {
        let mut fields = params.as_object().unwrap().clone();
        let path = path(&crate::a2a::model::V1_0, operation, &mut fields)?;
        Ok(http::below(
            &base.parse().unwrap(),
            &format!("{path}?{}", query(&fields)),
        )
        .into())
    }

    #[test]
    fn fields_go_in_the_path_or_the_query() {
        let params = json!({"tenant": "a b", "id": "x/y:z", "historyLength": 0});
        assert_eq!(
            target(Operation::GetTask, "http://a.test/v1/", params).unwrap(),
            "http://a.test/v1/a%20b/tasks/x%2Fy%3Az?historyLength=0"
        );
        let params = json!({"pageToken": "a+b=", "includeArtifacts": true});
        assert_eq!(
            target(Operation::ListTasks, "http://a.test?k=1", params).unwrap(),
            "http://a.test/tasks?k=1&pageToken=a%2Bb%3D&includeArtifacts=true"
        );
    }

    #[test]
    fn an_id_that_would_change_the_route_is_not_sent() {
        for params in [json!({}), json!({"id": ""}), json!({"id": ".."})] {
            assert!(target(Operation::GetTask, "http://a.test", params).is_err());
        }
    }
}
