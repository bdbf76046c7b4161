//! Compares the events of a stream with the stored task, or with another stream (§3.1.2, §3.5.2).
//! The scenario makes the calls, and passes in what came back.

use std::fmt::{self, Display, Formatter};

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{
    compare::{artifacts, content, difference},
    untestable,
};
use crate::{
    a2a::{
        fixtures,
        model::{
            state,
            view::{
                clip, event_state, joined_text, last_state, list, payload, reaches_terminal,
                state_of, text,
            },
        },
        session::Session,
    },
    engine::{Failure, Halt},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StreamAndTask {
    events: Vec<Value>,
    task: Value,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TwoStreams {
    events: Vec<Value>,
    /// Those of a stream that was opened before.
    earlier: Vec<Value>,
}

/// The parts of each artifact after applying the events in order.
fn assemble(events: &[Value]) -> Map<String, Value> {
    let mut built = Map::new();
    for (kind, body) in events.iter().filter_map(payload) {
        let whole = if kind == "task" {
            list(body, "artifacts")
        } else {
            std::slice::from_ref(&body["artifact"])
        };
        for artifact in whole.iter().filter(|artifact| artifact.is_object()) {
            let (id, parts) = (
                text(artifact, "artifactId"),
                list(artifact, "parts").to_vec(),
            );
            match built.get_mut(id) {
                Some(Value::Array(before)) if body["append"] == true => before.extend(parts),
                _ => drop(built.insert(id.to_owned(), parts.into())),
            }
        }
    }
    built
}

pub async fn add_up(session: &Session, args: StreamAndTask) -> Result<(), Halt> {
    if assemble(&args.events).contains_key("") || artifacts(&args.task).get("").is_some() {
        return untestable("it needs artifacts with IDs; see DM-ART-001");
    }
    let is_scripted = fixtures::is_scripted(session).await;
    match not_adding_up(&args.events, &args.task, is_scripted) {
        Some(failure) => failure.map_or(Ok(()), |failure| Err(failure.into())),
        None => untestable(
            "it needs a stream with an artifact; --prompt stream-chunked=TEXT can name words that give one",
        ),
    }
}

/// Where a stream's artifacts are not the task's, if anywhere. None if there are none to compare.
pub(super) fn not_adding_up(
    events: &[Value],
    task: &Value,
    is_scripted: bool,
) -> Option<Option<Failure>> {
    let (built, kept) = (assemble(events), artifacts(task));
    let mut ids: Vec<_> = built.keys().collect();
    // Streaming an artifact is optional (§3.1.2), but a test agent's script does it.
    if is_scripted {
        ids.extend(kept.as_object().into_iter().flat_map(Map::keys));
    }
    // An artifact of an earlier turn need not be kept; see DM-ART-003.
    let waits = |event| event_state(event).is_some_and(state::is_interrupted);
    let last_turn = match events.iter().rposition(waits) {
        Some(index) if reaches_terminal(events) => index + 1,
        _ => usize::from(events.len() > 1),
    };
    let of_last_turn = assemble(&events[last_turn..]);
    ids.retain(|id| !id.is_empty() && (!kept[id].is_null() || of_last_turn.contains_key(*id)));
    let failure = ids.iter().find_map(|&id| {
        let streamed = built
            .get(id)
            .and_then(Value::as_array)
            .map_or(Value::Null, |parts| content(parts).into());
        if kept[id].is_null() && !streamed.is_null() {
            let expected = format!("GetTask to have artifact {id:?}, which the stream sent");
            return Some(Failure::new("events", expected, "a stored task without it"));
        }
        let (_, expected, got) = difference("", &kept[id], &streamed)?;
        let expected =
            format!("updates of artifact {id:?} that add up to {expected}, which GetTask has");
        Some(Failure::new("events", expected, got))
    });
    (!ids.is_empty()).then_some(failure)
}

pub async fn chunks_in_order(_: &Session, args: StreamAndTask) -> Result<(), Halt> {
    let mut judged = false;
    for artifact in list(&args.task, "artifacts") {
        let updates = args
            .events
            .iter()
            .map(|event| &event["artifactUpdate"]["artifact"]);
        let chunks: Vec<_> = updates
            .filter(|update| update["artifactId"] == artifact["artifactId"])
            .map(joined_text)
            .collect();
        let (streamed, kept) = (chunks.concat(), joined_text(artifact));
        // Lost or doubled chunks fail CORE-STREAM-007.
        if chunks.len() > 1
            && streamed.len() == kept.len()
            && chunks.iter().all(|chunk| kept.contains(chunk))
        {
            if streamed != kept {
                let expected = format!("chunks in the order of {kept:?}, which GetTask has");
                return Err(Failure::new("events", expected, format!("{chunks:?}")).into());
            }
            judged = true;
        }
    }
    if judged {
        Ok(())
    } else {
        untestable(
            "it needs an artifact in several chunks; --prompt stream-chunked=TEXT can name words that give one",
        )
    }
}

/// What two streams must have alike of an update. Times and metadata may be each stream's own.
#[derive(PartialEq)]
pub(super) struct Update<'a> {
    /// Of its status message or its artifact.
    id: &'a str,
    kind: &'a str,
    pub content: String,
    /// It can happen only once, so that two streams can be lined up on it.
    pub is_unique: bool,
}

impl Display for Update<'_> {
    fn fmt(&self, to: &mut Formatter) -> fmt::Result {
        write!(to, "{}{}", self.kind, clip(&self.content))
    }
}

pub(super) fn updates(events: &[Value]) -> Vec<Update<'_>> {
    let parts = |holder: &Value| {
        let mut parts = Value::from(content(list(holder, "parts")));
        // Bindings write the members of data in different orders.
        parts.sort_all_objects();
        parts
    };
    let updates = events
        .iter()
        .filter_map(payload)
        .filter_map(|(kind, body)| match kind {
            "statusUpdate" => {
                let message = &body["status"]["message"];
                let id = text(message, "messageId");
                Some(Update {
                    id,
                    kind: state_of(body),
                    content: match id {
                        "" => String::new(),
                        _ => format!(" saying {}", parts(message)),
                    },
                    is_unique: !id.is_empty() || state::is_terminal(state_of(body)),
                })
            }
            "artifactUpdate" => {
                let flags = ["append", "lastChunk"]
                    .into_iter()
                    .filter(|it| body[it] == true);
                let flags = String::from_iter(flags.flat_map(|it| [" ", it, ","]));
                Some(Update {
                    id: text(&body["artifact"], "artifactId"),
                    kind: "an artifact",
                    content: format!(" with{flags} {}", parts(&body["artifact"])),
                    is_unique: false,
                })
            }
            _ => None,
        });
    updates.collect()
}

/// For two streams that were both read to their end. A sequence, whose streams may be cut short,
/// compares the same [`Update`]s in the span that both have.
pub async fn are_alike(_: &Session, streams: TwoStreams) -> Result<(), Halt> {
    let (earlier, later) = (updates(&streams.earlier), updates(&streams.events));
    // A running task can move between the two snapshots, so only the later stream's span is common.
    let resting = streams
        .earlier
        .get(..1)
        .and_then(last_state)
        .is_some_and(state::is_at_rest);
    if earlier == later || (!resting && (earlier.ends_with(&later) || later.ends_with(&earlier))) {
        if earlier.is_empty() || later.is_empty() {
            return untestable("it needs two streams with updates to compare");
        }
        return Ok(());
    }
    let [earlier, later] =
        [earlier, later].map(|all| Vec::from_iter(all.iter().map(Update::to_string)).join("; "));
    Err(Failure::new(
        "events",
        format!("{earlier}, as the other stream got"),
        later,
    )
    .into())
}
