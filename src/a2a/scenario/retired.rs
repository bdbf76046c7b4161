//! Turns the name of a check that has no Rust into the steps of the built-in test that stands for
//! it, by the table in `scenarios/retired-checks.yaml`. Used by the parser of `x-check` steps.

use super::{
    format::OPERATIONS,
    load::builtin_files,
    problem::{Problem, Span},
    yaml::{self, Entry, Kind, Node},
};

const TABLE: &str = include_str!("../../../scenarios/retired-checks.yaml");

pub fn names() -> impl Iterator<Item = &'static str> {
    let unindented = TABLE
        .lines()
        .filter(|line| line.starts_with(char::is_alphabetic));
    unindented.filter_map(|line| line.split(':').next())
}

/// The steps, with `params` put into them. All else in them is placed at `span`, for errors.
pub fn steps(name: &str, params: Option<&Node>, span: &Span) -> Result<Node, Problem> {
    let table = yaml::parse(TABLE)?;
    let unfit = || Problem::new(span, format!("these params do not suit {name}"));
    let rows = table.get(name).ok_or_else(unfit)?.list()?;
    let applies = |row: &&Node| row.get("when").is_none_or(|when| agrees(when, params));
    let row = rows.iter().find(applies).ok_or_else(unfit)?;
    let mut places = Vec::new();
    for param in row.get("put").map_or(Ok(&[][..]), Node::entries)? {
        if let Some(value) = params.and_then(|params| params.get(&param.key)) {
            for place in param.value.list()? {
                places.push((place.text()?, value));
            }
        }
    }
    let steps = steps_of(row.get("test").ok_or_else(unfit)?.text()?).ok_or_else(unfit)?;
    Ok(copy(&steps, "", &places, span))
}

fn agrees(when: &Node, given: Option<&Node>) -> bool {
    given.is_some_and(|given| match when.entries() {
        Ok(entries) => entries
            .iter()
            .all(|each| agrees(&each.value, given.get(&each.key))),
        Err(_) => when.text() == given.text(),
    })
}

fn steps_of(id: &str) -> Option<Node> {
    let texts = builtin_files().filter_map(|file| file.contents_utf8());
    texts.filter(|text| text.contains(id)).find_map(|text| {
        let root = yaml::parse(text).ok()?;
        let suites = root.get("suites")?.list().ok()?.iter();
        let mut tests = suites
            .filter_map(|suite| suite.get("tests")?.list().ok())
            .flatten();
        let test = tests.find(|test| test.get("id").is_some_and(|own| own.text() == Ok(id)))?;
        test.get("steps").cloned()
    })
}

/// `step` is the ID of the step that the node is in. `places` are `ID.KEY`, each with its value.
fn copy(node: &Node, step: &str, places: &[(&str, &Node)], span: &Span) -> Node {
    let kind = match &node.kind {
        Kind::Scalar { .. } => node.kind.clone(),
        Kind::List(items) => Kind::List(
            items
                .iter()
                .map(|item| {
                    let id = item.get("id").and_then(|id| id.text().ok());
                    copy(item, id.unwrap_or(step), places, span)
                })
                .collect(),
        ),
        Kind::Map(entries) => Kind::Map(
            entries
                .iter()
                .map(|Entry { key, value, .. }| {
                    let place = format!("{step}.{key}");
                    let value = match places.iter().find(|(name, _)| *name == place) {
                        Some((_, given)) if &**key == "operation" => as_operation(given),
                        Some((_, given)) => Node::clone(given),
                        None => copy(value, step, places, span),
                    };
                    Entry {
                        key: key.clone(),
                        key_span: span.clone(),
                        value,
                    }
                })
                .collect(),
        ),
    };
    node.with(kind, span)
}

/// A check's params say `GetTask` where a step says `get_task`.
fn as_operation(given: &Node) -> Node {
    let known = OPERATIONS
        .iter()
        .find(|(_, operation)| operation.is_some_and(|each| given.text() == Ok(each.name())));
    known.map_or_else(
        || given.clone(),
        |(word, _)| {
            given.with(
                Kind::Scalar {
                    text: (*word).into(),
                    plain: true,
                },
                &given.span,
            )
        },
    )
}
