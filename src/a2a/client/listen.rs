//! A run with no driver: serves the reference agent, and judges whatever is sent to it until the
//! user stops it. The CLI calls it for `--listen`.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Instant,
};

use chrono::Utc;
use futures_util::FutureExt;
use serde_json::Value;
use tokio::runtime::Runtime;

use super::{
    Settings, notes_of,
    plan::{Plan, Work},
    secrets::learn_secrets,
    watch::{self, Judged},
};
use crate::{
    a2a::{
        agent::{
            Running,
            staged::{Arrival, Request, Staged, Staging},
        },
        judge::{Findings, Violation, Watched},
        model::{
            Binding, COMMON, V0_3, version_number,
            view::{clip, list, text},
        },
    },
    engine::{
        Failure, Fatal, Level, Outcome, Reason, RunResult, TrialOutput,
        runner::{self, Phase, Planned, RunOptions},
        stop::Stop,
    },
    net::Redactor,
};

#[derive(Default)]
struct Traffic {
    watched: BTreeMap<Binding, Watched>,
    /// Those that were used in 1.0.
    bindings: BTreeSet<Binding>,
    /// A call of 1.0 was read, or an attempt at one broke a MUST.
    has_verdict: bool,
    messages: usize,
}

impl Traffic {
    fn add(&mut self, arrival: &Arrival, card: &Value) {
        let Some(binding) = watch::binding_of(&arrival.request) else {
            return;
        };
        // A variant may serve 0.3 too.
        if arrival.request.dialect != COMMON {
            return;
        }
        let named = watch::version_of(&arrival.request).map(|(version, _)| version);
        if named.is_none() && is_of_0_3(&arrival.request, binding) {
            let note = "Calls of A2A 0.3 came, and were not judged";
            self.watched
                .entry(binding)
                .or_default()
                .notes
                .insert(note.into());
            return;
        }
        let number = named.as_deref().and_then(version_number);
        let is_ours = number.is_none() || number == version_number(COMMON.version);
        let mut interfaces = list(card, "supportedInterfaces").iter();
        let interface = interfaces.find(|it| text(it, "protocolBinding") == binding.card_name());
        let mut judged = match is_ours {
            true => watch::judge(arrival, binding, card, interface.unwrap_or(&Value::Null)),
            // The rules of 1.0 do not bind a call of another version.
            false => Judged {
                findings: Findings::default(),
                calls: Vec::new(),
            },
        };
        if let Some(named) = named.filter(|_| number.is_some()) {
            judged.findings.check("CL-VER-005", is_ours, || {
                let expected = format!("{}, as the card gives the interface", COMMON.version);
                Failure::new(
                    "header A2A-Version",
                    expected,
                    format!("{:?}", clip(&named)),
                )
            });
        }
        // One for each request, since an application may send new secrets for hours.
        let (redactor, mut exchange) = (Redactor::default(), arrival.exchange());
        learn_secrets(arrival, &redactor, &|_| false);
        redactor.exchange(&mut exchange);
        let exchange = Arc::new(exchange);
        for Violation { failure, .. } in &mut judged.findings.violations {
            failure.got = redactor.text(&failure.got);
            failure.exchange = Some(Arc::clone(&exchange));
        }
        self.watched
            .entry(binding)
            .or_default()
            .add(&judged.findings, Some(&exchange));
        if !is_ours {
            return;
        }
        self.bindings.insert(binding);
        let is_must = |id: &str| {
            super::ledger()
                .get(id)
                .is_some_and(|it| it.level == Level::Must)
        };
        let mut violations = judged.findings.violations.iter();
        self.has_verdict |=
            !judged.calls.is_empty() || violations.any(|it| is_must(it.requirement));
        let sends = arrival.calls.iter().filter(|(it, _)| it.sends_message());
        self.messages += sends.count();
    }
}

/// Whether it has a method or a route of 0.3, in which a client names no version (§3.6.2).
fn is_of_0_3(request: &Request, binding: Binding) -> bool {
    match binding {
        Binding::JsonRpc => V0_3
            .operation(binding, text(&request.json(), "method"))
            .is_some(),
        Binding::Grpc => request.path.starts_with(&format!("/{}/", V0_3.service)),
        Binding::HttpJson => ["/v1/message:", "/v1/tasks"]
            .iter()
            .any(|it| request.path.contains(it)),
    }
}

/// `greet` is called once the agent listens.
pub fn listen(
    runtime: &Runtime,
    settings: &Settings,
    port: u16,
    options: &RunOptions,
    stop: &Stop,
    greet: &dyn Fn(&Running),
) -> Result<RunResult, Fatal> {
    let (started, clock) = (Utc::now(), Instant::now());
    let plan = Plan::listening(settings);
    let scope = super::scope(settings, &plan, options)?;
    // gRPC libraries take `host:port`.
    let mut variants = settings.variants.clone();
    variants.push("grpc-bare-address".into());
    let mut agent = runtime.block_on(Staged::start(Staging {
        port,
        variants,
        ..Staging::default()
    }))?;
    greet(agent.running());

    let (card, mut traffic) = (agent.card().clone(), Traffic::default());
    runtime.block_on(async {
        loop {
            tokio::select! {
                Some(arrival) = agent.arrivals.recv() => traffic.add(&arrival, &card),
                () = stop.stopped() => break,
            }
        }
    });
    agent.arrivals.close();
    while let Ok(arrival) = agent.arrivals.try_recv() {
        traffic.add(&arrival, &card);
    }
    let target = format!("the clients of {}", agent.running().url());
    drop(agent);

    let mut planned = Vec::new();
    let entries = plan.entries.into_iter();
    for entry in entries.filter(|it| options.selection.admits(&it.spec)) {
        let (Work::Watcher(watcher), Some(binding)) = (entry.work, entry.transport) else {
            continue;
        };
        let unseen = match traffic.bindings.contains(&binding) {
            true => Outcome::NotTestable(format!("the client sent no {}", watcher.subject)),
            false => {
                Outcome::NotApplicable(format!("no client used {} in 1.0", binding.card_name()))
            }
        };
        let output = traffic
            .watched
            .get(&binding)
            .and_then(|it| it.output(watcher.requirement));
        let output = output.unwrap_or_else(|| TrialOutput::from(unseen));
        planned.push(Planned {
            spec: entry.spec,
            phase: Phase::Closing,
            reported: true,
            run: std::future::ready(output.into()).boxed(),
        });
    }
    let reason = match traffic.has_verdict {
        false => Reason::for_no_verdict(
            "no-calls",
            "no client made a call of A2A 1.0 that the agent could read",
        ),
        true => Reason::for_caution(
            "requests-only",
            "only requests were judged; a driver also shows how the client reads answers",
        ),
    };
    let mut result = RunResult {
        ledger: plan.ledger,
        target,
        started,
        strict: options.strict,
        trials: runner::run(runtime, planned, options, &Stop::default()),
        duration: clock.elapsed(),
        reasons: vec![reason],
        notes: notes_of(&traffic.watched),
        scope,
        messages_sent: traffic.messages,
        ..RunResult::default()
    };
    super::without_replays(&mut result);
    Ok(result)
}
