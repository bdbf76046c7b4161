//! `tck_report.html`: every trial with its exchanges.
//!
//! Exchanges are stored once each, as JSON, and the page lays one out when it is opened. Writing
//! thousands of them as markup would make the report slow to write and slow to load.

use std::{
    collections::HashMap,
    fmt,
    io::{self, Write},
    ptr,
};

use askama::Template;
use serde::Serialize;

use super::{Facts, Frame, Mark};
use crate::{
    engine::{
        Exchange, Level, RunResult, TrialResult,
        tally::{Row, Tally},
        text::printable,
        verdict::Standing,
    },
    report::{
        evidence::{self, Evidence},
        findings, headline, replay,
    },
};

pub fn write(run: &RunResult, out: &mut dyn Write) -> io::Result<()> {
    let tally = Tally::of(run);
    let mut order: Vec<(&Row, &TrialResult)> = (tally.rows.iter())
        .flat_map(|row| row.trials.iter().map(move |trial| (row, *trial)))
        .collect();
    order.sort_by_key(|(row, trial)| (Standing::of(run, trial), row.level));
    let mut store = Store {
        run,
        stored: Vec::new(),
        places: HashMap::new(),
    };
    let trials = order
        .into_iter()
        .map(|(row, trial)| Trial::of(run, row, trial, &mut store));
    let standings = headline::standings(run)
        .into_iter()
        .filter(|(_, number)| *number > 0);
    let page = Trials {
        frame: Frame::of(run, &tally),
        filters: standings
            .map(|(standing, number)| (Mark::of_standing(standing), number))
            .collect(),
        total: run.trials.len(),
        trials: trials.collect(),
        store,
    };
    page.write_into(out)
}

#[derive(Template)]
#[template(path = "trials.html")]
struct Trials<'a> {
    frame: Frame,
    filters: Vec<(Mark, usize)>,
    total: usize,
    trials: Vec<Trial>,
    store: Store<'a>,
}

struct Trial {
    mark: Mark,
    name: String,
    title: String,
    level: Level,
    transport: String,
    milliseconds: u128,
    rule: String,
    citation: String,
    link: Option<String>,
    failures: Vec<FailureView>,
    facts: Facts,
    /// Places in the store, separated by spaces.
    exchanges: String,
}

struct FailureView {
    facts: Facts,
    /// The place in the store of the exchange that shows it, and where in that to look.
    shown_by: Option<(usize, String)>,
}

impl Trial {
    fn of<'a>(run: &RunResult, row: &Row, trial: &'a TrialResult, store: &mut Store<'a>) -> Self {
        let mut places: Vec<usize> = trial.exchanges.iter().map(|one| store.add(one)).collect();
        let mut failures = Vec::new();
        for failure in trial.outcome.failures() {
            let place = failure.exchange.as_deref().map(|exchange| {
                // Redaction may have given the failure a copy of the trial's own exchange.
                let own = trial
                    .exchanges
                    .iter()
                    .map(|own| &**own)
                    .find(|own| *own == exchange);
                store.add_as_proof(own.unwrap_or(exchange))
            });
            places.extend(place.filter(|place| !places.contains(place)));
            failures.push(FailureView {
                facts: Facts::of(run, failure),
                shown_by: place.map(|place| (place, printable(&failure.at))),
            });
        }
        let mut facts = Facts(Vec::new());
        facts.text("reason", trial.outcome.reason());
        facts.text("known", trial.known.as_deref());
        for note in &trial.notes {
            facts.text("note", Some(note));
        }
        if !failures.is_empty() {
            facts.command(
                "rerun",
                findings::rerun(run, row.id, &findings::distinct(&[trial])),
            );
        }
        let places: Vec<String> = places.iter().map(usize::to_string).collect();
        Self {
            mark: Mark::of_standing(Standing::of(run, trial)),
            name: printable(&trial.spec.name),
            title: printable(&trial.spec.title),
            level: trial.spec.level,
            transport: printable(&trial.spec.transport),
            milliseconds: trial.duration.as_millis(),
            rule: printable(row.summary),
            citation: printable(&findings::citation(run, row.id, row.level)),
            link: run.ledger.link(row.section),
            failures,
            facts,
            exchanges: places.join(" "),
        }
    }
}

/// The exchanges of all trials, each once, with how many bytes of it to keep.
struct Store<'a> {
    run: &'a RunResult,
    stored: Vec<(&'a Exchange, usize)>,
    places: HashMap<*const Exchange, usize>,
}

impl<'a> Store<'a> {
    fn add(&mut self, exchange: &'a Exchange) -> usize {
        *self
            .places
            .entry(ptr::from_ref(exchange))
            .or_insert_with(|| {
                self.stored.push((exchange, evidence::FOR_CONTEXT));
                self.stored.len() - 1
            })
    }

    fn add_as_proof(&mut self, exchange: &'a Exchange) -> usize {
        let place = self.add(exchange);
        self.stored[place].1 = evidence::FOR_FAILURE;
        place
    }
}

#[derive(Serialize)]
struct Stored<'a> {
    exchange: Evidence<'a>,
    replay: Option<String>,
}

/// A line of JSON for each exchange, in which no `<` is left to end the element that holds them.
impl fmt::Display for Store<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for &(exchange, limit) in &self.stored {
            let whole = exchange.request.body.len() <= limit;
            let stored = Stored {
                exchange: Evidence::of(exchange, limit),
                replay: whole
                    .then(|| replay::command_in(self.run, exchange))
                    .flatten(),
            };
            let json = serde_json::to_string(&stored).map_err(|_| fmt::Error)?;
            writeln!(f, "{}", json.replace('<', "\\u003c"))?;
        }
        Ok(())
    }
}
