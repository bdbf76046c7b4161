//! Estimates the messages that a scenario sends to an agent that has every behaviour and breaks no
//! rule. The run orders trials by it under `--max-messages`, and a dry run prints it.

use serde_json::Value;

use super::{
    model::{Action, Need, Origin, Request, Scenario, Step, Supplied, Variable},
    template::Values,
};
use crate::a2a::fixtures::{Cost, Given};

impl Scenario {
    /// With no card, for an agent that declares all that the test needs and no less.
    pub fn cost(&self, card: Option<&Value>) -> Cost {
        let mut cost = Cost::default();
        let is_unmet = |need: &Need| match card {
            Some(card) => need.unmet_by(card).is_ok_and(|why| why.is_some()),
            None => matches!(need, Need::Capability(_, false)),
        };
        if self.unsupported.is_some() || self.needs.iter().any(is_unmet) {
            return cost;
        }
        for (_, variable) in &self.variables {
            if matches!(variable, Variable::Supplied(Supplied::OtherUserTaskId)) {
                cost.messages += 1;
            }
        }
        add_steps(&self.steps, &mut cost);
        cost
    }

    /// The params of its first step, if that is a check.
    #[cfg(test)]
    pub fn check_params(&self) -> Option<Value> {
        match &self.steps.first()?.action {
            Action::Check(_, params) => params.render(&Values::default()).ok(),
            _ => None,
        }
    }

    /// Whether it is only for agents that declare this.
    pub fn needs_capability(&self, capability: &str) -> bool {
        let mut needs = self.needs.iter();
        needs.any(|need| matches!(need, Need::Capability(name, true) if name == capability))
    }
}

fn add_steps(steps: &[Step], cost: &mut Cost) {
    for step in steps {
        match &step.action {
            Action::Call(call) => {
                if let Request::Operation(request) = &call.request {
                    cost.messages += usize::from(request.operation.sends_message());
                }
            }
            Action::Given(state, Origin::New(_)) => cost.tasks.push(*state),
            Action::Given(state, Origin::Ability) => cost.abilities.push(*state),
            Action::Given(state, Origin::Existing(_)) => {
                let by_reply = *state == Given::FinishedTask && cost.has_waiting_task();
                cost.messages += usize::from(by_reply);
            }
            Action::Check(check, params) => {
                let params = params.render(&Values::default()).unwrap_or_default();
                cost.messages += (check.messages)(params);
                cost.tasks.extend(check.needs);
            }
            Action::Group(steps) => add_steps(steps, cost),
            Action::Webhook(_) | Action::Nothing => {}
        }
    }
}
