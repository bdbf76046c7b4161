//! Reads one file: its header, variables, includes and suites. Used by `load`.

use std::{collections::BTreeMap, rc::Rc, sync::Arc};

use super::{
    Parsed,
    fields::{Fields, filled},
    scope::Scope,
    test::version,
};
use crate::{
    a2a::{
        model::{COMMON, DIALECTS, Dialect},
        scenario::{
            format,
            model::{Scenario, Variable},
            problem::{Problem, Span},
            yaml::{self, Node},
        },
    },
    engine::sort_by_key,
};

/// A variable after the runner's variables that it reads, or why it has no value. That is an error
/// only where it is used: the public corpus defines one from a name that only its own runner has.
type Definition = Result<Vec<(String, Variable)>, String>;

/// A file's variables, and behind them those of the file that included it.
#[derive(Default)]
pub struct Variables {
    own: BTreeMap<String, Definition>,
    inherited: Option<Rc<Variables>>,
}

impl Variables {
    pub fn get(&self, name: &str) -> Option<&Definition> {
        self.own
            .get(name)
            .or_else(|| self.inherited.as_ref()?.get(name))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let files = std::iter::successors(Some(self), |file| file.inherited.as_deref());
        files.flat_map(|file| file.own.keys().map(String::as_str))
    }
}

#[derive(Default)]
pub struct Document {
    /// Each with the place of its ID.
    pub tests: Vec<(Scenario, Span)>,
    pub includes: Vec<(String, Span)>,
    pub variables: Rc<Variables>,
    /// At most one for each test, so that one slip does not hide the next.
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
}

/// Nobody reads further, and each error costs a search for the nearest word.
const MAX_ERRORS: usize = 20;

impl Document {
    pub fn parse(text: &str, inherited: Option<Rc<Variables>>) -> Self {
        let mut document = Self::default();
        if let Err(problem) = yaml::parse(text).and_then(|root| document.read(&root, inherited)) {
            document.errors.push(problem);
        }
        // An anchor is read once per alias, but its faults need saying only once.
        for problems in [&mut document.errors, &mut document.warnings] {
            sort_by_key(problems, |problem| problem.span.start);
            problems.dedup();
        }
        document
    }

    /// The files that a file includes, without the cost of reading its tests.
    pub fn includes_of(text: &str) -> Vec<String> {
        let root = text
            .contains("include")
            .then(|| yaml::parse(text).ok())
            .flatten();
        let names = root
            .as_ref()
            .and_then(|root| root.get("include")?.list().ok())
            .unwrap_or_default();
        names
            .iter()
            .filter_map(|name| Some(name.text().ok()?.to_owned()))
            .collect()
    }

    fn read(&mut self, root: &Node, inherited: Option<Rc<Variables>>) -> Parsed<()> {
        // First, because a later major version may have any keys at all.
        if let Some(node) = root.get("acts_version")
            && version(node)?.0 != 1
        {
            return Err(node.problem("this kit reads version 1 of the ACTS format"));
        }
        // Any other `x-` key of a document is a place to keep anchors.
        let fields = Fields::read_with(root, &format::DOCUMENT, |key| key.starts_with("x-"))?;
        let spec_version = fields.need("spec_version")?;
        let own_version = dialect(spec_version)?;
        let mut dialects = fields.each("x-spec-versions", dialect)?;
        if dialects.is_empty() {
            dialects.push(own_version);
        }
        fields.map("metadata", |node| Fields::read(node, &format::METADATA))?;

        let mut own = BTreeMap::new();
        for entry in fields.entries("variables")? {
            // The public corpus fills this in with a stranger's address, which an agent would call.
            if &*entry.key == "webhookUrl" {
                let problem = Problem::new(
                    &entry.key_span,
                    "`webhookUrl` is always the kit's own webhook",
                );
                self.warnings
                    .push(problem.help("for another address, use another name"));
                continue;
            }
            own.insert(entry.key.to_string(), define(&entry.key, &entry.value));
        }
        self.variables = Rc::new(Variables { own, inherited });
        self.includes = fields.each("include", |node| {
            Ok((node.text()?.to_owned(), node.span.clone()))
        })?;
        let suites = fields.each("suites", |node| Fields::read(node, &format::SUITE))?;
        if suites.is_empty() && self.includes.is_empty() {
            return Err(root.problem("a document needs `suites` or `include`"));
        }
        suites
            .into_iter()
            .try_for_each(|suite| self.suite(suite, &dialects))
    }

    fn suite(&mut self, suite: Fields<'_>, dialects: &[&'static Dialect]) -> Parsed<()> {
        let tags = suite.texts("tags")?;
        for node in filled(suite.need("tests")?)? {
            if self.errors.len() == MAX_ERRORS {
                break;
            }
            match Scope::new(&self.variables, &mut self.warnings).test(node, &tags, dialects) {
                Ok(test) => self
                    .tests
                    .extend(test.map(|test| (test, node.get("id").unwrap_or(node).span.clone()))),
                Err(problem) => self.errors.push(problem),
            }
        }
        Ok(())
    }
}

/// A file for any 1.x is taken for the common version, which runs all of it that it can.
fn dialect(node: &Node) -> Parsed<&'static Dialect> {
    if version(node)?.0 == 1 {
        return Ok(COMMON);
    }
    Dialect::of_version(node.text()?).ok_or_else(|| {
        let versions = DIALECTS.map(|it| it.version).join(" and ");
        node.problem(format!("this kit tests A2A {versions}"))
    })
}

fn define(name: &str, value: &Node) -> Definition {
    let (none, mut warnings) = (Variables::default(), Vec::new());
    let mut scope = Scope::new(&none, &mut warnings);
    let template = scope.template(value).map_err(|problem| {
        format!(
            "{}; a variable may use only env.NAME, $uuid and the runner's variables",
            problem.message
        )
    })?;
    scope
        .used
        .push((name.to_owned(), Variable::Defined(Arc::new(template))));
    Ok(scope.used)
}
