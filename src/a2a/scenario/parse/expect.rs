//! Reads what a step expects: a reply, an error, a stream or webhook deliveries. Used by `call`
//! and `step`.

use super::{
    Parsed,
    fields::{Fields, choice, filled, word},
    scope::Scope,
};
use crate::a2a::{
    model::ErrorKind,
    scenario::{
        assertion::Assertion,
        format::{self, Object},
        model::{
            AnswerPattern, ErrorExpectation, EventRule, EventRules, Expectation, StreamExpectation,
            WebhookExpectation,
        },
        problem::Problem,
        shape::Shape,
        template::Template,
        yaml::{Entry, Kind, Node},
    },
};
use crate::engine::Halt;

/// Each is a connection to the agent.
const MAX_STREAMS: usize = 64;

impl Scope<'_> {
    /// `reply` is the shape of the result, or of one event.
    pub fn expectation(&mut self, step: Fields<'_>, reply: &Shape) -> Parsed<Expectation> {
        step.at_most_one(&["expect_error", "expect_stream"])?;
        let mut expectation = Expectation {
            error: step
                .node
                .get("expect_error")
                .map(|node| self.error(node))
                .transpose()?,
            min_duration: step.millis("min_duration_ms")?,
            max_duration: step.millis("max_duration_ms")?,
            accepted: step.each("x-accept", |node| {
                self.answer(Fields::read(node, &format::ACCEPT)?, reply)
            })?,
            excused: step.each("x-excuse", |node| {
                let fields = Fields::read(node, &format::EXCUSE)?;
                fields.at_most_one(&["not_applicable", "inconclusive"])?;
                let ending = if fields.flag("not_applicable")? {
                    Halt::NotApplicable
                } else if fields.flag("inconclusive")? {
                    Halt::Inconclusive
                } else {
                    Halt::NotTestable
                };
                Ok((
                    self.answer(fields, reply)?,
                    ending(fields.need("reason")?.text()?.trim().to_owned()),
                ))
            })?,
            ..Expectation::default()
        };
        if let Some(node) = step.get("expect") {
            self.reply(node, reply, &mut expectation)?;
        }
        if expectation.error.is_some() && expectation.body.is_some() && step.get("raw").is_none() {
            return Err(step.problem("expect_error", "a call that fails has no `body` to expect"));
        }
        if let Some(node) = step.get("expect_stream") {
            // Later events can be held to what the step captures from the first.
            for capture in step.entries("capture")? {
                self.store(step.need("id")?.text()?.trim(), &capture.key, Shape::Free);
            }
            expectation.stream = Some(self.stream(node, &format::EXPECT_STREAM, reply)?);
        }
        Ok(expectation)
    }

    fn reply(&mut self, node: &Node, shape: &Shape, expectation: &mut Expectation) -> Parsed<()> {
        // The first draft and its corpus sometimes leave out the level of `body`.
        let is_loose = |key: &str| key != "status" && shape.member(key).is_some();
        let fields =
            Fields::read_with(node, &format::EXPECT, |key| is_loose(key) || key == "error")?;
        match fields.get("status") {
            // So the first public corpus says "any error".
            Some(status) if status.text() == Ok("error") => {
                expectation.error.get_or_insert_default();
            }
            Some(status) if status.text().is_ok_and(|text| !text.contains("{{")) => {
                expectation.status =
                    Some(Assertion::Equals(Template::Literal(status.count()?.into())));
            }
            status => {
                expectation.status = status
                    .map(|node| self.assertion(node, &Shape::Scalar))
                    .transpose()?
            }
        }
        expectation.headers = self.expected_headers(fields, "headers")?;
        expectation.body = fields.map("body", |node| self.assertion(node, shape))?;

        let loose: Vec<&Entry> = node
            .entries()?
            .iter()
            .filter(|entry| is_loose(&entry.key))
            .collect();
        if let Some(first) = loose.first() {
            fields.at_most_one(&["body", &first.key])?;
            self.warnings.push(Problem::new(
                &first.key_span,
                "this belongs under `body`, and is read as if it were",
            ));
            expectation.body = Some(self.all_entries(loose.into_iter(), shape)?);
        }
        if let Some(error) = node.get("error") {
            let problem = fields
                .problem("error", "`expect` has no key `error`")
                .help("write `expect_error`");
            if !matches!(
                self.assertion(error, &Shape::Free)?,
                Assertion::Exists(true)
            ) {
                return Err(problem);
            }
            self.warnings
                .push(problem.help("it is read as `expect_error: {}`"));
            expectation.error.get_or_insert_default();
        }
        Ok(())
    }

    fn expected_headers(
        &mut self,
        fields: Fields<'_>,
        key: &str,
    ) -> Parsed<Vec<(String, Assertion)>> {
        let read = |Entry { key, value, .. }: &Entry| {
            let assertion = match value.kind {
                Kind::Scalar { .. } => Assertion::Equals(self.text(value)?),
                _ => self.assertion(value, &Shape::Scalar)?,
            };
            Ok((key.to_string(), assertion))
        };
        fields.entries(key)?.iter().map(read).collect()
    }

    fn error(&mut self, node: &Node) -> Parsed<ErrorExpectation> {
        let fields = Fields::read(node, &format::EXPECT_ERROR)?;
        fields.at_most_one(&["error_type", "code"])?;
        fields.at_most_one(&["details", "data"])?;
        let kinds = fields.get("error_type").or(fields.get("code"));
        let details = fields.get("details").or(fields.get("data"));
        Ok(ErrorExpectation {
            kinds: kinds
                .map(|node| self.error_kinds(node))
                .transpose()?
                .unwrap_or_default(),
            client_error: fields.flag("x-client-error")?,
            message: fields.map("message", |node| self.assertion(node, &Shape::Scalar))?,
            details: details
                .map(|node| self.assertion(node, &Shape::Free))
                .transpose()?,
        })
    }

    fn error_kinds(&mut self, node: &Node) -> Parsed<Vec<ErrorKind>> {
        let names = match &node.kind {
            Kind::Scalar { text, .. } if text.eq_ignore_ascii_case("any") => return Ok(Vec::new()),
            Kind::Scalar { .. } => std::slice::from_ref(node),
            Kind::Map(entries) if entries.len() == 1 && &*entries[0].key == "one_of" => {
                filled(&entries[0].value)?
            }
            _ => return Err(node.wrong("an error's name, `{one_of: [names]}` or `any`")),
        };
        let known = format::error_types();
        let mut kinds = Vec::new();
        for name in names {
            kinds.extend(choice(name, "error type", &known)?);
        }
        if kinds.is_empty() {
            self.cannot_run(&node.span, "tests for an error of A2A 1.1");
        }
        Ok(kinds)
    }

    fn answer(&mut self, fields: Fields<'_>, reply: &Shape) -> Parsed<AnswerPattern> {
        fields.at_most_one(&["error_type", "body"])?;
        if ["error_type", "body", "x-client-error", "x-if"]
            .iter()
            .all(|key| fields.get(key).is_none())
        {
            let problem = fields.node.problem("this names no answer");
            return Err(problem.help("add `error_type` or `body`"));
        }
        Ok(AnswerPattern {
            errors: fields.map("error_type", |node| self.error_kinds(node))?,
            except: fields
                .map("x-except", |node| self.error_kinds(node))?
                .unwrap_or_default(),
            client_error: fields.flag("x-client-error")?,
            body: fields.map("body", |node| self.assertion(node, reply))?,
            conditions: self.conditions(fields)?,
        })
    }

    fn stream(
        &mut self,
        node: &Node,
        object: &'static Object,
        event: &Shape,
    ) -> Parsed<StreamExpectation> {
        let fields = Fields::read(node, object)?;
        fields.at_most_one(&["stays_open_ms", "disconnect_after"])?;
        let streams = fields.each("streams", |node| self.stream(node, &format::STREAM, event))?;
        if streams.len() > MAX_STREAMS {
            return Err(fields.problem(
                "streams",
                format!("more than the limit of {MAX_STREAMS} streams"),
            ));
        }
        Ok(StreamExpectation {
            events: self.event_rules(fields, event)?,
            timeout: fields.millis("timeout_ms")?,
            stays_open: fields.millis("stays_open_ms")?,
            disconnect_after: fields.map("disconnect_after", Node::count)?,
            streams,
        })
    }

    pub fn webhook(&mut self, node: &Node) -> Parsed<WebhookExpectation> {
        let fields = Fields::read(node, &format::EXPECT_WEBHOOK)?;
        if !self.used.iter().any(|(name, _)| name == "webhookUrl") {
            let problem = node.problem("no earlier step tells the agent of the webhook");
            return Err(problem.help("make a push config whose `url` is \"{{webhookUrl}}\""));
        }
        let mut events = self.event_rules(fields, &Shape::Event)?;
        events.min_count = events
            .min_count
            .or(Some(events.max_count.map_or(1, |most| most.min(1))));
        fields.at_most_one(&["x-task-ended", "timeout_ms"])?;
        let mut headers = self.expected_headers(fields, "x-headers")?;
        let token = fields.map("token", |node| self.assertion(node, &Shape::Scalar))?;
        headers.extend(token.map(|token| ("X-A2A-Notification-Token".to_owned(), token)));
        Ok(WebhookExpectation {
            task_id: fields.map("task_id", |node| self.text(node))?,
            url: fields.map("x-url", |node| self.text(node))?,
            headers,
            task_ended: fields.flag("x-task-ended")?,
            timeout: fields.millis("timeout_ms")?,
            events,
        })
    }

    fn event_rules(&mut self, fields: Fields<'_>, event: &Shape) -> Parsed<EventRules> {
        let mut positions = 0..;
        let rules = EventRules {
            min_count: fields.map("min_count", Node::count)?,
            max_count: fields.map("max_count", Node::count)?,
            monotonic: fields
                .map("ordering", |node| self.ordering(node))?
                .is_some(),
            listed: fields.each("events", |node| {
                self.event_rule(node, positions.next(), event)
            })?,
            each: fields.map("each_event", |node| self.assertion(node, event))?,
            last: fields.map("final_event", |node| self.assertion(node, event))?,
        };
        if rules.max_count.is_some() && rules.max_count < rules.min_count {
            return Err(fields.problem("max_count", "`max_count` is below `min_count`"));
        }
        Ok(rules)
    }

    fn ordering(&mut self, node: &Node) -> Parsed<()> {
        let rules = if node.list().is_ok() {
            filled(node)?
        } else {
            std::slice::from_ref(node)
        };
        for rule in rules {
            if rule.text()?.ends_with("_generation") {
                self.cannot_run(
                    &rule.span,
                    "rules on a task's generation, which need A2A 1.1",
                );
            } else {
                word(rule, "ordering", format::ORDERINGS)?;
            }
        }
        Ok(())
    }

    fn event_rule(
        &mut self,
        node: &Node,
        position: Option<usize>,
        event: &Shape,
    ) -> Parsed<EventRule> {
        let claims = node
            .entries()?
            .iter()
            .filter(|entry| !matches!(&*entry.key, "description" | "index" | "match"));
        let mode = node
            .get("match")
            .map(|node| word(node, "position", format::POSITIONS))
            .transpose()?;
        let index = match (node.get("index"), mode) {
            (Some(index), Some("any_position")) => {
                return Err(index.problem("an `index` contradicts `any_position`"));
            }
            (Some(index), _) => Some(index.count()?),
            (None, Some("any_position")) => None,
            (None, _) => position,
        };
        Ok(EventRule {
            index,
            description: node
                .get("description")
                .map(|node| node.text().map(str::to_owned))
                .transpose()?,
            assertion: self.all_entries(claims, event)?,
        })
    }
}
