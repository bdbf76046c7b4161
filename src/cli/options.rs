//! The flags of the A2A commands that run trials (`suite`, `client`, `explore`), libtest's own
//! among them. The AAEP tests and `aap verify` share only the JUnit flags.

use std::{
    env,
    io::{self, IsTerminal},
    path::PathBuf,
};

use clap::{ColorChoice, ValueEnum};

use super::values;
use crate::engine::{
    Fatal, Level, console,
    known_failures::KnownFailures,
    runner::{DEFAULT_JOBS, Format, RunOptions},
    selection::Selection,
};
use crate::{net::descriptors, report::junit};

/// The levels that one item of `--level` stands for. The alias keeps clap from unpacking it.
type Levels = Vec<Level>;

#[derive(clap::Args, Clone, Debug)]
pub struct RunArgs {
    /// Run only trials whose name holds one of these, such as a requirement ID
    #[arg(value_name = "FILTER", help_heading = "Selection")]
    pub filters: Vec<String>,
    /// Leave out trials whose name holds this; repeatable
    #[arg(long, value_name = "FILTER", help_heading = "Selection")]
    pub skip: Vec<String>,
    /// Filters are whole trial names
    #[arg(long, help_heading = "Selection")]
    pub exact: bool,
    /// Exactly these of must, should, may [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = values::levels, help_heading = "Selection")]
    pub level: Vec<Levels>,
    /// Print the selected trials and run none; needs no agent
    #[arg(long, help_heading = "Selection")]
    pub list: bool,

    /// SHOULD and MAY failures block too
    #[arg(long, help_heading = "Verdict")]
    pub strict: bool,
    /// Stop at the first blocking failure
    #[arg(short = 'x', long, alias = "exitfirst", help_heading = "Verdict")]
    pub fail_fast: bool,
    /// Accept the failures that this file lists
    #[arg(long, value_name = "FILE", help_heading = "Verdict")]
    pub known_failures: Option<PathBuf>,
    /// Write this run's failures, and what it tested, to a file for --known-failures
    #[arg(long, value_name = "FILE", help_heading = "Verdict")]
    pub write_known_failures: Option<PathBuf>,
    /// Fail if less than this share of the applicable MUST requirements was tested
    #[arg(long, value_name = "PERCENT", value_parser = values::percent, help_heading = "Verdict")]
    pub min_coverage: Option<f64>,
    /// Trials in flight
    #[arg(short, long, alias = "test-threads", value_name = "N", default_value_t = DEFAULT_JOBS, value_parser = values::jobs, help_heading = "Connection")]
    pub jobs: usize,

    /// Where reports go
    #[arg(
        long,
        value_name = "DIR",
        default_value = "reports",
        help_heading = "Output"
    )]
    pub report_dir: PathBuf,
    #[command(flatten)]
    pub junit: JunitArgs,
    /// Also print the failures as annotations for GitHub Actions
    #[arg(long, help_heading = "Output")]
    pub annotations: bool,
    /// A line per trial, on a terminal too
    #[arg(short, long, help_heading = "Output")]
    pub verbose: bool,
    /// A character per trial, as --format terse
    #[arg(short, long, help_heading = "Output")]
    pub quiet: bool,
    /// libtest's format; with json, everything else goes to stderr
    #[arg(long, ignore_case = true, help_heading = "Output")]
    format: Option<LibtestFormat>,
    /// When to use colour; auto honours NO_COLOR
    #[arg(
        long,
        value_name = "WHEN",
        default_value = "auto",
        ignore_case = true,
        help_heading = "Output"
    )]
    color: ColorChoice,

    #[command(flatten)]
    pub libtest: LibtestArgs,
}

#[derive(clap::Args, Clone, Debug)]
pub struct JunitArgs {
    /// The JUnit report's form; strict is for readers that validate it
    #[arg(
        long,
        value_name = "FORM",
        default_value = "full",
        ignore_case = true,
        help_heading = "Output"
    )]
    pub junit_form: junit::Form,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum LibtestFormat {
    Pretty,
    Terse,
    Json,
}

// What editors and test runners pass to any test binary. Most of it changes nothing here.
#[derive(clap::Args, Clone, Debug)]
pub struct LibtestArgs {
    #[arg(long, hide = true)]
    ignored: bool,
    #[arg(long, hide = true)]
    bench: bool,
    #[arg(long, hide = true)]
    test: bool,
    #[arg(long, hide = true)]
    include_ignored: bool,
    #[arg(long, hide = true, alias = "no-capture")]
    nocapture: bool,
    #[arg(long, hide = true)]
    show_output: bool,
    #[arg(long, hide = true)]
    report_time: bool,
    #[arg(short = 'Z', hide = true)]
    unstable: Vec<String>,
}

impl LibtestArgs {
    /// The flag that asks for a kind of test which the kit has none of.
    pub fn selects_nothing(&self) -> Option<&'static str> {
        if self.ignored {
            Some("--ignored")
        } else {
            (self.bench && !self.test).then_some("--bench")
        }
    }
}

impl RunArgs {
    pub fn options(&self) -> Result<RunOptions, Fatal> {
        let format = self.format();
        let known = self.known_failures.as_deref().map(KnownFailures::load);
        Ok(RunOptions {
            selection: self.selection(),
            jobs: self.jobs()?,
            strict: self.strict,
            fail_fast: self.fail_fast,
            known: known.transpose()?.unwrap_or_default(),
            format,
            colour: self.colour(format),
        })
    }

    fn jobs(&self) -> Result<usize, Fatal> {
        if self.list {
            return Ok(self.jobs);
        }
        let jobs = descriptors::affordable_jobs(self.jobs)?;
        if jobs < self.jobs {
            console::err(&format!(
                "--jobs is lowered to {jobs}, to stay within the limit on open files (ulimit -n)\n"
            ));
        }
        Ok(jobs)
    }

    fn selection(&self) -> Selection {
        let mut selection = Selection {
            filters: self.filters.clone(),
            skip: self.skip.clone(),
            exact: self.exact,
            levels: self.level.concat(),
        };
        if self.libtest.selects_nothing().is_some() {
            // Every name holds the empty string.
            selection.exact = false;
            selection.skip = vec![String::new()];
        }
        selection
    }

    fn format(&self) -> Format {
        let terminal = io::stdout().is_terminal() && io::stderr().is_terminal() && !dumb_terminal();
        match self.format {
            Some(LibtestFormat::Json) => Format::Json,
            Some(LibtestFormat::Terse) => Format::Terse,
            _ if self.quiet => Format::Terse,
            None if terminal && !self.verbose => Format::Progress,
            _ => Format::Lines,
        }
    }

    fn colour(&self, format: Format) -> bool {
        let terminal = match format {
            Format::Json => io::stderr().is_terminal(),
            _ => io::stdout().is_terminal(),
        };
        let refused = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        match self.color {
            ColorChoice::Always => true,
            ColorChoice::Never => false,
            ColorChoice::Auto => terminal && !refused && !dumb_terminal(),
        }
    }
}

fn dumb_terminal() -> bool {
    env::var_os("TERM").is_some_and(|term| term == "dumb")
}
