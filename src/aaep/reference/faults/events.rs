//! Faults in events and their order, which the reference producer applies as it sends.

use chrono::TimeDelta;
use serde_json::{Value, json};

use crate::aaep::{
    compose,
    message::{CONTEXT, Kind, TYPE_URI, merged, new_id, parse_time, remove, stamp},
    reference::Fault,
    rule::Rule,
};

/// The kind of event to change, the field, and its new value; null removes it.
fn misprint_of(rule: Rule) -> Option<(Kind, &'static str, Value)> {
    use {Kind::*, Rule::*, Value::Null};
    Some(match rule {
        Context => (State, "@context", json!("https://example.org/context")),
        TypeField => (Progress, "type", json!("progress")),
        CoreVocabulary => (Progress, "type", json!("aaep:agent.progress.made")),
        TypeDeclared => (Output, "type", json!("tckext:output")),
        CompactType => (
            State,
            "type",
            json!(format!("{TYPE_URI}agent.state.changed")),
        ),
        EventIdFormat => (State, "event_id", json!(uuid::Uuid::new_v4().to_string())),
        EventIdUnique => (State, "event_id", json!("evt_same")),
        SessionIdStable => (Invoked, "session_id", json!(new_id("sess"))),
        TimestampFormat => (State, "timestamp", json!("24 May 2026 14:22")),
        AgentId => (State, "producer", json!({"agent_version": "1"})),
        ProducerFields => (
            State,
            "producer",
            json!({"agent_id": "a", "agent_version": 1}),
        ),
        VerbosityValue => (State, "verbosity", json!("chatty")),
        UrgencyValue => (State, "urgency", json!("high")),
        RecommendedFields => (State, "urgency", Null),
        SequenceEverywhere => (State, "sequence_number", Null),
        CorrelationId => (State, "correlation_id", json!(7)),
        ExtensionsShape => (Progress, "extensions", json!({"tckext": 3})),
        ExtensionsDeclared => (Progress, "@context", json!(CONTEXT)),
        ReservedPrefix => (Progress, "extensions", json!({"aaep": {}})),
        VersionPublished => (State, "aaep_version", json!("7.0.0")),
        ReservedNames => (State, "aaep_mood", json!("calm")),
        CustomFields => (State, "mood", json!("calm")),
        SizeLimits => (
            Progress,
            "extensions",
            json!({"tckext": {"text": "x".repeat(70_000)}}),
        ),
        SafeIntegers => (
            Progress,
            "extensions",
            json!({"tckext": {"drops": u64::MAX}}),
        ),
        LocalizationShape => (
            State,
            "localization_hints",
            json!({"primary_language": "en_US"}),
        ),
        LanguageDeclared => (State, "localization_hints", Null),
        StartedSummary => (Started, "summary_normal", Null),
        StartedPayload => (Started, "expected_duration_ms", json!(-1)),
        CompletedSummary => (Completed, "summary_normal", json!("")),
        CompletedPayload => (Completed, "duration_ms", json!("soon")),
        ErroredSummary => (Errored, "summary_normal", Null),
        ErrorCategory => (Errored, "error_category", json!("network")),
        ErroredCritical => (Errored, "urgency", Null),
        ErroredPayload => (Errored, "error_code", json!("lower case")),
        CancelledPayload => (Cancelled, "cancelled_by", json!("agent")),
        SummaryText => (State, "summary_terse", json!("")),
        SummaryEverywhere => (State, "summary_normal", Null),
        SummaryLevels => (State, "summary_terse", Null),
        StatePayload => (State, "to_state", Null),
        ProgressPayload => (Progress, "progress", json!({"percent": 150})),
        ToolName => (ToolCompleted, "tool", Null),
        InvokedSummary => (Invoked, "summary_normal", Null),
        InvokedPayload => (Invoked, "risk_level", json!("extreme")),
        ToolStatus => (ToolCompleted, "status", json!("ok")),
        ToolCompletedPayload => (ToolCompleted, "duration_ms", json!(1.5)),
        CompletionFollowsCall => (ToolCompleted, "tool_call_id", json!("call_other")),
        ToolNameMatches => (ToolCompleted, "tool", json!("another_tool")),
        ChunkField => (Output, "chunk", json!(7)),
        PositionField => (Output, "position", Null),
        CompleteField => (Output, "complete", json!("yes")),
        StreamPayload => (Output, "coalesce_hint", json!("line")),
        Position => (Output, "position", json!(0)),
        OutputCompletes => (Output, "complete", json!(false)),
        NothingAfterFinal => (Output, "complete", json!(true)),
        CoalesceHint => (Output, "coalesce_hint", Null),
        ConfirmationPayload => (Confirmation, "consequence", Null),
        ConfirmationCritical => (Confirmation, "urgency", json!("normal")),
        ClarificationPayload => (Clarification, "question", Null),
        ClarificationCritical => (Clarification, "urgency", json!("normal")),
        HandoffPayload => (Handoff, "target_kind", json!("manager")),
        HandoffCritical => (Handoff, "urgency", json!("normal")),
        NoSecrets => (Invoked, "args_summary", json!("password=correct-horse-7")),
        SafeDefault | CautiousDefault => (Confirmation, "default_decision", json!("accept")),
        ChoicesListed => (Clarification, "choices", Null),
        _ => return None,
    })
}

fn shift(event: &mut Value, by: TimeDelta) {
    if let Some(time) = event["timestamp"].as_str().and_then(parse_time) {
        event["timestamp"] = json!(stamp(time + by));
    }
}

impl Fault {
    pub fn session_id(self, id: String) -> String {
        match self.0 {
            Some(Rule::SessionIdFormat) => id.replace('_', "-"),
            Some(Rule::SessionIdUnique) => "sess_same".into(),
            _ => id,
        }
    }

    /// Further fields of the call to the search tool.
    pub fn arguments(self, request: &str) -> Value {
        match self.0 {
            Some(Rule::NoEchoedSecrets) => json!({"args_summary": request}),
            Some(Rule::IrreversibleUnconfirmed | Rule::ConfirmedFirst) => {
                json!({"irreversible": true})
            }
            Some(Rule::HighRiskConfirmed) => json!({"risk_level": "high"}),
            _ => json!({}),
        }
    }

    /// The events that take the place of one, before they are numbered.
    pub fn retell(self, mut body: Value) -> Vec<Value> {
        use {Kind::*, Rule::*};
        let (Some(rule), Some(kind)) = (self.0, Kind::of(&body)) else {
            return vec![body];
        };
        match (rule, kind) {
            (SessionStarts, Started)
            | (TerminalEvent, Completed)
            | (StatesAnnounced, State)
            | (CallCompletes, ToolCompleted) => return Vec::new(),
            (OneStart, Started) => return vec![body.clone(), body],
            (OneTerminal, Completed) => return vec![body, compose::lifecycle(Cancelled)],
            (NothingAfterTerminal, Completed) => return vec![body, compose::progress(100)],
            (CallIdUnique, Invoked | ToolCompleted) => return vec![body.clone(), body],
            (CompletedBeforeState, ToolCompleted) => {
                return vec![
                    compose::state("calling_tool", "thinking"),
                    body,
                    compose::state("thinking", "calling_tool"),
                ];
            }
            (NoRepeatAsk, Confirmation) => {
                return vec![
                    body.clone(),
                    merged(body, json!({"reply_token": new_id("rpl")})),
                ];
            }
            (StartsIdle, State) if body["from_state"] == "idle" => {
                body["from_state"] = json!("ready")
            }
            (StateChain, State) if body["from_state"] != "idle" => {
                body["from_state"] = json!("deciding")
            }
            (CallIdFormat, Invoked | ToolCompleted) => body["tool_call_id"] = json!("1"),
            (CallIdUsed, Invoked | ToolCompleted) => remove(&mut body, "tool_call_id"),
            _ => {}
        }
        vec![body]
    }

    /// A finished event, with a field made wrong.
    pub fn misprint(self, mut event: Value) -> Value {
        let Some(rule) = self.0 else { return event };
        let (kind, number) = (
            Kind::of(&event),
            event["sequence_number"].as_u64().unwrap_or_default(),
        );
        match misprint_of(rule).filter(|(target, ..)| Some(*target) == kind) {
            Some((_, field, Value::Null)) => remove(&mut event, field),
            Some((_, field, value)) => event[field] = value,
            None => {}
        }
        match rule {
            Rule::TimestampPrecision => {
                event["timestamp"] = json!(
                    event["timestamp"]
                        .as_str()
                        .map(|time| time.replace('Z', "0Z"))
                )
            }
            Rule::TimestampCurrent => shift(&mut event, TimeDelta::days(-400)),
            Rule::TimestampOrder if kind == Some(Kind::Completed) => {
                shift(&mut event, TimeDelta::seconds(-30))
            }
            Rule::SequenceStart => event["sequence_number"] = json!(number + 1),
            Rule::SequenceStep => event["sequence_number"] = json!(number * 2),
            // The confirmation is dated a minute back, so that its long timeout is soon over.
            Rule::Countdown if number <= 3 => {
                shift(&mut event, TimeDelta::seconds(-60));
                if let Some(seconds) = event["timeout_seconds"].as_u64() {
                    event["timeout_seconds"] = json!(seconds + 60);
                }
            }
            _ => {}
        }
        event
    }

    pub fn encode(self, event: &Value) -> Vec<u8> {
        let text = event.to_string();
        match self.0 {
            Some(Rule::Utf8) => text.chars().map(|letter| letter as u8).collect(),
            Some(Rule::JsonObject) if Kind::of(event) == Some(Kind::Progress) => {
                text.replace('"', "'").into_bytes()
            }
            _ => text.into_bytes(),
        }
    }
}
