//! Reads the call that a step makes: an operation, a raw request, or more of an open stream.
//! Used by `step`.

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{
    Parsed,
    fields::{Fields, choice, word},
    scope::Scope,
    step::named,
};
use crate::a2a::{
    model::{COMMON, Operation},
    scenario::{
        format,
        model::{CallStep, OperationRequest, RawBody, RawRequest, Request},
        problem::{Problem, quoted},
        shape::Shape,
        template::Template,
        yaml::{Entry, Node},
    },
    session::Intent,
};

impl Scope<'_> {
    pub fn call(&mut self, id: &str, fields: Fields<'_>) -> Parsed<CallStep> {
        let mut headers = Vec::new();
        let request = match fields.node.get("raw") {
            Some(node) => {
                let raw = Fields::read(node, &format::RAW)?;
                headers = self.headers(raw, "headers")?;
                Request::Raw(self.raw(raw, fields.flag("x-service-headers")?)?)
            }
            None if fields.node.get("x-resume").is_some() => {
                Request::Resume(self.open_stream(fields.need("x-resume")?)?)
            }
            None if fields.node.get("x-close").is_some() => {
                Request::Close(self.open_stream(fields.need("x-close")?)?)
            }
            None => match choice(fields.need("operation")?, "operation", format::OPERATIONS)? {
                Some(operation) => Request::Operation(self.operation(operation, fields)?),
                None => self.card(fields)?,
            },
        };
        headers.extend(self.headers(fields, "x-headers")?);
        let reply = reply_shape(&request);
        if !fields.flag("background")? {
            self.store_outcome(id, &request);
        }
        let call = CallStep {
            request,
            leaves_open: fields.flag("x-open")?,
            needs_task: fields.flag("x-needs-task")?,
            headers,
            identity: fields
                .map("x-identity", |node| {
                    choice(node, "identity", format::IDENTITIES)
                })?
                .unwrap_or_default(),
            repeat: fields.map("repeat", |node| self.repeat(node, &reply))?,
            expectation: self.expectation(fields, &reply)?,
            background: fields.flag("background")?,
            setup: fields.flag("x-setup")?,
        };
        refuse_contradictions(&call, fields)?;
        if call.leaves_open {
            self.open_streams.push(id.to_owned());
        }
        Ok(call)
    }

    fn open_stream(&mut self, id: &Node) -> Parsed<String> {
        let name = id.text()?.trim();
        let open = self.open_streams.iter().find(|open| *open == name).cloned();
        open.ok_or_else(|| Problem::unknown(&id.span, "open stream", name, &self.open_streams))
    }

    /// Declares what every call tells of itself. Its own `x-accept` and `x-excuse` can use it.
    fn store_outcome(&mut self, id: &str, request: &Request) {
        let reply = reply_shape(request);
        let whole = if matches!(reply, Shape::Event) {
            Shape::List(Box::new(reply))
        } else {
            reply
        };
        self.store(id, "response", whole);
        for name in ["request", "error"] {
            self.store(id, name, Shape::Free);
        }
        for name in ["state", "taskId", "contextId", "closed"] {
            self.store(id, name, Shape::Scalar);
        }
    }

    /// The first public corpus asks for the extended card by a parameter.
    fn card(&mut self, fields: Fields<'_>) -> Parsed<Request> {
        match fields.entries("params")? {
            [] => Ok(Request::Card),
            [only] if &*only.key == "extended" && !only.value.flag()? => Ok(Request::Card),
            [only] if &*only.key == "extended" => Ok(Request::Operation(OperationRequest {
                params: Template::Map(Vec::new()),
                ..self.operation(Operation::GetExtendedAgentCard, fields)?
            })),
            _ => Err(fields.problem("params", "get_agent_card takes no parameters")),
        }
    }

    fn operation(&mut self, operation: Operation, fields: Fields<'_>) -> Parsed<OperationRequest> {
        let intent = fields.map("x-ask", |node| {
            named(node, "intent", Intent::NAMES, Intent::from_name)
        })?;
        if intent.is_some() && !operation.sends_message() {
            return Err(fields.problem("x-ask", "`x-ask` needs an operation that sends a message"));
        }
        let extensions = fields.each("x-extensions", |node| self.text(node))?;
        Ok(OperationRequest {
            operation,
            params: self.params(fields, &Shape::of_message(COMMON.rpc(operation).input()))?,
            intent,
            version: fields.map("a2a_version", |node| self.text(node))?,
            extensions: fields.get("x-extensions").map(|_| extensions),
        })
    }

    fn raw(&mut self, raw: Fields<'_>, service_headers: bool) -> Parsed<RawRequest> {
        raw.at_most_one(&["body", "body_raw", "x-body-base64"])?;
        let body = match (
            raw.get("body"),
            raw.get("body_raw"),
            raw.get("x-body-base64"),
        ) {
            (Some(json), ..) => RawBody::Json(self.template(json)?),
            (_, Some(text), _) => RawBody::Text(self.text(text)?),
            (.., Some(bytes)) => RawBody::Bytes(
                BASE64_STANDARD
                    .decode(bytes.text()?.trim())
                    .map_err(|_| bytes.wrong("base64"))?,
            ),
            _ => RawBody::Bytes(Vec::new()),
        };
        Ok(RawRequest {
            method: word(raw.need("method")?, "method", format::METHODS)?,
            path: self.text(raw.need("path")?)?,
            body,
            service_headers,
        })
    }

    fn headers(&mut self, fields: Fields<'_>, key: &str) -> Parsed<Vec<(String, Template)>> {
        let read = |entry: &Entry| {
            if http::HeaderName::from_bytes(entry.key.as_bytes()).is_err() {
                return Err(Problem::new(
                    &entry.key_span,
                    format!("{} cannot be a header's name", quoted(&entry.key)),
                ));
            }
            Ok((entry.key.to_string(), self.text(&entry.value)?))
        };
        fields.entries(key)?.iter().map(read).collect()
    }
}

impl CallStep {
    pub fn streams(&self) -> bool {
        match &self.request {
            Request::Card => false,
            Request::Resume(_) | Request::Close(_) => true,
            Request::Operation(request) => request.operation.streams(),
            Request::Raw(_) => self.expectation.stream.is_some(),
        }
    }
}

pub fn reply_shape(request: &Request) -> Shape {
    match request {
        Request::Card => Shape::named("AgentCard"),
        Request::Operation(request) => Shape::of_message(COMMON.rpc(request.operation).output()),
        Request::Raw(_) => Shape::Free,
        Request::Resume(_) | Request::Close(_) => Shape::Event,
    }
}

pub fn response_shape(call: &CallStep) -> Shape {
    let reply = reply_shape(&call.request);
    if call.streams() {
        Shape::List(Box::new(reply))
    } else {
        reply
    }
}

fn refuse_contradictions(call: &CallStep, fields: Fields<'_>) -> Parsed<()> {
    let refuse = |key: &str, why: &str| match fields.get(key) {
        Some(_) => Err(fields.problem(key, format!("`{key}` {why}"))),
        None => Ok(()),
    };
    let several = call
        .expectation
        .stream
        .as_ref()
        .is_some_and(|stream| stream.streams.len() > 1);
    if matches!(call.request, Request::Card) {
        for key in [
            "a2a_version",
            "background",
            "repeat",
            "x-ask",
            "x-extensions",
            "x-headers",
            "x-identity",
        ] {
            refuse(
                key,
                "has no effect on get_agent_card, which gives the card as it was discovered",
            )?;
        }
    }
    if !call.streams() {
        refuse("expect_stream", "needs an operation that streams")?;
        refuse("x-open", "needs an operation that streams")?;
    }
    if call.leaves_open {
        for key in [
            "background",
            "repeat",
            "expect_stream",
            "expect_error",
            "assertions",
        ] {
            refuse(
                key,
                "cannot stand beside `x-open`, which judges only `expect.body`",
            )?;
        }
    }
    if !matches!(&call.request, Request::Operation(request) if request.operation.sends_message()) {
        refuse("x-needs-task", "needs an operation that sends a message")?;
    }
    if call.background {
        refuse("repeat", "cannot be used in the background")?;
    }
    if call.background && !call.streams() {
        refuse(
            "capture",
            "in the background works only on a stream, whose first event is at hand",
        )?;
    }
    if several {
        refuse("capture", "cannot tell which of several streams to read")?;
        refuse("repeat", "cannot tell which of several streams to read")?;
    }
    Ok(())
}
