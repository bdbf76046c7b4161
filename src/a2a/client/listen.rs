//! A run with no driver: serves the reference agent, and judges whatever is sent to it until the
//! user stops it.

use std::{collections::BTreeSet, sync::Arc, time::Instant};

use chrono::Utc;
use futures_util::FutureExt;
use serde_json::Value;
use tokio::runtime::Runtime;

use super::{
    Settings,
    plan::{Plan, Work},
    watch::{self, Watched},
};
use crate::{
    a2a::{
        agent::{
            Running,
            staged::{Arrival, Staged, Staging},
        },
        judge::Violation,
        model::{
            Binding, COMMON,
            view::{list, text},
        },
    },
    engine::{
        Fatal, Outcome, Reason, RunResult, TrialOutput,
        runner::{self, Phase, Planned, RunOptions},
        stop::Stop,
    },
    net::Redactor,
};

#[derive(Default)]
struct Heard {
    watched: Watched,
    bindings: BTreeSet<Binding>,
    messages: usize,
}

impl Heard {
    fn add(&mut self, arrival: &Arrival, card: &Value) {
        let Some(binding) = watch::binding_of(&arrival.request) else {
            return;
        };
        // A variant may serve 0.3 too.
        if arrival.request.dialect != COMMON {
            return;
        }
        let mut interfaces = list(card, "supportedInterfaces").iter();
        let interface = interfaces.find(|it| text(it, "protocolBinding") == binding.card_name());
        let mut judged = watch::judge(arrival, binding, card, interface.unwrap_or(&Value::Null));
        // One for each request, since an application may send new secrets for hours.
        let (redactor, mut exchange) = (Redactor::default(), arrival.exchange());
        watch::learn_secrets(arrival, &redactor, &[]);
        redactor.exchange(&mut exchange);
        let exchange = Arc::new(exchange);
        for Violation { failure, .. } in &mut judged.findings.violations {
            failure.got = redactor.text(&failure.got);
            failure.exchange = Some(Arc::clone(&exchange));
        }
        self.watched.add(&judged, &exchange);
        self.bindings.insert(binding);
        let sends = arrival.calls.iter().filter(|(it, _)| it.sends_message());
        self.messages += sends.count();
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

    let (card, mut heard) = (agent.card().clone(), Heard::default());
    runtime.block_on(async {
        loop {
            tokio::select! {
                Some(arrival) = agent.arrivals.recv() => heard.add(&arrival, &card),
                () = stop.stopped() => break,
            }
        }
    });
    agent.arrivals.close();
    while let Ok(arrival) = agent.arrivals.try_recv() {
        heard.add(&arrival, &card);
    }
    let target = format!("the clients of {}", agent.running().url());
    drop(agent);

    let mut planned = Vec::new();
    let entries = plan.entries.into_iter();
    for entry in entries.filter(|it| options.selection.admits(&it.spec)) {
        let (Work::Watcher(watcher), Some(binding)) = (entry.work, entry.transport) else {
            continue;
        };
        let unseen = match heard.bindings.contains(&binding) {
            true => Outcome::NotTestable(format!("the client sent no {}", watcher.subject)),
            false => Outcome::NotApplicable(format!("no client used {}", binding.card_name())),
        };
        let output = heard.watched.output(binding, watcher);
        let output = output.unwrap_or_else(|| TrialOutput::from(unseen));
        planned.push(Planned {
            spec: entry.spec,
            phase: Phase::Closing,
            reported: true,
            run: std::future::ready(output.into()).boxed(),
        });
    }
    let reason = match heard.bindings.is_empty() {
        true => Reason::for_no_verdict("no-calls", "no client made a call of A2A 1.0"),
        false => Reason::for_caution(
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
        notes: heard.watched.notes.into_iter().collect(),
        scope,
        messages_sent: heard.messages,
        ..RunResult::default()
    };
    super::without_replays(&mut result);
    Ok(result)
}
