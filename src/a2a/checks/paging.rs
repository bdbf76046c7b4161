//! Checks of page sizes, tokens and totals of ListTasks (§3.1.4). Run by `x-check` steps.

use std::collections::HashSet;

use futures_util::{StreamExt, TryStreamExt, stream};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{ensure, untestable};
use crate::{
    a2a::{
        binding::Call,
        fixtures::{
            self, Given,
            listing::{
                ContextTasks, Page, join, listed, open_context, page, require_listed, tick, walk,
            },
        },
        model::{
            Operation,
            view::{brief, integer, list, state_of, text},
        },
        session::{Intent, Session},
    },
    engine::Halt,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PageSize {
    size: u64,
}

fn distinct(pages: &[Page]) -> usize {
    listed(pages)
        .map(|(task, ..)| text(task, "id"))
        .collect::<HashSet<_>>()
        .len()
}

fn repeats(pages: &[Page]) -> bool {
    distinct(pages) < listed(pages).count()
}

/// The context's tasks in pages of `size`, up to the one that completes them or repeats a task.
async fn paged(session: &Session, size: u64) -> Result<(ContextTasks, Vec<Page>), Halt> {
    let (own, _) = ContextTasks::listed(session).await?;
    let query = own.query(json!({ "pageSize": size, "historyLength": 0 }));
    let pages = walk(session, query, |pages| {
        distinct(pages) >= own.0.len() || repeats(pages)
    })
    .await?;
    Ok((own, pages))
}

fn no_repeat(pages: &[Page], expected: &str) -> Result<(), Halt> {
    let mut seen = HashSet::new();
    match listed(pages).find(|(task, ..)| !seen.insert(text(task, "id"))) {
        Some((task, page, at)) => Err(page.failure(
            format!("{at}.id"),
            expected,
            format!("{} again", task["id"]),
        )),
        None => Ok(()),
    }
}

pub async fn cover_all(session: &Session, PageSize { size }: PageSize) -> Result<(), Halt> {
    let (own, pages) = paged(session, size).await?;
    no_repeat(&pages, "a task that no earlier page had")?;
    if let Some((task, page, at)) =
        listed(&pages).find(|(task, ..)| own.0.iter().all(|each| each["id"] != task["id"]))
    {
        return Err(page.failure(
            at,
            "a task that matches the filter, on later pages too",
            format!("task {}", task["id"]),
        ));
    }
    let all: Vec<_> = own.0.iter().collect();
    require_listed(
        session,
        &pages,
        &all,
        "of this context, on one page or another",
    )
    .await?;
    if pages.len() == 1 {
        untestable("all came on one page; see CORE-LIST-009")
    } else {
        Ok(())
    }
}

pub async fn end(session: &Session, PageSize { size }: PageSize) -> Result<(), Halt> {
    let (own, pages) = paged(session, size).await?;
    match pages.last() {
        Some(last) if distinct(&pages) == own.0.len() => ensure(
            last.token().is_empty(),
            &last.record,
            "nextPageToken",
            "\"\", since no task is left",
            brief(&last.body["nextPageToken"]),
        ),
        _ => untestable("the pages do not reach the last task; see CORE-LIST-002"),
    }
}

pub async fn are_bounded(session: &Session, PageSize { size }: PageSize) -> Result<(), Halt> {
    let (_, pages) = paged(session, size).await?;
    pages.iter().try_for_each(|page| {
        let count = page.tasks().len() as u64;
        ensure(
            count <= size,
            &page.record,
            "tasks",
            format!("at most {size}, the pageSize"),
            format!("{count} tasks"),
        )
    })
}

fn total_is(page: &Page, count: usize) -> Result<(), Halt> {
    let total = &page.body["totalSize"];
    let got = integer(total).map_or_else(|| brief(total), |total| total.to_string());
    ensure(
        got == count.to_string(),
        &page.record,
        "totalSize",
        format!("{count}, the tasks that match on all pages"),
        got,
    )
}

pub async fn count_all(session: &Session) -> Result<(), Halt> {
    let (own, pages) = paged(session, 2).await?;
    pages
        .iter()
        .try_for_each(|page| total_is(page, own.0.len()))?;
    let wanted = state_of(&own.0[0]);
    let filtered = page(
        session,
        own.query(json!({ "status": wanted, "historyLength": 0 })),
    )
    .await?;
    // Counting what came keeps a broken filter from failing this too.
    if filtered.token().is_empty() {
        total_is(&filtered, filtered.tasks().len())
    } else {
        Ok(())
    }
}

pub async fn hold_their_place(session: &Session) -> Result<(), Halt> {
    let first = open_context(session, Given::Task).await?;
    let second = join(session, &first, Intent::COMPLETE).await?;
    let mut query = json!({ "contextId": first["contextId"], "pageSize": 1, "historyLength": 0 });
    let calm = walk(session, query.clone(), |pages| pages.len() >= 2).await?;
    let is_ours = |task: &Value| task["id"] == first["id"] || task["id"] == second["id"];
    if calm.len() != 2 || distinct(&calm) != 2 || !listed(&calm).all(|(task, ..)| is_ours(task)) {
        return untestable("it needs a list that pages when nothing changes; see CORE-LIST-002");
    }
    tick(&second).await;
    join(session, &first, Intent::COMPLETE).await?;
    query["pageToken"] = calm[0].token().into();
    let mut pages: Vec<_> = calm.into_iter().take(1).collect();
    pages.extend(walk(session, query, |pages| pages.len() >= 3).await?);
    no_repeat(
        &pages,
        "the page after the token, whatever was added since; an offset moves, a cursor does not",
    )?;
    require_listed(
        session,
        &pages,
        &[&first, &second],
        "that existed at the first page",
    )
    .await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Limit {
    most: i64,
    #[serde(default)]
    request: Map<String, Value>,
}

/// No page of `request` holds more than `most`. The agent may refuse the request instead.
pub async fn limit(session: &Session, Limit { most, request }: Limit) -> Result<(), Halt> {
    const FILLERS_AT_ONCE: usize = 4;
    let request = Value::from(request);
    for filled in [false, true] {
        let record = session
            .call(Call::new(Operation::ListTasks, request.clone()))
            .await?;
        if record.error.is_some() && request["pageSize"].is_number() {
            return session.expect_error(&record, &[]);
        }
        let body = session.set_up(&record, session.expect_ok(&record))?;
        let count = list(&body, "tasks").len() as i64;
        ensure(
            count <= most,
            &record,
            "tasks",
            format!("at most {most}"),
            format!("{count} tasks"),
        )?;
        let total = integer(&body["totalSize"]).unwrap_or_default().max(count);
        if total > most || !text(&body, "nextPageToken").is_empty() {
            return Ok(());
        }
        // So many messages are free only on a test agent.
        if filled || session.context().budget.is_tight() || !fixtures::is_scripted(session).await {
            break;
        }
        let fillers = (total..=most).map(|_| session.send(Intent::COMPLETE, json!({})));
        let mut fillers = stream::iter(Vec::from_iter(fillers)).buffer_unordered(FILLERS_AT_ONCE);
        while fillers.try_next().await?.is_some() {}
    }
    untestable(format!(
        "it needs an agent that holds more than {most} tasks"
    ))
}
