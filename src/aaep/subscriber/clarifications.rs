//! Asks a subscriber one question of each kind (6.5). Called by `questions`.

use std::sync::Arc;

use super::{questions::OPEN_FOR, tester::Tester};
use crate::aaep::{
    compose,
    judge::defect::Defect,
    message::{CLARIFICATION_REPLY, Message},
    rule::Rule,
    schema,
    verdicts::Finding,
};

const CLARIFICATIONS: [(Rule, &str); 4] = [
    (Rule::SubFreetext, "freetext"),
    (Rule::SubYesNo, "yes_no"),
    (Rule::SubChoice, "multiple_choice"),
    (Rule::SubNumeric, "numeric"),
];

impl Tester<'_> {
    pub(super) async fn clarifications(&mut self) {
        for (rule, kind) in CLARIFICATIONS {
            let general = rule == Rule::SubFreetext && self.can_ask(Rule::SubClarifies).await;
            if !general && !self.can_ask(rule).await {
                continue;
            }
            self.attempt(rule, &|it, rule| Box::pin(it.clarification(rule, kind)))
                .await;
        }
    }

    async fn clarification(&mut self, rule: Rule, kind: &str) {
        let (session, ask) = self.ask(compose::clarification(kind, OPEN_FOR));
        let answer = self.answer(&ask).await;
        self.end(&session, &[]);
        match answer {
            Ok(reply) => self.judge_answer(rule, kind, &ask, &reply),
            Err(finding) => {
                let promised = self.peer.terms().0["supports_clarification_reply"] == true;
                if self.log.ended(ask.link).is_some() || (promised && rule == Rule::SubFreetext) {
                    self.verdicts.broke(Rule::SubClarifies, finding);
                }
                let why = format!(
                    "the subscriber did not answer a {kind} question; set it to answer by itself for the test"
                );
                self.verdicts.untestable(&[rule, Rule::SubClarifies], why);
            }
        }
    }

    fn judge_answer(&mut self, rule: Rule, kind: &str, ask: &Message, reply: &Arc<Message>) {
        self.verdicts.check(
            Rule::SubClarifies,
            reply.has_type(CLARIFICATION_REPLY) || !reply.value.is_object(),
            || Finding::field(reply, "type", CLARIFICATION_REPLY),
        );
        let mismatches = schema::mismatches(CLARIFICATION_REPLY, &reply.value);
        if mismatches
            .iter()
            .any(|mismatch| matches!(mismatch.top_field(), "response" | ""))
        {
            return self
                .verdicts
                .untestable(&[rule], "the answer was malformed; fix that first");
        }
        self.verdicts.check(
            rule,
            Defect::of_response(&reply.value["response"], &ask.value).is_none(),
            || {
                let expected = match kind {
                    "freetext" => "a string",
                    "yes_no" => "true or false",
                    "numeric" => "a number",
                    _ => "the value of one of the choices",
                };
                Finding::field(reply, "response", expected)
            },
        );
    }
}
