//! Finds keys and passwords in text for the user (4.3.1, 10.2.2), for `producer` and `validate`.

use std::{
    collections::BTreeSet,
    sync::{Arc, LazyLock},
};

use regress::Regex;

use crate::aaep::{
    message::{Kind, Message},
    rule::Rule,
    verdicts::{Finding, Verdicts},
};

/// Formats that issuers give their keys, which mean a secret wherever they stand.
static KEY: LazyLock<Regex> = LazyLock::new(|| {
    let formats = [
        r"[sr]k[-_](?=[\w-]{0,200}\d)[\w-]{16,200}",
        r"AKIA[0-9A-Z]{16}",
        r"gh[pousr]_[A-Za-z0-9]{30,200}",
        r"xox[abprs]-[\w-]{10,200}",
        r"AIza[\w-]{35}",
        r"eyJ[\w-]{8,500}\.eyJ[\w-]{8,2000}\.[\w-]{8,1000}",
    ];
    Regex::new(&format!(r"\b({})", formats.join("|"))).expect("the pattern is valid")
});

/// An argument whose name says that it is a secret. In prose, such words prove nothing.
static ARGUMENT: LazyLock<Regex> = LazyLock::new(|| {
    let names = "password|passwd|secret|api[_-]?key|(?:access|auth)[_-]?token";
    let pattern = format!(r#"(?:{names})["']? ?[=:] ?["']?([^\s,;"'&)}}]{{6,200}})"#);
    Regex::with_flags(&pattern, "i").expect("the pattern is valid")
});

/// Signs that a value has been masked.
const MASKS: [&str; 14] = [
    "*", "•", "…", "...", "[", "<", "(", "${", "xxx", "redact", "hidden", "masked", "omitted",
    "removed",
];

/// Backtracking is slow, so only text with one of these in it is searched.
const CUES: [&str; 11] = [
    "k-", "k_", "akia", "gh", "xox", "aiza", "eyj", "passw", "secret", "key", "token",
];

const FIELDS: [&str; 8] = [
    "args_summary",
    "summary_terse",
    "summary_normal",
    "summary_detailed",
    "action",
    "consequence",
    "description",
    "error_message",
];

#[derive(Default)]
pub struct Secrets {
    /// Those in requests, which the user knows already.
    given: BTreeSet<String>,
    /// All that were seen, to be kept out of reports.
    pub found: BTreeSet<String>,
}

impl Secrets {
    pub fn note_request(&mut self, text: &str) {
        self.given.extend(secrets_in(text, true));
    }

    pub fn judge(&mut self, event: &Arc<Message>, verdicts: &mut Verdicts) {
        if let Some(request) = event.str("request_text") {
            self.note_request(request);
        }
        verdicts.held(Rule::NoSecrets);
        for field in FIELDS {
            let arguments = field == "args_summary" && event.is(Kind::Invoked);
            for secret in secrets_in(event.str(field).unwrap_or_default(), arguments) {
                let got = format!("a secret of {} characters", secret.chars().count());
                let finding = Finding::of(event, field, "secrets left out or masked", got);
                // A summary may cut the request short.
                let next = self.given.range(secret.clone()..).next();
                if !next.is_some_and(|given| given.starts_with(&secret)) {
                    verdicts.broke(Rule::NoSecrets, finding);
                } else if arguments {
                    verdicts.broke(Rule::NoEchoedSecrets, finding);
                }
                self.found.insert(secret);
            }
        }
    }
}

/// Whatever has the form of a key and, with `arguments`, the value after a word like `password`.
pub fn secrets_in(text: &str, arguments: bool) -> BTreeSet<String> {
    let lower = text.to_ascii_lowercase();
    if !CUES.iter().any(|cue| lower.contains(cue)) {
        return BTreeSet::new();
    }
    let patterns = [Some(&*KEY), arguments.then(|| &*ARGUMENT)];
    let matches = patterns
        .into_iter()
        .flatten()
        .flat_map(|pattern| pattern.find_iter(text));
    let spans = matches.filter_map(|found| found.group(1));
    let bare = spans.filter(|span| !MASKS.iter().any(|mask| lower[span.clone()].contains(mask)));
    bare.map(|span| text[span].trim_end_matches('.').to_owned())
        .collect()
}
