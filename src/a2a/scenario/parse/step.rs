//! Reads one step of a test, with the steps nested in it.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Map, Value};

use super::{
    Parsed,
    fields::{Fields, choice, identifier, word},
    scope::Scope,
};
use crate::a2a::{
    checks,
    fixtures::Given,
    model::{COMMON, Operation},
    scenario::{
        format::{self, Object},
        model::{
            Action, CallStep, OperationRequest, Origin, Otherwise, RawBody, RawRequest, Request,
            Step,
        },
        problem::{Problem, nearest, quoted},
        retired,
        shape::Shape,
        template::{Template, Values},
        yaml::{Entry, Kind, Node},
    },
    session::Intent,
};
use crate::engine::Halt;

impl Scope<'_> {
    pub fn step(&mut self, node: &Node) -> Parsed<Step> {
        let (kind, object) = kind_of(node)?;
        let fields = Fields::read_with(node, object, |_| kind == "live")?;
        let decider = fields.need(kind)?;
        let mut step = Step {
            id: identifier(fields.need("id")?, "-_")?.to_owned(),
            description: fields.text("description")?,
            delay: fields.millis("delay_ms")?.unwrap_or_default(),
            action: Action::Nothing,
            captures: Vec::new(),
            claims: Vec::new(),
            conditions: self.conditions(fields)?,
            control: Vec::new(),
            otherwise: None,
        };
        match kind {
            "operation" | "raw" | "x-resume" | "x-close" => {
                let call = self.call(&step.id, fields)?;
                self.results(
                    fields,
                    &mut step,
                    &reply_shape(&call.request),
                    response_shape(&call),
                )?;
                step.action = Action::Call(Box::new(call));
            }
            "x-given" => {
                let state = named(decider, "state", Given::NAMES, Given::from_name)?;
                step.action = Action::Given(state, self.origin(state, fields)?);
                let task = Shape::named("Task");
                for name in ["id", "contextId"] {
                    step.captures
                        .push((name.to_owned(), self.path(name, &node.span, &task)?.0));
                    self.store(&step.id, name, Shape::Scalar);
                }
                self.results(fields, &mut step, &task, task.clone())?;
            }
            "x-check" => step.action = self.check(decider, fields)?,
            "assertion" => step.claims = self.claim(decider)?,
            "expect_webhook" => step.action = Action::Webhook(Box::new(self.webhook(decider)?)),
            _ => {
                let what = if kind == "live" {
                    "live steps, which need A2A 1.1"
                } else {
                    "client steps among steps for an agent"
                };
                self.cannot_run(&fields.problem(kind, "").span, what);
            }
        }
        if fields.flag("background")? {
            fields.at_most_one(&["background", "x-control", "x-otherwise"])?;
        }
        step.control = fields
            .map("x-control", |node| self.nested_steps(node))?
            .unwrap_or_default();
        step.otherwise = fields.map("x-otherwise", |node| self.otherwise(node))?;
        Ok(step)
    }

    fn otherwise(&mut self, node: &Node) -> Parsed<Otherwise> {
        Fields::read(node, &format::OTHERWISE)?;
        let [Entry { key, value, .. }] = node.entries()? else {
            return Err(node.wrong(
                "one of `not_testable`, `not_applicable`, `inconclusive`, `pass` and `instead`",
            ));
        };
        let reason = || value.text().map(|text| text.trim().to_owned());
        Ok(match &**key {
            "not_testable" => Otherwise::End(Halt::NotTestable(reason()?)),
            "not_applicable" => Otherwise::End(Halt::NotApplicable(reason()?)),
            "inconclusive" => Otherwise::End(Halt::Inconclusive(reason()?)),
            "pass" => Otherwise::Instead(Vec::new()),
            _ => Otherwise::Instead(self.nested_steps(value)?),
        })
    }

    fn origin(&mut self, state: Given, fields: Fields<'_>) -> Parsed<Origin> {
        fields.at_most_one(&["params", "x-from", "x-ability"])?;
        match fields.get("x-from") {
            Some(task)
                if matches!(
                    state,
                    Given::Task | Given::LiveTask | Given::FinishedTask | Given::CanceledTask
                ) =>
            {
                self.text(task).map(Origin::Existing)
            }
            Some(_) => Err(fields.problem(
                "x-from",
                "`x-from` leads only to `task`, `live-task`, `finished-task` or `canceled-task`",
            )),
            None if fields.flag("x-ability")? => Ok(Origin::Ability),
            None => self
                .params(fields, &Shape::named("SendMessageRequest"))
                .map(Origin::New),
        }
    }

    fn check(&mut self, name: &Node, fields: Fields<'_>) -> Parsed<Action> {
        let known = word(name, "check", &format::check_names())?;
        let written = fields.get("params");
        let Some(check) = checks::ALL.iter().find(|check| check.name == known) else {
            let steps = retired::steps(known, written, &name.span)?;
            return self.nested_steps(&steps).map(Action::Group);
        };
        let mut params = self.params(fields, &Shape::Free)?;
        let Template::Map(entries) = &mut params else {
            return Ok(Action::Check(check, params));
        };
        // An argument with a `{{…}}` in it is null here, and its type is checked when it runs.
        let is_known = |value: &Template| value.render(&Values::default()).ok();
        let mut strays = Vec::new();
        loop {
            let arguments: Map<_, _> = entries
                .iter()
                .map(|(key, value)| (key.clone(), is_known(value).unwrap_or_default()))
                .collect();
            let error = (check.validate)(Value::Object(arguments)).map_err(|it| it.to_string());
            let Some(error) = error
                .err()
                .filter(|it| !it.starts_with("invalid type: null"))
            else {
                // Files of version 1 may have params that a check ignores.
                self.warnings.extend(strays);
                return Ok(Action::Check(check, params));
            };
            strays.push(
                written
                    .unwrap_or(name)
                    .problem(format!("wrong params for {known}: {error}")),
            );
            let is_stray = |key| error.starts_with(&format!("unknown field `{key}`"));
            match entries.iter().position(|(key, _)| is_stray(key)) {
                Some(stray) => drop(entries.remove(stray)),
                None => return Err(strays.swap_remove(0)),
            }
        }
    }

    /// Reads `capture` and `assertions`. Captures start from `first`, and `{{id.response}}` is `whole`.
    fn results(
        &mut self,
        fields: Fields<'_>,
        step: &mut Step,
        first: &Shape,
        whole: Shape,
    ) -> Parsed<()> {
        for Entry {
            key,
            key_span,
            value,
        } in fields.entries("capture")?
        {
            if &**key == "response" || key.contains(['.', '[', '{', '}']) {
                return Err(Problem::new(
                    key_span,
                    format!("{} cannot be the name of a capture", quoted(key)),
                ));
            }
            let (path, shape) = self.single_path(value.text()?, &value.span, first)?;
            self.store(&step.id, key, shape);
            step.captures.push((key.to_string(), path));
        }
        if !fields.flag("background")? {
            self.store(&step.id, "response", whole);
            step.claims = self.claims(fields)?;
        }
        Ok(())
    }

    /// A background step's reply, and the assertions on it, come after the last step.
    pub fn close_background(&mut self, node: &Node, step: &mut Step) -> Parsed<()> {
        if let Action::Call(call) = &step.action
            && call.background
        {
            self.store(&step.id, "response", response_shape(call));
            step.claims = self.claims(Fields::read(node, kind_of(node)?.1)?)?;
        }
        Ok(())
    }

    fn call(&mut self, id: &str, fields: Fields<'_>) -> Parsed<CallStep> {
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

    fn params(&mut self, fields: Fields<'_>, request: &Shape) -> Parsed<Template> {
        let Some(node) = fields.get("params") else {
            return Ok(Template::Map(Vec::new()));
        };
        self.warn_of_slips(node, request);
        match self.template(node)? {
            params @ (Template::Map(_) | Template::Whole(_)) => Ok(params),
            _ => Err(node.wrong("a map of keys and values")),
        }
    }

    /// A request may be wrong on purpose, so a misspelt field in it is only a warning.
    fn warn_of_slips(&mut self, node: &Node, shape: &Shape) {
        match (&node.kind, shape) {
            (Kind::List(items), Shape::List(item)) => {
                items.iter().for_each(|each| self.warn_of_slips(each, item))
            }
            (Kind::Map(entries), Shape::Message(_)) => {
                for Entry {
                    key,
                    key_span,
                    value,
                } in entries.iter()
                {
                    if let Some((_, inner)) = shape.member(key) {
                        self.warn_of_slips(value, &inner);
                    } else if let Some(near) =
                        nearest(key, shape.member_names().iter().map(String::as_str))
                    {
                        let problem = Problem::new(
                            key_span,
                            format!("{} has no field {}", shape.title(), quoted(key)),
                        );
                        self.warnings.push(
                            problem.help(format!("it is sent as written; did you mean `{near}`?")),
                        );
                    }
                }
            }
            _ => {}
        }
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

fn reply_shape(request: &Request) -> Shape {
    match request {
        Request::Card => Shape::named("AgentCard"),
        Request::Operation(request) => Shape::of_message(COMMON.rpc(request.operation).output()),
        Request::Raw(_) => Shape::Free,
        Request::Resume(_) | Request::Close(_) => Shape::Event,
    }
}

fn response_shape(call: &CallStep) -> Shape {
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

fn named<T>(
    node: &Node,
    what: &str,
    names: &[&'static str],
    from_name: fn(&str) -> Option<T>,
) -> Parsed<T> {
    from_name(word(node, what, names)?).ok_or_else(|| node.wrong(what))
}

/// The key that decides a step's kind, and the keys that go with it.
fn kind_of(node: &Node) -> Parsed<(&'static str, &'static Object)> {
    let entries = node.entries()?;
    let kinds = format::STEPS
        .iter()
        .filter_map(|object| Some((object.keys().next()?.name, *object)));
    if let Some(kind) = kinds.clone().find(|(key, _)| node.get(key).is_some()) {
        return Ok(kind);
    }
    let keys: Vec<&str> = kinds.map(|(key, _)| key).collect();
    let slip = entries
        .iter()
        .find(|entry| nearest(&entry.key, keys.iter().copied()).is_some());
    Err(match slip {
        Some(entry) => Problem::unknown(&entry.key_span, "key", &entry.key, &keys),
        None => node
            .problem("this step does nothing")
            .help(format!("give it one of `{}`", keys.join("`, `"))),
    })
}
