//! The table of levels and transports that the terminal, Markdown and HTML all show.

use crate::engine::{
    Level,
    tally::{Counts, Tally},
    text::printable,
};

pub struct Cell {
    pub text: String,
    pub has_failure: bool,
}

impl Cell {
    fn plain(text: impl AsRef<str>) -> Self {
        Self {
            text: printable(text.as_ref()),
            has_failure: false,
        }
    }

    fn passed_of_tested(counts: Counts) -> Self {
        match counts.tested() {
            0 => Self::plain("-"),
            tested => Self {
                text: format!("{}/{tested}", counts.passed),
                has_failure: counts.failed > 0,
            },
        }
    }
}

/// A row of headings, then a row for each level that has requirements.
pub fn levels_by_transport(tally: &Tally) -> Vec<Vec<Cell>> {
    let headings =
        ["passed/tested"]
            .iter()
            .chain(&tally.transports)
            .chain(&["all", "compatible", "coverage"]);
    let mut rows = vec![headings.map(Cell::plain).collect()];
    for level in Level::ALL {
        let all = tally.level(level);
        if all.total() > 0 {
            let mut row = vec![Cell::plain(level.to_string())];
            let cells = tally.transports.iter().map(|name| tally.cell(level, name));
            row.extend(cells.chain([all]).map(Cell::passed_of_tested));
            row.extend([all.compatibility(), all.coverage()].map(Cell::plain));
            rows.push(row);
        }
    }
    rows
}
