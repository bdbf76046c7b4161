//! Builds `session.jsonl` for the CLI: a chain over a run, so that an edit to its report shows.

use chrono::TimeDelta;
use serde_json::json;

use super::{AgentAction, Decision, Digest, record::random_session};
use crate::engine::{Outcome, RunResult, TrialResult};

const ACTOR: &str = concat!("agent-tck/", env!("CARGO_PKG_VERSION"));

/// The layout of the actions below, stored in each as `agent-tck.format`.
const FORMAT: u32 = 1;

/// The text of `session.jsonl` and its head hash: an action for each trial, and a last one whose
/// `result_hash` is the SHA-256 of the JSON report.
pub(crate) fn session_log(run: &RunResult, json_report: &[u8]) -> (String, String) {
    let context = Digest::of(run.target.as_bytes());
    let decision = match run.inconclusive() {
        None => Decision::Complete,
        Some(_) => Decision::Abort,
    };
    let closing = AgentAction::new(ACTOR, decision, context)
        .result_hash(Digest::of(json_report))
        .intent_metadata(json!({"specification": run.ledger.title, "trials": run.trials.len()}));
    let trials = run.trials.iter().map(|trial| trial_action(trial, context));

    let ended = TimeDelta::from_std(run.duration)
        .ok()
        .and_then(|duration| run.started.checked_add_signed(duration))
        .unwrap_or(run.started);
    let session = random_session();
    let (mut log, mut head) = (String::new(), None);
    for action in trials.chain([closing]) {
        let sealed = action
            .at(ended)
            .extension(json!({"agent-tck.format": FORMAT}))
            .seal(&session, head)
            .expect("these actions are two levels deep and hold only names");
        log.extend([&sealed.line, "\n"]);
        head = Some(sealed.hash);
    }
    (log, head.map(|hash| hash.to_string()).unwrap_or_default())
}

/// Holds nothing that the agent sent.
fn trial_action(trial: &TrialResult, context: Digest) -> AgentAction {
    let (decision, outcome) = match trial.outcome {
        Outcome::Pass => (Decision::InvokeTool, "pass"),
        Outcome::Fail(_) => (Decision::InvokeTool, "fail"),
        Outcome::NotApplicable(_) => (Decision::Abort, "not_applicable"),
        Outcome::NotTestable(_) => (Decision::Abort, "not_testable"),
        Outcome::KitError(_) => (Decision::Abort, "kit_error"),
    };
    AgentAction::new(ACTOR, decision, context)
        .tool(&trial.spec.name)
        .intent_metadata(json!({
            "requirement": trial.spec.requirement,
            "level": trial.spec.level,
            "outcome": outcome,
            "known_failure": trial.known.is_some(),
        }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        aap::{
            rules::Rule,
            verify::{Expectations, ReportHashes, verify},
        },
        engine::sample,
    };

    #[test]
    fn the_log_vouches_for_its_report_and_no_other() {
        let trial = |outcome| sample::trial("must::grpc::X-001::slug", outcome);
        let run = RunResult {
            trials: vec![
                trial(Outcome::Pass),
                trial(Outcome::NotTestable("agent text".into())),
            ],
            ..RunResult::default()
        };
        let (log, head) = session_log(&run, b"{\n\"passed\": 1}\n");
        assert!(!log.contains("agent text"));
        for (report, intact) in [
            ("{\n\"passed\": 1}\n", true),
            ("\u{feff}{\r\n\"passed\": 1}\r\n", true),
            ("{\n\"passed\": 2}\n", false),
        ] {
            let expectations = Expectations {
                after: None,
                head: head.parse().ok(),
                report: Some(ReportHashes::of(report.as_bytes())),
            };
            let found = verify(log.as_bytes(), &expectations);
            assert_eq!((found.actions, found.findings.warnings().count()), (3, 0));
            assert_eq!(found.findings.count(), u64::from(!intact));
            assert_eq!(found.findings.first(Rule::Report).is_none(), intact);
        }
    }
}
