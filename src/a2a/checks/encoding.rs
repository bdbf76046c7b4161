//! How requests may be written: UTF-8, the REST media type, and JSON-RPC without `params`.

use serde_json::{Value, json};

use super::{Check, ensure, inapplicable, untestable};
use crate::{
    a2a::{
        binding::{Call, RawCall},
        model::{
            ErrorKind, Operation,
            view::{clip, joined_text, list, text},
        },
        session::{Intent, Session, require_words_taken},
    },
    engine::Halt,
};

pub const CHECKS: &[(&str, Check)] = checks![
    "text-survives" => text_survives,
    "takes-a2a-json" => takes_a2a_json,
    "params-are-optional" => params_are_optional,
];

async fn text_survives(session: &Session, _: &Value) -> Result<(), Halt> {
    /// Two, three and four bytes a character, and a line separator that SSE must not split at.
    const WORDS: &str = "Grüße 你好 🚀\u{2028}end";
    let operation = if session.target().declares("streaming") {
        Operation::SendStreamingMessage
    } else {
        Operation::SendMessage
    };
    let call = session.message(
        operation,
        Intent::COMPLETE,
        json!({ "message": { "parts": [{ "text": WORDS }] } }),
    );
    let id = call.params["message"]["messageId"].clone();
    let record = session.call(call).await?;
    require_words_taken(&record)?;
    if record.error.is_some() {
        let control = session
            .call(session.message(operation, Intent::COMPLETE, json!({})))
            .await?;
        session.set_up(&control, session.expect_ok(&control))?;
    }
    let reply = session.expect_ok(&record)?;
    let task_id = text(&reply["task"], "id");
    if task_id.is_empty() {
        return untestable("it needs a task whose history shows the text");
    }
    let (task, read) = session.read_task(task_id).await?;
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

async fn takes_a2a_json(session: &Session, _: &Value) -> Result<(), Halt> {
    let headers = vec![("Content-Type".into(), "application/a2a+json".into())];
    let record = session
        .call(Call {
            headers,
            ..session.message(Operation::SendMessage, Intent::COMPLETE, json!({}))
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
        let control = session.send(Intent::COMPLETE, json!({})).await?;
        require_words_taken(&control)?;
        session.set_up(&control, session.expect_ok(&control))?;
    }
    session.expect_ok(&record).map(drop)
}

async fn params_are_optional(session: &Session, _: &Value) -> Result<(), Halt> {
    if session.client()?.tenant().is_some() {
        return inapplicable("an interface with a tenant needs params to carry it");
    }
    let body =
        json!({ "jsonrpc": "2.0", "id": 1, "method": Operation::GetExtendedAgentCard.name() });
    let call = RawCall {
        method: "POST".into(),
        path: "/".into(),
        headers: vec![("Content-Type".into(), "application/json".into())],
        body: body.to_string().into_bytes(),
        service_headers: true,
        ..RawCall::default()
    };
    let record = session.raw(call).await?;
    let faulted = [
        ErrorKind::InvalidParams,
        ErrorKind::InvalidRequest,
        ErrorKind::Internal,
    ]
    .into_iter()
    .find(|kind| record.is_error(*kind));
    let Some(kind) = faulted else { return Ok(()) };
    let control = session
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
