//! Chooses the part that a message carries, from the card's input modes and its skills' examples,
//! or from the owner's file. Used by [`super::Prompts`].

use std::{fs::File, io::Read, path::Path};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::samples;
use crate::{
    a2a::model::view::list,
    engine::{Fatal, files, sort_by_key},
    net,
};

/// Each one that is tried costs a message.
const MOST_INPUTS: usize = 6;
const MOST_EXAMPLES: usize = 2;
/// In Base64 it stays under the 4 MiB that gRPC servers take by default.
const MOST_FILE_BYTES: u64 = 2 * 1024 * 1024;
const JSON: &str = "application/json";

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    /// The kit's own words, as text.
    Words,
    /// The same in a JSON object, under this media type.
    WordsAsData(String),
    Fixed(Value),
}

impl Input {
    pub fn part(&self, words: &str) -> Value {
        match self {
            Self::Words => json!({ "text": words }),
            Self::WordsAsData(media_type) => data(json!({ "text": words }), media_type),
            Self::Fixed(part) => part.clone(),
        }
    }

    pub fn is_text(&self) -> bool {
        self.part("").get("text").is_some()
    }

    pub fn describe(&self) -> String {
        let part = self.part("");
        let media_type = part["mediaType"].as_str().unwrap_or_default();
        match self {
            Self::Words => "the kit's own text".into(),
            _ if part.get("data").is_some() => format!("a data part ({media_type})"),
            _ if part.get("raw").is_some() => format!("a file ({media_type})"),
            _ => format!("the text {}", part["text"]),
        }
    }

    /// What follows the `=` of `--prompt`: words, or `@` and a file.
    pub fn from_prompt(given: &str) -> Result<Self, Fatal> {
        let Some(path) = file_named_by(given) else {
            return Ok(Self::Fixed(json!({ "text": given })));
        };
        let unusable = |cause| Fatal(format!("--prompt cannot use {}: {cause}", path.display()));
        part_from_file(path).map(Self::Fixed).map_err(unusable)
    }
}

/// Words may begin with `@` too, as a mention does, so the rest must be a file or look like one.
pub fn file_named_by(prompt: &str) -> Option<&Path> {
    let name = prompt.strip_prefix('@')?;
    let path = Path::new(name);
    let is_one_word = !name.contains(char::is_whitespace);
    (path.is_file() || (is_one_word && path.extension().is_some())).then_some(path)
}

fn part_from_file(path: &Path) -> Result<Value, String> {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let text = || files::read_text(path, MOST_FILE_BYTES).map_err(|error| error.to_string());
    match samples::media_type_of(&extension.to_ascii_lowercase()) {
        JSON => match serde_json::from_str(&text()?) {
            Ok(value) => Ok(data(value, JSON)),
            Err(error) => Err(format!("it is not JSON: {error}")),
        },
        "text/plain" => Ok(json!({ "text": text()?.trim() })),
        media_type => {
            let mut bytes = Vec::new();
            let read = |file: File| file.take(MOST_FILE_BYTES + 1).read_to_end(&mut bytes);
            File::open(path)
                .and_then(read)
                .map_err(|error| error.to_string())?;
            if bytes.len() as u64 > MOST_FILE_BYTES {
                let limit = MOST_FILE_BYTES / 1024;
                return Err(format!("it is larger than the limit of {limit} KiB"));
            }
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            Ok(file(&bytes, media_type, &name))
        }
    }
}

fn data(value: Value, media_type: &str) -> Value {
    json!({ "data": value, "mediaType": media_type })
}

fn file(bytes: &[u8], media_type: &str, name: &str) -> Value {
    json!({ "raw": BASE64_STANDARD.encode(bytes), "mediaType": media_type, "filename": name })
}

/// What the agent may take, the likeliest first. The kit's words come before a skill's example,
/// which may ask for real work.
pub fn offered_by(card: &Value) -> Vec<Input> {
    let texts = |holder: &Value, key| -> Vec<String> {
        let all = list(holder, key).iter().filter_map(Value::as_str);
        all.map(str::to_owned).collect()
    };
    let of_skills = |key| -> Vec<String> {
        let skills = list(card, "skills").iter();
        skills.flat_map(|skill| texts(skill, key)).collect()
    };
    let essence = |mode: &String| net::media_type(mode);
    let mut modes: Vec<_> = texts(card, "defaultInputModes")
        .iter()
        .map(essence)
        .collect();
    if modes.is_empty() {
        modes.push("text/plain".into());
    }
    sort_by_key(&mut modes, |mode| (!is_plain_text(mode), !is_json(mode)));
    modes.extend(of_skills("inputModes").iter().map(essence));

    let examples = of_skills("examples");
    let mut inputs = Vec::new();
    for input in modes.iter().flat_map(|mode| for_mode(mode, &examples)) {
        if inputs.len() < MOST_INPUTS - 1 && !inputs.contains(&input) {
            inputs.push(input);
        }
    }
    if !inputs.contains(&Input::Words) {
        inputs.push(Input::Words);
    }
    inputs
}

/// Cards often have a bare word in place of a media type.
fn is_plain_text(mode: &str) -> bool {
    matches!(mode, "text/plain" | "text" | "text/*" | "*/*" | "*" | "")
}

fn is_json(mode: &str) -> bool {
    matches!(mode, JSON | "json" | "data" | "application/*") || mode.ends_with("+json")
}

fn for_mode(mode: &str, examples: &[String]) -> Vec<Input> {
    if is_plain_text(mode) {
        let examples = examples.iter().take(MOST_EXAMPLES);
        let examples = examples.map(|example| Input::Fixed(json!({ "text": example })));
        return [Input::Words].into_iter().chain(examples).collect();
    }
    if is_json(mode) {
        let media_type = if mode.ends_with("+json") { mode } else { JSON };
        let objects = examples.iter().filter_map(|example| object_in(example));
        let objects = objects.map(|object| Input::Fixed(data(object, media_type)));
        let own = Input::WordsAsData(media_type.to_owned());
        return objects.take(MOST_EXAMPLES).chain([own]).collect();
    }
    let (media_type, name, bytes) = samples::of(mode);
    let as_file = Input::Fixed(file(&bytes, &media_type, &name));
    match String::from_utf8(bytes) {
        Ok(text) if mode.starts_with("text/") => {
            vec![
                Input::Fixed(json!({ "text": text, "mediaType": mode })),
                as_file,
            ]
        }
        _ => vec![as_file],
    }
}

/// The JSON object that an example is, or has after some words.
fn object_in(example: &str) -> Option<Value> {
    let rest = &example[example.find('{')?..];
    serde_json::Deserializer::from_str(rest)
        .into_iter()
        .next()?
        .ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first(card: Value) -> Value {
        offered_by(&card)[0].part("hi")
    }

    #[test]
    fn text_goes_first_wherever_the_card_allows_it() {
        for modes in [
            json!([]),
            json!(["image/png", "Text/Plain; charset=utf-8"]),
            json!(["*/*"]),
        ] {
            let card = json!({ "defaultInputModes": modes, "skills": [{ "examples": ["Pay"] }] });
            assert_eq!(first(card), json!({ "text": "hi" }));
        }
    }

    #[test]
    fn a_json_example_goes_before_an_object_of_our_own() {
        let skills = json!([{ "examples": ["Book it", r#"Send {"city": "Oslo"} to book"#] }]);
        let card = json!({ "defaultInputModes": ["application/pdf", JSON], "skills": skills });
        assert_eq!(first(card), data(json!({ "city": "Oslo" }), JSON));
        let card = json!({ "defaultInputModes": ["application/ld+json"] });
        assert_eq!(
            first(card),
            data(json!({ "text": "hi" }), "application/ld+json")
        );
    }

    #[test]
    fn a_wildcard_gets_a_file_of_one_of_its_types() {
        let part = first(json!({ "defaultInputModes": ["image/*"] }));
        assert_eq!(part["mediaType"], "image/png");
    }

    #[test]
    fn a_prompt_is_a_file_only_if_it_looks_like_one() {
        let words = Input::from_prompt("@bot book a flight.").unwrap();
        assert_eq!(words.part(""), json!({ "text": "@bot book a flight." }));
        let error = Input::from_prompt("@missing.json").unwrap_err();
        assert!(error.0.contains("missing.json"));
    }
}
