//! Makes a step's calls: once, again and again, several at a time, or in the background.
//! Used by the executor.

use std::{sync::Arc, time::Duration};

use futures_util::future::join_all;
use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::{Executor, finished_too_soon, request::Ready};
use crate::{
    a2a::{
        binding::{Next, Record},
        fixtures,
        model::{state, view},
        scenario::{
            model::{Backoff, CallStep, Patience, Repeat, Request, Step, StreamExpectation},
            path::Place,
        },
        session::{Session, Stream},
    },
    engine::{Failure, Halt, text},
};

/// How long a stream that began well, but should fail, gets to end in its error.
const LATE_ERROR_WAIT: Duration = Duration::from_secs(1);
/// Where a growing wait between attempts levels off.
const MAX_BACKOFF: Duration = Duration::from_secs(60);
/// Under `x-within`, how much longer each pause is than the one before.
const POLLING_STEP: Duration = Duration::from_millis(50);

/// A step whose calls are under way.
pub struct Open<'s> {
    pub step: &'s Step,
    call: &'s CallStep,
    lines: Vec<Line<'s>>,
}

/// One open call, and what has been read of it.
struct Line<'s> {
    stream: Stream<'s>,
    started: Instant,
    /// The step's rules, then those of this stream alone.
    rules: Vec<&'s StreamExpectation>,
    seen: usize,
    first: Option<Value>,
    /// The task waits for the client, so the stream need not close.
    interrupted: bool,
}

/// A call that has ended.
pub struct Answered<'s> {
    pub record: Arc<Record>,
    pub rules: Vec<&'s StreamExpectation>,
    /// How many events to judge, if the kit hung up on purpose.
    pub cut_at: Option<usize>,
    /// A failure of `timeout_ms` or `stays_open_ms`.
    pub untimely: Option<Failure>,
}

impl<'s> Answered<'s> {
    fn new(call: &'s CallStep, record: Arc<Record>, untimely: Option<Failure>) -> Self {
        Self {
            record,
            rules: call.expectation.stream.iter().collect(),
            cut_at: None,
            untimely,
        }
    }
}

impl<'s> Executor<'s> {
    pub(super) async fn call(&mut self, step: &'s Step, call: &'s CallStep) -> Result<(), Halt> {
        if call.leaves_open {
            return self.leave_open(step, call).await;
        }
        let began = Instant::now();
        let mut answers = self.attempt(step, call).await?;
        if let Some(repeat) = &call.repeat {
            for attempt in 1.. {
                let Some(answer) = answers.first_mut() else {
                    break;
                };
                self.remember(step, call, &answer.record, &answer.record.payloads);
                let Some(failure) = self.unmet(repeat, call, &answer.record)? else {
                    break;
                };
                if let Some(within) = repeat.within {
                    let patience = match within {
                        Patience::Grace => self.session.grace(),
                        Patience::Timeout => self.session.timeout(),
                    };
                    // The last attempt begins after the time is up, however slow the agent is.
                    if began.elapsed() > patience + answer.record.exchange.duration {
                        break;
                    }
                } else if attempt == repeat.attempts {
                    let expected = format!(
                        "{} within {}",
                        failure.expected,
                        text::count(attempt as usize, "attempt")
                    );
                    answer.untimely = Some(Failure {
                        expected,
                        ..failure
                    });
                    break;
                }
                sleep(repeat.wait_after(attempt)).await;
                answers = self.attempt(step, call).await?;
            }
        }
        answers
            .into_iter()
            .try_for_each(|answer| self.conclude(step, call, answer))
    }

    /// Why to try again. An error, or an answer that the step makes room for, ends the polling.
    fn unmet(
        &self,
        repeat: &Repeat,
        call: &CallStep,
        record: &Record,
    ) -> Result<Option<Failure>, Halt> {
        if record.error.is_some()
            || self.accepted(call, record)?.is_some()
            || self.excuse(call, record)?.is_some()
        {
            return Ok(None);
        }
        let place = repeat.path.follow(Place::new("", record.payloads.first()));
        match repeat.until.check(&place, &self.values) {
            Err(Halt::Fail(failure)) => Ok(Some(*failure)),
            other => other.map(|()| None),
        }
    }

    async fn attempt(
        &mut self,
        step: &'s Step,
        call: &'s CallStep,
    ) -> Result<Vec<Answered<'s>>, Halt> {
        let record = match &call.request {
            Request::Resume(id) | Request::Close(id) => {
                let stream = self.open_streams.remove(id);
                let mut stream = stream
                    .ok_or_else(|| Halt::KitError(format!("the stream of `{id}` is not open")))?;
                if matches!(call.request, Request::Resume(_)) {
                    stream.catch_up().await?;
                }
                stream.finish()?
            }
            _ if call.streams() => return self.open(step, call).await?.read(self.session).await,
            _ => match self.prepare(call)? {
                Ready::Card => self.session.card_record(),
                Ready::Call(request) => self.session.call(request).await?,
                Ready::Raw(request) => self.session.raw(request).await?,
            },
        };
        Ok(vec![Answered::new(call, record, None)])
    }

    /// Runs an `x-open` step. The stream stays open only if its first event is as expected.
    async fn leave_open(&mut self, step: &'s Step, call: &'s CallStep) -> Result<(), Halt> {
        let mut stream = self.open_stream(call).await?;
        let in_time = stream.await_opening().await?;
        if stream.may_open_quietly() && stream.is_open() {
            if view::reaches_terminal(stream.events()) {
                return Err(finished_too_soon());
            }
            self.remember_events(step, stream.events());
            self.open_streams.insert(step.id.clone(), stream);
            return Ok(());
        }
        if let Some(first) = stream.events().first() {
            if matches!(&call.request, Request::Operation(request) if request.operation.sends_message())
            {
                self.session.holds_running(view::event_task_id(first));
            }
            self.remember_events(step, stream.events());
            let (place, body) = (Place::new("", Some(first)), call.expectation.body.as_ref());
            if body.map_or(Ok(true), |body| body.holds(&place, &self.values))?
                && !self.first_event_is_excused(call, Some(first))?
                && self.capture(step, &place, true).is_ok()
            {
                // Later steps act on a task whose stream they take to be listening.
                if view::event_state(first).is_some_and(state::is_terminal) {
                    return Err(finished_too_soon());
                }
                self.open_streams.insert(step.id.clone(), stream);
                return Ok(());
            }
        }
        let record = stream.finish()?;
        if !in_time {
            fixtures::require_unbuffered(self.session).await?;
        }
        let late = (!in_time).then(|| Failure {
            note: Some(
                "If the events all come at the stream's end, the likely cause is proxy buffering."
                    .into(),
            ),
            ..Failure::new("events[0]", "a first event, at once", "no event")
        });
        self.conclude(step, call, Answered::new(call, record, late))
    }

    async fn open_stream(&self, call: &CallStep) -> Result<Stream<'s>, Halt> {
        match self.prepare(call)? {
            Ready::Card => Err(Halt::KitError("the card is not a stream".to_owned())),
            Ready::Call(request) => self.session.open(request).await,
            Ready::Raw(request) => self.session.open_raw(request).await,
        }
    }

    async fn open(&self, step: &'s Step, call: &'s CallStep) -> Result<Open<'s>, Halt> {
        let shared = call.expectation.stream.as_ref();
        let own = shared.map_or(&[][..], |shared| &shared.streams);
        let mut lines = Vec::new();
        for index in 0..own.len().max(1) {
            let started = Instant::now();
            let stream = self.open_stream(call).await?;
            let rules = shared.into_iter().chain(own.get(index)).collect();
            lines.push(Line {
                stream,
                started,
                rules,
                seen: 0,
                first: None,
                interrupted: false,
            });
        }
        Ok(Open { step, call, lines })
    }

    /// Begins a background step. None if it is over already.
    pub(super) async fn start(
        &mut self,
        step: &'s Step,
        call: &'s CallStep,
    ) -> Result<Option<Open<'s>>, Halt> {
        let mut open = self.open(step, call).await?;
        if !call.streams() {
            return Ok(Some(open));
        }
        let mut goes_on = true;
        for line in &mut open.lines {
            goes_on &= line.next().await?;
        }
        let first = open.lines.first().and_then(|line| line.first.as_ref());
        // Later steps would only bury a refusal, or a missing capture, under failures of their own.
        if goes_on
            && !self.first_event_is_excused(call, first)?
            && self.capture(step, &Place::new("", first), true).is_ok()
        {
            return Ok(Some(open));
        }
        self.resume(open).await.map(|()| None)
    }

    pub(super) async fn resume(&mut self, open: Open<'_>) -> Result<(), Halt> {
        let Open { step, call, .. } = open;
        let answers = open.read(self.session).await?;
        answers
            .into_iter()
            .try_for_each(|answer| self.conclude(step, call, answer))
    }
}

impl<'s> Open<'s> {
    async fn read(self, session: &Session) -> Result<Vec<Answered<'s>>, Halt> {
        let lines = self
            .lines
            .into_iter()
            .map(|line| line.read(self.call, session.timeout()));
        join_all(lines).await.into_iter().collect()
    }
}

impl<'s> Line<'s> {
    async fn read(mut self, call: &CallStep, patience: Duration) -> Result<Answered<'s>, Halt> {
        let cut_at = self.rules.iter().find_map(|rules| rules.disconnect_after);
        let stays_open = self.rules.iter().filter_map(|rules| rules.stays_open).max();
        let timeout = self.rules.iter().filter_map(|rules| rules.timeout).min();
        let mut untimely = None;
        if !call.streams() {
            while self.next().await? {}
        } else if call.expectation.error.is_some() {
            if self.seen > 0 || self.next().await? {
                self.read_until(Instant::now() + LATE_ERROR_WAIT.min(patience), |_| false)
                    .await;
            }
        } else if let Some(quiet) = stays_open {
            untimely = self
                .hold(
                    quiet,
                    timeout.unwrap_or(patience + quiet),
                    timeout.is_some(),
                )
                .await?;
        } else if let Some(timeout) = timeout {
            let enough = |line: &Self| cut_at.map_or(line.interrupted, |count| line.seen >= count);
            if !self.read_until(self.started + timeout, enough).await {
                untimely = Some(self.overran(timeout));
            }
        } else if let Some(count) = cut_at {
            while self.seen < count && self.next().await? {}
        } else {
            self.stream.drain().await?;
            // Later steps may have ended the wait at which the stream seems to rest.
            while call.background
                && view::last_state(self.stream.events()).is_some_and(state::is_interrupted)
            {
                let seen = self.stream.events().len();
                self.stream
                    .read_while_due(|events| events.len() > seen)
                    .await?;
                if self.stream.events().len() == seen || self.started.elapsed() > patience * 2 {
                    break;
                }
                self.stream.drain().await?;
            }
        }
        Ok(Answered {
            record: self.stream.finish()?,
            rules: self.rules,
            cut_at,
            untimely,
        })
    }

    /// Whether there was another event.
    async fn next(&mut self) -> Result<bool, Halt> {
        Ok(self
            .stream
            .next()
            .await?
            .map(|event| self.note(event))
            .is_some())
    }

    fn note(&mut self, event: Value) {
        self.seen += 1;
        // A stream's opening snapshot may show a wait that this very call, or a later step, ends.
        self.interrupted =
            self.seen > 1 && super::events::state_of(&event).is_some_and(state::is_interrupted);
        self.first.get_or_insert(event);
    }

    /// False if the deadline came before the end, and before there was `enough`.
    async fn read_until(&mut self, deadline: Instant, enough: impl Fn(&Self) -> bool) -> bool {
        while !enough(self) {
            match self
                .stream
                .next_within(deadline.saturating_duration_since(Instant::now()))
                .await
            {
                Next::Payload(event) => self.note(event),
                Next::Ended => break,
                Next::Silent => return false,
            }
        }
        true
    }

    /// Reads until the stream has been silent, and open, for `quiet`.
    async fn hold(
        &mut self,
        quiet: Duration,
        limit: Duration,
        limit_binds: bool,
    ) -> Result<Option<Failure>, Halt> {
        if limit_binds
            && !self
                .read_until(self.started + limit, |line| line.seen > 0)
                .await
        {
            return Ok(Some(self.overran(limit)));
        }
        let mut open = self.seen > 0 || self.next().await?;
        while open {
            match self.stream.next_within(quiet).await {
                Next::Silent => return Ok(None),
                Next::Ended => open = false,
                Next::Payload(event) if self.started.elapsed() < limit => self.note(event),
                Next::Payload(_) if limit_binds => return Ok(Some(self.overran(limit))),
                Next::Payload(_) => {
                    return Err(Halt::NotTestable(
                        "the stream never fell silent; raise --timeout".to_owned(),
                    ));
                }
            }
        }
        let expected = format!("still open {} ms after its last event", quiet.as_millis());
        Ok(Some(Failure::new(
            "stream",
            expected,
            format!("closed after {}", text::count(self.seen, "event")),
        )))
    }

    fn overran(&self, limit: Duration) -> Failure {
        let got = format!("still open, after {}", text::count(self.seen, "event"));
        Failure::new(
            "stream",
            format!("done within {} ms", limit.as_millis()),
            got,
        )
    }
}

impl Repeat {
    fn wait_after(&self, attempt: u32) -> Duration {
        if self.within.is_some() {
            return POLLING_STEP * attempt.min(10);
        }
        let factor = match self.backoff {
            Backoff::None => 1,
            Backoff::Linear => attempt,
            Backoff::Exponential => 2u32.saturating_pow(attempt - 1),
        };
        self.delay
            .saturating_mul(factor)
            .min(MAX_BACKOFF.max(self.delay))
    }
}
