//! What a test agent does on request, read from Gherkin. The reference agent acts this model
//! out, and `codegen` writes it in other languages.

mod feature;
mod model;
mod phrase;
mod script;
#[cfg(test)]
mod tests;

use std::{borrow::Cow, sync::LazyLock};

use include_dir::{Dir, include_dir};
pub use model::{Artifact, Behavior, LaterTurn, Part, Step};

use super::model::state;

static BUILTIN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/scenarios/behaviors");

/// The behaviours under `scenarios/behaviors/`.
pub fn builtin() -> &'static Behaviors {
    static PARSED: LazyLock<Behaviors> = LazyLock::new(|| {
        let sources = BUILTIN.files().map(|file| {
            let text = String::from_utf8_lossy(file.contents());
            (file.path().display().to_string(), text.into_owned())
        });
        feature::parse(sources.collect()).expect("the embedded behaviours are valid")
    });
    &PARSED
}

/// A set of behaviours with distinct prefixes, in the order of their files.
#[derive(Clone, Debug, PartialEq)]
pub struct Behaviors(Vec<Behavior>);

/// What an agent does with one message.
#[derive(Debug, PartialEq)]
pub struct Turn<'a> {
    /// The behaviour that the task has from now on.
    pub prefix: Option<&'a str>,
    /// Unless the first is a `Reply` or a `Raise`, a new task starts as submitted before them.
    /// They never leave a task running: the last one ends it, interrupts it or awaits a cancel.
    pub steps: Cow<'a, [Step]>,
}

impl Behaviors {
    pub fn iter(&self) -> impl Iterator<Item = &Behavior> {
        self.0.iter()
    }

    pub fn get(&self, prefix: &str) -> Option<&Behavior> {
        self.iter().find(|behavior| behavior.prefix == prefix)
    }

    /// Adds `others`, each in place of any behaviour with its prefix.
    pub fn overlay(&mut self, others: Self) {
        self.0.retain(|own| others.get(&own.prefix).is_none());
        self.0.extend(others.0);
    }

    /// The longest prefix of the message ID, or else the first word of the text.
    pub fn select(&self, message_id: &str, first_text: &str) -> Option<&Behavior> {
        self.iter()
            .filter(|behavior| message_id.starts_with(&behavior.prefix))
            .max_by_key(|behavior| behavior.prefix.len())
            .or_else(|| self.get(first_text.split_whitespace().next()?))
    }

    /// The turn for a message that names no task.
    pub fn first_turn(&self, message_id: &str, first_text: &str) -> Turn<'_> {
        match self.select(message_id, first_text) {
            Some(behavior) => Turn {
                prefix: Some(&behavior.prefix),
                steps: Cow::Borrowed(&behavior.steps),
            },
            None => echo(first_text),
        }
    }

    /// The turn for a message to an existing task, whose last turn had the prefix `kept`.
    pub fn later_turn(&self, kept: Option<&str>, message_id: &str, first_text: &str) -> Turn<'_> {
        let selected = self.select(message_id, first_text);
        let Some(behavior) = selected.or_else(|| self.get(kept?)) else {
            return echo(first_text);
        };
        let text = first_text.trim_start().to_lowercase();
        let mut rules = behavior.later.iter();
        let steps = rules
            .find(|later| text.starts_with(&later.starts_with))
            .map_or(&behavior.steps, |later| &later.steps);
        let steps = match steps.as_slice() {
            // A bare Message would leave the task waiting for ever.
            [Step::Reply(text)] => Cow::Owned(vec![Step::Status {
                state: state::COMPLETED,
                text: Some(text.clone()),
            }]),
            steps => Cow::Borrowed(steps),
        };
        Turn {
            prefix: Some(&behavior.prefix),
            steps,
        }
    }
}

fn echo(text: &str) -> Turn<'static> {
    let status = |state| Step::Status { state, text: None };
    let artifact = Artifact {
        number: 0,
        name: Some("echo".into()),
        part: Part::Text(text.into()),
        append: false,
        last_chunk: false,
    };
    Turn {
        prefix: None,
        steps: Cow::Owned(vec![
            status(state::WORKING),
            Step::Artifact(artifact),
            status(state::COMPLETED),
        ]),
    }
}
