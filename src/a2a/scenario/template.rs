//! JSON with `{{…}}` holes, and the values that fill them when a step runs.
//! Built by the parser, and filled by the executor and the matcher.

use std::collections::HashMap;

use serde_json::Value;

use super::path::{Path, Place};
use crate::engine::{Failure, Halt};

/// How much the holes of one template may add to it. A long value can be used any number of times.
const MAX_FILLED_BYTES: usize = 64 << 20;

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
#[derive(Clone, Default)]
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

    /// A remark with the steps' values in its holes. Any other hole gives its bare name, since a
    /// variable can hold a secret.
    pub fn fill_in(&self, remark: &str) -> String {
        let mut pieces = remark.split("{{");
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |text, piece| match piece.split_once("}}") {
            Some((name, rest)) => {
                let name = name.trim();
                text + &self.of_step(name).unwrap_or_else(|| name.to_owned()) + rest
            }
            None => text + "{{" + piece,
        })
    }

    fn of_step(&self, reference: &str) -> Option<String> {
        let (step, rest) = reference.split_once('.')?;
        let (name, path) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
        let path = match path.trim_start_matches('.') {
            "" => Path::default(),
            path => Path::split(path).ok()?,
        };
        let whole = Place::new("", Some(self.get(&format!("{step}.{name}")).ok()?));
        path.follow(whole).value().cloned().map(into_text)
    }
}

impl Template {
    pub fn render(&self, values: &Values) -> Result<Value, Halt> {
        self.fill(values, &mut 0)
    }

    /// Rendered as text: a string as it is, and anything else as JSON.
    pub fn text(&self, values: &Values) -> Result<String, Halt> {
        self.render(values).map(into_text)
    }

    fn fill(&self, values: &Values, filled: &mut usize) -> Result<Value, Halt> {
        Ok(match self {
            Self::Literal(value) => value.clone(),
            Self::Whole(reference) => {
                let value = reference.read(values)?;
                *filled += value
                    .as_str()
                    .map_or_else(|| value.to_string().len(), str::len);
                if *filled > MAX_FILLED_BYTES {
                    let limit = MAX_FILLED_BYTES >> 20;
                    return Err(Halt::KitError(format!(
                        "a template grew past the limit of {limit} MiB"
                    )));
                }
                value
            }
            Self::Text(pieces) => {
                let pieces = pieces
                    .iter()
                    .map(|piece| piece.fill(values, filled).map(into_text));
                pieces.collect::<Result<String, _>>()?.into()
            }
            Self::List(items) => items
                .iter()
                .map(|item| item.fill(values, filled))
                .collect::<Result<_, _>>()?,
            Self::Map(entries) => entries
                .iter()
                .map(|(key, value)| Ok((key.as_str(), value.fill(values, filled)?)))
                .collect::<Result<_, Halt>>()?,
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

    /// The ID of the first step whose values fill a hole.
    pub fn first_step(&self) -> Option<&str> {
        match self {
            Self::Whole(Reference::Stored { name, .. }) => Some(name.split_once('.')?.0),
            Self::Map(entries) => entries.iter().find_map(|(_, value)| value.first_step()),
            _ => None,
        }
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

fn into_text(value: Value) -> String {
    match value {
        Value::String(text) => text,
        other => other.to_string(),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remark_shows_no_hole_and_no_variable() {
        let mut values = Values::default();
        values.set("secret".to_owned(), Ok("hunter2".into()));
        values.set("task.id".to_owned(), Ok("t1".into()));
        let reply = serde_json::json!([{"state": "done"}]);
        values.set("send.response".to_owned(), Ok(reply));
        assert_eq!(
            values.fill_in("{{ task.id }} is {{send.response[0].state}}, {{secret}} {{no.such}}"),
            "t1 is done, secret no.such"
        );
    }

    #[test]
    fn a_template_cannot_grow_without_bound() {
        let mut values = Values::default();
        values.set("big".to_owned(), Ok("x".repeat(1 << 20).into()));
        let hole = Template::Whole(Reference::Stored {
            name: "big".to_owned(),
            path: Path::default(),
        });
        assert!(
            Template::List(vec![hole.clone(); 64])
                .render(&values)
                .is_ok()
        );
        assert!(matches!(
            Template::List(vec![hole; 65]).render(&values),
            Err(Halt::KitError(_))
        ));
    }
}
