//! How requests may be written: UTF-8, the REST media type, and JSON-RPC without `params`.

use serde_json::{Value, json};

use super::{Check, ensure, inapplicable, untestable};
use crate::{
    a2a::{
        binding::{Call, RawCall},
        given::Intent,
        model::{
            ErrorKind, Operation,
            view::{clip, joined_text, list, text},
        },
        trial::Trial,
    },
    engine::Halt,
};

pub const CHECKS: &[(&str, Check)] = checks![
    "text-survives" => text_survives,
    "takes-a2a-json" => takes_a2a_json,
    "params-are-optional" => params_are_optional,
];

async fn text_survives(trial: &Trial, _: &Value) -> Result<(), Halt> {
    /// Two, three and four bytes a character, and a line separator that SSE must not split at.
    const WORDS: &str = "Grüße 你好 🚀\u{2028}end";
    let operation = if trial.target().declares("streaming") {
        Operation::SendStreamingMessage
    } else {
        Operation::SendMessage
    };
    let call = trial.message(
        operation,
        Intent::COMPLETE,
        json!({ "message": { "parts": [{ "text": WORDS }] } }),
    );
    let id = call.params["message"]["messageId"].clone();
    let record = trial.call(call).await?;
    trial.require_words_taken(&record)?;
    if record.error.is_some() {
        let control = trial
            .call(trial.message(operation, Intent::COMPLETE, json!({})))
            .await?;
        trial.set_up(&control, trial.expect_ok(&control))?;
    }
    let reply = trial.expect_ok(&record)?;
    let task_id = text(&reply["task"], "id");
    if task_id.is_empty() {
        return untestable("it needs a task whose history shows the text");
    }
    let (task, read) = trial.read_task(task_id).await?;
    let Some(index) = list(&task, "history")
        .iter()
        .position(|message| message["messageId"] == id)
    else {
        return untestable("it needs a task whose history shows the text");
    };
    let kept = joined_text(&task["history"][index]);
    ensure(
        kept.contains(WORDS),
        &read,
        format!("history[{index}].parts"),
        format!("{WORDS:?}, as sent"),
        format!("{:?}", clip(&kept)),
    )
}

async fn takes_a2a_json(trial: &Trial, _: &Value) -> Result<(), Halt> {
    let headers = vec![("Content-Type".into(), "application/a2a+json".into())];
    let record = trial
        .call(Call {
            headers,
            ..trial.message(Operation::SendMessage, Intent::COMPLETE, json!({}))
        })
        .await?;
    if record
        .error
        .as_ref()
        .is_some_and(|error| error.code == Some(415))
    {
        return inapplicable("the agent takes only application/json, as v1.0.0 has it");
    }
    if record.error.is_some() {
        let control = trial.send(Intent::COMPLETE, json!({})).await?;
        trial.require_words_taken(&control)?;
        trial.set_up(&control, trial.expect_ok(&control))?;
    }
    trial.expect_ok(&record).map(drop)
}

async fn params_are_optional(trial: &Trial, _: &Value) -> Result<(), Halt> {
    if trial.client()?.tenant().is_some() {
        return inapplicable("an interface with a tenant needs params to carry it");
    }
    let body =
        json!({ "jsonrpc": "2.0", "id": 1, "method": Operation::GetExtendedAgentCard.method() });
    let call = RawCall {
        method: "POST".into(),
        path: "/".into(),
        headers: vec![("Content-Type".into(), "application/json".into())],
        body: body.to_string().into_bytes(),
        service_headers: true,
        ..RawCall::default()
    };
    let record = trial.raw(call).await?;
    let faulted = [
        ErrorKind::InvalidParams,
        ErrorKind::InvalidRequest,
        ErrorKind::Internal,
    ]
    .into_iter()
    .find(|kind| record.is_error(*kind));
    let Some(kind) = faulted else { return Ok(()) };
    let control = trial
        .call(Call::new(Operation::GetExtendedAgentCard, json!({})))
        .await?;
    if control.is_error(kind) {
        return untestable("the operation fails with params too");
    }
    ensure(
        false,
        &record,
        "error",
        "the same answer as with empty params",
        record.describe(),
    )
}
