//! Reads a test whose steps are all `client_response`. Used by `test`.

use serde_json::Value;

use super::{
    Parsed,
    fields::{Fields, choice, filled, identifier},
    scope::Scope,
};
use crate::a2a::{
    model::COMMON,
    scenario::{
        client::{ClientStep, ClientTest},
        format,
        model::Variable,
        shape::Shape,
        template::Values,
        yaml::Node,
    },
};

impl Scope<'_> {
    /// None if some step is for an agent.
    pub fn client_test(&mut self, test: Fields<'_>) -> Parsed<Option<ClientTest>> {
        let nodes = test.get("steps").and_then(|it| it.list().ok());
        let nodes = nodes.unwrap_or_default();
        if nodes.is_empty() || nodes.iter().any(|it| it.get("client_response").is_none()) {
            return Ok(None);
        }
        let steps = nodes.iter().map(|node| self.client_step(node));
        Ok(Some(ClientTest {
            steps: steps.collect::<Parsed<_>>()?,
            claims: self.claims(test)?,
            variables: self.known_values(),
        }))
    }

    fn client_step(&mut self, node: &Node) -> Parsed<ClientStep> {
        let fields = Fields::read(node, &format::CLIENT_STEP)?;
        let response = fields.need("client_response")?;
        let lacks = |keys| response.problem(format!("`client_response` needs {keys}"));
        let operation = response
            .get("operation")
            .ok_or_else(|| lacks("`operation`"))?;
        let operation = choice(operation, "operation", format::OPERATIONS)?;
        let payloads = match (response.get("wire_payload"), response.get("wire_stream")) {
            (Some(payload), None) => std::slice::from_ref(payload),
            (None, Some(events)) => filled(events)?,
            _ => return Err(lacks("one of `wire_payload` and `wire_stream`")),
        };
        let payloads = payloads.iter().map(|node| self.payload(node));
        let payloads = payloads.collect::<Parsed<_>>()?;

        let expected = fields.get("expect_parsed");
        let shape = match operation {
            _ if expected.is_some_and(|it| it.get("error").is_some()) => Shape::Free,
            Some(operation) if operation.streams() => Shape::List(Box::new(Shape::Event)),
            Some(operation) => Shape::of_message(COMMON.rpc(operation).output()),
            None => Shape::named("AgentCard"),
        };
        let id = identifier(fields.need("id")?, "-_")?.to_owned();
        let expected = expected.map(|it| self.assertion(it, &shape)).transpose()?;
        self.store(&id, "response", shape);
        Ok(ClientStep {
            operation,
            payloads,
            id,
            expected,
            claims: self.claims(fields)?,
        })
    }

    fn payload(&mut self, node: &Node) -> Parsed<Value> {
        let (template, mut values) = (self.template(node)?, Values::default());
        for (name, value) in self.known_values() {
            values.set(name, Ok(value));
        }
        let rendered = template.render(&values);
        rendered.map_err(|_| node.problem("a payload can use only the file's own variables"))
    }

    /// Of the variables in use, those that need no agent.
    fn known_values(&self) -> Vec<(String, Value)> {
        let (mut values, mut known) = (Values::default(), Vec::new());
        for (name, variable) in &self.used {
            if let Variable::Defined(template) = variable
                && let Ok(value) = template.render(&values)
            {
                values.set(name.clone(), Ok(value.clone()));
                known.push((name.clone(), value));
            }
        }
        known
    }
}
