//! Reads `.feature` files. Called for the built-in behaviours and for `--behaviors`.

use std::{
    collections::HashMap,
    fs, io,
    path::{Path, PathBuf},
};

use gherkin::{Feature, GherkinEnv, Scenario, StepType};

use super::{
    Behavior, Behaviors, LaterTurn, Step,
    phrase::{self, Trigger},
    script::Script,
};
use crate::engine::{Fatal, files};

const MAX_BYTES: u64 = 1 << 20;
/// The Gherkin parser's time grows with the square of a file's lines.
const MAX_LINES: usize = 5000;

/// A line of the file being read, and what is wrong there.
type Mistake = (usize, String);

impl Behaviors {
    /// Reads one file, or the `*.feature` files of one folder in name order.
    pub fn load(path: &Path) -> Result<Self, Fatal> {
        let unreadable =
            |path: &Path, error| Fatal::new(format!("cannot read {}: {error}", path.display()));
        let files = feature_files(path).map_err(|error| unreadable(path, error))?;
        let sources = files.iter().map(|file| match read_text(file) {
            Ok(text) => Ok((file.display().to_string(), text)),
            Err(error) => Err(unreadable(file, error)),
        });
        let behaviors = parse(sources.collect::<Result<_, _>>()?)?;
        if behaviors.0.is_empty() {
            let path = path.display();
            return Err(Fatal::new(format!(
                "{path} has no behaviours: write them as scenarios in *.feature files"
            )));
        }
        Ok(behaviors)
    }
}

fn feature_files(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        // Editors and macOS leave hidden files with the same ending.
        if name.ends_with(".feature") && !name.starts_with('.') {
            files.push(entry.path());
        }
    }
    Ok(files)
}

fn read_text(path: &Path) -> io::Result<String> {
    let text = files::read_text(path, MAX_BYTES)?;
    match text.contains('\0') {
        true => Err(io::Error::other("it is not UTF-8 text; save it as UTF-8")),
        false => Ok(text),
    }
}

/// Parses files, each given as its name and its text.
pub fn parse(mut sources: Vec<(String, String)>) -> Result<Behaviors, Fatal> {
    sources.sort();
    let mut behaviors: Vec<Behavior> = Vec::new();
    let mut defined = HashMap::new();
    let mut later_turns = Vec::new();
    for (file, text) in &sources {
        let scripts = scripts(text).map_err(|(line, why)| at(&format!("{file}:{line}"), &why))?;
        for (scenario, trigger, steps) in scripts {
            let place = format!("{file}:{}", scenario.position.line);
            match trigger {
                Trigger::Later {
                    prefix,
                    starts_with,
                } => {
                    later_turns.push((place, prefix, LaterTurn { starts_with, steps }));
                }
                Trigger::First { prefix } => {
                    let entry = (behaviors.len(), place.clone());
                    if let Some((_, first)) = defined.insert(prefix.clone(), entry) {
                        return Err(at(
                            &place,
                            &format!("{first} already has the prefix {prefix:?}"),
                        ));
                    }
                    let (title, later) = (scenario.name, Vec::new());
                    behaviors.push(Behavior {
                        prefix,
                        title,
                        steps,
                        later,
                    });
                }
            }
        }
    }
    for (place, prefix, turn) in later_turns {
        let Some(&(index, _)) = defined.get(&prefix) else {
            return Err(at(
                &place,
                &format!("no scenario has the prefix {prefix:?}"),
            ));
        };
        let later = &mut behaviors[index].later;
        if let Some(earlier) = later
            .iter()
            .find(|rule| turn.starts_with.starts_with(&rule.starts_with))
        {
            let text = &earlier.starts_with;
            return Err(at(
                &place,
                &format!("never reached: the earlier scenario for {text:?} matches first"),
            ));
        }
        later.push(turn);
    }
    Ok(Behaviors(behaviors))
}

fn at(place: &str, why: &str) -> Fatal {
    let shown = |c: char| {
        if c.is_control() && c != '\n' {
            '\u{fffd}'
        } else {
            c
        }
    };
    Fatal::new(
        format!("{place}: {why}")
            .chars()
            .map(shown)
            .collect::<String>(),
    )
}

fn scripts(text: &str) -> Result<Vec<(Scenario, Trigger, Vec<Step>)>, Mistake> {
    let text = text
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    let text = with_plain_spaces(&text);
    if text.lines().count() > MAX_LINES {
        return Err((
            MAX_LINES + 1,
            format!("a file can have {MAX_LINES} lines at most; split it"),
        ));
    }
    let feature =
        Feature::parse(&text, GherkinEnv::default()).map_err(|error| syntax(&text, &error))?;
    let backgrounds = feature
        .rules
        .iter()
        .map(|rule| &rule.background)
        .chain([&feature.background]);
    let shared = backgrounds
        .flatten()
        .flat_map(|background| &background.steps);
    if let Some(line) = shared.map(|step| step.position.line).min() {
        return Err((
            line,
            "behaviours have no Background; move this step into the scenarios".into(),
        ));
    }
    // A misspelt "Scenario:" makes all that follows part of the feature's description.
    let prose = feature.description.as_deref().unwrap_or_default();
    let is_trigger = |line: &&str| {
        line.trim()
            .split_once(' ')
            .is_some_and(|(_, step)| phrase::trigger(step, None).is_ok())
    };
    if let Some(stray) = prose.lines().find(is_trigger) {
        let line = text
            .lines()
            .take_while(|line| line.trim() != stray.trim())
            .count()
            + 1;
        return Err((
            line,
            "this step is in no scenario; put a line \"Scenario: NAME\" before it".into(),
        ));
    }
    let in_rules = feature.rules.into_iter().flat_map(|rule| rule.scenarios);
    feature
        .scenarios
        .into_iter()
        .chain(in_rules)
        .map(script)
        .collect()
}

/// Pasting from a page gives no-break spaces. Only in a string or a doc string are they meant.
fn with_plain_spaces(text: &str) -> String {
    let plain = |text: &str| text.replace(|c: char| c.is_whitespace() && !c.is_control(), " ");
    let (mut out, mut open_fence) = (String::new(), None);
    for line in text.split_inclusive('\n') {
        let mut fences = ["\"\"\"", "```"].into_iter();
        let fence = fences.find(|fence| line.trim_start().starts_with(fence));
        let indent = line.len() - line.trim_start().len();
        match open_fence {
            Some((opened, _)) if fence == Some(opened) => {
                open_fence = None;
                out += &plain(line);
            }
            Some((_, columns)) => {
                let margin = line[..indent].chars().take(columns);
                let (margin, content) = line.split_at(margin.map(char::len_utf8).sum());
                out += &(plain(margin) + content);
            }
            None => {
                open_fence = fence.map(|fence| (fence, line[..indent].chars().count()));
                let (mut is_quoted, mut is_escaped) = (false, false);
                for c in line.chars() {
                    let is_space = c.is_whitespace() && !c.is_control();
                    out.push(if is_space && !is_quoted { ' ' } else { c });
                    is_quoted ^= c == '"' && !is_escaped && fence.is_none();
                    is_escaped = c == '\\' && !is_escaped;
                }
            }
        }
    }
    out
}

/// The parser tells the place only through its message, `Error at LINE:COLUMN: ...`, and has
/// looked up to a keyword's length ahead by then. The mistake follows the last line that parses.
fn syntax(text: &str, error: &gherkin::ParseError) -> Mistake {
    const LOOKAHEAD: usize = 20;
    let message = error.to_string();
    let mut words = message.split([' ', ':']);
    let furthest: usize = words.find_map(|word| word.parse().ok()).unwrap_or(1);
    let follows_good_lines = |&line: &usize| {
        let before: String = text.split_inclusive('\n').take(line - 1).collect();
        line == 1 || Feature::parse(before, GherkinEnv::default()).is_ok()
    };
    let line = (1..=furthest)
        .rev()
        .take(LOOKAHEAD)
        .find(follows_good_lines);
    let help = "not Gherkin: expected Feature:, Scenario:, When, Then or And, spelt just so";
    let line = line.unwrap_or(furthest);
    let written = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    let invisible = |c: &char| (c.is_whitespace() || c.is_control()) && !matches!(c, ' ' | '\t');
    match written.chars().find(invisible).map(u32::from) {
        Some(code) => (
            line,
            format!("{help}; this line has the invisible U+{code:04X}"),
        ),
        None => (line, help.into()),
    }
}

fn script(scenario: Scenario) -> Result<(Scenario, Trigger, Vec<Step>), Mistake> {
    if let Some(examples) = scenario.examples.first() {
        return Err((
            examples.position.line,
            "behaviours have no Examples; write a scenario for each row".into(),
        ));
    }
    let mut trigger = None;
    let mut script = Script::default();
    for step in &scenario.steps {
        let doc = step.docstring.as_deref().map(doc_string);
        let read = match (step.ty, &trigger) {
            _ if step.table.is_some() => Err("no step takes a table".into()),
            (StepType::When, None) => {
                phrase::trigger(&step.value, doc).map(|read| trigger = Some(read))
            }
            (_, None) => Err("a scenario starts with a When step".into()),
            (StepType::Given, _) => Err("behaviours have no Given steps".into()),
            _ if step.keyword.trim() == "When" => {
                Err("a scenario has one When step; start another scenario".into())
            }
            _ => phrase::action(&step.value, doc).and_then(|action| script.push(action)),
        };
        read.map_err(|why| (step.position.line, why))?;
    }
    let line = scenario.position.line;
    let trigger = trigger.ok_or_else(|| (line, "this scenario has no When step".to_owned()))?;
    let steps = script.finish().map_err(|why| (line, why))?;
    Ok((scenario, trigger, steps))
}

/// The lines between the delimiters, without the media type that may follow the first.
fn doc_string(raw: &str) -> &str {
    let body = raw.split_once('\n').map_or(raw, |(_, body)| body);
    body.strip_suffix('\n').unwrap_or(body)
}
