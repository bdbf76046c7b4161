//! Plays one scenario: stages its agents, asks the driver, and judges each step. It first makes the
//! plain calls that must work before a failure can be the scenario's own. Called by `client::run`.

use std::{
    collections::BTreeMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use serde_json::{Value, json};

use super::{
    contract::{Description, Op, Report, name_of},
    driver::{Asked, Driver},
    expect::{REPORTED, Received, Seen},
    scenario::{Scenario, Step, Transport, label},
    secrets::learn_secrets,
    site::Site,
    watch,
};
use crate::{
    a2a::{
        agent::staged::Arrival,
        judge::Watched,
        model::{Binding, COMMON, Dialect, Operation, view::text},
    },
    engine::{
        Event, Exchange, Failure, Halt, Outcome, Request, TrialOutput, Wire, lock,
        rules::blocked_by, stop::Stop,
    },
    net::Redactor,
};

/// The secrets in the scenario files, which protect nothing and explain failures.
const OWN_SECRETS: [&str; 3] = ["tck-token", "tck-key", "tck-webhook-secret"];
/// After so many trials in a row without an answer, the driver is beyond use.
const MOST_LOST_IN_A_ROW: usize = 4;

/// The requirement that a plain call's failure counts against.
pub fn plain_requirement(op: Op) -> &'static str {
    op.map_or("CL-CARD-001", |_| "CL-CALL-001")
}

/// Why a trial is not testable whose request a watcher has failed.
pub fn blocked_on(requirement: &str, transport: Transport) -> String {
    blocked_by(format!("{requirement} on {}", label(transport)))
}

pub struct Run {
    pub driver: tokio::sync::Mutex<Driver>,
    pub description: Description,
    pub timeout: Duration,
    pub stop: Stop,
    pub redactor: Redactor,
    pub messages: AtomicUsize,
    pub found: Mutex<Found>,
}

#[derive(Default)]
pub struct Found {
    pub watched: BTreeMap<Binding, Watched>,
    /// How the first call on each transport ended.
    pub controls: BTreeMap<Transport, Result<(), Halt>>,
    /// How the plain call of each operation ended.
    pub plain: BTreeMap<(Transport, Op), Result<(), Halt>>,
    /// Why the driver gave no usable answer, for each trial in which it did not.
    pub lost: Vec<String>,
    lost_in_a_row: usize,
}

/// One attempt at a scenario. `Halt::Inconclusive` means that the driver failed, not the client.
struct Attempt<'a> {
    run: &'a Run,
    transport: Transport,
    /// The trial's name.
    name: &'a str,
    exchanges: Vec<Arc<Exchange>>,
    /// A call took all of its time, which a busy machine can cause.
    was_slow: bool,
}

impl Run {
    pub async fn trial(
        &self,
        scenario: &'static Scenario,
        transport: Transport,
        name: &str,
    ) -> TrialOutput {
        let mut attempt = Attempt {
            run: self,
            transport,
            name,
            exchanges: Vec::new(),
            was_slow: false,
        };
        let result = attempt.when_ready(scenario).await;
        let mut found = lock(&self.found);
        match &result {
            Err(Halt::Inconclusive(why)) => {
                found.lost.push(why.clone());
                found.lost_in_a_row += 1;
                if found.lost_in_a_row == MOST_LOST_IN_A_ROW {
                    self.stop.stop(format!(
                        "{MOST_LOST_IN_A_ROW} trials in a row got no answer"
                    ));
                }
            }
            Ok(()) | Err(Halt::Fail(_)) => found.lost_in_a_row = 0,
            Err(_) => {}
        }
        let mut output = TrialOutput {
            exchanges: attempt.exchanges,
            ..Outcome::from(result).into()
        };
        self.redactor.output(&mut output);
        output
    }

    /// Why nothing can be tested on a transport, once its first call has been made.
    pub fn obstacle(&self, transport: Transport) -> Option<Halt> {
        if let Some(binding) = transport.filter(|it| !self.description.bindings.contains(it)) {
            let why = format!("the driver does not offer {}", binding.card_name());
            return Some(Halt::NotApplicable(why));
        }
        let control = lock(&self.found).controls.get(&transport).cloned()?;
        Some(match control.err()? {
            Halt::Fail(failure) => Halt::NotTestable(format!("a plain call fails: {failure}")),
            Halt::Inconclusive(why) => Halt::NotTestable(format!("a plain call fails: {why}")),
            other => other,
        })
    }
}

impl Attempt<'_> {
    async fn when_ready(&mut self, scenario: &'static Scenario) -> Result<(), Halt> {
        let (run, transport) = (self.run, self.transport);
        run.obstacle(transport).map_or(Ok(()), Err)?;
        let claims = |feature: &String| run.description.features.contains(&feature.as_str());
        if let Some(feature) = scenario.needs.iter().find(|it| !claims(it)) {
            return Err(Halt::NotApplicable(format!(
                "the driver does not claim {feature}"
            )));
        }
        if let Some(feature) = scenario.unless.as_ref().filter(|it| claims(it)) {
            return Err(Halt::NotApplicable(format!("the driver claims {feature}")));
        }
        let is_first = !lock(&run.found).controls.contains_key(&transport);
        if is_first {
            let control = self.control().await;
            lock(&run.found).controls.insert(transport, control);
            run.obstacle(transport).map_or(Ok(()), Err)?;
        }
        for step in scenario.steps.iter().filter(|_| !scenario.basic) {
            self.plain(step.op()).await?;
        }
        self.patiently(scenario, &scenario.steps).await
    }

    /// The first call on a transport. A wrong detail in its task or card is for a scenario to report.
    async fn control(&mut self) -> Result<(), Halt> {
        let (op, inside) = match self.transport {
            Some(_) => (Some(Operation::SendMessage), "result.task."),
            None => (None, "result."),
        };
        match self.alone(op).await {
            Err(Halt::Fail(it)) if it.at.starts_with(&format!("{REPORTED}{inside}")) => Ok(()),
            other => other,
        }
    }

    async fn plain(&mut self, op: Op) -> Result<(), Halt> {
        let key = (self.transport, op);
        let known = lock(&self.run.found).plain.get(&key).cloned();
        let result = match known {
            Some(result) => result,
            None => self.alone(op).await,
        };
        lock(&self.run.found).plain.insert(key, result.clone());
        result.map_err(|halt| match halt {
            Halt::Fail(_) => Halt::NotTestable(blocked_by(plain_requirement(op))),
            // The driver is not asked again, so this is no further trial without an answer.
            Halt::Inconclusive(why) => Halt::NotTestable(why),
            other => other,
        })
    }

    async fn alone(&mut self, op: Op) -> Result<(), Halt> {
        let steps = std::slice::from_ref(Step::plain(op));
        self.patiently(&Scenario::default(), steps).await
    }

    /// Plays the steps again if the driver failed, or if time may have been the cause.
    async fn patiently(&mut self, scenario: &Scenario, steps: &'static [Step]) -> Result<(), Halt> {
        match self.play(scenario, steps).await {
            Err(Halt::Inconclusive(_)) => self.play(scenario, steps).await,
            Err(_) if self.was_slow => self.play(scenario, steps).await,
            ended => ended,
        }
    }

    async fn play(&mut self, scenario: &Scenario, steps: &'static [Step]) -> Result<(), Halt> {
        (self.exchanges, self.was_slow) = (Vec::new(), false);
        let shares_client = scenario.needs.iter().any(|it| it == "sharedClient");
        let (mut held, mut all) = (None, Vec::<Seen>::new());
        for step in steps {
            let offered = &self.run.description.bindings;
            let mut site = match held.take().filter(|_| step.agent.is_none()) {
                Some(site) => site,
                None => Site::open(step, self.transport, offered).await?,
            };
            let seen = self.call(step, &mut site, shares_client, scenario).await?;
            held = Some(site);
            let earlier = all.last().and_then(Seen::chosen);
            match self.verdict(scenario, &seen, earlier) {
                Err(Halt::Fail(failure)) if step.control => {
                    return Err(Halt::NotTestable(format!(
                        "its first step fails: {failure}"
                    )));
                }
                verdict => verdict?,
            }
            all.push(seen);
        }
        let Some(test) = &scenario.acts else {
            return Ok(());
        };
        let parsed = Vec::from_iter(all.iter().map(|seen| as_parsed(&seen.report)));
        test.check(&parsed).map_err(|(index, halt)| match halt {
            Halt::Fail(failure) => {
                let at = format!("result.{}", failure.at);
                let at = at.trim_end_matches('.');
                all[index].misreported(at, failure.expected, failure.got)
            }
            other => other,
        })
    }

    async fn call(
        &mut self,
        step: &'static Step,
        site: &mut Site,
        shares_client: bool,
        scenario: &Scenario,
    ) -> Result<Seen<'static>, Halt> {
        let (card, sent) = site.prepare(step);
        let order = site.order(step, shares_client);
        let asked = self.run.driver.lock().await.ask(order).await;
        // What the kit's own scenarios say is no secret, whatever its field is called.
        let written = json!([asked.order, card, sent]).to_string();
        let is_own = |value: &str| {
            OWN_SECRETS.contains(&value)
                || (scenario.acts.is_none() && written.contains(&json!(value).to_string()))
        };
        let mut received = Vec::new();
        for (place, arrival) in site.arrivals() {
            learn_secrets(&arrival, &self.run.redactor, &is_own);
            let interface = place.map(|place| (place, site.interface(place)));
            received.push(self.hear(arrival, interface, &card, scenario));
        }
        let lines = Arc::new(lines_of(&asked));
        (self.exchanges).extend(received.iter().map(|it| Arc::clone(&it.exchange)));
        self.exchanges.push(Arc::clone(&lines));
        self.was_slow = asked.took >= self.run.timeout;

        let line = asked.answer.map_err(Halt::Inconclusive)?;
        let op = name_of(step.op());
        match Report::read(&line["outcome"], step.op()) {
            Report::Unsupported(_) if self.has_tried(step.op(), &received) => {
                Err(Halt::Inconclusive(format!(
                    "the driver said `unsupported` of a {op} that the client had sent; a call that fails is an `error`"
                )))
            }
            Report::Unsupported(detail) => Err(Halt::NotApplicable(format!(
                "the driver does not support this {op}: {detail}"
            ))),
            Report::DriverError(detail) => Err(Halt::Inconclusive(format!(
                "the driver failed at {op}: {detail}"
            ))),
            report => Ok(Seen {
                step,
                sent,
                received,
                report,
                lines,
            }),
        }
    }

    /// Whether the step's operation arrived, so that the client does support it.
    fn has_tried(&self, op: Op, received: &[Received]) -> bool {
        let Some(operation) = op else {
            // A driver that has no ResolveCard may fetch the card before it reads `op`.
            let has_worked = matches!(lock(&self.run.found).controls.get(&None), Some(Ok(())));
            return has_worked && !received.is_empty();
        };
        let mut calls = received.iter().flat_map(|it| &it.arrival.calls);
        calls.any(|(it, _)| *it == operation)
    }

    /// Shows a request to the watchers.
    fn hear(
        &self,
        arrival: Arrival,
        interface: Option<(usize, &Value)>,
        card: &Value,
        scenario: &Scenario,
    ) -> Received {
        let sends = arrival.calls.iter().filter(|(it, _)| it.sends_message());
        self.run.messages.fetch_add(sends.count(), Relaxed);
        let exchange = Arc::new(arrival.exchange());
        let call = watch::binding_of(&arrival.request).zip(interface);
        let is_ours = |entry| Dialect::of_version(text(entry, "protocolVersion")) == Some(COMMON);
        let judged = call.filter(|(_, (_, entry))| is_ours(entry));
        let judged = judged.map(|(binding, (_, entry))| {
            let mut judged = watch::judge(&arrival, binding, card, entry);
            judged.findings.attach(&exchange, self.name);
            let is_unread = judged.findings.violations.iter().any(|it| it.unreadable);
            if !(scenario.tests_route && is_unread) {
                lock(&self.run.found)
                    .watched
                    .entry(binding)
                    .or_default()
                    .add(&judged.findings, Some(&exchange));
            }
            judged
        });
        Received {
            interface: call.map(|(_, (place, entry))| (place, entry.clone())),
            arrival,
            exchange,
            judged,
        }
    }

    fn verdict(
        &self,
        scenario: &Scenario,
        seen: &Seen,
        earlier: Option<usize>,
    ) -> Result<(), Halt> {
        let judged = seen.received.iter().filter_map(|it| it.judged.as_ref());
        let violations = judged.flat_map(|it| &it.findings.violations);
        let own = violations.clone().find(|it| {
            it.requirement == scenario.requirement || (it.unreadable && scenario.tests_route)
        });
        if let Some(violation) = own {
            let seen_in = None;
            return Err(Failure {
                seen_in,
                ..violation.failure.clone()
            }
            .into());
        }
        let checked = match &seen.report {
            Report::Error { .. } if self.was_slow => {
                let expected = "an outcome as soon as the agent has answered".to_owned();
                let got = format!("none within the limit, and then {}", seen.report.in_words());
                Err(match seen.answered() {
                    Some(_) => seen.misreported("outcome", expected, got),
                    None => Halt::Inconclusive("the client made no call within the limit".into()),
                })
            }
            _ => seen.check(earlier),
        };
        let Err(Halt::Fail(failure)) = &checked else {
            return checked;
        };
        // One cause, one failure: a watcher has faulted this very place, or the whole request.
        let mut causes = violations.filter(|it| it.unreadable || it.failure.at == failure.at);
        match causes.next() {
            Some(cause) => Err(Halt::NotTestable(blocked_on(
                cause.requirement,
                self.transport,
            ))),
            None => checked,
        }
    }
}

/// What ACTS calls the parsed result.
fn as_parsed(report: &Report) -> Value {
    match report {
        Report::Value(value) => value.clone(),
        Report::Stream(events) => events.clone().into(),
        Report::Error { code, message, .. } => json!({"error": {"code": code, "message": message}}),
        Report::Unsupported(_) | Report::DriverError(_) => Value::Null,
    }
}

fn lines_of(asked: &Asked) -> Exchange {
    let event = |at, line: &Value, outgoing| Event {
        at,
        data: line.to_string(),
        outgoing,
    };
    let mut events = vec![event(Duration::ZERO, &asked.order, true)];
    events.extend(asked.answer.iter().map(|it| event(asked.took, it, false)));
    Exchange {
        wire: Wire::Socket,
        label: "driver".into(),
        request: Request {
            method: text(&asked.order, "op").into(),
            url: text(&asked.order, "baseUrl").into(),
            ..Request::default()
        },
        events,
        note: asked.answer.clone().err(),
        duration: asked.took,
        ..Exchange::default()
    }
}
