//! `aap verify`: checks chains, prints what it finds and writes reports.

use std::{
    fs::{self, File},
    io::{self, IsTerminal, Read},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use chrono::Utc;
use indicatif::{ProgressBar, ProgressStyle};

use crate::{
    aap::{
        Digest,
        output::{self, Audit, Checked},
        verify::{Expectations, ReportHashes, Verification, verify_on_all_cores},
    },
    cli::options::JunitArgs,
    engine::{Exit, Fatal, console, text::printable},
    report::ReportDir,
};

const STDIN: &str = "-";

#[derive(clap::Args)]
pub struct Args {
    /// Chains in JSON Lines, one session each; `-` is standard input
    #[arg(value_name = "FILE", default_value = STDIN)]
    files: Vec<PathBuf>,

    /// The hash that the chain must end at. Only this shows a dropped tail or a full rewrite
    #[arg(long, value_name = "HASH")]
    head: Option<Digest>,

    /// The JSON report of the run that wrote the chain, to check that it was not edited
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,

    /// Write aap-report.json and aap-junit.xml here
    #[arg(long, value_name = "DIR")]
    report_dir: Option<PathBuf>,

    #[command(flatten)]
    junit: JunitArgs,

    /// A warning (a SHOULD rule) makes a chain invalid too
    #[arg(long)]
    strict: bool,
}

pub fn run(args: Args) -> Result<Exit, Fatal> {
    let prepare = |path| ReportDir::prepare(path, &[output::JSON, output::JUNIT]);
    let dir = args.report_dir.as_deref().map(prepare).transpose()?;
    let clock = Instant::now();
    let mut audit = Audit {
        expectations: expectations(&args)?,
        strict: args.strict,
        started: Utc::now(),
        duration: Duration::ZERO,
        files: Vec::new(),
    };
    for path in &args.files {
        let file = check(path, &audit.expectations);
        let text = output::terminal::render(&audit, &file);
        match file.found.unreadable {
            None => console::out(&text),
            Some(_) => console::err(&text),
        }
        audit.files.push(file);
    }
    audit.duration = clock.elapsed();
    if let Some(dir) = dir {
        for (name, text) in [
            (output::JSON, output::json::render(&audit)),
            (output::JUNIT, audit.junit(args.junit.junit_form)),
        ] {
            let path = dir.write(name, text.as_bytes())?;
            console::out(&format!("wrote {}\n", printable(&path.to_string_lossy())));
        }
    }
    Ok(audit.exit())
}

fn expectations(args: &Args) -> Result<Expectations, Fatal> {
    if args.files.len() > 1 && (args.head.is_some() || args.report.is_some()) {
        return Err(Fatal::new(
            "--head and --report belong to one chain; name one file",
        ));
    }
    let from_stdin = args.files.iter().filter(|path| *path == STDIN).count();
    if from_stdin > 1 {
        return Err(Fatal::new("standard input can be read only once"));
    }
    if from_stdin == 1 && io::stdin().is_terminal() {
        return Err(Fatal::new("name a file to verify, or pipe one in"));
    }
    let hash = |path: &PathBuf| match fs::read(path) {
        Ok(report) => Ok(ReportHashes::of(&report)),
        Err(error) => Err(Fatal(format!(
            "cannot read the report {}: {error}",
            path.display()
        ))),
    };
    Ok(Expectations {
        after: None,
        head: args.head,
        report: args.report.as_ref().map(hash).transpose()?,
    })
}

fn check(path: &Path, expectations: &Expectations) -> Checked {
    if path == STDIN {
        let found = with_progress(io::stdin(), None, expectations);
        return Checked {
            name: "stdin".into(),
            found,
        };
    }
    let found = match File::open(path) {
        Ok(file) => {
            let regular = file.metadata().ok().filter(fs::Metadata::is_file);
            with_progress(file, regular.map(|metadata| metadata.len()), expectations)
        }
        Err(error) => Verification::unreadable(format!("cannot open it: {error}")),
    };
    Checked {
        name: path.display().to_string(),
        found,
    }
}

/// The bar is drawn on standard error, and only if that is a terminal.
fn with_progress(
    input: impl Read + Send + 'static,
    size: Option<u64>,
    expectations: &Expectations,
) -> Verification {
    let (bar, template) = match size {
        Some(size) => (
            ProgressBar::new(size),
            "verifying {wide_bar} {bytes}/{total_bytes}, {eta} left",
        ),
        None => (
            ProgressBar::no_length(),
            "verifying {bytes} at {bytes_per_sec}",
        ),
    };
    if let Ok(style) = ProgressStyle::with_template(template) {
        bar.set_style(style);
    }
    let found = verify_on_all_cores(input, expectations, |bytes| bar.inc(bytes));
    bar.finish_and_clear();
    if found.actions == 0 && found.unreadable.is_none() {
        return Verification::unreadable("it is empty: no actions found");
    }
    found
}
