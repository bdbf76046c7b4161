//! Judges a file of messages for `aaep validate`: each by itself, and a sequence for its order too.

mod reader;
#[cfg(test)]
mod tests;

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use serde::Serialize;
use serde_json::Value;

use super::{
    judge::{self, Deliveries, Gaps, Session, View, secrets::Secrets},
    message::{ACCEPTED, Kind, Message, RENEGOTIATE, REQUEST, Unreadable, merged},
    rule::{Rule, severity},
    terms::Terms,
    verdicts::Verdicts,
    wire::duplex::MAX_MESSAGE,
};
use crate::engine::Level;

/// The most that one file may hold.
pub const MAX_FILE: u64 = 256 << 20;

/// What the rules of order look at. The rest of an event is let go once it has been judged.
const ORDERING_FIELDS: [&str; 26] = [
    "type",
    "session_id",
    "sequence_number",
    "timestamp",
    "producer",
    "from_state",
    "to_state",
    "tool",
    "tool_call_id",
    "status",
    "irreversible",
    "reversibility",
    "risk_level",
    "chunk",
    "position",
    "complete",
    "output_id",
    "action",
    "reply_token",
    "timeout_seconds",
    "default_decision",
    "allowed_replies",
    "accepted_response_kinds",
    "choices",
    "cancelled_by",
    "urgency",
];

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub level: u8,
    /// The messages have nothing to do with each other.
    pub each: bool,
    /// Sessions may be cut at either end, and events may be filtered out.
    pub partial: bool,
}

#[derive(Debug, Serialize)]
pub struct Problem {
    pub line: usize,
    /// As in `$.producer.agent_id`, from the message.
    pub path: String,
    #[serde(skip)]
    pub level: Level,
    pub severity: &'static str,
    pub rule: &'static str,
    pub section: &'static str,
    pub description: &'static str,
    pub expected: String,
    pub actual: String,
}

#[derive(Debug, Default, Serialize)]
pub struct Judged {
    pub messages: usize,
    /// In the order of their lines.
    pub problems: Vec<Problem>,
    /// Errors and warnings beyond the thousand that are listed for any one rule.
    pub unlisted: usize,
}

/// The error says why the text cannot be judged at all.
pub fn validate(bytes: &[u8], options: Options) -> Result<Judged, String> {
    if bytes.starts_with(&[0xFF, 0xFE])
        || bytes.starts_with(&[0xFE, 0xFF])
        || bytes.iter().take(2).any(|byte| *byte == 0)
    {
        return Err(
            "it is UTF-16 or binary, and AAEP allows only UTF-8 (§3.8); save it as UTF-8".into(),
        );
    }
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let old_mac;
    let text = if text.contains(&b'\n') {
        text
    } else {
        old_mac = text
            .iter()
            .map(|byte| if *byte == b'\r' { b'\n' } else { *byte })
            .collect::<Vec<_>>();
        &old_mac
    };
    let pieces = reader::pieces(text);
    let line_ends: Vec<usize> = memchr::memchr_iter(b'\n', text).collect();
    let line_of = |offset: usize| line_ends.partition_point(|end| *end < offset) + 1;
    if pieces.is_empty() {
        return Err("it holds no message".into());
    }
    let mut recording = Recording::default();
    for (index, piece) in pieces.iter().enumerate() {
        let message = match &piece.error {
            Some((offset, problem)) => {
                let line = line_of(*offset);
                let start = line
                    .checked_sub(2)
                    .map_or(0, |before| line_ends[before] + 1)
                    .max(piece.range.start);
                let shown = text[start..]
                    .split(|byte| *byte == b'\n')
                    .next()
                    .unwrap_or_default();
                let text = String::from_utf8_lossy(&shown[..shown.len().min(400)])
                    .trim()
                    .into();
                Message {
                    text,
                    unreadable: Some(Unreadable::Json(problem.clone())),
                    ..Message::default()
                }
            }
            None if piece.range.len() > MAX_MESSAGE => {
                return Err(format!(
                    "the message on line {} is larger than the limit of 1 MiB",
                    line_of(piece.range.start)
                ));
            }
            None => Message::parse(&text[piece.range.clone()]),
        };
        recording.add(Message { index, ..message }, options);
    }
    let verdicts = recording.finish(options);
    let mut judged = Judged {
        messages: pieces.len(),
        ..Judged::default()
    };
    let in_scope = |rule: Rule| rule.applies_at(options.level) || area_is_message(rule);
    for (rule, record) in verdicts.broken().filter(|(rule, _)| in_scope(*rule)) {
        let requirement = rule.requirement();
        if requirement.level != Level::May {
            judged.unlisted += record.broken - record.examples.len();
        }
        for finding in &record.examples {
            let piece = &pieces[finding.message.as_ref().map_or(0, |message| message.index)];
            let offset = piece.error.as_ref().map(|(offset, _)| *offset);
            judged.problems.push(Problem {
                line: line_of(
                    offset
                        .unwrap_or_else(|| reader::locate(text, piece.range.start, &finding.path)),
                ),
                path: format!("$.{}", finding.path).trim_end_matches('.').into(),
                level: requirement.level,
                severity: severity(requirement.level),
                rule: rule.id(),
                section: &requirement.section,
                description: &requirement.summary,
                expected: finding.expected.clone(),
                actual: finding.got.clone(),
            });
        }
    }
    judged.problems.sort_by_key(|problem| problem.line);
    Ok(judged)
}

/// A reply or a handshake must be well formed at whatever level it is sent.
fn area_is_message(rule: Rule) -> bool {
    matches!(super::rule::area_of(rule.id()), "SUB" | "HS" | "SIG")
}

#[derive(Default)]
struct Recording {
    verdicts: Verdicts,
    deliveries: Deliveries,
    secrets: Secrets,
    sessions: BTreeMap<String, Session>,
    session_by_token: HashMap<String, String>,
    /// The latest capabilities that were asked for, and the terms that came of them.
    requested: Option<Value>,
    terms: Option<Terms>,
    events: usize,
    clock: chrono::DateTime<chrono::Utc>,
}

impl Recording {
    fn add(&mut self, mut message: Message, options: Options) {
        self.clock = message.time.unwrap_or(self.clock);
        message.wall = self.clock;
        let message = Arc::new(message);
        if !message.is_event() {
            return self.add_other(&message, options);
        }
        if !options.each && !self.deliveries.is_new(&message, &mut self.verdicts) {
            return;
        }
        judge::event(&message, &mut self.verdicts);
        self.secrets.judge(&message, &mut self.verdicts);
        self.events += 1;
        let Some(id) = message.session().filter(|_| !options.each) else {
            return;
        };
        if let Some(token) = message.str("reply_token") {
            self.session_by_token.insert(token.into(), id.into());
        }
        let kept = ORDERING_FIELDS
            .iter()
            .filter_map(|field| Some(((*field).to_owned(), message.value.get(field)?.clone())));
        let light = Message {
            index: message.index,
            wall: message.wall,
            kind: message.kind,
            time: message.time,
            value: Value::Object(kept.collect()),
            ..Message::default()
        };
        self.sessions
            .entry(id.into())
            .or_default()
            .events
            .push(Arc::new(light));
    }

    fn add_other(&mut self, message: &Arc<Message>, options: Options) {
        // A reply on its own is held to its schema; in a recording with no handshake, it has no ID to give.
        let subscribed = options.each || self.terms.is_some() || self.events == 0;
        judge::handshake::shape(message, subscribed, &mut self.verdicts);
        if options.each {
            return;
        }
        if message.has_type(REQUEST) || message.has_type(RENEGOTIATE) {
            self.requested = Some(message.value["capabilities"].clone());
        } else if message.has_type(ACCEPTED) {
            let requested = self.requested.take().unwrap_or_default();
            judge::handshake::no_wider(&requested, message, &mut self.verdicts);
            self.terms = Some(Terms::agreed(
                &merged(serde_json::json!({}), requested),
                &message.value,
            ));
        } else if message.is_reply() {
            let id = message
                .str("reply_token")
                .and_then(|token| self.session_by_token.get(token));
            if let Some(session) = id.and_then(|id| self.sessions.get_mut(id)) {
                session.replies.push(Arc::clone(message));
            }
        }
    }

    fn finish(mut self, options: Options) -> Verdicts {
        if self.events < 2 {
            return self.verdicts;
        }
        let terms = self.terms.clone().unwrap_or_default();
        let paced = terms.rate().is_some();
        let gaps = if options.partial || paced || !Kind::ALL.iter().all(|kind| terms.admits(*kind))
        {
            Gaps::Anywhere
        } else if self.terms.is_some() {
            Gaps::BeforeChunks
        } else {
            Gaps::Nowhere
        };
        let mut sessions: Vec<Session> = self.sessions.into_values().collect();
        sessions.sort_by_key(|session| session.events[0].index);
        for session in &mut sessions {
            if paced {
                session.undo_overtaking();
            }
            session.view = View {
                joined_late: options.partial && !session.events[0].is(Kind::Started),
                exhausted: (!options.partial)
                    .then(|| "the input ends first; pass --partial for an excerpt".into()),
                // Another subscriber may have answered a session whose replies were not recorded.
                all_replies: !session.replies.is_empty() && !options.partial,
                terms: terms.clone(),
                gaps,
                ..View::default()
            };
        }
        judge::sessions(&sessions, &mut self.verdicts);
        self.verdicts
    }
}
