//! `lint`: checks scenario files without an agent.

use std::path::PathBuf;

use crate::{
    a2a::scenario,
    engine::{
        Exit, Fatal, console,
        text::{count, printable_lines},
    },
};

#[derive(clap::Args)]
pub struct Args {
    /// Scenario files, or folders of *.acts.yaml
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
}

pub fn run(args: Args) -> Result<Exit, Fatal> {
    let loaded = scenario::read_paths(&args.paths)?;
    for problem in loaded.warnings.iter().chain(&loaded.errors) {
        console::err(&format!("{}\n\n", printable_lines(problem)));
    }
    let mut summary = format!(
        "{} in {}: {}, {}",
        count(loaded.scenarios.len(), "test"),
        count(loaded.files, "file"),
        count(loaded.errors.len(), "error"),
        count(loaded.warning_count, "warning"),
    );
    let not_run = loaded
        .scenarios
        .iter()
        .filter(|test| test.unsupported.is_some() && test.client.is_none())
        .count();
    if not_run > 0 {
        summary += &format!("; the kit cannot run {not_run} of the tests");
    }
    console::out(&format!("{summary}\n"));
    let clean = loaded.errors.is_empty() && (!args.strict || loaded.warning_count == 0);
    Ok(if clean { Exit::Passed } else { Exit::Failed })
}
