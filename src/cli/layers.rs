//! Merges the sources of settings for `cli::run`. Flags beat the environment, which beats the
//! config file, which beats an embedder's defaults.
//!
//! A setting from a lower layer is handed to clap as if it had been typed, so that each has one
//! parser and one meaning, and a new flag needs no code here.

use std::{
    env,
    error::Error,
    ffi::OsString,
    path::{Path, PathBuf},
};

use clap::{
    Arg, ArgAction, ArgMatches, Args, Command,
    error::{ContextKind, ErrorKind},
    parser::ValueSource,
};

use super::{config, network::NetArgs, secret};
use crate::engine::Fatal;

/// These say what to do this once, and have no variable or key.
const FLAGS_ONLY: [&str; 6] = ["help", "version", "list", "exact", "no-config", "config"];

/// A setting that was not typed.
#[derive(Clone, Debug)]
pub struct Given {
    /// The flag's long name.
    pub name: String,
    pub values: Vec<String>,
    /// A variable, or a file and line.
    pub origin: String,
}

pub enum Refusal {
    /// Bad usage, or a request for help.
    Clap(clap::Error),
    Other(Fatal),
}

impl From<Fatal> for Refusal {
    fn from(fatal: Fatal) -> Self {
        Self::Other(fatal)
    }
}

pub struct Parsed {
    /// The command line alone.
    pub typed: ArgMatches,
    /// With every layer.
    pub merged: ArgMatches,
    pub config: Option<PathBuf>,
}

pub fn variable(flag: &str) -> String {
    format!("TCK_{}", flag.to_uppercase().replace('-', "_"))
}

/// The command that was named, or the program itself, with its matches.
pub fn leaf<'a>(command: &'a Command, matches: &'a ArgMatches) -> (&'a Command, &'a ArgMatches) {
    let inner = matches
        .subcommand()
        .and_then(|(name, matches)| Some((command.find_subcommand(name)?, matches)));
    inner.map_or((command, matches), |(inner, matches)| leaf(inner, matches))
}

pub fn is_set(matches: &ArgMatches, flag: &Arg) -> bool {
    matches.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine)
}

pub fn parse(command: &Command, argv: &[OsString], defaults: &[Given]) -> Result<Parsed, Refusal> {
    let matches = |argv: &[OsString]| {
        let matches = command.clone().try_get_matches_from(argv);
        matches.map_err(|error| without_secrets(error, command))
    };
    let typed = matches(argv)?;
    let (named, named_matches) = leaf(command, &typed);
    let flags = settable(named, typed.subcommand().is_some());

    let mut settings = from_environment(&flags)?;
    let mut config = None;
    if typed.subcommand().is_none() {
        config = config_file(&typed);
        if let Some(path) = &config {
            let of_file = config::load(path, &flags)?;
            if named_config(&typed).is_none() {
                refuse_command(&of_file, &settings, &typed)?;
            }
            settings.extend(of_file);
        }
        settings.extend_from_slice(defaults);
    }

    let mut taken: Vec<&Arg> = flags.clone();
    taken.retain(|flag| is_set(named_matches, flag));
    let mut added = Vec::new();
    for given in &settings {
        let refuse = |problem| Fatal(format!("{}: {problem}", given.origin));
        let flag = config::find(&flags, &given.name).map_err(refuse)?;
        if !taken.contains(&flag) {
            taken.push(flag);
            let words = words(flag, &given.values);
            added.extend(words.map_err(|why| refuse(format!("{}: {why}", given.name)))?);
        }
    }
    let end = argv.iter().position(|word| word == "--");
    let (flags_part, rest) = argv.split_at(end.unwrap_or(argv.len()));
    Ok(Parsed {
        merged: matches(&[flags_part, &added, rest].concat())?,
        typed,
        config,
    })
}

/// Where the reports would have gone, for a command line or a setting that was refused.
pub fn likely_report_dir(command: &Command, argv: &[OsString]) -> PathBuf {
    let words: Vec<_> = argv.iter().map(|word| word.to_string_lossy()).collect();
    let setting = |name: &str| {
        let flag = format!("--{name}");
        let typed = words.iter().enumerate().rev().find_map(|(at, word)| {
            match word.strip_prefix(&flag)? {
                "" => words.get(at + 1).map(ToString::to_string),
                rest => rest.strip_prefix('=').map(str::to_owned),
            }
        });
        typed.or_else(|| {
            env::var(variable(name))
                .ok()
                .filter(|text| !text.is_empty())
        })
    };
    let configured = || {
        let file = setting("config").unwrap_or_else(|| config::DEFAULT_FILE.into());
        let settings = config::load(Path::new(&file), &settable(command, false)).ok()?;
        let mut given = settings.into_iter().find(|it| it.name == "report-dir")?;
        given.values.pop()
    };
    let dir = setting("report-dir").or_else(configured);
    dir.unwrap_or_else(|| "reports".into()).into()
}

/// The flags that other layers may set. Of a named command, only those of the network.
pub fn settable(command: &Command, named: bool) -> Vec<&Arg> {
    let network = NetArgs::augment_args(Command::new("network"));
    let is_network = |flag: &Arg| {
        network
            .get_arguments()
            .any(|it| it.get_id() == flag.get_id())
    };
    command
        .get_arguments()
        .filter(|flag| {
            flag.get_long()
                .is_some_and(|name| !FLAGS_ONLY.contains(&name))
        })
        .filter(|flag| !flag.is_hide_set() && (!named || is_network(flag)))
        .collect()
}

fn config_file(typed: &ArgMatches) -> Option<PathBuf> {
    if typed.get_flag("no_config") {
        return None;
    }
    let usual = Path::new(config::DEFAULT_FILE);
    named_config(typed).or_else(|| usual.exists().then(|| usual.to_owned()))
}

fn named_config(typed: &ArgMatches) -> Option<PathBuf> {
    let from_environment = env::var_os(variable("config")).filter(|path| !path.is_empty());
    (typed.get_one::<PathBuf>("config").cloned()).or(from_environment.map(PathBuf::from))
}

/// A file that is merely in the working directory may be a stranger's, so it starts no command.
fn refuse_command(of_file: &[Given], above: &[Given], typed: &ArgMatches) -> Result<(), Fatal> {
    let is_start = |given: &&Given| given.name == "start";
    let is_typed = |id: &str| {
        typed.ids().any(|it| it == id) && typed.value_source(id) == Some(ValueSource::CommandLine)
    };
    let is_unused = is_typed("start") || is_typed("list") || above.iter().any(|it| is_start(&it));
    match of_file.iter().find(is_start) {
        Some(given) if !is_unused => Err(Fatal(format!(
            "{}: start runs a command, which only a file that you name may do. \
             If you trust this one, pass --config {}; --no-config leaves it out",
            given.origin,
            config::DEFAULT_FILE
        ))),
        _ => Ok(()),
    }
}

fn from_environment(flags: &[&Arg]) -> Result<Vec<Given>, Fatal> {
    let mut settings = Vec::new();
    for name in flags.iter().filter_map(|flag| flag.get_long()) {
        let origin = variable(name);
        let text = match env::var(&origin) {
            Ok(text) => text,
            Err(env::VarError::NotPresent) => continue,
            Err(_) => return Err(Fatal(format!("{origin} is not UTF-8"))),
        };
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let mut values: Vec<String> = lines.map(str::to_owned).collect();
        // CI systems give an empty variable for one that is not set. That is harmless, except
        // that a job with no host would test the reference agent, and pass.
        match (values.is_empty(), name) {
            (true, "sut-host") => values.push(String::new()),
            (true, _) => continue,
            (false, _) => {}
        }
        let name = name.to_owned();
        settings.push(Given {
            name,
            values,
            origin,
        });
    }
    Ok(settings)
}

/// What to type to give a flag these values, once clap has accepted it.
fn words(flag: &Arg, values: &[String]) -> Result<Vec<OsString>, String> {
    let name = flag.get_long().unwrap_or_default();
    let words: Vec<OsString> = match (flag.get_action(), values) {
        (ArgAction::SetTrue, [value]) => match value.trim().to_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => vec![format!("--{name}").into()],
            "false" | "no" | "off" | "0" => Vec::new(),
            _ => return Err("expected true or false".into()),
        },
        (ArgAction::Append, _) | (_, [_]) => values
            .iter()
            .map(|value| format!("--{name}={value}").into())
            .collect(),
        _ => return Err("expected one value".into()),
    };
    let alone = Command::new(super::NAME).no_binary_name(true).arg(flag);
    match alone.try_get_matches_from(&words) {
        Ok(_) => Ok(words),
        Err(error) => Err(problem(&error)),
    }
}

/// What is wrong with a value, without the value.
fn problem(error: &clap::Error) -> String {
    let choices = error.get(ContextKind::ValidValue).map(ToString::to_string);
    match (error.source(), choices) {
        (Some(source), _) => source.to_string(),
        (None, Some(choices)) if !choices.is_empty() => format!("expected one of {choices}"),
        (None, _) => "expected a value".into(),
    }
}

/// clap quotes a value that it refuses.
fn without_secrets(error: clap::Error, command: &Command) -> Refusal {
    let blamed = error.get(ContextKind::InvalidArg).map(ToString::to_string);
    let name = blamed.as_deref().and_then(|text| text.split(' ').next());
    let secret_flag = name.filter(|name| {
        let mut secrets = command.get_arguments().filter(|it| secret::is_secret(it));
        secrets.any(|flag| flag.get_long() == name.strip_prefix("--"))
    });
    match secret_flag {
        Some(name) if error.kind() == ErrorKind::ValueValidation => {
            Fatal(format!("{name}: {}", problem(&error))).into()
        }
        _ => Refusal::Clap(error),
    }
}
