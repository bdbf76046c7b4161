//! An HTTP request and response, kept in a form that layers can read and change. Used by the
//! bindings, and by faults of the wire.

use std::convert::Infallible;

use bytes::Bytes;
use futures_util::{StreamExt, stream::BoxStream};
use http::{HeaderMap, Method, StatusCode, header::CONTENT_TYPE};
use serde_json::Value;

use crate::a2a::{
    agent::call::{Call, Cause, Error, Events, Reply, put_header},
    model::{Binding, Dialect, Encoding, Operation},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Binding(Binding),
    Card,
    Keys,
    Nothing,
}

#[derive(Clone)]
pub struct Request {
    pub target: Target,
    /// The version that it is served in, and how that is written on its binding.
    pub dialect: &'static Dialect,
    pub encoding: Encoding,
    pub method: Method,
    /// Still percent-encoded.
    pub path: String,
    pub query: Vec<(String, String)>,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Request {
    pub fn content_type(&self) -> &str {
        let header = self.headers.get(CONTENT_TYPE);
        header
            .and_then(|value| value.to_str().ok())
            .unwrap_or_default()
    }

    pub fn call(&self, binding: Binding, operation: Operation, params: Value) -> Call {
        Call {
            operation,
            binding,
            dialect: self.dialect,
            headers: self.headers.clone(),
            query: self.query.clone(),
            params,
        }
    }
}

pub enum Body {
    Json(Value),
    /// Server-sent events, one per value.
    Events(Events),
    /// Written piece by piece, as it is.
    Text(BoxStream<'static, String>),
    /// gRPC frames and trailers, or nothing.
    Opaque(axum::body::Body),
}

pub struct Response {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Body,
    /// The error that this response carries, if any.
    pub error: Option<Error>,
}

impl Response {
    pub fn empty(status: StatusCode) -> Self {
        Self {
            status,
            headers: HeaderMap::new(),
            body: Body::Opaque(axum::body::Body::empty()),
            error: None,
        }
    }

    pub fn json(status: StatusCode, media_type: &str, value: Value) -> Self {
        let mut response = Self::empty(status);
        response.body = Body::Json(value);
        response.set_header("content-type", media_type);
        response
    }

    pub fn events(events: Events) -> Self {
        let mut response = Self::empty(StatusCode::OK);
        response.body = Body::Events(events);
        response.set_header("content-type", "text/event-stream");
        response.set_header("cache-control", "no-store");
        response
    }

    /// The success of an operation on a JSON binding, each payload in its envelope.
    pub fn reply(
        operation: Operation,
        reply: Reply,
        media_type: &str,
        envelope: impl Fn(Value) -> Value + Send + 'static,
    ) -> Self {
        let mut response = match reply {
            Reply::One(value) => Self::json(StatusCode::OK, media_type, envelope(value)),
            Reply::Stream(events) => Self::events(events.map(envelope).boxed()),
        };
        if operation == Operation::GetExtendedAgentCard {
            // It is for this caller alone, so no shared cache may keep it (§13.3).
            response.set_header("cache-control", "private, max-age=300");
        }
        response
    }

    /// Records the error, and adds the challenge that a refusal of credentials needs (§7.4).
    pub fn carrying(mut self, error: Error) -> Self {
        if let Cause::Unauthenticated(challenge) = &error.cause {
            self.set_header("www-authenticate", challenge);
        }
        self.error = Some(error);
        self
    }

    pub fn set_header(&mut self, name: &'static str, value: &str) {
        put_header(&mut self.headers, name, value);
    }

    /// Replaces the body with a function of it.
    pub fn map_body(&mut self, change: impl FnOnce(Body) -> Body) {
        let body = std::mem::replace(&mut self.body, Body::Json(Value::Null));
        self.body = change(body);
    }

    pub fn into_http(self) -> axum::response::Response {
        let body = match self.body {
            Body::Json(value) => value.to_string().into(),
            Body::Events(events) => streamed(Body::frames(events)),
            Body::Text(pieces) => streamed(pieces),
            Body::Opaque(body) => body,
        };
        let mut response = axum::response::Response::new(body);
        *response.status_mut() = self.status;
        *response.headers_mut() = self.headers;
        response
    }
}

impl Body {
    /// Events in the plainest form of SSE.
    pub fn frames(events: Events) -> BoxStream<'static, String> {
        events.map(|event| format!("data: {event}\n\n")).boxed()
    }
}

fn streamed(pieces: BoxStream<'static, String>) -> axum::body::Body {
    axum::body::Body::from_stream(pieces.map(Ok::<_, Infallible>))
}
