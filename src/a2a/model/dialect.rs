//! One version of A2A as a value: its descriptor, routes, error table, schema, ledger and codec.
//! Each interface has one, which its client and the watchers read.

use std::{collections::HashMap, fmt, sync::OnceLock};

use prost_reflect::{DescriptorPool, MessageDescriptor, MethodDescriptor};
use tonic::Code;

use super::{
    Binding, Codec, DIALECTS, ErrorKind, Operation,
    schema::{self, Shape},
};
use crate::engine::{Ledger, Requirement};

pub struct Dialect {
    /// As in a card's `protocolVersion` and the `A2A-Version` header.
    pub version: &'static str,
    /// The major and minor number of the oldest version that it also serves.
    pub oldest: (u32, u32),
    /// What follows the binding in the name of an interface, as in `jsonrpc_v03`.
    pub label_suffix: &'static str,
    /// Scenarios and watchers name a requirement by its key. This and the key make its ID here.
    pub id_prefix: &'static str,
    pub package: &'static str,
    /// The gRPC service, with its package.
    pub service: &'static str,
    /// The encoded descriptor set, which is also what `grpcurl -protoset` reads.
    pub protoset: &'static [u8],
    /// None if its wire is the common form.
    pub codec: Option<&'static dyn Codec>,
    pub rules: Rules,
    pub(super) ledger_yaml: &'static str,
    pub(super) routes: fn(Operation) -> Route,
    pub(super) errors: fn(ErrorKind) -> ErrorCodes,
    pub(super) parsed: Parsed,
}

/// Where versions differ in what a client sends or may expect. Checks ask this, never the version.
pub struct Rules {
    pub lacks: &'static [Operation],
    /// JSON-RPC methods that an agent may leave out though it declares their capability.
    pub optional_methods: &'static [Operation],
    /// A request carries `A2A-Version`.
    pub names_its_version: bool,
    pub has_tenants: bool,
    pub extensions_header: &'static str,
    /// Those that are legal on HTTP+JSON, the recommended one first.
    pub rest_media_types: &'static [&'static str],
    /// An error has a set form with typed details, and a set status on gRPC and HTTP+JSON.
    pub has_error_details: bool,
    pub streams_open_with_task: bool,
    /// A timestamp ends in `Z`.
    pub has_utc_times: bool,
    /// If an agent may refuse a send that waits, the keys of the requirements on such sends.
    pub may_refuse_to_wait: &'static [&'static str],
    /// A send names the output modes that it accepts, since some agents require the list.
    pub names_output_modes: bool,
    /// By key, the errors that meet a requirement beside the one that its scenarios name. An empty
    /// list means any.
    pub other_errors: &'static [(&'static str, &'static [ErrorKind])],
    /// What differs for an agent whose card names an earlier version, which this dialect serves too.
    pub earlier: Option<Earlier>,
}

pub struct Earlier {
    /// The keys of requirements that do not bind it, and of those that are only recommended.
    pub unstated: &'static [&'static str],
    pub only_recommended: &'static [&'static str],
    /// The extended card of a JSON-RPC interface is a plain GET of this path below its URL.
    pub extended_card_path: &'static str,
}

/// Major and minor, from spellings such as `1`, `v1.0` and `1.0.1`.
pub fn version_number(version: &str) -> Option<(u32, u32)> {
    let version = version.trim().trim_start_matches(['v', 'V']);
    let mut numbers = version.split(['.', '-', '+']).map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next().unwrap_or(Ok(0)).ok()?))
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
    /// On JSON-RPC.
    pub method: &'static str,
    /// On gRPC.
    pub rpc: &'static str,
    pub verb: &'static str,
    /// Braces hold the JSON names of request fields.
    pub path: &'static str,
}

impl Route {
    /// HTTP+JSON has no names of its own, and takes those of the proto.
    pub fn name_on(&self, binding: Binding) -> &'static str {
        match binding {
            Binding::JsonRpc => self.method,
            Binding::Grpc | Binding::HttpJson => self.rpc,
        }
    }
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
    /// The one that serves a version, as a card or a user writes it.
    pub fn of_version(version: &str) -> Option<&'static Self> {
        let number = version_number(version)?;
        let serves = |it: &&Self| it.oldest <= number && Some(number) <= version_number(it.version);
        DIALECTS.into_iter().find(serves)
    }

    /// The one whose ledger would have this ID.
    pub fn of_requirement(id: &str) -> &'static Self {
        let fitting = DIALECTS
            .into_iter()
            .filter(|it| id.starts_with(it.id_prefix));
        fitting
            .max_by_key(|it| it.id_prefix.len())
            .unwrap_or(DIALECTS[0])
    }

    /// The one that an interface, or the card, is tested in under this name.
    pub fn of_label(label: &str) -> &'static Self {
        let fitting = DIALECTS
            .into_iter()
            .filter(|it| label.contains(it.label_suffix));
        fitting
            .max_by_key(|it| it.label_suffix.len())
            .unwrap_or(DIALECTS[0])
    }

    /// The key of one of its requirements. A key stays as it is.
    pub fn key<'a>(&self, id: &'a str) -> &'a str {
        id.strip_prefix(self.id_prefix).unwrap_or(id)
    }

    /// None if this version has no such duty.
    pub fn requirement(&self, key: &str) -> Option<&Requirement> {
        let key = self.key(key);
        let mut all = self.ledger().requirements.iter();
        all.find(|it| it.id.strip_prefix(self.id_prefix) == Some(key))
    }

    /// What differs, if a card's version is an earlier one than this.
    pub fn earlier(&self, claimed: &str) -> Option<&Earlier> {
        let is_earlier = version_number(claimed)? < version_number(self.version)?;
        self.rules.earlier.as_ref().filter(|_| is_earlier)
    }

    /// The name of an interface, or of the card, in trial names and reports.
    pub fn label(&self, name: &str) -> String {
        format!("{name}{}", self.label_suffix)
    }

    pub fn has(&self, operation: Operation) -> bool {
        !self.rules.lacks.contains(&operation)
    }

    pub fn operations(&self) -> impl Iterator<Item = Operation> {
        Operation::ALL.into_iter().filter(|it| self.has(*it))
    }

    /// The errors that meet a requirement whose scenario names these. Empty for any.
    pub fn errors_meeting(&self, key: &str, named: &[ErrorKind]) -> Vec<ErrorKind> {
        match self.rules.other_errors.iter().find(|(own, _)| *own == key) {
            Some((_, others)) if others.is_empty() || named.is_empty() => Vec::new(),
            Some((_, others)) => {
                let further = others.iter().filter(|it| !named.contains(it));
                named.iter().chain(further).copied().collect()
            }
            None => named.to_vec(),
        }
    }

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

    /// The operation that a method's name stands for on a binding.
    pub fn operation(&self, binding: Binding, method: &str) -> Option<Operation> {
        let mut all = self.operations();
        all.find(|each| self.route(*each).name_on(binding) == method)
    }

    pub fn rpc(&self, operation: Operation) -> MethodDescriptor {
        let name = self.route(operation).rpc;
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
