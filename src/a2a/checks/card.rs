//! Checks of the public card: its content and its caching headers (§4.4, §8).
//! Run by `x-check` steps.

use std::sync::Arc;

use chrono::DateTime;
use serde_json::Value;
use url::Url;

use super::{inapplicable, untestable};
use crate::{
    a2a::{
        judge,
        model::{
            Binding,
            view::{brief, list, text},
        },
        session::Session,
    },
    engine::{Exchange, Failure, Halt},
};

pub(super) fn fail(
    session: &Session,
    at: impl Into<String>,
    expected: impl Into<String>,
    got: impl Into<String>,
) -> Result<(), Halt> {
    Err(Failure::new(at, expected, got)
        .shown_by(&session.card_record().exchange)
        .into())
}

fn interfaces(session: &Session) -> impl Iterator<Item = (String, &Value)> {
    session.card_record();
    let all = list(session.card(), "supportedInterfaces")
        .iter()
        .enumerate();
    all.map(|(index, interface)| (format!("supportedInterfaces[{index}]"), interface))
}

fn response_header<'a>(exchange: &'a Exchange, name: &str) -> Option<&'a str> {
    exchange.response.as_ref()?.headers.get(name)
}

/// Whatever the strict schema finds under the trial's own requirement.
pub async fn schema(session: &Session) -> Result<(), Halt> {
    session.card_record();
    let findings = judge::card(session.dialect(), &session.target().card);
    let requirement = session.key();
    match findings
        .violations
        .into_iter()
        .find(|violation| violation.requirement == requirement)
    {
        Some(violation) => fail(
            session,
            violation.failure.at,
            violation.failure.expected,
            violation.failure.got,
        ),
        None if findings.checked.contains(&requirement) => Ok(()),
        None => inapplicable("the card has nothing of this kind"),
    }
}

async fn fetch_again(session: &Session) -> Result<(Value, Arc<Exchange>), Halt> {
    let (card, exchange) = session
        .target()
        .fetch_card_again()
        .await
        .map_err(|error| Halt::NotTestable(error.to_string()))?;
    session.keep(&exchange);
    Ok((card, exchange))
}

pub async fn served_again(session: &Session) -> Result<(), Halt> {
    session.card_record();
    let (card, exchange) = fetch_again(session).await?;
    let status = exchange
        .response
        .as_ref()
        .map_or(0, |response| response.status);
    let failure = match status {
        502..=504 => return untestable(format!("the agent was unavailable: HTTP {status}")),
        200 if card["name"] == session.target().card["name"] && card.is_object() => return Ok(()),
        200 => Failure::new("body", "the same agent's card as before", brief(&card)),
        _ => Failure::new(
            "status",
            "200 with the card, as the first time",
            status.to_string(),
        ),
    };
    Err(failure.shown_by(&exchange).into())
}

pub async fn binding_names(session: &Session) -> Result<(), Halt> {
    if interfaces(session).count() == 0 {
        return fail(
            session,
            "supportedInterfaces",
            "at least one interface",
            brief(&session.card()["supportedInterfaces"]),
        );
    }
    for (at, interface) in interfaces(session) {
        let name = text(interface, "protocolBinding");
        if let Some(meant) = Binding::from_name(name).filter(|meant| meant.card_name() != name) {
            return fail(
                session,
                format!("{at}.protocolBinding"),
                format!("{:?}", meant.card_name()),
                format!("{name:?}"),
            );
        }
    }
    Ok(())
}

pub async fn custom_bindings(session: &Session) -> Result<(), Halt> {
    let named = interfaces(session).map(|(at, interface)| (at, text(interface, "protocolBinding")));
    let custom: Vec<_> = named
        .filter(|(_, name)| !name.is_empty() && Binding::from_name(name).is_none())
        .collect();
    match custom.iter().find(|(_, name)| Url::parse(name).is_err()) {
        Some((at, name)) => fail(
            session,
            format!("{at}.protocolBinding"),
            "a URI",
            format!("{name:?}"),
        ),
        None if custom.is_empty() => inapplicable("the card declares no custom binding"),
        None => Ok(()),
    }
}

pub async fn etag(session: &Session) -> Result<(), Halt> {
    let record = session.card_record();
    let Some(first) = response_header(&record.exchange, "etag").filter(|tag| !tag.is_empty())
    else {
        return fail(
            session,
            "header ETag",
            "a tag made from the card's version or a hash of it",
            "no such header",
        );
    };
    let (card, again) = fetch_again(session).await?;
    match response_header(&again, "etag") {
        second if card == session.target().card && second != Some(first) => {
            let failure = Failure::new(
                "header ETag",
                format!("{first}, since the card is unchanged"),
                second.unwrap_or("no such header"),
            );
            Err(failure.shown_by(&again).into())
        }
        _ => Ok(()),
    }
}

pub async fn last_modified(session: &Session) -> Result<(), Halt> {
    match response_header(&session.card_record().exchange, "last-modified") {
        None => inapplicable("the card comes without Last-Modified"),
        Some(date) if DateTime::parse_from_rfc2822(date).is_ok() => Ok(()),
        Some(other) => fail(
            session,
            "header Last-Modified",
            "an HTTP date, as in \"Sun, 01 Mar 2026 10:00:00 GMT\"",
            other,
        ),
    }
}
