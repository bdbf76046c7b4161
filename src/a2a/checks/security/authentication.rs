//! Checks whether calls without valid credentials are refused, and how (§7.4, §5.1).
//! Run by `x-check` steps.

use std::sync::Arc;

use serde_json::json;
use url::Url;
use uuid::Uuid;

use crate::{
    a2a::{
        binding::{Call, Ending, Record},
        checks::{controls::same_error, failure, inapplicable, untestable, valid_calls::call_on},
        model::{Binding, ErrorKind, Operation, view::letters},
        session::{Intent, Interface, Session, Trouble, unknown_task},
    },
    engine::{Failure, Halt},
    net::{Identity, NetErrorKind},
};

/// The callers who must be refused, and what each presents.
const OUTSIDERS: [(Identity, &str); 2] = [
    (Identity::Anonymous, "no credentials"),
    (Identity::Wrong, "made-up credentials"),
];

pub fn by(identity: Identity, call: Call) -> Call {
    Call { identity, ..call }
}

/// The agent got as far as the operation. Only that can know whether a task exists.
fn was_served(record: &Record) -> bool {
    let Some(error) = &record.error else {
        return !record.payloads.is_empty() || (record.streamed && record.flaws.is_empty());
    };
    let about_the_task = [ErrorKind::TaskNotFound, ErrorKind::TaskNotCancelable];
    let kind = error.kind.or_else(|| error.named_kind());
    !record.refused_credentials() && kind.is_some_and(|kind| about_the_task.contains(&kind))
}

fn ended_at_handshake(record: &Record) -> bool {
    matches!(&record.ending, Ending::Broken(error) if error.kind == NetErrorKind::Tls)
}

/// The answer to an outsider. None if mutual TLS turned the caller away before any request.
async fn outsider_call(session: &Session, call: Call) -> Result<Option<Arc<Record>>, Halt> {
    let identity = call.identity;
    let halt = match session.call(call).await {
        Ok(record) => return Ok(Some(record)),
        Err(halt) => halt,
    };
    let probe = session.client()?.call(&by(identity, unknown_task())).await;
    if ended_at_handshake(&probe) {
        Ok(None)
    } else {
        Err(halt)
    }
}

fn require_demand(session: &Session) -> Result<(), Halt> {
    if session.target().demands_credentials() {
        return Ok(());
    }
    Err(Halt::NotApplicable(
        "the card's securityRequirements demand no credentials".into(),
    ))
}

/// A valid request that names no real task, so that an agent which serves it loses nothing.
fn harmless(session: &Session, operation: Operation) -> Call {
    let id = Uuid::new_v4().to_string();
    match operation {
        Operation::SendMessage | Operation::SendStreamingMessage => {
            session.message(operation, Intent::COMPLETE, json!({}))
        }
        // Its own address, which the agent will not refuse before it looks for the task.
        Operation::CreatePushConfig => {
            let url = session.target().card_url.origin().ascii_serialization();
            Call::new(operation, json!({"taskId": id, "url": url}))
        }
        _ => call_on(session, operation, &id),
    }
}

fn served_outsider(record: &Record, presented: &str) -> Failure {
    let method = record.operation.map_or("a call", Operation::name);
    let expected = format!("{method} with {presented} to be refused as unauthenticated");
    Failure::new("response", expected, record.describe()).shown_by(&record.exchange)
}

async fn operations_need_credentials(session: &Session, writes: bool) -> Result<(), Halt> {
    require_demand(session)?;
    let operations = session.dialect().operations().filter(|operation| {
        operation.writes() == writes
            && session.target().offers(*operation)
            // It has a requirement of its own.
            && *operation != Operation::GetExtendedAgentCard
    });
    let mut doubt = None;
    for operation in operations {
        let mut refusals = Vec::new();
        for (identity, presented) in OUTSIDERS {
            let call = by(identity, harmless(session, operation));
            let Some(record) = outsider_call(session, call).await? else {
                continue;
            };
            if was_served(&record) {
                return Err(served_outsider(&record, presented).into());
            }
            refusals.push(record);
        }
        // A later operation may still serve an outsider, which outweighs any doubt.
        doubt = doubt.or(require_insider_served(session, operation, &refusals)
            .await
            .err());
    }
    doubt.map_or(Ok(()), Err)
}

/// An error that a caller with credentials gets too does not show that any were checked.
async fn require_insider_served(
    session: &Session,
    operation: Operation,
    refusals: &[Arc<Record>],
) -> Result<(), Halt> {
    let own = session.call(harmless(session, operation)).await?;
    if refusals.iter().any(|refusal| same_error(refusal, &own)) {
        let (name, answer) = (operation.name(), own.describe());
        return untestable(format!(
            "with or without credentials, {name} gives {answer}"
        ));
    }
    Ok(())
}

pub async fn reads_need_credentials(session: &Session) -> Result<(), Halt> {
    operations_need_credentials(session, false).await
}

pub async fn writes_need_credentials(session: &Session) -> Result<(), Halt> {
    operations_need_credentials(session, true).await
}

pub async fn extended_card_is_guarded(session: &Session) -> Result<(), Halt> {
    if !session.target().declares("extendedAgentCard") {
        return inapplicable("the card does not declare extendedAgentCard");
    }
    let mut refusals = Vec::new();
    for (identity, presented) in OUTSIDERS {
        let call = by(identity, harmless(session, Operation::GetExtendedAgentCard));
        let Some(record) = outsider_call(session, call).await? else {
            continue;
        };
        let Some(error) = &record.error else {
            let expected = format!("the extended card to be refused to {presented}");
            return Err(failure(&record, "response", expected, record.describe()).into());
        };
        // The wrong error for an absent card fails CARD-EXT-002.
        let misnamed = matches!(
            error.kind,
            Some(ErrorKind::UnsupportedOperation | ErrorKind::TaskNotFound)
        );
        if misnamed || record.is_error(ErrorKind::ExtendedAgentCardNotConfigured) {
            return inapplicable("the agent has no extended card configured");
        }
        refusals.push(record);
    }
    // With no credentials to try, a refusal has to say that they are what it is about.
    if !session.target().has_identity(Identity::Primary)
        && refusals.iter().all(|record| record.refused_credentials())
    {
        return Ok(());
    }
    require_insider_served(session, Operation::GetExtendedAgentCard, &refusals).await
}

/// How a plain read by an outsider is refused.
async fn refusal(session: &Session, outsider: (Identity, &str)) -> Result<Arc<Record>, Halt> {
    require_demand(session)?;
    let record = outsider_call(session, by(outsider.0, unknown_task())).await?;
    let at_handshake = || Halt::NotApplicable("mutual TLS refuses before any request".into());
    let record = record.ok_or_else(at_handshake)?;
    if was_served(&record) {
        return Err(session.blocked("AUTH-SERVER-002", &served_outsider(&record, outsider.1)));
    }
    Ok(record)
}

pub async fn refusal_has_usual_code(session: &Session) -> Result<(), Halt> {
    for outsider in OUTSIDERS {
        let record = refusal(session, outsider).await?;
        if !record.refused_credentials() && !record.is_custom_json_rpc_error() {
            let usual = match record.binding {
                Binding::Grpc => "UNAUTHENTICATED",
                Binding::HttpJson => "HTTP 401",
                Binding::JsonRpc => "HTTP 401, or an error code of the agent's own,",
            };
            let expected = format!("{usual} for {}", outsider.1);
            let failure = Failure::new("error", expected, record.describe());
            return Err(failure.shown_by(&record.exchange).into());
        }
    }
    Ok(())
}

pub async fn refusal_has_challenge(session: &Session) -> Result<(), Halt> {
    let record = refusal(session, OUTSIDERS[0]).await?;
    let response = record.exchange.response.clone().unwrap_or_default();
    let challenge = response.headers.get("www-authenticate").unwrap_or_default();
    // The specification does not say where the challenge goes, so the body may name the scheme.
    let body = letters(&response.body);
    let kinds = [
        "bearer",
        "basic",
        "apikey",
        "oauth",
        "openid",
        "certificate",
    ];
    if !challenge.trim().is_empty() || kinds.iter().any(|kind| body.contains(kind)) {
        return Ok(());
    }
    let expected = "a challenge such as `Bearer`, or an error that names the scheme";
    let failure = Failure::new("WWW-Authenticate", expected, "neither");
    Err(failure.shown_by(&record.exchange).into())
}

/// Whom one interface serves.
struct Stance<'a> {
    interface: &'a Interface,
    serves_user: bool,
    serves_anonymous: bool,
    anonymous: Record,
}

/// None if the interface does not work well enough to tell.
async fn stance<'a>(session: &Session, interface: &'a Interface) -> Option<Stance<'a>> {
    let serves_user = match interface.trouble {
        None => true,
        Some(Trouble::Locked(_)) => false,
        Some(_) => return None,
    };
    for call in session.plain_reads() {
        let anonymous = interface.client.call(&by(Identity::Anonymous, call)).await;
        session.keep(&anonymous.exchange);
        let serves_anonymous = was_served(&anonymous);
        let refuses = anonymous.refused_credentials() || ended_at_handshake(&anonymous);
        if serves_anonymous || refuses || anonymous.is_custom_json_rpc_error() {
            return Some(Stance {
                interface,
                serves_user,
                serves_anonymous,
                anonymous,
            });
        }
    }
    None
}

/// Where two bindings differ, the one that departs from the card is at fault.
pub async fn same_on_every_binding(session: &Session) -> Result<(), Halt> {
    let interface = session.declared_interface()?;
    let mut others = Vec::new();
    for other in session.interfaces() {
        if other.client.binding() != interface.client.binding()
            && other.client.tenant() == interface.client.tenant()
        {
            others.extend(stance(session, other).await);
        }
    }
    if others.is_empty() {
        return Err(Halt::NotApplicable(
            "no other working binding is under test".into(),
        ));
    }
    let Some(own) = stance(session, interface).await else {
        session.interface()?;
        return Err(Halt::NotTestable(
            "a call without credentials was neither served nor refused for them".into(),
        ));
    };
    let demanded = session.target().demands_credentials();
    for other in &others {
        let there = other.interface.label();
        if own.serves_anonymous != other.serves_anonymous && own.serves_anonymous == demanded {
            let treated = if demanded { "refused" } else { "served" };
            let expected = format!("a call without credentials to be {treated}, as on {there}");
            let failure = Failure::new("response", expected, own.anonymous.describe());
            return Err(failure.shown_by(&own.anonymous.exchange).into());
        }
        if let Some(refused) = interface.first_contact.first()
            && !own.serves_user
            && other.serves_user
            && !other.serves_anonymous
            && was_sent_credentials(session, refused)
        {
            let expected = format!("the credentials that {there} takes to be taken here");
            let failure = Failure::new("error", expected, refused.describe());
            return Err(failure.shown_by(&refused.exchange).into());
        }
    }
    session.interface().map(drop)
}

/// The kit withholds credentials from a host that the user has not approved.
fn was_sent_credentials(session: &Session, record: &Record) -> bool {
    Url::parse(&record.exchange.request.url)
        .is_ok_and(|url| session.target().net.missing_approval(&url).is_none())
}
