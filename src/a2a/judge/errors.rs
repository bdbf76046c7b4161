//! The shape of errors, and their codes on each binding (§3.3.2, §5.4, §9.5, §10.6, §11.6). Asked
//! of every answer.

use serde_json::Value;

use super::findings::Findings;
use crate::{
    a2a::{
        binding::{AgentError, Envelope, Record},
        model::{
            Binding, ERROR_DOMAIN, ERROR_INFO_TYPE, ErrorKind,
            view::{brief, clip, text},
        },
    },
    engine::Failure,
};

/// Whether the specification gives no error a status on this binding, so that any error will do.
pub fn names_no_status(record: &Record) -> bool {
    record.binding != Binding::JsonRpc && !record.dialect.rules.has_error_details
}

pub fn check(record: &Record, findings: &mut Findings) {
    let Some(error) = &record.error else { return };
    let body = record
        .envelopes
        .iter()
        .rev()
        .find_map(|envelope| envelope.json.get("error"));
    let has_details = record.dialect.rules.has_error_details;
    let shaped = match record.binding {
        Binding::Grpc => true,
        Binding::JsonRpc => {
            body.is_some_and(|body| json_rpc_shape(error, body, has_details, findings))
        }
        Binding::HttpJson if has_details => rest_shape(record, body, findings),
        Binding::HttpJson => any_json(record, findings),
    };
    if shaped {
        // Where a JSON error has no words, the client's record of it has the whole body.
        let message = match record.envelopes.first() {
            // An error of no set form may have its words anywhere.
            Some(Envelope { json, .. }) if names_no_status(record) => {
                json["message"].as_str().unwrap_or(&error.message)
            }
            _ => body.map_or(error.message.as_str(), |body| text(body, "message")),
        };
        findings.check("CORE-ERR-001", !message.trim().is_empty(), || {
            Failure::new(
                "error.message",
                "a description of the error",
                "an empty message",
            )
        });
    }
    let Some(kind) = error.named_kind().or(error.kind) else {
        return;
    };
    if !has_details {
        return fitting_status(record, &[kind], findings);
    }
    if kind.is_generic() {
        return;
    }
    status(record, error, kind, findings);
    error_info(record, error, kind, findings);
}

/// The failure, if this is a REST error under a status of success.
pub fn disguised(record: &Record) -> Option<Failure> {
    let (Binding::HttpJson, [Value::Object(body)]) = (record.binding, record.as_written()) else {
        return None;
    };
    let error = body
        .get("error")
        .filter(|error| body.len() == 1 && error.is_object())?;
    let status = record.exchange.response.as_ref()?.status;
    let got = format!("{status} with {}", brief(error));
    Some(Failure::new("status", "the status of the error", got))
}

fn any_json(record: &Record, findings: &mut Findings) -> bool {
    findings.saw("HTTP_JSON-STATUS-001");
    findings.check("HTTP_JSON-ERR-001", !record.envelopes.is_empty(), || {
        let body = record.exchange.response.as_ref().map(|it| clip(&it.body));
        let got = body.filter(|body| !body.is_empty());
        Failure::new(
            "body",
            "an error in JSON",
            got.unwrap_or("an empty body".into()),
        )
    });
    !record.envelopes.is_empty()
}

/// For a dialect with no table of statuses: the status should be one that suits the error.
pub fn fitting_status(record: &Record, kinds: &[ErrorKind], findings: &mut Findings) {
    let (requirement, at) = match record.binding {
        Binding::Grpc => ("GRPC-ERR-002", "grpc-status"),
        Binding::HttpJson => ("HTTP_JSON-STATUS-002", "status"),
        Binding::JsonRpc => return,
    };
    let code = record.error.as_ref().and_then(|error| error.code);
    // An error inside a REST stream comes under the stream's own 200.
    let in_stream = record.streamed && record.binding == Binding::HttpJson;
    let (Some(code), Some(kind), false) = (code, kinds.first(), in_stream) else {
        return;
    };
    let fitting = kinds
        .iter()
        .flat_map(|it| record.dialect.codes(*it, record.binding));
    let fitting = Vec::from_iter(fitting);
    findings.check(requirement, fitting.contains(&code), || {
        let [usual, got] = [fitting[0], code].map(|it| record.binding.show_code(it));
        Failure::new(
            at,
            format!("a status that suits {}, such as {usual}", kind.name()),
            got,
        )
    });
}

fn json_rpc_shape(
    error: &AgentError,
    body: &Value,
    has_details: bool,
    findings: &mut Findings,
) -> bool {
    const SHAPE: &str = "JSONRPC-ERR-001";
    if !body["code"].is_i64() {
        findings.unreadable(
            SHAPE,
            Failure::new("error.code", "an integer", shown(body.get("code"))),
        );
    }
    let worded = has_message(SHAPE, body, findings);
    if let Some(data) = body
        .get("data")
        .filter(|data| has_details && !data.is_null())
    {
        // v1.0.0 shows a bare object on a generic error.
        let generic = error.kind.is_none_or(ErrorKind::is_generic);
        if generic {
            findings.check("JSONRPC-ERR-007", data.is_array(), || {
                not_details("error.data", data)
            });
        }
        if !generic || data.is_array() {
            typed_details(SHAPE, "error.data", data, findings);
        }
    }
    worded
}

fn rest_shape(record: &Record, body: Option<&Value>, findings: &mut Findings) -> bool {
    const SHAPE: &str = "HTTP_JSON-ERR-001";
    let Some(response) = &record.exchange.response else {
        return false;
    };
    let Some(body) = body.filter(|body| body.is_object()) else {
        let got = if response.body.is_empty() {
            "an empty body".into()
        } else {
            clip(&response.body)
        };
        findings.violate(
            SHAPE,
            Failure::new("body", r#"{"error": {"code": …, "message": …}}"#, got),
        );
        return false;
    };
    // An error inside a stream comes under the stream's own 200.
    let agrees = if record.streamed {
        body["code"].is_i64()
    } else {
        body["code"] == response.status
    };
    findings.check(SHAPE, agrees, || {
        let expected = if record.streamed {
            "an HTTP status".into()
        } else {
            format!("{}, the HTTP status", response.status)
        };
        Failure::new("error.code", expected, shown(body.get("code")))
    });
    if let Some(details) = body.get("details").filter(|details| !details.is_null()) {
        typed_details(SHAPE, "error.details", details, findings);
    }
    has_message(SHAPE, body, findings)
}

fn has_message(requirement: &'static str, body: &Value, findings: &mut Findings) -> bool {
    let worded = body["message"].is_string();
    findings.check(requirement, worded, || {
        Failure::new("error.message", "a string", shown(body.get("message")))
    });
    worded
}

fn typed_details(requirement: &'static str, at: &str, details: &Value, findings: &mut Findings) {
    let Some(entries) = details.as_array() else {
        return findings.violate(requirement, not_details(at, details));
    };
    for (index, entry) in entries.iter().enumerate() {
        findings.check(requirement, !text(entry, "@type").is_empty(), || {
            Failure::new(
                format!("{at}[{index}]"),
                "an object with an @type",
                brief(entry),
            )
        });
    }
}

fn not_details(at: &str, value: &Value) -> Failure {
    Failure::new(at, "an array of objects, each with an @type", brief(value))
}

fn shown(value: Option<&Value>) -> String {
    value.map_or_else(|| "no such field".into(), brief)
}

fn status(record: &Record, error: &AgentError, kind: ErrorKind, findings: &mut Findings) {
    let Some(code) = error.code else { return };
    let binding = record.binding;
    let legal = record.dialect.codes(kind, binding);
    let (requirement, at) = match binding {
        Binding::Grpc => ("GRPC-ERR-002", "grpc-status"),
        Binding::JsonRpc => ("JSONRPC-SSE-002", "error.code"),
        Binding::HttpJson => ("HTTP_JSON-STATUS-001", "status"),
    };
    let current = binding.show_code(legal[0]);
    let failure = || {
        Failure::new(
            at,
            format!("{current} for {}", kind.name()),
            binding.show_code(code),
        )
    };
    findings.check(requirement, legal.contains(&code), failure);
    if binding == Binding::JsonRpc {
        findings.check(
            "JSONRPC-ERR-002",
            (-32099..=-32001).contains(&code),
            failure,
        );
    } else if legal[1..].contains(&code) {
        let old = binding.show_code(code);
        findings.notes.push(format!(
            "{} comes as {old}, as in v1.0.0; v1.0.1 has {current} (§5.4)",
            kind.name()
        ));
    }
}

/// Also called when a scenario knows which error an answer without ErrorInfo stands for.
pub fn error_info(record: &Record, error: &AgentError, kind: ErrorKind, findings: &mut Findings) {
    let Some(reason) = record.dialect.error(kind).reason else {
        return;
    };
    let (requirement, at) = match record.binding {
        Binding::Grpc => ("GRPC-ERR-001", "status.details"),
        Binding::JsonRpc => ("JSONRPC-ERR-003", "error.data"),
        Binding::HttpJson => ("HTTP_JSON-ERR-002", "error.details"),
    };
    let present = error.details.iter().any(|detail| {
        detail["@type"] == ERROR_INFO_TYPE
            && detail["reason"] == reason
            && detail["domain"] == ERROR_DOMAIN
    });
    findings.check(requirement, present, || {
        let expected = format!(
            "an entry of @type {ERROR_INFO_TYPE} with reason {reason} and domain {ERROR_DOMAIN}"
        );
        let got = if error.details.is_empty() {
            "no details".into()
        } else {
            brief(&error.details.clone().into())
        };
        Failure::new(at, expected, got)
    });
}

/// The requirement on names, paths or verbs, if the agent does not know the operation at all.
pub fn unrouted(record: &Record) -> Option<&'static str> {
    let error = record.error.as_ref()?;
    if error
        .named_kind()
        .or(error.kind)
        .is_some_and(|kind| kind != ErrorKind::MethodNotFound)
    {
        return None;
    }
    let path = record.dialect.route(record.operation?).path;
    let own_error = record
        .envelopes
        .iter()
        .any(|envelope| envelope.json["error"].is_object());
    match (record.binding, error.code?) {
        (Binding::JsonRpc, -32601) => Some("JSONRPC-SVC-001"),
        (Binding::Grpc, code) if code == tonic::Code::Unimplemented as i64 => Some("GRPC-SVC-001"),
        (Binding::HttpJson, 405 | 501) => Some("HTTP_JSON-URL-002"),
        // A proper error on a path with an ID may be about that ID.
        (Binding::HttpJson, 404) if !(own_error && path.contains('{')) => Some("HTTP_JSON-URL-001"),
        _ => None,
    }
}

/// The requirements that an answer from the right handler bears out.
pub fn routes(binding: Binding) -> &'static [&'static str] {
    match binding {
        Binding::Grpc => &["GRPC-SVC-001"],
        Binding::JsonRpc => &["JSONRPC-SVC-001"],
        Binding::HttpJson => &["HTTP_JSON-URL-001", "HTTP_JSON-URL-002"],
    }
}
