//! `aap record`. Each decision is answered by one line of JSON, once it is on disk.

use std::{
    collections::HashMap,
    io::{self, BufRead, BufReader, Read},
    path::PathBuf,
};

use serde_json::{Value, json};

use crate::{
    aap::{
        AgentAction, Error, SessionChain,
        record::request::{self, Defaults, Line},
        verify::{BOM, MAX_LINE, is_blank, too_long},
    },
    engine::{Exit, Fatal, console, sort_by_key, text::printable},
};

pub const HELP: &str = r#"Example:
  echo '{"decision":"invoke_tool","tool":"refund","parameters":{"order":17}}' |
    agent-tck aap record session.jsonl --actor support

context, prompt, parameters and result are stored only as hashes.
Exit codes: 0 all recorded, 1 some lines refused, 2 recording could not go on."#;

#[derive(clap::Args)]
pub struct Args {
    /// The chain to create, or to verify and continue
    file: PathBuf,

    /// The actor of each decision that names none
    #[arg(long, value_name = "NAME")]
    actor: Option<String>,

    /// The session id [default: the file's, or a random UUID]
    #[arg(long, value_name = "ID")]
    session: Option<String>,

    /// Top-level keys of intent_metadata and extension to redact in every decision
    #[arg(long, value_name = "KEY", value_delimiter = ',')]
    redact: Vec<String>,
}

pub fn run(args: Args) -> Result<Exit, Fatal> {
    let name = printable(&args.file.to_string_lossy());
    let fatal = |error: Error| Fatal(format!("cannot record to {name}: {error}"));
    if args.file.as_os_str() == "-" {
        return Err(Fatal::new(
            "name a file to record to; standard output carries the answers",
        ));
    }
    let mut chain = SessionChain::open(&args.file).map_err(fatal)?;
    if let Some(id) = &args.session {
        chain = chain.with_session_id(id).map_err(fatal)?;
    }
    let mut recorder = Recorder {
        chain,
        defaults: Defaults {
            actor: args.actor,
            redact: args.redact,
        },
        running: HashMap::new(),
        answers: String::new(),
        exit: Exit::Passed,
    };
    let ended = recorder.record_all(BufReader::with_capacity(64 << 10, io::stdin()));
    let ended = ended.and(recorder.record_unfinished());
    ended.and(recorder.commit()).map_err(fatal)?;
    Ok(recorder.exit)
}

struct Recorder {
    chain: SessionChain,
    defaults: Defaults,
    /// The tool calls that have started and not ended, each with the number of its line.
    running: HashMap<Vec<u8>, (u64, AgentAction)>,
    /// Held back until their actions are on disk.
    answers: String,
    exit: Exit,
}

impl Recorder {
    fn record_all(&mut self, mut input: BufReader<impl Read>) -> Result<(), Error> {
        let mut buffer = Vec::new();
        for number in 1_u64.. {
            // One sync serves all the lines that arrived together, but none waits on later input.
            if !input.buffer().contains(&b'\n') {
                self.commit()?;
            }
            buffer.clear();
            let limit = MAX_LINE + BOM.len() + b"\r\n".len();
            if input
                .by_ref()
                .take(limit as u64)
                .read_until(b'\n', &mut buffer)?
                == 0
            {
                break;
            }
            let line = buffer.strip_prefix(BOM).unwrap_or(&buffer);
            let line = line.strip_suffix(b"\n").unwrap_or(line);
            let line = line.strip_suffix(b"\r").unwrap_or(line);
            if line.len() > MAX_LINE {
                let advice = "send the hash of a large payload instead";
                return Err(Error::Refused(format!(
                    "input line {number} is {}; {advice}",
                    too_long()
                )));
            }
            if !is_blank(line) {
                self.record(number, line)?;
            }
        }
        Ok(())
    }

    /// A refusal does not stop the recording: the decisions after it are still worth keeping.
    fn record(&mut self, number: u64, line: &[u8]) -> Result<(), Error> {
        let line = request::parse(line, &self.defaults);
        let answer = match line.and_then(|line| self.answer(number, line)) {
            Ok(answer) => answer,
            Err(Error::Refused(why)) => {
                console::err(&format!("line {number}: not recorded: {why}\n"));
                self.exit = Exit::Failed;
                json!({"line": number, "error": why})
            }
            Err(error) => return Err(error),
        };
        self.answers += &format!("{answer}\n");
        Ok(())
    }

    fn answer(&mut self, number: u64, line: Line) -> Result<Value, Error> {
        match line {
            Line::Record { ends, action } => {
                let head = self.chain.add_unsynced(action)?.to_string();
                if let Some(call) = ends {
                    self.running.remove(&call);
                }
                let session = self.chain.session_id();
                return Ok(json!({"line": number, "head": head, "session_id": session}));
            }
            Line::Start { call, action } => {
                if let Some((first, _)) = self.running.get(&call) {
                    return Err(Error::Refused(format!(
                        "starts: the call of line {first} has this name, and has not ended"
                    )));
                }
                self.chain.check_call(&action, self.running.len())?;
                self.running.insert(call, (number, action));
            }
            Line::Check => self.chain.check()?,
        }
        let after = self.chain.head().map(|head| head.to_string());
        Ok(json!({"line": number, "ready": true, "after": after}))
    }

    /// The input has ended, perhaps because its sender was killed. Its tools did start.
    fn record_unfinished(&mut self) -> Result<(), Error> {
        let mut calls: Vec<_> = self.running.drain().map(|(_, call)| call).collect();
        sort_by_key(&mut calls, |(number, _)| *number);
        for (_, invocation) in calls {
            let abort = invocation.abort("Unfinished")?;
            self.chain.add_unsynced(invocation)?;
            self.chain.add(abort)?;
        }
        Ok(())
    }

    fn commit(&mut self) -> Result<(), Error> {
        if let Some(path) = self.chain.take_torn() {
            let path = printable(&path.to_string_lossy());
            console::err(&format!(
                "note: the last line was cut short by a crash; it is now in {path}\n"
            ));
        }
        if !self.answers.is_empty() {
            self.chain.sync()?;
            console::out(&std::mem::take(&mut self.answers));
        }
        Ok(())
    }
}
