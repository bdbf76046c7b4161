//! The user's driver as a process: one line in, one line out, and a new process after a crash or a
//! hang. Trials ask it one at a time.

use std::{
    io::{self, BufRead, BufReader, PipeReader, Read, Write},
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

use serde_json::{Value, json};
use tokio::{
    sync::{mpsc, oneshot},
    time::{Instant, timeout, timeout_at},
};

use super::contract::{DESCRIBE, Description};
use crate::{
    engine::{console, lock, text::excerpt, text::printable_lines},
    net::{
        limits::ANSWER_BYTES,
        process::{Tree, shell},
    },
};

/// How long past its own limit a driver may take to say that the limit has passed.
const GRACE: Duration = Duration::from_secs(2);
/// How long a process has to exit, once its input or its output has ended.
const EXIT: Duration = Duration::from_secs(1);
/// The bytes of stderr that are kept, to explain a crash.
const KEPT_LOG: usize = 1200;
/// Secrets are looked for in a line of stderr at a time, or in so many bytes of a longer one.
const LOG_LINE: u64 = 16 * 1024;

#[derive(Clone)]
pub struct Launch {
    /// For the shell.
    pub command: String,
    /// How long the driver may take to answer its first line.
    pub wait: Duration,
    /// The limit for each call.
    pub timeout: Duration,
    pub shows_stderr: bool,
    /// Gives a line less the secrets that the command and the environment hold.
    pub hide: Arc<dyn Fn(&str) -> String + Send + Sync>,
}

impl Launch {
    /// What the driver wrote, less those secrets.
    fn hidden_in(&self, text: &str) -> String {
        text.split_inclusive('\n').map(&*self.hide).collect()
    }
}

pub struct Driver {
    launch: Launch,
    process: Option<Process>,
    /// How often it crashed or hung.
    pub losses: usize,
}

/// A line for the driver, and the line that answered it.
pub struct Asked {
    pub order: Value,
    /// Or how the driver failed to give one.
    pub answer: Result<Value, String>,
    pub took: Duration,
}

impl Driver {
    pub async fn start(launch: Launch) -> Result<(Self, Description), String> {
        let (process, line) = Process::ready(&launch).await?;
        let description = Description::read(&line)
            .map_err(|why| format!("in the driver's answer to {DESCRIBE}, {why}"))?;
        let driver = Self {
            launch,
            process: Some(process),
            losses: 0,
        };
        Ok((driver, description))
    }

    /// Adds `scenario` and `timeoutMs` to the order.
    pub async fn ask(&mut self, mut order: Value) -> Asked {
        let limit = self.launch.timeout;
        stamp(&mut order, limit);
        let process = match self.process.take() {
            Some(process) => Ok(process),
            None => (Process::ready(&self.launch).await).map(|(process, _)| process),
        };
        let began = Instant::now();
        let answer = match process {
            Ok(mut process) => {
                let answer = process.ask(&order, limit + GRACE).await;
                self.losses += usize::from(answer.is_err());
                self.process = answer.is_ok().then_some(process);
                answer
            }
            Err(why) => Err(why),
        };
        Asked {
            order,
            answer,
            took: began.elapsed(),
        }
    }

    /// Closes its input, and ends whatever does not exit by itself.
    pub async fn finish(&mut self) {
        if let Some(Process { tree, input, .. }) = self.process.take() {
            drop(input);
            timeout(EXIT, tree.exited()).await.ok();
        }
    }
}

fn stamp(order: &mut Value, limit: Duration) {
    // Opaque, so that a driver cannot treat a test specially.
    order["scenario"] = uuid::Uuid::new_v4().simple().to_string().into();
    order["timeoutMs"] = json!(limit.as_millis().max(1) as u64);
}

struct Process {
    launch: Launch,
    input: std::sync::mpsc::Sender<String>,
    /// An error for a line that is too long.
    lines: mpsc::Receiver<Result<String, ()>>,
    log: Arc<Mutex<Vec<u8>>>,
    log_ended: oneshot::Receiver<()>,
    tree: Tree,
}

impl Process {
    /// With its answer to `Describe`, so that starting does not count against a call's limit.
    async fn ready(launch: &Launch) -> Result<(Self, Value), String> {
        let mut process =
            Self::spawn(launch).map_err(|error| format!("the driver cannot start: {error}"))?;
        // Every field is there, for a driver that reads them before it looks at `op`.
        let mut order = json!({"op": DESCRIBE, "baseUrl": "", "params": {}});
        stamp(&mut order, launch.timeout);
        let line = process.ask(&order, launch.wait).await?;
        Ok((process, line))
    }

    fn spawn(launch: &Launch) -> io::Result<Self> {
        let (stdin, mut to_stdin) = io::pipe()?;
        let (from_stdout, stdout) = io::pipe()?;
        let (from_stderr, stderr) = io::pipe()?;
        let mut command = shell(&launch.command);
        command.stdin(stdin).stdout(stdout).stderr(stderr);
        let tree = Tree::start(command)?;

        // Each pipe has a thread, so that a driver which neither reads nor writes blocks nothing.
        let (input, orders) = std::sync::mpsc::channel::<String>();
        thread::Builder::new()
            .spawn(move || (orders.iter()).try_for_each(|it| to_stdin.write_all(it.as_bytes())))?;
        let (sender, lines) = mpsc::channel(1);
        thread::Builder::new().spawn(move || read_lines(from_stdout, &sender))?;
        let (log, (ended, log_ended)) = (Arc::default(), oneshot::channel());
        let (kept, settings) = (Arc::clone(&log), launch.clone());
        thread::Builder::new().spawn(move || {
            read_log(from_stderr, &kept, &settings);
            ended.send(())
        })?;
        Ok(Self {
            launch: launch.clone(),
            input,
            lines,
            log,
            log_ended,
            tree,
        })
    }

    /// Passes over other lines, such as a package manager's banner or a log in JSON.
    async fn ask(&mut self, order: &Value, limit: Duration) -> Result<Value, String> {
        self.input.send(format!("{order}\n")).ok();
        let deadline = Instant::now() + limit;
        let mut stray = None;
        let how = loop {
            // A driver that never stops writing is always ready, so the clock is read as well.
            let next = timeout_at(deadline, self.lines.recv()).await.ok();
            let line = match next.filter(|_| Instant::now() <= deadline + EXIT) {
                Some(Some(Ok(line))) => line,
                Some(Some(Err(()))) => break format!("wrote a line of over {ANSWER_BYTES} bytes"),
                Some(None) => break self.ending().await,
                None => break format!("gave no answer in {} s", limit.as_secs_f64()),
            };
            let line = line.trim_start_matches('\u{feff}').trim();
            match serde_json::from_str::<Value>(line) {
                Ok(mut answer)
                    if answer["scenario"] == order["scenario"] && answer["outcome"].is_object() =>
                {
                    for key in ["detail", "errorMessage"] {
                        if let Some(Value::String(said)) = answer["outcome"].get_mut(key) {
                            *said = self.launch.hidden_in(said);
                        }
                    }
                    return Ok(answer);
                }
                _ if line.is_empty() => {}
                _ => stray = Some(line.to_owned()),
            }
        };
        let op = order["op"].as_str().unwrap_or_default();
        let mut why = format!("the driver {how}, when asked for {op}");
        if let Some(line) = stray {
            let line = excerpt(&self.launch.hidden_in(&line), 200);
            why +=
                "; its last line is no JSON object with an `outcome` and the `scenario` it got: ";
            why += &line;
        }
        let log = String::from_utf8_lossy(&lock(&self.log)).into_owned();
        if !log.trim().is_empty() {
            why += &format!("; its stderr ends:\n{}", log.trim());
        }
        Err(why)
    }

    async fn ending(&mut self) -> String {
        timeout(EXIT, &mut self.log_ended).await.ok();
        match timeout(EXIT, self.tree.exited()).await {
            Ok(status) => format!("ended ({status})"),
            Err(_) => "closed its output".to_owned(),
        }
    }
}

fn read_lines(pipe: PipeReader, sender: &mpsc::Sender<Result<String, ()>>) {
    let mut reader = BufReader::new(pipe);
    loop {
        let mut line = Vec::new();
        let mut bounded = reader.by_ref().take(ANSWER_BYTES as u64 + 1);
        let read = match bounded.read_until(b'\n', &mut line) {
            Ok(0) | Err(_) => return,
            Ok(length) if length > ANSWER_BYTES => Err(()),
            Ok(_) => Ok(String::from_utf8_lossy(&line).into_owned()),
        };
        if sender.blocking_send(read).is_err() {
            return;
        }
    }
}

fn read_log(pipe: PipeReader, kept: &Mutex<Vec<u8>>, launch: &Launch) {
    let (mut reader, mut line) = (BufReader::new(pipe), Vec::new());
    while let Ok(1..) = reader.by_ref().take(LOG_LINE).read_until(b'\n', &mut line) {
        let hidden = launch.hidden_in(&String::from_utf8_lossy(&line));
        line.clear();
        if launch.shows_stderr {
            console::err(&printable_lines(&hidden));
        }
        let mut kept = lock(kept);
        kept.extend_from_slice(hidden.as_bytes());
        let excess = kept.len().saturating_sub(KEPT_LOG);
        kept.drain(..excess);
    }
}
