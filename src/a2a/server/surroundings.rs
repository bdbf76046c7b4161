//! What stood between the kit and the agent, as it bears on the whole run. Asked once, when the
//! trials are over.

use super::Run;
use crate::{
    a2a::fixtures::BUFFERED,
    engine::{Reason, TrialResult, lock, text::count, verdict},
};

pub fn notes(run: &Run) -> impl Iterator<Item = String> {
    let context = &run.context;
    let input = context.prompts.note().filter(|_| context.budget.sent() > 0);
    let notes = [
        context.target.net.losses().note(),
        context.capacity.note(),
        input,
    ];
    notes.into_iter().flatten()
}

pub fn reasons(run: &Run, trials: &[TrialResult], strict: bool) -> impl Iterator<Item = Reason> {
    always_lost(run, trials, strict)
        .into_iter()
        .chain(buffered(run))
}

/// A gateway's answer blames nobody. But one that comes for the same call every time may hide a
/// crash, so the run cannot pass on it.
fn always_lost(run: &Run, trials: &[TrialResult], strict: bool) -> Option<Reason> {
    let lost = lock(&run.always_lost);
    let blocking = trials
        .iter()
        .filter(|it| verdict::blocks(it.spec.level, strict));
    let mut lost = blocking.filter_map(|it| Some((&it.spec.name, lost.get(&it.spec.name)?)));
    let (name, cause) = lost.next()?;
    let text = format!(
        "{} could not be tested, though other calls got through. In {name}, {cause}. See the logs of the gateway and the agent",
        count(1 + lost.count(), "trial")
    );
    Some(Reason::for_no_verdict("calls-get-through", text))
}

fn buffered(run: &Run) -> Option<Reason> {
    let labels = run.context.interfaces.iter().map(|it| it.label());
    let labels: Vec<_> = labels
        .filter(|label| run.findings.on(label, |it| it.streams_buffered))
        .collect();
    let text = format!("on {}, {BUFFERED}", labels.join(", "));
    (!labels.is_empty()).then(|| Reason::for_caution("streams-flow", text))
}
