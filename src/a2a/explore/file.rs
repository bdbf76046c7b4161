//! A finding, and the scenario file that shows it again. `search` makes one for each failure.

use std::{fmt::Write, fs, path::Path};

use serde_json::{Value, json};

use super::shrink::Rate;
use crate::{
    a2a::{
        checks::sequence::{MOST_TRIES, Step, TIMEOUT},
        model::Binding,
        session::Interface,
    },
    engine::{Level, TrialSpec, text::count},
};

pub struct Finding {
    /// Of the requirement that the steps break, or [`TIMEOUT`].
    pub key: &'static str,
    pub steps: Vec<Step>,
    pub rate: Rate,
    id: String,
    requirement: String,
    level: Level,
    origin: String,
    binding: Binding,
    version: &'static str,
}

impl Finding {
    /// `spec` is of the trial that fails, if any does, and `interface` is the one that the steps were played on.
    pub fn new(
        seed: u64,
        number: usize,
        key: &'static str,
        spec: Option<TrialSpec>,
        interface: &Interface,
        steps: &[Step],
    ) -> Self {
        let (requirement, level) =
            spec.map_or((key.into(), Level::Must), |it| (it.requirement, it.level));
        Self {
            key,
            steps: steps.to_vec(),
            rate: Rate::default(),
            id: format!("EXPLORE-{requirement}-{seed}"),
            requirement,
            level,
            origin: format!("sequence {number} of --seed {seed}"),
            binding: interface.client.binding(),
            version: interface.client.dialect().version,
        }
    }

    pub fn file_name(&self) -> String {
        format!("{}.acts.yaml", self.id)
    }

    fn how_often(&self) -> String {
        match self.rate {
            Rate { tries: 0, .. } => "there was no time or message left to try it again".into(),
            Rate { shown: 0, tries } => {
                format!("it is a rare race, and did not show in {tries} more tries")
            }
            Rate { shown, tries } if shown == tries => format!("it showed in all {tries} tries"),
            Rate { shown, tries } => {
                format!("it is a race, and showed in {shown} of {tries} tries")
            }
        }
    }

    pub fn summary(&self) -> String {
        let (steps, name) = (count(self.steps.len(), "step"), self.file_name());
        let effect = match self.key {
            TIMEOUT => "left a call without an answer".into(),
            _ => format!("broke {}", self.requirement),
        };
        format!("{name} has the {steps} that {effect}; {}", self.how_often())
    }

    /// So many that a race is missed in less than one run of a thousand, at the rate that was seen.
    fn tries(&self) -> usize {
        let Rate { shown, tries } = self.rate;
        let missed = 1.0 - (shown as f64 + 0.5) / (tries as f64 + 1.0);
        (0.001_f64.log(missed).ceil() as usize).clamp(1, MOST_TRIES)
    }

    pub fn scenario(&self) -> String {
        let Self {
            id,
            key,
            requirement,
            origin,
            version,
            ..
        } = self;
        let transport = match self.binding {
            Binding::HttpJson => "rest",
            other => other.name(),
        };
        let steps = self.steps.iter().map(|step| flow(&json!(step)));
        let steps: String = steps
            .flat_map(|it| ["                - ".into(), it, "\n".into()])
            .collect();
        let (rule, claim) = match *key {
            TIMEOUT => (String::new(), "Every call is answered".into()),
            _ => (
                format!("`agent-tck explain {requirement}` shows the rule. "),
                format!("{requirement} holds"),
            ),
        };
        format!(
            r#"{opening}# {rule}Move this file to keep it.
acts_version: "1.0"
spec_version: "1.0"
x-spec-versions: ["{version}"]
suites:
  - id: explore
    name: Found by exploring
    tests:
      - id: {id}
        name: {claim} for these steps
        description: Cut from {origin}; {how_often}.
        level: {level}
        transport: [{transport}]
        steps:
          - id: play
            x-check: sequence
            params:
              breaks: {key}
              tries: {tries}
              steps:
{steps}"#,
            opening = opening(&self.file_name()),
            how_often = self.how_often(),
            level = self.level.slug(),
            tries = self.tries(),
        )
    }
}

/// It has the name, so that a user's copy under another is not taken for the kit's.
fn opening(name: &str) -> String {
    format!("# {name}, written by agent-tck explore.\n")
}

/// Whether an earlier exploration wrote this file.
pub fn is_finding(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("EXPLORE-")
        && path.is_file()
        && fs::read_to_string(path).is_ok_and(|text| text.starts_with(&opening(&name)))
}

/// A value on one line of YAML, in ASCII, with quotes only where they are needed.
fn flow(value: &Value) -> String {
    let joined = |items: Vec<String>| items.join(", ");
    match value {
        Value::Array(items) => format!("[{}]", joined(items.iter().map(flow).collect())),
        Value::Object(members) => {
            let member = |(key, value): (&String, _)| format!("{}: {}", word(key), flow(value));
            format!("{{{}}}", joined(members.iter().map(member).collect()))
        }
        Value::String(text) => word(text),
        other => other.to_string(),
    }
}

fn word(text: &str) -> String {
    let is_plain = text.starts_with(|it: char| it.is_ascii_alphabetic())
        && text
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || "-_".contains(it))
        && !["null", "true", "false"].contains(&text.to_lowercase().as_str());
    if is_plain {
        return text.to_owned();
    }
    let mut quoted = String::from('"');
    for letter in text.chars() {
        let _ = match letter {
            '"' | '\\' => write!(quoted, "\\{letter}"),
            ' '..='~' => write!(quoted, "{letter}"),
            '\0'..='\u{ffff}' => write!(quoted, "\\u{:04x}", u32::from(letter)),
            _ => write!(quoted, "\\U{:08x}", u32::from(letter)),
        };
    }
    quoted + "\""
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::a2a::{explore::generate, scenario};

    #[test]
    fn every_generated_sequence_is_read_back_as_it_was_written() {
        let folder = tempfile::tempdir().unwrap();
        for number in 0..200 {
            let finding = Finding {
                key: [TIMEOUT, "CORE-LIST-017"][number % 2],
                steps: generate::steps(3, number, generate::AGENT),
                rate: Rate::default(),
                id: "EXPLORE-1".into(),
                requirement: "CORE-LIST-017".into(),
                level: Level::Must,
                origin: "a test".into(),
                binding: Binding::ALL[number % 3],
                version: "1.0",
            };
            let path = folder.path().join(finding.file_name());
            fs::write(&path, finding.scenario()).unwrap();
            assert!(is_finding(&path));
            let loaded = scenario::load_dirs(&[path]).unwrap();
            let read = loaded[0].check_params().unwrap();
            assert_eq!(read["steps"], json!(finding.steps));
        }
    }
}
