//! Runs the A2A suite against an agent. Called when no command is given.

use std::{path::PathBuf, time::Duration};

use futures_util::future::LocalBoxFuture;
use tokio::runtime::Runtime;

use super::{
    network::NetArgs,
    official::OfficialArgs,
    options::RunArgs,
    rerun::without_userinfo,
    session::{self, say},
    values,
};
use crate::{
    a2a::{
        self, agent,
        card::signature,
        model::{Binding, COMMON, DIALECTS},
    },
    engine::{
        Exit, Fatal, RunResult, console,
        runner::{self, Format, RunOptions},
        stop::Stop,
        text::{count, printable},
    },
};

const REFERENCE_NOTICE: &str =
    "the built-in reference agent; to test your own, pass --sut-host URL";

/// The bindings that one item of `--transport` stands for. The alias keeps clap from unpacking it.
type Bindings = Vec<Binding>;

/// Starts an embedder's own agent, and gives its URL.
pub type Start<'a> = LocalBoxFuture<'a, Result<String, Fatal>>;

#[derive(clap::Args)]
pub struct Args {
    /// The agent: a URL, host:port, or its card's URL [default: the built-in reference agent]
    #[arg(long, value_name = "URL", value_parser = values::host, help_heading = "Agent")]
    sut_host: Option<String>,
    /// Wait this long for an agent that is still starting
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = values::seconds, help_heading = "Agent")]
    wait: Duration,
    /// Use this address in place of the card's; repeatable
    #[arg(long, value_name = "BINDING=URL", value_parser = values::interface_url, help_heading = "Agent")]
    interface_url: Vec<(Binding, String)>,
    /// Send no message and change nothing
    #[arg(long, help_heading = "Agent")]
    read_only: bool,
    /// Send at most this many messages, spent where they test the most
    #[arg(long, value_name = "N", value_parser = values::count, help_heading = "Agent")]
    max_messages: Option<usize>,
    /// Read the card, say what a run would send, and send no message
    #[arg(long, help_heading = "Agent")]
    dry_run: bool,
    /// Words, or @FILE for a data or file part, that bring the agent to a state; repeatable
    #[arg(long, value_name = "BEHAVIOUR=TEXT", value_parser = values::prompt, help_heading = "Agent")]
    prompt: Vec<(String, String)>,
    /// The name by which the agent reaches this machine [default: loopback]
    #[arg(long, value_name = "HOST", help_heading = "Agent")]
    webhook_host: Option<String>,
    /// A public key for the card's signatures, as JWK, JWK Set or PEM; repeatable
    #[arg(long, value_name = "FILE", help_heading = "Agent")]
    card_key: Vec<PathBuf>,

    /// Any of grpc, jsonrpc, http_json [default: all in the card]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = values::bindings, help_heading = "Selection")]
    transport: Vec<Bindings>,
    /// Any of 1.0, 0.3 [default: all in the card]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = values::dialects, help_heading = "Selection")]
    a2a_version: Vec<values::Dialects>,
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
        let (settings, _reference) = args.settings(&runtime, &options, start)?;
        say(&options, &a2a::dry_run(&runtime, settings, &options)?);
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
    let is_reference = args.sut_host.is_none() && start.is_none();

    let runtime = session::runtime()?;
    let result = args.test(&runtime, &options, config, start);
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
        let mut transports = self.transport.concat();
        transports.sort();
        transports.dedup();
        // `all` means whichever the card has.
        if transports.len() == Binding::ALL.len() {
            transports.clear();
        }
        a2a::Settings {
            transports,
            dialects: values::named_dialects(&self.a2a_version),
            scenarios: self.scenarios.clone(),
            ..a2a::Settings::default()
        }
    }

    /// Cargo hands `cargo test NAME` and `--ignored` to every test binary of an embedder's package.
    fn is_meant_for_other_tests(&self) -> Result<bool, Fatal> {
        if self.run.libtest.selects_nothing().is_some() {
            return Ok(true);
        }
        let filters = &self.run.filters;
        if filters.is_empty() || self.sut_host.is_some() {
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
    ) -> Result<(a2a::Settings, Option<agent::Running>), Fatal> {
        let mut settings = a2a::Settings {
            interface_urls: self.interface_url.iter().cloned().collect(),
            wait: self.wait,
            net: self.net.settings()?,
            read_only: self.read_only,
            max_messages: self.max_messages,
            prompts: self.prompt.clone(),
            webhook_host: self.webhook_host.clone(),
            card_keys: self.card_key.clone(),
            ..self.plan()
        };
        // A new release of the kit must not fail a job for a version that its file could not list.
        if self.a2a_version.is_empty() && self.run.write_known_failures.is_none() {
            let later = DIALECTS.into_iter().filter(|it| *it != COMMON);
            settings.unrecorded = later
                .filter(|it| options.known.predates(it.id_prefix))
                .collect();
        }
        // A bad key file is the user's mistake, to be told now and not as a trial's.
        signature::load_keys(&settings.card_keys)?;
        let mut reference = None;
        settings.sut_host = match (&self.sut_host, start) {
            (Some(host), _) => host.clone(),
            (None, Some(start)) => runtime.block_on(start)?,
            (None, None) => {
                let running = runtime.block_on(agent::start(agent::Options {
                    dialects: settings.dialects.clone(),
                    ..agent::Options::fully_featured()
                }))?;
                // The user's credentials and addresses are for another agent.
                [settings.net.primary, settings.net.second] = running.credentials();
                settings.interface_urls.clear();
                settings.card_keys.clear();
                reference.insert(running).url()
            }
        };
        Ok((settings, reference))
    }

    fn test(
        &self,
        runtime: &Runtime,
        options: &RunOptions,
        config: Option<PathBuf>,
        start: Option<Start>,
    ) -> Result<RunResult, Fatal> {
        let (settings, reference) = self.settings(runtime, options, start)?;
        let stop = session::stop_on_signals(runtime)?;

        let subject = match reference {
            Some(_) => REFERENCE_NOTICE.to_owned(),
            None => without_userinfo(&settings.sut_host),
        };
        say(options, &format!("Testing {}\n", printable(&subject)));
        if let Some(path) = config {
            let path = printable(&path.display().to_string());
            say(options, &format!("Settings from {path}\n"));
        }

        let ca_file = settings.net.ca_certs.first().cloned();
        let caller = settings.net.primary.clone();
        let mut result = a2a::run(runtime, settings, options, &stop)?;
        result.replay.ca_file = ca_file;
        result.replay.client_cert = caller.client_cert;
        result.replay.client_key = caller.client_key;
        if reference.is_some() {
            result.notes.push(format!("This is {REFERENCE_NOTICE}"));
        }
        Ok(result)
    }
}
