//! The status that ends a gRPC call. The gRPC binding reads it as an error or as success.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use percent_encoding::percent_decode_str;
use prost::Message;
use serde_json::{Value, json};
use tonic::Code;

use crate::{
    a2a::{
        binding::{AgentError, bare_errors, http::kind_by_reason, open::Progress, protobuf},
        model::Binding,
    },
    engine::text::excerpt,
    net::{HttpResponse, NetError},
};

const DETAILS: &str = "grpc-status-details-bin";
const KEPT_MESSAGE: usize = 2048;
/// How gRPC libraries word the refusal of an oversized message, under the code of a rate limit.
const ABOUT_SIZE: [&str; 4] = ["larger than", "too large", "maximum size", "exceeds max"];

/// None if the call succeeded. The response has been read to its end.
pub fn read(
    response: &mut HttpResponse,
    is_grpc: bool,
    progress: &Progress,
) -> Result<Option<AgentError>, NetError> {
    let flaw = |at: &str, expected: &str, got: String| {
        progress.answer(|answer| answer.flaw(at, expected, got))
    };
    let stated = response.header("grpc-status");
    if !is_grpc && response.status == 200 && stated.is_none_or(|code| code == "0") {
        flaw(
            "content-type",
            super::MEDIA_TYPE,
            format!("{:?}", response.media_type()),
        );
        return Ok(None);
    }
    let code = match stated.map(|text| (text, text.parse::<i64>())) {
        Some((_, Ok(0))) => return Ok(None),
        Some((_, Ok(code))) => code,
        Some((text, Err(_))) => {
            flaw(
                "grpc-status",
                "a number",
                format!("{:?}", excerpt(text, 50)),
            );
            Code::Unknown as i64
        }
        None if is_grpc => {
            flaw("grpc-status", "a status in the trailers", "none".into());
            return Ok(None);
        }
        None => return Ok(Some(from_http(response.status))),
    };
    let message = percent_decode_str(response.header("grpc-message").unwrap_or_default());
    let message = excerpt(&message.decode_utf8_lossy(), KEPT_MESSAGE);
    let details = details(response)?.unwrap_or_else(|cause| {
        flaw(
            DETAILS,
            "a google.rpc.Status, in protobuf and base64",
            cause,
        );
        Vec::new()
    });
    if !details.is_empty() {
        // The trailer is unreadable as it stands, so evidence also has it decoded.
        let decoded = json!({"code": code, "message": message, "details": details});
        progress.recorder.body(decoded.to_string().as_bytes());
    }
    let mut error = AgentError {
        kind: kind_by_reason(progress.dialect, &details),
        code: Some(code),
        message,
        details,
    };
    let guess = bare_errors::kind_of(progress.dialect, Binding::Grpc, &error, &Value::Null);
    error.kind = error.kind.or(guess);
    Ok(Some(error))
}

fn details(response: &mut HttpResponse) -> Result<Result<Vec<Value>, String>, NetError> {
    let encoded = response
        .header(DETAILS)
        .unwrap_or_default()
        .trim_end_matches('=');
    let status = BASE64_STANDARD_NO_PAD
        .decode(encoded)
        .map_err(|error| error.to_string())
        .and_then(|bytes| tonic_types::Status::decode(&*bytes).map_err(|error| error.to_string()));
    let packed = match status {
        Ok(status) => status.details,
        Err(cause) => return Ok(Err(cause)),
    };
    let unpacked = packed
        .iter()
        .map(|any| protobuf::detail(&any.type_url, &any.value, response.allowance()));
    unpacked.collect()
}

/// What gRPC clients make of an answer from something that speaks only HTTP, such as a gateway.
fn from_http(status: u16) -> AgentError {
    let code = match status {
        400 => Code::Internal,
        401 => Code::Unauthenticated,
        403 => Code::PermissionDenied,
        404 => Code::Unimplemented,
        502..=504 => Code::Unavailable,
        _ => Code::Unknown,
    };
    AgentError {
        code: Some(code as i64),
        message: format!("HTTP {status}, with no gRPC status"),
        ..AgentError::default()
    }
}

pub fn is_rate_limit(error: &AgentError) -> bool {
    let message = error.message.to_lowercase();
    let exhausted = error.code == Some(Code::ResourceExhausted as i64)
        && !ABOUT_SIZE.iter().any(|words| message.contains(words));
    let come_back = error.code == Some(Code::Unavailable as i64) && retry_delay(error).is_some();
    error.kind.is_none() && (exhausted || come_back)
}

/// The pause that the server asks for, in any of the three ways in use.
pub fn pause(error: &AgentError, response: &HttpResponse) -> Option<Duration> {
    let number = |name| response.header(name)?.trim().parse::<f64>().ok();
    let seconds = retry_delay(error)
        .or_else(|| Some(number("grpc-retry-pushback-ms")? / 1000.0))
        .or_else(|| number("retry-after"))?;
    Duration::try_from_secs_f64(seconds).ok()
}

/// The seconds in a `google.rpc.RetryInfo`.
fn retry_delay(error: &AgentError) -> Option<f64> {
    let seconds = |detail: &Value| {
        detail["retryDelay"]
            .as_str()?
            .strip_suffix('s')?
            .parse()
            .ok()
    };
    error.details.iter().find_map(seconds)
}
