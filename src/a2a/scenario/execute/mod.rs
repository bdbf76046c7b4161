//! Runs a scenario on one trial: its preconditions, its steps, then its assertions.

mod call;
mod events;
mod judge;
mod needs;
mod request;
mod supplied;
mod webhook;

use std::{collections::HashMap, sync::Arc};

use serde_json::Value;

use super::{
    model::{Action, Claim, Scenario, Step, Variable},
    path::Place,
    shape::Omitted,
    template::Values,
};
use crate::{
    a2a::{
        checks,
        fixtures::{self, Webhook},
        session::Session,
    },
    engine::{Exchange, Failure, Halt},
};

pub async fn execute(scenario: &Scenario, session: &Session) -> Result<(), Halt> {
    if let Some(reason) = &scenario.unsupported {
        return Err(Halt::NotTestable(reason.clone()));
    }
    for need in &scenario.needs {
        need.check(session).await?;
    }
    let mut run = Run {
        session,
        values: Values::default(),
        evidence: HashMap::new(),
        webhook: None,
    };
    for (name, variable) in &scenario.variables {
        let value = match variable {
            Variable::Defined(template) => template.render(&run.values)?,
            Variable::Supplied(supplied) => run.supply(*supplied).await?,
        };
        run.values.set(name.clone(), Ok(value));
    }

    let mut background = Vec::new();
    for step in &scenario.steps {
        if !step.delay.is_zero() {
            tokio::time::sleep(step.delay).await;
        }
        let ended = match &step.action {
            Action::Call(call) if call.background => run
                .start(step, call)
                .await
                .map(|open| background.extend(open)),
            _ => run.step(step).await,
        };
        ended.map_err(|halt| explained(halt, step.description.as_deref()))?;
    }
    for open in background {
        let description = open.step.description.as_deref();
        run.resume(open)
            .await
            .map_err(|halt| explained(halt, description))?;
    }
    run.check_claims(&scenario.claims)
}

struct Run<'t> {
    session: &'t Session,
    values: Values,
    /// By the ID of the step that made it.
    evidence: HashMap<String, Arc<Exchange>>,
    webhook: Option<Webhook>,
}

impl<'t> Run<'t> {
    async fn step(&mut self, step: &'t Step) -> Result<(), Halt> {
        match &step.action {
            Action::Call(call) => return self.call(step, call).await,
            Action::Given(state, params) => {
                let task =
                    fixtures::given(self.session, *state, params.render(&self.values)?).await?;
                // What a task lacks is for the watchers to report.
                self.capture(step, &Place::new("", Some(&task)), false)?;
                self.values.set(format!("{}.response", step.id), Ok(task));
            }
            Action::Check(name, params) => {
                checks::run(name, self.session, &params.render(&self.values)?).await?
            }
            Action::Webhook(expectation) => self.expect_deliveries(expectation).await?,
            Action::Nothing => {}
        }
        self.check_claims(&step.claims)
    }

    /// Stores a step's captures. One that finds nothing fails the step if the reply `owes` it, and
    /// otherwise ends the test as not testable where it is first used.
    fn capture(&mut self, step: &Step, reply: &Place<'_>, owes: bool) -> Result<(), Halt> {
        for (name, path) in &step.captures {
            let place = path.follow(reply.clone());
            let value = match (place.value(), place.omitted) {
                (Some(value), Omitted::NoText { .. }) if place.is_set() => Some(value),
                (_, Omitted::NoText { .. }) => None,
                (value, _) => value,
            };
            if value.is_none() && owes && *place.omitted != (Omitted::NoText { required: false }) {
                return Err(Failure::new(&place.at, "a value", place.show()).into());
            }
            let why = || format!("the reply to step `{}` has no `{path}`", step.id);
            self.values.set(
                format!("{}.{name}", step.id),
                value.cloned().ok_or_else(why),
            );
        }
        Ok(())
    }

    fn check_claims(&self, claims: &[Claim]) -> Result<(), Halt> {
        claims.iter().try_for_each(|claim| {
            let value = self.values.get(&claim.source)?;
            let (step, name) = claim.source.split_once('.').unwrap_or(("", &claim.source));
            let at = match (name, value) {
                ("response", Value::Array(_)) => "events",
                ("response", _) => "",
                _ => &claim.source,
            };
            let checked = claim.check(Place::new(at, Some(value)), &self.values);
            checked.map_err(|halt| {
                explained(
                    shown_by(halt, self.evidence.get(step)),
                    claim.description.as_deref(),
                )
            })
        })
    }
}

/// Adds the author's remark to a failure.
fn explained(mut halt: Halt, description: Option<&str>) -> Halt {
    if let (Halt::Fail(failure), Some(description)) = (&mut halt, description) {
        failure.expected += &format!(" ({})", description.trim().trim_end_matches('.'));
    }
    halt
}

/// Gives a failure its evidence, and a place if it is about the whole reply.
fn shown_by(mut halt: Halt, exchange: Option<&Arc<Exchange>>) -> Halt {
    if let Halt::Fail(failure) = &mut halt {
        failure.exchange = failure.exchange.take().or_else(|| exchange.cloned());
        if failure.at.is_empty() {
            failure.at = "response".to_owned();
        }
    }
    halt
}
