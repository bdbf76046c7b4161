//! `badge.svg`: the MUST figures for a README. It never shows compatibility without coverage.

use askama::Template;

use crate::engine::{Exit, Level, RunResult, tally::Tally, text::printable, verdict};

const GREEN: &str = "#1a7f37";
const AMBER: &str = "#9a6700";
const RED: &str = "#cf222e";
const GREY: &str = "#6e7781";
const PADDING: usize = 6;

#[derive(Template)]
#[template(path = "badge.svg")]
struct Badge {
    label: String,
    message: String,
    colour: &'static str,
}

impl Badge {
    /// The text is stretched to this estimate, so it fits in whatever font the viewer has.
    fn width(text: &str) -> usize {
        text.chars().count() * 13 / 2
    }
}

pub fn render(run: &RunResult) -> String {
    let must = Tally::of(run).level(Level::Must);
    let figures = format!(
        "MUST {}, coverage {}",
        must.compatibility(),
        must.coverage()
    );
    let (message, colour) = match verdict::exit(run) {
        Exit::NoVerdict => ("no verdict".to_owned(), GREY),
        Exit::Failed => (format!("failing: {figures}"), RED),
        Exit::Passed if must.tested() == 0 => ("no MUST tested".to_owned(), GREY),
        Exit::Passed if must.failed > 0 => (format!("known failures: {figures}"), AMBER),
        Exit::Passed => (figures, GREEN),
    };
    let label = printable(&run.ledger.title);
    Badge {
        label,
        message,
        colour,
    }
    .to_string()
}
