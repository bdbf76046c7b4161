//! Reads `scenarios/requirements/aaep-statements.yaml`, which says what became of each normative
//! sentence of chapter 5. Used by `explain`.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::engine::from_yaml;

#[derive(Deserialize)]
struct List {
    /// Why no test can exist, by a short name.
    reasons: BTreeMap<String, String>,
    statements: Vec<Statement>,
}

#[derive(Deserialize)]
struct Statement {
    section: String,
    /// The gist, in our words.
    says: String,
    #[serde(default)]
    requirements: Vec<String>,
    /// Why the statement, or what the requirements leave of it, cannot be tested.
    reason: Option<String>,
    /// What could be tested, but is not.
    gap: Option<String>,
}

fn list() -> List {
    let text = include_str!("../../scenarios/requirements/aaep-statements.yaml");
    from_yaml(text).expect("the built-in list of statements parses")
}

/// Lines that give each statement which a requirement covers, and what is left of it.
pub fn behind(requirement: &str) -> Vec<String> {
    let List {
        reasons,
        statements,
    } = list();
    let covered = statements
        .iter()
        .filter(|it| it.requirements.iter().any(|id| id == requirement));
    let lines = covered.flat_map(|it| {
        let reason = it.reason.as_ref().and_then(|name| reasons.get(name));
        let rest = reason
            .into_iter()
            .chain(&it.gap)
            .map(|text| format!("{:11}{text}", ""));
        [format!("§{:<9} {}", it.section, it.says)]
            .into_iter()
            .chain(rest)
    });
    lines.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::aaep::ledger;

    #[test]
    fn each_sentence_of_chapter_5_has_a_requirement_or_a_reason() {
        let List {
            reasons,
            statements,
        } = list();
        // As interop/aaep/statements.py counts them in the chapter.
        assert_eq!((ledger().version.as_str(), statements.len()), ("1.0.0", 58));
        for Statement {
            says,
            requirements,
            reason,
            ..
        } in &statements
        {
            assert!(!requirements.is_empty() || reason.is_some(), "{says}");
            assert!(
                requirements.iter().all(|id| ledger().get(id).is_some()),
                "{says}"
            );
            assert!(
                reason.iter().all(|name| reasons.contains_key(name)),
                "{says}"
            );
        }
        let is_used = |name: &String| statements.iter().any(|it| it.reason.as_ref() == Some(name));
        assert!(reasons.keys().all(is_used));
    }

    #[test]
    fn each_requirement_of_chapter_5_has_a_sentence() {
        let all = ledger().requirements.iter();
        let of_chapter = all.filter(|it| it.section.starts_with("5."));
        let covered = Vec::from_iter(list().statements.into_iter().flat_map(|it| it.requirements));
        let alone = of_chapter.filter(|it| !covered.contains(&it.id));
        assert_eq!(Vec::from_iter(alone.map(|it| &it.id)), [""; 0]);
    }
}
