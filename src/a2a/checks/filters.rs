//! Checks what ListTasks includes and leaves out, and in what order (§3.1.4).
//! Run by `x-check` steps.

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use uuid::Uuid;

use super::{
    compare::not_newest_first,
    compare::{artifacts, difference},
    ensure, inapplicable, untestable,
};
use crate::{
    a2a::{
        binding::Call,
        fixtures::{
            self, Given,
            listing::{
                ContextTasks, Page, join, listed, open_context, page, require_listed, tick, walk,
                walk_to,
            },
        },
        model::{
            Operation, state,
            view::{list, state_of, text, updated_at},
        },
        session::{Intent, Session},
    },
    engine::Halt,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OwnTask {
    given: Option<Given>,
    /// Filters, none of which may rule a new task out.
    #[serde(default)]
    request: Map<String, Value>,
}

pub async fn has_own_task(session: &Session, args: OwnTask) -> Result<(), Halt> {
    let (given, request) = (args.given.unwrap_or(Given::Task), Value::from(args.request));
    let task = match fixtures::given(session, given, json!({})).await {
        Ok(task) => task,
        // The operation must work even where there is nothing to list.
        Err(halt) => return page(session, request).await.and(Err(halt)),
    };
    let found = |pages: &[Page]| listed(pages).any(|(each, ..)| each["id"] == task["id"]);
    let mut pages = walk(session, request.clone(), found).await?;
    // Other trials change tasks between two pages, and what that does to paging has its own rules.
    for _ in 0..2 {
        if pages.len() > 1 && !found(&pages) && pages.last().is_some_and(|it| it.token().is_empty())
        {
            pages = walk(session, request.clone(), found).await?;
        }
    }
    if !found(&pages) && pages.last().is_some_and(|last| !last.token().is_empty()) {
        return untestable(
            "a new task is not among the first pages; see CORE-LIST-002 and CORE-LIST-003",
        );
    }
    require_listed(session, &pages, &[&task], "of the caller").await
}

pub async fn by_context(session: &Session) -> Result<(), Halt> {
    // A task of another context, for the filter to leave out.
    let (own, foreign) = tokio::try_join!(
        ContextTasks::make(session),
        fixtures::given(session, Given::SharedTask, json!({}))
    )?;
    own.list_whole(session).await?;
    // Beside a second filter, which that task passes. Whether that one works is not asked here.
    let both =
        own.query(json!({ "status": state_of(&foreign), "pageSize": 10, "historyLength": 0 }));
    let record = session
        .call(Call::new(Operation::ListTasks, both.clone()))
        .await?;
    let tasks = record.payloads.iter().flat_map(|page| list(page, "tasks"));
    for (index, task) in tasks.enumerate() {
        let context = text(task, "contextId");
        ensure(
            context.is_empty() || both["contextId"] == context,
            &record,
            format!("tasks[{index}].contextId"),
            format!("{}, with a status filter too", both["contextId"]),
            format!("{context:?}"),
        )?;
    }
    Ok(())
}

pub async fn by_encoded_context(session: &Session) -> Result<(), Halt> {
    let (own, pages) = ContextTasks::listed(session).await?;
    let context = json!({ "contextId": format!("a b&c=d/é+{}", Uuid::new_v4()) });
    match join(session, &context, Intent::COMPLETE).await {
        Ok(task) => own
            .list_exactly(
                session,
                context,
                &[&task],
                "of the context that the query encodes",
            )
            .await
            .map(drop),
        // A time has colons, which are encoded too.
        Err(_) => {
            since(
                session,
                &own,
                &pages,
                DateTime::UNIX_EPOCH,
                SecondsFormat::Secs,
            )
            .await
        }
    }
}

pub async fn by_status(session: &Session) -> Result<(), Halt> {
    let (own, pages) = ContextTasks::listed(session).await?;
    let tasks: Vec<_> = listed(&pages).map(|(task, ..)| task).collect();
    for wanted in [
        state::COMPLETED,
        state::INPUT_REQUIRED,
        state::FAILED,
        state::WORKING,
    ] {
        let matching: Vec<_> = tasks
            .iter()
            .copied()
            .filter(|task| state_of(task) == wanted)
            .collect();
        own.list_exactly(
            session,
            own.query(json!({ "status": wanted })),
            &matching,
            &format!("of this context in {wanted}"),
        )
        .await?;
    }
    // This state has had two spellings.
    if let Ok(canceled) = fixtures::given(session, Given::CanceledTask, json!({})).await {
        let query = json!({ "contextId": text(&canceled, "contextId"), "status": state::CANCELED, "historyLength": 0 });
        let pages = walk_to(session, query, 1).await?;
        require_listed(session, &pages, &[&canceled], "that is canceled").await?;
    }
    let alone = page(
        session,
        json!({ "status": state::FAILED, "pageSize": 5, "historyLength": 0 }),
    )
    .await?;
    for (task, page, at) in listed(&[alone]) {
        ensure(
            state_of(task) == state::FAILED,
            &page.record,
            format!("{at}.status.state"),
            state::FAILED,
            state_of(task),
        )?;
    }
    Ok(())
}

fn times(pages: &[Page]) -> Result<Vec<DateTime<Utc>>, Halt> {
    let times: Option<Vec<_>> = listed(pages).map(|(task, ..)| updated_at(task)).collect();
    let mut times = times.map_or_else(
        || untestable("it needs tasks with a readable status timestamp"),
        Ok,
    )?;
    times.sort();
    Ok(times)
}

async fn since(
    session: &Session,
    own: &ContextTasks,
    pages: &[Page],
    from: DateTime<Utc>,
    form: SecondsFormat,
) -> Result<(), Halt> {
    // Whether a task at the very bound counts is CORE-LIST-019's question.
    match since_with(session, own, pages, from, form, Bound::Included).await {
        Err(Halt::Fail(_)) if listed(pages).any(|(task, ..)| updated_at(task) == Some(from)) => {
            since_with(session, own, pages, from, form, Bound::Excluded).await
        }
        judged => judged,
    }
}

/// Whether a task that was updated at exactly the filter's time is expected.
#[derive(Clone, Copy, PartialEq)]
enum Bound {
    Included,
    Excluded,
}

async fn since_with(
    session: &Session,
    own: &ContextTasks,
    pages: &[Page],
    from: DateTime<Utc>,
    form: SecondsFormat,
    bound: Bound,
) -> Result<(), Halt> {
    let written = from.to_rfc3339_opts(form, true);
    let from = DateTime::parse_from_rfc3339(&written).map_or(from, |cut| cut.to_utc());
    let wanted: Vec<_> = listed(pages)
        .map(|(task, ..)| task)
        .filter(|task| {
            updated_at(task)
                .is_none_or(|time| time > from || (time == from && bound == Bound::Included))
        })
        .collect();
    let query = own.query(json!({ "statusTimestampAfter": written }));
    own.list_exactly(
        session,
        query,
        &wanted,
        &format!("of this context updated at or after {written}"),
    )
    .await
    .map(drop)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bounds {
    /// Ask for a task's own timestamp, which the filter includes.
    #[serde(default)]
    exact: bool,
}

pub async fn by_time(session: &Session, args: Bounds) -> Result<(), Halt> {
    let (own, pages) = ContextTasks::listed(session).await?;
    let times = times(&pages)?;
    let (oldest, newest) = (times[0], times[times.len() - 1]);
    let hour = TimeDelta::hours(1);
    // There is a pause after the first task.
    // An agent that writes whole seconds may still store, and filter by, finer times.
    let (between, past_newest) = if times.iter().all(|time| time.timestamp_subsec_nanos() == 0) {
        (times[1], newest + TimeDelta::seconds(1))
    } else {
        (
            oldest + (times[1] - oldest) / 2,
            newest + TimeDelta::milliseconds(2),
        )
    };
    // Just after the newest, since an agent may refuse a time in the future.
    for from in [oldest - hour, between, past_newest] {
        let judged = since(session, &own, &pages, from, SecondsFormat::Millis).await;
        if args.exact {
            session.counting_against("CORE-LIST-008", judged)?;
        } else {
            judged?;
        }
    }
    if args.exact {
        let form = SecondsFormat::AutoSi;
        since_with(session, &own, &pages, newest, form, Bound::Included).await?;
    }
    Ok(())
}

/// A task that was made before the bound and updated after it.
pub async fn by_time_of_update(session: &Session) -> Result<(), Halt> {
    let task = fixtures::given(session, Given::UpdatedTask, json!({})).await?;
    let (Some(updated), Some(_)) = (updated_at(&task), task["contextId"].as_str()) else {
        return untestable("it needs a task with a context and a readable status timestamp");
    };
    ContextTasks::listed(session).await?;
    // Less than the tick between its making and its update.
    let from = (updated - TimeDelta::milliseconds(10)).to_rfc3339_opts(SecondsFormat::Millis, true);
    let query =
        json!({ "contextId": task["contextId"], "statusTimestampAfter": from, "historyLength": 0 });
    let pages = walk_to(session, query, 1).await?;
    require_listed(
        session,
        &pages,
        &[&task],
        &format!("updated at or after {from}, whenever it was made"),
    )
    .await
}

pub async fn time_forms(session: &Session) -> Result<(), Halt> {
    let (own, pages) = ContextTasks::listed(session).await?;
    let before = times(&pages)?[0] - TimeDelta::hours(1);
    // If the form of §5.6.1 does not work either, the filter is broken, not the reading of times.
    let mut results = Vec::new();
    for form in [
        SecondsFormat::Millis,
        SecondsFormat::Secs,
        SecondsFormat::Micros,
        SecondsFormat::Nanos,
    ] {
        results.push(since(session, &own, &pages, before, form).await);
    }
    // A filter that is never read lets every task through, in any form.
    let newest = times(&pages)?.pop().unwrap_or(before);
    let query = own.query(json!({ "statusTimestampAfter": (newest + TimeDelta::seconds(1)).to_rfc3339_opts(SecondsFormat::Millis, true) }));
    let ignored = page(session, query)
        .await
        .is_ok_and(|page| !page.tasks().is_empty());
    if ignored || results.iter().all(Result::is_err) {
        return untestable("the filter works with no form of time; see CORE-LIST-008");
    }
    results.into_iter().collect()
}

fn descending(pages: &[Page]) -> Result<(), Halt> {
    let timed = Vec::from_iter(listed(pages).filter(|(task, ..)| updated_at(task).is_some()));
    for ((before, ..), (task, page, at)) in timed.iter().zip(timed.iter().skip(1)) {
        if let Some(failure) = not_newest_first(at, before, task).flatten() {
            return Err(failure.shown_by(&page.record.exchange).into());
        }
    }
    Ok(())
}

/// For tasks whose order of update we know, whether or not they carry times.
fn comes_before(pages: &[Page], newer: &Value, older: &Value) -> Result<(), Halt> {
    let first =
        listed(pages).find(|(task, ..)| task["id"] == newer["id"] || task["id"] == older["id"]);
    match first {
        Some((task, page, at)) if task["id"] == older["id"] && updated_at(task).is_none() => {
            let expected = format!("task {}, which was updated later", newer["id"]);
            Err(page.failure(at, expected, format!("task {}", task["id"])))
        }
        _ => Ok(()),
    }
}

pub async fn newest_first(session: &Session) -> Result<(), Halt> {
    let (own, whole) = ContextTasks::listed(session).await?;
    let tasks = &own.0;
    let in_order = |pages: &[Page]| {
        descending(pages)?;
        comes_before(pages, &tasks[tasks.len() - 1], &tasks[0])
    };
    in_order(&whole)?;
    // Sorting each page is not enough. Pages that lose or repeat a task fail CORE-LIST-002.
    let halves = own.query(json!({ "pageSize": tasks.len().div_ceil(2), "historyLength": 0 }));
    let Ok(pages) = walk_to(session, halves, tasks.len()).await else {
        return Ok(());
    };
    let is_there_once = |task: &Value| {
        listed(&pages)
            .filter(|(each, ..)| each["id"] == task["id"])
            .count()
            == 1
    };
    if tasks.iter().all(is_there_once) {
        in_order(&pages)
    } else {
        Ok(())
    }
}

/// Two tasks change places when the older is updated, so no order that ignores updates fits both
/// listings, whether it is by ID or by creation.
pub async fn by_last_update(session: &Session) -> Result<(), Halt> {
    let older = open_context(session, Given::WaitingTask).await?;
    tick(&older).await;
    let other = join(session, &older, Intent::COMPLETE).await?;
    let has_order = async |first: &Value, second: &Value| {
        let pages = walk_to(session, json!({ "contextId": older["contextId"] }), 2).await?;
        let is_ours = |task: &Value| task["id"] == first["id"] || task["id"] == second["id"];
        if listed(&pages).filter(|(task, ..)| is_ours(task)).count() != 2 {
            return untestable("the two tasks are not both listed; see CORE-LIST-006");
        }
        descending(&pages)?;
        comes_before(&pages, first, second)
    };
    has_order(&other, &older).await?;
    tick(&other).await;
    fixtures::finish_task(session, &older).await?;
    has_order(&older, &other).await
}

pub async fn with_artifacts(session: &Session) -> Result<(), Halt> {
    let (own, _) = ContextTasks::listed(session).await?;
    let made = own
        .with_artifact()
        .ok_or_else(|| Intent::ARTIFACT.lacking("a task with an artifact"))?;
    let pages = walk_to(
        session,
        own.query(json!({ "includeArtifacts": true })),
        own.0.len(),
    )
    .await?;
    let Some((task, page, at)) = listed(&pages).find(|(task, ..)| task["id"] == made["id"]) else {
        return inapplicable("the task is no longer listed");
    };
    match difference("", &artifacts(made), &artifacts(task)) {
        Some((id, expected, got)) => Err(page.failure(
            format!("{at}.artifacts"),
            format!("artifact {id} with {expected}"),
            got,
        )),
        None => Ok(()),
    }
}

pub async fn shows_current_state(session: &Session) -> Result<(), Halt> {
    let (ContextTasks(mut tasks), mut pages) = ContextTasks::listed(session).await?;
    // A list can go stale only on a task whose state changed after it was first reported.
    if let Ok(updated) = fixtures::given(session, Given::UpdatedTask, json!({})).await {
        let query =
            json!({ "contextId": text(&updated, "contextId"), "pageSize": 10, "historyLength": 0 });
        pages.push(page(session, query).await?);
        tasks.push(updated);
    }
    for (task, page, at) in listed(&pages) {
        let Some(known) = tasks.iter().find(|known| known["id"] == task["id"]) else {
            continue;
        };
        if state_of(task) != state_of(known) {
            let (stored, _) = session.read_task(text(task, "id")).await?;
            let expected = format!("{}, as GetTask has", state_of(&stored));
            ensure(
                state_of(task) == state_of(&stored),
                &page.record,
                format!("{at}.status.state"),
                expected,
                state_of(task),
            )?;
        }
    }
    Ok(())
}
