//! The check `sequence`: it plays steps over a few tasks, some of them at the same time, and holds
//! all that it saw to invariants. Scenarios give it fixed steps, and `explore` generated ones.

mod ending;
mod history;
mod listing;
mod play;
mod refusals;
mod request;
mod step;
mod streams;
mod tasks;
mod trace;
mod webhooks;

use serde::Deserialize;

pub use self::step::{Action, How, Mistake, Step, validate};
use super::untestable;
use crate::{
    a2a::{
        fixtures::{self, Given},
        judge::{Findings, Violation},
        model::COMMON,
        session::Session,
    },
    engine::{Failure, Halt, Level},
};

const MOST_STEPS: usize = 64;
pub const MOST_TRIES: usize = 100;
/// What `breaks` names in place of a requirement, where a call gets no answer.
pub const TIMEOUT: &str = "TIMEOUT";

/// The requirements that the invariants judge.
pub const INVARIANTS: &[&str] = &[
    "BIND-EQUIV-002",
    "CORE-CANCEL-001",
    "CORE-CANCEL-002",
    "CORE-ERR-007",
    "CORE-ERR-008",
    "CORE-EXECUTION-MODE-001",
    "CORE-GET-001",
    "CORE-GET-003",
    "CORE-HIST-002",
    "CORE-HIST-006",
    "CORE-HIST-012",
    "CORE-LIST-001",
    "CORE-LIST-002",
    "CORE-LIST-003",
    "CORE-LIST-006",
    "CORE-LIST-007",
    "CORE-LIST-008",
    "CORE-LIST-009",
    "CORE-LIST-010",
    "CORE-LIST-016",
    "CORE-LIST-017",
    "CORE-LIST-019",
    "CORE-MULTI-002a",
    "CORE-MULTI-006",
    "CORE-SEND-002",
    "CORE-SEND-004",
    "CORE-STREAM-003",
    "CORE-STREAM-006",
    "CORE-STREAM-007",
    "CORE-STREAM-009",
    "CORE-STREAM-015",
    "DM-ART-003",
    "DM-TASK-003",
    "PUSH-CREATE-001",
    "PUSH-DEL-001",
    "PUSH-DEL-004",
    "PUSH-DELIVER-002",
    "PUSH-DELIVER-005",
    "PUSH-DELIVER-007",
    "PUSH-GET-001",
    "PUSH-LIST-001",
    "STREAM-ORDER-002",
    "STREAM-ORDER-003",
    "STREAM-SUB-001",
    "STREAM-SUB-002",
    "STREAM-SUB-003",
];

#[derive(Deserialize)]
#[serde(try_from = "Written")]
pub struct Sequence(Written);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    steps: Vec<Step>,
    /// The requirement whose breach fails the test, if that is not the test's own.
    breaks: Option<String>,
    /// How often to play the steps, for a race.
    tries: Option<usize>,
}

impl TryFrom<Written> for Sequence {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let is_known = |key: &&String| {
            let mut dialects = crate::a2a::model::DIALECTS.iter();
            *key == TIMEOUT || dialects.any(|dialect| dialect.requirement(key).is_some())
        };
        if !(1..=MOST_STEPS).contains(&written.steps.len()) {
            return Err(format!("a sequence has 1 to {MOST_STEPS} steps"));
        }
        if !(1..=MOST_TRIES).contains(&written.tries.unwrap_or(1)) {
            return Err(format!("`tries` is from 1 to {MOST_TRIES}"));
        }
        if let Some(key) = written.breaks.as_ref().filter(|key| !is_known(key)) {
            return Err(format!("`breaks` names {key:?}, which is no requirement"));
        }
        step::validate(&written.steps).map(|()| Self(written))
    }
}

pub fn messages(Sequence(args): Sequence) -> usize {
    let sends = args.steps.iter().filter(|step| step.sends_message());
    sends.count() * args.tries.unwrap_or(1)
}

/// What came of playing some steps.
pub struct Played {
    /// What the invariants found, each with a session on the interface that showed it.
    pub findings: Vec<(Session, Findings)>,
    /// The IDs of the tasks that the steps made.
    pub tasks: Vec<String>,
    /// Each step was played as it is written.
    is_whole: bool,
    /// Why the steps were not played to their end. The invariants have then judged nothing.
    pub halt: Option<Halt>,
}

impl Played {
    pub fn halted(halt: Halt) -> Self {
        Self {
            findings: Vec::new(),
            tasks: Vec::new(),
            is_whole: false,
            halt: Some(halt),
        }
    }

    /// Adds what the invariants found to the run's findings, since only these steps may show it.
    /// Two steps can race in the agent, so a breach below MUST is then left to its own test.
    fn report_breaches(&self, steps: &[Step]) {
        let may_race = steps.len() > 1;
        for (session, findings) in &self.findings {
            for Violation {
                requirement,
                failure,
                ..
            } in &findings.violations
            {
                let level = session
                    .dialect()
                    .requirement(requirement)
                    .map(|it| it.level);
                if (!may_race || level == Some(Level::Must)) && session.explained(failure).is_none()
                {
                    session.blocked(requirement, failure);
                }
            }
        }
    }

    /// How the invariants, or the watchers of `session`, saw this requirement broken.
    pub fn breach(&self, session: &Session, key: &str) -> Option<Failure> {
        if let (TIMEOUT, true, Some(Halt::Inconclusive(why))) =
            (key, session.met_timeout(), &self.halt)
        {
            return Some(Failure::new("connection", "an answer to every call", why));
        }
        let own = self
            .findings
            .iter()
            .flat_map(|(_, it)| it.violations.clone());
        let found = own
            .chain(session.violations())
            .find(|it| it.requirement == key)?;
        let seen_in = None;
        Some(Failure {
            seen_in,
            ..found.failure
        })
    }
}

pub async fn play(session: &Session, steps: &[Step]) -> Played {
    let sessions = match sessions_for(session, steps).await {
        Ok(sessions) => sessions,
        Err(halt) => return Played::halted(halt),
    };
    if (steps.iter()).any(|it| it.overlap_ms.is_some() || it.since_ms.is_some()) {
        session.note_timed_calls();
    }
    let (trace, result) = play::run(&sessions, steps).await;
    let mut report = trace::InvariantFindings::default();
    if result.is_ok() {
        tasks::judge(&trace, &mut report);
        history::judge(&trace, &mut report);
        refusals::judge(&trace, &mut report);
        streams::judge(&trace, &mut report);
        listing::judge(&trace, &mut report);
        webhooks::judge(&trace, &mut report);
    }
    let findings = report.0.into_iter().map(|(interface, mut findings)| {
        findings.keep_to(sessions[interface].dialect());
        (sessions[interface].clone(), findings)
    });
    Played {
        findings: findings.collect(),
        is_whole: !trace.has_gaps,
        tasks: trace.tasks.into_iter().map(|task| task.id).collect(),
        halt: result.err(),
    }
}

/// This session first, then one for each other interface if a step names any.
async fn sessions_for(session: &Session, steps: &[Step]) -> Result<Vec<Session>, Halt> {
    // This also settles which kind of input the agent takes.
    fixtures::require(session, Given::SharedTask).await?;
    let mut sessions = vec![session.clone()];
    if steps.iter().any(|step| step.on.is_some()) {
        sessions.extend(session.on_other_interfaces()?);
    }
    Ok(sessions)
}

pub async fn check(session: &Session, Sequence(args): Sequence) -> Result<(), Halt> {
    let own = Some(session.key()).filter(|key| COMMON.requirement(key).is_some());
    // A user's test is about all invariants unless it names a requirement of their ledger.
    let key = args.breaks.as_deref().or(own);
    let is_wanted = |requirement: &str| key.is_none_or(|key| key == requirement);
    let mut is_judged = false;
    for _ in 0..args.tries.unwrap_or(1) {
        let played = play(session, &args.steps).await;
        let mut found = played.findings.iter().flat_map(|(_, it)| &it.violations);
        let failure = match key {
            Some(key) => played.breach(session, key),
            None => found.next().map(|it| it.failure.clone()),
        };
        if let Some(failure) = failure {
            return Err(failure.into());
        }
        // A finding's file is about its own rule alone.
        if args.breaks.is_none() {
            played.report_breaches(&args.steps);
        }
        played.halt.map_or(Ok(()), Err)?;
        let mut checked = played.findings.iter().flat_map(|(_, it)| &it.checked);
        is_judged |= checked.any(|it| is_wanted(it)) || (args.breaks.is_some() && played.is_whole);
    }
    match is_judged {
        true => Ok(()),
        false if args.breaks.is_some() => untestable(
            "a step could not be played: its task was refused, or the run lacks its operation or interface",
        ),
        false if args.steps.iter().any(|step| step.overlap_ms.is_some()) => Err(
            Halt::Inconclusive("the calls that overlap came out so as to test nothing".into()),
        ),
        false => untestable(format!(
            "the agent refused a step, or its tasks did not show what the rule is about; --prompt can name words for {}",
            step::behaviours(&args.steps)
        )),
    }
}
