//! The A2A protocol.

pub mod agent;
pub mod behavior;
pub mod binding;
pub mod card;
pub mod codegen;
pub mod model;

// Stand-ins until the suite itself lands.
mod settings;
pub use settings::Settings;
pub fn list(_: &Settings) -> Result<Vec<crate::engine::TrialSpec>, crate::engine::Fatal> {
    Err(crate::engine::Fatal::new("the suite is not built yet"))
}
pub fn run(
    _: &tokio::runtime::Runtime,
    _: Settings,
    _: &crate::engine::runner::RunOptions,
    _: &crate::engine::stop::Stop,
) -> Result<crate::engine::RunResult, crate::engine::Fatal> {
    Err(crate::engine::Fatal::new("the suite is not built yet"))
}
