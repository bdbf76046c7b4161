//! Holds what arrived in one step, and what the client reported, to the step's `expect`. No I/O.
//! Used by `trial`.

use std::sync::Arc;

use prost_reflect::MessageDescriptor;
use serde_json::Value;

use super::{
    compare::{Direction, canonical},
    contract::{Report, kinds, name_of},
    scenario::{Choice, Step, WantedError},
    watch::{Judged, version_of},
};
use crate::{
    a2a::{
        agent::staged::{Arrival, Target, Writes},
        model::{
            COMMON, Operation, version_number,
            view::{brief, clip, text},
        },
    },
    engine::{Exchange, Failure, Halt},
};

/// Begins the place of a failure that is in the driver's line, and not on the wire.
pub const REPORTED: &str = "the client's ";

/// A request that came during a step.
pub struct Received {
    pub arrival: Arrival,
    pub exchange: Arc<Exchange>,
    /// For an attempt at a call: the interface's place in the card, and its entry.
    pub interface: Option<(usize, Value)>,
    /// If that interface is of 1.0.
    pub judged: Option<Judged>,
}

pub struct Seen<'a> {
    pub step: &'a Step,
    /// The payloads of the agent's answer.
    pub sent: Vec<Value>,
    pub received: Vec<Received>,
    pub report: Report,
    /// The driver's two lines.
    pub lines: Arc<Exchange>,
}

impl Seen<'_> {
    /// The place of the interface that the client used first.
    pub fn chosen(&self) -> Option<usize> {
        let mut used = self.received.iter().filter_map(|it| it.interface.as_ref());
        used.next().map(|(place, _)| *place)
    }

    /// `earlier` is the interface that the client chose in the step before.
    pub fn check(&self, earlier: Option<usize>) -> Result<(), Halt> {
        let expect = &self.step.expect;
        if let Some(choice) = expect.interface {
            return self.interface(choice, earlier);
        }
        match self.step.op() {
            Some(operation) if expect.no_call => self.no_call(operation)?,
            Some(operation) => self.request(operation)?,
            None => self.card_request()?,
        }
        match expect.error {
            Some(WantedError::Same) => self.error(WantedError::Same),
            Some(WantedError::Any) => {
                self.error(WantedError::Any)?;
                self.events_before_error()
            }
            None if expect.reads => self.reading(),
            None => Ok(()),
        }
    }

    fn call_of(&self, operation: Operation) -> Option<(&Received, &Value)> {
        self.received.iter().find_map(|received| {
            let mut calls = received.judged.as_ref()?.calls.iter();
            Some((received, &calls.find(|(it, _)| *it == operation)?.1))
        })
    }

    fn card_fetch(&self) -> Option<&Received> {
        let mut all = self.received.iter();
        all.rfind(|it| it.arrival.request.target == Target::Card)
    }

    /// The exchange in which the agent gave the step's answer.
    pub fn answered(&self) -> Option<&Arc<Exchange>> {
        let received = match self.step.op() {
            Some(operation) => self.call_of(operation).map(|(received, _)| received),
            None => self.card_fetch(),
        };
        received.map(|it| &it.exchange)
    }

    /// Adds evidence to a failure in the driver's line: the agent's answer, and then that line.
    pub fn beside_answer(&self, failure: Failure) -> Halt {
        let Some(answered) = self.answered() else {
            return failure.shown_by(&self.lines).into();
        };
        let mut both = Exchange::clone(answered);
        both.events.extend(self.lines.events.last().cloned());
        let remark = "the last event is the driver's line, which says what the client made of this";
        let earlier = both.note.map(|note| note + "; ");
        both.note = Some(earlier.unwrap_or_default() + remark);
        failure.shown_by(&Arc::new(both)).into()
    }

    pub fn misreported(&self, at: &str, expected: String, got: String) -> Halt {
        self.beside_answer(Failure::new(format!("{REPORTED}{at}"), expected, got))
    }

    fn missing_call(&self) -> Halt {
        let expected = format!("a call of {}", name_of(self.step.op()));
        let others = self.received.iter().flat_map(|it| &it.arrival.calls);
        let got = match others.map(|(operation, _)| operation.name()).next() {
            Some(other) => format!("one of {other}"),
            None => format!("none, and the client gave {}", self.report.in_words()),
        };
        let evidence = self.received.last().map_or(&self.lines, |it| &it.exchange);
        let failure = Failure::new("the call", expected, got);
        failure.shown_by(evidence).into()
    }

    fn interface(&self, choice: Choice, earlier: Option<usize>) -> Result<(), Halt> {
        let mut used = self.received.iter();
        let used = used.find_map(|received| Some((received, received.interface.as_ref()?)));
        let (received, (place, entry)) = used.ok_or_else(|| self.missing_call())?;
        let (binding, declared) = (
            text(entry, "protocolBinding"),
            text(entry, "protocolVersion"),
        );
        let got = format!("supportedInterfaces[{place}], which is {binding} {declared}");
        let fail = |expected: String, got: String| {
            let failure = Failure::new("the chosen interface", expected, got);
            Err(failure.shown_by(&received.exchange).into())
        };
        let (wanted, why) = match (choice, earlier) {
            (Choice::First, _) => (0, "the first that it can use"),
            (Choice::Second, _) => (1, "the first that it can use"),
            (Choice::AsBefore, Some(earlier)) => (earlier, "as without the patch number"),
            (Choice::AsBefore | Choice::Any, _) => return Ok(()),
            (Choice::InItsVersion, _) => {
                // No version at all means 0.3 (§3.6.2), and a watcher sees to it on 1.0.
                let named = version_of(&received.arrival.request).map(|(version, _)| version);
                let named = named.unwrap_or_else(|| "0.3".into());
                if received.judged.is_some() || version_number(&named) == version_number(declared) {
                    return Ok(());
                }
                let expected = "one of a version that the client speaks".to_owned();
                return fail(
                    expected,
                    format!("{got}, called with A2A-Version {}", clip(&named)),
                );
            }
        };
        if *place == wanted {
            return Ok(());
        }
        fail(format!("supportedInterfaces[{wanted}], {why}"), got)
    }

    fn no_call(&self, operation: Operation) -> Result<(), Halt> {
        let Some((received, _)) = self.call_of(operation) else {
            return Ok(());
        };
        let failure = Failure::new("the call", "none", operation.name());
        Err(failure.shown_by(&received.exchange).into())
    }

    fn card_request(&self) -> Result<(), Halt> {
        if !self.step.expect.conditional {
            return Ok(());
        }
        let Some(Received { exchange, .. }) = self.card_fetch() else {
            return Err(Halt::NotTestable(
                "the client did not ask for the card again".into(),
            ));
        };
        let has = |name| exchange.request.headers.get(name).is_some();
        if has("if-none-match") || has("if-modified-since") {
            return Ok(());
        }
        let failure = Failure::new("header If-None-Match", "the card's ETag", "no such header");
        Err(failure.shown_by(exchange).into())
    }

    fn request(&self, operation: Operation) -> Result<(), Halt> {
        let expect = &self.step.expect;
        let Some((received, params)) = self.call_of(operation) else {
            let is_replaced = operation == Operation::SendStreamingMessage
                && self.call_of(Operation::SendMessage).is_some();
            return Err(match is_replaced && !expect.streams {
                true => Halt::NotApplicable("the client sends a plain message for a stream".into()),
                false => self.missing_call(),
            });
        };
        let fail = |at: &str, expected: String, got: String| {
            Err(Failure::new(at, expected, got)
                .shown_by(&received.exchange)
                .into())
        };
        for (name, wanted) in &expect.headers {
            let lines = received.exchange.request.headers.iter();
            let lines = lines.filter(|(key, _)| key.eq_ignore_ascii_case(name));
            let got = Vec::from_iter(lines.map(|(_, value)| value)).join(",");
            let has = |item: &String| got.split(',').any(|it| is_same_item(it.trim(), item));
            if !wanted.iter().all(has) {
                let got = if got.is_empty() {
                    "no such header".into()
                } else {
                    clip(&got)
                };
                return fail(&format!("header {name}"), wanted.join(","), got);
            }
        }
        for pointer in &expect.absent {
            if let Some(value) = params
                .pointer(pointer)
                .filter(|it| !it.is_null() && *it != "")
            {
                let at = pointer[1..].replace('/', ".");
                return fail(&at, "none, since the caller gave none".into(), brief(value));
            }
        }
        if !expect.sends {
            return Ok(());
        }
        let input = COMMON.rpc(operation).input();
        let mut given = canonical(&input, &self.step.params).map_err(Halt::KitError)?;
        // Whoever creates a message gives it its ID (§4.1.4), and that may be the client.
        if let Some(Value::Object(message)) = given.get_mut("message") {
            message.shift_remove("messageId");
        }
        let params = canonical(&input, params).map_err(|why| {
            Halt::NotTestable(format!("the request is no {}: {why}", input.name()))
        })?;
        match Direction::Request.difference(&given, &params, "") {
            Some(it) => fail(
                &it.at,
                format!("{}, as the caller gave", it.given),
                it.passed_on,
            ),
            None => Ok(()),
        }
    }

    fn error(&self, wanted: WantedError) -> Result<(), Halt> {
        let sent = self.step.answer.error_kind();
        let sent = sent.filter(|_| wanted == WantedError::Same);
        let sent = sent.map(|kind| (COMMON.error(kind).jsonrpc, kind.name()));
        let words = &self.step.expect.mentions;
        let expected = match (&self.report, sent) {
            (Report::Error { code, .. }, Some((own, _))) if *code == Some(own) => return Ok(()),
            (_, Some((code, name))) => format!("the error {code} ({name})"),
            (Report::Error { message, .. }, None) => {
                let mut said = message.split(|it: char| !it.is_alphanumeric());
                let is_wanted = |word: &str| words.iter().any(|it| it.eq_ignore_ascii_case(word));
                if words.is_empty() || said.any(is_wanted) {
                    return Ok(());
                }
                format!("an error that says one of: {}", words.join(", "))
            }
            _ => "an error".to_owned(),
        };
        Err(self.misreported("outcome", expected, self.report.in_words()))
    }

    fn events_before_error(&self) -> Result<(), Halt> {
        let Report::Error {
            events: Some(events),
            ..
        } = &self.report
        else {
            return Ok(());
        };
        if !self.step.op().is_some_and(Operation::streams) || self.answered().is_none() {
            return Ok(());
        }
        let mut sent = &self.sent[..];
        // What was still unread may be lost with the connection.
        if self.step.answer.writes == Writes::BreaksOff {
            sent = &sent[..events.len().min(sent.len())];
        }
        if kinds(events) != kinds(sent) || events.len() != sent.len() {
            let [sent, got] = [sent, &events[..]].map(|it| match it {
                [] => "no event".to_owned(),
                _ => kinds(it),
            });
            let expected = format!("{sent} before the error, as the agent sent");
            return Err(self.misreported("events", expected, got));
        }
        self.same_content(sent, events)
    }

    fn output(&self) -> MessageDescriptor {
        let op = self.step.op();
        op.map_or_else(|| COMMON.message("AgentCard"), |it| COMMON.rpc(it).output())
    }

    fn reading(&self) -> Result<(), Halt> {
        let (op, output) = (self.step.op(), self.output());
        let streams = op.is_some_and(Operation::streams);
        let mut sent = &self.sent[..];
        let wrong_outcome = |expected: String| {
            let expected = format!("{expected}, as the agent sent");
            Err(self.misreported("outcome", expected, self.report.in_words()))
        };
        let reported = match &self.report {
            Report::Value(_) if op == Some(Operation::DeletePushConfig) => return Ok(()),
            Report::Value(value) if !streams => std::slice::from_ref(value),
            Report::Stream(events) if streams => {
                if self.step.expect.last_is_optional && events.len() + 1 == sent.len() {
                    sent = &sent[..events.len()];
                }
                if kinds(events) != kinds(sent) || events.len() != sent.len() {
                    return wrong_outcome(format!("a stream of {}", kinds(sent)));
                }
                events
            }
            _ if streams => return wrong_outcome(format!("a stream of {}", kinds(sent))),
            _ => return wrong_outcome(format!("the {}", output.name())),
        };
        self.same_content(sent, reported)
    }

    fn same_content(&self, sent: &[Value], reported: &[Value]) -> Result<(), Halt> {
        let (output, streams) = (
            self.output(),
            self.step.op().is_some_and(Operation::streams),
        );
        for (index, (sent, reported)) in sent.iter().zip(reported).enumerate() {
            let at = if streams {
                format!("events[{index}]")
            } else {
                "result".to_owned()
            };
            let sent = canonical(&output, sent).map_err(Halt::KitError)?;
            let reported = canonical(&output, reported).map_err(|why| {
                let expected = format!("the {} in ProtoJSON", output.name());
                self.misreported(&at, expected, clip(&why))
            })?;
            if let Some(it) = Direction::Answer.difference(&sent, &reported, &at) {
                let expected = format!("{}, as the agent sent", it.given);
                return Err(self.misreported(&it.at, expected, it.passed_on));
            }
        }
        Ok(())
    }
}

/// An authentication scheme, which a space follows, may be in any letter case.
fn is_same_item(got: &str, wanted: &str) -> bool {
    match (got.split_once(' '), wanted.split_once(' ')) {
        (Some(got), Some(wanted)) => {
            got.0.eq_ignore_ascii_case(wanted.0) && got.1.trim() == wanted.1
        }
        _ => got == wanted,
    }
}
