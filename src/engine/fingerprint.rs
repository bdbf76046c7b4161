//! What is left of a failure without the parts that differ from run to run. A known-failures
//! entry records it, and a watcher tells its examples apart by it.

use super::{Failure, text::clip};

/// A longer error message is likely to quote data, which may be new each time.
const LONGEST_QUOTE: usize = 60;

/// As in `error: expected TaskNotFoundError (HTTP 404), got an error (HTTP 500): "no task *"`.
pub fn of(failure: &Failure) -> String {
    // A watcher meets the same field in many kinds of message.
    let at = match failure.seen_in {
        Some(_) => failure.at.rsplit('.').next().unwrap_or_default(),
        None => &failure.at,
    };
    let is_code = at.ends_with("status") || at.ends_with("code");
    let [expected, got] = [&failure.expected, &failure.got].map(|part| masked(part, is_code));
    let text = Failure::new(masked(at, false), expected, got).to_string();
    if failure.seen_in.is_none() {
        return text;
    }
    // Which states a watcher meets depends on when each call is answered.
    let mut pieces = text.split("TASK_STATE_");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| {
        text + "TASK_STATE_*"
            + piece.trim_start_matches(|c: char| c.is_ascii_uppercase() || c == '_')
    })
}

/// `is_code`: the numbers in the text are statuses or error codes.
fn masked(text: &str, is_code: bool) -> String {
    let text = clip(text, 1000);
    let json = ["{\"", "[{", "[\""].iter().filter_map(|it| text.find(it));
    let (text, cut) = json.min().map_or((&*text, ""), |at| (&text[..at], "…"));
    // Escaped quotes are inside a quotation, and so must not end it.
    let text = text.replace("\\\"", "'");
    let mut pieces: Vec<String> = Vec::new();
    for (index, piece) in text.split('"').enumerate() {
        let piece = without_ids(piece, is_code);
        // It follows the error's code. Any other sentence may be a model's.
        let is_error_message = pieces.last().is_some_and(|before| before.ends_with("): "));
        let varies = piece.len() > LONGEST_QUOTE
            || piece.contains('…')
            || (piece.contains(' ') && !is_error_message);
        pieces.push(if index % 2 == 1 && varies {
            "…".into()
        } else {
            piece
        });
    }
    pieces.join("\"") + cut
}

/// Masks IDs, times, addresses, counts and positions. Statuses and error codes stay.
fn without_ids(text: &str, is_code: bool) -> String {
    let in_word = |c: char| c.is_ascii_alphanumeric() || "-+:._=".contains(c);
    let mut out = String::with_capacity(text.len());
    for piece in text.split_inclusive(|c| !in_word(c)) {
        let word = piece.trim_end_matches(|c| !in_word(c) || ":.".contains(c));
        let is_kept_code = word.parse::<i32>().is_ok_and(|code| {
            is_code || out.ends_with("HTTP ") || (-32768..=-32000).contains(&code)
        });
        let varies = word.contains(|c: char| c.is_ascii_digit()) || is_random_letters(word);
        out.push_str(if varies && !is_kept_code { "*" } else { word });
        out.push_str(&piece[word.len()..]);
    }
    out
}

/// A token in base64 can lack digits. No name in camel case has so many capitals.
fn is_random_letters(word: &str) -> bool {
    let capitals = word.bytes().filter(u8::is_ascii_uppercase).count();
    word.len() >= 16 && capitals * 4 >= word.len() && word.bytes().any(|c| c.is_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn got(text: &str) -> String {
        of(&Failure::new("error", "a task", text))
    }

    #[test]
    fn ids_times_counts_and_prose_are_ignored() {
        for (one, other) in [
            (
                r#"(HTTP 500): "no task t-7""#,
                r#"(HTTP 500): "no task 9f3a-01""#,
            ),
            ("2026-03-01T10:00:00Z.", "2026-03-02T11:00:00.120+02:00."),
            ("\"Good day\"", "\"Hello there\""),
            ("7 tasks, on page 1", "120 tasks, on page 3"),
            (
                r#"success: {"id":"a"}"#,
                r#"success: {"status":{},"id":"b"…"#,
            ),
            ("\"VXNlcjpBbGljZQxYQ\"", "\"eyJvZmZzZXQiOjJ9\""),
            ("\"Once upon a…\"", "\"It was a \\\"dark\\\" and…\""),
        ] {
            assert_eq!(got(one), got(other));
        }
    }

    #[test]
    fn codes_states_and_short_messages_are_not() {
        for (one, other) in [
            ("an error (HTTP 400)", "an error (HTTP 500)"),
            ("an error (-32602)", "an error (-32603)"),
            ("TASK_STATE_WORKING", "TASK_STATE_FAILED"),
            ("TaskNotCancelableError", "UnsupportedOperationError"),
            (r#"(HTTP 500): "no store""#, r#"(HTTP 500): "bad index""#),
            (r#"success: {"id":"a"}"#, "an error"),
        ] {
            assert_ne!(got(one), got(other));
        }
        let status = |got| of(&Failure::new("status", "200", got));
        assert_ne!(status("201"), status("202"));
    }
}
