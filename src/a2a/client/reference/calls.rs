//! The reference client's three bindings: a call becomes a request, and its answer becomes payloads.
//! Used by the reference client and its faults.

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use http_body_util::BodyExt;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use prost::Message;
use prost_reflect::DynamicMessage;
use serde_json::{Value, json};

use super::{Refusal, refusal};
use crate::{
    a2a::{
        client::compare::decode,
        model::{
            Binding, COMMON, Operation,
            view::{clip, list, text},
        },
    },
    engine::{Headers, header},
    net::sse::{Frame, Parser},
};

/// All but the unreserved characters of RFC 3986.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// The result, or each event.
pub type Reading = Result<Vec<Value>, Refusal>;

pub struct Outgoing {
    pub method: &'static str,
    pub url: String,
    pub headers: Headers,
    /// Null if there is none, and on gRPC.
    pub json: Value,
    frame: Vec<u8>,
}

/// A whole answer.
pub struct Incoming {
    pub status: u16,
    /// With the trailers.
    pub headers: Headers,
    pub body: Vec<u8>,
    pub broke_off: bool,
}

impl Outgoing {
    pub fn new(method: &'static str, url: String) -> Self {
        Self {
            method,
            url,
            headers: Vec::new(),
            json: Value::Null,
            frame: Vec::new(),
        }
    }

    pub fn call(
        binding: Binding,
        url: &str,
        operation: Operation,
        params: Value,
    ) -> Result<Self, Refusal> {
        let (route, mut request) = (COMMON.route(operation), Self::new("POST", url.to_owned()));
        let base = url.trim_end_matches('/');
        match binding {
            Binding::JsonRpc => {
                request.set("content-type", "application/json");
                request.json =
                    json!({"jsonrpc": "2.0", "id": 1, "method": route.method, "params": params});
            }
            Binding::Grpc => {
                let message = decode(&COMMON.rpc(operation).input(), &params).map_err(refusal)?;
                let bytes = message.encode_to_vec();
                request.url = format!("{base}/{}/{}", COMMON.service, route.rpc);
                request.frame = [&[0][..], &(bytes.len() as u32).to_be_bytes(), &bytes].concat();
                request.set("content-type", "application/grpc");
                request.set("te", "trailers");
            }
            Binding::HttpJson => {
                let tenant = params.get("tenant").map_or("", |_| "/{tenant}");
                let (mut path, mut query) = (format!("{tenant}{}", route.path), Vec::new());
                for (name, value) in params.as_object().into_iter().flatten() {
                    let value = value
                        .as_str()
                        .map_or_else(|| value.to_string(), str::to_owned);
                    let value = utf8_percent_encode(&value, ESCAPED).to_string();
                    match format!("{{{name}}}") {
                        slot if path.contains(&slot) => path = path.replace(&slot, &value),
                        _ => query.push(format!("{name}={value}")),
                    }
                }
                (request.method, request.url) = (route.verb, format!("{base}{path}"));
                if route.verb == "POST" {
                    request.set("content-type", "application/a2a+json");
                    request.json = params;
                } else if !query.is_empty() {
                    request.url += &format!("?{}", query.join("&"));
                }
            }
        }
        Ok(request)
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.remove(name);
        self.headers.push((name.to_owned(), value.to_owned()));
    }

    pub fn remove(&mut self, name: &str) {
        self.headers.retain(|(other, _)| other != name);
    }

    pub async fn send(self, http: &reqwest::Client) -> reqwest::Result<Incoming> {
        let mut request = http.request(self.method.parse().unwrap_or_default(), self.url);
        for (name, value) in self.headers {
            request = request.header(name, value);
        }
        let body = match self.json {
            Value::Null => self.frame,
            json => json.to_string().into(),
        };
        let response = http::Response::from(request.body(body).send().await?);
        let (mut head, mut rest) = response.into_parts();
        let (mut body, mut broke_off) = (Vec::new(), false);
        while !broke_off && let Some(frame) = rest.frame().await {
            match frame.map(|frame| frame.into_data()) {
                Ok(Ok(data)) => body.extend(data),
                Ok(Err(frame)) => head
                    .headers
                    .extend(frame.into_trailers().unwrap_or_default()),
                Err(_) => broke_off = true,
            }
        }
        let headers = head.headers.iter();
        let headers =
            headers.filter_map(|(name, it)| Some((name.to_string(), it.to_str().ok()?.into())));
        Ok(Incoming {
            status: head.status.as_u16(),
            headers: headers.collect(),
            body,
            broke_off,
        })
    }
}

impl Incoming {
    pub fn content_type(&self) -> &str {
        header(&self.headers, "content-type").unwrap_or_default()
    }

    pub fn is_stream(&self) -> bool {
        (self.content_type().to_ascii_lowercase()).starts_with("text/event-stream")
    }

    pub fn read(&self, binding: Binding, operation: Operation) -> Reading {
        if self.broke_off {
            return Err(refusal("the connection broke"));
        }
        if binding == Binding::Grpc {
            return self.grpc(operation);
        }
        let mut documents = Vec::new();
        if self.is_stream() {
            let mut parser = Parser::default();
            parser.push(&self.body);
            while let Some(frame) = parser.pop() {
                if let Frame::Event(event) = frame {
                    documents.push(event.data.into_bytes());
                }
            }
        } else {
            documents.push(self.body.clone());
        }
        let read = |bytes: &Vec<u8>| {
            let mut json: Value = serde_json::from_slice(bytes).map_err(|_| self.foreign())?;
            let error = &json["error"];
            let code = match binding {
                Binding::JsonRpc => error["code"].as_i64(),
                _ => (list(error, "details").iter()).find_map(|it| code_of(text(it, "reason"))),
            };
            match binding {
                _ if error.is_object() => Err((code, text(error, "message").to_owned())),
                _ if self.status != 200 || !json.is_object() => Err(self.foreign()),
                Binding::JsonRpc => Ok(json["result"].take()),
                _ => Ok(json),
            }
        };
        documents.iter().map(read).collect()
    }

    fn foreign(&self) -> Refusal {
        let body = clip(&String::from_utf8_lossy(&self.body));
        refusal(format!("HTTP {} with no A2A answer: {body}", self.status))
    }

    fn grpc(&self, operation: Operation) -> Reading {
        let value = |name| header(&self.headers, name);
        if value("grpc-status").ok_or_else(|| self.foreign())? != "0" {
            let details = value("grpc-status-details-bin").unwrap_or_default();
            let details = STANDARD_NO_PAD.decode(details.trim_end_matches('='));
            let status = tonic_types::Status::decode(&*details.unwrap_or_default());
            let mut details = status.unwrap_or_default().details.into_iter();
            let info = details.find(|it| it.type_url.ends_with("/google.rpc.ErrorInfo"));
            let info = info.and_then(|it| tonic_types::pb::ErrorInfo::decode(&*it.value).ok());
            let message = value("grpc-message").unwrap_or_default().to_owned();
            return Err((info.and_then(|it| code_of(&it.reason)), message));
        }
        let (mut rest, mut payloads) = (&self.body[..], Vec::new());
        while let Some(([_, length @ ..], more)) = rest.split_first_chunk::<5>() {
            let split = more.split_at_checked(u32::from_be_bytes(*length) as usize);
            let (bytes, after) = split.ok_or_else(|| refusal("a message is cut short"))?;
            let message = DynamicMessage::decode(COMMON.rpc(operation).output(), bytes);
            payloads.push(serde_json::to_value(message.map_err(refusal)?).map_err(refusal)?);
            rest = after;
        }
        Ok(payloads)
    }
}

fn code_of(reason: &str) -> Option<i64> {
    Some(COMMON.error(COMMON.error_with_reason(reason)?).jsonrpc)
}
