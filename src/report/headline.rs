//! Puts the verdict and its reasons in words, for every report that people read.

use crate::engine::{
    Exit, Level, RunResult,
    tally::Tally,
    text::{brief, count},
    verdict::{self, Standing},
};

pub struct Headline {
    pub exit: Exit,
    /// "PASSED", "FAILED", "NO VERDICT", or "NOTHING TESTED".
    pub word: &'static str,
    /// A run that tested nothing, or that passes with a caution, exits with 0 but is never shown in green.
    pub is_green: bool,
    /// Why, as a printable sentence.
    pub detail: String,
    /// How much of what must hold was tested, and the verdict of each version if there are several.
    pub coverage: String,
    /// Trials by standing, then messages and time.
    pub effort: String,
}

impl Headline {
    pub fn of(run: &RunResult, tally: &Tally) -> Self {
        let exit = verdict::exit(run);
        let tested_any = tally.overall().tested() > 0;
        let is_green = exit == Exit::Passed && tested_any && run.reasons.is_empty();
        let must = tally.level(Level::Must);
        let coverage = format!(
            "Tested {} of {} ({}): {} passed, {} failed.",
            must.tested(),
            count(must.applicable(), "applicable MUST requirement"),
            must.coverage(),
            must.passed,
            must.failed
        );
        Self {
            exit,
            word: word(exit, tested_any),
            is_green,
            detail: detail(run, tally, exit),
            coverage: coverage + &by_version(run, tally),
            effort: effort(run),
        }
    }
}

fn word(exit: Exit, tested_any: bool) -> &'static str {
    match exit {
        Exit::Passed if tested_any => "PASSED",
        Exit::Passed => "NOTHING TESTED",
        Exit::Failed => "FAILED",
        Exit::NoVerdict => "NO VERDICT",
    }
}

/// A sentence for each version, if there are several.
fn by_version(run: &RunResult, tally: &Tally) -> String {
    let sentences = run
        .versions
        .iter()
        .filter(|_| run.versions.len() > 1)
        .map(|version| {
            let counts = Level::ALL.map(|level| version.counts(tally, level));
            let word = word(version.exit(run), counts.iter().any(|it| it.tested() > 0));
            let (title, [must, ..]) = (&version.ledger.title, counts);
            format!(
                " {title}: {word}, with {} of {} tested MUSTs met.",
                must.passed,
                must.tested()
            )
        });
    sentences.collect()
}

fn detail(run: &RunResult, tally: &Tally, exit: Exit) -> String {
    let reasons = verdict::reasons(run).into_iter();
    let mut clauses = Vec::from_iter(reasons.map(|it| brief(it.text.trim_end_matches('.'))));
    if exit == Exit::NoVerdict {
        return format!("{}.", clauses.join("; "));
    }
    let rows_with = |standing: Standing, level: Option<Level>| {
        (tally.rows.iter())
            .filter(|row| level.is_none_or(|level| row.level == level))
            .filter(|row| row.trials.iter().any(|t| Standing::of(run, t) == standing))
            .count()
    };
    let mut tell = |number: usize, noun: &str, rest: &str| {
        if number > 0 {
            clauses.push(format!("{} {rest}", count(number, noun)));
        }
    };
    for level in Level::ALL {
        let noun = format!("{level} requirement");
        tell(rows_with(Standing::Failed, Some(level)), &noun, "failed");
    }
    tell(
        rows_with(Standing::Fixed, None),
        "known failure",
        "now passing but still listed",
    );
    tell(
        rows_with(Standing::Known, None),
        "requirement",
        "failed as known",
    );
    for level in [Level::Should, Level::May] {
        let noun = format!("{level} requirement");
        tell(rows_with(Standing::Warned, Some(level)), &noun, "unmet");
    }
    if !clauses.is_empty() {
        format!("{}.", clauses.join("; "))
    } else if tally.overall().tested() > 0 {
        "every requirement that was tested holds.".to_owned()
    } else {
        "no trial was applicable and testable.".to_owned()
    }
}

/// How many trials have each standing, in [`Standing::ALL`]'s order.
pub fn standings(run: &RunResult) -> [(Standing, usize); 8] {
    let mut counts = Standing::ALL.map(|standing| (standing, 0));
    for trial in &run.trials {
        counts[Standing::of(run, trial) as usize].1 += 1;
    }
    counts
}

/// What a standing is called in a sentence.
pub fn words(standing: Standing) -> &'static str {
    match standing {
        Standing::KitError => "kit error",
        Standing::Failed => "failed",
        Standing::Fixed => "fixed but listed",
        Standing::Warned => "warned",
        Standing::Known => "known to fail",
        Standing::NotTestable => "not testable",
        Standing::Passed => "passed",
        Standing::NotApplicable => "not applicable",
    }
}

fn effort(run: &RunResult) -> String {
    let parts: Vec<String> = (standings(run).into_iter())
        .filter(|(standing, number)| *number > 0 || *standing == Standing::Passed)
        .map(|(standing, number)| format!("{number} {}", words(standing)))
        .collect();
    format!(
        "{} in {:.1} s: {}. {} sent.",
        count(run.trials.len(), "trial"),
        run.duration.as_secs_f64(),
        parts.join(", "),
        count(run.messages_sent, "message")
    )
}
