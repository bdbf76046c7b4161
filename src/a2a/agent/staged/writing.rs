//! The parts of a canned answer that no binding would write by itself: a gateway's page, an error
//! after events, and awkward ways to write a stream. Used by `record`.

use std::{io, time::Duration};

use bytes::Bytes;
use futures_util::{
    StreamExt,
    stream::{self, BoxStream},
};
use http::StatusCode;
use http_body_util::BodyExt;

use super::{Canned, Writes};
use crate::a2a::{
    agent::{
        call::Error,
        json::set,
        wire::{Body, JSON, Request, Response, Target, grpc, jsonrpc, rest},
    },
    model::Binding,
};

/// Lets what has been written leave before the next write.
const PAUSE: Duration = Duration::from_millis(2);

pub fn finish(response: &mut Response, canned: &Canned, request: &Request) {
    if let Some(status) = canned.status.and_then(|it| StatusCode::from_u16(it).ok()) {
        *response = Response::empty(status);
        response.body = Body::Opaque(canned.body.clone().into());
    }
    if let Some(mut envelope) = canned.envelope.clone() {
        set(&mut envelope, "/id", request.json()["id"].take());
        *response = Response::json(StatusCode::OK, JSON, envelope);
    }
    if let Some(content_type) = &canned.content_type {
        response.set_header("content-type", content_type);
    }
    if let Some(error) = canned.refusal().filter(|_| !canned.payloads.is_empty()) {
        response.map_body(|body| ending_in(body, error, request));
    }
}

/// What the recorded answer does not show.
pub fn remark(canned: &Canned) -> Option<String> {
    match (&canned.error, canned.writes) {
        (Some(error), _) if !canned.payloads.is_empty() => {
            Some(format!("the agent ended the stream with {error}"))
        }
        (_, Writes::BreaksOff) => Some("the agent then broke the connection".into()),
        (_, Writes::Split) => Some("the agent paused inside characters and line ends".into()),
        _ => None,
    }
}

fn ending_in(body: Body, error: Error, request: &Request) -> Body {
    let refusal = match request.target {
        Target::Binding(Binding::Grpc) => grpc::failure(error),
        Target::Binding(Binding::JsonRpc) => jsonrpc::failure(request.json()["id"].take(), error),
        _ => rest::failure(error),
    };
    match (body, refusal.body) {
        (Body::Events(events), Body::Json(last)) => {
            Body::Events(events.chain(stream::iter([last])).boxed())
        }
        (Body::Opaque(frames), _) => {
            let mut status = refusal.headers;
            status.remove("content-type");
            Body::Opaque(axum::body::Body::new(frames.map_frame(move |mut frame| {
                if let Some(trailers) = frame.trailers_mut() {
                    trailers.clone_from(&status);
                }
                frame
            })))
        }
        (other, _) => other,
    }
}

pub fn text(frames: BoxStream<'static, String>, writes: Writes) -> Body {
    let pieces: BoxStream<'static, io::Result<Bytes>> = match writes {
        Writes::EachEvent => return Body::Text(frames),
        Writes::AllAtOnce => return Body::Text(stream::once(frames.collect()).boxed()),
        Writes::Split => frames.flat_map(|it| stream::iter(split(&it))).boxed(),
        Writes::BreaksOff => {
            let end = stream::iter([Err(io::Error::other("broken off on purpose"))]);
            frames.map(|it| Ok(it.into())).chain(end).boxed()
        }
    };
    let paced = pieces.then(|piece| async {
        tokio::time::sleep(PAUSE).await;
        piece
    });
    Body::Opaque(axum::body::Body::from_stream(paced))
}

fn split(frame: &str) -> Vec<io::Result<Bytes>> {
    const FIRST_OF_SEVERAL: u8 = 0xC0;
    let is_cut = |byte: &u8| *byte >= FIRST_OF_SEVERAL || *byte == b'\r';
    let pieces = frame.as_bytes().split_inclusive(is_cut);
    pieces.map(|it| Ok(Bytes::copy_from_slice(it))).collect()
}
