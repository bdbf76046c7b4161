//! Checks what one caller may learn of, or do to, another caller's task (§13.1, §3.3.2).
//! Run by `x-check` steps.

use std::sync::Arc;

use serde_json::{Value, json};
use uuid::Uuid;

use super::authentication::by;
use crate::{
    a2a::{
        binding::{Call, Record},
        fixtures::{
            self, Given,
            listing::{Page, listed, walk},
        },
        model::{
            ErrorKind, Operation,
            view::{list, text},
        },
        session::Session,
    },
    engine::{Failure, Halt},
    net::Identity,
};

/// A new task is listed first. Only this run's own tasks can come before it, and fewer than this.
const PAGES_SEARCHED: usize = 20;

async fn as_second(
    session: &Session,
    operation: Operation,
    params: Value,
) -> Result<Arc<Record>, Halt> {
    let call = by(Identity::Second, Call::new(operation, params));
    session.call(call).await
}

/// Halts unless there are two callers whom the agent knows. Else any refusal would pass.
pub async fn require_two_callers(session: &Session) -> Result<(), Halt> {
    let target = session.target();
    if !target.has_identity(Identity::Second) || !target.has_identity(Identity::Primary) {
        let schemes = session.card()["securitySchemes"].as_object();
        return Err(match schemes.filter(|schemes| !schemes.is_empty()) {
            None => {
                Halt::NotApplicable("the card has no security scheme to tell callers apart".into())
            }
            Some(_) => Halt::NotTestable(
                "it needs the credentials of two callers, such as --bearer and --second-bearer"
                    .into(),
            ),
        });
    }
    let mut refusal = String::new();
    for call in session.plain_reads() {
        let record = session.call(by(Identity::Second, call)).await?;
        if !record.refused_credentials() && !record.is_custom_json_rpc_error() {
            return Ok(());
        }
        refusal = record.describe();
    }
    Err(Halt::NotTestable(format!(
        "the agent refuses the second caller's credentials: {refusal}"
    )))
}

pub async fn unlisted(session: &Session) -> Result<(), Halt> {
    let task = fixtures::given(session, Given::Task, json!({})).await?;
    for context in [text(&task, "contextId"), ""] {
        let mut params = json!({"pageSize": 100, "historyLength": 0});
        if !context.is_empty() {
            params["contextId"] = context.into();
        }
        for _ in 0..PAGES_SEARCHED {
            let record = as_second(session, Operation::ListTasks, params.clone()).await?;
            // Another caller's context may be refused outright.
            if !context.is_empty() && record.error.is_some() {
                break;
            }
            let page = session.expect_ok(&record)?;
            let mut tasks = list(&page, "tasks").iter();
            if let Some(place) = tasks.position(|listed| listed["id"] == task["id"]) {
                let got = format!("the first caller's task {}", task["id"]);
                let at = format!("tasks[{place}].id");
                let failure = Failure::new(at, "only the second caller's own tasks", got);
                return Err(failure.shown_by(&record.exchange).into());
            }
            match text(&page, "nextPageToken") {
                "" => break,
                token => params["pageToken"] = token.into(),
            }
        }
    }
    // A task that its owner cannot find either would be missing from any list.
    let query = json!({"contextId": text(&task, "contextId"), "pageSize": 100, "historyLength": 0});
    let found = |pages: &[Page]| listed(pages).any(|(each, ..)| each["id"] == task["id"]);
    if found(&walk(session, query, found).await?) {
        return Ok(());
    }
    Err(Halt::NotTestable(
        "the first caller's own list lacks the task too".into(),
    ))
}

/// All that an answer tells a caller, with the task's ID taken out.
#[derive(PartialEq)]
struct Told {
    code: Option<(Option<i64>, Option<&'static str>)>,
    words: String,
}

async fn told(
    session: &Session,
    operation: Operation,
    id: &str,
) -> Result<(Told, Arc<Record>), Halt> {
    let key = if operation == Operation::ListPushConfigs {
        "taskId"
    } else {
        "id"
    };
    let record = as_second(session, operation, json!({ key: id })).await?;
    let error = record.error.as_ref();
    let told = Told {
        code: error.map(|error| (error.code, error.kind.map(|kind| kind.name()))),
        words: error.map_or_else(String::new, |error| error.message.replace(id, "")),
    };
    Ok((told, record))
}

pub async fn existence_hidden(session: &Session) -> Result<(), Halt> {
    let task = fixtures::given(session, Given::Task, json!({})).await?;
    let id = text(&task, "id");
    let unknown = || Uuid::new_v4().to_string();
    let operations = [
        (Operation::GetTask, "AUTH-SCOPE-002"),
        (Operation::SubscribeToTask, "AUTH-SCOPE-001"),
        (Operation::ListPushConfigs, "AUTH-SCOPE-002"),
        (Operation::CancelTask, "AUTH-SCOPE-001"),
    ];
    for (operation, access) in operations {
        if !session.target().offers(operation) {
            continue;
        }
        let (foreign, record) = told(session, operation, id).await?;
        let (missing, control) = told(session, operation, &unknown()).await?;
        if foreign == missing {
            continue;
        }
        if control.is_error(ErrorKind::InvalidParams) && !control.is_error(ErrorKind::TaskNotFound)
        {
            let reason =
                "the agent calls a UUID a malformed task ID, so no unknown task can be named";
            return Err(Halt::NotTestable(reason.into()));
        }
        // Words that differ between two unknown tasks, by a trace ID say, give nothing away.
        if foreign.code == missing.code && told(session, operation, &unknown()).await?.0 != missing
        {
            continue;
        }
        let method = operation.name();
        let expected = format!(
            "{method} to answer as for an unknown task: {}",
            control.describe()
        );
        let failure = Failure::new("response", expected, record.describe());
        let failure = failure.shown_by(&record.exchange);
        let reveals_content = operation != Operation::ListPushConfigs && record.error.is_none();
        return Err(if reveals_content {
            session.blocked(access, &failure)
        } else {
            failure.into()
        });
    }
    session.read_task(id).await.map(drop)
}
