//! Parses JSON from a peer after measuring it against the limits. Used by `client` and by A2A.

use serde_json::Value;

use super::{
    NetError,
    limits::{self, Allowance},
};

/// The outer error is a limit of the kit; the inner one says that the text is not JSON.
pub fn parse(text: &str, allowance: &mut Allowance) -> Result<serde_json::Result<Value>, NetError> {
    // Only containers can nest or multiply, and the brackets of an HTML page are neither.
    if text.trim_start().starts_with(['{', '[']) {
        allowance.add_values(count_values(text.as_bytes())?)?;
    }
    Ok(serde_json::from_str(text))
}

fn count_values(mut text: &[u8]) -> Result<usize, NetError> {
    let (mut values, mut depth) = (1, 0_usize);
    while let [byte, rest @ ..] = text {
        text = rest;
        match byte {
            b'"' => text = after_string(text),
            b',' => values += 1,
            b'{' | b'[' => (values, depth) = (values + 1, depth + 1),
            b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > limits::NESTING {
            return Err(limits::too_deep());
        }
        if values > limits::ANSWER_VALUES {
            break;
        }
    }
    Ok(values)
}

fn after_string(mut text: &[u8]) -> &[u8] {
    while let Some(at) = memchr::memchr2(b'"', b'\\', text) {
        if text[at] == b'"' {
            return &text[at + 1..];
        }
        text = text.get(at + 2..).unwrap_or_default();
    }
    &[]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::net::limits::Budget;

    fn read(text: &str) -> Result<bool, NetError> {
        Ok(parse(text, &mut Budget::default().allowance())?.is_ok())
    }

    #[test]
    fn nesting_is_taken_up_to_the_limit() {
        let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
        assert_eq!(read(&nested(limits::NESTING)), Ok(true));
        assert_eq!(read(&nested(limits::NESTING + 1)), Err(limits::too_deep()));
    }

    #[test]
    fn brackets_in_strings_do_not_nest() {
        let text = format!(r#"["\\", "\"{}"]"#, "[".repeat(500));
        assert_eq!(read(&text), Ok(true));
    }

    #[test]
    fn a_small_text_of_very_many_values_is_refused() {
        let text = format!("[{}0]", "0,".repeat(limits::ANSWER_VALUES));
        assert!(read(&text).unwrap_err().message.contains("values"));
    }
}
