//! The two HTML reports, for `write_all`. Each is one file that loads nothing, and reads without
//! scripts too.

pub mod overview;
pub mod trials;

use std::sync::LazyLock;

use aws_lc_rs::digest::{SHA256, digest};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;

use super::{
    headline::Headline,
    prose::{self, Links, Prose},
    replay::{self, Advice},
};
use crate::engine::{
    Exit, Failure, Replay, RunResult,
    tally::{Status, Tally},
    text::{brief, clip, printable},
    verdict::Standing,
};

const STYLE: &str = include_str!("assets/style.css");
const SCRIPT: &str = concat!(
    include_str!("assets/page.js"),
    include_str!("assets/json.js"),
    include_str!("assets/exchanges.js")
);
/// The pages' policy lets this script run and no other, whatever an agent gets into them.
static SCRIPT_HASH: LazyLock<String> =
    LazyLock::new(|| BASE64_STANDARD.encode(digest(&SHA256, script().as_bytes())));

/// Browsers hash a script after normalising its line ends, which a checkout may have changed.
fn script() -> String {
    SCRIPT.replace('\r', "")
}

/// Characters of an expected or actual value that a page shows.
const LONGEST_VALUE: usize = 4000;

/// What both pages open with. Like all text given to a template, it is already printable.
struct Frame {
    name: String,
    target: String,
    specification: String,
    started: String,
    headline: Headline,
    verdict: Mark,
    transports: Vec<String>,
}

impl Frame {
    fn of(run: &RunResult, tally: &Tally) -> Self {
        let name = run.card.as_ref().and_then(|card| card.get("name"));
        let name = name
            .and_then(Value::as_str)
            .filter(|name| !name.trim().is_empty());
        let headline = Headline::of(run, tally);
        let status = match headline.exit {
            Exit::Failed => Status::Fail,
            _ if headline.is_green => Status::Pass,
            _ => Status::NotTested,
        };
        Self {
            name: printable(&clip(name.unwrap_or(&run.target), 120)),
            target: brief(&run.target),
            specification: printable(&format!(
                "{} (release {})",
                run.ledger.title,
                match &run.versions[..] {
                    [] => run.ledger.version.clone(),
                    all => Vec::from_iter(all.iter().map(|it| &*it.ledger.version)).join(" and "),
                }
            )),
            started: run.started.format("%Y-%m-%d %H:%M:%S UTC").to_string(),
            verdict: Mark {
                word: headline.word,
                ..Mark::of_status(status)
            },
            headline,
            transports: tally
                .transports
                .iter()
                .map(|name| printable(name))
                .collect(),
        }
    }
}

/// A result shown by colour, by sign and in words, so that none of the three is needed.
#[derive(Clone, Copy)]
struct Mark {
    /// What filters match.
    key: &'static str,
    tone: &'static str,
    sign: &'static str,
    word: &'static str,
}

impl Mark {
    fn of_status(status: Status) -> Self {
        let (key, tone, sign, word) = match status {
            Status::Fail => ("failed", "bad", "✕", "Fail"),
            Status::Pass => ("passed", "good", "✓", "Pass"),
            Status::NotTested => ("not_tested", "open", "?", "Not tested"),
            Status::Skipped => ("skipped", "quiet", "–", "Not applicable"),
        };
        Self {
            key,
            tone,
            sign,
            word,
        }
    }

    fn of_standing(standing: Standing) -> Self {
        let (tone, sign, word) = match standing {
            Standing::KitError => ("bad", "!", "Kit error"),
            Standing::Failed => ("bad", "✕", "Fail"),
            Standing::Fixed => ("bad", "!", "Fixed but listed"),
            Standing::Warned => ("warn", "△", "Warning"),
            Standing::Known => ("warn", "✕", "Known failure"),
            Standing::NotTestable => ("open", "?", "Not testable"),
            Standing::Passed => ("good", "✓", "Pass"),
            Standing::NotApplicable => ("quiet", "–", "Not applicable"),
        };
        Self {
            key: standing.slug(),
            tone,
            sign,
            word,
        }
    }
}

/// The named lines that describe a failure. Empty ones are left out.
struct Facts(Vec<Fact>);

struct Fact {
    name: &'static str,
    value: Prose,
    /// It can be copied to a shell.
    is_command: bool,
}

impl Facts {
    fn of(run: &RunResult, failure: &Failure) -> Self {
        let mut facts = Self(Vec::new());
        facts.text("seen in", failure.seen_in.as_deref());
        facts.text("at", Some(&failure.at));
        facts.text("expected", Some(&failure.expected));
        facts.text("got", Some(&failure.got));
        facts.text("note", failure.note.as_deref());
        if !failure.printed.is_empty() {
            facts.0.push(Fact {
                name: "printed",
                value: prose::lines(&failure.printed),
                is_command: false,
            });
        }
        match replay::advice(run, failure) {
            Some(Advice::Command(command)) => facts.command("replay", Some(command)),
            Some(Advice::Words(words)) => facts.text("replay", Some(&words)),
            None => {}
        }
        if let Replay::Script(path) = &failure.replay {
            facts.0.push(Fact {
                name: "script",
                value: prose::link_to_file(path),
                is_command: false,
            });
        }
        facts
    }

    fn text(&mut self, name: &'static str, value: Option<&str>) {
        let value = value.filter(|value| !value.is_empty());
        let value = value.map(|value| prose::plain(&clip(value, LONGEST_VALUE)));
        self.0.extend(value.map(|value| Fact {
            name,
            value,
            is_command: false,
        }));
    }

    /// Why a trial did not pass or fail, which may name other requirements.
    fn reason(&mut self, links: &Links, reason: Option<&str>) {
        self.0.extend(reason.map(|reason| Fact {
            name: "reason",
            value: links.plain(&clip(reason, LONGEST_VALUE)),
            is_command: false,
        }));
    }

    fn command(&mut self, name: &'static str, value: Option<String>) {
        self.0.extend(value.map(|value| Fact {
            name,
            value: prose::plain(&value),
            is_command: true,
        }));
    }
}
