//! Runs one of the `Tester`'s tests again when a call was lost on the way, since what the
//! subscriber then did or failed to do says nothing about it.

use std::{pin::Pin, time::Duration};

use tokio::time::{Instant, sleep};

use super::tester::Tester;
use crate::aaep::{
    message::Message,
    rule::Rule,
    wire::retry::{Retries, Retry},
};

pub const POLL: Duration = Duration::from_millis(40);

type Test<'a> =
    dyn for<'t> Fn(&'t mut Tester<'_>, Rule) -> Pin<Box<dyn Future<Output = ()> + 't>> + 'a;

impl Tester<'_> {
    /// A drop that repeats on the same call, or a subscriber that stays away, leaves the verdict as it is.
    pub async fn attempt(&mut self, rule: Rule, test: &Test<'_>) {
        let mut retries = Retries::default();
        loop {
            let (before, first, link) = (self.verdicts.clone(), self.log.len(), self.peer.link);
            test(self, rule).await;
            self.all_posted(first).await;
            let failed = self.verdicts.broken().count() > before.broken().count();
            let reset = (failed && self.log.was_lost(link)).then(|| "the connection".into());
            let Some(call) = self.log.lost_since(first).or(reset) else {
                return;
            };
            let retry = retries.after(&call).await;
            if retry == Retry::Repeats || !self.reconnect().await {
                return;
            }
            self.verdicts = before;
            if retry == Retry::GiveUp {
                return self.verdicts.untestable(&[rule], retries.excuse());
            }
        }
    }

    /// Waits until it is known what became of each message, from the log's of this index on.
    pub async fn all_posted(&self, first: usize) {
        let until = Instant::now() + self.timeout();
        let on_its_way = |message: &Message| {
            let waits = message
                .sent
                .as_ref()
                .is_some_and(|sent| sent.delivered.get().is_none());
            waits && message.index >= first && message.link == self.peer.link
        };
        while self.posts()
            && self.log.ended(self.peer.link).is_none()
            && !self.log.select(on_its_way).is_empty()
            && Instant::now() < until
        {
            sleep(POLL).await;
        }
    }
}
