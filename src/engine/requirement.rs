//! Parses a specification's requirements into a ledger. Each protocol has one, and reports cite it.

use std::{collections::BTreeMap, fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::{Fatal, TrialSpec, from_yaml};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Level {
    Must,
    Should,
    May,
}

impl Level {
    pub const ALL: [Self; 3] = [Self::Must, Self::Should, Self::May];

    /// The spelling in trial names, folders and flags.
    pub fn slug(self) -> &'static str {
        match self {
            Self::Must => "must",
            Self::Should => "should",
            Self::May => "may",
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.slug().to_uppercase())
    }
}

impl FromStr for Level {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::ALL
            .into_iter()
            .find(|level| level.slug().eq_ignore_ascii_case(text.trim()))
            .ok_or_else(|| format!("unknown level {text:?}; use must, should or may"))
    }
}

/// What a requirement rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    Keyword,
    Proto,
    Standard,
    Example,
    Prose,
    Inference,
}

impl Basis {
    pub const ALL: [Self; 6] = [
        Self::Keyword,
        Self::Proto,
        Self::Standard,
        Self::Example,
        Self::Prose,
        Self::Inference,
    ];

    /// Whether the specification states such a rule, so that it can be a MUST.
    pub fn can_block(self) -> bool {
        matches!(self, Self::Keyword | Self::Proto | Self::Standard)
    }
}

impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Keyword => "a keyword sentence",
            Self::Proto => "the proto",
            Self::Standard => "an included standard",
            Self::Example => "an example",
            Self::Prose => "lower-case wording",
            Self::Inference => "our inference",
        })
    }
}

/// Where an earlier release had a requirement's trials. Users' files still name them so.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Former {
    pub level: Level,
    /// None for the requirement's own.
    pub id: Option<String>,
    /// The slugs of the trials that were there. Empty for all.
    #[serde(default)]
    pub tests: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Requirement {
    pub id: String,
    pub level: Level,
    pub section: String,
    /// None for a user's own test, and in a ledger that records none.
    pub basis: Option<Basis>,
    /// Where the basis is, if the section does not make it plain.
    pub note: Option<String>,
    /// The rule, in our words.
    pub summary: String,
    /// Why no black-box test can exist. A requirement has this or tests, never both.
    #[serde(default)]
    pub reason: Option<String>,
    /// The protocol's official kit has the same ID.
    #[serde(default)]
    pub official: bool,
    #[serde(default)]
    pub formerly: Vec<Former>,
}

impl Requirement {
    /// A trial of this requirement, with the names that it had before.
    pub fn trial(&self, transport: &str, slug: &str, title: &str) -> TrialSpec {
        let spec = |level, id| TrialSpec::new(level, transport, id, slug, title);
        let former_names = (self.formerly.iter())
            .filter(|was| was.tests.is_empty() || was.tests.iter().any(|test| test == slug))
            .map(|was| spec(was.level, was.id.as_deref().unwrap_or(&self.id)).name)
            .collect();
        TrialSpec {
            former_names,
            ..spec(self.level, &self.id)
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Section {
    pub title: String,
    /// Appended to the ledger's `url` to reach this section.
    pub anchor: String,
}

/// All requirements of one specification.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ledger {
    /// How a failure cites the specification, as in "A2A 1.0".
    pub title: String,
    /// The exact release that the ledger follows.
    pub version: String,
    pub url: String,
    #[serde(default)]
    pub sections: BTreeMap<String, Section>,
    pub requirements: Vec<Requirement>,
}

impl Ledger {
    pub fn parse(yaml: &str) -> Result<Self, Fatal> {
        from_yaml(yaml).map_err(|error| Fatal(format!("bad ledger: {error}")))
    }

    pub fn get(&self, id: &str) -> Option<&Requirement> {
        self.requirements.iter().find(|entry| entry.id == id)
    }

    /// Where to read a section, if the ledger knows it.
    pub fn link(&self, section: &str) -> Option<String> {
        let anchor = &self.sections.get(section)?.anchor;
        Some(format!("{}{anchor}", self.url))
    }
}
