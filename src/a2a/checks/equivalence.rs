//! Checks that an agent is alike on all its bindings (§5.1). A trial fails only where its own
//! binding differs from the rest. Run by `x-check` steps.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    compare::{difference, plain},
    ensure, failure, inapplicable,
    valid_calls::harmless_calls,
};
use crate::{
    a2a::{
        binding::{Call, Record},
        fixtures::{self, Given},
        judge::errors::unrouted,
        model::{ErrorKind, Operation, view::list},
        session::{Intent, Session},
    },
    engine::{Failure, Halt, sort_by_key},
};

const ENCODED_AGAIN: &str = "these bytes are the file's Base64 text, not the file";

fn others(session: &Session) -> Result<Vec<Session>, Halt> {
    let others = session.on_other_bindings()?;
    if others.is_empty() {
        inapplicable("the run has no other binding to compare with")
    } else {
        Ok(others)
    }
}

/// The answer here, and those on the other bindings.
async fn everywhere(
    session: &Session,
    others: &[Session],
    call: &Call,
) -> Result<(Arc<Record>, Vec<Arc<Record>>), Halt> {
    let fresh = || {
        let mut call = call.clone();
        if let Some(message) = call
            .params
            .get_mut("message")
            .and_then(Value::as_object_mut)
        {
            message.remove("messageId");
        }
        call
    };
    // One after another: calls that race for one task can differ without the bindings differing.
    let own = session.call(fresh()).await?;
    let mut elsewhere = Vec::new();
    for other in others {
        elsewhere.push(other.call(fresh()).await?);
    }
    Ok((own, elsewhere))
}

/// A call fails by itself only if it is always dropped. The trial of that very call reports it.
fn dropped(halt: Halt) -> Halt {
    match halt {
        Halt::Fail(failure) => Halt::NotTestable(format!(
            "it needs {}, and the agent drops the connection",
            failure.expected
        )),
        other => other,
    }
}

fn name_of(answer: &Record) -> String {
    answer.dialect.label(answer.binding.name())
}

pub async fn same_operations(session: &Session) -> Result<(), Halt> {
    let others = others(session)?;
    let is_served = |record: &Record| {
        let declined = [
            ErrorKind::UnsupportedOperation,
            ErrorKind::PushNotificationNotSupported,
        ];
        let named = record.error.as_ref().and_then(|error| error.kind);
        unrouted(record).is_none() && !named.is_some_and(|kind| declined.contains(&kind))
    };
    // Streams go last, since one that is dropped ends the comparison.
    let mut calls = harmless_calls(session);
    sort_by_key(&mut calls, |call| call.operation.streams());
    for call in calls {
        let own = session.call(call.clone()).await.map_err(dropped)?;
        // Without a reason, a bare 404 for an unknown task looks like a missing route.
        if is_served(&own)
            || (own.is_error(ErrorKind::TaskNotFound) && call.operation != Operation::ListTasks)
        {
            continue;
        }
        let (own, elsewhere) = everywhere(session, &others, &call).await.map_err(dropped)?;
        if let Some(other) = elsewhere.iter().find(|other| is_served(other)) {
            let expected = format!(
                "{} to be served, as on {}",
                call.operation.name(),
                name_of(other)
            );
            return Err(failure(&own, "operation", expected, own.describe()).into());
        }
    }
    Ok(())
}

/// What every binding has to agree on. Unknown fields, and how much history comes unasked, may differ.
/// It is the task as far as the `other` answer could carry it too.
pub(super) fn comparable_task(record: &Record, other: &Record) -> Value {
    let Some(task) = record.payloads.first() else {
        return json!({ "id": record.describe().split(" (").next() });
    };
    let task = &carried_by(other, carried_by(record, task.clone()));
    let pick = |from: &Value, keys: &[&str]| {
        keys.iter()
            .filter_map(|key| Some((*key, from.get(key)?.clone())))
            .collect::<Value>()
    };
    let with_parts = |holder: &Value, keys: &[&str]| {
        let mut picked = pick(holder, keys);
        let kinds = [
            "text",
            "raw",
            "url",
            "data",
            "filename",
            "mediaType",
            "metadata",
        ];
        picked["parts"] = list(holder, "parts")
            .iter()
            .map(|part| pick(part, &kinds))
            .collect();
        picked
    };
    let mut kept = pick(task, &["id", "contextId", "metadata"]);
    kept["status"] = pick(&task["status"], &["state", "timestamp"]);
    kept["status"]["message"] = with_parts(&task["status"]["message"], &["role"]);
    kept["artifacts"] = list(task, "artifacts")
        .iter()
        .map(|artifact| with_parts(artifact, &["artifactId", "name", "description", "metadata"]))
        .collect();
    kept["history"] = list(task, "history")
        .iter()
        .map(|message| with_parts(message, &["messageId", "role", "metadata"]))
        .collect();
    plain(&kept)
}

/// What is left of a task once it has been through the dialect and binding of this answer.
pub(super) fn carried_by(record: &Record, mut task: Value) -> Value {
    let (dialect, binding) = (record.dialect, record.binding);
    if let Some(Value::Object(status)) = task
        .get_mut("status")
        .filter(|_| !dialect.rules.has_utc_times)
    {
        // A time that need have no zone cannot be compared.
        status.remove("timestamp");
    }
    dialect.codec.map_or(task.clone(), |codec| {
        let written = codec.write_reply(binding, codec.encoding(binding), Operation::GetTask, task);
        codec.read_reply(binding, Operation::GetTask, &written, 0)
    })
}

/// Asks for no more history than the agent gave unasked, since some refuse a large bound.
fn read_of(task: &Value) -> Call {
    const ONE_TURN: usize = 2;
    let length = list(task, "history").len().max(ONE_TURN);
    Call::new(
        Operation::GetTask,
        json!({ "id": task["id"], "historyLength": length }),
    )
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Crossing {
    ask: Intent,
    made_here: bool,
}

pub async fn same_task_in_other_version(session: &Session, args: Crossing) -> Result<(), Halt> {
    let Some(other) = session.in_other_version()? else {
        return inapplicable("the run has no other version to compare with");
    };
    let (maker, reader) = if args.made_here {
        (session, &other)
    } else {
        (&other, session)
    };
    let read = read_of(&fixtures::send_and_settle(maker, args.ask, json!({})).await?);
    let made = maker.call(read.clone()).await?;
    maker.set_up(&made, maker.expect_ok(&made))?;
    let seen = reader.call(read).await?;
    let there = maker.client()?.label();
    if seen.payloads.is_empty() {
        let expected = format!("the task that was made on {there}");
        return Err(failure(&seen, "error", expected, seen.describe()).into());
    }
    let (own, theirs) = if args.made_here {
        (made, seen)
    } else {
        (seen, made)
    };
    match difference(
        "",
        &comparable_task(&theirs, &own),
        &comparable_task(&own, &theirs),
    ) {
        Some((at, expected, got)) => {
            let note = is_encoded_again(&got, &expected).then(|| ENCODED_AGAIN.into());
            let expected = format!("{expected}, as on {}", other.client()?.label());
            Err(Failure {
                note,
                ..failure(&own, at, expected, got)
            }
            .into())
        }
        None => Ok(()),
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ask {
    ask: Intent,
}

pub async fn same_task(session: &Session, args: Ask) -> Result<(), Halt> {
    let others = others(session)?;
    let task = fixtures::send_and_settle(&others[0], args.ask, json!({})).await?;
    let (own, elsewhere) = everywhere(session, &others, &read_of(&task)).await?;
    let differences = Vec::from_iter(elsewhere.iter().map(|other| {
        let found = difference(
            "",
            &comparable_task(other, &own),
            &comparable_task(&own, other),
        )?;
        (!is_encoded_again(&found.1, &found.2)).then_some((name_of(other), found))
    }));
    // Whoever has encoded a file twice is at fault, however many others do the same.
    let mut found = differences.iter().flatten();
    let twice = found
        .clone()
        .find(|(_, (_, expected, got))| is_encoded_again(got, expected));
    let is_alone = differences.iter().all(Option::is_some);
    match twice.or(found.next().filter(|_| is_alone)) {
        Some((there, (at, expected, got))) => {
            let mut failure = failure(&own, at, format!("{expected}, as on {there}"), got);
            failure.note = twice.map(|_| ENCODED_AGAIN.into());
            Err(failure.into())
        }
        None if own.error.is_some() => {
            super::untestable("most bindings cannot read the task; see CORE-GET-001")
        }
        None => Ok(()),
    }
}

/// Whether one value, as a difference shows it, begins as the Base64 of the other does.
fn is_encoded_again(outer: &str, inner: &str) -> bool {
    let encoded = BASE64_STANDARD.encode(inner.trim_matches('"'));
    encoded.len() > 4 && outer.trim_matches('"').starts_with(&encoded[..5])
}

pub async fn same_errors(session: &Session) -> Result<(), Halt> {
    let others = others(session)?;
    let mut calls = harmless_calls(session);
    calls.retain(|call| {
        matches!(
            call.operation,
            Operation::GetTask | Operation::CancelTask | Operation::SendMessage
        )
    });
    if let Ok(finished) = fixtures::given(session, Given::CompletedTask, json!({})).await {
        calls.push(Call::new(
            Operation::CancelTask,
            json!({ "id": finished["id"] }),
        ));
    }
    let agree = |one: &Record, other: &Record| {
        let unknown = |record: &Record| {
            ErrorKind::ALL
                .into_iter()
                .all(|kind| !record.is_error(kind))
        };
        let same_kind = ErrorKind::ALL
            .into_iter()
            .any(|kind| one.is_error(kind) && other.is_error(kind));
        same_kind
            || (one.error.is_some() == other.error.is_some() && unknown(one) && unknown(other))
    };
    for call in calls {
        let (own, elsewhere) = everywhere(session, &others, &call).await?;
        let expected = format!(
            "the same as on {}: {}",
            name_of(&elsewhere[0]),
            elsewhere[0].describe()
        );
        ensure(
            elsewhere.iter().any(|other| agree(&own, other)),
            &own,
            "error",
            expected,
            own.describe(),
        )?;
    }
    Ok(())
}
