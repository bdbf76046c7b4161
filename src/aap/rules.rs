//! Lists AAP's rules and describes a violation of one, for the verifier and its reports.

use std::{fmt, sync::LazyLock};

use crate::engine::{Ledger, Level, Requirement};

pub(crate) fn ledger() -> &'static Ledger {
    static LEDGER: LazyLock<Ledger> = LazyLock::new(|| {
        Ledger::parse(include_str!("../../scenarios/requirements/aap.yaml"))
            .expect("a unit test parses the built-in ledger")
    });
    &LEDGER
}

macro_rules! rules {
    ($($name:ident $id:literal $slug:literal,)*) => {
        /// A requirement of the ledger that has a check.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum Rule { $($name),* }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub fn id(self) -> &'static str {
                match self { $(Self::$name => $id),* }
            }

            /// The last part of the rule's test name.
            pub fn slug(self) -> &'static str {
                match self { $(Self::$name => $slug),* }
            }
        }
    };
}

// When one line breaks several rules, they are shown in this order: causes before effects.
rules! {
    DuplicateKey "AAP-HASH-003" "no-duplicate-keys",
    OwnHash "AAP-HASH-001" "own-hash",
    Required "AAP-FIELD-001" "required-fields",
    Type "AAP-FIELD-002" "field-types",
    ActionId "AAP-FIELD-003" "action-id",
    Decision "AAP-FIELD-005" "decision",
    Timestamp "AAP-FIELD-006" "timestamp",
    Confidence "AAP-FIELD-007" "confidence",
    HashShape "AAP-HASH-002" "sha-256",
    RawPayload "AAP-PRIV-001" "no-raw-payloads",
    Namespace "AAP-EXT-001" "namespaced",
    Override "AAP-EXT-002" "no-override",
    OneSession "AAP-CHAIN-003" "one-session",
    FirstLink "AAP-CHAIN-001" "first-link",
    Link "AAP-CHAIN-002" "links",
    UniqueId "AAP-FIELD-004" "unique-ids",
    Head "AAP-CHAIN-004" "head",
    Report "AAP-CHAIN-005" "report",
    Zone "AAP-FIELD-008" "time-zone",
    NullOptional "AAP-FIELD-009" "unset-left-out",
    NestedNamespace "AAP-EXT-003" "prefix-namespace",
    LooksRaw "AAP-PRIV-002" "nothing-looks-raw",
    SessionId "AAP-PRIV-003" "session-id",
}

impl Rule {
    pub fn requirement(self) -> &'static Requirement {
        static ENTRIES: LazyLock<Vec<&Requirement>> = LazyLock::new(|| {
            let entry = |rule: &Rule| ledger().get(rule.id());
            Rule::ALL.iter().filter_map(entry).collect()
        });
        ENTRIES[self as usize]
    }

    pub fn is_must(self) -> bool {
        self.requirement().level == Level::Must
    }
}

/// One way in which an action breaks a rule. Text from the file is quoted in canonical form,
/// which is printable ASCII.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Violation {
    pub rule: Rule,
    /// The field.
    pub at: String,
    pub expected: String,
    pub actual: String,
}

impl Violation {
    #[cold]
    pub fn new(
        rule: Rule,
        at: impl Into<String>,
        expected: impl Into<String>,
        actual: impl Into<String>,
    ) -> Self {
        Self {
            rule,
            at: at.into(),
            expected: expected.into(),
            actual: actual.into(),
        }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}: expected {}, got {}",
            self.at, self.expected, self.actual
        )
    }
}

/// Canonical text, cut to fit a message.
pub(crate) fn excerpt(text: &[u8]) -> String {
    /// Room for a quoted SHA-256 value with a prefix.
    const MAX: usize = 80;
    let shown = String::from_utf8_lossy(&text[..text.len().min(MAX)]);
    if text.len() > MAX {
        format!("{shown}... ({} bytes)", text.len())
    } else {
        shown.into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_requirement_has_a_check_or_a_reason() {
        for entry in &ledger().requirements {
            let checked = Rule::ALL.iter().any(|rule| rule.id() == entry.id);
            assert_ne!(checked, entry.reason.is_some(), "{}", entry.id);
            assert!(ledger().link(&entry.section).is_some(), "{}", entry.id);
        }
        for rule in Rule::ALL {
            assert_eq!(rule.requirement().id, rule.id());
        }
    }
}
