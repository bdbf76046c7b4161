//! `aaep producer` and `aaep subscriber`: run the AAEP tests and write their reports.

use std::{
    env,
    io::{self, IsTerminal},
    path::{Path, PathBuf},
    time::Duration,
};

use super::original;
use crate::{
    aaep::{
        self, Target, producer,
        report::{self, Report},
        rule::{Role, Rule},
        subscriber,
        wire::{HttpLayout, duplex::Framing},
    },
    aap,
    cli::{
        network::NetArgs,
        options::JunitArgs,
        rerun, session,
        start::{DEFAULT_WAIT, Launch},
        values,
    },
    engine::{
        Exit, Fatal, console,
        known_failures::KnownFailures,
        runner::{self, DEFAULT_JOBS, Format, RunOptions},
        selection::Selection,
        verdict,
    },
    net::{self, jwk},
    report::{JUNIT, ReportDir, junit},
};

const SESSION_LOG: &str = "session.jsonl";
const FILES: [&str; 4] = [report::HTML, report::JSON, JUNIT, SESSION_LOG];

#[derive(clap::Args)]
#[command(mut_args = original::reworded)]
pub struct ProducerArgs {
    /// The producer: an http, https, ws or wss URL
    #[arg(long, value_name = "URL", required_unless_present_any = ["list", "start"])]
    endpoint: Option<String>,
    /// Start the producer with this shell command, and end it afterwards; {port} is a free port
    #[arg(long, value_name = "COMMAND", value_parser = values::command)]
    start: Option<String>,
    /// Wait this long for the command of --start to listen [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds, requires = "start")]
    wait: Option<Duration>,
    /// How it carries AAEP [default: detected]
    #[arg(long, ignore_case = true)]
    dialect: Option<HttpLayout>,
    /// What makes it do something: plain, stream, tool, error, cancel, confirmation, clarification or handoff; repeatable
    #[arg(long, value_name = "KIND=TEXT")]
    prompt: Vec<producer::Prompt>,
    /// Start no session and send no reply: listen for this long, and judge what passes
    #[arg(long, value_name = "SECONDS", value_parser = values::timeout)]
    watch: Option<Duration>,
    /// Accept no confirmation, and let none be accepted by default
    #[arg(long)]
    read_only: bool,
    /// Public keys for a signed manifest: JWK, JWK Set or PEM; repeatable
    #[arg(long, value_name = "FILE")]
    jwks: Vec<PathBuf>,
    /// Sessions in flight
    #[arg(short, long, value_name = "N", default_value_t = DEFAULT_JOBS, value_parser = values::jobs)]
    jobs: usize,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
#[command(mut_args = original::reworded)]
pub struct SubscriberArgs {
    /// A subscriber that listens: tcp://HOST:PORT, or a ws or http URL
    #[arg(long, alias = "endpoint", value_name = "URL", required_unless_present_any = ["listen", "list"])]
    connect: Option<String>,
    /// Wait for a subscriber that connects out, at PORT, HOST:PORT or tcp://HOST:PORT
    #[arg(long, value_name = "ADDRESS", conflicts_with = "connect", num_args = 0..=1, default_missing_value = "127.0.0.1:0")]
    listen: Option<String>,
    /// How messages are delimited on TCP [default: as the subscriber speaks first, else ndjson]
    #[arg(long, ignore_case = true)]
    framing: Option<Framing>,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
struct Common {
    /// The conformance level, which takes in those below it
    #[arg(long = "level", value_name = "1|2|3", default_value = "1", value_parser = super::level)]
    conformance_level: u8,

    /// Run only tests whose name holds one of these, such as an ID
    #[arg(value_name = "FILTER", help_heading = "Selection")]
    filters: Vec<String>,
    #[arg(long, hide = true)]
    filter: Vec<String>,
    /// Leave out tests whose name holds this; repeatable
    #[arg(long, value_name = "FILTER", help_heading = "Selection")]
    skip: Vec<String>,
    /// Filters are whole test names
    #[arg(long, help_heading = "Selection")]
    exact: bool,
    /// Print the selected tests and run none
    #[arg(long, help_heading = "Selection")]
    list: bool,

    /// Warnings block too
    #[arg(long, visible_alias = "strict", help_heading = "Verdict")]
    fail_on_warning: bool,
    /// Accept the failures that this file lists
    #[arg(long, value_name = "FILE", help_heading = "Verdict")]
    known_failures: Option<PathBuf>,
    /// Write this run's failures to a file, for --known-failures
    #[arg(long, value_name = "FILE", help_heading = "Verdict")]
    write_known_failures: Option<PathBuf>,

    /// Where reports go
    #[arg(
        long,
        value_name = "DIR",
        default_value = "reports",
        help_heading = "Output"
    )]
    report_dir: PathBuf,
    /// Write the JSON report here as well
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    report_json: Option<PathBuf>,
    /// Write the HTML report here as well
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    report_html: Option<PathBuf>,
    #[command(flatten)]
    junit: JunitArgs,
    /// A line per test
    #[arg(short, long, help_heading = "Output")]
    verbose: bool,
    #[command(flatten)]
    net: NetArgs,
    #[command(flatten)]
    original: original::Flags,
}

pub fn producer(args: ProducerArgs) -> Result<Exit, Fatal> {
    args.common.run(Role::Producer, |rules, network| {
        let address = ("--endpoint", args.endpoint.as_deref());
        let wait = args.wait.unwrap_or(DEFAULT_WAIT);
        let launch = |command| Launch::new(command, address, wait, network);
        let launch = args.start.as_deref().map(launch).transpose()?;
        let endpoint = launch
            .as_ref()
            .map(|it| it.address.clone())
            .or(args.endpoint);
        let target = Target::Producer(producer::Settings {
            endpoint: endpoint.unwrap_or_default(),
            level: args.common.conformance_level,
            dialect: args.dialect,
            prompts: producer::Prompts(args.prompt),
            watch: args.watch,
            read_only: args.read_only,
            has_credentials: !network.primary.is_empty(),
            jobs: args.jobs,
            keys: jwk::load_keys("--jwks", &args.jwks)?,
            rules,
        });
        Ok((target, launch))
    })
}

pub fn subscriber(args: SubscriberArgs) -> Result<Exit, Fatal> {
    args.common.run(Role::Subscriber, |rules, _| {
        let target = Target::Subscriber(subscriber::Settings {
            listen: args.listen.is_some(),
            address: args.listen.or(args.connect).unwrap_or_default(),
            framing: args.framing,
            level: args.common.conformance_level,
            rules,
        });
        Ok((target, None))
    })
}

/// A file of the user's choosing, if any: its folder, proved writable, and its name.
fn place(path: Option<&Path>, replace: bool) -> Result<Option<(ReportDir, String)>, Fatal> {
    let Some(path) = path else { return Ok(None) };
    let name = path.file_name().and_then(|name| name.to_str());
    let name = name
        .filter(|_| !path.is_dir())
        .ok_or_else(|| Fatal(format!("{} is not the name of a file", path.display())))?;
    let stale: &[&str] = if replace { &[name] } else { &[] };
    let dir = ReportDir::prepare(path.parent().unwrap_or(Path::new("")), stale)?;
    Ok(Some((dir, name.into())))
}

impl Common {
    fn options(&self) -> Result<RunOptions, Fatal> {
        let known = self.known_failures.as_deref().map(KnownFailures::load);
        Ok(RunOptions {
            selection: Selection {
                filters: [&self.filters[..], &self.filter].concat(),
                skip: self.skip.clone(),
                exact: self.exact,
                levels: Vec::new(),
            },
            strict: self.fail_on_warning,
            known: known.transpose()?.unwrap_or_default(),
            format: if self.verbose || self.list {
                Format::Lines
            } else {
                Format::Terse
            },
            colour: io::stdout().is_terminal()
                && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
            ..RunOptions::default()
        })
    }

    fn run(
        &self,
        role: Role,
        target: impl FnOnce(Vec<Rule>, &net::Settings) -> Result<(Target, Option<Launch>), Fatal>,
    ) -> Result<Exit, Fatal> {
        let all: Vec<Rule> = Rule::of(role, self.conformance_level).collect();
        if self.list {
            runner::list(
                &all.iter().map(|rule| rule.spec()).collect::<Vec<_>>(),
                &self.options()?,
            );
            return Ok(Exit::Passed);
        }
        // An earlier run's reports go first, so that no failure below can leave them standing.
        session::remove_agent_output(&self.report_dir);
        let dir = ReportDir::prepare(&self.report_dir, &FILES)?;
        let json_copy = place(self.report_json.as_deref(), true)?;
        let html_copy = place(self.report_html.as_deref(), true)?;
        place(self.write_known_failures.as_deref(), false)?;
        if let Some(path) = self.write_known_failures.as_ref().filter(|it| it.is_file()) {
            KnownFailures::load(path)?;
        }
        let (options, note) = (self.options()?, self.original.note()?);
        let rules: Vec<Rule> = all
            .iter()
            .copied()
            .filter(|rule| options.selection.admits(&rule.spec()))
            .collect();
        if rules.is_empty() {
            return Err(Fatal(format!(
                "no test of level {} matches the filters; --list names them",
                self.conformance_level
            )));
        }
        let narrowed = rules.len() < all.len();
        let network = self.net.settings()?;
        let (target, launch) = target(rules, &network)?;
        let runtime = session::runtime()?;
        let stop = session::stop_on_signals(&runtime)?;
        let test = || aaep::run(&runtime, &target, &network, &options, &stop);
        let (mut run, subject) = match launch {
            Some(launch) => {
                console::out(&format!("Starting {}\n", launch.shown()));
                let ((mut run, subject), printed) =
                    launch.around(&runtime, &stop, Some(&dir), test)?;
                printed.add_to(&mut run);
                (run, subject)
            }
            None => test()?,
        };
        runtime.shutdown_background();
        run.notes.extend(note);
        run.rerun = rerun::command();
        if narrowed {
            run.scope.selection = options.selection.clone();
            // A test is also judged on the traffic that others make.
            run.scope.curtailed = run.trials.iter().map(|it| it.spec.name.clone()).collect();
        }
        options.known.apply(&mut run);
        run.reasons.extend(report::reason(&run, subject.level));
        let report = Report::new(&run, subject);
        console::out(&runner::total(&run, &options));

        let (json, html) = (report::json(&report), report::html(&report));
        let (log, head) = aap::evidence::session_log(&run, json.as_bytes());
        let contents = [
            &html,
            &json,
            &junit::render(&run, self.junit.junit_form),
            &log,
        ];
        let own = FILES
            .iter()
            .zip(contents)
            .map(|(name, text)| dir.write(name, text.as_bytes()));
        let copies = [(json_copy, &json), (html_copy, &html)].into_iter();
        let copies = copies
            .filter_map(|(copy, text)| copy.map(|(dir, name)| dir.write(&name, text.as_bytes())));
        let paths: Result<Vec<_>, _> = own.chain(copies).collect();
        console::out(&report::summary(
            &report,
            paths.as_deref().unwrap_or_default(),
            options.colour,
        ));
        paths?;
        console::out(&format!("Head of {SESSION_LOG}: {head}\n"));
        if let Some(path) = &self.write_known_failures {
            KnownFailures::write(&run, path)?;
        }
        Ok(verdict::exit(&run))
    }
}
