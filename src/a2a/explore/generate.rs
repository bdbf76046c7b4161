//! Makes the steps of one sequence from a seed. The search calls it.

use serde_json::{Map, Value, json};

use super::{random::Random, values};
use crate::a2a::{
    checks::sequence::{Action, Action::*, How, Mistake, Step},
    model::state,
    session::Intent,
};

const NAMES: [&str; 4] = ["a", "b", "c", "d"];
const GAPS_MS: [u64; 7] = [0, 0, 1, 2, 5, 10, 40];

/// A bug needs several steps of one kind, which an even mix seldom gives. So each sequence draws
/// from one of these, as in swarm testing. An action that stands twice is twice as likely.
#[rustfmt::skip]
const MIXES: [&[Action]; 6] = [
    &[Subscribe, Subscribe, Reply, Reply, Cancel, HangUp, Get],
    &[Start, Start, List, List, NextPage, Cancel, Reply],
    &[AddWebhook, AddWebhook, RemoveWebhook, GetWebhook, ListWebhooks, Reply, Cancel],
    &[Reply, Reply, Reply, Get, Cancel, List],
    &[Start, Reply, Get, Get, List, Subscribe],
    &[Start, Reply, Get, Cancel, Subscribe, HangUp, List, NextPage, AddWebhook, RemoveWebhook, GetWebhook, ListWebhooks],
];

/// Behaviours that leave a task waiting, that keep it at work for a while, and that end it.
const WAITING: &[&str] = &[
    "input-required",
    "draft",
    "draft",
    "multi-turn",
    "auth-required",
];
const WORKING: &[&str] = &["cancel", "slow-chunks"];
const ENDING: &[&str] = &[
    "complete-task",
    "stream-basic",
    "stream-basic",
    "stream-chunked",
    "artifact-data",
    "artifact-file",
    "task-failure",
    "executor-raises",
    "artifact-replaced",
    "update-metadata",
    "burst",
];
const MISTAKES: [Mistake; 7] = [
    Mistake::WrongContext,
    Mistake::NoExtension,
    Mistake::NoParts,
    Mistake::UnknownMediaType,
    Mistake::BadWebhook,
    Mistake::NegativeHistory,
    Mistake::WrongVersion,
];

/// What the steps depend on, beside the seed.
#[derive(Clone, Copy)]
pub struct Agent<'a> {
    /// The labels of its other interfaces.
    pub others: &'a [&'a str],
    /// In every version that it is tested in, a part's data need not be an object.
    pub takes_any_data: bool,
}

struct Generator<'a> {
    random: Random,
    agent: Agent<'a>,
    tasks: usize,
    /// Whether this sequence has any of each. Most have few, so that one bug hides no other.
    overlaps: bool,
    crosses: bool,
    makes_mistakes: bool,
    has_edges: bool,
}

pub fn steps(seed: u64, number: usize, agent: Agent) -> Vec<Step> {
    let others = agent.others;
    let mut random = Random::new(seed, number);
    let mix = random.pick(&MIXES);
    let length = 3 + random.below(8);
    let mut generator = Generator {
        overlaps: random.one_in(2),
        crosses: random.one_in(2) && !others.is_empty(),
        makes_mistakes: random.one_in(3),
        has_edges: random.one_in(3),
        tasks: 0,
        agent,
        random,
    };
    let mut steps = generator.opening(mix);
    while steps.len() < length {
        let action = generator.random.pick(mix);
        if action != Start || generator.tasks < NAMES.len() {
            steps.push(generator.step(action));
        }
    }
    // What was stored on one interface is read on the others.
    let stored = steps.iter().find(|it| it.params.contains_key("message"));
    if let Some(task) = stored.map(|step| step.task.clone()) {
        steps.extend(others.iter().map(|label| Step {
            action: Get,
            task: task.clone(),
            on: Some((*label).to_owned()),
            ..Step::default()
        }));
    }
    steps
}

impl Generator<'_> {
    /// Half of the sequences open by setting up one kind of order-dependent case, which takes more
    /// particular steps than chance often gives.
    fn opening(&mut self, mix: &[Action]) -> Vec<Step> {
        let mut steps = Vec::new();
        match self.random.below(6) {
            // A change between two pages.
            0 => {
                let tasks = 2 + self.random.below(2);
                steps.extend((0..tasks).map(|_| self.waiting_task()));
                let mut request = json!({ "pageSize": 1 + self.random.below(tasks - 1) });
                if self.random.one_in(3) {
                    request["status"] = state::INPUT_REQUIRED.into();
                }
                let (action, params) = (List, params(request));
                steps.push(Step {
                    action,
                    params,
                    ..Step::default()
                });
                let change = self.random.pick(&[Cancel, Reply, Start]);
                steps.extend([change, NextPage].map(|it| self.step(it)));
            }
            // Several listeners to one turn.
            1 => {
                steps.push(self.waiting_task());
                let listener = self.random.pick(&[Subscribe, AddWebhook]);
                steps.extend([Subscribe, listener, Reply].map(|it| self.step(it)));
            }
            // Two calls at once, on a task that waits or is at work.
            2 => {
                steps.push(self.step(Start));
                let [first, second] = [0; 2].map(|_| self.random.pick(mix));
                let overlap_ms = Some(self.random.pick(&GAPS_MS));
                steps.push(Step {
                    overlap_ms,
                    ..self.step(first)
                });
                steps.push(self.step(second));
            }
            // Paging needs several tasks.
            _ if mix.contains(&NextPage) => {
                steps.extend((0..=self.random.below(3)).map(|_| self.step(Start)));
            }
            _ => steps.push(self.step(Start)),
        }
        steps
    }

    fn waiting_task(&mut self) -> Step {
        self.tasks += 1;
        Step {
            task: NAMES[self.tasks - 1].to_owned(),
            ask: Intent::from_name(self.random.pick(&["input-required", "draft"])),
            ..Step::default()
        }
    }

    fn step(&mut self, action: Action) -> Step {
        let random = &mut self.random;
        let task = match action {
            Start => self.tasks,
            _ => random.below(self.tasks),
        };
        let mut step = Step {
            action,
            task: NAMES[task].to_owned(),
            overlap_ms: (self.overlaps && random.one_in(2)).then(|| random.pick(&GAPS_MS)),
            on: (self.crosses && random.one_in(2))
                .then(|| random.pick(self.agent.others).to_owned()),
            ..Step::default()
        };
        match action {
            Start | Reply => self.message(&mut step),
            List => self.list(&mut step),
            Get if random.one_in(3) => {
                step.params =
                    params(json!({ "historyLength": values::count(random, 0, i32::MAX) }));
            }
            Cancel | AddWebhook if self.makes_mistakes && random.one_in(4) => {
                step.mistake = Some(Mistake::WrongVersion);
            }
            Cancel if self.has_edges => step.params = values::request(random, "CancelTaskRequest"),
            AddWebhook if self.has_edges => step.params = values::webhook(random),
            _ => {}
        }
        if !step.needs_task() && action != Start {
            step.task.clear();
        }
        self.tasks += usize::from(action == Start);
        step
    }

    fn message(&mut self, step: &mut Step) {
        let random = &mut self.random;
        let kinds = match step.action {
            Start => [WAITING, WAITING, WAITING, WORKING, ENDING],
            _ => [WAITING, WAITING, WORKING, ENDING, ENDING],
        };
        let kind = random.pick(&kinds);
        step.ask = Intent::from_name(random.pick(kind));
        step.how = match kind == WORKING {
            // Work without end never blocks: it could hold an agent's only worker for good.
            true if step.action == Reply && step.overlap_ms.is_some() && random.one_in(2) => {
                step.ask = Some(Intent::LONG_RUNNING);
                How::Blocking
            }
            true => random.pick(&[How::ReturnImmediately, How::Stream]),
            false => random.pick(&[
                How::Blocking,
                How::Blocking,
                How::Blocking,
                How::Stream,
                How::ReturnImmediately,
            ]),
        };
        step.webhook = random.one_in(8);
        if step.action == Start && self.tasks > 0 {
            step.context = random.one_in(6).into();
        }
        let may_err = self.makes_mistakes && self.tasks > 0;
        if may_err && random.one_in(2) {
            step.mistake = Some(random.pick(&MISTAKES));
            step.webhook = random.one_in(3);
        } else if self.has_edges && !random.one_in(3) {
            let opens_context = self.tasks == 0;
            let message = values::message(random, opens_context, self.agent.takes_any_data);
            step.params = values::request(random, "SendMessageRequest");
            step.params.insert("message".into(), message);
        }
    }

    fn list(&mut self, step: &mut Step) {
        let random = &mut self.random;
        let mut request = json!({});
        if !random.one_in(3) {
            request["pageSize"] = values::count(random, 1, 100);
        }
        if random.one_in(4) {
            let states = [state::INPUT_REQUIRED, state::COMPLETED, state::CANCELED];
            request["status"] = random.pick(&states).into();
        }
        if random.one_in(4) {
            request["includeArtifacts"] = true.into();
        }
        if random.one_in(3) {
            step.since_ms = Some(random.pick(&[-1000, -1, 0, 1, 1000]));
        }
        step.context = random.one_in(10).into();
        step.params = params(request);
    }
}

fn params(object: Value) -> Map<String, Value> {
    match object {
        Value::Object(members) => members,
        _ => Map::new(),
    }
}

#[cfg(test)]
pub const AGENT: Agent = Agent {
    others: &["grpc"],
    takes_any_data: true,
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::a2a::checks::sequence::validate;

    #[test]
    fn a_seed_gives_the_same_playable_steps_and_every_action() {
        let all = |seed| Vec::from_iter((0..300).map(|number| steps(seed, number, AGENT)));
        let sequences = all(7);
        assert_eq!(sequences, all(7));
        assert_ne!(sequences, all(8));
        for steps in &sequences {
            assert_eq!(validate(steps), Ok(()), "{steps:?}");
        }
        let steps = sequences.concat();
        for action in MIXES[5] {
            assert!(steps.iter().any(|it| it.action == *action), "{action:?}");
        }
        assert!(
            steps
                .iter()
                .all(|it| it.ask.is_some() == it.sends_message())
        );
    }
}
