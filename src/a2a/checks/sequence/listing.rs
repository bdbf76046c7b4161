//! The invariants of ListTasks (§3.1.4). They speak only of steady tasks: those that read the same
//! before a listing's first page and after its last. Asked when a sequence ends.

use std::collections::BTreeMap;

use chrono::DateTime;
use serde_json::Value;

use super::trace::{InvariantFindings, Trace, TracedCall};
use crate::{
    a2a::{
        checks::compare::not_newest_first,
        model::view::{brief, grain, integer, list, state_of, status_message_id, text, updated_at},
    },
    engine::{Failure, text::count},
};

/// A task on a page, with its path there.
type Row<'a> = (&'a TracedCall, String, &'a Value);

pub fn judge(trace: &Trace, report: &mut InvariantFindings) {
    let mut walks: BTreeMap<usize, Vec<&TracedCall>> = BTreeMap::new();
    for call in &trace.calls {
        if let Some(number) = call.info.walk {
            walks.entry(number).or_default().push(call);
        }
    }
    for pages in walks.values().filter(|pages| pages[0].is_served()) {
        Walk::of(trace, pages).judge(report);
    }
}

/// The pages of one listing.
struct Walk<'a> {
    trace: &'a Trace,
    pages: &'a [&'a TracedCall],
    request: &'a Value,
    rows: Vec<Row<'a>>,
    steady: Vec<&'a Value>,
    /// Every task of the context is steady, and no message may have made another.
    is_calm: bool,
}

impl<'a> Walk<'a> {
    fn of(trace: &'a Trace, pages: &'a [&'a TracedCall]) -> Self {
        let request = &pages[0].record.params;
        let span = (pages[0].info.sent, pages[pages.len() - 1].info.answered);
        let start = |task| trace.calls_on(task).map(|it| it.info.sent).min();
        let own = Vec::from_iter((0..trace.tasks.len()).filter(|task| {
            request["contextId"] == trace.tasks[*task].context_id && start(*task) < Some(span.1)
        }));
        let steady = Vec::from_iter(own.iter().filter_map(|task| steady(trace, *task, span)));
        let rows = pages.iter().flat_map(|page| {
            let tasks = page.record.payloads.iter().flat_map(|it| list(it, "tasks"));
            (tasks.enumerate()).map(|(index, task)| (*page, format!("tasks[{index}]"), task))
        });
        let is_untraced =
            |call: &TracedCall| call.info.starts.is_some() && call.info.task.is_none();
        Self {
            trace,
            pages,
            request,
            rows: rows.collect(),
            is_calm: steady.len() == own.len() && !trace.calls.iter().any(is_untraced),
            steady,
        }
    }

    /// The rule of paging that a lost or repeated task breaks.
    fn paging(&self) -> &'static str {
        match self.is_calm {
            true => "CORE-LIST-002",
            false => "CORE-LIST-017",
        }
    }

    fn judge(&self, report: &mut InvariantFindings) {
        for page in self.pages {
            self.page(page, report);
        }
        for row in &self.rows {
            self.belongs(row, report);
        }
        for task in &self.steady {
            self.has_once(task, report);
        }
        let is_steady = |row: &&Row| self.steady.iter().any(|it| it["id"] == row.2["id"]);
        let steady = Vec::from_iter(self.rows.iter().filter(is_steady));
        for ((.., before), (page, at, task)) in steady.iter().zip(steady.iter().skip(1)) {
            if let Some(failure) = not_newest_first(at, before, task)
                && before["id"] != task["id"]
            {
                report.judge(page, "CORE-LIST-003", failure);
            }
        }
    }

    fn page(&self, page: &TracedCall, report: &mut InvariantFindings) {
        let Some(body) = page.record.payloads.first() else {
            // An internal error counts against the operation.
            if page.has_crashed() {
                return;
            }
            let expected = "the page after the agent's own token";
            let failure = Failure::new("error", expected, page.record.describe());
            return report.judge(page, self.paging(), Some(failure));
        };
        if let Some(size @ 1..) = integer(&self.request["pageSize"]) {
            let count = list(body, "tasks").len();
            let failure = (count as i64 > size).then(|| {
                let expected = format!("at most {size}, the pageSize");
                Failure::new("tasks", expected, format!("{count} tasks"))
            });
            report.judge(page, "CORE-LIST-009", failure);
        }
        // Counting what came keeps a broken filter from failing this too.
        if self.is_calm && self.pages.len() == 1 && self.is_whole() {
            let (count, total) = (self.rows.len() as i64, integer(&body["totalSize"]));
            let failure = (total != Some(count)).then(|| {
                let expected = format!("{count}, the tasks that match");
                Failure::new("totalSize", expected, total.unwrap_or(0).to_string())
            });
            report.judge(page, "CORE-LIST-010", failure);
        }
    }

    fn is_whole(&self) -> bool {
        let last = self.pages[self.pages.len() - 1].record.payloads.first();
        last.is_some_and(|page| text(page, "nextPageToken").is_empty())
    }

    fn belongs(&self, (page, at, task): &Row, report: &mut InvariantFindings) {
        let (wanted, context) = (&self.request["contextId"], text(task, "contextId"));
        let is_foreign = !context.is_empty() && wanted != context;
        let failure = is_foreign.then(|| {
            Failure::new(
                format!("{at}.contextId"),
                brief(wanted),
                format!("{context:?}"),
            )
        });
        report.judge(page, "CORE-LIST-006", failure);
        let starts = self.trace.calls.iter().filter(|it| {
            it.info.starts.is_some() && it.record.params["message"]["contextId"] == *wanted
        });
        let mut untraced = starts.filter(|it| it.info.task.is_none()).peekable();
        if untraced.peek().is_some() && untraced.all(|it| it.is_refused() && !it.info.may_fail) {
            let is_known = self.trace.tasks.iter().any(|it| task["id"] == it.id);
            let expected = "no task for a message that was refused";
            let failure = (!is_known && !is_foreign)
                .then(|| Failure::new(at, expected, format!("task {}", task["id"])));
            report.judge(page, "CORE-ERR-007", failure);
        }
    }

    /// Whether the filters let a task through, and the rule that says so. None if the agent's
    /// clock is too coarse to tell.
    fn matches(&self, task: &Value) -> Option<(bool, &'static str)> {
        let status = text(self.request, "status");
        if !status.is_empty() && status != state_of(task) {
            return Some((false, "CORE-LIST-007"));
        }
        let Ok(from) = DateTime::parse_from_rfc3339(text(self.request, "statusTimestampAfter"))
        else {
            let by_status = !status.is_empty();
            return Some((
                true,
                if by_status {
                    "CORE-LIST-007"
                } else {
                    "CORE-LIST-006"
                },
            ));
        };
        let time = updated_at(task)?;
        let grain = grain(time);
        match time - from.to_utc() {
            ahead if ahead.is_zero() => Some((true, "CORE-LIST-019")),
            ahead => (ahead.abs() >= grain).then(|| (ahead >= grain, "CORE-LIST-008")),
        }
    }

    fn has_once(&self, task: &Value, report: &mut InvariantFindings) {
        let Some((matches, filter)) = self.matches(task) else {
            return;
        };
        let (id, last) = (&task["id"], self.pages[self.pages.len() - 1]);
        let described = format!("{} since {}", state_of(task), task["status"]["timestamp"]);
        let is_paged = self.pages.len() > 1;
        let mut rows = self.rows.iter().filter(|row| row.2["id"] == *id);
        let Some((page, at, listed)) = rows.next() else {
            if self.is_whole() {
                let failure = matches.then(|| {
                    Failure::new(
                        "tasks",
                        format!("task {id} on some page: it matches, and has been {described}"),
                        format!("{} in all, without it", count(self.rows.len(), "task")),
                    )
                });
                // With one page, only a filter can have lost it.
                let by_paging = is_paged && matches && filter != "CORE-LIST-019";
                report.judge(
                    last,
                    if by_paging { self.paging() } else { filter },
                    failure,
                );
            }
            return;
        };
        let failure = (!matches).then(|| {
            let got = format!("task {id}, which has been {described}");
            Failure::new(at, "only tasks that match the filters", got)
        });
        report.judge(page, filter, failure);
        report.judge(page, "CORE-LIST-016", stale(at, listed, task));
        match rows.next() {
            Some((page, at, _)) => {
                let expected = "a task that no earlier page had";
                let failure = Failure::new(format!("{at}.id"), expected, format!("{id} again"));
                report.judge(page, self.paging(), Some(failure));
            }
            None if is_paged => report.judge(page, self.paging(), None),
            None => {}
        }
    }
}

/// The task, if it was at rest and unchanged from one time to the other.
fn steady(trace: &Trace, task: usize, span: (usize, usize)) -> Option<&Value> {
    let [before, after] = trace.around(task, span)?;
    let status = |task| {
        let time = updated_at(task).map(|time| time.timestamp_millis());
        (state_of(task), time, status_message_id(task))
    };
    (status(before.task) == status(after.task)).then_some(after.task)
}

/// Where a listed task's status is not the stored one. A listing may leave out its message and time.
fn stale(at: &str, listed: &Value, stored: &Value) -> Option<Failure> {
    let ids = [listed, stored].map(status_message_id);
    let is_older = (updated_at(listed).zip(updated_at(stored)))
        .is_some_and(|(shown, kept)| kept - shown >= grain(shown));
    let member = if state_of(listed) != state_of(stored) {
        "state"
    } else if !ids.contains(&"") && ids[0] != ids[1] {
        "message"
    } else if is_older {
        "timestamp"
    } else {
        return None;
    };
    let [got, expected] = [listed, stored].map(|task| match &task["status"][member] {
        Value::String(word) => word.clone(),
        message => brief(message),
    });
    let expected = format!("{expected}, as GetTask has");
    Some(Failure::new(format!("{at}.status.{member}"), expected, got))
}
