//! Which error an answer stands for, however badly the agent wrote it. Asked by watchers and
//! checks.

use tonic::Code;

use super::{AgentError, Ending, Record};
use crate::{
    a2a::model::{
        Binding, Dialect, ErrorKind,
        view::{brief, clip, letters, text},
    },
    net::NetError,
};

impl AgentError {
    /// The error that a `reason` among the details names, even if misspelled.
    pub fn named_kind(&self) -> Option<ErrorKind> {
        self.details.iter().find_map(|detail| {
            let reason = letters(text(detail, "reason"));
            let reason = reason.strip_suffix("error").unwrap_or(&reason);
            ErrorKind::ALL
                .into_iter()
                .find(|kind| letters(kind.name()).strip_suffix("error") == Some(reason))
        })
    }

    /// The agent calls this its own failure, and not the client's mistake.
    pub fn is_system_error(&self, dialect: &Dialect, binding: Binding, http_status: u16) -> bool {
        match (binding, self.code) {
            (Binding::JsonRpc, Some(code)) => code == dialect.error(ErrorKind::Internal).jsonrpc,
            (Binding::Grpc, Some(code)) => [Code::Internal, Code::Unknown]
                .iter()
                .any(|bad| *bad as i64 == code),
            (Binding::HttpJson, Some(status)) => status == 500,
            (_, None) => http_status >= 500,
        }
    }
}

impl Record {
    /// A JSON-RPC error is known by its code. Elsewhere statuses are shared, so it is known by
    /// its reason, and by its status only if it gives none.
    pub fn is_error(&self, kind: ErrorKind) -> bool {
        let Some(error) = &self.error else {
            return false;
        };
        let code_fits = error
            .code
            .is_some_and(|code| self.dialect.codes(kind, self.binding).contains(&code));
        match error.named_kind().or(error.kind) {
            _ if self.binding == Binding::JsonRpc => code_fits,
            Some(named) if !(named.is_generic() && kind.is_generic()) => named == kind,
            _ => code_fits,
        }
    }

    pub fn is_system_error(&self) -> bool {
        let error = self.error.as_ref();
        error.is_some_and(|it| it.is_system_error(self.dialect, self.binding, self.http_status()))
    }

    /// It got only an error, and one that blames the request.
    pub fn is_refused(&self) -> bool {
        self.payloads.is_empty() && self.error.is_some() && !self.is_system_error()
    }

    pub fn refused_credentials(&self) -> bool {
        let Some(error) = &self.error else {
            return false;
        };
        let refusals = [Code::Unauthenticated as i64, Code::PermissionDenied as i64];
        matches!(self.http_status(), 401 | 403)
            || (self.binding == Binding::Grpc
                && error.code.is_some_and(|code| refusals.contains(&code)))
    }

    /// JSON-RPC has no code for missing credentials, so an agent makes one up (§3.3.2).
    pub fn is_custom_json_rpc_error(&self) -> bool {
        let custom = |error: &AgentError| {
            error.code.is_some() && error.kind.or_else(|| error.named_kind()).is_none()
        };
        self.binding == Binding::JsonRpc && self.error.as_ref().is_some_and(custom)
    }

    /// Why the call has no whole answer.
    pub fn broken_by(&self) -> Option<&NetError> {
        match &self.ending {
            Ending::Broken(error) => Some(error),
            _ => None,
        }
    }

    fn http_status(&self) -> u16 {
        self.exchange
            .response
            .as_ref()
            .map_or(0, |response| response.status)
    }

    /// Why the call broke off or, if it did not, its answer.
    pub fn describe_end(&self) -> String {
        match &self.ending {
            Ending::Broken(error) => error.to_string(),
            _ => self.describe(),
        }
    }

    /// The answer in a few words, for a failure's `got`.
    pub fn describe(&self) -> String {
        if let Some(error) = &self.error {
            let code = match error.code {
                Some(code) => self.binding.show_code(code),
                None => format!("HTTP {}", self.http_status()),
            };
            let is_bare = self.binding == Binding::JsonRpc && self.envelopes.is_empty();
            let name = match error.kind.or_else(|| error.named_kind()) {
                Some(kind) => kind.name(),
                None if is_bare => "an error that is no JSON-RPC response",
                None => "an error",
            };
            // The message of an error that came as bare HTTP starts with its status.
            let words = error.message.strip_prefix(&code).unwrap_or(&error.message);
            return format!("{name} ({code}): {:?}", clip(words.trim_start()));
        }
        match (&self.ending, self.as_written().first(), self.flaws.first()) {
            (_, Some(payload), _) => format!("success: {}", brief(payload)),
            (Ending::Broken(error), ..) => error.to_string(),
            (_, None, Some(flaw)) => format!("an unreadable answer: {}", flaw.got),
            (Ending::Closed, None, None) if self.streamed => {
                "an empty stream, which closed with no event and no error".into()
            }
            (_, None, None) if self.streamed => "a stream with no event so far".into(),
            (_, None, None) => "an answer with neither a result nor an error".into(),
        }
    }
}
