//! `schema`: prints the JSON Schema of scenario files.

use crate::{
    a2a::scenario,
    engine::{Exit, Fatal, console},
};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<Exit, Fatal> {
    console::out(&format!("{:#}\n", scenario::schema()));
    Ok(Exit::Passed)
}
