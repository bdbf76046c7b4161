//! Whether some order explains the calls that were made on one task, where calls may overlap and
//! the task may end by itself at any moment. Asked by the invariants of a sequence.
//!
//! It is a check of linearizability. Each call takes effect at some point between its request and
//! its answer, and the search keeps every state that the answers so far leave possible.

use std::collections::{BTreeSet, HashSet};

use super::state;
use crate::engine::sort_by_key;

/// What a call did to its task, or showed of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect<'a> {
    /// It showed the task in this state.
    Shows(&'a str),
    /// It was served, which it may be only while the task has not ended.
    NeedsLiveTask,
    /// It registered or deleted the one webhook that the search follows.
    SetsWebhook(bool),
    /// It showed that webhook to be there, or not.
    ShowsWebhook(bool),
}

#[derive(Clone, Copy, Debug)]
pub struct Timed<'a> {
    pub sent: usize,
    pub answered: usize,
    pub effect: Effect<'a>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Possible<'a> {
    /// None while the task is live. Live states may follow each other in any order.
    ended: Option<&'a str>,
    has_webhook: bool,
    /// The calls in flight that have taken effect.
    done: BTreeSet<usize>,
}

impl<'a> Possible<'a> {
    /// Where this effect can lead, perhaps after the task has ended by itself.
    fn after(&self, effect: Effect<'a>) -> impl Iterator<Item = Self> {
        let ends = state::ALL.into_iter().filter(|it| state::is_terminal(it));
        let ends = ends.filter(|_| self.ended.is_none()).map(Some);
        ends.chain([self.ended]).filter_map(move |ended| {
            let (fits, has_webhook) = match effect {
                Effect::Shows(now) if state::is_terminal(now) => (ended == Some(now), None),
                Effect::Shows(_) | Effect::NeedsLiveTask => (ended.is_none(), None),
                Effect::SetsWebhook(is_set) => (true, Some(is_set)),
                // A webhook need not outlast its task (§3.1.7).
                Effect::ShowsWebhook(false) => (!self.has_webhook || ended.is_some(), None),
                Effect::ShowsWebhook(true) => (self.has_webhook, None),
            };
            fits.then(|| Self {
                ended,
                has_webhook: has_webhook.unwrap_or(self.has_webhook),
                done: self.done.clone(),
            })
        })
    }
}

/// The index of the first call whose answer no order explains. The time grows with two to the
/// power of the calls that are in flight at once.
pub fn unexplained(calls: &[Timed]) -> Option<usize> {
    let mut by_answer = Vec::from_iter(0..calls.len());
    sort_by_key(&mut by_answer, |index| calls[*index].answered);
    let mut possible = HashSet::from([Possible::default()]);
    for (place, &answered) in by_answer.iter().enumerate() {
        let later = by_answer[place + 1..].iter().copied();
        let mut in_flight =
            Vec::from_iter(later.filter(|it| calls[*it].sent < calls[answered].answered));
        in_flight.push(answered);
        let mut open = Vec::from_iter(possible.iter().cloned());
        let mut seen = std::mem::take(&mut possible);
        while let Some(mut now) = open.pop() {
            if now.done.remove(&answered) {
                possible.insert(now);
                continue;
            }
            for &index in in_flight.iter().filter(|it| !now.done.contains(it)) {
                for mut next in now.after(calls[index].effect) {
                    next.done.insert(index);
                    if seen.insert(next.clone()) {
                        open.push(next);
                    }
                }
            }
        }
        if possible.is_empty() {
            return Some(answered);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::{Effect::*, *};
    use crate::a2a::model::state::*;

    fn first_wrong(calls: &[(usize, usize, Effect)]) -> Option<usize> {
        let timed = calls.iter().map(|&(sent, answered, effect)| Timed {
            sent,
            answered,
            effect,
        });
        unexplained(&Vec::from_iter(timed))
    }

    #[test]
    fn a_live_answer_may_overlap_the_end_but_not_follow_it() {
        let end = (2, 3, Shows(CANCELED));
        assert_eq!(first_wrong(&[end, (1, 4, Shows(WORKING))]), None);
        assert_eq!(first_wrong(&[end, (1, 4, NeedsLiveTask)]), None);
        assert_eq!(first_wrong(&[end, (4, 5, Shows(WORKING))]), Some(1));
        assert_eq!(first_wrong(&[end, (4, 5, NeedsLiveTask)]), Some(1));
    }

    #[test]
    fn a_task_has_one_end_however_calls_overlap() {
        let calls = [(1, 3, Shows(CANCELED)), (2, 4, Shows(COMPLETED))];
        assert_eq!(first_wrong(&calls), Some(1));
    }

    #[test]
    fn a_webhook_may_vanish_only_with_its_task() {
        let (set, gone) = ((1, 2, SetsWebhook(true)), (3, 4, ShowsWebhook(false)));
        assert_eq!(first_wrong(&[set, gone, (5, 6, Shows(FAILED))]), None);
        assert_eq!(first_wrong(&[set, gone, (5, 6, Shows(WORKING))]), Some(2));
    }

    #[test]
    fn a_delete_in_flight_takes_effect_once() {
        let (set, delete) = ((1, 2, SetsWebhook(true)), (3, 20, SetsWebhook(false)));
        let live = (21, 22, Shows(WORKING));
        let reads = |first, second| {
            let reads = [(4, 5, ShowsWebhook(first)), (6, 7, ShowsWebhook(second))];
            first_wrong(&[set, delete, reads[0], reads[1], live])
        };
        assert_eq!(reads(true, false), None);
        assert!(reads(false, true).is_some());
    }
}
