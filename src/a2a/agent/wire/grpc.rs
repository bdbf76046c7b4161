//! The gRPC binding (§10): tonic does the framing, and the descriptor turns bytes into JSON.
//! `wire` routes requests to it.

use bytes::{Buf, BufMut, Bytes};
use futures_util::{StreamExt, stream};
use http_body_util::Full;
use prost::Message;
use prost_reflect::{DeserializeOptions, DynamicMessage, MessageDescriptor};
use serde_json::Value;
use tonic::{
    Code, Status,
    codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder},
};
use tonic_types::{ErrorDetails, StatusExt};

use super::{Body, Operations, Request, Response, versions};
use crate::a2a::{
    agent::call::{Error, Reply},
    model::{Binding, Dialect, ERROR_DOMAIN, ErrorKind, Operation, V1_0},
};

pub async fn serve(operations: &Operations, request: Request) -> Response {
    let dialect = request.dialect;
    let method = request.path.strip_prefix(&format!("/{}/", dialect.service));
    let Some(operation) = method.and_then(|name| dialect.operation(Binding::Grpc, name)) else {
        let why = format!("no method is served at {}", request.path);
        return failure(Error::new(ErrorKind::MethodNotFound, why));
    };
    let mut framed = http::Request::new(Full::new(request.body.clone()));
    *framed.headers_mut() = request.headers.clone();

    // The error is also taken past tonic, so that the response can say what it carries.
    let (refused, refusal) = std::sync::mpsc::channel();
    let service = tower::service_fn(move |message: tonic::Request<Bytes>| {
        let answer = decode(dialect, operation, message.into_inner()).map(|params| {
            let call = request.call(Binding::Grpc, operation, request.read(operation, params));
            versions::run(operations, call, request.encoding)
        });
        let refused = refused.clone();
        async move {
            let payloads = match async { answer?.await }.await {
                Ok(Reply::One(payload)) => stream::iter([payload]).boxed(),
                Ok(Reply::Stream(events)) => events,
                Err(error) => {
                    let status = status_of(&error);
                    let _ = refused.send(error);
                    return Err(status);
                }
            };
            let output = dialect.rpc(operation).output();
            Ok(tonic::Response::new(
                payloads.map(move |payload| encode(&output, payload)),
            ))
        }
    });
    // On the wire a unary reply is a stream of one message.
    let mut server = tonic::server::Grpc::new(BytesCodec);
    let response = from_tonic(server.server_streaming(service, framed).await);
    match refusal.try_recv() {
        Ok(error) => response.carrying(error),
        Err(_) => response,
    }
}

fn decode(dialect: &Dialect, operation: Operation, bytes: Bytes) -> Result<Value, Error> {
    let input = dialect.rpc(operation).input();
    let unreadable = |why: String| {
        let why = format!("the request is not a valid {}: {why}", input.name());
        Error::new(ErrorKind::InvalidParams, why)
    };
    let message = DynamicMessage::decode(input.clone(), bytes);
    let message = message.map_err(|error| unreadable(error.to_string()))?;
    let mut params =
        serde_json::to_value(message).map_err(|error| unreadable(error.to_string()))?;
    restore_integers(&mut params);
    Ok(params)
}

/// Free-form numbers travel as doubles, and 42 should not come back as 42.0 on a JSON binding.
fn restore_integers(value: &mut Value) {
    const LARGEST_EXACT: f64 = (1u64 << 53) as f64;
    match value {
        Value::Array(list) => list.iter_mut().for_each(restore_integers),
        Value::Object(members) => members.values_mut().for_each(restore_integers),
        _ => {
            let whole = |number: &f64| number.fract() == 0.0 && number.abs() <= LARGEST_EXACT;
            if let Some(number) = value.as_f64().filter(whole) {
                *value = (number as i64).into();
            }
        }
    }
}

fn encode(output: &MessageDescriptor, payload: Value) -> Result<Bytes, Status> {
    let options = DeserializeOptions::new().deny_unknown_fields(false);
    DynamicMessage::deserialize_with_options(output.clone(), payload, &options)
        .map(|message| message.encode_to_vec().into())
        .map_err(|error| Status::internal(format!("cannot encode the reply: {error}")))
}

pub fn code_of(error: &Error) -> Code {
    error
        .kind()
        .map_or(Code::Unauthenticated, |kind| V1_0.error(kind).grpc[0])
}

fn status_of(error: &Error) -> Status {
    let mut details = ErrorDetails::new();
    if let Some(reason) = error.reason() {
        details.set_error_info(reason, ERROR_DOMAIN, []);
    }
    if let Some(field) = &error.field {
        details.add_bad_request_violation(field, &error.message);
    }
    Status::with_error_details(code_of(error), &error.message, details)
}

pub fn failure(error: Error) -> Response {
    with_status(status_of(&error)).carrying(error)
}

/// A response that consists of a status alone.
pub fn with_status(status: Status) -> Response {
    from_tonic(status.into_http())
}

fn from_tonic(response: http::Response<tonic::body::Body>) -> Response {
    let (head, body) = response.into_parts();
    Response {
        status: head.status,
        headers: head.headers,
        body: Body::Opaque(axum::body::Body::new(body)),
        error: None,
    }
}

/// Passes messages through as bytes, since their types are known only at run time.
struct BytesCodec;

impl Codec for BytesCodec {
    type Encode = Bytes;
    type Decode = Bytes;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Encoder for BytesCodec {
    type Item = Bytes;
    type Error = Status;

    fn encode(&mut self, item: Bytes, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        buffer.put(item);
        Ok(())
    }
}

impl Decoder for BytesCodec {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<Bytes>, Status> {
        Ok(Some(buffer.copy_to_bytes(buffer.remaining())))
    }
}
