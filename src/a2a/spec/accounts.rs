//! `scenarios/requirements/a2a-statements.yaml`: what became of each normative statement. Read by
//! `explain` and `spec`.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::engine::{Fatal, from_yaml};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Accounts {
    /// The release of the specification.
    pub version: String,
    /// Why no black-box test can exist, by a short name.
    pub reasons: BTreeMap<String, String>,
    pub statements: Vec<Statement>,
    pub required_fields: Vec<RequiredField>,
    /// The fingerprint of all that a section has beside its statements: tables, examples, prose.
    pub sections: BTreeMap<String, String>,
}

/// A sentence with a MUST, a SHOULD or a MAY.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Statement {
    /// A section's number, or the name of the proto's message in whose comments it is.
    pub section: String,
    pub fingerprint: String,
    #[serde(default)]
    pub must: usize,
    #[serde(default)]
    pub should: usize,
    #[serde(default)]
    pub may: usize,
    /// The gist, in our words.
    pub says: String,
    #[serde(default)]
    pub requirements: Vec<String>,
    /// Why the statement, or what the requirements leave of it, cannot be tested.
    pub reason: Option<String>,
    /// What could be tested, but is not.
    pub gap: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RequiredField {
    /// As in `Task.id`.
    pub field: String,
    #[serde(default)]
    pub requirements: Vec<String>,
    pub gap: Option<String>,
}

impl Accounts {
    pub fn builtin() -> Result<Self, Fatal> {
        from_yaml(include_str!(
            "../../../scenarios/requirements/a2a-statements.yaml"
        ))
        .map_err(|error| Fatal(format!("bad list of statements: {error}")))
    }
}

impl Statement {
    pub fn keywords(&self) -> [usize; 3] {
        [self.must, self.should, self.may]
    }
}

/// The names of the proto's messages have small letters, and the numbers of sections have none.
pub fn is_in_proto(section: &str) -> bool {
    section.contains(char::is_lowercase)
}

pub fn cite(section: &str) -> String {
    if is_in_proto(section) {
        format!("proto {section}")
    } else {
        format!("§{section}")
    }
}
