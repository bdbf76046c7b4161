//! Tests producers, subscribers and recordings of AAEP, the Agent Accessibility Event Protocol.
//! Called by `cli::aaep`.
//!
//! A run makes traffic first and records all of it. The rules are then judged on the recording,
//! and each becomes one trial.

mod compose;
mod evidence;
mod judge;
mod jws;
pub mod message;
pub mod producer;
pub mod reference;
mod reply;
pub mod report;
pub mod rule;
mod schema;
pub mod statements;
pub mod subscriber;
mod terms;
pub mod validate;
mod verdicts;
pub mod wire;

use std::{sync::Arc, time::Instant};

use chrono::Utc;
use futures_util::FutureExt;
use tokio::runtime::Runtime;

use self::{
    evidence::Observed,
    report::Subject,
    rule::{Role, Rule},
    wire::Log,
};
pub use self::{judge::secrets::secrets_in, rule::ledger};
use crate::{
    engine::{
        Fatal, RunResult,
        runner::{self, Phase, Planned, RunOptions},
        stop::Stop,
    },
    net::{self, Net, NetError},
};

pub enum Target {
    Producer(producer::Settings),
    Subscriber(subscriber::Settings),
}

impl Target {
    /// Its role, level and address, and the selected tests.
    fn parts(&self) -> (Role, u8, &str, &[Rule]) {
        match self {
            Self::Producer(it) => (Role::Producer, it.level, &it.endpoint, &it.rules),
            Self::Subscriber(it) => (Role::Subscriber, it.level, &it.address, &it.rules),
        }
    }

    fn network(&self, settings: &net::Settings) -> Result<Net, Fatal> {
        let home = match self {
            Self::Producer(it) => &it.endpoint,
            Self::Subscriber(it)
                if !it.listen && it.address.contains("://") && !it.address.starts_with("tcp:") =>
            {
                &it.address
            }
            // No request is made, but the timeout and the redactor are still needed.
            Self::Subscriber(_) => "localhost",
        };
        // The log shows messages in both directions, on sockets too.
        let quiet = net::Settings {
            verbose_log: false,
            ..settings.clone()
        };
        Net::new(&quiet, &producer::parse_endpoint(home)?.0)
    }

    async fn observe(&self, net: &Net, log: &Arc<Log>) -> Result<Observed, Fatal> {
        net.adopt(net::Schemes::default()).await?;
        match self {
            Self::Producer(settings) => producer::test(settings, net, log).await,
            Self::Subscriber(settings) => subscriber::test(settings, net, log).await,
        }
    }
}

pub fn run(
    runtime: &Runtime,
    target: &Target,
    network: &net::Settings,
    options: &RunOptions,
    stop: &Stop,
) -> Result<(RunResult, Subject), Fatal> {
    let (started, clock) = (Utc::now(), Instant::now());
    let (role, level, address, rules) = target.parts();
    let net = target.network(network)?;
    let redactor = net.redactor();
    let log = Log::new(stop.clone(), network.verbose_log.then(|| redactor.clone()));
    let observed = runtime.block_on(target.observe(&net, &log));
    let observed = observed.map_err(|fatal| Fatal(redactor.text(&fatal.0)))?;
    observed
        .secrets
        .iter()
        .for_each(|secret| redactor.add(secret));
    let planned = rules.iter().map(|rule| {
        let mut output = observed.output(*rule, &log);
        redactor.output(&mut output);
        Planned {
            spec: rule.spec(),
            phase: Phase::Closing,
            reported: true,
            run: std::future::ready(output.into()).boxed(),
        }
    });
    let mut run = RunResult {
        ledger: ledger().clone(),
        target: address.into(),
        started,
        strict: options.strict,
        trials: runner::run(runtime, planned.collect(), options, stop),
        duration: clock.elapsed(),
        incomplete: stop.reason(),
        messages_sent: log.select(|message| message.sent.is_some()).len(),
        notes: observed.notes.clone(),
        ..RunResult::default()
    };
    run.replay = network.replay();
    redactor.result(&mut run);
    (0..log.lost_links()).for_each(|_| net.losses().add(&NetError::broken("")));
    run.notes.extend(net.losses().note());
    let marks = rules
        .iter()
        .map(|rule| (rule.id(), observed.marks(*rule, &log)));
    let marks = marks.collect();
    let name = observed.name.map(|name| redactor.text(&name));
    Ok((
        run,
        Subject {
            role,
            level,
            transport: observed.transport,
            name,
            marks,
        },
    ))
}
