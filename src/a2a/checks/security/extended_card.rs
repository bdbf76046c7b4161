//! The card for authenticated callers (§3.1.11, §13.3).

use std::sync::Arc;

use serde_json::{Value, json};

use super::authentication::{OUTSIDERS, by, outsider_call};
use crate::{
    a2a::{
        binding::{Call, Record},
        model::{
            ErrorKind, Operation,
            view::{brief, text},
        },
        session::Session,
    },
    engine::{Failure, Halt},
};

const ABSENT: ErrorKind = ErrorKind::ExtendedAgentCardNotConfigured;

fn request(session: &Session) -> Result<Call, Halt> {
    if !session.target().declares("extendedAgentCard") {
        let reason = "the card does not declare extendedAgentCard";
        return Err(Halt::NotApplicable(reason.into()));
    }
    Ok(Call::new(Operation::GetExtendedAgentCard, json!({})))
}

fn none_configured() -> Halt {
    Halt::NotApplicable("the agent has no extended card configured".into())
}

/// The agent says that it has no such card, though not with the error for that.
fn misnamed_absence(record: &Record) -> Option<Failure> {
    let says_absent = [ErrorKind::UnsupportedOperation, ErrorKind::TaskNotFound];
    let kind = record.error.as_ref()?.kind?;
    let expected = format!("the declared extended card, or {}", ABSENT.name());
    let failure = Failure::new("error", expected, record.describe());
    (says_absent.contains(&kind)).then(|| failure.shown_by(&record.exchange))
}

async fn fetch(session: &Session) -> Result<Arc<Record>, Halt> {
    session.call(request(session)?).await
}

pub async fn served(session: &Session, _: &Value) -> Result<(), Halt> {
    let record = fetch(session).await?;
    if record.is_error(ABSENT) {
        return Err(none_configured());
    }
    if let Some(failure) = misnamed_absence(&record) {
        return Err(session.blocked("CARD-EXT-002", &failure));
    }
    let card = session.expect_ok(&record)?;
    if text(&card, "name").is_empty() {
        let failure = Failure::new("name", "a whole agent card", brief(&card));
        return Err(failure.shown_by(&record.exchange).into());
    }
    Ok(())
}

pub async fn absent(session: &Session, _: &Value) -> Result<(), Halt> {
    let record = fetch(session).await?;
    if record.is_error(ABSENT) {
        return session.expect_error(&record, &[ABSENT]);
    }
    if let Some(failure) = misnamed_absence(&record) {
        return Err(failure.into());
    }
    session.set_up(&record, session.expect_ok(&record))?;
    Err(Halt::NotApplicable("the agent has an extended card".into()))
}

pub async fn guarded(session: &Session, _: &Value) -> Result<(), Halt> {
    for (identity, presented) in OUTSIDERS {
        let Some(record) = outsider_call(session, by(identity, request(session)?)).await? else {
            continue;
        };
        if record.is_error(ABSENT) || misnamed_absence(&record).is_some() {
            return Err(none_configured());
        }
        if record.error.is_none() {
            let expected = format!("the extended card to be refused to {presented}");
            let failure = Failure::new("response", expected, record.describe());
            return Err(failure.shown_by(&record.exchange).into());
        }
    }
    Ok(())
}
