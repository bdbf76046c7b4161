//! `agent-tck codegen`: writes a test agent for an official SDK, or a driver for its client.

use std::{env, path::PathBuf};

use crate::{
    a2a::{
        behavior::{self, Behaviors},
        codegen::{self, Target},
    },
    engine::{Exit, Fatal, console},
};

#[derive(clap::Args)]
pub struct Args {
    /// The SDK to write the agent for
    #[arg(long, ignore_case = true)]
    target: Target,
    /// The folder to write to; files there that were not generated are never replaced
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Your own *.feature files, which add to the built-in behaviours and replace those of the same prefix
    #[arg(long, value_name = "DIR")]
    behaviors: Option<PathBuf>,
    /// Write only src/, into a Maven module that exists, such as `tck` in a clone of a2a-java
    #[arg(long)]
    into_module: bool,
    /// Write a driver for the SDK's client, for `agent-tck client --command`
    #[arg(long, conflicts_with_all = ["behaviors", "into_module"])]
    client: bool,
}

pub fn run(args: Args) -> Result<Exit, Fatal> {
    if args.client {
        return driver(&args);
    }
    let mut behaviors = behavior::builtin().clone();
    if let Some(path) = &args.behaviors {
        behaviors.overlay(Behaviors::load(path)?);
    }
    let version = match args.target {
        Target::Java => java_sdk_version()?,
        _ => String::new(),
    };
    let mut files = codegen::generate(args.target, &behaviors, &version);
    let out = args.out.display();
    if args.into_module {
        if args.target != Target::Java {
            return Err(Fatal::new("--into-module needs --target a2a-java"));
        }
        if !args.out.join("pom.xml").is_file() {
            return Err(Fatal::new(format!(
                "{out} has no pom.xml; --into-module needs a Maven module, such as `tck` in a clone of a2a-java"
            )));
        }
        files.retain(|file| file.path.starts_with("src/"));
    }
    codegen::write(&args.out, &files)?;

    let (count, behaviors) = (files.len(), behaviors.iter().count());
    console::out(&format!(
        "Wrote {count} files with {behaviors} behaviours to {out}\n"
    ));
    if !args.into_module {
        console::out(&format!(
            "Start the agent there with:\n  {}\n",
            args.target.start_command()
        ));
    }
    Ok(Exit::Passed)
}

fn driver(args: &Args) -> Result<Exit, Fatal> {
    let driver = codegen::generate_driver(args.target).zip(args.target.driver_commands());
    let (files, [build, start]) = driver.ok_or_else(|| {
        Fatal::new("that target has no driver; docs/clients.md says how to write one")
    })?;
    codegen::write(&args.out, &files)?;
    console::out(&format!(
        "Wrote {} files to {}\nBuild the driver there, and test the client, with:\n  {build}\n  agent-tck client --command '{start}'\n",
        files.len(),
        args.out.display()
    ));
    Ok(Exit::Passed)
}

fn java_sdk_version() -> Result<String, Fatal> {
    const NAME: &str = "A2A_JAVA_SDK_VERSION";
    let version = env::var_os(NAME).unwrap_or_default();
    match version.to_string_lossy().trim() {
        "" => Ok(codegen::JAVA_SDK_VERSION.into()),
        version
            if version
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || ".-_".contains(c)) =>
        {
            Ok(version.into())
        }
        version => Err(Fatal::new(format!(
            "{NAME} is {version:?}, which is no Maven version like {}",
            codegen::JAVA_SDK_VERSION
        ))),
    }
}
