//! Reads one test of a suite: its name, preconditions and steps. Used by `document`.

use std::collections::HashSet;

use super::{
    Parsed,
    fields::{Fields, filled, identifier, word},
    scope::Scope,
};
use crate::{
    a2a::{
        model::{Binding, COMMON, Dialect},
        scenario::{
            assertion::Assertion,
            format,
            model::{Action, CallStep, Need, Request, Scenario, Step},
            problem::{Problem, quoted},
            shape::Shape,
            yaml::Node,
        },
    },
    engine::Level,
};

impl Scope<'_> {
    /// None for a test of other protocol versions, which ACTS leaves out of a run.
    pub fn test(
        mut self,
        node: &Node,
        suite_tags: &[String],
        dialects: &[&'static Dialect],
    ) -> Parsed<Option<Scenario>> {
        let fields = Fields::read(node, &format::TEST)?;
        let id = identifier(fields.need("id")?, "-_.")?.to_owned();
        let first = fields.map("min_spec_version", version)?;
        let last = fields.map("max_spec_version", version)?;
        let too_old = |it: &Dialect| first.is_some() && first > major_minor(it.version);
        let too_new = |it: &Dialect| last.is_some() && last < major_minor(it.version);
        let (ours, mut dialects) = (dialects[0], dialects.to_vec());
        dialects.retain(|it| !too_old(it) && !too_new(it));
        if dialects.is_empty() {
            let key = if too_old(ours) {
                "min_spec_version"
            } else {
                "max_spec_version"
            };
            self.warnings.push(fields.problem(
                key,
                format!("{id} is not for A2A {}, and is left out", ours.version),
            ));
            return Ok(None);
        }

        let level = fields.need("level")?;
        let level: Level = word(level, "level", format::LEVELS)?
            .parse()
            .map_err(|why: String| level.problem(why))?;
        let known = fields.map("x-requirement", |node| self.requirement(node, level))?;
        let (requirement, level) = known.map_or((None, level), |(id, level)| (Some(id), level));
        // An ID with a prefix belongs to one version.
        let own = requirement.as_deref().map(Dialect::of_requirement);
        if let Some(own) = own.filter(|it| *it != COMMON) {
            dialects = vec![own];
        }
        let mut needs = self.needs(fields)?;
        // A client test that cannot be read is no reason to refuse the file's other tests.
        let client = self.client_test(fields).unwrap_or_else(|problem| {
            self.unsupported = Some(format!("it tests a client, and {}", problem.message));
            self.warnings.push(problem);
            None
        });
        if client.is_some() {
            let reason = "it tests a client, not an agent; `agent-tck client --scenarios` runs it";
            self.unsupported = Some(reason.to_owned());
        }
        let steps = self.steps(fields.need("steps")?)?;
        let claims = if self.unsupported.is_some() {
            Vec::new()
        } else {
            self.claims(fields)?
        };
        let implied = implied_capabilities(&steps, &needs);
        needs.splice(0..0, implied);

        let on_card = fields.flag("x-card")?;
        if on_card && calls(&steps).any(|call| !matches!(call.request, Request::Card)) {
            return Err(fields.problem("x-card", "a test of the card has no interface to call"));
        }
        let mut bindings = fields.map("transport", transports)?.unwrap_or_default();
        if bindings.is_empty() {
            let has_raw = calls(&steps).any(|call| matches!(call.request, Request::Raw(_)));
            bindings.extend(
                Binding::ALL
                    .into_iter()
                    .filter(|binding| !has_raw || *binding != Binding::Grpc),
            );
            if has_raw {
                let problem =
                    fields.problem("id", "a test with raw steps should name its `transport`");
                self.warnings
                    .push(problem.help("it runs on both HTTP bindings"));
            }
        }
        Ok(Some(Scenario {
            id,
            name: fields.need("name")?.text()?.trim().to_owned(),
            level,
            requirement,
            spec_ref: fields.text("spec_ref")?,
            tags: [suite_tags, &fields.texts("tags")?].concat(),
            bindings,
            dialects,
            on_card,
            unsupported: self.unsupported,
            client,
            needs,
            variables: self.used,
            steps,
            claims,
        }))
    }

    /// Its ID and its level. A file may state the level that it had in an earlier release.
    fn requirement(&self, node: &Node, level: Level) -> Parsed<(String, Level)> {
        let id = node.text()?.trim();
        let all = &Dialect::of_requirement(&id.to_ascii_uppercase())
            .ledger()
            .requirements;
        let Some(known) = all.iter().find(|each| each.id.eq_ignore_ascii_case(id)) else {
            let ids: Vec<&str> = all.iter().map(|each| each.id.as_str()).collect();
            return Err(Problem::unknown(&node.span, "requirement", id, &ids));
        };
        let mut former = known.formerly.iter();
        if known.level != level && !former.any(|was| was.id.is_none() && was.level == level) {
            let problem = node.problem(format!(
                "{} is a {}, but the test is a {level}",
                known.id, known.level
            ));
            return Err(problem.help(format!("write `level: {}`", known.level.slug())));
        }
        Ok((known.id.clone(), known.level))
    }

    pub fn steps(&mut self, node: &Node) -> Parsed<Vec<Step>> {
        let nodes = filled(node)?;
        let mut steps = Vec::new();
        let mut ids = HashSet::new();
        for node in nodes {
            // What follows may lean on a step that the kit cannot read.
            if self.unsupported.is_some() {
                return Ok(Vec::new());
            }
            let step = self.step(node)?;
            if !ids.insert(step.id.clone()) {
                return Err(node.get("id").unwrap_or(node).problem(format!(
                    "an earlier step is also named {}",
                    quoted(&step.id)
                )));
            }
            steps.push(step);
        }
        for (node, step) in nodes.iter().zip(&mut steps) {
            self.close_background(node, step)?;
        }
        Ok(steps)
    }

    fn needs(&mut self, test: Fields<'_>) -> Parsed<Vec<Need>> {
        let mut needs = test
            .map("preconditions", |node| self.preconditions(node))?
            .unwrap_or_default();
        test.each("runner_requirements", |node| {
            match word(node, "runner requirement", format::RUNNER_REQUIREMENTS)? {
                "live_stream" => self.cannot_run(&node.span, "live streams, which need A2A 1.1"),
                "x-two-callers" => needs.push(Need::TwoCallers),
                "auth_credentials" => needs.push(Need::Credentials),
                _ => {}
            }
            Ok(())
        })?;
        needs.extend(
            test.texts("requires_behaviors")?
                .into_iter()
                .map(Need::Behavior),
        );
        Ok(needs)
    }

    fn preconditions(&mut self, node: &Node) -> Parsed<Vec<Need>> {
        let fields = Fields::read(node, &format::PRECONDITIONS)?;
        let mut needs = fields.each("skills", |node| {
            Ok(Need::Skill(
                Fields::read(node, &format::SKILL)?
                    .need("id")?
                    .text()?
                    .to_owned(),
            ))
        })?;
        for entry in fields.entries("capabilities")? {
            // The first public corpus has this here, though no card does.
            if &*entry.key == "authentication" {
                needs.push(Need::Authentication(entry.value.flag()?));
                continue;
            }
            let (member, shape) = self.member(
                &entry.key,
                &entry.key_span,
                &Shape::named("AgentCapabilities"),
                &[],
            )?;
            needs.push(match (entry.value.flag(), &shape, entry.value.scalar()) {
                (Ok(declared), ..) => Need::Capability(member.name, declared),
                (Err(problem), Shape::Scalar, Some(_)) => return Err(problem),
                _ => Need::Capabilities(Assertion::Member(
                    member,
                    Box::new(self.assertion(&entry.value, &shape)?),
                )),
            });
        }
        needs.extend(
            fields
                .map("transport", transports)?
                .into_iter()
                .flatten()
                .map(Need::Binding),
        );
        needs.extend(fields.texts("extensions")?.into_iter().map(Need::Extension));
        needs.extend(
            fields
                .map("authentication", Node::flag)?
                .map(Need::Authentication),
        );
        needs.extend(
            fields
                .texts("protocol_versions")?
                .into_iter()
                .map(Need::ProtocolVersion),
        );
        Ok(needs)
    }
}

fn calls(steps: &[Step]) -> impl Iterator<Item = &CallStep> {
    steps.iter().filter_map(|step| match &step.action {
        Action::Call(call) => Some(&**call),
        _ => None,
    })
}

/// An agent owes no optional operation that its card does not declare, whether or not the test's
/// author thought to say so.
fn implied_capabilities(steps: &[Step], stated: &[Need]) -> Vec<Need> {
    let needed = calls(steps).filter_map(|call| match &call.request {
        Request::Operation(request) if call.expectation.error.is_none() => {
            request.operation.capability()
        }
        _ => None,
    });
    needed
        .filter(|name| {
            !stated
                .iter()
                .any(|need| matches!(need, Need::Capability(other, _) if other == name))
        })
        .map(|name| Need::Capability(name.to_owned(), true))
        .collect()
}

fn transports(node: &Node) -> Parsed<Vec<Binding>> {
    let read = |node: &Node| {
        let name = node.text()?;
        Binding::from_name(name)
            .ok_or_else(|| Problem::unknown(&node.span, "transport", name, format::TRANSPORTS))
    };
    let named = filled(node)?.iter().map(read).collect::<Parsed<Vec<_>>>()?;
    Ok(Binding::ALL
        .into_iter()
        .filter(|binding| named.contains(binding))
        .collect())
}

pub fn version(node: &Node) -> Parsed<(u32, u32)> {
    major_minor(node.text()?).ok_or_else(|| node.wrong("a version such as 1.0"))
}

fn major_minor(text: &str) -> Option<(u32, u32)> {
    let mut parts = text.trim().split('.');
    Some((
        parts.next()?.parse().ok()?,
        parts.next().unwrap_or("0").parse().ok()?,
    ))
}
