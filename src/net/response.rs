//! Reads `client`'s answer within the limits, as one body or as events, and records it on the way.

use std::{io::Write, mem, time::Duration};

use bytes::Bytes;
use flate2::write::{MultiGzDecoder, ZlibDecoder};
use http::HeaderMap;
use http_body_util::BodyExt;
use tokio::time::{Instant, timeout_at};

use super::{
    BodyBuffer, NetError, NetErrorKind, Recorder, dial,
    limits::{self, Allowance},
    sse::{Frame, Parser},
    transport::Body,
};
use crate::engine::{Exchange, Headers, header, text::excerpt};

/// Compressed input is expanded this much at a time, which bounds what a bomb makes of it.
const INFLATE_STEP: usize = 128;

/// What is kept of a body that did not end: more than evidence or the log shows.
const AS_EVIDENCE: usize = 72 * 1024;

/// When the whole answer is due, and how long that gave it.
#[derive(Clone, Copy)]
pub struct Deadline {
    pub at: Instant,
    pub span: Duration,
}

/// The media type of a content type: in lower case, and without its parameters.
pub fn media_type(content_type: &str) -> String {
    let before_parameters = content_type.split(';').next().unwrap_or_default();
    before_parameters.trim().to_ascii_lowercase()
}

pub struct HttpResponse {
    pub status: u16,
    /// Names are in lower case. Trailers join them once the body has ended.
    pub headers: Headers,
    body: Body,
    inflater: Option<Inflater>,
    /// Read from the wire, and not yet decompressed.
    compressed: Bytes,
    /// Looked at by `peek`, and not yet handed out.
    peeked: Option<Bytes>,
    received: usize,
    deadline: Option<Deadline>,
    allowance: Allowance,
    recorder: Recorder,
    /// The OAuth token that the request carried.
    pub(super) token: Option<String>,
}

enum Inflater {
    Gzip(Box<MultiGzDecoder<Vec<u8>>>),
    Deflate(ZlibDecoder<Vec<u8>>),
    Unknown(String),
}

impl Inflater {
    fn named(encoding: &str) -> Option<Self> {
        match encoding.trim().to_ascii_lowercase().as_str() {
            "gzip" | "x-gzip" => Some(Self::Gzip(Box::new(MultiGzDecoder::new(Vec::new())))),
            "deflate" => Some(Self::Deflate(ZlibDecoder::new(Vec::new()))),
            "br" | "zstd" | "compress" => Some(Self::Unknown(encoding.to_owned())),
            // Other clients, too, pass over a value that names no compression.
            _ => None,
        }
    }

    fn expand(&mut self, input: &[u8]) -> Result<Bytes, NetError> {
        let pour = |sink: &mut dyn Write| {
            sink.write_all(input)
                .and_then(|()| sink.flush())
                .map_err(|error| {
                    NetError::broken(format!("the compressed body is corrupt: {error}"))
                })
        };
        let output = match self {
            Self::Gzip(decoder) => pour(decoder).map(|()| decoder.get_mut())?,
            Self::Deflate(decoder) => pour(decoder).map(|()| decoder.get_mut())?,
            Self::Unknown(name) => {
                return Err(NetError::limit(format!(
                    "the body has Content-Encoding {name}, which the kit did not ask for and cannot read"
                )));
            }
        };
        Ok(mem::take(output).into())
    }
}

pub fn header_list(headers: &HeaderMap) -> Headers {
    let text = |value: &http::HeaderValue| String::from_utf8_lossy(value.as_bytes()).into_owned();
    headers
        .iter()
        .map(|(name, value)| (name.to_string(), text(value)))
        .collect()
}

impl HttpResponse {
    pub(super) fn new(
        response: http::Response<Body>,
        deadline: Option<Deadline>,
        allowance: Allowance,
        recorder: &Recorder,
    ) -> Self {
        let (status, headers) = (response.status().as_u16(), header_list(response.headers()));
        recorder.head(status, &headers);
        Self {
            status,
            inflater: header(&headers, "content-encoding").and_then(Inflater::named),
            headers,
            body: response.into_body(),
            compressed: Bytes::new(),
            peeked: None,
            received: 0,
            deadline,
            allowance,
            recorder: recorder.clone(),
            token: None,
        }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        header(&self.headers, name)
    }

    /// The content type in lower case, without parameters. Empty if there is none.
    pub fn media_type(&self) -> String {
        let whole = self.header("content-type").unwrap_or_default();
        excerpt(&media_type(whole), 100)
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// What has been sent and received so far.
    pub fn exchange(&self) -> Exchange {
        self.recorder.exchange()
    }

    /// For charging what is parsed from this answer.
    pub fn allowance(&mut self) -> &mut Allowance {
        &mut self.allowance
    }

    /// The whole body, which is due within the request's timeout.
    pub async fn body(&mut self) -> Result<Vec<u8>, NetError> {
        let mut buffer = BodyBuffer::default();
        let outcome = loop {
            match self.chunk().await {
                Ok(Some(chunk)) => buffer.push(&chunk),
                ended => break ended,
            }
        };
        let body = buffer.join(if outcome.is_ok() {
            usize::MAX
        } else {
            AS_EVIDENCE
        });
        self.recorder.body(&body);
        outcome.map(|_| body)
    }

    /// The body as server-sent events, all of them due within the timeout if the request has one.
    pub fn events(self) -> Events {
        Events {
            response: self,
            parser: Parser::default(),
            count: 0,
            ended: false,
        }
    }

    /// The first bytes of the body, which stay to be read.
    pub async fn peek(&mut self) -> Result<&[u8], NetError> {
        self.peeked = self.chunk().await?;
        Ok(self.peeked.as_deref().unwrap_or_default())
    }

    /// The next bytes of the body, which the caller records. Cancel-safe.
    pub async fn chunk(&mut self) -> Result<Option<Bytes>, NetError> {
        if let Some(peeked) = self.peeked.take() {
            return Ok(Some(peeked));
        }
        let outcome = self.read().await;
        outcome.inspect_err(|error| self.recorder.note(&error.message))
    }

    async fn read(&mut self) -> Result<Option<Bytes>, NetError> {
        loop {
            // A peer that never pauses must not keep this thread, or outrun its deadline.
            tokio::task::coop::consume_budget().await;
            let chunk = match &mut self.inflater {
                Some(inflater) if !self.compressed.is_empty() => {
                    let step = self.compressed.len().min(INFLATE_STEP);
                    inflater.expand(&self.compressed.split_to(step))?
                }
                _ => match self.receive().await? {
                    Some(data) if self.inflater.is_some() => {
                        self.compressed = data;
                        continue;
                    }
                    Some(data) => data,
                    None => return Ok(None),
                },
            };
            self.allowance.add_bytes(chunk.len()).map_err(|mut error| {
                if self.inflater.is_some() {
                    error.message.insert_str(0, "once decompressed, ");
                }
                error
            })?;
            if !chunk.is_empty() {
                return Ok(Some(chunk));
            }
        }
    }

    async fn receive(&mut self) -> Result<Option<Bytes>, NetError> {
        let frame = match self.deadline {
            None => self.body.frame().await,
            Some(deadline) => timeout_at(deadline.at, self.body.frame())
                .await
                .map_err(|_| {
                    let message = format!(
                        "timed out: the answer began but was not complete within {:?}; \
                     if the agent is just slow, raise --timeout",
                        deadline.span
                    );
                    NetError::new(NetErrorKind::Timeout, message)
                })?,
        };
        let frame = frame.transpose().map_err(|error| {
            let cause = dial::root_cause(&*error);
            NetError::broken(format!(
                "the connection broke in the middle of the answer: {cause}"
            ))
        })?;
        let Some(frame) = frame else { return Ok(None) };
        if let Some(trailers) = frame.trailers_ref().map(header_list) {
            self.recorder.headers(&trailers);
            self.headers.extend(trailers);
        }
        let data = frame.into_data().unwrap_or_default();
        self.received += data.len();
        if self.received > limits::ANSWER_BYTES {
            return Err(limits::too_large());
        }
        Ok(Some(data))
    }
}

pub struct Events {
    pub response: HttpResponse,
    parser: Parser,
    count: usize,
    ended: bool,
}

impl Events {
    /// None once the stream has closed. Cancel-safe.
    pub async fn next(&mut self) -> Result<Option<Frame>, NetError> {
        loop {
            tokio::task::coop::consume_budget().await;
            if let Some(frame) = self.parser.pop() {
                return self.admit(frame).map(Some);
            }
            if self.ended {
                return Ok(None);
            }
            match self.response.chunk().await? {
                Some(chunk) => self.parser.push(&chunk),
                None => {
                    self.parser.end();
                    self.ended = true;
                }
            }
        }
    }

    fn admit(&mut self, frame: Frame) -> Result<Frame, NetError> {
        self.count += 1;
        if self.count > limits::STREAM_EVENTS {
            let error = limits::too_many_events();
            self.response.recorder.note(&error.message);
            return Err(error);
        }
        if let Frame::Event(event) = &frame {
            self.response.recorder.event(&event.data);
        }
        Ok(frame)
    }
}
