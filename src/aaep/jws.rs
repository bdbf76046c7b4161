//! Signs and verifies manifests as compact JWS (10.4, RFC 7515), for tests and reference alike.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde_json::{Value, json};

use super::message::show_field;
use crate::{
    engine::Fatal,
    net::jwk::{Algorithm, Key, SigningKey, parse_keys},
};

pub struct Jws {
    header: Value,
    pub payload: Value,
    input: String,
    signature: Vec<u8>,
}

#[derive(Debug, PartialEq)]
pub enum Signature {
    Valid,
    Invalid(String),
    /// Says what would help.
    Unknown(String),
}

impl Jws {
    /// The error says what came instead.
    pub fn parse(text: &str) -> Result<Self, String> {
        let [header, payload, signature] = text.split('.').collect::<Vec<_>>()[..] else {
            return Err("text that is not three parts joined by dots".into());
        };
        let bytes = |name, part| {
            URL_SAFE_NO_PAD
                .decode(part)
                .map_err(|_| format!("a {name} that is not base64url"))
        };
        let object = |name, part| {
            let value = serde_json::from_slice(&bytes(name, part)?).ok();
            value
                .filter(Value::is_object)
                .ok_or(format!("a {name} that is not a JSON object"))
        };
        let jws = Self {
            header: object("header", header)?,
            payload: object("payload", payload)?,
            input: format!("{header}.{payload}"),
            signature: bytes("signature", signature)?,
        };
        let unsigned = jws.header["alg"]
            .as_str()
            .is_none_or(|alg| alg.eq_ignore_ascii_case("none"));
        if unsigned || jws.signature.is_empty() {
            return Err(format!(
                "no signature, with alg {}",
                show_field(&jws.header, "alg")
            ));
        }
        Ok(jws)
    }

    /// Keys from the user outrank one in the header, which shows only that nothing was altered.
    pub fn verify(&self, trusted: &[Key]) -> Signature {
        let name = show_field(&self.header, "alg");
        let Some(algorithm) = self.header["alg"].as_str().and_then(Algorithm::from_name) else {
            return Signature::Unknown(format!(
                "the algorithm {name} has no public key that the kit can check"
            ));
        };
        let embedded = match self.header["x5c"][0].as_str() {
            Some(der) => format!("-----BEGIN CERTIFICATE-----\n{der}\n-----END CERTIFICATE-----"),
            None => self.header["jwk"].to_string(),
        };
        let embedded = parse_keys(&embedded).unwrap_or_default();
        let (keys, whose) = match (trusted, &embedded[..]) {
            ([], []) => {
                return Signature::Unknown(
                    "the signature's header holds no key; pass --jwks FILE".into(),
                );
            }
            ([], keys) => (keys, "the key in its header"),
            (keys, _) => (keys, "any key of --jwks"),
        };
        match keys
            .iter()
            .any(|key| key.verifies(algorithm, self.input.as_bytes(), &self.signature))
        {
            true => Signature::Valid,
            false if let Some(why) = algorithm.limitation(keys, &self.signature) => {
                Signature::Unknown(format!("the signature was not verified: {why}"))
            }
            false => Signature::Invalid(format!(
                "a signature by {name} that does not verify with {whose}"
            )),
        }
    }
}

/// Signs with a P-256 key that lasts as long as it does.
pub struct Signer(SigningKey);

impl Signer {
    pub fn new() -> Result<Self, Fatal> {
        SigningKey::new().map(Self)
    }

    pub fn sign(&self, manifest: &Value) -> String {
        self.sign_as(manifest, manifest)
    }

    /// A JWS of `shown` with the signature of `signed`: a forgery, unless they are the same.
    pub fn sign_as(&self, shown: &Value, signed: &Value) -> String {
        let part = |value: &Value| URL_SAFE_NO_PAD.encode(value.to_string());
        let [x, y] = self.0.coordinates();
        let jwk = json!({"kty": "EC", "crv": "P-256", "x": x, "y": y});
        let header = part(&json!({"alg": "ES256", "jwk": jwk}));
        let input = format!("{header}.{}", part(signed));
        let signature = self.0.sign(&input).unwrap_or_default();
        format!("{header}.{}.{signature}", part(shown))
    }
}
