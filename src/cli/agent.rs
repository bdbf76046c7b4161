//! The flags that say which A2A agent to test and how to reach it, for any command that tests one.
//! It turns them into settings, and starts the reference agent when they name no other.

use std::{path::PathBuf, time::Duration};

use futures_util::future::LocalBoxFuture;
use tokio::runtime::Runtime;

use super::{network::NetArgs, rerun::without_userinfo, values};
use crate::{
    a2a::{self, agent, card::signature, model::Binding},
    engine::{Fatal, RunResult, text::printable},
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

/// The agent under test. One that the kit started runs until this is dropped.
pub struct Agent {
    /// What to call it, ready for a terminal.
    pub name: String,
    reference: Option<agent::Running>,
}

impl Agent {
    /// Adds to a run's result what is known of the agent itself.
    pub fn describe_in(&self, result: &mut RunResult) {
        if self.reference.is_some() {
            result.notes.push(format!("This is {REFERENCE_NOTICE}"));
        }
    }
}

impl AgentArgs {
    /// Whether the user said which agent to test.
    pub fn names_an_agent(&self) -> bool {
        self.sut_host.is_some()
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
            wait: self.wait,
            net: net.settings()?,
            read_only: self.read_only,
            max_messages: self.max_messages,
            prompts: self.prompt.clone(),
            webhook_host: self.webhook_host.clone(),
            card_keys: self.card_key.clone(),
            ..self.plan()
        };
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
        let name = match reference {
            Some(_) => REFERENCE_NOTICE.to_owned(),
            None => printable(&without_userinfo(&settings.sut_host)).to_string(),
        };
        Ok((settings, Agent { name, reference }))
    }
}
