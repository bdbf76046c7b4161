//! Whether calls without valid credentials are refused, and how (§7.4, §5.1).

use std::sync::Arc;

use serde_json::{Value, json};
use url::Url;
use uuid::Uuid;

use crate::{
    a2a::{
        binding::{Call, Ending, Record},
        checks::refusals::call_on,
        given::Intent,
        interface::{Interface, Trouble, one_task_page, unknown_task},
        model::{Binding, ErrorKind, Operation, view::letters},
        trial::Trial,
    },
    engine::{Failure, Halt, header},
    net::{Identity, NetErrorKind},
};

/// The callers who must be refused, and what each presents.
pub const OUTSIDERS: [(Identity, &str); 2] = [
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
pub async fn outsider_call(trial: &Trial, call: Call) -> Result<Option<Arc<Record>>, Halt> {
    let identity = call.identity;
    let halt = match trial.call(call).await {
        Ok(record) => return Ok(Some(record)),
        Err(halt) => halt,
    };
    let probe = trial.client()?.call(&by(identity, unknown_task())).await;
    if ended_at_handshake(&probe) {
        Ok(None)
    } else {
        Err(halt)
    }
}

fn require_demand(trial: &Trial) -> Result<(), Halt> {
    if trial.target().demands_credentials() {
        return Ok(());
    }
    Err(Halt::NotApplicable(
        "the card's securityRequirements demand no credentials".into(),
    ))
}

/// A valid request that names no real task, so that an agent which serves it loses nothing.
fn harmless(trial: &Trial, operation: Operation) -> Call {
    let id = Uuid::new_v4().to_string();
    match operation {
        Operation::SendMessage | Operation::SendStreamingMessage => {
            trial.message(operation, Intent::COMPLETE, json!({}))
        }
        // Its own address, which the agent will not refuse before it looks for the task.
        Operation::CreatePushConfig => {
            let url = trial.target().card_url.origin().ascii_serialization();
            Call::new(operation, json!({"taskId": id, "url": url}))
        }
        _ => call_on(trial, operation, &id),
    }
}

fn served_outsider(record: &Record, presented: &str) -> Failure {
    let method = record.operation.map_or("a call", Operation::method);
    let expected = format!("{method} with {presented} to be refused as unauthenticated");
    Failure::new("response", expected, record.describe()).shown_by(&record.exchange)
}

async fn operations_need_credentials(trial: &Trial, writes: bool) -> Result<(), Halt> {
    require_demand(trial)?;
    let operations = Operation::ALL.into_iter().filter(|operation| {
        let capability = operation.capability();
        operation.writes() == writes
            && capability.is_none_or(|name| trial.target().declares(name))
            // It has a requirement of its own.
            && *operation != Operation::GetExtendedAgentCard
    });
    let mut doubt = None;
    for operation in operations {
        for (identity, presented) in OUTSIDERS {
            let call = by(identity, harmless(trial, operation));
            let Some(record) = outsider_call(trial, call).await? else {
                continue;
            };
            if was_served(&record) {
                return Err(served_outsider(&record, presented).into());
            }
            doubt = doubt.or(same_for_insider(trial, operation, &record).await?);
        }
    }
    doubt.map_or(Ok(()), Err)
}

/// An error that a caller with credentials gets too does not show that any were checked.
async fn same_for_insider(
    trial: &Trial,
    operation: Operation,
    refusal: &Record,
) -> Result<Option<Halt>, Halt> {
    let kind = refusal.error.as_ref().and_then(|error| error.kind);
    let Some(kind) = kind.filter(|_| !refusal.refused_credentials()) else {
        return Ok(None);
    };
    let reason = format!(
        "{} gives {} with or without credentials",
        operation.method(),
        kind.name()
    );
    match trial.call(harmless(trial, operation)).await {
        Ok(own) if !own.is_error(kind) => Ok(None),
        Err(Halt::KitError(error)) => Err(Halt::KitError(error)),
        _ => Ok(Some(Halt::NotTestable(reason))),
    }
}

pub async fn reads_need_credentials(trial: &Trial, _: &Value) -> Result<(), Halt> {
    operations_need_credentials(trial, false).await
}

pub async fn writes_need_credentials(trial: &Trial, _: &Value) -> Result<(), Halt> {
    operations_need_credentials(trial, true).await
}

/// How a plain read by an outsider is refused.
async fn refusal(trial: &Trial, outsider: (Identity, &str)) -> Result<Arc<Record>, Halt> {
    require_demand(trial)?;
    let record = outsider_call(trial, by(outsider.0, unknown_task())).await?;
    let at_handshake = || Halt::NotApplicable("mutual TLS refuses before any request".into());
    let record = record.ok_or_else(at_handshake)?;
    if was_served(&record) {
        return Err(trial.blocked("AUTH-SERVER-002", &served_outsider(&record, outsider.1)));
    }
    Ok(record)
}

pub async fn refusal_has_usual_code(trial: &Trial, _: &Value) -> Result<(), Halt> {
    for outsider in OUTSIDERS {
        let record = refusal(trial, outsider).await?;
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

pub async fn refusal_has_challenge(trial: &Trial, _: &Value) -> Result<(), Halt> {
    let record = refusal(trial, OUTSIDERS[0]).await?;
    let response = record.exchange.response.clone().unwrap_or_default();
    let challenge = header(&response.headers, "www-authenticate").unwrap_or_default();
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
async fn stance<'a>(trial: &Trial, interface: &'a Interface) -> Option<Stance<'a>> {
    let serves_user = match interface.trouble {
        None => true,
        Some(Trouble::Locked(_)) => false,
        Some(_) => return None,
    };
    for call in [one_task_page(), unknown_task()] {
        let anonymous = interface.client.call(&by(Identity::Anonymous, call)).await;
        trial.keep(&anonymous.exchange);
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
pub async fn same_on_every_binding(trial: &Trial, _: &Value) -> Result<(), Halt> {
    let interface = trial.declared_interface()?;
    let mut others = Vec::new();
    for other in &trial.campaign().interfaces {
        if other.client.binding() != interface.client.binding()
            && other.client.tenant() == interface.client.tenant()
        {
            others.extend(stance(trial, other).await);
        }
    }
    if others.is_empty() {
        return Err(Halt::NotApplicable(
            "no other working binding is under test".into(),
        ));
    }
    let Some(own) = stance(trial, interface).await else {
        trial.interface()?;
        return Err(Halt::NotTestable(
            "a call without credentials was neither served nor refused for them".into(),
        ));
    };
    let demanded = trial.target().demands_credentials();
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
            && was_sent_credentials(trial, refused)
        {
            let expected = format!("the credentials that {there} takes to be taken here");
            let failure = Failure::new("error", expected, refused.describe());
            return Err(failure.shown_by(&refused.exchange).into());
        }
    }
    trial.interface().map(drop)
}

/// The kit withholds credentials from a host that the user has not approved.
fn was_sent_credentials(trial: &Trial, record: &Record) -> bool {
    Url::parse(&record.exchange.request.url)
        .is_ok_and(|url| trial.target().net.missing_approval(&url).is_none())
}
