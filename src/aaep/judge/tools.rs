//! Pairs tool calls with their completions (4.3.2, 4.5.2), for `judge::sessions` and `asks`.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use super::Session;
use crate::aaep::{
    message::{Kind, Message},
    rule::Rule,
    verdicts::{Finding, Verdicts},
};

/// The calls that have not completed.
#[derive(Default)]
pub struct OpenCalls<'a> {
    by_index: BTreeMap<usize, &'a Arc<Message>>,
    by_key: HashMap<Key<'a>, BTreeSet<usize>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Id(&'a str),
    Name(Option<&'a str>),
}

fn key(event: &Message) -> Key<'_> {
    event
        .str("tool_call_id")
        .map_or(Key::Name(event.str("tool")), Key::Id)
}

impl<'a> OpenCalls<'a> {
    pub fn open(&mut self, call: &'a Arc<Message>) {
        self.by_index.insert(call.index, call);
        for key in [key(call), Key::Name(call.str("tool"))] {
            self.by_key.entry(key).or_default().insert(call.index);
        }
    }

    /// The call that a completion answers: by ID where both have one, else by name.
    pub fn close(&mut self, completion: &'a Message) -> Option<&'a Arc<Message>> {
        let oldest = |key: &Key<'a>| Some(self.by_index[self.by_key.get(key)?.first()?]);
        let unnumbered = oldest(&Key::Name(completion.str("tool")))
            .filter(|call| call.str("tool_call_id").is_none());
        let call = oldest(&key(completion)).or(unnumbered)?;
        self.by_index.remove(&call.index);
        for key in [key(call), Key::Name(call.str("tool"))] {
            self.by_key.entry(key).or_default().remove(&call.index);
        }
        Some(call)
    }
}

pub fn judge(session: &Session, verdicts: &mut Verdicts) {
    if !session.shows(Kind::Invoked) || !session.shows(Kind::ToolCompleted) {
        return;
    }
    let mut open = OpenCalls::default();
    let mut ids = HashSet::new();
    // The session's only open call, while nothing has happened that could explain a new state.
    let mut lone: Option<&Arc<Message>> = None;
    let mut moved_on = None;
    let mut strays = 0;
    for event in session.body() {
        match event.kind {
            Some(Kind::Invoked) => {
                if let Some(id) = event.str("tool_call_id") {
                    verdicts.check(Rule::CallIdUnique, ids.insert(id), || {
                        let got = format!("{id:?}, which an earlier call has");
                        Finding::of(event, "tool_call_id", "an ID of its own", got)
                    });
                }
                lone = open.by_index.is_empty().then_some(event);
                moved_on = None;
                open.open(event);
            }
            Some(Kind::ToolCompleted) => {
                match open.close(event) {
                    Some(call) => pair(call, event, moved_on.take(), verdicts),
                    None if session.view.joined_late => {}
                    None => {
                        strays += 1;
                        verdicts.broke(Rule::CompletionFollowsCall, stray(event));
                    }
                }
                lone = None;
            }
            Some(Kind::State) => {
                let after_tool = matches!(
                    event.str("to_state"),
                    Some("thinking" | "deciding" | "writing_output")
                );
                let same_agent =
                    lone.is_some_and(|call| call.value["producer"] == event.value["producer"]);
                if same_agent && after_tool && event.value["from_state"] == "calling_tool" {
                    moved_on = Some(event);
                }
            }
            Some(Kind::Confirmation | Kind::Clarification) => lone = None,
            _ => {}
        }
    }
    // A stray completion is most likely the one that a call is missing.
    if let Some(terminal) = session.terminal() {
        for call in open.by_index.values().skip(strays) {
            let expected = format!("a tool.completed for {}", call.quote("tool"));
            let got = format!("none before {}", terminal.label());
            verdicts.broke(Rule::CallCompletes, Finding::about(call, expected, got));
        }
    }
}

fn stray(completion: &Arc<Message>) -> Finding {
    let field = match key(completion) {
        Key::Id(_) => "tool_call_id",
        Key::Name(_) => "tool",
    };
    let expected = format!("the {field} of an earlier tool.invoked that has not completed");
    Finding::field(completion, field, expected)
}

fn pair(
    call: &Arc<Message>,
    completion: &Arc<Message>,
    moved_on: Option<&Arc<Message>>,
    verdicts: &mut Verdicts,
) {
    verdicts.held(Rule::CallCompletes);
    verdicts.held(Rule::CompletionFollowsCall);
    let differs = |field| {
        let (expected, got) = (call.quote(field), completion.quote(field));
        Finding::of(
            completion,
            field,
            format!("{expected}, as in tool.invoked"),
            got,
        )
    };
    if call.str("tool_call_id").is_some() && completion.value.get("tool_call_id").is_none() {
        verdicts.broke(Rule::CompletionFollowsCall, differs("tool_call_id"));
    }
    if let (Some(called), Some(completed)) = (call.str("tool"), completion.str("tool")) {
        verdicts.check(Rule::ToolNameMatches, called == completed, || {
            differs("tool")
        });
    }
    let finding = moved_on.map(|state| {
        let got = "a change out of calling_tool while the call was still open";
        Finding::about(state, "tool.completed first", got)
    });
    verdicts.judge(Rule::CompletedBeforeState, finding);
}
