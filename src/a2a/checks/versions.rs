//! Checks of what a card says about versions, and of the members that only a card of 0.3 has
//! (0.3 §5.6). Also the one rule of JSON-RPC that YAML cannot say, since it tells null from absent.
//! Run by `x-check` steps.

use serde_json::Value;

use super::{card::fail, ensure, inapplicable, untestable};
use crate::{
    a2a::{
        binding::RawCall,
        model::view::{brief, list},
        session::Session,
    },
    engine::Halt,
};

pub async fn are_true(session: &Session) -> Result<(), Halt> {
    let card = session.card_record();
    let wrong = session.context().wrong_versions.iter();
    let mut own = wrong.filter(|it| it.counts_against == session.dialect());
    if let Some(failure) = own.find_map(|it| it.failure.clone()) {
        return Err(failure.into());
    }
    let mut interfaces = session.interfaces().into_iter();
    if interfaces.all(|interface| interface.trouble.is_some()) {
        session.keep(&card.exchange);
        return untestable("no interface of this version answers");
    }
    Ok(())
}

pub async fn card_is_in_own_form(session: &Session) -> Result<(), Halt> {
    session.card_record();
    if session.target().is_in_own_form {
        return Ok(());
    }
    let mut wrong = session.context().wrong_versions.iter();
    if session.interfaces().is_empty() || wrong.any(|it| it.spoken == session.dialect()) {
        return inapplicable("the card is wrong about this version; see CARD-PROTO-002");
    }
    let expected =
        "the address of the main interface, which is all that this version's clients read";
    fail(session, "url", expected, "no such field")
}

pub async fn card_names_its_transport(session: &Session) -> Result<(), Halt> {
    session.card_record();
    match session.target().card.get("preferredTransport") {
        Some(Value::String(_)) => Ok(()),
        other => {
            let got = other.map_or("no such field".into(), brief);
            fail(
                session,
                "preferredTransport",
                "the transport at `url`, such as \"JSONRPC\"",
                got,
            )
        }
    }
}

pub async fn card_repeats_main_interface(session: &Session) -> Result<(), Halt> {
    session.card_record();
    let [main, additional @ ..] = list(session.card(), "supportedInterfaces") else {
        return inapplicable("the card has no interface");
    };
    if additional.is_empty() {
        return inapplicable("the card has no additionalInterfaces");
    }
    if additional.iter().any(|it| {
        ["url", "protocolBinding"]
            .iter()
            .all(|key| it[key] == main[key])
    }) {
        return Ok(());
    }
    let expected = format!(
        "an entry for {} at {} too",
        brief(&main["protocolBinding"]),
        brief(&main["url"])
    );
    fail(session, "additionalInterfaces", expected, "none")
}

pub async fn unread_id_is_null(session: &Session) -> Result<(), Halt> {
    let call = RawCall {
        method: "POST".into(),
        path: "/".into(),
        headers: vec![("Content-Type".into(), "application/json".into())],
        body: br#"{"jsonrpc": "2.0", "method": "#.into(),
        service_headers: true,
        ..RawCall::default()
    };
    let record = session.raw(call).await?;
    let Some(answer) = record.envelopes.first() else {
        return untestable("the answer is no JSON-RPC response; see JSONRPC-ERR-004");
    };
    let id = answer.json.get("id");
    let got = id.map_or("no `id`".into(), |id| format!("the `id` {}", brief(id)));
    ensure(
        id == Some(&Value::Null),
        &record,
        "body",
        "an `id` of null",
        got,
    )
}
