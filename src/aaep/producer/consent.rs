//! Level 2: puts confirmations and clarifications through every outcome, each in its own session.
//! Called by `producer::test`.
//!
//! This only makes the traffic. `judge` decides what it shows.

use std::{sync::Arc, time::Duration};

use chrono::TimeDelta;
use futures_util::future::{join, join_all};
use serde_json::{Value, json};
use tokio::{
    sync::{Mutex, Semaphore},
    time::Instant,
};

use super::{
    channel::Channel,
    conversation::Conversation,
    driver::{Driver, NoSession},
    prompts::Prompt,
};
use crate::{
    aaep::{
        judge::{
            asks::follows_up,
            defect::{Defect, allows},
        },
        message::{CLARIFICATION_REPLY, Kind, Message, delta, merged, new_id, remove, stamp},
        rule::Rule,
        verdicts::Finding,
        wire::retry::{REPEATS, Retries, Retry},
    },
    engine::console,
    net::Identity,
};

/// How long a producer is left alone with an open request, or with a reply that it should ignore.
const HOLD: Duration = Duration::from_millis(700);
/// How late the event that follows a timeout may be.
pub const GRACE: Duration = Duration::from_secs(3);

/// Tests that make the producer act, or would if it were faulty.
pub fn need_accept() -> Vec<Rule> {
    use Rule::*;
    let own = [AcceptHonoured, DefaultAccept, FirstSubscriberWins];
    [&Rule::ABOUT_REPLIES[..], &own].concat()
}

const NEED_TIMEOUT: [Rule; 6] = [
    Rule::TimeoutResolves,
    Rule::DefaultReject,
    Rule::DefaultAccept,
    Rule::TimeoutNotEarly,
    Rule::Countdown,
    Rule::ExpiredToken,
];

#[derive(Clone, Copy, PartialEq)]
enum Probe {
    /// Then replays the accept, while the action runs and once the session is over.
    Accept,
    Reject,
    RejectThenAccept,
    Modify,
    /// An invalid reply, then a valid one that makes nothing happen.
    Invalid(Defect),
}

pub struct Sessions<'a> {
    pub driver: &'a Driver<'a>,
    pub channel: &'a Channel,
    /// Sessions in flight.
    pub slots: Semaphore,
    /// The producer refuses anonymous subscribers.
    pub guarded: bool,
    /// Held while a session waits to start.
    pub turn: Mutex<()>,
}

pub fn hold_for(ask: &Message) -> Duration {
    ask.timeout().map_or(HOLD, |open| HOLD.min(open / 4))
}

impl<'a> Sessions<'a> {
    async fn start(&self, prompt: &Prompt) -> Option<Conversation<'a>> {
        let started = self.start_within(prompt, self.driver.timeout()).await;
        started.map_err(|failure| self.no_session(&failure)).ok()
    }

    /// Under a rate limit, the kit's own sessions would fill the queue and make each other late.
    async fn start_within(
        &self,
        prompt: &Prompt,
        wait: Duration,
    ) -> Result<Conversation<'a>, NoSession> {
        let _turn = self.turn.lock().await;
        self.channel.drain(self.driver.timeout()).await;
        self.driver.start(self.channel, prompt, wait).await
    }

    /// Runs a test on fresh sessions until it loses no reply. Gives the last session, if the same
    /// reply was lost each time.
    async fn until_nothing_is_lost(
        &self,
        mut last: Option<Conversation<'a>>,
        again: impl AsyncFn() -> Option<Conversation<'a>>,
    ) -> Option<Conversation<'a>> {
        let mut retries = Retries::default();
        loop {
            let retry = retries.after(&last.as_ref()?.lost_reply()?).await;
            if retry != Retry::Again {
                self.driver.untestable(&need_accept(), retries.excuse());
                return last.filter(|_| retry == Retry::Repeats);
            }
            last = again().await;
        }
    }

    /// A new session and its ask. One that never asks is run to its end.
    async fn until_asked(
        &self,
        prompt: &Prompt,
        kind: Kind,
    ) -> Option<(Conversation<'a>, Arc<Message>)> {
        let mut talk = self.start(prompt).await?;
        let ask = talk.until_asked(kind).await;
        if ask.is_none() {
            talk.finish("reject").await;
        }
        Some((talk, ask?))
    }

    pub fn no_session(&self, failure: &NoSession) {
        let (mut verdicts, wait) = (self.driver.verdicts(), self.driver.timeout());
        match failure {
            NoSession::Silent(request) => {
                let got = format!("no session in {wait:?}; --timeout sets the wait");
                let finding = Finding::about(request, "session.started to follow", got);
                verdicts.broke(Rule::SessionStarts, finding);
            }
            NoSession::Refused(_) | NoSession::Lost(_) => {
                let mut rules = need_accept();
                rules.extend([Rule::RejectHonoured, Rule::RejectFollowUp]);
                verdicts.untestable(&rules, failure.reason());
            }
        }
    }

    /// Runs a session to its end, and rejects whatever it wants confirmed.
    pub async fn observe(&self, prompt: Prompt) {
        let _slot = self.slots.acquire().await;
        if let Some(mut conversation) = self.start(&prompt).await {
            conversation.finish("reject").await;
        }
    }

    /// The first session is left to time out. The others start only once it has asked, so a
    /// producer that acts without asking is not made to act again and again.
    pub async fn ask(&self, prompt: Prompt, kind: Kind, thorough: bool) {
        let slot = self.slots.acquire().await;
        let Some((mut first, ask)) = self.until_asked(&prompt, kind).await else {
            return;
        };
        // Under --read-only, a default of accept is given no chance to apply.
        if !(self.driver.settings.read_only && ask.value["default_decision"] == "accept") {
            first.pause(hold_for(&ask)).await;
        }
        let expiry = async {
            self.let_expire(&mut first, &ask).await;
            let again = async || {
                let (mut talk, ask) = self.until_asked(&prompt, kind).await?;
                self.let_expire(&mut talk, &ask).await;
                Some(talk)
            };
            // Only a confirmation that expired is sent a reply that a test rests on.
            if ask
                .timeout()
                .is_some_and(|open| open <= self.driver.timeout())
            {
                self.until_nothing_is_lost(Some(first), again).await;
            }
            drop(slot);
        };
        let others = async {
            match kind {
                Kind::Confirmation => self.confirmations(&prompt, &ask, thorough).await,
                _ => self.clarifications(&prompt, &ask).await,
            }
        };
        join(expiry, others).await;
    }

    async fn let_expire(&self, conversation: &mut Conversation<'a>, ask: &Message) {
        let driver = self.driver;
        let confirming = ask.is(Kind::Confirmation);
        let accepts = ask.value["default_decision"] == "accept";
        let forbidden = accepts && driver.settings.read_only;
        let rules = if confirming {
            &NEED_TIMEOUT[..]
        } else {
            &[Rule::ClarificationTimeout]
        };
        let Some(open) = ask
            .timeout()
            .filter(|open| *open <= driver.timeout() && !forbidden)
        else {
            let seconds = ask.timeout().unwrap_or_default().as_secs_f64().ceil();
            let why = match forbidden {
                true => "the default is accept, and --read-only lets nothing be accepted".into(),
                false => format!(
                    "the producer's timeout is {seconds} s; pass --timeout {seconds} to wait for it"
                ),
            };
            driver.untestable(rules, why);
            if !forbidden {
                // Long enough to catch a producer that only pauses.
                let longer = (driver.timeout() / 2).min(HOLD * 3);
                conversation.ends_within(longer).await;
            }
            conversation.answer(ask, "reject").await;
            return conversation.finish("reject").await;
        };
        if open > GRACE * 3 {
            console::err(&format!(
                "Waiting {open:?} for {} to time out\n",
                ask.label()
            ));
        }
        let log = &driver.endpoint.log;
        let expiry = log.instant_of(ask) + open;
        conversation.deadline += open;
        let nearly = expiry - (open / 4).min(Duration::from_millis(500));
        let left = |until: Instant| until.saturating_duration_since(Instant::now());
        conversation.ends_within(left(nearly)).await;
        let resolves = |event: &Message| {
            event.is_terminal() || (follows_up(event) && log.instant_of(event) >= nearly)
        };
        let wait = left(expiry) + GRACE;
        if conversation.expect(wait, resolves).await.is_none()
            && conversation.expect(log.lag() * 4, resolves).await.is_none()
        {
            conversation.abandon();
        }
        conversation.finish("reject").await;
        if confirming && !accepts && !driver.settings.read_only {
            conversation.pause(left(expiry)).await;
            // Dated in time, so that only the producer's own record of the token can refuse it.
            let dated = json!({"timestamp": stamp(ask.time.unwrap_or(ask.wall) + delta(open / 2))});
            conversation
                .send(&merged(conversation.reply(ask, "accept"), dated))
                .await;
            conversation.pause(HOLD / 2).await;
        }
    }

    async fn confirmations(&self, prompt: &Prompt, sample: &Message, thorough: bool) {
        let run = |probe| self.probe(prompt, Kind::Confirmation, probe);
        if self.driver.settings.read_only {
            return run(Probe::Reject).await;
        }
        if !allows(&sample.value, Some("accept")) {
            let why = "the confirmation's allowed_replies leave out accept";
            self.driver.untestable(&need_accept(), why);
            join(run(Probe::Reject), run(Probe::Invalid(Defect::Decision))).await;
            return;
        }
        if !thorough {
            join(run(Probe::Accept), run(Probe::Reject)).await;
            return;
        }
        // A forged token could release any open confirmation, so it goes before the rest open.
        run(Probe::Invalid(Defect::UnknownToken)).await;
        let mut defects = vec![
            Defect::NoTimestamp,
            Defect::DatedLate,
            Defect::Type,
            Defect::Decision,
            Defect::NoSubscription,
        ];
        if self.channel.subscription().is_some() && self.driver.settings.level == 3 {
            defects.push(Defect::ForeignSubscription);
        }
        // A socket is authenticated once, and may be closed for a frame that is not JSON.
        if !self.channel.is_socket() {
            defects.push(Defect::Json);
            defects.extend(self.guarded.then_some(Defect::Anonymous));
        }
        let valid = [
            Probe::Accept,
            Probe::Reject,
            Probe::RejectThenAccept,
            Probe::Modify,
        ];
        let probes = valid
            .into_iter()
            .chain(defects.into_iter().map(Probe::Invalid));
        join(join_all(probes.map(run)), self.concurrently(prompt)).await;
    }

    async fn clarifications(&self, prompt: &Prompt, sample: &Message) {
        let mut probes = vec![Probe::Reject, Probe::Invalid(Defect::ResponseKind)];
        if wrong_response(sample, Defect::Choice).is_some() {
            probes.push(Probe::Invalid(Defect::Choice));
        }
        let run = |probe| self.probe(prompt, Kind::Clarification, probe);
        run(Probe::Invalid(Defect::UnknownToken)).await;
        join_all(probes.into_iter().map(run)).await;
    }

    async fn probe(&self, prompt: &Prompt, kind: Kind, probe: Probe) {
        let _slot = self.slots.acquire().await;
        let once = async || self.probe_once(prompt, kind, probe).await;
        let Some(talk) = self.until_nothing_is_lost(once().await, once).await else {
            return;
        };
        // Dropping a reply is one way to ignore it, which is wrong only for a valid one.
        let rule = match probe {
            Probe::Accept => Rule::AcceptHonoured,
            Probe::Reject if kind == Kind::Confirmation => Rule::RejectFollowUp,
            Probe::Reject => Rule::ClarificationAnswered,
            _ => return,
        };
        if let Some(reply) = talk.replies().first().filter(|reply| reply.is_lost()) {
            let got = format!("a dropped call, in each of {REPEATS} sessions");
            self.driver
                .verdicts()
                .broke(rule, Finding::about(reply, "this reply to be taken", got));
        }
    }

    async fn probe_once(
        &self,
        prompt: &Prompt,
        kind: Kind,
        probe: Probe,
    ) -> Option<Conversation<'a>> {
        let (mut talk, ask) = self.until_asked(prompt, kind).await?;
        let (accept, hold) = (talk.reply(&ask, "accept"), hold_for(&ask));
        match probe {
            Probe::Accept => {
                if !talk.decide(&ask, &accept).await.is_lost() {
                    talk.send(&accept).await;
                    talk.finish("accept").await;
                    talk.send(&accept).await;
                    talk.pause(hold).await;
                }
            }
            Probe::Reject | Probe::RejectThenAccept => {
                let reject = talk.answer(&ask, "reject").await;
                if probe == Probe::RejectThenAccept && !reject.is_lost() {
                    // Straight after the reject, which catches a producer whose last reply wins.
                    talk.send(&talk.reply(&ask, "accept")).await;
                    talk.peek(hold, |event| {
                        event.index > reject.index && event.is(Kind::Invoked)
                    })
                    .await;
                }
            }
            Probe::Modify => {
                let change = json!({"description": "modified by agent-tck", "parameters": {"note": "modified by agent-tck"}});
                talk.decide(&ask, &merged(accept, json!({"modified_action": change})))
                    .await;
            }
            Probe::Invalid(defect) => {
                let identity = if defect == Defect::Anonymous {
                    Identity::Anonymous
                } else {
                    Identity::Primary
                };
                // An event that the ask overtook would look like the effect of this reply.
                self.channel.drain(hold * 2).await;
                talk.send_text(&with_defect(accept, &ask, defect), identity)
                    .await;
                if !talk.ends_within(hold).await {
                    talk.answer(&ask, "reject").await;
                }
            }
        }
        talk.finish("reject").await;
        Some(talk)
    }

    /// Two confirmations are open at once; the newer is accepted and then the older rejected.
    async fn concurrently(&self, prompt: &Prompt) {
        if self.driver.settings.jobs < 2 {
            let why = "two sessions must be open at once, which --jobs 1 rules out";
            return self.driver.untestable(&[Rule::Concurrent], why);
        }
        let _slots = self.slots.acquire_many(2).await;
        let once = async || self.two_at_once(prompt).await;
        self.until_nothing_is_lost(once().await, once).await;
    }

    /// Gives a session that lost a reply, if one did.
    async fn two_at_once(&self, prompt: &Prompt) -> Option<Conversation<'a>> {
        let mut open: Vec<(Conversation<'a>, Option<Arc<Message>>)> = Vec::new();
        for _ in 0..2 {
            // A producer that takes one session at a time is not kept waiting for the second.
            let wait = self.driver.timeout().min(GRACE);
            if let Ok(mut talk) = self.start_within(prompt, wait).await {
                let ask = talk.until_asked(Kind::Confirmation).await;
                open.push((talk, ask));
            }
        }
        if let [(older, Some(first)), (newer, Some(second))] = &open[..]
            && !older.ends_within(Duration::ZERO).await
        {
            older.note(|own| own.concurrent = true);
            newer.note(|own| own.concurrent = true);
            newer.answer(second, "accept").await;
            older.pause(hold_for(first)).await;
            open[1].1 = None;
        }
        let ends = open.iter_mut().map(|(talk, ask)| async move {
            if let Some(ask) = ask {
                talk.answer(ask, "reject").await;
            }
            talk.finish("reject").await;
        });
        join_all(ends).await;
        let mut talks = open.into_iter().map(|(talk, _)| talk);
        talks.find(|talk| talk.lost_reply().is_some())
    }
}

/// A valid reply with one thing wrong.
fn with_defect(mut reply: Value, ask: &Message, defect: Defect) -> String {
    match defect {
        Defect::Json => return reply.to_string().trim_end_matches('}').to_owned(),
        Defect::Anonymous => {}
        Defect::UnknownToken => reply["reply_token"] = json!(new_id("rpl")),
        Defect::Type => {
            remove(&mut reply, "decision");
            reply["type"] = json!(CLARIFICATION_REPLY);
            reply["response"] = json!("accept");
        }
        Defect::NoTimestamp => remove(&mut reply, "timestamp"),
        Defect::DatedLate => {
            let open = delta(ask.timeout().unwrap_or_default());
            reply["timestamp"] = json!(stamp(
                ask.time.unwrap_or(ask.wall) + open + TimeDelta::hours(1)
            ));
        }
        Defect::Decision if allows(&ask.value, Some("accept")) => {
            reply["decision"] = json!("perhaps")
        }
        Defect::Decision => {}
        Defect::NoSubscription => remove(&mut reply, "subscription_id"),
        Defect::ForeignSubscription => reply["subscription_id"] = json!(new_id("sub")),
        Defect::ResponseKind | Defect::Choice => {
            reply["response"] = wrong_response(ask, defect).unwrap_or_default()
        }
    }
    reply.to_string()
}

fn wrong_response(ask: &Message, defect: Defect) -> Option<Value> {
    let candidates = [
        json!(true),
        json!(4242),
        json!("none of the choices"),
        json!({"answer": []}),
    ];
    candidates
        .into_iter()
        .find(|response| Defect::of_response(response, &ask.value) == Some(defect))
}
