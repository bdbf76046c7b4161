//! How a task may change (§3.1.2, §3.5.2, §4.1.3), as a pure model: what has been seen of a task
//! decides what may be seen next. The watchers and `ordering: monotonic_state` all ask it.

use std::collections::HashSet;

use chrono::{DateTime, Utc};
use serde_json::Value;

use super::{
    state,
    view::{event_state, list, payload, text, updated_at},
};
use crate::engine::Failure;

/// What has been seen of one task, in the order in which it happened.
#[derive(Clone, Debug, Default)]
pub struct Lifecycle {
    /// The last state, or the first terminal one.
    state: String,
    /// The time of the last status update, and how it was written.
    updated: Option<(DateTime<Utc>, String)>,
    /// IDs of artifacts: of which anything was seen, and that are whole.
    begun: HashSet<String>,
    ended: HashSet<String>,
}

/// How a state relates to those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transition {
    Legal,
    /// Back to submitted. The specification does not forbid it, but a scenario may.
    Restart,
    /// Away from a terminal state.
    AfterEnd,
}

impl Lifecycle {
    /// Empty until a state has been seen.
    pub fn state(&self) -> &str {
        &self.state
    }

    pub fn is_finished(&self) -> bool {
        state::is_terminal(&self.state)
    }

    pub fn has_artifact(&self, id: &str) -> bool {
        self.begun.contains(id)
    }

    /// Takes in the next state. A terminal one stays, and saying it again is no change.
    pub fn enter(&mut self, next: &str) -> Transition {
        if self.state == next {
            return Transition::Legal;
        }
        if self.is_finished() {
            return Transition::AfterEnd;
        }
        let restart = next == state::SUBMITTED && !self.state.is_empty();
        next.clone_into(&mut self.state);
        if restart {
            Transition::Restart
        } else {
            Transition::Legal
        }
    }

    /// Takes in the next event of a stream, and gives what is out of order in it. `at` is the
    /// path of the event's content.
    pub fn apply(&mut self, event: &Value, at: &str) -> Vec<Failure> {
        let Some((kind, content)) = payload(event) else {
            return Vec::new();
        };
        let now = event_state(event);
        let after_end = match now {
            Some(now) => self.enter(now) == Transition::AfterEnd,
            None => self.is_finished() && kind != "message",
        };
        let late = after_end.then(|| {
            let expected = format!("no further update after {}", self.state);
            Failure::new(at, expected, now.unwrap_or("an artifact"))
        });
        let disorder = match kind {
            "statusUpdate" => self.update_time(content, at),
            "artifactUpdate" => self.add_chunk(content, at),
            // A snapshot can be newer than updates already on their way, so its time does not
            // count. It holds the first chunks that a subscriber missed.
            _ => {
                let ids = list(content, "artifacts").iter();
                let ids = ids.map(|artifact| text(artifact, "artifactId").to_owned());
                self.begun.extend(ids);
                None
            }
        };
        late.into_iter().chain(disorder).collect()
    }

    fn update_time(&mut self, update: &Value, at: &str) -> Option<Failure> {
        let (time, written) = (updated_at(update)?, text(&update["status"], "timestamp"));
        let (before, shown) = self.updated.replace((time, written.to_owned()))?;
        (time < before).then(|| {
            let expected = format!("no earlier than {shown}, the update before it");
            Failure::new(format!("{at}.status.timestamp"), expected, written)
        })
    }

    fn add_chunk(&mut self, update: &Value, at: &str) -> Option<Failure> {
        let id = Some(text(&update["artifact"], "artifactId")).filter(|id| !id.is_empty())?;
        let disorder = if update["append"] == true {
            self.ended.contains(id).then(|| {
                let expected = "no chunk after the one marked lastChunk";
                Failure::new(
                    format!("{at}.append"),
                    expected,
                    format!("another for {id:?}"),
                )
            })
        } else {
            // It replaces whatever came before, so it is never out of order.
            self.ended.remove(id);
            None
        };
        self.begun.insert(id.to_owned());
        if update["lastChunk"] == true {
            self.ended.insert(id.to_owned());
        }
        disorder
    }
}

#[cfg(test)]
mod tests {
    use super::{Transition::*, *};
    use crate::a2a::model::state::*;

    #[test]
    fn states_may_repeat_but_not_restart_or_outlive_the_end() {
        let last = |states: &[&str]| {
            let mut task = Lifecycle::default();
            let transitions: Vec<_> = states.iter().map(|state| task.enter(state)).collect();
            transitions.into_iter().find(|each| *each != Legal)
        };
        let legal = [
            SUBMITTED,
            SUBMITTED,
            INPUT_REQUIRED,
            WORKING,
            FAILED,
            FAILED,
        ];
        assert_eq!(last(&legal), None);
        assert_eq!(last(&[WORKING, SUBMITTED]), Some(Restart));
        assert_eq!(last(&[WORKING, COMPLETED, WORKING]), Some(AfterEnd));
    }
}
