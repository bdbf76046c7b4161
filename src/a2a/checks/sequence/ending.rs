//! What the player does after a sequence's last step, so that every story has an end to compare:
//! it reads the last pages, lets each task rest, ends those that someone listens to, and hears
//! their streams and webhooks out.

use std::mem;

use futures_util::future::join_all;
use serde_json::{Value, json};

use super::{
    play::{A_MOMENT, Player},
    request::WHOLE_HISTORY,
    trace::CallInfo,
};
use crate::{
    a2a::{
        binding::Call,
        fixtures,
        model::{
            Operation::{self, CancelTask, GetTask, ListPushConfigs},
            state,
            view::state_of,
        },
    },
    engine::Halt,
};

impl Player<'_> {
    pub async fn end(&mut self) -> Result<(), Halt> {
        self.await_answers().await?;
        // Enough for a page for each task, so a listing that goes on is left unfinished.
        for _ in 0..=self.trace.tasks.len() {
            let mut info = CallInfo::default();
            let Some(call) = self.next_page(&mut info) else {
                break;
            };
            self.begin(call, info).await?;
            self.await_answers().await?;
        }
        let mut ended = Vec::new();
        for task in 0..self.trace.tasks.len() {
            if self.end_task(task).await? {
                ended.push(task);
            }
        }
        self.hear_streams_out(&ended).await?;
        self.hear_webhooks_out(&ended).await
    }

    /// Gives whether the task has ended.
    async fn end_task(&mut self, task: usize) -> Result<bool, Halt> {
        let has_webhook = (self.trace.calls_on(task).map(|call| &call.info))
            .chain(self.streams.iter().map(|open| &open.info))
            .any(|info| info.task == Some(task) && info.webhook.is_some());
        if has_webhook {
            let params = json!({ "taskId": self.trace.tasks[task].id });
            self.ask(task, ListPushConfigs, params).await?;
        }
        let now = self.read_at_rest(task).await?;
        let has_stream = self.streams.iter().any(|it| it.info.task == Some(task));
        if now.is_null() || state::is_terminal(state_of(&now)) || !(has_stream || has_webhook) {
            return Ok(state::is_terminal(state_of(&now)));
        }
        let params = json!({ "id": self.trace.tasks[task].id });
        self.ask(task, CancelTask, params).await?;
        let now = self.read_at_rest(task).await?;
        Ok(state::is_terminal(state_of(&now)))
    }

    /// The task once it has done what it was asked to. Null if it cannot be read.
    async fn read_at_rest(&mut self, task: usize) -> Result<Value, Halt> {
        let session = &self.sessions[0];
        let read = json!({ "id": self.trace.tasks[task].id, "historyLength": WHOLE_HISTORY });
        let now = self.ask(task, GetTask, read.clone()).await?;
        let is_canceled = (self.trace.calls_on(task)).any(|it| it.is(CancelTask) && it.is_served());
        let may_fail = self.trace.calls_on(task).any(|it| it.info.may_fail)
            || (self.streams.iter()).any(|it| it.info.task == Some(task) && it.info.may_fail);
        let (patience, wanted): (_, fn(&str) -> bool) = match is_canceled {
            true => (session.grace(), state::is_terminal),
            // Nothing says that work which has crashed must come to rest.
            false if may_fail => (A_MOMENT, state::is_at_rest),
            false => (session.timeout(), state::is_at_rest),
        };
        if now.is_null() || wanted(state_of(&now)) || self.trace.tasks[task].is_held {
            return Ok(now);
        }
        match fixtures::poll(session, now, patience, wanted).await {
            // The task may have been purged, which the next read shows.
            Ok(_) | Err(Halt::NotTestable(_)) => self.ask(task, GetTask, read).await,
            Err(halt) => Err(halt),
        }
    }

    /// The result of a call on the trial's own interface. Null if it gave none.
    async fn ask(
        &mut self,
        task: usize,
        operation: Operation,
        params: Value,
    ) -> Result<Value, Halt> {
        let info = CallInfo {
            task: Some(task),
            ..CallInfo::default()
        };
        let before = self.trace.calls.len();
        self.begin(Call::new(operation, params), info).await?;
        self.await_answers().await?;
        let made = self.trace.calls[before..].last();
        let result = made.and_then(|call| call.record.payloads.first());
        Ok(result.cloned().unwrap_or_default())
    }

    async fn hear_streams_out(&mut self, ended: &[usize]) -> Result<(), Halt> {
        let mut streams = mem::take(&mut self.streams);
        if !streams.is_empty() {
            self.trace.is_scripted = fixtures::is_scripted(&self.sessions[0]).await;
        }
        let due = (streams.iter_mut())
            .filter(|open| open.info.task.is_some_and(|task| ended.contains(&task)))
            .map(|open| {
                open.info.was_awaited = true;
                open.stream.catch_up()
            });
        for heard in join_all(due).await {
            heard?;
        }
        streams.into_iter().try_for_each(|open| self.close(open))
    }

    async fn hear_webhooks_out(&self, ended: &[usize]) -> Result<(), Halt> {
        let trace = &self.trace;
        let due = ended.iter().flat_map(|task| trace.listening(*task));
        let due = Vec::from_iter(due.map(|(_, hook)| &hook.webhook));
        join_all((due.iter()).map(|it| it.wait(A_MOMENT, |calls| !calls.is_empty()))).await;
        if !trace.has_deliveries() {
            return Ok(());
        }
        let heard = join_all(due.iter().map(|it| it.await_end(&self.sessions[0])));
        heard.await.into_iter().collect()
    }
}
