//! Sends one attempt's calls to one interface, and records each exchange. Used by scenarios,
//! checks and fixtures.
//!
//! A session changes none of the run's findings. It ends with the trial's output and a
//! [`Journal`], and the run decides whether to keep them.

pub mod budget;
mod calls;
pub mod capacity;
mod context;
mod diagnosis;
mod expect;
mod history;
mod inbox;
mod input;
mod intent;
mod interface;
mod journal;
mod listing_lag;
mod memo;
mod plain_message;
mod samples;
mod setback;
pub mod shared;
mod stream;
mod versions;

use std::{
    mem,
    sync::{Arc, Mutex, atomic::AtomicBool},
    time::Duration,
};

pub use context::RunContext;
pub use diagnosis::require_words_taken;
pub use expect::{Refusal, Wanted};
pub use inbox::Inbox;
pub use input::file_named_by;
pub use intent::{Intent, Prompts};
pub use interface::{Interface, Trouble, one_task_page, unknown_task};
pub use journal::{Fact, Journal, SendResult};
use memo::Memo;
pub use plain_message::plain_message;
use serde_json::Value;
pub use setback::{Again, Setback};
pub use stream::Stream;
pub use versions::WrongVersion;

use super::{
    binding::{Client, Ending, Record},
    card::Target,
    judge::{Findings, Violation, blame, inconclusive},
    model::{Binding, COMMON},
};
use crate::engine::{Exchange, Halt, Outcome, TrialOutput, TrialSpec, history::History, lock};

#[derive(Default)]
struct Evidence {
    exchanges: Vec<Arc<Exchange>>,
    /// What the watchers found in the answers.
    violations: Vec<Violation>,
    /// The errors that a check has judged.
    refusals: Vec<Refusal>,
    notes: Vec<String>,
    /// Tasks that were still running when the session got them.
    running: Vec<String>,
    compares_interfaces: bool,
    /// It met a stream that gave no event, or all of them at its end.
    met_silent_stream: bool,
    /// A call got no answer in time, though the agent answered others.
    met_timeout: bool,
    setback: Option<Setback>,
}

/// A session that is less than fully patient waits so many times shorter.
const HURRY: u32 = 5;

/// How long a session waits. Shrinking makes many tries that wait in vain, and reports none of them.
#[derive(Clone, Copy, PartialEq)]
pub enum Patience {
    Full,
    /// It gives up early on what is due, such as a stream's end.
    ShortGrace,
    /// On that, and on any answer.
    ShortTimeout,
}

/// Clones add to the same evidence.
#[derive(Clone)]
pub struct Session {
    context: Arc<RunContext>,
    /// None for a trial of the card.
    interface: Option<Arc<Interface>>,
    spec: Arc<TrialSpec>,
    evidence: Arc<Mutex<Evidence>>,
    journal: Journal,
    /// 0 for a trial's first attempt.
    round: u8,
    /// False while other trials have more use for the messages of a budget.
    may_send: bool,
    pub patience: Patience,
    /// Which kind of input the run used when the attempt began.
    input: usize,
    places: Arc<capacity::OwnPlaces>,
    history: History,
    /// Its calls overlap or name times, so that no script can show its failures again.
    is_timed: Arc<AtomicBool>,
    /// The latest long answers, of which the evidence has only the beginning.
    uncut: Arc<Mutex<Vec<Arc<Exchange>>>>,
}

impl Session {
    pub fn new(
        context: Arc<RunContext>,
        interface: Option<Arc<Interface>>,
        spec: TrialSpec,
    ) -> Self {
        Self {
            may_send: true,
            patience: Patience::Full,
            input: context.prompts.chosen(),
            places: Arc::default(),
            context,
            interface,
            spec: Arc::new(spec),
            evidence: Arc::default(),
            journal: Journal::default(),
            round: 0,
            history: History::default(),
            is_timed: Arc::default(),
            uncut: Arc::default(),
        }
    }

    /// A session for another attempt at the trial, in this round of attempts.
    pub fn attempt_in(&self, round: u8, may_send: bool) -> Self {
        let spec = TrialSpec::clone(&self.spec);
        Self {
            round,
            may_send,
            ..Self::new(Arc::clone(&self.context), self.interface.clone(), spec)
        }
    }

    pub fn met_silent_stream(&self) -> bool {
        lock(&self.evidence).met_silent_stream
    }

    pub fn met_timeout(&self) -> bool {
        lock(&self.evidence).met_timeout
    }

    /// The agent is less busy than during first attempts.
    pub fn is_retry(&self) -> bool {
        self.round > 0
    }

    /// Every interface under test in this version. What rests on them all depends on `--transport`.
    pub fn interfaces(&self) -> Vec<&Arc<Interface>> {
        lock(&self.evidence).compares_interfaces = true;
        let all = self.context.interfaces.iter();
        all.filter(|it| it.client.dialect() == self.dialect())
            .collect()
    }

    pub fn context(&self) -> &RunContext {
        &self.context
    }

    pub fn journal(&self) -> &Journal {
        &self.journal
    }

    pub fn spec(&self) -> &TrialSpec {
        &self.spec
    }

    pub fn target(&self) -> &Target {
        self.context.target.speaking(self.dialect())
    }

    /// In the common form.
    pub fn card(&self) -> &Value {
        let Target { common_card, .. } = self.target();
        common_card
    }

    pub fn timeout(&self) -> Duration {
        match self.patience {
            Patience::ShortTimeout => self.context.timeout() / HURRY,
            _ => self.context.timeout(),
        }
    }

    /// How long to wait for something that is already due.
    pub fn grace(&self) -> Duration {
        match self.patience {
            Patience::Full => self.context.grace(),
            _ => self.context.grace() / HURRY,
        }
    }

    /// How much longer to wait for something overdue. Halts if the agent is gone.
    pub async fn overdue_wait(&self) -> Result<Duration, Halt> {
        diagnosis::overdue_wait(self).await
    }

    /// The interface, whatever its state.
    pub fn declared_interface(&self) -> Result<&Arc<Interface>, Halt> {
        let none =
            || Halt::KitError("a scenario of the card (x-card) cannot call an operation".into());
        self.interface.as_ref().ok_or_else(none)
    }

    /// The interface, if it can be tested.
    pub fn interface(&self) -> Result<&Arc<Interface>, Halt> {
        let interface = self.declared_interface()?;
        match &interface.trouble {
            None => Ok(interface),
            Some(Trouble::Misdeclared(failure)) => Err(self.blocked("CARD-PROTO-002", failure)),
            Some(Trouble::Unusable(cause)) => Err(Halt::NotTestable(format!(
                "the interface is unusable: {cause}"
            ))),
            Some(Trouble::Locked(_)) => Err(inconclusive::lacks_credentials(self.target())),
        }
    }

    pub fn client(&self) -> Result<&Client, Halt> {
        Ok(&self.interface()?.client)
    }

    /// This session on each working interface of the same version and tenant, but another binding.
    pub fn on_other_bindings(&self) -> Result<Vec<Self>, Halt> {
        let own = self.interface()?;
        let others = self.interfaces().into_iter().filter(|other| {
            other.client.binding() != own.client.binding()
                && other.client.tenant() == own.client.tenant()
                && other.trouble.is_none()
        });
        Ok(others.map(|other| self.moved_to(other)).collect())
    }

    /// This session on every other working interface of the same tenant, in any version.
    pub fn on_other_interfaces(&self) -> Result<Vec<Self>, Halt> {
        let own = self.interface()?;
        lock(&self.evidence).compares_interfaces = true;
        let others = self.context.interfaces.iter().filter(|other| {
            !Arc::ptr_eq(other, own)
                && other.client.tenant() == own.client.tenant()
                && other.trouble.is_none()
        });
        Ok(others.map(|other| self.moved_to(other)).collect())
    }

    /// What the watchers have found in the session's calls.
    pub fn violations(&self) -> Vec<Violation> {
        lock(&self.evidence).violations.clone()
    }

    /// Adds to the journal what was found across several calls, each failure with its own exchange.
    pub fn report(&self, mut findings: Findings) {
        for violation in &mut findings.violations {
            violation.failure.seen_in = Some(self.spec.name.clone());
            self.attach_evidence(&mut violation.failure);
        }
        self.observe(Fact::Watched(findings));
    }

    /// The fetch of the card, as if it were an operation.
    pub fn card_record(&self) -> Arc<Record> {
        let exchange = Arc::clone(&self.target().card_exchange);
        self.keep(&exchange);
        Arc::new(Record {
            dialect: COMMON,
            binding: Binding::HttpJson,
            operation: None,
            params: Value::Null,
            request_id: None,
            payloads: vec![self.card().clone()],
            untranslated: Vec::new(),
            envelopes: Vec::new(),
            error: None,
            flaws: Vec::new(),
            foreign_event: None,
            streamed: false,
            ending: Ending::Closed,
            exchange,
            uncut: None,
        })
    }

    /// Adds an exchange to the evidence.
    pub fn keep(&self, exchange: &Arc<Exchange>) {
        let exchanges = &mut lock(&self.evidence).exchanges;
        if !exchanges.iter().any(|kept| Arc::ptr_eq(kept, exchange)) {
            exchanges.push(Arc::clone(exchange));
        }
    }

    pub fn note(&self, note: impl Into<String>) {
        lock(&self.evidence).notes.push(note.into());
    }

    /// Notes a task that may finish by itself, and that should not outlive the trial.
    pub fn holds_running(&self, task_id: &str) {
        lock(&self.evidence).running.push(task_id.to_owned());
    }

    pub fn take_running(&self) -> Vec<String> {
        mem::take(&mut lock(&self.evidence).running)
    }

    pub fn observe(&self, fact: Fact) {
        if let Some(interface) = &self.interface {
            self.journal.add(interface.label(), fact);
        }
    }

    fn record_findings(&self, mut findings: Findings, exchange: &Arc<Exchange>) {
        findings.keep_to(self.dialect());
        findings.attach(exchange, &self.spec.name);
        for violation in &mut findings.violations {
            violation.failure.history = Some(self.history.clone());
            // Blame compares exchanges by address, so its copy keeps the one of the record.
            lock(&self.evidence).violations.push(violation.clone());
            self.attach_evidence(&mut violation.failure);
        }
        self.observe(Fact::Watched(findings));
    }

    /// Turns the way that the scenario ended into the trial's output.
    pub fn finish(self, result: Result<(), Halt>) -> Ended {
        let setback = self.setback();
        let result = match (result, &setback) {
            (Err(Halt::Fail(failure)), _) => Err(Halt::Fail(failure)),
            (_, Some(setback)) => Err(setback.halt()),
            (result, None) => result,
        };
        let timed = matches!(result, Err(Halt::Inconclusive(_))) || self.journal.shows_delay();
        let result = match result {
            Err(Halt::Fail(failure)) => {
                Err(self.explained(&failure).unwrap_or(Halt::Fail(failure)))
            }
            other => other,
        };
        let evidence = mem::take(&mut *lock(&self.evidence));
        let mut outcome = self.reworded(blame::outcome(self.key(), result, &evidence.violations));
        if let Outcome::Fail(failures) = &mut outcome {
            failures.iter_mut().for_each(|it| self.attach_evidence(it));
        }
        Ended {
            again: (timed && matches!(outcome, Outcome::NotTestable(_)))
                .then(|| setback.map_or(Again::Later, |setback| setback.again)),
            compares_interfaces: evidence.compares_interfaces,
            output: TrialOutput {
                outcome,
                exchanges: evidence.exchanges,
                notes: evidence.notes,
            },
        }
    }
}

/// What came of an attempt.
pub struct Ended {
    pub output: TrialOutput,
    /// When to make another, if only timing or a setback kept it from a verdict.
    pub again: Option<Again>,
    pub compares_interfaces: bool,
}
