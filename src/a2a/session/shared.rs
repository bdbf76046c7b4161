//! Work that one session does for all on its interface, such as the first task in each state.
//! Used by fixtures and checks.

use futures_util::future::BoxFuture;

use super::{Again, Fact, Session, Setback, setback};
use crate::engine::{Halt, history::Call};

/// Runs `work` in the first session on this interface that asks for `name`, and gives its
/// result to all. A failure in it is then no one trial's, and counts against the send.
/// Work that did not succeed is done again for the next round of attempts, or by the next
/// session if what kept it from its end is gone by then.
pub async fn once<T: Clone + Send + Sync + 'static>(
    session: &Session,
    name: &'static str,
    work: BoxFuture<'_, Result<T, Halt>>,
) -> Result<T, Halt> {
    let first = async {
        let (start, first_call) = (session.journal.len(), session.history.calls().len());
        let result = setback::SHARED_WORK.scope((name, first_call), work).await;
        let result = session.counting_against("CORE-SEND-001", result);
        if matches!(result, Err(Halt::Inconclusive(_))) {
            session.observe(Fact::Delayed);
        }
        let calls = session.history.calls()[first_call..].to_vec();
        let setback = session.setback();
        let result = setback.as_ref().map_or(result, |it| Err(it.halt()));
        let again = setback.as_ref().map(|setback| setback.again);
        let done = (result, setback, session.journal.since(start), calls);
        match again {
            Some(Again::AtOnce | Again::WithMessages) => Err(done),
            _ => Ok(done),
        }
    };
    let memo = &session.interface()?.memo;
    session.require_no_setback()?;
    session.require_room()?;
    let mut earlier = (0..session.round).filter_map(|round| memo.get((name, round)));
    let succeeded = earlier.find(|(result, ..): &(Result<T, Halt>, _, _, _)| result.is_ok());
    let (result, setback, observed, calls) = match succeeded {
        Some(done) => done,
        None => memo.get_or_try((name, session.round), first).await,
    };
    if let Some(Setback { reason, again }) = setback {
        session.set_back(reason, again);
    }
    // The session that did the work may be one that the run does not keep.
    session.journal.extend(observed);
    let borrowed = calls.into_iter().map(|call| Call {
        borrowed: true,
        ..call
    });
    session.history.calls().extend(borrowed);
    result
}
