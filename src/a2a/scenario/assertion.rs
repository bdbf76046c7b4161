//! The assertions of a scenario, and their words for a failure. Built by the parser, and checked by
//! the matcher.

use std::{cmp::Ordering, sync::Arc};

use serde_json::Value;

use super::{
    pattern::Pattern,
    shape::Member,
    template::{Template, Values},
};
use crate::engine::{Halt, text};

#[derive(Clone, Debug)]
pub enum Assertion {
    Equals(Template),
    Type(JsonType),
    Exists(bool),
    Text(TextTest, Template),
    Matches {
        source: Template,
        compiled: Option<Arc<Pattern>>,
    },
    Compare(Bound, Template),
    Count(Bound, Template),
    Member(Member, Box<Assertion>),
    /// The first elements of a list.
    Positions(Vec<Assertion>),
    /// Every element, or with `Positions` inside, the first ones.
    Items(Box<Assertion>),
    /// At least one element.
    AnyItem(Box<Assertion>),
    /// What these artifacts, or this message, hold, however it is split and spelled.
    Content(Template),
    AllOf(Vec<Assertion>),
    AnyOf(Vec<Assertion>),
    Not(Box<Assertion>),
    /// In free-form data, `count: 42` is an operator unless the value is an object with that key.
    OperatorOrMember {
        key: String,
        operator: Box<Assertion>,
        value: Template,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JsonType {
    String,
    Number,
    Boolean,
    Array,
    Object,
    Null,
}

impl JsonType {
    pub const NAMES: &[(&str, Self)] = &[
        ("string", Self::String),
        ("number", Self::Number),
        ("boolean", Self::Boolean),
        ("array", Self::Array),
        ("object", Self::Object),
        ("null", Self::Null),
    ];

    pub fn of(value: &Value) -> Self {
        match value {
            Value::String(_) => Self::String,
            Value::Number(_) => Self::Number,
            Value::Bool(_) => Self::Boolean,
            Value::Array(_) => Self::Array,
            Value::Object(_) => Self::Object,
            Value::Null => Self::Null,
        }
    }

    fn words(self) -> &'static str {
        match self {
            Self::String => "a string",
            Self::Number => "a number",
            Self::Boolean => "a boolean",
            Self::Array => "a list",
            Self::Object => "an object",
            Self::Null => "null",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum TextTest {
    Contains,
    StartsWith,
    EndsWith,
}

#[derive(Clone, Copy, Debug)]
pub enum Bound {
    Above,
    AtLeast,
    Exactly,
    AtMost,
    Below,
}

impl Bound {
    /// Whether a value that stands so to the bound is within it.
    pub fn admits(self, order: Ordering) -> bool {
        match self {
            Self::Above => order.is_gt(),
            Self::AtLeast => order.is_ge(),
            Self::Exactly => order.is_eq(),
            Self::AtMost => order.is_le(),
            Self::Below => order.is_lt(),
        }
    }

    fn words(self) -> &'static str {
        match self {
            Self::Above => "more than",
            Self::AtLeast => "at least",
            Self::Exactly => "exactly",
            Self::AtMost => "at most",
            Self::Below => "less than",
        }
    }
}

impl Assertion {
    /// What the assertion wants, to follow the word "expected".
    pub fn describe(&self, values: &Values) -> Result<String, Halt> {
        let joined = |parts: &[Self], word: &str| -> Result<String, Halt> {
            let parts = parts.iter().map(|part| part.describe_nested(values));
            Ok(parts.collect::<Result<Vec<_>, _>>()?.join(word))
        };
        Ok(match self {
            Self::Equals(value) => value.show(values)?,
            Self::Type(kind) => kind.words().to_owned(),
            Self::Exists(true) => "present".to_owned(),
            Self::Exists(false) => "absent".to_owned(),
            Self::Text(TextTest::Contains, text) => {
                format!("text that contains {}", text.show(values)?)
            }
            Self::Text(TextTest::StartsWith, text) => {
                format!("text that starts with {}", text.show(values)?)
            }
            Self::Text(TextTest::EndsWith, text) => {
                format!("text that ends with {}", text.show(values)?)
            }
            Self::Matches { source, .. } => format!("text that matches /{}/", source.text(values)?),
            Self::Compare(bound, limit) => format!("{} {}", bound.words(), limit.show(values)?),
            Self::Count(bound, limit) => {
                let items = match limit {
                    Template::Literal(Value::Number(count)) if count.as_u64() == Some(1) => {
                        text::count(1, "item")
                    }
                    _ => format!("{} items", limit.show(values)?),
                };
                format!("a list of {} {items}", bound.words())
            }
            Self::Member(member, inner) => match **inner {
                Self::Member(..) => format!("{}.{}", member.name, inner.describe(values)?),
                _ => format!("{}: {}", member.name, inner.describe_nested(values)?),
            },
            Self::Positions(items) => format!("a list that starts [{}]", joined(items, ", ")?),
            Self::Items(inner) if matches!(**inner, Self::Positions(_)) => {
                inner.describe(values)?
            }
            Self::Items(inner) => format!(
                "a list in which each item is {}",
                inner.describe_nested(values)?
            ),
            Self::AnyItem(inner) => format!(
                "a list with an item that is {}",
                inner.describe_nested(values)?
            ),
            Self::Content(value) => format!("the content of {}", value.show(values)?),
            Self::AllOf(parts) => joined(parts, " and ")?,
            Self::AnyOf(parts) => joined(parts, " or ")?,
            Self::Not(inner) => format!("anything but {}", inner.describe_nested(values)?),
            Self::OperatorOrMember { operator, .. } => operator.describe(values)?,
        })
    }

    fn describe_nested(&self, values: &Values) -> Result<String, Halt> {
        match self {
            Self::AllOf(_) | Self::AnyOf(_) => Ok(format!("({})", self.describe(values)?)),
            _ => self.describe(values),
        }
    }
}
