//! Tests several subscriptions at once (5.9, 6.7), for `negotiation::run`.

use serde_json::{Value, json};

use super::{
    Negotiator, OrUntestable, UNASKED,
    closing::Way,
    pacing::{RATE, ends_at_pace},
    replying::{ASKS, cannot_reply},
    shaping::{Term, least},
};
use crate::{
    aaep::{
        judge::asks::follows_up,
        message::{Kind, Message, merged},
        producer::prompts::Intent,
        rule::Rule,
        verdicts::Finding,
    },
    engine::sort_by_key,
};

impl Negotiator<'_> {
    pub(super) async fn sharing(&self) {
        use Rule::*;
        let rules = [SubscriptionsIndependent];
        for term in Term::ALL.into_iter().filter(|term| self.keeps(*term)) {
            self.test(&rules, async || self.independent(term).await)
                .await;
        }
        if self.keeps(Term::Rate) {
            self.test(&rules, async || self.own_budgets().await).await;
        }
        self.test(&rules, async || self.beside_the_least().await)
            .await;
        for (other, way) in [
            (cannot_reply(), Way::Close),
            (cannot_reply(), Way::HangUp),
            (json!({}), Way::Close),
        ] {
            let test = async || self.another_leaves(&other, way).await;
            self.test(&[SubscriptionsIndependent, ConsentKept], test)
                .await;
        }
        let rules = [CriticalToAll, FirstSubscriberWins, ResolutionShared];
        for older_first in [true, false] {
            self.test(&rules, async || self.race(older_first).await)
                .await;
        }
        for (intent, kind) in ASKS {
            let test = async || self.either_replies(intent, kind).await;
            self.test(&[FirstSubscriberWins], test).await;
        }
    }

    fn degraded(&self, breach: Option<Finding>, remark: &str) {
        let breach = breach.map(|finding| finding.adding(remark));
        self.suspect(Rule::SubscriptionsIndependent, breach);
    }

    /// Two subscriptions with opposite values of a term each get their own.
    async fn independent(&self, term: Term) -> OrUntestable {
        let (narrow, wide) = self.pair(self.narrow(term), self.wide(term)).await?;
        for subscription in [&narrow, &wide] {
            let breach = self.breach(term, subscription).await?;
            self.degraded(breach, "beside a subscription with other terms");
        }
        if term != Term::Rate {
            self.renegotiate(&wide, &self.wide(term)).await?;
            let breach = self.breach(term, &narrow).await?;
            self.degraded(breach, "after another subscription renegotiated");
            self.depart(Way::Close, &wide, None).await?;
            let breach = self.breach(term, &narrow).await?;
            self.degraded(breach, "after another subscription closed");
        }
        Ok(())
    }

    /// What an older subscriber is spared, or cannot reply to, another still gets.
    async fn beside_the_least(&self) -> OrUntestable {
        let (_spared, other) = self
            .pair(merged(least(), cannot_reply()), json!({}))
            .await?;
        let intent = self.baseline.busy_intent();
        let events = self.observe(&other, intent).await?;
        let remark = "beside a subscription that asks for little and cannot reply";
        self.degraded(self.lack(&other, intent, &events), remark);
        for (intent, kind) in ASKS {
            let prompt = self.prompt(intent);
            if self.may_default(&prompt, kind).is_ok() && other.terms.replies_to(kind) {
                let (mut talk, ask) = self.still_asked(&other, &prompt, kind).await?;
                self.degraded(ask.clone().err(), remark);
                if let Ok(ask) = ask {
                    talk.answer(&ask, "reject").await;
                }
                talk.finish("reject").await;
            }
        }
        Ok(())
    }

    /// Two subscriptions with the same rate get that rate each, and not between them (5.6.1).
    async fn own_budgets(&self) -> OrUntestable {
        let (one, other) = self
            .pair(self.narrow(Term::Rate), self.narrow(Term::Rate))
            .await?;
        let (first, intent) = (self.log.len(), self.baseline.busy_intent());
        let load = self.press(&one, &[intent; 2], RATE).await?;
        if let Some((_, last)) = load.talks.last() {
            last.on(&other.channel).read_to_end().await;
        }
        let copies = self.counted(&other, first);
        let mut both = [&load.events[..], &copies].concat();
        sort_by_key(&mut both, |event| event.index);
        // Each alone would take half as long over the same events.
        let span = both
            .first()
            .zip(both.last())
            .map(|(from, to)| to.at - from.at);
        let is_slow =
            span.unwrap_or_default().as_secs_f64() * RATE as f64 > 1.3 * load.events.len() as f64;
        let shared = copies.len() >= load.events.len() && is_slow && ends_at_pace(&both, RATE);
        let finding = both.last().filter(|_| shared).map(|last| {
            let expected = format!("{RATE} events a second for each subscription");
            Finding::about(last, expected, format!("{RATE} a second"))
        });
        self.degraded(finding, "between two subscriptions");
        Ok(())
    }

    /// Neither the coming nor the going of another subscriber takes a confirmation from one that
    /// can reply, or ends its events.
    async fn another_leaves(&self, capabilities: &Value, way: Way) -> OrUntestable {
        let (stays, leaves) = self.pair(json!({}), capabilities.clone()).await?;
        if let Ok(prompt) = self.confirming_prompt() {
            let (mut talk, ask) = self
                .still_asked(&stays, &prompt, Kind::Confirmation)
                .await?;
            self.degraded(ask.clone().err(), "beside another subscription");
            talk.guard(Rule::ConsentKept, "after another subscriber came or left");
            let mut ask = ask.ok();
            if let Some(open) = ask.as_ref().filter(|_| way == Way::Close)
                && let Ok(newcomer) = self.subscribe(capabilities.clone()).await
            {
                let ended = self.ends_unanswered(&talk, open).await;
                ask = ask.filter(|_| ended.is_none());
                self.degraded(ended, "when another subscriber came");
                self.depart(way, &newcomer, Some(&talk.session)).await?;
            }
            self.depart(way, &leaves, Some(&talk.session)).await?;
            if let Some(ask) = ask {
                let ended = self.ends_unanswered(&talk, &ask).await;
                let is_open = ended.is_none();
                // The default may be due when any subscriber that could reply has gone (5.8.2).
                if leaves.terms.replies_to(Kind::Confirmation) {
                    talk.answer(&ask, "reject").await;
                } else if is_open {
                    // If its connection has ended, that shows below.
                    if let Ok(ignored) = self.ignores_reply(&talk, &ask).await {
                        self.degraded(ignored, "after a subscriber that cannot reply left");
                    }
                } else {
                    self.degraded(ended, "when a subscriber that cannot reply left");
                }
            }
            talk.finish("reject").await;
        } else {
            self.depart(way, &leaves, None).await?;
        }
        let events = self.observe(&stays, Intent::Plain).await;
        let breach = match self.log.ended(stays.channel.link) {
            Some(why) => Some(Finding::about(
                &stays.accepted,
                "this subscription to last",
                why,
            )),
            None => self.lack(&stays, Intent::Plain, &events?),
        };
        self.degraded(breach, "after another subscriber left");
        Ok(())
    }

    /// One subscriber rejects, and then the other accepts.
    async fn race(&self, older_first: bool) -> OrUntestable {
        let prompt = self.prompt(Intent::Confirmation);
        self.baseline.ask(&prompt, Kind::Confirmation)?;
        let (older, newer) = self.pair(json!({}), json!({})).await?;
        let (first, second) = if older_first {
            (&older, &newer)
        } else {
            (&newer, &older)
        };
        let mut talk = self.start(first, &prompt).await?;
        let own = talk.until_asked(Kind::Confirmation).await;
        let copy = self.seen_by(&talk, second).await;
        let theirs = match &copy {
            Ok(copy) => {
                copy.expect(self.moment() * 2, |it| it.is(Kind::Confirmation))
                    .await
            }
            Err(_) => None,
        };
        let ask = own.clone().or(theirs.clone()).ok_or(UNASKED)?;
        let reject = talk.answer(&ask, "reject").await;
        let copy = match copy {
            Ok(copy) if !reject.is_lost() => copy,
            copy => {
                talk.finish("reject").await;
                return Err(copy
                    .err()
                    .unwrap_or("the reject was lost on the way".into()));
            }
        };
        let alone = Finding::about(
            &ask,
            "the confirmation on both subscriptions",
            "it on one only",
        );
        self.suspect(
            Rule::CriticalToAll,
            own.and(theirs).is_none().then_some(alone),
        );
        let after = |event: &Message| event.index > reject.index && follows_up(event);
        // Two sockets keep no order between them, so the reject must be seen to have landed.
        let resumes = |it: &Message| {
            it.is_terminal() || (after(it) && it.value["from_state"] == "awaiting_input")
        };
        let landed =
            !first.channel.is_socket() || talk.expect(self.patience(), resumes).await.is_some();
        if landed && self.is_in_time(&ask) && !self.driver.settings.read_only {
            let accept = copy.send(&copy.reply(&ask, "accept")).await;
            if !accept.is_lost() {
                talk.guard(
                    Rule::FirstSubscriberWins,
                    "after a reject, and then another subscriber's accept",
                );
            }
        }
        talk.finish("reject").await;
        if talk.events.iter().any(|event| after(event)) {
            let told = copy.expect(self.patience(), after).await;
            let untold = Finding::about(&reject, "an event on the other subscription too", "none");
            self.suspect(Rule::ResolutionShared, told.is_none().then_some(untold));
        }
        copy.pause(self.moment()).await;
        Ok(())
    }

    /// The reply of either subscriber settles an ask, with none from the other.
    async fn either_replies(&self, intent: Intent, kind: Kind) -> OrUntestable {
        let prompt = self.prompt(intent);
        self.may_default(&prompt, kind)?;
        let (older, newer) = self.pair(json!({}), json!({})).await?;
        for (replier, other) in [(&newer, &older), (&older, &newer)] {
            let mut talk = self.start(replier, &prompt).await?;
            let ask = talk.until_asked(kind).await.ok_or(UNASKED)?;
            if let Some(ignored) = self.ignores_reply(&talk, &ask).await? {
                let remark = "while another subscriber had not replied";
                self.suspect(Rule::FirstSubscriberWins, Some(ignored.adding(remark)));
                talk.on(&other.channel).answer(&ask, "reject").await;
            }
            talk.finish("reject").await;
        }
        Ok(())
    }

    fn is_in_time(&self, ask: &Message) -> bool {
        let open = ask.timeout().unwrap_or_default();
        self.log.elapsed() + self.moment() < ask.at + open
    }
}
