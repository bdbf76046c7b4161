//! The flags that say which A2A agent to test and how to reach it, for `suite` and `explore`.
//! It turns them into settings, and starts the user's agent or the reference agent.

use std::{path::PathBuf, time::Duration};

use futures_util::future::LocalBoxFuture;
use tokio::runtime::Runtime;

use super::{
    network::NetArgs,
    rerun::without_userinfo,
    session::say,
    start::{DEFAULT_WAIT, Launch},
    values,
};
use crate::{
    a2a::{self, agent, model::Binding},
    engine::{Fatal, RunResult, runner::RunOptions, stop::Stop, text::printable},
    net::jwk,
    report::ReportDir,
};

pub const REFERENCE_NOTICE: &str =
    "the built-in reference agent; to test your own, pass --sut-host URL";

/// The bindings that one item of `--transport` stands for. The alias keeps clap from unpacking it.
type Bindings = Vec<Binding>;

/// Starts an embedder's own agent, and gives its URL.
pub type Start<'a> = LocalBoxFuture<'a, Result<String, Fatal>>;

#[derive(clap::Args)]
pub struct AgentArgs {
    /// The agent: a URL, host:port, or its card's URL [default: the built-in reference agent]
    #[arg(long, value_name = "URL", value_parser = values::host, help_heading = "Agent")]
    sut_host: Option<String>,
    /// Start the agent with this shell command, and end it afterwards; {port} is a free port
    #[arg(long, value_name = "COMMAND", value_parser = values::command, help_heading = "Agent")]
    start: Option<String>,
    /// Wait this long for an agent that is still starting [default: 60 if the kit starts it, else 0]
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds, help_heading = "Agent")]
    wait: Option<Duration>,
    /// Use this address in place of the card's; repeatable
    #[arg(long, value_name = "BINDING=URL", value_parser = values::interface_url, help_heading = "Agent")]
    interface_url: Vec<(Binding, String)>,
    /// Send no message and change nothing
    #[arg(long, help_heading = "Agent")]
    read_only: bool,
    /// Send at most this many messages, spent where they test the most
    #[arg(long, value_name = "N", value_parser = values::count, help_heading = "Agent")]
    max_messages: Option<usize>,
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
}

/// The agent under test. The reference agent runs until this is dropped.
pub struct Agent {
    /// What to call it, ready for a terminal.
    pub name: String,
    reference: Option<agent::Running>,
    launch: Option<Launch>,
}

impl Agent {
    /// Makes a run, during which the command of `--start` runs, and adds to the result what is
    /// known of the agent itself.
    pub fn test(
        &self,
        runtime: &Runtime,
        stop: &Stop,
        options: &RunOptions,
        dir: &ReportDir,
        run: impl FnOnce() -> Result<RunResult, Fatal>,
    ) -> Result<RunResult, Fatal> {
        let mut result = match &self.launch {
            Some(launch) => {
                say(options, &format!("Starting {}\n", launch.shown()));
                let (mut result, printed) = launch.around(runtime, stop, Some(dir), run)?;
                printed.add_to(&mut result);
                result
            }
            None => run()?,
        };
        if self.reference.is_some() {
            result.notes.push(format!("This is {REFERENCE_NOTICE}"));
        }
        Ok(result)
    }

    /// As `test`, for work that gives no result and writes no reports.
    pub fn ask<T>(
        &self,
        runtime: &Runtime,
        work: impl FnOnce() -> Result<T, Fatal>,
    ) -> Result<T, Fatal> {
        match &self.launch {
            Some(launch) => Ok(launch.around(runtime, &Stop::default(), None, work)?.0),
            None => work(),
        }
    }
}

impl AgentArgs {
    /// Whether the user said which agent to test.
    pub fn names_an_agent(&self) -> bool {
        self.sut_host.is_some() || self.start.is_some()
    }

    /// The settings that decide which interfaces are tested. They need no agent.
    pub fn plan(&self) -> a2a::Settings {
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
            ..a2a::Settings::default()
        }
    }

    /// Whether `--a2a-version` was given, even as `all`.
    pub fn names_versions(&self) -> bool {
        !self.a2a_version.is_empty()
    }

    /// The settings of a run, with the reference agent if neither the user nor `start` gives another.
    pub fn open(
        &self,
        runtime: &Runtime,
        net: &NetArgs,
        start: Option<Start>,
    ) -> Result<(a2a::Settings, Agent), Fatal> {
        let mut settings = a2a::Settings {
            interface_urls: self.interface_url.iter().cloned().collect(),
            wait: (self.wait.or(self.start.as_ref().map(|_| DEFAULT_WAIT))).unwrap_or_default(),
            net: net.settings()?,
            read_only: self.read_only,
            max_messages: self.max_messages,
            prompts: self.prompt.clone(),
            webhook_host: self.webhook_host.clone(),
            card_keys: self.card_key.clone(),
            ..self.plan()
        };
        // A bad key file is the user's mistake, to be told now and not as a trial's.
        jwk::load_keys("--card-key", &settings.card_keys)?;
        let mut reference = None;
        let address = ("--sut-host", self.sut_host.as_deref());
        let launch = |command| Launch::new(command, address, settings.wait, &settings.net);
        let launch = self.start.as_deref().map(launch).transpose()?;
        settings.started_port = launch.as_ref().and_then(|it| it.chosen_port);
        let host = launch
            .as_ref()
            .map(|it| &it.address)
            .or(self.sut_host.as_ref());
        settings.sut_host = match (host, start) {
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
        let name = match reference {
            Some(_) => REFERENCE_NOTICE.to_owned(),
            None => printable(&without_userinfo(&settings.sut_host)).to_string(),
        };
        Ok((
            settings,
            Agent {
                name,
                reference,
                launch,
            },
        ))
    }
}
