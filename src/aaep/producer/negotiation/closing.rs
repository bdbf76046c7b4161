//! Tests what follows the end of a subscription (5.7, 5.8, 8.2.5). Called by `negotiation::run`.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use tokio::time::sleep;

use super::{
    Negotiator, OrUntestable, PRIVATE, SETTLE, SHARED, Subscription,
    handshake::NO_SUCH_VERSION,
    replying::cannot_reply,
    shaping::{Term, UNSPOKEN, least},
};
use crate::aaep::{
    judge::asks::follows_up,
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
    /// It proposes terms that the producer rejects, which ends the subscription (5.7).
    Rejection,
}

/// What else holds when a subscriber leaves an open confirmation.
#[derive(Clone, Copy, PartialEq)]
enum Setting {
    Plain,
    TwoSessions,
    /// Each of its terms holds something back.
    NarrowTerms,
    /// The subscriber that started the session has left before it.
    SecondReplier,
}

const SIGNED_ONLY: &str = "accept_signed_manifests_only";

impl Negotiator<'_> {
    pub(super) async fn closing(&self) {
        use Rule::*;
        let (hang_up, other) = match self.driver.endpoint.route {
            Route::Socket(_) => (DisconnectAppliesDefault, HangUpAppliesDefault),
            _ => (HangUpAppliesDefault, DisconnectAppliesDefault),
        };
        self.driver
            .inapplicable(&[other], "the producer was tested over the other transport");
        self.defaults_on_leaving(hang_up).await;
        self.test(&[CloseStopsEvents], async || self.closed_is_quiet().await)
            .await;
        self.test(&[CloseStopsEvents], async || self.rejected_is_quiet().await)
            .await;
        self.test(&[CloseStopsEvents, SignedOnly], async || {
            self.terminated_is_quiet().await
        })
        .await;
    }

    async fn defaults_on_leaving(&self, hang_up: Rule) {
        use Rule::*;
        let closes = async |way, prompt: &Prompt, setting| {
            let test = async || self.leave(CloseAppliesDefault, way, prompt, setting).await;
            self.test(&[CloseAppliesDefault], test).await;
        };
        let prompts = self.confirming_prompts();
        for prompt in &prompts {
            closes(Way::Close, prompt, Setting::Plain).await;
            let test = async || {
                self.leave(hang_up, Way::HangUp, prompt, Setting::Plain)
                    .await
            };
            self.test(&[hang_up, ConsentKept], test).await;
        }
        // The other cases say nothing of a producer whose plain close could not be seen through.
        if !self.driver.verdicts().has_held(CloseAppliesDefault) {
            return;
        }
        if self.driver.settings.jobs > 1 {
            closes(Way::Close, &prompts[0], Setting::TwoSessions).await;
        }
        closes(Way::Close, &prompts[0], Setting::NarrowTerms).await;
        closes(Way::Close, &prompts[0], Setting::SecondReplier).await;
        for prompt in &prompts {
            closes(Way::Rejection, prompt, Setting::Plain).await;
        }
    }

    /// Ends a subscription. `session` is the one that this bears on.
    pub(super) async fn depart(
        &self,
        way: Way,
        on: &Subscription,
        session: Option<&str>,
    ) -> OrUntestable {
        match way {
            Way::HangUp => on.channel.hang_up(),
            Way::Close => {
                if on
                    .channel
                    .close(session)
                    .await
                    .is_some_and(|it| it.is_lost())
                {
                    return Err("subscription.close was lost on the way".into());
                }
            }
            Way::Rejection => {
                for terms in [json!({SIGNED_ONLY: true}), json!({"languages": [UNSPOKEN]})] {
                    if !self.propose(on, &terms).await?.has_type(ACCEPTED) {
                        return Ok(());
                    }
                }
                return Err("the producer rejects no renegotiation that the kit can make".into());
            }
        }
        Ok(())
    }

    /// The subscription is a slow one, so that it has events waiting when it closes.
    async fn closed_is_quiet(&self) -> OrUntestable {
        let (open, closed) = self
            .pair(json!({}), json!({"max_events_per_second": 1}))
            .await?;
        let talk = self
            .start(&closed, &self.prompt(self.baseline.busy_intent()))
            .await?;
        let copy = self.seen_by(&talk, &open).await;
        let is_public = copy.is_ok();
        let mut is_queued = false;
        if let Ok(copy) = &copy
            && copy
                .expect(self.moment(), Message::is_terminal)
                .await
                .is_some()
        {
            is_queued = !talk.ends_within(self.moment()).await;
        }
        let first = self.log.len();
        closed.channel.close(None).await;
        if let Ok(mut copy) = copy {
            copy.finish("reject").await;
        }
        talk.note(|own| own.finished = true);
        let had_more = !talk.ends_within(Duration::ZERO).await;
        let next_turn = Duration::from_secs(1);
        let late = self
            .heard_after(&closed.channel, &open, "subscription.close", next_turn)
            .await?;
        // One event may have been on its way, but not the whole queue.
        let burst = self.too_fast(&self.counted(&closed, first), 1);
        let flushed = burst.filter(|_| is_queued).map(|burst| Finding {
            expected: "no event after subscription.close".into(),
            ..burst.adding("which had been waiting for the rate limit")
        });
        let breach = late.or(flushed);
        if breach.is_none() && !is_public && !had_more {
            return Err(PRIVATE.into());
        }
        self.suspect(Rule::CloseStopsEvents, breach);
        Ok(())
    }

    /// Silence after a rejection does not show what a close does, so it counts for nothing.
    async fn quiet_after_rejection(&self, ended: &Channel, open: &Subscription) -> OrUntestable {
        let heard = self.heard_after(ended, open, "subscription.rejected", Duration::ZERO);
        if let Some(event) = heard.await? {
            self.suspect(Rule::CloseStopsEvents, Some(event));
        }
        Ok(())
    }

    /// A socket is open before its handshake is rejected.
    async fn rejected_is_quiet(&self) -> OrUntestable {
        if !matches!(self.driver.endpoint.route, Route::Socket(_)) {
            return Ok(());
        }
        let unknown = merged(request(json!({})), json!({"aaep_version": NO_SUCH_VERSION}));
        let (channel, answer) = self.handshake(&unknown).await?;
        if answer.has_type(ACCEPTED) {
            return Ok(());
        }
        let open = self.subscribe(json!({})).await?;
        self.quiet_after_rejection(&channel, &open).await
    }

    /// A rejected renegotiation ends the subscription. Only a demand for a signature is sure to be
    /// rejected, by a producer that has none.
    async fn terminated_is_quiet(&self) -> OrUntestable {
        let (open, ended) = self.pair(json!({}), json!({})).await?;
        let answer = self.propose(&ended, &json!({SIGNED_ONLY: true})).await?;
        if !answer.has_type(ACCEPTED) {
            return self.quiet_after_rejection(&ended.channel, &open).await;
        }
        let (_, at_handshake) = self.handshake(&request(json!({SIGNED_ONLY: true}))).await?;
        let has_none = at_handshake.value["reason_code"] == "manifest_signature_required";
        if has_none && answer.value["honored_capabilities"][SIGNED_ONLY] == true {
            let expected = "a rejection with manifest_signature_required, as at a handshake";
            self.judge(
                Rule::SignedOnly,
                Some(Finding::field(&answer, "type", expected)),
            );
        }
        Ok(())
    }

    /// Runs a plain session and one with a critical event, of which `ended` must get nothing.
    async fn heard_after(
        &self,
        ended: &Channel,
        open: &Subscription,
        cause: &str,
        longer: Duration,
    ) -> OrUntestable<Option<Finding>> {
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
                Err("the stream needs no subscription, so it may outlive one".into())
            }
            Waited::Got(event) => {
                let expected = format!("no event after {cause}");
                Ok(Some(Finding::about(&event, expected, event.label())))
            }
            _ => Ok(None),
        }
    }

    fn terms_of(&self, setting: Setting) -> Value {
        match setting {
            Setting::NarrowTerms => {
                (Term::ALL.into_iter()).fold(least(), |all, term| merged(all, self.narrow(term)))
            }
            _ => json!({}),
        }
    }

    /// The only subscriber that can reply goes away from open confirmations, and one that cannot
    /// reply sees each session to its end.
    async fn leave(&self, rule: Rule, way: Way, prompt: &Prompt, setting: Setting) -> OrUntestable {
        let usual = self.may_default(prompt, Kind::Confirmation)?;
        let is_plain = setting == Setting::Plain;
        let terms = self.terms_of(setting);
        let (observer, mut replier) = match self.pair(cannot_reply(), terms.clone()).await {
            Ok((observer, replier)) => (Some(observer), replier),
            // On a shared stream, the subscriber that closes can itself see what follows.
            Err(why) if why == SHARED => match (way, setting) {
                (Way::Close, Setting::Plain | Setting::TwoSessions) => {
                    (None, self.subscribe(terms).await?)
                }
                _ => return Err(why),
            },
            Err(why) if is_plain && !usual.defaults_to_accept() => {
                self.tidy().await;
                let ask = self.waits_for_nobody(way, prompt).await?.ok_or(why)?;
                self.suspect(rule, Some(no_default(&ask, way, STILL_OPEN)));
                return Ok(());
            }
            Err(why) => return Err(why),
        };
        let mut starter = None;
        if setting == Setting::SecondReplier {
            starter = Some(std::mem::replace(
                &mut replier,
                self.subscribe(json!({})).await?,
            ));
        }
        let watcher = observer.as_ref().unwrap_or(&replier);
        let sessions = 1 + usize::from(setting == Setting::TwoSessions);
        let mut pending = self
            .open_confirmations(
                starter.as_ref().unwrap_or(&replier),
                watcher,
                prompt,
                sessions,
            )
            .await?;
        watcher.channel.drain(self.patience()).await;
        // What led up to the confirmation may reach the watcher later, and is no sign of a default.
        sleep(self.moment() / 2).await;
        let is_untimed = self.baseline.is_untimed(usual);
        for (talk, _) in &mut pending {
            if talk.ends_within(Duration::ZERO).await {
                return Err("the confirmation was over before its subscriber could leave".into());
            }
            guard(talk, way);
            if is_untimed {
                talk.patience = talk.patience.max(self.driver.timeout());
            }
        }
        let left = self.log.elapsed();
        for leaver in starter.iter().chain([&replier]) {
            self.depart(way, leaver, Some(&pending[0].0.session))
                .await?;
        }
        for (talk, ask) in &mut pending {
            let Some(got) = self.lingers(talk, ask, left).await? else {
                self.see_out(rule, talk, ask, &replier).await?;
                continue;
            };
            talk.answer(ask, "reject").await;
            talk.finish("reject").await;
            observer.as_ref().ok_or(SHARED)?;
            self.is_alone()?;
            if is_untimed {
                return Err("the session did not end; a longer --timeout may help".into());
            }
            // A producer that asks the observer too, and takes its reply, may be waiting for that.
            let counts_on_observer = talk.saw(Kind::Confirmation) && talk.has_ended();
            if counts_on_observer && is_plain {
                self.tidy().await;
                let why = "the producer waits for a subscriber that cannot reply, and so applies \
                    the default only when none is left to see it";
                self.waits_for_nobody(way, prompt).await?.ok_or(why)?;
            }
            self.suspect(rule, Some(no_default(ask, way, got)));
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
    ) -> OrUntestable<Vec<(Conversation<'c>, Arc<Message>)>> {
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

    /// Follows a session whose default has been applied to its end, and then tries its token.
    async fn see_out(
        &self,
        rule: Rule,
        talk: &mut Conversation<'_>,
        ask: &Message,
        gone: &Subscription,
    ) -> OrUntestable {
        talk.read_to_end().await;
        if !talk.has_ended() {
            return Err("the session was not seen to end after its subscriber had gone".into());
        }
        self.suspect(rule, self.undone(ask, talk));
        if !ask.defaults_to_accept() && !self.driver.settings.read_only {
            for sender in [&*gone.channel, talk.channel] {
                let late = talk.on(sender);
                late.send(&late.reply(ask, "accept")).await;
            }
        }
        talk.pause(self.moment()).await;
        Ok(())
    }

    /// A confirmation that a newcomer could still answer after its only subscriber had gone.
    async fn waits_for_nobody(
        &self,
        way: Way,
        prompt: &Prompt,
    ) -> OrUntestable<Option<Arc<Message>>> {
        let only = self.subscribe(json!({})).await?;
        let (talk, ask) = self.asked(&only, prompt).await?;
        guard(&talk, way);
        self.depart(way, &only, Some(&talk.session)).await?;
        sleep(SETTLE + self.log.lag() * 2).await;
        let newcomer = self.subscribe(json!({})).await?;
        let mut copy = talk.on(&newcomer.channel);
        let resumes = |event: &Message| follows_up(event) && !event.is_ask();
        // A session whose default has been applied shows itself within this, or is over.
        if copy.peek(self.patience(), resumes).await.is_some() {
            copy.finish("reject").await;
            return Ok(None);
        }
        copy.answer(&ask, "reject").await;
        copy.finish("reject").await;
        self.is_alone()?;
        // A late reply may be given a notice (6.3.5), but only one that counts ends the session.
        Ok(copy.has_ended().then_some(ask))
    }
}

const STILL_OPEN: &str = "a confirmation that a later subscriber could still answer";

fn no_default(ask: &Arc<Message>, way: Way, got: &str) -> Finding {
    let expected = "the default to be applied when the last subscriber that can reply has gone";
    Finding::of(ask, "default_decision", expected, got).adding(occasion(way))
}

fn occasion(way: Way) -> &'static str {
    match way {
        Way::Close => "after subscription.close",
        Way::HangUp => "after its subscriber's connection was lost",
        Way::Rejection => "after a rejected renegotiation ended the subscription",
    }
}

/// A stream may be resumed, so losing it need not end the wait. It is no consent either way.
fn guard(talk: &Conversation<'_>, way: Way) {
    let rule = match way {
        Way::HangUp => Rule::ConsentKept,
        Way::Close | Way::Rejection => Rule::CloseAppliesDefault,
    };
    talk.guard(rule, occasion(way));
}
