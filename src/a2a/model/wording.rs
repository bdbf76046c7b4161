//! Puts what checks say in the common form into a dialect's own words, so that its users read of
//! `tasks/get` and `canceled`. Sessions and the plan pass their failures, reasons and titles here.

use super::{Binding, COMMON, Dialect};
use crate::engine::{Exchange, Failure};

impl Dialect {
    /// Where a place in the common form is on the wire.
    pub fn path(&self, binding: Binding, at: &str) -> String {
        self.codec
            .map_or_else(|| at.to_owned(), |codec| codec.path(binding, None, at))
    }

    /// Also gives requirements their own IDs, and says whose a section is.
    pub fn reword(&self, binding: Binding, text: &str) -> String {
        if self.codec.is_none() {
            return text.to_owned();
        }
        let text = self.reworded(binding, text, None);
        let cites_any = text.contains("-0");
        let ids = self.ledger().requirements.iter().filter(|_| cites_any);
        let text = ids.fold(text, |text, it| {
            replace_word(&text, self.key(&it.id), &it.id)
        });
        let cited = format!("A2A {} §", COMMON.version);
        text.replace(&cited, "§").replace('§', &cited)
    }

    pub fn reword_failure(&self, binding: Binding, failure: &mut Failure) {
        let Some(codec) = self.codec else { return };
        let method = failure.exchange.as_ref().map_or("", |it| &it.label);
        failure.at = codec.path(binding, self.operation(binding, method), &failure.at);
        for text in [&mut failure.expected, &mut failure.got] {
            *text = self.reworded(binding, text, failure.exchange.as_deref());
        }
    }

    /// A word that the agent itself wrote stays, since the failure may be about that very word.
    fn reworded(&self, binding: Binding, text: &str, exchange: Option<&Exchange>) -> String {
        let agent_wrote = |word: &str| {
            exchange.is_some_and(|exchange| {
                let body = exchange.response.iter().map(|response| &response.body);
                let events = exchange.events.iter().map(|event| &event.data);
                body.chain(events).any(|said| said.contains(word))
            })
        };
        let words = self
            .codec
            .into_iter()
            .flat_map(|codec| codec.words(binding));
        words.fold(text.to_owned(), |text, (common, own)| {
            match text.contains(&common) && !agent_wrote(&common) {
                true => replace_word(&text, &common, &own),
                false => text,
            }
        })
    }
}

fn replace_word(text: &str, word: &str, new: &str) -> String {
    let is_inner = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-');
    let (mut replaced, mut done) = (String::new(), 0);
    for (start, _) in text.match_indices(word) {
        let end = start + word.len();
        if !text[..start].ends_with(is_inner) && !text[end..].starts_with(is_inner) {
            replaced = replaced + &text[done..start] + new;
            done = end;
        }
    }
    replaced + &text[done..]
}
