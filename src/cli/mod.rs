//! The command line. Each command has a file; running the A2A suite needs no command.

mod completions;
mod diff;
pub mod network;
pub mod options;
mod serve;
mod values;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::engine::{Exit, Fatal, console};

/// Tests an A2A agent against the specification, on gRPC, JSON-RPC and HTTP+JSON.
#[derive(Parser)]
#[command(name = "agent-tck", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Compare the reports of two runs
    Diff(diff::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
    /// Run the reference agent on loopback, with any faults and variants
    Serve(serve::Args),
}

impl Command {
    fn run(self) -> Result<Exit, Fatal> {
        match self {
            Self::Diff(args) => diff::run(args),
            Self::Completions(args) => completions::run(args),
            Self::Serve(args) => serve::run(args),
        }
    }
}

/// Runs the program with this process's arguments.
pub fn main() -> ExitCode {
    let ended = match Cli::parse().command {
        Some(command) => command.run(),
        None => Err(Fatal::new("name a command; see --help")),
    };
    let exit = ended.unwrap_or_else(|fatal| {
        console::err(&format!("error: {fatal}\n"));
        Exit::NoVerdict
    });
    ExitCode::from(exit as u8)
}
