//! Judges a file of messages for `aaep validate`: each by itself, and a sequence for its order too.

mod reader;
mod recording;
#[cfg(test)]
mod tests;

use std::io::Read;

use serde::Serialize;

pub use self::reader::span;
use self::{reader::Reader, recording::Recording};
use super::{
    message::Message,
    rule::{Rule, severity},
    verdicts::Finding,
};
use crate::engine::{Level, sort_by_key};

/// The most that one file may hold.
const MAX_FILE: u64 = 256 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub level: u8,
    /// The messages have nothing to do with each other.
    pub each: bool,
    /// Sessions may be cut at either end, and events may be filtered out.
    pub partial: bool,
}

#[derive(Debug, Serialize)]
pub struct Problem {
    pub line: usize,
    /// As in `$.producer.agent_id`, from the message.
    pub path: String,
    #[serde(skip)]
    pub level: Level,
    pub severity: &'static str,
    pub rule: &'static str,
    pub section: &'static str,
    pub description: &'static str,
    pub expected: String,
    pub actual: String,
}

#[derive(Debug, Default, Serialize)]
pub struct Judged {
    pub messages: usize,
    /// In the order of their lines.
    pub problems: Vec<Problem>,
    /// Errors and warnings beyond the thousand that are listed for any one rule.
    pub unlisted: usize,
}

/// Refuses a file of this many bytes, if it is too large.
pub fn within_limit(size: u64) -> Result<(), String> {
    match size > MAX_FILE {
        true => Err(format!(
            "it is larger than the limit of {} MiB; split it between sessions",
            MAX_FILE >> 20
        )),
        false => Ok(()),
    }
}

/// The error says why the text cannot be judged at all.
pub fn validate(source: impl Read, options: Options) -> Result<Judged, String> {
    let (mut reader, mut recording) = (Reader::new(source)?, Recording::default());
    let mut judged = Judged::default();
    while let Some(message) = reader.message()? {
        let index = judged.messages;
        recording.add(Message { index, ..message }, options);
        judged.messages += 1;
    }
    if judged.messages == 0 {
        return Err("it holds no message".into());
    }
    let verdicts = recording.finish(options);
    let in_scope = |rule: Rule| rule.applies_at(options.level) || area_is_message(rule);
    for (rule, record) in verdicts.broken().filter(|(rule, _)| in_scope(*rule)) {
        let requirement = rule.requirement();
        if requirement.level != Level::May {
            judged.unlisted += record.broken - record.examples.len();
        }
        for finding in &record.examples {
            judged.problems.push(Problem {
                line: line_of(finding),
                path: format!("$.{}", finding.path).trim_end_matches('.').into(),
                level: requirement.level,
                severity: severity(requirement.level),
                rule: rule.id(),
                section: &requirement.section,
                description: &requirement.summary,
                expected: finding.expected.clone(),
                actual: finding.got.clone(),
            });
        }
    }
    sort_by_key(&mut judged.problems, |problem| problem.line);
    Ok(judged)
}

/// A reply or a handshake must be well formed at whatever level it is sent.
fn area_is_message(rule: Rule) -> bool {
    matches!(super::rule::area_of(rule.id()), "SUB" | "HS" | "SIG")
}

fn line_of(finding: &Finding) -> usize {
    finding.message.as_ref().map_or(1, |message| {
        let text = message.text.as_bytes();
        message.line + reader::line_ends(&text[..reader::locate(text, &finding.path)])
    })
}
