//! The A2A protocol.

pub mod agent;
pub mod behavior;
pub mod binding;
mod campaign;
pub mod card;
pub mod checks;
mod cleanup;
pub mod codegen;
pub mod given;
mod interface;
pub mod model;
mod plan;
mod run;
pub mod scenario;
mod settings;
pub mod spec;
pub mod trial;
mod watch;
pub mod webhook;

use std::sync::LazyLock;

pub use run::{list, run};
pub use settings::Settings;

use crate::engine::Ledger;

pub fn ledger() -> &'static Ledger {
    static LEDGER: LazyLock<Ledger> = LazyLock::new(|| {
        Ledger::parse(include_str!("../../scenarios/requirements/a2a.yaml"))
            .expect("the embedded ledger is valid")
    });
    &LEDGER
}
