//! A JSON Schema of ours, for a dialect whose JSON is not that of its proto. It says where a value
//! departs from a definition, and under which requirement. The watchers hold answers to it.

use std::{
    collections::HashMap,
    sync::{LazyLock, OnceLock},
};

use jsonschema::{ValidationError, Validator, error::ValidationErrorKind, paths::LocationSegment};
use serde_json::{Value, json};

use super::view::{brief, letters, list, member};
use crate::engine::Failure;

/// One message can be wrong in as many places as it has items; nobody reads more than these.
const REPORTED: usize = 32;
const WRONG_TYPE: &str = "DM-SERIAL-006";

pub struct JsonSchema(LazyLock<Parsed>);

pub struct Parsed {
    document: Value,
    validators: HashMap<String, OnceLock<Validator>>,
}

/// What can be put right before anything reads a message.
pub enum Slip {
    /// The path of a misspelled key, that key, and the right one.
    Key(String, String, String),
    /// The path of a null that stands for no value.
    Null(String),
}

impl Parsed {
    pub fn new(text: &str) -> Self {
        let document: Value = serde_json::from_str(text).expect("the embedded schema is JSON");
        let names = document["$defs"].as_object().into_iter().flatten();
        let validators = names.map(|(name, _)| (name.clone(), OnceLock::new()));
        Self {
            validators: validators.collect(),
            document,
        }
    }
}

impl JsonSchema {
    pub const fn new(parse: fn() -> Parsed) -> Self {
        Self(LazyLock::new(parse))
    }

    /// Respells keys and drops nulls, so that neither fails every check that reads the value.
    pub fn tidy(&self, definition: &str, value: &mut Value, at: &str) -> Vec<Slip> {
        let mut slips = Vec::new();
        self.tidy_into(&self.0.document["$defs"][definition], value, at, &mut slips);
        slips
    }

    fn tidy_into(&self, schema: &Value, value: &mut Value, at: &str, slips: &mut Vec<Slip>) {
        let target = schema["$ref"].as_str().and_then(|it| it.strip_prefix('#'));
        let schema = target
            .and_then(|it| self.0.document.pointer(it))
            .unwrap_or(schema);
        let object = match value {
            Value::Object(object) => object,
            Value::Array(items) if schema["items"].is_object() => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.tidy_into(&schema["items"], item, &format!("{at}[{index}]"), slips);
                }
                return;
            }
            _ => return,
        };
        if let each @ Value::Object(_) = &schema["additionalProperties"] {
            for (key, entry) in object {
                self.tidy_into(each, entry, &member(at, key), slips);
            }
            return;
        }
        // Any other member is the agent's own, however much it looks like a field of another object.
        let cases = list(schema, "allOf").iter().map(|case| &case["then"]);
        let fields = [schema].into_iter().chain(cases);
        for (name, field) in fields
            .filter_map(|it| it["properties"].as_object())
            .flatten()
        {
            let misspelled = || {
                let wanted = letters(name);
                object.keys().find(|key| letters(key) == wanted)
            };
            let exact = object.contains_key(name).then_some(name);
            let Some(key) = exact.or_else(misspelled).cloned() else {
                continue;
            };
            let mut note = |slip| slips.extend((slips.len() < REPORTED).then_some(slip));
            if object[&key].is_null() {
                object.shift_remove(&key);
                note(Slip::Null(member(at, &key)));
                continue;
            }
            if key != *name
                && let Some(moved) = object.shift_remove(&key)
            {
                object.insert(name.clone(), moved);
                note(Slip::Key(member(at, &key), key, name.clone()));
            }
            self.tidy_into(field, &mut object[name], &member(at, name), slips);
        }
    }

    /// Each way in which a value departs from a definition, after the requirement that it breaks.
    pub fn mismatches(
        &'static self,
        definition: &str,
        value: &Value,
        at: &str,
    ) -> Vec<(&'static str, Failure)> {
        let validator = self.0.validators[definition].get_or_init(|| {
            let definitions = &self.0.document["$defs"];
            let schema = json!({"$ref": format!("#/$defs/{definition}"), "$defs": definitions});
            jsonschema::draft202012::new(&schema).expect("the embedded schema compiles")
        });
        if validator.is_valid(value) {
            return Vec::new();
        }
        let errors = validator.iter_errors(value).take(REPORTED);
        errors.map(|error| self.describe(&error, at)).collect()
    }

    fn describe(&'static self, error: &ValidationError<'_>, root: &str) -> (&'static str, Failure) {
        use ValidationErrorKind as Broke;
        let segments = error.instance_path().segments();
        let mut at = segments.fold(root.to_owned(), |at, segment| match segment {
            LocationSegment::Property(name) => member(&at, &name),
            LocationSegment::Index(index) => format!("{at}[{index}]"),
        });
        let keyword = error.schema_path().as_str();
        let (holder, _) = keyword.rsplit_once('/').unwrap_or_default();
        let schema = self.0.document.pointer(holder).unwrap_or(&Value::Null);
        let (mut rule, mut got) = (self.rule_at(holder), brief(error.instance()));
        let expected = match error.kind() {
            Broke::Required { property } => {
                let name = property.as_str().unwrap_or_default();
                let field = &schema["properties"][name];
                rule = field["x-rule"].as_str().unwrap_or(rule);
                (at, got) = (member(&at, name), "no such field".into());
                let definition = holder.split('/').nth(2).unwrap_or_default();
                let wanted = choices(field).unwrap_or_else(|| "a value".into());
                format!("{wanted}: the field is required in {definition}")
            }
            Broke::Type { .. } => {
                rule = WRONG_TYPE;
                match schema["type"].as_str().unwrap_or_default() {
                    "null" => "null".into(),
                    "boolean" => "true or false".into(),
                    "string" => "a string".into(),
                    other => format!("an {other}"),
                }
            }
            _ => (schema["x-expected"].as_str().map(str::to_owned))
                .or_else(|| choices(schema))
                .unwrap_or_else(|| error.masked().to_string()),
        };
        (rule, Failure::new(at, expected, got))
    }

    fn rule_at(&'static self, pointer: &str) -> &'static str {
        let mut above = std::iter::successors(Some(pointer), |at| Some(at.rsplit_once('/')?.0));
        let rule = above.find_map(|at| self.0.document.pointer(at)?["x-rule"].as_str());
        rule.unwrap_or(WRONG_TYPE)
    }
}

fn choices(schema: &Value) -> Option<String> {
    let listed = || {
        let names = schema["enum"].as_array()?.iter().filter_map(Value::as_str);
        Some(format!("one of {}", Vec::from_iter(names).join(", ")))
    };
    schema.get("const").map(brief).or_else(listed)
}
