//! Lets a listing catch up with the tasks that a session has just changed. Nothing in §3.1.4 says
//! that it must do so at once, and an index or a replica does not. Asked before each ListTasks.

use std::{
    cmp::Reverse,
    collections::HashMap,
    sync::Mutex,
    time::{Duration, Instant},
};

use chrono::{DateTime, Utc};
use serde_json::{Value, json};

use super::{Fact, Session};
use crate::{
    a2a::{
        binding::{Call, Record},
        model::{
            Operation, state,
            view::{grain, list, payload, state_of, status_message_id, text, updated_at},
        },
    },
    engine::{lock, sort_by_key},
};

/// The latest changes of a session stand for the earlier ones.
const MOST_AWAITED: usize = 8;
const PAUSE: Duration = Duration::from_millis(100);

#[derive(Clone)]
struct Change {
    context: String,
    /// Empty while the task moves on by itself.
    state: String,
    /// When the task came to rest. A stream may stamp its events on its own, and gives none.
    since: Option<DateTime<Utc>>,
    /// The IDs of its status messages so far, the latest last. They tell turns apart where times cannot.
    messages: Vec<String>,
    seen: Instant,
    is_listed: bool,
}

#[derive(Default)]
pub struct ListingLag(Mutex<Changes>);

#[derive(Default)]
struct Changes {
    by_task: HashMap<String, Change>,
    has_caught_up: bool,
    has_been_awaited_in_vain: bool,
}

impl ListingLag {
    pub fn forget(&self, task_id: &str) {
        lock(&self.0).by_task.remove(task_id);
    }

    /// By the time of the change, since a session can learn late of a shared fixture's tasks.
    fn latest(&self, mut tasks: Vec<String>) -> Vec<String> {
        let changes = lock(&self.0);
        let seen = |id: &String| changes.by_task.get(id).map(|it| it.seen);
        sort_by_key(&mut tasks, |id| (Reverse(seen(id)), id.clone()));
        tasks.dedup();
        tasks.truncate(MOST_AWAITED);
        tasks
    }
}

impl Session {
    /// Notes the states in which a write, or the reading of a running task, left tasks.
    pub(super) fn note_changes(&self, record: &Record) {
        if !record.dialect.has(Operation::ListTasks) {
            return;
        }
        let is_own = record.operation.is_some_and(Operation::sends_message);
        let mut changes = lock(&self.context.listing_lag.0);
        let last = record.payloads.iter().rev().find_map(|reply| {
            let holder = payload(reply).map_or(reply, |(_, holder)| holder);
            holder["status"].is_object().then_some(holder)
        });
        let Some(holder) = last else { return };
        let id = text(
            holder,
            if holder["id"].is_string() {
                "id"
            } else {
                "taskId"
            },
        );
        let now = Some(state_of(holder)).filter(|now| state::is_at_rest(now));
        let now = now.unwrap_or_default();
        let since = updated_at(holder).filter(|_| !now.is_empty() && !record.streamed);
        let is_news = match changes.by_task.get(id) {
            // A message may have brought it back to the same state.
            Some(known) => known.state != now || known.since < since || is_own,
            // The stream that started it may still be open.
            None => is_own && !id.is_empty() || self.has_made(id),
        };
        if is_news {
            let known = changes.by_task.remove(id);
            let mut messages = known.map(|it| it.messages).unwrap_or_default();
            let message = status_message_id(holder);
            messages.retain(|it| it != message && !it.is_empty());
            messages.push(message.to_owned());
            let change = Change {
                context: text(holder, "contextId").to_owned(),
                state: now.to_owned(),
                since,
                messages,
                seen: Instant::now(),
                is_listed: false,
            };
            changes.by_task.insert(id.to_owned(), change);
            self.observe(Fact::TaskChanged(id.to_owned()));
        }
    }

    fn has_made(&self, id: &str) -> bool {
        (self.client()).is_ok_and(|it| it.footprint().made().tasks.contains_key(id))
    }

    /// Waits until the listing shows this session's changes, or each is a grace period old. These
    /// calls are not judged: the trial's own then show whatever is still wrong.
    pub async fn await_listing(&self) {
        for id in self
            .context
            .listing_lag
            .latest(self.journal.changed_tasks())
        {
            let mut has_waited = false;
            while let (Some(change), None) = (self.unlisted(&id), self.setback()) {
                let is_late = change.seen.elapsed() > self.context.grace();
                let shown = self.is_listed(&id, &change).await;
                {
                    let changes = &mut *lock(&self.context.listing_lag.0);
                    changes.has_caught_up |= has_waited && shown == Some(true);
                    changes.has_been_awaited_in_vain |= has_waited && is_late;
                    if (shown != Some(false) || is_late)
                        && let Some(known) = changes.by_task.get_mut(&id)
                    {
                        known.is_listed |= known.seen == change.seen;
                        break;
                    }
                }
                has_waited = true;
                tokio::time::sleep(PAUSE).await;
            }
        }
    }

    fn unlisted(&self, id: &str) -> Option<Change> {
        let changes = lock(&self.context.listing_lag.0);
        let is_broken = changes.has_been_awaited_in_vain && !changes.has_caught_up;
        let change = changes.by_task.get(id)?;
        (!change.is_listed && !is_broken).then(|| change.clone())
    }

    /// None if the listing cannot tell.
    async fn is_listed(&self, id: &str, change: &Change) -> Option<bool> {
        let mut query = json!({ "historyLength": 0 });
        if !change.context.is_empty() {
            query["contextId"] = change.context.as_str().into();
        }
        let call = Call::new(Operation::ListTasks, query);
        let Ok(record) = self.read_unjudged(call).await else {
            return self.setback().map(|_| false);
        };
        let page = record.payloads.first().filter(|_| record.error.is_none())?;
        let is_current = |task: &Value| {
            let times = updated_at(task).zip(change.since);
            let mut replaced = change.messages.iter().rev().skip(1);
            let is_older = times.is_some_and(|(shown, since)| since - shown >= grain(shown))
                || replaced.any(|it| it == status_message_id(task));
            change.state.is_empty() || (state_of(task) == change.state && !is_older)
        };
        let found = list(page, "tasks").iter().find(|task| task["id"] == id);
        let may_come_later = !change.context.is_empty() && !text(page, "nextPageToken").is_empty();
        found.map(is_current).or((!may_come_later).then_some(false))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn older_changes_that_a_session_learns_of_later_do_not_crowd_out_its_own() {
        let (lag, now) = (ListingLag::default(), Instant::now());
        let ids = Vec::from_iter((0..=MOST_AWAITED).map(|it| it.to_string()));
        for (index, id) in ids.iter().enumerate() {
            let change = Change {
                context: String::new(),
                state: String::new(),
                since: None,
                messages: Vec::new(),
                seen: if index == 0 { now + PAUSE } else { now },
                is_listed: false,
            };
            lock(&lag.0).by_task.insert(id.clone(), change);
        }
        let latest = lag.latest([&ids[..], &ids[1..]].concat());
        assert_eq!(latest, ids[..MOST_AWAITED]);
    }
}
