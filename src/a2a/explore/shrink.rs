//! Cuts a sequence down to the fewest and plainest steps that still show a finding.
//! The search calls it.
//!
//! One try can take seconds, as when a stream stays silent. So each round tries all single cuts at
//! the same time, and then as many of the good ones together as go together.

use std::time::Instant;

use futures_util::future::join_all;
use serde_json::Value;

use crate::a2a::checks::sequence::{Action, How, Step, validate};

/// A finding that shows in each of so many tries is taken for no race.
const FIRST_TRIES: usize = 3;
const TRIES_OF_A_RACE: usize = 6;
const TRIES_FOR_THE_RATE: usize = 10;
/// A longer text is halved.
const SHORT: usize = 32;

/// Plays steps, and says whether the finding showed. None if they were not played to their end.
pub trait Shows: AsyncFn(&[Step]) -> Option<bool> {}
impl<F: AsyncFn(&[Step]) -> Option<bool>> Shows for F {}

/// How often a finding showed, in how many tries.
#[derive(Clone, Copy, Default)]
pub struct Rate {
    pub shown: usize,
    pub tries: usize,
}

#[derive(Clone)]
enum Cut {
    Step,
    Option(fn(&mut Step)),
    /// Replaces the value at a pointer into `params`, or removes it.
    Param(String, Option<Value>),
}

const OPTIONS: [fn(&mut Step); 8] = [
    |step| step.on = None,
    |step| step.overlap_ms = None,
    |step| step.webhook = false,
    |step| step.mistake = None,
    |step| step.since_ms = None,
    |step| step.context = 0,
    |step| step.how = How::Blocking,
    |step| step.ask = None,
];

pub async fn shrink(mut steps: Vec<Step>, shows: &impl Shows, deadline: Instant) -> Vec<Step> {
    let first = join_all((0..FIRST_TRIES).map(|_| shows(&steps))).await;
    let mut tries = match first.iter().all(|it| *it == Some(true)) {
        true => 1,
        false => TRIES_OF_A_RACE,
    };
    let still_shows = async |steps: &[Step], tries| {
        for _ in 0..tries {
            if Instant::now() > deadline || validate(steps).is_err() || steps.is_empty() {
                break;
            }
            if shows(steps).await == Some(true) {
                return true;
            }
        }
        false
    };
    // Whole steps go first: few tries then remove most of what the finer cuts would have to try.
    let mut is_fine = false;
    loop {
        let mut cuts = cuts(&steps);
        cuts.retain(|(_, cut)| is_fine || matches!(cut, Cut::Step));
        let each = cuts
            .iter()
            .map(async |cut| still_shows(&without(&steps, std::slice::from_ref(cut)), tries).await);
        let worked = join_all(each).await;
        let good = cuts.into_iter().zip(worked).filter(|(_, worked)| *worked);
        let good = Vec::from_iter(good.map(|(cut, _)| cut));
        if good.is_empty() && !std::mem::replace(&mut is_fine, true) {
            continue;
        }
        if good.is_empty() {
            // Luck may have hidden a race from the first tries.
            if tries > 1 || steps.len() <= 3 || !steps.iter().any(|it| it.overlap_ms.is_some()) {
                return steps;
            }
            tries = 2;
            continue;
        }
        let each = (2..=good.len())
            .map(async |count| still_shows(&without(&steps, &good[..count]), tries).await);
        let most = join_all(each).await.iter().rposition(|worked| *worked);
        steps = without(&steps, &good[..most.map_or(1, |index| index + 2)]);
    }
}

pub async fn rate(steps: &[Step], shows: &impl Shows) -> Rate {
    let tried = join_all((0..TRIES_FOR_THE_RATE).map(|_| shows(steps))).await;
    Rate {
        shown: tried.iter().filter(|it| **it == Some(true)).count(),
        tries: tried.iter().flatten().count(),
    }
}

/// Each cut with the index of its step. Whole steps come first, and the later before the earlier.
fn cuts(steps: &[Step]) -> Vec<(usize, Cut)> {
    let mut all = Vec::from_iter((0..steps.len()).rev().map(|index| (index, Cut::Step)));
    for (index, step) in steps.iter().enumerate() {
        let changes = |clear: &fn(&mut Step)| {
            let mut plainer = step.clone();
            clear(&mut plainer);
            plainer != *step
        };
        let mut own = Vec::from_iter(OPTIONS.into_iter().filter(changes).map(Cut::Option));
        params(&step.params.clone().into(), "", &mut own);
        all.extend(own.into_iter().map(|cut| (index, cut)));
    }
    all
}

/// The cuts inside a value. A part keeps its content, so that the request stays valid.
fn params(value: &Value, pointer: &str, cuts: &mut Vec<Cut>) {
    /// Below this, a nested value is only replaced by what it holds.
    const DEEPEST: usize = 6;
    let inside: Vec<(String, &Value)> = match value {
        Value::Object(members) => members.iter().map(|(key, it)| (key.clone(), it)).collect(),
        Value::Array(items) => (items.iter().enumerate().rev())
            .map(|(index, it)| (index.to_string(), it))
            .collect(),
        Value::String(text) if text.len() > SHORT => {
            // Base64 goes in fours.
            let half = text.floor_char_boundary(text.len() / 8 * 4);
            let shorter = [&text[..text.floor_char_boundary(4)], &text[..half]];
            let shorter = shorter.into_iter().filter(|_| !pointer.ends_with("/url"));
            return cuts.extend(shorter.map(|it| Cut::Param(pointer.into(), Some(it.into()))));
        }
        _ => return,
    };
    let depth = pointer.matches('/').count();
    for (key, inner) in inside {
        let place = format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"));
        let is_content = pointer.starts_with("/message/parts/")
            && depth == 3
            && ["text", "raw", "url", "data"].contains(&key.as_str());
        if depth >= DEEPEST {
            cuts.push(Cut::Param(pointer.into(), Some(inner.clone())));
            continue;
        }
        if !is_content {
            cuts.push(Cut::Param(place.clone(), None));
        }
        params(inner, &place, cuts);
    }
}

fn without(steps: &[Step], cuts: &[(usize, Cut)]) -> Vec<Step> {
    let mut left = Vec::from_iter(steps.iter().cloned().map(Some));
    for (index, cut) in cuts {
        match (cut, &mut left[*index]) {
            (Cut::Step, step) => *step = None,
            (Cut::Option(clear), Some(step)) => clear(step),
            (Cut::Param(pointer, new), Some(step)) => {
                let mut params = Value::from(step.params.clone());
                replace(&mut params, pointer, new.clone());
                step.params = params.as_object().cloned().unwrap_or_default();
            }
            (_, None) => {}
        }
    }
    // The steps on a task go with its start.
    let mut kept: Vec<Step> = Vec::new();
    for mut step in left.into_iter().flatten() {
        let starts = |it: &Step| it.action == Action::Start && it.task == step.task;
        if !step.needs_task() && step.action != Action::Start {
            step.task.clear();
        } else if step.needs_task() && !kept.iter().any(starts) {
            continue;
        }
        kept.push(step);
    }
    kept
}

fn replace(root: &mut Value, pointer: &str, new: Option<Value>) -> Option<()> {
    if let Some(new) = new {
        *root.pointer_mut(pointer)? = new;
        return Some(());
    }
    let (parent, key) = pointer.rsplit_once('/')?;
    match root.pointer_mut(parent)? {
        Value::Array(items) => {
            let index = key.parse().ok().filter(|index| *index < items.len())?;
            items.remove(index)
        }
        parent => {
            let key = key.replace("~1", "/").replace("~0", "~");
            parent.as_object_mut()?.shift_remove(&key)?
        }
    };
    Some(())
}

#[cfg(test)]
mod tests {
    use std::{cell::Cell, time::Duration};

    use serde_json::{from_value, json};

    use super::*;

    fn long() -> Vec<Step> {
        let parts =
            json!([{"text": "x".repeat(999)}, {"data": {"a": 1, "b": null}, "filename": "f"}]);
        let steps = json!([
            {"do": "start", "task": "a", "ask": "draft", "on": "grpc"},
            {"do": "start", "task": "b", "how": "stream", "params": {"message": {"parts": parts}}},
            {"do": "get", "task": "a"},
            {"do": "cancel", "task": "b", "overlap_ms": 5},
            {"do": "cancel", "task": "b"},
            {"do": "list"},
        ]);
        from_value(steps).unwrap()
    }

    fn has_the_bug(steps: &[Step]) -> bool {
        let has_null = |it: &Step| json!(it.params).to_string().contains(r#""b":null"#);
        steps.iter().any(has_null) && steps.iter().any(|it| it.action == Action::Cancel)
    }

    #[tokio::test]
    async fn only_what_the_finding_needs_is_left_even_of_a_race() {
        let short = json!([
            {"do": "start", "task": "b", "params": {"message": {"parts": [{"data": {"b": null}}]}}},
            {"do": "cancel", "task": "b"},
        ]);
        for one_in in [1, 3] {
            let tries = Cell::new(0);
            let shows = async |steps: &[Step]| {
                Some(has_the_bug(steps) && tries.replace(tries.get() + 1) % one_in == 0)
            };
            let deadline = Instant::now() + Duration::from_secs(600);
            assert_eq!(json!(shrink(long(), &shows, deadline).await), short);
        }
    }
}
