//! `completions`: a script that teaches a shell the commands and flags.

use clap::CommandFactory;

use crate::engine::{Exit, Fatal, console};

#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Result<Exit, Fatal> {
    let mut script = Vec::new();
    let mut command = super::Cli::command();
    clap_complete::generate(args.shell, &mut command, "agent-tck", &mut script);
    console::out(&String::from_utf8_lossy(&script));
    Ok(Exit::Passed)
}
