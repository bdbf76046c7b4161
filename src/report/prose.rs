//! Turns sentences into HTML, for the pages and for the headings of `summary.md`.

use std::{collections::HashSet, fmt};

use askama::filters::{Html, HtmlSafe, escape, urlencode_strict};

use crate::engine::{tally::Tally, text::printable};

/// Markup in which all that came from outside is escaped.
pub struct Prose(String);

impl HtmlSafe for Prose {}

impl fmt::Display for Prose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

fn escaped(text: &str) -> String {
    let Ok(text) = escape(printable(text), Html);
    text.to_string()
}

pub fn plain(text: &str) -> Prose {
    Prose(escaped(text))
}

/// For an element that keeps line breaks.
pub fn lines(lines: &[String]) -> Prose {
    let lines: Vec<String> = lines.iter().map(|line| escaped(line)).collect();
    Prose(lines.join("\n"))
}

/// A link to a file that the kit wrote beside the reports.
pub fn link_to_file(path: &str) -> Prose {
    Prose(format!("<a href=\"{0}\">{0}</a>", escaped(path)))
}

/// For the words of a ledger or a scenario, in which backticks enclose code.
pub fn with_code(text: &str) -> Prose {
    Prose(code_in(text, escaped))
}

fn code_in(text: &str, plain: impl Fn(&str) -> String) -> String {
    let (mut html, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('`')
        && let Some((code, after)) = after.split_once('`')
    {
        html += &format!("{}<code>{}</code>", plain(before), escaped(code));
        rest = after;
    }
    html + &plain(rest)
}

/// Makes each requirement's ID a link to its row in `compatibility.html`.
pub struct Links<'a> {
    ids: HashSet<&'a str>,
    /// The address of that page from the one with the links.
    page: &'static str,
}

impl<'a> Links<'a> {
    pub fn new(tally: &Tally<'a>, page: &'static str) -> Self {
        let ids = tally.rows.iter().map(|row| row.id).collect();
        Self { ids, page }
    }

    /// For words that may quote an agent, whose backticks stay as they are.
    pub fn plain(&self, text: &str) -> Prose {
        let in_id = |c: char| c.is_alphanumeric() || "-_".contains(c);
        let (mut html, mut done, mut start) = (String::new(), 0, 0);
        for piece in text.split_inclusive(|c| !in_id(c)) {
            let word = piece.trim_end_matches(|c| !in_id(c));
            if word.contains('-') && self.ids.contains(word) {
                html += &escaped(&text[done..start]);
                html += &self.to(word).0;
                done = start + word.len();
            }
            start += piece.len();
        }
        Prose(html + &escaped(&text[done..]))
    }

    pub fn with_code(&self, text: &str) -> Prose {
        Prose(code_in(text, |text| self.plain(text).0))
    }

    pub fn to(&self, id: &str) -> Prose {
        let Ok(target) = urlencode_strict(printable(id));
        Prose(format!(
            "<a href=\"{}#{target}\">{}</a>",
            self.page,
            escaped(id)
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::sample;

    #[test]
    fn code_and_ids_become_markup_and_nothing_else_does() {
        let run = sample::mixed();
        let links = Links::new(&Tally::of(&run), "");
        assert_eq!(
            links
                .with_code("`<b>` of LIST-001, XLIST-001 `")
                .to_string(),
            "<code>&#60;b&#62;</code> of <a href=\"#LIST-001\">LIST-001</a>, XLIST-001 `"
        );
        assert_eq!(links.plain("`a`").to_string(), "`a`");
    }
}
