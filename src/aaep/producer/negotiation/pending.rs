//! Holds a confirmation or clarification open, and tells whether the producer is still waiting for
//! its reply. Used by the tests of `negotiation` that do something in the meantime.

use std::{sync::Arc, time::Duration};

use super::{Negotiator, OrUntestable, Subscription, UNASKED};
use crate::aaep::{
    judge::asks::moves_on,
    message::{Kind, Message},
    producer::{consent::hold_for, conversation::Conversation, prompts::Prompt},
    verdicts::Finding,
};

impl Negotiator<'_> {
    /// A new session, and its open confirmation.
    pub(super) async fn asked<'c>(
        &'c self,
        on: &'c Subscription,
        prompt: &Prompt,
    ) -> OrUntestable<(Conversation<'c>, Arc<Message>)> {
        let mut talk = self.start(on, prompt).await?;
        let ask = talk.until_asked(Kind::Confirmation).await.ok_or(UNASKED)?;
        Ok((talk, ask))
    }

    /// A new session and its ask, or a finding if that does not come or does not stay open.
    pub(super) async fn still_asked<'c>(
        &'c self,
        on: &'c Subscription,
        prompt: &Prompt,
        kind: Kind,
    ) -> OrUntestable<(Conversation<'c>, Result<Arc<Message>, Finding>)> {
        let mut talk = self.start(on, prompt).await?;
        let ask = match talk.until_asked(kind).await {
            Some(ask) => self.ends_unanswered(&talk, &ask).await.map_or(Ok(ask), Err),
            None => {
                talk.is_whole()?;
                let expected = format!("{}, since this subscriber can reply", kind.name());
                Err(self.absent(on, expected, &talk.events))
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
        let states_tell = !self.baseline.works_while_waiting();
        let resumes = |event: &Message| {
            let resumes = event.value["from_state"] == "awaiting_input" && event.time >= ask.time;
            event.index > ask.index && ((resumes && states_tell) || event.is_terminal())
        };
        let end = talk.peek(hold_for(ask).min(self.moment()), resumes).await?;
        let open = ask.timeout().unwrap_or(Duration::MAX);
        let in_time = end.at - ask.at + self.moment() * 2 < open;
        let expected = format!("{} to stay open until a reply", ask.label());
        // One that never waits for a reply has failed at level 2.
        (in_time && self.baseline.waits_for(ask.kind?))
            .then(|| Finding::about(&end, expected, end.label()))
    }

    /// What was seen in place of the session going on, which it has had cause to do `since` then.
    pub(super) async fn lingers(
        &self,
        talk: &Conversation<'_>,
        ask: &Message,
        since: Duration,
    ) -> OrUntestable<Option<&'static str>> {
        let resumes = |event: &Message| {
            let resumes = moves_on(event)
                || event.value["from_state"] == "awaiting_input"
                || (event.is_ask() && event.value["reply_token"] != ask.value["reply_token"])
                || matches!(
                    event.kind,
                    Some(Kind::Invoked | Kind::ToolCompleted | Kind::Output)
                );
            event.is_terminal() || (resumes && event.at > since && event.time >= ask.time)
        };
        let next = talk.expect(talk.patience, resumes).await;
        talk.is_whole()?;
        let margin = self.moment();
        let timer = ask
            .at
            .saturating_add(ask.timeout().unwrap_or(Duration::MAX));
        match next {
            Some(event) if event.at + margin < timer => Ok(None),
            _ if since + margin * 2 + self.baseline.longest_silence() * 2 >= timer => {
                Err("the timeout of the request is too short to tell anything else from it".into())
            }
            Some(_) => Ok(Some("nothing until the timeout")),
            None => Ok(Some("a session that is still waiting")),
        }
    }

    /// Rejects or answers an ask, and gives the sign that the producer took no notice.
    pub(super) async fn ignores_reply(
        &self,
        talk: &Conversation<'_>,
        ask: &Message,
    ) -> OrUntestable<Option<Finding>> {
        let reply = talk.answer(ask, "reject").await;
        // One that never goes on after a reply has failed at level 2.
        if reply.is_lost() || !ask.kind.is_some_and(|it| self.baseline.waits_for(it)) {
            return Ok(None);
        }
        let got = self.lingers(talk, ask, reply.at).await?;
        Ok(got.map(|got| Finding::about(&reply, "the session to go on after this reply", got)))
    }
}
