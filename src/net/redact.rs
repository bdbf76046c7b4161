//! Removes secrets from results and logs. Each protocol calls it before it prints or stores them.

use std::{
    borrow::Cow,
    collections::HashMap,
    ops::Range,
    sync::{Arc, Mutex},
};

use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::Value;

use super::escapes::Escapable;
use crate::engine::{Exchange, HeaderBlock, Outcome, RunResult, TrialOutput, lock};

/// A shorter value is no secret, and hiding it everywhere would ruin the evidence.
const SHORTEST: usize = 4;
/// A shorter secret could be part of an innocent word, so it is hidden only where it stands alone.
const DISTINCTIVE: usize = 8;
/// What ends a text that was cut short, perhaps in the middle of a secret.
const CUT_MARKS: [&str; 2] = ["…", "..."];

/// Clones share their secrets, so a token that is issued later is hidden by all of them.
#[derive(Clone, Default)]
pub struct Redactor(Arc<Mutex<Arc<Known>>>);

#[derive(Clone, Default)]
struct Known {
    spellings: Vec<String>,
    escapable: Vec<Escapable>,
}

/// Exchanges already cleaned, by address. The original is held so that no address is used twice.
type Cleaned = HashMap<*const Exchange, (Arc<Exchange>, Arc<Exchange>)>;

impl Redactor {
    pub const MARK: &str = "[redacted]";

    pub fn add(&self, secret: &str) {
        if secret.len() < SHORTEST {
            return;
        }
        let mut shared = lock(&self.0);
        let known = Arc::make_mut(&mut shared);
        for spelling in spellings(secret) {
            if !known.spellings.contains(&spelling) {
                known.spellings.push(spelling);
            }
        }
        let escapable = Escapable::new(secret).filter(|it| !known.escapable.contains(it));
        known.escapable.extend(escapable);
    }

    pub fn text(&self, text: &str) -> String {
        self.hide(text).into_owned()
    }

    pub fn output(&self, output: &mut TrialOutput) {
        let TrialOutput {
            outcome,
            exchanges,
            notes,
        } = output;
        self.trial(outcome, exchanges, notes, &mut Cleaned::new());
    }

    pub fn result(&self, result: &mut RunResult) {
        let mut cleaned = Cleaned::new();
        for trial in &mut result.trials {
            let (outcome, notes) = (&mut trial.outcome, &mut trial.notes);
            self.trial(outcome, &mut trial.exchanges, notes, &mut cleaned);
        }
        let reasons = result.reasons.iter_mut().map(|reason| &mut reason.text);
        let texts = reasons.chain([&mut result.target, &mut result.rerun]);
        for text in texts.chain(&mut result.incomplete).chain(&mut result.notes) {
            self.string(text);
        }
        for left in &mut result.left_behind {
            (left.task_id.iter_mut().chain(&mut left.id)).for_each(|id| self.string(id));
        }
        if let Some(card) = &mut result.card {
            self.json(card);
        }
    }

    fn trial(
        &self,
        outcome: &mut Outcome,
        exchanges: &mut [Arc<Exchange>],
        notes: &mut [String],
        cleaned: &mut Cleaned,
    ) {
        if lock(&self.0).spellings.is_empty() {
            return;
        }
        match outcome {
            Outcome::Pass => {}
            Outcome::Fail(failures) => {
                for failure in failures {
                    for text in [&mut failure.at, &mut failure.expected, &mut failure.got] {
                        self.string(text);
                    }
                    if let Some(exchange) = &mut failure.exchange {
                        self.shared_exchange(exchange, cleaned);
                    }
                    if let Some(history) = &failure.history {
                        for call in history.calls().iter_mut() {
                            self.shared_exchange(&mut call.exchange, cleaned);
                        }
                    }
                }
            }
            Outcome::NotApplicable(reason)
            | Outcome::NotTestable(reason)
            | Outcome::KitError(reason) => self.string(reason),
        }
        for exchange in exchanges {
            self.shared_exchange(exchange, cleaned);
        }
        notes.iter_mut().for_each(|note| self.string(note));
    }

    /// Reports tell exchanges apart by address, so what was shared stays shared.
    fn shared_exchange(&self, exchange: &mut Arc<Exchange>, cleaned: &mut Cleaned) {
        let (_, clean) = cleaned.entry(Arc::as_ptr(exchange)).or_insert_with(|| {
            let mut copy = Exchange::clone(exchange);
            self.exchange(&mut copy);
            let clean = if copy == **exchange {
                Arc::clone(exchange)
            } else {
                Arc::new(copy)
            };
            (Arc::clone(exchange), clean)
        });
        *exchange = Arc::clone(clean);
    }

    pub fn exchange(&self, exchange: &mut Exchange) {
        self.string(&mut exchange.request.url);
        self.headers(&mut exchange.request.headers);
        self.string(&mut exchange.request.body);
        if let Some(response) = &mut exchange.response {
            self.headers(&mut response.headers);
            self.string(&mut response.body);
        }
        let events = exchange.events.iter_mut().map(|event| &mut event.data);
        for text in events.chain(&mut exchange.note) {
            self.string(text);
        }
    }

    fn headers(&self, headers: &mut HeaderBlock) {
        *headers = headers
            .iter()
            .map(|(name, value)| (name, self.hide(value)))
            .collect();
    }

    fn json(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.string(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.json(item)),
            Value::Object(members) => {
                for (key, mut member) in std::mem::take(members) {
                    self.json(&mut member);
                    members.insert(self.text(&key), member);
                }
            }
            _ => {}
        }
    }

    fn string(&self, text: &mut String) {
        if let Cow::Owned(hidden) = self.hide(text) {
            *text = hidden;
        }
    }

    fn hide<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let known = Arc::clone(&lock(&self.0));
        let mut spans = Vec::new();
        for spelling in &known.spellings {
            find(text, spelling, &mut spans);
        }
        for secret in &known.escapable {
            secret.find(text, |span, characters, is_whole| {
                if (is_whole || characters >= SHORTEST) && is_secret(text, &span, is_whole) {
                    spans.push(span);
                }
            });
        }
        if spans.is_empty() {
            return Cow::Borrowed(text);
        }
        spans.sort_by_key(|span| span.start);
        let (mut hidden, mut copied) = (String::new(), 0);
        for span in spans {
            if span.start >= copied {
                hidden += &text[copied..span.start];
                hidden += Self::MARK;
            }
            copied = copied.max(span.end);
        }
        Cow::Owned(hidden + &text[copied..])
    }
}

/// Adds each place where the text holds the secret, or its beginning up to a cut.
fn find(text: &str, secret: &str, spans: &mut Vec<Range<usize>>) {
    let opening = &secret[..secret.ceil_char_boundary(SHORTEST)];
    let mut from = 0;
    // `contains` is much the faster search, and most texts hold no secret.
    while text[from..].contains(opening)
        && let Some(offset) = text[from..].find(opening)
    {
        let start = from + offset;
        let pairs = text[start..].chars().zip(secret.chars());
        let shared = pairs.take_while(|(ours, theirs)| ours == theirs);
        let end = start + shared.map(|(each, _)| each.len_utf8()).sum::<usize>();
        if is_secret(text, &(start..end), end - start == secret.len()) {
            spans.push(start..end);
        }
        from = text.ceil_char_boundary(start + 1);
    }
}

/// Whether to hide a stretch of text that reads as a secret, or as the beginning of one.
fn is_secret(text: &str, span: &Range<usize>, is_whole: bool) -> bool {
    let (before, after) = (&text[..span.start], &text[span.end..]);
    if is_whole {
        return span.len() >= DISTINCTIVE
            || !(before.ends_with(char::is_alphanumeric)
                || after.starts_with(char::is_alphanumeric));
    }
    // The cut may have come in the middle of an escape.
    let in_escape = |c: char| c.is_ascii_alphanumeric() || "\\%&#".contains(c);
    let after = match after.starts_with(['\\', '%', '&']) {
        true => after.trim_start_matches(in_escape),
        false => after,
    };
    CUT_MARKS.iter().any(|mark| after.starts_with(mark))
}

/// The secret, and how it reads in base64: as it is, or as a string literal quotes it.
fn spellings(secret: &str) -> Vec<String> {
    let mut quoted = vec![secret.to_owned()];
    for _ in 0..2 {
        for text in quoted.clone() {
            let text = text.replace('\\', "\\\\");
            quoted.extend([text.replace('"', "\\\""), text.replace('\'', "\\'")]);
        }
    }
    let mut all = vec![secret.to_owned()];
    // Inside a larger base64 text, such as gRPC status details, a secret has one of three
    // spellings, by its offset. The characters at either end depend on its neighbours.
    for (text, offset) in quoted
        .iter()
        .flat_map(|text| [0, 1, 2].map(|at| (text, at)))
    {
        let shifted = [&[0; 2][..offset], text.as_bytes()].concat();
        let own = (offset * 8).div_ceil(6)..shifted.len() * 8 / 6;
        if own.len() >= DISTINCTIVE {
            all.push(BASE64_STANDARD_NO_PAD.encode(&shifted)[own.clone()].to_owned());
            all.push(BASE64_URL_SAFE_NO_PAD.encode(&shifted)[own].to_owned());
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{Failure, Response};

    fn hiding(secret: &str) -> Redactor {
        let redactor = Redactor::default();
        redactor.add(secret);
        redactor
    }

    #[test]
    fn hides_a_secret_in_each_spelling() {
        let redactor = hiding("k3y/\"é +zz");
        for spelling in [
            "k3y/\"é +zz",
            r#"k3y/\"é +zz"#,
            r#"k3y\/\"é +zz"#,
            r#"k3y/\"\u00e9 +zz"#,
            "k3y%2F%22%C3%A9%20%2Bzz",
            "k3y%2F%22%C3%A9+%2Bzz",
            "k3y/&quot;é +zz",
        ] {
            assert_eq!(redactor.text(&format!("<{spelling}>")), "<[redacted]>");
        }
    }

    #[test]
    fn hides_a_secret_under_several_rounds_of_escaping() {
        let json = |text: &str| Value::from(text).to_string();
        let rounds: [&dyn Fn(&str) -> String; 6] = [
            &json,
            &|text| json(text).replace('&', "\\u0026").replace('é', "\\u00E9"),
            &|text| format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'")),
            &|text| text.as_bytes().escape_ascii().to_string(),
            &|text| {
                text.replace('&', "&amp;")
                    .replace('\'', "&#x27;")
                    .replace('"', "&#34;")
            },
            &|text| url::form_urlencoded::byte_serialize(text.as_bytes()).collect(),
        ];
        for secret in [r#"wal'rus"\tusk"#, r#""wal\\rus é&/tusk\"#] {
            let redactor = hiding(secret);
            for number in 0..rounds.len().pow(3) {
                let chosen = [number / 36, number / 6 % 6, number % 6];
                let text = chosen
                    .iter()
                    .fold(secret.to_owned(), |text, at| rounds[*at](&text));
                let hidden = redactor.text(&text);
                let is_hidden = !["wal", "rus", "tusk"].iter().any(|it| hidden.contains(it));
                assert!(is_hidden, "{chosen:?}: {hidden}");
            }
        }
        let cut = hiding("wal'rus\"tusk").text(r"got wal\\'rus\…");
        assert_eq!(cut, r"got [redacted]\…");
    }

    #[test]
    fn hides_a_secret_at_any_offset_in_base64() {
        for before in ["", "a", "ab", "abc"] {
            let encoded = BASE64_STANDARD_NO_PAD.encode(format!("{before}correct-horse-battery!"));
            let hidden = hiding("correct-horse-battery").text(&encoded);
            assert!(hidden.len() <= Redactor::MARK.len() + 6, "{hidden}");
        }
    }

    #[test]
    fn hides_the_beginning_of_a_secret_only_where_a_text_was_cut() {
        let redactor = hiding("correct-horse-battery");
        assert_eq!(redactor.text("got correct-ho…"), "got [redacted]…");
        assert_eq!(redactor.text("a correct answer"), "a correct answer");
    }

    #[test]
    fn a_short_secret_is_hidden_only_as_a_word() {
        assert_eq!(hiding("task").text("tasks: task"), "tasks: [redacted]");
    }

    #[test]
    fn overlapping_secrets_leave_nothing_between_them() {
        let redactor = hiding("aaaa-bbbb");
        redactor.add("bbbb-cccc");
        assert_eq!(redactor.text("x aaaa-bbbb-cccc y"), "x [redacted] y");
    }

    #[test]
    fn an_exchange_that_a_failure_shares_stays_shared() {
        let exchange = Arc::new(Exchange {
            response: Some(Response {
                body: "bad token correct-horse".into(),
                ..Response::default()
            }),
            ..Exchange::default()
        });
        let failure = Failure::new("body", "a task", "correct-horse").shown_by(&exchange);
        let mut output = TrialOutput::from(Outcome::Fail(vec![failure]));
        output.exchanges.push(exchange);
        hiding("correct-horse").output(&mut output);
        assert!(!format!("{output:?}").contains("horse"));
        let Outcome::Fail(failures) = &output.outcome else {
            panic!("the outcome changed");
        };
        let shown = failures[0].exchange.as_ref().unwrap();
        assert!(Arc::ptr_eq(shown, &output.exchanges[0]));
    }
}
