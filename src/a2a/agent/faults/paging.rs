//! Faults in the order, pages and counts of ListTasks (§3.1.4). Listed in `faults::ALL`.

use serde_json::{Value, json};

use super::remember_new_tasks;
use crate::{
    a2a::agent::{
        call::{Answer, Call, Error, Reply},
        catalog::{Fault, fault},
        json::{items, items_mut, set, take, text},
        setup::{Setup, Shareable},
        tools::*,
        wire::Operations,
    },
    engine::sort_by_key,
};

const SIZE: &str = "/pageSize";
const TOKEN: &str = "/pageToken";

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    fault("CORE-LIST-002", "list-ignores-token", "Every page is the first", |agent| {
        repage(agent, |listing| listing.start = 0);
    }),
    fault("CORE-LIST-002", "list-skips-between-pages", "The task after each page is skipped", |agent| {
        repage(agent, |listing| listing.start += usize::from(listing.start > 0));
    }),
    fault("CORE-LIST-002", "list-repeats-between-pages", "Each page starts with the last task of the one before", |agent| {
        repage(agent, |listing| listing.start = listing.start.saturating_sub(1));
    }),
    fault("CORE-LIST-002", "list-has-one-page", "`nextPageToken` is always empty", |agent| {
        agent.payloads(LIST, |_, page| page["nextPageToken"] = "".into());
    }),
    fault("CORE-LIST-002", "list-drops-short-last-page", "A last page that is not full is never announced", |agent| {
        repage(agent, |listing| {
            if listing.tasks.len() > listing.size {
                listing.tasks.truncate(listing.tasks.len() / listing.size * listing.size);
            }
        });
    }),
    fault("CORE-LIST-002", "list-token-drops-filters", "Later pages forget the filters", |agent| {
        agent.calls(LIST, |call| {
            if !call.text(TOKEN).is_empty() {
                take(&mut call.params, "/contextId");
                take(&mut call.params, "/status");
            }
        });
    }),
    fault("CORE-LIST-017", "list-pages-by-offset", "The page token is an offset", |agent| {
        agent.around(LIST, by_offset);
    }),
    fault("CORE-LIST-017", "filtered-list-pages-by-offset", "The page token is an offset, where tasks are filtered by state", |agent| {
        agent.around(LIST, |call, next| async move {
            if call.has("/status") { by_offset(call, next).await } else { next.run(call).await }
        });
    }),
    fault("CORE-LIST-017", "list-cursor-is-a-task", "The page token names a task, so paging starts over once that task is updated", |agent| {
        repage(agent, |_| {});
    }),
    fault("CORE-LIST-017", "list-cursor-lost-on-update", "The page after a task that has since been updated is empty", |agent| {
        agent.around(LIST, |call, next| async move {
            let mut listing = Listing::of(&call, &next).await?;
            let token = |task: &Value| format!("{}{}", text(task, "/id"), text(task, "/status/state"));
            if !call.text(TOKEN).is_empty() {
                let last = listing.tasks.iter().position(|task| token(task) == call.text(TOKEN));
                listing.start = last.map_or(listing.total, |last| last + 1);
            }
            listing.page(token)
        });
    }),
    fault("CORE-LIST-003", "list-oldest-first", "Tasks are listed oldest first", |agent| reorder(agent, |tasks| tasks.reverse())),
    fault("CORE-LIST-003", "list-sorted-by-id", "Tasks are listed by ID", |agent| {
        reorder(agent, |tasks| sort_by_key(tasks, |task| task["id"].to_string()));
    }),
    fault("CORE-LIST-003", "list-sorted-by-creation", "Tasks are listed by creation, not by last update", |agent| {
        let seen = remember_new_tasks(agent);
        reorder(agent, move |tasks| {
            seen.with(|seen| sort_by_key(tasks, |task| std::cmp::Reverse(seen.get(text(task, "/id")).map(|first| first.0))));
        });
    }),
    fault("CORE-LIST-003", "list-sorted-within-page", "Pages are cut from the oldest end, and only then sorted", |agent| {
        agent.payloads(LIST, |_, page| items_mut(page, "/tasks").reverse());
        reorder(agent, |tasks| tasks.reverse());
    }),
    fault("CORE-LIST-004", "list-omits-empty-token", "The last page has no `nextPageToken`", |agent| {
        on_last_page(agent, |page| drop(take(page, "/nextPageToken")));
    }).on(JSON_BINDINGS),
    fault("CORE-LIST-004", "list-token-null", "The last page's `nextPageToken` is null", |agent| {
        on_last_page(agent, |page| page["nextPageToken"] = Value::Null);
    }).on(JSON_BINDINGS),
    fault("CORE-LIST-004", "list-token-never-empty", "The last page has a token too, and so has the empty one after it", |agent| {
        past_the_end(agent);
        on_last_page(agent, |page| page["nextPageToken"] = END.into());
    }),
    fault("CORE-LIST-009", "list-ignores-page-size", "A page holds 50 tasks, whatever is asked", |agent| repage(agent, |listing| listing.size = 50)),
    fault("CORE-LIST-009", "list-page-one-too-long", "The task fetched to see if more follow stays on the page", |agent| {
        agent.payloads(LIST, |_, page| page["pageSize"] = page["pageSize"].as_u64().map(|size| size - 1).into());
        repage(agent, |listing| listing.size += 1);
    }),
    fault("CORE-LIST-009", "list-page-size-unbounded", "A `pageSize` above 100 is served in full", |agent| {
        agent.around(LIST, |mut call, next| async move {
            let Some(size @ 101..) = call.number(SIZE) else { return next.run(call).await };
            take(&mut call.params, SIZE);
            let mut listing = Listing::of(&call, &next).await?;
            listing.size = size as usize;
            listing.page(|last| text(last, "/id").to_owned())
        });
    }),
    fault("CORE-LIST-013", "list-default-size-100", "Without `pageSize`, a page holds 100 tasks", |agent| {
        agent.calls(LIST, |call| {
            if !call.has(SIZE) {
                set(&mut call.params, SIZE, 100);
            }
        });
    }),
    fault("CORE-LIST-010", "list-total-is-page-length", "`totalSize` counts the page", |agent| {
        agent.payloads(LIST, |_, page| page["totalSize"] = items(page, "/tasks").len().into());
    }),
    fault("CORE-LIST-010", "list-total-is-zero", "`totalSize` is never set", |agent| agent.payloads(LIST, |_, page| page["totalSize"] = 0.into())),
    fault("CORE-LIST-010", "list-total-counts-the-rest", "`totalSize` leaves out the earlier pages", |agent| {
        repage(agent, |listing| listing.total -= listing.start);
    }),
    fault("CORE-LIST-010", "list-total-ignores-filters", "`totalSize` counts every task", |agent| recount(agent, |_| json!({}))),
    fault("CORE-LIST-010", "list-total-ignores-status", "`totalSize` heeds the context filter alone", |agent| {
        recount(agent, |call| json!({"contextId": call.params["contextId"]}));
    }),
    fault("CORE-LIST-014", "list-size-is-zero", "The response's `pageSize` is never set", |agent| agent.payloads(LIST, |_, page| page["pageSize"] = 0.into())),
    fault("CORE-LIST-014", "list-size-is-default", "The response's `pageSize` is always 50", |agent| agent.payloads(LIST, |_, page| page["pageSize"] = 50.into())),
    fault("CORE-LIST-015", "list-zero-size-is-unset", "A `pageSize` of 0 is taken for none given", |agent| adjust_size(agent, |size| if size == 0 { 50 } else { size })),
    fault("CORE-LIST-015", "list-clamps-size", "A `pageSize` above 100 is lowered in silence", |agent| adjust_size(agent, |size| size.min(100))),
];

/// All that a call matches, for a fault to cut its own page from.
struct Listing {
    tasks: Vec<Value>,
    start: usize,
    size: usize,
    total: usize,
}

impl Listing {
    async fn of(call: &Call, next: &Operations) -> Result<Self, Error> {
        let mut from_start = call.clone();
        take(&mut from_start.params, TOKEN);
        let first = next.value(from_start.clone()).await?;
        let tasks = match text(&first, "/nextPageToken") {
            "" => items(&first, "/tasks").to_vec(),
            _ => next.all_tasks(&from_start).await?,
        };
        Ok(Self {
            start: 0,
            size: first["pageSize"].as_u64().unwrap_or(1) as usize,
            total: tasks.len(),
            tasks,
        })
    }

    /// Starts after the task whose ID the call has for a token, which makes that a true cursor.
    fn seek(&mut self, call: &Call) -> Result<(), Error> {
        if !call.text(TOKEN).is_empty() {
            let last = self
                .tasks
                .iter()
                .position(|task| task["id"] == call.text(TOKEN));
            self.start =
                last.ok_or_else(|| Error::invalid("pageToken", "is not from an earlier page"))? + 1;
        }
        Ok(())
    }

    fn page(self, token_after: impl FnOnce(&Value) -> String) -> Answer {
        let rest = self.tasks.get(self.start..).unwrap_or_default();
        let (page, later) = rest.split_at(self.size.min(rest.len()));
        let token = later
            .first()
            .and(page.last())
            .map(token_after)
            .unwrap_or_default();
        Ok(Reply::One(
            json!({"tasks": page, "nextPageToken": token, "pageSize": self.size, "totalSize": self.total}),
        ))
    }
}

async fn by_offset(call: Call, next: Operations) -> Answer {
    let mut listing = Listing::of(&call, &next).await?;
    listing.start = match call.text(TOKEN) {
        "" => 0,
        offset => offset
            .parse()
            .map_err(|error| Error::invalid("pageToken", error))?,
    };
    let offset = listing.start.saturating_add(listing.size).to_string();
    listing.page(|_| offset)
}

fn relist(agent: &mut Setup, order: impl Fn(&mut [Value]) + Shareable, cut: fn(&mut Listing)) {
    let order = std::sync::Arc::new(order);
    agent.around(LIST, move |call, next| {
        let order = order.clone();
        async move {
            let mut listing = Listing::of(&call, &next).await?;
            order(&mut listing.tasks);
            listing.seek(&call)?;
            cut(&mut listing);
            listing.page(|last| text(last, "/id").to_owned())
        }
    });
}

fn reorder(agent: &mut Setup, order: impl Fn(&mut [Value]) + Shareable) {
    relist(agent, order, |_| {});
}

fn repage(agent: &mut Setup, cut: fn(&mut Listing)) {
    relist(agent, |_| {}, cut);
}

fn on_last_page(agent: &mut Setup, change: fn(&mut Value)) {
    agent.payloads(LIST, move |_, page| {
        if page["nextPageToken"] == "" {
            change(page);
        }
    });
}

const END: &str = "end";

/// Serves the token `END` with an empty page that has the same token.
fn past_the_end(agent: &mut Setup) {
    agent.around(LIST, |call, next| async move {
        if call.text(TOKEN) != END {
            return next.run(call).await;
        }
        let listing = Listing::of(&call, &next).await?;
        reply(&call, json!({"tasks": [], "nextPageToken": END, "pageSize": listing.size, "totalSize": listing.total}))
    });
}

fn recount(agent: &mut Setup, filters: fn(&Call) -> Value) {
    agent.around(LIST, move |call, next| async move {
        let mut page = next.value(call.clone()).await?;
        page["totalSize"] = next
            .value(call.then(call.operation, filters(&call)))
            .await?["totalSize"]
            .take();
        Ok(Reply::One(page))
    });
}

fn adjust_size(agent: &mut Setup, adjust: fn(i64) -> i64) {
    agent.calls(LIST, move |call| {
        if let Some(size) = call.number(SIZE) {
            set(&mut call.params, SIZE, adjust(size));
        }
    });
}
