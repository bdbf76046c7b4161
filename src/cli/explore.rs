//! `agent-tck explore`: looks for bugs in an A2A agent with generated sequences of calls.

use std::{fs, time::Duration};

use super::{
    agent::AgentArgs,
    network::NetArgs,
    options::RunArgs,
    session::{self, say},
    values,
};
use crate::{
    a2a::explore::{self, Plan},
    engine::{Exit, Fatal},
    report::ReportDir,
};

#[derive(clap::Args)]
pub struct Args {
    /// The same seed gives the same sequences [default: a new one]
    #[arg(long, value_name = "N", help_heading = "Exploration")]
    seed: Option<u64>,
    /// Start no sequence after this long; shrinking may take a minute more
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = values::seconds, help_heading = "Exploration")]
    duration: Duration,
    /// Stop after this many sequences, if the time is not up first
    #[arg(long, value_name = "N", value_parser = values::count, help_heading = "Exploration")]
    sequences: Option<usize>,
    /// Wait this long between the starts of two sequences
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = values::seconds, help_heading = "Exploration")]
    pause: Duration,

    #[command(flatten)]
    agent: AgentArgs,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    net: NetArgs,
}

pub fn run(args: Args) -> Result<Exit, Fatal> {
    if args.run.list {
        return Err(Fatal::new(
            "`explore` has no fixed trials for --list to print",
        ));
    }
    // Before anything else can fail, so that no old verdict outlives this run.
    let dir = session::prepare_reports(&args.run)?;
    remove_findings(&dir)?;
    session::check_known_failures_target(&args.run)?;
    if args.duration.is_zero() || args.sequences == Some(0) {
        return Err(Fatal::new("--duration and --sequences must be above 0"));
    }
    let options = args.run.options()?;
    let plan = Plan {
        // Short enough to type.
        seed: (args.seed).unwrap_or_else(|| uuid::Uuid::new_v4().as_fields().0.into()),
        duration: args.duration,
        most_sequences: args.sequences,
        pause: args.pause,
    };

    let runtime = session::runtime()?;
    let result = (|| {
        let (settings, agent) = args.agent.open(&runtime, &args.net, None)?;
        if settings.read_only {
            return Err(Fatal::new(
                "`explore` sends messages, which --read-only forbids",
            ));
        }
        let stop = session::stop_on_signals(&runtime)?;
        say(
            &options,
            &format!("Exploring {}\nSeed {}\n", agent.name, plan.seed),
        );
        let replay = settings.net.replay();
        let run = || explore::run(&runtime, settings, &plan, &options, &stop);
        let mut result = agent.test(&runtime, &stop, &options, &dir, run)?;
        result.replay = replay;
        Ok(result)
    })();
    // A name lookup in progress would hold up an orderly shutdown.
    runtime.shutdown_background();
    session::conclude(result?, &dir, &args.run, &options)
}

/// Removes the scenario files of an earlier exploration. Other runs leave them, since they run them.
fn remove_findings(dir: &ReportDir) -> Result<(), Fatal> {
    let files = fs::read_dir(dir.path()).into_iter().flatten().flatten();
    let earlier = files.filter(|file| explore::is_finding(&file.path()));
    let names = Vec::from_iter(earlier.filter_map(|file| file.file_name().into_string().ok()));
    ReportDir::clear(
        dir.path(),
        &Vec::from_iter(names.iter().map(String::as_str)),
    )
}
