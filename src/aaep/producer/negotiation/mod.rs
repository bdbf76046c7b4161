//! Runs the level 3 tests for `producer::test`. Each makes its own subscriptions, and they run in
//! turn: most producers send every session to every subscription, so they would disturb each other.

mod handshake;
mod pacing;
mod shaping;
mod sharing;

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};

use super::{
    channel::Channel,
    consent::GRACE,
    conversation::Conversation,
    driver::{Driver, NoSession},
    manifest,
    prompts::Intent,
    request,
};
use crate::{
    aaep::{
        judge,
        message::{ACCEPTED, Kind, Message, any_of_kind, remove, show},
        rule::{Role, Rule},
        terms::Terms,
        verdicts::Finding,
        wire::Log,
    },
    engine::rules::blocked_by,
    net::Identity,
};

/// The longest wait for an answer to a handshake, which involves no model.
const ANSWER_WAIT: Duration = Duration::from_secs(10);

pub struct Negotiator<'a> {
    driver: &'a Driver<'a>,
    log: &'a Arc<Log>,
    /// The sessions of the lower levels, which show what each prompt leads to.
    baseline: Vec<(Intent, Vec<Arc<Message>>)>,
}

pub struct Subscription {
    channel: Channel,
    accepted: Arc<Message>,
    terms: Terms,
}

/// Why a test could not be carried out.
type Step<T = ()> = Result<T, String>;

pub async fn run(driver: &Driver<'_>) {
    let log = &driver.endpoint.log;
    let own_sessions = driver.notes().own_sessions.clone();
    let events =
        |link, id: &str| log.select(|event| event.link == link && event.session() == Some(id));
    let baseline = own_sessions
        .iter()
        .map(|own| (own.intent, events(own.link, &own.session)));
    let this = Negotiator {
        driver,
        log,
        baseline: baseline.collect(),
    };
    let first = this.subscribe(json!({})).await;
    let accepted = first.as_ref().ok().map(|first| Arc::clone(&first.accepted));
    let signed = match first {
        Ok(first) => {
            first.close().await;
            this.handshakes().await
        }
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
    manifest::judge(driver, accepted.as_ref(), signed.as_ref()).await;
    if accepted.is_some() && driver.settings.watch.is_none() {
        this.shaping().await;
        this.sharing().await;
    }
}

impl Subscription {
    async fn close(self) {
        self.channel.unsubscribe().await;
    }
}

impl<'a> Negotiator<'a> {
    fn check(&self, rule: Rule, holds: bool, finding: impl FnOnce() -> Finding) {
        self.driver.verdicts().check(rule, holds, finding);
    }

    fn judge(&self, rule: Rule, breach: Option<Finding>) {
        self.driver.verdicts().judge(rule, breach);
    }

    /// Holds a field of a message to one value.
    fn expect(&self, rule: Rule, message: &Arc<Message>, field: &str, wanted: &Value) {
        let finding = || Finding::field(message, field, show(wanted));
        self.check(rule, message.value[field] == *wanted, finding);
    }

    /// Runs a test if any of its rules is selected, and notes why if it cannot be carried out.
    async fn test(&self, rules: &[Rule], test: impl Future<Output = Step>) {
        // Every test makes handshakes, so every test may show what is wrong with them.
        let general = [Rule::HandshakeAnswered, Rule::AcceptedShape];
        if !rules
            .iter()
            .chain(&general)
            .any(|rule| self.driver.settings.rules.contains(rule))
        {
            return;
        }
        self.driver.allow_new_starts();
        if let Err(why) = Box::pin(test).await {
            self.driver.untestable(rules, why);
        }
    }

    fn answer_wait(&self) -> Duration {
        self.driver.timeout().min(ANSWER_WAIT)
    }

    /// Sends a handshake, and gives its answer of either kind.
    async fn handshake(&self, request: &Value) -> Step<(Channel, Arc<Message>)> {
        let endpoint = &self.driver.endpoint;
        let expected = "subscription.accepted or subscription.rejected";
        let unanswered = |finding| {
            self.judge(Rule::HandshakeAnswered, Some(finding));
            blocked_by(Rule::HandshakeAnswered)
        };
        let channel = match Channel::open(endpoint, Some(request), Identity::Primary, true).await {
            Ok(channel) => channel,
            Err(super::channel::Refusal::Status(_, got)) => {
                return Err(unanswered(Finding::new(
                    "subscription.request",
                    expected,
                    got,
                )));
            }
            Err(refusal) => {
                super::reopen(self.driver).await;
                return Err(refusal.reason());
            }
        };
        if let Some(answer) = channel.answer_within(self.answer_wait()).await {
            self.judge(Rule::HandshakeAnswered, None);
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

    async fn subscribe(&self, capabilities: Value) -> Step<Subscription> {
        let request = request(capabilities);
        let (channel, accepted) = self.handshake(&request).await?;
        if !accepted.has_type(ACCEPTED) {
            let code = accepted.quote("reason_code");
            return Err(format!(
                "the producer rejected the subscription that the test needs, with {code}"
            ));
        }
        let mut compared = request["capabilities"].clone();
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

    fn earlier(&self, intent: Intent) -> impl Iterator<Item = &Vec<Arc<Message>>> {
        let same = self
            .baseline
            .iter()
            .filter(move |(other, _)| *other == intent);
        same.map(|(_, events)| events)
    }

    /// Whether the first prompt of an intent led to this kind of event.
    fn leads_to(&self, intent: Intent, kind: Kind) -> bool {
        self.earlier(intent)
            .next()
            .is_some_and(|events| any_of_kind(events, kind))
    }

    fn require(&self, intent: Intent, kind: Kind) -> Step {
        match self.leads_to(intent, kind) {
            true => Ok(()),
            false => Err(format!("no {} was seen; {}", kind.name(), intent.advice())),
        }
    }

    /// How long a session may be silent, judging by how this producer has behaved.
    fn patience(&self) -> Duration {
        let pairs = self.baseline.iter().flat_map(|(_, events)| {
            let end = events
                .iter()
                .position(|event| event.is_ask())
                .unwrap_or(events.len());
            events[..end].windows(2)
        });
        let longest = pairs
            .map(|pair| pair[1].at.saturating_sub(pair[0].at))
            .max();
        let slow = longest.unwrap_or_default() + self.log.lag();
        (GRACE + slow * 4).min(self.driver.timeout().max(GRACE))
    }

    async fn try_start<'c>(
        &'c self,
        subscription: &'c Subscription,
        intent: Intent,
    ) -> Result<Conversation<'c>, NoSession> {
        let prompt = self.driver.settings.prompts.first(intent);
        let mut conversation = self
            .driver
            .start(&subscription.channel, &prompt, self.patience())
            .await?;
        conversation.patience = self.patience();
        Ok(conversation)
    }

    async fn start<'c>(
        &'c self,
        subscription: &'c Subscription,
        intent: Intent,
    ) -> Step<Conversation<'c>> {
        self.try_start(subscription, intent)
            .await
            .map_err(|failure| failure.reason())
    }

    /// The events of a whole session; none if the subscription was sent none.
    async fn observe(
        &self,
        subscription: &Subscription,
        intent: Intent,
    ) -> Step<Vec<Arc<Message>>> {
        match self.try_start(subscription, intent).await {
            Ok(mut conversation) => {
                conversation.finish("reject").await;
                let cut = self.log.ended(subscription.channel.link);
                let cut = cut.filter(|_| !conversation.has_ended());
                cut.map_or(Ok(conversation.events), Err)
            }
            Err(NoSession::Silent(_)) if !self.baseline.is_empty() => Ok(Vec::new()),
            Err(failure) => Err(failure.reason()),
        }
    }
}
