//! Judges clarifications and their answers (4.4.2, 6.5), for `judge::sessions`.

use serde_json::json;

use super::{
    asks::{Ask, History},
    defect::Defect,
};
use crate::aaep::{
    message::Kind,
    rule::Rule,
    verdicts::{Finding, Verdicts},
};

const NEED_BLOCKING: [Rule; 5] = [
    Rule::ClarificationAnswered,
    Rule::ClarificationTimeout,
    Rule::ClarificationType,
    Rule::ClarificationChoice,
    Rule::ClarificationToken,
];

pub fn judge(history: &History<'_>, verdicts: &mut Verdicts) {
    for ask in history.judgeable(Kind::Clarification) {
        match ask.unprompted_end() {
            Some(end) if end.is(Kind::Completed) => {
                let expected = "a reply or the timeout first";
                let finding =
                    Finding::about(end, expected, "session.completed with the question open");
                verdicts.broke(Rule::ClarificationBlocks, finding);
            }
            Some(_) => {}
            None => open(history, ask, verdicts),
        }
    }
    verdicts.blocked_by(Rule::ClarificationBlocks, &NEED_BLOCKING);
}

fn open(history: &History<'_>, ask: &Ask<'_>, verdicts: &mut Verdicts) {
    verdicts.held(Rule::ClarificationBlocks);
    for &(reply, defect) in ask.invalid_in_time() {
        let rule = match defect {
            Defect::UnknownToken => Rule::ClarificationToken,
            Defect::Choice => Rule::ClarificationChoice,
            Defect::ResponseKind => Rule::ClarificationType,
            _ => continue,
        };
        if history.keeps_working {
            let why =
                "the producer works on while it waits, so an ignored answer looks like any other";
            verdicts.untestable(&[rule], why);
            continue;
        }
        let finding = ask.ended_by(reply, defect, "the clarification to stay open");
        verdicts.judge(rule, finding);
    }
    // With no choices to pick from, the kit's answer is a guess.
    let only_choices = ask.event.value["accepted_response_kinds"] == json!(["multiple_choice"]);
    let guessed = only_choices && ask.event.value.get("choices").is_none();
    if let Some(answer) = ask.answer.filter(|_| ask.invalid.is_empty() && !guessed) {
        let expected = "an event after the answer, such as state.changed";
        let finding = ask
            .ignored_answer()
            .map(|got| Finding::about(answer, expected, got));
        if finding.is_some() || !ask.events_after(answer).is_empty() {
            verdicts.judge(Rule::ClarificationAnswered, finding);
        }
    }
    let resolved = ask.timeout_follow_up().is_some();
    if ask.timed_out() && !ask.moved_on_unprompted() && (resolved || ask.overdue()) {
        verdicts.check(Rule::ClarificationTimeout, resolved, || {
            let expected = "an event once timeout_seconds has passed";
            Finding::of(ask.event, "timeout_seconds", expected, "none")
        });
    }
}
