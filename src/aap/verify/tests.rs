use std::io::{self, Cursor};

use serde_json::{Value, json};

use super::*;
use crate::aap::{hash_payload, json::MAX_DEPTH, rules::Rule};

const ABSENT: &str = "<absent>";

fn id(number: usize) -> String {
    format!("00000000-0000-4000-8000-{number:012x}")
}

fn hash(value: &Value) -> String {
    hash_payload(value).unwrap().to_string()
}

/// Rightly hashed and linked actions; `change` gets each one, with its line, before it is sealed.
fn sealed(count: usize, change: impl Fn(usize, &mut Value)) -> Vec<String> {
    let mut previous = Value::Null;
    let seal = |line| {
        let mut action = json!({
            "action_id": id(line), "actor": "agent", "context_hash": hash(&json!(line)),
            "decision": "route", "hash_prev": previous, "session_id": id(0),
            "timestamp": "2026-03-04T10:30:00Z",
        });
        change(line, &mut action);
        action
            .as_object_mut()
            .unwrap()
            .retain(|_, value| value != ABSENT);
        previous = hash(&action).into();
        action["hash_self"] = previous.clone();
        action.to_string()
    };
    (1..=count).map(seal).collect()
}

fn chain(count: usize) -> Vec<String> {
    sealed(count, |_, _| {})
}

fn check_bytes(text: &[u8]) -> Verification {
    verify(text, &Expectations::default())
}

fn check(lines: &[String]) -> Verification {
    check_bytes(lines.join("\n").as_bytes())
}

fn findings(found: &Verification) -> Vec<(u64, Vec<Rule>)> {
    assert_eq!(found.unreadable, None);
    let listed = found.findings.listed();
    listed
        .map(|(line, finding)| {
            (
                line,
                finding
                    .violations
                    .iter()
                    .map(|violation| violation.rule)
                    .collect(),
            )
        })
        .collect()
}

fn broken_with(field: &str, value: &Value) -> Vec<(u64, Rule)> {
    let found = check(&sealed(3, |line, action| {
        if line == 2 {
            action[field] = value.clone();
        }
    }));
    assert_eq!(found.unreadable, None);
    let broken = |rule: &Rule| Some((found.findings.first(*rule)?.line, *rule));
    Rule::ALL.iter().filter_map(broken).collect()
}

#[test]
fn a_bad_field_breaks_its_own_rule_alone() {
    for (field, value, rule) in [
        ("actor", json!(ABSENT), Rule::Required),
        ("hash_prev", json!(ABSENT), Rule::Required),
        ("actor", json!(null), Rule::Type),
        ("session_id", json!(7), Rule::Type),
        ("context_hash", json!(null), Rule::Type),
        ("tool", json!(["a"]), Rule::Type),
        ("confidence_score", json!("0.5"), Rule::Type),
        ("confidence_score", json!(true), Rule::Type),
        ("intent_metadata", json!([]), Rule::Type),
        ("extension", json!("a.b"), Rule::Type),
        ("action_id", json!("act-2"), Rule::ActionId),
        (
            "action_id",
            json!("00000000-0000-1000-8000-000000000002"),
            Rule::ActionId,
        ),
        (
            "action_id",
            json!("00000000-0000-4000-c000-000000000002"),
            Rule::ActionId,
        ),
        ("action_id", json!(id(1)), Rule::UniqueId),
        ("decision", json!("ROUTE"), Rule::Decision),
        (
            "timestamp",
            json!("2026-03-04T10:30:00+01:00"),
            Rule::Timestamp,
        ),
        ("timestamp", json!("yesterday"), Rule::Timestamp),
        ("timestamp", json!("2026-03-04T10:30:00"), Rule::Zone),
        ("confidence_score", json!(1.0000001), Rule::Confidence),
        ("confidence_score", json!(-1e-9), Rule::Confidence),
        ("confidence_score", json!(null), Rule::NullOptional),
        ("result_hash", json!("a".repeat(40)), Rule::HashShape),
        ("parameters_hash", json!("g".repeat(64)), Rule::HashShape),
        ("hash_prev", json!(""), Rule::HashShape),
        ("hash_prev", json!(null), Rule::Link),
        ("session_id", json!(id(9)), Rule::OneSession),
        ("parameters", json!({"prompt": "a b"}), Rule::RawPayload),
        ("result", json!(0), Rule::RawPayload),
        ("extension", json!({"run_id": 1}), Rule::Namespace),
        ("extension", json!({".run_id": 1}), Rule::Namespace),
        ("extension", json!({"actor": {}}), Rule::Override),
        (
            "extension",
            json!({"vendor": {"run": 1}}),
            Rule::NestedNamespace,
        ),
        (
            "extension",
            json!({"vendor.Prompt": "hello"}),
            Rule::LooksRaw,
        ),
        (
            "intent_metadata",
            json!({"steps": [{"log": "I should look"}]}),
            Rule::LooksRaw,
        ),
        ("chain_of_thought", json!("First, I"), Rule::LooksRaw),
    ] {
        assert_eq!(broken_with(field, &value), [(2, rule)], "{field}: {value}");
    }
}

#[test]
fn unusual_but_legal_fields_break_nothing() {
    let first = serde_json::from_str::<Value>(&chain(1)[0]).unwrap();
    for (field, value) in [
        ("tool", json!(null)),
        ("result_hash", json!(null)),
        ("result", json!(null)),
        ("actor", json!("")),
        ("decision", json!("complete")),
        ("confidence_score", json!(0)),
        ("confidence_score", json!(1)),
        ("confidence_score", json!(-0.0)),
        ("confidence_score", json!(1e-7)),
        ("timestamp", json!("1999-01-01T00:00:00+00:00")),
        ("action_id", json!(id(0xabc).to_uppercase())),
        (
            "hash_prev",
            json!(first["hash_self"].as_str().unwrap().to_uppercase()),
        ),
        ("a_later_field", json!({"hash_self": 1})),
        (
            "extension",
            json!({"a.actor": {"plain": 1}, "b:c": 2, "example.com/d": 3}),
        ),
        (
            "intent_metadata",
            json!({"result": "ok", "prompt": "[REDACTED:0a1b2c3d]", "args": 2}),
        ),
    ] {
        assert_eq!(broken_with(field, &value), [], "{field}: {value}");
    }
}

#[test]
fn a_session_id_that_is_no_uuid_draws_one_warning() {
    let found = check(&sealed(3, |_, action| {
        action["session_id"] = json!("sess_1")
    }));
    assert_eq!(findings(&found), []);
    let warnings = found.findings.warnings();
    let counts = warnings.map(|(first, count)| (first.violation.rule, count));
    assert_eq!(Vec::from_iter(counts), [(Rule::SessionId, 1)]);
}

#[test]
fn any_changed_byte_is_one_finding_on_its_line() {
    let lines = chain(3);
    for (index, line) in lines.iter().enumerate() {
        for at in 0..line.len() {
            for new in ["1", "x"].into_iter().filter(|new| *new != &line[at..=at]) {
                let mut edited = lines.clone();
                edited[index].replace_range(at..=at, new);
                let found = check(&edited);
                let mut blamed: Vec<_> = found.findings.listed().map(|(line, _)| line).collect();
                blamed.extend(found.unreadable.and_then(|why| why.line));
                assert_eq!(blamed, [index as u64 + 1], "{}", edited[index]);
            }
        }
    }
}

#[test]
fn any_dropped_moved_or_copied_line_is_one_finding() {
    let lines = chain(6);
    let expectations = Expectations {
        head: check(&lines).head,
        ..Expectations::default()
    };
    let count = |lines: &[String]| {
        verify(lines.join("\n").as_bytes(), &expectations)
            .findings
            .count()
    };
    for from in 0..lines.len() {
        let mut dropped = lines.clone();
        let line = dropped.remove(from);
        assert_eq!(count(&dropped), 1, "drop {from}");
        for to in 0..lines.len() {
            let mut moved = dropped.clone();
            moved.insert(to, line.clone());
            assert_eq!(count(&moved), u64::from(from != to), "move {from} to {to}");
            let mut swapped = lines.clone();
            swapped.swap(from, to);
            assert_eq!(
                count(&swapped),
                u64::from(from != to),
                "swap {from} and {to}"
            );
        }
        for to in 0..=lines.len() {
            let mut copied = lines.clone();
            copied.insert(to, line.clone());
            assert_eq!(count(&copied), 1, "copy {from} to {to}");
        }
    }
}

#[test]
fn a_second_chain_in_the_file_is_one_finding() {
    let other = sealed(4, |line, action| {
        action["action_id"] = id(100 + line).into();
        action["session_id"] = id(99).into();
    });
    let found = check(&[chain(4), other].concat());
    assert_eq!(findings(&found), [(5, vec![Rule::OneSession, Rule::Link])]);
    let found = check(&[chain(4), chain(4)].concat());
    assert_eq!(findings(&found), [(5, vec![Rule::Link, Rule::UniqueId])]);
}

#[test]
fn separate_edits_are_separate_findings() {
    let mut lines = chain(8);
    lines[2] = lines[2].replace("agent", "other");
    lines.remove(5);
    lines.remove(0);
    let expected = [(1, Rule::FirstLink), (2, Rule::OwnHash), (5, Rule::Link)];
    assert_eq!(
        findings(&check(&lines)),
        expected.map(|(line, rule)| (line, vec![rule]))
    );
}

#[test]
fn a_repeated_key_is_a_finding_although_the_hash_holds() {
    let mut lines = chain(2);
    lines[1] = lines[1].replacen('{', r#"{"actor":"hidden","#, 1);
    assert_eq!(findings(&check(&lines)), [(2, vec![Rule::DuplicateKey])]);
}

#[test]
fn a_hash_over_unescaped_text_is_accepted_with_a_note() {
    let mut action: Value = serde_json::from_str(&chain(1)[0]).unwrap();
    action.as_object_mut().unwrap().shift_remove("hash_self");
    action["actor"] = "é🚀\\u00e9\n\x7f".into();
    action["hash_self"] = Digest::of(action.to_string().as_bytes()).to_string().into();
    let found = check(&[action.to_string()]);
    assert_eq!((findings(&found), found.notes.len()), (vec![], 1));
}

#[test]
fn the_head_shows_a_dropped_tail_and_an_added_one() {
    let lines = chain(5);
    let expectations = Expectations {
        head: check(&lines[..3]).head,
        ..Expectations::default()
    };
    let first = |count| findings(&verify(lines[..count].join("\n").as_bytes(), &expectations));
    assert_eq!(first(3), []);
    assert_eq!(first(2), [(2, vec![Rule::Head])]);
    assert_eq!(first(5), [(4, vec![Rule::Head])]);
}

#[test]
fn many_findings_are_counted_and_each_rule_keeps_an_example() {
    let found = check(&sealed(300, |line, action| {
        action[if line < 300 { "decision" } else { "timestamp" }] = "?".into();
    }));
    let listed = findings(&found);
    assert_eq!((found.findings.count(), listed.len()), (300, 101));
    assert_eq!(listed[100], (300, vec![Rule::Timestamp]));
}

#[test]
fn a_file_as_people_save_it_reads_the_same() {
    let lines = chain(3);
    let text = format!("\u{feff}\r\n{}\r\n \t\r\n", lines.join(" \r\n\r\n"));
    let found = check_bytes(text.as_bytes());
    assert_eq!((findings(&found), found.head), (vec![], check(&lines).head));
}

#[test]
fn what_cannot_be_read_is_named_with_its_line() {
    let lines = chain(2);
    let utf16: Vec<_> = format!("\u{feff}{}", lines[0])
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for (text, cause) in [
        (utf16, "UTF-16"),
        (lines.join("\r").into(), "CR alone"),
        (lines.concat().into(), "share this line"),
        (format!("[{}]", lines[0]).into(), "JSON Lines"),
        ("null".into(), "null, not a JSON object"),
        ("[".repeat(MAX_DEPTH + 1).into(), "limit of 512 levels"),
    ] {
        let why = check_bytes(&[b"\n\n", &text[..]].concat())
            .unreadable
            .unwrap();
        assert!(why.line == Some(3) && why.cause.contains(cause), "{why:?}");
    }
}

#[test]
fn an_endless_line_is_refused_at_the_limit() {
    let input = Cursor::new(chain(1).concat() + "\n").chain(io::repeat(b' '));
    let found = verify_on_all_cores(input, &Expectations::default(), |_| {});
    assert_eq!(
        found.unreadable,
        Some(Unreadable {
            line: Some(2),
            cause: too_long()
        })
    );
}

#[test]
fn line_numbers_and_order_hold_across_chunks_and_threads() {
    let mut lines = chain(4000);
    lines.remove(3500);
    lines[1200] = lines[1200].replace("agent", "other");
    let text = lines.join("\n\n");
    let (size, mut seen) = (text.len() as u64, 0);
    let found = verify_on_all_cores(Cursor::new(text), &Expectations::default(), |bytes| {
        seen += bytes
    });
    assert_eq!(
        findings(&found),
        [(2401, vec![Rule::OwnHash]), (7001, vec![Rule::Link])]
    );
    assert_eq!((found.actions, seen), (3999, size));
}

#[test]
fn input_that_arrives_a_byte_at_a_time_reads_the_same() {
    struct Trickle<'a>(&'a [u8]);
    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.read(&mut buffer[..1])
        }
    }
    let text = format!("\u{feff}{}", chain(2).join("\r\n"));
    let found = verify(Trickle(text.as_bytes()), &Expectations::default());
    assert_eq!((findings(&found), found.actions), (vec![], 2));
}
