//! The trials of a client run: the kit's scenarios, the user's ACTS tests, and the watchers.
//! Used with a driver and by `--listen`.

use super::{
    scenario::{self, Agent, Scenario, Step, Transport, label},
    watch::{WATCHERS, Watcher},
};
use crate::{
    a2a::{
        agent::staged::Canned,
        model::Binding,
        scenario::{self as acts, ClientTest},
    },
    engine::{Fatal, Ledger, Requirement, TrialSpec},
};

use super::Settings;

const WATCHER_SLUG: &str = "all-traffic";

#[derive(Clone, Copy)]
pub enum Work {
    Scenario(&'static Scenario),
    Watcher(&'static Watcher),
}

pub struct Entry {
    pub spec: TrialSpec,
    pub transport: Transport,
    pub work: Work,
}

pub struct Plan {
    /// With a requirement for each of the user's tests.
    pub ledger: Ledger,
    pub entries: Vec<Entry>,
    pub notes: Vec<String>,
}

impl Plan {
    pub fn with_driver(settings: &Settings) -> Result<Self, Fatal> {
        let mut plan = Self::empty();
        let own = plan.own_scenarios(settings)?;
        for scenario in scenario::builtin().iter().chain(own) {
            for transport in scenario.runs_on() {
                let (id, name) = (&scenario.id, &scenario.name);
                plan.add(
                    &scenario.requirement,
                    transport,
                    id,
                    name,
                    Work::Scenario(scenario),
                );
            }
        }
        plan.add_watchers(|watcher| !watcher.only_listening);
        Ok(plan.on(&settings.transports))
    }

    pub fn listening(settings: &Settings) -> Self {
        let mut plan = Self::empty();
        plan.add_watchers(|_| true);
        plan.on(&settings.transports)
    }

    fn empty() -> Self {
        Self {
            ledger: scenario::ledger().clone(),
            entries: Vec::new(),
            notes: Vec::new(),
        }
    }

    fn on(mut self, bindings: &[Binding]) -> Self {
        let is_chosen = |binding| bindings.is_empty() || bindings.contains(&binding);
        self.entries.retain(|it| it.transport.is_none_or(is_chosen));
        self
    }

    /// An empty title stands for the requirement's summary.
    fn add(&mut self, id: &str, transport: Transport, slug: &str, title: &str, work: Work) {
        let Some(requirement) = self.ledger.get(id) else {
            return;
        };
        let title = if title.is_empty() {
            &requirement.summary
        } else {
            title
        };
        let spec = requirement.trial(label(transport), slug, title);
        self.entries.push(Entry {
            spec,
            transport,
            work,
        });
    }

    fn add_watchers(&mut self, is_wanted: fn(&Watcher) -> bool) {
        for watcher in WATCHERS.iter().filter(|it| is_wanted(it)) {
            for binding in watcher.bindings {
                let work = Work::Watcher(watcher);
                self.add(watcher.requirement, Some(*binding), WATCHER_SLUG, "", work);
            }
        }
    }

    fn own_scenarios(&mut self, settings: &Settings) -> Result<&'static [Scenario], Fatal> {
        let tests = acts::load_dirs(&settings.scenarios)?;
        let mut own = Vec::new();
        for test in &tests {
            let Some(client) = &test.client else { continue };
            if self.ledger.get(&test.id).is_some() {
                return Err(Fatal(format!(
                    "the ID {} is taken; rename that test",
                    test.id
                )));
            }
            self.ledger.requirements.push(Requirement {
                id: test.id.clone(),
                level: test.level,
                section: test.spec_ref.clone().unwrap_or_default(),
                basis: None,
                note: None,
                summary: test.name.clone(),
                reason: None,
                official: false,
                formerly: Vec::new(),
            });
            own.push(from_acts(test, client));
        }
        if own.is_empty() && !tests.is_empty() {
            return Err(Fatal::new(
                "--scenarios has no test that a client can take; `agent-tck lint` says why one does not run",
            ));
        }
        if own.len() < tests.len() {
            let others = tests.len() - own.len();
            let note =
                format!("Tests in --scenarios that are not for a client did not run: {others}");
            self.notes.push(note);
        }
        // They are needed until the program ends, as the kit's own are.
        Ok(own.leak())
    }
}

fn from_acts(test: &acts::Scenario, client: &ClientTest) -> Scenario {
    let mut bindings = test.bindings.clone();
    let mut steps = Vec::new();
    for given in &client.steps {
        let mut step = Step::plain(given.operation).clone();
        (step.agent, step.is_verbatim) = (Some(Agent::default()), true);
        step.expect.reads = false;
        let envelope = given.payloads.iter().find(|it| it.get("jsonrpc").is_some());
        // An envelope has a meaning on one binding only.
        if envelope.is_some() {
            bindings = vec![Binding::JsonRpc];
        }
        let unwrapped = given.payloads.iter().map(|it| match envelope {
            Some(_) => it["result"].clone(),
            None => it.clone(),
        });
        let is_stream = given.operation.is_some_and(|it| it.streams());
        let is_whole = !is_stream || envelope.is_some_and(|it| it.get("error").is_some());
        step.answer = Canned {
            payloads: unwrapped.collect(),
            envelope: envelope.filter(|_| is_whole).cloned(),
            ..Canned::default()
        };
        if given.operation.is_none() {
            step.whole_card = step.answer.payloads.pop();
        }
        steps.push(step);
    }
    Scenario {
        id: "parse".into(),
        requirement: test.id.clone(),
        transports: bindings.iter().map(|it| it.name().into()).collect(),
        steps,
        acts: Some(client.clone()),
        ..Scenario::default()
    }
}
