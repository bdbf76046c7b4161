//! Holds the statements, the ledger, the scenarios and the generated page to each other.

use std::collections::{BTreeSet, HashSet};

use super::{
    accounts::{Accounts, Statement, is_in_proto},
    compare::{self, OUR_PROTO},
    extract::{Extract, fingerprint, keywords},
    interface, page,
};
use crate::{
    a2a::{
        self,
        model::{DIALECTS, Dialect, V1_0, descriptor},
    },
    engine::{Basis, Level},
};

fn accounts() -> Accounts {
    Accounts::builtin().unwrap()
}

#[test]
fn every_keyword_of_the_release_is_accounted_for() {
    let accounts = accounts();
    assert_eq!(accounts.version, V1_0.ledger().version);
    let total = |in_proto| {
        let statements = || {
            accounts
                .statements
                .iter()
                .filter(|each| is_in_proto(&each.section) == in_proto)
        };
        [0, 1, 2].map(|level| {
            statements()
                .map(|each| each.keywords()[level])
                .sum::<usize>()
        })
    };
    // `grep -ow KEYWORD FILE | wc -l` on the two files of v1.0.1.
    assert_eq!(total(false), [171, 108, 55]);
    assert_eq!(total(true), [8, 1, 4]);
}

#[test]
fn each_statement_has_tests_or_says_why_not() {
    let (accounts, ledger) = (accounts(), V1_0.ledger());
    for statement in &accounts.statements {
        let known = statement.requirements.iter().map(|id| {
            ledger
                .get(id)
                .unwrap_or_else(|| panic!("{id} is not in the ledger"))
        });
        let tested = known
            .filter(|requirement| requirement.reason.is_none())
            .count()
            > 0;
        assert!(
            tested || statement.reason.is_some() || statement.gap.is_some(),
            "{statement:?}"
        );
        assert!(
            statement
                .reason
                .iter()
                .all(|name| accounts.reasons.contains_key(name)),
            "{statement:?}"
        );
        assert!(
            accounts.sections.contains_key(&statement.section),
            "{statement:?}"
        );
    }
    for name in accounts.reasons.keys() {
        assert!(
            accounts
                .statements
                .iter()
                .any(|each| each.reason.as_ref() == Some(name)),
            "{name} is unused"
        );
    }
}

#[test]
fn every_required_field_is_accounted_for() {
    let accounts = accounts();
    let marked: BTreeSet<String> = V1_0
        .pool()
        .all_messages()
        .flat_map(|message| message.fields().collect::<Vec<_>>())
        .filter(descriptor::is_required)
        .map(|field| format!("{}.{}", field.parent_message().name(), field.name()))
        .collect();
    assert_eq!(
        marked,
        accounts
            .required_fields
            .iter()
            .map(|each| each.field.clone())
            .collect()
    );
    for field in &accounts.required_fields {
        assert_ne!(
            field.requirements.is_empty(),
            field.gap.is_none(),
            "{field:?}"
        );
        for id in &field.requirements {
            assert!(
                V1_0.ledger()
                    .get(id)
                    .is_some_and(|known| known.reason.is_none()),
                "{field:?}"
            );
        }
    }
}

#[test]
fn a_requirement_has_trials_or_a_reason_and_never_both() {
    DIALECTS.into_iter().for_each(trials_match_the_ledger);
    let accounts = accounts();
    for requirement in &V1_0.ledger().requirements {
        assert!(
            accounts.sections.contains_key(&requirement.section),
            "{requirement:?} cites no real section"
        );
    }
}

fn trials_match_the_ledger(dialect: &'static Dialect) {
    let settings = a2a::Settings {
        dialects: vec![dialect],
        ..a2a::Settings::default()
    };
    let (trials, ledger) = (a2a::list(&settings).unwrap(), dialect.ledger());
    for trial in &trials {
        assert_eq!(
            ledger.get(&trial.requirement).map(|known| known.level),
            Some(trial.level),
            "{}",
            trial.name
        );
    }
    let tested: HashSet<&str> = trials.iter().map(|trial| &*trial.requirement).collect();
    let wrong = ledger
        .requirements
        .iter()
        .filter(|each| tested.contains(&*each.id) == each.reason.is_some());
    assert_eq!(wrong.map(|each| &*each.id).collect::<Vec<_>>(), [""; 0]);
    for requirement in &ledger.requirements {
        let basis = requirement.basis.expect(&requirement.id);
        assert!(
            basis.can_block() || requirement.level != Level::Must,
            "{requirement:?}"
        );
    }
}

#[test]
fn only_what_the_specification_states_is_a_must() {
    let accounts = accounts();
    for requirement in &V1_0.ledger().requirements {
        let (id, level) = (&requirement.id, requirement.level);
        let basis = requirement.basis.expect(id);
        if basis == Basis::Keyword {
            // The counts run from MUST to MAY. A rule can be milder than its sentence.
            let strong_enough = |each: &Statement| {
                let counts = &each.keywords()[..=level as usize];
                each.requirements.contains(id) && counts.iter().any(|count| *count > 0)
            };
            assert!(
                accounts.statements.iter().any(strong_enough),
                "no sentence with a {level} is linked to {id}"
            );
        } else if basis != Basis::Proto {
            assert!(requirement.note.is_some(), "{id} needs a note");
        }
    }
}

#[test]
fn the_page_of_requirements_is_current() {
    let committed =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/requirements.md"))
            .unwrap();
    assert!(
        committed.replace("\r\n", "\n") == page(&accounts()),
        "run: cargo run -q -- explain --all > docs/requirements.md"
    );
}

const TEXT: &str = "\
## 1. Kettles

A kettle **MUST** boil. It is made of steel. It [MAY](#whistles) whistle, e.g. when
done.

### Lids

A lid SHOULD:

- fit
- stay on

```text
MUST is no rule in an example.
```

## Appendix A. Cups

- Cups MUST NOT leak
- Saucers MAY match
";

fn stored(markdown: &str) -> Vec<Statement> {
    let each = Extract::of(markdown, "")
        .sentences
        .into_iter()
        .map(|sentence| {
            let [must, should, may] = keywords(&sentence.text);
            Statement {
                fingerprint: fingerprint(&sentence.text),
                section: sentence.section,
                says: sentence.text,
                must,
                should,
                may,
                requirements: Vec::new(),
                reason: None,
                gap: None,
            }
        });
    each.collect()
}

#[test]
fn sentences_are_found_in_prose_lists_and_comments() {
    let proto = "// Not this MUST.\nsyntax = \"proto3\";\nmessage Cup {\n  // In ml. It MUST be\n  // positive.\n  int32 size = 1;\n}\n";
    let found = Extract::of(TEXT, proto).sentences;
    let found: Vec<(&str, &str)> = found
        .iter()
        .map(|each| (&*each.section, &*each.text))
        .collect();
    assert_eq!(
        found,
        [
            ("1", "A kettle MUST boil."),
            ("1", "It MAY whistle, e.g. when done."),
            ("1", "A lid SHOULD: fit stay on"),
            ("A", "Cups MUST NOT leak"),
            ("A", "Saucers MAY match"),
            ("Cup", "It MUST be positive."),
        ]
    );
}

#[test]
fn edits_are_told_apart_and_formatting_is_no_edit() {
    let changes = |new: String| {
        let lines = compare::statements(&stored(TEXT), &Extract::of(&new, "").sentences);
        lines
            .iter()
            .map(|line| {
                line.split_whitespace()
                    .take(2)
                    .collect::<Vec<_>>()
                    .join(" ")
            })
            .collect::<Vec<_>>()
    };
    assert_eq!(
        changes(
            TEXT.replace("**MUST**", "MUST")
                .replace("#whistles", "#w")
                .replace("when\n", "when ")
        ),
        [""; 0]
    );
    assert_eq!(
        changes(TEXT.replace("**MUST** boil", "SHOULD boil")),
        ["changed §1"]
    );
    assert_eq!(changes(TEXT.replace("- stay on", "- lock")), ["changed §1"]);
    assert_eq!(
        changes(TEXT.replace("- Cups MUST NOT leak\n", "")),
        ["removed §A"]
    );
    assert_eq!(
        changes(TEXT.replace("### Lids", "### 1.1. Lids")),
        ["moved §1"]
    );
    assert_eq!(
        changes(TEXT.replace("- Cups MUST NOT leak\n", "") + "- Spoons MUST stir\n"),
        ["added §A", "removed §A"]
    );
}

#[test]
fn a_change_on_the_wire_is_named() {
    let ours = interface::items(OUR_PROTO).unwrap();
    assert_eq!(
        ours.values()
            .filter(|item| item.ends_with("REQUIRED"))
            .count(),
        accounts().required_fields.len()
    );
    let edited = OUR_PROTO
        .replacen(
            "message Task {",
            "message Task {\n  optional int64 generation = 99;",
            1,
        )
        .replacen("ROLE_AGENT = 2", "ROLE_AGENT = 3", 1);
    assert_eq!(
        compare::wire(&ours, &interface::items(&edited).unwrap()),
        [
            "added    field Task.generation  optional int64 = 99",
            "changed  value Role.ROLE_AGENT  was `2`, now `3`"
        ]
    );
    assert!(
        interface::items("message {")
            .unwrap_err()
            .starts_with("line 1: ")
    );
}
