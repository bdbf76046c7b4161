//! `aap record`. Each decision is answered by one line of JSON, once it is on disk.

use std::{
    io::{self, BufRead, BufReader, Read},
    path::PathBuf,
};

use serde_json::json;

use crate::{
    aap::{
        Error, SessionChain,
        record::request::{self, Defaults},
        verify::{BOM, MAX_LINE, is_blank, too_long},
    },
    engine::{Exit, Fatal, console, text::printable},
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
        answers: String::new(),
        exit: Exit::Passed,
    };
    let ended = recorder.record_all(BufReader::with_capacity(64 << 10, io::stdin()));
    ended.and(recorder.commit()).map_err(fatal)?;
    Ok(recorder.exit)
}

struct Recorder {
    chain: SessionChain,
    defaults: Defaults,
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
        let action = request::parse(line, &self.defaults);
        let answer = match action.and_then(|action| self.chain.add_unsynced(action)) {
            Ok(head) => {
                json!({"line": number, "head": head.to_string(), "session_id": self.chain.session_id()})
            }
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
