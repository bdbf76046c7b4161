//! `aaep serve`: runs the reference producer or subscriber.

use clap::ValueEnum;

use crate::{
    aaep::{
        producer::parse_endpoint,
        reference::{Fault, producer, subscriber},
        rule::{Role, Rule},
        wire::{HttpLayout, client, duplex::Framing},
    },
    cli::session,
    engine::{Exit, Fatal, console},
    net::{self, Net},
};

#[derive(clap::Args)]
pub struct Args {
    /// Which side to run
    #[arg(default_value = "producer", ignore_case = true)]
    role: Role,
    /// 0 takes a free one
    #[arg(long, default_value_t = 0)]
    port: u16,
    /// Break the rule of this test, named by its ID or the last part of its name
    #[arg(long, value_name = "TEST")]
    fault: Option<String>,
    /// Print the faults
    #[arg(long)]
    list: bool,

    /// Speak only these [default: all]
    #[arg(
        long,
        value_delimiter = ',',
        ignore_case = true,
        help_heading = "Producer"
    )]
    dialect: Vec<HttpLayout>,
    /// Refuse requests without this bearer token
    #[arg(long, help_heading = "Producer")]
    token: Option<String>,
    /// How long a confirmation or clarification stays open
    #[arg(long, value_name = "SECONDS", default_value_t = 3, value_parser = clap::value_parser!(u64).range(1..=86_400), help_heading = "Producer")]
    confirmation_timeout: u64,

    /// Connect out to this producer, over http or ws, instead of listening on TCP
    #[arg(long, value_name = "URL", help_heading = "Subscriber")]
    endpoint: Option<String>,
    /// How messages are delimited on TCP
    #[arg(
        long,
        default_value = "ndjson",
        ignore_case = true,
        help_heading = "Subscriber"
    )]
    framing: Framing,
}

pub fn run(args: Args) -> Result<Exit, Fatal> {
    if args.list {
        let rules = Rule::ALL.iter().filter(|rule| rule.role() == args.role);
        let lines = rules.map(|rule| {
            format!(
                "{:14} {:28} {}\n",
                rule.id(),
                rule.slug(),
                rule.requirement().summary
            )
        });
        console::out(&lines.collect::<String>());
        return Ok(Exit::Passed);
    }
    if args.role == Role::Producer && args.endpoint.is_some() {
        return Err(Fatal::new("--endpoint is for `aaep serve subscriber`"));
    }
    let fault = args
        .fault
        .as_deref()
        .map(|name| Fault::named(args.role, name))
        .transpose()?;
    let runtime = session::runtime()?;
    let stop = session::stop_on_signals(&runtime)?;
    runtime.block_on(async {
        tokio::select! {
            served = serve(args, fault.unwrap_or_default()) => served?,
            () = stop.stopped() => {}
        }
        Ok(Exit::Passed)
    })
}

async fn serve(args: Args, fault: Fault) -> Result<(), Fatal> {
    if let Some(endpoint) = &args.endpoint {
        let (url, socket) = parse_endpoint(endpoint)?;
        let net = Net::new(&net::Settings::default(), &url)?;
        let dialled = client::dial(&net, &url, socket, |_, _| ()).await;
        subscriber::follow(
            dialled.map_err(|why| Fatal(format!("cannot connect to {endpoint}: {why}")))?,
            fault,
        )
        .await;
        return Ok(());
    }
    let refuse = |error| Fatal(format!("cannot listen on port {}: {error}", args.port));
    let bound = net::server::bind(("127.0.0.1", args.port)).await;
    let (listener, address) = bound.map_err(refuse)?;
    if args.role == Role::Subscriber {
        console::out(&format!("The reference subscriber is at tcp://{address}\n"));
        subscriber::serve(listener, args.framing, fault).await;
        return Ok(());
    }
    let options = producer::Options {
        fault,
        dialects: if args.dialect.is_empty() {
            HttpLayout::value_variants().into()
        } else {
            args.dialect
        },
        token: args.token,
        open_for: args.confirmation_timeout,
    };
    let serving = producer::serve(listener, options)?;
    console::out(&format!("The reference producer is at http://{address}\n"));
    serving.await;
    Ok(())
}
