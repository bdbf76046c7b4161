//! `aap`: action chains of the Agent Action Protocol.

mod record;
mod verify;

use crate::engine::{Exit, Fatal};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Check chains: fields, hashes, links, session and privacy
    #[command(after_help = "Exit codes: 0 valid, 1 invalid, 2 unreadable or empty.")]
    Verify(verify::Args),
    /// Append decisions, read as JSON lines from standard input, to a chain
    #[command(after_help = record::HELP)]
    Record(record::Args),
}

pub fn run(args: Args) -> Result<Exit, Fatal> {
    match args.command {
        Command::Verify(args) => verify::run(args),
        Command::Record(args) => record::run(args),
    }
}
