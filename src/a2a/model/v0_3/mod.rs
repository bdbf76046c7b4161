//! A2A 0.3 as a dialect: its method names and paths (§3.5.6), its errors (§8), and what it leaves
//! open that 1.0 settles. Agents of 0.2.5 and 0.2.6 speak it too. Listed in `DIALECTS`.

mod calls;
mod card;
mod codec;
mod objects;
#[cfg(test)]
mod tests;

use tonic::Code::{
    Aborted, AlreadyExists, FailedPrecondition, Internal, InvalidArgument, NotFound, Unimplemented,
};

use super::{
    Dialect, ErrorKind, Operation,
    dialect::{ErrorCodes, Parsed, Route, Rules},
};

pub static V0_3: Dialect = Dialect {
    version: "0.3",
    oldest: (0, 2),
    label_suffix: "_v03",
    id_prefix: "V03-",
    package: "a2a.v1",
    service: "a2a.v1.A2AService",
    protoset: include_bytes!(concat!(env!("OUT_DIR"), "/a2a_v0_3.protoset")),
    codec: Some(&codec::Translator),
    rules: Rules {
        lacks: &[Operation::ListTasks],
        optional_methods: &[
            Operation::SubscribeToTask,
            Operation::GetPushConfig,
            Operation::ListPushConfigs,
            Operation::DeletePushConfig,
        ],
        names_its_version: false,
        has_tenants: false,
        extensions_header: "X-A2A-Extensions",
        rest_media_types: &["application/json"],
        has_error_details: false,
        streams_open_with_task: false,
        has_utc_times: false,
        may_refuse_to_wait: &["CORE-EXECUTION-MODE-001", "CORE-EXECUTION-MODE-003"],
        names_output_modes: true,
        other_errors: OTHER_ERRORS,
        earlier: Some(super::dialect::Earlier {
            unstated: &["CARD-PROTO-005", "CARD-PROTO-006", "CORE-CAP-003"],
            only_recommended: ERROR_CODES,
            extended_card_path: "../agent/authenticatedExtendedCard",
        }),
    },
    ledger_yaml: include_str!("../../../../scenarios/requirements/a2a-0.3.yaml"),
    routes,
    errors,
    parsed: Parsed::new(),
};

/// These rest on §11.1.5, which makes the codes of §8.2 a MUST. 0.2 has no §11.
const ERROR_CODES: &[&str] = &[
    "CORE-SEND-003",
    "CORE-MULTI-004",
    "CORE-GET-002",
    "CORE-CANCEL-002",
    "CORE-CANCEL-003",
    "CORE-STREAM-010",
    "STREAM-SUB-004",
    "PUSH-CREATE-003",
    "PUSH-LIST-002",
    "PUSH-DEL-003",
    "CORE-CAP-001",
];

const ANY: &[ErrorKind] = &[];
/// §8.1 has -32601 for a method that is not supported, and §8.2 has -32004 for an operation.
const NOT_OFFERED: &[ErrorKind] = &[ErrorKind::UnsupportedOperation, ErrorKind::MethodNotFound];

const OTHER_ERRORS: &[(&str, &[ErrorKind])] = &[
    ("CORE-SEND-002", ANY),
    ("CORE-STREAM-009", ANY),
    ("PUSH-GET-002", ANY),
    ("CORE-SEND-003", &[ErrorKind::UnsupportedOperation]),
    ("CORE-CAP-001", NOT_OFFERED),
    ("CORE-CAP-002", NOT_OFFERED),
    (
        "CORE-CAP-003",
        &[
            ErrorKind::MethodNotFound,
            ErrorKind::ExtendedAgentCardNotConfigured,
        ],
    ),
];

/// The gRPC names are those of the proto, which §3.2.2 puts above the table of §3.5.6.
#[rustfmt::skip]
fn routes(operation: Operation) -> Route {
    let (method, rpc, verb, path) = match operation {
        Operation::SendMessage => ("message/send", "SendMessage", "POST", "/v1/message:send"),
        Operation::SendStreamingMessage => ("message/stream", "SendStreamingMessage", "POST", "/v1/message:stream"),
        Operation::GetTask => ("tasks/get", "GetTask", "GET", "/v1/tasks/{id}"),
        // Only the table has it, so it is never called.
        Operation::ListTasks => ("tasks/list", "ListTask", "GET", "/v1/tasks"),
        Operation::CancelTask => ("tasks/cancel", "CancelTask", "POST", "/v1/tasks/{id}:cancel"),
        // The prose has POST and the proto GET, so either is legal.
        Operation::SubscribeToTask => ("tasks/resubscribe", "TaskSubscription", "POST", "/v1/tasks/{id}:subscribe"),
        Operation::CreatePushConfig => ("tasks/pushNotificationConfig/set", "CreateTaskPushNotificationConfig", "POST", "/v1/tasks/{taskId}/pushNotificationConfigs"),
        Operation::GetPushConfig => ("tasks/pushNotificationConfig/get", "GetTaskPushNotificationConfig", "GET", "/v1/tasks/{taskId}/pushNotificationConfigs/{id}"),
        Operation::ListPushConfigs => ("tasks/pushNotificationConfig/list", "ListTaskPushNotificationConfig", "GET", "/v1/tasks/{taskId}/pushNotificationConfigs"),
        Operation::DeletePushConfig => ("tasks/pushNotificationConfig/delete", "DeleteTaskPushNotificationConfig", "DELETE", "/v1/tasks/{taskId}/pushNotificationConfigs/{id}"),
        Operation::GetExtendedAgentCard => ("agent/getAuthenticatedExtendedCard", "GetAgentCard", "GET", "/v1/card"),
    };
    Route { method, rpc, verb, path }
}

/// 0.3 has no table of statuses, so each row has all that fit its error.
#[rustfmt::skip]
fn errors(kind: ErrorKind) -> ErrorCodes {
    let row = |jsonrpc, grpc, http| ErrorCodes { jsonrpc, reason: None, grpc, http };
    match kind {
        ErrorKind::TaskNotFound => row(-32001, &[NotFound], &[404, 410]),
        ErrorKind::TaskNotCancelable => row(-32002, &[FailedPrecondition, Unimplemented, InvalidArgument, Aborted, AlreadyExists], &[409, 400, 412, 422]),
        ErrorKind::PushNotificationNotSupported => row(-32003, &[Unimplemented, FailedPrecondition], &[400, 501, 405]),
        ErrorKind::UnsupportedOperation => row(-32004, &[FailedPrecondition, Unimplemented], &[400, 501]),
        ErrorKind::ContentTypeNotSupported => row(-32005, &[InvalidArgument, Unimplemented], &[415, 400]),
        ErrorKind::InvalidAgentResponse => row(-32006, &[Internal], &[502, 500]),
        ErrorKind::ExtendedAgentCardNotConfigured => row(-32007, &[FailedPrecondition, NotFound], &[400, 404]),
        // 0.3 has neither of these two. An agent that also speaks 1.0 may give them all the same.
        ErrorKind::ExtensionSupportRequired => row(-32008, &[FailedPrecondition], &[400]),
        ErrorKind::VersionNotSupported => row(-32009, &[FailedPrecondition], &[400]),
        ErrorKind::JsonParse => row(-32700, &[InvalidArgument], &[400, 422]),
        ErrorKind::InvalidRequest => row(-32600, &[InvalidArgument, FailedPrecondition], &[400, 422]),
        ErrorKind::MethodNotFound => row(-32601, &[Unimplemented], &[404, 405, 501]),
        ErrorKind::InvalidParams => row(-32602, &[InvalidArgument], &[400, 422]),
        ErrorKind::Internal => row(-32603, &[Internal, tonic::Code::Unknown], &[500]),
    }
}
