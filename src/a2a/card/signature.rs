//! JWS signatures of agent cards (§8.4). The signature checks verify with it, and the reference
//! agent signs with it. The reference client verifies with it too.

mod canonical;
#[cfg(test)]
mod tests;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde_json::{Map, Value};

use crate::{
    a2a::model::view::list,
    net::jwk::{Algorithm, Key},
};
pub use canonical::{Form, payload};

/// What JWS signs: the encoded protected header, a dot, and the encoded payload.
pub fn signing_input(protected: &str, payload: &[u8]) -> String {
    format!("{protected}.{}", URL_SAFE_NO_PAD.encode(payload))
}

/// Telling which mistake a signer made takes some twenty more passes over each payload, for each
/// signature. Past this many bytes in all, a bad signature fails without that explanation.
const DIAGNOSED_BYTES: usize = 256 * 1024;

/// A card with its legal payloads, worked out once for all its signatures.
pub struct SignedCard<'a> {
    signatures: &'a [Value],
    payloads: Vec<Payload>,
}

struct Payload {
    form: Form,
    reading: Value,
    /// Under RFC 8785, in base64url.
    encoded: String,
}

impl<'a> SignedCard<'a> {
    pub fn new(card: &'a Value) -> Self {
        let payload = |(form, reading)| Payload {
            form,
            encoded: URL_SAFE_NO_PAD.encode(canonical::jcs(&reading)),
            reading,
        };
        Self {
            signatures: list(card, "signatures"),
            payloads: canonical::readings(card).into_iter().map(payload).collect(),
        }
    }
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
    pub fn covers(
        &self,
        card: &SignedCard,
        place: usize,
        algorithm: Algorithm,
        keys: &[Key],
    ) -> Covers {
        let Some(bytes) = self.bytes() else {
            return Covers::Unknown;
        };
        let signs_encoded = |payload: &str| {
            let input = format!("{}.{payload}", self.protected);
            keys.iter()
                .any(|key| key.verifies(algorithm, input.as_bytes(), &bytes))
        };
        if let Some(legal) = card.payloads.iter().find(|it| signs_encoded(&it.encoded)) {
            return Covers::Card(legal.form);
        }
        let all = card.signatures;
        let size = card
            .payloads
            .iter()
            .map(|it| it.encoded.len())
            .sum::<usize>();
        if size.saturating_mul(all.len()) > DIAGNOSED_BYTES {
            return Covers::Unknown;
        }
        let signs = |payload: &[u8]| signs_encoded(&URL_SAFE_NO_PAD.encode(payload));
        let unfinished = serde_json::json!({"protected": self.protected, "signature": ""});
        let left_in = [
            Value::Array(Vec::new()),
            Value::Array(all.iter().take(place).cloned().collect()),
            Value::Array(vec![unfinished]),
            Value::Null,
        ];
        for legal in &card.payloads {
            let mut reading = legal.reading.clone();
            if signs(reading.to_string().as_bytes()) {
                return Covers::PlainJson;
            }
            for field in crate::a2a::model::V1_0.message("AgentCard").fields() {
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
