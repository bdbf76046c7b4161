//! Runs one planned trial: an attempt at a scenario, or the reading of a watcher's findings.
//! The engine's runner calls what this gives it.

use std::sync::Arc;

use futures_util::FutureExt;

use super::{
    Run,
    findings::RunFindings,
    plan::{Entry, Work},
};
use crate::{
    a2a::{
        fixtures::cleanup,
        judge::Watcher,
        scenario::{self, Scenario},
        session::{Journal, Session},
    },
    engine::{
        Halt, Outcome, TrialOutput,
        runner::{Phase, Planned},
    },
};

pub fn planned(run: Arc<Run>, entry: Entry, reported: bool) -> Planned {
    Planned {
        spec: entry.spec.clone(),
        phase: match entry.work {
            Work::Watcher(_) => Phase::Closing,
            Work::Scenario(_) => Phase::Main,
        },
        reported,
        run: async move { output(&run, entry).await }.boxed(),
    }
}

async fn output(run: &Run, entry: Entry) -> TrialOutput {
    let interfaces = &run.context.interfaces;
    let interface = entry.interface.and_then(|index| interfaces.get(index));
    if entry.interface.is_some() && interface.is_none() {
        let transport = entry.spec.transport;
        let why = format!("the card declares no {transport} interface for 1.0");
        return Outcome::NotApplicable(why).into();
    }
    let session = Session::new(Arc::clone(&run.context), interface.cloned(), entry.spec);
    let mut output = match entry.work {
        Work::Watcher(watcher) => watched(&session, &run.findings, watcher)
            .unwrap_or_else(|halt| Outcome::from(Err(halt)).into()),
        Work::Scenario(scenario) => {
            let _kept = KeepOnDrop(&run.findings, session.journal().clone());
            // Boxed, so that a trial that has not started holds no room for its steps.
            attempt(&scenario, session).boxed().await
        }
    };
    // The runner prints the outcome as soon as it has it.
    run.context.target.net.redactor().output(&mut output);
    output
}

/// Changes none of the run's findings: what it sees is in the session's journal.
async fn attempt(scenario: &Scenario, session: Session) -> TrialOutput {
    let result = scenario::execute(scenario, &session).await;
    cleanup::release(&session).await;
    session.finish(result)
}

/// Keeps a journal even if the run stops in the middle of its attempt.
struct KeepOnDrop<'a>(&'a RunFindings, Journal);

impl Drop for KeepOnDrop<'_> {
    fn drop(&mut self) {
        self.0.keep(&self.1);
    }
}

fn watched(
    session: &Session,
    findings: &RunFindings,
    watcher: &Watcher,
) -> Result<TrialOutput, Halt> {
    let label = session.declared_interface()?.label();
    if let Some(output) = findings.on(label, |found| found.watched(watcher.requirement)) {
        return Ok(output);
    }
    if let Some(capability) = watcher.capability
        && !session.target().declares(capability)
    {
        let why = format!("the card does not declare {capability}");
        return Err(Halt::NotApplicable(why));
    }
    session.interface()?;
    Err(if watcher.optional {
        Halt::NotApplicable(format!("the agent sent no {}", watcher.subject))
    } else {
        Halt::NotTestable(format!("the run met no {}", watcher.subject))
    })
}
