//! Parses the command line for `main` and `embed`. Each command has a file of its own.

mod aaep;
mod aap;
mod agent;
mod client;
mod codegen;
mod completions;
mod config;
mod diff;
mod explain;
mod explain_others;
mod explore;
mod layers;
mod lint;
pub mod network;
mod official;
pub mod options;
mod rerun;
mod schema;
mod secret;
mod serve;
mod session;
mod signals;
mod spec;
mod start;
mod suite;
mod values;

use std::{env, ffi::OsString, panic, path::PathBuf, process::ExitCode};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

pub use self::layers::Given;
use self::layers::Refusal;
use crate::engine::{Exit, Fatal, console, text::printable_lines};

const NAME: &str = "agent-tck";

const AFTER_HELP: &str = "\
Each long flag is also a variable (--sut-host is TCK_SUT_HOST) and a key in agent-tck.toml.
Flags beat the environment, which beats the file. `cargo test -- FLAGS` is the same program.

Exit codes: 0 nothing blocking failed; 1 something blocking failed; 2 no verdict.";

/// Tests an A2A agent against the specification, on gRPC, JSON-RPC and HTTP+JSON.
#[derive(Parser)]
#[command(name = NAME, bin_name = NAME, version, after_help = AFTER_HELP)]
#[command(args_conflicts_with_subcommands = true, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// Read settings from this file [default: ./agent-tck.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Read no config file
    #[arg(long, conflicts_with = "config")]
    no_config: bool,
    #[command(flatten)]
    suite: suite::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Test AAEP producers and subscribers, and check recorded events
    Aaep(aaep::Args),
    /// Test an A2A client, through a driver or by listening to it
    Client(Box<client::Args>),
    /// Be the driver of the reference client, with any faults
    Driver(client::DriverArgs),
    /// Compare the reports of two runs
    Diff(diff::Args),
    /// Write a test agent with all behaviours for an official SDK, or a driver for its client
    Codegen(codegen::Args),
    /// Verify or record an action chain of the Agent Action Protocol
    Aap(aap::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
    /// Run the reference agent on loopback, with any faults and variants
    Serve(serve::Args),
    /// Show a requirement, its section and its tests
    Explain(explain::Args),
    /// Look for bugs in an A2A agent with generated sequences of calls
    Explore(Box<explore::Args>),
    /// Check scenario files, without an agent
    Lint(lint::Args),
    /// Print the JSON Schema of scenario files, for editors
    Schema(schema::Args),
    /// Compare the kit with a checkout of the A2A specification
    Spec(spec::Args),
}

impl Command {
    fn run(self) -> Result<Exit, Fatal> {
        match self {
            Self::Aaep(args) => aaep::run(args),
            Self::Client(args) => client::run(*args),
            Self::Driver(args) => client::drive(args),
            Self::Diff(args) => diff::run(args),
            Self::Codegen(args) => codegen::run(args),
            Self::Aap(args) => aap::run(args),
            Self::Completions(args) => completions::run(args),
            Self::Serve(args) => serve::run(args),
            Self::Explain(args) => explain::run(args),
            Self::Explore(args) => explore::run(*args),
            Self::Lint(args) => lint::run(args),
            Self::Schema(args) => schema::run(args),
            Self::Spec(args) => spec::run(args),
        }
    }
}

/// Runs the program with this process's arguments and environment, as `agent-tck` does.
pub fn main() -> ExitCode {
    run(&[], None)
}

pub fn run(defaults: &[Given], start: Option<agent::Start>) -> ExitCode {
    let ended = panic::catch_unwind(panic::AssertUnwindSafe(|| dispatch(defaults, start)));
    let exit = match ended {
        Ok(Ok(exit)) => exit,
        Ok(Err(Refusal::Clap(error))) => {
            let printed = error.print();
            if error.use_stderr() {
                Exit::NoVerdict
            } else {
                console::note(printed);
                Exit::Passed
            }
        }
        Ok(Err(Refusal::Other(fatal))) => {
            console::err(&format!("error: {}\n", printable_lines(&fatal.0)));
            Exit::NoVerdict
        }
        // The panic has printed itself. It says nothing about the agent.
        Err(_) => Exit::NoVerdict,
    };
    if let Some(error) = console::lost_output() {
        console::err(&format!(
            "error: cannot write to standard output: {error}\n"
        ));
        return ExitCode::from(Exit::NoVerdict as u8);
    }
    ExitCode::from(exit as u8)
}

fn dispatch(defaults: &[Given], start: Option<agent::Start>) -> Result<Exit, Refusal> {
    let definition = Cli::command();
    let mut argv: Vec<OsString> = env::args_os().collect();
    let first = argv.get(1).and_then(|word| word.to_str()).unwrap_or("");
    let is_suite = first != "help" && definition.find_subcommand(first).is_none();
    if is_suite {
        if start.is_none() {
            refuse_misspelled_command(&definition, first)?;
        }
        argv = official::without_separators(argv);
    }
    let parsed = layers::parse(&definition, &argv, defaults).inspect_err(|refusal| {
        let is_help = matches!(refusal, Refusal::Clap(error) if !error.use_stderr());
        if is_suite && !is_help && !argv.iter().any(|word| word == "--list") {
            session::remove_reports(&layers::likely_report_dir(&definition, &argv));
        }
    })?;
    if is_suite && start.is_none() {
        let filters = parsed
            .typed
            .get_many::<String>("filters")
            .into_iter()
            .flatten();
        for word in filters.filter(|word| definition.find_subcommand(word).is_some()) {
            refuse_misspelled_command(&definition, word)?;
        }
    }
    rerun::remember(&definition, &parsed);
    let cli = Cli::from_arg_matches(&parsed.merged).map_err(Refusal::Clap)?;
    Ok(match cli.command {
        Some(command) => command.run()?,
        None => suite::run(cli.suite, parsed.config, start)?,
    })
}

/// Taken for a filter, `dif OLD NEW` would start a run and remove the reports that it names.
fn refuse_misspelled_command(definition: &clap::Command, word: &str) -> Result<(), Fatal> {
    let mut names = definition.get_subcommands().map(clap::Command::get_name);
    let is_close = |name: &&str| strsim::osa_distance(&word.to_lowercase(), name) <= name.len() / 3;
    match names.find(is_close) {
        Some(name) if !suite::has_trial_named(word) => Err(Fatal(format!(
            "no trial is named {word:?}; for the command, start with `{NAME} {name}`"
        ))),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_and_commands_are_consistent() {
        Cli::command().debug_assert();
    }
}
