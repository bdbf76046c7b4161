//! Runs the A2A suite against an agent. Called when no command is given.

use std::path::PathBuf;

use tokio::runtime::Runtime;

use super::{
    agent::{Agent, AgentArgs, REFERENCE_NOTICE, Start},
    network::NetArgs,
    official::OfficialArgs,
    options::RunArgs,
    session::{self, say},
};
use crate::{
    a2a::{
        self,
        model::{COMMON, DIALECTS},
    },
    engine::{
        Exit, Fatal, RunResult, console,
        runner::{self, Format, RunOptions},
        stop::Stop,
        text::{count, printable},
    },
    report::ReportDir,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    agent: AgentArgs,
    /// Read the card, say what a run would send, and send no message
    #[arg(long, help_heading = "Agent")]
    dry_run: bool,
    /// Your own scenarios, to run beside the kit's; repeatable
    #[arg(long, value_name = "DIR", help_heading = "Selection")]
    scenarios: Vec<PathBuf>,

    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    net: NetArgs,
    #[command(flatten)]
    official: OfficialArgs,
}

pub fn run(mut args: Args, config: Option<PathBuf>, start: Option<Start>) -> Result<Exit, Fatal> {
    let keywords = args.official.filters();
    args.run.filters.extend(keywords.filters);
    args.run.skip.extend(keywords.skip);
    args.run.verbose |= args.net.verbose_log;
    if args.run.list {
        let options = args.run.options()?;
        runner::list(&a2a::list(&args.plan())?, &options);
        if options.format == Format::Lines || options.format == Format::Progress {
            let messages = count(a2a::messages_for_list(&args.plan(), &options)?, "message");
            console::err(&format!(
                "These send about {messages}; --dry-run says which, for your agent\n"
            ));
        }
        return Ok(Exit::Passed);
    }
    if args.dry_run {
        let (options, runtime) = (args.run.options()?, session::runtime()?);
        let (settings, agent) = args.settings(&runtime, &options, start)?;
        let forecast = agent.ask(&runtime, || a2a::dry_run(&runtime, settings, &options))?;
        say(&options, &forecast);
        return Ok(Exit::Passed);
    }
    if start.is_some() && args.is_meant_for_other_tests()? {
        let options = args.run.options()?;
        runner::run(&session::runtime()?, Vec::new(), &options, &Stop::default());
        console::out(&runner::total(&RunResult::default(), &options));
        return Ok(Exit::Passed);
    }

    // Before anything else can fail, so that no old verdict outlives this run.
    let (dir, copies) = (
        session::prepare_reports(&args.run),
        args.official.prepare_copies(),
    );
    let (dir, copies) = (dir?, copies?);
    session::check_known_failures_target(&args.run)?;
    if let Some(flag) = args.run.libtest.selects_nothing() {
        return Err(Fatal(format!("{flag} selects no trial")));
    }
    let options = args.run.options()?;
    let is_reference = !args.agent.names_an_agent() && start.is_none();

    let runtime = session::runtime()?;
    let result = args.test(&runtime, &options, &dir, config, start);
    // A name lookup in progress would hold up an orderly shutdown.
    runtime.shutdown_background();
    let exit = session::conclude(result?, &dir, &args.run, &options)?;
    if let Some(copies) = copies {
        copies.write(&dir)?;
    }
    if is_reference {
        say(&options, &format!("That was {REFERENCE_NOTICE}\n"));
    }
    Ok(exit)
}

/// Whether some trial's name has this whole word.
pub fn has_trial_named(word: &str) -> bool {
    let specs = a2a::list(&a2a::Settings::default()).unwrap_or_default();
    let mut words = specs.iter().flat_map(|spec| spec.name.split([':', '-']));
    words.any(|each| each == word)
}

impl Args {
    /// The settings that decide which trials there are.
    fn plan(&self) -> a2a::Settings {
        a2a::Settings {
            scenarios: self.scenarios.clone(),
            ..self.agent.plan()
        }
    }

    /// Cargo hands `cargo test NAME` and `--ignored` to every test binary of an embedder's package.
    fn is_meant_for_other_tests(&self) -> Result<bool, Fatal> {
        if self.run.libtest.selects_nothing().is_some() {
            return Ok(true);
        }
        let filters = &self.run.filters;
        if filters.is_empty() || self.agent.names_an_agent() {
            return Ok(false);
        }
        let specs = a2a::list(&self.plan())?;
        let matches = |filter: &String| specs.iter().any(|spec| spec.name.contains(filter));
        Ok(!filters.iter().any(matches))
    }

    /// With the reference agent, if the user named no other.
    fn settings(
        &self,
        runtime: &Runtime,
        options: &RunOptions,
        start: Option<Start>,
    ) -> Result<(a2a::Settings, Agent), Fatal> {
        let (mut settings, agent) = self.agent.open(runtime, &self.net, start)?;
        settings.scenarios = self.scenarios.clone();
        // A new release of the kit must not fail a job for a version that its file could not list.
        let resolved = |path: &Option<PathBuf>| path.as_ref()?.canonicalize().ok();
        let written = resolved(&self.run.write_known_failures);
        let is_rewritten = written.is_some() && written == resolved(&self.run.known_failures);
        if !self.agent.names_versions() && !is_rewritten {
            let later = DIALECTS.into_iter().filter(|it| *it != COMMON);
            settings.unrecorded = later
                .filter(|it| options.known.predates(it.id_prefix))
                .collect();
        }
        Ok((settings, agent))
    }

    fn test(
        &self,
        runtime: &Runtime,
        options: &RunOptions,
        dir: &ReportDir,
        config: Option<PathBuf>,
        start: Option<Start>,
    ) -> Result<RunResult, Fatal> {
        let (settings, agent) = self.settings(runtime, options, start)?;
        let stop = session::stop_on_signals(runtime)?;

        say(options, &format!("Testing {}\n", agent.name));
        if let Some(path) = config {
            let path = printable(&path.display().to_string());
            say(options, &format!("Settings from {path}\n"));
        }

        let replay = settings.net.replay();
        let run = || a2a::run(runtime, settings, options, &stop);
        let mut result = agent.test(runtime, &stop, options, dir, run)?;
        result.replay = replay;
        Ok(result)
    }
}
