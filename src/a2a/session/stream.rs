//! An open call of a session, read event by event. Used by scenarios and checks.

use std::{
    mem,
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::future::BoxFuture;
use serde_json::Value;

use super::{Session, capacity::Held, diagnosis, unknown_task};
use crate::{
    a2a::{
        binding::{Call, Ending, Next, OpenCall, Record},
        judge::{self, KnownTask, inconclusive, leaves_task_waiting, task_moved_by},
        model::{
            Operation, spelling, state,
            view::{event_state, last_state, payload, reaches_terminal, text},
        },
    },
    engine::{Halt, lock},
    net::Identity,
};

/// How long to look for something that may or may not come.
const MOMENT: Duration = Duration::from_millis(150);

pub struct Stream<'a> {
    session: &'a Session,
    open: Option<OpenCall>,
    record: Option<Arc<Record>>,
    /// None for a raw call.
    operation: Option<Operation>,
    /// The request sends a message to an existing task.
    follow_up: bool,
    identity: Identity,
    sent: Instant,
    events: Vec<Value>,
    /// Its close was due, and did not come.
    left_open: bool,
    held: Held,
    /// What [`super::capacity::Capacity`] knows it by.
    number: u64,
    /// The ID of the task that it replies to, or cancels.
    moves: Option<String>,
    always_dropped: bool,
    takes_any_refusal: bool,
}

impl<'a> Stream<'a> {
    pub(super) fn new(
        session: &'a Session,
        open: OpenCall,
        call: Option<&Call>,
        identity: Identity,
        sent: Instant,
        held: Held,
    ) -> Self {
        let label = session.declared_interface().map_or("", |it| it.label());
        let moves = call.and_then(|it| task_moved_by(it.operation, &it.params));
        if let Some(id) = moves {
            session
                .context()
                .change_known_task(id, |it| it.calls_in_doubt += 1);
        }
        Self {
            moves: moves.map(str::to_owned),
            number: session.context().capacity.add(label, open.handle()),
            held,
            always_dropped: false,
            takes_any_refusal: false,
            session,
            open: Some(open),
            record: None,
            operation: call.map(|call| call.operation),
            follow_up: call.is_some_and(|call| !text(&call.params["message"], "taskId").is_empty()),
            identity,
            sent,
            events: Vec::new(),
            left_open: false,
        }
    }

    /// For a caller that judges a refusal itself, even one of a task that has just ended.
    pub fn taking_any_refusal(mut self) -> Self {
        self.takes_any_refusal = true;
        self
    }

    /// The events so far, without any JSON-RPC envelope.
    pub fn events(&self) -> &[Value] {
        &self.events
    }

    /// The next event, or None at the end.
    pub async fn next(&mut self) -> Result<Option<Value>, Halt> {
        self.next_by(Instant::now() + self.session.timeout()).await
    }

    fn next_by(&mut self, deadline: Instant) -> BoxFuture<'_, Result<Option<Value>, Halt>> {
        Box::pin(async move {
            let wait = deadline.saturating_duration_since(Instant::now());
            let next = if wait.is_zero() {
                Next::Silent
            } else {
                let (capacity, number) = (&self.session.context().capacity, self.number);
                capacity.set_awaited(number, self.operation.is_some_and(Operation::sends_message));
                let next = self.next_within(wait).await;
                capacity.set_awaited(number, false);
                next
            };
            match next {
                Next::Payload(event) => Ok(Some(event)),
                Next::Ended => self.ended().await.map(|()| None),
                Next::Silent => {
                    Err(diagnosis::timed_out(self.session, self.operation, self.events.len()).await)
                }
            }
        })
    }

    pub async fn next_within(&mut self, wait: Duration) -> Next {
        let Some(open) = &mut self.open else {
            return Next::Ended;
        };
        let mut next = open.next(wait).await;
        if next != Next::Silent {
            self.held.message = None;
        }
        if let (Next::Payload(event), Ok(interface)) =
            (&mut next, self.session.declared_interface())
        {
            let mut plain = event
                .get("result")
                .filter(|_| self.operation.is_none())
                .unwrap_or(event)
                .clone();
            if self
                .operation
                .is_none_or(|operation| operation.streams() || operation.sends_message())
            {
                // A translation is in the common spelling already.
                if interface.client.dialect().codec.is_none() {
                    spelling::normalize(interface.client.dialect(), "StreamResponse", &mut plain);
                }
                if self.operation.is_some() {
                    event.clone_from(&plain);
                }
                if self.operation != Some(Operation::SubscribeToTask) {
                    lock(&interface.tasks).adopt(&plain);
                }
                self.events.push(plain);
            }
        }
        next
    }

    /// A subscription that need give nothing until its task changes.
    pub fn may_open_quietly(&self) -> bool {
        self.operation == Some(Operation::SubscribeToTask)
            && !self.session.dialect().rules.streams_open_with_task
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// Waits until the agent has taken the call up. False if a first event is due, and never comes.
    pub async fn await_opening(&mut self) -> Result<bool, Halt> {
        if !self.may_open_quietly() {
            return self.read_while_due(|events| !events.is_empty()).await;
        }
        let mut next = self.next_within(MOMENT).await;
        if next == Next::Silent {
            // An agent that has answered a later call has got to this one.
            let began = Instant::now();
            self.session.client()?.call(&unknown_task()).await;
            next = self.next_within(MOMENT + began.elapsed()).await;
        }
        if next == Next::Ended {
            self.ended().await?;
        }
        Ok(true)
    }

    /// Reads until the stream closes, or its task rests where only the client can move it on.
    pub fn drain(&mut self) -> BoxFuture<'_, Result<(), Halt>> {
        Box::pin(async move {
            // The wait for the first event stands apart, since it may include being told to slow down.
            if self.events.is_empty() && self.next().await?.is_none() {
                return Ok(());
            }
            let deadline = Instant::now() + self.session.timeout();
            loop {
                if self.all_is_said() {
                    return self.await_close().await;
                }
                if last_state(&self.events).is_some_and(state::is_interrupted) {
                    // The snapshot that opens a follow-up shows the state that the message is about to end.
                    let stale = self.follow_up && self.events.len() == 1;
                    if !stale {
                        return self.see_if_it_closes().await;
                    }
                    match self.next_within(self.session.grace()).await {
                        Next::Payload(_) => continue,
                        Next::Ended => return self.ended().await,
                        Next::Silent => return Ok(()),
                    }
                }
                if self.next_by(deadline).await?.is_none() {
                    return Ok(());
                }
            }
        })
    }

    /// Where an update says whether it is the last, a stream that closes after one has to.
    async fn see_if_it_closes(&mut self) -> Result<(), Halt> {
        let last = self.events.last().map(|event| &event["statusUpdate"]);
        let goes_on = last.is_some_and(|update| update.is_object() && update["final"] != true);
        if goes_on
            && self.session.dialect().requirement(judge::FINAL).is_some()
            && self.next_within(MOMENT).await == Next::Ended
        {
            return self.ended().await;
        }
        Ok(())
    }

    /// Reads what is due now that the task is known to be finished. False if it never comes.
    pub async fn catch_up(&mut self) -> Result<bool, Halt> {
        let arrived = self.read_while_due(reaches_terminal).await?;
        if reaches_terminal(&self.events) {
            self.await_close().await?;
        }
        Ok(arrived)
    }

    fn all_is_said(&self) -> bool {
        let message_only = self
            .events
            .first()
            .is_some_and(|first| matches!(payload(first), Some(("message", _))));
        let subscribed = self.operation == Some(Operation::SubscribeToTask);
        (message_only && !subscribed)
            || self
                .events
                .last()
                .and_then(event_state)
                .is_some_and(state::is_terminal)
    }

    async fn await_close(&mut self) -> Result<(), Halt> {
        self.left_open = !self.read_while_due(|_| false).await?;
        Ok(())
    }

    /// Reads until `enough` or the end. Gives up, with false, only after a grace period, a proof that
    /// the agent still answers, and one more wait: a busy agent is never taken for a silent one.
    pub async fn read_while_due(
        &mut self,
        enough: impl Fn(&[Value]) -> bool,
    ) -> Result<bool, Halt> {
        for is_last_try in [false, true] {
            let wait = if is_last_try {
                self.session.overdue_wait().await?
            } else {
                self.session.grace()
            };
            let deadline = Instant::now() + wait;
            while Instant::now() < deadline {
                if enough(&self.events) {
                    return Ok(true);
                }
                if self
                    .next_within(deadline.saturating_duration_since(Instant::now()))
                    .await
                    == Next::Ended
                {
                    return self.ended().await.map(|()| true);
                }
            }
        }
        Ok(enough(&self.events))
    }

    fn ended(&mut self) -> BoxFuture<'_, Result<(), Halt>> {
        Box::pin(async move {
            let record = self.close()?;
            let always_dropped = mem::take(&mut self.always_dropped);
            if self.takes_any_refusal && record.error.is_some() && record.broken_by().is_none() {
                return Ok(());
            }
            diagnosis::excuse(self.session, &record, self.identity, always_dropped).await
        })
    }

    fn close(&mut self) -> Result<Arc<Record>, Halt> {
        if let Some(open) = self.open.take() {
            self.session.context().capacity.remove(self.number);
            self.held = Held::default();
            let mut record = open.close();
            if self.left_open && record.ending == Ending::HungUp {
                record.ending = Ending::LeftOpen;
            }
            let record = self.session.admit(record, self.identity, self.sent);
            if let Some(id) = self.moves.as_ref().filter(|_| leaves_task_waiting(&record)) {
                let settle =
                    |it: &mut KnownTask| it.calls_in_doubt = it.calls_in_doubt.saturating_sub(1);
                self.session.context().change_known_task(id, settle);
            }
            self.always_dropped = self.session.note_if_lost(&record, self.identity);
            self.record = Some(record);
        }
        self.record
            .clone()
            .ok_or_else(|| Halt::KitError("a call was closed without a record".into()))
    }

    /// Hangs up, if the call is still open, and gives all that came of it.
    pub fn finish(mut self) -> Result<Arc<Record>, Halt> {
        let record = self.close()?;
        inconclusive::of(&record, self.identity, self.session.target()).map_or(Ok(record), Err)
    }
}

impl Drop for Stream<'_> {
    /// A trial that halts early still leaves its evidence.
    fn drop(&mut self) {
        self.close().ok();
    }
}
