//! Runs a scenario in a session: its preconditions, its steps, then its assertions. Called once
//! for each trial.

mod call;
mod events;
mod judge;
mod needs;
mod request;
mod supplied;
mod webhook;

use std::{collections::HashMap, sync::Arc};

use futures_util::{FutureExt, future::BoxFuture};
use serde_json::Value;

use super::{
    matcher::passed,
    model::{Action, Claim, Origin, Otherwise, Scenario, Step, Variable},
    path::Place,
    shape::Omitted,
    template::Values,
};
use crate::{
    a2a::{
        checks,
        fixtures::{self, Given, Webhook},
        model::{state, view},
        session::{Session, Stream},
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
    let mut run = Executor {
        session,
        values: Values::default(),
        evidence: HashMap::new(),
        webhooks: HashMap::new(),
        open_streams: HashMap::new(),
    };
    for (name, variable) in &scenario.variables {
        let value = match variable {
            Variable::Defined(template) => template.render(&run.values)?,
            Variable::Supplied(supplied) => run.supply(name, *supplied).await?,
        };
        run.values.set(name.clone(), Ok(value));
    }
    let result = match run.steps(&scenario.steps).await {
        Ok(Flow::Next) => run.check_claims(&scenario.claims),
        ended => ended.map(drop),
    };
    drop(run);
    // A user's own test means what it says, and sends no more.
    if scenario.requirement.is_none() {
        return result;
    }
    checks::weigh_refusals(session, result).await
}

struct Executor<'t> {
    session: &'t Session,
    values: Values,
    /// By the ID of the step that made it.
    evidence: HashMap<String, Arc<Exchange>>,
    /// By the name of the variable that has its URL.
    webhooks: HashMap<String, Webhook>,
    /// By the ID of the `x-open` step.
    open_streams: HashMap<String, Stream<'t>>,
}

/// What follows steps that did not halt.
#[derive(PartialEq)]
enum Flow {
    Next,
    /// An `x-otherwise` has taken the place of the rest.
    Done,
}

impl<'t> Executor<'t> {
    fn steps(&mut self, steps: &'t [Step]) -> BoxFuture<'_, Result<Flow, Halt>> {
        async move {
            let mut background = Vec::new();
            for step in steps {
                if !self.hold(&step.conditions)? {
                    continue;
                }
                if !step.delay.is_zero() {
                    tokio::time::sleep(step.delay).await;
                }
                let flow = match &step.action {
                    Action::Call(call) if call.background => {
                        let open = self.start(step, call).await;
                        background.extend(open.map_err(|halt| self.explain(step, halt))?);
                        Flow::Next
                    }
                    _ => self.step(step).await?,
                };
                if flow == Flow::Done {
                    return Ok(flow);
                }
            }
            for open in background {
                let step = open.step;
                self.resume(open)
                    .await
                    .map_err(|halt| self.explain(step, halt))?;
            }
            Ok(Flow::Next)
        }
        .boxed()
    }

    /// Runs steps whose values the later steps do not see.
    async fn nested(&mut self, steps: &'t [Step]) -> Result<(), Halt> {
        let outer = (self.values.clone(), self.evidence.clone());
        let result = self.steps(steps).await;
        (self.values, self.evidence) = outer;
        result.map(drop)
    }

    /// Runs one step with its `x-control` and `x-otherwise`.
    async fn step(&mut self, step: &'t Step) -> Result<Flow, Halt> {
        let result = self
            .act(step)
            .await
            .map_err(|halt| self.explain(step, halt));
        let failed = match result {
            Err(Halt::Fail(_)) => true,
            Err(Halt::NotTestable(_) | Halt::Inconclusive(_)) => {
                matches!(step.action, Action::Given(..))
            }
            _ => false,
        };
        if let (Action::Call(_), Err(Halt::Fail(failure))) = (&step.action, &result) {
            self.remember_if_unanswered(step, failure);
        }
        let error = self.values.get(&format!("{}.error", step.id));
        if !step.control.is_empty() && (failed || error.is_ok_and(Value::is_object)) {
            self.nested(&step.control)
                .await
                .map_err(|halt| match halt {
                    Halt::Fail(failure) => Halt::NotTestable(format!(
                        "the control fails too: expected {}",
                        failure.expected
                    )),
                    other => other,
                })?;
        }
        match (&step.otherwise, &step.action) {
            (Some(Otherwise::End(ending)), _) if failed => Err(match (&result, ending) {
                // A watcher may know the cause, of which the step's own reason is only a guess.
                (Err(Halt::Fail(failure)), Halt::NotTestable(_)) => {
                    let cause = self.session.explained(failure);
                    cause.unwrap_or_else(|| ending.clone())
                }
                _ => ending.clone(),
            }),
            (Some(Otherwise::Instead(steps)), _) if failed => {
                self.steps(steps).await.map(|_| Flow::Done)
            }
            (_, Action::Webhook(_)) if failed && self.no_webhook_was_called() => {
                Err(webhook::never_called())
            }
            _ => result.map(|()| Flow::Next),
        }
    }

    async fn act(&mut self, step: &'t Step) -> Result<(), Halt> {
        let session = self.session;
        match &step.action {
            Action::Call(call) => return self.call(step, call).await,
            Action::Given(state, origin) => {
                let task = self.given(*state, origin).await?;
                // What a task lacks is for the watchers to report.
                self.capture(step, &Place::new("", Some(&task)), false)?;
                self.values.set(format!("{}.response", step.id), Ok(task));
            }
            Action::Check(check, params) => {
                let result = (check.run)(session, params.render(&self.values)?).await;
                let evidence = params.first_step().and_then(|id| self.evidence.get(id));
                result.map_err(|halt| shown_by(halt, evidence))?;
            }
            Action::Group(steps) => self.nested(steps).await?,
            Action::Webhook(expectation) => self.expect_deliveries(expectation).await?,
            Action::Nothing => {}
        }
        self.check_claims(&step.claims)
    }

    async fn given(&self, state: Given, origin: &Origin) -> Result<Value, Halt> {
        let session = self.session;
        match origin {
            Origin::New(params) => {
                fixtures::given(session, state, params.render(&self.values)?).await
            }
            Origin::Ability => fixtures::require(session, state)
                .await
                .map(|()| Value::Null),
            Origin::Existing(task) => {
                let task = task.render(&self.values)?;
                match state {
                    Given::FinishedTask => fixtures::finish_task(session, &task).await,
                    Given::CanceledTask => fixtures::cancel(session, &task).await,
                    Given::LiveTask => still_live(session, &task).await,
                    _ => fixtures::settle(session, task).await,
                }
            }
        }
    }

    fn hold(&self, conditions: &[Claim]) -> Result<bool, Halt> {
        passed(self.check_claims(conditions))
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
                    &self.values,
                )
            })
        })
    }
}

impl Executor<'_> {
    fn explain(&self, step: &Step, halt: Halt) -> Halt {
        explained(halt, step.description.as_deref(), &self.values)
    }
}

/// The task as it is now. If it has finished by itself, the steps before may have come too late.
async fn still_live(session: &Session, task: &Value) -> Result<Value, Halt> {
    let (task, _) = session.read_task(view::text(task, "id")).await?;
    if state::is_terminal(view::state_of(&task)) {
        return Err(finished_too_soon());
    }
    Ok(task)
}

fn finished_too_soon() -> Halt {
    let reason = "the task finished before the trial was done with it; --prompt cancel=TEXT can name words that keep one working";
    Halt::Inconclusive(reason.to_owned())
}

/// Adds the author's remark to a failure.
fn explained(mut halt: Halt, description: Option<&str>, values: &Values) -> Halt {
    if let (Halt::Fail(failure), Some(description)) = (&mut halt, description) {
        let description = values.fill_in(description);
        let description = description.trim().trim_end_matches('.');
        // Spelled out, a negation of several conditions is harder to follow than the remark alone.
        let negations = failure.expected.matches("anything but ").count();
        if negations > 1 || (negations == 1 && failure.expected.contains(": ")) {
            failure.expected = description.to_owned();
        } else {
            failure.expected += &format!(" ({description})");
        }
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
