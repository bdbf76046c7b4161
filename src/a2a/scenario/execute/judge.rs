//! Holds the answer to a call to what its step expects. Used by `call` and `webhook`.

use serde_json::{Value, json};
use tonic::Code;

use super::{Executor, call::Answered, shown_by};
use crate::{
    a2a::{
        binding::{AgentError, Ending, Record},
        fixtures,
        model::{Binding, ErrorKind, view},
        scenario::{
            assertion::Assertion,
            model::{AnswerPattern, CallStep, ErrorExpectation, Expectation, Request, Step},
            path::Place,
            template::Template,
        },
        session::{Intent, Wanted},
    },
    engine::{Failure, Halt, HeaderBlock},
};

impl Executor<'_> {
    /// Judges an answer, and keeps what later steps may use of it.
    pub(super) fn conclude(
        &mut self,
        step: &Step,
        call: &CallStep,
        answer: Answered<'_>,
    ) -> Result<(), Halt> {
        let record = &*answer.record;
        let payloads = &record.payloads[..answer
            .cut_at
            .unwrap_or(usize::MAX)
            .min(record.payloads.len())];
        let error = record.error.as_ref().map(error_json);
        let first = payloads.first().or(error.as_ref());
        let at = if call.streams() && !payloads.is_empty() {
            "events[0]"
        } else {
            ""
        };
        let reply = Place::new(at, first);

        self.remember(step, call, record, payloads);
        self.capture(step, &reply, false)?;
        if let Some(excuse) = self.excuse(call, record)? {
            return Err(excuse.clone());
        }
        if let (true, Request::Operation(request)) = (call.needs_task, &call.request) {
            fixtures::task_in(
                self.session,
                record,
                request.intent.unwrap_or(Intent::COMPLETE),
            )?;
        }
        if let Some(answer) = self.accepted(call, record)? {
            let kinds = answer.errors.as_deref().unwrap_or_default();
            self.session.note_refusal(record, Wanted::one_of(kinds));
            return Ok(());
        }
        let judged = match self.judge(call, &answer, &reply, payloads) {
            failed @ Err(Halt::Fail(_)) => failed,
            other => self.capture(step, &reply, true).and(other),
        };
        let judged = judged
            .and_then(|()| self.check_claims(&step.claims))
            .map_err(|halt| shown_by(halt, Some(&record.exchange)));
        if call.setup {
            return self.session.set_up(record, judged);
        }
        let Err(Halt::Fail(mut failure)) = judged else {
            return judged;
        };
        for answer in call.expectation.other_legal_answers() {
            failure.expected += &format!(", or {}", self.describe(answer)?);
        }
        Err(Halt::Fail(failure))
    }

    fn describe(&self, answer: &AnswerPattern) -> Result<String, Halt> {
        let names = |kinds: &[ErrorKind]| {
            let names: Vec<_> = kinds.iter().map(|kind| kind.name()).collect();
            names.join(" or ")
        };
        Ok(match (&answer.body, answer.errors.as_deref()) {
            (Some(body), _) => format!("a reply with {}", body.describe(&self.values)?),
            (_, Some(kinds @ [_, ..])) => names(kinds),
            _ if answer.client_error => "an error that blames the request".to_owned(),
            _ if answer.except.is_empty() => "an error".to_owned(),
            _ => format!("an error other than {}", names(&answer.except)),
        })
    }

    /// Stores what every call tells of itself.
    pub(super) fn remember(
        &mut self,
        step: &Step,
        call: &CallStep,
        record: &Record,
        payloads: &[Value],
    ) {
        self.remember_events(step, payloads);
        let error = record.error.as_ref().map(error_json).unwrap_or_default();
        let mut set = |name: &str, value| self.values.set(format!("{}.{name}", step.id), Ok(value));
        if !call.streams() {
            set("response", payloads.first().unwrap_or(&error).clone());
        }
        set("request", record.params.clone());
        set("error", error["error"].clone());
        set("closed", matches!(record.ending, Ending::Closed).into());
        self.evidence
            .insert(step.id.clone(), record.exchange.clone());
    }

    /// A call that fails with no answer, such as one that is always dropped, counts as an error in
    /// the conditions of its control.
    pub(super) fn remember_if_unanswered(&mut self, step: &Step, failure: &Failure) {
        let name = |name: &str| format!("{}.{name}", step.id);
        if self.values.get(&name("error")).is_ok() {
            return;
        }
        self.remember_events(step, &[]);
        let error = json!({ "message": failure.got });
        self.values.set(name("error"), Ok(error));
        self.values.set(name("closed"), Ok(false.into()));
        let why = || format!("step `{}` got no answer", step.id);
        let captures = step.captures.iter().map(|(capture, _)| capture.as_str());
        for unknown in captures.chain(["request"]) {
            self.values.set(name(unknown), Err(why()));
        }
    }

    /// The part of that which a stream tells while it is open.
    pub(super) fn remember_events(&mut self, step: &Step, events: &[Value]) {
        let first = events.first().unwrap_or(&Value::Null);
        let content = view::payload(first).map_or(first, |(_, content)| content);
        for (name, value) in [
            ("response", events.into()),
            ("state", view::last_state(events).unwrap_or_default().into()),
            ("taskId", view::event_task_id(first).into()),
            ("contextId", view::text(content, "contextId").into()),
        ] {
            self.values.set(format!("{}.{name}", step.id), Ok(value));
        }
    }

    fn judge(
        &self,
        call: &CallStep,
        answer: &Answered<'_>,
        reply: &Place<'_>,
        events: &[Value],
    ) -> Result<(), Halt> {
        let (expectation, record) = (&call.expectation, &*answer.record);
        if let (Some(untimely), None) = (&answer.untimely, &record.error) {
            return Err(untimely.clone().into());
        }
        let status = http_status(record);
        match &expectation.error {
            Some(wanted) => self.judge_error(wanted, record)?,
            None if allows_error(call, record, status)
                || (answer.cut_at == Some(0) && record.error.is_none()) => {}
            None => drop(self.session.expect_ok(record)?),
        }
        if let Some(wanted) = &expectation.status {
            // An operation may succeed with any 2xx, and ACTS writes success as 200.
            let succeeded = !matches!(call.request, Request::Raw(_))
                && status.is_some_and(|code| code / 100 == 2);
            if !(succeeded && wanted.holds(&Place::new("", Some(&json!(200))), &self.values)?) {
                wanted.check(
                    &Place::new("HTTP status", status.map(Value::from).as_ref()),
                    &self.values,
                )?;
            }
        }
        if record.binding != Binding::Grpc {
            let response = record.exchange.response.as_ref();
            self.judge_headers(
                &expectation.headers,
                response.map_or(&HeaderBlock::default(), |it| &it.headers),
            )?;
        }
        if let Some(body) = &expectation.body {
            body.check(reply, &self.values)?;
        }
        for rules in &answer.rules {
            rules
                .events
                .check("events", events, &self.values)
                .map_err(|(_, halt)| halt)?;
        }
        judge_duration(expectation, record)
    }

    fn judge_error(&self, wanted: &ErrorExpectation, record: &Record) -> Result<(), Halt> {
        self.session.expect_error(record, &wanted.kinds)?;
        if wanted.client_error && record.is_system_error() {
            let code = record
                .dialect
                .codes(ErrorKind::InvalidParams, record.binding)[0];
            let expected = format!(
                "a validation error, such as {}",
                record.binding.show_code(code)
            );
            return Err(Failure::new("error", expected, record.describe()).into());
        }
        let error = record.error.as_ref().map(error_json).unwrap_or_default();
        if let Some(message) = &wanted.message {
            message.check(
                &Place::new("error.message", error.pointer("/error/message")),
                &self.values,
            )?;
        }
        let Some(details) = &wanted.details else {
            return Ok(());
        };
        // ACTS leaves open whether this speaks of the list, of a detail, or of its metadata.
        let list = Place::new("error.details", error.pointer("/error/details"));
        let inside = list.elements().flat_map(|detail| {
            let metadata = detail.written.and_then(|detail| detail.get("metadata"));
            [
                Some(detail),
                metadata.map(|metadata| Place::new("", Some(metadata))),
            ]
            .into_iter()
            .flatten()
        });
        if details.holds(&list, &self.values)?
            || (!is_negative(details) && details.holds_for_any(inside, &self.values)?)
        {
            return Ok(());
        }
        Err(Failure::new(
            &list.at,
            format!("details with {}", details.describe(&self.values)?),
            list.show(),
        )
        .into())
    }

    pub(super) fn judge_headers(
        &self,
        wanted: &[(String, Assertion)],
        sent: &HeaderBlock,
    ) -> Result<(), Halt> {
        wanted.iter().try_for_each(|(name, wanted)| {
            let lines: Vec<&str> = sent
                .iter()
                .filter(|(key, _)| key.eq_ignore_ascii_case(name))
                .map(|(_, value)| value)
                .collect();
            let value = (!lines.is_empty()).then(|| Value::from(lines.join(", ")));
            wanted.check(
                &Place::new(format!("header {name}"), value.as_ref()),
                &self.values,
            )
        })
    }

    pub(super) fn accepted<'s>(
        &self,
        call: &'s CallStep,
        record: &Record,
    ) -> Result<Option<&'s AnswerPattern>, Halt> {
        for answer in &call.expectation.accepted {
            if self.is_answer(answer, record)? {
                return Ok(Some(answer));
            }
        }
        Ok(None)
    }

    pub(super) fn excuse<'s>(
        &self,
        call: &'s CallStep,
        record: &Record,
    ) -> Result<Option<&'s Halt>, Halt> {
        for (answer, ending) in &call.expectation.excused {
            if self.is_answer(answer, record)? {
                return Ok(Some(ending));
            }
        }
        Ok(None)
    }

    pub(super) fn first_event_is_excused(
        &self,
        call: &CallStep,
        event: Option<&Value>,
    ) -> Result<bool, Halt> {
        for (answer, _) in &call.expectation.excused {
            if let Some(body) = &answer.body
                && body.holds(&Place::new("", event), &self.values)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_answer(&self, answer: &AnswerPattern, record: &Record) -> Result<bool, Halt> {
        let is_one_of = |kinds: &[ErrorKind]| kinds.iter().any(|kind| record.is_error(*kind));
        let refused = record.error.is_some();
        let error_fits = answer
            .errors
            .as_ref()
            .is_none_or(|kinds| is_one_of(kinds) || (kinds.is_empty() && refused));
        let body_fits = match (&answer.body, record.payloads.first()) {
            (Some(body), Some(reply)) => body.holds(&Place::new("", Some(reply)), &self.values)?,
            (body, _) => body.is_none(),
        };
        Ok(error_fits
            && body_fits
            && !is_one_of(&answer.except)
            && (!answer.client_error || (refused && !record.is_system_error()))
            && self.hold(&answer.conditions)?)
    }
}

impl Expectation {
    /// The answers that a failure names beside the expected one. Those under an `x-if` cannot be
    /// put into words, and are left to the step's description.
    fn other_legal_answers(&self) -> impl Iterator<Item = &AnswerPattern> {
        let excused = self.excused.iter();
        let legal = excused.filter(|(_, ending)| matches!(ending, Halt::NotApplicable(_)));
        let all = self.accepted.iter().chain(legal.map(|(answer, _)| answer));
        all.filter(|answer| answer.conditions.is_empty())
    }
}

/// What something must not be, some one detail nearly always is not.
fn is_negative(assertion: &Assertion) -> bool {
    matches!(assertion, Assertion::Not(_))
}

/// Whether the step's own `status` or `body` is what decides about an error.
fn allows_error(call: &CallStep, record: &Record, status: Option<u16>) -> bool {
    let expectation = &call.expectation;
    match call.request {
        // The HTTP status of a JSON-RPC error is not specified, so the body alone may decide.
        Request::Raw(_) => {
            expectation.status.is_some()
                || (expectation.body.is_some() && record.binding == Binding::JsonRpc)
        }
        _ => {
            expectation.status.is_some()
                && status.is_some_and(|code| code >= 300)
                && !is_success_only(expectation)
        }
    }
}

/// `status: 200` says no more than that the call succeeds, and the error says why it did not.
fn is_success_only(expectation: &Expectation) -> bool {
    matches!(&expectation.status, Some(Assertion::Equals(Template::Literal(code))) if *code == 200)
}

fn judge_duration(expectation: &Expectation, record: &Record) -> Result<(), Halt> {
    let took = record.exchange.duration;
    let (bound, limit) = match (expectation.min_duration, expectation.max_duration) {
        (Some(least), _) if took < least => ("at least", least),
        (_, Some(most)) if took > most => ("at most", most),
        _ => return Ok(()),
    };
    Err(Failure::new(
        "duration",
        format!("{bound} {} ms", limit.as_millis()),
        format!("{} ms", took.as_millis()),
    )
    .into())
}

/// An error in one form for all bindings, as captures and assertions see it.
fn error_json(error: &AgentError) -> Value {
    let name = error.kind.map(ErrorKind::name);
    json!({"error": {"code": error.code, "name": name, "message": error.message, "details": error.details}})
}

/// On gRPC, the equivalent that google.rpc.Code gives.
fn http_status(record: &Record) -> Option<u16> {
    let grpc_code = record
        .error
        .as_ref()
        .filter(|_| record.binding == Binding::Grpc)
        .and_then(|error| error.code);
    let Some(code) = grpc_code else {
        return Some(record.exchange.response.as_ref()?.status);
    };
    Some(match Code::from_i32(code.try_into().ok()?) {
        Code::Ok => 200,
        Code::InvalidArgument | Code::FailedPrecondition | Code::OutOfRange => 400,
        Code::Unauthenticated => 401,
        Code::PermissionDenied => 403,
        Code::NotFound => 404,
        Code::AlreadyExists | Code::Aborted => 409,
        Code::ResourceExhausted => 429,
        Code::Cancelled => 499,
        Code::Unknown | Code::Internal | Code::DataLoss => 500,
        Code::Unimplemented => 501,
        Code::Unavailable => 503,
        Code::DeadlineExceeded => 504,
    })
}
