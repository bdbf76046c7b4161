//! What came of a call, in one model for all bindings. A client gives it, and watchers and checks
//! read it.

use std::sync::Arc;

use serde_json::Value;

use crate::{
    a2a::model::{Binding, Dialect, ErrorKind, Operation, spelling},
    engine::{Exchange, Failure},
    net::NetError,
};

/// An error that the agent answered with, however well or badly formed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AgentError {
    /// By its code on JSON-RPC, and elsewhere by the reason of an ErrorInfo among its details.
    pub kind: Option<ErrorKind>,
    /// The JSON-RPC code, the gRPC status or the HTTP status. An error frame in a REST stream
    /// gives its `error.code`. None if a JSON-RPC error has no integer code, or came as bare HTTP.
    pub code: Option<i64>,
    pub message: String,
    /// The detail objects as ProtoJSON, each with the `@type` it came with.
    pub details: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    /// The agent finished its answer, or closed its stream.
    Closed,
    /// The kit hung up first.
    HungUp,
    /// The kit hung up on a stream that had nothing more to say, and whose close it had waited for
    /// while the agent answered other calls.
    LeftOpen,
    Broken(NetError),
}

/// What an open call gave next.
#[derive(Clone, Debug, PartialEq)]
pub enum Next {
    Payload(Value),
    Ended,
    /// Nothing came within the wait. The call is still open.
    Silent,
}

/// A JSON body or event as it came, less the payload, which is in [`Record::payloads`].
#[derive(Clone, Debug, PartialEq)]
pub struct Envelope {
    /// On JSON-RPC, each whole response with the value of its `result` replaced by null.
    /// On REST, only error bodies.
    pub json: Value,
    /// Its place in the stream, if it was an event.
    pub event: Option<usize>,
}

/// A server-sent event with a name of its own and no A2A in it, such as a greeting.
#[derive(Clone, Debug, PartialEq)]
pub struct ForeignEvent {
    pub name: String,
    pub data: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub dialect: &'static Dialect,
    pub binding: Binding,
    /// None for a raw call.
    pub operation: Option<Operation>,
    pub params: Value,
    /// The `id` that a JSON-RPC request carried.
    pub request_id: Option<Value>,
    /// The result, or each event of a stream, in the common form without the envelope. An empty REST
    /// body gives `{}`. A raw call gives each whole JSON body or event, envelope and all.
    pub payloads: Vec<Value>,
    /// The payloads as the agent wrote them, where the dialect's codec has translated them.
    pub untranslated: Vec<Value>,
    pub envelopes: Vec<Envelope>,
    /// Also set when a stream ends in an error, and for any HTTP status outside 2xx that has no result.
    pub error: Option<AgentError>,
    /// What could not be decoded: bad UTF-8, JSON, SSE framing or protobuf.
    pub flaws: Vec<Failure>,
    /// The first one. None of them is among the payloads.
    pub foreign_event: Option<ForeignEvent>,
    /// The answer came as a stream: SSE, or a server-streaming RPC.
    pub streamed: bool,
    pub ending: Ending,
    pub exchange: Arc<Exchange>,
    /// The exchange with all of its answer, if that is long. A session takes it.
    pub uncut: Option<Box<Exchange>>,
}

impl Record {
    /// A subscription with no event and no error, in a dialect where none need open it.
    pub fn is_quiet_subscription(&self) -> bool {
        self.operation == Some(Operation::SubscribeToTask)
            && !self.dialect.rules.streams_open_with_task
            && self.payloads.is_empty()
            && self.error.is_none()
    }

    /// A SendMessage that, as it was sent, asks the agent to wait for its task.
    pub fn is_blocking_send(&self) -> bool {
        self.operation == Some(Operation::SendMessage)
            && self.params["configuration"]["returnImmediately"] != true
    }

    /// The payloads as they were on the wire, until they are normalized.
    pub fn as_written(&self) -> &[Value] {
        if self.untranslated.is_empty() {
            &self.payloads
        } else {
            &self.untranslated
        }
    }

    /// Corrects the payloads' spelling, which a codec has already done as it translated them.
    /// Call it once the wire has been judged.
    pub fn normalize(&mut self) {
        let Some(operation) = self.operation.filter(|_| self.dialect.codec.is_none()) else {
            return;
        };
        let output = self.dialect.rpc(operation).output();
        for payload in &mut self.payloads {
            spelling::normalize(self.dialect, output.name(), payload);
        }
    }
}
