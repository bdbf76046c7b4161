//! The wording of steps: one line of Gherkin to its meaning. The feature reader calls it.

use std::time::Duration;

use super::model::{Part, Step};
use crate::a2a::model::{ErrorKind, state};

/// Longer pauses are mistakes, and would overflow some targets' timers.
const MAX_PAUSE: Duration = Duration::from_secs(3600);
/// Each chunk is a line of generated code, and Java limits the length of a method.
const MAX_BURST: usize = 200;
/// The "streaming timeout" of the official kit.
const STREAMING_TIMEOUT_MS: u64 = 2000;

/// What a `When` step selects.
pub enum Trigger {
    First { prefix: String },
    Later { prefix: String, starts_with: String },
}

/// What a `Then` step asks for.
pub enum Action {
    InOrder(Step),
    /// Runs after all other steps, wherever it is written.
    AtEnd(Step),
    Artifact {
        name: Option<String>,
        part: Part,
        piece: Piece,
    },
    /// One artifact in this many chunks, each with the text and its own number.
    Burst(usize, String),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Piece {
    Whole,
    Chunk,
    FinalChunk,
    /// In place of the latest artifact.
    Replacement,
}

/// The values of a step: those in quotes and its numbers in order, then its doc string.
type Values<'a> = &'a [String];
/// A wording and its meaning. `"X"` stands for a quoted value, `N` for a whole number, and a
/// closing colon for a doc string.
type Phrase<T> = (&'static str, fn(Values) -> Result<T, String>);

#[rustfmt::skip]
const TRIGGERS: &[Phrase<Trigger>] = &[
    (r#"a message is received with prefix "PREFIX""#, first),
    (r#"a streaming message is received with prefix "PREFIX""#, first),
    (r#"a later message starting with "TEXT" is received for prefix "PREFIX""#, |v| {
        Ok(Trigger::Later { prefix: prefix(&v[1])?, starts_with: v[0].to_lowercase() })
    }),
];

#[rustfmt::skip]
const ACTIONS: &[Phrase<Action>] = &[
    ("complete the task", complete),
    (r#"complete the task with the message "TEXT""#, complete),
    (r#"complete the task with a text part "TEXT""#, complete),
    (r#"update the task status to "STATE""#, status),
    (r#"update the task status to "STATE" with the message "TEXT""#, status),
    (r#"stream a status update to "STATE""#, status),
    (r#"stream a status update to "STATE" with the message "TEXT""#, status),
    (r#"return a message with a text part "TEXT""#, |v| Ok(Action::InOrder(Step::Reply(v[0].clone())))),
    (r#"reject with error "ERROR""#, raise),
    ("wait for Nx streaming timeout", |v| pause(v, STREAMING_TIMEOUT_MS)),
    ("wait for N second", |v| pause(v, 1000)),
    ("wait for N seconds", |v| pause(v, 1000)),
    ("wait for N milliseconds", |v| pause(v, 1)),
    ("wait until the task is canceled", |_| Ok(Action::InOrder(Step::AwaitCancel))),
    ("wait until the task is canceled, and send no update", |_| Ok(Action::InOrder(Step::AwaitQuietCancel))),
    ("report progress with the metadata:", progress),
    (r#"stream N artifact chunks with the text "TEXT""#, burst),
];

/// An artifact step is one of these, then perhaps a name, then one of `PARTS`.
const ARTIFACTS: &[(&str, Piece)] = &[
    ("add an artifact", Piece::Whole),
    ("stream an artifact", Piece::Whole),
    ("stream an artifact chunk", Piece::Chunk),
    ("stream a final artifact chunk", Piece::FinalChunk),
    ("replace the artifact", Piece::Replacement),
];

#[rustfmt::skip]
const PARTS: &[Phrase<Part>] = &[
    (r#"with a text part "TEXT""#, |v| Ok(Part::Text(v[0].clone()))),
    ("with a text part:", |v| Ok(Part::Text(v[0].clone()))),
    (r#"with a file part named "FILE" with media type "TYPE""#, file),
    (r#"with a file part named "FILE" with media type "TYPE" containing "TEXT""#, file),
    (r#"with a file url "URL" named "FILE" with media type "TYPE""#, |v| {
        Ok(Part::Url { url: v[0].clone(), filename: v[1].clone(), media_type: v[2].clone() })
    }),
    ("with a data part:", |v| {
        serde_json::from_str(&v[0]).map(Part::Data).map_err(|error| format!("the doc string is not JSON: {error}"))
    }),
];

pub fn trigger(text: &str, doc: Option<&str>) -> Result<Trigger, String> {
    let line = Line::read(text);
    match TRIGGERS.iter().find(|(wording, _)| line.says(wording)) {
        Some((_, meaning)) => meaning(&line.values(doc)?),
        None => Err(line.unknown(TRIGGERS.iter().map(|(wording, _)| wording.to_string()))),
    }
}

pub fn action(text: &str, doc: Option<&str>) -> Result<Action, String> {
    let line = Line::read(text);
    if let Some((_, meaning)) = ACTIONS.iter().find(|(wording, _)| line.says(wording)) {
        return meaning(&line.values(doc)?);
    }
    let mut known: Vec<String> = ACTIONS.iter().map(|(text, _)| text.to_string()).collect();
    for &(verb, piece) in ARTIFACTS {
        for naming in ["", r#" named "NAME""#] {
            for (with, meaning) in PARTS {
                let wording = format!("{verb}{naming} {with}");
                if line.says(&wording) {
                    let mut values = line.values(doc)?;
                    let name = (!naming.is_empty()).then(|| values.remove(0));
                    let part = meaning(&values)?;
                    return Ok(Action::Artifact { name, part, piece });
                }
                known.push(wording);
            }
        }
    }
    Err(line.unknown(known.into_iter()))
}

/// A step split into its fixed words and its values.
struct Line {
    /// In lower case with single spaces, `""` for each quoted value and NUL for each number.
    shape: String,
    values: Vec<String>,
    as_written: String,
}

impl Line {
    fn read(text: &str) -> Self {
        let (mut shape, mut values) = (String::new(), Vec::new());
        let mut rest = text;
        while let Some(next) = rest.chars().next() {
            let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
            let quoted = rest.strip_prefix('"').and_then(|open| open.split_once('"'));
            if let Some((value, after)) = quoted {
                shape.push_str("\"\"");
                values.push(value.to_owned());
                rest = after;
            } else if digits > 0 {
                // A NUL cannot be typed in place of the number: files with one are refused.
                shape.push('\0');
                values.push(rest[..digits].to_owned());
                rest = &rest[digits..];
            } else {
                shape.push(next.to_ascii_lowercase());
                rest = &rest[next.len_utf8()..];
            }
        }
        Self {
            shape: shape.split_whitespace().collect::<Vec<_>>().join(" "),
            values,
            as_written: text.to_owned(),
        }
    }

    fn shape_of(wording: &str) -> String {
        Self::read(&wording.replace(" N", " 0")).shape
    }

    fn says(&self, wording: &str) -> bool {
        self.shape == Self::shape_of(wording)
    }

    fn values(&self, doc: Option<&str>) -> Result<Vec<String>, String> {
        if self.values.iter().any(String::is_empty) {
            return Err("a value in quotes is empty".into());
        }
        match (self.shape.ends_with(':'), doc) {
            (true, None) => Err(r#"this step needs a doc string, between lines of """"#.into()),
            (false, Some(_)) => Err("this step takes no doc string".into()),
            _ => Ok(self
                .values
                .iter()
                .cloned()
                .chain(doc.map(Into::into))
                .collect()),
        }
    }

    fn unknown(&self, known: impl Iterator<Item = String>) -> String {
        // No wording is this long, and the distance costs the product of the lengths.
        let start: String = self.shape.chars().take(200).collect();
        let nearest = known
            .min_by_key(|wording| strsim::levenshtein(&start, &Self::shape_of(wording)))
            .unwrap_or_default();
        let shown: String = self.as_written.chars().take(200).collect();
        format!("unknown step: {shown}\n  the nearest known step is: {nearest}")
    }
}

fn first(values: Values) -> Result<Trigger, String> {
    prefix(&values[0]).map(|prefix| Trigger::First { prefix })
}

fn prefix(text: &str) -> Result<String, String> {
    if text.contains(char::is_whitespace) {
        return Err(format!("a prefix is one word, but {text:?} has a space"));
    }
    Ok(text.to_owned())
}

fn complete(values: Values) -> Result<Action, String> {
    Ok(Action::AtEnd(Step::Status {
        state: state::COMPLETED,
        text: values.first().cloned(),
    }))
}

fn status(values: Values) -> Result<Action, String> {
    let states = [
        ("submitted", state::SUBMITTED),
        ("working", state::WORKING),
        ("completed", state::COMPLETED),
        ("failed", state::FAILED),
        ("canceled", state::CANCELED),
        ("rejected", state::REJECTED),
        ("input_required", state::INPUT_REQUIRED),
        ("auth_required", state::AUTH_REQUIRED),
    ];
    Ok(Action::InOrder(Step::Status {
        state: one_of("state", &values[0], &states)?,
        text: values.get(1).cloned(),
    }))
}

fn progress(values: Values) -> Result<Action, String> {
    let metadata: serde_json::Map<_, _> = serde_json::from_str(&values[0])
        .map_err(|error| format!("the doc string is not a JSON object: {error}"))?;
    Ok(Action::InOrder(Step::Progress(metadata.into())))
}

fn burst(values: Values) -> Result<Action, String> {
    match values[0].parse() {
        Ok(count @ 1..=MAX_BURST) => Ok(Action::Burst(count, values[1].clone())),
        _ => Err(format!("a step can stream 1 to {MAX_BURST} chunks")),
    }
}

fn raise(values: Values) -> Result<Action, String> {
    let errors = [
        ("rejected", ErrorKind::Internal),
        ("unsupported_operation", ErrorKind::UnsupportedOperation),
        ("task_not_cancelable", ErrorKind::TaskNotCancelable),
    ];
    Ok(Action::AtEnd(Step::Raise {
        kind: one_of("error", &values[0], &errors)?,
        message: values[0].to_lowercase(),
    }))
}

fn one_of<T: Copy>(what: &str, given: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let mut all = choices.iter();
    let found = all.find(|(name, _)| name.eq_ignore_ascii_case(given));
    found.map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
        format!("unknown {what} {given:?}; use one of {}", names.join(", "))
    })
}

fn pause(values: Values, unit_ms: u64) -> Result<Action, String> {
    let count = values[0].parse::<u64>().unwrap_or(u64::MAX);
    let length = Duration::from_millis(count.saturating_mul(unit_ms));
    if length > MAX_PAUSE {
        return Err("a pause can last one hour at most".into());
    }
    Ok(Action::InOrder(Step::Pause(length)))
}

fn file(values: Values) -> Result<Part, String> {
    Ok(Part::File {
        filename: values[0].clone(),
        media_type: values[1].clone(),
        content: values.get(2).map_or("tck", String::as_str).to_owned(),
    })
}
