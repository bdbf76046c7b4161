//! Page sizes, tokens and totals of ListTasks (§3.1.4).

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{
    Check, ensure, failure,
    shelf::{self, Page, Shelf, join, listed, open_context, page, tick, walk},
    untestable,
};
use crate::{
    a2a::{
        binding::Call,
        fixtures::{self, Given},
        model::{
            Operation,
            view::{brief, integer, list, state_of, text},
        },
        session::{Intent, Session},
    },
    engine::Halt,
};

pub const CHECKS: &[(&str, Check)] = checks![
    "pages-cover-all" => cover_all,
    "pages-end" => end,
    "pages-are-bounded" => are_bounded,
    "pages-count-all" => count_all,
    "pages-state-size" => state_size,
    "pages-hold-their-place" => hold_their_place,
    "page-limit" => limit,
];

fn distinct(pages: &[Page]) -> usize {
    listed(pages)
        .map(|(task, ..)| text(task, "id"))
        .collect::<HashSet<_>>()
        .len()
}

fn repeats(pages: &[Page]) -> bool {
    distinct(pages) < listed(pages).count()
}

/// The shelf in pages of `size`, up to the one that completes it or repeats a task.
async fn paged(session: &Session, size: u64) -> Result<(Shelf, Vec<Page>), Halt> {
    let (shelf, _) = Shelf::sound(session).await?;
    let query = shelf.query(json!({ "pageSize": size, "historyLength": 0 }));
    let pages = walk(session, query, |pages| {
        distinct(pages) >= shelf.0.len() || repeats(pages)
    })
    .await?;
    Ok((shelf, pages))
}

fn size_argument(args: &Value) -> Result<u64, Halt> {
    args["size"]
        .as_u64()
        .ok_or_else(|| super::bad_argument("size", args))
}

fn no_repeat(pages: &[Page], expected: &str) -> Result<(), Halt> {
    let mut seen = HashSet::new();
    match listed(pages).find(|(task, ..)| !seen.insert(text(task, "id"))) {
        Some((task, page, at)) => Err(failure(
            &page.record,
            format!("{at}.id"),
            expected,
            format!("{} again", task["id"]),
        )
        .into()),
        None => Ok(()),
    }
}

async fn cover_all(session: &Session, args: &Value) -> Result<(), Halt> {
    let (shelf, pages) = paged(session, size_argument(args)?).await?;
    no_repeat(&pages, "a task that no earlier page had")?;
    if let Some((task, page, at)) =
        listed(&pages).find(|(task, ..)| shelf.0.iter().all(|own| own["id"] != task["id"]))
    {
        return Err(failure(
            &page.record,
            at,
            "a task that matches the filter, on later pages too",
            format!("task {}", task["id"]),
        )
        .into());
    }
    let all: Vec<_> = shelf.0.iter().collect();
    if let Some(failure) = shelf::missing(
        session,
        &pages,
        &all,
        "of this context, on one page or another",
    )
    .await?
    {
        return Err(failure.into());
    }
    if pages.len() == 1 {
        untestable("all came on one page; see CORE-LIST-009")
    } else {
        Ok(())
    }
}

async fn end(session: &Session, args: &Value) -> Result<(), Halt> {
    let (shelf, pages) = paged(session, size_argument(args)?).await?;
    match pages.last() {
        Some(last) if distinct(&pages) == shelf.0.len() => ensure(
            last.token().is_empty(),
            &last.record,
            "nextPageToken",
            "\"\", since no task is left",
            brief(&last.body["nextPageToken"]),
        ),
        _ => untestable("the pages do not reach the last task; see CORE-LIST-002"),
    }
}

async fn are_bounded(session: &Session, args: &Value) -> Result<(), Halt> {
    let size = size_argument(args)?;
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

async fn count_all(session: &Session, _: &Value) -> Result<(), Halt> {
    let (shelf, pages) = paged(session, 2).await?;
    pages
        .iter()
        .try_for_each(|page| total_is(page, shelf.0.len()))?;
    let wanted = state_of(&shelf.0[0]);
    let filtered = page(
        session,
        shelf.query(json!({ "status": wanted, "historyLength": 0 })),
    )
    .await?;
    // Counting what came keeps a broken filter from failing this too.
    if filtered.token().is_empty() {
        total_is(&filtered, filtered.tasks().len())
    } else {
        Ok(())
    }
}

async fn state_size(session: &Session, _: &Value) -> Result<(), Halt> {
    const ASKED: i64 = 2;
    let (shelf, _) = Shelf::sound(session).await?;
    let page = page(
        session,
        shelf.query(json!({ "pageSize": ASKED, "historyLength": 0 })),
    )
    .await?;
    let count = page.tasks().len() as i64;
    if count > ASKED {
        return untestable("the page is larger than asked; see CORE-LIST-009");
    }
    let size = integer(&page.body["pageSize"]).unwrap_or(-1);
    let expected =
        format!("at least the {count} tasks returned, and at most the {ASKED} asked for");
    ensure(
        (count..=ASKED).contains(&size),
        &page.record,
        "pageSize",
        expected,
        size.to_string(),
    )
}

async fn hold_their_place(session: &Session, _: &Value) -> Result<(), Halt> {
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
    shelf::missing(
        session,
        &pages,
        &[&first, &second],
        "that existed at the first page",
    )
    .await?
    .map_or(Ok(()), |failure| Err(failure.into()))
}

/// No page of `request` holds more than `most`. The agent may refuse the request instead.
async fn limit(session: &Session, args: &Value) -> Result<(), Halt> {
    let most = args["most"]
        .as_i64()
        .ok_or_else(|| super::bad_argument("most", args))?;
    for filled in [false, true] {
        let record = session
            .call(Call::new(Operation::ListTasks, args["request"].clone()))
            .await?;
        if record.error.is_some()
            && args["request"]["pageSize"].is_number()
            && !record.is_system_error()
        {
            return session
                .prepare(
                    Operation::ListTasks,
                    json!({ "pageSize": 1, "historyLength": 0 }),
                )
                .await
                .map(drop);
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
        if filled || !fixtures::is_scripted(session).await {
            break;
        }
        let fillers = (total..=most).map(|_| session.send(Intent::COMPLETE, json!({})));
        futures_util::future::try_join_all(fillers).await?;
    }
    untestable(format!(
        "it needs an agent that holds more than {most} tasks"
    ))
}
