//! What to ask of an agent. Sessions hand these to a client.

use serde_json::Value;

use crate::{a2a::model::Operation, engine::Headers, net::Identity};

/// The `A2A-Version` to send.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Version {
    #[default]
    Current,
    Absent,
    Exactly(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub operation: Operation,
    /// The request message as ProtoJSON, without the tenant. On gRPC, keys that the proto lacks
    /// travel as an unknown field, and an enum may be given as any number.
    pub params: Value,
    pub version: Version,
    /// In place of the extensions that the card requires.
    pub extensions: Option<Vec<String>>,
    pub identity: Identity,
    /// These replace any header of the same name.
    pub headers: Headers,
}

impl Call {
    pub fn new(operation: Operation, params: Value) -> Self {
        Self {
            operation,
            params,
            version: Version::Current,
            extensions: None,
            identity: Identity::Primary,
            headers: Headers::new(),
        }
    }
}

/// A request sent as written. On gRPC, `path` is the method's name and `body` the bytes of one message.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RawCall {
    pub method: String,
    /// Relative to the interface's URL, with any query. On JSON-RPC `/` is that URL itself.
    pub path: String,
    pub headers: Headers,
    pub body: Vec<u8>,
    /// Add the version, required extensions, tenant and credentials, as for a [`Call`].
    pub service_headers: bool,
    pub identity: Identity,
}

impl RawCall {
    /// A request sent as written carries none of the user's credentials.
    pub(super) fn sender(&self) -> Identity {
        match self.identity {
            Identity::Primary if !self.service_headers => Identity::Anonymous,
            identity => identity,
        }
    }
}
