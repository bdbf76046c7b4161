//! Finds what changed between two `compatibility.json` files, for `agent-tck diff`.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    path::Path,
};

use serde::Deserialize;

use super::json::FORMAT_VERSION;
use crate::engine::{
    Exit, Fatal, Level, files, sort_by_key,
    tally::{Counts, Status},
    text::{brief, count},
    verdict::Standing,
};

/// Far more than a report of a run in which everything failed.
const SIZE_LIMIT: u64 = 512 * 1024 * 1024;

/// The part of a report that is compared. Only `per_requirement` is needed, so the report of
/// another kit that has the same keys can be compared too.
#[derive(Clone, Deserialize)]
pub struct Stored {
    #[serde(default)]
    summary: Summary,
    per_requirement: BTreeMap<String, Requirement>,
    trials: Option<Vec<Trial>>,
}

#[derive(Clone, Default, Deserialize)]
struct Summary {
    verdict: Option<String>,
    specification: Option<String>,
    #[serde(default)]
    versions: BTreeMap<String, Version>,
}

#[derive(Clone, Deserialize)]
struct Version {
    transports: Vec<String>,
}

#[derive(Clone, Deserialize)]
struct Requirement {
    level: Level,
    status: Status,
    #[serde(default)]
    transports: BTreeMap<String, Status>,
    #[serde(default)]
    errors: Vec<String>,
    summary: Option<String>,
    reason: Option<String>,
}

#[derive(Clone, Deserialize)]
struct Trial {
    name: String,
    #[serde(default)]
    former_names: Vec<String>,
    requirement: String,
    transport: String,
    outcome: Standing,
}

impl Trial {
    fn failed(&self) -> bool {
        self.status() == Status::Fail
    }

    fn status(&self) -> Status {
        match self.outcome {
            Standing::Failed | Standing::Warned | Standing::Known => Status::Fail,
            Standing::Passed | Standing::Fixed => Status::Pass,
            Standing::NotTestable | Standing::KitError => Status::NotTested,
            Standing::NotApplicable => Status::Skipped,
        }
    }
}

impl Stored {
    /// Reads a report, or the one in a folder.
    pub fn load(path: &Path) -> Result<Self, Fatal> {
        let path = if path.is_dir() {
            path.join(super::JSON)
        } else {
            path.to_owned()
        };
        let name = path.display();
        let text = files::read_text(&path, SIZE_LIMIT)
            .map_err(|error| Fatal(format!("cannot read {name}: {error}")))?;
        Self::parse(&text).map_err(|problem| Fatal(format!("{name} {}", brief(&problem))))
    }

    pub(super) fn parse(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Versioned {
            format_version: Option<u64>,
        }
        let foreign = |error| format!("is not a {}: {error}", super::JSON);
        let Versioned { format_version } = serde_json::from_str(text).map_err(foreign)?;
        match format_version {
            Some(version) if version > FORMAT_VERSION => Err(format!(
                "has format version {version}, and this agent-tck reads up to {FORMAT_VERSION}"
            )),
            _ => serde_json::from_str(text).map_err(foreign),
        }
    }

    /// This report with its trials under the names and requirements that a later release gives
    /// them, so that a trial which only moved is no change.
    fn named_as_in(&self, later: &Self) -> Self {
        let renamed: HashMap<&String, &Trial> = (later.trials.iter().flatten())
            .flat_map(|trial| trial.former_names.iter().map(move |name| (name, trial)))
            .collect();
        let mut own = self.clone();
        let mut regrouped = BTreeSet::new();
        for trial in own.trials.iter_mut().flatten() {
            if let Some(now) = renamed.get(&trial.name) {
                regrouped.extend([trial.requirement.clone(), now.requirement.clone()]);
                trial.name.clone_from(&now.name);
                trial.requirement.clone_from(&now.requirement);
            }
        }
        for id in regrouped {
            let [before, after] = [self, later].map(|report| report.per_requirement.get(&id));
            let Some(mut entry) = before.or(after).cloned() else {
                continue;
            };
            entry.level = after.map_or(entry.level, |after| after.level);
            entry.transports.clear();
            for trial in own.trials.iter().flatten() {
                if trial.requirement == id {
                    let on = entry.transports.entry(trial.transport.clone());
                    let worst = on.or_insert(Status::Skipped);
                    *worst = trial.status().max(*worst);
                }
            }
            let worst = entry.transports.values().max();
            entry.status = worst.copied().unwrap_or(Status::NotTested);
            own.per_requirement.insert(id, entry);
        }
        own
    }

    /// Takes out the versions that an earlier report lacks, and names them. Their failures are not
    /// new in the agent: a later kit may simply test more.
    fn drop_versions_new_since(&mut self, earlier: &Self) -> Vec<String> {
        let Some(title) = &earlier.summary.specification else {
            return Vec::new();
        };
        let (_, tested) = protocol_and_versions(title);
        let versions = self.summary.versions.iter();
        let added = Vec::from_iter(versions.filter(|(name, _)| !tested.contains(&name.as_str())));
        let is_added = |name: &String| added.iter().any(|(_, it)| it.transports.contains(name));
        self.per_requirement
            .retain(|_, it| it.transports.is_empty() || !it.transports.keys().all(is_added));
        added.iter().map(|(name, _)| brief(name)).collect()
    }

    fn must(&self) -> String {
        let all = self
            .per_requirement
            .values()
            .filter(|one| one.level == Level::Must);
        let counts: Counts = all.map(|one| one.status).collect();
        format!(
            "{} compatible at {} coverage",
            counts.compatibility(),
            counts.coverage()
        )
    }

    fn has_verdict(&self) -> bool {
        self.summary.verdict.as_deref() != Some("no_verdict")
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    Gained,
    Fixed,
    Lost,
    Broken,
}

impl Change {
    fn between(old: Option<Status>, new: Option<Status>) -> Option<Self> {
        use Status::{Fail, Pass};
        match (old, new) {
            (Some(Fail), Some(Fail)) | (Some(Pass), Some(Pass)) => None,
            (_, Some(Fail)) => Some(Self::Broken),
            (Some(Fail), Some(Pass)) => Some(Self::Fixed),
            (_, Some(Pass)) => Some(Self::Gained),
            // A failure that is no longer looked for has not been fixed.
            (Some(Pass | Fail), _) => Some(Self::Lost),
            _ => None,
        }
    }

    fn title(self) -> &'static str {
        match self {
            Self::Gained => "Newly tested, and passing",
            Self::Fixed => "Fixed",
            Self::Lost => "No longer tested",
            Self::Broken => "Newly failing",
        }
    }
}

/// Each change to one requirement, with the transports or trials that it happened on.
fn changes<'a>(id: &str, old: &'a Stored, new: &'a Stored) -> BTreeMap<Change, Vec<&'a str>> {
    let [before, after] = [old, new].map(|report| report.per_requirement.get(id));
    let on = |one: Option<&Requirement>, name: &str| one?.transports.get(name).copied();
    let names = before
        .into_iter()
        .chain(after)
        .flat_map(|one| one.transports.keys());
    let mut changes: BTreeMap<Change, Vec<&str>> = BTreeMap::new();
    for name in names.collect::<BTreeSet<_>>() {
        if let Some(change) = Change::between(on(before, name), on(after, name)) {
            changes.entry(change).or_default().push(name);
        }
    }
    // Other kits' reports can have a status that none of their transports explains.
    if let Some(change) = Change::between(before.map(|one| one.status), after.map(|one| one.status))
        && (changes.is_empty() || change == Change::Broken)
    {
        changes.entry(change).or_default();
    }
    // A transport that failed already can hide a second trial that has begun to.
    if let (Some(old_trials), Some(new_trials)) = (&old.trials, &new.trials) {
        let hidden = |trial: &&Trial| {
            trial.failed()
                && trial.requirement == id
                && on(before, &trial.transport) == Some(Status::Fail)
                && !old_trials
                    .iter()
                    .any(|was| was.failed() && was.name == trial.name)
        };
        for trial in new_trials.iter().filter(hidden) {
            changes.entry(Change::Broken).or_default().push(&trial.name);
        }
    }
    changes
}

/// From a title such as `A2A 1.0 and 0.3`.
fn protocol_and_versions(title: &str) -> (&str, Vec<&str>) {
    let (protocol, versions) = title.split_once(' ').unwrap_or((title, ""));
    (protocol, versions.split(" and ").collect())
}

/// Whether two reports' titles name one protocol, and a version of it in common.
fn overlap(first: &str, second: &str) -> bool {
    let [first, second] = [first, second].map(protocol_and_versions);
    first.0 == second.0 && first.1.iter().any(|it| second.1.contains(it))
}

/// The changes as text, and [`Exit::Failed`] if a MUST, or with `strict` anything, newly fails.
pub fn compare(old: &Stored, new: &Stored, strict: bool) -> Result<(String, Exit), Fatal> {
    if let (Some(before), Some(after)) = (&old.summary.specification, &new.summary.specification)
        && !overlap(before, after)
    {
        return Err(Fatal(brief(&format!(
            "the reports are of different specifications, {before} and {after}"
        ))));
    }
    let mut figures = format!("MUST before  {}\nMUST after   {}\n", old.must(), new.must());
    let (old, mut new) = (&old.named_as_in(new), new.named_as_in(old));
    for version in new.drop_versions_new_since(old) {
        figures += &format!("Version {version} is not compared: only the newer run tested it.\n");
    }
    let new = &new;
    let mut requirements: BTreeMap<_, _> = old.per_requirement.iter().collect();
    requirements.extend(&new.per_requirement);
    let mut requirements: Vec<_> = requirements.into_iter().collect();
    sort_by_key(&mut requirements, |(_, requirement)| requirement.level);
    let mut sections: BTreeMap<Change, Vec<String>> = BTreeMap::new();
    let mut blocking = 0;
    for (id, requirement) in requirements {
        for (change, places) in changes(id, old, new) {
            blocking += usize::from(
                change == Change::Broken && (strict || requirement.level == Level::Must),
            );
            sections
                .entry(change)
                .or_default()
                .push(describe(id, requirement, change, &places));
        }
    }
    let mut text = String::new();
    for (change, entries) in &sections {
        text += &format!(
            "{} ({})\n{}\n",
            change.title(),
            entries.len(),
            entries.concat()
        );
    }
    text += &figures;
    let noun = if strict {
        "requirement"
    } else {
        "MUST requirement"
    };
    let (ending, exit) = match blocking {
        _ if !new.has_verdict() => (
            "NO VERDICT: the newer run gave none.".to_owned(),
            Exit::NoVerdict,
        ),
        0 if sections.is_empty() => ("No requirement changed.".to_owned(), Exit::Passed),
        0 => (format!("No {noun} is newly failing."), Exit::Passed),
        _ => (
            format!("FAILED: {} newly failing.", count(blocking, noun)),
            Exit::Failed,
        ),
    };
    Ok((format!("{text}{ending}\n"), exit))
}

fn describe(id: &str, requirement: &Requirement, change: Change, places: &[&str]) -> String {
    let on = if places.is_empty() { "" } else { " on " };
    let detail = match change {
        Change::Broken => requirement.errors.first(),
        Change::Lost => requirement.reason.as_ref(),
        Change::Fixed | Change::Gained => None,
    };
    let mut text = format!(
        "  {:6} {}\n",
        requirement.level,
        brief(&format!("{id}{on}{}", places.join(", ")))
    );
    for line in requirement.summary.iter().chain(detail) {
        text += &format!("         {}\n", brief(line));
    }
    text
}
