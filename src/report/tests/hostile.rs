//! Whatever an agent says stays text.

use std::sync::Arc;

use serde_json::json;

use super::*;
use crate::engine::{Event, Failure, Outcome, Reason, Wire, files::is_unprintable, sample};

const HOSTILE: &str = "</script><script>alert(1)</script><!-- ]]> \0 \x1b[2J\u{9b}\u{202e}\u{ffff} \
    \" onload=\"x ``` `id` $(id) ' [a](http://b) | {0} %s {{x}}\n::error::forged\r\n```\n# Traceback";

/// A run with `text` in every place that an agent or a user can fill.
fn saying(text: &str) -> RunResult {
    let mut exchange =
        sample::exchange(Wire::Http, &format!("http://localhost/{text}"), text, text);
    exchange.label = text.into();
    exchange.note = Some(text.into());
    exchange.request.headers.push(text, text);
    exchange.events.push(Event {
        data: text.into(),
        ..Event::default()
    });
    let failure = Failure {
        seen_in: Some(text.into()),
        printed: vec![crate::engine::text::printable(text)],
        ..Failure::new(text, text, text).shown_by(&Arc::new(exchange))
    };
    let outcomes = [
        Outcome::Fail(vec![failure.clone()]),
        Outcome::Fail(vec![failure]),
        Outcome::Pass,
        Outcome::NotTestable(text.into()),
        Outcome::NotApplicable(text.into()),
        Outcome::KitError(text.into()),
    ];
    let trials = outcomes.into_iter().enumerate().map(|(n, outcome)| {
        let mut trial = sample::trial(&format!("must::grpc::ID-{n}::{text}"), outcome);
        trial.spec.requirement.push_str(text);
        trial.notes.push(text.into());
        trial.known = matches!(n, 1 | 2).then(|| text.into());
        trial
    });
    RunResult {
        target: text.into(),
        card: Some(json!({"name": text, text: [{text: text}]})),
        notes: vec![text.into()],
        incomplete: Some(text.into()),
        reasons: vec![Reason::to_fail("quoted", text)],
        ..sample::run(trials.collect())
    }
}

/// Backticks in the title of a user's scenario enclose code.
fn without_code_tags(html: &str) -> String {
    html.replace("<code>", "").replace("</code>", "")
}

fn assert_printable(name: &str, text: &str) {
    assert_eq!(
        text.chars().find(|c| is_unprintable(*c) && *c != '\n'),
        None,
        "{name}"
    );
    assert!(
        !text.lines().any(|line| line.trim_start().starts_with("::")),
        "{name}"
    );
}

#[test]
fn markup_has_the_same_tags_and_attributes_as_for_harmless_text() {
    // With a space, so that no ID is one word, which a page would link.
    let [hostile, harmless] = [HOSTILE, "harm less"].map(|text| {
        let mut written = Written::by(&saying(text));
        (written.0.values_mut()).for_each(|page| *page = without_code_tags(page));
        written
    });
    let skeleton = |text: &str| -> String {
        let lines = text.lines().filter(|line| !line.contains("{\"exchange\":"));
        lines
            .flat_map(|line| line.matches(['<', '>', '"']))
            .collect()
    };
    for name in [OVERVIEW, TRIALS, JUNIT, BADGE] {
        assert_eq!(
            skeleton(&hostile.0[name]),
            skeleton(&harmless.0[name]),
            "{name}"
        );
        assert_eq!(
            hostile.0[name].matches('<').count(),
            harmless.0[name].matches('<').count()
        );
        assert!(!hostile.0[name].contains(['\0', '\x1b']), "{name}");
    }
    assert_printable(OVERVIEW, &hostile.0[OVERVIEW]);
    assert_printable(JUNIT, &hostile.0[JUNIT]);
}

#[test]
fn json_and_junit_give_the_text_back() {
    let written = Written::by(&saying(HOSTILE));
    let json = written.json();
    assert_eq!(json["agent_card"]["name"], HOSTILE);
    assert_eq!(
        json["trials"][0]["failures"][0]["exchange"]["response"]["body"],
        HOSTILE
    );
    let junit = written.junit();
    let case = &junit.test_suites[0].test_cases[0];
    assert!(
        case.name
            .ends_with(&crate::engine::text::printable(HOSTILE))
    );
}

#[test]
fn the_terminal_gets_no_control_character_and_no_forged_line() {
    let run = saying(HOSTILE);
    assert_printable(
        "summary",
        &terminal::summary(&run, &[HOSTILE.into()], false),
    );
    for trial in &run.trials {
        assert_printable("failure", &terminal::failure(&run, trial, false));
    }
}

#[test]
fn markdown_has_it_only_escaped_or_fenced() {
    let markdown = markdown::render(&saying(HOSTILE));
    assert_printable(MARKDOWN, &markdown);
    let mut fence = None;
    for line in markdown.lines() {
        if let Some(open) = fence {
            fence = fence.filter(|_| !line.trim_start().starts_with(open));
            assert!(fence.is_some() || line == open);
        } else if line.starts_with("```") {
            fence = line.strip_suffix("text");
        } else if let Some(title) = line.strip_prefix("<details><summary>") {
            assert_eq!(without_code_tags(title).matches('<').count(), 1, "{line}");
        } else if line != "</details>" {
            let mut unescaped = line.replace("\\\\", "");
            for c in ['<', '`', '[', '$', ':'] {
                unescaped = unescaped.replace(&format!("\\{c}"), "");
            }
            assert!(
                !unescaped.contains(['<', '`', '[', '$']) && !unescaped.contains("://"),
                "{line}"
            );
        }
    }
    assert_eq!(fence, None);
}

#[test]
fn a_flood_of_text_makes_reports_of_bounded_size() {
    let flood = "é".repeat(400_000);
    let mut exchange = sample::exchange(Wire::Http, "http://localhost/", "", &flood);
    exchange.events = vec![Event::default(); 5_000];
    let failure = Failure::new("body", "less", "this").shown_by(&Arc::new(exchange));
    let run = sample::run(vec![sample::trial(
        "must::grpc::LIST-001::a",
        Outcome::Fail(vec![failure]),
    )]);
    let written = Written::by(&run);
    let evidence = &written.json()["trials"][0]["failures"][0]["exchange"];
    let kept = evidence["response"]["body"].as_str().unwrap().len();
    assert!(kept < crate::engine::cut::WHOLE);
    assert_eq!(evidence["omitted_bytes"], flood.len() - kept);
    assert!(written.0[TRIALS].len() < flood.len());
}
