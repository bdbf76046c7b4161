//! `agent-tck serve`: the reference agent, on loopback.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::values::{self, Dialects};
use crate::{
    a2a::{
        agent::{
            self, Options, TlsFiles,
            catalog::{self, Choice, Fault},
        },
        model::Dialect,
    },
    engine::{Exit, Fatal, console},
};

#[derive(clap::Args)]
pub struct Args {
    /// The port on 127.0.0.1; 0 takes any free one
    #[arg(long, default_value_t = 9999)]
    port: u16,
    /// Serve any of 1.0, 0.3 [default: 1.0]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = values::dialects)]
    a2a_version: Vec<Dialects>,
    /// Give the agent a bug that breaks one requirement (repeatable)
    #[arg(long = "fault", value_name = "NAME", value_delimiter = ',')]
    faults: Vec<String>,
    /// Make the agent unusual but legal (repeatable)
    #[arg(long = "variant", value_name = "NAME", value_delimiter = ',')]
    variants: Vec<String>,
    /// Serve TLS with this PEM certificate chain, which must be valid for 127.0.0.1
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The PEM private key of --tls-cert
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// List the faults and variants, and exit
    #[arg(long)]
    list: bool,
    /// Write the list as JSON
    #[arg(long, requires = "list")]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit, Fatal> {
    if args.list {
        console::out(&if args.json {
            format!("{:#}\n", as_json()?)
        } else {
            as_text()
        });
        return Ok(Exit::Passed);
    }
    let options = Options {
        port: args.port,
        faults: args.faults,
        variants: args.variants,
        dialects: values::named_dialects(&args.a2a_version),
        tls: args
            .tls_cert
            .zip(args.tls_key)
            .map(|(certificate, key)| TlsFiles { certificate, key }),
    };
    let runtime = tokio::runtime::Runtime::new()
        .map_err(|error| Fatal(format!("cannot start the runtime: {error}")))?;
    runtime.block_on(async {
        let running = agent::start(options).await?;
        console::out(&greeting(&running.url(), running.choice()));
        tokio::signal::ctrl_c()
            .await
            .map_err(|error| Fatal(format!("cannot wait for Ctrl-C: {error}")))?;
        Ok(Exit::Passed)
    })
}

fn greeting(url: &str, choice: &Choice) -> String {
    let mut text = format!("The reference agent is listening on {url}\n");
    for variant in &choice.variants {
        text += &format!("  variant  {}: {}\n", variant.name, variant.summary);
    }
    for Fault {
        name,
        summary,
        requirement,
        ..
    } in &choice.faults
    {
        text += &format!("  fault    {name}: {summary} (breaks {requirement})\n");
    }
    let command = [vec!["agent-tck", "--sut-host", url], choice.kit_flags()].concat();
    text + &format!("Test it with: {}\n", command.join(" "))
}

/// Where a fault shows, by the transport names of reports.
fn transports(fault: &Fault) -> Vec<String> {
    let dialect = Dialect::of_requirement(fault.requirement);
    match fault.bindings {
        [] => vec![dialect.label("agent_card")],
        bindings => bindings.iter().map(|it| dialect.label(it.name())).collect(),
    }
}

fn as_text() -> String {
    let mut text = String::from("Variants (--variant NAME):\n");
    for variant in catalog::variants() {
        text += &format!("  {:34} {}\n", variant.name, variant.summary);
    }
    text += "\nFaults (--fault NAME):\n";
    for fault in catalog::faults() {
        text += &format!(
            "  {:46} {:28} {}",
            fault.name, fault.requirement, fault.summary
        );
        if matches!(fault.bindings.len(), 1 | 2) {
            text += &format!(" [{}]", transports(fault).join(", "));
        }
        text += "\n";
    }
    text
}

fn as_json() -> Result<Value, Fatal> {
    const NONE: [&str; 0] = [];
    let names = |choice: &Choice| {
        choice
            .variants
            .iter()
            .map(|each| each.name)
            .collect::<Vec<_>>()
    };
    let mut variants = Vec::new();
    for variant in catalog::variants() {
        let choice = Choice::of(&NONE, &[variant.name])?;
        variants.push(json!({
            "name": variant.name,
            "summary": variant.summary,
            "departs_from": variant.departs_from,
            "turns_on": names(&choice),
            "kit_flags": choice.kit_flags(),
        }));
    }
    let mut faults = Vec::new();
    for fault in catalog::faults() {
        let choice = Choice::of(&[fault.name], &NONE)?;
        faults.push(json!({
            "name": fault.name,
            "summary": fault.summary,
            "requirement": fault.requirement,
            "transports": transports(fault),
            "turns_on": names(&choice),
            "kit_flags": choice.kit_flags(),
        }));
    }
    Ok(json!({"version": 1, "variants": variants, "faults": faults}))
}
