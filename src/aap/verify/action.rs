//! Checks the rules that one line can show. Called for each line by the workers in `lines`.

use std::sync::Arc;

use super::{
    MAX_LINE,
    formats::{self, Zone},
    lines, metadata, too_long,
};
use crate::aap::{
    Decision, Digest,
    json::{self, Document, Kind, Member},
    rules::{Rule, Violation, excerpt},
};

pub(super) const REQUIRED: [&str; 8] = [
    "action_id",
    "session_id",
    "actor",
    "decision",
    "timestamp",
    "context_hash",
    "hash_prev",
    "hash_self",
];

/// What the rest of verification needs of an action. A field that is absent or malformed is None,
/// and has its breach.
#[derive(Debug, Default)]
pub(crate) struct Entry {
    pub id: Option<u128>,
    /// A JSON string in canonical form.
    pub session: Option<Arc<str>>,
    /// `Some(None)` is null.
    pub hash_prev: Option<Option<Digest>>,
    pub hash_self: Option<Digest>,
    pub result_hash: Option<Digest>,
    /// The action's true hash, unless `hash_self` says the same.
    pub recomputed: Option<Box<Digest>>,
    /// `hash_self` covers text outside ASCII as UTF-8, not as escapes.
    pub hashed_unescaped: bool,
    pub violations: Vec<Violation>,
}

impl Entry {
    /// Its `hash_self` is right, so it reads as its writer left it.
    pub fn is_intact(&self) -> bool {
        self.recomputed.is_none()
    }
}

/// Judges lines. Reuse it to keep its buffers.
#[derive(Debug, Default)]
pub(crate) struct Inspector {
    document: Document,
    hashed: Vec<u8>,
    /// The last one seen, shared by entries so that a line costs no allocation.
    session: Arc<str>,
}

impl Inspector {
    /// An error says why the line is not a JSON object within the limits.
    pub fn inspect(&mut self, line: &[u8]) -> Result<Entry, String> {
        self.parse(line)
            .map_err(|cause| match lines::diagnose(line) {
                Some(hint) => format!("{cause}: {hint}"),
                None => cause,
            })?;
        let document = &self.document;
        let mut entry = Entry::default();
        let mut present = 0_u8;
        let mut seal = None;
        let mut unknown_fields = false;
        for member in document.fields() {
            let mut field = Field {
                key: document.key(member),
                value: document.value(member),
                violations: &mut entry.violations,
            };
            // A required field's bit is its place in REQUIRED.
            match field.key {
                b"action_id" => {
                    present |= 1;
                    entry.id = field.action_id();
                }
                b"session_id" => {
                    present |= 1 << 1;
                    entry.session = field.session(&mut self.session);
                }
                b"actor" => {
                    present |= 1 << 2;
                    field.string("a string");
                }
                b"decision" => {
                    present |= 1 << 3;
                    field.decision();
                }
                b"timestamp" => {
                    present |= 1 << 4;
                    field.timestamp();
                }
                b"context_hash" => {
                    present |= 1 << 5;
                    field.hash();
                }
                b"hash_prev" => {
                    present |= 1 << 6;
                    entry.hash_prev = field.hash_or_null();
                }
                b"hash_self" => {
                    present |= 1 << 7;
                    entry.hash_self = field.hash();
                    seal = Some(member);
                }
                b"result_hash" => entry.result_hash = field.hash_or_null().flatten(),
                _ => unknown_fields |= !field.optional(document, member),
            }
        }
        if present != u8::MAX {
            entry.violations.push(missing(present));
        }
        entry
            .violations
            .extend(metadata::find_raw(document, unknown_fields));
        if let Some(key) = document.duplicate_key() {
            let violation =
                Violation::new(Rule::DuplicateKey, excerpt(key), "the key once", "it twice");
            entry.violations.push(violation);
        }
        self.hashed.clear();
        document.write_without(seal, &mut self.hashed);
        check_seal(&self.hashed, &mut entry);
        Ok(entry)
    }

    fn parse(&mut self, line: &[u8]) -> Result<(), String> {
        if line.len() > MAX_LINE {
            return Err(too_long());
        }
        self.document
            .parse(line)
            .map_err(|error| error.to_string())?;
        match self.document.kind() {
            Kind::Object => Ok(()),
            other => Err(format!("{}, not a JSON object", other.name())),
        }
    }
}

fn missing(present: u8) -> Violation {
    let absent = (0..REQUIRED.len()).filter(|bit| present >> bit & 1 == 0);
    let names: Vec<_> = absent.map(|bit| REQUIRED[bit]).collect();
    Violation::new(Rule::Required, names.join(", "), "present", "absent")
}

fn check_seal(hashed: &[u8], entry: &mut Entry) {
    let computed = Digest::of(hashed);
    match entry.hash_self {
        Some(stored) if stored == computed => return,
        // §6 asks for UTF-8 and is silent on escapes, so a writer may fairly leave them out.
        Some(stored) if stored == Digest::of(&json::unescape_non_ascii(hashed)) => {
            entry.hashed_unescaped = true;
            return;
        }
        Some(stored) => {
            let expected = format!("{computed}, the hash of the action as it now reads");
            let violation =
                Violation::new(Rule::OwnHash, "hash_self", expected, stored.to_string());
            entry.violations.push(violation);
        }
        None => {}
    }
    entry.recomputed = Some(Box::new(computed));
}

/// A top-level field, and the place for what is wrong with it.
struct Field<'a> {
    key: &'a [u8],
    value: &'a [u8],
    violations: &'a mut Vec<Violation>,
}

impl<'a> Field<'a> {
    #[cold]
    fn violation(&mut self, rule: Rule, expected: &str, actual: impl Into<String>) {
        let violation = Violation::new(rule, excerpt(self.key), expected, actual);
        self.violations.push(violation);
    }

    #[cold]
    fn wrong_value(&mut self, rule: Rule, expected: &str) {
        self.violation(rule, expected, excerpt(self.value));
    }

    /// Names only the type, since a misplaced value may be a payload.
    #[cold]
    fn wrong_type(&mut self, expected: &str) {
        self.violation(Rule::Type, expected, Kind::of(self.value).name());
    }

    fn is_null(&self) -> bool {
        self.value == b"null"
    }

    fn string(&mut self, expected: &str) -> Option<&'a [u8]> {
        let content = json::content(self.value);
        if content.is_none() {
            self.wrong_type(expected);
        }
        content
    }

    fn action_id(&mut self) -> Option<u128> {
        let id = formats::uuid(self.string("a UUID in a string")?);
        if !id.is_some_and(formats::is_version_4) {
            let expected = "a UUID of the form xxxxxxxx-xxxx-4xxx-[89ab]xxx-xxxxxxxxxxxx";
            self.wrong_value(Rule::ActionId, expected);
        }
        id
    }

    fn session(&mut self, last: &mut Arc<str>) -> Option<Arc<str>> {
        self.string("a string")?;
        if last.as_bytes() != self.value {
            *last = String::from_utf8_lossy(self.value).into();
        }
        Some(Arc::clone(last))
    }

    fn decision(&mut self) {
        if let Some(label) = self.string("a string")
            && !Decision::LABELS
                .iter()
                .any(|known| known.as_bytes() == label)
        {
            let expected = format!("one of {}", Decision::LABELS.join(", "));
            self.wrong_value(Rule::Decision, &expected);
        }
    }

    fn timestamp(&mut self) {
        let Some(text) = self.string("an ISO 8601 string") else {
            return;
        };
        let zone = "a time that ends in Z or +00:00";
        match formats::timestamp(text) {
            Some(Zone::Utc) => {}
            Some(Zone::Unstated) => self.wrong_value(Rule::Zone, zone),
            Some(Zone::Other) => self.wrong_value(Rule::Timestamp, zone),
            None => {
                let expected = "a real date and time, written as in 2026-03-04T10:30:00Z";
                self.wrong_value(Rule::Timestamp, expected);
            }
        }
    }

    #[inline]
    fn hash(&mut self) -> Option<Digest> {
        let text = self.string("a SHA-256 value in a string")?;
        let digest = Digest::from_hex(text);
        if digest.is_none() {
            self.not_a_hash(text);
        }
        digest
    }

    /// Describes the text without quoting it, since it may be the data that was to be hashed.
    #[cold]
    fn not_a_hash(&mut self, text: &[u8]) {
        let actual = match (text.iter().all(u8::is_ascii_hexdigit), text.len()) {
            (_, 0) => "an empty string".into(),
            (true, 32) => "32 hex digits, as from MD5".into(),
            (true, 40) => "40 hex digits, as from SHA-1".into(),
            (true, length) => format!("{length} hex digits"),
            _ if text.starts_with(b"sha256:") => "text with the prefix `sha256:`".into(),
            (false, length) => format!("{length} bytes of text, not all hex digits"),
        };
        self.violation(Rule::HashShape, "64 hex digits", actual);
    }

    #[inline]
    fn hash_or_null(&mut self) -> Option<Option<Digest>> {
        if self.is_null() {
            return Some(None);
        }
        self.hash().map(Some)
    }

    /// Whether a field that has no null in its type holds a value of that type.
    fn holds(&mut self, kind: Kind) -> bool {
        let holds = Kind::of(self.value) == kind;
        if self.is_null() {
            let expected = format!("{}, or no such field", kind.name());
            self.violation(Rule::NullOptional, &expected, "null");
        } else if !holds {
            self.wrong_type(kind.name());
        }
        holds
    }

    /// Returns whether AAP names the field. Any other is hashed and allowed.
    fn optional(&mut self, document: &Document, member: &Member) -> bool {
        match self.key {
            b"tool" | b"parameters" | b"result" if self.is_null() => {}
            b"tool" => _ = self.string("a string or null"),
            b"parameters_hash" => _ = self.hash_or_null(),
            b"confidence_score" => {
                if self.holds(Kind::Number) && !formats::is_from_0_to_1(self.value) {
                    self.wrong_value(Rule::Confidence, "a number from 0 to 1");
                }
            }
            b"intent_metadata" => _ = self.holds(Kind::Object),
            b"extension" => {
                if self.holds(Kind::Object) {
                    metadata::check_extension(document, member, self.violations);
                }
            }
            b"parameters" | b"result" => {
                let expected = format!("only its hash, in {}_hash", excerpt(self.key));
                self.violation(Rule::RawPayload, &expected, metadata::withheld(self.value));
            }
            _ => return false,
        }
        true
    }
}
