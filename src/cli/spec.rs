//! `spec`: compares the kit with a checkout of the A2A specification.

use std::path::PathBuf;

use crate::{
    a2a::spec::{self, Accounts},
    engine::{
        Exit, Fatal, console,
        text::{count, printable_lines},
    },
};

#[derive(clap::Args)]
pub struct Args {
    /// The root of a checkout of a2aproject/A2A
    #[arg(value_name = "DIR")]
    checkout: PathBuf,
}

pub fn run(args: Args) -> Result<Exit, Fatal> {
    let accounts = Accounts::builtin()?;
    let differences = spec::compare(&accounts, &args.checkout)?;
    for (heading, lines) in &differences {
        console::out(&format!(
            "{heading}\n  {}\n\n",
            printable_lines(&lines.join("\n  "))
        ));
    }
    let total = differences.iter().map(|(_, lines)| lines.len()).sum();
    console::out(&format!(
        "{} from release {}, which the kit follows\n",
        count(total, "difference"),
        accounts.version
    ));
    Ok(if total == 0 {
        Exit::Passed
    } else {
        Exit::Failed
    })
}
