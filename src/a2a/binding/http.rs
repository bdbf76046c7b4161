//! What JSON-RPC and HTTP+JSON share: an answer is one JSON body, or a stream of JSON events. Both
//! bindings read their answers through it.

use std::borrow::Cow;

use serde_json::Value;
use url::Url;

use super::{
    AgentError, Client, ForeignEvent,
    open::{Decoded, Progress, place},
};
use crate::{
    a2a::model::{Dialect, ErrorKind, view::letters},
    engine::text::excerpt,
    net::{
        HttpRequest, HttpResponse, NetError, json,
        limits::Allowance,
        sse::{Event, Frame},
    },
};

pub const JSON: &str = "application/json";
/// Events that servers send to keep a connection open. A client hears only those it asks for.
const HEARTBEATS: [&str; 4] = ["ping", "heartbeat", "keepalive", "keep-alive"];
/// An event with one of these members is meant as A2A, whatever its name and however misshapen.
const A2A_MEMBERS: [&str; 9] = [
    "jsonrpc",
    "result",
    "error",
    "task",
    "message",
    "statusupdate",
    "artifactupdate",
    "taskid",
    "contextid",
];
const SSE_OPENINGS: [&[u8]; 5] = [b"data:", b"event:", b"id:", b"retry:", b":"];
const KEPT_MESSAGE: usize = 2048;
const QUOTED: usize = 200;

/// One JSON body or event.
pub struct Document {
    pub dialect: &'static Dialect,
    pub json: Value,
    pub status: u16,
    /// Its place in the stream, if it was an event.
    pub event: Option<usize>,
    /// It came as an event named `error`.
    pub named_error: bool,
}

impl Document {
    pub fn succeeded(&self) -> bool {
        (200..300).contains(&self.status)
    }
}

/// How a binding reads answers.
#[derive(Clone, Copy)]
pub struct Decoder {
    pub interpret: fn(Document, &mut Decoded),
    /// An empty body with a 2xx status is an empty message, and an HTTP status is an error code.
    pub rest: bool,
    /// Payloads are whole documents.
    pub raw: bool,
}

impl Decoder {
    fn take(self, mut document: Document, answer: &mut Decoded) {
        let id = (!self.rest).then_some("/id");
        for pointer in id.into_iter().chain(["/error/code"]) {
            if let Some(number) = document.json.pointer_mut(pointer) {
                as_integer_if_whole(number);
            }
        }
        if !self.raw {
            return (self.interpret)(document, answer);
        }
        let (whole, before) = (document.json.clone(), answer.payloads.len());
        (self.interpret)(document, answer);
        answer.payloads.truncate(before);
        answer.payloads.push(whole);
    }
}

/// Sends the request and reads all of the answer. Gives the HTTP status.
pub async fn exchange(
    client: &Client,
    request: HttpRequest,
    decoder: Decoder,
    progress: &Progress,
) -> Result<u16, NetError> {
    let mut response = client
        .net
        .send_recorded(request, &progress.recorder)
        .await?;
    let status = response.status;
    if is_stream(&mut response).await? {
        read_events(response, decoder, progress).await?;
    } else {
        read_body(response, decoder, progress).await?;
    }
    if !(200..300).contains(&status) {
        let said = progress
            .recorder
            .exchange()
            .response
            .unwrap_or_default()
            .body;
        progress.answer(|answer| {
            let has_result = !decoder.raw && !answer.payloads.is_empty();
            if answer.error.is_none() && !has_result {
                answer.error = Some(AgentError {
                    code: decoder.rest.then_some(status.into()),
                    message: format!("HTTP {status} {}", excerpt(said.trim(), QUOTED))
                        .trim()
                        .into(),
                    ..AgentError::default()
                });
            }
        });
    }
    Ok(status)
}

/// A stream under the wrong content type is still read as one, so that it fails only for that.
async fn is_stream(response: &mut HttpResponse) -> Result<bool, NetError> {
    let labelled = response.media_type() == "text/event-stream";
    if labelled && response.is_success() {
        return Ok(true);
    }
    let opening = response.peek().await?;
    Ok(SSE_OPENINGS.iter().any(|field| opening.starts_with(field)))
}

async fn read_body(
    mut response: HttpResponse,
    decoder: Decoder,
    progress: &Progress,
) -> Result<(), NetError> {
    let body = response.body().await?;
    let (status, succeeded) = (response.status, response.is_success());
    if body.is_empty() && succeeded && decoder.rest {
        if !decoder.raw {
            progress.answer(|answer| answer.payloads.push(Value::Object(Default::default())));
        }
        return Ok(());
    }
    // A raw request may be a notification or a HEAD, to which no answer is due.
    if body.is_empty() && decoder.raw {
        return Ok(());
    }
    let text = String::from_utf8_lossy(&body);
    let bare = text.strip_prefix('\u{feff}').unwrap_or(&text);
    let parsed = parse(bare, response.allowance())?;
    progress.answer(|answer| {
        // Gateways and frameworks refuse requests in plain text and HTML, and may.
        if parsed.is_err() && !succeeded {
            return;
        }
        if let (Cow::Owned(_), Err(error)) = (&text, str::from_utf8(&body)) {
            let got = format!(
                "bytes that are not valid UTF-8, from offset {}",
                error.valid_up_to()
            );
            answer.flaw("body", "JSON in UTF-8", got);
        }
        if bare.len() < text.len() {
            answer.flaw(
                "body",
                "JSON with no byte order mark (RFC 8259 §8.1)",
                "one at its start",
            );
        }
        match parsed {
            Ok(json) => decoder.take(
                Document {
                    dialect: progress.dialect,
                    json,
                    status,
                    event: None,
                    named_error: false,
                },
                answer,
            ),
            Err(got) => answer.flaw("body", "JSON", got),
        }
    });
    Ok(())
}

async fn read_events(
    response: HttpResponse,
    decoder: Decoder,
    progress: &Progress,
) -> Result<(), NetError> {
    progress.answer(|answer| answer.streamed = true);
    let status = response.status;
    let mut events = response.events();
    let mut index = 0;
    while let Some(frame) = events.next().await? {
        let event = Some(index);
        match frame {
            Frame::Flaw(flaw) => {
                let (expected, got) = flaw.expected_and_got();
                progress.answer(|answer| answer.flaw(place(event), expected, got));
            }
            Frame::Event(heard) if is_heartbeat(&heard) => progress.recorder.pass_over_event(),
            Frame::Event(Event { name, data, .. }) => {
                let parsed = parse(&data, events.response.allowance())?;
                if let Some(name) = name.as_deref()
                    && !matches!(name, "" | "message" | "error")
                    && !is_meant_as_a2a(&data, parsed.as_ref().ok())
                {
                    progress.answer(|answer| {
                        answer.foreign_event.get_or_insert_with(|| ForeignEvent {
                            name: excerpt(name, QUOTED),
                            data: excerpt(&data, QUOTED),
                        });
                    });
                    progress.recorder.pass_over_event();
                    continue;
                }
                index += 1;
                let named_error = name.as_deref() == Some("error");
                progress.answer(|answer| match parsed {
                    Ok(json) => decoder.take(
                        Document {
                            dialect: progress.dialect,
                            json,
                            status,
                            event,
                            named_error,
                        },
                        answer,
                    ),
                    Err(got) => answer.flaw(place(event), "JSON", got),
                });
            }
        }
    }
    Ok(())
}

fn is_heartbeat(event: &Event) -> bool {
    event.data.trim().is_empty()
        || event
            .name
            .as_deref()
            .is_some_and(|name| HEARTBEATS.contains(&name))
}

fn is_meant_as_a2a(data: &str, json: Option<&Value>) -> bool {
    match json {
        Some(Value::Object(members)) => members
            .keys()
            .any(|key| A2A_MEMBERS.contains(&letters(key).as_str())),
        Some(_) => false,
        // An object that is cut short or badly written is a lost event.
        None => data.trim_start().starts_with('{'),
    }
}

/// JSON has one kind of number, so 5.0 is 5.
pub fn as_integer_if_whole(number: &mut Value) {
    let fits = |float: &f64| float.fract() == 0.0 && float.abs() < i64::MAX as f64;
    if let Some(whole) = number
        .as_f64()
        .filter(|float| number.is_f64() && fits(float))
    {
        *number = (whole as i64).into();
    }
}

/// The inner error says what came in place of JSON.
fn parse(text: &str, allowance: &mut Allowance) -> Result<Result<Value, String>, NetError> {
    Ok(
        json::parse(text, allowance)?.map_err(|error| match text.trim() {
            "" => "nothing".to_owned(),
            page if page.starts_with('<') => format!("HTML or XML: {}", excerpt(page, QUOTED)),
            other => format!(
                "text that is not JSON ({error}): {}",
                excerpt(other, QUOTED)
            ),
        }),
    )
}

/// The parts of an error that both bindings have, from an object however badly formed.
pub fn agent_error(dialect: &Dialect, error: &Value, details_key: &str) -> AgentError {
    let details = match &error[details_key] {
        Value::Array(items) => items.clone(),
        lone @ Value::Object(_) => vec![lone.clone()],
        _ => Vec::new(),
    };
    let message = match error["message"].as_str().or(error.as_str()) {
        Some(text) => excerpt(text, KEPT_MESSAGE),
        None => String::new(),
    };
    AgentError {
        kind: kind_by_reason(dialect, &details),
        code: error["code"].as_i64(),
        message,
        details,
    }
}

/// Lenient about `@type` and `domain`, so that a fault in one of them fails only its own rule.
pub fn kind_by_reason(dialect: &Dialect, details: &[Value]) -> Option<ErrorKind> {
    details
        .iter()
        .find_map(|detail| dialect.error_with_reason(detail["reason"].as_str()?))
}

/// A path, with any query, below an interface's URL. The URL's own query stays.
pub fn below(base: &Url, path_and_query: &str) -> Url {
    let (path, query) = path_and_query
        .split_once('?')
        .unwrap_or((path_and_query, ""));
    let mut url = base.clone();
    if !path.is_empty() {
        let (prefix, path) = (
            base.path().trim_end_matches('/'),
            path.trim_start_matches('/'),
        );
        url.set_path(&format!("{prefix}/{path}"));
    }
    match base.query() {
        _ if query.is_empty() => {}
        Some(own) => url.set_query(Some(&format!("{own}&{query}"))),
        None => url.set_query(Some(query)),
    }
    url
}
