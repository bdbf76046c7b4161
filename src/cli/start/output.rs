//! Keeps what a started agent prints, with the time of each line, and hands it to the reports.
//! Used by `start`.

use std::{
    collections::VecDeque,
    io::{self, BufRead, BufReader, Read},
    path::PathBuf,
    sync::{Arc, Mutex, mpsc},
    thread,
    time::{Duration, Instant},
};

use super::{excerpt, secrets::Secrets};
use crate::{
    engine::{
        Fatal, Outcome, RunResult, lock,
        text::{brief, count, printable},
    },
    net::Redactor,
    report::{AGENT_OUTPUT, AGENT_OUTPUT_MARK, ReportDir},
};

/// Bytes kept of one line, and of all. The earliest lines go first.
const LONGEST_LINE: usize = 16 * 1024;
const MOST_BYTES: usize = 16 * 1024 * 1024;
/// What a line costs besides its text, so that a flood of empty ones is bounded too.
const LINE_OVERHEAD: usize = 64;
/// How much of the end is shown of an agent that died.
const LAST_LINES: usize = 30;
/// A process that left the tree may keep the pipe open for ever.
const LONGEST_DRAIN: Duration = Duration::from_secs(1);

pub struct Line {
    pub at: Instant,
    pub text: String,
}

#[derive(Default)]
struct Kept {
    lines: VecDeque<Line>,
    bytes: usize,
    dropped: usize,
}

impl Kept {
    fn add(&mut self, text: String) {
        self.bytes += text.len() + LINE_OVERHEAD;
        let at = Instant::now();
        self.lines.push_back(Line { at, text });
        while self.bytes > MOST_BYTES
            && let Some(earliest) = self.lines.pop_front()
        {
            self.bytes -= earliest.text.len() + LINE_OVERHEAD;
            self.dropped += 1;
        }
    }
}

/// Output that is still being read.
pub struct Capture {
    kept: Arc<Mutex<Kept>>,
    ended: mpsc::Receiver<()>,
}

impl Capture {
    pub fn start(pipe: impl Read + Send + 'static) -> io::Result<Self> {
        let kept: Arc<Mutex<Kept>> = Arc::default();
        let (shared, (end, ended)) = (Arc::clone(&kept), mpsc::channel());
        thread::Builder::new().spawn(move || {
            let mut pipe = BufReader::new(pipe);
            while let Ok(Some(line)) = next_line(&mut pipe) {
                lock(&shared).add(line);
            }
            let _ = end.send(());
        })?;
        Ok(Self { kept, ended })
    }

    /// Secrets go only now, when every token that the run was issued is known.
    pub(super) fn finish(
        self,
        secrets: &Secrets,
        ending: Instant,
        death: Option<String>,
    ) -> Printed {
        let _ = self.ended.recv_timeout(LONGEST_DRAIN);
        let Kept { lines, dropped, .. } = std::mem::take(&mut *lock(&self.kept));
        let mut lines = Vec::from(lines);
        for line in &mut lines {
            let hidden = secrets.hidden_in(&without_colour(&line.text));
            line.text = printable(&hidden.replace('\t', "    "));
        }
        // Last words may be read late, but an agent that the kit ended has none.
        let of_the_run = lines.partition_point(|line| death.is_some() || line.at < ending);
        Printed {
            lines,
            of_the_run,
            dropped,
            death,
            path: None,
            secrets: secrets.of_agent.clone(),
        }
    }
}

fn next_line(pipe: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut bytes = Vec::new();
    let mut bounded = pipe.by_ref().take(LONGEST_LINE as u64);
    if bounded.read_until(b'\n', &mut bytes)? == 0 {
        return Ok(None);
    }
    let text = String::from_utf8_lossy(&bytes);
    if bytes.len() == LONGEST_LINE && !bytes.ends_with(b"\n") && pipe.skip_until(b'\n')? > 1 {
        // The redactor knows by this mark that a secret may have been cut short.
        return Ok(Some(format!("{}…", text.trim_end_matches('\u{fffd}'))));
    }
    Ok(Some(text.trim_end().to_owned()))
}

/// Colours could also split a secret.
fn without_colour(text: &str) -> String {
    let mut pieces = text.split("\x1b[");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c| matches!(c, ' '..='?'));
        plain += rest
            .strip_prefix(|c| matches!(c, '@'..='~'))
            .unwrap_or(rest);
    }
    plain
}

/// All that an agent printed, redacted and printable.
pub struct Printed {
    lines: Vec<Line>,
    /// How many of them came before the kit ended the agent.
    of_the_run: usize,
    dropped: usize,
    /// How the agent ended, if it did so by itself.
    death: Option<String>,
    path: Option<PathBuf>,
    /// The agent's own, which it may also have put in its answers.
    secrets: Redactor,
}

impl Printed {
    pub(super) fn save(&mut self, dir: &ReportDir, command: &str) -> Result<(), Fatal> {
        let mut text = format!("{AGENT_OUTPUT_MARK} {command}\n");
        if self.dropped > 0 {
            text += &format!("# {} left out\n", count(self.dropped, "earlier line"));
        }
        text.extend(self.lines.iter().flat_map(|line| [&line.text, "\n"]));
        self.path = Some(dir.write(AGENT_OUTPUT, text.as_bytes())?);
        Ok(())
    }

    /// Adds the end of the output to an error that left no result.
    pub(super) fn explain(&self, Fatal(message): Fatal) -> Fatal {
        let mut text = (self.death.clone()).unwrap_or_else(|| self.secrets.text(&message));
        let last = self.last_lines();
        text += match last.is_empty() {
            true => "\nThe agent printed nothing.",
            false => "\nThe agent's output ends:",
        };
        text.extend(last.iter().map(|line| format!("\n  | {line}")));
        if let Some(path) = self.path.as_ref().filter(|_| !last.is_empty()) {
            text += &format!("\nAll of it is in {}", path.display());
        }
        Fatal(text)
    }

    /// Gives each failure what was printed during its trial, and a run that was cut short the end.
    pub fn add_to(&self, run: &mut RunResult) {
        let entries = excerpt::entries(&self.lines[..self.of_the_run]);
        for trial in &mut run.trials {
            if let Outcome::Fail(failures) = &mut trial.outcome {
                for failure in failures {
                    failure.printed = excerpt::during(failure, &entries);
                }
            }
        }
        self.secrets.result(run);
        run.incomplete = self.death.clone().or(run.incomplete.take());
        if run.inconclusive().is_some() {
            run.last_printed = self.last_lines();
        }
        let note = |path: &PathBuf| format!("The agent's output is in {}", path.display());
        run.notes.extend(self.path.as_ref().map(note));
    }

    fn last_lines(&self) -> Vec<String> {
        let last = &self.lines[self.of_the_run.saturating_sub(LAST_LINES)..self.of_the_run];
        last.iter().map(|line| brief(&line.text)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(bytes: Vec<u8>) -> Printed {
        let secrets = Secrets::default();
        secrets.of_run.add("swordfish-12345");
        let mut capture = Capture::start(io::Cursor::new(bytes)).unwrap();
        capture.ended.recv().unwrap();
        capture.ended = mpsc::channel().1;
        capture.finish(&secrets, Instant::now(), Some("died".into()))
    }

    #[test]
    fn lines_lose_colours_controls_and_secrets() {
        let bytes = b"\x1b[32mINFO\x1b[0m sword\x1b[1mfish-12345\r\n\tat \x07\xff\nno end";
        assert_eq!(
            printed(bytes.into()).last_lines(),
            ["INFO [redacted]", "    at \\u0007\u{fffd}", "no end"]
        );
    }

    #[test]
    fn a_long_line_is_cut_without_leaving_half_a_secret() {
        let line = format!(
            "{} swordfish-12345 more\nnext",
            "x".repeat(LONGEST_LINE - 12)
        );
        let lines = printed(line.into()).lines;
        assert!(lines[0].text.ends_with("x [redacted]…"));
        assert_eq!(lines[1].text, "next");
    }

    #[test]
    fn a_flood_keeps_its_end() {
        let mut kept = Kept::default();
        (0..5000).for_each(|number| kept.add(format!("{number:10000}")));
        assert!(kept.bytes <= MOST_BYTES && kept.dropped + kept.lines.len() == 5000);
        assert!(kept.lines.back().unwrap().text.ends_with(" 4999"));
    }
}
