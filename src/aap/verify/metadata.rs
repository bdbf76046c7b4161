//! Checks the free-form parts of an action for `action`: extension keys (§10), and the privacy
//! boundaries (§9.1) as far as the name of a key shows a violation.

use super::action::REQUIRED;
use crate::aap::{
    Digest,
    json::{self, Document, Kind, Member},
    rules::{Rule, Violation, excerpt},
};

/// §10 shows a dot but names no separator, so the other usual ones pass too.
fn is_separator(byte: &u8) -> bool {
    matches!(byte, b'.' | b':' | b'/')
}

pub(super) fn check_extension(
    document: &Document,
    extension: &Member,
    violations: &mut Vec<Violation>,
) {
    let own = |member: &&Member| member.depth == 2 && extension.contains(member);
    for member in document.nested().iter().filter(own) {
        let key = document.key(member);
        let mut parts = key.split(is_separator).filter(|part| !part.is_empty());
        if parts.nth(1).is_some() {
            continue;
        }
        let (rule, expected) = if REQUIRED.iter().any(|name| name.as_bytes() == key) {
            (Rule::Override, "a key that no required field has")
        } else if Kind::of(document.value(member)) == Kind::Object {
            (Rule::NestedNamespace, "keys like \"vendor.name\"")
        } else {
            (Rule::Namespace, "a key like \"vendor.name\"")
        };
        if violations.iter().all(|violation| violation.rule != rule) {
            let actual = format!("\"{}\"", excerpt(key));
            violations.push(Violation::new(rule, "extension", expected, actual));
        }
    }
}

/// The first thing that looks like raw data, at any depth. At the top, only a field that AAP does
/// not name can be one.
pub(super) fn find_raw(document: &Document, unknown_fields: bool) -> Option<Violation> {
    let is_raw = |member: &&Member| looks_raw(document.key(member), document.value(member));
    let top = if unknown_fields {
        document.fields()
    } else {
        &[]
    };
    let member = top.iter().chain(document.nested()).find(is_raw)?;
    let field = document
        .fields()
        .iter()
        .find(|field| field.contains(member))?;
    let [outer, inner] = [field, member].map(|part| excerpt(document.key(part)));
    let at = match member.depth {
        // These have a finding of their own.
        _ if outer == "parameters" || outer == "result" => return None,
        1 => outer,
        2 => format!("{outer}.{inner}"),
        _ => format!("{outer}.*.{inner}"),
    };
    let actual = withheld(document.value(member));
    Some(Violation::new(
        Rule::LooksRaw,
        at,
        "a hash or a redaction",
        actual,
    ))
}

fn looks_raw(key: &[u8], value: &[u8]) -> bool {
    let name = key.rsplit(is_separator).next().unwrap_or(key);
    let mut lower = [0; "chain_of_thought".len()];
    let Some(lower) = lower.get_mut(..name.len()) else {
        return false;
    };
    lower.copy_from_slice(name);
    lower.make_ascii_lowercase();
    match &*lower {
        b"prompt" | b"raw_prompt" | b"system_prompt" | b"user_prompt" | b"messages"
        | b"chain_of_thought" | b"thought" | b"thoughts" | b"scratchpad" | b"parameters"
        | b"params" | b"arguments" | b"args" | b"kwargs" | b"tool_input" | b"tool_output" => {
            holds_data(value)
        }
        // These are just as often the name of a label, as in `"result": "ok"`.
        b"result" | b"input" | b"output" | b"log" | b"reasoning" | b"thinking" => {
            holds_data(value) && !json::content(value).is_some_and(is_label)
        }
        _ => false,
    }
}

fn holds_data(value: &[u8]) -> bool {
    match json::content(value) {
        Some(text) => {
            let redacted = text.starts_with(b"[REDACTED") && text.ends_with(b"]");
            !(text.is_empty() || redacted || Digest::from_hex(text).is_some())
        }
        None => matches!(Kind::of(value), Kind::Object | Kind::Array) && value.len() > "{}".len(),
    }
}

fn is_label(text: &[u8]) -> bool {
    let in_label = |byte: &u8| byte.is_ascii_alphabetic() || matches!(byte, b'_' | b'-');
    text.len() <= 32 && text.iter().all(in_label)
}

/// A finding must not spread what should never have been stored.
pub(super) fn withheld(value: &[u8]) -> String {
    format!(
        "{} of {} bytes (not shown)",
        Kind::of(value).name(),
        value.len()
    )
}
