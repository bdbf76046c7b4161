//! `tck_report.html`: every trial with its exchanges.
//!
//! Exchanges are stored once each, as JSON, and the page lays one out when it is opened. Writing
//! thousands of them as markup would make the report slow to write and slow to load.

use std::{
    collections::HashMap,
    fmt,
    io::{self, Write},
    sync::Arc,
};

use askama::Template;
use serde::Serialize;

use super::{Facts, Frame, Mark};
use crate::{
    engine::{
        Exchange, Level, RunResult, TrialResult,
        place::Place,
        sort_by_key,
        tally::{Row, Tally},
        text::printable,
        verdict::Standing,
    },
    report::{
        OVERVIEW,
        evidence::Shown,
        findings, headline,
        prose::{self, Links, Prose},
        replay,
    },
};

pub fn write(run: &RunResult, out: &mut dyn Write) -> io::Result<()> {
    let tally = Tally::of(run);
    let mut order: Vec<(&Row, &TrialResult)> = (tally.rows.iter())
        .flat_map(|row| row.trials.iter().map(move |trial| (row, *trial)))
        .collect();
    sort_by_key(&mut order, |(row, trial)| {
        (Standing::of(run, trial), row.level)
    });
    let mut store = Store {
        run,
        stored: Vec::new(),
        numbers: HashMap::new(),
    };
    let links = Links::new(&tally, OVERVIEW);
    let trials = order
        .into_iter()
        .map(|(row, trial)| Trial::of(row, trial, &links, &mut store));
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
    requirement: String,
    title: Prose,
    level: Level,
    transport: String,
    milliseconds: u128,
    rule: Prose,
    /// A link to the requirement.
    row: Prose,
    citation: String,
    link: Option<String>,
    failures: Vec<FailureView>,
    facts: Facts,
    /// Numbers in the store, separated by spaces.
    exchanges: String,
}

struct FailureView {
    facts: Facts,
    /// The number in the store of the exchange that shows it, and the place in that, as JSON.
    shown_by: Option<(usize, String)>,
}

impl Trial {
    fn of<'a>(row: &Row, trial: &'a TrialResult, links: &Links, store: &mut Store<'a>) -> Self {
        let run = store.run;
        let (mut failures, mut proofs) = (Vec::new(), Vec::new());
        for failure in trial.outcome.failures() {
            let place = Place::of(failure);
            let proof = Shown::as_proof(failure, place.as_ref());
            let number = proof.map(|proof| store.add_proof(proof, &proofs));
            proofs.extend(number);
            let mark = printable(&serde_json::to_string(&place).unwrap_or_default());
            failures.push(FailureView {
                facts: Facts::of(run, failure),
                shown_by: number.map(|number| (number, mark)),
            });
        }
        let numbers = store.add_traffic(trial, &proofs);
        let mut facts = Facts(Vec::new());
        facts.reason(links, trial.outcome.reason());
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
        let numbers: Vec<String> = numbers.iter().map(usize::to_string).collect();
        Self {
            mark: Mark::of_standing(Standing::of(run, trial)),
            name: printable(&trial.spec.name),
            requirement: printable(row.id),
            title: prose::with_code(&trial.spec.title),
            level: trial.spec.level,
            transport: printable(&trial.spec.transport),
            milliseconds: trial.duration.as_millis(),
            rule: links.with_code(row.summary),
            row: links.to(row.id),
            citation: printable(&findings::citation(run, row.id, row.level)),
            link: run.ledger_of(row.id).link(row.section),
            failures,
            facts,
            exchanges: numbers.join(" "),
        }
    }
}

/// The exchanges of all trials. Those that several share are there once.
struct Store<'a> {
    run: &'a RunResult,
    stored: Vec<Stored<'a>>,
    numbers: HashMap<*const Exchange, usize>,
}

enum Stored<'a> {
    Shown(Box<Shown<'a>>),
    /// A call that another trial made, and that led to a failure of this one.
    LeadUp(Arc<Exchange>),
}

impl<'a> Store<'a> {
    fn add(&mut self, address: *const Exchange, stored: Stored<'a>) -> usize {
        *self.numbers.entry(address).or_insert_with(|| {
            self.stored.push(stored);
            self.stored.len() - 1
        })
    }

    fn exchange(&self, number: usize) -> &Exchange {
        match &self.stored[number] {
            Stored::Shown(shown) => shown.original,
            Stored::LeadUp(exchange) => exchange,
        }
    }

    /// `earlier` are the trial's other proofs, which may be copies of this one.
    fn add_proof(&mut self, proof: Shown<'a>, earlier: &[usize]) -> usize {
        let mut copies = earlier.iter().filter(|_| !proof.is_cut_around_a_place());
        if let Some(number) = copies.find(|number| self.exchange(**number) == proof.original) {
            return *number;
        }
        self.stored.push(Stored::Shown(Box::new(proof)));
        self.stored.len() - 1
    }

    /// The numbers of all that a trial shows, with each proof in the place of its call.
    fn add_traffic(&mut self, trial: &'a TrialResult, proofs: &[usize]) -> Vec<usize> {
        let failures = trial.outcome.failures().iter();
        let histories = failures.filter_map(|failure| failure.history.as_ref());
        let mut numbers = Vec::new();
        for call in histories.flat_map(|history| history.calls().clone()) {
            let is_it = |other: &Exchange| other.is_same_call(&call.exchange);
            let mut listed = numbers.iter().chain(proofs).map(|it| self.exchange(*it));
            if !listed.any(is_it) && !trial.exchanges.iter().any(|own| is_it(own)) {
                numbers.push(self.add(Arc::as_ptr(&call.exchange), Stored::LeadUp(call.exchange)));
            }
        }
        let mut unlisted = proofs.to_vec();
        unlisted.sort_unstable();
        unlisted.dedup();
        for own in &trial.exchanges {
            let before = numbers.len();
            numbers.extend(unlisted.extract_if(.., |it| self.exchange(*it).is_same_call(own)));
            if numbers.len() == before {
                numbers.push(self.add(
                    Arc::as_ptr(own),
                    Stored::Shown(Box::new(Shown::as_context(own))),
                ));
            }
        }
        numbers.extend(unlisted);
        numbers
    }
}

#[derive(Serialize)]
struct Line<'a> {
    exchange: &'a Shown<'a>,
    replay: Option<String>,
}

/// A line of JSON for each exchange, in which no `<` is left to end the element that holds them.
impl fmt::Display for Store<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for stored in &self.stored {
            let exchange = match stored {
                Stored::Shown(shown) => &**shown,
                Stored::LeadUp(exchange) => &Shown::as_context(exchange),
            };
            let replay = (exchange.has_whole_request())
                .then(|| replay::command_in(self.run, exchange.original))
                .flatten();
            let json = serde_json::to_string(&Line { exchange, replay }).map_err(|_| fmt::Error)?;
            writeln!(f, "{}", json.replace('<', "\\u003c"))?;
        }
        Ok(())
    }
}
