//! The flags and the command that users know from the AAEP project's own suite, and the network
//! flags in AAEP's words. Used by `aaep` and its `suite`.

use clap::Arg;

use crate::{
    aaep::ledger,
    engine::{Exit, Fatal, console},
};

/// That suite runs the same tests under each.
const PROFILES: [&str; 6] = [
    "default",
    "langchain-mode",
    "middleware-mode",
    "tool-mode",
    "bridge-mode",
    "manual-mode",
];

#[derive(clap::Args)]
pub struct Flags {
    #[arg(long, hide = true, value_name = "NAME")]
    profile: Option<String>,
    #[arg(long, hide = true, value_name = "URIS")]
    extensions: Vec<String>,
}

impl Flags {
    /// A remark for the reports, if any. What the kit cannot test is refused, since a pass would
    /// seem to cover it.
    pub fn note(&self) -> Result<Option<String>, Fatal> {
        if self.extensions.iter().any(|uris| !uris.trim().is_empty()) {
            return Err(Fatal::new(
                "--extensions: the kit has no tests of a particular extension. Leave the flag out: \
                 every run checks how extensions are declared and that unknown ones are tolerated. \
                 To check an extension's own fields, use its schema or fixtures",
            ));
        }
        let Some(profile) = self.profile.as_deref().map(str::to_lowercase) else {
            return Ok(None);
        };
        if !PROFILES.contains(&profile.as_str()) {
            return Err(Fatal(format!(
                "--profile takes one of {}. For a published profile (§7.10), pass the --level \
                 that it requires, and run its own fixtures",
                PROFILES.join(", ")
            )));
        }
        Ok((profile != PROFILES[0]).then(|| {
            format!("--profile {profile} changes no test; --prompt and --skip adapt a run")
        }))
    }
}

pub fn version() -> Exit {
    let (kit, specification) = (env!("CARGO_PKG_VERSION"), &ledger().version);
    console::out(&format!(
        "agent-tck {kit}\nAAEP specification version: {specification}\n"
    ));
    Exit::Passed
}

/// The network flags are described for A2A, which has agent cards, gRPC and a second caller.
pub fn reworded(flag: Arg) -> Arg {
    let name = flag.get_long().unwrap_or_default();
    let help = flag.get_help().map(ToString::to_string).unwrap_or_default();
    if name.starts_with("second-") || name == "api-key" {
        flag.hide(true)
    } else if name == "header" {
        flag.help("A header for every request, such as an API key; repeatable")
    } else if let Some((own, _)) = help
        .split_once(" [default:")
        .filter(|_| help.contains("card"))
    {
        flag.help(own.to_owned())
    } else {
        flag
    }
}
