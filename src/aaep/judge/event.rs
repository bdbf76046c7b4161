//! Judges one event by itself. Called for each event of a live run or a validated file.

use std::sync::Arc;

use serde_json::{Map, Value};

use crate::aaep::{
    message::{Kind, Message, Unreadable, core_name, show, strings},
    rule::Rule,
    schema,
    verdicts::{Finding, Verdicts},
};

const RESERVED_NAMES: [&str; 4] = ["@id", "@graph", "@base", "@vocab"];
const RESERVED_PREFIXES: [&str; 4] = ["aaep", "xsd", "rdf", "rdfs"];

// The soft limits of 3.7.
const MAX_BYTES: usize = 64 * 1024;
const MAX_FIELDS: usize = 32;
const MAX_DEPTH: usize = 8;
const MAX_STRING: usize = 16 * 1024;

pub fn event(message: &Arc<Message>, verdicts: &mut Verdicts) {
    let encoded = message.unreadable != Some(Unreadable::Encoding);
    verdicts.check(Rule::Utf8, encoded, || {
        Finding::about(message, "UTF-8", "bytes that are not UTF-8")
    });
    let Some(fields) = message.value.as_object() else {
        let got = match &message.unreadable {
            Some(Unreadable::Json(problem)) => {
                format!("{} ({problem})", show(&message.text.as_str().into()))
            }
            _ => show(&message.value),
        };
        let finding = Finding::about(message, "a JSON object", got);
        return verdicts.broke(Rule::JsonObject, finding);
    };
    verdicts.held(Rule::JsonObject);
    let mut event = Event {
        message,
        fields,
        verdicts,
    };
    event.shape();
    event.vocabulary();
    event.extensions();
    event.envelope_values();
    event.field_names();
    event.limits();
    event.defaults();
    event.advice();
}

/// The rule that a field of an event falls under.
fn rule_for(kind: Option<Kind>, path: &str) -> Option<Rule> {
    use Kind::*;
    let field = path.split(['.', '[']).next().unwrap_or_default();
    Some(match (kind, field) {
        (_, "@context") => Rule::Context,
        (_, "type") => Rule::TypeField,
        (_, "event_id") => Rule::EventIdFormat,
        (_, "session_id") => Rule::SessionIdFormat,
        (_, "timestamp") => Rule::TimestampFormat,
        _ if matches!(path, "producer" | "producer.agent_id") => Rule::AgentId,
        (_, "producer") => Rule::ProducerFields,
        (_, "aaep_version") => Rule::VersionPublished,
        (_, "sequence_number") => Rule::SequenceStart,
        (_, "verbosity") => Rule::VerbosityValue,
        (_, "localization_hints") => Rule::LocalizationShape,
        (_, "correlation_id") => Rule::CorrelationId,
        (_, "extensions") => Rule::ExtensionsShape,
        (Some(Errored), "urgency") => Rule::ErroredCritical,
        (Some(Confirmation), "urgency") => Rule::ConfirmationCritical,
        (Some(Clarification), "urgency") => Rule::ClarificationCritical,
        (Some(Handoff), "urgency") => Rule::HandoffCritical,
        (_, "urgency") => Rule::UrgencyValue,
        (None, _) => return None,
        (Some(Started), "summary_normal") => Rule::StartedSummary,
        (Some(Completed), "summary_normal") => Rule::CompletedSummary,
        (Some(Errored), "summary_normal") => Rule::ErroredSummary,
        (Some(Invoked), "summary_normal") => Rule::InvokedSummary,
        (Some(Cancelled), _) => Rule::CancelledPayload,
        (_, "summary_terse" | "summary_normal" | "summary_detailed") => Rule::SummaryText,
        (Some(Errored), "error_category") => Rule::ErrorCategory,
        (Some(Invoked | ToolCompleted), "tool") => Rule::ToolName,
        (Some(Invoked | ToolCompleted), "tool_call_id") => Rule::CallIdFormat,
        (Some(ToolCompleted), "status") => Rule::ToolStatus,
        (Some(Output), "chunk") => Rule::ChunkField,
        (Some(Output), "position") => Rule::PositionField,
        (Some(Output), "complete") => Rule::CompleteField,
        (Some(Confirmation | Clarification), "reply_token") => Rule::TokenFormat,
        (Some(Started), _) => Rule::StartedPayload,
        (Some(Completed), _) => Rule::CompletedPayload,
        (Some(Errored), _) => Rule::ErroredPayload,
        (Some(State), _) => Rule::StatePayload,
        (Some(Progress), _) => Rule::ProgressPayload,
        (Some(Invoked), _) => Rule::InvokedPayload,
        (Some(ToolCompleted), _) => Rule::ToolCompletedPayload,
        (Some(Output), _) => Rule::StreamPayload,
        (Some(Confirmation), _) => Rule::ConfirmationPayload,
        (Some(Clarification), _) => Rule::ClarificationPayload,
        (Some(Handoff), _) => Rule::HandoffPayload,
    })
}

struct Event<'a> {
    message: &'a Arc<Message>,
    fields: &'a Map<String, Value>,
    verdicts: &'a mut Verdicts,
}

impl Event<'_> {
    fn expect(&mut self, rule: Rule, holds: bool, field: &str, expected: &str) {
        let message = self.message;
        self.verdicts
            .check(rule, holds, || Finding::field(message, field, expected));
    }

    fn shape(&mut self) {
        let Message { kind, value, .. } = &**self.message;
        // The type's own rule for a field is the stricter one, so it comes first and stands alone.
        let mut found = kind.map_or(Vec::new(), |kind| schema::mismatches(kind.name(), value));
        found.extend(schema::mismatches("envelope", value));
        found.sort_by(|one, other| one.path.cmp(&other.path));
        found.dedup_by(|one, other| one.path == other.path);
        for mut mismatch in found {
            let Some(rule) = rule_for(*kind, &mismatch.path) else {
                continue;
            };
            if mismatch.path == "urgency" && kind.is_some_and(Kind::is_critical) {
                mismatch.expected = "\"critical\"".into();
            }
            self.verdicts.broke(rule, mismatch.in_message(self.message));
        }
        let looked_at = self.fields.keys().map(String::as_str);
        for path in looked_at.chain(["producer.model", "the payload"]) {
            if let Some(rule) = rule_for(*kind, path) {
                self.verdicts.held(rule);
            }
        }
    }

    /// Which prefix a context defines is written in its document, which the kit does not fetch.
    fn declares_extension(&self) -> bool {
        let context = self.message.value["@context"].as_array();
        context.is_some_and(|contexts| contexts.len() > 1)
    }

    fn vocabulary(&mut self) {
        let Some(name) = self.message.str("type").filter(|name| !name.is_empty()) else {
            return;
        };
        if core_name(name).is_some() {
            let core = "one of the twelve core types, or a type in your own namespace";
            self.expect(
                Rule::CoreVocabulary,
                self.message.kind.is_some(),
                "type",
                core,
            );
            let compact = name.starts_with("aaep:");
            return self.expect(Rule::CompactType, compact, "type", "the aaep: form");
        }
        match name.split_once(':') {
            Some((prefix, rest)) if !prefix.is_empty() && !rest.is_empty() => {
                // A full URI needs no prefix, so no context need define one.
                let declared =
                    rest.starts_with("//") || prefix == "urn" || self.declares_extension();
                let expected = "the core context, then that of the extension";
                self.expect(Rule::TypeDeclared, declared, "@context", expected);
                self.prefix(prefix, "type");
            }
            _ => {
                let expected = "prefix:name or a URI, such as aaep:agent.session.started";
                self.expect(Rule::TypeField, false, "type", expected);
            }
        }
    }

    fn prefix(&mut self, prefix: &str, field: &str) {
        let free = !prefix.starts_with('@') && !RESERVED_PREFIXES.contains(&prefix);
        self.expect(Rule::ReservedPrefix, free, field, "a prefix of your own");
    }

    fn extensions(&mut self) {
        let extensions = self.fields.get("extensions").and_then(Value::as_object);
        let Some(extensions) = extensions.filter(|all| !all.is_empty()) else {
            return;
        };
        let expected = "the core context, then those of the extensions used";
        let declared = self.declares_extension();
        self.expect(Rule::ExtensionsDeclared, declared, "@context", expected);
        for prefix in extensions.keys().take(MAX_FIELDS) {
            self.prefix(prefix, "extensions");
        }
    }

    fn envelope_values(&mut self) {
        let message = self.message;
        if let Some(text) = message.str("timestamp").filter(|_| message.time.is_some()) {
            let fraction = text.split_once('.').map_or("", |(_, fraction)| fraction);
            let digits = fraction.bytes().take_while(u8::is_ascii_digit).count();
            let legal = matches!(digits, 0 | 3 | 6);
            let expected = "3 or 6 digits after the point, or no fraction";
            self.expect(Rule::TimestampPrecision, legal, "timestamp", expected);
            if text.contains(['t', 'z']) {
                self.expect(
                    Rule::TimestampFormat,
                    false,
                    "timestamp",
                    "a capital T and Z",
                );
            }
        }
        let major = message.str("aaep_version").and_then(|version| {
            let (major, _) = version.split_once('.')?;
            major.parse::<u64>().ok()
        });
        if let Some(major) = major {
            let expected = "a published version, such as 1.0.0";
            self.expect(Rule::VersionPublished, major <= 1, "aaep_version", expected);
        }
    }

    fn field_names(&mut self) {
        let (mut reserved, mut custom) = (None, None);
        for name in self.fields.keys() {
            if schema::defines("envelope", name) {
                continue;
            }
            // 11.5.1 adds a language to a field's name, as in `summary_normal_yo`.
            let defined = |kind: Kind| {
                let base = name.rsplit_once('_').map_or("", |(base, _)| base);
                let suffix = name[base.len()..].split('-').next().unwrap_or_default();
                let translated =
                    matches!(suffix.len(), 3 | 4) && schema::defines(kind.name(), base);
                translated || name.starts_with("summary_") || schema::defines(kind.name(), name)
            };
            if name.starts_with("aaep_") || RESERVED_NAMES.contains(&name.as_str()) {
                reserved = Some(name.as_str());
            } else if !self.message.kind.is_none_or(defined) {
                custom = Some(name.as_str());
            }
        }
        let mut forbid = |rule, name: Option<&str>, expected| {
            self.expect(rule, name.is_none(), name.unwrap_or_default(), expected);
        };
        let expected = "no such field: its name is reserved";
        forbid(Rule::ReservedNames, reserved, expected);
        let expected = "no such field: custom data goes in extensions";
        forbid(Rule::CustomFields, custom, expected);
    }

    fn limits(&mut self) {
        let message = self.message;
        let mut found = Measures::default();
        found.visit(&message.value, 0);
        let extensions = message.value["extensions"].as_object().map_or(0, Map::len);
        let measures = [
            (message.text.len(), MAX_BYTES, "bytes"),
            (self.fields.len() + extensions, MAX_FIELDS, "fields"),
            (found.depth, MAX_DEPTH, "levels of nesting"),
            (found.longest, MAX_STRING, "bytes in one string"),
        ];
        let over = measures.into_iter().find(|(size, limit, _)| size > limit);
        let finding = over.map(|(size, limit, unit)| {
            Finding::about(message, format!("at most {limit} {unit}"), size.to_string())
        });
        self.verdicts.judge(Rule::SizeLimits, finding);
        let finding = found
            .unsafe_integer
            .map(|number| Finding::about(message, "an integer beyond 2^53 as a string", number));
        self.verdicts.judge(Rule::SafeIntegers, finding);
    }

    /// The table of 6.4.1, and what a question needs in order to be answered.
    fn defaults(&mut self) {
        let message = self.message;
        if message.is(Kind::Confirmation) {
            let rejects = message.value["default_decision"] != "accept";
            let risk = message.str("risk_level").unwrap_or("low");
            let must = message.is_irreversible() && matches!(risk, "high" | "medium");
            let should = !must && (message.is_irreversible() || risk == "high");
            let mut demand = |rule, binds: bool, why: &str| {
                let expected = format!("\"reject\", since the action is irreversible {why}");
                self.expect(rule, rejects || !binds, "default_decision", &expected);
            };
            demand(Rule::SafeDefault, must, "and of high or medium risk");
            demand(Rule::CautiousDefault, should, "or of high risk");
        }
        let kinds = strings(&message.value["accepted_response_kinds"]);
        if message.is(Kind::Clarification) && kinds.contains(&"multiple_choice") {
            let listed = self.fields.contains_key("choices");
            self.expect(
                Rule::ChoicesListed,
                listed,
                "choices",
                "the choices to pick from",
            );
        }
    }

    fn advice(&mut self) {
        let Message { kind, value, .. } = &**self.message;
        let Some(kind) = *kind else { return };
        let mut advise = |rule, path: &str| {
            let present = path.split('.').try_fold(value, |at, field| at.get(field));
            self.verdicts.check(rule, present.is_some(), || {
                Finding::of(
                    self.message,
                    path,
                    "this field, which is advised",
                    "nothing",
                )
            });
        };
        advise(Rule::RecommendedFields, "urgency");
        advise(Rule::RecommendedFields, "producer.agent_version");
        if kind == Kind::Output || value.get("summary_normal").is_some() {
            advise(
                Rule::LanguageDeclared,
                "localization_hints.primary_language",
            );
        }
        if matches!(kind, Kind::State | Kind::Handoff) || kind.is_ask() {
            advise(Rule::SummaryEverywhere, "summary_normal");
        }
        if matches!(kind, Kind::State | Kind::Invoked | Kind::Confirmation) {
            advise(Rule::SummaryLevels, "summary_terse");
            advise(Rule::SummaryLevels, "summary_detailed");
        }
        if kind == Kind::Invoked {
            advise(Rule::CallIdUsed, "tool_call_id");
        }
        if kind == Kind::Output && value["complete"] == false {
            advise(Rule::CoalesceHint, "coalesce_hint");
        }
    }
}

#[derive(Default)]
struct Measures {
    depth: usize,
    longest: usize,
    unsafe_integer: Option<String>,
}

impl Measures {
    /// The parser's own limit on nesting bounds the recursion.
    fn visit(&mut self, value: &Value, depth: usize) {
        self.depth = self.depth.max(depth);
        match value {
            Value::String(text) => self.longest = self.longest.max(text.len()),
            Value::Array(items) => items.iter().for_each(|item| self.visit(item, depth + 1)),
            Value::Object(fields) => fields.values().for_each(|item| self.visit(item, depth + 1)),
            Value::Number(number) => {
                let size = number.as_u64().or(number.as_i64().map(i64::unsigned_abs));
                if size.is_some_and(|size| size > 1 << 53) {
                    self.unsafe_integer = Some(number.to_string());
                }
            }
            Value::Null | Value::Bool(_) => {}
        }
    }
}
