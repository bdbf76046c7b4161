//! A call in flight. Its answer is read as it comes, whether or not anyone is waiting for it. The
//! client starts one, and a session reads it.

use std::{
    mem,
    panic::AssertUnwindSafe,
    sync::{Arc, Mutex},
    time::Duration,
};

use futures_util::FutureExt;
use serde_json::Value;
use tokio::{
    sync::Notify,
    task::{AbortHandle, JoinHandle},
    time::{Instant, timeout},
};
use tonic::Code;

use super::{AgentError, Call, Ending, Envelope, ForeignEvent, Next, Record, screen::Screen};
use crate::{
    a2a::model::{Binding, Dialect, Operation},
    engine::{Failure, lock, spawn},
    net::{NetError, NetErrorKind, Recorder, loss},
};

/// The first few flaws say what is wrong, and a stream could have thousands.
const KEPT_FLAWS: usize = 8;
/// What is kept of a stream that passed a limit, which no check can judge as a whole.
const KEPT_PAST_LIMIT: usize = 16;
/// How often a wait looks whether a rate limit still holds the request back.
const HELD_POLL: Duration = Duration::from_millis(10);

/// What has been decoded so far.
#[derive(Default)]
pub(super) struct Decoded {
    pub payloads: Vec<Value>,
    pub envelopes: Vec<Envelope>,
    pub error: Option<AgentError>,
    pub flaws: Vec<Failure>,
    pub foreign_event: Option<ForeignEvent>,
    pub streamed: bool,
    /// How many payloads, envelopes and flaws have passed the screen.
    pub screened: [usize; 3],
}

impl Decoded {
    pub fn flaw(
        &mut self,
        at: impl Into<String>,
        expected: impl Into<String>,
        got: impl Into<String>,
    ) {
        if self.flaws.len() < KEPT_FLAWS {
            self.flaws.push(Failure::new(at, expected, got));
        }
    }
}

/// Where a flaw is: in the body, or in one event of a stream.
pub(super) fn place(event: Option<usize>) -> String {
    event.map_or("body".into(), |index| format!("events[{index}]"))
}

struct State {
    binding: Binding,
    operation: Option<Operation>,
    params: Value,
    request_id: Option<Value>,
    answer: Decoded,
    ending: Option<Ending>,
}

impl State {
    /// A payload in the common form. None if it needs no translation.
    fn translated(&self, dialect: &Dialect, index: usize) -> Option<Value> {
        let payload = self.answer.payloads.get(index)?;
        Some(
            dialect
                .codec?
                .read_reply(self.binding, self.operation?, payload, index),
        )
    }
}

/// Shared by the task that reads an answer and the caller that waits for it.
#[derive(Clone)]
pub(super) struct Progress {
    pub dialect: &'static Dialect,
    pub recorder: Recorder,
    pub untimed: bool,
    pub screen: Arc<Screen>,
    state: Arc<Mutex<State>>,
    changed: Arc<Notify>,
}

impl Progress {
    pub fn new(
        dialect: &'static Dialect,
        binding: Binding,
        call: Option<&Call>,
        untimed: bool,
        recorder: Recorder,
        screen: Arc<Screen>,
    ) -> Self {
        let state = State {
            binding,
            operation: call.map(|call| call.operation),
            params: call.map(|call| call.params.clone()).unwrap_or_default(),
            request_id: None,
            answer: Decoded::default(),
            ending: None,
        };
        Self {
            dialect,
            recorder: recorder.screened_by(Arc::clone(&screen) as _),
            untimed,
            screen,
            state: Arc::new(Mutex::new(state)),
            changed: Arc::default(),
        }
    }

    pub fn set_request_id(&self, id: Option<Value>) {
        lock(&self.state).request_id = id;
    }

    pub fn answer<T>(&self, change: impl FnOnce(&mut Decoded) -> T) -> T {
        let answer = &mut lock(&self.state).answer;
        let outcome = change(answer);
        self.screen
            .answer(self.recorder.status().unwrap_or_default(), answer);
        self.changed.notify_one();
        outcome
    }

    /// Clears the answer for another attempt, and gives the old one.
    pub fn start_over(&self) -> Decoded {
        self.answer(mem::take)
    }

    /// Clears an answer that is a gateway's, and says what it was. An A2A error under such a
    /// status is the agent's own, and so are the events that came before a gRPC status.
    pub fn take_gateway_answer(&self) -> Option<NetError> {
        let status = self.recorder.status()?;
        let state = &mut *lock(&self.state);
        let error = state.answer.error.as_ref();
        if error.is_some_and(|error| error.kind.or_else(|| error.named_kind()).is_some()) {
            return None;
        }
        if let Some(lost) = loss::from_gateway(status) {
            state.answer = Decoded::default();
            return Some(lost);
        }
        let unavailable = Some(Code::Unavailable as i64);
        let is_grpc = state.binding == Binding::Grpc;
        (state.answer.error).take_if(|error| is_grpc && error.code == unavailable)?;
        Some(NetError::gateway("gRPC UNAVAILABLE"))
    }

    pub fn finish(&self, outcome: Result<(), NetError>) {
        if let Err(error) = &outcome {
            self.recorder.note(&error.message);
        }
        let mut state = lock(&self.state);
        // An agent that fails in the middle of a send may already have stored its task.
        let status = self.recorder.status().unwrap_or_default();
        let is_crash = |error: &AgentError| {
            status == 500 || error.is_system_error(self.dialect, state.binding, status)
        };
        let is_refused = state.answer.error.as_ref().is_some_and(|it| !is_crash(it));
        self.screen.ended(is_refused, outcome.as_ref().err());
        if state.answer.streamed {
            self.recorder.closed();
        }
        if matches!(&outcome, Err(error) if error.kind == NetErrorKind::Limit) {
            let answer = &mut state.answer;
            answer.payloads.truncate(KEPT_PAST_LIMIT);
            answer.payloads.shrink_to_fit();
            answer.envelopes.truncate(KEPT_PAST_LIMIT);
            answer.envelopes.shrink_to_fit();
        }
        state.ending = Some(outcome.map_or_else(Ending::Broken, |()| Ending::Closed));
        self.changed.notify_one();
    }

    pub fn record(&self) -> Record {
        let mut state = lock(&self.state);
        let ending = state.ending.take().unwrap_or_else(|| {
            self.recorder
                .note("the kit hung up before the answer ended");
            Ending::HungUp
        });
        let exchange = Arc::new(self.recorder.exchange());
        let translated = (0..).map_while(|index| state.translated(self.dialect, index));
        let translated = Vec::from_iter(translated);
        let answer = mem::take(&mut state.answer);
        let (payloads, untranslated) = match translated.is_empty() {
            true => (answer.payloads, Vec::new()),
            false => (translated, answer.payloads),
        };
        let is_past_limit =
            matches!(&ending, Ending::Broken(error) if error.kind == NetErrorKind::Limit);
        let uncut = (!is_past_limit).then(|| self.recorder.uncut());
        Record {
            dialect: self.dialect,
            binding: state.binding,
            operation: state.operation,
            params: state.params.take(),
            request_id: state.request_id.take(),
            payloads,
            untranslated,
            envelopes: answer.envelopes,
            error: answer.error,
            flaws: answer
                .flaws
                .into_iter()
                .map(|flaw| flaw.shown_by(&exchange))
                .collect(),
            foreign_event: answer.foreign_event,
            streamed: answer.streamed,
            ending,
            exchange,
            uncut: uncut.flatten().map(Box::new),
        }
    }
}

/// Dropping it hangs up.
pub struct OpenCall {
    progress: Progress,
    reader: JoinHandle<()>,
    delivered: usize,
}

impl OpenCall {
    pub(super) async fn start(
        progress: Progress,
        work: impl Future<Output = Result<(), NetError>> + Send + 'static,
    ) -> Self {
        let shared = progress.clone();
        let reader = spawn(async move {
            let outcome = AssertUnwindSafe(work).catch_unwind().await;
            let crashed = |_| Err(NetError::local("the kit panicked while reading the answer"));
            shared.finish(outcome.unwrap_or_else(crashed));
        });
        let call = Self {
            progress,
            reader,
            delivered: 0,
        };
        tokio::task::yield_now().await;
        while call.progress.recorder.sent_at().is_none() && !call.reader.is_finished() {
            tokio::time::sleep(HELD_POLL).await;
        }
        call
    }

    /// The next payload. Time that a rate limit holds the request back is not counted. Cancel-safe.
    pub async fn next(&mut self, wait: Duration) -> Next {
        let asked = Instant::now();
        loop {
            {
                let state = lock(&self.progress.state);
                if let Some(payload) = state.answer.payloads.get(self.delivered) {
                    let translated = state.translated(self.progress.dialect, self.delivered);
                    self.delivered += 1;
                    return Next::Payload(translated.unwrap_or_else(|| payload.clone()));
                }
                if state.ending.is_some() {
                    return Next::Ended;
                }
            }
            let left = match self.progress.recorder.sent_at() {
                Some(sent) => wait.saturating_sub(sent.max(asked).elapsed()),
                None => HELD_POLL,
            };
            if left.is_zero() {
                return Next::Silent;
            }
            timeout(left, self.progress.changed.notified()).await.ok();
        }
    }

    pub fn handle(&self) -> CallHandle {
        CallHandle {
            progress: self.progress.clone(),
            reader: self.reader.abort_handle(),
        }
    }

    /// Hangs up if the call is still open. The record has all that came, asked for or not.
    pub fn close(self) -> Record {
        self.progress.record()
    }
}

/// Lets another than the caller look at a call, and end it.
pub struct CallHandle {
    progress: Progress,
    reader: AbortHandle,
}

impl CallHandle {
    pub fn is_in_flight(&self) -> bool {
        !self.reader.is_finished()
    }

    /// Whether its answer has begun as a stream, and has not ended.
    pub fn is_open_stream(&self) -> bool {
        let state = lock(&self.progress.state);
        state.answer.streamed && state.ending.is_none()
    }

    pub fn break_off(&self, cause: NetError) {
        self.reader.abort();
        self.progress.finish(Err(cause));
    }
}

impl Drop for OpenCall {
    fn drop(&mut self) {
        let Progress {
            screen, recorder, ..
        } = &self.progress;
        screen.hang_up(self.reader.abort_handle(), recorder);
    }
}
