//! Bad answers, each in the form of the binding that was called.

use std::{io, io::Write, sync::LazyLock, time::Duration};

use axum::body::Body;
use bytes::Bytes;
use flate2::{Compression, write::GzEncoder};
use futures_util::{Stream, StreamExt, stream};
use http_body_util::StreamBody;
use hyper::body::Frame;
use prost::encoding::{WireType, encode_key, encode_varint};

use crate::deployed::front::{Reply, Seen, reply};

const JSON: (&str, &str) = ("content-type", "application/json");
const GRPC: (&str, &str) = ("content-type", "application/grpc");
const EVENTS: (&str, &str) = ("content-type", "text/event-stream");

/// A length-delimited protobuf field.
fn field(number: u32, content: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    encode_key(number, WireType::LengthDelimited, &mut bytes);
    encode_varint(content.len() as u64, &mut bytes);
    [&bytes, content].concat()
}

fn prefix(compressed: bool, length: usize) -> Vec<u8> {
    [
        &[compressed.into()][..],
        &u32::try_from(length).unwrap().to_be_bytes(),
    ]
    .concat()
}

fn framed(message: &[u8]) -> Bytes {
    [&prefix(false, message.len()), message].concat().into()
}

/// One whole answer: this JSON, or these gRPC frames and then the status OK.
fn whole(seen: &Seen, json: Bytes, frames: Bytes) -> Reply {
    if !seen.is_grpc() {
        return reply(200, &[JSON], json);
    }
    let ok = http::HeaderMap::from_iter([("grpc-status".parse().unwrap(), 0.into())]);
    let parts = [Frame::data(frames), Frame::trailers(ok)].map(Ok::<_, io::Error>);
    reply(
        200,
        &[GRPC, ("grpc-encoding", "gzip")],
        Body::new(StreamBody::new(stream::iter(parts))),
    )
}

fn streamed(kind: (&str, &str), chunks: impl Stream<Item = Bytes> + Send + 'static) -> Reply {
    let politely = chunks.then(|chunk| async {
        tokio::task::yield_now().await;
        Ok::<_, io::Error>(chunk)
    });
    reply(200, &[kind], Body::from_stream(politely))
}

/// The start of an answer that promises 8 MiB, and its content type.
fn opening(
    seen: &Seen,
) -> (
    (&'static str, &'static str),
    impl Stream<Item = Bytes> + use<>,
) {
    let (kind, bytes) = match seen.is_grpc() {
        true => (GRPC, prefix(false, 8 << 20)),
        false => (JSON, b"{\"task\":\"".to_vec()),
    };
    (kind, stream::iter([bytes.into()]))
}

pub fn silence(_: &Seen) -> Reply {
    Reply::Never
}

pub fn drip(seen: &Seen) -> Reply {
    let (kind, start) = opening(seen);
    let drops = stream::repeat(()).then(|()| async {
        tokio::time::sleep(Duration::from_secs(1)).await;
        Bytes::from("x")
    });
    streamed(kind, start.chain(drops))
}

pub fn endless_body(seen: &Seen) -> Reply {
    let (kind, start) = opening(seen);
    streamed(
        kind,
        start.chain(stream::repeat(vec![b'x'; 64 << 10].into())),
    )
}

pub fn cut_off(seen: &Seen) -> Reply {
    let (kind, start) = opening(seen);
    let chunks = start.map(Ok).chain(stream::once(async {
        tokio::task::yield_now().await;
        Err(io::Error::other("cut off"))
    }));
    reply(200, &[kind], Body::from_stream(chunks))
}

pub fn endless_stream(seen: &Seen) -> Reply {
    let task = r#"{"task":{"id":"t","contextId":"c","status":{"state":"TASK_STATE_WORKING"}}}"#;
    let (kind, event) = match seen.binding() {
        Some("grpc") => {
            let task = [field(1, b"t"), field(2, b"c"), field(3, &[8, 2])].concat();
            (GRPC, framed(&field(1, &task)))
        }
        Some("jsonrpc") => {
            let id =
                &serde_json::from_slice::<serde_json::Value>(&seen.body).unwrap_or_default()["id"];
            (
                EVENTS,
                format!("data: {{\"jsonrpc\":\"2.0\",\"id\":{id},\"result\":{task}}}\n\n").into(),
            )
        }
        _ => (EVENTS, format!("data: {task}\n\n").into()),
    };
    streamed(kind, stream::repeat(event.repeat(100).into()))
}

pub fn bomb(seen: &Seen) -> Reply {
    static MEBIBYTE: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
        encoder.write_all(&vec![b' '; 1 << 20]).unwrap();
        encoder.finish().unwrap()
    });
    // Members of a gzip file may simply follow one another: this is a gibibyte.
    let gzip = MEBIBYTE.repeat(1024);
    if seen.is_grpc() {
        return whole(
            seen,
            Bytes::new(),
            [prefix(true, gzip.len()), gzip].concat().into(),
        );
    }
    reply(200, &[JSON, ("content-encoding", "gzip")], gzip)
}

pub fn tiny_values(seen: &Seen) -> Reply {
    static JSON: LazyLock<Bytes> = LazyLock::new(|| format!("[{}0]", "{},".repeat(150_000)).into());
    // A task with that many empty artifacts.
    static FRAMES: LazyLock<Bytes> =
        LazyLock::new(|| framed(&field(1, &field(4, b"").repeat(150_000))));
    whole(seen, JSON.clone(), FRAMES.clone())
}

pub fn nesting(seen: &Seen) -> Reply {
    static FRAMES: LazyLock<Bytes> = LazyLock::new(|| {
        // A task whose metadata holds a list, which holds a list, and so on.
        let value = (0..5000).fold(Vec::new(), |inner, _| field(6, &field(1, &inner)));
        let metadata = field(1, &[field(1, b"key"), field(2, &value)].concat());
        framed(&field(1, &field(6, &metadata)))
    });
    whole(seen, "[".repeat(100_000).into(), FRAMES.clone())
}

pub fn bad_text(seen: &Seen) -> Reply {
    let json = Bytes::from_static(b"{\"task\":{\"id\":\"\xFF\xFE\"}}");
    whole(seen, json, framed(&field(1, &field(1, b"\xFF\xFE"))))
}

pub fn html(_: &Seen) -> Reply {
    reply(
        200,
        &[("content-type", "text/html")],
        "<!doctype html><h1>Please sign in</h1>",
    )
}

pub fn redirect_loop(seen: &Seen) -> Reply {
    reply(307, &[("location", seen.path())], "")
}
