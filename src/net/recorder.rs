//! Records an exchange for `client`: a bounded copy as evidence, and all of it to the log.

use std::{
    io::Write,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use tokio::time::Instant;

use super::Redactor;
use crate::engine::{
    Event, Exchange, HeaderBlock, Headers, Request, Response, Wire, lock, text::excerpt,
};

/// Thousands of exchanges are kept until the reports are written, so each must stay small.
const KEPT_BODY: usize = 8 * 1024;
const KEPT_EVENTS: usize = 16 * 1024;
const KEPT_HEADERS: usize = 8 * 1024;
/// A replay command needs the whole request, and few are large.
const KEPT_REQUEST: usize = 64 * 1024;
/// What a kept event or header costs beside its text.
const OVERHEAD: usize = 48;
const LOGGED_BODY: usize = 64 * 1024;

/// Numbers the exchanges in the log, where those in flight together are interleaved.
static SEQUENCE: AtomicUsize = AtomicUsize::new(1);

/// Takes out of an answer what must reach neither the evidence nor the log.
pub trait Screen: Send + Sync {
    /// What to record in place of this body or event, if not itself.
    fn body(&self, status: u16, body: &[u8]) -> Option<String>;
    /// The same for the value of a header.
    fn header(&self, name: &str, value: &str) -> Option<String>;
}

/// Clones write to the same exchange, so a caller can hang up and still have what came so far.
#[derive(Clone)]
pub struct Recorder {
    recording: Arc<Mutex<Recording>>,
    /// Present under `--verbose-log`.
    log: Option<Redactor>,
    holds_uncut: bool,
    screen: Option<Arc<dyn Screen>>,
}

#[derive(Clone)]
pub struct Recording {
    exchange: Exchange,
    /// Zero until its first line is logged.
    number: usize,
    sent: Instant,
    held: bool,
    events_seen: usize,
    event_bytes: usize,
    header_bytes: usize,
    cuts: Vec<String>,
    /// For [`Recorder::uncut`]: the body if it was cut, and every event.
    whole_body: Option<Arc<str>>,
    whole_events: Vec<(Duration, Arc<str>)>,
}

impl Recording {
    fn new(exchange: Exchange) -> Self {
        Self {
            exchange,
            number: 0,
            sent: Instant::now(),
            held: false,
            events_seen: 0,
            event_bytes: 0,
            header_bytes: 0,
            cuts: Vec::new(),
            whole_body: None,
            whole_events: Vec::new(),
        }
    }

    fn cut(&mut self, remark: String) {
        if !self.cuts.contains(&remark) {
            self.cuts.push(remark);
        }
    }

    fn keep(&mut self, what: &str, text: &str, most: usize) -> String {
        if text.len() > most {
            self.cut(format!("{what} is cut here at {} KiB", most / 1024));
        }
        excerpt(text, most)
    }
}

impl Recorder {
    pub(super) fn new(log: Option<Redactor>) -> Self {
        let recording = Arc::new(Mutex::new(Recording::new(Exchange::default())));
        Self {
            recording,
            log,
            holds_uncut: false,
            screen: None,
        }
    }

    /// Also holds the whole answer while it lives, for [`Recorder::uncut`].
    pub fn holding_uncut(self) -> Self {
        Self {
            holds_uncut: true,
            ..self
        }
    }

    pub fn screened_by(self, screen: Arc<dyn Screen>) -> Self {
        Self {
            screen: Some(screen),
            ..self
        }
    }

    fn screened(&self, body: &[u8]) -> Option<String> {
        self.screen
            .as_ref()?
            .body(self.status().unwrap_or_default(), body)
    }

    /// Says what is about to be sent, in case it never is.
    pub fn intend(&self, wire: Wire, label: &str, request: &Request) {
        let mut recording = Recording::new(Exchange {
            wire,
            label: label.to_owned(),
            ..Exchange::default()
        });
        recording.exchange.request = Request {
            method: request.method.clone(),
            url: request.url.clone(),
            headers: request.headers.clone(),
            body: recording.keep("the request", &request.body, KEPT_REQUEST),
        };
        *lock(&self.recording) = recording;
    }

    /// A new attempt replaces the one before.
    pub(super) fn request(&self, wire: Wire, label: &str, request: &Request) {
        self.intend(wire, label, request);
        self.log('>', || {
            let head = format!("{} {}  ({label})\n", request.method, request.url);
            head + &header_lines(&request.headers) + &excerpt(&request.body, LOGGED_BODY)
        });
    }

    pub(super) fn head(&self, status: u16, headers: &Headers) {
        self.log('<', || status.to_string());
        self.write(|recording| {
            recording.exchange.response = Some(Response {
                status,
                ..Response::default()
            });
        });
        self.headers(headers);
    }

    /// Adds headers or trailers.
    pub(super) fn headers(&self, headers: &Headers) {
        let screened = |(name, value): &(String, String)| {
            let stand_in = self.screen.as_ref().and_then(|it| it.header(name, value));
            (name.clone(), stand_in.unwrap_or_else(|| value.clone()))
        };
        let headers: HeaderBlock = headers.iter().map(screened).collect();
        self.log('<', || header_lines(&headers));
        self.write(|recording| {
            for (name, value) in headers.iter() {
                // Checks read these, so a crowd of other headers must not push them out.
                let needed = matches!(name, "content-type" | "grpc-status");
                if recording.header_bytes > KEPT_HEADERS * if needed { 2 } else { 1 } {
                    recording.cut("some headers are left out here".into());
                    continue;
                }
                let value = recording.keep("a header", value, KEPT_HEADERS / 2);
                recording.header_bytes += name.len() + value.len() + OVERHEAD;
                if let Some(response) = &mut recording.exchange.response {
                    response.headers.push(&excerpt(name, 256), &value);
                }
            }
        });
    }

    pub fn body(&self, body: &[u8]) {
        let screened = self.screened(body);
        let body = screened.as_ref().map_or(body, String::as_bytes);
        // One character more than is kept shows that there was more.
        let text = |most: usize| String::from_utf8_lossy(&body[..body.len().min(most + 4)]);
        self.log('<', || excerpt(&text(LOGGED_BODY), LOGGED_BODY));
        self.write(|recording| {
            let kept = recording.keep("the body", &text(KEPT_BODY), KEPT_BODY);
            if let Some(response) = &mut recording.exchange.response {
                response.body = kept;
            }
            let is_held = self.holds_uncut && body.len() > KEPT_BODY;
            recording.whole_body = is_held.then(|| String::from_utf8_lossy(body).into());
        });
    }

    pub fn event(&self, data: &str) {
        let screened = self.screened(data.as_bytes());
        let data = screened.as_deref().unwrap_or(data);
        self.log('<', || format!("event {}", excerpt(data, LOGGED_BODY)));
        self.write(|recording| {
            recording.events_seen += 1;
            let at = recording.sent.elapsed();
            if self.holds_uncut {
                recording.whole_events.push((at, data.into()));
            }
            if recording.event_bytes < KEPT_EVENTS {
                let data = recording.keep("an event", data, KEPT_EVENTS / 4);
                recording.event_bytes += data.len() + OVERHEAD;
                recording.exchange.events.push(Event {
                    at,
                    data,
                    outgoing: false,
                });
            }
        });
    }

    /// Says that the last event is none of the protocol's.
    pub fn pass_over_event(&self) {
        self.write(|recording| {
            let last = recording.events_seen.checked_sub(1);
            recording.exchange.passed_over.extend(last);
        });
    }

    /// A stream lasts until its close, which may come long after its last event.
    pub fn closed(&self) {
        self.write(|_| ());
    }

    /// Says why the exchange is not whole. The first reason stands.
    pub fn note(&self, reason: &str) {
        if lock(&self.recording).exchange.note.is_none() {
            self.log('!', || reason.to_owned());
            self.write(|recording| recording.exchange.note = Some(reason.to_owned()));
        }
    }

    /// The request waits its turn under a rate limit, until the next attempt begins.
    pub(super) fn hold(&self) {
        lock(&self.recording).held = true;
    }

    /// When the latest attempt began. None while it is held back, which is not the peer's time.
    pub fn sent_at(&self) -> Option<Instant> {
        let recording = lock(&self.recording);
        (!recording.held).then_some(recording.sent)
    }

    /// The HTTP status, once the answer has begun.
    pub fn status(&self) -> Option<u16> {
        Some(lock(&self.recording).exchange.response.as_ref()?.status)
    }

    /// A copy to [`Recorder::rewind`] to, if a later attempt proves to be the worse one.
    pub fn snapshot(&self) -> Recording {
        lock(&self.recording).clone()
    }

    pub fn rewind(&self, recording: Recording) {
        *lock(&self.recording) = recording;
    }

    pub fn exchange(&self) -> Exchange {
        let mut recording = self.snapshot();
        let (kept, seen) = (recording.exchange.events.len(), recording.events_seen);
        if kept < seen {
            recording.cut(format!("the first {kept} of {seen} events are kept here"));
        }
        let remarks: Vec<_> = recording
            .exchange
            .note
            .take()
            .into_iter()
            .chain(recording.cuts)
            .collect();
        recording.exchange.note = (!remarks.is_empty()).then(|| remarks.join("; "));
        recording.exchange.sent = Some(recording.sent.into_std());
        recording.exchange
    }

    /// The exchange with all of its body and events. None if [`Recorder::exchange`] has them.
    pub fn uncut(&self) -> Option<Exchange> {
        let recording = lock(&self.recording);
        let (whole, kept) = (&recording.whole_events, &recording.exchange.events);
        let has_all_events = whole.len() <= kept.len()
            && (whole.iter().zip(kept)).all(|((_, data), kept)| **data == *kept.data);
        if recording.whole_body.is_none() && has_all_events {
            return None;
        }
        let mut exchange = recording.exchange.clone();
        if let (Some(response), Some(body)) = (&mut exchange.response, &recording.whole_body) {
            response.body = body.to_string();
        }
        exchange.events = Vec::from_iter(whole.iter().map(|(at, data)| Event {
            at: *at,
            data: data.to_string(),
            outgoing: false,
        }));
        exchange.sent = Some(recording.sent.into_std());
        Some(exchange)
    }

    fn write(&self, change: impl FnOnce(&mut Recording)) {
        let mut recording = lock(&self.recording);
        change(&mut recording);
        recording.exchange.duration = recording.sent.elapsed();
    }

    pub(super) fn log(&self, direction: char, text: impl FnOnce() -> String) {
        let Some(redactor) = &self.log else { return };
        let number = {
            let mut recording = lock(&self.recording);
            if recording.number == 0 {
                recording.number = SEQUENCE.fetch_add(1, Ordering::Relaxed);
            }
            recording.number
        };
        let mut lines = String::new();
        for line in redactor.text(&text()).lines() {
            lines += &format!("#{number} {direction} {}\n", inert(line));
        }
        // A closed log is no reason to end the run.
        std::io::stderr().write_all(lines.as_bytes()).ok();
    }
}

fn header_lines(headers: &HeaderBlock) -> String {
    let line = |(name, value)| format!("{name}: {value}\n");
    headers.iter().map(line).collect()
}

/// Spells out the characters that would steer a terminal or reorder its text.
fn inert(line: &str) -> String {
    let mut shown = String::with_capacity(line.len());
    for character in line.chars() {
        let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if character.is_control() || reorders {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evidence_is_bounded_and_says_where_it_was_cut() {
        let recorder = Recorder::new(None);
        recorder.head(200, &Headers::new());
        recorder.body("é".repeat(KEPT_BODY).as_bytes());
        (0..1000).for_each(|_| recorder.event(&"x".repeat(976)));
        let exchange = recorder.exchange();
        let body = exchange.response.unwrap().body;
        assert_eq!(body, "é".repeat(KEPT_BODY / 2) + "…");
        assert_eq!(
            exchange.note.unwrap(),
            "the body is cut here at 8 KiB; the first 16 of 1000 events are kept here"
        );
    }

    #[test]
    fn the_log_cannot_steer_a_terminal() {
        assert_eq!(inert("é\x1b[2J\r\u{202e}"), "é\\u{1b}[2J\\r\\u{202e}");
    }
}
