//! Hashes that stand in for data. AAP leaves their input open, so these follow the functions of the
//! same names in its Python implementation. Used by the public API and by `aap record`.

use serde::Serialize;
use serde_json::Value;

use super::{
    Digest, Error,
    json::{self, Document, Kind},
};

/// The hash of a tool's parameters or result.
///
/// An object or array is hashed as canonical JSON, a string as its own UTF-8, and anything else as
/// Python prints it (`42`, `1.0`, `True`, `None`). As always with `serde_json`, NaN and the
/// infinities count as null.
///
/// ```
/// use agent_tck::aap::hash_payload;
/// use serde_json::json;
///
/// let digest = hash_payload(&json!({"b": 1.0, "a": "é"}))?;
/// assert_eq!(digest, hash_payload(r#"{"a":"\u00e9","b":1.0}"#)?);
/// # Ok::<(), agent_tck::aap::Error>(())
/// ```
///
/// # Errors
///
/// If the value has no JSON form, or is nested more than 512 levels deep.
pub fn hash_payload(payload: &(impl Serialize + ?Sized)) -> Result<Digest, Error> {
    Ok(hash_canonical(&document(payload)?.canonical()))
}

/// The hash of what an agent knew when it decided. It is computed as [`hash_payload`] is.
///
/// ```
/// use agent_tck::aap::hash_context;
/// use serde_json::json;
///
/// let digest = hash_context(&json!({"user": "u-17", "turn": 3}))?;
/// assert_eq!(digest, hash_context(&json!({"turn": 3, "user": "u-17"}))?);
/// # Ok::<(), agent_tck::aap::Error>(())
/// ```
///
/// # Errors
///
/// As for [`hash_payload`].
pub fn hash_context(context: &(impl Serialize + ?Sized)) -> Result<Digest, Error> {
    hash_payload(context)
}

/// The hash of a prompt's UTF-8, with nothing trimmed or normalised.
///
/// ```
/// let digest = agent_tck::aap::hash_prompt("abc");
/// assert!(digest.to_string().starts_with("ba7816bf"));
/// ```
pub fn hash_prompt(prompt: &str) -> Digest {
    Digest::of(prompt.as_bytes())
}

/// A copy of an object in which each of the listed top-level keys holds only the first eight digits
/// of its value's [`hash_payload`]. There is no salt, so a short value can be guessed from them.
/// Other values are kept as a [`Value`] keeps them, which makes a float of an integer past 64 bits.
///
/// ```
/// use agent_tck::aap::redact;
/// use serde_json::json;
///
/// let safe = redact(&json!({"name": "abc", "plan": "basic"}), &["name"])?;
/// assert_eq!(safe, json!({"name": "[REDACTED:ba7816bf]", "plan": "basic"}));
/// # Ok::<(), agent_tck::aap::Error>(())
/// ```
///
/// # Errors
///
/// If the value is not an object, or [`hash_payload`] would refuse it.
pub fn redact(object: &(impl Serialize + ?Sized), keys: &[&str]) -> Result<Value, Error> {
    let redacted = redact_document(&document(object)?, keys)?;
    serde_json::from_slice(&redacted).map_err(not_json)
}

fn document(value: &(impl Serialize + ?Sized)) -> Result<Document, Error> {
    Document::of(&serde_json::to_vec(value).map_err(not_json)?).map_err(not_json)
}

fn not_json(error: impl std::fmt::Display) -> Error {
    Error::Refused(format!("the value has no JSON form: {error}"))
}

/// [`hash_payload`] of a value in canonical form.
pub(crate) fn hash_canonical(value: &[u8]) -> Digest {
    if let Some(content) = json::content(value) {
        return Digest::of(&json::unquote(content));
    }
    Digest::of(match value {
        b"null" => b"None",
        b"true" => b"True",
        b"false" => b"False",
        b"Infinity" => b"inf",
        b"-Infinity" => b"-inf",
        other => other,
    })
}

/// [`redact`] from text to text, which keeps integers of any size.
pub(crate) fn redact_document(object: &Document, keys: &[&str]) -> Result<Vec<u8>, Error> {
    if object.kind() != Kind::Object {
        let kind = object.kind().name();
        return Err(Error::Refused(format!("expected an object, got {kind}")));
    }
    let mut members = Vec::new();
    for field in object.fields() {
        let mut value = object.canonical_value(field);
        let name = json::unquote(object.key(field));
        if keys.iter().any(|key| key.as_bytes() == name) {
            value = format!("\"[REDACTED:{:.8}]\"", hash_canonical(&value)).into_bytes();
        }
        members.push([b"\"", object.key(field), b"\":", &value].concat());
    }
    Ok([b"{", members.join(&b',').as_slice(), b"}"].concat())
}
