//! The list of scenarios, as calls of functions that every target defines under the same names.
//! Used by `codegen::generate`.

use std::collections::BTreeSet;

use super::{Target, literal};
use crate::{
    a2a::{
        behavior::{Behaviors, Part, Step},
        model::ErrorKind,
    },
    engine::text::camel_case,
};

pub struct Listing {
    /// Only what `code` uses, since an unused import fails linters and Go's compiler.
    pub imports: String,
    pub code: String,
}

pub fn list(target: Target, behaviors: &Behaviors) -> Listing {
    let mut writer = Writer {
        target,
        functions: BTreeSet::new(),
        uses_states: false,
    };
    let mut entries = Vec::new();
    for behavior in behaviors.iter() {
        let prefix = behavior.prefix.as_str();
        let title = literal::comment(&behavior.title);
        entries.push(writer.entry(&title, "first_turn", &[prefix], &behavior.steps));
        for later in &behavior.later {
            let keys = [prefix, &later.starts_with];
            entries.push(writer.entry("", "later_turn", &keys, &later.steps));
        }
    }
    Listing {
        imports: writer.imports(),
        code: entries.join(",\n") + writer.trailing_comma(),
    }
}

struct Writer {
    target: Target,
    functions: BTreeSet<String>,
    uses_states: bool,
}

impl Writer {
    fn entry(&mut self, title: &str, function: &str, keys: &[&str], steps: &[Step]) -> String {
        let (outer, inner, comment) = match self.target {
            Target::Python => ("    ", "        ", "#"),
            Target::Js => ("  ", "    ", "//"),
            Target::Go => ("\t", "\t\t", "//"),
            Target::Java | Target::Rust => ("        ", "            ", "//"),
        };
        let title = match title {
            "" => String::new(),
            title => format!("{outer}{comment} {title}\n"),
        };
        let function = self.function(function);
        let keys = self.strings(keys).join(", ");
        let mut begun = BTreeSet::new();
        let steps = Vec::from_iter(steps.iter().map(|step| self.step(step, &mut begun)));
        let steps = steps.join(&format!(",\n{inner}")) + self.trailing_comma();
        let (open, close) = match self.target {
            Target::Rust => (" vec![", "]"),
            _ => ("", ""),
        };
        let before_keys = match self.target {
            Target::Python | Target::Js => format!("\n{inner}"),
            _ => String::new(),
        };
        format!(
            "{title}{outer}{function}({before_keys}{keys},{open}\n{inner}{steps}\n{outer}{close})"
        )
    }

    fn trailing_comma(&self) -> &'static str {
        if self.target == Target::Java { "" } else { "," }
    }

    /// `begun` has the numbers of the artifacts that earlier steps of the turn made.
    fn step(&mut self, step: &Step, begun: &mut BTreeSet<usize>) -> String {
        let quoted = |text: &str| literal::string(self.target, text);
        let (function, arguments) = match step {
            Step::Status { state, text } => {
                let words = text.as_deref().map(quoted);
                let function = if words.is_some() { "say" } else { "status" };
                (
                    function,
                    [self.state(state)].into_iter().chain(words).collect(),
                )
            }
            Step::Artifact(artifact) => {
                let name = quoted(artifact.name.as_deref().unwrap_or_default());
                let function = if !begun.insert(artifact.number) && !artifact.append {
                    "replacement"
                } else if artifact.last_chunk {
                    "last_chunk"
                } else {
                    "artifact"
                };
                (
                    function,
                    vec![artifact.number.to_string(), name, self.part(&artifact.part)],
                )
            }
            Step::Progress(metadata) => ("progress", vec![quoted(&metadata.to_string())]),
            Step::AwaitQuietCancel => ("await_quiet_cancel", Vec::new()),
            Step::Reply(text) => ("reply", vec![quoted(text)]),
            Step::Raise { kind, message } => {
                let function = match kind {
                    ErrorKind::UnsupportedOperation => "unsupported_operation",
                    ErrorKind::TaskNotCancelable => "task_not_cancelable",
                    _ => "internal_error",
                };
                (function, vec![quoted(message)])
            }
            Step::Pause(length) => ("pause", vec![length.as_millis().to_string()]),
            Step::AwaitCancel => ("await_cancel", Vec::new()),
        };
        format!("{}({})", self.function(function), arguments.join(", "))
    }

    fn part(&mut self, part: &Part) -> String {
        let (function, arguments) = match part {
            Part::Text(text) => ("text", self.strings(&[text])),
            Part::File {
                content,
                filename,
                media_type,
            } => ("file", self.strings(&[content, filename, media_type])),
            Part::Url {
                url,
                filename,
                media_type,
            } => ("link", self.strings(&[url, filename, media_type])),
            Part::Data(data) => ("data", self.strings(&[&data.to_string()])),
        };
        format!("{}({})", self.function(function), arguments.join(", "))
    }

    fn strings(&self, texts: &[&str]) -> Vec<String> {
        texts
            .iter()
            .map(|text| literal::string(self.target, text))
            .collect()
    }

    fn state(&mut self, state: &str) -> String {
        self.uses_states = true;
        let camel = camel_case(&state.trim_start_matches("TASK_STATE").to_lowercase());
        match self.target {
            Target::Go => format!("a2a.TaskState{camel}"),
            Target::Rust => format!("TaskState::{camel}"),
            _ => format!("TaskState.{state}"),
        }
    }

    fn function(&mut self, snake_case: &str) -> String {
        let name = match self.target {
            Target::Python | Target::Rust => snake_case.to_owned(),
            _ => camel_case(snake_case),
        };
        self.functions.insert(name.clone());
        name
    }

    fn imports(&self) -> String {
        let states = |import: &'static str| if self.uses_states { import } else { "" };
        let each = |before: &str, after: &str| -> String {
            self.functions
                .iter()
                .flat_map(|name| [before, name, after])
                .collect()
        };
        match self.target {
            Target::Python => format!(
                "{}from steps import (\n{})",
                states("from a2a.types import TaskState\n\n"),
                each("    ", ",\n")
            ),
            Target::Js => format!(
                "{}import {{\n{}}} from \"./steps.js\";",
                states("import { TaskState } from \"@a2a-js/sdk\";\n\n"),
                each("  ", ",\n")
            ),
            Target::Java => format!(
                "import static org.a2aproject.sdk.sut.Steps.*;\n\nimport java.util.List;{}",
                states("\n\nimport org.a2aproject.sdk.spec.TaskState;")
            ),
            Target::Go => states("\nimport \"github.com/a2aproject/a2a-go/v2/a2a\"\n").to_owned(),
            Target::Rust => format!(
                "{}#[rustfmt::skip]\nuse crate::steps::{{\n    Scenario,\n{}}};",
                states("use a2a::TaskState;\n\n"),
                each("    ", ",\n")
            ),
        }
    }
}
