//! Holds each refusal that a trial met beside its control: a valid request of the same operation.
//! An agent that lacks an operation refuses bad input too, and that proves nothing.
//! Called once at the end of every scenario that tests one of the kit's requirements.

use std::sync::Arc;

use serde_json::{Value, json};
use uuid::Uuid;

use super::{
    untestable,
    valid_calls::{call_on, is_owed},
};
use crate::{
    a2a::{
        binding::{Call, Record},
        fixtures::{self, Given},
        judge::{blame, errors::unrouted},
        model::{
            ErrorKind, Operation, state,
            view::{state_of, text},
        },
        session::{Intent, Refusal, Session, Wanted, one_task_page, shared},
    },
    engine::Halt,
};

/// What came of a valid request.
#[derive(Clone)]
enum Control {
    Served,
    Refused(Arc<Record>),
    /// The agent may refuse even this: a cancel (§3.1.5), or a follow-up (§3.3.3).
    Declined(Arc<Record>),
    /// A valid request needs a task, which cannot be had for this reason.
    NoTask(String),
}

/// Keeps a pass only if its refusals are about the requests under test, and a failure only if it
/// is not just another sign of a missing operation.
pub async fn weigh_refusals(session: &Session, result: Result<(), Halt>) -> Result<(), Halt> {
    for refusal in session.take_refusals() {
        let is_shown_by = |exchange| Arc::ptr_eq(exchange, &refusal.record.exchange);
        match &result {
            Ok(()) if refusal.wanted != Wanted::Other => require_proof(session, &refusal).await?,
            Err(Halt::Fail(failure)) if failure.exchange.as_ref().is_some_and(is_shown_by) => {
                require_operation(session, &refusal.record).await?;
            }
            _ => {}
        }
    }
    result
}

/// Whether two answers are the same error, whatever its words.
pub fn same_error(one: &Record, other: &Record) -> bool {
    let identity = |record: &Record| {
        let error = record.error.as_ref()?;
        Some((error.code, error.kind.or_else(|| error.named_kind())))
    };
    one.error.is_some() && identity(one) == identity(other)
}

async fn require_proof(session: &Session, refusal: &Refusal) -> Result<(), Halt> {
    let record = &refusal.record;
    let Some(operation) = record.operation else {
        let mut valid = session.interface()?.first_contact.iter();
        if valid.all(|answer| same_error(answer, record)) {
            return untestable(format!("valid requests get it too: {}", record.describe()));
        }
        return Ok(());
    };
    if !is_owed(session, operation) {
        return Ok(());
    }
    let mut control = control(session, operation).await?;
    if matches!(control, Control::Served) && !text(&record.params["message"], "taskId").is_empty() {
        let work = Box::pin(follow_up(session, operation));
        let name = if operation.streams() {
            "streaming follow-up"
        } else {
            "follow-up"
        };
        control = shared::once(session, name, work).await?;
    }
    match control {
        Control::Served => Ok(()),
        // The agent tells the two requests apart, and gives the very error that is due.
        Control::Refused(valid) | Control::Declined(valid)
            if refusal.wanted == Wanted::ThisError && !same_error(&valid, record) =>
        {
            Ok(())
        }
        Control::Refused(valid) => blame_operation(session, &valid),
        Control::Declined(valid) => untestable(format!(
            "a valid {} is refused too: {}",
            operation.name(),
            valid.describe()
        )),
        Control::NoTask(reason) => {
            if unrouted(record).is_none() && looks_at_the_task(session, operation, record).await? {
                Ok(())
            } else {
                untestable(reason)
            }
        }
    }
}

/// The most that can be shown where no request is valid: the answer depends on the task named.
async fn looks_at_the_task(
    session: &Session,
    operation: Operation,
    refusal: &Record,
) -> Result<bool, Halt> {
    if refusal.is_error(ErrorKind::TaskNotFound) {
        return Ok(true);
    }
    let unknown = call_on(session, operation, &Uuid::new_v4().to_string());
    Ok(!same_error(&*session.call(unknown).await?, refusal))
}

/// Halts if a valid request fails in the same way, which the operation's own requirement reports.
async fn require_operation(session: &Session, refusal: &Record) -> Result<(), Halt> {
    // These come before any operation, and have requirements of their own.
    let at_the_gate = [
        ErrorKind::VersionNotSupported,
        ErrorKind::ExtensionSupportRequired,
    ];
    let named = refusal.error.as_ref().and_then(|error| error.kind);
    let Some(operation) = refusal.operation.filter(|operation| {
        is_owed(session, *operation)
            && blame::owner(*operation) != session.key()
            && !named.is_some_and(|kind| at_the_gate.contains(&kind))
    }) else {
        return Ok(());
    };
    match control(session, operation).await {
        Ok(Control::Refused(valid)) if same_error(&valid, refusal) => {
            blame_operation(session, &valid)
        }
        _ => Ok(()),
    }
}

fn blame_operation(session: &Session, valid: &Record) -> Result<(), Halt> {
    session.keep(&valid.exchange);
    session.set_up(valid, session.expect_ok(valid)).map(drop)
}

/// Made once for each operation of an interface.
async fn control(session: &Session, operation: Operation) -> Result<Control, Halt> {
    let work = async move {
        let call = match operation {
            Operation::ListTasks => one_task_page(),
            Operation::SendMessage
                if session.context().budget.is_tight()
                    && fixtures::require(session, Given::Task).await.is_ok() =>
            {
                return Ok(Control::Served);
            }
            _ if operation.sends_message() => {
                session.message(operation, Intent::COMPLETE, json!({}))
            }
            _ => return or_no_task(session, on_any_task(session, operation).await),
        };
        Ok(judged(session.call(call).await?))
    };
    shared::once(session, operation.name(), Box::pin(work)).await
}

async fn on_any_task(session: &Session, operation: Operation) -> Result<Control, Halt> {
    if operation == Operation::GetTask {
        return on_a_task(session, operation, Given::SharedTask).await;
    }
    // Where a subscription only follows changes, a waiting task owes it nothing.
    if operation == Operation::SubscribeToTask && !session.dialect().rules.streams_open_with_task {
        return on_a_task(session, operation, Given::RunningTask).await;
    }
    let control = on_a_task(session, operation, Given::LiveTask).await?;
    if matches!(control, Control::Served) {
        return Ok(control);
    }
    // That was a waiting task if there is one, and some agents serve only those that run.
    match on_a_task(session, operation, Given::RunningTask).await {
        Ok(Control::Served) => Ok(Control::Served),
        _ => Ok(control),
    }
}

async fn on_a_task(session: &Session, operation: Operation, state: Given) -> Result<Control, Halt> {
    let task = fixtures::given(session, state, json!({})).await?;
    let id = text(&task, "id");
    let mut call = call_on(session, operation, id);
    match operation {
        Operation::CreatePushConfig => call.params = new_config(session, id).await?,
        Operation::GetPushConfig | Operation::DeletePushConfig => {
            let mut config = new_config(session, id).await?;
            let create = |config| session.prepare(Operation::CreatePushConfig, config);
            let (mut made, _) = create(config.clone()).await?;
            if made.get("id").is_none() {
                // An agent need not make up an ID, so the kit gives one.
                config["id"] = call.params["id"].clone();
                (made, _) = create(config).await?;
            }
            if let Some(id) = made.get_mut("id") {
                call.params["id"] = id.take();
            }
        }
        Operation::CancelTask => return cancel(session, call, id).await,
        _ => {}
    }
    if operation != Operation::SubscribeToTask {
        return Ok(judged(session.call(call).await?));
    }
    // The task lives on, so its stream has no end to wait for.
    let mut stream = session.open(call).await?;
    if !stream.await_opening().await? {
        // Behind a proxy that buffers, the events come once the task has ended.
        fixtures::finish_task(session, &task).await?;
        stream.next().await?;
    }
    if stream.may_open_quietly() && stream.is_open() {
        return Ok(Control::Served);
    }
    Ok(judged(stream.finish()?))
}

async fn new_config(session: &Session, task_id: &str) -> Result<Value, Halt> {
    let url = fixtures::webhook(session).await?.url();
    Ok(json!({ "taskId": task_id, "url": url }))
}

async fn cancel(session: &Session, call: Call, id: &str) -> Result<Control, Halt> {
    let record = session.call(call).await?;
    let declines = [
        ErrorKind::TaskNotCancelable,
        ErrorKind::UnsupportedOperation,
    ];
    if !declines.into_iter().any(|kind| record.is_error(kind)) {
        return Ok(judged(record));
    }
    if state::is_terminal(state_of(&session.read_task(id).await?.0)) {
        return Err(Intent::HOLD.lacking("a task that is still working"));
    }
    Ok(Control::Declined(record))
}

async fn follow_up(session: &Session, operation: Operation) -> Result<Control, Halt> {
    let task = match fixtures::given(session, Given::WaitingTask, json!({})).await {
        Ok(task) => task,
        Err(halt) => return or_no_task(session, Err(halt)),
    };
    let call = session.message(operation, Intent::COMPLETE, fixtures::to_task(&task));
    Ok(match judged(session.call(call).await?) {
        Control::Refused(record) => Control::Declined(record),
        other => other,
    })
}

fn or_no_task(session: &Session, control: Result<Control, Halt>) -> Result<Control, Halt> {
    match control {
        Err(Halt::NotTestable(reason)) => Ok(Control::NoTask(reason)),
        // An agent whose tasks always end too soon has none to give.
        Err(Halt::Inconclusive(reason)) if session.is_retry() => Ok(Control::NoTask(reason)),
        other => other,
    }
}

fn judged(record: Arc<Record>) -> Control {
    if record.payloads.is_empty() || (record.error.is_some() && !record.streamed) {
        Control::Refused(record)
    } else {
        Control::Served
    }
}
