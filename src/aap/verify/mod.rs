//! Verifies a chain as a stream, for `aap verify` and the recorder. Each line is judged alone, on
//! any core; its [`Entry`] then passes in file order through the rules that join lines.

mod action;
mod chain;
mod findings;
mod formats;
mod ids;
mod lines;
mod metadata;
mod parallel;
#[cfg(test)]
mod tests;

use std::{io::Read, ops::ControlFlow};

pub(crate) use action::Inspector;
pub(crate) use findings::Findings;
pub(crate) use lines::{BOM, MAX_LINE, is_blank, too_long};
pub(crate) use parallel::verify_on_all_cores;

use self::action::Entry;
use super::{Digest, Error};

/// What the caller knows from outside the text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Expectations {
    /// The text continues a chain with this session (a JSON string) and head.
    pub after: Option<(String, Digest)>,
    pub head: Option<Digest>,
    pub report: Option<ReportHashes>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ReportHashes {
    exact: Digest,
    /// Without what an editor or a Windows checkout adds, none of which can change a JSON value.
    as_written: Digest,
}

impl ReportHashes {
    pub fn of(report: &[u8]) -> Self {
        let text = report.strip_prefix(BOM).unwrap_or(report);
        let mut plain = Vec::with_capacity(text.len());
        let mut from = 0;
        for at in memchr::memmem::find_iter(text, b"\r\n") {
            plain.extend_from_slice(&text[from..at]);
            from = at + 1;
        }
        plain.extend_from_slice(&text[from..]);
        Self {
            exact: Digest::of(report),
            as_written: Digest::of(&plain),
        }
    }
}

/// Why reading stopped short of a verdict.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Unreadable {
    /// None when the trouble is with the whole file.
    pub line: Option<u64>,
    pub cause: String,
}

/// All that verifying one chain found.
#[derive(Clone, Debug, Default)]
pub(crate) struct Verification {
    pub actions: u64,
    /// Actions whose `hash_self` or `hash_prev` is absent or no hash.
    pub unlinkable: u64,
    /// A JSON string in canonical form.
    pub session: Option<String>,
    pub head: Option<Digest>,
    pub findings: Findings,
    /// Remarks that change no verdict.
    pub notes: Vec<String>,
    pub unreadable: Option<Unreadable>,
}

impl Verification {
    pub fn unreadable(cause: impl Into<String>) -> Self {
        Self {
            unreadable: Some(Unreadable {
                line: None,
                cause: cause.into(),
            }),
            ..Self::default()
        }
    }

    /// Itself if no MUST is broken, else the first thing wrong.
    pub fn into_result(self) -> Result<Self, Error> {
        if let Some((line, finding)) = self.findings.listed().next()
            && let Some(violation) = finding.violations.first()
        {
            return Err(Error::Invalid {
                line,
                rule: violation.rule.id(),
                detail: violation.to_string(),
            });
        }
        match self.unreadable {
            None => Ok(self),
            Some(Unreadable { line, cause }) => Err(match line {
                Some(line) => Error::Unreadable { line, cause },
                None => std::io::Error::other(cause).into(),
            }),
        }
    }
}

/// Verifies on the calling thread.
pub(crate) fn verify(input: impl Read, expectations: &Expectations) -> Verification {
    let mut chain = chain::Chain::new(expectations);
    let mut chunks = lines::Chunks::new(input);
    let mut worker = lines::Worker::default();
    while let Some(chunk) = worker.take_chunk(&mut chunks)
        && worker.inspect(chunk, |batch| chain.absorb(batch)) == ControlFlow::Continue(())
    {}
    chain.finish()
}
