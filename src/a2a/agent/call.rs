//! An operation and its answer, free of any binding. The bindings make these, and the service and
//! its layers take them.

use futures_util::stream::BoxStream;
use http::{HeaderMap, HeaderValue};
use serde_json::{Value, json};

use crate::a2a::model::{
    Binding, Dialect, ERROR_DOMAIN, ERROR_INFO_TYPE, ErrorKind, Operation, V1_0,
};

pub const VERSION_HEADER: &str = "a2a-version";
pub const EXTENSIONS_HEADER: &str = "a2a-extensions";

#[derive(Clone)]
pub struct Call {
    pub operation: Operation,
    pub binding: Binding,
    /// The version that it came in. Its `params` and its answer are in the common form all the same.
    pub dialect: &'static Dialect,
    /// HTTP headers or gRPC metadata.
    pub headers: HeaderMap,
    pub query: Vec<(String, String)>,
    /// The request message as ProtoJSON: always an object, and not yet validated.
    pub params: Value,
}

impl Call {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok().map(str::trim)
    }

    pub fn query_value(&self, name: &str) -> Option<&str> {
        let mut pairs = self.query.iter();
        let (_, value) = pairs.find(|(key, _)| key.eq_ignore_ascii_case(name))?;
        Some(value)
    }

    /// The protocol version asked for; empty if none was.
    pub fn version(&self) -> &str {
        self.header(VERSION_HEADER)
            .or_else(|| self.query_value(VERSION_HEADER))
            .unwrap_or_default()
    }

    pub fn extensions(&self) -> Vec<&str> {
        extensions_in(self.dialect, &self.headers)
    }
}

/// The extension URIs that a request opts into, from one header or several.
pub fn extensions_in<'a>(dialect: &Dialect, headers: &'a HeaderMap) -> Vec<&'a str> {
    let lines = headers.get_all(dialect.rules.extensions_header).iter();
    lines
        .filter_map(|line| line.to_str().ok())
        .flat_map(|line| line.split(','))
        .map(str::trim)
        .filter(|uri| !uri.is_empty())
        .collect()
}

/// Sets a header, unless the value cannot be one.
pub fn put_header(headers: &mut HeaderMap, name: &'static str, value: &str) {
    if let Ok(value) = HeaderValue::from_str(value) {
        headers.insert(name, value);
    }
}

pub type Events = BoxStream<'static, Value>;

pub enum Reply {
    One(Value),
    Stream(Events),
}

pub type Answer = Result<Reply, Error>;

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    Known(ErrorKind),
    /// Holds the `WWW-Authenticate` challenge.
    Unauthenticated(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub cause: Cause,
    pub message: String,
    /// The request field at fault, for a validation error.
    pub field: Option<String>,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            cause: Cause::Known(kind),
            message: message.into(),
            field: None,
        }
    }

    pub fn invalid(field: &str, problem: impl std::fmt::Display) -> Self {
        Self {
            field: Some(field.to_owned()),
            ..Self::new(ErrorKind::InvalidParams, format!("{field}: {problem}"))
        }
    }

    pub fn no_task(id: &str) -> Self {
        Self::new(ErrorKind::TaskNotFound, format!("no task has the id {id}"))
    }

    pub fn kind(&self) -> Option<ErrorKind> {
        match self.cause {
            Cause::Known(kind) => Some(kind),
            Cause::Unauthenticated(_) => None,
        }
    }

    pub fn reason(&self) -> Option<&'static str> {
        V1_0.error(self.kind()?).reason
    }

    /// The typed details of the two JSON bindings (§3.3.2).
    pub fn details(&self) -> Vec<Value> {
        let info = self.reason().map(
            |reason| json!({"@type": ERROR_INFO_TYPE, "reason": reason, "domain": ERROR_DOMAIN}),
        );
        let violation = self.field.as_ref().map(|field| {
            json!({
                "@type": "type.googleapis.com/google.rpc.BadRequest",
                "fieldViolations": [{"field": field, "description": self.message}],
            })
        });
        info.into_iter().chain(violation).collect()
    }
}
