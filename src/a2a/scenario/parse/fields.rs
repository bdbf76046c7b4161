//! Reads a map by the table of its keys. Used by the whole parser.

use std::time::Duration;

use super::Parsed;
use crate::a2a::scenario::{
    format::{Object, names},
    problem::{Problem, quoted},
    yaml::{Entry, Node},
};

/// A longer wait is a slip of units, and would hang a CI job.
pub const MAX_WAIT: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy)]
pub struct Fields<'n> {
    pub node: &'n Node,
    object: &'static Object,
}

impl<'n> Fields<'n> {
    pub fn read(node: &'n Node, object: &'static Object) -> Parsed<Self> {
        Self::read_with(node, object, |_| false)
    }

    /// Also lets through the keys that `extra` admits.
    pub fn read_with(
        node: &'n Node,
        object: &'static Object,
        extra: impl Fn(&str) -> bool,
    ) -> Parsed<Self> {
        for entry in node.entries()? {
            if !object.keys().any(|key| key.name == &*entry.key) && !extra(&entry.key) {
                return Err(unknown_key(entry, object));
            }
        }
        let fields = Self { node, object };
        for key in object.keys().filter(|key| key.required) {
            fields.need(key.name)?;
        }
        Ok(fields)
    }

    /// A key with no value counts as left out.
    pub fn get(self, key: &str) -> Option<&'n Node> {
        self.node.get(key).filter(|node| !node.is_null())
    }

    pub fn need(self, key: &str) -> Parsed<&'n Node> {
        let missing = || {
            self.node
                .problem(format!("{} needs the key `{key}`", self.object.name))
        };
        self.node.get(key).ok_or_else(missing)
    }

    pub fn map<T>(self, key: &str, read: impl FnOnce(&'n Node) -> Parsed<T>) -> Parsed<Option<T>> {
        self.get(key).map(read).transpose()
    }

    pub fn text(self, key: &str) -> Parsed<Option<String>> {
        self.map(key, |node| Ok(node.text()?.trim().to_owned()))
    }

    pub fn flag(self, key: &str) -> Parsed<bool> {
        Ok(self.map(key, Node::flag)?.unwrap_or(false))
    }

    pub fn millis(self, key: &str) -> Parsed<Option<Duration>> {
        self.map(key, |node| {
            match Duration::from_millis(node.count()? as u64) {
                wait if wait > MAX_WAIT => Err(node
                    .problem("longer than the limit of one hour")
                    .help("the unit is milliseconds")),
                wait => Ok(wait),
            }
        })
    }

    pub fn each<T>(self, key: &str, read: impl FnMut(&'n Node) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.map(key, Node::list)?
            .unwrap_or_default()
            .iter()
            .map(read)
            .collect()
    }

    pub fn entries(self, key: &str) -> Parsed<&'n [Entry]> {
        Ok(self.map(key, Node::entries)?.unwrap_or_default())
    }

    pub fn texts(self, key: &str) -> Parsed<Vec<String>> {
        self.each(key, |node| Ok(node.text()?.trim().to_owned()))
    }

    /// A problem with a key that is there, pointing at the key itself.
    pub fn problem(self, key: &str, message: impl Into<String>) -> Problem {
        let entry = self
            .node
            .entries()
            .ok()
            .and_then(|all| all.iter().find(|entry| &*entry.key == key));
        Problem::new(
            entry.map_or(&self.node.span, |entry| &entry.key_span),
            message,
        )
    }

    pub fn at_most_one(self, keys: &[&str]) -> Parsed<()> {
        let mut given = keys.iter().filter(|key| self.get(key).is_some());
        match (given.next(), given.next()) {
            (Some(first), Some(second)) => {
                Err(self.problem(second, format!("`{second}` cannot stand beside `{first}`")))
            }
            _ => Ok(()),
        }
    }
}

fn unknown_key(entry: &Entry, object: &Object) -> Problem {
    let known: Vec<&str> = object.keys().map(|key| key.name).collect();
    let mut problem = Problem::unknown(&entry.key_span, "key", &entry.key, &known);
    problem.message += &format!(" in {}", object.name);
    if entry.value.is_null() && entry.key.contains(' ') {
        return problem.help(format!(
            "if {} belongs to the text before it, put that text in quotes",
            quoted(&entry.key)
        ));
    }
    problem
}

/// One of the known words, in any letter case.
pub fn word(node: &Node, what: &str, known: &[&'static str]) -> Parsed<&'static str> {
    let text = node.text()?.trim();
    let found = known.iter().find(|word| word.eq_ignore_ascii_case(text));
    found
        .copied()
        .ok_or_else(|| Problem::unknown(&node.span, what, text, known))
}

pub fn choice<T: Copy>(node: &Node, what: &str, table: &[(&'static str, T)]) -> Parsed<T> {
    let text = node.text()?.trim();
    let found = table
        .iter()
        .find(|(word, _)| word.eq_ignore_ascii_case(text));
    found
        .map(|(_, value)| *value)
        .ok_or_else(|| Problem::unknown(&node.span, what, text, &names(table)))
}

pub fn filled(node: &Node) -> Parsed<&[Node]> {
    match node.list()? {
        [] => Err(node.problem("this list cannot be empty")),
        items => Ok(items),
    }
}

/// IDs end up in trial names, filters and templates, so they keep to a few characters.
pub fn identifier<'n>(node: &'n Node, punctuation: &str) -> Parsed<&'n str> {
    let text = node.text()?.trim();
    if text.is_empty()
        || !text
            .chars()
            .all(|letter| letter.is_alphanumeric() || punctuation.contains(letter))
    {
        let help = format!("use letters, digits and any of {punctuation}");
        return Err(node
            .problem(format!("{} cannot be an ID", quoted(text)))
            .help(help));
    }
    Ok(text)
}
