//! Several tasks in one context, for the listing checks, and the walk over a list's pages.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use uuid::Uuid;

use super::{failure, untestable};
use crate::{
    a2a::{
        binding::{Call, Record},
        fixtures::{self, Given},
        model::{
            Operation,
            view::{list, text},
        },
        session::{Intent, Session},
    },
    engine::{Failure, Halt},
};

/// Far more than any list of the kit's own tasks needs.
const MOST_PAGES: usize = 40;

/// Tasks of one context, oldest first. The first and the last are clearly apart in time.
pub struct Shelf(pub Vec<Value>);

pub struct Page {
    pub body: Value,
    pub record: Arc<Record>,
}

impl Page {
    pub fn tasks(&self) -> &[Value] {
        list(&self.body, "tasks")
    }

    pub fn token(&self) -> &str {
        text(&self.body, "nextPageToken")
    }
}

/// Every task of these pages, with its page and its path there.
pub fn listed(pages: &[Page]) -> impl Iterator<Item = (&Value, &Page, String)> {
    pages.iter().flat_map(|page| {
        page.tasks()
            .iter()
            .enumerate()
            .map(move |(index, task)| (task, page, format!("tasks[{index}]")))
    })
}

/// Waits until the agent's clock, as it writes it, has moved past this task's last update.
pub async fn tick(task: &Value) {
    let time = text(&task["status"], "timestamp");
    let whole_seconds = !time.is_empty()
        && time
            .split_once('.')
            .is_none_or(|(_, fraction)| fraction.trim_start_matches('0') == "Z");
    tokio::time::sleep(Duration::from_millis(if whole_seconds { 1050 } else { 20 })).await;
}

/// A first task whose context later ones can join.
pub async fn open_context(session: &Session, given: Given) -> Result<Value, Halt> {
    let task = fixtures::given(session, given, json!({})).await?;
    if !text(&task, "contextId").is_empty() {
        return Ok(task);
    }
    join(
        session,
        &json!({ "contextId": Uuid::new_v4().to_string() }),
        Intent::COMPLETE,
    )
    .await
}

/// Another task in the context of this one.
pub async fn join(session: &Session, task: &Value, intent: Intent) -> Result<Value, Halt> {
    let record = session
        .send(
            intent,
            json!({ "message": { "contextId": task["contextId"] } }),
        )
        .await?;
    let joined = record.payloads.first().map(|reply| &reply["task"]);
    if !joined.is_some_and(|joined| {
        joined["contextId"] == task["contextId"] && joined["id"] != task["id"]
    }) {
        return untestable(
            "it needs several tasks in one context, and the agent did not make them",
        );
    }
    fixtures::settle(session, fixtures::task_in(session, &record, intent)?).await
}

/// A task that waited, and was finished a tick later. Made once for each interface.
pub async fn updated_task(session: &Session) -> Result<Value, Halt> {
    let make = async {
        let waiting = fixtures::given(session, Given::WaitingTask, json!({})).await?;
        tick(&waiting).await;
        fixtures::finish_task(session, &waiting).await
    };
    session.once("updated task", Box::pin(make)).await
}

pub async fn page(session: &Session, params: Value) -> Result<Page, Halt> {
    let (body, record) = session.result_of(Operation::ListTasks, params).await?;
    Ok(Page { body, record })
}

/// Follows the tokens until the last page, or until `enough`. Refusing its own token fails CORE-LIST-002.
pub async fn walk(
    session: &Session,
    mut params: Value,
    enough: impl Fn(&[Page]) -> bool,
) -> Result<Vec<Page>, Halt> {
    let mut pages = vec![page(session, params.clone()).await?];
    while let Some(last) = pages
        .last()
        .filter(|last| !last.token().is_empty() && !enough(&pages) && pages.len() < MOST_PAGES)
    {
        params["pageToken"] = last.token().into();
        let record = session
            .call(Call::new(Operation::ListTasks, params.clone()))
            .await?;
        let body = session.expect_ok(&record).map_err(|halt| match halt {
            Halt::Fail(failure) if session.spec().requirement != "CORE-LIST-002" => {
                session.blocked("CORE-LIST-002", &failure)
            }
            other => other,
        })?;
        pages.push(Page { body, record });
    }
    Ok(pages)
}

impl Shelf {
    /// Made once for each interface, since the listing checks only read it.
    pub async fn stock(session: &Session) -> Result<Self, Halt> {
        let make = async {
            let first = open_context(session, Given::Task).await?;
            tick(&first).await;
            // One by one: an agent may keep a context to one piece of work at a time.
            let with_artifact = join(session, &first, Intent::ARTIFACT).await?;
            let failed = join(session, &first, Intent::FAIL).await.ok();
            tick(&with_artifact).await;
            let last = join(session, &first, Intent::INPUT_REQUIRED).await?;
            Ok([Some(first), Some(with_artifact), failed, Some(last)]
                .into_iter()
                .flatten()
                .collect())
        };
        session
            .once("tasks of one context", Box::pin(make))
            .await
            .map(Self)
    }

    /// The shelf as the agent lists it. Halts unless listing by context works, which the rest rely on.
    pub async fn sound(session: &Session) -> Result<(Self, Vec<Page>), Halt> {
        let shelf = Self::stock(session).await?;
        match shelf.list_whole(session).await {
            Ok(pages) => Ok((shelf, pages)),
            Err(Halt::Fail(failure)) => Err(session
                .explained(&failure)
                .unwrap_or_else(|| session.blocked("CORE-LIST-006", &failure))),
            Err(other) => Err(other),
        }
    }

    pub async fn list_whole(&self, session: &Session) -> Result<Vec<Page>, Halt> {
        let all: Vec<_> = self.0.iter().collect();
        self.list_exactly(session, self.query(json!({})), &all, "of this context")
            .await
    }

    pub fn query(&self, mut params: Value) -> Value {
        params["contextId"] = self.0[0]["contextId"].clone();
        params
    }

    /// Lists, and fails unless the tasks that come are these and no other.
    pub async fn list_exactly(
        &self,
        session: &Session,
        params: Value,
        wanted: &[&Value],
        which: &str,
    ) -> Result<Vec<Page>, Halt> {
        let pages = walk(session, params, |pages| {
            listed(pages).count() >= wanted.len()
        })
        .await?;
        if let Some((task, page, at)) =
            listed(&pages).find(|(task, ..)| wanted.iter().all(|one| one["id"] != task["id"]))
        {
            let got = format!(
                "task {} of context {}, {} at {}",
                task["id"], task["contextId"], task["status"]["state"], task["status"]["timestamp"]
            );
            return Err(failure(&page.record, at, format!("only tasks {which}"), got).into());
        }
        match missing(session, &pages, wanted, which).await? {
            Some(failure) => Err(failure.into()),
            None => Ok(pages),
        }
    }
}

/// The first of these tasks that the pages lack, though it can still be read.
pub async fn missing(
    session: &Session,
    pages: &[Page],
    wanted: &[&Value],
    which: &str,
) -> Result<Option<Failure>, Halt> {
    let absent = wanted
        .iter()
        .find(|one| listed(pages).all(|(task, ..)| task["id"] != one["id"]));
    let (Some(absent), Some(last)) = (absent, pages.last()) else {
        return Ok(None);
    };
    // Halts if the agent has purged it.
    session.read_task(text(absent, "id")).await?;
    let got = format!("{} tasks, without {}", listed(pages).count(), absent["id"]);
    Ok(Some(failure(
        &last.record,
        "tasks",
        format!("every task {which}"),
        got,
    )))
}
