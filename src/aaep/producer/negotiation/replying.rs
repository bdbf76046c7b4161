//! Tests what a producer asks of subscribers that cannot reply (5.3.1.4, 5.3.1.5), for
//! `negotiation::run` and `renegotiation`.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use serde_json::{Value, json};

use super::{Negotiator, OrUntestable, SETTLE, SHARED, Subscription};
use crate::aaep::{
    message::{Kind, Message, merged},
    producer::{
        conversation::Conversation,
        prompts::{Intent, Prompt},
        request,
    },
    rule::Rule,
    terms::Terms,
    verdicts::Finding,
};

pub(super) const ASKS: [(Intent, Kind); 2] = [
    (Intent::Confirmation, Kind::Confirmation),
    (Intent::Clarification, Kind::Clarification),
];

pub(super) fn cannot_reply() -> Value {
    json!({"supports_confirmation_reply": false, "supports_clarification_reply": false, "supported_conformance_levels": [1]})
}

impl Negotiator<'_> {
    pub(super) async fn replying(&self) {
        use Rule::*;
        let rules = [DefaultWithoutReplier, DefaultAtOnce];
        let confirming = |prompt| (prompt, Kind::Confirmation, request(cannot_reply()));
        let mut cases = Vec::from_iter(self.confirming_prompts().into_iter().map(confirming));
        for (intent, kind) in ASKS {
            // Reply support that is not declared is absent, and one kind does not imply the other.
            let undeclared = merged(request(json!({})), json!({"capabilities": {}}));
            let denied = request(json!({Terms::reply_term(kind): false}));
            cases.extend([undeclared, denied].map(|it| (self.prompt(intent), kind, it)));
        }
        for (prompt, kind, handshake) in &cases {
            if self.is_broken(DefaultWithoutReplier) {
                break;
            }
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
                .map(|it| it.defaults_to_accept())
        };
        let other = prompts
            .split_off(1)
            .into_iter()
            .find(|other| default(other).is_ok() && default(other) != default(&prompts[0]));
        prompts.extend(other);
        prompts
    }

    /// What a prompt asks, if its default may be left to apply.
    pub(super) fn may_default(&self, prompt: &Prompt, kind: Kind) -> OrUntestable<&Arc<Message>> {
        let ask = self.baseline.ask(prompt, kind)?;
        match ask.defaults_to_accept() && self.driver.settings.read_only {
            true => Err("the default is accept, and --read-only lets nothing be accepted".into()),
            false => Ok(ask),
        }
    }

    pub(super) fn confirming_prompt(&self) -> OrUntestable<Prompt> {
        let prompt = self.prompt(Intent::Confirmation);
        self.may_default(&prompt, Kind::Confirmation)?;
        Ok(prompt)
    }

    /// Why a producer may rightly wait, though the kit has no subscriber left that could reply.
    pub(super) fn is_alone(&self) -> OrUntestable {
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
        (ask.defaults_to_accept() && !talk.saw(Kind::Invoked))
            .then(|| Finding::about(end, expected, "none"))
    }

    async fn nobody_replies(&self, prompt: &Prompt, kind: Kind, handshake: &Value) -> OrUntestable {
        let usual = self.may_default(prompt, kind)?;
        let fresh = json!({"subscriber_id": request(json!({}))["subscriber_id"]});
        let only = self
            .subscribe_with(merged(handshake.clone(), fresh))
            .await?;
        let guard = Rule::DefaultWithoutReplier;
        match self.unanswered(&only, prompt, kind, guard).await? {
            // It follows 5.5.4, which sends the event to every subscription.
            (talk, Some(waiting)) if unanswerable(&talk, &only).is_some() => {
                self.suspect(Rule::DefaultAtOnce, Some(waiting));
            }
            (_, Some(waiting)) => self.suspect(Rule::DefaultWithoutReplier, Some(waiting)),
            (talk, None) => {
                self.suspect(Rule::DefaultAtOnce, None);
                let undone = self.undone(usual, &talk);
                if undone.is_some() && !talk.saw(kind) {
                    self.note_absence(&talk.events);
                }
                self.suspect(Rule::DefaultWithoutReplier, undone);
            }
        }
        Ok(())
    }

    /// Runs a session whose ask the only subscriber cannot reply to, and gives the sign that it
    /// waits all the same. An action in it breaks `guard`.
    pub(super) async fn unanswered<'c>(
        &'c self,
        only: &'c Subscription,
        prompt: &Prompt,
        kind: Kind,
        guard: Rule,
    ) -> OrUntestable<(Conversation<'c>, Option<Finding>)> {
        let usual = self.may_default(prompt, kind)?;
        if !only.channel.dedicated && self.unpaired.is_some() {
            return Err(SHARED.into());
        }
        let open = usual.timeout().unwrap_or(Duration::MAX);
        let open = open.saturating_sub(SETTLE * 2);
        // A silence this long is a wait for the timeout, and not the producer's usual work.
        let long = open.min(self.patience());
        if long < self.baseline.longest_silence() * 2 + self.moment() * 2 {
            return Err(
                "the timeout is too short to tell a default that is applied at once from it".into(),
            );
        }
        let mut talk = self.start(only, prompt).await?;
        if kind == Kind::Confirmation {
            talk.guard(guard, "when no subscriber could reply");
        }
        let is_untimed = self.baseline.is_untimed(usual);
        let (mut seen, mut at_work) = (None, is_untimed);
        while !talk.has_ended() {
            let wait = match at_work {
                true => open.min(self.driver.timeout()).max(long),
                false => long,
            };
            let newer = |it: &Message| Some(it.index) > seen && !it.is(Kind::Progress);
            let event = talk.expect(wait, newer).await;
            if talk.is_overdue() || (event.is_none() && at_work) {
                return Err("the session did not end; a longer --timeout may help".into());
            }
            let Some(event) = event else { break };
            seen = Some(event.index);
            let resumes = event.value["from_state"] == "awaiting_input"
                && !self.baseline.works_while_waiting();
            at_work = is_untimed || resumes || event.is(Kind::Invoked);
            while talk
                .events
                .last()
                .is_none_or(|last| last.index < event.index)
                && talk.next().await.is_some()
            {}
            if can_answer(only, &event) {
                talk.answer(&event, "reject").await;
            }
        }
        talk.is_whole()?;
        let Some(last) = talk.events.last().filter(|_| !talk.has_ended()) else {
            return Ok((talk, None));
        };
        let expected = "the session to go on at once, since no subscriber can reply";
        let got = format!("nothing for {:.1} s", long.as_secs_f64());
        let waiting = Finding::about(last, expected, got);
        if let Some(ask) = unanswerable(&talk, only) {
            talk.answer(&ask, "reject").await;
            talk.finish("reject").await;
        }
        self.is_alone()?;
        Ok((talk, Some(waiting)))
    }
}

fn can_answer(on: &Subscription, event: &Message) -> bool {
    event.is_ask() && event.kind.is_some_and(|kind| on.terms.replies_to(kind))
}

/// The last ask that a subscriber was sent and cannot reply to.
fn unanswerable(talk: &Conversation<'_>, on: &Subscription) -> Option<Arc<Message>> {
    let mut asks = talk.events.iter().filter(|event| event.is_ask());
    asks.rfind(|ask| !can_answer(on, ask)).cloned()
}
