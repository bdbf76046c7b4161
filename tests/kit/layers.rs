//! Keeps the folders of `src/` in layers: none import each other, and those of `a2a/` have an order.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

/// A folder of `a2a/` uses only those in later rows, and others of its own row.
const A2A_LAYERS: [&[&str]; 9] = [
    &["server", "client", "explore"],
    &["spec"],
    &["scenario"],
    &["checks"],
    &["fixtures"],
    &["session"],
    &["judge"],
    &["card", "binding"],
    &["model"],
];
/// The agents that the suite is proved on. They use each other, `model`, and `card` for the
/// canonical form that they sign; never the suite.
const A2A_AGENTS: [&str; 3] = ["agent", "behavior", "codegen"];

/// A path from the crate's root, as in `["aaep", "judge"]`.
type Name = Vec<String>;

/// The words and signs of a source file, without its comments and literals.
fn tokens(source: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let (mut rest, mut tokens) = (source.trim_start(), Vec::new());
    while let Some(first) = rest.chars().next() {
        let after = |from: usize, end: &str| from + rest[from..].find(end).unwrap() + end.len();
        let quoted = || {
            let mut letters = rest.char_indices().skip(1);
            loop {
                match letters.next().unwrap() {
                    (_, '\\') => drop(letters.next()),
                    (at, letter) if letter == first => return at + 1,
                    _ => {}
                }
            }
        };
        let word = rest.find(|c| !is_word(c)).unwrap_or(rest.len());
        let hashes = rest[word..].bytes().take_while(|b| *b == b'#').count();
        let is_raw = matches!(&rest[..word], "r" | "br") && rest[word + hashes..].starts_with('"');
        let is_char = rest.starts_with("'\\") || rest.chars().nth(2) == Some('\'');
        let (length, is_code) = match first {
            _ if rest.starts_with("//") => (rest.find('\n').unwrap_or(rest.len()), false),
            _ if rest.starts_with("/*") => (after(2, "*/"), false),
            _ if is_raw => (
                after(word + hashes + 1, &format!("\"{}", "#".repeat(hashes))),
                false,
            ),
            '"' => (quoted(), false),
            '\'' if is_char => (quoted(), false),
            _ if rest.starts_with("::") => (2, true),
            _ => (word.max(first.len_utf8()), true),
        };
        tokens.extend(is_code.then(|| &rest[..length]));
        rest = rest[length..].trim_start();
    }
    tokens
}

/// What follows the item that these tokens begin with.
fn after_item<'a, 'b>(tokens: &'a [&'b str]) -> &'a [&'b str] {
    let mut depth = 0;
    let end = tokens.iter().position(|token| {
        depth += i32::from("{[(".contains(token)) - i32::from("}])".contains(token));
        depth == 0 && matches!(*token, ";" | "}")
    });
    &tokens[end.map_or(tokens.len(), |end| end + 1)..]
}

/// Reads one path, or each path of a `{…}` group, with the name that it is known by.
fn read_paths(rest: &mut &[&str], mut path: Name, found: &mut Vec<(String, Name)>) {
    while let [token, more @ ..] = *rest {
        *rest = more;
        match *token {
            "{" => {
                while rest[0] != "}" {
                    read_paths(rest, path.clone(), found);
                    *rest = rest.strip_prefix(&[","]).unwrap_or(rest);
                }
                *rest = &rest[1..];
                return;
            }
            "crate" => path.clear(),
            "super" => drop(path.pop()),
            "self" => {}
            name => path.push(name.into()),
        }
        match rest.strip_prefix(&["::"]) {
            Some(more) => *rest = more,
            None => break,
        }
    }
    let mut alias = path.last().cloned().unwrap_or_default();
    if let ["as", name, more @ ..] = *rest {
        (alias, *rest) = ((*name).into(), more);
    }
    found.push((alias, path));
}

/// Each module that is built outside tests, with the paths that it names.
#[derive(Default)]
struct Crate(BTreeMap<Name, Vec<(String, Name)>>);

impl Crate {
    fn read(&mut self, module: Name, source_of: &dyn Fn(&Name) -> String) {
        let source = source_of(&module);
        let (tokens, mut found) = (tokens(&source), Vec::new());
        let mut rest = &tokens[..];
        loop {
            match rest {
                [] => break,
                ["#", "[", "cfg", "(", "test", ..]
                | ["#", "[", "cfg", "(", "all", "(", "test", ..] => rest = after_item(rest),
                ["mod", name, ";", more @ ..] => {
                    self.read([&module[..], &[(*name).into()]].concat(), source_of);
                    rest = more;
                }
                ["use", next, ..] if *next != "<" => {
                    rest = &rest[1..];
                    read_paths(&mut rest, module.clone(), &mut found);
                }
                ["crate" | "super", "::", ..] => read_paths(&mut rest, module.clone(), &mut found),
                [_, more @ ..] => rest = more,
            }
        }
        self.0.insert(module, found);
    }

    /// The module that defines what a path names, through any `use` on the way.
    fn definer(&self, path: &[String]) -> Name {
        let is_module = |length: &usize| self.0.contains_key(&path[..*length]);
        let (module, item) = path.split_at((0..=path.len()).rfind(is_module).unwrap());
        let mut names = self.0[module].iter();
        match names.find(|(alias, to)| Some(alias) == item.first() && !path.starts_with(to)) {
            Some((_, to)) => self.definer(&[to, &item[1..]].concat()),
            None => module.into(),
        }
    }

    /// Which folders use which of their sibling folders, each pair with a file that shows it.
    /// `x.rs` belongs to the folder `x/`.
    fn sibling_uses(&self) -> BTreeMap<(Name, Name), String> {
        let mut uses = BTreeMap::new();
        for (user, paths) in &self.0 {
            for used in paths.iter().map(|(_, path)| self.definer(path)) {
                if let Some(fork) = user.iter().zip(&used).position(|(a, b)| a != b) {
                    let pair = (user[..=fork].to_vec(), used[..=fork].to_vec());
                    uses.insert(
                        pair,
                        format!("{} uses {}", user.join("::"), used.join("::")),
                    );
                }
            }
        }
        uses.retain(|(user, used), _| self.is_folder(user) && self.is_folder(used));
        uses
    }

    fn is_folder(&self, module: &Name) -> bool {
        let is_inside = |other: &Name| other.len() > module.len() && other.starts_with(module);
        self.0.keys().any(is_inside)
    }

    /// The uses that take two folders in a circle, however many folders lie between.
    fn cycles(&self) -> Vec<String> {
        let uses = self.sibling_uses();
        let reaches = |from: &Name, goal: &Name| {
            let (mut seen, mut open) = (BTreeSet::new(), vec![from]);
            while let Some(next) = open.pop() {
                let onward = uses.keys().filter(|(a, b)| a == next && seen.insert(b));
                open.extend(onward.map(|(_, b)| b));
            }
            seen.contains(goal)
        };
        let circular = uses.iter().filter(|((user, used), _)| reaches(used, user));
        circular.map(|(_, example)| example.clone()).collect()
    }
}

fn this_crate() -> Crate {
    let mut modules = Crate::default();
    modules.read(Name::new(), &|module| {
        let stem = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("src")
            .join(module.join("/"));
        let files = [
            stem.join("lib.rs"),
            stem.join("mod.rs"),
            stem.with_extension("rs"),
        ];
        files
            .iter()
            .find_map(|file| fs::read_to_string(file).ok())
            .unwrap()
    });
    modules
}

#[test]
fn no_two_folders_import_each_other() {
    let cycles = this_crate().cycles();
    assert!(cycles.is_empty(), "these make a circle: {cycles:#?}");
}

#[test]
fn a_folder_of_a2a_uses_only_those_below_it() {
    let row = |folder: &str| {
        let row = A2A_LAYERS.iter().position(|row| row.contains(&folder));
        row.unwrap_or_else(|| panic!("give a2a/{folder} its place in A2A_LAYERS"))
    };
    let is_allowed = |user: &str, used: &str| match [user, used].map(|it| A2A_AGENTS.contains(&it))
    {
        [true, is_agent] => is_agent || matches!(used, "model" | "card"),
        // The suite reads behaviour files to learn what a scripted agent will do.
        // The tests of a client have the reference agent play the other side.
        [false, true] => {
            (used == "behavior" && user != "model") || [user, used] == ["client", "agent"]
        }
        [false, false] => row(user) <= row(used),
    };
    let mut uses = this_crate().sibling_uses();
    uses.retain(|(user, _), _| user.len() == 2 && user[0] == "a2a");
    assert!(!uses.is_empty());
    uses.retain(|(user, used), _| !is_allowed(&user[1], &used[1]));
    assert!(uses.is_empty(), "out of order: {:#?}", uses.values());
}

#[test]
fn a_circle_is_found_however_it_is_written_but_not_in_tests_or_text() {
    let cycles = |closing: &str| {
        let mut modules = Crate::default();
        modules.read(Name::new(), &|module| {
            let source = match module.join("::").as_str() {
                "" => "mod a; mod b; mod c; pub use a::x::Item as Renamed;",
                "a" | "b" | "c" => "pub mod x;",
                "a::x" => "use crate::{c::{self, One}};",
                "c::x" => "fn f<'a>(_: &'a u8) { g('\"'); super::super::b::x::h::<u8>() }",
                _ => closing,
            };
            source.into()
        });
        modules.cycles().len()
    };
    assert_eq!(cycles("use super::super::{a::{x::*}, c as _};"), 4);
    assert_eq!(cycles("fn f(_: crate::Renamed) {}"), 3);
    assert_eq!(
        cycles("#[cfg(test)] mod t { use crate::a; } // crate::a"),
        0
    );
    assert_eq!(cycles(r##"const A: &str = r#"" crate::a"#;"##), 0);
}
