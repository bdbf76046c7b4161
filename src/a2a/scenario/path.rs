//! Dotted paths such as `task.artifacts[*].parts[0].text`, and the places they lead to.
//! Used by the parser, templates, the matcher and the executor.

use std::fmt;

use serde_json::Value;

use super::shape::{Member, Omitted};
use crate::{a2a::binding::is_withheld, engine::text};

static EMPTY_TEXT: Value = Value::String(String::new());

#[derive(Clone, Debug, PartialEq)]
pub enum Segment {
    Member(Member),
    Index(usize),
    Every,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path(pub Vec<Segment>);

/// A place in a reply, whether or not anything is there.
#[derive(Clone, Debug)]
pub struct Place<'a> {
    pub at: String,
    /// What the agent wrote.
    pub written: Option<&'a Value>,
    pub omitted: &'a Omitted,
    /// The object or list that holds the place, or should.
    pub parent: Option<&'a Value>,
}

impl<'a> Place<'a> {
    pub fn new(at: impl Into<String>, written: Option<&'a Value>) -> Self {
        Self {
            at: at.into(),
            written,
            omitted: &Omitted::Unknown,
            parent: None,
        }
    }

    pub fn is_set(&self) -> bool {
        self.written
            .is_some_and(|value| !value.is_null() || *self.omitted == Omitted::Unknown)
    }

    /// The value as a ProtoJSON reader sees it.
    pub fn value(&self) -> Option<&'a Value> {
        match self.omitted {
            _ if self.is_set() => self.written,
            Omitted::Default(value) => Some(value),
            Omitted::NoText { .. } => Some(&EMPTY_TEXT),
            Omitted::Unknown | Omitted::Unset => None,
        }
    }

    pub fn member(&self, member: &'a Member) -> Self {
        let Some(owners) = &member.payload_of else {
            return self.key(&member.name, &member.omitted);
        };
        let kinds = ["task", "message", "statusUpdate", "artifactUpdate"];
        let payload = kinds.into_iter().find_map(|kind| {
            let payload = self.key(kind, &Omitted::Unset);
            payload.is_set().then_some((kind, payload))
        });
        match payload {
            Some((kind, payload)) if owners.iter().any(|owner| owner == kind) => {
                payload.key(&member.name, &member.omitted)
            }
            Some((_, payload)) => payload.key(&member.name, &Omitted::Unknown),
            None => self.key(&member.name, &Omitted::Unknown),
        }
    }

    pub fn key(&self, name: &str, omitted: &'a Omitted) -> Self {
        let object = self.value().filter(|value| value.is_object());
        let dot = if self.at.is_empty() { "" } else { "." };
        Self {
            at: format!("{}{dot}{name}", self.at),
            written: object.and_then(|object| object.get(name)),
            // Only an object that is there has defaults.
            omitted: if object.is_some() {
                omitted
            } else {
                &Omitted::Unknown
            },
            parent: object,
        }
    }

    pub fn index(&self, index: usize) -> Self {
        let list = self.value().filter(|value| value.is_array());
        Self {
            parent: list,
            ..Self::new(
                format!("{}[{index}]", self.at),
                list.and_then(|list| list.get(index)),
            )
        }
    }

    /// Empty unless a list is here.
    pub fn elements(&self) -> impl Iterator<Item = Self> {
        let length = self.value().and_then(Value::as_array).map_or(0, Vec::len);
        (0..length).map(|index| self.index(index))
    }

    /// Nothing is here, and the key may be one of those that the kit has withheld.
    pub fn is_among_withheld(&self) -> bool {
        let is_unknown = matches!(self.omitted, Omitted::Unknown);
        self.written.is_none() && is_unknown && self.parent.is_some_and(is_withheld)
    }

    /// What is here, for a failure's "got".
    pub fn show(&self) -> String {
        match (self.written, self.parent) {
            (Some(value), _) => value.to_string(),
            (None, Some(Value::Object(object))) if !object.is_empty() => {
                let keys: Vec<&str> = object.keys().map(String::as_str).collect();
                format!("nothing; the object has only {}", keys.join(", "))
            }
            (None, Some(Value::Array(list))) => {
                format!("nothing; the list has {}", text::count(list.len(), "item"))
            }
            (None, _) => "nothing".to_owned(),
        }
    }
}

impl Path {
    /// Reads the syntax alone; nothing is yet known of the members.
    pub fn split(text: &str) -> Result<Self, &'static str> {
        let mut segments = Vec::new();
        for (position, piece) in text.trim().split('.').enumerate() {
            let (name, mut indexes) = piece.split_at(piece.find('[').unwrap_or(piece.len()));
            if name.contains(|letter: char| letter.is_whitespace() || "]{}".contains(letter)) {
                return Err("a name in it has a space or a bracket");
            } else if !name.is_empty() {
                segments.push(Segment::Member(Member::unknown(name)));
            } else if position > 0 || indexes.is_empty() {
                return Err("a name in it is empty");
            }
            while !indexes.is_empty() {
                let inside = indexes
                    .strip_prefix('[')
                    .and_then(|rest| rest.split_once(']'));
                let (index, rest) = inside.ok_or("its brackets do not pair up")?;
                segments.push(match index {
                    "*" => Segment::Every,
                    _ => Segment::Index(
                        index
                            .parse()
                            .map_err(|_| "an index is a whole number or *")?,
                    ),
                });
                indexes = rest;
            }
        }
        Ok(Self(segments))
    }

    pub fn has_wildcard(&self) -> bool {
        self.0.contains(&Segment::Every)
    }

    /// The place that the path names, up to its first wildcard.
    pub fn follow<'a>(&'a self, from: Place<'a>) -> Place<'a> {
        let mut place = from;
        for segment in &self.0 {
            place = match segment {
                Segment::Member(member) => place.member(member),
                Segment::Index(index) => place.index(*index),
                Segment::Every => break,
            };
        }
        place
    }

    /// Every place that the path names.
    pub fn spread<'a>(&'a self, from: Place<'a>) -> Vec<Place<'a>> {
        self.0
            .iter()
            .fold(vec![from], |places, segment| match segment {
                Segment::Member(member) => {
                    places.iter().map(|place| place.member(member)).collect()
                }
                Segment::Index(index) => places.iter().map(|place| place.index(*index)).collect(),
                Segment::Every => places.iter().flat_map(Place::elements).collect(),
            })
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .iter()
            .enumerate()
            .try_for_each(|(position, segment)| match segment {
                Segment::Member(member) if position == 0 => write!(f, "{}", member.name),
                Segment::Member(member) => write!(f, ".{}", member.name),
                Segment::Index(index) => write!(f, "[{index}]"),
                Segment::Every => write!(f, "[*]"),
            })
    }
}
