//! What a test knows at each step, and the templates and paths that draw on it.
//! Used by the whole parser.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Parsed, Variables};
use crate::a2a::scenario::{
    format::names,
    model::{Step, Supplied, Variable},
    path::{Path, Segment},
    problem::{Problem, Span, nearest, quoted},
    shape::{Member, Shape},
    template::{Reference, Template},
    yaml::{Kind, MAX_DEPTH, Node},
};

pub struct Scope<'a> {
    pub warnings: &'a mut Vec<Problem>,
    pub unsupported: Option<String>,
    /// In the order in which they must be given values.
    pub used: Vec<(String, Variable)>,
    /// The IDs of the steps that have left a stream open.
    pub open_streams: Vec<String>,
    variables: &'a Variables,
    /// By `step.name`, or for a variable in use, by its name.
    stored: BTreeMap<String, Shape>,
}

impl<'a> Scope<'a> {
    pub fn new(variables: &'a Variables, warnings: &'a mut Vec<Problem>) -> Self {
        Self {
            warnings,
            unsupported: None,
            used: Vec::new(),
            open_streams: Vec::new(),
            variables,
            stored: BTreeMap::new(),
        }
    }

    pub fn store(&mut self, step: &str, name: &str, shape: Shape) {
        self.stored.insert(format!("{step}.{name}"), shape);
    }

    /// Reads steps whose values the later steps do not see.
    pub fn nested_steps(&mut self, node: &Node) -> Parsed<Vec<Step>> {
        let outer = self.stored.clone();
        let steps = self.steps(node);
        self.stored = outer;
        steps
    }

    pub fn cannot_run(&mut self, span: &Span, what: &str) {
        if self.unsupported.is_none() {
            let reason = format!("the kit does not run {what}");
            self.warnings
                .push(Problem::new(span, &reason).help("the test is reported as not tested"));
            self.unsupported = Some(reason);
        }
    }

    pub fn template(&mut self, node: &Node) -> Parsed<Template> {
        Ok(match &node.kind {
            Kind::Scalar { text, .. } if text.contains("{{") => {
                self.interpolate(text, &node.span)?
            }
            Kind::Scalar { .. } => Template::Literal(node.scalar().unwrap_or_default()),
            Kind::List(items) => Template::List(
                items
                    .iter()
                    .map(|item| self.template(item))
                    .collect::<Parsed<_>>()?,
            ),
            Kind::Map(entries) => {
                let entries = entries
                    .iter()
                    .map(|entry| Ok((entry.key.to_string(), self.template(&entry.value)?)));
                Template::Map(entries.collect::<Parsed<_>>()?)
            }
        })
    }

    /// A scalar as text, whatever else it looks like.
    pub fn text(&mut self, node: &Node) -> Parsed<Template> {
        self.interpolate(node.text()?, &node.span)
    }

    pub fn interpolate(&mut self, text: &str, span: &Span) -> Parsed<Template> {
        let mut pieces = Vec::new();
        let (mut done, mut from) = (0, 0);
        while let Some(open) = text[from..].find("{{").map(|at| from + at) {
            let inside = &text[open + 2..];
            let length = inside.find(['{', '}', '"']).unwrap_or(inside.len());
            from = open + 1;
            // Braces that hold no name, as in broken JSON for a raw step, are only text.
            if inside[length..].starts_with("}}") && !inside[..length].trim().is_empty() {
                if done < open {
                    pieces.push(Template::Literal(text[done..open].into()));
                }
                done = open + length + 4;
                from = done;
                let place = narrow(span, text.len(), open..done);
                pieces.push(Template::Whole(
                    self.reference(inside[..length].trim(), &place)?.0,
                ));
            }
        }
        if done < text.len() || pieces.is_empty() {
            pieces.push(Template::Literal(Value::from(&text[done..])));
        }
        Ok(if pieces.len() == 1 {
            pieces.remove(0)
        } else {
            Template::Text(pieces)
        })
    }

    pub fn reference(&mut self, text: &str, span: &Span) -> Parsed<(Reference, Shape)> {
        if text == "$uuid" {
            return Ok((Reference::Uuid, Shape::Scalar));
        }
        // A step's `step.name` comes before a variable's `name`.
        let first = text.find(['.', '[']).unwrap_or(text.len());
        let second = text
            .get(first + 1..)
            .and_then(|rest| rest.find(['.', '[']))
            .map_or(text.len(), |at| first + 1 + at);
        for end in [second, first] {
            let (name, rest) = text.split_at(end);
            if let Some(shape) = self.shape_of(name, span)? {
                let (path, shape) = match rest {
                    "" => (Path::default(), shape),
                    _ => self.single_path(rest.strip_prefix('.').unwrap_or(rest), span, &shape)?,
                };
                return Ok((
                    Reference::Stored {
                        name: name.to_owned(),
                        path,
                    },
                    shape,
                ));
            }
        }
        if let Some(name) = text.strip_prefix("env.").filter(|name| !name.is_empty()) {
            return Ok((Reference::Environment(name.to_owned()), Shape::Scalar));
        }
        let mut known: Vec<&str> = self
            .stored
            .keys()
            .map(String::as_str)
            .filter(|name| name.contains('.'))
            .collect();
        known.extend(
            self.variables
                .names()
                .chain(names(Supplied::NAMES))
                .chain(["$uuid"]),
        );
        Err(Problem::unknown(span, "variable", &text[..second], &known))
    }

    /// The shape of a stored value. A variable's first use puts it among those that the test needs.
    fn shape_of(&mut self, name: &str, span: &Span) -> Parsed<Option<Shape>> {
        if let Some(shape) = self.stored.get(name) {
            return Ok(Some(shape.clone()));
        }
        if let Some(definition) = self.variables.get(name) {
            let broken = |why| {
                Problem::new(
                    span,
                    format!("the variable {} has no value: {why}", quoted(name)),
                )
            };
            self.used
                .extend(definition.as_ref().map_err(broken)?.iter().cloned());
        } else if let Some((_, supplied)) = Supplied::NAMES.iter().find(|(each, _)| *each == name) {
            self.used
                .push((name.to_owned(), Variable::Supplied(*supplied)));
        } else {
            return Ok(None);
        }
        self.stored.insert(name.to_owned(), Shape::Free);
        Ok(Some(Shape::Free))
    }

    pub fn single_path(&mut self, text: &str, span: &Span, from: &Shape) -> Parsed<(Path, Shape)> {
        let (path, shape) = self.path(text, span, from)?;
        if path.has_wildcard() {
            return Err(Problem::new(
                span,
                "`[*]` works only in the path of `any`, `all` or `none`",
            ));
        }
        Ok((path, shape))
    }

    pub fn path(&mut self, text: &str, span: &Span, from: &Shape) -> Parsed<(Path, Shape)> {
        let mut path = Path::split(text)
            .map_err(|why| Problem::new(span, format!("{} is not a path: {why}", quoted(text))))?;
        if path.0.len() > MAX_DEPTH {
            return Err(Problem::new(
                span,
                format!("the path passes the limit of {MAX_DEPTH} levels"),
            ));
        }
        let mut shape = from.clone();
        for segment in &mut path.0 {
            shape = match (segment, &shape) {
                (Segment::Member(member), Shape::List(_) | Shape::Scalar | Shape::Enum(_)) => {
                    let problem = Problem::new(
                        span,
                        format!("{} has no field {}", shape.title(), quoted(&member.name)),
                    );
                    let is_list = matches!(shape, Shape::List(_));
                    return Err(if is_list {
                        problem.help("choose an item first, as in `[0]`")
                    } else {
                        problem
                    });
                }
                (Segment::Member(member), _) => {
                    let (known, inner) = self.member(&member.name, span, &shape, &[])?;
                    *member = known;
                    inner
                }
                (_, Shape::List(_) | Shape::Free) => shape.element(),
                _ => {
                    return Err(Problem::new(
                        span,
                        format!("{} is not a list", shape.title()),
                    ));
                }
            };
        }
        Ok((path, shape))
    }

    /// A field of a message, or a key of free-form data. A name that the proto lacks is an error if
    /// it looks like a slip for a field or one of `words`, and otherwise a warning, because an
    /// agent may send more than the proto has.
    pub fn member(
        &mut self,
        name: &str,
        span: &Span,
        of: &Shape,
        words: &[&str],
    ) -> Parsed<(Member, Shape)> {
        if let Some(known) = of.member(name) {
            return Ok(known);
        }
        if !matches!(of, Shape::Free) {
            let problem = Problem::new(
                span,
                format!("{} has no field {}", of.title(), quoted(name)),
            );
            let fields = of.member_names();
            if let Some(near) = nearest(
                name,
                fields
                    .iter()
                    .map(String::as_str)
                    .chain(words.iter().copied()),
            ) {
                return Err(problem.help(format!("did you mean `{near}`?")));
            }
            self.warnings
                .push(problem.help("only an agent that adds this field can match"));
        }
        Ok((stranger(name, of), Shape::Free))
    }
}

/// A member that the proto does not have.
pub fn stranger(name: &str, of: &Shape) -> Member {
    Member {
        payload_of: matches!(of, Shape::Event).then(Vec::new),
        ..Member::unknown(name)
    }
}

/// The place of a piece of a scalar, if the scalar stands in the file letter for letter.
fn narrow(whole: &Span, length: usize, piece: Span) -> Span {
    match whole.len().checked_sub(length) {
        Some(quotes @ (0 | 2)) => {
            whole.start + quotes / 2 + piece.start..whole.start + quotes / 2 + piece.end
        }
        _ => whole.clone(),
    }
}
