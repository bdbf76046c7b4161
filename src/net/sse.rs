//! Parses server-sent events for `response`, as the HTML standard defines them. What a browser
//! would silently drop or repair is reported as a flaw.

use std::{borrow::Cow, collections::VecDeque, mem};

use crate::engine::text::excerpt;

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Event {
    /// The `event` field.
    pub name: Option<String>,
    /// The `id` field, if this event had one.
    pub id: Option<String>,
    /// The `data` lines, joined by newlines.
    pub data: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// The event that follows has replacement characters in place of the bad bytes.
    NotUtf8,
    /// A line of JSON or markup with no field name before it, which clients ignore.
    StrayLine(String),
    /// The stream ended before the blank line of the event that follows, so clients drop it.
    Unterminated,
}

impl Flaw {
    /// What the standard asks for, and what came.
    pub fn expected_and_got(&self) -> (&'static str, String) {
        match self {
            Self::NotUtf8 => ("UTF-8 text", "bytes that are not valid UTF-8".into()),
            Self::StrayLine(line) => (
                "a line of a server-sent event, such as `data: {...}`",
                format!("a line with no field name: {line}"),
            ),
            Self::Unterminated => (
                "a blank line after each event",
                "the stream ended without one, so clients discard the last event".into(),
            ),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Frame {
    Event(Event),
    Flaw(Flaw),
}

/// Takes bytes in pieces of any size, and gives the same frames however they were split.
#[derive(Debug, Default)]
pub struct Parser {
    buffer: Vec<u8>,
    /// Where the next line starts in the buffer.
    line_start: usize,
    /// How far the buffer is known to hold no line end.
    searched: usize,
    after_carriage_return: bool,
    past_first_line: bool,
    ended: bool,
    event: Event,
    has_data: bool,
    ready: VecDeque<Frame>,
}

impl Parser {
    pub fn push(&mut self, bytes: &[u8]) {
        self.buffer.drain(..self.line_start);
        self.searched -= mem::take(&mut self.line_start);
        self.buffer.extend_from_slice(bytes);
    }

    /// No more bytes will come.
    pub fn end(&mut self) {
        self.ended = true;
    }

    /// The next frame, or None until more is pushed.
    pub fn pop(&mut self) -> Option<Frame> {
        while self.ready.is_empty() && self.read_line() {}
        if self.ready.is_empty() && self.ended && self.has_data {
            self.ready.push_back(Frame::Flaw(Flaw::Unterminated));
            self.dispatch();
        }
        self.ready.pop_front()
    }

    fn read_line(&mut self) -> bool {
        if self.after_carriage_return && self.line_start < self.buffer.len() {
            self.after_carriage_return = false;
            self.line_start += usize::from(self.buffer[self.line_start] == b'\n');
            self.searched = self.line_start;
        }
        let (end, next) = match memchr::memchr2(b'\n', b'\r', &self.buffer[self.searched..]) {
            Some(at) => (self.searched + at, self.searched + at + 1),
            None if self.ended && self.line_start < self.buffer.len() => {
                (self.buffer.len(), self.buffer.len())
            }
            None => {
                self.searched = self.buffer.len();
                return false;
            }
        };
        let buffer = mem::take(&mut self.buffer);
        self.after_carriage_return = buffer.get(end) == Some(&b'\r');
        self.interpret(&buffer[self.line_start..end]);
        (self.buffer, self.line_start, self.searched) = (buffer, next, next);
        true
    }

    fn interpret(&mut self, mut line: &[u8]) {
        if !mem::replace(&mut self.past_first_line, true) {
            line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line);
        }
        if line.is_empty() {
            return self.dispatch();
        }
        let line = String::from_utf8_lossy(line);
        if matches!(line, Cow::Owned(_)) {
            self.ready.push_back(Frame::Flaw(Flaw::NotUtf8));
        }
        let (field, value) = line.split_once(':').unwrap_or((&line, ""));
        let value = value.strip_prefix(' ').unwrap_or(value);
        match field {
            "data" => {
                if mem::replace(&mut self.has_data, true) {
                    self.event.data.push('\n');
                }
                self.event.data.push_str(value);
            }
            "event" => self.event.name = Some(value.to_owned()).filter(|name| !name.is_empty()),
            "id" if !value.contains('\0') => self.event.id = Some(value.to_owned()),
            _ if field.trim_start().starts_with(['{', '[', '"', '<']) => {
                let stray = Flaw::StrayLine(excerpt(&line, 120));
                self.ready.push_back(Frame::Flaw(stray));
            }
            // Comments, `retry` and fields of the future.
            _ => {}
        }
    }

    fn dispatch(&mut self) {
        let event = mem::take(&mut self.event);
        if mem::take(&mut self.has_data) {
            self.ready.push_back(Frame::Event(event));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

    use super::*;

    fn frames<'a>(pieces: impl IntoIterator<Item = &'a [u8]>) -> Vec<Frame> {
        let (mut parser, mut frames) = (Parser::default(), Vec::new());
        for piece in pieces {
            parser.push(piece);
            frames.extend(std::iter::from_fn(|| parser.pop()));
        }
        parser.end();
        frames.extend(std::iter::from_fn(|| parser.pop()));
        frames
    }

    fn data(text: &str) -> Frame {
        Frame::Event(Event {
            data: text.into(),
            ..Event::default()
        })
    }

    #[test]
    fn reads_every_legal_form() {
        let stream = "\u{feff}data:a\r\r: hi\nretry: 5\n\ndata:  b\r\ndata\r\ndata: c\r\n\r\n\
                      event: x\nid: 7\nfuture: 1\ndata: d\n\nevent: alone\n\ndata: e\n\n: bye";
        let named = Frame::Event(Event {
            name: Some("x".into()),
            id: Some("7".into()),
            data: "d".into(),
        });
        assert_eq!(
            frames([stream.as_bytes()]),
            [data("a"), data(" b\n\nc"), named, data("e")]
        );
    }

    #[test]
    fn an_event_ended_by_a_carriage_return_does_not_wait_for_a_line_feed() {
        let mut parser = Parser::default();
        parser.push(b"data: a\r\r");
        assert_eq!(parser.pop(), Some(data("a")));
    }

    #[test]
    fn reports_what_a_lenient_parser_hides() {
        for cut in ["data: a", "data: a\n", "data: a\r\n"] {
            let expected = [Frame::Flaw(Flaw::Unterminated), data("a")];
            assert_eq!(frames([cut.as_bytes()]), expected);
        }
        assert_eq!(
            frames([&b"data: \xFF\n\n"[..]]),
            [Frame::Flaw(Flaw::NotUtf8), data("\u{fffd}")]
        );
        assert_eq!(
            frames([&b"{\"a\":1}\n\n"[..]]),
            [Frame::Flaw(Flaw::StrayLine("{\"a\":1}".into()))]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn what_was_written_is_read(
            events in vec(vec("[^\r\n]{0,12}", 1..4), 0..6),
            line_end in select(vec!["\n", "\r", "\r\n"]),
            noise in select(vec![":", ": ping", "retry: 1", "other"]),
            size in 1..40_usize,
        ) {
            let mut stream = String::new();
            for lines in &events {
                for line in lines {
                    stream += &format!("{noise}{line_end}data: {line}{line_end}");
                }
                stream += line_end;
            }
            let expected: Vec<_> = events.iter().map(|lines| data(&lines.join("\n"))).collect();
            prop_assert_eq!(frames(stream.as_bytes().chunks(size)), expected);
        }

        #[test]
        fn any_bytes_give_the_same_frames_however_they_are_split(
            words in vec(select(vec![
                &b"data"[..], b"event", b"id", b":", b" ", b"\n", b"\r", b"\r\n", b"{", b"\0",
                b"\xFF", b"\xC3", b"\xA9", BYTE_ORDER_MARK,
            ]), 0..60),
            size in 1..9_usize,
        ) {
            let stream = words.concat();
            prop_assert_eq!(frames(stream.chunks(size)), frames([&stream[..]]));
        }
    }
}
