//! A2A 1.0 as a dialect: its method names and paths (§5.3), and its error table (§5.4, §9.5).
//! Listed in `DIALECTS`, and used directly by the reference agent.

use tonic::Code::{FailedPrecondition, Internal, InvalidArgument, NotFound, Unimplemented};

use super::{
    Dialect, ErrorKind, Operation,
    dialect::{ErrorCodes, Parsed, Route, Rules},
};

pub static V1_0: Dialect = Dialect {
    version: "1.0",
    oldest: (1, 0),
    label_suffix: "",
    id_prefix: "",
    package: "lf.a2a.v1",
    service: "lf.a2a.v1.A2AService",
    protoset: include_bytes!(concat!(env!("OUT_DIR"), "/a2a.protoset")),
    codec: None,
    rules: Rules {
        lacks: &[],
        optional_methods: &[],
        names_its_version: true,
        has_tenants: true,
        extensions_header: "A2A-Extensions",
        rest_media_types: &["application/a2a+json", "application/json"],
        has_error_details: true,
        streams_open_with_task: true,
        has_utc_times: true,
        may_refuse_to_wait: &[],
        names_output_modes: false,
        other_errors: &[],
        earlier: None,
    },
    ledger_yaml: include_str!("../../../scenarios/requirements/a2a.yaml"),
    routes,
    errors,
    parsed: Parsed::new(),
};

#[rustfmt::skip]
fn routes(operation: Operation) -> Route {
    let (verb, path) = match operation {
        Operation::SendMessage => ("POST", "/message:send"),
        Operation::SendStreamingMessage => ("POST", "/message:stream"),
        Operation::GetTask => ("GET", "/tasks/{id}"),
        Operation::ListTasks => ("GET", "/tasks"),
        Operation::CancelTask => ("POST", "/tasks/{id}:cancel"),
        // The prose has POST and the proto GET, so either is legal.
        Operation::SubscribeToTask => ("POST", "/tasks/{id}:subscribe"),
        Operation::CreatePushConfig => ("POST", "/tasks/{taskId}/pushNotificationConfigs"),
        Operation::GetPushConfig => ("GET", "/tasks/{taskId}/pushNotificationConfigs/{id}"),
        Operation::ListPushConfigs => ("GET", "/tasks/{taskId}/pushNotificationConfigs"),
        Operation::DeletePushConfig => ("DELETE", "/tasks/{taskId}/pushNotificationConfigs/{id}"),
        Operation::GetExtendedAgentCard => ("GET", "/extendedAgentCard"),
    };
    Route { method: operation.name(), rpc: operation.name(), verb, path }
}

/// Statuses are those of v1.0.1, then of v1.0.0 where that differs.
#[rustfmt::skip]
fn errors(kind: ErrorKind) -> ErrorCodes {
    let row = |jsonrpc, reason, grpc, http| ErrorCodes { jsonrpc, reason, grpc, http };
    match kind {
        ErrorKind::TaskNotFound => row(-32001, Some("TASK_NOT_FOUND"), &[NotFound], &[404]),
        ErrorKind::TaskNotCancelable => row(-32002, Some("TASK_NOT_CANCELABLE"), &[FailedPrecondition], &[400, 409]),
        ErrorKind::PushNotificationNotSupported => row(-32003, Some("PUSH_NOTIFICATION_NOT_SUPPORTED"), &[FailedPrecondition, Unimplemented], &[400]),
        ErrorKind::UnsupportedOperation => row(-32004, Some("UNSUPPORTED_OPERATION"), &[FailedPrecondition, Unimplemented], &[400]),
        ErrorKind::ContentTypeNotSupported => row(-32005, Some("CONTENT_TYPE_NOT_SUPPORTED"), &[InvalidArgument], &[400, 415]),
        ErrorKind::InvalidAgentResponse => row(-32006, Some("INVALID_AGENT_RESPONSE"), &[Internal], &[500, 502]),
        ErrorKind::ExtendedAgentCardNotConfigured => row(-32007, Some("EXTENDED_AGENT_CARD_NOT_CONFIGURED"), &[FailedPrecondition], &[400]),
        ErrorKind::ExtensionSupportRequired => row(-32008, Some("EXTENSION_SUPPORT_REQUIRED"), &[FailedPrecondition], &[400]),
        ErrorKind::VersionNotSupported => row(-32009, Some("VERSION_NOT_SUPPORTED"), &[FailedPrecondition, Unimplemented], &[400]),
        // The generic errors have no table outside JSON-RPC; these follow the examples of §3.3.2.
        ErrorKind::JsonParse => row(-32700, None, &[InvalidArgument], &[400]),
        ErrorKind::InvalidRequest => row(-32600, None, &[InvalidArgument], &[400]),
        ErrorKind::MethodNotFound => row(-32601, None, &[Unimplemented], &[404, 405, 501]),
        ErrorKind::InvalidParams => row(-32602, None, &[InvalidArgument], &[400, 422]),
        ErrorKind::Internal => row(-32603, None, &[Internal], &[500]),
    }
}
