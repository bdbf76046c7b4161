//! Starts a command, and ends it together with every process that it has started.
//! Used by the commands that run a program of the user's, such as `--start`.
//!
//! The command is out of reach of the terminal's Ctrl-C, so that the kit can still clean up after
//! one. It is ended when its `Tree` is dropped, and also if the kit exits or is killed first.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::{
    io,
    process::{Command, ExitStatus},
    sync::{Arc, OnceLock},
    thread,
    time::{Duration, Instant},
};

use tokio_util::sync::CancellationToken;

pub use self::platform::shell;
#[cfg(unix)]
use self::unix as platform;
#[cfg(windows)]
use self::windows as platform;

/// How long processes have to end by themselves, once asked to.
const GRACE: Duration = Duration::from_secs(3);
/// No event says that the last process of a group has gone.
const LOOK_AGAIN: Duration = Duration::from_millis(20);

/// A running command and its descendants. Dropping it ends them, which can block for `GRACE`.
pub struct Tree {
    members: platform::Members,
    status: Arc<OnceLock<ExitStatus>>,
    exited: CancellationToken,
}

impl Tree {
    /// Starts the command with the streams that it was given; `std::io::pipe` makes ends to keep.
    /// Its input must not be the terminal, which would suspend it at the first read.
    pub fn start(mut command: Command) -> io::Result<Self> {
        let (mut child, members) = platform::start(&mut command)?;
        let tree = Self {
            members,
            status: Arc::default(),
            exited: CancellationToken::new(),
        };
        let (status, exited) = (tree.status.clone(), tree.exited.clone());
        thread::Builder::new().spawn(move || {
            status.get_or_init(|| child.wait().unwrap_or_default());
            exited.cancel();
        })?;
        Ok(tree)
    }

    /// Waits for the command itself. What it has put in the background may still run.
    pub async fn exited(&self) -> ExitStatus {
        self.exited.cancelled().await;
        self.status.get().copied().unwrap_or_default()
    }

    /// Whether any process of the tree still runs.
    pub fn is_running(&self) -> bool {
        self.members.any_runs()
    }

    /// Asks every process to end, and kills those that have not after `GRACE`.
    pub fn end(&self) {
        for signal in [platform::Members::ask_to_end, platform::Members::kill] {
            if !self.is_running() {
                return;
            }
            signal(&self.members);
            let asked = Instant::now();
            while self.is_running() && asked.elapsed() < GRACE {
                thread::sleep(LOOK_AGAIN);
            }
        }
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        self.end();
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::{
        io::{BufRead, BufReader, PipeReader},
        process::Stdio,
    };

    use super::*;

    /// Returns once the script has printed a line. Its output ends when its last process has.
    fn started(script: &str) -> (Tree, BufReader<PipeReader>) {
        let (output, input) = io::pipe().unwrap();
        let mut command = shell(script);
        command.stdin(Stdio::null()).stdout(input);
        let tree = Tree::start(command).unwrap();
        let mut output = BufReader::new(output);
        output.read_line(&mut String::new()).unwrap();
        (tree, output)
    }

    #[test]
    fn every_descendant_is_ended() {
        for script in [
            "sleep 600 & sleep 600 & echo up; wait",
            "(sleep 600 &); echo up",
            "setsid sh -c 'echo up; sleep 600' & wait",
            "trap '' TERM; sleep 600 & echo up; wait",
        ] {
            let (tree, output) = started(script);
            assert!(tree.is_running(), "{script}");
            drop(tree);
            assert_eq!(io::read_to_string(output).unwrap(), "", "{script}");
        }
    }

    #[test]
    fn a_command_is_asked_before_it_is_killed() {
        let (tree, output) = started("trap 'echo bye; exit' TERM; sleep 600 & echo up; wait");
        drop(tree);
        assert_eq!(io::read_to_string(output).unwrap(), "bye\n");
    }

    #[tokio::test]
    async fn the_exit_code_is_told() {
        let (tree, _output) = started("echo up; exit 7");
        assert_eq!(tree.exited().await.code(), Some(7));
        assert!(!tree.is_running());
    }
}
