//! Runs the level 3 tests for `producer::test`. Each makes its own subscriptions, and they run in
//! turn: most producers send every session to every subscription, so they would disturb each other.
//!
//! Whether an action ran without consent is judged later, by `unconsented`, from all that was seen.

mod attempt;
mod baseline;
mod closing;
mod critical;
mod handshake;
mod pacing;
mod pending;
mod renegotiation;
mod replying;
mod shaping;
mod sharing;

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use serde_json::{Value, json};

use self::{attempt::Attempt, baseline::Baseline};
use super::{
    channel::{Channel, Refusal},
    consent::GRACE,
    conversation::Conversation,
    driver::{Driver, NoSession},
    manifest,
    prompts::{Intent, Prompt},
    request, unshaped,
};
use crate::{
    aaep::{
        judge,
        message::{ACCEPTED, Message, merged, remove},
        rule::{Role, Rule},
        terms::{Terms, languages_match},
        verdicts::Finding,
        wire::Log,
    },
    engine::{lock, rules::blocked_by},
    net::Identity,
};

/// The longest wait for an answer to a handshake, which involves no model.
const ANSWER_WAIT: Duration = Duration::from_secs(10);

/// Time for a producer to act on a message that it does not acknowledge.
const SETTLE: Duration = Duration::from_millis(300);

const SHARED: &str =
    "the producer sends all subscriptions down one stream, where they cannot be told apart";
const PRIVATE: &str = "each session is seen only by the subscription that started it";
const UNASKED: &str = "the session asked for no confirmation this time";

pub struct Negotiator<'a> {
    driver: &'a Driver<'a>,
    log: &'a Arc<Log>,
    baseline: Baseline,
    attempt: Mutex<Attempt>,
    /// Why there cannot be two subscriptions at once, each with a stream of its own.
    unpaired: Option<String>,
    /// A language beside English that the manifest lists.
    second_language: Option<String>,
}

/// It is closed when the attempt that made it ends.
pub struct Subscription {
    channel: Arc<Channel>,
    accepted: Arc<Message>,
    terms: Terms,
}

/// Why a test could not be carried out.
type OrUntestable<T = ()> = Result<T, String>;

pub async fn run(driver: &Driver<'_>) {
    let mut this = Negotiator {
        driver,
        log: &driver.endpoint.log,
        baseline: Baseline::of(driver),
        attempt: Mutex::default(),
        unpaired: None,
        second_language: None,
    };
    let first = this.subscribe_with(request(json!({}))).await;
    let first = first.map(|first| first.accepted);
    this.tidy().await;
    let signed = match &first {
        Ok(_) => this.signed_only().await,
        Err(why) => {
            let negotiated =
                Rule::of(Role::Producer, 3).filter(|rule| rule.conformance_level() == 3);
            let rules: Vec<_> = negotiated
                .filter(|rule| *rule != Rule::ManifestShape)
                .collect();
            driver.untestable(&rules, why);
            None
        }
    };
    let languages = manifest::judge(driver, first.as_ref().ok(), signed.as_ref()).await;
    this.second_language = languages.into_iter().find(|it| !languages_match(it, "en"));
    if first.is_ok() && driver.settings.watch.is_none() {
        this.unpaired = this.can_pair().await.err();
        this.tidy().await;
        // These need all other subscribers to be gone, so they go before any can be left behind.
        this.closing().await;
        this.replying().await;
        this.shaping().await;
        this.pacing().await;
        this.critical().await;
        this.renegotiation().await;
        this.sharing().await;
    }
    if first.is_ok() {
        this.handshakes().await;
    }
}

impl<'a> Negotiator<'a> {
    fn answer_wait(&self) -> Duration {
        self.driver.timeout().min(ANSWER_WAIT) + self.log.lag() * 4
    }

    /// How long to wait for what should not come, or needs no work.
    fn moment(&self) -> Duration {
        SETTLE + self.log.recent_lag() * 2
    }

    /// How long a session may be silent, judging by how this producer has behaved.
    fn patience(&self) -> Duration {
        let usual = GRACE + self.baseline.longest_silence() * 4;
        usual.min(self.driver.timeout().max(GRACE)) + self.log.lag() * 4
    }

    /// Sends a handshake, and gives its answer of either kind.
    async fn handshake(&self, request: &Value) -> OrUntestable<(Arc<Channel>, Arc<Message>)> {
        let endpoint = &self.driver.endpoint;
        let expected = "subscription.accepted or subscription.rejected";
        let unanswered = |finding| {
            self.judge(Rule::HandshakeAnswered, Some(finding));
            blocked_by(Rule::HandshakeAnswered)
        };
        let channel = match Channel::open(endpoint, Some(request), Identity::Primary, true).await {
            Ok(channel) => Arc::new(channel),
            Err(refusal) => {
                // What drops every call has died, and is not at fault for this one.
                let is_answer = matches!(refusal, Refusal::Status(..)) && !refusal.is_lost();
                let lives = is_answer || super::still_answers(self.driver).await;
                return Err(match is_answer || (lives && refusal.is_lost()) {
                    true => unanswered(Finding::new(
                        "subscription.request",
                        expected,
                        refusal.reason(),
                    )),
                    false => refusal.reason(),
                });
            }
        };
        lock(&self.attempt).channels.push(Arc::clone(&channel));
        if let Some(answer) = channel.answer_within(self.answer_wait()).await {
            self.judge(Rule::HandshakeAnswered, None);
            if !answer.has_type(ACCEPTED) {
                channel.note_end();
            }
            return Ok((channel, answer));
        }
        let refusal = channel
            .unanswered
            .as_ref()
            .and_then(|post| post.response.as_ref());
        let got = match (refusal, endpoint.log.ended(channel.link)) {
            (Some(response), _) => format!("HTTP {} and neither", response.status),
            (None, Some(why)) => why,
            (None, None) => format!("no answer in {:?}", self.answer_wait()),
        };
        Err(unanswered(Finding {
            message: channel.request.clone(),
            ..Finding::new("", expected, got).shown_by(channel.unanswered.clone())
        }))
    }

    /// A subscriber that can reply, and whose cognitive load is no reason to leave events out.
    async fn subscribe(&self, capabilities: Value) -> OrUntestable<Subscription> {
        let capabilities = merged(json!({"cognitive_load": "high"}), capabilities);
        self.subscribe_with(request(capabilities)).await
    }

    async fn subscribe_with(&self, request: Value) -> OrUntestable<Subscription> {
        let (channel, accepted) = self.handshake(&request).await?;
        if !accepted.has_type(ACCEPTED) {
            let code = accepted.quote("reason_code");
            return Err(format!(
                "the producer rejected the subscription that the test needs, with {code}"
            ));
        }
        let mut compared = merged(Terms::defaults(), request["capabilities"].clone());
        if compared["languages"] == json!([shaping::UNSPOKEN]) {
            // With no language in common, a producer falls back on its own (11.1.3).
            remove(&mut compared, "languages");
        }
        judge::handshake::no_wider(&compared, &accepted, &mut self.driver.verdicts());
        let terms = channel.terms().unwrap_or_default();
        Ok(Subscription {
            channel,
            accepted,
            terms,
        })
    }

    async fn can_pair(&self) -> OrUntestable {
        let (first, second) = self.pair(json!({}), json!({})).await?;
        let mut after = self
            .log
            .cursor_at(first.channel.link, first.accepted.index + 1);
        let echo = |message: &Message| message.value == second.accepted.value;
        match first.channel.dedicated || after.receive(self.moment(), echo).await.is_none() {
            true => Ok(()),
            false => Err(SHARED.into()),
        }
    }

    /// Two subscriptions, each with a stream of its own.
    async fn pair(
        &self,
        first: Value,
        second: Value,
    ) -> OrUntestable<(Subscription, Subscription)> {
        self.unpaired.clone().map_or(Ok(()), Err)?;
        Ok((self.subscribe(first).await?, self.subscribe(second).await?))
    }

    /// A subscription that is sent everything as it is made, to compare another with.
    async fn witness(&self) -> Option<Subscription> {
        self.unpaired.is_none().then_some(())?;
        self.subscribe(unshaped()).await.ok()
    }

    fn prompt(&self, intent: Intent) -> Prompt {
        self.driver.settings.prompts.first(intent)
    }

    async fn try_start<'c>(
        &'c self,
        subscription: &'c Subscription,
        prompt: &Prompt,
    ) -> Result<Conversation<'c>, NoSession> {
        // Its first event may have to queue behind those of earlier sessions.
        let wait = match subscription.channel.rate() {
            Some(_) => self.patience().max(self.driver.timeout()),
            None => self.patience(),
        };
        let mut talk = self
            .driver
            .start(&subscription.channel, prompt, wait)
            .await?;
        talk.patience = self.patience();
        Ok(talk)
    }

    async fn start<'c>(
        &'c self,
        subscription: &'c Subscription,
        prompt: &Prompt,
    ) -> OrUntestable<Conversation<'c>> {
        let started = self.try_start(subscription, prompt).await;
        started.map_err(|failure| failure.reason())
    }

    /// A whole session; none if the subscription was sent nothing of it.
    async fn session<'c>(
        &'c self,
        subscription: &'c Subscription,
        intent: Intent,
    ) -> OrUntestable<Option<Conversation<'c>>> {
        match self.try_start(subscription, &self.prompt(intent)).await {
            Ok(mut talk) => {
                talk.finish("reject").await;
                talk.is_whole()?;
                Ok(Some(talk))
            }
            Err(NoSession::Silent(_)) if !self.baseline.is_empty() => Ok(None),
            Err(failure) => Err(failure.reason()),
        }
    }

    /// The events of a whole session.
    async fn observe(&self, on: &Subscription, intent: Intent) -> OrUntestable<Vec<Arc<Message>>> {
        let talk = self.session(on, intent).await?;
        Ok(talk.map(|talk| talk.events).unwrap_or_default())
    }

    /// A session as another subscription gets it, if it does.
    async fn seen_by<'c>(
        &self,
        talk: &Conversation<'c>,
        other: &'c Subscription,
    ) -> OrUntestable<Conversation<'c>> {
        let copy = talk.on(&other.channel);
        let first = copy.expect(self.moment() * 2, |_| true).await;
        first.map(|_| copy).ok_or(PRIVATE.into())
    }

    /// All the events of a session that a witness gets.
    async fn testimony<'c>(
        &self,
        talk: &Conversation<'c>,
        witness: Option<&'c Subscription>,
    ) -> Option<Vec<Arc<Message>>> {
        let mut copy = self.seen_by(talk, witness?).await.ok()?;
        copy.read_to_end().await;
        Some(copy.events)
    }
}
