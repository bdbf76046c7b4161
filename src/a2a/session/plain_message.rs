//! Finds the plainest message that an interface takes, once. Asked when a message has been refused.

use std::time::{Duration, Instant};

use serde_json::json;

use super::{
    Intent, Interface, RunContext,
    diagnosis::{is_refusal, is_undecided, require_words_taken, turns_down},
};
use crate::{
    a2a::{
        binding::{Call, Record},
        model::{Operation, state, view::state_of},
    },
    net::NetError,
};

/// The answer to the plainest message that the agent takes or, if it takes none, to the first
/// one tried. From then on, the run's messages carry what it took. None if no answer could be had.
pub async fn plain_message<'a>(
    interface: &'a Interface,
    context: &RunContext,
) -> Option<&'a Record> {
    let prompts = &context.prompts;
    let send = || async {
        let mut best: Option<(usize, Record)> = None;
        for (index, input) in prompts.inputs().iter().enumerate().skip(prompts.chosen()) {
            if !context.budget.spend() {
                break;
            }
            let mut params = json!({});
            prompts.fill_with(input, Intent::COMPLETE, &mut params);
            let call = Call::new(Operation::SendMessage, params);
            let mut record = interface.client.call(&call).await;
            record.normalize();
            if record.broken_by().is_some_and(NetError::is_lost) {
                return Err(());
            }
            let is_turned_down = turns_down(&record)
                || (index + 1 < prompts.inputs().len()
                    && fails_later(interface, &record, context.timeout()).await);
            let is_taken = !record.payloads.is_empty() && !is_turned_down;
            let is_about_input = is_turned_down || require_words_taken(&record).is_err();
            let is_first_task =
                |(_, best): &(_, Record)| best.payloads.is_empty() && !record.payloads.is_empty();
            if is_taken || best.as_ref().is_none_or(is_first_task) {
                best = Some((index, record));
            }
            if !is_about_input {
                break;
            }
        }
        let (index, record) = best.ok_or(())?;
        prompts.choose(index);
        Ok(record)
    };
    interface.plain_message.get_or_try_init(send).await.ok()
}

/// Whether a send that did not wait for its task has that task rejected, or failed, in the end.
async fn fails_later(interface: &Interface, sent: &Record, patience: Duration) -> bool {
    const PAUSE: Duration = Duration::from_millis(100);
    let Some(reply) = sent.payloads.first().filter(|_| is_undecided(sent)) else {
        return false;
    };
    let read = Call::new(Operation::GetTask, json!({ "id": reply["task"]["id"] }));
    let began = Instant::now();
    while began.elapsed() < patience {
        tokio::time::sleep(PAUSE.max(began.elapsed() / 4)).await;
        let mut record = interface.client.call(&read).await;
        record.normalize();
        match record.payloads.first().map(state_of) {
            Some(now) if state::is_at_rest(now) => return is_refusal(now),
            None if !record.broken_by().is_some_and(NetError::is_lost) => break,
            _ => {}
        }
    }
    false
}
