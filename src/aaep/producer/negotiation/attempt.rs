//! Runs one level 3 test as often as it takes to be sure of it, for the other files of `negotiation`.
//!
//! A wrong value counts as soon as it is seen. What rests on timing, or on something that did not
//! come, could be the doing of a busy machine, a gateway or a model's whim. It counts only if it
//! is seen again, on fresh subscriptions and sessions, with no call lost.

use std::{sync::Arc, time::Duration};

use serde_json::Value;

use super::{Negotiator, OrUntestable, Subscription};
use crate::{
    aaep::{
        message::{Message, show},
        producer::channel::Channel,
        rule::Rule,
        verdicts::Finding,
        wire::retry::{Retries, Retry},
    },
    engine::lock,
};

/// If the kit was held up for this long, so may the producer have been.
const BUSY: Duration = Duration::from_millis(100);

/// The attempts that must lack the same event. A model may leave a step out now and then, and a run
/// waits for one dozens of times, so twice in a row is to be expected.
const BEYOND_WHIM: usize = 6;

const STREAM: &str = "the event stream";

#[derive(Default)]
pub struct Attempt {
    pub channels: Vec<Arc<Channel>>,
    /// Each rule that it looked at, and what seemed to break it.
    suspicions: Vec<(Rule, Option<Finding>)>,
    /// A session ran to its end without an event that its prompt usually leads to.
    may_be_whim: bool,
}

impl Negotiator<'_> {
    /// For a wrong value.
    pub(super) fn judge(&self, rule: Rule, breach: Option<Finding>) {
        self.driver.verdicts().judge(rule, breach);
    }

    pub(super) fn check(&self, rule: Rule, holds: bool, finding: impl FnOnce() -> Finding) {
        self.driver.verdicts().check(rule, holds, finding);
    }

    /// Holds a field of a message to one value.
    pub(super) fn expect(&self, rule: Rule, message: &Arc<Message>, field: &str, wanted: &Value) {
        let finding = || Finding::field(message, field, show(wanted));
        self.check(rule, message.value[field] == *wanted, finding);
    }

    /// For what must be seen again before it counts.
    pub(super) fn suspect(&self, rule: Rule, breach: Option<Finding>) {
        lock(&self.attempt).suspicions.push((rule, breach));
    }

    /// Notes that a session lacked a usual event. One that ended may just have gone another way.
    pub(super) fn note_absence(&self, events: &[Arc<Message>]) {
        lock(&self.attempt).may_be_whim |= events.last().is_some_and(|it| it.is_terminal());
    }

    /// The finding for a session that lacked a usual event.
    pub(super) fn absent(
        &self,
        on: &Subscription,
        expected: String,
        events: &[Arc<Message>],
    ) -> Finding {
        self.note_absence(events);
        Finding::about(&on.accepted, expected, "none")
    }

    pub(super) fn is_broken(&self, rule: Rule) -> bool {
        self.driver.verdicts().is_broken(rule)
    }

    pub(super) fn is_selected(&self, rules: &[Rule]) -> bool {
        let selected = &self.driver.settings.rules;
        rules.iter().any(|rule| selected.contains(rule))
    }

    /// Runs a test if any of its rules is selected, and has not failed yet.
    pub(super) async fn test(&self, rules: &[Rule], test: impl AsyncFn() -> OrUntestable) {
        if rules
            .iter()
            .any(|rule| self.is_selected(&[*rule]) && !self.is_broken(*rule))
        {
            self.run_test(rules, test).await;
        }
    }

    /// Runs a test, and notes why if it cannot be carried out.
    pub(super) async fn run_test(&self, rules: &[Rule], test: impl AsyncFn() -> OrUntestable) {
        // Boxed, so that the loop is compiled once for all tests.
        let boxed =
            || Box::pin(test()) as std::pin::Pin<Box<dyn Future<Output = OrUntestable> + '_>>;
        self.attempts(rules, &boxed).await;
    }

    async fn attempts<'t>(
        &self,
        rules: &[Rule],
        test: &dyn Fn() -> std::pin::Pin<Box<dyn Future<Output = OrUntestable> + 't>>,
    ) {
        let mut retries = Retries::default();
        // What every attempt so far has suspected, and the number of those attempts.
        let (mut standing, mut rounds) = (Vec::new(), 0);
        loop {
            self.driver.allow_new_starts();
            let (first, began) = (self.log.len(), self.log.elapsed());
            let outcome = test().await;
            let lost = self.lost_call(first);
            let mut suspicions = std::mem::take(&mut lock(&self.attempt).suspicions);
            let may_be_whim = std::mem::take(&mut lock(&self.attempt).may_be_whim);
            self.tidy().await;
            let mut needed = if may_be_whim {
                BEYOND_WHIM
            } else if self.log.lag_since(began) > BUSY {
                3
            } else {
                2
            };
            if let Some(call) = lost {
                match retries.after(&call).await {
                    Retry::Again => continue,
                    Retry::GiveUp => return self.driver.untestable(rules, retries.excuse()),
                    Retry::Repeats => (needed, rounds) = (1, 0),
                }
                // A gateway may cut every stream that lasts, but not one whose terms are changed.
                suspicions
                    .retain(|(rule, _)| call != STREAM || *rule == Rule::RenegotiationAnswered);
            }
            // Whims in different sessions of a test do not bear each other out.
            let charge = |rule: Rule, breach: &Finding| {
                let words = may_be_whim.then(|| [breach.expected.clone(), breach.got.clone()]);
                (rule, words)
            };
            let suspected = suspicions
                .iter()
                .filter_map(|(rule, breach)| Some(charge(*rule, breach.as_ref()?)));
            let suspected = Vec::from_iter(suspected);
            match rounds {
                0 => standing.clone_from(&suspected),
                _ => standing.retain(|it| suspected.contains(it)),
            }
            rounds += 1;
            let is_settled = standing.is_empty() || rounds >= needed;
            for (rule, breach) in suspicions {
                let counts = match &breach {
                    Some(breach) => is_settled && standing.contains(&charge(rule, breach)),
                    None => !suspected.iter().any(|(other, _)| *other == rule),
                };
                if counts {
                    self.judge(rule, breach);
                }
            }
            if is_settled {
                return outcome.unwrap_or_else(|why| self.driver.untestable(rules, why));
            }
        }
    }

    /// The first call of this attempt that was lost, from the log's message of this index on.
    fn lost_call(&self, first: usize) -> Option<String> {
        let was_cut = lock(&self.attempt).channels.iter().any(|it| it.was_cut());
        self.log
            .lost_since(first)
            .or(was_cut.then(|| STREAM.into()))
    }

    /// Closes the attempt's subscriptions.
    pub(super) async fn tidy(&self) {
        let channels = std::mem::take(&mut lock(&self.attempt).channels);
        for channel in channels.iter().rev() {
            channel.unsubscribe().await;
        }
        let mut notes = self.driver.notes();
        notes
            .own_sessions
            .iter_mut()
            .for_each(|own| own.finished = true);
    }
}
