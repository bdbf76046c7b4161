//! `aaep validate`: judges files of recorded messages and prints each problem.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use serde_json::json;

use crate::{
    aaep::{
        message::merged,
        validate::{Judged, Options, Problem, validate, within_limit},
    },
    engine::{
        Exit, Fatal, Level, console,
        text::{count, printable},
        verdict,
    },
};

#[derive(clap::Args)]
pub struct Args {
    /// One message, an array of them, or JSON Lines; - or none for standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The conformance level whose rules apply
    #[arg(long, value_name = "1|2|3", default_value = "3", value_parser = super::level)]
    level: u8,
    /// The messages are unrelated: check each alone, and not their order
    #[arg(long)]
    each: bool,
    /// The input is an excerpt: sessions may lack their start, their end or filtered events
    #[arg(long, conflicts_with = "each")]
    partial: bool,
    /// Warnings block too
    #[arg(long, visible_alias = "strict")]
    fail_on_warning: bool,
    /// Show advice as well
    #[arg(short, long)]
    verbose: bool,
    /// Print one JSON object for each file
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Exit, Fatal> {
    let options = Options {
        level: args.level,
        each: args.each,
        partial: args.partial,
    };
    let standard_input = [PathBuf::from("-")];
    let files = if args.files.is_empty() {
        &standard_input[..]
    } else {
        &args.files
    };
    let mut exit = Exit::Passed;
    for path in files {
        let name = if path == Path::new("-") {
            "<stdin>".into()
        } else {
            printable(&path.to_string_lossy())
        };
        let mut judged = match open(path).and_then(|source| validate(source, options)) {
            Ok(judged) => judged,
            Err(problem) => {
                console::err(&format!("error: cannot check {name}: {problem}\n"));
                exit = Exit::NoVerdict;
                continue;
            }
        };
        judged
            .problems
            .retain(|problem| args.verbose || problem.level != Level::May);
        let blocks = |problem: &Problem| {
            problem.level != Level::May && verdict::blocks(problem.level, args.fail_on_warning)
        };
        let valid = !judged.problems.iter().any(blocks);
        exit = exit.max(if valid { Exit::Passed } else { Exit::Failed });
        console::out(&match args.json {
            true => format!(
                "{}\n",
                merged(
                    json!({"version": 1, "file": name, "valid": valid}),
                    json!(judged)
                )
            ),
            false => describe(&name, &judged, valid),
        });
    }
    Ok(exit)
}

fn open(path: &Path) -> Result<Box<dyn Read>, String> {
    if path == Path::new("-") {
        return Ok(Box::new(io::stdin()));
    }
    let file = File::open(path).map_err(|error| error.to_string())?;
    within_limit(file.metadata().map_or(0, |file| file.len()))?;
    Ok(Box::new(file))
}

fn describe(name: &str, judged: &Judged, valid: bool) -> String {
    let mut text = String::new();
    for problem in &judged.problems {
        let Problem {
            line,
            path,
            severity,
            rule,
            section,
            description,
            expected,
            actual,
            ..
        } = problem;
        text += &printable(&format!(
            "{name}:{line}: {severity} {rule} at {path}: expected {expected}, got {actual}"
        ));
        text += &format!("\n  {} (§{section})\n", description.trim_end_matches('.'));
    }
    let tally = |severity| {
        count(
            judged
                .problems
                .iter()
                .filter(|problem| problem.severity == severity)
                .count(),
            severity,
        )
    };
    let more = match judged.unlisted {
        0 => String::new(),
        unlisted => format!(", and {unlisted} more not listed"),
    };
    let verdict = if valid { "valid" } else { "INVALID" };
    text + &format!(
        "{name}: {verdict}: {}, {}, {}{more}\n",
        count(judged.messages, "message"),
        tally("error"),
        tally("warning")
    )
}
