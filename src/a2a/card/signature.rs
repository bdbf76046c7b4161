//! JWS signatures of agent cards (§8.4).

mod canonical;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde_json::{Map, Value};

use crate::{
    a2a::model::descriptor,
    engine::{Fatal, files},
    net::jwk::{Algorithm, Key, parse_keys},
};
pub use canonical::{Form, payload};

const MAX_KEY_FILE_BYTES: u64 = 1024 * 1024;

/// The keys in the files of `--card-key`.
pub fn load_keys(paths: &[PathBuf]) -> Result<Vec<Key>, Fatal> {
    let mut keys = Vec::new();
    for path in paths {
        let fatal = |problem| Fatal(format!("--card-key {}: {problem}", path.display()));
        let text =
            files::read_text(path, MAX_KEY_FILE_BYTES).map_err(|error| fatal(error.to_string()))?;
        keys.extend(parse_keys(&text).map_err(fatal)?);
    }
    Ok(keys)
}

/// What JWS signs: the encoded protected header, a dot, and the encoded payload.
pub fn signing_input(protected: &str, payload: &[u8]) -> String {
    format!("{protected}.{}", URL_SAFE_NO_PAD.encode(payload))
}

/// One entry of a card's `signatures`, with its protected header decoded.
pub struct Signature {
    protected: String,
    encoded: String,
    pub header: Map<String, Value>,
}

/// What a signature turned out to cover.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Covers {
    Card(Form),
    /// A canonical card that still had a `signatures` member.
    CardWithSignatures,
    /// A canonical card that lacked this member, which is therefore unprotected.
    CardWithout(String),
    /// The card as JSON that is not canonical.
    PlainJson,
    Unknown,
}

impl Signature {
    /// The error says what `protected` is instead.
    pub fn parse(entry: &Value) -> Result<Self, &'static str> {
        let protected = entry["protected"].as_str().ok_or("no string")?;
        let bytes = URL_SAFE_NO_PAD
            .decode(protected)
            .map_err(|_| "text that is not unpadded base64url")?;
        Ok(Self {
            protected: protected.to_owned(),
            encoded: entry["signature"].as_str().unwrap_or_default().to_owned(),
            header: serde_json::from_slice(&bytes)
                .map_err(|_| "bytes that are not a JSON object")?,
        })
    }

    /// A parameter of the protected header, if it is a string with something in it.
    pub fn parameter(&self, name: &str) -> Option<&str> {
        let text = self.header.get(name)?.as_str()?;
        (!text.is_empty()).then_some(text)
    }

    /// None unless it is unpadded base64url.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        URL_SAFE_NO_PAD.decode(&self.encoded).ok()
    }

    /// Tries each legal payload, then the usual mistakes. This is `card.signatures[place]`.
    pub fn covers(&self, card: &Value, place: usize, algorithm: Algorithm, key: &Key) -> Covers {
        let Some(bytes) = self.bytes() else {
            return Covers::Unknown;
        };
        let signs = |payload: &[u8]| {
            let input = signing_input(&self.protected, payload);
            key.verifies(algorithm, input.as_bytes(), &bytes)
        };
        let readings = canonical::readings(card);
        if let Some((form, _)) = readings
            .iter()
            .find(|(_, reading)| signs(&canonical::jcs(reading)))
        {
            return Covers::Card(*form);
        }
        let all = card["signatures"].as_array().map_or(&[][..], Vec::as_slice);
        let unfinished = serde_json::json!({"protected": self.protected, "signature": ""});
        let left_in = [
            Value::Array(Vec::new()),
            Value::Array(all.iter().take(place).cloned().collect()),
            Value::Array(vec![unfinished]),
            Value::Null,
        ];
        for (_, mut reading) in readings {
            if signs(reading.to_string().as_bytes()) {
                return Covers::PlainJson;
            }
            for field in descriptor::message("AgentCard").fields() {
                let mut members = reading.as_object().cloned().unwrap_or_default();
                if members.shift_remove(field.json_name()).is_some()
                    && signs(&canonical::jcs(&members.into()))
                {
                    return Covers::CardWithout(field.json_name().to_owned());
                }
            }
            for signatures in &left_in {
                reading["signatures"] = signatures.clone();
                if signs(&canonical::jcs(&reading)) {
                    return Covers::CardWithSignatures;
                }
            }
        }
        Covers::Unknown
    }
}
