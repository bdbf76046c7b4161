//! Running the binary, starting its servers, and reading its reports.
//!
//! ```ignore
//! let agent = Server::reference(&["--fault", "list-oldest-first"]);
//! let run = Kit::new().against(&agent).args(["CORE-LIST-003"]).run();
//! run.exits(1).says("newest first");
//! assert_eq!(run.status("CORE-LIST-003"), "FAIL");
//! ```

use std::{
    env,
    ffi::{OsStr, OsString},
    fs,
    io::{self, BufRead, BufReader},
    path::PathBuf,
    process::{Child, Command, Output, Stdio},
    sync::Arc,
    thread,
};

use serde_json::Value;
use tempfile::TempDir;

/// `KIT` names another build, such as an optimised one for the slow tests.
pub fn binary() -> OsString {
    env::var_os("KIT").unwrap_or_else(|| env!("CARGO_BIN_EXE_agent-tck").into())
}

/// The binary, with none of the settings in the developer's environment.
pub fn command() -> Command {
    without_settings(Command::new(binary()))
}

fn without_settings(mut command: Command) -> Command {
    for (name, _) in env::vars_os() {
        let upper = name.to_string_lossy().to_uppercase();
        if upper.starts_with("TCK_") || upper.starts_with("NEXTEST") || upper.ends_with("_PROXY") {
            command.env_remove(name);
        }
    }
    command.stdin(Stdio::null());
    command
}

/// One run of the binary, in a scratch folder of its own.
pub struct Kit {
    command: Command,
    dir: Arc<TempDir>,
}

impl Kit {
    pub fn new() -> Self {
        Self::inside(Arc::new(TempDir::new().unwrap()))
    }

    /// Started by another program, which gets the binary as its next argument.
    pub fn through(words: &[&str]) -> Self {
        let dir = Arc::new(TempDir::new().unwrap());
        let mut command = without_settings(Command::new(words[0]));
        command
            .args(&words[1..])
            .arg(binary())
            .current_dir(dir.path());
        Self { command, dir }
    }

    fn inside(dir: Arc<TempDir>) -> Self {
        let mut command = command();
        command.current_dir(dir.path());
        Self { command, dir }
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub fn against(self, server: &Server) -> Self {
        self.args(["--sut-host", &server.url])
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// For feeding through `run_while`.
    pub fn piped_stdin(mut self) -> Self {
        self.command.stdin(Stdio::piped());
        self
    }

    /// Puts a file in the scratch folder.
    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.dir.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn run(self) -> Run {
        self.run_while(|_| ())
    }

    /// Hands the running process, with both outputs piped, to `meddle`, then waits for its end.
    pub fn run_while(mut self, meddle: impl FnOnce(&mut Child)) -> Run {
        self.command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = self.command.spawn().unwrap();
        meddle(&mut child);
        let Output {
            status,
            stdout,
            stderr,
        } = child.wait_with_output().unwrap();
        Run {
            code: status.code(),
            stdout: String::from_utf8(stdout).unwrap(),
            stderr: String::from_utf8(stderr).unwrap(),
            dir: self.dir,
        }
    }
}

pub struct Run {
    /// None if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    dir: Arc<TempDir>,
}

impl Run {
    /// Another run in the same folder.
    pub fn then(&self) -> Kit {
        Kit::inside(Arc::clone(&self.dir))
    }

    /// Stdout, then stderr.
    pub fn output(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "{}", self.output());
        self
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        let output = self.output();
        assert!(output.contains(text), "no {text:?} in:\n{output}");
        self
    }

    /// The text is in neither output, nor in any file under `reports`.
    #[track_caller]
    pub fn never_shows(&self, text: &str) -> &Self {
        let output = self.output();
        assert!(!output.contains(text), "{text:?} is in:\n{output}");
        let folders = ["reports", "reports/replay"].map(|name| fs::read_dir(self.path(name)));
        let paths = folders.into_iter().flatten().flatten();
        for path in paths.map(|it| it.unwrap().path()).filter(|it| it.is_file()) {
            let content = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
            assert!(!content.contains(text), "{text:?} is in {path:?}");
        }
        self
    }

    /// A path in the scratch folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.dir.path().join(name)
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        match fs::read_to_string(self.path(name)) {
            Ok(text) => text,
            Err(error) => panic!("{name}: {error}\n{}", self.output()),
        }
    }

    /// `reports/compatibility.json`.
    #[track_caller]
    pub fn report(&self) -> Value {
        serde_json::from_str(&self.read("reports/compatibility.json")).unwrap()
    }

    /// `PASS`, `FAIL`, `SKIPPED` or `NOT TESTED`.
    #[track_caller]
    pub fn status(&self, requirement: &str) -> String {
        let report = self.report();
        let status = report["per_requirement"][requirement]["status"].as_str();
        status.expect("the report has the requirement").to_owned()
    }

    /// The IDs of the requirements that failed, sorted.
    #[track_caller]
    pub fn failed(&self) -> Vec<String> {
        let report = self.report();
        let all = report["per_requirement"].as_object().unwrap().iter();
        let failed = all.filter(|(_, entry)| entry["status"] == "FAIL");
        let mut ids: Vec<_> = failed.map(|(id, _)| id.clone()).collect();
        ids.sort();
        ids
    }
}

/// A command of the binary that listens. It ends when this is dropped.
pub struct Server {
    /// The first URL that it printed to stdout.
    pub url: String,
    pub child: Child,
}

impl Server {
    /// The reference agent, on a free port.
    pub fn reference(args: &[&str]) -> Self {
        Self::start(&[&["serve", "--port", "0"], args].concat())
    }

    pub fn start(args: &[&str]) -> Self {
        let mut child = command().args(args).stdout(Stdio::piped()).spawn().unwrap();
        let mut stdout = BufReader::new(child.stdout.take().unwrap());
        let mut server = Self {
            url: String::new(),
            child,
        };
        let url = (&mut stdout).lines().find_map(|line| {
            let line = line.unwrap();
            let url = line.split_whitespace().find(|word| word.contains("://"))?;
            Some(url.trim_end_matches(['.', ',']).to_owned())
        });
        server.url = url.unwrap_or_else(|| panic!("{args:?} ended without printing a URL"));
        thread::spawn(move || io::copy(&mut stdout, &mut io::sink()));
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
