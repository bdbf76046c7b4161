//! One version of A2A as a value: its descriptor, routes, error table, schema and ledger.
//! Each interface has one, which its client and the watchers read.

use std::{collections::HashMap, fmt, sync::OnceLock};

use prost_reflect::{DescriptorPool, MessageDescriptor, MethodDescriptor};
use tonic::Code;

use super::{
    Binding, ErrorKind, Operation,
    schema::{self, Shape},
};
use crate::engine::Ledger;

pub struct Dialect {
    /// As in a card's `protocolVersion` and the `A2A-Version` header.
    pub version: &'static str,
    pub package: &'static str,
    /// The gRPC service, with its package.
    pub service: &'static str,
    /// The encoded descriptor set, which is also what `grpcurl -protoset` reads.
    pub protoset: &'static [u8],
    pub(super) ledger_yaml: &'static str,
    pub(super) routes: fn(Operation) -> Route,
    pub(super) errors: fn(ErrorKind) -> ErrorCodes,
    pub(super) parsed: Parsed,
}

/// What is read from the embedded files, each on first use.
pub(super) struct Parsed {
    pool: OnceLock<DescriptorPool>,
    shapes: OnceLock<HashMap<String, Shape>>,
    ledger: OnceLock<Ledger>,
}

impl Parsed {
    pub const fn new() -> Self {
        Self {
            pool: OnceLock::new(),
            shapes: OnceLock::new(),
            ledger: OnceLock::new(),
        }
    }
}

/// How the bindings name an operation.
pub struct Route {
    /// On JSON-RPC and gRPC.
    pub method: &'static str,
    pub verb: &'static str,
    /// Braces hold the JSON names of request fields.
    pub path: &'static str,
}

/// How the bindings write an error. Where several statuses are legal, the current one is first.
pub struct ErrorCodes {
    pub jsonrpc: i64,
    /// The reason in `google.rpc.ErrorInfo`.
    pub reason: Option<&'static str>,
    pub grpc: &'static [Code],
    pub http: &'static [u16],
}

impl Dialect {
    pub fn ledger(&self) -> &Ledger {
        let parse = || Ledger::parse(self.ledger_yaml).expect("the embedded ledger is valid");
        self.parsed.ledger.get_or_init(parse)
    }

    pub fn pool(&self) -> &DescriptorPool {
        let decode = || DescriptorPool::decode(self.protoset).expect("build.rs wrote the set");
        self.parsed.pool.get_or_init(decode)
    }

    /// A message of the package, by the short name written in our source.
    pub fn message(&self, name: &'static str) -> MessageDescriptor {
        self.pool()
            .get_message_by_name(&format!("{}.{name}", self.package))
            .expect("the proto declares the message")
    }

    /// The strict schema of a message, by its short name. `google.protobuf.Empty` has none.
    pub fn shape(&self, name: &str) -> Option<&Shape> {
        let generate = || schema::shapes(self.pool(), self.package);
        self.parsed.shapes.get_or_init(generate).get(name)
    }

    pub fn route(&self, operation: Operation) -> Route {
        (self.routes)(operation)
    }

    /// The operation that a JSON-RPC or gRPC method name stands for.
    pub fn operation(&self, method: &str) -> Option<Operation> {
        let mut all = Operation::ALL.into_iter();
        all.find(|each| self.route(*each).method == method)
    }

    pub fn rpc(&self, operation: Operation) -> MethodDescriptor {
        let name = self.route(operation).method;
        self.pool()
            .get_service_by_name(self.service)
            .and_then(|service| service.methods().find(|method| method.name() == name))
            .expect("the proto declares every operation")
    }

    pub fn error(&self, kind: ErrorKind) -> ErrorCodes {
        (self.errors)(kind)
    }

    /// The legal codes of an error on a binding, the current one first.
    pub fn codes(&self, kind: ErrorKind, binding: Binding) -> Vec<i64> {
        let codes = self.error(kind);
        match binding {
            Binding::Grpc => codes.grpc.iter().map(|code| *code as i64).collect(),
            Binding::JsonRpc => vec![codes.jsonrpc],
            Binding::HttpJson => codes.http.iter().copied().map(i64::from).collect(),
        }
    }

    pub fn error_with_code(&self, jsonrpc: i64) -> Option<ErrorKind> {
        let mut all = ErrorKind::ALL.into_iter();
        all.find(|kind| self.error(*kind).jsonrpc == jsonrpc)
    }

    pub fn error_with_reason(&self, reason: &str) -> Option<ErrorKind> {
        let mut all = ErrorKind::ALL.into_iter();
        all.find(|kind| self.error(*kind).reason == Some(reason))
    }
}

impl PartialEq for Dialect {
    fn eq(&self, other: &Self) -> bool {
        self.version == other.version
    }
}

impl fmt::Debug for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "A2A {}", self.version)
    }
}
