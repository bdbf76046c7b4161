//! Cuts a large answer around the place of a failure. Used by sessions and reports.
//!
//! JSON stays JSON, and the place keeps its path: what is left out reads `"…"`.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::{
    Exchange, Wire,
    place::{Place, Step},
    text::excerpt,
};
use crate::engine::sort_by_key;

/// An answer that shows a failure is kept whole up to this many bytes.
pub const WHOLE: usize = 256 * 1024;
/// About as many are kept of a larger one.
const KEPT: usize = 64 * 1024;
/// Of a string beside the place, so that one file's content does not push out all else.
const KEPT_OF_NEIGHBOUR: usize = 1024;
/// Short members of the objects that lead to the place say what these are, and are always kept.
const NAMING_MEMBERS: usize = 32;
const LEFT_OUT: &str = "…";

/// The bytes of the bodies and events.
pub fn size(exchange: &Exchange) -> usize {
    let events = exchange.events.iter().map(|event| event.data.len());
    let body = exchange.response.as_ref().map_or(0, |it| it.body.len());
    exchange.request.body.len() + body + events.sum::<usize>()
}

pub fn around<'a>(exchange: &'a Exchange, place: Option<&Place>) -> Cow<'a, Exchange> {
    if size(exchange) <= WHOLE {
        return Cow::Borrowed(exchange);
    }
    let (event, path) = match place {
        Some(Place::Body { event, path, .. }) => (*event, path.as_slice()),
        _ => (None, &[][..]),
    };
    let mut cut = exchange.clone();
    let body = match (&mut cut.response, cut.wire) {
        (Some(response), Wire::Http | Wire::Grpc) => &mut response.body,
        _ => &mut cut.request.body,
    };
    *body = shorten(body, if event.is_none() { path } else { &[] }, KEPT);

    let last = cut.events.len().saturating_sub(1);
    let centre = event.unwrap_or(if place == Some(&Place::End) { last } else { 0 });
    let mut room = KEPT;
    for index in nearest_first(cut.events.len(), centre) {
        let data = &mut cut.events[index].data;
        if index == centre {
            *data = shorten(data, path, KEPT);
        } else if room == 0 {
            *data = LEFT_OUT.into();
        } else {
            *data = shorten(data, &[], room.min(KEPT / 16));
            room = room.saturating_sub(data.len());
        }
    }
    const REMARK: &str = "the answer is cut around the failure; … stands for what is left out";
    cut.note = Some(match cut.note.take() {
        Some(note) if note.contains(REMARK) => note,
        Some(note) => format!("{note}; {REMARK}"),
        None => REMARK.into(),
    });
    Cow::Owned(cut)
}

fn nearest_first(count: usize, centre: usize) -> Vec<usize> {
    let mut order = Vec::from_iter(0..count);
    sort_by_key(&mut order, |index| index.abs_diff(centre));
    order
}

fn shorten(text: &str, path: &[Step], mut room: usize) -> String {
    if text.len() <= room {
        return text.to_owned();
    }
    match serde_json::from_str::<Value>(text) {
        Ok(json) => prune(&json, Some(path), &mut room).to_string(),
        // The place in text that is not JSON is where it stops being JSON.
        Err(error) => {
            let lines = text
                .split_inclusive('\n')
                .take(error.line().saturating_sub(1));
            let at = lines.map(str::len).sum::<usize>() + error.column();
            let start = text.floor_char_boundary(at.saturating_sub(room / 2));
            let opening = if start > 0 { LEFT_OUT } else { "" };
            format!("{opening}{}", excerpt(&text[start..], room))
        }
    }
}

/// `path` leads from this value to the place, and is None for a value beside the way.
fn prune(value: &Value, path: Option<&[Step]>, room: &mut usize) -> Value {
    let (step, below) = path.and_then(<[_]>::split_first).unzip();
    let kept = match value {
        Value::Array(items) => {
            let centre = match step {
                Some(Step::Index(index)) => Some(*index),
                _ => None,
            };
            let mut kept = vec![None; items.len()];
            for index in nearest_first(items.len(), centre.unwrap_or(0)) {
                let path = below.filter(|_| Some(index) == centre);
                if *room == 0 && path.is_none() {
                    break;
                }
                kept[index] = Some(prune(&items[index], path, room));
            }
            // Those before the place hold its index. One stands for all after it.
            kept.truncate(
                kept.iter()
                    .rposition(Option::is_some)
                    .map_or(1, |last| last + 2),
            );
            let kept = kept.into_iter();
            kept.map(|item| item.unwrap_or(LEFT_OUT.into())).collect()
        }
        Value::Object(members) => {
            let mut on_the_way = match step {
                Some(Step::Key(key)) => members.get(key).map(|it| (key, prune(it, below, room))),
                _ => None,
            };
            let mut kept = Map::new();
            for (index, (key, member)) in members.iter().enumerate() {
                let is_naming = path.is_some() && index < NAMING_MEMBERS;
                let member = match on_the_way.take_if(|(wanted, _)| *wanted == key) {
                    Some((_, member)) => member,
                    None if key.len() <= KEPT_OF_NEIGHBOUR && (*room > 0 || is_naming) => {
                        *room = room.saturating_sub(key.len());
                        prune(member, None, room)
                    }
                    None => {
                        kept.insert(LEFT_OUT.into(), LEFT_OUT.into());
                        continue;
                    }
                };
                kept.insert(key.clone(), member);
            }
            kept.into()
        }
        Value::String(text) => {
            let kept = excerpt(text, path.map_or(KEPT_OF_NEIGHBOUR, |_| KEPT / 2));
            *room = room.saturating_sub(kept.len());
            kept.into()
        }
        other => other.clone(),
    };
    // Punctuation, or a number.
    *room = room.saturating_sub(8);
    kept
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use serde_json::json;

    use super::*;
    use crate::engine::{Event, Failure, sample};

    /// The cut exchange, in which the place must be found again.
    fn cut(exchange: Exchange, at: &str) -> Exchange {
        let failure = Failure::new(at, "", "").shown_by(&Arc::new(exchange.clone()));
        let place = Place::of(&failure);
        let cut = around(&exchange, place.as_ref()).into_owned();
        assert!(size(&exchange) > WHOLE && size(&cut) < WHOLE);
        assert_eq!(Place::of(&failure.shown_by(&Arc::new(cut.clone()))), place);
        cut
    }

    fn answer(body: &str) -> Exchange {
        sample::exchange(Wire::Http, "http://a/", "", body)
    }

    #[test]
    fn a_value_keeps_its_path_and_its_neighbours() {
        let tasks = Value::from_iter((0..3000).map(|n| json!({"text": "é".repeat(100), "n": n})));
        let body = json!({"file": "x".repeat(WHOLE), "tasks": tasks, "total": 3000});
        let kept = cut(answer(&body.to_string()), "tasks[2500].n");
        let kept: Value = serde_json::from_str(&kept.response.unwrap().body).unwrap();
        for index in 2499..=2501 {
            assert_eq!(kept["tasks"][index], tasks[index]);
        }
        assert_eq!(
            (&kept["tasks"][0], &kept["total"]),
            (&json!("…"), &json!(3000))
        );
    }

    #[test]
    fn an_event_keeps_its_index() {
        let mut exchange = answer("");
        exchange.events = Vec::from_iter((0..2000).map(|n| Event {
            data: json!({"text": "x".repeat(200), "n": n}).to_string(),
            ..Event::default()
        }));
        let kept = cut(exchange.clone(), "events[1500].n");
        assert_eq!(kept.events[1499..=1501], exchange.events[1499..=1501]);
        assert_eq!(kept.events[0].data, "…");
    }

    #[test]
    fn broken_json_is_kept_where_it_breaks() {
        let items = "1,\n".repeat(WHOLE);
        let kept = cut(answer(&format!("[{items}NaN,{items}1]")), "body");
        assert!(kept.response.unwrap().body.contains("NaN"));
    }
}
