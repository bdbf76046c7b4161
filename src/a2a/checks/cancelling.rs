//! Cancelling: the state really changes, and stays changed (§3.1.5, §3.3.1).

use serde_json::{Value, json};

use super::{Check, ensure, given_argument, shelf, untestable};
use crate::{
    a2a::{
        binding::Call,
        fixtures::{self, Given},
        model::{
            ErrorKind, Operation, state,
            view::{state_of, text},
        },
        session::{Intent, Session},
    },
    engine::Halt,
};

pub const CHECKS: &[(&str, Check)] = checks![
    "cancel-is-stored" => is_stored,
    "cancel-outlasts-work" => outlasts_work,
    "cancel-spares-siblings" => spares_siblings,
];

const DECLINED: &str = "the agent did not cancel the task, as §3.1.5 allows";

async fn is_stored(session: &Session, args: &Value) -> Result<(), Halt> {
    let task = fixtures::given(session, given_argument(args)?, json!({})).await?;
    let record = session
        .call(Call::new(
            Operation::CancelTask,
            json!({ "id": task["id"] }),
        ))
        .await?;
    if record.is_error(ErrorKind::TaskNotCancelable)
        || record.is_error(ErrorKind::UnsupportedOperation)
    {
        return untestable(DECLINED);
    }
    let reply = session.expect_ok(&record)?;
    ensure(
        reply["id"] == task["id"],
        &record,
        "id",
        format!("{}, the task that was canceled", task["id"]),
        reply["id"].to_string(),
    )?;
    if state_of(&reply) == state::CANCELED {
        let (stored, read) = session.read_task(text(&task, "id")).await?;
        return ensure(
            state_of(&stored) == state::CANCELED,
            &read,
            "status.state",
            format!("{}, as CancelTask returned", state::CANCELED),
            state_of(&stored),
        );
    }
    // Cancelling may take a while.
    let stored = fixtures::poll(session, reply, session.grace(), state::is_terminal).await?;
    if state_of(&stored) == state::CANCELED {
        Ok(())
    } else {
        untestable(DECLINED)
    }
}

async fn outlasts_work(session: &Session, _: &Value) -> Result<(), Halt> {
    /// On a busy agent the work can end before the cancel arrives.
    const ATTEMPTS: usize = 3;
    for _ in 0..ATTEMPTS {
        let task = fixtures::given(session, Given::SlowTask, json!({})).await?;
        // The same work, begun later, ends after this one would have.
        let cancel = session.call(Call::new(
            Operation::CancelTask,
            json!({ "id": task["id"] }),
        ));
        let (record, _) = tokio::try_join!(
            cancel,
            fixtures::send_and_settle(session, Intent::LONG_RUNNING, json!({}))
        )?;
        if record
            .payloads
            .first()
            .is_some_and(|reply| state_of(reply) == state::CANCELED)
        {
            let (stored, read) = session.read_task(text(&task, "id")).await?;
            return ensure(
                state_of(&stored) == state::CANCELED,
                &read,
                "status.state",
                format!("still {}", state::CANCELED),
                state_of(&stored),
            );
        }
    }
    untestable(DECLINED)
}

async fn spares_siblings(session: &Session, _: &Value) -> Result<(), Halt> {
    let doomed = shelf::open_context(session, Given::WaitingTask).await?;
    let sibling = shelf::join(session, &doomed, Intent::INPUT_REQUIRED).await?;
    fixtures::cancel(session, &doomed).await?;
    let (stored, read) = session.read_task(text(&sibling, "id")).await?;
    let (before, now) = (state_of(&sibling), state_of(&stored));
    ensure(
        now != state::CANCELED,
        &read,
        "status.state",
        format!("{before}, since another task was canceled"),
        now,
    )
}
