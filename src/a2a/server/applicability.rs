//! Whether a trial applies to the versions that an agent speaks, and that its card names. The run
//! asks before each trial, and of each failure.

use super::plan::Entry;
use crate::{
    a2a::{
        model::{Dialect, view::clip},
        session::{RunContext, Session},
    },
    engine::Outcome,
};

/// Whether the run has anything to say of this version.
pub fn is_tested(context: &RunContext, dialect: &Dialect) -> bool {
    let is_spoken = context
        .interfaces
        .iter()
        .any(|it| it.client.dialect() == dialect);
    is_spoken
        || context
            .wrong_versions
            .iter()
            .any(|it| it.counts_against == dialect)
}

/// Why a trial does not apply to this agent, if that is plain before it starts.
pub fn not_applicable(context: &RunContext, entry: &Entry) -> Option<String> {
    let (dialect, version) = (entry.dialect, entry.dialect.version);
    let mut own = context
        .interfaces
        .iter()
        .filter(|it| it.client.dialect() == dialect);
    let interface = match entry.interface.map(|index| context.interfaces.get(index)) {
        Some(Some(interface)) => Some(interface),
        Some(None) if own.next().is_none() => {
            return Some(format!("no interface speaks {version}"));
        }
        Some(None) => {
            let transport = entry.spec.transport.replace(dialect.label_suffix, "");
            return Some(format!(
                "the card declares no {transport} interface for {version}"
            ));
        }
        None if !is_tested(context, dialect) => {
            return Some(format!("no interface speaks {version}"));
        }
        None if !context.target.speaking(dialect).is_in_own_form
            && !entry.work.takes_any_card() =>
        {
            return Some(format!("the card is not written for {version}"));
        }
        None => own.next(),
    };
    let claimed = interface?.client.endpoint().claim.version.as_deref()?;
    let key = dialect.key(&entry.spec.requirement);
    let reason = || format!("the card names {}, which has no such rule", clip(claimed));
    dialect
        .earlier(claimed)?
        .unstated
        .contains(&key)
        .then(reason)
}

/// A failure of what the version in the card only recommends becomes a remark.
pub fn excuse_if_only_recommended(session: &Session, outcome: Outcome) -> Outcome {
    let dialect = session.dialect();
    let client = session.client().ok();
    let claimed = client.and_then(|it| it.endpoint().claim.version.as_deref());
    let only_recommends = |claimed: &&str| {
        Dialect::of_version(claimed) == Some(dialect)
            && (dialect.earlier(claimed))
                .is_some_and(|it| it.only_recommended.contains(&session.key()))
    };
    match (&outcome, claimed.filter(only_recommends)) {
        (Outcome::Fail(failures), Some(claimed)) => {
            let said = failures
                .iter()
                .map(|it| format!("expected {}, got {}", it.expected, it.got));
            Outcome::NotApplicable(format!(
                "the card names {}, which only recommends this: {}",
                clip(claimed),
                Vec::from_iter(said).join("; ")
            ))
        }
        _ => outcome,
    }
}
