//! A run of the suite against an A2A server, from settings to the one result. The CLI calls it.

mod applicability;
mod dry_run;
mod findings;
mod messages;
mod plan;
mod spending;
mod surroundings;
#[cfg(test)]
mod tests;
mod trials;
mod versions;

use std::{
    collections::{BTreeMap, BTreeSet},
    panic::resume_unwind,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use chrono::{DateTime, Utc};
use tokio::runtime::Runtime;

pub use self::dry_run::{dry_run, messages_for_list};
use self::{
    findings::RunFindings,
    plan::PlannedInterface,
    spending::{Forecast, Tested},
};
use super::{
    Settings, card,
    fixtures::{Receiver, cleanup},
    judge::sdk_bugs,
    model::{Binding, DIALECTS, Dialect},
    scenario::{self, Scenario},
    session::{Interface, Prompts, RunContext, Trouble, capacity},
};
use crate::engine::{
    Fatal, Outcome, RunResult, Scope, TrialResult, TrialSpec, add_set_up,
    known_failures::KnownFailures,
    lock,
    runner::{self, RunOptions},
    stop::Stop,
};

/// `explore` makes one too, and gives it other traffic.
pub(super) struct Run {
    pub context: Arc<RunContext>,
    pub findings: RunFindings,
    /// The user's choices leave out scenarios whose traffic the watchers would have seen.
    has_less_traffic: bool,
    known: KnownFailures,
    /// As in [`Scope`].
    curtailed: Mutex<BTreeSet<String>>,
    /// The time spent on retries that gave no verdict either, by their cause.
    retried_in_vain: Mutex<BTreeMap<String, Duration>>,
    /// The trials whose latest attempts all lost the same call, each with the cause.
    always_lost: Mutex<BTreeMap<String, String>>,
    tested: Tested,
    started: (DateTime<Utc>, Instant),
}

fn scenarios(settings: &Settings) -> Result<Vec<Arc<Scenario>>, Fatal> {
    with_own(scenario::builtin()?, settings)
}

fn with_own(mut all: Vec<Scenario>, settings: &Settings) -> Result<Vec<Arc<Scenario>>, Fatal> {
    all.extend(scenario::load_dirs(&settings.scenarios)?);
    Ok(all.into_iter().map(Arc::new).collect())
}

fn standard_interfaces(settings: &Settings) -> impl Iterator<Item = PlannedInterface> {
    let chosen =
        |binding: &Binding| settings.transports.is_empty() || settings.transports.contains(binding);
    let dialects = DIALECTS.into_iter().filter(|it| settings.selects(it));
    dialects.flat_map(move |dialect| {
        let bindings = Binding::ALL.into_iter().filter(chosen);
        bindings.map(move |binding| PlannedInterface {
            dialect,
            binding,
            label: dialect.label(binding.name()),
        })
    })
}

/// The trials that an agent with all three bindings in every version would get.
pub fn list(settings: &Settings) -> Result<Vec<TrialSpec>, Fatal> {
    let interfaces: Vec<_> = standard_interfaces(settings).collect();
    Ok(plan::entries(&scenarios(settings)?, &interfaces)
        .into_iter()
        .map(|entry| entry.spec)
        .collect())
}

pub fn run(
    runtime: &Runtime,
    settings: Settings,
    options: &RunOptions,
    stop: &Stop,
) -> Result<RunResult, Fatal> {
    // A copy has no spare capacity, and a worker can reuse the memory that parsing leaves free.
    let builtin = runtime.spawn(async { scenario::builtin().map(|all| all.to_vec()) });
    let builtin = (runtime.block_on(builtin)).unwrap_or_else(|it| resume_unwind(it.into_panic()));
    let mut scenarios = with_own(builtin?, &settings)?;
    let mut run = Run::begin(runtime, settings, options, stop)?;
    let context = Arc::clone(&run.context);

    let selection = &options.selection;
    let (mut entries, left_out) = selected(&context, &scenarios, options);
    // The result needs only those that name no requirement. Each other is freed with its last trial.
    scenarios.retain(|it| it.requirement.is_none());
    if context.settings.max_messages.is_some() {
        let forecast = Forecast::of(
            entries.iter().map(|(entry, _)| entry),
            Some(&context.target.common_card),
        );
        context.budget.expect(forecast.total());
    }
    let mut options = options.clone();
    if context.budget.is_tight() {
        spending::order(&mut entries, &context.target.common_card);
        options.jobs = 1;
    }
    let options = &options;
    run.has_less_traffic = selection.has_names()
        || !selection.has_all_levels()
        || context.settings.read_only
        || context.budget.is_tight();
    let run = Arc::new(run);
    let late = entries.iter().filter(|(entry, _)| entry.work.is_late());
    let dialects = versions::among(entries.iter().map(|(entry, _)| entry));
    let unsteady = late.map(|(entry, _)| entry.spec.name.clone()).collect();
    let plan_one = |(entry, reported)| trials::planned(Arc::clone(&run), entry, reported);
    let planned: Vec<_> = entries.into_iter().map(plan_one).collect();
    if !planned.iter().any(|trial| trial.reported) {
        return Err(Fatal::new(
            "no trial matches the selection on this agent's interfaces; --list shows the names",
        ));
    }
    let watching = runtime.spawn(capacity::watch(context));
    let trials = runner::run(runtime, planned, options, stop);
    watching.abort();
    let mut result = conclude(runtime, &run, options, trials, &dialects, &scenarios);
    (result.unsteady, result.scope.left_out) = (unsteady, left_out);
    Ok(result)
}

impl Run {
    /// Reads the card, and contacts each interface.
    pub fn begin(
        runtime: &Runtime,
        settings: Settings,
        options: &RunOptions,
        stop: &Stop,
    ) -> Result<Self, Fatal> {
        let started = (Utc::now(), Instant::now());
        let context = runtime.block_on(async {
            tokio::select! {
                context = connect(settings, stop) => context,
                () = stop.stopped() => Err(Fatal(stop.reason().unwrap_or_default())),
            }
        })?;
        Ok(Self {
            context,
            findings: RunFindings::default(),
            has_less_traffic: false,
            known: options.known.clone(),
            curtailed: Mutex::default(),
            retried_in_vain: Mutex::default(),
            always_lost: Mutex::default(),
            tested: Tested::default(),
            started,
        })
    }
}

/// Cleans up, and gathers the trials and all that stands beside them into the result.
pub(super) fn conclude(
    runtime: &Runtime,
    run: &Run,
    options: &RunOptions,
    mut trials: Vec<TrialResult>,
    dialects: &[&'static Dialect],
    scenarios: &[Arc<Scenario>],
) -> RunResult {
    let (context, (started, clock)) = (&run.context, run.started);
    add_blockers(run, options, &mut trials);
    note_sdk_bugs(context, &mut trials);

    let mut notes = [context.target.left_out.as_slice(), &context.target.notes].concat();
    let mut watched: Vec<_> = context
        .interfaces
        .iter()
        .flat_map(|interface| {
            run.findings
                .on(interface.label(), |found| found.watched.notes.clone())
        })
        .collect();
    watched.sort();
    watched.dedup();
    notes.extend(watched);
    let mut reasons = runtime.block_on(messages::reasons(run));
    reasons.extend(surroundings::reasons(run, &trials, options.strict));
    notes.extend(surroundings::notes(run));
    let left_behind = runtime.block_on(cleanup::sweep(context));
    notes.extend(versions::unrun_scenarios(dialects, scenarios));
    let (ledger, versions) = versions::parts(dialects, scenarios, &trials);
    let mut result = RunResult {
        ledger,
        versions,
        target: context.settings.sut_host.clone(),
        card: Some(context.target.card.clone()),
        started,
        duration: clock.elapsed(),
        strict: options.strict,
        trials,
        incomplete: context.stop.reason().or_else(|| {
            context
                .interfaces
                .iter()
                .find_map(|interface| never_heard(run, interface))
        }),
        reasons,
        notes,
        left_behind,
        scope: Scope {
            transports: context
                .settings
                .transports
                .iter()
                .map(|it| it.name().into())
                .collect(),
            curtailed: lock(&run.curtailed).clone(),
            some_versions: context.target.is_narrowed,
            ..Scope::default()
        },
        messages_sent: context.budget.sent(),
        attachments: vec![("a2a.protoset".into(), protoset(dialects))],
        ..RunResult::default()
    };
    context.target.net.redactor().result(&mut result);
    result
}

/// For `grpcurl`. Without the types of `google.rpc`, it prints an error's details in Base64.
fn protoset(dialects: &[&Dialect]) -> Vec<u8> {
    let own = dialects.iter().flat_map(|dialect| dialect.protoset);
    tonic_types::pb::FILE_DESCRIPTOR_SET
        .iter()
        .chain(own)
        .copied()
        .collect()
}

async fn connect(settings: Settings, stop: &Stop) -> Result<Arc<RunContext>, Fatal> {
    let prompts = Prompts::parse(&settings.prompts)?;
    Receiver::origin(settings.webhook_host.as_deref()).map_err(Fatal)?;
    let mut target = card::discover(&settings).await?;
    let (interfaces, wrong_versions) = versions::contact(&settings, &mut target).await?;
    let troubles: Option<Vec<_>> = interfaces
        .iter()
        .map(|interface| Some((interface.label(), interface.trouble.as_ref()?)))
        .collect();
    if let Some(troubles) = troubles {
        let locked = troubles
            .iter()
            .any(|(_, trouble)| matches!(trouble, Trouble::Locked(_)));
        let causes: String = troubles
            .iter()
            .map(|(label, trouble)| format!("\n  {label}: {trouble}"))
            .collect();
        let message = if locked {
            format!(
                "the agent refuses every call for its credentials:{causes}\n{}",
                target.credentials_help()
            )
        } else {
            format!(
                "no interface of the agent is usable:{causes}\nIf the card's addresses are wrong from here, --interface-url TRANSPORT=URL replaces one."
            )
        };
        return Err(Fatal(target.net.redactor().text(&message)));
    }
    Ok(Arc::new(RunContext::new(
        settings,
        target,
        interfaces,
        wrong_versions,
        prompts,
        stop.clone(),
    )))
}

/// The trials to run, each with whether it is reported, and those that the selection leaves out.
fn selected(
    context: &RunContext,
    scenarios: &[Arc<Scenario>],
    options: &RunOptions,
) -> (Vec<(plan::Entry, bool)>, Vec<TrialSpec>) {
    let served: Vec<_> = context
        .interfaces
        .iter()
        .map(|interface| (interface.client.dialect(), interface.client.binding()))
        .collect();
    let interfaces = context.interfaces.iter().map(|interface| PlannedInterface {
        dialect: interface.client.dialect(),
        binding: interface.client.binding(),
        label: interface.label().into(),
    });
    let lacking = standard_interfaces(&context.settings)
        .filter(|each| !served.contains(&(each.dialect, each.binding)));
    let mut entries = plan::entries(scenarios, &interfaces.chain(lacking).collect::<Vec<_>>());
    // A binding that the agent lacks keeps only the trials that no other binding has, so that its
    // requirements read as not applicable. A trial asked for by its listed name must exist too.
    entries.retain(|entry| {
        // Of a version that it lacks, only those stay whose loss the user wants to hear of.
        if !applicability::is_tested(context, entry.dialect) {
            let is_named = options.selection.exact && options.selection.admits(&entry.spec);
            return is_named || options.known.records_as_tested(&entry.spec);
        }
        let present = entry.interface.is_none_or(|index| index < served.len());
        present
            || options.selection.exact
            || !entry
                .work
                .bindings()
                .iter()
                .any(|binding| served.contains(&(entry.dialect, *binding)))
    });
    let left_out = entries
        .iter()
        .filter(|entry| !options.selection.admits(&entry.spec))
        .map(|entry| entry.spec.clone())
        .collect();
    (plan::select(entries, &options.selection), left_out)
}

/// A failure that blocked a trial is always reported, even if its own trial passed or was not selected.
fn add_blockers(run: &Run, options: &RunOptions, trials: &mut Vec<TrialResult>) {
    for interface in &run.context.interfaces {
        let blockers = run
            .findings
            .on(interface.label(), |found| found.blockers.clone());
        for (id, failure) in blockers {
            if let Some(requirement) = interface.client.dialect().requirement(id) {
                add_set_up(
                    trials,
                    &options.selection,
                    requirement,
                    interface.label(),
                    vec![failure],
                );
            }
        }
    }
}

fn note_sdk_bugs(context: &RunContext, trials: &mut [TrialResult]) {
    for TrialResult { spec, outcome, .. } in trials {
        let Outcome::Fail(failures) = outcome else {
            continue;
        };
        let mut interfaces = context.interfaces.iter();
        let interface = interfaces.find(|interface| interface.label() == spec.transport);
        let binding = interface.map(|interface| interface.client.binding());
        for failure in failures {
            let known = sdk_bugs::note(&spec.requirement, binding, failure);
            failure.note = match (failure.note.take(), known) {
                (Some(own), Some(known)) => Some(format!("{}; {known}", own.trim_end_matches('.'))),
                (own, known) => own.or(known),
            };
        }
    }
}

/// An interface that gave no usable answer leaves the run without a verdict, though nothing failed.
fn never_heard(run: &Run, interface: &Interface) -> Option<String> {
    let label = interface.label();
    if let Some(Trouble::Unusable(cause)) = &interface.trouble {
        return Some(format!("the {label} interface is unusable: {cause}"));
    }
    run.findings.on(label, |found| {
        let cause = found.send_lost.as_ref().filter(|_| !found.send_answered)?;
        Some(format!("no message was answered on {label}: {cause}"))
    })
}
