//! `--start`: runs the user's command for as long as a test of its agent lasts, and adds what it
//! printed to the result. Used by `agent` and by `aaep producer`.

mod excerpt;
mod output;
pub mod secrets;

use std::{
    env, io,
    net::{Ipv4Addr, TcpListener},
    process::{ExitStatus, Stdio},
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use tokio::{
    io::AsyncReadExt,
    net::TcpStream,
    runtime::Runtime,
    time::{sleep, timeout},
};
use url::Url;

pub use self::output::Printed;
use self::{output::Capture, secrets::Secrets};
use crate::{
    engine::{Fatal, stop::Stop, text::printable},
    net::{
        self, Net,
        process::{self, Tree},
    },
    report::{AGENT_OUTPUT, ReportDir},
};

/// Stands for the agent's port, in the command and in the address.
const PORT: &str = "{port}";
/// Long enough for a JVM, or for `tsc` before `node`.
pub const DEFAULT_WAIT: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(50);
/// A server may log an error just after it has answered.
const LATE_OUTPUT: Duration = Duration::from_millis(100);

/// A command that starts an agent, and where that will listen.
pub struct Launch {
    /// As the user typed it, with the port filled in.
    pub address: String,
    url: Url,
    command: String,
    /// The port, if the kit chose it.
    pub chosen_port: Option<u16>,
    wait: Duration,
    secrets: Secrets,
}

impl Launch {
    /// `address` is the value of the flag that `flag` names. Nothing is started yet.
    pub fn new(
        command: &str,
        (flag, address): (&str, Option<&str>),
        wait: Duration,
        network: &net::Settings,
    ) -> Result<Self, Fatal> {
        if address.is_none() && !command.contains(PORT) {
            return Err(Fatal(format!(
                "--start needs to know where the agent will listen. Add {flag} localhost:PORT, \
                 or put {PORT} in the command for the kit to fill in"
            )));
        }
        let address = address.unwrap_or("http://localhost:{port}");
        let chosen_port = address.contains(PORT).then(free_port).transpose()?;
        let address = address.replace(PORT, &chosen_port.unwrap_or_default().to_string());
        let url = match address.contains("://") {
            true => Url::parse(&address),
            false => Url::parse(&format!("http://{address}")),
        };
        let url = url.map_err(|error| Fatal(format!("{flag} is not an address: {error}")))?;
        let Some(port) = url.port_or_known_default() else {
            return Err(Fatal(format!("{flag} has no port")));
        };
        // This tells the redactor the run's credentials, in case the agent dies before any call.
        let redactor = Net::new(network, &url)?.redactor();
        let secrets = Secrets::new(redactor, command, &url);
        Ok(Self {
            address,
            url,
            command: command.replace(PORT, &port.to_string()),
            chosen_port,
            wait,
            secrets,
        })
    }

    /// The command, ready for a terminal.
    pub fn shown(&self) -> String {
        printable(&self.secrets.hidden_in(&self.command))
    }

    /// Starts the agent, does `work` once it listens, and ends it. `stop` is thrown if it dies.
    /// Its output is written to `dir`, whatever becomes of the work.
    pub fn around<T>(
        &self,
        runtime: &Runtime,
        stop: &Stop,
        dir: Option<&ReportDir>,
        work: impl FnOnce() -> Result<T, Fatal>,
    ) -> Result<(T, Printed), Fatal> {
        if let Some(dir) = dir {
            ReportDir::clear(dir.path(), &[AGENT_OUTPUT])?;
        }
        if runtime.block_on(is_listening(&self.url)) {
            return Err(Fatal(format!(
                "something already listens on {}, and would be tested in place of the agent that \
                 --start starts. End it, or leave --start out to test it",
                self.place()
            )));
        }
        let started = self.spawn();
        let (tree, capture) =
            started.map_err(|error| Fatal(format!("cannot run --start: {error}")))?;
        let tree = Arc::new(tree);
        let watching = runtime.spawn(stop_at_death(Arc::clone(&tree), stop.clone()));

        let done = runtime.block_on(self.listening(stop)).and_then(|()| work());
        thread::sleep(LATE_OUTPUT);
        watching.abort();
        let death = runtime.block_on(watching).ok();
        let ending = Instant::now();
        tree.end();

        let mut printed = capture.finish(&self.secrets, ending, death);
        let saved = dir.map_or(Ok(()), |dir| printed.save(dir, &self.shown()));
        let done = done.map_err(|fatal| printed.explain(fatal))?;
        saved.map(|()| (done, printed))
    }

    fn spawn(&self) -> io::Result<(Tree, Capture)> {
        // One pipe for both streams keeps their lines in order.
        let (reader, writer) = io::pipe()?;
        let mut command = process::shell(&self.command);
        command
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer);
        // Python holds back what it prints to a pipe, which would part it from its trial.
        if env::var_os("PYTHONUNBUFFERED").is_none() {
            command.env("PYTHONUNBUFFERED", "1");
        }
        if let Some(port) = self.chosen_port {
            command.env("PORT", port.to_string());
        }
        Ok((Tree::start(command)?, Capture::start(reader)?))
    }

    async fn listening(&self, stop: &Stop) -> Result<(), Fatal> {
        let opened = async {
            while !is_listening(&self.url).await {
                sleep(POLL).await;
            }
        };
        tokio::select! {
            () = stop.stopped() => Err(Fatal(stop.reason().unwrap_or_default())),
            opened = timeout(self.wait, opened) => opened.map_err(|_| Fatal(format!(
                "nothing listens on {} after {:?}. Check the agent's port, or raise --wait",
                self.place(),
                self.wait
            ))),
        }
    }

    fn place(&self) -> String {
        host_and_port(&self.url)
    }
}

fn host_and_port(url: &Url) -> String {
    let port = url.port_or_known_default().unwrap_or_default();
    format!("{}:{port}", url.host_str().unwrap_or_default())
}

fn free_port() -> Result<u16, Fatal> {
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|it| it.local_addr());
    let address = address.map_err(|error| Fatal(format!("cannot find a free port: {error}")))?;
    Ok(address.port())
}

async fn is_listening(url: &Url) -> bool {
    let Ok(mut stream) = TcpStream::connect(host_and_port(url)).await else {
        return false;
    };
    // With nobody listening, a connection can meet itself.
    if stream.local_addr().ok() == stream.peer_addr().ok() {
        return false;
    }
    // Docker takes connections before the container does, and closes them at once.
    let first_byte = timeout(POLL, stream.read(&mut [0])).await;
    !matches!(first_byte, Ok(Ok(0) | Err(_)))
}

/// Gives the reason that it stopped the run for.
async fn stop_at_death(tree: Arc<Tree>, stop: Stop) -> String {
    let status = tree.exited().await;
    // A script may leave the agent in the background.
    while status.success() && tree.is_running() {
        sleep(4 * POLL).await;
    }
    let reason = death(status);
    stop.stop(reason.clone());
    reason
}

fn death(status: ExitStatus) -> String {
    match status.code() {
        Some(0) => {
            "the command of --start exited with code 0; it must run as long as the agent".into()
        }
        Some(code) => format!("the agent exited with code {code}"),
        None => format!("the agent was ended by {status}"),
    }
}

/// Hides secrets in the lines of a command that has no address, such as a client's driver.
pub fn hider(command: &str) -> impl Fn(&str) -> String + use<> {
    let nowhere = Url::parse("about:blank").expect("the URL is valid");
    let secrets = Secrets::new(net::Redactor::default(), command, &nowhere);
    move |line| secrets.hidden_in(line)
}
