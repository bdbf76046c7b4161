//! Quotes the commands in reports for a POSIX shell: one line, free of control characters.
//! Used by `replay`, `findings` and `script::writer`.

use std::fmt::Write;

use crate::engine::{files::is_unprintable, text::first_unprintable};

/// A word that the shell reads as exactly this text. No argument can hold a NUL, and one loses its
/// line breaks here; text that may have either goes through [`printf`].
pub fn quote(text: &str) -> String {
    let bare = |byte: u8| byte.is_ascii_alphanumeric() || b"-_./:".contains(&byte);
    if !text.is_empty() && text.bytes().all(bare) {
        return text.to_owned();
    }
    let mut word = String::with_capacity(text.len() + 2);
    let mut rest = text;
    while let Some((at, c)) = first_unprintable(rest) {
        let end = at + c.len_utf8();
        let _ = write!(
            word,
            "{}\"$({})\"",
            single_quoted(&rest[..at]),
            printf(&rest[at..end])
        );
        rest = &rest[end..];
    }
    word + &single_quoted(rest)
}

fn single_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// A command that prints exactly this text.
pub fn printf(text: &str) -> String {
    let mut format = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        match c {
            '%' | '\\' => format.extend([c, c]),
            '\n' => format.push_str("\\n"),
            // A leading dash would be read as an option.
            _ if is_unprintable(c) || (at == 0 && c == '-') => {
                for byte in c.encode_utf8(&mut [0; 4]).bytes() {
                    let _ = write!(format, "\\{byte:03o}");
                }
            }
            _ => format.push(c),
        }
    }
    format!("printf {}", single_quoted(&format))
}

#[cfg(all(test, unix))]
mod tests {
    use std::process::Command;

    use super::*;

    fn printed_by(script: &str) -> String {
        assert_eq!(first_unprintable(script), None);
        let output = Command::new("sh").args(["-c", script]).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    }

    #[test]
    fn a_real_shell_reads_back_exactly_the_text() {
        let texts = [
            "",
            "a b",
            "it's",
            "$(echo x) `echo y` $HOME !! *",
            "\x1b[0m\t\u{202e}é",
            "-n %s \\n",
        ];
        for text in texts {
            assert_eq!(printed_by(&format!("printf %s {}", quote(text))), text);
            let with_breaks = format!("{text}\x001\r\n");
            assert_eq!(printed_by(&printf(&with_breaks)), with_breaks);
        }
    }
}
