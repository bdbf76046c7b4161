//! The trials that were tested when a known-failures file was written. A later run that cannot
//! test one of them is held to have lost it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::engine::{
    Exit, Outcome, Reason, RunResult, TrialResult, TrialSpec,
    text::{count, shape},
    verdict::Standing,
};

/// For each `REQUIREMENT::slug`, its transports. Levels are left out, since they can move.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tested(pub BTreeMap<String, BTreeSet<String>>);

/// A recorded trial that this run selected, and did not test.
struct Loss {
    key: String,
    transport: String,
    cause: String,
}

/// The keys under which a file may have this trial, the present one first.
fn keys(spec: &TrialSpec) -> impl Iterator<Item = &str> {
    spec.names().filter_map(|name| name.splitn(3, "::").nth(2))
}

fn is_tested(trial: &TrialResult) -> bool {
    matches!(trial.outcome, Outcome::Pass | Outcome::Fail(_))
}

impl Tested {
    pub fn has(&self, spec: &TrialSpec) -> bool {
        let mut transports = keys(spec).filter_map(|key| self.0.get(key));
        transports.any(|transports| transports.contains(&spec.transport))
    }

    /// Why the run fails, if it has lost any trial.
    pub fn reason(&self, run: &RunResult) -> Option<Reason> {
        let losses = self.losses(run);
        let mut causes: HashMap<String, (usize, &Loss)> = HashMap::new();
        for loss in &losses {
            let alike = causes.entry(shape(&loss.cause, &loss.transport));
            alike.or_insert((0, loss)).0 += 1;
        }
        let (_, (share, loss)) = causes
            .iter()
            .max_by_key(|(text, (share, _))| (share, *text))?;
        let which = match *share == losses.len() {
            true => "The cause".to_owned(),
            false => format!("The cause for {share} of them"),
        };
        let text = format!(
            "this run could not test {} that the known-failures file records as tested, such as {} on {}. {which}: {}",
            count(losses.len(), "trial"),
            loss.key,
            loss.transport,
            loss.cause,
        );
        Some(Reason::to_fail("still-tested", text))
    }

    /// Adds what the run tested and drops what it lost. What it did not select stays.
    pub fn update(&mut self, run: &RunResult) {
        for loss in self.losses(run) {
            let transports = self.0.entry(loss.key).or_default();
            transports.remove(&loss.transport);
        }
        let steady = |trial: &&TrialResult| {
            !(run.unsteady.contains(&trial.spec.name) || trial.spec.is_set_up())
        };
        for trial in run.trials.iter().filter(steady).filter(|it| is_tested(it)) {
            if let Some(key) = keys(&trial.spec).next() {
                let transports = self.0.entry(key.to_owned()).or_default();
                transports.insert(trial.spec.transport.clone());
            }
        }
        self.0.retain(|_, transports| !transports.is_empty());
    }

    fn losses(&self, run: &RunResult) -> Vec<Loss> {
        let blocks = |trial| Standing::of(run, trial).exit() != Exit::Passed;
        if run.inconclusive().is_some() || (run.scope.fail_fast && run.trials.iter().any(blocks)) {
            return Vec::new();
        }
        let mut by_key: HashMap<String, Vec<&TrialResult>> = HashMap::new();
        for trial in &run.trials {
            for key in keys(&trial.spec) {
                by_key.entry(key.to_lowercase()).or_default().push(trial);
            }
        }
        let mut losses = Vec::new();
        for (key, transports) in &self.0 {
            // Without it, the run did not select the trial, or its scenario is gone.
            let Some(trials) = by_key.get(&key.to_lowercase()) else {
                continue;
            };
            losses.extend(transports.iter().filter_map(|transport| {
                Some(Loss {
                    cause: cause_of_loss(run, trials, transport)?,
                    key: key.clone(),
                    transport: transport.clone(),
                })
            }));
        }
        losses
    }
}

/// `trials` are the run's of one scenario or watcher, on whichever transports it has them.
fn cause_of_loss(run: &RunResult, trials: &[&TrialResult], transport: &str) -> Option<String> {
    let is_there = |trial: &&&TrialResult| trial.spec.transport.eq_ignore_ascii_case(transport);
    if let Some(trial) = trials.iter().find(is_there) {
        let is_excused = run.scope.curtailed.contains(&trial.spec.name);
        return trial
            .outcome
            .reason()
            .filter(|_| !is_excused)
            .map(str::to_owned);
    }
    let sibling = &trials.first()?.spec;
    let own = format!("::{}::", sibling.transport);
    let moved = |name: &String| name.replacen(&own, &format!("::{transport}::"), 1);
    let spec = TrialSpec {
        name: moved(&sibling.name),
        former_names: sibling.former_names.iter().map(moved).collect(),
        ..sibling.clone()
    };
    // A second interface of a binding has its name and a suffix, and is selected with it.
    let transports = &run.scope.transports;
    let is_selected =
        transports.is_empty() || transports.iter().any(|it| transport.starts_with(it));
    (is_selected && run.scope.selection.admits(&spec))
        .then(|| format!("the target has no {transport} interface that the kit can use"))
}
