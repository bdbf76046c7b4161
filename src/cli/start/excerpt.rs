//! Picks, from what an agent printed during a trial, the lines most likely to explain a failure.
//! Used by `output`.
//!
//! Trials run side by side, so the same stretch of output has lines of others too.

use std::{
    collections::BTreeSet,
    sync::Arc,
    time::{Duration, Instant},
};

use super::output::Line;
use crate::engine::{
    Exchange, Failure, sort_by_key,
    text::{brief, count},
};

/// How long after an answer a line still belongs to it.
const AFTER_THE_ANSWER: Duration = Duration::from_millis(100);
/// The lines of one traceback come at once.
const ONE_WRITE: Duration = Duration::from_millis(50);
/// Entries farther from the answer than this many are not looked at.
const NEAREST: usize = 200;
const SINGLE_LINES: usize = 4;
/// Lines shown of each end of a traceback. Python has the cause last, and most others first.
const EACH_END: usize = 10;
/// A shorter word of an exchange could be in any line.
const DISTINCTIVE: usize = 12;
const MOST_CLUES: usize = 40;

/// A line, with those that continue it, as a traceback's do.
pub type Entry<'a> = &'a [Line];

pub fn entries(lines: &[Line]) -> Vec<Entry<'_>> {
    let is_indented = |line: &Line| line.text.is_empty() || line.text.starts_with([' ', '}']);
    let continues = |before: &Line, line: &Line| {
        let joins = ["Traceback ", "Caused by", "During handling", "The above "];
        // Python ends a traceback with its exception, which is not indented.
        let name = line.text.split(':').next().unwrap_or_default();
        let is_exception = !name.contains(' ') && name.contains(char::is_lowercase);
        line.at.duration_since(before.at) < ONE_WRITE
            && (is_indented(line)
                || joins.iter().any(|join| line.text.starts_with(join))
                || (is_indented(before) && is_exception))
    };
    lines.chunk_by(continues).collect()
}

/// One traceback and a few single lines, in order: those that quote the failing exchange, or else
/// those nearest to its answer.
pub fn during(failure: &Failure, entries: &[Entry]) -> Vec<String> {
    let Some((exchange, began, answered)) = span(failure) else {
        return Vec::new();
    };
    let until = |end: Instant| entries.partition_point(|entry| entry[0].at < end);
    let distance = |index: &usize| {
        let at = entries[*index][0].at;
        at.max(answered) - at.min(answered)
    };
    let first = until(began).max(until(answered).saturating_sub(NEAREST));
    let end = until(answered + AFTER_THE_ANSWER).min(until(answered) + NEAREST);
    let mut near: Vec<usize> = (first..end).collect();
    let clues = clues(&exchange);
    sort_by_key(&mut near, |index| {
        let quotes = |line: &Line| clues.iter().any(|clue| line.text.contains(clue));
        (!entries[*index].iter().any(quotes), distance(index))
    });
    let (mut chosen, single): (Vec<usize>, Vec<usize>) =
        near.iter().partition(|index| entries[**index].len() > 2);
    chosen.truncate(1);
    chosen.extend(single.iter().take(SINGLE_LINES));
    chosen.sort_unstable();
    let shown = chosen.iter().map(|index| shortened(entries[*index]));
    shown.flatten().collect()
}

/// The exchange that shows a failure, when its trial began, and when that exchange ended.
fn span(failure: &Failure) -> Option<(Arc<Exchange>, Instant, Instant)> {
    let calls = failure.history.as_ref().map(|it| it.calls().clone());
    let own = calls.iter().flatten().filter(|call| !call.borrowed);
    let own: Vec<_> = own.map(|call| &call.exchange).collect();
    let mut candidates = failure.exchange.iter().chain(own.iter().rev().copied());
    let (exchange, sent) = candidates.find_map(|it| Some((it, it.sent?)))?;
    let began = own.iter().filter_map(|it| it.sent).fold(sent, Instant::min);
    Some((exchange.clone(), began, sent + exchange.duration))
}

/// What a log line might quote of an exchange: its IDs, and the words of an error.
fn clues(exchange: &Exchange) -> BTreeSet<&str> {
    let answer = exchange.response.as_ref().map_or("", |it| &it.body);
    let texts = [&exchange.request.url, &exchange.request.body, answer];
    let is_in_id = |c: char| c.is_ascii_alphanumeric() || c == '-';
    let words = texts
        .into_iter()
        .flat_map(|it| it.split(move |c| !is_in_id(c)));
    let ids = words.filter(|word| word.contains(|c: char| c.is_ascii_digit()));
    let messages = answer.split("\"message\"").skip(1).filter_map(|rest| {
        let quoted = rest.trim_start_matches([':', ' ']).strip_prefix('"')?;
        quoted.split(['"', '\\']).next()
    });
    let clues = messages.chain(ids).filter(|it| it.len() >= DISTINCTIVE);
    clues.take(MOST_CLUES).collect()
}

fn shortened(entry: Entry) -> Vec<String> {
    let text = |line: &Line| brief(&line.text);
    if entry.len() <= 2 * EACH_END + 1 {
        return entry.iter().map(text).collect();
    }
    let (head, tail) = (&entry[..EACH_END], &entry[entry.len() - EACH_END..]);
    let gap = format!("… {}", count(entry.len() - 2 * EACH_END, "more line"));
    let head = head.iter().map(text).chain([gap]);
    head.chain(tail.iter().map(text)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Response;

    /// What is shown for a call from 1000 ms to 2000 ms, of texts that were printed at these times.
    fn shown(answer: &str, texts: &[(u64, &str)]) -> String {
        let zero = Instant::now();
        let at = |milliseconds| zero + Duration::from_millis(milliseconds);
        let mut lines = Vec::new();
        for (time, text) in texts {
            lines.extend(text.lines().map(|text| Line {
                at: at(*time),
                text: text.into(),
            }));
        }
        let exchange = Arc::new(Exchange {
            sent: Some(at(1000)),
            duration: Duration::from_secs(1),
            response: Some(Response {
                body: answer.into(),
                ..Response::default()
            }),
            ..Exchange::default()
        });
        during(&Failure::default().shown_by(&exchange), &entries(&lines)).join("\n")
    }

    const PYTHON: &str = "ERROR: in the application\nTraceback (most recent call last):\n  File \"a.py\"\nKeyError: 'the missing key'";
    const NODE: &str = "TypeError: x is undefined\n    at get (a.js:1)\n    at run (a.js:2)";

    #[test]
    fn only_the_time_of_the_trial_counts() {
        let texts = [
            (900, PYTHON),
            (1500, "during"),
            (2050, "late"),
            (2200, NODE),
        ];
        assert_eq!(shown("", &texts), "during\nlate");
    }

    #[test]
    fn a_traceback_is_found_among_the_lines_of_other_trials() {
        let busy = "INFO: 200 OK\n".repeat(50);
        let all = shown("", &[(1100, NODE), (1800, PYTHON), (1801, &busy)]);
        assert_eq!(all, format!("{PYTHON}{}", "\nINFO: 200 OK".repeat(4)));
    }

    #[test]
    fn a_traceback_that_the_answer_quotes_beats_a_nearer_one() {
        let answer = r#"{"error": {"message": "'the missing key'"}}"#;
        assert_eq!(shown(answer, &[(1100, PYTHON), (2000, NODE)]), PYTHON);
    }

    #[test]
    fn a_long_traceback_keeps_both_ends() {
        let long = format!("Traceback (…):\n{}OSError: full", "  frame\n".repeat(98));
        let all = shown("", &[(2000, &long)]);
        assert!(all.starts_with("Traceback") && all.ends_with("OSError: full"));
        assert!(all.contains("… 80 more lines"), "{all}");
    }
}
