use std::{fs, time::Duration};

use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

use super::*;
use crate::a2a::model::ErrorKind;

fn parse(text: &str) -> Result<Behaviors, String> {
    feature::parse(vec![("x.feature".into(), text.into())]).map_err(|fatal| fatal.0)
}

/// A file whose first Then step is on line 4.
fn scenario(steps: &[&str]) -> String {
    let head = "Feature: F\n Scenario: S\n  When a message is received with prefix \"p\"\n  Then";
    format!("{head} {}\n", steps.join("\n  And "))
}

fn steps(lines: &[&str]) -> Vec<Step> {
    parse(&scenario(lines)).unwrap().0.remove(0).steps
}

fn status(state: &'static str, text: Option<&str>) -> Step {
    let text = text.map(Into::into);
    Step::Status { state, text }
}

fn artifacts(steps: &[Step]) -> Vec<&Artifact> {
    let each = steps.iter().filter_map(|step| match step {
        Step::Artifact(artifact) => Some(artifact),
        _ => None,
    });
    each.collect()
}

#[test]
fn either_selector_picks_a_behaviour() {
    let picked = |id, text| builtin().select(id, text).map(|b| b.prefix.as_str());
    assert_eq!(
        picked("tck-artifact-file-url-0a1b", ""),
        Some("tck-artifact-file-url")
    );
    assert_eq!(
        picked("tck-artifact-file-0a1b", ""),
        Some("tck-artifact-file")
    );
    assert_eq!(picked("m1", "tck-cancel please"), Some("tck-cancel"));
    assert_eq!(picked("m1", "tck-cancel-2"), None);
    assert_eq!(picked("m1", "say tck-cancel"), None);
}

#[test]
fn a_task_keeps_its_behaviour_until_a_message_selects_another() {
    let last = |id, text| {
        let turn = builtin().later_turn(Some("tck-multi-turn"), id, text);
        (turn.prefix.unwrap(), turn.steps.last().unwrap().clone())
    };
    let asks = status(state::INPUT_REQUIRED, Some("more input please"));
    assert_eq!(last("m", "more"), ("tck-multi-turn", asks));
    let ends = status(state::COMPLETED, Some("multi-turn complete"));
    assert_eq!(last("m", "DONE now"), ("tck-multi-turn", ends));
    let replies = status(state::COMPLETED, Some("Direct message response"));
    assert_eq!(
        last("tck-message-response-1", ""),
        ("tck-message-response", replies)
    );
}

#[test]
fn with_no_behaviour_the_text_is_echoed() {
    let turn = builtin().first_turn("m", "hi");
    assert_eq!(artifacts(&turn.steps)[0].part, Part::Text("hi".into()));
    assert_eq!(turn.steps.last(), Some(&status(state::COMPLETED, None)));
}

#[test]
fn parts_have_the_literals_that_the_official_kit_checks() {
    let part = |prefix| {
        artifacts(&builtin().get(prefix).unwrap().steps)[0]
            .part
            .to_json()
    };
    assert_eq!(
        part("tck-artifact-text"),
        json!({"text": "Generated text content"})
    );
    assert_eq!(
        part("tck-artifact-data"),
        json!({"data": {"key": "value", "count": 42}})
    );
    assert_eq!(
        part("tck-artifact-file"),
        json!({"raw": "dGNr", "filename": "output.txt", "mediaType": "text/plain"})
    );
}

#[test]
fn chunks_share_an_artifact_and_only_later_ones_append() {
    let steps = steps(&[
        r#"stream an artifact chunk named "n" with a text part "a""#,
        r#"add an artifact with a text part "other""#,
        r#"stream a final artifact chunk with a text part "b""#,
        r#"stream an artifact chunk with a text part "c""#,
    ]);
    let seen: Vec<_> = artifacts(&steps)
        .iter()
        .map(|a| (a.number, a.name.as_deref(), a.append, a.last_chunk))
        .collect();
    let named = Some("n");
    assert_eq!(
        seen,
        [
            (0, named, false, false),
            (1, None, false, false),
            (0, named, true, true),
            (2, None, false, false)
        ]
    );
    assert_eq!(steps.last(), Some(&Step::AwaitCancel));
}

#[test]
fn completing_and_raising_come_last() {
    let pause = Step::Pause(Duration::from_secs(4));
    let wait = "wait for 2x streaming timeout";
    assert_eq!(
        steps(&["complete the task", wait]),
        [pause.clone(), status(state::COMPLETED, None)]
    );
    let raise = Step::Raise {
        kind: ErrorKind::Internal,
        message: "rejected".into(),
    };
    assert_eq!(
        steps(&[r#"reject with error "rejected""#, wait]),
        [pause, raise]
    );
}

#[test]
fn a_doc_string_keeps_its_quotes_and_lines() {
    let steps = steps(&[
        "add an artifact with a text part:\n   \"\"\"\n   say \"hi\"\n\n    # there\n   \"\"\"",
    ]);
    assert_eq!(
        artifacts(&steps)[0].part,
        Part::Text("say \"hi\"\n\n # there".into())
    );
}

#[test]
fn mistakes_name_their_line_and_cause() {
    let done = "complete the task";
    let reply = r#"return a message with a text part "x""#;
    let cases: &[(&[&str], &str)] = &[
        (
            &["finish the task"],
            "4: unknown step: finish the task\n  the nearest known step is: complete the task",
        ),
        (
            &[r#"update the task status to "done""#],
            "4: unknown state \"done\"; use one of submitted,",
        ),
        (
            &[r#"complete the task with the message """#],
            "4: a value in quotes is empty",
        ),
        (
            &["add an artifact with a data part:"],
            "4: this step needs a doc string",
        ),
        (
            &["add an artifact with a data part:\n\"\"\"\n{\n\"\"\""],
            "4: the doc string is not JSON",
        ),
        (
            &["wait for 99999999999999999999 seconds"],
            "4: a pause can last one hour",
        ),
        (
            &[done, done],
            "5: another step of this scenario already ends",
        ),
        (
            &[reply, "wait for 1 second"],
            "5: another step of this scenario already ends",
        ),
        (
            &["wait for 1 second", reply],
            "5: a message is returned in place of a task",
        ),
        (&["complete the task\n  nad more"], "5: not Gherkin"),
    ];
    for (lines, expected) in cases {
        let error = parse(&scenario(lines)).unwrap_err();
        assert!(
            error.starts_with(&format!("x.feature:{expected}")),
            "{error}"
        );
    }
    let good = scenario(&[done]);
    let twice = format!("{good}{}", good.trim_start_matches("Feature: F\n"));
    assert_eq!(
        parse(&twice).unwrap_err(),
        "x.feature:5: x.feature:2 already has the prefix \"p\""
    );
    let pasted = parse(&format!("{good}\u{b}And wait for 1 second\n")).unwrap_err();
    assert!(pasted.ends_with("has the invisible U+000B"), "{pasted}");
    let misspelt = parse(&good.replace("Scenario", "scenario")).unwrap_err();
    assert!(
        misspelt.starts_with("x.feature:3: this step is in no scenario"),
        "{misspelt}"
    );
}

#[test]
fn files_read_alike_however_they_were_saved() {
    let clean = scenario(&[
        "add an artifact with a text part:\n  \"\"\"\n  a\n  b\n  \"\"\"",
        "complete the task",
    ]);
    let folder = tempfile::tempdir().unwrap();
    assert!(
        Behaviors::load(folder.path())
            .unwrap_err()
            .0
            .contains("has no behaviours")
    );
    for saved in [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace("complete the", "Complete  the"),
    ] {
        fs::write(folder.path().join("A.FEATURE"), saved).unwrap();
        assert_eq!(
            Behaviors::load(folder.path()).unwrap(),
            parse(&clean).unwrap()
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_damaged_file_is_read_or_refused_with_its_place(at in 0..600usize, cut in 0..20usize, junk in "[\"\n|:#@é0 ]{0,4}") {
        let mut text = BUILTIN.get_file("artifacts.feature").unwrap().contents_utf8().unwrap().to_owned();
        text.replace_range(at..at + cut, &junk);
        if let Err(error) = parse(&text) {
            prop_assert!(error.starts_with("x.feature:"), "{}", error);
        }
    }
}

#[test]
fn a_no_break_space_is_a_space_except_in_a_string() {
    let text = scenario(&[r#"complete the task with the message "a~b""#]);
    let clean = parse(&text.replace('~', "\u{a0}")).unwrap();
    assert!(format!("{clean:?}").contains(r"a\u{a0}b"));
    assert_eq!(parse(&text.replace([' ', '~'], "\u{a0}")).unwrap(), clean);
}
