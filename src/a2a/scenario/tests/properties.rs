//! Seeded searches for a file that crashes the parser, or a value that it misreads.

use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};
use serde_json::{Value, json};

use super::{
    SAMPLE,
    matching::{RAW, verdict},
    read,
};

fn json_value() -> impl Strategy<Value = Value> {
    let text = prop_oneof![
        "[^{]{0,8}",
        select(&["true", "null", "~", "1.0", "0x1f", "no", "*a", "<<", ""][..])
            .prop_map(String::from)
    ];
    let text = text.prop_filter("YAML forbids it", |text| {
        !text.contains(crate::engine::files::is_unprintable)
    });
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        (-1e30..1e30).prop_map(Value::from),
        text.prop_map(Value::from),
    ];
    leaf.prop_recursive(3, 16, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::btree_map("[a-z<]{0,3}", inner, 0..4).prop_map(Value::from_iter),
        ]
    })
}

const SPLINTERS: &[&str] = &[
    "",
    "{",
    "}",
    "[",
    "]",
    "{{",
    "}}",
    "\"",
    "'",
    ": ",
    ", ",
    "\n",
    "\t",
    " ",
    "- ",
    "*hello",
    "&a ",
    "<<: ",
    "!x ",
    "#",
    "|",
    ".",
    "[*]",
    "é",
    "\u{feff}",
    "\0",
    "-1",
    "99999999999999999999",
    "null",
    "---\n",
    "{{$uuid}}",
    "{{é.é[",
    "not: ",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_file_loads_or_is_refused_with_its_place(
        edits in prop::collection::vec((any::<Index>(), 0..12usize, select(SPLINTERS)), 1..4),
    ) {
        let mut text = SAMPLE.to_owned();
        for (at, length, splinter) in edits {
            let start = text.floor_char_boundary(at.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + length), splinter);
        }
        let loaded = read(&text);
        prop_assert!(!loaded.scenarios.is_empty() || !loaded.errors.is_empty());
        for error in loaded.errors {
            prop_assert!(error.contains("--> my.acts.yaml:") && error.contains('^'), "{error}");
        }
    }

    #[test]
    fn any_json_equals_itself_and_nothing_more(value in json_value()) {
        let assertion = format!("{{x-equals: {value}}}");
        prop_assert_eq!(verdict(RAW, &assertion, &value), "");
        prop_assert_ne!(verdict(RAW, &assertion, &json!([value])), "");
    }
}
