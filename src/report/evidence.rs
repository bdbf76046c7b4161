//! Cuts an exchange to a bounded size, for the JSON report and the trial page.

use std::borrow::Cow;

use serde::{Serialize, Serializer};

use super::json::seconds;
use crate::engine::{Exchange, Failure, HeaderBlock, Wire, cut, place::Place};

/// Bytes kept of each body, and of a stream's events together, when they show no failure.
const FOR_CONTEXT: usize = 16 * 1024;
/// What an event costs besides its data, so that a flood of empty ones is bounded too.
const EVENT_OVERHEAD: usize = 32;

/// An exchange as a report has it.
pub struct Shown<'a> {
    pub original: &'a Exchange,
    kept: Cow<'a, Exchange>,
    limit: usize,
}

impl<'a> Shown<'a> {
    pub fn as_context(exchange: &'a Exchange) -> Self {
        Self {
            original: exchange,
            kept: Cow::Borrowed(exchange),
            limit: FOR_CONTEXT,
        }
    }

    /// The exchange of a failure, whole or cut around its place.
    pub fn as_proof(failure: &'a Failure, place: Option<&Place>) -> Option<Self> {
        let original = failure.exchange.as_deref()?;
        Some(Self {
            original,
            kept: cut::around(original, place),
            limit: usize::MAX,
        })
    }

    pub fn is_cut_around_a_place(&self) -> bool {
        matches!(self.kept, Cow::Owned(_))
    }

    pub fn has_whole_request(&self) -> bool {
        self.original.request.body.len() <= self.limit
    }
}

impl Serialize for Shown<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut evidence = Evidence::of(&self.kept, self.limit);
        evidence.omitted_bytes += cut::size(self.original).saturating_sub(cut::size(&self.kept));
        evidence.serialize(serializer)
    }
}

#[derive(Serialize)]
struct Evidence<'a> {
    wire: &'static str,
    label: &'a str,
    request: Request<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    response: Option<Response<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    events: Vec<Event<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'a str>,
    duration_seconds: f64,
    /// Bytes of bodies and events that the report leaves out.
    #[serde(skip_serializing_if = "is_default")]
    omitted_bytes: usize,
}

#[derive(Serialize)]
struct Request<'a> {
    method: &'a str,
    url: &'a str,
    headers: &'a HeaderBlock,
    body: &'a str,
}

#[derive(Serialize)]
struct Response<'a> {
    status: u16,
    headers: &'a HeaderBlock,
    body: &'a str,
}

#[derive(Serialize)]
struct Event<'a> {
    at_seconds: f64,
    data: &'a str,
    #[serde(skip_serializing_if = "is_default")]
    outgoing: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl<'a> Evidence<'a> {
    fn of(exchange: &'a Exchange, limit: usize) -> Self {
        let mut omitted_bytes = 0;
        let mut keep = |text: &'a str, room: usize| {
            let end = text.floor_char_boundary(room);
            omitted_bytes += text.len() - end;
            &text[..end]
        };
        let request = Request {
            method: &exchange.request.method,
            url: &exchange.request.url,
            headers: &exchange.request.headers,
            body: keep(&exchange.request.body, limit),
        };
        let response = exchange.response.as_ref().map(|response| Response {
            status: response.status,
            headers: &response.headers,
            body: keep(&response.body, limit),
        });
        let (mut events, mut room) = (Vec::new(), limit);
        for event in &exchange.events {
            let data = keep(&event.data, room);
            if room > 0 {
                events.push(Event {
                    at_seconds: seconds(event.at),
                    data,
                    outgoing: event.outgoing,
                });
            }
            room = room.saturating_sub(event.data.len() + EVENT_OVERHEAD);
        }
        Self {
            wire: match exchange.wire {
                Wire::Http => "http",
                Wire::Grpc => "grpc",
                Wire::Inbound => "inbound",
                Wire::Socket => "socket",
            },
            label: &exchange.label,
            request,
            response,
            events,
            note: exchange.note.as_deref(),
            duration_seconds: seconds(exchange.duration),
            omitted_bytes,
        }
    }
}
