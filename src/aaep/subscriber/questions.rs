//! The `Tester`'s tests that ask a subscriber something, and need it to answer without a person.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use tokio::time::sleep;

use super::{
    stimuli::{UNUSUAL_TEXT, extended, minimal, reversed, sealed},
    tester::{PAUSE, Tester},
};
use crate::aaep::{
    compose,
    message::{CONFIRMATION_REPLY, Kind, Message, TYPE_URI, merged, new_id, without},
    rule::{Role, Rule},
    verdicts::Finding,
    wire::{Waited, duplex::Framing},
};

pub(super) const OPEN_FOR: u64 = 300;

/// A test of an answer, and the test of survival that the same input must pass first.
const DEPENDS_ON: [(Rule, Rule); 6] = [
    (Rule::SubAskMinimal, Rule::SubMinimalEnvelope),
    (Rule::SubAskWithExtension, Rule::SubUnknownExtension),
    (Rule::SubAskUnicode, Rule::SubUnicode),
    (Rule::SubAskReordered, Rule::SubFieldOrder),
    (Rule::SubAskPretty, Rule::SubPrettyJson),
    (Rule::SubAskUri, Rule::SubUriType),
];

fn confirmation(changes: Value) -> Value {
    merged(
        compose::confirmation("Do nothing at all.", OPEN_FOR),
        changes,
    )
}

impl Tester<'_> {
    /// Learns whether the subscriber answers, which later tests use as a sign of life.
    pub async fn first_confirmation(&mut self) {
        let (session, ask) = self.ask(confirmation(json!({})));
        // Level 1 has no replies, so none is waited for long.
        let wait = if self.level() == 1 {
            self.timeout().min(Duration::from_secs(1))
        } else {
            self.timeout()
        };
        match self.reply_to(&ask, wait).await {
            Waited::Got(reply) => {
                self.round_trip = Some(reply.at.saturating_sub(ask.at));
                self.verdicts.check(
                    Rule::SubConfirms,
                    reply.has_type(CONFIRMATION_REPLY) || !reply.value.is_object(),
                    || Finding::field(&reply, "type", CONFIRMATION_REPLY),
                );
                return self.end(&session, &[reply]);
            }
            Waited::Ended(why) => {
                let rule = if self.level() == 1 {
                    Rule::SubCompletedSession
                } else {
                    Rule::SubConfirms
                };
                self.verdicts.broke(
                    rule,
                    Finding::about(&ask, "the subscriber to carry on", why),
                );
            }
            Waited::Silent => drop(self.send(&session, compose::lifecycle(Kind::Cancelled))),
        }
        let above = Rule::of(Role::Subscriber, 3).chain([Rule::SubDuplicateAsk]);
        let handshake = [
            Rule::SubDeclaresReplies,
            Rule::SubControlMessages,
            Rule::SubOutOfOrder,
        ];
        let rules: Vec<_> = above
            .filter(|rule| rule.conformance_level() > 1 && !handshake.contains(rule))
            .collect();
        let why =
            "the subscriber did not answer a confirmation; set it to answer by itself for the test";
        self.verdicts.untestable(&rules, why);
    }

    pub(super) async fn can_ask(&mut self, rule: Rule) -> bool {
        let blocker = DEPENDS_ON
            .iter()
            .find(|(test, needs)| *test == rule && self.verdicts.is_broken(*needs));
        if let Some((_, needs)) = blocker {
            self.verdicts.blocked_by(*needs, &[rule]);
        }
        blocker.is_none() && self.round_trip.is_some() && self.ready_for(rule).await
    }

    pub async fn questions(&mut self) {
        use Rule::*;
        for rule in [
            SubAskMinimal,
            SubAskWithExtension,
            SubAskUnicode,
            SubAskReordered,
            SubAskPretty,
            SubAllowedReplies,
            SubAskUri,
        ] {
            if self.can_ask(rule).await {
                self.attempt(rule, &|it, rule| Box::pin(it.unusual_confirmation(rule)))
                    .await;
            }
        }
        for rule in [
            SubTokenOpaque,
            SubConcurrent,
            SubConcurrentSessions,
            SubCriticalUnderLoad,
        ] {
            if self.can_ask(rule).await {
                self.attempt(rule, &|it, rule| Box::pin(it.several(rule)))
                    .await;
            }
        }
        self.clarifications().await;
        for rule in [SubDuplicateAsk, SubDeduplicates] {
            if self.can_ask(rule).await {
                self.attempt(rule, &|it, rule| Box::pin(it.redelivered(rule)))
                    .await;
            }
        }
        if self.can_ask(SubWithdrawnAsk).await {
            self.attempt(SubWithdrawnAsk, &|it, _| Box::pin(it.withdrawn()))
                .await;
        }
        if self.can_ask(SubAskCrlf).await {
            self.attempt(SubAskCrlf, &|it, _| Box::pin(it.crlf())).await;
        }
    }

    pub async fn last_questions(&mut self) {
        if self.can_ask(Rule::SubChecksContext).await {
            self.attempt(Rule::SubChecksContext, &|it, _| Box::pin(it.no_context()))
                .await;
        }
        if !self.demands_signature() {
            self.verdicts.inapplicable(
                &[Rule::SubForgedManifest],
                "the subscriber does not demand signed manifests",
            );
        } else if self.can_ask(Rule::SubForgedManifest).await {
            self.attempt(Rule::SubForgedManifest, &|it, _| {
                Box::pin(it.forged_manifest())
            })
            .await;
        }
    }

    /// The reply, or the finding that there was none.
    pub(super) async fn answer(&mut self, ask: &Arc<Message>) -> Result<Arc<Message>, Finding> {
        match self.reply_to(ask, self.patience()).await {
            Waited::Got(reply) => Ok(reply),
            Waited::Silent => Err(Finding::about(ask, "a reply, as to other requests", "none")),
            Waited::Ended(why) => Err(Finding::about(ask, "a reply, as to other requests", why)),
        }
    }

    /// Every reply that names an ask's token, once the subscriber has shown that it is past it.
    async fn all_replies(&mut self, ask: &Message) -> Vec<Arc<Message>> {
        self.trouble().await;
        sleep(PAUSE).await;
        self.log.select(|reply| {
            reply.sent.is_none() && reply.value["reply_token"] == ask.value["reply_token"]
        })
    }

    async fn unusual_confirmation(&mut self, rule: Rule) {
        let session = self.begin();
        let changes = match rule {
            Rule::SubAskWithExtension => extended(json!({"mood": "calm"})),
            Rule::SubAskUnicode => json!({"action": UNUSUAL_TEXT, "summary_normal": UNUSUAL_TEXT}),
            Rule::SubAllowedReplies => json!({"allowed_replies": ["reject"]}),
            Rule::SubAskUri => json!({"type": format!("{TYPE_URI}agent.awaiting.confirmation")}),
            _ => json!({}),
        };
        let event = sealed(&session, confirmation(changes));
        let text = match rule {
            Rule::SubAskMinimal => without(minimal(event), &["summary_normal"]).to_string(),
            Rule::SubAskReordered => reversed(&event).to_string(),
            Rule::SubAskPretty => format!("{event:#}"),
            _ => event.to_string(),
        };
        let ask = self.send_text(&text, Some(&session));
        let finding = match self.answer(&ask).await {
            Ok(reply) if rule == Rule::SubAllowedReplies && reply.value["decision"] == "accept" => {
                let expected = "\"reject\", the only one allowed";
                Some(Finding::field(&reply, "decision", expected))
            }
            Ok(reply) => return self.passed(rule, &session, &[reply]),
            Err(finding) => Some(finding),
        };
        self.send(&session, compose::lifecycle(Kind::Cancelled));
        self.verdicts.judge(rule, finding);
    }

    fn passed(&mut self, rule: Rule, session: &str, replies: &[Arc<Message>]) {
        self.verdicts.held(rule);
        self.end(session, replies);
    }

    /// Several confirmations, each of which must get a reply with its own token.
    async fn several(&mut self, rule: Rule) {
        let random = new_id("Aa").replace('_', "Z");
        // A test that runs again needs tokens that the subscriber has not seen.
        let mut digits = 1_usize..;
        let digit = digits
            .find(|it| !self.issued.contains_key(&format!("rpl_{it}")))
            .unwrap_or(0);
        let tokens = match rule {
            Rule::SubTokenOpaque => vec![
                format!("rpl_{digit}"),
                format!("rpl_{}", &random.repeat(2)[..64]),
                format!("rpl_00{digit}aBcD"),
            ],
            Rule::SubCriticalUnderLoad => vec![new_id("rpl")],
            _ => vec![new_id("rpl"), new_id("rpl"), new_id("rpl")],
        };
        let mut session = self.begin();
        let mut asks: Vec<(String, Arc<Message>)> = Vec::new();
        for (number, token) in tokens.iter().enumerate() {
            if rule == Rule::SubConcurrentSessions && number > 0 {
                session = self.begin();
            }
            self.flood(rule, &session);
            let changes =
                json!({"reply_token": token, "action": format!("Do nothing, part {number}.")});
            let ask = self.send(&session, confirmation(changes));
            self.flood(rule, &session);
            if rule == Rule::SubTokenOpaque {
                self.reply_to(&ask, self.patience()).await;
            }
            asks.push((session.clone(), ask));
        }
        let mut replies = Vec::new();
        for (at, (session, ask)) in asks.iter().enumerate() {
            let own = |reply: &Message| reply.value["reply_token"] == ask.value["reply_token"];
            let waited = self
                .log
                .cursor_at(ask.link, ask.index)
                .within(self.patience(), own)
                .await;
            let Some(reply) = waited.got() else {
                // A subscriber may leave a producer that floods it (10.2.2).
                let excused = rule == Rule::SubCriticalUnderLoad && self.left_politely(&asks[0].1);
                let finding = Finding::of(
                    ask,
                    "reply_token",
                    "a reply with exactly this token",
                    "none",
                );
                return self.verdicts.judge(rule, (!excused).then_some(finding));
            };
            replies.push(reply);
            if asks.get(at + 1).is_none_or(|(next, _)| next != session) {
                self.passed(rule, session, &std::mem::take(&mut replies));
            }
        }
    }

    fn flood(&mut self, rule: Rule, session: &str) {
        if rule == Rule::SubCriticalUnderLoad {
            for percent in 1..=40 {
                self.send_text(
                    &sealed(session, compose::progress(percent)).to_string(),
                    Some(session),
                );
            }
        }
    }

    async fn redelivered(&mut self, rule: Rule) {
        let (session, ask) = self.ask(confirmation(json!({})));
        self.send_text(&ask.text, Some(&session));
        let replies = self.all_replies(&ask).await;
        self.end(&session, &replies[..replies.len().min(1)]);
        if replies.is_empty() {
            return self
                .verdicts
                .untestable(&[rule], "the confirmation got no reply that names it");
        }
        let finding = replies
            .get(1)
            .map(|again| Finding::about(again, "one reply to one event_id", "a second reply"));
        self.verdicts.judge(rule, finding);
    }

    async fn withdrawn(&mut self) {
        let session = self.begin();
        self.send(&session, compose::state("idle", "awaiting_input"));
        let ask = self.send(&session, confirmation(json!({})));
        self.send(&session, compose::state("awaiting_input", "thinking"));
        self.send(&session, compose::lifecycle(Kind::Cancelled));
        self.reply_to(&ask, PAUSE).await;
        let finding = self
            .trouble()
            .await
            .map(|got| Finding::about(&ask, "the subscriber to carry on", got));
        self.verdicts.judge(Rule::SubWithdrawnAsk, finding);
    }

    async fn crlf(&mut self) {
        let framing = self.framing();
        if matches!(framing, Framing::Whole | Framing::Length) {
            return self
                .verdicts
                .inapplicable(&[Rule::SubAskCrlf], "this transport has no lines");
        }
        let session = self.begin();
        let text = sealed(&session, confirmation(json!({}))).to_string();
        let ask = self.record(&text, Some(&session));
        self.write(
            String::from_utf8_lossy(&framing.frame(text.as_bytes()))
                .replace('\n', "\r\n")
                .into_bytes(),
        );
        let answer = self.answer(&ask).await;
        if answer.is_err() && framing.is_one_way() {
            // Ends the event for a reader that is still waiting, so that it does not run into the next.
            self.write(b"\n\n".to_vec());
        }
        self.end(&session, answer.as_ref().map_or(&[], std::slice::from_ref));
        self.verdicts.judge(Rule::SubAskCrlf, answer.err());
    }

    async fn no_context(&mut self) {
        let session = self.begin();
        let event = without(sealed(&session, confirmation(json!({}))), &["@context"]);
        let ask = self.send_text(&event.to_string(), Some(&session));
        let replies = self.all_replies(&ask).await;
        self.end(&session, &[]);
        let finding = replies
            .first()
            .map(|reply| Finding::about(reply, "no reply to an event with no @context", "a reply"));
        self.verdicts.judge(Rule::SubChecksContext, finding);
    }

    async fn forged_manifest(&mut self) {
        self.forge_manifests();
        self.hang_up();
        if !self.ready_for(Rule::SubForgedManifest).await {
            return;
        }
        let (_, ask) = self.ask(confirmation(json!({})));
        let reply = self
            .answer(&ask)
            .await
            .ok()
            .filter(|_| self.demands_signature());
        let finding = reply.map(|reply| {
            Finding::about(
                &reply,
                "no reply to a producer whose signature is forged",
                "a reply",
            )
        });
        self.verdicts.judge(Rule::SubForgedManifest, finding);
    }
}
