//! Writes the body of a replay script: each step with new IDs, the waits between them, and at the
//! end the wrong answer beside what was expected. Used by `add_all`.
//!
//! What an agent said reaches the script only quoted, and what it says then only as the value of a
//! variable, which is always used in double quotes.

use std::{
    collections::HashMap,
    ops::Range,
    time::{Duration, Instant},
};

use serde_json::Value;

use super::{
    steps::{self, Step},
    values::{self, Found},
};
use crate::{
    engine::{
        Failure, RunResult, Wire,
        place::{self, Place},
        sort_by_key,
        text::{brief, printable},
    },
    report::{
        replay::{self, Words},
        shell::quote,
    },
};

/// A shorter gap between two calls is the kit's own work, not a pause.
const SHORTEST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE_SECONDS: u64 = 10;
/// How long a stream that the agent closed in the run gets to close again.
const CLOSING_SECONDS: u64 = 30;
const NOTICING: Duration = Duration::from_millis(200);

pub struct Body {
    /// The addresses, as assignments.
    pub settings: Vec<String>,
    pub lines: Vec<String>,
}

struct Writer<'a> {
    run: &'a RunResult,
    failure: &'a Failure,
    steps: &'a [Step],
    body: Body,
    /// Each value of the run, and the variable that stands for it.
    variables: Vec<(String, String)>,
    /// How many variables of each name there are.
    names: HashMap<String, usize>,
    /// The steps in the background, and how many of their events have been waited for.
    open: Vec<(usize, usize)>,
    /// How far the run had come at the script's latest line.
    clock: Instant,
}

/// None if a step has no command.
pub fn write(run: &RunResult, failure: &Failure, steps: &[Step]) -> Option<Body> {
    let mut writer = Writer {
        run,
        failure,
        steps,
        body: Body {
            settings: Vec::new(),
            lines: Vec::new(),
        },
        variables: Vec::new(),
        names: HashMap::new(),
        open: Vec::new(),
        clock: steps.first()?.sent,
    };
    for (index, step) in steps.iter().enumerate() {
        writer.follow_streams(Some(step.sent));
        writer.step(index)?;
    }
    writer.follow_streams(None);
    writer.verdict(steps.iter().position(|step| step.fails)?);
    Some(writer.body)
}

/// A part of a text, and the shell word that takes its place.
type Swap = (Range<usize>, String);

/// One shell word for the text. Of swaps that overlap, the one that starts first is made.
fn word(text: &str, mut swaps: Vec<Swap>, literal: impl Fn(&str) -> String) -> String {
    sort_by_key(&mut swaps, |(range, _)| range.start);
    let (mut word, mut done) = (String::new(), 0);
    for (range, swapped) in swaps {
        if range.start > done {
            word += &literal(&text[done..range.start]);
        }
        if range.start >= done {
            word += &swapped;
            done = range.end;
        }
    }
    if done < text.len() || word.is_empty() {
        word += &literal(&text[done..]);
    }
    word
}

fn seconds(duration: Duration) -> u64 {
    (duration + SHORTEST_PAUSE)
        .as_secs()
        .min(LONGEST_PAUSE_SECONDS)
}

impl Writer<'_> {
    fn line(&mut self, line: String) {
        self.body.lines.push(line);
    }

    fn step(&mut self, index: usize) -> Option<()> {
        let (step, number) = (&self.steps[index], index + 1);
        let exchange = &step.call.exchange;
        let words = self.words(index);
        let command = replay::script_command(self.run, exchange, words)?;
        let label = quote(&brief(&exchange.label));
        let is_overtaken = (self.steps.get(index + 1)).is_some_and(|next| next.sent < step.ended());
        let in_background =
            step.call.hung_up || (step.call.streams && (is_overtaken || !self.open.is_empty()));
        let state = self
            .state_in(step, None)
            .filter(|_| !step.fails && !step.call.streams);
        // A shared fixture may have been made long before the trial began.
        let follows_fixture =
            index > 0 && self.steps[index - 1].call.borrowed && !step.call.borrowed;
        let pause = seconds(step.sent.saturating_duration_since(self.clock));
        if pause > 0
            && state.is_none()
            && !follows_fixture
            && self.steps[index.max(1) - 1].times == 1
        {
            self.line(format!("sleep {pause}"));
        }
        if in_background {
            self.line(format!("begin {number} {label} {command}"));
            self.open.push((index, 0));
            self.clock = self.clock.max(step.sent);
            return Some(());
        }
        self.line(match state {
            Some(state) => format!("await {number} {state} {label} {command}"),
            None if step.times > 1 => format!(
                "made=0; while [ $((made += 1)) -le {} ]; do call {number} {label} {command}; done",
                step.times
            ),
            None => format!("call {number} {label} {command}"),
        });
        self.ended(index);
        Some(())
    }

    fn ended(&mut self, index: usize) {
        let step = &self.steps[index];
        self.clock = self.clock.max(step.ended());
        if !step.fails {
            self.line(format!("show {}", index + 1));
        }
    }

    /// The text that `await` looks for, if the body or this event has a state to wait for.
    fn state_in(&self, step: &Step, event: Option<usize>) -> Option<String> {
        let (exchange, place) = (&step.call.exchange, step.call.awaited?);
        let message = match event {
            Some(index) => &exchange.events[index].data,
            None => &exchange.response.as_ref()?.body,
        };
        let mut all = values::strings(0, message).into_iter();
        let state = all.find(|found| found.path.ends_with(place))?;
        Some(quote(&format!("{place} {}", Value::from(state.text))))
    }

    /// Follows the open streams to this moment of the run, or to their ends.
    fn follow_streams(&mut self, moment: Option<Instant>) {
        let steps = self.steps;
        // What a hang-up causes may be recorded just before the hang-up itself.
        let turn = |step: &Step| {
            step.ended()
                + if step.call.hung_up {
                    Duration::ZERO
                } else {
                    NOTICING
                }
        };
        sort_by_key(&mut self.open, |(index, _)| turn(&steps[*index]));
        let is_over = |index: usize| moment.is_none_or(|moment| steps[index].ended() <= moment);
        while let Some(next) = self.open.iter().position(|(index, _)| is_over(*index)) {
            let (index, step) = (self.open[next].0, &steps[self.open[next].0]);
            let patience = if step.call.hung_up {
                self.await_events(step.ended());
                let silence = step.ended().saturating_duration_since(self.clock);
                seconds(silence).max(u64::from(step.fails))
            } else {
                CLOSING_SECONDS
            };
            self.open.remove(next);
            self.line(format!("hang_up {} {patience}", index + 1));
            self.ended(index);
        }
        if let Some(moment) = moment {
            self.await_events(moment);
        }
    }

    /// Waits for what the open streams had given at this moment of the run.
    fn await_events(&mut self, moment: Instant) {
        for slot in 0..self.open.len() {
            let (index, awaited) = self.open[slot];
            let step = &self.steps[index];
            let events = &step.call.exchange.events;
            let arrived = events
                .iter()
                .filter(|it| step.sent + it.at <= moment)
                .count();
            if arrived > awaited {
                let last = arrived - 1;
                // The first event is a snapshot, whose state depends on timing.
                let state = self.state_in(step, Some(last)).filter(|_| last > 0);
                let text = state.unwrap_or_else(|| quote(&format!("{} ", values::path(last, &[]))));
                self.line(format!("await {} {text}", index + 1));
                self.clock = self.clock.max(step.sent + events[last].at);
                self.open[slot].1 = arrived;
            }
        }
    }

    fn words(&mut self, index: usize) -> Words {
        let step = &self.steps[index];
        let request = &step.call.exchange.request;
        let (url, body) = (request.url.as_str(), request.body.as_str());
        let (mut in_url, mut in_body) = (Vec::new(), Vec::new());
        for Found { text, .. } in &step.sends {
            let Some(name) = self.taken(index, text).or_else(|| self.moment(index, text)) else {
                continue;
            };
            let is_plain = values::uuid_in(text) == Some(0..text.len());
            let encoded = match is_plain {
                true => format!("\"${name}\""),
                false => format!("\"$(in_url \"${name}\")\""),
            };
            let places = values::in_url(url).into_iter().filter(|(_, it)| it == text);
            in_url.extend(places.map(|(range, _)| (range, encoded.clone())));
            let quoted = Value::from(text.as_str()).to_string();
            let places = body
                .match_indices(&quoted)
                .map(|(at, _)| at + 1..at + quoted.len() - 1);
            in_body.extend(places.map(|range| (range, format!("\"${name}\""))));
        }
        self.renew_uuids(url, &mut in_url);
        self.renew_uuids(body, &mut in_body);
        let origin = values::origin(url);
        let address = match step.call.exchange.wire {
            Wire::Grpc => replay::grpc_address(url).unwrap_or_default(),
            _ => origin.to_owned(),
        };
        let name = self.variable(&address).unwrap_or_else(|| {
            let name = self.declare("agent", &address);
            let assignment = format!("{name}={}", replay::url_word(&address));
            self.body.settings.push(assignment);
            name
        });
        let address = format!("\"${name}\"");
        in_url.push((0..origin.len(), address.clone()));
        Words {
            address: match step.call.exchange.wire {
                Wire::Grpc => address,
                _ => word(url, in_url, replay::url_word),
            },
            body: word(body, in_body, quote),
        }
    }

    fn variable(&self, text: &str) -> Option<String> {
        let (_, name) = self.variables.iter().find(|(known, _)| known == text)?;
        Some(name.clone())
    }

    /// A name of small letters and a number, which is no variable of the shell's or the helpers'.
    fn declare(&mut self, hint: &str, text: &str) -> String {
        let letters = hint.chars().filter(char::is_ascii_alphabetic).take(24);
        let stem = letters.collect::<String>().to_ascii_lowercase();
        let stem = if stem.is_empty() { "id".into() } else { stem };
        let count = self.names.entry(stem.clone()).or_default();
        *count += 1;
        let name = format!("{stem}{count}");
        self.variables.push((text.to_owned(), name.clone()));
        name
    }

    fn assign(&mut self, hint: &str, text: &str, command: &str) -> String {
        let name = self.declare(hint, text);
        // A comment helps to match the script with the report, where the value is harmless in one.
        let is_harmless = |c: char| c.is_ascii_alphanumeric() || "-_.:+=".contains(c);
        self.line(match text.len() <= 80 && text.chars().all(is_harmless) {
            true => format!("{name}={command} # was {text}"),
            false => format!("{name}={command}"),
        });
        name
    }

    /// `otherwise` is what the script does if the new answer has no such value.
    fn take(&mut self, index: usize, text: &str, otherwise: &str) -> Option<String> {
        let path = &self.steps[index].gives(text)?.path;
        let mut keys = path.rsplit('.');
        let hint = match (keys.next(), keys.next()) {
            (Some("id"), Some(owner)) if !owner.starts_with("answer[") && owner != "result" => {
                owner
            }
            (key, _) => key.unwrap_or_default(),
        };
        let command = format!("$(take {} {}){otherwise}", index + 1, quote(path));
        Some(self.assign(hint, text, &command))
    }

    /// The variable for a value that the answer to a step before this one gave.
    fn taken(&mut self, before: usize, text: &str) -> Option<String> {
        let source = steps::source(&self.steps[..before], text)?;
        self.variable(text)
            .or_else(|| self.take(source, text, " || exit 2"))
    }

    /// The variable for a time that the kit chose among, or after, the times of earlier answers.
    fn moment(&mut self, before: usize, text: &str) -> Option<String> {
        let chosen = values::time(text)?;
        if let Some(name) = self.variable(text) {
            return Some(name);
        }
        let given = self.steps[..before].iter().flat_map(|step| &step.gives);
        let times = given.filter_map(|it| Some((values::time(&it.text)?, it.text.as_str())));
        let (earlier, later): (Vec<_>, Vec<_>) = times.partition(|(time, _)| *time < chosen);
        // A time before them all stays before all new ones.
        earlier.first()?;
        let Some((_, next)) = later.into_iter().min() else {
            let name = self.assign("time", text, "$(date -u +%Y-%m-%dT%H:%M:%S.999Z)");
            self.line("sleep 1".into());
            return Some(name);
        };
        let name = self.taken(before, next)?;
        Some(self.assign("time", text, &format!("$(just_before \"${name}\")")))
    }

    /// Swaps each UUID that the kit made up for a new one.
    fn renew_uuids(&mut self, text: &str, swaps: &mut Vec<Swap>) {
        let mut done = 0;
        while let Some(found) = values::uuid_in(&text[done..]) {
            let range = done + found.start..done + found.end;
            done = range.end;
            if swaps
                .iter()
                .any(|(swapped, _)| swapped.contains(&range.start))
            {
                continue;
            }
            let uuid = &text[range.clone()];
            let requests = self.steps.iter().map(|step| &step.call.exchange.request);
            let texts = requests.flat_map(|request| [&request.url, &request.body]);
            let texts = texts.chain([&self.failure.expected, &self.failure.got]);
            let recurs = texts.map(|it| it.matches(uuid).count()).sum::<usize>() > 1;
            let repeats = (self.steps.iter())
                .any(|step| step.times > 1 && step.call.exchange.request.body.contains(uuid));
            let name = self.variable(uuid);
            let name = name
                .or_else(|| (recurs && !repeats).then(|| self.assign("uuid", uuid, "$(fresh)")));
            swaps.push((range, format!("\"${}\"", name.unwrap_or("(fresh)".into()))));
        }
    }

    /// A sentence of the failure, about the script's IDs in place of the run's.
    fn sentence(&self, text: &str) -> String {
        let text = brief(text);
        let mut swaps = Vec::new();
        for (old, name) in &self.variables {
            let mut done = 0;
            while let Some(found) = values::mention(&text[done..], &printable(old)) {
                swaps.push((done + found.start..done + found.end, format!("\"${name}\"")));
                done += found.end;
            }
        }
        word(&text, swaps, quote)
    }

    fn verdict(&mut self, failing: usize) {
        let (steps, failure, number) = (self.steps, self.failure, failing + 1);
        let got = brief(&failure.got);
        for (index, step) in steps.iter().enumerate() {
            for Found { text, .. } in &step.gives {
                // A time is compared with its neighbours, wherever they come from.
                let source = match values::time(text).and(steps[failing].gives(text)) {
                    Some(_) => Some(failing),
                    None => steps::source(steps, text),
                };
                let is_named = values::mention(&failure.expected, text).is_some()
                    || (index != failing && values::mention(&got, text).is_some());
                if is_named && source == Some(index) && self.variable(text).is_none() {
                    self.take(index, text, "");
                }
            }
        }
        let now = match self.path_of_value(&steps[failing]) {
            Some(path) => format!("\"$(value {number} {})\"", quote(&path)),
            None => quote(&format!("answer {number}, above")),
        };
        self.line(format!("show {number}"));
        self.line("echo".into());
        if !failure.at.is_empty() {
            self.line(format!("say at {}", quote(&brief(&failure.at))));
        }
        self.line(format!("say expected {}", self.sentence(&failure.expected)));
        self.line(format!("say got {now}"));
        self.line(format!("say before {}", self.sentence(&failure.got)));
    }

    /// Where `value` finds what is wrong, if that is one value, or the lack of one.
    fn path_of_value(&self, step: &Step) -> Option<String> {
        let exchange = self.failure.exchange.as_ref()?;
        let is_http = exchange.wire == Wire::Http;
        let response = exchange.response.as_ref()?;
        match Place::of(self.failure)? {
            Place::Status if is_http => Some("status".into()),
            Place::Header { name, .. } if is_http => Some(format!("header {name}:")),
            Place::Body {
                event,
                path,
                missing,
            } => {
                let message = event.map_or(&response.body, |index| &exchange.events[index].data);
                let json: Value = serde_json::from_str(message).ok()?;
                let mut value = &json;
                for next in &path {
                    // Among what others left in a list, an item will be elsewhere by then.
                    if let (place::Step::Index(last), Some(items)) = (next, value.as_array()) {
                        let mut ids = items
                            .iter()
                            .take(last + 1)
                            .filter_map(|it| it["id"].as_str());
                        let makers = self.steps.iter().filter(|step| step.call.writes);
                        if ids.any(|id| makers.clone().all(|step| step.gives(id).is_none())) {
                            return None;
                        }
                    }
                    value = next.enter(value)?;
                }
                let is_one = missing.is_some() || !(value.is_object() || value.is_array());
                // grpcurl prints an error in a form of its own.
                let is_json = is_http
                    || step.call.streams == event.is_some() && json.get("details").is_none();
                let path = Vec::from_iter(path.into_iter().chain(missing));
                (is_one && is_json).then(|| values::path(event.unwrap_or(0), &path))
            }
            _ => None,
        }
    }
}
