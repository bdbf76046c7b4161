//! Builds the unusual, unknown and broken events that the `Tester` expects a subscriber to survive.

use chrono::{FixedOffset, SecondsFormat, Utc};
use serde_json::{Map, Value, json};

use super::mock_producer::AGENT;
use crate::aaep::{
    compose::{self, body, lifecycle},
    message::{CONTEXT, Kind, TYPE_URI, merged, new_id, without},
    rule::Rule,
};

pub const WELL_FORMED: [Rule; 23] = [
    Rule::SubCompletedSession,
    Rule::SubErroredSession,
    Rule::SubCancelledSession,
    Rule::SubProgressAndHandoff,
    Rule::SubUnknownType,
    Rule::SubUnknownExtension,
    Rule::SubMinimalEnvelope,
    Rule::SubFutureType,
    Rule::SubUriType,
    Rule::SubUnknownFields,
    Rule::SubUnknownState,
    Rule::SubFieldOrder,
    Rule::SubPrettyJson,
    Rule::SubUnicode,
    Rule::SubLanguageTags,
    Rule::SubTimestamps,
    Rule::SubInterleaved,
    Rule::SubEmptyChunk,
    Rule::SubLargeMessage,
    Rule::SubDeepNesting,
    Rule::SubSplitFrames,
    Rule::SubBurst,
    Rule::SubRedelivery,
];

pub const MALFORMED: [Rule; 8] = [
    Rule::SubOutOfOrder,
    Rule::SubBadIdentifiers,
    Rule::SubBadJson,
    Rule::SubNotAnObject,
    Rule::SubMissingFields,
    Rule::SubWrongTypes,
    Rule::SubNullType,
    Rule::SubOversized,
];

/// Decomposed Yoruba, Arabic, and an emoji of several code points.
pub const UNUSUAL_TEXT: &str = "E\u{323} ka\u{301}a\u{300}bo\u{323}\u{300}. \u{645}\u{631}\u{62d}\u{628}\u{627} \u{1f469}\u{200d}\u{1f9af}";

/// Events in a burst, where the subscriber has set no lower rate.
const BURST: u64 = 100;

pub enum Stimulus {
    /// A body, to be sealed as the subscriber's terms allow.
    Event(Value),
    Exactly(String),
    InPieces(String),
}

pub fn extended(data: Value) -> Value {
    json!({"@context": [CONTEXT, "https://example.org/tckext/context/v1"], "extensions": {"tckext": data}})
}

pub fn reversed(event: &Value) -> Value {
    let fields = event.as_object().into_iter().flatten().rev();
    fields
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect::<Map<_, _>>()
        .into()
}

/// A body in the envelope of the kit as a producer.
pub fn sealed(session: &str, body: Value) -> Value {
    compose::seal(AGENT, session, body)
}

pub fn minimal(event: Value) -> Value {
    let optional = ["localization_hints", "risk_level", "reversibility"];
    merged(
        without(event, &optional),
        json!({"producer": {"agent_id": AGENT}}),
    )
}

/// One whole session, with the test's own messages inside it.
pub fn script(rule: Rule, session: &str, rate: Option<u64>) -> Vec<Stimulus> {
    let (mut start, mut end) = (lifecycle(Kind::Started), lifecycle(Kind::Completed));
    match rule {
        Rule::SubErroredSession => end = lifecycle(Kind::Errored),
        Rule::SubCancelledSession => end = lifecycle(Kind::Cancelled),
        Rule::SubOutOfOrder => {
            start["sequence_number"] = json!(0);
            end["sequence_number"] = json!(3);
        }
        _ => {}
    }
    let mut script = vec![Stimulus::Event(start)];
    script.extend(events(rule).into_iter().map(Stimulus::Event));
    script.extend(
        texts(rule, session, rate)
            .into_iter()
            .map(Stimulus::Exactly),
    );
    if rule == Rule::SubSplitFrames {
        let event = sealed(
            session,
            thinking(json!({"summary_normal": "Caf\u{e9}, in pieces."})),
        );
        script.push(Stimulus::InPieces(event.to_string()));
    }
    script.push(Stimulus::Event(end));
    script
}

fn thinking(changes: Value) -> Value {
    merged(compose::state("idle", "thinking"), changes)
}

fn events(rule: Rule) -> Vec<Value> {
    let output = new_id("out");
    let progress = |changes| merged(compose::progress(50), changes);
    // Strings have their own limit, so size comes from several.
    let padded = |kib: usize| {
        thinking(extended(
            json!({"padding": vec!["lorem ipsum ".repeat(85); kib]}),
        ))
    };
    match rule {
        Rule::SubCompletedSession => {
            let [call, result] =
                compose::call("look_up", "success", json!({"args_summary": "topic=moon"}));
            let (calling, writing) = (
                compose::state("idle", "calling_tool"),
                compose::state("calling_tool", "writing_output"),
            );
            vec![
                calling,
                call,
                result,
                writing,
                compose::chunk(&output, "The moon is far.", 0, "completion"),
            ]
        }
        Rule::SubProgressAndHandoff => vec![compose::handoff(), compose::progress(90)],
        Rule::SubUnknownType => {
            let fields = json!({"type": "tckext:weather.changed", "summary_normal": "It is raining.", "urgency": "normal", "depth": 3});
            vec![without(
                merged(extended(json!({})), fields),
                &["extensions"],
            )]
        }
        Rule::SubFutureType => vec![
            json!({"type": "aaep:agent.memory.updated", "aaep_version": "1.9.0", "summary_normal": "Noted."}),
        ],
        Rule::SubUriType => vec![thinking(
            json!({"type": format!("{TYPE_URI}agent.state.changed")}),
        )],
        Rule::SubUnknownExtension => vec![thinking(extended(
            json!({"mood": "calm", "scores": [1, 2.5, null]}),
        ))],
        Rule::SubUnknownFields => vec![thinking(
            json!({"aaep_version": "1.9.0", "confidence": {"level": 0.9}}),
        )],
        Rule::SubUnknownState => vec![compose::state("idle", "pondering_quietly")],
        Rule::SubUnicode => vec![thinking(json!({"summary_normal": UNUSUAL_TEXT}))],
        Rule::SubLanguageTags => {
            let hints = [
                ("en", "ltr"),
                ("zh-Hant-TW", "auto"),
                ("ar-SA", "rtl"),
                ("qaa", "ltr"),
            ];
            let tagged = |(tag, direction)| {
                progress(
                    json!({"localization_hints": {"primary_language": tag, "text_direction": direction}}),
                )
            };
            hints.map(tagged).into()
        }
        Rule::SubEmptyChunk => vec![
            compose::chunk(&output, "Hel", 0, "none"),
            compose::chunk(&output, "lo", 3, "none"),
            compose::chunk(&output, "", 5, "completion"),
        ],
        Rule::SubLargeMessage => vec![padded(60)],
        Rule::SubOversized => vec![padded(100)],
        Rule::SubDeepNesting => vec![thinking(extended(
            (0..16).fold(json!({}), |inner, _| json!({"deeper": inner})),
        ))],
        Rule::SubOutOfOrder => [2, 1]
            .map(|number| progress(json!({"sequence_number": number})))
            .into(),
        _ => Vec::new(),
    }
}

fn texts(rule: Rule, session: &str, rate: Option<u64>) -> Vec<String> {
    let event = |changes| sealed(session, thinking(changes));
    let plain = event(json!({}));
    let values = match rule {
        Rule::SubPrettyJson => return vec![format!("{plain:#}")],
        Rule::SubBadJson => {
            return vec![
                plain.to_string()[..60].to_owned(),
                "this is not JSON".into(),
            ];
        }
        Rule::SubMinimalEnvelope => vec![without(minimal(plain), &["urgency", "summary_normal"])],
        Rule::SubFieldOrder => vec![reversed(&plain)],
        Rule::SubTimestamps => {
            // Each has a session of its own, since a coarser time would seem to run backwards.
            let now = Utc::now();
            let east = FixedOffset::east_opt(19_800).map(|offset| now.with_timezone(&offset));
            let offset = east.map(|time| time.to_rfc3339_opts(SecondsFormat::Millis, false));
            let times = [SecondsFormat::Micros, SecondsFormat::Secs]
                .map(|format| now.to_rfc3339_opts(format, true));
            let brief = |time: String| {
                let id = new_id("sess");
                [Kind::Started, Kind::Completed].map(|kind| {
                    sealed(
                        &id,
                        merged(
                            lifecycle(kind),
                            json!({"timestamp": time, "urgency": "critical"}),
                        ),
                    )
                })
            };
            offset.into_iter().chain(times).flat_map(brief).collect()
        }
        Rule::SubInterleaved => {
            let other = new_id("sess");
            let [start, end] =
                [Kind::Started, Kind::Completed].map(|kind| sealed(&other, lifecycle(kind)));
            vec![start, plain, end]
        }
        Rule::SubBurst => {
            let count = rate.unwrap_or(BURST).min(BURST) as usize;
            (1..=count)
                .map(|percent| sealed(session, compose::progress(percent)))
                .collect()
        }
        Rule::SubRedelivery => vec![plain.clone(), plain],
        Rule::SubBadIdentifiers => vec![event(
            json!({"event_id": "not an ID", "timestamp": "yesterday"}),
        )],
        Rule::SubMissingFields => {
            let bare = sealed(session, body(Kind::Output, "", json!({})));
            let lacking = ["type", "event_id", "session_id", "timestamp", "producer"]
                .map(|field| without(event(json!({})), &[field]));
            lacking.into_iter().chain([bare, json!({})]).collect()
        }
        Rule::SubNotAnObject => vec![json!([1, 2]), json!("text"), json!(7), Value::Null],
        Rule::SubWrongTypes => vec![
            event(json!({"timestamp": 1_780_000_000})),
            event(json!({"producer": "text", "summary_normal": 7, "to_state": []})),
        ],
        Rule::SubNullType => vec![event(json!({"type": null}))],
        _ => Vec::new(),
    };
    values.iter().map(Value::to_string).collect()
}
