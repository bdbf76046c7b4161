//! `agent-tck aaep`: the commands for the Agent Accessibility Event Protocol.

mod original;
mod serve;
mod suite;
mod validate;

use crate::engine::{Exit, Fatal};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Test a producer. Accepting its confirmations makes it act; see --read-only
    Producer(Box<suite::ProducerArgs>),
    /// Test a subscriber, with the kit as its producer
    Subscriber(Box<suite::SubscriberArgs>),
    /// Check recorded events and other messages, and their order
    Validate(validate::Args),
    /// Run the reference producer or subscriber on loopback, with any fault
    Serve(serve::Args),
    /// Print the versions of the kit and of the specification
    Version,
}

pub fn run(args: Args) -> Result<Exit, Fatal> {
    match args.command {
        Command::Producer(args) => suite::producer(*args),
        Command::Subscriber(args) => suite::subscriber(*args),
        Command::Validate(args) => validate::run(&args),
        Command::Serve(args) => serve::run(args),
        Command::Version => Ok(original::version()),
    }
}

fn level(text: &str) -> Result<u8, String> {
    let number = text.trim().trim_start_matches(['L', 'l']).parse().ok();
    number
        .filter(|level| (1..=3).contains(level))
        .ok_or("expected 1, 2 or 3".into())
}
