//! Asks the agent more when a call went wrong, to tell a violation from an agent that is gone,
//! busy, or within its rights. A session's streams call it; the watchers do not see its calls.

use std::{
    sync::atomic::Ordering,
    time::{Duration, Instant},
};

use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use super::{Again, Fact, Intent, SendResult, Session, plain_message, unknown_task};
use crate::{
    a2a::{
        binding::{Call, Record},
        judge::inconclusive,
        model::{
            ErrorKind, Operation, state,
            view::{last_state, list, state_of, text},
        },
    },
    engine::{Halt, lock},
    net::{Identity, NetErrorKind},
};

/// An agent is free to refuse our words, so long as it says that they are the trouble.
pub fn require_words_taken(record: &Record) -> Result<(), Halt> {
    let refusals = [ErrorKind::ContentTypeNotSupported, ErrorKind::InvalidParams];
    if refusals.into_iter().any(|kind| record.is_error(kind)) {
        let (what, said) = ("a message that the agent accepts", record.describe());
        return Err(Intent::COMPLETE.lacking(&format!("{what}, and it answers {said}")));
    }
    Ok(())
}

/// Halts if this finished call is no evidence for the check that made it. `always_dropped` is what
/// [`Session::note_if_lost`] said of it.
pub(super) async fn excuse(
    session: &Session,
    record: &Record,
    identity: Identity,
    always_dropped: bool,
) -> Result<(), Halt> {
    let sends = record.operation.is_some_and(Operation::sends_message);
    let Some(halt) = inconclusive::of(record, identity, session.target()) else {
        session.require_waiting_taken(record)?;
        if sends && identity == Identity::Primary {
            require_text_taken(session, record).await?;
        }
        return match identity {
            Identity::Primary if record.error.is_some() => {
                task_is_still_there(session, record).await
            }
            _ => Ok(()),
        };
    };
    let Some(error) = record.broken_by() else {
        if sends {
            let help = session.target().credentials_help();
            session.observe(Fact::SendLost(format!("{}. {help}", record.describe())));
        }
        return Err(halt);
    };
    if error.is_lost() || matches!(error.kind, NetErrorKind::Connect | NetErrorKind::Timeout) {
        require_alive(session).await?;
    }
    if always_dropped && !session.has_filled_the_agent() {
        if sends {
            session.observe(Fact::SendAnswered(SendResult::Unreadable));
        }
        return Err(session.fail_for_drop(record));
    }
    let goes_again = session
        .setback()
        .is_some_and(|it| it.again == Again::AtOnce);
    if sends && !goes_again {
        session.observe(Fact::SendLost(record.describe_end()));
    }
    Err(halt)
}

/// An agent that refuses even the plainest message refuses every other for the same reason,
/// which says nothing of what the trial put into it.
async fn require_text_taken(session: &Session, record: &Record) -> Result<(), Halt> {
    let interface = session.interface()?;
    let context = session.context();
    let is_turned_down = turns_down(record);
    let has_choice = context.prompts.inputs().len() > 1;
    let may_be_turned_down = has_choice && is_undecided(record);
    if record.error.is_none() && !is_turned_down && !may_be_turned_down {
        interface.takes_messages.store(true, Ordering::Relaxed);
    }
    // An agent that never waits shows what it makes of an input only in the stored task.
    let did_not_wait = record.is_blocking_send();
    if is_turned_down || (may_be_turned_down && did_not_wait) {
        let asks = |intent: Intent| {
            text(&record.params["message"], "messageId").starts_with(&intent.prefix())
        };
        let is_taken = interface.takes_messages.load(Ordering::Relaxed);
        if !is_taken && !asks(Intent::FAIL) && !asks(Intent::REJECT) && has_choice {
            plain_message(interface, context).await;
        }
        return require_same_input(session);
    }
    if require_words_taken(record).is_ok() {
        return Ok(());
    }
    let plain = match interface.takes_messages.load(Ordering::Relaxed) {
        true => None,
        false => Some(plain_message(interface, context).await),
    };
    require_same_input(session)?;
    let has_text = |part: &Value| part.get("text").is_some();
    if !context.prompts.input().is_text()
        && list(&record.params["message"], "parts")
            .iter()
            .any(has_text)
    {
        return Err(Halt::NotTestable(
            "it needs an agent that takes text".into(),
        ));
    }
    match plain {
        None => Ok(()),
        Some(Some(plain)) => require_words_taken(plain),
        Some(None) if context.budget.left() == 0 => Err(session.lacks_messages()),
        Some(None) => Err(session.set_back("a plain message was lost on the way", Again::AtOnce)),
    }
}

fn require_same_input(session: &Session) -> Result<(), Halt> {
    if session.context().prompts.chosen() == session.input {
        return Ok(());
    }
    Err(session.set_back("the agent takes another kind of input", Again::AtOnce))
}

/// Many agents refuse an input with a task that is rejected or fails, and not with an error.
pub(super) fn turns_down(record: &Record) -> bool {
    last_state(&record.payloads).is_some_and(is_refusal)
}

pub(super) fn is_refusal(end: &str) -> bool {
    [state::REJECTED, state::FAILED].contains(&end)
}

/// The answer to a send ends with a task that is still at work.
pub(super) fn is_undecided(record: &Record) -> bool {
    last_state(&record.payloads).is_some_and(|now| !state::is_at_rest(now))
}

pub(super) async fn timed_out(
    session: &Session,
    operation: Option<Operation>,
    events: usize,
) -> Halt {
    if let Err(halt) = require_alive(session).await {
        return halt;
    }
    lock(&session.evidence).met_timeout = true;
    let seconds = session.timeout().as_secs_f64();
    let what = operation.map_or("the request", Operation::name);
    let silence = if events == 0 {
        "got no whole answer"
    } else {
        "did not come to its end"
    };
    let reason = format!("{what} {silence} within {seconds} s; raise --timeout, or lower --jobs");
    if operation.is_some_and(Operation::sends_message) {
        session.observe(Fact::SendLost(reason.clone()));
    }
    Halt::Inconclusive(reason)
}

/// Stops the run if the agent is gone, so that its death is one message and not many failures.
async fn require_alive(session: &Session) -> Result<(), Halt> {
    let interface = session.interface()?;
    // Longer than the run takes to notice that its own streams fill the agent.
    interface
        .ping(session.context().grace() * 2)
        .await
        .map_err(|error| {
            let reason = format!(
                "the agent stopped answering on {}: {error}",
                interface.label()
            );
            session.context().stop.stop(reason.clone());
            Halt::NotTestable(format!("in flight when the run stopped: {reason}"))
        })
}

/// Several of the agent's own round trips, so that a wait stretches with its load.
pub(super) fn overdue_wait(session: &Session) -> BoxFuture<'_, Result<Duration, Halt>> {
    Box::pin(async move {
        const ROUND_TRIPS: u32 = 5;
        require_alive(session).await?;
        let began = Instant::now();
        session.client()?.call(&unknown_task()).await;
        let shortest = session.grace() / 5;
        Ok((began.elapsed() * ROUND_TRIPS).clamp(shortest, session.timeout()))
    })
}

/// An agent may purge a finished task (§3.3.2), and a running one may finish under our hands.
async fn task_is_still_there(session: &Session, record: &Record) -> Result<(), Halt> {
    let interface = session.interface()?;
    let params = &record.params;
    let ids = [
        text(&params["message"], "taskId"),
        text(params, "taskId"),
        text(params, "id"),
    ];
    let id = ids
        .into_iter()
        .find(|id| !id.is_empty())
        .unwrap_or_default();
    let Some(known) = lock(&interface.tasks).0.get(id).cloned() else {
        return Ok(());
    };
    let missing = record.is_error(ErrorKind::TaskNotFound);
    let was_running = !state::is_at_rest(known.lifecycle.state());
    let outrun = was_running && record.operation != Some(Operation::CancelTask);
    if known.is_surely_waiting() || !(missing || outrun) {
        return Ok(());
    }
    let purged = || {
        Halt::NotTestable("the agent purges finished tasks, and this one was already gone".into())
    };
    if record.operation == Some(Operation::GetTask) {
        // With no listing to ask, even a task last seen running may have finished and been purged.
        if !record.dialect.has(Operation::ListTasks) {
            return if missing { Err(purged()) } else { Ok(()) };
        }
        session.await_listing().await;
        let filter = json!({ "contextId": known.context, "historyLength": 0 });
        let page = session
            .read_unjudged(Call::new(Operation::ListTasks, filter))
            .await?;
        let listed = page
            .payloads
            .iter()
            .flat_map(|page| list(page, "tasks"))
            .any(|task| task["id"] == id);
        return if listed || !missing {
            Ok(())
        } else {
            Err(purged())
        };
    }
    let read = session
        .read_unjudged(Call::new(Operation::GetTask, json!({ "id": id })))
        .await?;
    match read.payloads.first() {
        None if read.is_error(ErrorKind::TaskNotFound) => Err(purged()),
        Some(task) if outrun && state::is_terminal(state_of(task)) => Err(Halt::Inconclusive("the task finished before the trial was done with it; --prompt cancel=TEXT can name words that keep one working".into(),
        )),
        _ => Ok(()),
    }
}
