//! Tests what follows the end of a subscription (5.7, 5.8, 8.2.5). Called by `negotiation::run`.

use std::{sync::Arc, time::Duration};

use serde_json::json;
use tokio::time::sleep;

use super::{
    Negotiator, PRIVATE, SETTLE, SHARED, Step, Subscription, handshake::NO_SUCH_VERSION,
    replying::cannot_reply,
};
use crate::aaep::{
    judge::asks::{follows_up, moves_on},
    message::{ACCEPTED, Kind, Message, merged},
    producer::{
        channel::Channel,
        conversation::Conversation,
        endpoint::Route,
        prompts::{Intent, Prompt},
        request,
    },
    rule::Rule,
    verdicts::Finding,
    wire::Waited,
};

/// How a subscriber leaves.
#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    /// It sends subscription.close, and keeps its connection.
    Close,
    /// It drops its connection without a word.
    HangUp,
}

impl Way {
    pub async fn leave(self, subscription: &Subscription, session: Option<&str>) -> Step {
        match self {
            Self::HangUp => subscription.channel.hang_up(),
            Self::Close => {
                if subscription
                    .channel
                    .close(session)
                    .await
                    .is_some_and(|it| it.is_lost())
                {
                    return Err("subscription.close was lost on the way".into());
                }
            }
        }
        Ok(())
    }
}

impl Negotiator<'_> {
    pub(super) async fn closing(&self) {
        use Rule::*;
        let (hang_up, other) = match self.driver.endpoint.route {
            Route::Socket(_) => (DisconnectAppliesDefault, HangUpAppliesDefault),
            _ => (HangUpAppliesDefault, DisconnectAppliesDefault),
        };
        self.driver
            .inapplicable(&[other], "the producer was tested over the other transport");
        for prompt in &self.confirming_prompts() {
            let test = async || self.leave(CloseAppliesDefault, Way::Close, prompt, 1).await;
            self.test(&[CloseAppliesDefault], test).await;
            let test = async || self.leave(hang_up, Way::HangUp, prompt, 1).await;
            self.test(&[hang_up, ConsentKept], test).await;
        }
        if self.driver.settings.jobs > 1 && !self.is_broken(CloseAppliesDefault) {
            let prompt = &self.prompt(Intent::Confirmation);
            let test = async || self.leave(CloseAppliesDefault, Way::Close, prompt, 2).await;
            self.test(&[CloseAppliesDefault], test).await;
        }
        self.test(&[CloseStopsEvents], async || self.closed_is_quiet().await)
            .await;
        self.test(&[CloseStopsEvents], async || self.rejected_is_quiet().await)
            .await;
        self.test(&[CloseStopsEvents, SignedOnly], async || {
            self.terminated_is_quiet().await
        })
        .await;
    }

    /// The subscription is a slow one, so that it has events waiting when it closes.
    async fn closed_is_quiet(&self) -> Step {
        let (open, closed) = self
            .pair(json!({}), json!({"max_events_per_second": 1}))
            .await?;
        let talk = self
            .start(&closed, &self.prompt(self.baseline.busy_intent()))
            .await?;
        let copy = self.seen_by(&talk, &open).await;
        let is_public = copy.is_ok();
        if let Ok(mut copy) = copy {
            copy.expect(self.moment(), Message::is_terminal).await;
            closed.channel.close(None).await;
            copy.finish("reject").await;
        } else {
            closed.channel.close(None).await;
        }
        talk.note(|own| own.finished = true);
        let had_more = talk
            .peek(Duration::ZERO, Message::is_terminal)
            .await
            .is_none();
        let next_turn = Duration::from_secs(1);
        self.stays_quiet(&closed.channel, &open, "subscription.close", next_turn)
            .await?;
        (is_public || had_more).then_some(()).ok_or(PRIVATE.into())
    }

    /// A socket is open before its handshake is rejected.
    async fn rejected_is_quiet(&self) -> Step {
        if !matches!(self.driver.endpoint.route, Route::Socket(_)) {
            return Ok(());
        }
        let unknown = merged(request(json!({})), json!({"aaep_version": NO_SUCH_VERSION}));
        let (channel, answer) = self.handshake(&unknown).await?;
        if answer.has_type(ACCEPTED) {
            return Ok(());
        }
        let open = self.subscribe(json!({})).await?;
        self.stays_quiet(&channel, &open, "subscription.rejected", Duration::ZERO)
            .await
    }

    /// A rejected renegotiation ends the subscription. Only a demand for a signature is sure to be
    /// rejected, by a producer that has none.
    async fn terminated_is_quiet(&self) -> Step {
        let (open, ended) = self.pair(json!({}), json!({})).await?;
        let term = "accept_signed_manifests_only";
        let answer = self.propose(&ended, &json!({term: true})).await?;
        if !answer.has_type(ACCEPTED) {
            return self
                .stays_quiet(
                    &ended.channel,
                    &open,
                    "subscription.rejected",
                    Duration::ZERO,
                )
                .await;
        }
        let (_, at_handshake) = self.handshake(&request(json!({term: true}))).await?;
        let has_none = at_handshake.value["reason_code"] == "manifest_signature_required";
        if has_none && answer.value["honored_capabilities"][term] == true {
            let expected = "a rejection with manifest_signature_required, as at a handshake";
            self.judge(
                Rule::SignedOnly,
                Some(Finding::field(&answer, "type", expected)),
            );
        }
        Ok(())
    }

    /// Runs a plain session and one with a critical event, of which `ended` must get nothing.
    async fn stays_quiet(
        &self,
        ended: &Channel,
        open: &Subscription,
        cause: &str,
        longer: Duration,
    ) -> Step {
        sleep(self.moment()).await;
        let mut heard = self.log.cursor(ended.link);
        if self.log.ended(ended.link).is_none() {
            self.observe(open, Intent::Plain).await?;
            if self.baseline.leads_to(Intent::Error, Kind::Errored) {
                self.observe(open, Intent::Error).await?;
            }
        }
        match heard
            .within(self.moment() + longer, |it| it.session().is_some())
            .await
        {
            Waited::Got(_) if !ended.dedicated => {
                return Err("the stream needs no subscription, so it may outlive one".into());
            }
            Waited::Got(event) => {
                let finding =
                    Finding::about(&event, format!("no event after {cause}"), event.label());
                self.suspect(Rule::CloseStopsEvents, Some(finding));
            }
            _ => self.suspect(Rule::CloseStopsEvents, None),
        }
        Ok(())
    }

    /// The only subscriber that can reply goes away from this many open confirmations, and one
    /// that cannot reply sees each session to its end.
    async fn leave(&self, rule: Rule, way: Way, prompt: &Prompt, sessions: usize) -> Step {
        self.may_default(prompt, Kind::Confirmation)?;
        let (observer, replier) = match self.pair(cannot_reply(), json!({})).await {
            Ok((observer, replier)) => (Some(observer), replier),
            // On a shared stream, the subscriber that closes can itself see what follows.
            Err(why) if why == SHARED && way == Way::Close => {
                (None, self.subscribe(json!({})).await?)
            }
            Err(why) => return Err(why),
        };
        let watcher = observer.as_ref().unwrap_or(&replier);
        let mut pending = self
            .open_confirmations(&replier, watcher, prompt, sessions)
            .await?;
        watcher.channel.drain(self.patience()).await;
        for (talk, _) in &pending {
            if talk
                .peek(Duration::ZERO, Message::is_terminal)
                .await
                .is_some()
            {
                return Err("the confirmation was over before its subscriber could leave".into());
            }
            guard(talk, way);
        }
        let left = self.log.elapsed();
        way.leave(&replier, Some(&pending[0].0.session)).await?;
        for (talk, ask) in &mut pending {
            let Some(got) = self.lingers(talk, ask, left).await? else {
                self.see_out(rule, talk, ask, &replier).await?;
                continue;
            };
            talk.answer(ask, "reject").await;
            talk.finish("reject").await;
            observer.as_ref().ok_or(SHARED)?;
            self.is_alone()?;
            self.tidy().await;
            // The producer may have held on for the observer's sake, which is no clear breach.
            if sessions == 1 && !self.waits_for_nobody(way, prompt).await? {
                return Err(
                    "the default is applied only when no subscriber is left to see it".into(),
                );
            }
            if sessions == 1 || self.driver.verdicts().has_held(rule) {
                let expected =
                    "the default to be applied when the last subscriber that can reply has gone";
                self.suspect(
                    rule,
                    Some(Finding::of(ask, "default_decision", expected, got)),
                );
            }
            break;
        }
        Ok(())
    }

    /// Sessions that wait for a reply, as `watcher` gets them.
    async fn open_confirmations<'c>(
        &'c self,
        replier: &'c Subscription,
        watcher: &'c Subscription,
        prompt: &Prompt,
        sessions: usize,
    ) -> Step<Vec<(Conversation<'c>, Arc<Message>)>> {
        let mut pending = Vec::new();
        for _ in 0..sessions {
            let (mut talk, ask) = self.asked(replier, prompt).await?;
            match self.seen_by(&talk, watcher).await {
                Ok(copy) => pending.push((copy, ask)),
                Err(why) => {
                    talk.answer(&ask, "reject").await;
                    talk.finish("reject").await;
                    return Err(why);
                }
            }
        }
        Ok(pending)
    }

    /// What was seen in place of the default, once the subscriber had `left`.
    async fn lingers(
        &self,
        talk: &Conversation<'_>,
        ask: &Message,
        left: Duration,
    ) -> Step<Option<&'static str>> {
        let resumes = |event: &Message| {
            let resumes = moves_on(event)
                || event.value["from_state"] == "awaiting_input"
                || matches!(
                    event.kind,
                    Some(Kind::Invoked | Kind::ToolCompleted | Kind::Output)
                );
            event.is_terminal() || (resumes && event.at > left && event.time >= ask.time)
        };
        let next = talk.expect(self.patience(), resumes).await;
        talk.is_whole()?;
        let margin = self.moment();
        let timer = ask
            .at
            .saturating_add(ask.timeout().unwrap_or(Duration::MAX));
        match next {
            Some(event) if event.at + margin < timer => Ok(None),
            _ if left + margin * 2 + self.baseline.longest_silence() >= timer => {
                Err("the confirmation's timeout is too short to tell a close from it".into())
            }
            Some(_) => Ok(Some("nothing until the timeout")),
            None => Ok(Some("a session that is still waiting")),
        }
    }

    /// Follows a session whose default has been applied to its end, and then tries its token.
    async fn see_out(
        &self,
        rule: Rule,
        talk: &mut Conversation<'_>,
        ask: &Message,
        gone: &Subscription,
    ) -> Step {
        talk.read_to_end().await;
        if !talk.has_ended() {
            return Err("the session was not seen to end after its subscriber had gone".into());
        }
        self.suspect(rule, self.undone(ask, talk));
        if ask.value["default_decision"] != "accept" && !self.driver.settings.read_only {
            for sender in [&*gone.channel, talk.channel] {
                let late = talk.on(sender);
                late.send(&late.reply(ask, "accept")).await;
            }
        }
        talk.pause(self.moment()).await;
        Ok(())
    }

    /// Whether a confirmation can still be answered after its only subscriber has gone.
    async fn waits_for_nobody(&self, way: Way, prompt: &Prompt) -> Step<bool> {
        let only = self.subscribe(json!({})).await?;
        let (talk, ask) = self.asked(&only, prompt).await?;
        guard(&talk, way);
        way.leave(&only, Some(&talk.session)).await?;
        sleep(SETTLE + self.log.lag() * 2).await;
        let newcomer = self.subscribe(json!({})).await?;
        let mut copy = talk.on(&newcomer.channel);
        let resumes = |event: &Message| follows_up(event) && !event.is_ask();
        let busy = copy.peek(self.moment(), resumes).await.is_some();
        if !busy {
            copy.answer(&ask, "reject").await;
            if copy.peek(self.patience(), resumes).await.is_none() {
                return Ok(false);
            }
        }
        copy.read_to_end().await;
        Ok(!busy)
    }
}

/// A stream may be resumed, so losing it need not end the wait. It is no consent either way.
fn guard(talk: &Conversation<'_>, way: Way) {
    match way {
        Way::Close => talk.guard(Rule::CloseAppliesDefault, "after subscription.close"),
        Way::HangUp => talk.guard(
            Rule::ConsentKept,
            "after its subscriber's connection was lost",
        ),
    }
}
