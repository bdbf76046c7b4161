//! Tests of reading and matching. Running scenarios is tested through the binary, in `tests/kit`.

mod errors;
mod files;
mod matching;
mod properties;

use super::{
    load::{self, Loaded},
    parse::Document,
};
use crate::a2a;

/// Uses every kind of step, and most keys.
const SAMPLE: &str = include_str!("../../../../tests/kit/scenarios/passing.acts.yaml");

fn read(text: &str) -> Loaded {
    let mut loaded = Loaded::default();
    loaded.add("my.acts.yaml", text, &mut Document::parse(text, None));
    loaded
}

/// A document of one test, with these lines in the test.
fn document(test: &str) -> String {
    let lines: String = test
        .lines()
        .map(|line| format!("        {line}\n"))
        .collect();
    format!(
        "acts_version: \"1.0\"\nspec_version: \"1.0\"\nsuites:\n  - id: mine\n    name: Mine\n    tests:\n      \
         - id: MY-001\n        name: A test\n        level: must\n{lines}"
    )
}

/// A document of one step, with these lines in the step.
fn with_step(step: &str) -> String {
    document(&format!(
        "steps:\n  - id: one\n    {}",
        step.replace('\n', "\n    ")
    ))
}

#[test]
fn the_builtin_scenarios_load_without_a_warning() {
    let loaded = load::read_builtin();
    let problems = [loaded.errors, loaded.warnings].concat();
    assert!(problems.is_empty(), "{}", problems.join("\n\n"));
    assert!(
        loaded
            .scenarios
            .iter()
            .all(|test| test.requirement.is_some())
    );
}

#[test]
fn the_schema_takes_our_files_and_refuses_slips() {
    let schema = jsonschema::validator_for(&super::schema()).unwrap();
    let errors = |text: &str| {
        let file: serde_json::Value = serde_saphyr::from_str(text).unwrap();
        schema
            .iter_errors(&file)
            .map(|error| error.to_string())
            .collect::<Vec<_>>()
    };
    assert_eq!(errors(SAMPLE), [""; 0]);
    for (right, wrong) in [
        ("level: must", "level: shall"),
        ("expect:", "expects:"),
        ("get_task", "get_tasks"),
    ] {
        assert_ne!(
            errors(&SAMPLE.replacen(right, wrong, 1)),
            [""; 0],
            "{wrong}"
        );
    }
}

#[test]
fn the_manual_has_every_key_and_its_examples_load() {
    let manual = include_str!("../../../../docs/scenarios.md").replace("\r\n", "\n");
    let examples = manual
        .split("```yaml\n")
        .skip(1)
        .filter_map(|rest| rest.split("```").next());
    for example in examples {
        let loaded = read(&if example.contains("acts_version") {
            example.to_owned()
        } else {
            document(example)
        });
        assert_eq!([loaded.errors, loaded.warnings].concat(), [""; 0]);
    }
    let keys = super::format::STEPS
        .iter()
        .flat_map(|step| step.keys())
        .chain(super::format::OPERATORS.keys());

    for word in keys
        .map(|key| key.name)
        .chain(a2a::fixtures::Given::names())
    {
        assert!(
            manual.contains(&format!("`{word}")),
            "docs/scenarios.md lacks {word}"
        );
    }
}
