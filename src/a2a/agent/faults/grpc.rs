//! Faults of the gRPC binding (§10). Listed in `faults::ALL`.

use bytes::{BufMut, Bytes};
use futures_util::{StreamExt, stream};
use http_body_util::{BodyStream, StreamBody};
use hyper::body::Frame;
use prost::Message;
use serde_json::json;
use tonic::{Code, Status};

use super::{never_split_extensions, read_old_extensions_header};
use crate::a2a::{
    agent::{
        call::put_header,
        catalog::{Fault, all_on, fault},
        setup::Setup,
        tools::*,
        wire::{Body, grpc},
    },
    model::ErrorKind::{self, *},
};

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &all_on(GRPC, [
    fault("GRPC-SVC-001", "grpc-list-unimplemented", "ListTasks is left as the generated stub", |agent| leave_stub(agent, "/ListTasks")),
    fault("GRPC-SVC-001", "grpc-subscribe-by-old-name", "SubscribeToTask is unknown, as in the proto of 0.3", |agent| leave_stub(agent, "/SubscribeToTask")),
    fault("GRPC-SVC-002", "grpc-task-as-json", "GetTask answers with JSON in the gRPC frame", |agent| {
        reframe(agent, "/GetTask", |frame| match frame.into_data() {
            Ok(_) => Frame::data(framed(br#"{"id":"task","status":{"state":"TASK_STATE_COMPLETED"}}"#)),
            Err(trailers) => trailers,
        });
    }),
    fault("GRPC-META-001", "grpc-extensions-not-split", "a2a-extensions is not split at its commas", never_split_extensions).needs(&["required-extension"]),
    fault("GRPC-META-001", "grpc-old-extensions-key", "Extensions are read from x-a2a-extensions", read_old_extensions_header).needs(&["required-extension"]),
    fault("GRPC-ERR-001", "grpc-without-error-info", "Errors have no details", |agent| {
        agent.responses(|_, response| drop(response.headers.remove("grpc-status-details-bin")));
    }),
    fault("GRPC-ERR-001", "grpc-wrong-domain", "ErrorInfo has another domain", |agent| error_info(agent, |info| info.domain = "agent-tck.invalid".into())),
    fault("GRPC-ERR-001", "grpc-reason-in-lower-case", "The reason is in lower case", |agent| error_info(agent, |info| info.reason.make_ascii_lowercase())),
    fault("GRPC-ERR-002", "grpc-not-found-is-unknown", "TaskNotFoundError has the status UNKNOWN", |agent| recode(agent, TaskNotFound, Code::Unknown)),
    fault("GRPC-ERR-002", "grpc-not-cancelable-is-unimplemented", "TaskNotCancelableError has the status UNIMPLEMENTED", |agent| {
        recode(agent, TaskNotCancelable, Code::Unimplemented);
    }),
    fault("GRPC-ERR-003", "grpc-stream-with-empty-message", "A stream has a message with no payload, as a keep-alive", |agent| {
        agent.streams(STREAMS, |events| {
            events.flat_map(|event| stream::iter(if event.get("task").is_some() { vec![event, json!({})] } else { vec![event] })).boxed()
        });
    }),
    fault("GRPC-ERR-003", "grpc-stream-ends-cancelled", "A finished stream ends with the status CANCELLED", |agent| {
        reframe(agent, "/SendStreamingMessage", |mut frame| {
            if let Some(trailers) = frame.trailers_mut() {
                put_header(trailers, "grpc-status", &(Code::Cancelled as i32).to_string());
                put_header(trailers, "grpc-message", "the%20queue%20was%20closed");
            }
            frame
        });
    }),
]);

pub fn leave_stub(agent: &mut Setup, method: &'static str) {
    agent.intercept(move |request| {
        request
            .path
            .ends_with(method)
            .then(|| grpc::with_status(Status::unimplemented("Method not implemented!")))
    });
}

fn reframe(agent: &mut Setup, method: &'static str, change: fn(Frame<Bytes>) -> Frame<Bytes>) {
    agent.responses(move |request, response| {
        let succeeded = request.path.ends_with(method) && response.error.is_none();
        response.map_body(|body| match body {
            Body::Opaque(frames) if succeeded => {
                let frames = BodyStream::new(frames);
                Body::Opaque(axum::body::Body::new(StreamBody::new(
                    frames.map(move |frame| frame.map(change)),
                )))
            }
            other => other,
        });
    });
}

/// A message behind the five bytes that say it is uncompressed and give its length.
fn framed(message: &[u8]) -> Bytes {
    let mut frame = vec![0];
    frame.put_u32(message.len() as u32);
    frame.put(message);
    frame.into()
}

fn error_info(agent: &mut Setup, change: fn(&mut tonic_types::pb::ErrorInfo)) {
    agent.responses(move |_, response| {
        response.edit_grpc_details(|status| {
            for detail in status
                .details
                .iter_mut()
                .filter(|detail| detail.type_url.ends_with("ErrorInfo"))
            {
                let mut info =
                    tonic_types::pb::ErrorInfo::decode(&detail.value[..]).unwrap_or_default();
                change(&mut info);
                detail.value = info.encode_to_vec();
            }
        });
    });
}

fn recode(agent: &mut Setup, kind: ErrorKind, code: Code) {
    agent.on_error(kind, move |response| response.set_grpc_code(code));
}
