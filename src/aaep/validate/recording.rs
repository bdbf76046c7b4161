//! Sorts a file's messages into sessions for `validate`, and lets go of those that have ended.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use serde_json::{Value, json};

use super::Options;
use crate::{
    aaep::{
        judge::{self, Deliveries, Gaps, Memory, Session, View, digest, secrets::Secrets},
        message::{ACCEPTED, Kind, Message, RENEGOTIATE, REQUEST, merged},
        terms::Terms,
        verdicts::Verdicts,
    },
    engine::sort_by_key,
};

/// A session is kept for this many messages after its end, for the replies that come late and the
/// events that its end overtook.
const AFTERMATH: usize = 2000;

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

#[derive(Default)]
pub struct Recording {
    verdicts: Verdicts,
    deliveries: Deliveries,
    secrets: Secrets,
    memory: Memory,
    /// Those that are not yet judged.
    sessions: HashMap<String, Session>,
    session_by_token: HashMap<String, String>,
    /// The index of each terminal event, and its session, until that is judged.
    ends: VecDeque<(usize, String)>,
    /// How each judged session ended, by the digest of its ID.
    judged: HashMap<u64, Kind>,
    /// The latest capabilities that were asked for, and the terms that came of them.
    requested: Option<Value>,
    terms: Option<Terms>,
    events: usize,
    clock: chrono::DateTime<chrono::Utc>,
}

impl Recording {
    pub fn add(&mut self, mut message: Message, options: Options) {
        if message.index.is_multiple_of(AFTERMATH) {
            self.judge_ended_before(message.index.saturating_sub(AFTERMATH), options);
        }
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
        if let Some(&end) = self.judged.get(&digest(id)) {
            if !(end.is_critical() && self.is_paced()) {
                judge::after_end(end, &message, &mut self.verdicts);
            }
            return;
        }
        if let Some(token) = message.str("reply_token") {
            self.session_by_token.insert(token.into(), id.into());
        }
        if message.is_terminal() {
            self.ends.push_back((message.index, id.into()));
        }
        let session = self.sessions.entry(id.into()).or_default();
        session.events.push(Arc::new(for_ordering(&message)));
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
            self.terms = Some(Terms::agreed(&merged(json!({}), requested), &message.value));
        } else if message.is_reply() {
            let id = message
                .str("reply_token")
                .and_then(|token| self.session_by_token.get(token));
            if let Some(session) = id.and_then(|id| self.sessions.get_mut(id)) {
                session.replies.push(Arc::clone(message));
            }
        }
    }

    fn is_paced(&self) -> bool {
        self.terms.as_ref().and_then(Terms::rate).is_some()
    }

    fn judge_ended_before(&mut self, index: usize, options: Options) {
        let mut ended = Vec::new();
        while let Some((_, id)) = self.ends.pop_front_if(|(end, _)| *end < index) {
            let Some(session) = self.sessions.remove(&id) else {
                continue;
            };
            let end = session.terminal().and_then(|end| end.kind);
            self.judged.extend(end.map(|end| (digest(&id), end)));
            for token in session.events.iter().filter_map(|it| it.str("reply_token")) {
                self.session_by_token.remove(token);
            }
            ended.push(session);
        }
        self.judge(ended, options);
    }

    pub fn finish(mut self, options: Options) -> Verdicts {
        if self.events > 1 {
            let rest = std::mem::take(&mut self.sessions).into_values().collect();
            self.judge(rest, options);
        }
        self.verdicts
    }

    fn judge(&mut self, mut sessions: Vec<Session>, options: Options) {
        let (terms, paced) = (self.terms.clone().unwrap_or_default(), self.is_paced());
        let gaps = if options.partial || paced || !Kind::ALL.iter().all(|kind| terms.admits(*kind))
        {
            Gaps::Anywhere
        } else if self.terms.is_some() {
            Gaps::BeforeChunks
        } else {
            Gaps::Nowhere
        };
        sort_by_key(&mut sessions, |session| session.events[0].index);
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
        judge::sessions(&sessions, &mut self.memory, &mut self.verdicts);
    }
}

fn for_ordering(event: &Message) -> Message {
    let kept = ORDERING_FIELDS
        .iter()
        .filter_map(|field| Some(((*field).to_owned(), event.value.get(field)?.clone())));
    // The text is needed only to tell on which of its lines a field is.
    let text = event.text.contains('\n').then(|| event.text.clone());
    Message {
        index: event.index,
        line: event.line,
        wall: event.wall,
        kind: event.kind,
        time: event.time,
        text: text.unwrap_or_default(),
        value: Value::Object(kept.collect()),
        ..Message::default()
    }
}
