//! `compatibility.html`: the verdict, what to fix, what was tested, the card and the matrix.

use std::{
    collections::BTreeMap,
    io::{self, Write},
};

use askama::Template;
use serde_json::Value;

use super::{Facts, Frame, Mark};
use crate::{
    engine::{
        Ledger, Level, RunResult, TrialResult,
        tally::{Counts, Row, Status, Tally},
        text::{brief, clip, count, printable, printable_lines},
        verdict::Standing,
    },
    report::{
        findings::{self, Broken},
        gaps,
        prose::{self, Links, Prose},
        table::{self, Cell},
    },
};

/// The trial page has every failure; this one is for deciding where to start.
const FINDINGS_SHOWN: usize = 5;
const IDS_SHOWN: usize = 40;
const CARD_LINES_SHOWN: usize = 12;
const LONGEST_CARD: usize = 256 * 1024;

pub fn write(run: &RunResult, out: &mut dyn Write) -> io::Result<()> {
    let tally = Tally::of(run);
    let links = Links::new(&tally, "");
    let levels = Level::ALL.map(|level| {
        let rows = tally.rows.iter().filter(|row| row.level == level);
        let trials = rows.flat_map(|row| row.trials.iter().copied());
        let tone = worst_failure(run, trials).map_or("bad", |(mark, _)| mark.tone);
        (level, tally.level(level), tone)
    });
    let levels = Vec::from_iter(
        levels
            .into_iter()
            .filter(|(_, counts, _)| counts.total() > 0),
    );
    let sections = sections(run, &tally, &links);
    let failing = [Standing::Failed, Standing::Warned, Standing::Known].map(Mark::of_standing);
    let others = [Status::NotTested, Status::Pass, Status::Skipped].map(Mark::of_status);
    let lines = || sections.iter().flat_map(|section| &section.lines);
    let filters = failing.into_iter().chain(others).filter_map(|mark| {
        let number = lines().filter(|line| line.mark.key == mark.key).count();
        let mut cells = lines().flat_map(|line| line.cells.iter().flatten());
        let is_rare = matches!(mark.key, "warned" | "known");
        (!is_rare || cells.any(|(cell, _)| cell.key == mark.key)).then_some((mark, number))
    });
    let filters = Vec::from_iter(filters);
    let without_trials = gaps::without_trials_naming(run, &tally, IDS_SHOWN);
    let fixed = Standing::Fixed.trials(run);
    let page = Overview {
        frame: Frame::of(run, &tally),
        kit_errors: reasons(run, Standing::KitError, &links),
        fixed: fixed.map(|trial| printable(&trial.spec.name)).collect(),
        fixes: findings::broken(run, &tally)
            .iter()
            .map(|one| Fix::of(run, one))
            .collect(),
        levels,
        table: table::levels_by_transport(&tally),
        gaps: reasons(run, Standing::NotTestable, &links),
        without_trials: without_trials.iter().map(|it| links.plain(it)).collect(),
        notes: run.notes.iter().map(|note| brief(note)).collect(),
        card: run.card.as_ref().map(Card::of),
        filters,
        total: tally.overall().total(),
        sections,
    };
    page.write_into(out)
}

#[derive(Template)]
#[template(path = "overview.html")]
struct Overview {
    frame: Frame,
    kit_errors: Vec<(Prose, Prose)>,
    fixed: Vec<String>,
    fixes: Vec<Fix>,
    /// With the tone of each one's failures.
    levels: Vec<(Level, Counts, &'static str)>,
    table: Vec<Vec<Cell>>,
    gaps: Vec<(Prose, Prose)>,
    without_trials: Vec<Prose>,
    notes: Vec<String>,
    card: Option<Card>,
    filters: Vec<(Mark, usize)>,
    total: usize,
    sections: Vec<Section>,
}

impl Overview {
    /// The tone of the failures in a row of the table, which has headings and then a row a level.
    fn tone_in_row(&self, row: &usize) -> &'static str {
        let level = row.checked_sub(1).and_then(|index| self.levels.get(index));
        level.map_or("bad", |(_, _, tone)| tone)
    }
}

/// Each reason, and the trials that it affects.
fn reasons(run: &RunResult, standing: Standing, links: &Links) -> Vec<(Prose, Prose)> {
    let gaps = gaps::grouped(run, standing).into_iter();
    let texts = gaps.map(|gap| (brief(gap.reason), gap.extent_naming(IDS_SHOWN)));
    (texts.map(|(reason, extent)| (links.plain(&reason), links.plain(&extent)))).collect()
}

/// The most urgent of the failures among these trials, so that one that does not block is no "Fail".
fn worst_failure<'a>(
    run: &RunResult,
    trials: impl Iterator<Item = &'a TrialResult>,
) -> Option<(Mark, &'a TrialResult)> {
    let failed = trials.filter(|trial| Status::of(&trial.outcome) == Status::Fail);
    let worst = failed.min_by_key(|trial| Standing::of(run, trial))?;
    Some((Mark::of_standing(Standing::of(run, worst)), worst))
}

struct Fix {
    mark: Mark,
    id: String,
    summary: Prose,
    transports: String,
    citation: String,
    link: Option<String>,
    /// The name of a trial, and its failure.
    findings: Vec<(String, Facts)>,
    more: Option<String>,
    rerun: Facts,
}

impl Fix {
    fn of(run: &RunResult, broken: &Broken) -> Self {
        let row = broken.row;
        let (shown, hidden) = broken
            .findings
            .split_at(broken.findings.len().min(FINDINGS_SHOWN));
        let findings = shown.iter().map(|finding| {
            let mut facts = Facts::of(run, finding.failure);
            facts.text("also on", Some(&finding.also_on()));
            facts.text("also in", Some(&finding.also_in()));
            facts.text("known", finding.trial.known.as_deref());
            (printable(&finding.trial.spec.name), facts)
        });
        let mut rerun = Facts(Vec::new());
        rerun.command("rerun", findings::rerun(run, row.id, shown));
        Self {
            mark: Mark::of_standing(broken.standing),
            id: printable(row.id),
            summary: prose::with_code(row.summary),
            transports: printable(&broken.transports.join(", ")),
            citation: printable(&findings::citation(run, row.id, row.level)),
            link: run.ledger_of(row.id).link(row.section),
            findings: findings.collect(),
            more: (!hidden.is_empty()).then(|| count(hidden.len(), "other failure")),
            rerun,
        }
    }
}

struct Card {
    /// Each top-level key, with a line for each of its values.
    fields: Vec<(String, Vec<String>)>,
    json: String,
}

impl Card {
    fn of(card: &Value) -> Self {
        let field = |(key, value): (&String, &Value)| {
            let mut lines: Vec<String> = match value {
                Value::Array(items) if items.iter().any(Value::is_object) => {
                    items.iter().take(CARD_LINES_SHOWN).map(outline).collect()
                }
                _ => vec![outline(value)],
            };
            let items = value.as_array().map_or(0, Vec::len);
            if lines.len() == CARD_LINES_SHOWN && items > CARD_LINES_SHOWN {
                lines.push(format!("and {} more", items - CARD_LINES_SHOWN));
            }
            (brief(key), lines.iter().map(|line| brief(line)).collect())
        };
        let fields = card.as_object().into_iter().flatten().take(50).map(field);
        Self {
            fields: fields.collect(),
            json: printable_lines(&clip(&format!("{card:#}"), LONGEST_CARD)),
        }
    }
}

/// A value in a line, without the punctuation of JSON.
fn outline(value: &Value) -> String {
    let member = |(key, value): (&String, &Value)| match value {
        Value::Object(_) => format!("{key}: ({})", outline(value)),
        _ => format!("{key}: {}", outline(value)),
    };
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(outline).collect::<Vec<_>>().join(", "),
        Value::Object(members) => members.iter().map(member).collect::<Vec<_>>().join(" · "),
        _ => value.to_string(),
    }
}

struct Section {
    heading: String,
    link: Option<String>,
    lines: Vec<Line>,
}

struct Line {
    id: String,
    summary: Prose,
    level: Level,
    mark: Mark,
    reason: Option<Prose>,
    /// By transport: the result, and the trial that decided it.
    cells: Vec<Option<(Mark, String)>>,
}

fn sections(run: &RunResult, tally: &Tally, links: &Links) -> Vec<Section> {
    let mut sections = BTreeMap::new();
    for row in &tally.rows {
        // By number, so that 3.1.10 follows 3.1.9; appendices and users' own rules come last.
        let numbers = row
            .section
            .split('.')
            .map(|part| part.parse().unwrap_or(u32::MAX));
        let version = run
            .versions
            .iter()
            .position(|it| it.ledger.get(row.id).is_some());
        let order: (_, Vec<u32>, &str) = (version, numbers.collect(), row.section);
        let section = sections.entry(order).or_insert_with(|| Section {
            heading: printable(&match (run.ledger_of(row.id), run.versions.len()) {
                (ledger, 2..) => format!("{} {}", ledger.title, heading(ledger, row.section)),
                (ledger, _) => heading(ledger, row.section),
            }),
            link: run.ledger_of(row.id).link(row.section),
            lines: Vec::new(),
        });
        section.lines.push(line(run, tally, row, links));
    }
    sections.into_values().collect()
}

fn heading(ledger: &Ledger, section: &str) -> String {
    let title = ledger
        .sections
        .get(section)
        .map_or("", |known| &known.title);
    match section.chars().next() {
        None => "Other requirements".to_owned(),
        Some(first) if first.is_ascii_digit() => format!("§{section} {title}"),
        Some(_) => format!("{section} {title}"),
    }
}

fn line(run: &RunResult, tally: &Tally, row: &Row, links: &Links) -> Line {
    let cell = |transport: &&str| {
        let status = row.status_on(transport)?;
        let (mark, decisive) = worst_failure(run, row.trials_on(transport)).or_else(|| {
            let mut trials = row.trials_on(transport);
            let decisive = trials.find(|trial| Status::of(&trial.outcome) == status)?;
            Some((Mark::of_status(status), decisive))
        })?;
        Some((mark, printable(&decisive.spec.name)))
    };
    let failure = worst_failure(run, row.trials.iter().copied());
    Line {
        id: printable(row.id),
        summary: links.with_code(row.summary),
        level: row.level,
        mark: failure.map_or(Mark::of_status(row.status()), |(mark, _)| mark),
        reason: gaps::why_undecided(run, row).map(|reason| match row.untestable {
            Some(ours) if ours == reason => links.with_code(reason),
            _ => links.plain(&brief(reason)),
        }),
        cells: tally.transports.iter().map(cell).collect(),
    }
}
