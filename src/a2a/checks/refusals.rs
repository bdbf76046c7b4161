//! What an agent must refuse, on every operation, and how it says so (§3.3, §3.6, §4.6.3).

use std::sync::Arc;

use serde_json::{Value, json};
use uuid::Uuid;

use super::{Check, bad_argument, ensure, inapplicable, operation_argument, untestable};
use crate::{
    a2a::{
        binding::{Call, Record, Version},
        fixtures::{self, Given},
        model::{
            COMMON, ErrorKind, Operation,
            view::{letters, list, text},
        },
        session::{Intent, Session, one_task_page, require_words_taken},
    },
    engine::Halt,
};

pub const CHECKS: &[(&str, Check)] = checks![
    "version-is-refused" => version_is_refused,
    "version-is-served" => version_is_served,
    "no-version-is-not-current" => no_version_is_not_current,
    "required-extension-is-demanded" => required_extension_is_demanded,
    "extensions-are-read" => extensions_are_read,
    "undeclared-is-refused" => undeclared_is_refused,
    "request-is-refused" => request_is_refused,
    "bad-input-is-clients-error" => bad_input_is_clients_error,
    "bad-input-is-named" => bad_input_is_named,
];

/// A call of each operation that the card declares and the run may make. None makes a task.
pub fn harmless_calls(session: &Session) -> Vec<Call> {
    let id = Uuid::new_v4().to_string();
    let allowed = Operation::ALL.into_iter().filter(|operation| {
        let declared = operation
            .capability()
            .is_none_or(|capability| session.target().declares(capability));
        let needs_credentials = *operation == Operation::GetExtendedAgentCard;
        declared
            && !needs_credentials
            && !(operation.writes() && session.context().settings.read_only)
    });
    allowed
        .map(|operation| call_on(session, operation, &id))
        .collect()
}

/// A well-formed call of an operation on the task with this ID.
pub fn call_on(session: &Session, operation: Operation, id: &str) -> Call {
    match operation {
        Operation::SendMessage | Operation::SendStreamingMessage => session.message(
            operation,
            Intent::COMPLETE,
            json!({ "message": { "taskId": id } }),
        ),
        Operation::ListTasks => one_task_page(),
        Operation::GetExtendedAgentCard => Call::new(operation, json!({})),
        Operation::CreatePushConfig => Call::new(
            operation,
            json!({ "taskId": id, "url": "https://webhook.invalid/" }),
        ),
        Operation::GetPushConfig | Operation::DeletePushConfig => Call::new(
            operation,
            json!({ "taskId": id, "id": Uuid::new_v4().to_string() }),
        ),
        Operation::ListPushConfigs => Call::new(operation, json!({ "taskId": id })),
        Operation::GetTask | Operation::CancelTask | Operation::SubscribeToTask => {
            Call::new(operation, json!({ "id": id }))
        }
    }
}

/// On a real task where there is one, since the order of an agent's checks is its own.
async fn undeclared_is_refused(session: &Session, args: &Value) -> Result<(), Halt> {
    let operation = operation_argument(args)?;
    let task = fixtures::given(
        session,
        if operation.streams() {
            Given::LiveTask
        } else {
            Given::SharedTask
        },
        json!({}),
    )
    .await;
    let id = task.as_ref().map_or_else(
        |_| Uuid::new_v4().to_string(),
        |task| text(task, "id").to_owned(),
    );
    let record = session.call(call_on(session, operation, &id)).await?;
    if task.is_err() && record.is_error(ErrorKind::TaskNotFound) {
        return task.map(drop);
    }
    let refusal = if operation.streams() {
        ErrorKind::UnsupportedOperation
    } else {
        ErrorKind::PushNotificationNotSupported
    };
    session.expect_error(&record, &[refusal])
}

/// For a `request` that breaks the proto, which a plain step would not load.
async fn request_is_refused(session: &Session, args: &Value) -> Result<(), Halt> {
    let record = session
        .call(Call::new(
            operation_argument(args)?,
            args["request"].clone(),
        ))
        .await?;
    session.expect_error(&record, &[])
}

fn version_argument(args: &Value) -> Result<Version, Halt> {
    args["version"]
        .as_str()
        .map(|version| Version::Exactly(version.into()))
        .ok_or_else(|| bad_argument("version", args))
}

/// With `everywhere`, on each operation; agents have checked the version on some routes only.
async fn version_is_refused(session: &Session, args: &Value) -> Result<(), Halt> {
    let version = version_argument(args)?;
    let declared = list(session.card(), "supportedInterfaces")
        .iter()
        .map(|interface| text(interface, "protocolVersion"));
    if declared
        .into_iter()
        .any(|declared| declared > COMMON.version && args["version"] == declared)
    {
        return inapplicable("the card declares this version");
    }
    let mut calls = if args["everywhere"] == true {
        harmless_calls(session)
    } else {
        vec![one_task_page()]
    };
    // A success is the plainest evidence, so the call that can succeed goes first.
    calls.sort_by_key(|call| call.operation != Operation::ListTasks);
    for call in calls {
        let record = session
            .call(Call {
                version: version.clone(),
                ..call
            })
            .await?;
        session.expect_error(&record, &[ErrorKind::VersionNotSupported])?;
    }
    Ok(())
}

async fn version_is_served(session: &Session, args: &Value) -> Result<(), Halt> {
    let record = session
        .call(Call {
            version: version_argument(args)?,
            ..one_task_page()
        })
        .await?;
    // Every other call names the current version too, so only its refusal is this trial's to report.
    let current = args["version"] == COMMON.version;
    if record.error.is_some() && !(current && record.is_error(ErrorKind::VersionNotSupported)) {
        session
            .prepare(Operation::ListTasks, one_task_page().params)
            .await?;
    }
    session.expect_ok(&record).map(drop)
}

/// Any refusal will do: an interface that does serve 0.3 need not know the 1.0 name of the operation.
async fn no_version_is_not_current(session: &Session, _: &Value) -> Result<(), Halt> {
    session
        .prepare(Operation::ListTasks, one_task_page().params)
        .await?;
    let record = session
        .call(Call {
            version: Version::Absent,
            ..one_task_page()
        })
        .await?;
    let expected = "VersionNotSupportedError or, where 0.3 is served, an unknown method";
    ensure(
        record.error.is_some(),
        &record,
        "response",
        expected,
        "a 1.0 answer",
    )
}

/// Leaves the last required extension out or, with `other_version`, names a neighbour of it.
async fn required_extension_is_demanded(session: &Session, args: &Value) -> Result<(), Halt> {
    let mut extensions = session.target().required_extensions();
    let Some(required) = extensions.pop() else {
        return inapplicable("the card requires no extension");
    };
    if args["other_version"] == true {
        let ends_in_number = required.ends_with(|letter: char| letter.is_ascii_digit());
        extensions.push(if ends_in_number {
            format!("{required}99")
        } else {
            format!("{required}/v99")
        });
    }
    let operation = if args["stream"] == true {
        Operation::SendStreamingMessage
    } else {
        Operation::SendMessage
    };
    let record = session
        .call(Call {
            extensions: Some(extensions),
            ..session.message(operation, Intent::COMPLETE, json!({}))
        })
        .await?;
    // §4.6.3 names no error for a wrong version.
    session.expect_error(
        &record,
        if args["other_version"] == true {
            &[]
        } else {
            &[ErrorKind::ExtensionSupportRequired]
        },
    )
}

/// Sends the required extensions in a list among unknown ones, which `alone` sends singly.
async fn extensions_are_read(session: &Session, args: &Value) -> Result<(), Halt> {
    let unknown = |name: &str| format!("https://extensions.invalid/{name}/v1");
    let with = |extra: Vec<String>, fresh: bool| async move {
        let mut extensions = extra;
        extensions.splice(
            extensions.len().min(1)..extensions.len().min(1),
            session.target().required_extensions(),
        );
        let call = if fresh {
            session.message(Operation::SendMessage, Intent::COMPLETE, json!({}))
        } else {
            one_task_page()
        };
        session
            .call(Call {
                extensions: Some(extensions),
                ..call
            })
            .await
    };
    let sends = !session.context().settings.read_only;
    let alone = args["alone"] == true;
    let record = with(
        if alone {
            vec![unknown("first")]
        } else {
            vec![unknown("first"), unknown("second")]
        },
        sends,
    )
    .await?;
    if record.error.is_none() {
        return session.expect_ok(&record).map(drop);
    }
    if record.is_error(ErrorKind::VersionNotSupported) && !alone {
        return session.expect_ok(&record).map(drop);
    }
    let plain = with(Vec::new(), sends).await?;
    if plain.is_error(ErrorKind::ExtensionSupportRequired) && !alone {
        return session.expect_ok(&plain).map(drop);
    }
    require_words_taken(&plain)?;
    session.set_up(&plain, session.expect_ok(&plain))?;
    let unread_list = record.is_error(ErrorKind::ExtensionSupportRequired)
        && !session.target().required_extensions().is_empty();
    match (alone, unread_list) {
        (true, true) => untestable(
            "the agent does not read a list of extensions; see the binding's rule on service parameters",
        ),
        (false, false) if with(vec![unknown("first")], sends).await?.error.is_some() => {
            untestable("the agent refuses unknown extensions; see CORE-CAP-005")
        }
        _ => session.expect_ok(&record).map(drop),
    }
}

/// The answer to `request` on `operation`, if it is a refusal.
async fn refusal(session: &Session, args: &Value) -> Result<Arc<Record>, Halt> {
    let record = session
        .call(Call::new(
            operation_argument(args)?,
            args["request"].clone(),
        ))
        .await?;
    if record.error.is_none() {
        return untestable(
            "the agent takes the bad input; see CORE-ERR-002, CORE-ERR-003 and CORE-LIST-012",
        );
    }
    if crate::a2a::judge::errors::unrouted(&record).is_some() {
        session.set_up(&record, session.expect_ok(&record))?;
    }
    Ok(record)
}

async fn bad_input_is_clients_error(session: &Session, args: &Value) -> Result<(), Halt> {
    let record = refusal(session, args).await?;
    let code = record.binding.show_code(
        record
            .dialect
            .codes(ErrorKind::InvalidParams, record.binding)[0],
    );
    ensure(
        !record.is_system_error(),
        &record,
        "error",
        format!("a validation error, such as {code}"),
        record.describe(),
    )
}

async fn bad_input_is_named(session: &Session, args: &Value) -> Result<(), Halt> {
    let record = refusal(session, args).await?;
    let name = text(args, "parameter");
    let body = record
        .exchange
        .response
        .as_ref()
        .map_or("", |response| &response.body);
    let said = record
        .error
        .iter()
        .map(|error| format!("{} {} {body}", error.message, json!(error.details)))
        .collect::<String>();
    let expected = format!("a message or a google.rpc.BadRequest that names {name}");
    ensure(
        letters(&said).contains(&letters(name)),
        &record,
        "error",
        expected,
        record.describe(),
    )
}
