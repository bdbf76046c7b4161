//! Turns signals into an orderly stop, for the commands that run or serve.

use std::{io, process, time::Duration};

use tokio::{runtime::Runtime, time::timeout};

use crate::engine::{Exit, Fatal, console, stop::Stop};

/// `timeout` and some shells send one signal twice: to the process, and to its group.
const ECHO: Duration = Duration::from_millis(100);
const HANG_UP: &str = "SIGHUP";

/// The first Ctrl-C, SIGTERM or SIGHUP stops the run, which still cleans up and writes its
/// reports. A later Ctrl-C or SIGTERM ends the process at once.
pub fn stop_on_signals(runtime: &Runtime) -> Result<Stop, Fatal> {
    let _inside = runtime.enter();
    let mut signals =
        Signals::new().map_err(|error| Fatal(format!("cannot listen for signals: {error}")))?;
    let stop = Stop::default();
    let stopper = stop.clone();
    runtime.spawn(async move {
        stopper.stop(format!("interrupted by {}", signals.next().await));
        timeout(ECHO, signals.next()).await.ok();
        console::err("\nStopping. Interrupt again to quit without clean-up or reports.\n");
        // A terminal that closes hangs up more than once, and nobody is waiting at it.
        while signals.next().await == HANG_UP {}
        process::exit(Exit::NoVerdict as i32);
    });
    Ok(stop)
}

#[cfg(unix)]
struct Signals(Vec<(&'static str, tokio::signal::unix::Signal)>);

#[cfg(unix)]
impl Signals {
    fn new() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        let mut all = vec![
            ("Ctrl-C", signal(SignalKind::interrupt())?),
            ("SIGTERM", signal(SignalKind::terminate())?),
        ];
        if !is_under_nohup() {
            all.push((HANG_UP, signal(SignalKind::hangup())?));
        }
        Ok(Self(all))
    }

    async fn next(&mut self) -> &'static str {
        let each = self.0.iter_mut().map(|(name, signal)| {
            Box::pin(async move {
                signal.recv().await;
                *name
            })
        });
        futures_util::future::select_all(each).await.0
    }
}

/// Listening for SIGHUP would undo `nohup`. Only Linux says which signals are ignored; elsewhere
/// the sign is that neither output is a terminal.
#[cfg(unix)]
fn is_under_nohup() -> bool {
    use std::io::IsTerminal;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    match ignored.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok()) {
        Some(mask) => mask & 1 == 1,
        None => !(io::stdout().is_terminal() || io::stderr().is_terminal()),
    }
}

#[cfg(windows)]
struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    fn new() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    async fn next(&mut self) -> &'static str {
        self.0.recv().await;
        "Ctrl-C"
    }
}
