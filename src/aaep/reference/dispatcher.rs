//! Passes the reference producer's events to subscribers, and their replies to waiting sessions.
//! Called by `wire::host` and `agent`.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use chrono::{DateTime, Utc};
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::{
    agent::{AGENT, Outcome, Session},
    faults::Spent,
    producer::Options,
    recipient::Recipient,
};
use crate::{
    aaep::{
        compose,
        jws::Signer,
        message::{
            CLARIFICATION_REPLY, CLOSE, CONFIRMATION_REPLY, REJECTED, RENEGOTIATE, REQUEST, delta,
            merged, new_id, parse_time, remove,
        },
        reply,
        rule::Rule,
        schema,
        terms::{Terms, languages_match},
        wire::{
            HttpLayout,
            duplex::{Ending, Writer},
            host::{Arrival, Host},
        },
    },
    engine::{Fatal, lock, spawn},
};

const LANGUAGE: &str = "en-US";
const MOST_SUBSCRIPTIONS: usize = 256;

pub struct Dispatcher {
    pub options: Options,
    signer: Signer,
    state: Mutex<State>,
    spent: Spent,
}

#[derive(Default)]
struct State {
    recipients: Vec<Recipient>,
    /// Oldest first.
    open: Vec<Question>,
    connections: usize,
}

struct Question {
    ask: Value,
    expires: DateTime<Utc>,
    resolve: oneshot::Sender<Outcome>,
}

fn rejection(code: &str, why: &str) -> Value {
    json!({"type": REJECTED, "reason_code": code, "reason_message": why})
}

impl Dispatcher {
    pub fn new(options: Options) -> Result<Arc<Self>, Fatal> {
        Ok(Arc::new(Self {
            options,
            signer: Signer::new()?,
            state: Mutex::default(),
            spent: Spent::default(),
        }))
    }

    pub fn start(self: &Arc<Self>, request: &str) {
        spawn(Session::new(self).run(request.to_owned()));
    }

    pub fn manifest(&self) -> Value {
        let optional = json!({
            "transports_supported": ["sse", "websocket"],
            "languages_supported": [LANGUAGE],
            "max_concurrent_subscriptions": MOST_SUBSCRIPTIONS,
        });
        merged(compose::manifest(AGENT), optional)
    }

    pub fn publish(&self, event: Value) {
        let mut state = lock(&self.state);
        let reached = self.options.fault.audience(&event, state.recipients.len());
        for recipient in state.recipients.iter_mut().take(reached) {
            recipient.deliver(&event, self.options.fault);
        }
    }

    pub fn expect_reply(
        &self,
        session: &Arc<Session>,
        ask: &Value,
        open: Duration,
    ) -> oneshot::Receiver<Outcome> {
        let (resolve, outcome) = oneshot::channel();
        self.spent.remember(self.options.fault, ask, session);
        let mut state = lock(&self.state);
        // A question that none of the subscribers can reply to takes its default at once (5.3.1.4).
        let unanswerable =
            !state.recipients.is_empty() && !state.recipients.iter().any(|it| it.can_reply(ask));
        match self.options.fault.unanswerable().filter(|_| unanswerable) {
            Some(outcome) => drop(resolve.send(outcome)),
            None => state.open.push(Question {
                ask: ask.clone(),
                expires: Utc::now() + delta(open),
                resolve,
            }),
        }
        outcome
    }

    pub fn withdraw(&self, ask: &Value) {
        lock(&self.state)
            .open
            .retain(|question| question.ask != *ask);
    }

    fn accept(&self, recipient: &mut Recipient, capabilities: &Value) -> Value {
        let fault = self.options.fault;
        let mut honoured = merged(
            merged(json!({}), fault.carried_over(recipient.honoured.take())),
            capabilities.clone(),
        );
        if let Some(terms) = honoured.as_object_mut() {
            terms.retain(|term, _| schema::defines("capabilities", term));
        }
        if Terms(honoured.clone())
            .languages()
            .iter()
            .any(|tag| languages_match(tag, LANGUAGE))
        {
            honoured["languages"] = json!([LANGUAGE]);
        } else {
            remove(&mut honoured, "languages");
        }
        if recipient.subscription.is_none() || !fault.is(Rule::RenegotiationApplied) {
            recipient.terms = fault.applied(merged(
                honoured.clone(),
                json!({"requested_languages": capabilities["languages"]}),
            ));
        }
        recipient.honoured = honoured.clone();
        let id = recipient
            .subscription
            .get_or_insert_with(|| fault.subscription_id(new_id("sub")));
        let mut accepted = compose::accepted(AGENT, id, &honoured);
        accepted["signed_manifest"] = json!(fault.sign(&self.signer, self.manifest()));
        accepted
    }

    fn subscribe(&self, state: &mut State, arrival: Arrival, request: &Value) -> Option<Value> {
        let waiting = |recipient: &Recipient| recipient.subscription.is_none();
        let at = match arrival {
            Arrival::Socket(number) => state.recipients.iter().position(|it| it.is_on(number))?,
            // Nothing ties a post to a stream, so the newest one that has no terms gets them.
            Arrival::Posted => state.recipients.iter().rposition(waiting)?,
            Arrival::Asked => {
                state.recipients.push(Recipient::default());
                state.recipients.len() - 1
            }
        };
        let answer = if let Some(mismatch) = schema::mismatches(REQUEST, request).first() {
            rejection(
                "unknown",
                &format!("The request is malformed at {}.", mismatch.path),
            )
        } else if !request["aaep_version"].as_str()?.starts_with("1.")
            && !self.options.fault.is(Rule::VersionRefused)
        {
            rejection("version_unsupported", "Only version 1 is spoken here.")
        } else if state.recipients.len() > MOST_SUBSCRIPTIONS {
            rejection("rate_limit", "There are too many subscriptions.")
        } else {
            self.accept(&mut state.recipients[at], &request["capabilities"])
        };
        self.options.fault.spread_terms(&mut state.recipients, at);
        let answer = self.options.fault.answer(request, answer)?;
        state.recipients[at].tell(&answer);
        if answer["type"] == REJECTED {
            state.recipients.remove(at);
        }
        (arrival == Arrival::Asked).then_some(answer)
    }

    fn renegotiate(&self, state: &mut State, arrival: Arrival, message: &Value) -> Option<Value> {
        let id = message["subscription_id"].as_str()?;
        let recipient = state
            .recipients
            .iter_mut()
            .find(|it| it.holds(id))
            .filter(|_| schema::mismatches(RENEGOTIATE, message).is_empty())?;
        let answer = self
            .options
            .fault
            .answer(message, self.accept(recipient, &message["capabilities"]))?;
        if arrival == Arrival::Asked {
            return Some(answer);
        }
        recipient.tell(&answer);
        None
    }

    /// Questions that nobody is left to answer take their defaults (5.8.2).
    fn leave(state: &mut State, gone: impl Fn(&Recipient) -> bool, outcome: Option<Outcome>) {
        let left = Vec::from_iter(state.recipients.extract_if(.., |it| gone(it)));
        let Some(outcome) = outcome else { return };
        let orphaned = |question: &mut Question| {
            let can_reply = |it: &Recipient| it.can_reply(&question.ask);
            left.iter().any(can_reply) && !state.recipients.iter().any(can_reply)
        };
        for question in state.open.extract_if(.., orphaned) {
            question.resolve.send(outcome).ok();
        }
    }

    /// The checks of 6.3.4 and 6.5.5. A reply that fails one is ignored.
    fn reply(&self, state: &mut State, reply: &Value) -> Option<()> {
        let at = state
            .open
            .iter()
            .rposition(|question| question.ask["reply_token"] == reply["reply_token"])?;
        let Question { ask, expires, .. } = &state.open[at];
        let wanted = reply::type_for(ask);
        let sender = |recipient: &Recipient| {
            recipient.subscription.is_none()
                || recipient.subscription.as_deref() == reply["subscription_id"].as_str()
        };
        let valid = reply["type"] == wanted
            && schema::mismatches(wanted, reply).is_empty()
            && parse_time(reply["timestamp"].as_str()?)? < *expires
            && state.recipients.iter().any(sender)
            && (wanted == CONFIRMATION_REPLY
                || ask["choices"]
                    .as_array()?
                    .iter()
                    .any(|choice| choice["value"] == reply["response"]));
        let outcome = match reply["decision"].as_str() {
            _ if !valid => return None,
            Some("accept") if reply.get("modified_action").is_none() => Outcome::Accepted,
            Some(_) => Outcome::Rejected,
            None => Outcome::Answered,
        };
        self.spent.note(reply);
        let all = outcome == Outcome::Accepted && self.options.fault.is(Rule::Concurrent);
        let resolved = if all { 0..state.open.len() } else { at..at + 1 };
        for question in state.open.drain(resolved) {
            question.resolve.send(outcome).ok();
        }
        Some(())
    }
}

impl Host for Dispatcher {
    fn attach(self: &Arc<Self>, writer: Writer, subscription: Option<&str>) -> Option<usize> {
        let mut state = lock(&self.state);
        state.connections += 1;
        let connection = Some((state.connections, writer));
        if subscription.is_none() {
            state.recipients.push(Recipient::default());
        }
        let recipient = state
            .recipients
            .iter_mut()
            .rfind(|it| it.subscription.as_deref() == subscription)?;
        recipient.connection = connection;
        Some(state.connections)
    }

    fn detach(&self, connection: usize, _: Ending) {
        let outcome = self.options.fault.hung_up();
        Self::leave(&mut lock(&self.state), |it| it.is_on(connection), outcome);
    }

    fn receive(self: &Arc<Self>, arrival: Arrival, bytes: &[u8]) -> Option<Value> {
        let fault = self.options.fault;
        let mut state = lock(&self.state);
        let subscription = state
            .recipients
            .iter()
            .find_map(|it| it.subscription.clone());
        let open: Vec<_> = state.open.iter().map(|question| &question.ask).collect();
        let message = fault.misread(bytes, &open, subscription)?;
        // The example producers know no handshake, and take requests at /sessions alone.
        let limited =
            arrival == Arrival::Posted && !self.options.dialects.contains(&HttpLayout::Messages);
        match message["type"].as_str() {
            Some(CONFIRMATION_REPLY | CLARIFICATION_REPLY) => {
                let taken = self.reply(&mut state, &message).is_some();
                drop(state);
                if !taken {
                    self.spent.honour(fault, &message);
                }
            }
            _ if limited => {}
            Some(REQUEST) => return self.subscribe(&mut state, arrival, &message),
            Some(RENEGOTIATE) => return self.renegotiate(&mut state, arrival, &message),
            Some(CLOSE) if !fault.is(Rule::CloseStopsEvents) => {
                let id = message["subscription_id"].as_str()?;
                let apply = !fault.is(Rule::CloseAppliesDefault);
                Self::leave(
                    &mut state,
                    |it| it.holds(id),
                    apply.then_some(Outcome::Defaulted),
                );
            }
            None if message["kind"] == "user_input" => self.start(message["text"].as_str()?),
            _ => {}
        }
        None
    }
}
