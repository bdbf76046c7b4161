//! Judges a series of events, for both `expect_stream` and `expect_webhook`.
//! Used by `judge` and `webhook`.

use serde_json::Value;

use super::explained;
use crate::{
    a2a::{
        model::{
            lifecycle::{Lifecycle, Transition},
            view,
        },
        scenario::{
            model::{EventRule, EventRules},
            path::Place,
            template::Values,
        },
    },
    engine::{Failure, Halt, text},
};

/// A failure, and the event that shows it if one does.
type EventFailure = (Option<usize>, Halt);

impl EventRules {
    /// `name` is what failures call the series.
    pub(super) fn check(
        &self,
        name: &str,
        events: &[Value],
        values: &Values,
    ) -> Result<(), EventFailure> {
        let series = Series {
            name,
            events,
            values,
        };
        if let Some(least) = self.min_count.filter(|least| events.len() < *least) {
            return Err(series.failure(format!("at least {}", text::count(least, "event"))));
        }
        if let Some(most) = self.max_count.filter(|most| events.len() > *most) {
            return Err(series.failure(format!("at most {}", text::count(most, "event"))));
        }
        if self.monotonic {
            series.check_states()?;
        }
        for rule in &self.listed {
            series.check_rule(rule).map_err(|(index, halt)| {
                (index, explained(halt, rule.description.as_deref(), values))
            })?;
        }
        if let Some(each) = &self.each {
            for index in 0..events.len() {
                each.check(&series.place(index), values)
                    .map_err(|halt| (Some(index), halt))?;
            }
        }
        match (&self.last, events.len().checked_sub(1)) {
            (Some(last), Some(index)) => last
                .check(&series.place(index), values)
                .map_err(|halt| (Some(index), halt)),
            (Some(_), None) => Err(series.failure("a last event".to_owned())),
            (None, _) => Ok(()),
        }
    }
}

struct Series<'a> {
    name: &'a str,
    events: &'a [Value],
    values: &'a Values,
}

impl Series<'_> {
    fn place(&self, index: usize) -> Place<'_> {
        Place::new(format!("{}[{index}]", self.name), self.events.get(index))
    }

    fn check_rule(&self, rule: &EventRule) -> Result<(), EventFailure> {
        let other = |halt| (None, halt);
        let wanted = match rule.index {
            Some(index) if index < self.events.len() => {
                return rule
                    .assertion
                    .check(&self.place(index), self.values)
                    .map_err(|halt| (Some(index), halt));
            }
            Some(index) => format!("an event at position {index}"),
            None => {
                let places = (0..self.events.len()).map(|index| self.place(index));
                if rule
                    .assertion
                    .holds_for_any(places, self.values)
                    .map_err(other)?
                {
                    return Ok(());
                }
                "an event".to_owned()
            }
        };
        Err(self.failure(format!(
            "{wanted} with {}",
            rule.assertion.describe(self.values).map_err(other)?
        )))
    }

    fn check_states(&self) -> Result<(), EventFailure> {
        let mut task = Lifecycle::default();
        for (index, event) in self.events.iter().enumerate() {
            let Some(now) = state_of(event) else { continue };
            let before = task.state().to_owned();
            let expected = match task.enter(now) {
                Transition::Legal => continue,
                Transition::Restart => format!("no return to {now} after {before}"),
                Transition::AfterEnd => format!("no change after {before}"),
            };
            let failure = Failure::new(self.place(index).at, expected, now);
            return Err((Some(index), failure.into()));
        }
        Ok(())
    }

    /// A failure of the series as a whole, with an outline of it.
    fn failure(&self, expected: String) -> EventFailure {
        const OUTLINED: usize = 10;
        let mut outline: Vec<String> = self.events.iter().take(OUTLINED).map(outline).collect();
        if self.events.len() > OUTLINED {
            outline.push("…".to_owned());
        }
        let colon = if outline.is_empty() { "" } else { ": " };
        let got = format!(
            "{}{colon}{}",
            text::count(self.events.len(), "event"),
            outline.join(", ")
        );
        (None, Failure::new(self.name, expected, got).into())
    }
}

/// A raw step's events still have their JSON-RPC envelope.
fn unwrapped(event: &Value) -> &Value {
    event.get("result").unwrap_or(event)
}

pub fn state_of(event: &Value) -> Option<&str> {
    view::event_state(unwrapped(event))
}

fn outline(event: &Value) -> String {
    let kind = match view::payload(unwrapped(event)) {
        Some((kind, _)) => kind,
        None if event.get("error").is_some() => "an error",
        None => "an unknown kind",
    };
    state_of(event).map_or_else(|| kind.to_owned(), |state| format!("{kind} {state}"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::a2a::model::state::{COMPLETED, INPUT_REQUIRED, SUBMITTED, WORKING};

    #[test]
    fn states_may_repeat_but_not_restart_or_outlive_the_end() {
        let failed = |states: &[&str]| {
            let events: Vec<Value> = states
                .iter()
                .map(|state| json!({"statusUpdate": {"status": {"state": state}}}))
                .collect();
            let rules = EventRules {
                monotonic: true,
                ..EventRules::default()
            };
            rules
                .check("events", &events, &Values::default())
                .err()
                .and_then(|(index, _)| index)
        };
        assert_eq!(
            failed(&[
                SUBMITTED,
                SUBMITTED,
                INPUT_REQUIRED,
                WORKING,
                COMPLETED,
                COMPLETED
            ]),
            None
        );
        assert_eq!(failed(&[WORKING, SUBMITTED]), Some(1));
        assert_eq!(failed(&[WORKING, COMPLETED, WORKING]), Some(2));
    }
}
