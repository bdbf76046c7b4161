//! Tests several subscriptions at once, and closing one (5.8, 5.9, 6.7), for `negotiation::run`.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use tokio::time::sleep;

use super::{Negotiator, Step, Subscription};
use crate::aaep::{
    judge::asks::{follows_up, moves_on},
    message::{Kind, Message, delta, merged},
    producer::{consent::GRACE, endpoint::Route, prompts::Intent, unshaped},
    rule::Rule,
    verdicts::Finding,
    wire::{Cursor, Waited},
};

/// Time for a producer to act on a message that it does not acknowledge.
const SETTLE: Duration = Duration::from_millis(300);

const SHARED: &str =
    "the producer sends all subscriptions down one stream, where they cannot be told apart";
const PRIVATE: &str = "each session is seen only by the subscription that started it";
const UNASKED: &str = "the session asked for no confirmation this time";

impl Negotiator<'_> {
    pub(super) async fn sharing(&self) {
        use Rule::*;
        self.test(&[SubscriptionsIndependent], self.independent())
            .await;
        self.test(&[CloseStopsEvents], self.closed_is_quiet()).await;
        self.test(
            &[CriticalToAll, FirstSubscriberWins, ResolutionShared],
            self.two_repliers(),
        )
        .await;
        self.test(&[CloseAppliesDefault], self.leave(CloseAppliesDefault))
            .await;
        let (rule, other) = match self.driver.endpoint.route {
            Route::Socket(_) => (DisconnectAppliesDefault, HangUpAppliesDefault),
            _ => (HangUpAppliesDefault, DisconnectAppliesDefault),
        };
        self.driver
            .inapplicable(&[other], "the producer was tested over the other transport");
        self.test(&[rule], self.leave(rule)).await;
    }

    /// Two subscriptions, each with a stream of its own.
    async fn pair(&self, first: Value, second: Value) -> Step<(Subscription, Subscription)> {
        let first = self.subscribe(first).await?;
        let second = self.subscribe(second).await?;
        if !first.channel.dedicated {
            let mut after = self
                .log
                .cursor_at(first.channel.link, first.accepted.index + 1);
            let echo = |message: &Message| message.value == second.accepted.value;
            if after.receive(SETTLE + self.log.lag(), echo).await.is_some() {
                second.close().await;
                first.close().await;
                return Err(SHARED.into());
            }
        }
        Ok((first, second))
    }

    fn follow(&self, subscription: &Subscription) -> Cursor {
        self.log.cursor(subscription.channel.link)
    }

    async fn independent(&self) -> Step {
        let slow = json!({"max_events_per_second": 1, "event_filters": {"include": ["aaep:agent.*"], "exclude": ["aaep:agent.tool.*", "aaep:agent.output.*"]}});
        let (free, slow) = self.pair(unshaped(), slow).await?;
        let intent = self.busy_intent();
        let events = self.observe(&free, intent).await?;
        let kept = [Kind::Started, Kind::Invoked, Kind::Output, Kind::Completed];
        let lost = self
            .missing(intent, &free.terms, &events, &kept)
            .map(|kind| {
                let expected = format!(
                    "{}, which only another subscription filters out",
                    kind.name()
                );
                Finding::about(&free.accepted, expected, "none")
            });
        // One event a second, from a producer that is otherwise quicker.
        let crawls = |events: &[Arc<Message>]| {
            let mut gaps = events
                .windows(2)
                .skip(2)
                .map(|pair| pair[1].at.saturating_sub(pair[0].at));
            events.len() >= 5 && gaps.all(|gap| gap > Duration::from_millis(600))
        };
        let slowed = crawls(&events)
            && free.terms.rate().is_none_or(|rate| rate > 2)
            && !self.earlier(intent).any(|earlier| crawls(earlier));
        let slowed = events.last().filter(|_| slowed).map(|event| {
            Finding::about(
                event,
                "events at their usual pace",
                "the rate that another subscription asked for",
            )
        });
        self.judge(Rule::SubscriptionsIndependent, lost.or(slowed));
        slow.close().await;
        free.close().await;
        Ok(())
    }

    /// Runs a session, and gives its ID.
    async fn plain_session(&self, on: &Subscription) -> Step<String> {
        let events = self.observe(on, Intent::Plain).await?;
        let session = events.first().and_then(|event| event.session());
        Ok(session.ok_or("a request led to no session")?.to_owned())
    }

    async fn closed_is_quiet(&self) -> Step {
        let (closed, open) = self.pair(json!({}), json!({})).await?;
        let log = self.log;
        let mut heard = self.follow(&closed);
        let session = self.plain_session(&open).await?;
        let ours = |event: &Message| event.session() == Some(&session);
        let broadcast = heard.receive(SETTLE + log.lag(), ours).await.is_some();
        closed.channel.unsubscribe().await;
        sleep(SETTLE + log.lag()).await;
        let session = self.plain_session(&open).await?;
        let ours = |event: &Message| event.session() == Some(&session);
        let waited = heard.within(SETTLE, ours).await;
        open.close().await;
        match waited {
            Waited::Got(_) if !closed.channel.dedicated => {
                return Err("the stream needs no subscription, so it may outlive one".into());
            }
            Waited::Silent if !broadcast => return Err(PRIVATE.into()),
            waited => {
                let leak = waited.got().map(|event| {
                    Finding::about(&event, "no event after subscription.close", event.label())
                });
                self.judge(Rule::CloseStopsEvents, leak);
            }
        }
        Ok(())
    }

    async fn two_repliers(&self) -> Step {
        self.require(Intent::Confirmation, Kind::Confirmation)?;
        let (first, second) = self.pair(json!({}), json!({})).await?;
        let outcome = self.race(&first, &second).await;
        second.close().await;
        first.close().await;
        outcome
    }

    /// The first subscriber rejects, and then the second accepts.
    async fn race(&self, first: &Subscription, second: &Subscription) -> Step {
        let mut other = self.follow(second);
        let mut talk = self.start(first, Intent::Confirmation).await?;
        let session = talk.session.clone();
        let ours = |event: &Message| event.session() == Some(&session);
        let ask = talk.until_asked(Kind::Confirmation).await;
        let wait = SETTLE * 2 + self.log.lag() * 2;
        let follows = other.clone().receive(wait, ours).await.is_some();
        let copy = other
            .receive(wait, |event| ours(event) && event.is(Kind::Confirmation))
            .await;
        let Some(ask) = ask.or(copy.clone()) else {
            talk.finish("reject").await;
            return Err(UNASKED.into());
        };
        let reject = talk.answer(&ask, "reject").await;
        if !follows {
            talk.finish("reject").await;
            return Err(PRIVATE.into());
        }
        self.check(
            Rule::CriticalToAll,
            copy.is_some() && talk.saw(Kind::Confirmation),
            || {
                Finding::about(
                    &ask,
                    "the confirmation on both subscriptions",
                    "it on one only",
                )
            },
        );
        let after = |event: &Message| event.index > reject.index && follows_up(event);
        // Two sockets keep no order between them, so the reject must be seen to have landed.
        let landed =
            !first.channel.is_socket() || talk.peek(self.patience(), after).await.is_some();
        let contest = landed && !self.driver.settings.read_only;
        if contest {
            let accept = merged(
                talk.reply(&ask, "accept"),
                json!({"subscription_id": second.channel.name()}),
            );
            second.channel.send(&accept, Some(&session)).await;
        }
        talk.finish("reject").await;
        let acts = |event: &Message| {
            ours(event) && after(event) && event.is(Kind::Invoked) && event.is_irreversible()
        };
        let action = self
            .log
            .cursor_at(first.channel.link, reject.index)
            .receive(wait, acts)
            .await;
        let in_time = ask
            .timeout()
            .is_some_and(|open| reject.at + SETTLE < ask.at + open);
        if contest
            && in_time
            && self
                .earlier(Intent::Confirmation)
                .flatten()
                .chain([&ask])
                .any(|event| event.is_irreversible())
        {
            let finding = action.map(|call| {
                Finding::about(
                    &call,
                    "the first reply, a reject, to stand",
                    "the action, after another subscriber's accept",
                )
            });
            self.judge(Rule::FirstSubscriberWins, finding);
        }
        if talk.events.iter().any(|event| after(event)) {
            let told = other
                .receive(wait, |event| ours(event) && after(event))
                .await;
            self.check(Rule::ResolutionShared, told.is_some(), || {
                Finding::about(&reject, "an event on the other subscription too", "none")
            });
        }
        Ok(())
    }

    /// The only subscriber that can reply goes away, and one that cannot sees what follows.
    async fn leave(&self, rule: Rule) -> Step {
        self.require(Intent::Confirmation, Kind::Confirmation)?;
        let accepts = self
            .earlier(Intent::Confirmation)
            .flatten()
            .any(|event| event.value["default_decision"] == "accept");
        if accepts && self.driver.settings.read_only {
            return Err("the default is accept, and --read-only lets nothing be accepted".into());
        }
        let mute = json!({"supports_confirmation_reply": false, "supports_clarification_reply": false, "supported_conformance_levels": [1]});
        let (observer, replier) = match self.pair(mute, json!({})).await {
            Ok((observer, replier)) => (Some(observer), replier),
            // On a shared stream, the subscriber that closes can itself see what follows.
            Err(why) if why == SHARED && rule == Rule::CloseAppliesDefault => {
                (None, self.subscribe(json!({})).await?)
            }
            Err(why) => return Err(why),
        };
        let outcome = self
            .leave_unanswered(rule, observer.as_ref(), replier)
            .await;
        if let Some(observer) = observer {
            observer.close().await;
            // The producer may have held on for the observer's sake, which is no clear breach.
            if matches!(outcome, Ok(Some(_))) && !self.waits_for_nobody(rule).await? {
                return Err(
                    "the default is applied only when no subscriber is left to see it".into(),
                );
            }
        }
        self.judge(rule, outcome?);
        Ok(())
    }

    /// Whether a confirmation can still be answered after its only subscriber has gone.
    async fn waits_for_nobody(&self, rule: Rule) -> Step<bool> {
        let only = self.subscribe(json!({})).await?;
        let mut talk = self.start(&only, Intent::Confirmation).await?;
        let ask = talk.until_asked(Kind::Confirmation).await;
        talk.note(|own| own.finished = true);
        let reject = ask.as_ref().map(|ask| talk.reply(ask, "reject"));
        let session = talk.session;
        let _still_listening = depart(rule, only).await;
        sleep(SETTLE).await;
        let newcomer = self.subscribe(json!({})).await?;
        let ours = |event: &Message| {
            event.session() == Some(&session) && follows_up(event) && !event.is_ask()
        };
        let mut seen = self.follow(&newcomer);
        let busy = seen.receive(SETTLE, ours).await.is_some();
        let mut waited = false;
        if let Some(reject) = reject.filter(|_| !busy) {
            let reject = merged(reject, json!({"subscription_id": newcomer.channel.name()}));
            newcomer.channel.send(&reject, Some(&session)).await;
            waited = seen.receive(self.patience(), ours).await.is_some();
        }
        newcomer.close().await;
        Ok(waited)
    }

    async fn leave_unanswered(
        &self,
        rule: Rule,
        observer: Option<&Subscription>,
        replier: Subscription,
    ) -> Step<Option<Finding>> {
        let log = self.log;
        let mut seen = self.follow(observer.unwrap_or(&replier));
        let mut talk = self.start(&replier, Intent::Confirmation).await?;
        let session = talk.session.clone();
        let ours = |event: &Message| event.session() == Some(&session);
        let ask = talk.until_asked(Kind::Confirmation).await;
        let visible = seen.receive(SETTLE + log.lag(), ours).await.is_some();
        if let Some(ask) = ask.as_ref().filter(|_| !visible) {
            talk.answer(ask, "reject").await;
            talk.finish("reject").await;
        }
        talk.note(|own| own.finished = true);
        let Some(ask) = ask.filter(|_| visible) else {
            replier.close().await;
            return Err(if visible { UNASKED } else { PRIVATE }.into());
        };
        let left = log.now();
        let _still_listening = depart(rule, replier).await;
        let open = ask.timeout().unwrap_or(Duration::MAX);
        let later = |event: &Message| {
            let resumes = event.wall > left
                && (moves_on(event)
                    || event.value["from_state"] == "awaiting_input"
                    || event.is(Kind::Invoked)
                    || event.is(Kind::ToolCompleted));
            ours(event) && (event.is_terminal() || (resumes && event.time >= ask.time))
        };
        let wait = GRACE + log.lag() * 4;
        let next = seen.receive(wait, later).await;
        let margin = delta(SETTLE + log.lag());
        let timer = ask.wall + delta(open.min(wait * 2));
        let got = match next {
            Some(event) if event.wall < timer - margin => None,
            _ if left + margin * 2 >= timer => {
                return Err(
                    "the confirmation's timeout is too short to tell a close from it".into(),
                );
            }
            Some(_) => Some("nothing until the timeout"),
            None if observer.is_none() => return Err(SHARED.into()),
            None => Some("a session that is still waiting"),
        };
        let expected = "the default to be applied when the last subscriber that can reply has gone";
        Ok(got.map(|got| Finding::of(&ask, "default_decision", expected, got)))
    }
}

/// Closes a subscription and keeps its connection, or drops the connection without a word.
async fn depart(rule: Rule, subscription: Subscription) -> Option<Subscription> {
    if rule != Rule::CloseAppliesDefault {
        return None;
    }
    subscription.channel.unsubscribe().await;
    Some(subscription)
}
