//! Reads the entries of `assertions`, and `repeat`, which both look into a reply by a path.
//! Used by `test`, `step`, `call`, `expect` and `client`.

use std::time::Duration;

use super::{
    Parsed,
    fields::{Fields, choice},
    scope::Scope,
};
use crate::a2a::scenario::{
    assertion::Assertion,
    format::{BACKOFFS, CLAIM, COLLECTION, PATIENCES, REPEAT},
    model::{Backoff, Claim, Quantifier, Repeat},
    path::Path,
    problem::{Problem, Span},
    shape::Shape,
    template::{Reference, Template},
    yaml::{self, Entry, Node},
};

// The defaults are those of ACTS.
const DEFAULT_ATTEMPTS: usize = 10;
const DEFAULT_DELAY: Duration = Duration::from_secs(1);
const MAX_ATTEMPTS: u32 = 1000;

impl Scope<'_> {
    pub fn claims(&mut self, owner: Fields<'_>) -> Parsed<Vec<Claim>> {
        let claims = owner.each("assertions", |node| self.claim(node))?;
        Ok(claims.into_iter().flatten().collect())
    }

    /// The entries of `x-if`.
    pub fn conditions(&mut self, owner: Fields<'_>) -> Parsed<Vec<Claim>> {
        let read = |entry: &Entry| {
            let (source, path, shape) = self.source(&entry.key, &entry.key_span)?;
            Ok(Claim {
                description: None,
                source,
                path,
                quantifier: None,
                filter: None,
                assertion: self.assertion(&entry.value, &shape)?,
            })
        };
        owner.entries("x-if")?.iter().map(read).collect()
    }

    /// The name of a stored value, a path into it, and the shape of what is there.
    fn source(&mut self, text: &str, span: &Span) -> Parsed<(String, Path, Shape)> {
        match self.reference(text.trim(), span)? {
            (Reference::Stored { name, path }, shape) => Ok((name, path, shape)),
            _ => Err(Problem::new(
                span,
                "expected a step's reply or capture, such as \"{{step.response}}\"",
            )),
        }
    }

    /// One claim for each of `match`, `any`, `all` and `none` that the entry has.
    pub fn claim(&mut self, node: &Node) -> Parsed<Vec<Claim>> {
        let fields = Fields::read(node, &CLAIM)?;
        let source = fields.need("source")?;
        let written = source.text()?.trim();
        let bare = written
            .strip_prefix("{{")
            .and_then(|rest| rest.strip_suffix("}}"));
        let (name, mut path, mut shape) = self.source(bare.unwrap_or(written), &source.span)?;
        if let Some(node) = fields.get("path") {
            let (more, inner) = self.single_path(node.text()?, &node.span, &shape)?;
            path.0.extend(more.0);
            shape = inner;
        }

        let description = fields.text("description")?;
        let claim = |path, quantifier, filter, assertion| Claim {
            description: description.clone(),
            source: name.clone(),
            path,
            quantifier,
            filter,
            assertion,
        };
        let mut claims = Vec::new();
        if let Some(node) = node.get("match") {
            claims.push(claim(
                path.clone(),
                None,
                None,
                self.assertion(node, &shape)?,
            ));
        }
        for (key, quantifier) in [
            ("any", Quantifier::Any),
            ("all", Quantifier::All),
            ("none", Quantifier::None),
        ] {
            let Some(node) = fields.get(key) else {
                continue;
            };
            let collection = Fields::read(node, &COLLECTION)?;
            let written = collection.need("path")?;
            let (more, item) = self.path(written.text()?, &written.span, &shape)?;
            let assertion = self.assertion(collection.need("match")?, &item)?;
            claims.push(claim(
                Path([path.0.clone(), more.0].concat()),
                Some(quantifier),
                collection.map("x-where", |node| self.assertion(node, &item))?,
                assertion,
            ));
        }
        if claims.is_empty() {
            return Err(node
                .problem("this asserts nothing")
                .help("add `match`, `any`, `all` or `none`"));
        }
        Ok(claims)
    }

    pub fn repeat(&mut self, node: &Node, reply: &Shape) -> Parsed<Repeat> {
        let fields = Fields::read(node, &REPEAT)?;
        for key in ["max_attempts", "delay_ms", "backoff"] {
            fields.at_most_one(&["x-within", key])?;
        }
        let (path, until) = self.condition(fields.need("until")?, reply)?;
        let attempts = fields
            .map("max_attempts", Node::count)?
            .unwrap_or(DEFAULT_ATTEMPTS);
        let attempts = u32::try_from(attempts)
            .ok()
            .filter(|count| (1..=MAX_ATTEMPTS).contains(count));
        Ok(Repeat {
            path,
            until,
            attempts: attempts.ok_or_else(|| {
                fields.problem(
                    "max_attempts",
                    format!("this must be from 1 to {MAX_ATTEMPTS}"),
                )
            })?,
            delay: fields.millis("delay_ms")?.unwrap_or(DEFAULT_DELAY),
            backoff: fields
                .map("backoff", |node| choice(node, "backoff", BACKOFFS))?
                .unwrap_or(Backoff::None),
            within: fields.map("x-within", |node| choice(node, "wait", PATIENCES))?,
        })
    }

    fn condition(&mut self, node: &Node, reply: &Shape) -> Parsed<(Path, Assertion)> {
        let text = node.text()?.trim();
        let malformed = || node.wrong("`path == value`, `path != value` or `path in [a, b]`");
        let found = ["==", "!=", " in "]
            .into_iter()
            .filter_map(|sign| Some((text.find(sign)?, sign)))
            .min();
        let (at, sign) = found.ok_or_else(malformed)?;
        let (path, shape) = self.single_path(&text[..at], &node.span, reply)?;
        let operand = text[at + sign.len()..].trim();

        let mut equals = |written: &str| {
            let written = written.trim();
            let unquoted = ['"', '\'']
                .into_iter()
                .find_map(|quote| written.strip_prefix(quote)?.strip_suffix(quote));
            let value = match unquoted {
                Some(text) => self.interpolate(text, &node.span)?,
                None if written.is_empty() => return Err(malformed()),
                None if written.contains("{{") => self.interpolate(written, &node.span)?,
                None => Template::Literal(yaml::plain_value(written)),
            };
            self.equals(value, &node.span, &shape)
        };
        let assertion = match sign {
            "==" => equals(operand)?,
            "!=" => Assertion::Not(Box::new(equals(operand)?)),
            _ => {
                let list = operand
                    .strip_prefix('[')
                    .and_then(|rest| rest.strip_suffix(']'));
                let items = split_outside_quotes(list.ok_or_else(malformed)?);
                Assertion::AnyOf(items.map(equals).collect::<Parsed<_>>()?)
            }
        };
        Ok((path, assertion))
    }
}

fn split_outside_quotes(list: &str) -> impl Iterator<Item = &str> {
    let mut open = None;
    list.split(move |letter| {
        match open {
            None if matches!(letter, '"' | '\'') => open = Some(letter),
            Some(quote) if quote == letter => open = None,
            _ => {}
        }
        letter == ',' && open.is_none()
    })
}
