use chrono::{DateTime, TimeDelta};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use super::{Options, Recording, validate};
use crate::aaep::{
    compose::{self, chunk, lifecycle, state},
    message::{Kind, Message, TYPE_URI, merged, stamp},
    reply,
    rule::Rule,
};

const WHOLE: Options = Options {
    level: 3,
    each: false,
    partial: false,
};

/// One session of these bodies, a second apart. A body that is a reply is left as it is.
fn session(bodies: impl IntoIterator<Item = Value>) -> Vec<Value> {
    let all = [lifecycle(Kind::Started)]
        .into_iter()
        .chain(bodies)
        .chain([lifecycle(Kind::Completed)]);
    let mut clock = DateTime::UNIX_EPOCH + TimeDelta::days(20_000);
    let sealed = all.map(|mut body| {
        let gap = body
            .as_object_mut()
            .unwrap()
            .shift_remove("after")
            .and_then(|gap| gap.as_i64());
        clock += TimeDelta::seconds(gap.unwrap_or(1));
        let timed = merged(body, json!({"timestamp": stamp(clock)}));
        if timed.get("subscription_id").is_some() {
            timed
        } else {
            compose::seal("agent", "sess_1", timed)
        }
    });
    sealed.collect()
}

fn lines(messages: &[Value]) -> String {
    messages
        .iter()
        .map(|message| format!("{message}\n"))
        .collect()
}

/// The line, rule and path of each error and warning.
fn problems(text: &str, options: Options) -> Vec<(usize, &'static str, String)> {
    let all = validate(text.as_bytes(), options)
        .unwrap()
        .problems
        .into_iter();
    all.filter(|problem| problem.severity != "info")
        .map(|problem| (problem.line, problem.rule, problem.path))
        .collect()
}

fn rules(bodies: impl IntoIterator<Item = Value>) -> Vec<&'static str> {
    problems(&lines(&session(bodies)), WHOLE)
        .into_iter()
        .map(|(_, rule, _)| rule)
        .collect()
}

fn answer(ask: &Value, decision: &str) -> Value {
    reply::to(ask, decision, "sub_1", DateTime::UNIX_EPOCH)
}

fn send_email() -> [Value; 2] {
    compose::call("send_email", "success", json!({"irreversible": true}))
}

#[test]
fn every_layout_gives_the_same_verdict() {
    let events = session([merged(
        state("idle", "thinking"),
        json!({"urgency": "high"}),
    )]);
    let plain = lines(&events);
    let layouts = [
        (plain.clone(), 2),
        (format!("\u{feff}{}", plain.replace('\n', "\r\n\r\n")), 3),
        (plain.replace('\n', "\r"), 2),
        (plain.replace('\n', ""), 1),
        (json!(events).to_string(), 1),
        (format!("[\n{}\n]", plain.trim().replace('\n', ",\n")), 3),
        (
            events
                .iter()
                .map(|event| format!(": hello\nevent: aaep.event\ndata: {event}\n\n"))
                .collect(),
            7,
        ),
    ];
    for (text, line) in layouts {
        assert_eq!(
            problems(&text, WHOLE),
            [(line, Rule::UrgencyValue.id(), "$.urgency".into())],
            "{text}"
        );
    }
}

#[test]
fn in_printed_json_the_line_is_that_of_the_field() {
    let mut ask = compose::clarification("multiple_choice", 30);
    ask["choices"][1]["label"] = json!(404);
    for text in [
        format!("{:#}", json!(session([ask.clone()]))),
        format!("{:#}", session([ask])[1]),
    ] {
        let line = text
            .lines()
            .position(|line| line.contains("\"label\": 404"))
            .unwrap()
            + 1;
        assert_eq!(
            problems(&text, WHOLE),
            [(
                line,
                Rule::ClarificationPayload.id(),
                "$.choices[1].label".into()
            )]
        );
    }
}

#[test]
fn a_broken_line_affects_no_other() {
    let events = session([]);
    for broken in [
        "{\"type\":",
        "{'type': 1}",
        "plain text",
        "{\"a\": \"unclosed",
    ] {
        let text = format!("{}\n{broken}\n{}\n", events[0], events[1]);
        assert_eq!(
            problems(&text, WHOLE),
            [(2, Rule::JsonObject.id(), "$".into())],
            "{broken}"
        );
    }
}

#[test]
fn input_with_nothing_to_judge_is_refused() {
    for (text, cause) in [
        (&b" \n"[..], "no message"),
        (b"[]", "no message"),
        (b"\xFF\xFE{\0}\0", "UTF-16"),
    ] {
        assert!(validate(text, WHOLE).unwrap_err().contains(cause));
    }
}

#[test]
fn an_excerpt_needs_no_start_or_end() {
    let events = session([
        state("idle", "thinking"),
        state("thinking", "deciding"),
        state("deciding", "thinking"),
    ]);
    let excerpt = lines(&events[2..4]);
    let found: Vec<_> = problems(&excerpt, WHOLE)
        .into_iter()
        .map(|(_, rule, _)| rule)
        .collect();
    assert_eq!(
        found,
        [Rule::SessionStarts, Rule::StartsIdle, Rule::TerminalEvent].map(Rule::id)
    );
    assert_eq!(
        problems(
            &excerpt,
            Options {
                partial: true,
                ..WHOLE
            }
        ),
        []
    );
    assert_eq!(
        problems(
            &excerpt,
            Options {
                each: true,
                ..WHOLE
            }
        ),
        []
    );
}

#[test]
fn positions_may_count_in_any_unit_from_either_start() {
    // Five scalars, six UTF-16 units, ten bytes, four clusters.
    let text = "ae\u{301}\u{1f600}\u{e9}";
    for position in [4, 5, 6, 10] {
        for base in [0, 3] {
            let second = [
                chunk("out_b", text, base, "word"),
                chunk("out_b", "", base + position, "completion"),
            ];
            assert_eq!(
                rules(
                    [chunk("out_a", "One", 0, "completion")]
                        .into_iter()
                        .chain(second)
                ),
                [""; 0]
            );
        }
    }
    assert_eq!(
        rules([
            chunk("out_a", "One ", 0, "word"),
            chunk("out_a", "two", 3, "completion")
        ]),
        [Rule::Position.id()]
    );
}

#[test]
fn what_is_unusual_but_legal_is_not_blamed() {
    let ([first, first_done], [second, second_done]) = (
        compose::call("a", "success", json!({})),
        compose::call("a", "timeout", json!({})),
    );
    let helper = json!({"producer": {"agent_id": "helper"}});
    let found = rules([
        merged(
            state("idle", "thinking"),
            json!({"type": format!("{TYPE_URI}agent.state.changed"), "summary_normal_yo": "Mo n ronu."}),
        ),
        merged(state("idle", "reading"), helper),
        first,
        second,
        second_done,
        state("calling_tool", "thinking"),
        first_done,
        json!({"type": "https://example.org/types/noted", "anything": 1}),
        merged(
            compose::progress(5),
            json!({"summary_normal": "The task-management-system-v2 keeps a password: unknown"}),
        ),
    ]);
    assert_eq!(found, [""; 0]);
    let mut redelivered = session([state("idle", "thinking")]);
    redelivered.extend(redelivered.clone());
    assert_eq!(problems(&lines(&redelivered), WHOLE), []);
}

#[test]
fn an_irreversible_call_needs_a_confirmation_of_its_own() {
    let ask = compose::confirmation("Send it.", 60);
    let then = |before: &[Value]| rules(before.iter().cloned().chain(send_email()));
    assert_eq!(then(&[]), [Rule::ConfirmedFirst.id()]);
    // A recording of events alone does not show the reply.
    assert_eq!(then(std::slice::from_ref(&ask)), [""; 0]);
    assert_eq!(then(&[ask.clone(), answer(&ask, "accept")]), [""; 0]);
    assert_eq!(
        then(&[ask.clone(), answer(&ask, "reject")]),
        [Rule::RejectHonoured.id()]
    );
    assert_eq!(
        then(&[&[ask.clone(), answer(&ask, "accept")][..], &send_email()].concat()),
        [Rule::ConfirmedFirst.id()]
    );
    let unconfirmed = lines(&session(send_email()));
    assert_eq!(
        problems(&unconfirmed, Options { level: 1, ..WHOLE })[0].1,
        Rule::IrreversibleUnconfirmed.id()
    );
}

#[test]
fn a_harmless_call_after_a_modified_action_is_not_taken_for_the_action() {
    let accepting_with = |fields: Value| {
        let session_with = |decision, fields| {
            let ask = compose::confirmation("Send it.", 60);
            let reply = merged(answer(&ask, decision), fields);
            let [call, done] = compose::call("save_draft", "success", json!({}));
            lines(&session([ask, reply, call, done])).replace("sess_1", &format!("sess_{decision}"))
        };
        let text = session_with("accept", fields) + &session_with("reject", json!({}));
        Vec::from_iter(problems(&text, WHOLE).into_iter().map(|(_, rule, _)| rule))
    };
    // The one call after a plain accept is the action, so it may not follow a reject.
    assert_eq!(accepting_with(json!({})), [Rule::RejectHonoured.id()]);
    let modified = json!({"modified_action": {"to": "someone else"}});
    assert_eq!(accepting_with(modified), [""; 0]);
}

#[test]
fn a_countdown_and_a_reply_without_a_handshake_can_pass() {
    let (first, second) = (
        compose::confirmation("One.", 60),
        compose::confirmation("Two.", 120),
    );
    let later = |body| merged(body, json!({"after": 60}));
    let messages = session([
        first.clone(),
        answer(&first, "reject"),
        second,
        later(compose::progress(50)),
        later(state("idle", "thinking")),
    ]);
    let mut recording = Recording::default();
    for (index, message) in messages.iter().enumerate() {
        recording.add(
            Message {
                index,
                ..Message::parse(message.to_string().as_bytes())
            },
            WHOLE,
        );
    }
    let verdicts = recording.finish(WHOLE);
    for rule in [Rule::Countdown, Rule::SubReplyAnySubscription] {
        assert!(
            verdicts.has_held(rule) && !verdicts.is_broken(rule),
            "{rule:?}"
        );
    }
}

/// More than the reader holds at once, and than a session is kept for after its end.
fn many_sessions() -> Vec<Value> {
    let padding = json!({"summary_detailed": "1 ".repeat(300)});
    let one = |number| {
        let named = merged(
            padding.clone(),
            json!({"session_id": format!("sess_n{number}")}),
        );
        session([])
            .into_iter()
            .map(move |event| merged(event, named.clone()))
    };
    (0..2200).flat_map(one).collect()
}

#[test]
fn sessions_far_apart_in_a_long_file_are_still_held_against_each_other() {
    let (first, second) = (
        compose::confirmation("Send it.", 60),
        compose::confirmation("Send it.", 60),
    );
    let asking = |id: &str, ask: &Value, decision| {
        let [call, done] = compose::call("send", "success", json!({}));
        let messages = session([ask.clone(), answer(ask, decision), call, done]);
        lines(&messages).replace("sess_1", id)
    };
    let (between, stray) = (many_sessions(), &session([compose::progress(5)])[1]);
    let text = [
        asking("sess_1", &first, "accept"),
        lines(&between),
        lines(std::slice::from_ref(stray)),
        asking("sess_2", &second, "reject"),
        lines(&session([first])).replace("sess_1", "sess_3"),
        lines(&[
            between[0].clone(),
            merged(between[1].clone(), json!({"session_id": "sess_2"})),
        ]),
    ];
    let found = problems(&text.concat(), WHOLE).into_iter();
    let found = Vec::from_iter(found.map(|(line, rule, _)| (line - between.len(), rule)));
    let expected = [
        (7, Rule::NothingAfterTerminal),
        (11, Rule::RejectHonoured),
        (18, Rule::EventIdUnique),
        (18, Rule::OneTerminal),
    ];
    let expected = expected.map(|(line, rule)| (line, rule.id()));
    assert_eq!(
        found,
        [
            &expected[..2],
            &[(15, Rule::TokenUnique.id())],
            &expected[2..]
        ]
        .concat()
    );
}

#[test]
fn a_message_past_the_limit_is_refused_wherever_it_ends() {
    for size in [1 << 20, 5 << 20] {
        let large = json!({"chunk": "x".repeat(size)});
        for text in [format!("{{}}\n{large}\n"), format!("[{{}},\n{large}]")] {
            let refusal = validate(text.as_bytes(), WHOLE).unwrap_err();
            assert!(refusal.contains("line 2 is larger"), "{refusal}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damaged_input_gets_lines_that_exist(cuts in prop::collection::vec((any::<prop::sample::Index>(), "[\\[\\]{},:\"\n\\\\é9-]{0,2}"), 1..6)) {
        let ask = compose::confirmation("Send it.", 60);
        let events = session([ask.clone(), answer(&ask, "accept"), chunk("out_a", "One", 0, "completion")]);
        for whole in [lines(&events), format!("{:#}", json!(events))] {
            let mut text = whole.into_bytes();
            for (place, patch) in &cuts {
                let at = place.index(text.len());
                text.splice(at..=at, patch.bytes());
            }
            let last = text.split(|byte| *byte == b'\n').count();
            for problem in validate(&text[..], WHOLE).unwrap().problems {
                prop_assert!((1..=last).contains(&problem.line));
            }
        }
    }
}
