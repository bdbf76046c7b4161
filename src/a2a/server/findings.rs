//! The findings of a run: what the attempts that it kept saw on each interface. The watchers'
//! trials, and the trials named `set-up`, are read from them.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex},
};

use crate::{
    a2a::session::{Answer, Fact, Journal},
    engine::{
        Exchange, Failure, Outcome, TrialOutput, fingerprint,
        rules::{Example, RuleTally},
    },
    net::lock,
};

#[derive(Default)]
pub struct RunFindings(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    /// They stay, because a webhook call can come after its attempt has ended.
    journals: Vec<Journal>,
    interfaces: BTreeMap<String, InterfaceFindings>,
}

#[derive(Default)]
pub struct InterfaceFindings {
    rules: RuleTally<&'static str, Distinct>,
    pub notes: BTreeSet<String>,
    /// Failures that kept other trials from running, by requirement. Each must be reported.
    pub blockers: BTreeMap<&'static str, Failure>,
    pub send_answered: bool,
    pub send_accepted: bool,
    /// What the agent said to the first send that it refused.
    pub send_refused: Option<String>,
    pub streams_buffered: bool,
    pub task_completed: bool,
    /// How the first task ended that was asked to complete and did not.
    pub task_stopped: Option<String>,
    /// Why the first send without a usable answer had none.
    pub send_lost: Option<String>,
}

impl RunFindings {
    pub fn keep(&self, journal: &Journal) {
        let mut kept = lock(&self.0);
        add(&mut kept.interfaces, journal);
        kept.journals.push(journal.clone());
    }

    /// The same for an attempt whose webhooks are closed, so that nothing of it need stay.
    pub fn keep_closed(&self, journal: &Journal) {
        add(&mut lock(&self.0).interfaces, journal);
    }

    /// Reads what was found on the interface with this label.
    pub fn on<T>(&self, label: &str, read: impl FnOnce(&InterfaceFindings) -> T) -> T {
        let kept = &mut *lock(&self.0);
        for journal in &kept.journals {
            add(&mut kept.interfaces, journal);
        }
        read(kept.interfaces.entry(label.to_owned()).or_default())
    }
}

fn add(interfaces: &mut BTreeMap<String, InterfaceFindings>, journal: &Journal) {
    for observation in journal.take() {
        let found = interfaces.entry(observation.interface.clone());
        found.or_default().add(&observation.fact);
    }
}

impl InterfaceFindings {
    fn add(&mut self, fact: &Fact) {
        match fact {
            Fact::Watched(findings) => {
                self.notes.extend(findings.notes.iter().cloned());
                for requirement in &findings.checked {
                    let all = findings.violations.iter();
                    let own = all.filter(|violation| violation.requirement == *requirement);
                    let failures =
                        own.map(|it| Distinct(fingerprint::of(&it.failure), it.failure.clone()));
                    self.rules.judge(requirement, failures);
                }
            }
            Fact::Blocker(requirement, failure) => {
                let blocker = self.blockers.entry(requirement);
                blocker.or_insert_with(|| failure.clone());
            }
            Fact::SendAnswered(answer) => {
                self.send_answered = true;
                self.send_accepted |= *answer == Answer::Accepted;
                if let Answer::Refused(said) = answer {
                    self.send_refused.get_or_insert_with(|| said.clone());
                }
            }
            Fact::TaskCompleted => self.task_completed = true,
            Fact::TaskStopped(how) => drop(self.task_stopped.get_or_insert_with(|| how.clone())),
            Fact::StreamsBuffered => self.streams_buffered = true,
            Fact::Delayed | Fact::TaskChanged(_) => {}
            Fact::SendLost(cause) => drop(self.send_lost.get_or_insert_with(|| cause.clone())),
        }
    }

    /// A watcher's output. None if no exchange put the requirement to the test.
    pub fn watched(&self, requirement: &'static str) -> Option<TrialOutput> {
        let record = self.rules.get(requirement)?;
        let all = record.held + record.broken;
        // Reports show the first few, which should be about different fields.
        let mut fields = BTreeSet::new();
        let examples = record.examples.iter().map(|example| &example.1);
        let (firsts, others): (Vec<_>, Vec<_>) = examples.partition(|it| fields.insert(field(it)));
        let failures: Vec<Failure> = firsts.into_iter().chain(others).cloned().collect();
        let shown = failures.iter().filter_map(|each| each.exchange.clone());
        let mut exchanges: Vec<Arc<Exchange>> = shown.collect();
        exchanges.dedup_by(|one, other| Arc::ptr_eq(one, other));
        let (outcome, note) = match record.broken {
            0 => (Outcome::Pass, format!("held in {all} exchanges")),
            broken => (
                Outcome::Fail(failures),
                format!("broken in {broken} of {all} exchanges"),
            ),
        };
        Some(TrialOutput {
            outcome,
            exchanges,
            notes: vec![note],
        })
    }
}

/// A failure, after its fingerprint.
struct Distinct(String, Failure);

impl Example for Distinct {
    /// Enough for every way in which one bug shows, so that a known-failures file can record them
    /// all, in whatever order a run meets them.
    const KEPT: usize = 32;

    fn repeats(&self, kept: &Self) -> bool {
        self.0 == kept.0
    }
}

/// The field at fault, wherever in a message it is.
fn field(failure: &Failure) -> Option<&str> {
    failure.at.rsplit('.').next()?.split('[').next()
}
