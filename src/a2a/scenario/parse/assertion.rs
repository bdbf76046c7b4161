//! Reads assertions. ACTS writes operators and fields alike, so the proto tells them apart.
//! Used wherever a test has one: `claim`, `client`, `expect` and `test`.

use serde_json::Value;

use super::{
    Parsed,
    fields::{choice, filled},
    scope::{Scope, stranger},
};
use crate::a2a::scenario::{
    assertion::{Assertion, Bound, JsonType, TextTest},
    format::{OPERATORS, names},
    matcher::order,
    pattern::Pattern,
    problem::{Problem, Span, nearest, quoted},
    shape::Shape,
    template::Template,
    yaml::{Entry, Kind, Node},
};

/// Shorter operators are one letter from ordinary keys of data, such as `note` and `item`.
const MIN_TELLING_OPERATOR: usize = 6;

impl Scope<'_> {
    pub fn assertion(&mut self, node: &Node, shape: &Shape) -> Parsed<Assertion> {
        match &node.kind {
            Kind::Scalar { .. } if node.is_null() => Ok(Assertion::Type(JsonType::Null)),
            Kind::Scalar { .. } => {
                let value = self.template(node)?;
                self.equals(value, &node.span, shape)
            }
            Kind::List(_) if !matches!(shape, Shape::List(_) | Shape::Free) => {
                let problem = node.problem(format!("{} is not a list", shape.title()));
                Err(problem.help("for a choice of values, write `one_of: [a, b]`"))
            }
            Kind::List(items) if items.is_empty() => Ok(Assertion::Count(
                Bound::Exactly,
                Template::Literal(0.into()),
            )),
            Kind::List(items) => Ok(Assertion::Positions(
                self.assertions(items, &shape.element())?,
            )),
            Kind::Map(entries) => self.all_entries(entries.iter(), shape),
        }
    }

    pub fn all_entries<'n>(
        &mut self,
        entries: impl Iterator<Item = &'n Entry>,
        shape: &Shape,
    ) -> Parsed<Assertion> {
        let mut parts = entries
            .map(|entry| self.entry(entry, shape))
            .collect::<Parsed<Vec<_>>>()?;
        Ok(match parts.len() {
            0 => Assertion::Type(JsonType::Object),
            1 => parts.remove(0),
            _ => Assertion::AllOf(parts),
        })
    }

    /// Equality, with the names of states and roles checked against the proto.
    pub fn equals(&mut self, value: Template, span: &Span, shape: &Shape) -> Parsed<Assertion> {
        if let (Shape::Enum(known), Template::Literal(Value::String(name))) = (shape, &value)
            && known.get_value_by_name(name).is_none()
        {
            let names: Vec<String> = known.values().map(|each| each.name().to_owned()).collect();
            let problem = Problem::unknown(span, known.name(), name, &names);
            if nearest(name, names.iter().map(String::as_str)).is_some() {
                return Err(problem);
            }
            self.warnings.push(problem);
        }
        Ok(Assertion::Equals(value))
    }

    fn assertions(&mut self, nodes: &[Node], shape: &Shape) -> Parsed<Vec<Assertion>> {
        nodes
            .iter()
            .map(|node| self.assertion(node, shape))
            .collect()
    }

    fn entry(&mut self, entry: &Entry, shape: &Shape) -> Parsed<Assertion> {
        let Entry { key, value, .. } = entry;
        let free = matches!(shape, Shape::Free);
        if free && !suits_operator(key, value) {
            return self.field(entry, shape);
        }
        let operator = match &**key {
            "type" => return Ok(Assertion::Type(choice(value, "type", JsonType::NAMES)?)),
            "exists" => return Ok(Assertion::Exists(value.flag()?)),
            "absent" => return Ok(Assertion::Exists(!value.flag()?)),
            "x-equals" => return Ok(Assertion::Equals(self.template(value)?)),
            "x-content" => return Ok(Assertion::Content(self.template(value)?)),
            "x-any" => {
                return Ok(Assertion::AnyItem(Box::new(
                    self.assertion(value, &shape.element())?,
                )));
            }
            "not" => return Ok(Assertion::Not(Box::new(self.assertion(value, shape)?))),
            "all_of" => return Ok(Assertion::AllOf(self.assertions(filled(value)?, shape)?)),
            "one_of" | "any_of" => {
                return Ok(Assertion::AnyOf(self.assertions(filled(value)?, shape)?));
            }
            "items" => {
                let inner = if value.list().is_ok() {
                    shape.clone()
                } else {
                    shape.element()
                };
                return Ok(Assertion::Items(Box::new(self.assertion(value, &inner)?)));
            }
            "contains" => Assertion::Text(TextTest::Contains, self.text(value)?),
            "starts_with" => Assertion::Text(TextTest::StartsWith, self.text(value)?),
            "ends_with" => Assertion::Text(TextTest::EndsWith, self.text(value)?),
            "matches" => self.pattern(value)?,
            "gt" => Assertion::Compare(Bound::Above, self.limit(value)?),
            "gte" => Assertion::Compare(Bound::AtLeast, self.limit(value)?),
            "lt" => Assertion::Compare(Bound::Below, self.limit(value)?),
            "lte" => Assertion::Compare(Bound::AtMost, self.limit(value)?),
            "count" => Assertion::Count(Bound::Exactly, self.length(value)?),
            "count_gte" => Assertion::Count(Bound::AtLeast, self.length(value)?),
            "count_lte" => Assertion::Count(Bound::AtMost, self.length(value)?),
            _ => return self.field(entry, shape),
        };
        let fits = match operator {
            Assertion::Count(..) => matches!(shape, Shape::List(_)),
            _ => matches!(shape, Shape::Scalar | Shape::Enum(_)),
        };
        if free {
            let value = self.template(value)?;
            Ok(Assertion::OperatorOrMember {
                key: key.to_string(),
                operator: Box::new(operator),
                value,
            })
        } else if fits {
            Ok(operator)
        } else {
            Err(Problem::new(
                &entry.key_span,
                format!("`{key}` can never hold for {}", shape.title()),
            ))
        }
    }

    fn field(&mut self, entry: &Entry, shape: &Shape) -> Parsed<Assertion> {
        let Entry {
            key,
            key_span,
            value,
        } = entry;
        let operators: Vec<&str> = OPERATORS.keys().map(|key| key.name).collect();
        let (member, inner) = match (shape, shape.member(key)) {
            (_, Some(known)) => known,
            (Shape::Scalar | Shape::Enum(_) | Shape::List(_), _) => {
                return Err(Problem::unknown(key_span, "operator", key, &operators));
            }
            // To say that `context_id` must not be sent, one has to name it. A misspelt name
            // is still refused, because it would be absent from every reply.
            _ if value.get("absent").is_some() && !is_misspelt(key, shape) => {
                (stranger(key, shape), Shape::Free)
            }
            (Shape::Free, _) => {
                let telling = operators
                    .iter()
                    .copied()
                    .filter(|name| name.len() >= MIN_TELLING_OPERATOR);
                if let Some(near) = nearest(key, telling).filter(|near| *near != &**key) {
                    let problem = Problem::new(
                        key_span,
                        format!("{} is read as a field, not an operator", quoted(key)),
                    );
                    self.warnings
                        .push(problem.help(format!("did you mean `{near}`?")));
                }
                (stranger(key, shape), Shape::Free)
            }
            _ if key.contains(['.', '[']) => {
                return Err(Problem::new(key_span, "a key is not a path")
                    .help("nest the maps, as in `task: {id: …}`"));
            }
            _ => self.member(key, key_span, shape, &operators)?,
        };
        Ok(Assertion::Member(
            member,
            Box::new(self.assertion(value, &inner)?),
        ))
    }

    fn pattern(&mut self, node: &Node) -> Parsed<Assertion> {
        let source = self.text(node)?;
        let compiled = match &source {
            Template::Literal(Value::String(text)) => {
                Some(Pattern::new(text).map_err(|why| node.problem(why))?)
            }
            _ => None,
        };
        Ok(Assertion::Matches { source, compiled })
    }

    fn limit(&mut self, node: &Node) -> Parsed<Template> {
        match self.template(node)? {
            Template::Literal(value) if order(&value, &value).is_some() => {
                Ok(Template::Literal(value))
            }
            template @ (Template::Whole(_) | Template::Text(_)) => Ok(template),
            _ => Err(node.wrong("a number or a timestamp")),
        }
    }

    fn length(&mut self, node: &Node) -> Parsed<Template> {
        match self.template(node)? {
            template @ Template::Whole(_) => Ok(template),
            _ => Ok(Template::Literal(node.count()?.into())),
        }
    }
}

fn is_misspelt(key: &str, shape: &Shape) -> bool {
    let fields = shape.member_names();
    nearest(key, fields.iter().map(String::as_str))
        .is_some_and(|near| !near.eq_ignore_ascii_case(&key.replace('_', "")))
}

/// In free-form data, whether this value makes the key an operator. `type: {type: string}` and
/// `type: about:blank` speak of a field named `type`.
fn suits_operator(key: &str, value: &Node) -> bool {
    match key {
        "type" => value
            .text()
            .is_ok_and(|text| nearest(text, names(JsonType::NAMES)).is_some()),
        "not" | "items" | "x-equals" | "x-any" | "x-content" => true,
        "one_of" | "any_of" | "all_of" => true,
        _ => value.scalar().is_some(),
    }
}
