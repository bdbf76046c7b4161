//! Lets another package run the suite from its `cargo test`. This is the public [`Suite`].

use std::{error::Error, process::ExitCode};

use crate::{cli, engine::Fatal};

/// The whole A2A suite, as the `main` of a test target with `harness = false`.
///
/// The target takes every flag, `TCK_*` variable and `agent-tck.toml` key that the program does.
///
/// ```no_run
/// # async fn serve(_: tokio::net::TcpListener) {}
/// fn main() -> std::process::ExitCode {
///     agent_tck::Suite::new().set("strict", true).run(async {
///         let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
///         let url = format!("http://{}", listener.local_addr()?);
///         tokio::spawn(serve(listener));
///         Ok(url)
///     })
/// }
/// ```
#[derive(Default)]
#[must_use = "a suite does nothing until it is run"]
pub struct Suite {
    defaults: Vec<cli::Given>,
}

impl Suite {
    /// A suite with the program's own defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives a default to the setting with this long flag name, such as `"bearer"`. Call it again
    /// to repeat a repeatable one. Flags, the environment and the config file all beat it.
    pub fn set(mut self, name: &str, value: impl ToString) -> Self {
        let value = value.to_string();
        match self.defaults.iter_mut().find(|given| given.name == name) {
            Some(given) => given.values.push(value),
            None => self.defaults.push(cli::Given {
                name: name.to_owned(),
                values: vec![value],
                origin: "Suite::set".to_owned(),
            }),
        }
        self
    }

    /// Awaits `start`, which starts the agent and gives its URL, and tests that agent.
    ///
    /// `start` runs on a multi-threaded Tokio runtime that lasts for the run, so it may spawn the
    /// agent there. It is not awaited under `--list`, or when `--sut-host` names another agent.
    ///
    /// # Panics
    ///
    /// If called from within a Tokio runtime.
    pub fn run(self, start: impl Future<Output = Result<String, Box<dyn Error>>>) -> ExitCode {
        let start = async {
            let started = start.await;
            started.map_err(|error| Fatal(format!("the agent did not start: {error}")))
        };
        cli::run(&self.defaults, Some(Box::pin(start)))
    }
}
