//! The error table (§5.4, §9.5).

use tonic::Code;

use super::Binding;

pub const ERROR_DOMAIN: &str = "a2a-protocol.org";
pub const ERROR_INFO_TYPE: &str = "type.googleapis.com/google.rpc.ErrorInfo";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ErrorKind {
    TaskNotFound,
    TaskNotCancelable,
    PushNotificationNotSupported,
    UnsupportedOperation,
    ContentTypeNotSupported,
    InvalidAgentResponse,
    ExtendedAgentCardNotConfigured,
    ExtensionSupportRequired,
    VersionNotSupported,
    JsonParse,
    InvalidRequest,
    MethodNotFound,
    InvalidParams,
    Internal,
}

/// One line of the table. Statuses are those of v1.0.1, then of v1.0.0 where that differs.
struct Row {
    name: &'static str,
    code: i64,
    reason: Option<&'static str>,
    grpc: &'static [Code],
    http: &'static [u16],
}

impl ErrorKind {
    pub const ALL: [Self; 14] = [
        Self::TaskNotFound,
        Self::TaskNotCancelable,
        Self::PushNotificationNotSupported,
        Self::UnsupportedOperation,
        Self::ContentTypeNotSupported,
        Self::InvalidAgentResponse,
        Self::ExtendedAgentCardNotConfigured,
        Self::ExtensionSupportRequired,
        Self::VersionNotSupported,
        Self::JsonParse,
        Self::InvalidRequest,
        Self::MethodNotFound,
        Self::InvalidParams,
        Self::Internal,
    ];

    #[rustfmt::skip]
    fn row(self) -> Row {
        use Code::{FailedPrecondition, Internal, InvalidArgument, NotFound, Unimplemented};
        let row = |name, code, reason, grpc, http| Row { name, code, reason, grpc, http };
        match self {
            Self::TaskNotFound => row("TaskNotFoundError", -32001, Some("TASK_NOT_FOUND"), &[NotFound], &[404]),
            Self::TaskNotCancelable => row("TaskNotCancelableError", -32002, Some("TASK_NOT_CANCELABLE"), &[FailedPrecondition], &[400, 409]),
            Self::PushNotificationNotSupported => row("PushNotificationNotSupportedError", -32003, Some("PUSH_NOTIFICATION_NOT_SUPPORTED"), &[FailedPrecondition, Unimplemented], &[400]),
            Self::UnsupportedOperation => row("UnsupportedOperationError", -32004, Some("UNSUPPORTED_OPERATION"), &[FailedPrecondition, Unimplemented], &[400]),
            Self::ContentTypeNotSupported => row("ContentTypeNotSupportedError", -32005, Some("CONTENT_TYPE_NOT_SUPPORTED"), &[InvalidArgument], &[400, 415]),
            Self::InvalidAgentResponse => row("InvalidAgentResponseError", -32006, Some("INVALID_AGENT_RESPONSE"), &[Internal], &[500, 502]),
            Self::ExtendedAgentCardNotConfigured => row("ExtendedAgentCardNotConfiguredError", -32007, Some("EXTENDED_AGENT_CARD_NOT_CONFIGURED"), &[FailedPrecondition], &[400]),
            Self::ExtensionSupportRequired => row("ExtensionSupportRequiredError", -32008, Some("EXTENSION_SUPPORT_REQUIRED"), &[FailedPrecondition], &[400]),
            Self::VersionNotSupported => row("VersionNotSupportedError", -32009, Some("VERSION_NOT_SUPPORTED"), &[FailedPrecondition, Unimplemented], &[400]),
            // The generic errors have no table outside JSON-RPC; these follow the examples of §3.3.2.
            Self::JsonParse => row("JSONParseError", -32700, None, &[InvalidArgument], &[400]),
            Self::InvalidRequest => row("InvalidRequestError", -32600, None, &[InvalidArgument], &[400]),
            Self::MethodNotFound => row("MethodNotFoundError", -32601, None, &[Unimplemented], &[404, 405, 501]),
            Self::InvalidParams => row("InvalidParamsError", -32602, None, &[InvalidArgument], &[400, 422]),
            Self::Internal => row("InternalError", -32603, None, &[Internal], &[500]),
        }
    }

    /// As in `TaskNotFoundError`.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    pub fn jsonrpc_code(self) -> i64 {
        self.row().code
    }

    /// The reason in `google.rpc.ErrorInfo`. Only the nine A2A errors have one.
    pub fn reason(self) -> Option<&'static str> {
        self.row().reason
    }

    /// The legal gRPC statuses, the current one first.
    pub fn grpc_codes(self) -> &'static [Code] {
        self.row().grpc
    }

    /// The legal HTTP statuses, the current one first.
    pub fn http_statuses(self) -> &'static [u16] {
        self.row().http
    }

    /// The legal codes on a binding, the current one first.
    pub fn codes(self, binding: Binding) -> Vec<i64> {
        match binding {
            Binding::Grpc => self.grpc_codes().iter().map(|code| *code as i64).collect(),
            Binding::JsonRpc => vec![self.jsonrpc_code()],
            Binding::HttpJson => self
                .http_statuses()
                .iter()
                .map(|status| i64::from(*status))
                .collect(),
        }
    }

    pub fn from_jsonrpc_code(code: i64) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|kind| kind.jsonrpc_code() == code)
    }

    pub fn from_reason(reason: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|kind| kind.reason() == Some(reason))
    }
}
