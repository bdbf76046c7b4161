//! `summary.md`, for a CI job's summary or a comment on a pull request.

use super::{findings, gaps, headline::Headline, prose, table, terminal};
use crate::engine::{
    Exit, RunResult,
    tally::Tally,
    text::{brief, count},
    verdict::Standing,
};

/// GitHub refuses a comment of more than 65,536 characters, and the other parts need some.
const ROOM_FOR_FAILURES: usize = 45_000;
const ITEMS_SHOWN: usize = 10;

pub fn render(run: &RunResult) -> String {
    let tally = Tally::of(run);
    let headline = Headline::of(run, &tally);
    let sign = match headline.exit {
        Exit::Failed => "❌",
        _ if headline.is_green => "✅",
        _ => "⚠️",
    };
    let mut blocks = vec![
        format!(
            "## {sign} {} conformance of {}",
            escape(&run.ledger.title),
            escape(&run.target)
        ),
        format!(
            "**{}**: {}",
            headline.word,
            escape_printable(&headline.detail)
        ),
        format!("{} {}", headline.coverage, headline.effort),
        totals(&tally),
    ];
    let reasons = |standing| -> Vec<String> {
        let gaps = gaps::grouped(run, standing).into_iter();
        gaps.map(|gap| format!("{} ({})", brief(gap.reason), gap.extent()))
            .collect()
    };
    let fixed = Standing::Fixed
        .trials(run)
        .map(|trial| brief(&trial.spec.name));
    let mut untested = reasons(Standing::NotTestable);
    untested.extend(gaps::without_trials(run, &tally));
    if !run.last_printed.is_empty() {
        let text = fenced(&(run.last_printed.join("\n") + "\n"));
        blocks.push(format!("### The agent's output ends\n\n{text}"));
    }
    blocks.extend(list("Kit errors", reasons(Standing::KitError)));
    blocks.extend(failures(run, &tally));
    blocks.extend(list(
        "Passing now: remove from the known failures",
        fixed.collect(),
    ));
    blocks.extend(list("Not tested", untested));
    blocks.extend(list(
        "Notes",
        run.notes.iter().map(|note| brief(note)).collect(),
    ));
    let left = run.left_behind.iter().map(|it| brief(&it.to_string()));
    blocks.extend(list("Left behind", left.collect()));
    blocks.join("\n\n") + "\n"
}

fn totals(tally: &Tally) -> String {
    let rows = table::levels_by_transport(tally);
    let line = |row: &Vec<table::Cell>| {
        let cells = row.iter().map(|cell| match escape(&cell.text) {
            text if cell.has_failure => format!("**{text}**"),
            text => text,
        });
        format!("| {} |", cells.collect::<Vec<_>>().join(" | "))
    };
    let mut lines: Vec<String> = rows.iter().map(line).collect();
    lines.insert(1, format!("|:--|{}", "--:|".repeat(rows[0].len() - 1)));
    lines.join("\n")
}

fn failures(run: &RunResult, tally: &Tally) -> Vec<String> {
    let all = findings::broken(run, tally);
    let (mut blocks, mut used, mut previous) = (Vec::new(), 0, None);
    for (index, broken) in all.iter().enumerate() {
        let text = fenced(&terminal::requirement(run, broken));
        used += text.len() + broken.row.summary.len();
        if used > ROOM_FOR_FAILURES {
            let rest = count(all.len() - index, "more requirement");
            blocks.push(format!("The reports have the failures of {rest}."));
            break;
        }
        if previous.replace(broken.standing) != Some(broken.standing) {
            blocks.push(match broken.standing {
                Standing::Warned => "### Warnings".to_owned(),
                Standing::Known => "### Known failures".to_owned(),
                _ => "### Failures".to_owned(),
            });
        }
        let row = broken.row;
        let title = format!(
            "{}: {}",
            prose::plain(&brief(&format!(
                "{} on {}",
                row.id,
                broken.transports.join(", ")
            ))),
            prose::with_code(&brief(row.summary))
        );
        blocks.push(format!(
            "<details><summary>{title}</summary>\n\n{text}\n\n</details>"
        ));
    }
    blocks
}

/// A code block that no backticks in the text can end.
fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{text}{fence}")
}

/// A heading and its printable items, or nothing if there are none.
fn list(title: &str, items: Vec<String>) -> Option<String> {
    let shown = items.iter().take(ITEMS_SHOWN);
    let mut lines: Vec<String> = shown
        .map(|item| format!("- {}", escape_printable(item)))
        .collect();
    if items.len() > ITEMS_SHOWN {
        lines.push(format!(
            "- and {} more, in the reports",
            items.len() - ITEMS_SHOWN
        ));
    }
    (!lines.is_empty()).then(|| format!("### {title}\n\n{}", lines.join("\n")))
}

fn escape(text: &str) -> String {
    escape_printable(&brief(text))
}

/// Text that makes no markup, link, image or formula.
fn escape_printable(text: &str) -> String {
    let text = text.trim();
    let mut out = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '&' | '|' | '~' | '#' | '$' | '@' => true,
            '_' => {
                !(before.ends_with(char::is_alphanumeric)
                    && after.starts_with(char::is_alphanumeric))
            }
            ':' => after.starts_with("//"),
            // After a number at the start these would open a list.
            '.' | ')' => {
                before.ends_with("www")
                    || before.bytes().all(|byte| byte.is_ascii_digit())
                        && !after.starts_with(char::is_numeric)
            }
            '-' | '+' => at == 0 && !after.is_empty(),
            _ => false,
        };
        if is_markup {
            out.push('\\');
        }
        out.push(c);
    }
    out
}
