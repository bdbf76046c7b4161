//! The parser's errors and warnings, shown with a caret under their place in the file.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// Byte offsets in a file's text.
pub type Span = Range<usize>;

/// More choices than this are no help when listed.
const MAX_LISTED: usize = 20;
/// No known word is near this long, and comparing takes time in proportion to both lengths.
const MAX_WORD: usize = 80;

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
}

impl Problem {
    pub fn new(span: &Span, message: impl Into<String>) -> Self {
        Self {
            span: span.clone(),
            message: message.into(),
            help: None,
        }
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// A word that is not among the known ones, with the nearest of them or else the whole list.
    pub fn unknown(span: &Span, what: &str, word: &str, known: &[impl AsRef<str>]) -> Self {
        let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
        let problem = Self::new(span, format!("unknown {what} {}", quoted(word)));
        match nearest(word, known.iter().copied()) {
            Some(near) => problem.help(format!("did you mean {}?", quoted(near))),
            None if (1..=MAX_LISTED).contains(&known.len()) => {
                let known: Vec<String> = known.into_iter().map(quoted).collect();
                problem.help(format!("use one of {}", known.join(", ")))
            }
            None => problem,
        }
    }

    pub fn render(&self, level: Level<'_>, file: &str, text: &str) -> String {
        let start = text.floor_char_boundary(self.span.start);
        let line_end = text[start..].find('\n').map_or(text.len(), |at| start + at);
        let end = text.floor_char_boundary(self.span.end.clamp(start, line_end));
        let snippet = Snippet::source(text)
            .path(file)
            .annotation(AnnotationKind::Primary.span(start..end));
        let mut group = level.primary_title(&self.message).element(snippet);
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help));
        }
        Renderer::plain().render(&[group])
    }
}

/// A user's word inside a message: short, and harmless to a terminal.
pub fn quoted(word: &str) -> String {
    let mut shown = String::from("`");
    for letter in word.chars().take(MAX_WORD) {
        if letter.is_control() {
            shown.extend(letter.escape_debug());
        } else {
            shown.push(letter);
        }
    }
    shown + "`"
}

/// The known word that `word` is most likely a slip for. Case, `_` and `-` cost nothing.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if word.len() > MAX_WORD {
        return None;
    }
    let bare = |text: &str| text.replace(['_', '-', ' '], "").to_lowercase();
    let word = bare(word);
    let allowed = (1 + word.len() / 6).min(3);
    let (distance, near) = known
        .into_iter()
        .map(|each| (strsim::osa_distance(&word, &bare(each)), each))
        .min_by_key(|(distance, _)| *distance)?;
    (distance <= allowed && distance < word.len()).then_some(near)
}
