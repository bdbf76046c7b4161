//! Judges the chunks of streamed output (4.3.3, 4.5.4), for `judge::sessions` and level 3.

use std::{collections::BTreeMap, sync::Arc};

use super::Session;
use crate::aaep::{
    message::{Kind, Message, whole},
    rule::Rule,
    verdicts::{Finding, Verdicts},
};

/// The length of some text in each unit that "character" may mean.
#[derive(Clone, Copy, Default)]
struct Length {
    scalars: u64,
    utf16: u64,
    bytes: u64,
    /// Scalars that may share a grapheme cluster with the one before.
    joiners: u64,
}

impl Length {
    fn of(text: &str) -> Self {
        // No script before the combining marks joins characters, but for CR LF.
        let may_join = |letter: &char| *letter >= '\u{300}' || *letter == '\r';
        Self {
            scalars: text.chars().count() as u64,
            utf16: text.encode_utf16().count() as u64,
            bytes: text.len() as u64,
            joiners: text.chars().filter(may_join).count() as u64,
        }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            scalars: self.scalars + other.scalars,
            utf16: self.utf16 + other.utf16,
            bytes: self.bytes + other.bytes,
            joiners: self.joiners + other.joiners,
        }
    }

    fn could_be(self, position: u64) -> bool {
        let fewest = (self.scalars - self.joiners).max(self.scalars.min(1));
        (fewest..=self.scalars).contains(&position) || [self.utf16, self.bytes].contains(&position)
    }
}

struct Output<'a> {
    /// The session's output before this one began.
    base: Length,
    length: Length,
    last: &'a Arc<Message>,
    complete: bool,
    /// Positions can no longer be judged.
    lost_position: bool,
}

pub fn judge(session: &Session, verdicts: &mut Verdicts) {
    let mut outputs: BTreeMap<Option<&str>, Output<'_>> = BTreeMap::new();
    let mut total = Length::default();
    for event in session.body().iter().filter(|event| event.is(Kind::Output)) {
        let output = outputs.entry(event.str("output_id")).or_insert(Output {
            base: total,
            length: Length::default(),
            last: event,
            complete: false,
            lost_position: session.view.joined_late,
        });
        verdicts.check(Rule::NothingAfterFinal, !output.complete, || {
            let expected =
                "no more chunks of an output that is complete; a new one needs a new output_id";
            Finding::about(event, expected, "another chunk")
        });
        output.lost_position |= output.complete;
        if let Some(position) = whole(&event.value["position"]).filter(|_| !output.lost_position) {
            // 4.3.3 counts from the start of the session in one place, and of the output in another.
            let starts = [output.length, output.base.plus(output.length), total];
            output.lost_position = !starts.iter().any(|length| length.could_be(position));
            verdicts.check(Rule::Position, !output.lost_position, || {
                let expected = format!(
                    "{}, the length of the chunks before it",
                    output.length.scalars
                );
                Finding::of(event, "position", expected, position.to_string())
            });
        }
        output.lost_position |= event.str("chunk").is_none();
        let length = Length::of(event.str("chunk").unwrap_or_default());
        output.length = output.length.plus(length);
        total = total.plus(length);
        output.complete |= event.value["complete"] == true;
        output.last = event;
    }
    let Some(terminal) = session.terminal() else {
        return;
    };
    for output in outputs
        .values()
        .filter(|output| output.last.value["complete"].is_boolean())
    {
        verdicts.check(Rule::OutputCompletes, output.complete, || {
            let got = format!("false on the last chunk before {}", terminal.label());
            Finding::of(
                output.last,
                "complete",
                "true on an output's last chunk",
                got,
            )
        });
    }
}
