//! Plays generated sequences until the time is up, and has each new finding shrunk meanwhile.
//! Called once by `explore`.

use std::{
    collections::BTreeSet,
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::{sync::Semaphore, time::sleep_until};

use super::{
    Plan,
    file::Finding,
    generate::{self, Agent},
    shrink, spec,
};
use crate::{
    a2a::{
        checks::sequence::{self, Played, Step, TIMEOUT},
        fixtures::cleanup,
        model::COMMON,
        server::Run,
        session::{Interface, Patience, Session},
    },
    engine::{
        Halt, Level, Outcome, TrialSpec,
        runner::{self, RunOptions},
        sort_by_key, verdict,
    },
};

/// A sequence has up to this many calls in flight, so `--jobs` allows so many times fewer of them.
const CALLS_PER_SEQUENCE: usize = 4;
/// How long one finding may be shrunk. It starts over once if only impatience made the finding show.
const SHRINKING: Duration = Duration::from_secs(60);
const REDRAW: Duration = Duration::from_millis(500);

pub struct Search<'a> {
    pub run: &'a Run,
    pub plan: &'a Plan,
    pub options: &'a RunOptions,
}

#[derive(Default)]
pub struct Found {
    pub findings: Vec<Finding>,
    /// Sequences that were played to their end, and that were not.
    pub played: usize,
    pub halted: usize,
    /// Those of them in which a call got no answer in time.
    pub timed_out: usize,
    pub first_halt: Option<String>,
    pub kit_error: Option<String>,
}

/// A generated sequence that has been played.
struct Tried<'a> {
    number: usize,
    interface: &'a Arc<Interface>,
    steps: Vec<Step>,
    broken: BTreeSet<&'static str>,
    halt: Option<Halt>,
    timed_out: bool,
}

impl<'a> Search<'a> {
    pub async fn run(&self) -> Found {
        let (plan, context) = (self.plan, &self.run.context);
        let began = Instant::now();
        let seconds = plan.duration.as_secs_f64().ceil() as usize;
        let bar = runner::progress_bar(plan.most_sequences.unwrap_or(seconds), self.options.format);
        let at_once = self.options.jobs.div_ceil(CALLS_PER_SEQUENCE).max(1);
        // Most tries of a shrinking step only wait.
        let tries = Semaphore::new(at_once * 2 - 1);
        let (mut playing, mut shrinking) = (FuturesUnordered::new(), FuturesUnordered::new());
        let (mut found, mut taken) = (Found::default(), BTreeSet::new());
        let (mut number, mut next_start, mut goes_on) = (0, began, true);
        loop {
            goes_on &= began.elapsed() < plan.duration
                && plan.most_sequences.is_none_or(|most| number < most)
                && context.stop.reason().is_none()
                && context.budget.left() > 0
                // An agent that makes no task halts every sequence before its first call.
                && (found.played > 0 || found.halted < at_once * CALLS_PER_SEQUENCE);
            if !goes_on && playing.is_empty() && shrinking.is_empty() {
                break;
            }
            let may_start = goes_on && playing.len() < at_once;
            tokio::select! {
                () = sleep_until(next_start.into()), if may_start => {
                    playing.push(self.try_one(number));
                    (number, next_start) = (number + 1, Instant::now() + plan.pause);
                }
                Some(tried) = playing.next() => {
                    found.count(tried.halt.clone());
                    let finding = |key, spec| Finding::new(plan.seed, tried.number, key, spec, tried.interface, &tried.steps);
                    found.timed_out += usize::from(tried.timed_out);
                    if tried.timed_out && taken.insert(TIMEOUT) {
                        shrinking.push(self.shrink(finding(TIMEOUT, None), tried.interface, &tries));
                    }
                    for &key in &tried.broken {
                        if !taken.contains(key) && let Some(spec) = self.new_failure(key) {
                            taken.insert(key);
                            goes_on &= !(self.options.fail_fast
                                && verdict::blocks(spec.level, self.options.strict));
                            shrinking.push(self.shrink(finding(key, Some(spec)), tried.interface, &tries));
                        }
                    }
                }
                Some(finding) = shrinking.next() => found.findings.push(finding),
                () = tokio::time::sleep(REDRAW) => {}
            }
            bar.set_position(match plan.most_sequences {
                Some(_) => (found.played + found.halted) as u64,
                None => began.elapsed().as_secs().min(seconds as u64),
            });
            let (played, open) = (found.played, shrinking.len());
            bar.set_message(format!(
                "{played} played, {} found, {open} shrinking",
                taken.len()
            ));
        }
        bar.finish_and_clear();
        sort_by_key(&mut found.findings, |finding| finding.key);
        found
    }

    async fn try_one(&self, number: usize) -> Tried<'a> {
        let all = self.run.context.interfaces.iter();
        let mut usable = Vec::from_iter(all.filter(|it| it.trouble.is_none()));
        // A run does not begin unless some interface works.
        let interface = usable.remove(number % usable.len());
        let others = Vec::from_iter(usable.iter().map(|it| it.label()));
        let takes_any_data =
            (self.run.context.interfaces.iter()).all(|it| it.client.dialect() == COMMON);
        let agent = Agent {
            others: &others,
            takes_any_data,
        };
        let steps = generate::steps(self.plan.seed, number, agent);
        let (session, played) = self.play(interface, &steps, Patience::Full).await;
        let mut broken = BTreeSet::from_iter(session.violations().iter().map(|it| it.requirement));
        for (on, findings) in played.findings {
            broken.extend(findings.violations.iter().map(|it| it.requirement));
            on.report(findings);
        }
        self.run.findings.keep_closed(session.journal());
        Tried {
            number,
            interface,
            steps,
            broken,
            halt: played.halt,
            timed_out: session.met_timeout(),
        }
    }

    /// Plays steps in a session of their own, and cleans up after them.
    async fn play(
        &self,
        interface: &Arc<Interface>,
        steps: &[Step],
        patience: Patience,
    ) -> (Session, Played) {
        let context = &self.run.context;
        let spec = TrialSpec::new(Level::Must, interface.label(), "EXPLORE", "sequence", "");
        let mut session = Session::new(Arc::clone(context), Some(Arc::clone(interface)), spec);
        session.patience = patience;
        let playing = async {
            let played = sequence::play(&session, steps).await;
            cleanup::release(&session).await;
            played.tasks.iter().for_each(|id| context.forget(id));
            played
        };
        let played = tokio::select! {
            biased;
            () = context.stop.stopped() => Played::halted(Halt::NotTestable("the run was stopped".into())),
            played = playing => played,
        };
        (session, played)
    }

    /// A trial that this requirement fails, unless the user has left it out or knows of it.
    fn new_failure(&self, key: &'static str) -> Option<TrialSpec> {
        self.run.context.interfaces.iter().find_map(|interface| {
            let spec = spec(interface, key).filter(|it| self.options.selection.admits(it))?;
            let output = (self.run.findings).on(interface.label(), |it| it.watched.output(key))?;
            let Outcome::Fail(failures) = output.outcome else {
                return None;
            };
            let is_known = self.options.known.reason_for(&spec, &failures).is_some();
            (!is_known).then_some(spec)
        })
    }

    /// These tries leave no findings behind, since their journals are dropped.
    async fn shrink(
        &self,
        mut finding: Finding,
        interface: &Arc<Interface>,
        tries: &Semaphore,
    ) -> Finding {
        let key = finding.key;
        let shows = async |steps: &[Step], patience| {
            let _place = tries.acquire().await.ok()?;
            let (session, played) = self.play(interface, steps, patience).await;
            let shows = played.breach(&session, key).is_some();
            (shows || played.halt.is_none()).then_some(shows)
        };
        let confirms = async |steps: &[Step]| shows(steps, Patience::Full).await;
        let hurried = match key {
            TIMEOUT => Patience::ShortTimeout,
            _ => Patience::ShortGrace,
        };
        let whole = finding.steps.clone();
        for patience in [hurried, Patience::Full] {
            let deadline = Instant::now() + SHRINKING;
            let shows = async |steps: &[Step]| shows(steps, patience).await;
            finding.steps = shrink::shrink(whole.clone(), &shows, deadline).await;
            finding.rate = shrink::rate(&finding.steps, &confirms).await;
            if finding.rate.shown > 0 || finding.steps == whole {
                break;
            }
        }
        finding
    }
}

impl Found {
    fn count(&mut self, halt: Option<Halt>) {
        let Some(halt) = halt else {
            self.played += 1;
            return;
        };
        self.halted += 1;
        let cause = match halt {
            Halt::Fail(failure) => failure.to_string(),
            Halt::KitError(why) => self.kit_error.insert(why).clone(),
            Halt::NotApplicable(why) | Halt::NotTestable(why) | Halt::Inconclusive(why) => why,
        };
        self.first_halt.get_or_insert(cause);
    }
}
