//! Sends sessions to a subscriber, one test after another. Called by `subscriber::test`.

use std::{collections::HashMap, sync::Arc, time::Duration};

use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::{
    Caller,
    attempt::POLL,
    mock_producer::{AGENT, Peer},
    stimuli::{self, Stimulus},
};
use crate::{
    aaep::{
        compose,
        message::{CLOSE, Kind, Message, RENEGOTIATE, REQUEST, Sent, new_id},
        rule::Rule,
        verdicts::{Finding, Verdicts},
        wire::{Log, Waited, duplex::Framing, retry::REPEATS},
    },
    engine::rules::blocked_by,
};

/// Time for a subscriber that answers nothing to fall over, or for one to say too much.
pub const PAUSE: Duration = Duration::from_millis(150);
/// A first answer that takes longer came from a person, who is not asked after every test.
const AUTOMATIC: Duration = Duration::from_secs(3);

/// A confirmation or clarification that the kit sent.
pub struct Issued {
    /// Its place in the log.
    pub index: usize,
    /// It was sent twice, so a second reply fails another test.
    pub redelivered: bool,
}

pub struct Tester<'a> {
    caller: Caller<'a>,
    pub log: Arc<Log>,
    pub peer: Peer,
    pub verdicts: Verdicts,
    pub issued: HashMap<String, Issued>,
    /// How long the first confirmation took to be answered, if it was.
    pub round_trip: Option<Duration>,
    /// Why the subscriber cannot be reached any more.
    lost: Option<String>,
    /// Events that the negotiated rate allows now, and when that was worked out.
    budget: (f64, Instant),
}

impl<'a> Tester<'a> {
    pub(super) fn new(caller: Caller<'a>, peer: Peer) -> Self {
        Self {
            log: Arc::clone(&caller.mock.log),
            caller,
            peer,
            verdicts: Verdicts::default(),
            issued: HashMap::new(),
            round_trip: None,
            lost: None,
            budget: (f64::MAX, Instant::now()),
        }
    }

    pub fn level(&self) -> u8 {
        self.caller.settings.level
    }

    pub fn timeout(&self) -> Duration {
        self.caller.net.timeout()
    }

    pub fn posts(&self) -> bool {
        self.caller.posts
    }

    /// What is most likely to end the subscriber goes last.
    pub async fn run_tests(&mut self) {
        self.settle_handshake().await;
        self.attempt(Rule::SubLowerTerms, &|it, _| Box::pin(it.opening()))
            .await;
        if self.peer.accepted.is_some() && !self.verdicts.has_held(Rule::SubLowerTerms) {
            return;
        }
        self.attempt(Rule::SubConfirms, &|it, _| {
            Box::pin(it.first_confirmation())
        })
        .await;
        for rule in stimuli::WELL_FORMED {
            self.attempt(rule, &|it, rule| Box::pin(it.survives(rule)))
                .await;
        }
        self.questions().await;
        for rule in stimuli::MALFORMED {
            self.attempt(rule, &|it, rule| Box::pin(it.survives(rule)))
                .await;
        }
        self.last_questions().await;
        if let Some(id) = self.caller.mock.peer(self.peer.link).subscription() {
            let close =
                json!({"type": CLOSE, "subscription_id": id, "reason_code": "producer_shutdown"});
            self.send_text(&close.to_string(), None);
            sleep(PAUSE / 3).await;
        }
    }

    pub fn demands_signature(&self) -> bool {
        self.peer.terms().0["accept_signed_manifests_only"] == true
    }

    /// A subscriber that leaves at once will have nothing to do with the kit.
    async fn opening(&mut self) {
        if self.peer.accepted.is_none() {
            return self
                .verdicts
                .untestable(&[Rule::SubLowerTerms], "there was no handshake");
        }
        let Some(why) = self.ends_within(PAUSE * 3).await else {
            return self.verdicts.held(Rule::SubLowerTerms);
        };
        if self.demands_signature() {
            let why = "the subscriber left after the handshake; let it trust the key in the manifest's JWS header";
            self.verdicts.untestable(&self.caller.settings.rules, why);
            return;
        }
        let accepted = self
            .log
            .select(|message| message.link == self.peer.link && message.sent.is_some())
            .pop();
        let finding = Finding {
            message: accepted,
            ..Finding::new("", "the subscriber to stay", why)
        };
        let rule = if self.level() == 3 {
            Rule::SubLowerTerms
        } else {
            Rule::SubCompletedSession
        };
        self.verdicts.broke(rule, finding);
        self.verdicts
            .untestable(&self.caller.settings.rules, blocked_by(rule));
    }

    /// Whether a test is selected and the subscriber is there for it.
    pub async fn ready_for(&mut self, rule: Rule) -> bool {
        if !self.caller.settings.rules.contains(&rule) {
            return false;
        }
        self.reconnect().await;
        if let Some(why) = &self.lost {
            self.verdicts.untestable(&[rule], why);
        }
        self.lost.is_none()
    }

    /// False if the subscriber has gone for good.
    pub async fn reconnect(&mut self) -> bool {
        if self.log.ended(self.peer.link).is_some() && self.call_again().await {
            self.settle_handshake().await;
        }
        self.lost.is_none()
    }

    /// Connects again while the answer to the handshake is lost.
    async fn settle_handshake(&mut self) {
        for _ in 1..REPEATS {
            self.all_posted(0).await;
            let link = self.peer.link;
            let lost = self.log.select(|it| it.link == link && it.is_lost());
            if lost.is_empty() || !self.call_again().await {
                return;
            }
        }
    }

    async fn call_again(&mut self) -> bool {
        if self.lost.is_some() || self.log.ended(self.peer.link).is_none() {
            return self.lost.is_none();
        }
        match self.caller.call().await {
            Ok(peer) => self.peer = peer,
            Err(_) => {
                let why = "the subscriber went away in an earlier test; restart it in a loop, or --skip that test";
                self.lost = Some(why.into());
            }
        }
        self.lost.is_none()
    }

    pub fn hang_up(&mut self) {
        self.peer.writer = None;
        self.caller.mock.hang_up(self.peer.link);
    }

    pub fn forge_manifests(&self) {
        self.caller.mock.forge();
    }

    pub fn framing(&self) -> Framing {
        self.peer
            .writer
            .as_ref()
            .map_or(Framing::Whole, |writer| writer.framing)
    }

    /// Logs a message that the caller writes out itself.
    pub fn record(&mut self, text: &str, session: Option<&str>) -> Arc<Message> {
        let sent = Sent {
            session: session.map(str::to_owned),
            ..Sent::default()
        };
        let message = self.log.sending(self.peer.link, text, sent);
        if let Some(token) = message.str("reply_token") {
            let issued = Issued {
                index: message.index,
                redelivered: false,
            };
            self.issued
                .entry(token.into())
                .and_modify(|issued| issued.redelivered = true)
                .or_insert(issued);
        }
        message
    }

    pub fn write(&self, bytes: Vec<u8>) {
        if let Some(writer) = &self.peer.writer {
            writer.send_raw(bytes);
        }
    }

    pub fn send_text(&mut self, text: &str, session: Option<&str>) -> Arc<Message> {
        let message = self.record(text, session);
        self.write(self.framing().frame(text.as_bytes()));
        message
    }

    /// An event that keeps to the subscriber's terms. Where they would hold it back, it goes as
    /// critical, which a producer may choose (3.3.2) and which spares the run the wait.
    pub fn seal(&mut self, session: &str, body: Value) -> Value {
        let mut event = compose::seal(AGENT, session, body);
        let terms = self.caller.mock.peer(self.peer.link).terms();
        let name = event["type"].as_str().unwrap_or_default();
        let mut allowed = terms.admits_name(name);
        if let Some(rate) = terms
            .rate()
            .map(|rate| rate as f64)
            .filter(|_| event["urgency"] != "critical")
        {
            let budget = (self.budget.0 + self.budget.1.elapsed().as_secs_f64() * rate).min(rate);
            allowed &= budget >= 1.0;
            self.budget = (budget - f64::from(u8::from(allowed)), Instant::now());
        }
        if !allowed {
            event["urgency"] = json!("critical");
        }
        event
    }

    pub fn send(&mut self, session: &str, body: Value) -> Arc<Message> {
        let event = self.seal(session, body);
        self.send_text(&event.to_string(), Some(session))
    }

    pub fn begin(&mut self) -> String {
        let session = new_id("sess");
        self.send(&session, compose::lifecycle(Kind::Started));
        session
    }

    /// Begins a session with this confirmation or clarification.
    pub fn ask(&mut self, body: Value) -> (String, Arc<Message>) {
        let session = self.begin();
        let ask = self.send(&session, body);
        (session, ask)
    }

    /// Ends a session as its replies call for.
    pub fn end(&mut self, session: &str, replies: &[Arc<Message>]) {
        for _ in replies
            .iter()
            .filter(|reply| reply.value["decision"] == "accept")
        {
            for body in compose::call("do_nothing", "success", json!({})) {
                self.send(session, body);
            }
        }
        self.send(session, compose::lifecycle(Kind::Completed));
    }

    /// How long an answer may take, judging by the first.
    pub fn patience(&self) -> Duration {
        let usual = self
            .round_trip
            .map_or(self.timeout(), |trip| Duration::from_secs(2) + trip * 10);
        (usual + self.log.lag() * 4).min(self.timeout())
    }

    /// The reply to an ask, or any message that can only be a botched one.
    pub async fn reply_to(&self, ask: &Message, wait: Duration) -> Waited {
        let answers = |message: &Message| {
            let control = [REQUEST, RENEGOTIATE, CLOSE]
                .iter()
                .any(|name| message.has_type(name));
            match message.str("reply_token") {
                Some(token) => {
                    ask.str("reply_token") == Some(token) || !self.issued.contains_key(token)
                }
                None => !control && (message.is_reply() || message.text.contains("rpl_")),
            }
        };
        let lost = async {
            while !ask.is_lost() {
                sleep(POLL).await;
            }
        };
        let mut cursor = self.log.cursor_at(ask.link, ask.index);
        let waited = async {
            self.all_posted(ask.index).await;
            cursor.within(wait, answers).await
        };
        tokio::select! {
            waited = waited => waited,
            () = lost, if self.posts() => Waited::Silent,
        }
    }

    /// Why the connection ended, if it does so soon. A busy machine makes the wait longer.
    async fn ends_within(&self, wait: Duration) -> Option<String> {
        let mut cursor = self.log.cursor(self.peer.link);
        cursor.within(wait, |_| false).await;
        cursor.within(self.log.lag() * 2, |_| false).await;
        self.log.ended(self.peer.link)
    }

    /// What is wrong, if the subscriber has gone or has stopped answering.
    pub async fn trouble(&mut self) -> Option<String> {
        let Some(_) = self.round_trip.filter(|trip| *trip < AUTOMATIC) else {
            return self.ends_within(PAUSE).await;
        };
        let (session, ask) = self.ask(compose::confirmation("Show that you are still there.", 300));
        match self.reply_to(&ask, self.patience()).await {
            Waited::Got(reply) => {
                self.end(&session, &[reply]);
                None
            }
            Waited::Ended(why) => Some(why),
            Waited::Silent if ask.is_lost() => Some("it dropped the next confirmation".into()),
            Waited::Silent => {
                self.hang_up();
                Some("it no longer answers confirmations".into())
            }
        }
    }

    /// Whether the subscriber said goodbye after this message.
    pub fn left_politely(&self, since: &Message) -> bool {
        let goodbye = |message: &Message| {
            message.index > since.index && message.sent.is_none() && message.has_type(CLOSE)
        };
        !self.log.select(goodbye).is_empty()
    }

    pub async fn survives(&mut self, rule: Rule) {
        if !self.ready_for(rule).await {
            return;
        }
        let session = new_id("sess");
        let script = stimuli::script(rule, &session, self.peer.terms().rate());
        // The one at the heart of the test stands for it in the report.
        let heart = 1.min(script.len() - 1);
        let mut sent = Vec::new();
        for stimulus in script {
            sent.push(match stimulus {
                Stimulus::Event(body) => self.send(&session, body),
                Stimulus::Exactly(text) => self.send_text(&text, Some(&session)),
                Stimulus::InPieces(text) => self.trickle(&text, &session).await,
            });
        }
        let trouble = self.trouble().await;
        if trouble.is_some() && rule == Rule::SubOutOfOrder && self.left_politely(&sent[0]) {
            return self.verdicts.held(rule);
        }
        let finding =
            trouble.map(|got| Finding::about(&sent[heart], "the subscriber to carry on", got));
        self.verdicts.judge(rule, finding);
    }

    async fn trickle(&mut self, text: &str, session: &str) -> Arc<Message> {
        if self.framing() == Framing::Whole {
            return self.send_text(text, Some(session));
        }
        let message = self.record(text, Some(session));
        let bytes = self.framing().frame(text.as_bytes());
        // Within the frame's header, within a character, and just before the end.
        let within = bytes
            .iter()
            .skip(4)
            .position(|byte| *byte >= 0xC0)
            .map_or(8, |at| at + 5);
        for piece in [0, 2, within, bytes.len() - 1, bytes.len()].windows(2) {
            self.write(bytes[piece[0]..piece[1]].to_vec());
            sleep(PAUSE / 3).await;
        }
        message
    }
}
