//! Turns the tally of rules into trial outcomes, each failure with the messages that show it.
//! Called by `aaep::run`.

use std::{
    collections::{BTreeSet, HashSet},
    sync::Arc,
};

use super::{
    message::Message,
    rule::Rule,
    verdicts::{Finding, Verdicts},
    wire::Log,
};
use crate::engine::{
    Event, Exchange, Failure, Level, Outcome, TrialOutput, rules::RuleRecord, text::excerpt,
};

/// Distinct failures that one trial reports.
const FAILURES: usize = 3;
/// Messages shown on each side of the one at fault.
const CONTEXT: usize = 25;
const MESSAGE_BYTES: usize = 4096;

/// What a run saw.
#[derive(Default)]
pub struct Observed {
    pub verdicts: Verdicts,
    pub origins: Vec<Origin>,
    /// Secrets that the other side let slip.
    pub secrets: BTreeSet<String>,
    /// Remarks for the reports.
    pub notes: Vec<String>,
    /// The dialect or framing.
    pub transport: String,
    /// What the other side calls itself.
    pub name: Option<String>,
}

/// The request that started a session.
pub struct Origin {
    pub session: String,
    pub request: Arc<Message>,
    pub post: Option<Arc<Exchange>>,
}

/// Where a failure lies among the messages that show it.
#[derive(Clone, Debug)]
pub struct Mark {
    /// Counted from 0.
    pub message: usize,
    /// Empty for the whole message.
    pub path: String,
}

fn session_of(message: &Message) -> Option<&str> {
    let about = message
        .sent
        .as_ref()
        .and_then(|sent| sent.session.as_deref());
    about.or(message.session())
}

impl Observed {
    pub fn output(&self, rule: Rule, log: &Log) -> TrialOutput {
        let unreached = || Outcome::NotTestable("the run ended before this test".into());
        let record = match self.verdicts.get(rule) {
            Some(record) if record.broken > 0 => record,
            Some(record) if record.held > 0 => return Outcome::Pass.into(),
            record => {
                return record
                    .and_then(|record| record.excuse.clone())
                    .unwrap_or_else(unreached)
                    .into();
            }
        };
        let failures = distinct(record).map(|finding| self.failure(rule, finding, log));
        let failures = Vec::from_iter(failures);
        // What is only advised binds nobody, so it is reported and counts for nothing.
        if let (Level::May, Some(first)) = (rule.requirement().level, failures.first()) {
            let remark = format!(
                "advice not followed: at {}, expected {}, got {}",
                first.at, first.expected, first.got
            );
            return Outcome::NotApplicable(remark).into();
        }
        TrialOutput {
            exchanges: failures
                .iter()
                .filter_map(|failure| failure.exchange.clone())
                .collect(),
            notes: Vec::from_iter(
                (record.broken > 1).then(|| format!("seen {} times", record.broken)),
            ),
            outcome: Outcome::Fail(failures),
        }
    }

    /// For each failure of a rule, as `output` lists them.
    pub fn marks(&self, rule: Rule, log: &Log) -> Vec<Option<Mark>> {
        let mark = |finding: &Finding| {
            let message = finding
                .message
                .as_ref()
                .filter(|_| finding.exchange.is_none())?;
            let (message, path) = (self.transcript(rule, message, log).1, finding.path.clone());
            Some(Mark { message, path })
        };
        self.verdicts
            .get(rule)
            .into_iter()
            .flat_map(distinct)
            .map(mark)
            .collect()
    }

    fn failure(&self, rule: Rule, finding: &Finding, log: &Log) -> Failure {
        let at = match (&finding.message, finding.path.as_str()) {
            (Some(message), "") => message.label(),
            (Some(message), path) => format!("{path} of {}", message.label()),
            (None, path) => path.into(),
        };
        let transcript = || {
            Some(Arc::new(
                self.transcript(rule, finding.message.as_ref()?, log).0,
            ))
        };
        Failure {
            exchange: finding.exchange.clone().or_else(transcript),
            ..Failure::new(at, &finding.expected, &finding.got)
        }
    }

    /// The request that started a message's session, or opened its connection, and what followed;
    /// and the message's place in that.
    fn transcript(&self, rule: Rule, message: &Message, log: &Log) -> (Exchange, usize) {
        let session = session_of(message);
        let origin = self
            .origins
            .iter()
            .find(|origin| Some(origin.session.as_str()) == session);
        let related = log.select(|other| {
            let asked = origin
                .is_some_and(|origin| origin.post.is_none() && origin.request.index == other.index);
            // What the kit sent for a session belongs to it, on whichever subscription.
            let near = other.link == message.link || (other.sent.is_some() && session.is_some());
            // At level 3, the handshake, renegotiations and close say what was due.
            let sets_terms = rule.conformance_level() == 3
                && other.link == message.link
                && other.index < message.index
                && other
                    .str("type")
                    .is_some_and(|it| it.starts_with("subscription."));
            asked || sets_terms || (near && (session.is_none() || session_of(other) == session))
        });
        let middle = related.partition_point(|other| other.index < message.index);
        let shown = &related[middle.saturating_sub(CONTEXT)..related.len().min(middle + CONTEXT)];
        let firsts = [origin.map(|origin| &origin.request), shown.first()];
        let first = firsts.into_iter().flatten().min_by_key(|first| first.at);
        let began = first.map(|first| first.at).unwrap_or_default();
        let events = shown.iter().map(|other| Event {
            at: other.at.saturating_sub(began),
            data: self.masked(&other.text),
            outgoing: other.sent.is_some(),
        });
        let post = origin.and_then(|origin| origin.post.as_deref());
        let exchange = Exchange {
            label: session.map_or("connection".into(), |id| {
                format!("session {}", excerpt(id, 80))
            }),
            events: events.collect(),
            sent: first.map(|first| log.instant_of(first).into_std()),
            note: (shown.len() < related.len()).then(|| {
                format!(
                    "{} of its {} messages are shown",
                    shown.len(),
                    related.len()
                )
            }),
            duration: shown
                .last()
                .map(|last| last.at.saturating_sub(began))
                .unwrap_or_default(),
            ..post.cloned().unwrap_or_else(|| log.opening(message.link))
        };
        (exchange, middle.min(CONTEXT))
    }

    /// Secrets go before the text is cut, so that no part of one is left.
    fn masked(&self, text: &str) -> String {
        let whole = self.secrets.iter().fold(text.to_owned(), |text, secret| {
            text.replace(secret, "[redacted]")
        });
        excerpt(&whole, MESSAGE_BYTES)
    }
}

fn distinct(record: &RuleRecord<Finding>) -> impl Iterator<Item = &Finding> {
    let mut seen = HashSet::new();
    let distinct = record.examples.iter().filter(move |finding| {
        let label = finding.message.as_ref().map(|message| message.label());
        // Values that differ only in their numbers or IDs are the same fault.
        let got: String = finding
            .got
            .chars()
            .take_while(|letter| !letter.is_ascii_digit() && *letter != '_')
            .collect();
        seen.insert((label, &finding.path, got))
    });
    distinct.take(FAILURES)
}
