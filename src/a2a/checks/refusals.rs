//! Checks what an agent must refuse, on every operation, and how it says so (§3.3, §3.6, §4.6.3).
//! Run by `x-check` steps.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    controls::same_error, ensure, inapplicable, require_plain_send, untestable,
    valid_calls::harmless_calls,
};
use crate::{
    a2a::{
        binding::{Call, RawCall, Version},
        model::{
            COMMON, ErrorKind, Operation,
            view::{letters, list},
        },
        session::{Intent, Session, one_task_page, unknown_task},
    },
    engine::{Halt, sort_by_key},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VersionArgs {
    version: String,
    /// On each operation; agents have checked the version on some routes only.
    #[serde(default)]
    everywhere: bool,
}

pub async fn version_is_refused(session: &Session, args: VersionArgs) -> Result<(), Halt> {
    let mut interfaces = list(session.card(), "supportedInterfaces").iter();
    if *args.version > *COMMON.version
        && interfaces.any(|each| each["protocolVersion"] == args.version)
    {
        return inapplicable("the card declares this version");
    }
    let mut calls = if args.everywhere {
        harmless_calls(session)
    } else {
        vec![one_task_page()]
    };
    // A success is the plainest evidence, so the call that can succeed goes first.
    sort_by_key(&mut calls, |call| call.operation != Operation::ListTasks);
    for call in calls {
        let record = session
            .call(Call {
                version: Version::Exactly(args.version.clone()),
                ..call
            })
            .await?;
        session.expect_error(&record, &[ErrorKind::VersionNotSupported])?;
    }
    Ok(())
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Omission {
    other_version: bool,
    stream: bool,
}

/// Leaves the last required extension out or, with `other_version`, names a neighbour of it.
pub async fn required_extension_is_demanded(session: &Session, args: Omission) -> Result<(), Halt> {
    let mut extensions = session.target().required_extensions();
    let Some(required) = extensions.pop() else {
        return inapplicable("the card requires no extension");
    };
    if args.other_version {
        let ends_in_number = required.ends_with(|letter: char| letter.is_ascii_digit());
        extensions.push(if ends_in_number {
            format!("{required}99")
        } else {
            format!("{required}/v99")
        });
    }
    let operation = if args.stream {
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
        if args.other_version {
            &[]
        } else {
            &[ErrorKind::ExtensionSupportRequired]
        },
    )
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Unknown {
    #[serde(default)]
    alone: bool,
}

/// Sends the required extensions in a list among unknown ones, which `alone` sends singly.
pub async fn extensions_are_read(
    session: &Session,
    Unknown { alone }: Unknown,
) -> Result<(), Halt> {
    let with = |unknown: &[&str]| {
        let uri = |name| format!("https://extensions.invalid/{name}/v1");
        let mut extensions: Vec<_> = unknown.iter().map(uri).collect();
        let second = extensions.len().min(1);
        extensions.splice(second..second, session.target().required_extensions());
        let call = if session.context().settings.read_only {
            one_task_page()
        } else {
            session.message(Operation::SendMessage, Intent::COMPLETE, json!({}))
        };
        session.call(Call {
            extensions: Some(extensions),
            ..call
        })
    };
    let record = with(if alone {
        &["first"]
    } else {
        &["first", "second"]
    })
    .await?;
    if record.error.is_none() && !alone {
        return require_parameters_read(session).await;
    }
    if record.error.is_none() || (record.is_error(ErrorKind::VersionNotSupported) && !alone) {
        return session.expect_ok(&record).map(drop);
    }
    let plain = with(&[]).await?;
    if plain.is_error(ErrorKind::ExtensionSupportRequired) && !alone {
        return session.expect_ok(&plain).map(drop);
    }
    require_plain_send(session, &plain)?;
    let unread_list = record.is_error(ErrorKind::ExtensionSupportRequired)
        && !session.target().required_extensions().is_empty();
    match (alone, unread_list) {
        (true, true) => untestable(
            "the agent does not read a list of extensions; see the binding's rule on service parameters",
        ),
        (false, false) if with(&["first"]).await?.error.is_some() => {
            untestable("the agent refuses unknown extensions; see CORE-CAP-005")
        }
        _ => session.expect_ok(&record).map(drop),
    }
}

/// An agent that never looks at service parameters serves any request too.
async fn require_parameters_read(session: &Session) -> Result<(), Halt> {
    let record = session
        .call(Call {
            version: Version::Exactly("99.0".into()),
            ..unknown_task()
        })
        .await?;
    if record.error.is_none() || same_error(&record, &*session.call(unknown_task()).await?) {
        return untestable("nothing shows that the agent reads them; see VER-SERVER-002");
    }
    Ok(())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BadInput {
    operation: Operation,
    request: Value,
    /// The name of what is wrong in the request.
    parameter: String,
}

pub async fn bad_input_is_named(session: &Session, args: BadInput) -> Result<(), Halt> {
    let record = session
        .call(Call::new(args.operation, args.request))
        .await?;
    if record.error.is_none() {
        return untestable(
            "the agent takes the bad input; see CORE-ERR-002, CORE-ERR-003 and CORE-LIST-012",
        );
    }
    session.expect_error(&record, &[])?;
    let name = &args.parameter;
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

pub async fn params_are_optional(session: &Session) -> Result<(), Halt> {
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
        ErrorKind::MethodNotFound,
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
