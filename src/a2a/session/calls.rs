//! Makes a session's calls, and passes what comes back through the watchers.
//! Used by scenarios, checks and fixtures.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use super::{
    Fact, Intent, SendResult, Session, Stream, budget::NO_WRITES, capacity::Held,
    intent::fill_message_id,
};
use crate::{
    a2a::{
        binding::{Call, Client, Ending, RawCall, Record},
        judge::{self, inconclusive},
        model::{
            Binding, Operation, state,
            view::{clip, joined_text, payload, state_of, text},
        },
    },
    engine::{Exchange, Halt, lock},
    net::Identity,
};

// The most used futures are boxed, so that their code is compiled once and not into each caller.
impl Session {
    pub fn call(&self, call: Call) -> BoxFuture<'_, Result<Arc<Record>, Halt>> {
        Box::pin(async move {
            let streams = call.operation.streams();
            let mut stream = self.open(call).await?;
            if streams {
                stream.drain().await?;
            } else {
                while stream.next().await?.is_some() {}
            }
            stream.finish()
        })
    }

    pub fn raw(&self, call: RawCall) -> BoxFuture<'_, Result<Arc<Record>, Halt>> {
        Box::pin(async move {
            let mut stream = self.open_raw(call).await?;
            stream.drain().await?;
            stream.finish()
        })
    }

    pub fn open(&self, mut call: Call) -> BoxFuture<'_, Result<Stream<'_>, Halt>> {
        Box::pin(async move {
            let client = self.client()?;
            let operation = call.operation;
            if !client.dialect().has(operation) {
                let (version, name) = (client.dialect().version, operation.name());
                return Err(Halt::NotApplicable(format!("A2A {version} has no {name}")));
            }
            if operation == Operation::ListTasks {
                self.await_listing().await;
            }
            self.send_without_waiting(&mut call)?;
            let held = self
                .permit(
                    operation.writes(),
                    operation.sends_message(),
                    operation.streams(),
                )
                .await?;
            if call.operation.sends_message() {
                fill_message_id(&mut call.params);
                judge::invalid_input::mark_if_invalid(call.operation, &mut call.params);
            }
            let sent = Instant::now();
            let open = client.open(&call).await;
            Ok(Stream::new(
                self,
                open,
                Some(&call),
                call.identity,
                sent,
                held,
            ))
        })
    }

    pub fn open_raw(&self, call: RawCall) -> BoxFuture<'_, Result<Stream<'_>, Halt>> {
        Box::pin(async move {
            let client = self.client()?;
            let named: Vec<_> = named_operations(client, &call).collect();
            let unsafe_verb =
                client.binding() == Binding::HttpJson && !call.method.eq_ignore_ascii_case("GET");
            let held = self
                .permit(
                    unsafe_verb || named.iter().any(|each| each.writes()),
                    named.iter().any(|each| each.sends_message()),
                    false,
                )
                .await?;
            let sent = Instant::now();
            let open = client.open_raw(&call).await;
            // A request sent as written carries none of the user's credentials.
            let identity = if call.service_headers {
                call.identity
            } else {
                Identity::Anonymous
            };
            Ok(Stream::new(self, open, None, identity, sent, held))
        })
    }

    /// A send that asks for a behaviour, with `params` added.
    pub fn message(&self, operation: Operation, intent: Intent, mut params: Value) -> Call {
        self.context.prompts.fill(intent, &mut params);
        Call::new(operation, params)
    }

    pub async fn send(&self, intent: Intent, params: Value) -> Result<Arc<Record>, Halt> {
        self.call(self.message(Operation::SendMessage, intent, params))
            .await
    }

    /// A call that must succeed, and that is what the trial is about.
    pub async fn result_of(
        &self,
        operation: Operation,
        params: Value,
    ) -> Result<(Value, Arc<Record>), Halt> {
        let record = self.call(Call::new(operation, params)).await?;
        Ok((self.expect_ok(&record)?, record))
    }

    /// A call that must succeed before the trial can get to what it is about.
    pub async fn prepare(
        &self,
        operation: Operation,
        params: Value,
    ) -> Result<(Value, Arc<Record>), Halt> {
        let record = self.call(Call::new(operation, params)).await?;
        Ok((self.set_up(&record, self.expect_ok(&record))?, record))
    }

    /// An internal error may pass (§3.3.2), so it stops the trial only if it comes again.
    pub async fn read_task(&self, id: &str) -> Result<(Value, Arc<Record>), Halt> {
        let params = json!({ "id": id });
        let record = self
            .call(Call::new(Operation::GetTask, params.clone()))
            .await?;
        match record.is_system_error() {
            true => self.prepare(Operation::GetTask, params).await,
            false => Ok((self.set_up(&record, self.expect_ok(&record))?, record)),
        }
    }

    /// Halts if the call may not be made, and otherwise waits until the agent has room for it.
    async fn permit(&self, writes: bool, sends_message: bool, streams: bool) -> Result<Held, Halt> {
        if writes && self.context.settings.read_only {
            return Err(Halt::NotTestable(NO_WRITES.into()));
        }
        self.require_no_setback()?;
        self.require_room()?;
        if sends_message && !(self.may_send && self.context.budget.spend()) {
            return Err(self.lacks_messages());
        }
        Ok(self.take_places(sends_message, streams).await)
    }

    /// Judges a finished call and adds it to the evidence.
    pub(super) fn admit(
        &self,
        mut record: Record,
        identity: Identity,
        sent: Instant,
    ) -> Arc<Record> {
        let mut findings = judge::wire(&record);
        record.normalize();
        judge::content(&record, &mut findings);
        if let Some(interface) = &self.interface {
            lock(&interface.tasks).observe(&record, sent, &mut findings);
        }
        if identity == Identity::Primary {
            self.observe_work(&record);
            self.note_changes(&record);
        }
        let is_silent = record.payloads.is_empty() && record.ending == Ending::HungUp;
        if (is_silent || came_at_once(&record.exchange))
            && record.operation.is_some_and(Operation::streams)
        {
            lock(&self.evidence).met_silent_stream = true;
        }
        self.keep(&record.exchange);
        self.remember(&mut record);
        self.record_findings(findings, &record.exchange);
        Arc::new(record)
    }

    /// Notes how far a task got that was asked to complete.
    pub fn note_not_completed(&self, task: &Value) {
        let (state, words) = (state_of(task), joined_text(&task["status"]["message"]));
        let state = self.dialect().reword(self.wording(), state);
        self.observe(Fact::TaskStopped(match words.is_empty() {
            true => format!("a task stayed in {state}"),
            false => format!("a task stayed in {state}, saying {:?}", clip(&words)),
        }));
    }

    /// Notes whether the agent takes messages and completes tasks, which the run's verdict needs.
    fn observe_work(&self, record: &Record) {
        let read = record
            .payloads
            .first()
            .filter(|_| record.operation == Some(Operation::GetTask));
        let sends = record.operation.is_some_and(Operation::sends_message);
        let events = record.payloads.iter().filter(|_| sends);
        let mut holders = events
            .filter_map(|event| Some(payload(event)?.1))
            .chain(read);
        if let Some(holder) = holders.rfind(|holder| state::is_at_rest(state_of(holder))) {
            let message_id = text(&record.params["message"], "messageId");
            if state_of(holder) == state::COMPLETED {
                self.observe(Fact::TaskCompleted);
            } else if message_id.starts_with(&Intent::COMPLETE.prefix()) {
                self.note_not_completed(holder);
            }
        }
        if sends && inconclusive::of(record, Identity::Primary, self.target()).is_none() {
            self.observe(Fact::SendAnswered(
                match (&record.payloads[..], &record.error) {
                    ([_, ..], _) => SendResult::Accepted,
                    ([], Some(_)) => SendResult::Refused(record.describe()),
                    ([], None) if record.ending == Ending::HungUp => return,
                    ([], None) => SendResult::Unreadable,
                },
            ));
        }
    }
}

/// Whether a stream's events all came together, and only after a while.
fn came_at_once(exchange: &Exchange) -> bool {
    const A_WHILE: Duration = Duration::from_millis(800);
    matches!(&exchange.events[..], [first, .., last] if first.at > A_WHILE && last.at - first.at < A_WHILE / 16)
}

/// The operations that a raw request might reach, to be careful under `--read-only`.
fn named_operations(client: &Client, call: &RawCall) -> impl Iterator<Item = Operation> {
    let body: Value = serde_json::from_slice(&call.body).unwrap_or_default();
    // Written out again, so that escapes hide no name; as it is, if it is not JSON.
    let text = if body.is_null() {
        String::from_utf8_lossy(&call.body).into_owned()
    } else {
        body.to_string()
    };
    let (dialect, binding, path) = (client.dialect(), client.binding(), call.path.clone());
    dialect.operations().filter(move |operation| match binding {
        Binding::Grpc => path.contains(dialect.route(*operation).rpc),
        Binding::JsonRpc => {
            text.contains(dialect.route(*operation).method)
                || (operation.sends_message() && text.contains("message/s"))
        }
        Binding::HttpJson => {
            operation.sends_message() && path.contains(dialect.route(*operation).path)
        }
    })
}
