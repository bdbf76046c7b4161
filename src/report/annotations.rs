//! Workflow commands that GitHub Actions shows as annotations of a job. The CLI prints them.

use super::{findings, headline::Headline, terminal};
use crate::engine::{Exit, RunResult, tally::Tally, text::brief, verdict::Standing};

/// GitHub shows no more of each kind for one step.
const MOST: usize = 10;

/// The verdict, unless it is a pass, and then the most urgent of the broken requirements.
pub fn render(run: &RunResult) -> String {
    let tally = Tally::of(run);
    let headline = Headline::of(run, &tally);
    let broken = findings::broken(run, &tally);
    let each = |kind, standing| {
        let of_kind = broken.iter().filter(move |it| it.standing == standing);
        of_kind.map(move |one| {
            let title = brief(&format!("{}: {}", one.row.id, one.row.summary));
            command(kind, &title, terminal::requirement(run, one).trim_end())
        })
    };
    let verdict = (headline.exit != Exit::Passed).then(|| {
        let title = format!("{}: {}", run.ledger.title, headline.word);
        command("error", &title, &headline.detail)
    });
    let errors = verdict.into_iter().chain(each("error", Standing::Failed));
    let warnings = each("warning", Standing::Warned);
    errors.take(MOST).chain(warnings.take(MOST)).collect()
}

fn command(kind: &str, title: &str, message: &str) -> String {
    let escape = |text: &str| {
        let text = text.replace('%', "%25");
        text.replace('\r', "%0D").replace('\n', "%0A")
    };
    let title = escape(title).replace(':', "%3A").replace(',', "%2C");
    format!("::{kind} title={title}::{}\n", escape(message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_end_a_command_or_start_another() {
        assert_eq!(
            command("error", "a,file=b::", "100%0A\n::stop-commands::x"),
            "::error title=a%2Cfile=b%3A%3A::100%250A%0A::stop-commands::x\n"
        );
    }
}
