//! The regular expressions of `matches` (ECMA-262), which cannot hang a run. The matcher uses them.
//!
//! Most patterns are rewritten for an engine whose time grows only with the length of the text.
//! The rest, such as those that look ahead or refer back, need one that backtracks. Any search
//! that may be long runs on a thread of its own, and is given up after a time.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, OnceLock, Weak, mpsc},
    thread,
    time::{Duration, Instant},
};

use tokio::runtime::{Handle, RuntimeFlavor};

use crate::engine::{Halt, lock};

/// The regular expression compiler recurses, so this bounds its stack.
const MAX_PATTERN_BYTES: usize = 1000;
/// What the slow searches for one pattern may take together.
const ALLOWED: Duration = Duration::from_secs(2);
/// A search is awaited this long before the runtime is given another thread, with its own heap.
const BRIEF: Duration = Duration::from_millis(50);
const SLOW: Duration = Duration::from_millis(200);
/// A thread that was given up cannot be stopped, and keeps a core busy until the kit exits.
const MOST_GIVEN_UP: usize = 3;
/// Within these two sizes, a search that does not backtrack is always quick.
const SHORT_TEXT: usize = 4096;
const COMPILED_BYTES: usize = 256 * 1024;

const SPACES: &str =
    r"\t-\r \x{a0}\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}";

/// Scenarios repeat a few patterns, and each compiled one takes tens of kilobytes.
static KNOWN: Mutex<BTreeMap<String, Weak<Pattern>>> = Mutex::new(BTreeMap::new());
/// The time of slow searches, by pattern. It is held during a search, so that one runs at a time.
static SPENT: Mutex<BTreeMap<String, Duration>> = Mutex::new(BTreeMap::new());

#[derive(Debug)]
pub struct Pattern {
    source: String,
    backtracking: regress::Regex,
    /// Compiled at its first use: for all scenarios at once, that is a third of the kit's start.
    linear: OnceLock<Option<regex::Regex>>,
}

impl Pattern {
    pub fn new(source: &str) -> Result<Arc<Self>, String> {
        if source.len() > MAX_PATTERN_BYTES {
            return Err(format!(
                "the pattern passes the limit of {MAX_PATTERN_BYTES} bytes"
            ));
        }
        let mut known = lock(&KNOWN);
        if let Some(pattern) = known.get(source).and_then(Weak::upgrade) {
            return Ok(pattern);
        }
        let backtracking = regress::Regex::new(source)
            .map_err(|error| format!("not a regular expression: {error}"))?;
        let pattern = Arc::new(Self {
            source: source.to_owned(),
            backtracking,
            linear: OnceLock::new(),
        });
        known.insert(source.to_owned(), Arc::downgrade(&pattern));
        Ok(pattern)
    }

    fn linear(&self) -> Option<&regex::Regex> {
        let compile = || {
            let mut builder = regex::RegexBuilder::new(&rewritten(&self.source)?);
            builder.size_limit(COMPILED_BYTES).build().ok()
        };
        self.linear.get_or_init(compile).as_ref()
    }

    pub fn is_found_in(self: &Arc<Self>, text: &str) -> Result<bool, Halt> {
        if self.linear().is_some() && text.len() <= SHORT_TEXT {
            return Ok(self.search(text));
        }
        self.bounded(text).ok_or_else(|| {
            Halt::NotTestable(format!(
                "the search for /{}/ passes the kit's limit of {ALLOWED:?}; avoid a repetition inside another, as in (a+)+",
                self.source
            ))
        })
    }

    fn search(&self, text: &str) -> bool {
        match self.linear() {
            Some(linear) => linear.is_match(text),
            None => self.backtracking.find(text).is_some(),
        }
    }

    fn bounded(self: &Arc<Self>, text: &str) -> Option<bool> {
        let mut spent = (SPENT.try_lock()).unwrap_or_else(|_| blocking(|| lock(&SPENT)));
        let given_up = spent.values().filter(|time| **time >= ALLOWED).count();
        let before = spent.get(&self.source).copied().unwrap_or_default();
        if before >= ALLOWED || (given_up >= MOST_GIVEN_UP && self.linear().is_none()) {
            return None;
        }
        let ((send, result), began) = (mpsc::channel(), Instant::now());
        let (pattern, text) = (Arc::clone(self), text.to_owned());
        let search = move || send.send(pattern.search(&text)).ok();
        thread::Builder::new().spawn(search).ok()?;
        let found = (result.recv_timeout(BRIEF).ok())
            .or_else(|| blocking(|| result.recv_timeout(ALLOWED - BRIEF).ok()));
        if began.elapsed() >= SLOW {
            spent.insert(self.source.clone(), before + began.elapsed());
        }
        found
    }
}

/// Lets other trials, and signals, go on during a wait.
fn blocking<T>(wait: impl FnOnce() -> T) -> T {
    match Handle::try_current().map(|runtime| runtime.runtime_flavor()) {
        Ok(RuntimeFlavor::MultiThread) => tokio::task::block_in_place(wait),
        _ => wait(),
    }
}

/// The pattern in the syntax of the `regex` crate. None unless it is sure to mean the same there.
fn rewritten(source: &str) -> Option<String> {
    let (mut out, mut in_class) = (String::new(), false);
    let mut characters = source.chars();
    while let Some(character) = characters.next() {
        let rest = characters.as_str();
        match character {
            '\\' => {
                let escaped = characters.next()?;
                let set = match escaped.to_ascii_lowercase() {
                    'd' => "0-9",
                    'w' => "0-9A-Za-z_",
                    's' => SPACES,
                    _ => "",
                };
                let rest = characters.as_str();
                let opens_range = rest.starts_with('-') && !rest.starts_with("-]");
                match escaped {
                    _ if !set.is_empty() && in_class && (opens_range || out.ends_with('-')) => {
                        return None;
                    }
                    'd' | 'w' | 's' => out += &format!("[{set}]"),
                    'D' | 'W' | 'S' => out += &format!("[^{set}]"),
                    'b' if !in_class => out += r"(?-u:\b)",
                    'n' | 'r' | 't' | 'f' | 'v' => out.extend(['\\', escaped]),
                    _ if escaped.is_ascii_alphanumeric() => return None,
                    _ => out += &format!(r"\x{{{:x}}}", u32::from(escaped)),
                }
            }
            '[' | '&' | '~' if in_class => out.extend(['\\', character]),
            '-' if in_class && rest.starts_with('-') => return None,
            ']' if in_class => {
                in_class = false;
                out.push(']');
            }
            _ if in_class => out.push(character),
            '[' if rest.starts_with(']') || rest.starts_with("^]") => return None,
            '[' => {
                in_class = true;
                out.push('[');
            }
            '.' => out += r"[^\n\r\x{2028}\x{2029}]",
            '(' if rest.starts_with('?') && !rest.starts_with("?:") => return None,
            '{' => {
                let (counts, _) = rest.split_once('}')?;
                let is_count = |c: char| c.is_ascii_digit() || c == ',';
                if counts.starts_with(',') || !counts.chars().all(is_count) {
                    return None;
                }
                out.push('{');
            }
            _ => out.push(character),
        }
    }
    Some(out)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_repetition_gets_its_answer() {
        let words = Pattern::new(r"^(\w+\s?)+$").unwrap();
        let sentence = "a reply that is long enough to take a backtracking engine years";
        assert_eq!(words.is_found_in(sentence).ok(), Some(true));
        assert_eq!(words.is_found_in(&format!("{sentence}!")).ok(), Some(false));
    }

    #[test]
    fn both_engines_agree_on_every_short_pattern() {
        let pieces: Vec<_> = r"a - [ ] [^ \w \S \d \b . + ? {2} { } ( ) | ^ $ \- \n && é [a-"
            .split(' ')
            .collect();
        let texts = [
            "", "a", "aa-", "é", "1 \n", "]", "[^&", "\u{a0}", "a{2}", "٣", "_b",
        ];
        let mut compared = 0;
        let mut seed = 1_usize;
        for _ in 0..6000 {
            let mut draw = |bound: usize| {
                seed = seed.wrapping_mul(48_271) % 0x7fff_ffff;
                seed % bound
            };
            let source: String = (0..=draw(6)).map(|_| pieces[draw(pieces.len())]).collect();
            let Ok(pattern) = Pattern::new(&source) else {
                continue;
            };
            compared += usize::from(pattern.linear().is_some());
            for text in texts {
                let expected = pattern.backtracking.find(text).is_some();
                assert_eq!(pattern.search(text), expected, "/{source}/ on {text:?}");
            }
        }
        assert!(compared > 1000, "{compared}");
    }
}
