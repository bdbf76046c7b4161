//! A test whose steps are all `client_response`. `a2a::client` serves its payloads to a client, and
//! brings what the client made of them here.

use serde_json::Value;

use super::{assertion::Assertion, model::Claim, path::Place, template::Values};
use crate::{a2a::model::Operation, engine::Halt};

#[derive(Clone, Debug)]
pub struct ClientTest {
    pub steps: Vec<ClientStep>,
    /// The variables that it uses, with their values.
    pub(super) variables: Vec<(String, Value)>,
    pub(super) claims: Vec<Claim>,
}

#[derive(Clone, Debug)]
pub struct ClientStep {
    /// None for the public card.
    pub operation: Option<Operation>,
    /// One, or each event of a stream. Each is a JSON-RPC response or a bare message.
    pub payloads: Vec<Value>,
    pub(super) id: String,
    pub(super) expected: Option<Assertion>,
    pub(super) claims: Vec<Claim>,
}

impl ClientTest {
    /// Takes what the client parsed in each step. An error comes with the place of its step.
    pub fn check(&self, parsed: &[Value]) -> Result<(), (usize, Halt)> {
        let mut values = Values::default();
        for (name, value) in &self.variables {
            values.set(name.clone(), Ok(value.clone()));
        }
        let hold = |claims: &[Claim], values: &Values| {
            claims.iter().try_for_each(|claim| {
                claim.check(Place::new("", Some(values.get(&claim.source)?)), values)
            })
        };
        for (index, (step, parsed)) in self.steps.iter().zip(parsed).enumerate() {
            values.set(format!("{}.response", step.id), Ok(parsed.clone()));
            let place = Place::new("", Some(parsed));
            let expected = step
                .expected
                .iter()
                .try_for_each(|it| it.check(&place, &values));
            let checked = expected.and_then(|()| hold(&step.claims, &values));
            checked.map_err(|halt| (index, halt))?;
        }
        hold(&self.claims, &values).map_err(|halt| (parsed.len().saturating_sub(1), halt))
    }
}
