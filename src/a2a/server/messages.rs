//! Whether the agent took the run's messages and did its work at all. An agent that refuses every
//! message breaks no rule, but nobody may rest on such a run. Asked once, when the trials are over.

use std::sync::Arc;

use super::{Run, findings::InterfaceFindings};
use crate::{
    a2a::session::{Interface, plain_message},
    engine::Reason,
};

pub async fn reasons(run: &Run) -> Vec<Reason> {
    let mut refusing = Vec::new();
    for interface in &run.context.interfaces {
        refusing.extend(
            refusal(run, interface)
                .await
                .map(|it| (interface.label(), it)),
        );
    }
    let labels: Vec<_> = refusing.iter().map(|(label, _)| *label).collect();
    let refused = refusing.first().map(|(_, refusal)| {
        let text = format!(
            "the agent accepted no message on {}; it answered {refusal}. If it needs other words, or a data or file part, give them with --prompt complete-task=TEXT or complete-task=@FILE",
            labels.join(", ")
        );
        Reason::for_no_verdict("accepts-messages", text)
    });
    // A run in which no send was answered already says so.
    let is_answered = |it: &Arc<Interface>| run.findings.on(it.label(), |it| it.send_accepted);
    let has_work = run.context.interfaces.iter().any(is_answered);
    refused
        .into_iter()
        .chain(never_completed(run).filter(|_| has_work))
        .collect()
}

/// What the interface said, if it refused all messages.
async fn refusal(run: &Run, interface: &Interface) -> Option<String> {
    let label = interface.label();
    let only_refused =
        |it: &InterfaceFindings| it.send_refused.clone().filter(|_| !it.send_accepted);
    let said = run.findings.on(label, only_refused)?;
    if run.context.stop.reason().is_some() {
        return None;
    }
    // The selected trials may have sent only what ought to be refused.
    match plain_message(interface, &run.context).await {
        Some(plain) => plain.payloads.is_empty().then(|| plain.describe()),
        None => Some(said),
    }
}

fn never_completed(run: &Run) -> Option<Reason> {
    let labels = run
        .context
        .interfaces
        .iter()
        .map(|interface| interface.label());
    let found = labels.map(|label| {
        run.findings.on(label, |it| {
            (
                it.task_completed,
                it.task_stopped.clone().or(it.send_lost.clone()),
            )
        })
    });
    let (completed, stopped): (Vec<bool>, Vec<_>) = found.unzip();
    let stopped = stopped.into_iter().flatten().next()?;
    let text = format!(
        "no task ever completed: {stopped}. If the agent needs other input, give it with --prompt complete-task=TEXT or complete-task=@FILE"
    );
    (!completed.contains(&true)).then(|| Reason::for_caution("completes-tasks", text))
}
