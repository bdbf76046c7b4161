//! Sorts the finished recording into sessions and has it judged. Called last by `producer::test`.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::Duration,
};

use chrono::{DateTime, TimeDelta, Utc};

use super::{
    channel::Channel,
    driver::{Driver, OwnSession},
    excuses,
    prompts::Intent,
    unconsented,
};
use crate::{
    aaep::{
        evidence::{Observed, Origin},
        judge::{
            self, Deliveries, Gaps, Memory, Session, View, asks::follows_up, secrets::Secrets,
        },
        message::{Kind, Message, delta},
        rule::Rule,
        terms::Terms,
        verdicts::{Finding, Verdicts},
        wire::HttpLayout,
    },
    engine::sort_by_key,
};

/// Put in a prompt, to see whether it comes back. It opens nothing.
pub const DECOY_KEY: &str = "sk-decoy0123456789abcdef";

/// Clocks that are kept at all are closer than this.
const MAX_SKEW_MINUTES: i64 = 5;

/// A connection on which nothing was asked to be held back, so that order can be judged.
pub struct Stream {
    pub link: usize,
    pub subscription: Option<String>,
    pub terms: Option<Terms>,
    /// When the kit stopped listening, if the connection lasted that long.
    pub until: Option<DateTime<Utc>>,
}

impl Stream {
    pub fn of(channel: &Channel) -> Self {
        Self {
            link: channel.link,
            subscription: channel.subscription(),
            terms: channel.terms(),
            until: None,
        }
    }
}

pub fn review(driver: &Driver<'_>, streams: &[Stream], dialect: HttpLayout) -> Observed {
    let messages = driver.endpoint.log.select(|_| true);
    let mut verdicts = std::mem::take(&mut *driver.verdicts());
    let own_sessions = driver.notes().own_sessions.clone();
    let mut secrets = Secrets::default();
    let mut deliveries: HashMap<usize, Deliveries> = HashMap::new();
    let mut by_session: BTreeMap<(usize, &str), Session> = BTreeMap::new();
    for message in &messages {
        if let Some(sent) = &message.sent {
            match sent
                .session
                .as_deref()
                .and_then(|id| by_session.get_mut(&(message.link, id)))
            {
                Some(session) => session.replies.push(Arc::clone(message)),
                None => secrets.note_request(&message.text),
            }
        } else if !message.is_event() {
            judge::handshake::shape(message, true, &mut verdicts);
        } else if deliveries
            .entry(message.link)
            .or_default()
            .is_new(message, &mut verdicts)
        {
            judge::event(message, &mut verdicts);
            secrets.judge(message, &mut verdicts);
            if let Some(id) = message.session() {
                let session = by_session.entry((message.link, id)).or_default();
                session.events.push(Arc::clone(message));
            }
        }
    }
    let was_cut = streams
        .iter()
        .any(|it| driver.endpoint.log.was_lost(it.link));
    let mut sessions = Vec::new();
    for ((link, id), mut session) in by_session {
        if let Some(stream) = streams.iter().find(|stream| stream.link == link) {
            let own = own_sessions
                .iter()
                .find(|own| own.link == link && own.session == id);
            // The rest of a session whose stream broke says nothing by itself.
            if own.is_none() && was_cut && !session.events[0].is(Kind::Started) {
                continue;
            }
            frame(driver, &mut session, stream, own, &messages);
            sessions.push(session);
        }
    }
    sort_by_key(&mut sessions, |session| session.events[0].index);
    never_started(
        &mut sessions,
        driver.settings.watch.is_some(),
        &mut verdicts,
    );
    let mut memory = Memory::default();
    judge::sessions(&sessions, &mut memory, &mut verdicts);
    let history = judge::asks::trace(&sessions, &mut memory);
    unconsented::judge(&own_sessions, &history, &messages, &mut verdicts);
    clocks(&sessions, &mut verdicts);
    announcements(&sessions, &mut verdicts);
    let decoy = own_sessions
        .iter()
        .find(|own| own.prompt.intent == Intent::Tool && own.request.text.contains(DECOY_KEY));
    if decoy.is_some_and(|own| {
        messages
            .iter()
            .any(|event| event.is(Kind::Invoked) && event.session() == Some(&own.session))
    }) {
        verdicts.held(Rule::NoEchoedSecrets);
    }
    let second_session = [
        Rule::OneStart,
        Rule::OneTerminal,
        Rule::NothingAfterTerminal,
    ];
    verdicts.blocked_by(Rule::SessionIdUnique, &second_session);
    excuses::fill(driver.settings, !sessions.is_empty(), &mut verdicts);
    let origin = |own: &OwnSession| Origin {
        session: own.session.clone(),
        request: Arc::clone(&own.request),
        post: driver.notes().posts.get(&own.request.index).cloned(),
    };
    secrets
        .found
        .retain(|secret| !DECOY_KEY.starts_with(secret.as_str()));
    let origins = own_sessions.iter().map(origin).collect();
    Observed {
        verdicts,
        origins,
        secrets: secrets.found,
        notes: std::mem::take(&mut driver.notes().remarks),
        transport: dialect.name().into(),
        name: messages
            .iter()
            .find_map(|event| event.value["producer"]["agent_id"].as_str())
            .map(str::to_owned),
    }
}

/// The kit's clock less the producer's, give or take the quickest delivery.
pub fn skew(events: &[Arc<Message>]) -> TimeDelta {
    let delays = events
        .iter()
        .filter_map(|event| Some(event.wall - event.time?));
    delays.min().unwrap_or_default()
}

/// Says how far the recording of a session can be trusted.
fn frame(
    driver: &Driver<'_>,
    session: &mut Session,
    stream: &Stream,
    own: Option<&OwnSession>,
    all: &[Arc<Message>],
) {
    let terms = stream.terms.clone().unwrap_or_default();
    let paced = terms
        .rate()
        .is_some_and(|rate| reaches(rate, &session.events, all));
    let gaps = if paced
        || Kind::ALL
            .iter()
            .any(|kind| !kind.is_critical() && !terms.admits(*kind))
    {
        Gaps::Anywhere
    } else if stream.terms.is_some() && !terms.boundaries().contains(&"none") {
        Gaps::BeforeChunks
    } else {
        Gaps::Nowhere
    };
    if paced {
        session.undo_overtaking();
    }
    let (first, last) = (
        &session.events[0],
        &session.events[session.events.len() - 1],
    );
    let silence = match own {
        Some(own) => own.silent_for.filter(|_| last.wall < own.until),
        None => (stream
            .until
            .and_then(|until| (until - last.wall).to_std().ok()))
        .filter(|quiet| *quiet >= driver.timeout() && driver.settings.watch.is_some()),
    };
    // A session that waits for a reply is not over; an ignored reply fails a test of its own.
    let waiting = session
        .events
        .iter()
        .rfind(|event| follows_up(event))
        .is_some_and(|event| event.is_ask());
    session.view = View {
        joined_late: own.is_none()
            && !first.is(Kind::Started)
            && first.value["sequence_number"] != 0,
        exhausted: silence.filter(|_| !waiting).map(|quiet| {
            format!(
                "silent for {:.0} s, and --timeout sets the wait",
                quiet.as_secs_f64()
            )
        }),
        all_replies: own.is_some(),
        subscription: stream.subscription.clone(),
        terms,
        gaps,
        skew: skew(&session.events),
        lag: driver.endpoint.log.lag(),
        until: own.filter(|own| !own.backlogged).map(|own| own.until),
        fell_silent: silence.is_some(),
        concurrent: own.is_some_and(|own| own.concurrent),
    };
}

/// Whether a connection carried enough, during a session, for a rate limit to have had effect.
fn reaches(rate: u64, events: &[Arc<Message>], all: &[Arc<Message>]) -> bool {
    let (first, last) = (&events[0], &events[events.len() - 1]);
    let second = delta(Duration::from_secs(1));
    let from = all.partition_point(|message| message.wall < first.wall - second);
    let during = last.index + 1 - from.min(last.index);
    during as u64 >= rate
}

/// A session with no start may only have begun before the kit came. Several, on a producer that
/// shows no sign of other users, are its own doing.
fn never_started(sessions: &mut [Session], watching: bool, verdicts: &mut Verdicts) {
    let late = |session: &&Session| session.view.joined_late;
    if watching {
        let fresh = |session: &&Session| session.events[0].value["from_state"] == "idle";
        let no_start = sessions.iter().all(|session| session.view.joined_late);
        if no_start && sessions.iter().filter(fresh).count() >= 3 {
            sessions
                .iter_mut()
                .skip(1)
                .for_each(|session| session.view.joined_late = false);
        }
        return;
    }
    let Some(begun) = sessions
        .iter()
        .find(|session| session.view.all_replies)
        .map(|session| session.events[0].index)
    else {
        return;
    };
    let busy = sessions.iter().any(|session| {
        !session.view.all_replies && (!session.view.joined_late || session.events[0].index < begun)
    });
    // One that goes on to its end was left open by an earlier run.
    let strays: Vec<_> = sessions
        .iter()
        .filter(late)
        .filter(|session| session.terminal().is_none() || session.events.len() == 1)
        .collect();
    let count: usize = strays.iter().map(|session| session.events.len()).sum();
    let finding = strays.first().filter(|_| !busy && count > 1).map(|stray| {
        let expected = "the ID of a session that is running";
        Finding::field(&stray.events[0], "session_id", expected)
            .adding("which no session started with")
    });
    verdicts.judge(Rule::SessionIdStable, finding);
}

fn clocks(sessions: &[Session], verdicts: &mut Verdicts) {
    // A stream may open with a replay of the past, so only what the kit caused has a known time.
    let caused = sessions.iter().filter(|session| session.view.all_replies);
    for event in caused.flat_map(|session| &session.events) {
        judge::clock(Rule::TimestampCurrent, event, MAX_SKEW_MINUTES, verdicts);
    }
}

/// Some states may be left implied (4.6), so only a producer that announces none is blamed.
fn announcements(sessions: &[Session], verdicts: &mut Verdicts) {
    let whole = sessions.iter().filter(|session| {
        session.view.gaps != Gaps::Anywhere
            && !session.view.joined_late
            && session.terminal().is_some()
    });
    let mut events = whole.flat_map(|session| &session.events);
    let Some(work) = events
        .clone()
        .find(|event| event.is(Kind::Invoked) || event.is(Kind::Output))
    else {
        return;
    };
    verdicts.check(
        Rule::StatesAnnounced,
        events.any(|event| event.is(Kind::State)),
        || {
            let expected =
                "state.changed into and out of thinking, calling_tool and writing_output";
            Finding::about(work, expected, "no state.changed in any session")
        },
    );
}
