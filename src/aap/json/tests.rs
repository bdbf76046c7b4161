use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

fn canonical(text: &str) -> String {
    String::from_utf8(Document::of(text.as_bytes()).unwrap().canonical()).unwrap()
}

fn problem(text: &[u8]) -> Problem {
    Document::of(text).unwrap_err().problem
}

#[test]
fn numbers_are_spelled_as_python_spells_them() {
    for (text, python) in [
        ("-0", "0"),
        ("-0.0", "-0.0"),
        ("0e0", "0.0"),
        ("1E2", "100.0"),
        ("0.50", "0.5"),
        ("0.0001", "0.0001"),
        ("0.00001", "1e-05"),
        ("-0.000012345", "-1.2345e-05"),
        ("1e-7", "1e-07"),
        ("1e15", "1000000000000000.0"),
        ("1e16", "1e+16"),
        ("15e299", "1.5e+300"),
        ("2.98023223876953125e-8", "2.9802322387695312e-08"),
        ("4.9e-324", "5e-324"),
        ("1e-999", "0.0"),
        ("-1e999", "-Infinity"),
        (
            "-340282366920938463463374607431768211457",
            "-340282366920938463463374607431768211457",
        ),
    ] {
        assert_eq!(canonical(text), python, "{text}");
    }
}

#[test]
fn strings_are_escaped_as_python_escapes_them() {
    assert_eq!(canonical("\"é🚀\x7f/\""), r#""\u00e9\ud83d\ude80\u007f/""#);
    assert_eq!(
        canonical(r#""\/\u0041\u000A\u001F\u0022\\""#),
        r#""/A\n\u001f\"\\""#
    );
    assert_eq!(canonical(r#""\uDE80\uD83D\u0041""#), r#""\ude80\ud83dA""#);
}

#[test]
fn keys_sort_by_code_point_at_every_depth() {
    assert_eq!(
        canonical(
            r#" { "🚀":[{"b":1, "a":{"d":0,"c":0}},{"z":0,"\n":0}], "Ａ":2, "a ":3, "a":{} } "#
        ),
        r#"{"a":{},"a ":3,"\uff21":2,"\ud83d\ude80":[{"a":{"c":0,"d":0},"b":1},{"\n":0,"z":0}]}"#
    );
}

#[test]
fn a_repeated_key_is_noticed_in_any_spelling_and_the_last_stands() {
    let document = Document::of(br#"[{"a":1,"b":2,"\u0061":3}]"#).unwrap();
    assert_eq!(document.duplicate_key(), Some(&b"a"[..]));
    assert_eq!(document.canonical(), br#"[{"a":3,"b":2}]"#);
}

#[test]
fn any_member_can_be_left_out() {
    for text in [r#"{"a":1,"b":2}"#, r#"{"b":2,"a":1}"#] {
        let document = Document::of(text.as_bytes()).unwrap();
        for (field, rest) in document.fields().iter().zip([br#"{"b":2}"#, br#"{"a":1}"#]) {
            let mut out = Vec::new();
            document.write_without(Some(field), &mut out);
            assert_eq!(out, rest);
        }
    }
}

#[test]
fn what_is_not_json_is_named() {
    assert_eq!(problem(b"[NaN]"), Problem::NotFinite);
    assert_eq!(problem(b"[-Infinity]"), Problem::NotFinite);
    assert_eq!(problem(b"\"\t\""), Problem::Control);
    assert_eq!(problem(b"\"caf\xe9 au lait\""), Problem::Encoding);
    assert_eq!(problem(b"\"\xed\xa0\x80\""), Problem::Encoding);
    assert_eq!(problem(b"{}{}"), Problem::Trailing);
    for text in [
        "[01]",
        "[1.]",
        "[.5]",
        "[1,]",
        "{'a':1}",
        r#"["\x"]"#,
        r#"["\u+123"]"#,
    ] {
        assert!(
            matches!(problem(text.as_bytes()), Problem::Expected(_)),
            "{text}"
        );
    }
}

#[test]
fn every_prefix_of_an_object_is_cut() {
    let text = r#"{"a":[true,null,-1.5e+3],"é\n\ud83d\ude80":{}}"#.as_bytes();
    for length in 0..text.len() {
        assert_eq!(problem(&text[..length]), Problem::Cut, "{length}");
    }
}

#[test]
fn nesting_is_allowed_up_to_the_limit() {
    let nested = |depth| r#"{"b":0,"a":"#.repeat(depth) + "0" + &"}".repeat(depth);
    let sorted = r#"{"a":"#.repeat(MAX_DEPTH) + "0" + &r#","b":0}"#.repeat(MAX_DEPTH);
    assert_eq!(canonical(&nested(MAX_DEPTH)), sorted);
    assert_eq!(problem(nested(MAX_DEPTH + 1).as_bytes()), Problem::TooDeep);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn accepts_what_serde_json_accepts_and_keeps_the_value(
        tokens in prop::collection::vec(prop::sample::select(vec![
            "{", "}", "[", "]", ",", ":", " ", "\"a\":", "\"é\"", "\"", "\\", "1", "0.5", "null",
            "{\"b\":1,\"a\":[2]}",
        ]), 0..6)
    ) {
        let text = format!("[{}]", tokens.concat());
        let read = |text: &[u8]| serde_json::from_slice::<serde_json::Value>(text).ok();
        let ours = Document::of(text.as_bytes()).ok().map(|document| read(&document.canonical()));
        prop_assert_eq!(ours, read(text.as_bytes()).map(Some));
    }
}
