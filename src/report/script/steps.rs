//! Chooses the calls of a failure's history that its script has to make again. Called by `add_all`.

use std::{collections::HashSet, time::Instant};

use super::values::{self, Found};
use crate::engine::{Failure, history::Call, sort_by_key};

pub struct Step {
    pub call: Call,
    pub sent: Instant,
    pub sends: Vec<Found>,
    pub gives: Vec<Found>,
    /// Its answer shows the failure.
    pub fails: bool,
    /// How often in a row it is made.
    pub times: usize,
}

impl Step {
    pub fn ended(&self) -> Instant {
        self.sent + self.call.exchange.duration
    }

    pub fn gives(&self, text: &str) -> Option<&Found> {
        self.gives.iter().find(|found| found.text == text)
    }

    pub fn sends(&self, text: &str) -> bool {
        self.sends.iter().any(|found| found.text == text)
    }

    /// What two calls that ask the same have in common.
    fn request(&self) -> String {
        let request = &self.call.exchange.request;
        let body = values::without_envelope_id(&request.body);
        format!(
            "{} {} {:?} {body}",
            request.method, request.url, request.headers
        )
    }
}

/// None if one command shows the failure as well as a script would.
pub fn needed(failure: &Failure) -> Option<Vec<Step>> {
    let steps = connected(failure, candidates(failure)?);
    let steps = counted(without_repeated_reads(steps));
    match steps.as_slice() {
        [] => None,
        [only] if !only.call.hung_up && !uses_up_an_id(only) => None,
        _ => Some(steps),
    }
}

/// It makes something under an ID of the kit's choosing, which a second call would find taken.
fn uses_up_an_id(step: &Step) -> bool {
    let mut chosen = step
        .sends
        .iter()
        .filter(|it| !it.path.ends_with(".messageId"));
    step.call.writes && chosen.any(|it| step.gives(&it.text).is_some())
}

/// Each call once, in the order of sending.
fn candidates(failure: &Failure) -> Option<Vec<Step>> {
    let (history, shown) = (failure.history.as_ref()?, failure.exchange.as_ref()?);
    let mut calls = history.calls().clone();
    sort_by_key(&mut calls, |call| (call.exchange.sent, call.borrowed));
    calls.dedup_by(|one, other| one.exchange.is_same_call(&other.exchange));
    let failing = calls
        .iter()
        .find(|call| call.exchange.is_same_call(shown))?;
    let last = match failing.streams {
        true => shown.sent? + shown.duration,
        false => shown.sent?,
    };
    let steps = calls.into_iter().filter_map(|call| {
        let sent = call.exchange.sent?;
        (history.later_calls_count || sent <= last).then(|| Step {
            sent,
            sends: values::sent_by(&call.exchange.request),
            gives: values::given_by(&call.exchange),
            fails: call.exchange.is_same_call(shown),
            times: 1,
            call,
        })
    });
    Some(steps.collect())
}

/// The failing call, and those that an ID or a token ties to it, directly or through each other.
fn connected(failure: &Failure, mut steps: Vec<Step>) -> Vec<Step> {
    let given: HashSet<String> = (steps.iter().flat_map(|step| &step.gives))
        .map(|found| found.text.clone())
        .collect();
    for step in &mut steps {
        // The other parts of a URL are its route.
        step.sends.retain(|Found { text, .. }| {
            given.contains(text)
                || values::uuid_in(text)
                    .or(values::time(text).map(|_| 0..0))
                    .is_some()
        });
    }
    let sent: HashSet<&str> = (steps.iter().flat_map(|step| &step.sends))
        .map(|found| found.text.as_str())
        .collect();
    let is_named = |text: &str| {
        let mut sentences = [&failure.expected, &failure.got].into_iter();
        sentences.any(|sentence| values::mention(sentence, text).is_some())
    };
    // A read depends on what it names. What it merely lists is no concern of a later call.
    let ties = steps.iter().map(|step| {
        let made = step.gives.iter().filter(|_| step.call.writes || step.fails);
        let made = made.filter(|it| values::is_distinctive(&it.text) || sent.contains(&*it.text));
        let all = step.sends.iter().chain(made).map(|it| it.text.as_str());
        Vec::from_iter(all.filter(|text| values::time(text).is_none()))
    });
    let ties = Vec::from_iter(ties);
    let mut wanted: HashSet<&str> = given
        .iter()
        .map(String::as_str)
        .filter(|it| is_named(it))
        .collect();
    let mut kept = vec![false; steps.len()];
    while let Some(next) = (0..steps.len()).find(|&index| {
        let step = &steps[index];
        let is_source_for = |later: usize| {
            let mut sends = steps[later].sends.iter().map(|it| it.text.as_str());
            kept[later] && sends.any(|text| source(&steps[..later], text) == Some(index))
        };
        !kept[index]
            && (step.fails
                || ties[index].iter().any(|tie| wanted.contains(tie))
                || (index + 1..steps.len()).any(is_source_for))
    }) {
        kept[next] = true;
        wanted.extend(&ties[next]);
    }
    let mut kept = kept.into_iter();
    steps.retain(|_| kept.next() == Some(true));
    steps
}

/// The step whose answer first had this value. None if the kit made it up.
pub fn source(steps: &[Step], text: &str) -> Option<usize> {
    let first = (steps.iter()).position(|step| step.sends(text) || step.gives(text).is_some())?;
    (!steps[first].sends(text)).then_some(first)
}

/// Of the same read made again and again, the last is what the kit waited for.
fn without_repeated_reads(steps: Vec<Step>) -> Vec<Step> {
    let mut kept: Vec<Step> = Vec::new();
    for step in steps {
        kept.pop_if(|last| {
            !(last.call.writes || last.call.streams || last.fails)
                && last.request() == step.request()
        });
        kept.push(step);
    }
    kept
}

/// Joins calls that differ only in the IDs that the kit made up, and that no other call refers to.
fn counted(steps: Vec<Step>) -> Vec<Step> {
    let form = |(index, step): (usize, &Step)| {
        let others = || {
            steps
                .iter()
                .enumerate()
                .filter(move |(other, _)| *other != index)
        };
        let mut own = step.sends.iter().chain(&step.gives);
        let is_alone = own.all(|it| others().all(|(_, other)| !other.sends(&it.text)));
        (is_alone && step.call.writes && !step.call.streams && !step.fails).then(|| {
            let mut form = step.request();
            while let Some(uuid) = values::uuid_in(&form) {
                form.replace_range(uuid, "*");
            }
            form
        })
    };
    let forms = Vec::from_iter(steps.iter().enumerate().map(form));
    let mut kept: Vec<Step> = Vec::new();
    for (index, step) in steps.into_iter().enumerate() {
        let repeats = index > 0 && forms[index].is_some() && forms[index] == forms[index - 1];
        match kept.last_mut().filter(|_| repeats) {
            Some(last) => last.times += 1,
            None => kept.push(step),
        }
    }
    kept
}
