//! The flags of any command that calls an agent: time limits, credentials and TLS.

use std::time::Duration;

use super::values;

#[derive(clap::Args, Clone)]
pub struct NetArgs {
    /// The longest wait for any one answer or event
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = values::timeout, help_heading = "Connection")]
    pub timeout: Duration,
    /// Print every exchange to stderr as it happens
    #[arg(long, help_heading = "Output")]
    pub verbose_log: bool,
}
