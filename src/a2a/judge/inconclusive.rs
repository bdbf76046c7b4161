//! Answers, and silences, that say nothing for or against the requirement under test.
//! A session asks this of every record before a check sees it.

use crate::{
    a2a::{
        binding::{Ending, Record},
        card::Target,
        model::{Operation, view::reaches_terminal},
    },
    engine::Halt,
    net::{Identity, NetErrorKind},
};

/// How the trial ends, if the record is no evidence. `identity` made the call.
pub fn of(record: &Record, identity: Identity, target: &Target) -> Option<Halt> {
    match &record.ending {
        Ending::Broken(error) => match error.kind {
            NetErrorKind::Local | NetErrorKind::NoDescriptor => {
                Some(Halt::KitError(error.to_string()))
            }
            // A rough end loses nothing once the last event is in.
            NetErrorKind::Broken | NetErrorKind::Gateway if reaches_terminal(&record.payloads) => {
                None
            }
            NetErrorKind::Connect
            | NetErrorKind::Timeout
            | NetErrorKind::Broken
            | NetErrorKind::Gateway
            | NetErrorKind::AgentFull => Some(Halt::Inconclusive(error.to_string())),
            _ => Some(Halt::NotTestable(error.to_string())),
        },
        _ if identity == Identity::Primary && wants_credentials(record, target) => {
            Some(lacks_credentials(target))
        }
        _ => None,
    }
}

pub fn lacks_credentials(target: &Target) -> Halt {
    let cause = if target.has_identity(Identity::Primary) {
        "the credentials given, or their scope"
    } else {
        "its credentials"
    };
    let help = target.credentials_help();
    Halt::NotTestable(format!("the agent refused the call for {cause}. {help}"))
}

fn wants_credentials(record: &Record, target: &Target) -> bool {
    let guarded =
        target.demands_credentials() || record.operation == Some(Operation::GetExtendedAgentCard);
    let empty_handed = guarded && !target.has_identity(Identity::Primary);
    record.refused_credentials() || (empty_handed && record.is_custom_json_rpc_error())
}
