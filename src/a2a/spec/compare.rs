//! What a checkout of the specification has that the kit does not, and the other way round. Used by
//! the `spec` command.

use std::{collections::BTreeSet, path::Path};

use super::{
    accounts::{Accounts, Statement, cite},
    extract::{Extract, Sentence, fingerprint, keywords},
    interface::{self, Items},
};
use crate::engine::{Fatal, Level, files, sort_by_key};

pub const OUR_PROTO: &str = include_str!("../../../proto/a2a.proto");
/// Over ten times the size of either file.
const MAX_FILE_BYTES: u64 = 2 << 20;

/// The differences under their headings. Empty if there are none.
pub type Differences = Vec<(&'static str, Vec<String>)>;

pub fn compare(accounts: &Accounts, checkout: &Path) -> Result<Differences, Fatal> {
    let read = |name: &str| {
        let path = checkout.join(name);
        files::read_text(&path, MAX_FILE_BYTES).map_err(|error| {
            Fatal(format!(
                "cannot read {}: {error}; name the root of a checkout of a2aproject/A2A",
                path.display()
            ))
        })
    };
    let (markdown, proto) = (
        read("docs/specification.md")?,
        read("specification/a2a.proto")?,
    );
    let parse = |source, name| {
        interface::items(source).map_err(|why| Fatal(format!("cannot read {name}, {why}")))
    };
    let extract = Extract::of(&markdown, &proto);
    let mut all = vec![
        (
            "Statements",
            statements(&accounts.statements, &extract.sentences),
        ),
        (
            "Other text, tables and examples",
            sections(accounts, &extract),
        ),
        (
            "Wire interface",
            wire(
                &parse(OUR_PROTO, "proto/a2a.proto")?,
                &parse(&proto, "specification/a2a.proto")?,
            ),
        ),
    ];
    all.retain(|(_, lines)| !lines.is_empty());
    Ok(all)
}

/// An item that has no twin on the other side, and the last one before it that has.
struct Stray<'a, T> {
    item: &'a T,
    after: Option<usize>,
}

pub fn statements(ours: &[Statement], theirs: &[Sentence]) -> Vec<String> {
    let prints: Vec<String> = theirs
        .iter()
        .map(|sentence| fingerprint(&sentence.text))
        .collect();
    // For each of theirs, the same one of ours: in the same section if possible, else anywhere.
    let mut twins: Vec<Option<usize>> = vec![None; theirs.len()];
    let mut taken = vec![false; ours.len()];
    for anywhere in [false, true] {
        for (index, twin) in twins
            .iter_mut()
            .enumerate()
            .filter(|(_, twin)| twin.is_none())
        {
            let is_same = |old: &Statement| {
                old.fingerprint == prints[index]
                    && (anywhere || old.section == theirs[index].section)
            };
            *twin = (0..ours.len()).find(|each| !taken[*each] && is_same(&ours[*each]));
            twin.iter().for_each(|each| taken[*each] = true);
        }
    }
    let kept = (0..ours.len()).map(|index| taken[index].then_some(index));
    let mut gone = strays(ours, kept);

    let mut lines = Vec::new();
    for (new, old) in theirs
        .iter()
        .zip(&twins)
        .filter_map(|(new, twin)| Some((new, &ours[(*twin)?])))
    {
        if new.section != old.section {
            lines.push(format!(
                "moved    {} to {}  {}",
                cite(&old.section),
                cite(&new.section),
                old.says
            ));
        }
    }
    for Stray { item: new, after } in strays(theirs, twins.iter().copied()) {
        let now = format!(
            "{} {}  {}",
            fingerprint(&new.text),
            levels(keywords(&new.text)),
            new.text
        );
        // Only fingerprints are kept, so a rewording is known by standing in the same gap.
        lines.push(
            match gone
                .iter()
                .position(|old| old.after == after && old.item.section == new.section)
            {
                Some(index) => format!(
                    "changed  {}\n    was  {}\n    now  {now}",
                    cite(&new.section),
                    entry(gone.remove(index).item)
                ),
                None => format!("added    {}\n    now  {now}", cite(&new.section)),
            },
        );
    }
    lines.extend(gone.iter().map(|old| {
        format!(
            "removed  {}\n    was  {}",
            cite(&old.item.section),
            entry(old.item)
        )
    }));
    lines
}

fn strays<T>(items: &[T], twins: impl Iterator<Item = Option<usize>>) -> Vec<Stray<'_, T>> {
    let mut after = None;
    let each = items.iter().zip(twins).filter_map(|(item, twin)| {
        after = twin.or(after);
        twin.is_none().then_some(Stray { item, after })
    });
    each.collect()
}

fn entry(statement: &Statement) -> String {
    let Statement {
        fingerprint,
        says,
        requirements,
        ..
    } = statement;
    let ids = if requirements.is_empty() {
        String::new()
    } else {
        format!(" ({})", requirements.join(", "))
    };
    format!(
        "{fingerprint} {}  {says}{ids}",
        levels(statement.keywords())
    )
}

fn levels(counts: [usize; 3]) -> String {
    let words = Level::ALL
        .into_iter()
        .zip(counts)
        .flat_map(|(level, count)| vec![level.to_string(); count]);
    words.collect::<Vec<_>>().join("+")
}

fn sections(accounts: &Accounts, extract: &Extract) -> Vec<String> {
    let mut names: Vec<&String> = accounts
        .sections
        .keys()
        .chain(extract.rest.keys())
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    sort_by_key(&mut names, |name| {
        name.split('.')
            .map(|part| part.parse().unwrap_or(u32::MAX))
            .next()
    });
    let differ = names.into_iter().filter_map(|name| {
        match (
            accounts.sections.get(name),
            extract.rest.get(name).map(|text| fingerprint(text)),
        ) {
            (Some(old), Some(new)) if *old == new => None,
            (Some(_), Some(new)) => Some(format!("changed  {}  {new}", cite(name))),
            (None, Some(new)) => Some(format!("added    {}  {new}", cite(name))),
            (_, None) => Some(format!("removed  {}", cite(name))),
        }
    });
    differ.collect()
}

pub fn wire(ours: &Items, theirs: &Items) -> Vec<String> {
    let names: BTreeSet<&String> = ours.keys().chain(theirs.keys()).collect();
    let differ = names
        .into_iter()
        .filter_map(|name| match (ours.get(name), theirs.get(name)) {
            (Some(old), Some(new)) if old == new => None,
            (Some(old), Some(new)) => Some(format!("changed  {name}  was `{old}`, now `{new}`")),
            (None, Some(new)) => Some(format!("added    {name}  {new}").trim_end().to_owned()),
            (_, None) => Some(format!("removed  {name}")),
        });
    differ.collect()
}
