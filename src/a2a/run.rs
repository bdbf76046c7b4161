//! An A2A run, from settings to the one result.

use std::{
    sync::{Arc, atomic::Ordering},
    time::{Duration, Instant},
};

use chrono::Utc;
use futures_util::{FutureExt, future::join_all};
use tokio::runtime::Runtime;

use super::{
    Settings,
    campaign::Campaign,
    card, cleanup,
    given::Prompts,
    interface::{Interface, Trouble},
    ledger,
    model::{Binding, descriptor},
    plan::{self, Entry, Seat, Work},
    scenario::{self, Scenario},
    trial::Trial,
    watch::Watcher,
    webhook::Receiver,
};
use crate::engine::{
    Fatal, Halt, Outcome, RunResult, TrialOutput, TrialResult, TrialSpec,
    runner::{self, Phase, Planned, RunOptions},
    stop::Stop,
};
use crate::net::lock;

fn scenarios(settings: &Settings) -> Result<Vec<Arc<Scenario>>, Fatal> {
    let mut all = scenario::builtin()?;
    all.extend(scenario::load_dirs(&settings.scenarios)?);
    Ok(all.into_iter().map(Arc::new).collect())
}

fn standard_seats(settings: &Settings) -> impl Iterator<Item = Seat> {
    let chosen =
        |binding: &Binding| settings.transports.is_empty() || settings.transports.contains(binding);
    Binding::ALL.into_iter().filter(chosen).map(|binding| Seat {
        binding,
        label: binding.name().into(),
    })
}

/// The trials that an agent with all three bindings would get.
pub fn list(settings: &Settings) -> Result<Vec<TrialSpec>, Fatal> {
    let seats: Vec<_> = standard_seats(settings).collect();
    Ok(plan::entries(&scenarios(settings)?, &seats)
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
    let (started, clock) = (Utc::now(), Instant::now());
    let scenarios = scenarios(&settings)?;
    let campaign = runtime.block_on(async {
        tokio::select! {
            campaign = open_campaign(settings, stop) => campaign,
            () = stop.stopped() => Err(Fatal(stop.reason().unwrap_or_default())),
        }
    })?;

    let (planned, filtered_out) = planned(&campaign, &scenarios, options);
    if !planned.iter().any(|trial| trial.reported) {
        return Err(Fatal::new(
            "no trial matches the selection on this agent's interfaces; --list shows the names",
        ));
    }
    let mut trials = runner::run(runtime, planned, options, stop);
    add_blockers(&campaign, options, &mut trials);

    let mut notes = [campaign.target.left_out.as_slice(), &campaign.target.notes].concat();
    let mut watched: Vec<_> = campaign
        .interfaces
        .iter()
        .flat_map(|interface| lock(&interface.board).notes.clone())
        .collect();
    watched.sort();
    watched.dedup();
    notes.extend(watched);
    notes.extend(runtime.block_on(cleanup::sweep(&campaign)));
    let mut result = RunResult {
        ledger: plan::ledger_for(&scenarios),
        target: campaign.settings.sut_host.clone(),
        card: Some(campaign.target.card.clone()),
        started,
        duration: clock.elapsed(),
        strict: options.strict,
        trials,
        incomplete: stop.reason().or_else(|| {
            campaign
                .interfaces
                .iter()
                .find_map(|interface| never_heard(interface))
        }),
        notes,
        filtered_out,
        messages_sent: campaign.messages_sent.load(Ordering::Relaxed),
        attachments: vec![("a2a.protoset".into(), descriptor::PROTOSET.to_vec())],
        ..RunResult::default()
    };
    campaign.target.net.redactor().result(&mut result);
    Ok(result)
}

async fn open_campaign(settings: Settings, stop: &Stop) -> Result<Arc<Campaign>, Fatal> {
    let prompts = Prompts::parse(&settings.prompts)?;
    Receiver::origin(settings.webhook_host.as_deref()).map_err(Fatal)?;
    let target = card::discover(&settings).await?;
    let contacts = target
        .clients
        .iter()
        .map(|client| Interface::contact(client.clone(), &target));
    let interfaces: Vec<_> = join_all(contacts).await.into_iter().map(Arc::new).collect();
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
    Ok(Arc::new(Campaign::new(
        settings,
        target,
        interfaces,
        prompts,
        stop.clone(),
    )))
}

/// The trials to run, and how many the selection leaves out.
fn planned(
    campaign: &Arc<Campaign>,
    scenarios: &[Arc<Scenario>],
    options: &RunOptions,
) -> (Vec<Planned>, usize) {
    let served: Vec<_> = campaign
        .interfaces
        .iter()
        .map(|interface| interface.client.binding())
        .collect();
    let seats = campaign.interfaces.iter().map(|interface| Seat {
        binding: interface.client.binding(),
        label: interface.label().into(),
    });
    let lacking = standard_seats(&campaign.settings).filter(|seat| !served.contains(&seat.binding));
    let mut entries = plan::entries(scenarios, &seats.chain(lacking).collect::<Vec<_>>());
    // A binding that the agent lacks keeps only the trials that no other binding has, so that its
    // requirements read as not applicable. A trial asked for by its listed name must exist too.
    entries.retain(|entry| {
        let seated = entry.seat.is_none_or(|seat| seat < served.len());
        seated
            || options.selection.exact
            || !entry
                .work
                .bindings()
                .iter()
                .any(|binding| served.contains(binding))
    });
    let filtered_out = entries
        .iter()
        .filter(|entry| !options.selection.admits(&entry.spec))
        .count();
    let chosen = plan::select(entries, &options.selection).into_iter();
    let planned = chosen.map(|(entry, reported)| plan_one(Arc::clone(campaign), entry, reported));
    (planned.collect(), filtered_out)
}

fn plan_one(campaign: Arc<Campaign>, Entry { spec, work, seat }: Entry, reported: bool) -> Planned {
    let phase = if matches!(work, Work::Watcher(_)) {
        Phase::Closing
    } else {
        Phase::Main
    };
    let own_spec = spec.clone();
    let run = async move {
        let interface = seat.and_then(|seat| campaign.interfaces.get(seat).cloned());
        if seat.is_some() && interface.is_none() {
            return Outcome::NotApplicable(format!(
                "the card declares no {} interface for 1.0",
                own_spec.transport
            ))
            .into();
        }
        let trial = Trial::new(Arc::clone(&campaign), interface, own_spec);
        let mut output = match work {
            Work::Watcher(watcher) => {
                watched(&trial, watcher).unwrap_or_else(|halt| Outcome::from(Err(halt)).into())
            }
            Work::Scenario(scenario) => {
                // Boxed, so that a trial that has not started holds no room for its steps.
                let result = scenario::execute(&scenario, &trial).boxed().await;
                trial.conclude(result).boxed().await
            }
        };
        // The runner prints the outcome as soon as it has it.
        campaign.target.net.redactor().output(&mut output);
        output
    };
    Planned {
        spec,
        phase,
        reported,
        run: run.boxed(),
    }
}

fn watched(trial: &Trial, watcher: &Watcher) -> Result<TrialOutput, Halt> {
    if let Some(output) = lock(&trial.declared_interface()?.board).verdict(watcher.requirement) {
        return Ok(output);
    }
    if let Some(capability) = watcher
        .capability
        .filter(|capability| !trial.target().declares(capability))
    {
        return Err(Halt::NotApplicable(format!(
            "the card does not declare {capability}"
        )));
    }
    trial.interface()?;
    if watcher.optional {
        return Err(Halt::NotApplicable(format!(
            "the agent sent no {}",
            watcher.subject
        )));
    }
    Err(Halt::NotTestable(format!(
        "the run met no {}",
        watcher.subject
    )))
}

/// A failure that blocked a trial is always reported, even if its own trial passed or was not selected.
fn add_blockers(campaign: &Campaign, options: &RunOptions, trials: &mut Vec<TrialResult>) {
    let selection = &options.selection;
    for interface in &campaign.interfaces {
        for (id, failure) in lock(&interface.blockers).iter() {
            let Some(requirement) = ledger().get(id) else {
                continue;
            };
            let spec = TrialSpec::new(
                requirement.level,
                interface.label(),
                id,
                "set-up",
                "Works when other trials rely on it",
            );
            let shown = trials.iter().any(|trial| {
                trial.spec.requirement == *id
                    && trial.spec.transport == spec.transport
                    && matches!(trial.outcome, Outcome::Fail(_))
            });
            let unwanted = selection.skips(&spec)
                || !(selection.levels.is_empty() || selection.levels.contains(&spec.level));
            if !shown && !unwanted {
                trials.push(TrialResult {
                    known: None,
                    spec,
                    outcome: Outcome::Fail(vec![failure.clone()]),
                    exchanges: failure.exchange.iter().cloned().collect(),
                    notes: Vec::new(),
                    duration: Duration::ZERO,
                });
            }
        }
    }
}

/// An interface that gave no usable answer leaves the run without a verdict, though nothing failed.
fn never_heard(interface: &Interface) -> Option<String> {
    let label = interface.label();
    match (
        &interface.trouble,
        interface.send_lost.get(),
        interface.send_answered.get(),
    ) {
        (Some(Trouble::Unusable(cause)), ..) => {
            Some(format!("the {label} interface is unusable: {cause}"))
        }
        (_, Some(cause), None) => Some(format!("no message was answered on {label}: {cause}")),
        _ => None,
    }
}
