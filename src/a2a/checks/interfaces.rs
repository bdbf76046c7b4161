//! Checks whether the card tells the truth about where and how the agent is served (§5.2, §8.3, §11.5).
//! Run by `x-check` steps.

use serde_json::json;
use tokio::time::timeout;

use super::{ensure, failure, untestable};
use crate::{
    a2a::{
        binding::RawCall,
        fixtures::listing::ContextTasks,
        model::{
            Binding, ErrorKind,
            view::{list, text},
        },
        session::{Session, Trouble, unknown_task},
    },
    engine::Halt,
    net::NetErrorKind,
};

pub async fn answers(session: &Session) -> Result<(), Halt> {
    let interface = session.declared_interface()?;
    interface
        .first_contact
        .iter()
        .for_each(|record| session.keep(&record.exchange));
    match &interface.trouble {
        Some(Trouble::Misdeclared(failure)) => Err(Halt::Fail(failure.clone())),
        _ => session.interface().map(drop),
    }
}

/// Tries each binding that the card lacks at the addresses that it does give, and nowhere else.
pub async fn no_undeclared_binding(session: &Session) -> Result<(), Halt> {
    session.card_record();
    let declared = list(session.card(), "supportedInterfaces");
    let is_declared = |binding: &Binding| {
        declared
            .iter()
            .any(|each| Binding::from_name(text(each, "protocolBinding")) == Some(*binding))
    };
    let clients: Vec<_> = session
        .interfaces()
        .into_iter()
        .filter(|each| each.trouble.is_none())
        .map(|each| &each.client)
        .collect();
    let origin = session.target().card_url.origin().ascii_serialization();
    let mut addresses: Vec<_> = clients
        .iter()
        .filter(|client| client.binding() != Binding::Grpc)
        .map(|client| client.url())
        .collect();
    addresses.push(&origin);
    addresses.dedup();
    let Some(known) = clients.first() else {
        return untestable("no interface answers");
    };
    let probes = Binding::ALL
        .into_iter()
        .filter(|binding| !is_declared(binding))
        .flat_map(|binding| {
            addresses
                .iter()
                .filter_map(move |address| Some((binding, *address, known.at(binding, address)?)))
        });
    let answers =
        futures_util::future::join_all(probes.map(|(binding, address, client)| async move {
            // What is not served there may well never answer.
            let record = timeout(session.grace(), client.call(&unknown_task())).await;
            (binding, address, record)
        }));
    let answers = answers.await;
    let met_silence = answers.iter().any(|(.., record)| record.is_err());
    for (binding, address, record) in answers {
        let Ok(record) = record else { continue };
        session.keep(&record.exchange);
        if let Some(error) = record
            .broken_by()
            .filter(|it| it.kind == NetErrorKind::Gateway)
        {
            return Err(Halt::Inconclusive(error.to_string()));
        }
        if record
            .error
            .as_ref()
            .is_some_and(|error| error.kind == Some(ErrorKind::TaskNotFound))
        {
            let expected = format!("an entry for {} at {address}", binding.card_name());
            return Err(failure(
                &record,
                "supportedInterfaces",
                expected,
                "none, though GetTask is answered there",
            )
            .into());
        }
    }
    // Silence shows that nothing is there only if what is there answers promptly.
    let control = unknown_task();
    if met_silence
        && timeout(session.grace() / 2, known.call(&control))
            .await
            .is_err()
    {
        let reason =
            "the agent is too slow to tell a silent address from a busy one; raise --timeout";
        return Err(Halt::Inconclusive(reason.into()));
    }
    Ok(())
}

/// A parameter that is ignored under both names fails its own requirement, not this one.
pub async fn query_names(session: &Session) -> Result<(), Halt> {
    let ContextTasks(tasks) = ContextTasks::make(session).await?;
    session.await_listing().await;
    let context: String =
        url::form_urlencoded::byte_serialize(text(&tasks[0], "contextId").as_bytes()).collect();
    let (tasks, context) = (&tasks, &context);
    let honoured = |context_name: &'static str, size_name: &'static str| async move {
        let path = format!("/tasks?{context_name}={context}&{size_name}=1");
        let record = session
            .raw(RawCall {
                method: "GET".into(),
                path,
                service_headers: true,
                ..RawCall::default()
            })
            .await?;
        let page = record
            .payloads
            .first()
            .filter(|_| record.error.is_none())
            .cloned()
            .unwrap_or(json!({}));
        let only_ours = matches!(list(&page, "tasks"), [one] if tasks.iter().any(|task| task["id"] == one["id"]));
        Ok::<_, Halt>((only_ours, record))
    };
    let (camel_case, record) = honoured("contextId", "pageSize").await?;
    if camel_case {
        return Ok(());
    }
    for (context_name, size_name) in [
        ("context_id", "page_size"),
        ("context_id", "pageSize"),
        ("contextId", "page_size"),
    ] {
        let (snake_case, _) = honoured(context_name, size_name).await?;
        let got = format!("they work only as {context_name} and {size_name}");
        ensure(
            !snake_case,
            &record,
            "query",
            "contextId and pageSize to be honoured",
            got,
        )?;
    }
    untestable(
        "contextId and pageSize do not work together under any spelling; see CORE-LIST-006 and CORE-LIST-009",
    )
}
