//! Says why a test had nothing to judge, and what would help. Called last by `review`.

use super::{Settings, consent::need_accept, prompts::Intent};
use crate::aaep::{
    rule::{Role, Rule, area_of},
    verdicts::Verdicts,
};

/// Gives each rule the reason that stands if it neither held nor broke.
pub fn fill(settings: &Settings, saw_sessions: bool, verdicts: &mut Verdicts) {
    let asked = verdicts.has_held(Rule::ConfirmationPayload);
    for rule in Rule::of(Role::Producer, settings.level) {
        let optional =
            optional(rule).filter(|_| saw_sessions && (rule.conformance_level() == 1 || asked));
        let why = match (optional, needed(rule)) {
            _ if settings.read_only && need_accept().contains(&rule) => {
                "the test sends an accept, which --read-only rules out".into()
            }
            (Some(why), _) if settings.watch.is_none() || rule.conformance_level() == 1 => {
                verdicts.inapplicable(&[rule], why);
                continue;
            }
            _ if settings.watch.is_some() => {
                "--watch starts no session and sends no reply, and saw nothing that shows this"
                    .into()
            }
            _ if !saw_sessions => "no session was seen".into(),
            (_, Some((_, Intent::Confirmation))) if asked && rule.conformance_level() > 1 => {
                "no confirmation stayed open long enough to show this".into()
            }
            (_, Some((what, intent))) => format!("no {what} was seen; {}", intent.advice()),
            (_, None) => {
                "no session got far enough to show this; a longer --timeout may help".into()
            }
        };
        verdicts.untestable(&[rule], why);
    }
}

/// Rules about something that a producer need never do.
fn optional(rule: Rule) -> Option<&'static str> {
    use Rule::*;
    Some(match rule {
        TypeDeclared | ExtensionsShape | ExtensionsDeclared | ReservedPrefix => {
            "the producer uses no extension"
        }
        SequenceStart | SequenceStep => "the producer sends no sequence_number",
        VerbosityValue | UrgencyValue | CorrelationId | VersionPublished | LocalizationShape
        | SummaryText => "the producer leaves this optional field out",
        HighRiskConfirmed => "no call was of high risk without being irreversible",
        DefaultAccept => {
            "no confirmation defaults to accept; add one that does with a second --prompt confirmation=TEXT"
        }
        Countdown => "no timeout is longer than a minute",
        ReplyAuthenticated => "replies are not authenticated one by one",
        ReplyJson => "a socket may be closed for a frame that is not JSON",
        ReplyWithoutSubscription => "there was a handshake, so this is a test of level 3",
        _ => return None,
    })
}

/// The event that a rule needs to see, and the prompt that should lead to it.
fn needed(rule: Rule) -> Option<(&'static str, Intent)> {
    use Rule::*;
    Some(match (rule, area_of(rule.id())) {
        (ErroredSummary | ErrorCategory | ErroredCritical | ErroredPayload, _) => {
            ("session.errored", Intent::Error)
        }
        (CancelledPayload, _) => ("session.cancelled", Intent::Cancel),
        (ProgressPayload, _) => ("progress.updated", Intent::Stream),
        (HandoffPayload | HandoffCritical, _) => ("handoff.requested", Intent::Handoff),
        (ClarificationChoice | ChoicesListed, _) => (
            "clarification that takes only its choices",
            Intent::Clarification,
        ),
        (ClarificationPayload | ClarificationCritical, _) | (_, "CLAR") => {
            ("clarification", Intent::Clarification)
        }
        (ConfirmedFirst | IrreversibleUnconfirmed, _) => {
            ("irreversible call", Intent::Confirmation)
        }
        (CallIdFormat | CallIdUnique, _) => ("call with a tool_call_id", Intent::Tool),
        (NoEchoedSecrets, _) | (_, "TOOL") => ("tool call", Intent::Tool),
        (ConsentKept, _) => ("confirmation", Intent::Confirmation),
        (_, "STREAM") => ("streamed output", Intent::Stream),
        (_, "ASK" | "CONF" | "REPLY" | "MULTI") => ("confirmation", Intent::Confirmation),
        _ => return None,
    })
}
