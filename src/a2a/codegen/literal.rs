//! Text from a Gherkin file, made safe to stand in source code. Used for each target.

use std::fmt::Write;

use super::Target;

/// A string literal in printable ASCII, so that no compiler's encoding or line rules touch it.
pub fn string(target: Target, text: &str) -> String {
    let mut out = String::from('"');
    for c in text.chars() {
        let code = u32::from(c);
        let _ = match (c, target) {
            ('"' | '\\', _) => write!(out, "\\{c}"),
            // Java reads \u escapes before it looks for the end of a line or a string.
            ('\n', _) => write!(out, "\\n"),
            ('\r', _) => write!(out, "\\r"),
            ('\t', _) => write!(out, "\\t"),
            (' '..='~', _) => write!(out, "{c}"),
            (_, Target::Rust) => write!(out, "\\u{{{code:x}}}"),
            (_, Target::Python | Target::Go) if code > 0xffff => write!(out, "\\U{code:08x}"),
            _ => c
                .encode_utf16(&mut [0; 2])
                .iter()
                .try_for_each(|unit| write!(out, "\\u{unit:04x}")),
        };
    }
    out + "\""
}

/// The words of a title, without anything that could end a comment or instruct a tool.
pub fn comment(title: &str) -> String {
    let words = title.split(|c: char| !c.is_alphanumeric() && !",.'()".contains(c));
    words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}
