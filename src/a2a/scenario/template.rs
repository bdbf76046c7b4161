//! JSON with `{{…}}` holes, and the values that fill them.

use std::collections::HashMap;

use serde_json::Value;

use super::path::{Path, Place};
use crate::engine::{Failure, Halt};

/// The longest text that templates may build. Captures can otherwise double it at every step.
const MAX_TEXT_BYTES: usize = 16 << 20;

#[derive(Clone, Debug, PartialEq)]
pub enum Template {
    Literal(Value),
    /// A string that is one hole and nothing else. It keeps the type of its value.
    Whole(Reference),
    Text(Vec<Template>),
    List(Vec<Template>),
    Map(Vec<(String, Template)>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reference {
    /// A variable, or `step.name`, and a path into its value.
    Stored {
        name: String,
        path: Path,
    },
    Environment(String),
    Uuid,
}

/// What one run of a test has stored. An `Err` says why the value could not be had.
#[derive(Default)]
pub struct Values(HashMap<String, Result<Value, String>>);

impl Values {
    pub fn set(&mut self, name: String, value: Result<Value, String>) {
        self.0.insert(name, value);
    }

    pub fn get(&self, name: &str) -> Result<&Value, Halt> {
        match self.0.get(name) {
            Some(Ok(value)) => Ok(value),
            Some(Err(why)) => Err(Halt::NotTestable(format!(
                "the test needs {{{{{name}}}}}, but {why}"
            ))),
            None => Err(Halt::KitError(format!("{{{{{name}}}}} has no value yet"))),
        }
    }
}

impl Template {
    pub fn render(&self, values: &Values) -> Result<Value, Halt> {
        Ok(match self {
            Self::Literal(value) => value.clone(),
            Self::Whole(reference) => reference.read(values)?,
            Self::Text(pieces) => {
                let mut text = String::new();
                for piece in pieces {
                    text += &piece.text(values)?;
                    if text.len() > MAX_TEXT_BYTES {
                        let limit = MAX_TEXT_BYTES >> 20;
                        return Err(Halt::KitError(format!(
                            "a template grew past the limit of {limit} MiB"
                        )));
                    }
                }
                text.into()
            }
            Self::List(items) => items
                .iter()
                .map(|item| item.render(values))
                .collect::<Result<_, _>>()?,
            Self::Map(entries) => entries
                .iter()
                .map(|(key, value)| Ok((key.as_str(), value.render(values)?)))
                .collect::<Result<_, Halt>>()?,
        })
    }

    /// Rendered as text: a string as it is, and anything else as JSON.
    pub fn text(&self, values: &Values) -> Result<String, Halt> {
        Ok(match self.render(values)? {
            Value::String(text) => text,
            other => other.to_string(),
        })
    }

    /// The value for a failure's "expected", with where it came from.
    pub fn show(&self, values: &Values) -> Result<String, Halt> {
        Ok(match self {
            // The environment is where users keep secrets.
            _ if self.reads_environment() => "the value made from the environment".to_owned(),
            Self::Whole(Reference::Stored { name, .. }) => {
                format!("{} (from {name})", self.render(values)?)
            }
            _ => self.render(values)?.to_string(),
        })
    }

    fn reads_environment(&self) -> bool {
        match self {
            Self::Literal(_) => false,
            Self::Whole(reference) => matches!(reference, Reference::Environment(_)),
            Self::Text(items) | Self::List(items) => items.iter().any(Self::reads_environment),
            Self::Map(entries) => entries.iter().any(|(_, value)| value.reads_environment()),
        }
    }
}

impl Reference {
    fn read(&self, values: &Values) -> Result<Value, Halt> {
        match self {
            Self::Stored { name, path } => {
                let place = path.follow(Place::new(name, Some(values.get(name)?)));
                let missing = || {
                    Failure::new(
                        &place.at,
                        "a value for the test to go on with",
                        place.show(),
                    )
                };
                Ok(place.value().ok_or_else(missing)?.clone())
            }
            Self::Environment(name) => std::env::var(name).map(Value::from).map_err(|_| {
                Halt::KitError(format!(
                    "the test reads the environment variable {name}; set it"
                ))
            }),
            Self::Uuid => Ok(uuid::Uuid::new_v4().to_string().into()),
        }
    }
}
