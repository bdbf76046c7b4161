//! Checks the rules that join lines (§7), in file order, for `verify`. An edit disturbs later lines
//! too; such an echo is traced back to the edit. Only an earlier finding excuses one, so the
//! verdict stands.

use std::{
    collections::{HashMap, HashSet},
    ops::ControlFlow,
    sync::Arc,
};

use super::{Entry, Expectations, ReportHashes, Verification, formats, ids::Ids, lines::Batch};
use crate::aap::{
    Digest, json,
    rules::{Rule, Violation, excerpt},
};

/// How many loose ends and sessions are remembered. Past that, an echo is a finding of its own.
const REMEMBERED: usize = 1024;

/// What a `hash_prev` holds: a hash, or null at the start of the chain.
type Link = Option<Digest>;

#[derive(Default)]
pub(super) struct Chain {
    expectations: Expectations,
    result: Verification,
    lines: u64,
    last_line: u64,
    /// What the next action should link to; None if the last one's `hash_self` is unusable.
    tip: Option<Link>,
    /// The last action's true hash if its `hash_self` is wrong, and might be the edit.
    recomputed: Option<Box<Digest>>,
    last_result: Option<Digest>,
    /// Hashes that nothing has linked to yet, each with the line of the finding that cut it off.
    loose_ends: HashMap<Link, u64>,
    /// Hashes that a broken link asked for, each with its line.
    wanted: HashMap<Digest, u64>,
    session: Option<Arc<str>>,
    other_sessions: HashSet<Digest>,
    ids: Ids,
    /// The line that began the current run of repeated ids.
    repeating_since: Option<u64>,
    /// The line of the action after the expected head, and how many actions precede it.
    past_head: Option<(u64, u64)>,
    hashed_unescaped: u64,
}

impl Chain {
    pub fn new(expectations: &Expectations) -> Self {
        let after = expectations.after.as_ref();
        Self {
            expectations: expectations.clone(),
            tip: Some(after.map(|(_, head)| *head)),
            session: after.map(|(session, _)| session.as_str().into()),
            ..Self::default()
        }
    }

    /// Breaks at a line that cannot be read.
    pub fn absorb(&mut self, mut batch: Batch) -> ControlFlow<()> {
        let entries = batch
            .entries
            .iter()
            .map(|(_, entry)| (entry.id, entry.is_intact()));
        let repeats = self.ids.repeats(entries);
        for ((line, entry), repeated) in batch.entries.iter_mut().zip(repeats) {
            self.action(self.lines + *line, entry, repeated);
        }
        if let Some(mut unreadable) = batch.unreadable {
            unreadable.line = unreadable.line.map(|line| self.lines + line);
            self.result.unreadable = Some(unreadable);
            return ControlFlow::Break(());
        }
        self.lines += batch.lines;
        ControlFlow::Continue(())
    }

    fn action(&mut self, line: u64, entry: &mut Entry, repeated: bool) {
        if self.expectations.head.is_some() && self.tip == Some(self.expectations.head) {
            self.past_head.get_or_insert((line, self.result.actions));
        }
        self.check_session(entry);
        self.check_link(line, entry);
        self.check_id(line, entry, repeated);
        if !entry.violations.is_empty() {
            self.result
                .findings
                .add(line, std::mem::take(&mut entry.violations));
        }
        self.result.actions += 1;
        self.result.unlinkable += u64::from(entry.hash_self.is_none() || entry.hash_prev.is_none());
        self.hashed_unescaped += u64::from(entry.hashed_unescaped);
        self.last_line = line;
        self.tip = entry.hash_self.map(Some);
        self.recomputed = entry.recomputed.take();
        self.last_result = entry.result_hash;
    }

    /// Only an intact action can establish a session: in any other, the id may be the edit.
    fn check_session(&mut self, entry: &mut Entry) {
        let Some(session) = &entry.session else {
            return;
        };
        match &self.session {
            Some(first) if first == session => {}
            Some(first) => {
                let other = Digest::of(session.as_bytes());
                if self.other_sessions.contains(&other) {
                    return;
                }
                if entry.is_intact() && self.other_sessions.len() < REMEMBERED {
                    self.other_sessions.insert(other);
                }
                let [first, this] = [first, session].map(|id| excerpt(id.as_bytes()));
                let violation = Violation::new(Rule::OneSession, "session_id", first, this);
                entry.violations.push(violation);
            }
            None if entry.is_intact() => {
                self.session = Some(Arc::clone(session));
                let id = json::content(session.as_bytes()).and_then(formats::uuid);
                if !id.is_some_and(formats::is_version_4) {
                    let (expected, actual) = ("a random UUID", excerpt(session.as_bytes()));
                    let violation = Violation::new(Rule::SessionId, "session_id", expected, actual);
                    entry.violations.push(violation);
                }
            }
            None => {
                _ = self
                    .result
                    .session
                    .get_or_insert_with(|| session.to_string())
            }
        }
    }

    fn check_link(&mut self, line: u64, entry: &mut Entry) {
        let Some(tip) = self.tip else {
            return;
        };
        // Unless this action is sound, it may have been inserted before the tip's true successor.
        let mut cut_off_by = (!entry.is_intact()).then_some(line);
        match entry.hash_prev {
            None => cut_off_by = Some(line),
            Some(link) if link == tip => {}
            Some(Some(link)) if self.recomputed.as_deref() == Some(&link) => {}
            Some(link) => match self.loose_ends.remove(&link) {
                Some(edit) => {
                    self.result
                        .findings
                        .amend(edit, |finding| finding.displaced += 1);
                    self.join_swap(edit, entry.hash_self);
                    cut_off_by = Some(edit);
                }
                None => {
                    entry.violations.push(broken_link(tip, link));
                    if self.wanted.len() < REMEMBERED {
                        self.wanted.extend(link.map(|hash| (hash, line)));
                    }
                    cut_off_by = Some(line);
                }
            },
        }
        if let Some(edit) = cut_off_by
            && self.loose_ends.len() < REMEMBERED
        {
            self.loose_ends.insert(tip, edit);
        }
    }

    /// When two distant actions are swapped, the link after the first place breaks too. That proves
    /// to be an echo once the action that it asked for turns up in the second place.
    fn join_swap(&mut self, edit: u64, displaced: Option<Digest>) {
        if let Some(echo) = displaced.and_then(|hash| self.wanted.remove(&hash))
            && echo > edit
            && self.result.findings.withdraw_link(echo)
        {
            let owners = self.loose_ends.values_mut();
            owners
                .filter(|owner| **owner == echo)
                .for_each(|owner| *owner = edit);
        }
    }

    fn check_id(&mut self, line: u64, entry: &mut Entry, repeated: bool) {
        match (entry.id.filter(|_| repeated), self.repeating_since) {
            (None, _) => self.repeating_since = None,
            (Some(_), Some(start)) => self
                .result
                .findings
                .amend(start, |finding| finding.repeats += 1),
            (Some(id), None) => {
                self.repeating_since = Some(line);
                let actual = format!(
                    "\"{}\", which another action has too",
                    uuid::Uuid::from_u128(id)
                );
                let violation =
                    Violation::new(Rule::UniqueId, "action_id", "an id of its own", actual);
                // This is the original if it sits well here and its twin was out of place.
                match self.loose_ends.get(&entry.hash_self) {
                    Some(&edit) if entry.violations.is_empty() => {
                        self.result.findings.add(edit, vec![violation])
                    }
                    _ => entry.violations.push(violation),
                }
            }
        }
    }

    pub fn finish(mut self) -> Verification {
        if let Some(session) = &self.session {
            self.result.session = Some(session.to_string());
        }
        if self.hashed_unescaped > 0 {
            self.result.notes.push(format!(
                "{} of the hashes cover text outside ASCII as raw UTF-8. AAP allows that, but its \
                 Python implementation escapes such text and will not agree",
                self.hashed_unescaped
            ));
        }
        if self.result.unreadable.is_none() {
            self.result.head = self.tip.flatten();
            if let Some(head) = self.expectations.head.filter(|_| self.result.actions > 0) {
                self.check_head(head);
            }
            if let Some(report) = self.expectations.report.filter(|_| self.result.actions > 0) {
                self.check_report(report);
            }
        }
        self.result
    }

    fn check_head(&mut self, head: Digest) {
        if self.result.head == Some(head) {
            return;
        }
        let end = self
            .result
            .head
            .map_or("no hash".into(), |hash| hash.to_string());
        let (line, why) = match (self.loose_ends.get(&Some(head)), self.past_head) {
            (Some(edit), _) => (*edit, "the expected head is not the last action".into()),
            (None, Some((line, before))) => {
                let added = self.result.actions - before;
                (line, format!("from here on, {added} more than expected"))
            }
            _ if self.recomputed.is_some() => (self.last_line, "the last action is damaged".into()),
            _ => {
                let why = "later actions were dropped, or the chain was rewritten";
                (self.last_line, why.into())
            }
        };
        let violation = Violation::new(
            Rule::Head,
            "head",
            head.to_string(),
            format!("{end}: {why}"),
        );
        self.result.findings.add(line, vec![violation]);
    }

    fn check_report(&mut self, report: ReportHashes) {
        let (expected, actual) = match self.last_result {
            Some(hash) if hash == report.exact => return,
            Some(hash) if hash == report.as_written => {
                let note = "the report was saved again with CRLF or a byte order mark; its content is unchanged";
                return self.result.notes.push(note.into());
            }
            Some(hash) => (
                format!("a report with the hash {hash}"),
                format!(
                    "{}: the report was edited, or is from another run",
                    report.exact
                ),
            ),
            None => (
                format!("{}, the hash of the report", report.exact),
                "none: the chain does not end with a report".into(),
            ),
        };
        let violation = Violation::new(Rule::Report, "result_hash", expected, actual);
        self.result.findings.add(self.last_line, vec![violation]);
    }
}

fn broken_link(tip: Link, link: Link) -> Violation {
    let actual = link.map_or("null, as if a new chain began".into(), |hash| {
        hash.to_string()
    });
    match tip {
        None => Violation::new(Rule::FirstLink, "hash_prev", "null", actual),
        Some(tip) => {
            let expected = format!("{tip}, the hash_self of the action before");
            Violation::new(Rule::Link, "hash_prev", expected, actual)
        }
    }
}
