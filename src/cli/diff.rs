//! `diff`: what changed between two runs.

use std::path::PathBuf;

use crate::{
    engine::{Exit, Fatal, console},
    report::diff::{Stored, compare},
};

#[derive(clap::Args)]
pub struct Args {
    /// The earlier run: its compatibility.json, or its report folder
    old: PathBuf,
    /// The later run
    new: PathBuf,
    /// Exit with 1 for a newly failing SHOULD or MAY too, not only for a MUST
    #[arg(long)]
    strict: bool,
}

pub fn run(args: Args) -> Result<Exit, Fatal> {
    let (old, new) = (Stored::load(&args.old)?, Stored::load(&args.new)?);
    let (text, exit) = compare(&old, &new, args.strict)?;
    console::out(&text);
    Ok(exit)
}
