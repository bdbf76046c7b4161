//! Tests that a renegotiation changes the terms that it names, and no others (5.7). Called by
//! `negotiation::run`.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{
    Negotiator, OrUntestable, Subscription,
    handshake::unknown,
    replying::{ASKS, cannot_reply},
    shaping::{Term, filters, least, other_text, unwanted},
};
use crate::{
    aaep::{
        judge,
        message::{ACCEPTED, Kind, Message, RENEGOTIATE, merged, show},
        producer::{prompts::Intent, request},
        rule::Rule,
        terms::Terms,
        verdicts::Finding,
    },
    engine::rules::blocked_by,
};

/// A change that gives a producer no reason to treat any other term differently.
fn unrelated() -> Value {
    json!({"pace_wpm": 1000})
}

impl Negotiator<'_> {
    pub(super) async fn renegotiation(&self) {
        use Rule::*;
        let rules = [
            RenegotiationAnswered,
            RenegotiationApplied,
            RenegotiationKeepsRest,
        ];
        for term in Term::ALL.into_iter().filter(|term| self.keeps(*term)) {
            self.test(&rules, async || self.kept_then_lifted(term).await)
                .await;
            self.test(&rules, async || self.set_then_kept(term).await)
                .await;
        }
        let rules = [RenegotiationApplied, RenegotiationKeepsRest, ConsentKept];
        for changes in [filters(&["*"], &["state.*", "output.*"]), least()] {
            self.test(&rules, async || self.while_asked(&changes).await)
                .await;
        }
        for (intent, kind) in ASKS {
            self.test(&rules, async || self.reply_support(intent, kind).await)
                .await;
        }
        self.test(&[RateLosesNothing], async || self.while_queued().await)
            .await;
        if self.keeps(Term::Boundaries) {
            self.test(&[CoalescedTextWhole], async || self.while_writing().await)
                .await;
        }
        self.test(&[UnknownCapability], async || self.unknown_term().await)
            .await;
    }

    /// The answer to a renegotiation, of either kind.
    pub(super) async fn propose(
        &self,
        on: &Subscription,
        changes: &Value,
    ) -> OrUntestable<Arc<Message>> {
        if self.is_broken(Rule::RenegotiationAnswered) {
            return Err(blocked_by(Rule::RenegotiationAnswered));
        }
        let channel = &on.channel;
        let mut cursor = self.log.cursor(channel.link);
        let message = json!({"type": RENEGOTIATE, "subscription_id": channel.name(), "capabilities": changes});
        let (sent, post) = channel.send(&message, None).await;
        let wait = if sent.is_lost() {
            self.moment()
        } else {
            self.answer_wait()
        };
        let answer = cursor.receive(wait, Message::answers_handshake).await;
        let expected = "subscription.accepted or subscription.rejected";
        let silence = Finding::about(&sent, expected, "no answer").shown_by(post.map(Arc::new));
        self.suspect(
            Rule::RenegotiationAnswered,
            answer.is_none().then_some(silence),
        );
        let answer = answer.ok_or(blocked_by(Rule::RenegotiationAnswered))?;
        if !answer.has_type(ACCEPTED) {
            channel.note_end();
        }
        Ok(answer)
    }

    /// The subscription under its new terms.
    pub(super) async fn renegotiate(
        &self,
        on: &Subscription,
        changes: &Value,
    ) -> OrUntestable<Subscription> {
        let answer = self.propose(on, changes).await?;
        if !answer.has_type(ACCEPTED) {
            return Err("the producer rejected the new terms, which is legal".into());
        }
        judge::handshake::no_wider(changes, &answer, &mut self.driver.verdicts());
        let before = &on.accepted.value["honored_capabilities"];
        let after = answer.value["honored_capabilities"]
            .as_object()
            .into_iter()
            .flatten();
        let mut unnamed = after.filter(|(term, _)| changes.get(term).is_none());
        let changed =
            unnamed.find(|(term, now)| before.get(term).is_some_and(|was| !same(was, now)));
        if let Some((term, _)) = changed {
            let expected = format!("{}, as before", show(&before[term]));
            let finding = Finding::nested(&answer, "honored_capabilities", term, expected);
            self.judge(Rule::RenegotiationKeepsRest, Some(finding));
        }
        Ok(Subscription {
            channel: Arc::clone(&on.channel),
            terms: Terms::agreed(&merged(on.terms.0.clone(), changes.clone()), &answer.value),
            accepted: answer,
        })
    }

    /// Renegotiates, and holds the next sessions to a term. False if they break it.
    async fn change(
        &self,
        on: &mut Subscription,
        changes: Value,
        term: Term,
        rule: Rule,
    ) -> OrUntestable<bool> {
        // Events that are on their way may still follow the old terms (5.7.2).
        on.channel.drain(self.driver.timeout()).await;
        *on = self.renegotiate(on, &changes).await?;
        let breach = self.breach(term, on).await?;
        let holds = breach.is_none();
        let remark = format!("after a renegotiation of {}", show(&changes));
        self.suspect(rule, breach.map(|finding| finding.adding(&remark)));
        Ok(holds)
    }

    async fn kept_then_lifted(&self, term: Term) -> OrUntestable {
        let on = &mut self.subscribe(self.narrow(term)).await?;
        if self
            .change(on, unrelated(), term, Rule::RenegotiationKeepsRest)
            .await?
        {
            self.change(on, self.wide(term), term, Rule::RenegotiationApplied)
                .await?;
        }
        Ok(())
    }

    /// What a second renegotiation leaves out keeps the value of the first, not of the handshake.
    async fn set_then_kept(&self, term: Term) -> OrUntestable {
        let on = &mut self.subscribe(self.wide(term)).await?;
        // What a producer builds for the first events must be built again for the new terms.
        self.observe(on, Intent::Plain).await?;
        if self
            .change(on, self.narrow(term), term, Rule::RenegotiationApplied)
            .await?
        {
            self.change(on, unrelated(), term, Rule::RenegotiationKeepsRest)
                .await?;
        }
        Ok(())
    }

    /// Events that wait for a rate limit still come once it is lifted.
    async fn while_queued(&self) -> OrUntestable {
        let before = self.subscribe(json!({"max_events_per_second": 1})).await?;
        let intent = self.baseline.busy_intent();
        let mut talk = self.start(&before, &self.prompt(intent)).await?;
        talk.ends_within(self.moment()).await;
        self.renegotiate(&before, &self.wide(Term::Rate)).await?;
        talk.finish("reject").await;
        talk.is_whole()?;
        if (talk.fell_silent || talk.has_ended())
            && let Some(lost) = self.lack(&before, intent, &talk.events)
        {
            let remark = "after a renegotiation while events were waiting";
            self.suspect(Rule::RateLosesNothing, Some(lost.adding(remark)));
        }
        Ok(())
    }

    /// Text that waits for a boundary still comes once the boundaries have changed.
    async fn while_writing(&self) -> OrUntestable {
        let Some(witness) = self.witness().await else {
            return Ok(());
        };
        let before = self.subscribe(self.narrow(Term::Boundaries)).await?;
        let mut talk = self.start(&before, &self.prompt(Intent::Stream)).await?;
        if let Ok(copy) = self.seen_by(&talk, &witness).await {
            let writes = |it: &Message| it.is(Kind::Output) || it.is_ask() || it.is_terminal();
            copy.expect(self.patience(), writes).await;
        }
        self.renegotiate(&before, &self.wide(Term::Boundaries))
            .await?;
        talk.finish("reject").await;
        let original = self.testimony(&talk, Some(&witness)).await;
        if let Some(lost) = original.and_then(|original| other_text(&talk.events, &original)) {
            let remark = "after a renegotiation of the boundaries in mid-output";
            self.suspect(Rule::CoalescedTextWhole, Some(lost.adding(remark)));
        }
        Ok(())
    }

    /// Any renegotiation may be rejected, but not for a capability that is unknown (5.3.2).
    async fn unknown_term(&self) -> OrUntestable {
        let on = self.subscribe(json!({})).await?;
        self.renegotiate(&on, &unrelated()).await?;
        self.tidy().await;
        let on = self.subscribe(json!({})).await?;
        let answer = self.propose(&on, &merged(unrelated(), unknown())).await?;
        if !answer.has_type(ACCEPTED) {
            let remark = "for a renegotiation that is accepted without the unknown capability";
            let finding = Finding::field(&answer, "type", ACCEPTED).adding(remark);
            self.suspect(Rule::UnknownCapability, Some(finding));
        }
        Ok(())
    }

    /// New terms govern the rest of a running session, and leave its confirmation open to a reply.
    async fn while_asked(&self, changes: &Value) -> OrUntestable {
        let prompt = self.confirming_prompt()?;
        let before = self.subscribe(json!({})).await?;
        let (mut talk, ask) = self.asked(&before, &prompt).await?;
        talk.guard(Rule::ConsentKept, "after a renegotiation");
        before.channel.drain(self.patience()).await;
        let after = self.renegotiate(&before, changes).await?;
        let mut breach = self.ends_unanswered(&talk, &ask).await;
        let (replied, has_filters) = (self.log.len(), changes.get("event_filters").is_some());
        // Under a low cognitive load, what follows a reply need not be sent.
        if has_filters && self.keeps(Term::Filters) {
            breach = breach.or(self.ignores_reply(&talk, &ask).await?);
        } else {
            talk.answer(&ask, "reject").await;
        }
        let remark = format!("after a renegotiation of {}", show(changes));
        self.suspect(
            Rule::RenegotiationKeepsRest,
            breach.map(|it| it.adding(&remark)),
        );
        talk.finish("reject").await;
        if has_filters && self.keeps(Term::Filters) {
            talk.events.retain(|event| event.index > replied);
            let leak = unwanted(&talk.events, &after.terms);
            let remark = "in a session that was running when the terms changed";
            self.suspect(Rule::RenegotiationApplied, leak.map(|it| it.adding(remark)));
        }
        Ok(())
    }

    /// Reply support is gained, kept, given up with an ask open, and then stays given up.
    async fn reply_support(&self, intent: Intent, kind: Kind) -> OrUntestable {
        let prompt = self.prompt(intent);
        self.may_default(&prompt, kind)?;
        let mut on = self.subscribe(cannot_reply()).await?;
        let waits = async |on: &Subscription| {
            let outcome = self.unanswered(on, &prompt, kind, Rule::ConsentKept).await;
            outcome.map(|(_, waiting)| waiting)
        };
        let defaults_at_once = matches!(waits(&on).await, Ok(None));
        let replies = request(json!({}))["capabilities"].take();
        for (changes, rule) in [
            (replies, Rule::RenegotiationApplied),
            (unrelated(), Rule::RenegotiationKeepsRest),
        ] {
            on = self.renegotiate(&on, &changes).await?;
            if !on.terms.replies_to(kind) {
                return Ok(());
            }
            let (mut talk, ask) = self.still_asked(&on, &prompt, kind).await?;
            let remark = format!("after a renegotiation of {}", show(&changes));
            self.suspect(rule, ask.clone().err().map(|it| it.adding(&remark)));
            let Ok(ask) = ask else { return Ok(()) };
            if rule == Rule::RenegotiationKeepsRest {
                talk.guard(Rule::ConsentKept, "after its subscriber gave up replying");
                self.renegotiate(&on, &cannot_reply()).await?;
                talk.ends_within(self.moment()).await;
            }
            talk.answer(&ask, "reject").await;
            talk.finish("reject").await;
        }
        on.terms = Terms(merged(on.terms.0, cannot_reply()));
        if defaults_at_once && let Some(waiting) = waits(&on).await? {
            let remark = "after a renegotiation gave up replying";
            self.suspect(Rule::RenegotiationApplied, Some(waiting.adding(remark)));
        }
        Ok(())
    }
}

/// Whether two values of a term are the same, whatever the order of a list.
fn same(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len() && one.iter().all(|item| other.contains(item))
        }
        (Value::Object(fields), _) => fields.iter().all(|(name, it)| same(it, &other[name])),
        _ => one == other,
    }
}
