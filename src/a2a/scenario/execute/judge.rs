//! Holds the answer to a call to what its step expects.

use serde_json::{Value, json};
use tonic::Code;

use super::{Run, call::Answered, shown_by};
use crate::{
    a2a::{
        binding::{AgentError, Record},
        model::Binding,
        scenario::{
            assertion::Assertion,
            matcher::passed,
            model::{Answer, CallStep, ErrorExpectation, Expectation, Request, Step},
            path::Place,
            template::Template,
        },
    },
    engine::{Failure, Halt},
};

impl Run<'_> {
    /// Judges an answer, and keeps what later steps may use of it.
    pub(super) fn conclude(
        &mut self,
        step: &Step,
        call: &CallStep,
        answer: Answered<'_>,
    ) -> Result<(), Halt> {
        let record = &*answer.record;
        if let Some(excuse) = self.excuse(call, record)? {
            return Err(excuse.clone());
        }
        let accepted = self.is_accepted(call, record)?;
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

        let whole = if call.streams() {
            payloads.into()
        } else {
            first.cloned().unwrap_or_default()
        };
        self.values.set(format!("{}.response", step.id), Ok(whole));
        self.evidence
            .insert(step.id.clone(), record.exchange.clone());
        self.capture(step, &reply, false)?;
        if accepted {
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
            self.session.set_up(record, judged)
        } else {
            judged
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
            self.judge_headers(expectation, record)?;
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

    fn judge_headers(&self, expectation: &Expectation, record: &Record) -> Result<(), Halt> {
        expectation.headers.iter().try_for_each(|(name, wanted)| {
            let all = record
                .exchange
                .response
                .iter()
                .flat_map(|response| &response.headers);
            let lines: Vec<&str> = all
                .filter(|(key, _)| key.eq_ignore_ascii_case(name))
                .map(|(_, value)| &**value)
                .collect();
            let value = (!lines.is_empty()).then(|| Value::from(lines.join(", ")));
            wanted.check(
                &Place::new(format!("header {name}"), value.as_ref()),
                &self.values,
            )
        })
    }

    pub(super) fn is_accepted(&self, call: &CallStep, record: &Record) -> Result<bool, Halt> {
        for answer in &call.expectation.accepted {
            if self.is_answer(answer, record)? {
                return Ok(true);
            }
        }
        Ok(false)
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
            if matches!(answer, Answer::Body(body) if body.holds(&Place::new("", event), &self.values)?)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_answer(&self, answer: &Answer, record: &Record) -> Result<bool, Halt> {
        match (answer, record.payloads.first()) {
            (Answer::Error(kinds), _) if kinds.is_empty() => Ok(record.error.is_some()),
            (Answer::Error(kinds), _) => Ok(kinds.iter().any(|kind| record.is_error(*kind))),
            (Answer::Body(body), Some(reply)) => {
                passed(body.check(&Place::new("", Some(reply)), &self.values))
            }
            (Answer::Body(_), None) => Ok(false),
        }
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
    json!({"error": {"code": error.code, "message": error.message, "details": error.details}})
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
