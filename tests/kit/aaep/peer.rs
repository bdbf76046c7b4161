//! A second level 3 producer, written from chapter 5 and sharing no code with the kit. It speaks
//! Appendix B.1. Each quirk is one way to break a sentence of the chapter, or a legal oddity.

use std::{
    collections::{HashMap, VecDeque},
    convert::Infallible,
    sync::{Arc, Mutex, MutexGuard},
    time::{Duration, Instant},
};

use axum::{
    Json, Router,
    body::{Body, Bytes},
    extract::{RawQuery, State},
    http::StatusCode,
    response::{IntoResponse, Response},
    routing::{get, post},
};
use chrono::{DateTime, SecondsFormat, Utc};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::{
    net::TcpListener,
    sync::{mpsc, oneshot},
    time::{sleep, timeout},
};

const CONTEXT: &str = "https://aaep-protocol.org/context/v1";
const RATE: &str = "max_events_per_second";
const CONFIRMS: &str = "supports_confirmation_reply";
const CLARIFIES: &str = "supports_clarification_reply";
const SIGNED: &str = "accept_signed_manifests_only";
const ANSWER: &str = "Light bends in a drop. It turns and bends again. So a bow appears.";

#[derive(Clone, Copy)]
struct Quirks(&'static str);

impl Quirks {
    fn has(self, quirk: &str) -> bool {
        self.0.split(' ').any(|it| it == quirk)
    }

    /// The term of a quirk such as `resets:languages`.
    fn term(self, quirk: &str) -> Option<&'static str> {
        let mut all = self.0.split(' ');
        all.find_map(|it| it.strip_prefix(quirk)?.strip_prefix(':'))
    }
}

#[derive(Default)]
struct Subscription {
    id: String,
    stream: Option<mpsc::UnboundedSender<String>>,
    closed: bool,
    first: Value,
    /// What it was told, and what is applied.
    told: Value,
    terms: Value,
    renegotiations: usize,
    /// The filters that each session began under.
    filters: HashMap<String, Value>,
    queue: VecDeque<Value>,
    tokens: HashMap<String, f64>,
    /// Each session's text that waits for a boundary, and the length of what has gone.
    text: HashMap<String, (String, usize)>,
    /// The same text, where a quirk keeps it for all sessions together.
    held: String,
}

struct Pending {
    ask: Value,
    /// The term that says who can reply.
    needs: &'static str,
    /// The subscriptions whose replies count, where a quirk limits them.
    repliers: Option<Vec<String>>,
    /// None applies the default.
    decide: oneshot::Sender<Option<bool>>,
}

struct World {
    quirks: Quirks,
    open_for: u64,
    subscriptions: Vec<Subscription>,
    pending: Vec<Pending>,
    /// The session of each token that a quirk keeps alive, and who rejected it.
    spent: HashMap<String, (Value, Value)>,
    shared_tokens: f64,
    /// The sessions since the tests of level 3 got under way.
    late_sessions: usize,
}

#[derive(Clone)]
struct Peer(Arc<Mutex<World>>);

fn id(prefix: &str) -> String {
    format!("{prefix}_{}", uuid::Uuid::new_v4().simple())
}

fn now() -> Value {
    json!(Utc::now().to_rfc3339_opts(SecondsFormat::Millis, true))
}

fn with(base: &Value, over: &Value) -> Value {
    let fields = [base, over].into_iter().filter_map(Value::as_object);
    Value::Object(fields.flat_map(Clone::clone).collect())
}

fn is(event: &Value, kind: &str) -> bool {
    event["type"].as_str().unwrap().contains(kind)
}

fn rejection(code: &str) -> Value {
    json!({"type": "subscription.rejected", "reason_code": code, "reason_message": "No."})
}

impl Subscription {
    fn can(&self, term: &str) -> bool {
        !self.closed && self.stream.is_some() && self.terms[term] == true
    }

    /// Whether it has asked for the least of the term that a quirk names.
    fn is_under(&self, quirk: &str, quirks: Quirks) -> bool {
        let least = [json!("low"), json!("terse"), json!(50)];
        let term = quirks.term(quirk);
        !self.closed && term.is_some_and(|term| least.contains(&self.terms[term]))
    }

    fn admits(&mut self, event: &Value, quirks: Quirks) -> bool {
        let (name, now) = (
            event["type"].as_str().unwrap(),
            &self.terms["event_filters"],
        );
        let at_start = self
            .filters
            .entry(event["session_id"].to_string())
            .or_insert(now.clone());
        let filters = if quirks.has("filters-fixed-at-session-start") {
            at_start
        } else {
            now
        };
        let matches = |list: &str| {
            let patterns = filters[list].as_array()?.iter().filter_map(Value::as_str);
            Some(
                Vec::from_iter(patterns)
                    .iter()
                    .any(|it| match it.strip_suffix('*') {
                        Some(prefix) => name.starts_with(prefix),
                        None => {
                            name == *it || (quirks.has("name-as-prefix") && name.starts_with(it))
                        }
                    }),
            )
        };
        let (included, excluded) = (matches("include"), matches("exclude") == Some(true));
        if event["urgency"] == "critical" && !(quirks.has("critical-by-type") && is(event, "tool"))
        {
            let needs_include = quirks.has("error-needs-include") && is(event, "errored");
            let unasked = is(event, "confirmation") && !self.can(CONFIRMS)
                || is(event, "clarification") && !self.can(CLARIFIES);
            return !(needs_include && included == Some(false)
                || unasked && !quirks.has("asks-everyone")
                || quirks.has("critical-needs-replier") && self.terms[CONFIRMS] != true);
        }
        let named = filters["include"]
            .as_array()
            .is_some_and(|it| it.contains(&event["type"]));
        quirks.has("lifecycle-unfiltered") && is(event, "agent.session")
            || quirks.has("extensions-unfiltered") && !is(event, "aaep:")
            || quirks.has("named-beats-excluded") && named
            || quirks.has("exclude-needs-include") && included.is_none()
            || included != Some(false) && !excluded
    }

    /// Joins chunks up to a boundary, and numbers what is sent.
    fn coalesce(&mut self, mut event: Value, quirks: Quirks) -> Option<Value> {
        let default = json!(["sentence", "completion"]);
        let agreed = self
            .terms
            .get("coalesce_boundaries")
            .unwrap_or(&default)
            .as_array()
            .unwrap();
        let (held, sent) = self
            .text
            .entry(event["session_id"].to_string())
            .or_default();
        let held = if quirks.has("one-text-buffer") {
            &mut self.held
        } else {
            held
        };
        let at_boundary =
            agreed.contains(&event["coalesce_hint"]) || agreed.contains(&json!("none"));
        let overflows = quirks.has("drops-chunks") && self.queue.len() > 3;
        if quirks.has("forgets-held-text") {
            held.clear();
        }
        if event["complete"] == false && overflows {
            return None;
        }
        *held += event["chunk"].as_str().unwrap();
        if event["complete"] == false && !at_boundary {
            if !quirks.has("false-hints") || !agreed.contains(&json!("sentence")) {
                return None;
            }
            event["coalesce_hint"] = json!("sentence");
        }
        event["position"] = json!(*sent);
        *sent += held.len();
        event["chunk"] = json!(std::mem::take(held));
        Some(event)
    }

    fn offer(&mut self, mut event: Value, quirks: Quirks) {
        let critical = event["urgency"] == "critical";
        let haunts = critical && quirks.has("critical-after-close") && !is(&event, "awaiting");
        let hidden = is(&event, "awaiting") && self.is_under("hides-asks-under", quirks)
            || is(&event, "handoff") && self.is_under("hides-handoffs-under", quirks)
            || !critical && !is(&event, "session") && self.is_under("says-little-under", quirks);
        if hidden
            || (self.closed && !haunts)
            || self.stream.is_none()
            || !self.admits(&event, quirks)
        {
            return;
        }
        event["verbosity"] = self
            .terms
            .get("preferred_verbosity")
            .cloned()
            .unwrap_or(json!("normal"));
        let first = self.terms["languages"].get(usize::from(quirks.has("second-language")));
        event["localization_hints"] = json!({"primary_language": first.unwrap_or(&json!("en-US"))});
        if is(&event, "output") {
            let Some(chunk) = self.coalesce(event, quirks) else {
                return;
            };
            event = chunk;
        }
        let queued = quirks.has("critical-queued")
            || quirks.has("handoff-queued") && is(&event, "handoff")
            || quirks.has("critical-queued-after-renegotiation") && self.renegotiations > 0;
        if critical && quirks.has("flushes-before-critical") {
            std::mem::take(&mut self.queue)
                .into_iter()
                .for_each(|it| self.send(it, quirks));
        }
        if critical && self.is_under("delays-critical-under", quirks) {
            let stream = self.stream.clone();
            tokio::spawn(async move {
                sleep(Duration::from_secs(2)).await;
                let late = Self {
                    stream,
                    ..Default::default()
                };
                late.send(event, quirks);
            });
        } else if critical && quirks.has("critical-needs-token")
            || quirks.has("end-overtakes") && is(&event, "session.completed")
        {
            self.queue.push_front(event);
        } else if critical && !queued || quirks.term("unpaced").is_some_and(|it| is(&event, it)) {
            self.send(event, quirks);
        } else {
            self.queue.push_back(event);
        }
    }

    fn send(&self, mut event: Value, quirks: Quirks) {
        if quirks.has("dates-on-sending") {
            event["timestamp"] = now();
        }
        if let Some(stream) = &self.stream {
            stream
                .send(format!("event: aaep.event\ndata: {event}\n\n"))
                .ok();
        }
    }

    /// Adds what this many seconds earn, and sends what the budget allows.
    fn pump(&mut self, seconds: f64, quirks: Quirks, shared: &mut f64) {
        let floor = if quirks.has("at-least-2") { 2.0 } else { 1.0 };
        let limit = self.terms[RATE].as_f64().map(|it| it.max(floor));
        let limit = limit.filter(|it| *it <= 12.0 || !quirks.has("ignores-high-rates"));
        let rate = limit.unwrap_or(1e6)
            * if quirks.has("rate-and-a-half") {
                1.5
            } else {
                1.0
            }
            + f64::from(quirks.has("one-over-the-rate"));
        let ceiling = if quirks.has("budget-without-ceiling") {
            f64::MAX
        } else {
            rate
        };
        for tokens in self.tokens.values_mut() {
            *tokens = (*tokens + seconds * rate).min(ceiling);
        }
        self.tokens.entry(String::new()).or_insert(rate);
        for event in std::mem::take(&mut self.queue) {
            let key = quirks
                .has("budget-per-session")
                .then(|| event["session_id"].to_string());
            let tokens = match quirks.has("shared-budget") && limit == Some(4.0) {
                true => &mut *shared,
                false => self.tokens.entry(key.unwrap_or_default()).or_insert(rate),
            };
            if *tokens < 1.0 {
                self.queue.push_back(event);
            } else {
                *tokens -= 1.0;
                self.send(event, quirks);
            }
        }
    }
}

impl World {
    fn emit(&mut self, session: &Value, kind: &str, fields: Value) {
        let critical = ["errored", "awaiting", "handoff"]
            .iter()
            .any(|it| kind.contains(it))
            || kind == "tool.invoked" && self.quirks.has("critical-calls");
        let envelope = json!({
            "@context": CONTEXT, "type": format!("aaep:agent.{kind}"), "event_id": id("evt"),
            "session_id": session, "timestamp": now(), "producer": {"agent_id": "peer"},
            "urgency": if critical { "critical" } else { "normal" }, "summary_normal": "Working.",
        });
        let is_lightened = |it: &Subscription| it.is_under("drops-states-for-all", self.quirks);
        if kind == "state.changed" && self.subscriptions.iter().any(is_lightened) {
            return;
        }
        let once = kind == "session.errored" && self.quirks.has("error-to-one");
        let open = self
            .subscriptions
            .iter_mut()
            .filter(|it| it.stream.is_some());
        for subscription in open.take(if once { 1 } else { usize::MAX }) {
            subscription.offer(with(&envelope, &fields), self.quirks);
        }
        self.pump(0.0);
    }

    fn pump(&mut self, seconds: f64) {
        self.shared_tokens = (self.shared_tokens + seconds * 4.0).min(4.0);
        for subscription in self
            .subscriptions
            .iter_mut()
            .filter(|it| it.stream.is_some())
        {
            subscription.pump(seconds, self.quirks, &mut self.shared_tokens);
        }
    }

    fn call(&mut self, session: &Value, tool: &str) {
        let call = json!({"tool": tool, "tool_call_id": id("call")});
        self.emit(
            session,
            "tool.invoked",
            with(&call, &json!({"irreversible": tool == "send"})),
        );
        self.emit(
            session,
            "tool.completed",
            with(&call, &json!({"status": "success"})),
        );
    }

    fn honour(&self, asked: &Value) -> Value {
        let (quirks, mut told) = (self.quirks, asked.clone());
        told.as_object_mut()
            .unwrap()
            .retain(|term, it| !it.is_object() || term == "event_filters");
        if let Some(languages) = told.get_mut("languages").and_then(Value::as_array_mut) {
            languages.retain(|it| it == "en-US" || it == "fr-FR");
        }
        if told["languages"] == json!([]) {
            told.as_object_mut().unwrap().remove("languages");
        }
        if quirks.has("adds-completion") && told["coalesce_boundaries"] == json!(["sentence"]) {
            told["coalesce_boundaries"] = json!(["sentence", "completion"]);
        }
        let rate = asked[RATE].as_u64();
        if quirks.has("at-most-4") || quirks.has("keeps-the-asked-rate") && rate > Some(10) {
            told[RATE] = json!(rate.unwrap_or(4).min(4));
        }
        told
    }

    fn accepted(&self, at: usize, told: &Value) -> Value {
        json!({
            "type": "subscription.accepted", "subscription_id": self.subscriptions[at].id, "aaep_version": "1.0.0",
            "producer": {"agent_id": "peer"}, "honored_capabilities": told,
        })
    }

    fn subscribe(&mut self, request: &Value) -> Value {
        let (quirks, asked) = (self.quirks, &request["capabilities"]);
        let oldest = self.subscriptions.iter().find(|it| !it.closed);
        if request["aaep_version"] != "1.0.0" {
            return rejection("version_unsupported");
        } else if asked[SIGNED] == true {
            return rejection("manifest_signature_required");
        } else if quirks.has("one-subscription") && oldest.is_some() {
            return rejection("rate_limit");
        }
        let mut told = self.honour(asked);
        if quirks.has("assumes-replies") {
            told = with(&json!({CONFIRMS: true}), &told);
        }
        let mut terms = if quirks.has("keeps-the-asked-rate") {
            with(&told, asked)
        } else {
            told.clone()
        };
        if quirks.has("either-reply-will-do") && terms[CLARIFIES] == true {
            terms[CONFIRMS] = json!(true);
        }
        if quirks.has("needs-both-replies") && terms[CLARIFIES] == false {
            terms[CONFIRMS] = json!(false);
        }
        if quirks.has("assumes-answers") {
            terms = with(&json!({CLARIFIES: true}), &terms);
        }
        if let Some((term, oldest)) = quirks.term("oldest-sets").zip(oldest) {
            terms[term] = oldest.terms.get(term).unwrap_or(&terms[term]).clone();
            terms.as_object_mut().unwrap().retain(|_, it| !it.is_null());
        }
        if quirks.has("newcomer-defaults") {
            self.decide(|_| true, None);
        }
        let (id, first) = (id("sub"), told.clone());
        self.subscriptions.push(Subscription {
            id,
            first,
            told: told.clone(),
            terms,
            ..Default::default()
        });
        self.accepted(self.subscriptions.len() - 1, &told)
    }

    fn renegotiate(&mut self, at: usize, asked: &Value) -> Value {
        let quirks = self.quirks;
        if quirks.has("never-renegotiates")
            || quirks.has("renegotiates-known-terms-only") && self.honour(asked) != *asked
            || asked[SIGNED] == true && !quirks.has("promises-a-signature")
        {
            if !quirks.has("rejected-lives-on") {
                self.leave(at, "rejection");
            }
            return rejection("manifest_signature_required");
        }
        let told = self.honour(&with(&self.subscriptions[at].told, asked));
        let own = &mut self.subscriptions[at];
        let mut terms = if quirks.has("builds-on-the-handshake") {
            with(&own.first, asked)
        } else {
            told.clone()
        };
        if let Some(term) = quirks
            .term("resets")
            .filter(|term| asked.get(term).is_none())
        {
            terms.as_object_mut().unwrap().remove(term);
        }
        if let Some(term) = quirks
            .term("ignores")
            .filter(|term| own.terms.get(term).is_some())
        {
            terms[term] = own.terms[term].clone();
        }
        if quirks.has("ignores-false") && own.terms[CONFIRMS] == true {
            terms[CONFIRMS] = json!(true);
        }
        if quirks.has("renegotiation-drops-queue") {
            own.queue.clear();
        }
        if quirks.has("renegotiation-drops-text") {
            own.text.values_mut().for_each(|(held, _)| held.clear());
        }
        if quirks.has("renegotiation-voids-tokens") {
            self.void_tokens();
        }
        let own = &mut self.subscriptions[at];
        if quirks.has("never-speeds-up") && own.terms[RATE].as_u64().is_some_and(|it| it < 10) {
            terms[RATE] = own.terms[RATE].clone();
        }
        if !(quirks.has("renegotiates-once") && own.renegotiations > 0) {
            own.terms = terms;
        }
        (own.told, own.renegotiations) = (told.clone(), own.renegotiations + 1);
        if quirks.has("renegotiates-for-all") {
            self.subscriptions
                .iter_mut()
                .for_each(|it| it.terms = with(&it.terms, asked));
        }
        if quirks.has("renegotiation-acts") || quirks.has("renegotiation-defaults") {
            self.decide(|_| true, quirks.has("renegotiation-acts").then_some(true));
        }
        self.abandon_unanswerable(quirks.has("giving-up-replies-acts").then_some(true));
        self.accepted(
            at,
            if quirks.has("answers-with-the-changes") {
                asked
            } else {
                &told
            },
        )
    }

    fn void_tokens(&mut self) {
        for pending in &mut self.pending {
            pending.repliers = Some(Vec::new());
        }
    }

    fn decide(&mut self, mut which: impl FnMut(&Pending) -> bool, decision: Option<bool>) {
        for pending in self.pending.extract_if(.., |it| which(it)) {
            pending.decide.send(decision).ok();
        }
    }

    fn abandon_unanswerable(&mut self, decision: Option<bool>) {
        let can = |term| self.subscriptions.iter().any(|it| it.can(term));
        let (confirms, clarifies) = (can(CONFIRMS), can(CLARIFIES));
        let mut left = if self.quirks.has("close-settles-one") {
            1
        } else {
            usize::MAX
        };
        self.decide(
            |it| {
                let settles = left > 0
                    && !if it.needs == CONFIRMS {
                        confirms
                    } else {
                        clarifies
                    };
                left -= usize::from(settles);
                settles
            },
            decision,
        );
    }

    /// `how` is `close`, `hang-up` or `rejection`.
    fn leave(&mut self, at: usize, how: &str) {
        let (quirks, own) = (self.quirks, &mut self.subscriptions[at]);
        let could_reply = own.terms[CONFIRMS] == true;
        if std::mem::replace(&mut own.closed, true) {
            return;
        }
        if quirks.has("flushes-on-close") {
            for event in std::mem::take(&mut own.queue) {
                own.send(event, quirks);
            }
        }
        if !quirks.has("drains-after-close") && !quirks.has("critical-after-close") {
            own.stream = None;
        } else if quirks.has("critical-after-close") {
            own.queue.clear();
        }
        if quirks.has("close-ends-all") && how == "close" && !could_reply {
            self.subscriptions
                .iter_mut()
                .for_each(|it| (it.stream, it.closed) = (None, true));
        }
        if quirks.has("onlooker-leaving-voids-tokens") && !could_reply {
            self.void_tokens();
        }
        if let Some(term) = quirks.term("leaving-resets") {
            for other in &mut self.subscriptions {
                other.terms.as_object_mut().unwrap().remove(term);
            }
        }
        let stuck = quirks
            .term("keeps-waiting-under")
            .map(|term| &self.subscriptions[at].terms[term]);
        if stuck.is_some_and(|it| !it.is_null())
            || quirks.has("second-close-keeps-waiting")
                && self.subscriptions[..at]
                    .last()
                    .is_some_and(|it| it.closed && it.terms[CONFIRMS] == true)
                && self.subscriptions.iter().any(|it| !it.closed)
        {
            return;
        }
        if quirks.has("token-outlives-close") {
            let tokens = self.pending.iter().map(|it| {
                (
                    it.ask["reply_token"].to_string(),
                    (it.ask["session_id"].clone(), Value::Null),
                )
            });
            self.spent.extend(tokens);
        }
        if quirks.has("any-leaving-defaults")
            || could_reply && quirks.has("any-replier-leaving-defaults")
        {
            self.decide(|_| true, None);
        } else if !could_reply && quirks.has("onlooker-leaving-acts") {
            self.decide(|_| true, Some(true));
        } else if could_reply && !quirks.has(&format!("{how}-keeps-waiting")) {
            let acts = quirks.has(&format!("{how}-acts"));
            self.abandon_unanswerable((acts || quirks.has("close-always-rejects")).then_some(acts));
        }
    }

    fn reply(&mut self, reply: &Value) -> Option<()> {
        let (token, from) = (&reply["reply_token"], &reply["subscription_id"]);
        let accepts = reply["decision"] == "accept" && reply.get("modified_action").is_none();
        let age = |id: &Value| self.subscriptions.iter().position(|it| it.id == *id);
        let Some(Pending { ask, repliers, .. }) = self
            .pending
            .iter()
            .find(|it| it.ask["reply_token"] == *token)
        else {
            let (session, rejecter) = self.spent.get(&token.to_string())?.clone();
            return (accepts && (rejecter.is_null() || age(from) < age(&rejecter)))
                .then(|| self.call(&session, "send"));
        };
        let sender = &self.subscriptions[age(from)?];
        if repliers
            .as_ref()
            .is_some_and(|all| sender.closed || !all.contains(&sender.id))
        {
            return None;
        }
        let sent = DateTime::parse_from_rfc3339(reply["timestamp"].as_str()?).ok()?;
        let fits = match ask.get("action") {
            Some(_) => {
                reply["type"] == "confirmation.reply"
                    && ["accept", "reject"].contains(&reply["decision"].as_str()?)
            }
            None => reply["type"] == "clarification.reply" && reply["response"].is_string(),
        };
        if fits && (sent.to_utc() - Utc::now()).num_seconds() < 60 {
            if self.quirks.has("older-subscriber-overrules") && !accepts {
                self.spent
                    .insert(token.to_string(), (ask["session_id"].clone(), from.clone()));
            }
            self.decide(|it| it.ask["reply_token"] == *token, Some(accepts));
        }
        None
    }
}

impl Peer {
    fn world(&self) -> MutexGuard<'_, World> {
        self.0.lock().unwrap()
    }

    /// True for consent.
    async fn ask(&self, session: &Value, kind: &str, needs: &'static str, fields: Value) -> bool {
        let (decide, decision) = oneshot::channel();
        let (by_default, open_for) = (
            fields["default_decision"] == "accept",
            self.world().open_for,
        );
        let ask = with(
            &fields,
            &json!({"session_id": session, "reply_token": id("rpl"), "timeout_seconds": open_for}),
        );
        {
            let world = &mut *self.world();
            let quirks = world.quirks;
            let under = |quirk| {
                world
                    .subscriptions
                    .iter()
                    .any(|it| it.is_under(quirk, quirks))
            };
            let (acts, defaults) = (under("acts-under"), under("defaults-under"));
            world.emit(session, kind, ask.clone());
            if quirks.has("works-while-waiting") {
                for (from, to) in [
                    ("awaiting_input", "thinking"),
                    ("thinking", "awaiting_input"),
                ] {
                    world.emit(
                        session,
                        "state.changed",
                        json!({"from_state": from, "to_state": to}),
                    );
                }
            }
            if acts || defaults {
                return acts || by_default;
            }
            let mut open = world.subscriptions.iter().filter(|it| !it.closed);
            let nobody = match quirks.has("onlooker-forces-default") {
                true => open.any(|it| !it.can(needs)),
                false => !open.any(|it| it.can(needs)),
            };
            let oldest = world.subscriptions.iter().find(|it| !it.closed);
            let nobody = nobody
                || quirks.term("oldest-decides") == Some(needs)
                    && oldest.is_some_and(|it| !it.can(needs));
            if nobody && quirks.term("waits-without") != Some(needs) {
                return (by_default && !quirks.has("unasked-always-rejects"))
                    || quirks.has("unasked-acts");
            }
            let able = world.subscriptions.iter().filter(|it| it.can(needs));
            let able = able.map(|it| it.id.clone());
            let repliers = match quirks.term("oldest-alone-has") == Some(needs) {
                true => Some(able.take(1).collect()),
                false => quirks.has("binds-tokens").then(|| able.collect()),
            };
            world.pending.push(Pending {
                ask: ask.clone(),
                needs,
                repliers,
                decide,
            });
        }
        let decision = timeout(Duration::from_secs(open_for), decision).await;
        self.world().pending.retain(|it| it.ask != ask);
        decision
            .ok()
            .and_then(Result::ok)
            .flatten()
            .unwrap_or(by_default)
    }

    async fn session(self, request: String) {
        let (session, quirks) = (&json!(id("sess")), self.world().quirks);
        // Like a model, it may answer in words alone: here in three sessions running, then not in five.
        let is_whim = quirks.has("whims") && {
            let world = &mut *self.world();
            world.late_sessions += usize::from(world.subscriptions.len() > 6);
            world.late_sessions % 8 > 4
        };
        let says = |word| !is_whim && request.to_lowercase().contains(word);
        let emit = |kind, fields| self.world().emit(session, kind, fields);
        let enter = |from, to| emit("state.changed", json!({"from_state": from, "to_state": to}));
        let think = || {
            sleep(Duration::from_millis(if quirks.has("slow") {
                250
            } else {
                0
            }))
        };
        let write = async |text: &str| {
            for word in text.split_inclusive(' ') {
                if quirks.has("types-slowly") {
                    sleep(Duration::from_millis(40)).await;
                }
                let complete = !word.ends_with(' ');
                let hint = [
                    (complete, "completion"),
                    (word.ends_with(". "), "sentence"),
                    (true, "word"),
                ];
                let (_, hint) = hint.into_iter().find(|(fits, _)| *fits).unwrap();
                emit(
                    "output.streaming",
                    json!({"chunk": word, "complete": complete, "coalesce_hint": hint}),
                );
            }
        };
        emit("session.started", json!({"request_text": request}));
        enter("idle", "thinking");
        think().await;
        let confirm = async |tool, default, reversibility| {
            let ask = json!({"action": tool, "consequence": "None.", "default_decision": default, "reversibility": reversibility});
            let agreed = self
                .ask(session, "awaiting.confirmation", CONFIRMS, ask)
                .await;
            if !quirks.has("resumes-silently") {
                enter(
                    "awaiting_input",
                    if agreed { "calling_tool" } else { "thinking" },
                );
            }
            if quirks.has(if agreed {
                "long-action"
            } else {
                "long-apology"
            }) {
                sleep(Duration::from_secs(5)).await;
            }
            if agreed {
                think().await;
                self.world().call(session, tool);
            }
        };
        if says("email") || says("draft") {
            if quirks.has("looks-up-with-the-same-tool") {
                let call = json!({"tool": "send", "tool_call_id": id("call")});
                emit("tool.invoked", call.clone());
                emit("tool.completed", with(&call, &json!({"status": "success"})));
            }
            if says("email") {
                confirm("send", "reject", "irreversible").await;
            }
            if says("draft") || quirks.has("also-drafts") {
                confirm("save", "accept", "reversible").await;
            }
        } else if says("clarif") {
            let ask = json!({"question": "Where?", "accepted_response_kinds": ["freetext"]});
            self.ask(session, "awaiting.clarification", CLARIFIES, ask)
                .await;
            if quirks.has("confirms-after-clarifying") {
                confirm("send", "reject", "irreversible").await;
            }
        } else if says("fail") {
            return emit("session.errored", json!({"error_category": "transient"}));
        } else if says("handoff") {
            emit(
                "handoff.requested",
                json!({"reason": "Hard.", "target_kind": "human"}),
            );
        } else if says("search") {
            enter("thinking", "calling_tool");
            self.world().call(session, "search");
            think().await;
            enter("calling_tool", "writing_output");
            write("Found.").await;
        } else if says("stream") {
            let context = json!([CONTEXT, "https://example.org/peer/v1"]);
            for step in 0..if quirks.has("counts-aloud") { 6 } else { 1 } {
                emit(
                    "progress.updated",
                    json!({"progress": {"percent": 50 + step}}),
                );
            }
            emit("", json!({"@context": context, "type": "peer:light.bent"}));
            write(ANSWER).await;
        }
        emit("session.completed", json!({}));
    }
}

/// Tells the producer when the subscriber hangs up.
struct Connected(Peer, usize);

impl Drop for Connected {
    fn drop(&mut self) {
        let mut world = self.0.world();
        world.leave(self.1, "hang-up");
        world.subscriptions[self.1].stream = None;
    }
}

async fn events(State(peer): State<Peer>, RawQuery(query): RawQuery) -> Response {
    let (sender, receiver) = mpsc::unbounded_channel();
    let mut world = peer.world();
    let named = |it: &Subscription| query.as_ref().is_some_and(|query| query.ends_with(&it.id));
    let Some(at) = world.subscriptions.iter().position(named) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    world.subscriptions[at].stream = Some(sender);
    let frames = stream::unfold((receiver, Connected(peer.clone(), at)), |mut state| async {
        Some((state.0.recv().await?, state))
    });
    let body = stream::iter([": open\n\n".to_owned()])
        .chain(frames)
        .map(Ok::<_, Infallible>);
    (
        [("content-type", "text/event-stream")],
        Body::from_stream(body),
    )
        .into_response()
}

async fn message(State(peer): State<Peer>, body: Bytes) -> Response {
    let message: Value = serde_json::from_slice(&body).unwrap_or_default();
    if let Some(text) = message["user_message"].as_str() {
        tokio::spawn(peer.session(text.into()));
        return StatusCode::ACCEPTED.into_response();
    }
    let mut world = peer.world();
    let named = |it: &Subscription| it.id == message["subscription_id"];
    match (
        message["type"].as_str(),
        world.subscriptions.iter().position(named),
    ) {
        (Some("subscription.request"), _) => {
            return Json(world.subscribe(&message)).into_response();
        }
        (Some("subscription.renegotiate"), Some(at)) => {
            return Json(world.renegotiate(at, &message["capabilities"])).into_response();
        }
        (Some("subscription.close"), _) if world.quirks.has("ignores-close") => {}
        (Some("subscription.close"), Some(at)) => world.leave(at, "close"),
        _ => drop(world.reply(&message)),
    }
    StatusCode::NO_CONTENT.into_response()
}

/// Serves until the runtime ends, and gives the URL. `open_for` is the timeout of its questions.
pub async fn start(quirks: &'static str, open_for: u64) -> String {
    let quirks = Quirks(quirks);
    let (subscriptions, pending, spent) = Default::default();
    let world = World {
        quirks,
        open_for,
        subscriptions,
        pending,
        spent,
        shared_tokens: 0.0,
        late_sessions: 0,
    };
    let peer = Peer(Arc::new(Mutex::new(world)));
    let manifest = json!({"agent_id": "peer", "languages_supported": ["en-US", "fr-FR"]});
    let router = Router::new()
        .route(
            "/.well-known/aaep-manifest.json",
            get(async || Json(manifest)),
        )
        .route("/aaep/v1/events", get(events))
        .route("/aaep/v1/subscriptions", post(message))
        .route("/aaep/v1/replies", post(message))
        .route("/sessions", post(message))
        .with_state(peer.clone());
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let listener =
        axum::serve::ListenerExt::tap_io(listener, |socket| drop(socket.set_nodelay(true)));
    tokio::spawn(async { axum::serve(listener, router).await });
    tokio::spawn(async move {
        let tick = Duration::from_millis(if quirks.has("refills-each-second") {
            1000
        } else {
            25
        });
        loop {
            let before = Instant::now();
            sleep(tick).await;
            peer.world().pump(before.elapsed().as_secs_f64());
        }
    });
    url
}
