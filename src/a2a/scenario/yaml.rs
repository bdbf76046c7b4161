//! YAML 1.2, and so JSON, as a tree in which every node knows its place in the file.
//! Used by the parser.

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
    rc::Rc,
};

use serde_json::{Number, Value};
use serde_saphyr::granit_parser::{self as granit, Event, Parser, ScalarStyle, Tag};

use super::problem::{Problem, Span, quoted};

/// Everything that walks a tree recurses, so this bounds the stack.
pub const MAX_DEPTH: usize = 64;
/// What a file may weigh with every alias written out. It stops alias bombs.
pub const MAX_EXPANDED_BYTES: usize = 32 << 20;
/// What a node weighs beside its text.
const NODE_BYTES: usize = 32;

#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub kind: Kind,
    weight: usize,
    height: usize,
}

/// Contents are shared, so an alias costs nothing until it is read.
#[derive(Clone, Debug)]
pub enum Kind {
    /// Only plain text, written without quotes, can be a number, a boolean or null.
    Scalar {
        text: Rc<str>,
        plain: bool,
    },
    List(Rc<[Node]>),
    Map(Rc<[Entry]>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: Rc<str>,
    pub key_span: Span,
    pub value: Node,
}

impl Node {
    /// The value of a scalar under the YAML 1.2 core schema.
    pub fn scalar(&self) -> Option<Value> {
        match &self.kind {
            Kind::Scalar { text, plain: true } => Some(plain_value(text)),
            Kind::Scalar { text, .. } => Some(Value::from(&**text)),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(&self.kind, Kind::Scalar { text, plain: true } if is_null(text))
    }

    /// A scalar as it was written, so that `1.0` needs no quotes to stay `1.0`.
    pub fn text(&self) -> Result<&str, Problem> {
        match &self.kind {
            Kind::Scalar { text, plain } if !(*plain && text.is_empty()) => Ok(text),
            _ => Err(self.wrong("text")),
        }
    }

    pub fn flag(&self) -> Result<bool, Problem> {
        let flag = self.scalar().and_then(|value| value.as_bool());
        flag.ok_or_else(|| self.wrong("true or false"))
    }

    /// In quotes or not.
    pub fn count(&self) -> Result<usize, Problem> {
        let count = self
            .text()
            .ok()
            .and_then(|text| number(text.trim())?.as_u64());
        count
            .and_then(|count| count.try_into().ok())
            .ok_or_else(|| self.wrong("a whole number, 0 or more"))
    }

    pub fn list(&self) -> Result<&[Self], Problem> {
        match &self.kind {
            Kind::List(items) => Ok(items),
            _ => Err(self.wrong("a list")),
        }
    }

    pub fn entries(&self) -> Result<&[Entry], Problem> {
        match &self.kind {
            Kind::Map(entries) => Ok(entries),
            _ => Err(self.wrong("a map of keys and values")),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        let Kind::Map(entries) = &self.kind else {
            return None;
        };
        let entry = entries.iter().find(|entry| &*entry.key == key)?;
        Some(&entry.value)
    }

    /// A copy with other contents, as if it were written at `span`.
    pub fn with(&self, kind: Kind, span: &Span) -> Self {
        Self {
            kind,
            span: span.clone(),
            ..*self
        }
    }

    pub fn problem(&self, message: impl Into<String>) -> Problem {
        Problem::new(&self.span, message)
    }

    pub fn wrong(&self, wanted: &str) -> Problem {
        let found = match &self.kind {
            Kind::Scalar { .. } if self.is_null() => "nothing".to_owned(),
            Kind::Scalar { text, plain: true } => quoted(text),
            Kind::Scalar { text, .. } => format!("the text {}", quoted(text)),
            Kind::List(_) => "a list".to_owned(),
            Kind::Map(_) => "a map".to_owned(),
        };
        self.problem(format!("expected {wanted}, found {found}"))
    }
}

fn is_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

pub fn plain_value(text: &str) -> Value {
    match text {
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        _ if is_null(text) => Value::Null,
        _ => number(text).map_or_else(|| text.into(), Value::Number),
    }
}

fn number(text: &str) -> Option<Number> {
    if !text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) {
        return None;
    }
    for (prefix, radix) in [("0x", 16), ("0o", 8)] {
        if let Some(digits) = text.strip_prefix(prefix) {
            return u64::from_str_radix(digits, radix).ok().map(Number::from);
        }
    }
    let whole = text.parse::<i128>().ok().and_then(Number::from_i128);
    whole.or_else(|| Number::from_f64(text.parse().ok()?))
}

/// The one document of a file.
pub fn parse(text: &str) -> Result<Node, Problem> {
    let mut options = granit::Options::default();
    options.emit_comments = false;
    let mut tree = Tree::default();
    let text = &unpasted(text);
    for event in Parser::new_from_str_with_options(text, options) {
        let (event, span) = event.map_err(|error| {
            let at = error.marker().byte_offset().unwrap_or(text.len());
            Problem::new(&(at..at + 1), format!("not valid YAML: {}", error.info()))
        })?;
        tree.take(event, span.byte_range().unwrap_or_default())?;
    }
    tree.root
        .ok_or_else(|| Problem::new(&(0..0), "the file is empty"))
}

/// Undoes what copying from a web page adds: a Markdown fence, and a no-break space after a
/// key. Every byte keeps its offset, so that carets stay true.
fn unpasted(text: &str) -> String {
    let lines = text.split_inclusive('\n').map(|line| {
        if let Some(rest) = line.strip_prefix("```") {
            return Cow::Owned(format!("#  {rest}"));
        }
        match line.split_once('\u{a0}') {
            Some((key, value))
                if key.ends_with(':')
                    && !key
                        .trim_start_matches([' ', '-'])
                        .contains([' ', '"', '\'']) =>
            {
                Cow::Owned(format!("{key}  {value}"))
            }
            _ => Cow::Borrowed(line),
        }
    });
    lines.collect()
}

#[derive(Default)]
struct Tree {
    open: Vec<Open>,
    anchors: HashMap<usize, Node>,
    weight: usize,
    root: Option<Node>,
}

/// A list or map whose end has not come yet.
struct Open {
    start: usize,
    anchor: usize,
    children: Vec<Node>,
}

impl Tree {
    fn take(&mut self, event: Event<'_>, span: Span) -> Result<(), Problem> {
        match event {
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                let tag = core_tag(tag.as_deref(), &span)?;
                let plain = tag.map_or(matches!(style, ScalarStyle::Plain { .. }), |tag| {
                    tag != "str"
                });
                let weight = NODE_BYTES + value.len();
                self.weigh(weight, &span)?;
                // The parser spells a value that was left out as `~`.
                let text = if plain && span.is_empty() { "" } else { &value };
                let kind = Kind::Scalar {
                    text: text.into(),
                    plain,
                };
                self.add(
                    Node {
                        span,
                        kind,
                        weight,
                        height: 0,
                    },
                    anchor_id,
                )
            }
            Event::Alias { anchor_id, .. } => {
                let node = self.anchors.get(&anchor_id).cloned();
                let node =
                    node.ok_or_else(|| Problem::new(&span, "this alias is inside its own anchor"))?;
                self.weigh(node.weight, &span)?;
                self.add(Node { span, ..node }, 0)
            }
            Event::SequenceStart { anchor_id, tag, .. }
            | Event::MappingStart { anchor_id, tag, .. } => {
                core_tag(tag.as_deref(), &span)?;
                self.weigh(NODE_BYTES, &span)?;
                self.fit(1, &span)?;
                self.open.push(Open {
                    start: span.start,
                    anchor: anchor_id,
                    children: Vec::new(),
                });
                Ok(())
            }
            Event::SequenceEnd { .. } => self.close(span.end, |items| Ok(Kind::List(items.into()))),
            Event::MappingEnd { .. } => self.close(span.end, pair_up),
            _ => Ok(()),
        }
    }

    fn weigh(&mut self, weight: usize, span: &Span) -> Result<(), Problem> {
        self.weight += weight;
        if self.weight > MAX_EXPANDED_BYTES {
            let limit = MAX_EXPANDED_BYTES >> 20;
            let message =
                format!("with its aliases written out, the file passes the limit of {limit} MiB");
            return Err(Problem::new(span, message).help("split it into several files"));
        }
        Ok(())
    }

    fn fit(&self, height: usize, span: &Span) -> Result<(), Problem> {
        if self.open.len() + height > MAX_DEPTH {
            return Err(Problem::new(
                span,
                format!("nested deeper than the limit of {MAX_DEPTH} levels"),
            ));
        }
        Ok(())
    }

    fn close(
        &mut self,
        end: usize,
        build: fn(Vec<Node>) -> Result<Kind, Problem>,
    ) -> Result<(), Problem> {
        let Some(Open {
            start,
            anchor,
            children,
        }) = self.open.pop()
        else {
            return Ok(());
        };
        let node = Node {
            span: start..end,
            weight: NODE_BYTES + children.iter().map(|child| child.weight).sum::<usize>(),
            height: 1 + children.iter().map(|child| child.height).max().unwrap_or(0),
            kind: build(children)?,
        };
        self.add(node, anchor)
    }

    fn add(&mut self, node: Node, anchor: usize) -> Result<(), Problem> {
        self.fit(node.height, &node.span)?;
        if anchor != 0 {
            self.anchors.insert(anchor, node.clone());
        }
        match self.open.last_mut() {
            Some(parent) => parent.children.push(node),
            None if node.is_null() => {}
            None if self.root.is_none() => self.root = Some(node),
            None => {
                return Err(node
                    .problem("a second YAML document")
                    .help("put each in a file of its own"));
            }
        }
        Ok(())
    }
}

fn core_tag<'t>(tag: Option<&'t Tag>, span: &Span) -> Result<Option<&'t str>, Problem> {
    tag.map(|tag| {
        tag.core_suffix().ok_or_else(|| {
            Problem::new(
                span,
                format!("unknown YAML tag {}", quoted(&tag.original())),
            )
        })
    })
    .transpose()
}

/// Keys and values in turn become a map. Keys merged in by `<<` give way to the map's own.
fn pair_up(children: Vec<Node>) -> Result<Kind, Problem> {
    let mut entries = Vec::with_capacity(children.len() / 2);
    let mut merged = Vec::new();
    let mut seen = HashSet::new();
    let mut children = children.into_iter();
    while let (Some(key), Some(value)) = (children.next(), children.next()) {
        let Kind::Scalar { text, plain } = &key.kind else {
            return Err(key
                .problem("a key must be text")
                .help(r#"a template needs quotes, as in "{{step.name}}""#));
        };
        if *plain && &**text == "<<" {
            for source in value.list().unwrap_or(std::slice::from_ref(&value)) {
                merged.extend_from_slice(source.entries()?);
            }
        } else if seen.insert(Rc::clone(text)) {
            entries.push(Entry {
                key: Rc::clone(text),
                key_span: key.span,
                value,
            });
        } else {
            return Err(key.problem(format!("the key {} is given twice", quoted(text))));
        }
    }
    entries.extend(
        merged
            .into_iter()
            .filter(|entry| seen.insert(Rc::clone(&entry.key))),
    );
    Ok(Kind::Map(entries.into()))
}
