//! Finds what is only misspelled in a message, and corrects it: a snake_case key, a lower-case
//! enum, a time with an offset. The watchers report what [`find`] gives. A session calls
//! [`normalize`] afterwards, so that a misspelling does not fail every check that reads the value.

use chrono::{DateTime, SecondsFormat};
use serde_json::{Map, Value};

use super::{
    Dialect,
    schema::{Container, Field, Shape, ValueType},
    view::{letters, member},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Key,
    Enum,
    Timestamp,
}

pub struct Misspelling {
    pub kind: Kind,
    pub written: Value,
    pub correct: String,
    /// To the misspelled key or value.
    path: Vec<Step>,
}

#[derive(Clone)]
enum Step {
    Key(String),
    Index(usize),
}

impl Misspelling {
    /// Its path, below that of the message.
    pub fn at(&self, root: &str) -> String {
        self.path.iter().fold(root.into(), |at, step| match step {
            Step::Key(key) => member(&at, key),
            Step::Index(index) => format!("{at}[{index}]"),
        })
    }

    fn correct_in(&self, root: &mut Value) -> Option<()> {
        fn child<'a>(value: &'a mut Value, step: &Step) -> Option<&'a mut Value> {
            match step {
                Step::Key(key) => value.get_mut(key),
                Step::Index(index) => value.get_mut(index),
            }
        }
        let (last, above) = self.path.split_last()?;
        let parent = above.iter().try_fold(root, child)?;
        match (self.kind, last, parent) {
            (Kind::Key, Step::Key(key), Value::Object(object)) => {
                let value = object.shift_remove(key)?;
                object.entry(&self.correct).or_insert(value);
            }
            (_, _, parent) => *child(parent, last)? = self.correct.as_str().into(),
        }
        Some(())
    }
}

/// Says, from a shape's name and an object of that shape, that the object is not to be looked at.
pub type Skip = fn(&str, &Map<String, Value>) -> bool;

/// The misspellings in a message of the named type, each before those inside its value.
pub fn find(dialect: &Dialect, name: &str, message: &Value, skip: Skip) -> Vec<Misspelling> {
    let mut search = Search {
        dialect,
        skip,
        path: Vec::new(),
        found: Vec::new(),
    };
    search.message(name, message);
    search.found
}

pub fn normalize(dialect: &Dialect, name: &str, message: &mut Value) {
    // From the inside out, so that each path still holds when its turn comes.
    for misspelling in find(dialect, name, message, |_, _| false).iter().rev() {
        misspelling.correct_in(message);
    }
}

/// RFC 3339 in UTC, as ProtoJSON writes it.
pub fn is_timestamp(text: &str) -> bool {
    /// `2026-03-01T10:00:00.123456789Z`, the most digits that a Timestamp holds.
    const LONGEST: usize = 30;
    text.ends_with('Z')
        && text.contains('T')
        && text.len() <= LONGEST
        && DateTime::parse_from_rfc3339(text).is_ok()
}

struct Search<'a> {
    dialect: &'a Dialect,
    skip: Skip,
    path: Vec<Step>,
    found: Vec<Misspelling>,
}

impl Search<'_> {
    fn message(&mut self, name: &str, value: &Value) {
        let (Some(shape), Value::Object(object)) = (self.dialect.shape(name), value) else {
            return;
        };
        if (self.skip)(name, object) {
            return;
        }
        for (key, value) in object {
            let Some(field) = field_meant(shape, object, key) else {
                continue;
            };
            self.path.push(Step::Key(key.clone()));
            if field.json_name != *key {
                self.add(Kind::Key, &key.as_str().into(), &field.json_name);
            }
            match (field.container, value) {
                (Container::Single, _) => self.value(field, value),
                (Container::List, Value::Array(items)) => {
                    self.each(field, (0..).map(Step::Index).zip(items));
                }
                (Container::Map, Value::Object(entries)) => {
                    let keys = entries.keys().cloned().map(Step::Key);
                    self.each(field, keys.zip(entries.values()));
                }
                _ => {}
            }
            self.path.pop();
        }
    }

    fn each<'v>(&mut self, field: &Field, items: impl Iterator<Item = (Step, &'v Value)>) {
        for (step, item) in items {
            self.path.push(step);
            self.value(field, item);
            self.path.pop();
        }
    }

    fn value(&mut self, field: &Field, value: &Value) {
        let written = value.as_str().unwrap_or_default();
        match &field.value {
            ValueType::Message(name) => self.message(name, value),
            ValueType::Enum(names) if names.iter().all(|(_, name)| name != written) => {
                let written = letters(written);
                let meant = names.iter().find(|(number, name)| {
                    let name = letters(name);
                    let short = name.strip_prefix("role").or(name.strip_prefix("taskstate"));
                    value == number || name == written || short == Some(&written)
                });
                if let Some((_, name)) = meant {
                    self.add(Kind::Enum, value, name);
                }
            }
            ValueType::Timestamp if !is_timestamp(written) => {
                if let Ok(time) = DateTime::parse_from_rfc3339(written) {
                    let utc = time.to_utc().to_rfc3339_opts(SecondsFormat::AutoSi, true);
                    self.add(Kind::Timestamp, value, &utc);
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, kind: Kind, written: &Value, correct: &str) {
        self.found.push(Misspelling {
            kind,
            written: written.clone(),
            correct: correct.to_owned(),
            path: self.path.clone(),
        });
    }
}

/// None for an unknown field, which is legal (§5.7).
fn field_meant<'a>(shape: &'a Shape, object: &Map<String, Value>, key: &str) -> Option<&'a Field> {
    let exact = shape.fields.iter().find(|field| field.json_name == key);
    exact.or_else(|| {
        let bare = letters(key);
        shape.fields.iter().find(|field| {
            let lacking = !object.contains_key(&field.json_name);
            field.proto_name == key || (lacking && letters(&field.json_name) == bare)
        })
    })
}
