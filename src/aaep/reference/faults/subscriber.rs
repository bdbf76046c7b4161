//! Faults that the reference subscriber applies.

use std::collections::HashSet;

use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    sync::mpsc,
};

use crate::{
    aaep::{
        message::{
            CLARIFICATION_REPLY, CONFIRMATION_REPLY, Kind, Message, RENEGOTIATE, REQUEST, merged,
            remove,
        },
        reference::Fault,
        rule::Rule,
        wire::duplex::{self, Duplex, Framing, Writer},
    },
    engine::spawn,
};

/// What a faulty subscriber keeps of the messages before this one.
#[derive(Default)]
pub struct Memory {
    previous: String,
    previous_number: Option<u64>,
    /// The sessions that have started and not ended.
    running: HashSet<String>,
    /// The sessions with a question that nothing has followed.
    asking: HashSet<String>,
    /// The session already had a question open when this one came.
    has_earlier_ask: bool,
    progress_in_a_row: usize,
    progress_before: usize,
}

impl Fault {
    pub fn crashes_on(self, message: &Message, memory: &mut Memory) -> bool {
        let Some(rule) = self.0 else { return false };
        let crashes = chokes(rule, message, memory);
        let session = message.str("session_id").unwrap_or_default().to_owned();
        memory.has_earlier_ask = memory.asking.remove(&session);
        if message.is_ask() {
            memory.asking.insert(session.clone());
        } else if message.is(Kind::Started) {
            memory.running.insert(session);
        } else if message.is_terminal() {
            memory.running.remove(&session);
        }
        memory.progress_before = memory.progress_in_a_row;
        memory.progress_in_a_row = if message.is(Kind::Progress) {
            memory.progress_in_a_row + 1
        } else {
            0
        };
        memory.previous_number = message.value["sequence_number"].as_u64();
        memory.previous.clone_from(&message.text);
        crashes
    }

    /// Whether a question gets a reply.
    pub fn answers(self, ask: &Message, valid: bool, fresh: bool, memory: &Memory) -> bool {
        use Rule::*;
        let overlooked = match self.0 {
            Some(SubChecksContext) => return fresh,
            Some(SubDuplicateAsk | SubDeduplicates) => return valid,
            Some(SubConcurrent) => memory.has_earlier_ask,
            Some(SubConcurrentSessions) => memory.asking.len() > 1,
            Some(SubCriticalUnderLoad) => memory.progress_before > 20,
            Some(SubAskMinimal) => {
                ask.is(Kind::Confirmation) && ask.value.get("risk_level").is_none()
            }
            Some(SubAskWithExtension) => ask.value.get("extensions").is_some(),
            Some(SubAskUnicode) => !ask.text.is_ascii(),
            Some(SubAskReordered) => {
                !ask.text.starts_with("{\"@context\"") && !ask.text.starts_with("{ ")
            }
            Some(SubAskPretty) => ask.text.contains("  "),
            Some(SubAskUri) => ask
                .str("type")
                .is_some_and(|name| name.starts_with("https:")),
            Some(SubAskCrlf) => ask.text.ends_with('\r'),
            _ => false,
        };
        valid && fresh && !overlooked
    }

    pub fn misanswer(self, ask: &Message, reply: Value) -> Value {
        use Rule::*;
        let kind = ask.value["accepted_response_kinds"][0].as_str();
        let changes = match (self.0, kind) {
            (Some(SubConfirms), None) => json!({"type": "confirmation.response"}),
            (Some(SubReplyDecision), None) => json!({"decision": "no"}),
            (Some(SubAllowedReplies), None) => json!({"decision": "accept"}),
            (Some(SubReplyTimestamp), _) => json!({"timestamp": "2026-05-24 14:22"}),
            (Some(SubReplyFields), _) => json!({"session_id": ask.value["session_id"]}),
            (Some(SubReplySubscription), _) => json!({"subscription_id": "sub_invented"}),
            (Some(SubReplyAnySubscription), _) => json!({"subscription_id": null}),
            (Some(SubTokenEchoed), _) => json!({"reply_token": "rpl_invented"}),
            (Some(SubTokenOpaque), _) => {
                json!({"reply_token": ask.str("reply_token").map(str::to_lowercase)})
            }
            (Some(SubClarifies), Some(_)) => json!({"response": ""}),
            (Some(SubFreetext), Some("freetext")) => json!({"response": true}),
            (Some(SubYesNo), Some("yes_no")) => json!({"response": "no"}),
            (Some(SubChoice), Some("multiple_choice")) => {
                json!({"response": ask.value["choices"][0]["label"]})
            }
            (Some(SubNumeric), Some("numeric")) => json!({"response": "1"}),
            _ => json!({}),
        };
        merged(reply, changes)
    }

    /// The texts that go out for one message.
    pub fn garble(self, mut message: Value) -> Vec<String> {
        use Rule::*;
        let name = message["type"].as_str().unwrap_or_default().to_owned();
        match (self.0, name.as_str()) {
            (Some(SubHandshake | SubReplyAnySubscription), REQUEST) => return Vec::new(),
            (Some(SubOneReply), CONFIRMATION_REPLY | CLARIFICATION_REPLY) => {
                return vec![message.to_string(); 2];
            }
            (Some(SubSendsJson), REQUEST) => return vec![message.to_string(), "hello".into()],
            (Some(SubRequestShape), REQUEST) => remove(&mut message, "subscriber_id"),
            (Some(SubCapabilities), REQUEST) => message["capabilities"]["pace_wpm"] = json!(5),
            (Some(SubDeclaresReplies), REQUEST) => {
                remove(&mut message["capabilities"], "supports_confirmation_reply")
            }
            (Some(SubDeclaresLevel), REQUEST) => {
                message["capabilities"]["supported_conformance_levels"] = json!([1])
            }
            (Some(SubLowerTerms), REQUEST) => {
                remove(&mut message["capabilities"], "accept_signed_manifests_only")
            }
            (Some(SubControlMessages), RENEGOTIATE) => remove(&mut message, "subscription_id"),
            _ => {}
        }
        vec![message.to_string()]
    }

    /// Two faults lie in the reading of lines: taking each read for whole ones, and keeping the CR.
    pub fn read(self, mut socket: TcpStream, framing: Framing) -> Duplex {
        if !self.is(Rule::SubSplitFrames) && !self.is(Rule::SubAskCrlf) {
            return duplex::tcp(socket, framing);
        }
        let (writer, mut written) = Writer::new(Framing::Lines);
        let (arrivals, reader) = mpsc::channel(1);
        spawn(async move {
            let mut pending = Vec::new();
            loop {
                tokio::select! {
                    bytes = written.recv() => socket.write_all(&bytes?).await.ok()?,
                    read = socket.read_buf(&mut pending) => drop(read.ok().filter(|count| *count > 0)?),
                }
                while let Some(end) = memchr::memchr(b'\n', &pending) {
                    let line: Vec<u8> = pending.drain(..=end).take(end).collect();
                    arrivals.send(Ok(line)).await.ok()?;
                }
                if self.is(Rule::SubSplitFrames) && !pending.is_empty() {
                    return Some(());
                }
                pending.reserve(duplex::MAX_MESSAGE);
            }
        });
        Duplex { writer, reader }
    }
}

fn chokes(rule: Rule, message: &Message, memory: &Memory) -> bool {
    use Rule::*;
    let (value, text) = (&message.value, &message.text);
    let name = message.str("type").unwrap_or_default();
    let state = message.is(Kind::State);
    match rule {
        SubCompletedSession => message.is(Kind::Invoked),
        SubErroredSession => message.is(Kind::Errored),
        SubCancelledSession => message.is(Kind::Cancelled),
        SubProgressAndHandoff => message.is(Kind::Handoff),
        SubMinimalEnvelope => state && value.get("summary_normal").is_none(),
        SubUnknownType => {
            name.contains(':') && !name.starts_with("aaep:") && message.kind.is_none()
        }
        SubFutureType => name.starts_with("aaep:") && message.kind.is_none(),
        SubUriType => name.starts_with("https:"),
        SubUnknownExtension => value.get("extensions").is_some(),
        SubUnknownFields => state && value.get("aaep_version").is_some(),
        SubUnknownState => value["to_state"]
            .as_str()
            .is_some_and(|state| state.starts_with("ponder")),
        SubFieldOrder => state && text.starts_with("{\"to_state\""),
        SubPrettyJson => text.contains("  "),
        SubUnicode => text.contains('\u{323}'),
        SubLanguageTags => value["localization_hints"]["primary_language"] == "en",
        SubTimestamps => {
            message.time.is_some()
                && message
                    .str("timestamp")
                    .is_some_and(|time| !time.ends_with('Z'))
        }
        SubInterleaved => state && memory.running.len() > 1,
        SubEmptyChunk => value["chunk"] == "",
        SubLargeMessage => text.len() > 32 << 10,
        SubOversized => text.len() > 64 << 10,
        SubDeepNesting => text.contains(&"}".repeat(10)),
        SubBurst => memory.progress_in_a_row > 60,
        SubRedelivery => state && *text == memory.previous,
        SubBadIdentifiers => message.str("timestamp").is_some() && message.time.is_none(),
        SubMissingFields => state && value.get("event_id").is_none(),
        SubBadJson => message.unreadable.is_some(),
        SubNotAnObject => message.unreadable.is_none() && !value.is_object(),
        SubWrongTypes => value["timestamp"].is_number(),
        SubNullType => value.get("type") == Some(&Value::Null),
        SubWithdrawnAsk => value["from_state"] == "awaiting_input",
        SubLowerTerms => value["honored_capabilities"]["max_events_per_second"]
            .as_u64()
            .is_some_and(|rate| rate < 5000),
        SubOutOfOrder => value["sequence_number"]
            .as_u64()
            .is_some_and(|number| Some(number) < memory.previous_number),
        _ => false,
    }
}
