//! Reads one step of a test, with the steps nested in it. Used by `test` and `call`.

use serde_json::{Map, Value};

use super::{
    Parsed,
    call::{reply_shape, response_shape},
    fields::{Fields, identifier, word},
    scope::Scope,
};
use crate::a2a::{
    checks,
    fixtures::Given,
    scenario::{
        format::{self, Object},
        model::{Action, Origin, Otherwise, Step},
        problem::{Problem, nearest, quoted},
        retired,
        shape::Shape,
        template::{Template, Values},
        yaml::{Entry, Kind, Node},
    },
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
                let state = named(decider, "state", &Given::names(), Given::from_name)?;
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

    pub fn params(&mut self, fields: Fields<'_>, request: &Shape) -> Parsed<Template> {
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

pub fn named<T>(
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
