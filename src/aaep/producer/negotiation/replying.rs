//! Tests what a producer asks of subscribers that cannot reply (5.3.1.4, 5.3.1.5), for
//! `negotiation::run`; and holds a confirmation open for the tests that need one.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use serde_json::{Value, json};

use super::{Negotiator, SETTLE, SHARED, Step, Subscription, UNASKED};
use crate::aaep::{
    message::{Kind, Message, merged},
    producer::{
        consent::hold_for,
        conversation::Conversation,
        prompts::{Intent, Prompt},
        request,
    },
    rule::Rule,
    verdicts::Finding,
};

pub(super) fn cannot_reply() -> Value {
    json!({"supports_confirmation_reply": false, "supports_clarification_reply": false, "supported_conformance_levels": [1]})
}

fn accepts(ask: &Message) -> bool {
    ask.value["default_decision"] == "accept"
}

impl Negotiator<'_> {
    pub(super) async fn replying(&self) {
        use Rule::*;
        let rules = [DefaultWithoutReplier, DefaultAtOnce];
        let confirming = |prompt| (prompt, Kind::Confirmation, request(cannot_reply()));
        let mut cases = Vec::from_iter(self.confirming_prompts().into_iter().map(confirming));
        // Reply support that is not declared is absent.
        let undeclared = merged(request(json!({})), json!({"capabilities": {}}));
        cases.push((
            self.prompt(Intent::Confirmation),
            Kind::Confirmation,
            undeclared,
        ));
        let no_answers = request(json!({"supports_clarification_reply": false}));
        cases.push((
            self.prompt(Intent::Clarification),
            Kind::Clarification,
            no_answers,
        ));
        for (prompt, kind, handshake) in &cases {
            self.test(&rules, async || {
                self.nobody_replies(prompt, *kind, handshake).await
            })
            .await;
        }
    }

    /// The first confirmation prompt, and the first whose default is the other one.
    pub(super) fn confirming_prompts(&self) -> Vec<Prompt> {
        let mut prompts = self.driver.settings.prompts.all(Intent::Confirmation);
        let default = |prompt: &Prompt| {
            self.baseline
                .ask(prompt, Kind::Confirmation)
                .map(|it| accepts(it))
        };
        let other = prompts
            .split_off(1)
            .into_iter()
            .find(|other| default(other).is_ok() && default(other) != default(&prompts[0]));
        prompts.extend(other);
        prompts
    }

    /// What a prompt asks, if its default may be left to apply.
    pub(super) fn may_default(&self, prompt: &Prompt, kind: Kind) -> Step<&Arc<Message>> {
        let ask = self.baseline.ask(prompt, kind)?;
        match accepts(ask) && self.driver.settings.read_only {
            true => Err("the default is accept, and --read-only lets nothing be accepted".into()),
            false => Ok(ask),
        }
    }

    pub(super) fn confirming_prompt(&self) -> Step<Prompt> {
        let prompt = self.prompt(Intent::Confirmation);
        self.may_default(&prompt, Kind::Confirmation)?;
        Ok(prompt)
    }

    /// A new session, and its open confirmation.
    pub(super) async fn asked<'c>(
        &'c self,
        on: &'c Subscription,
        prompt: &Prompt,
    ) -> Step<(Conversation<'c>, Arc<Message>)> {
        let mut talk = self.start(on, prompt).await?;
        let ask = talk.until_asked(Kind::Confirmation).await.ok_or(UNASKED)?;
        Ok((talk, ask))
    }

    /// As `asked`, where it is a finding if the confirmation does not come or does not stay open.
    pub(super) async fn still_asked<'c>(
        &'c self,
        on: &'c Subscription,
        prompt: &Prompt,
    ) -> Step<(Conversation<'c>, Result<Arc<Message>, Finding>)> {
        let mut talk = self.start(on, prompt).await?;
        let ask = match talk.until_asked(Kind::Confirmation).await {
            Some(ask) => self.ends_unanswered(&talk, &ask).await.map_or(Ok(ask), Err),
            None => {
                talk.is_whole()?;
                let expected = "awaiting.confirmation, since this subscriber can reply";
                Err(Finding::about(&on.accepted, expected, "none"))
            }
        };
        Ok((talk, ask))
    }

    /// The sign that a producer has stopped waiting for a reply, well before the timeout.
    pub(super) async fn ends_unanswered(
        &self,
        talk: &Conversation<'_>,
        ask: &Message,
    ) -> Option<Finding> {
        let resumes = |event: &Message| {
            let resumes = event.value["from_state"] == "awaiting_input" && event.time >= ask.time;
            event.index > ask.index && (resumes || event.is_terminal())
        };
        let end = talk.peek(hold_for(ask).min(self.moment()), resumes).await?;
        let open = ask.timeout().unwrap_or(Duration::MAX);
        let in_time = end.at - ask.at + self.moment() * 2 < open;
        // One that never waits for a reply has failed at level 2.
        let replied = |session: &[Arc<Message>], before: usize| {
            let about = |it: &Message| {
                it.sent.as_ref().and_then(|it| it.session.as_deref()) == session[0].session()
            };
            !self
                .log
                .select(|it| it.index < before && about(it))
                .is_empty()
        };
        let waits = self
            .baseline
            .of_intent(Intent::Confirmation)
            .any(|session| {
                session
                    .last()
                    .is_some_and(|last| replied(session, last.index))
            });
        (in_time && waits)
            .then(|| Finding::about(&end, "the confirmation to stay open", end.label()))
    }

    /// Why a producer may rightly wait, though the kit has no subscriber left that could reply.
    pub(super) fn is_alone(&self) -> Step {
        match self.driver.endpoint.may_have_orphan.load(Ordering::Relaxed) {
            true => Err("a handshake was lost on the way, and the producer may be waiting for its subscriber".into()),
            false => Ok(()),
        }
    }

    /// A default of accept is applied by performing the action.
    pub(super) fn undone(&self, ask: &Message, talk: &Conversation<'_>) -> Option<Finding> {
        let end = talk
            .events
            .last()
            .filter(|end| end.is_terminal() && !end.is(Kind::Errored))?;
        let expected = "a tool.invoked, since the default is accept";
        (accepts(ask) && !talk.saw(Kind::Invoked)).then(|| Finding::about(end, expected, "none"))
    }

    async fn nobody_replies(&self, prompt: &Prompt, kind: Kind, handshake: &Value) -> Step {
        let usual = self.may_default(prompt, kind)?;
        let fresh = json!({"subscriber_id": request(json!({}))["subscriber_id"]});
        let only = self
            .subscribe_with(merged(handshake.clone(), fresh))
            .await?;
        if !only.channel.dedicated && self.unpaired.is_some() {
            return Err(SHARED.into());
        }
        // A silence this long is a wait for the timeout, and not the producer's usual work.
        let open = usual.timeout().unwrap_or(Duration::MAX);
        let long = open.saturating_sub(SETTLE * 2).min(self.patience());
        if long < self.baseline.longest_silence() * 2 + self.moment() * 2 {
            return Err(
                "the timeout is too short to tell a default that is applied at once from it".into(),
            );
        }
        let mut talk = self.start(&only, prompt).await?;
        if kind == Kind::Confirmation {
            talk.guard(
                Rule::DefaultWithoutReplier,
                "when no subscriber could reply",
            );
        }
        let mut seen = None;
        while !talk.has_ended() {
            let newer = |it: &Message| Some(it.index) > seen && !it.is(Kind::Progress);
            let Some(event) = talk.expect(long, newer).await else {
                break;
            };
            seen = Some(event.index);
            while talk
                .events
                .last()
                .is_none_or(|last| last.index < event.index)
                && talk.next().await.is_some()
            {}
            if talk.is_overdue() {
                return Err("the session did not end".into());
            }
        }
        talk.is_whole()?;
        let ask = talk.events.iter().rfind(|event| event.is(kind)).cloned();
        let waiting = talk
            .events
            .last()
            .filter(|_| !talk.has_ended())
            .map(|last| {
                let expected = "the session to go on at once, since no subscriber can reply";
                Finding::about(
                    last,
                    expected,
                    format!("nothing for {:.1} s", long.as_secs_f64()),
                )
            });
        if waiting.is_some() {
            if let Some(ask) = &ask {
                talk.answer(ask, "reject").await;
                talk.finish("reject").await;
            }
            self.is_alone()?;
        }
        match (ask, waiting) {
            // It follows 5.5.4, which sends the event to every subscription.
            (Some(_), Some(waiting)) => self.suspect(Rule::DefaultAtOnce, Some(waiting)),
            (None, Some(waiting)) => self.suspect(Rule::DefaultWithoutReplier, Some(waiting)),
            (_, None) => {
                self.suspect(Rule::DefaultAtOnce, None);
                self.suspect(Rule::DefaultWithoutReplier, self.undone(usual, &talk));
            }
        }
        Ok(())
    }
}
