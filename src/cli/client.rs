//! `agent-tck client` tests an A2A client, and `agent-tck driver` is the reference client's driver.

use std::{io, path::PathBuf, sync::Arc, time::Duration};

use super::{
    options::RunArgs,
    session::{self, say},
    start, values,
};
use crate::{
    a2a::{
        agent::Running,
        client::{self, Launch, Settings, reference},
        model::Binding,
    },
    engine::{Exit, Fatal, console, runner, text::printable},
};

/// The bindings that one item of `--transport` stands for. The alias keeps clap from unpacking it.
type Bindings = Vec<Binding>;

#[derive(clap::Args)]
pub struct Args {
    /// The shell command that starts your client's driver; `codegen --client` writes one
    #[arg(long, value_name = "COMMAND", required_unless_present_any = ["listen", "list"], help_heading = "Client")]
    command: Option<String>,
    /// With no driver: serve an agent on this port of 127.0.0.1, and judge what is sent to it until Ctrl-C
    #[arg(long, value_name = "PORT", conflicts_with_all = ["command", "scenarios"], help_heading = "Client")]
    listen: Option<u16>,
    /// Make the agent of --listen unusual, as for `serve` (repeatable)
    #[arg(
        long = "variant",
        value_name = "NAME",
        value_delimiter = ',',
        requires = "listen",
        conflicts_with = "command",
        help_heading = "Client"
    )]
    variants: Vec<String>,
    /// Seconds that the client gets for each call
    #[arg(long = "timeout", id = "call_timeout", value_name = "SECONDS", default_value = "5", value_parser = values::timeout, help_heading = "Client")]
    timeout: Duration,
    /// Seconds that the driver may take to start
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = values::timeout, help_heading = "Client")]
    wait: Duration,
    /// Any of grpc, jsonrpc, http_json [default: all that the client has]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = values::bindings, help_heading = "Selection")]
    transport: Vec<Bindings>,
    /// Your own ACTS files, whose client_response tests run beside the kit's; repeatable
    #[arg(long, value_name = "DIR", help_heading = "Selection")]
    scenarios: Vec<PathBuf>,
    #[command(flatten)]
    run: RunArgs,
}

pub fn run(args: Args) -> Result<Exit, Fatal> {
    let settings = Settings {
        transports: args.transport.concat(),
        scenarios: args.scenarios,
        variants: args.variants,
    };
    if args.run.list {
        let specs = client::list(&settings, args.listen.is_some())?;
        runner::list(&specs, &args.run.options()?);
        return Ok(Exit::Passed);
    }
    // Before anything else can fail, so that no old verdict outlives this run.
    let dir = session::prepare_reports(&args.run)?;
    session::check_known_failures_target(&args.run)?;
    let (options, runtime) = (args.run.options()?, session::runtime()?);
    let stop = session::stop_on_signals(&runtime)?;
    let result = match (args.listen, args.command.unwrap_or_default()) {
        (Some(port), _) => {
            let greet = |agent: &Running| say(&options, &greeting(agent));
            client::listen(&runtime, &settings, port, &options, &stop, &greet)
        }
        (None, command) if command.trim().is_empty() => Err(Fatal::new("--command is empty")),
        (None, command) => {
            let hide = Arc::new(start::hider(&command));
            let shown = hide(&command);
            say(
                &options,
                &format!("Testing the client of `{}`\n", printable(&shown)),
            );
            let launch = Launch {
                command,
                wait: args.wait,
                timeout: args.timeout,
                shows_stderr: args.run.verbose,
                hide,
            };
            client::run(&runtime, &settings, launch, &options, &stop)
        }
    };
    runtime.shutdown_background();
    session::conclude(result?, &dir, &args.run, &options)
}

fn greeting(agent: &Running) -> String {
    let mut text = format!("An agent is listening on {}\n", agent.url());
    if let [flag, secret, ..] = agent.choice().kit_flags()[..] {
        text += &format!("It takes the {} {secret}\n", flag.trim_start_matches('-'));
    }
    text + "Point your application at it. Ctrl-C ends the run and writes the reports.\n"
}

#[derive(clap::Args)]
pub struct DriverArgs {
    /// Give the client a bug, by its name or by the ID of the requirement that it breaks (repeatable)
    #[arg(long = "fault", value_name = "NAME", value_delimiter = ',')]
    faults: Vec<String>,
    /// List the faults, and exit
    #[arg(long)]
    list: bool,
}

pub fn drive(args: DriverArgs) -> Result<Exit, Fatal> {
    if args.list {
        for fault in reference::faults::ALL {
            console::out(&format!("{:14} {}\n", fault.requirement, fault.name));
        }
        return Ok(Exit::Passed);
    }
    let (mut client, runtime) = (reference::Client::new(&args.faults)?, session::runtime()?);
    for line in io::stdin().lines() {
        let line = line.map_err(|error| Fatal(format!("cannot read standard input: {error}")))?;
        if !line.trim().is_empty() {
            console::out(&format!("{}\n", runtime.block_on(client.answer(&line))));
        }
    }
    Ok(Exit::Passed)
}
