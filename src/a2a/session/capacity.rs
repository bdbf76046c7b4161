//! Finds how much the agent can take at once, and keeps the run's calls within that. Sessions ask
//! here before each call, and the run keeps [`watch`] going beside its trials.
//!
//! Messages are what an agent is slow at, so few go at first, and more while it still answers a
//! cheap read promptly. An open stream can take up the agent's last free worker; then nothing else
//! is answered until the kit hangs up, which shows how many calls the agent takes.

use std::{
    collections::{BTreeMap, HashMap},
    pin::pin,
    sync::{Arc, Mutex, Weak},
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use tokio::{
    sync::Notify,
    time::{sleep, timeout},
};

use super::{Again, RunContext, Session};
use crate::{
    a2a::binding::CallHandle,
    engine::{Halt, lock, text::count},
    net::{NetError, NetErrorKind},
};

const FIRST_MESSAGES: usize = 4;
/// An agent that has taken this many unanswered messages is limited by `--jobs` alone.
const ANY_NUMBER: usize = 64;
const TICK: Duration = Duration::from_millis(40);
/// No answer at all for this long, while a stream is open, is worth a look.
const LULL: Duration = Duration::from_secs(1);
/// A read that is answered within this did not wait behind a message.
const PROMPT: Duration = Duration::from_millis(250);

/// A limit on how many hold a place at once, which can change while they do.
struct Places {
    state: Mutex<Occupancy>,
    /// Fair, so that trials get their places in the order of the plan.
    queue: tokio::sync::Mutex<()>,
    changed: Notify,
}

struct Occupancy {
    taken: usize,
    limit: usize,
}

/// Dropping it frees the place.
pub(super) struct Place(Arc<Places>);

impl Places {
    fn new(limit: usize) -> Arc<Self> {
        Arc::new(Self {
            state: Mutex::new(Occupancy { taken: 0, limit }),
            queue: tokio::sync::Mutex::default(),
            changed: Notify::new(),
        })
    }

    /// If no place comes free for all of `patience`, the next in line gets one beyond the limit.
    async fn take(self: &Arc<Self>, patience: Duration) -> Place {
        let _first_in_line = self.queue.lock().await;
        while !self.try_take() {
            if timeout(patience, self.changed.notified()).await.is_err() {
                lock(&self.state).taken += 1;
                break;
            }
        }
        Place(Arc::clone(self))
    }

    /// A session's calls share one place, so that it never waits for itself.
    async fn share(self: &Arc<Self>, own: &Mutex<Weak<Place>>, patience: Duration) -> Arc<Place> {
        let held = lock(own).upgrade();
        let place = match held {
            Some(place) => place,
            None => Arc::new(self.take(patience).await),
        };
        *lock(own) = Arc::downgrade(&place);
        place
    }

    fn try_take(&self) -> bool {
        let mut state = lock(&self.state);
        let is_free = state.taken < state.limit;
        state.taken += usize::from(is_free);
        is_free
    }

    fn has_queue(&self) -> bool {
        self.queue.try_lock().is_err()
    }

    fn set_limit(&self, limit: impl FnOnce(&Occupancy) -> usize) {
        let mut state = lock(&self.state);
        state.limit = limit(&state).max(1);
        self.changed.notify_one();
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        lock(&self.0.state).taken -= 1;
        self.0.changed.notify_one();
    }
}

pub struct Capacity {
    /// For sessions with a message that has no answer yet.
    messages: Arc<Places>,
    /// For sessions that have a stream open.
    streaming: Arc<Places>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    calls: HashMap<u64, InFlight>,
    next_call: u64,
    round: u8,
    /// By interface: how many calls it takes at once, and the round that showed it. Each round
    /// finds out anew, since an agent that merely paused looks the same.
    ceilings: BTreeMap<String, (usize, u8)>,
}

struct InFlight {
    interface: String,
    call: CallHandle,
    /// Its session waits for it to go on by itself, as the stream of a send does.
    is_awaited: bool,
}

impl Default for Capacity {
    fn default() -> Self {
        Self {
            messages: Places::new(FIRST_MESSAGES),
            streaming: Places::new(usize::MAX),
            state: Mutex::default(),
        }
    }
}

/// The places that one call holds.
#[derive(Default)]
pub struct Held {
    pub(super) message: Option<Arc<Place>>,
    streaming: Option<Arc<Place>>,
}

/// The places that a session's calls hold between them.
#[derive(Default)]
pub(super) struct OwnPlaces {
    message: Mutex<Weak<Place>>,
    streaming: Mutex<Weak<Place>>,
}

impl Capacity {
    pub(super) fn add(&self, interface: &str, call: CallHandle) -> u64 {
        let state = &mut *lock(&self.state);
        state.next_call += 1;
        let in_flight = InFlight {
            interface: interface.to_owned(),
            call,
            is_awaited: false,
        };
        state.calls.insert(state.next_call, in_flight);
        state.next_call
    }

    pub(super) fn remove(&self, call: u64) {
        lock(&self.state).calls.remove(&call);
    }

    pub(super) fn set_awaited(&self, call: u64, is_awaited: bool) {
        if let Some(call) = lock(&self.state).calls.get_mut(&call) {
            call.is_awaited = is_awaited;
        }
    }

    fn count(&self, which: fn(&CallHandle) -> bool) -> usize {
        let state = lock(&self.state);
        state.calls.values().filter(|it| which(&it.call)).count()
    }

    /// Hangs up on the streams of these interfaces that will not end by themselves. If there was
    /// one, says how many were open in all.
    fn hang_up(&self, interfaces: &[&str]) -> Option<usize> {
        let state = lock(&self.state);
        let is_open =
            |it: &&InFlight| interfaces.contains(&&*it.interface) && it.call.is_open_stream();
        let open: Vec<_> = state.calls.values().filter(is_open).collect();
        let cause = NetError::new(
            NetErrorKind::AgentFull,
            "the agent answered no other call while a stream was open, so the kit hung up",
        );
        let held = open.iter().filter(|it| !it.is_awaited);
        let ended = held.map(|it| it.call.break_off(cause.clone())).count();
        (ended > 0).then_some(open.len())
    }

    fn set_ceiling(&self, interfaces: &[&str], calls: usize) {
        let state = &mut *lock(&self.state);
        for interface in interfaces {
            (state.ceilings).insert((*interface).to_owned(), (calls, state.round));
        }
        // Each may open two streams, and a place must be left for the calls that end them.
        self.streaming.set_limit(|_| (calls - 1) / 2);
    }

    /// A remark for the run's reports, if the agent was ever full.
    pub fn note(&self) -> Option<String> {
        let state = lock(&self.state);
        let calls = state.ceilings.values().map(|(calls, _)| *calls).max()?;
        Some(format!(
            "the agent answered no other call while it had {} open, so the kit kept below that",
            count(calls, "stream")
        ))
    }
}

impl Session {
    pub fn open_streams(&self) -> usize {
        lock(&self.places.streaming).strong_count()
    }

    /// Halts if the agent would not answer until this session closed one of its own streams.
    pub(super) fn require_room(&self) -> Result<(), Halt> {
        let label = self.declared_interface()?.label();
        let ceiling = {
            let mut state = lock(&self.context.capacity.state);
            state.round = state.round.max(self.round);
            state.ceilings.get(label).copied()
        };
        match ceiling {
            Some((calls, round)) if round == self.round && self.open_streams() >= calls => {
                let calls = count(calls, "call");
                let reason = format!(
                    "it needs a call beside an open stream, and the agent serves {calls} at a time"
                );
                Err(self.set_back(reason, Again::Later))
            }
            _ => Ok(()),
        }
    }

    /// Waits until the agent has room for a call.
    pub async fn take_places(&self, is_message: bool, streams: bool) -> Held {
        let (capacity, mut held) = (&self.context.capacity, Held::default());
        let patience = self.timeout() * 2;
        if streams {
            held.streaming = Some(
                capacity
                    .streaming
                    .share(&self.places.streaming, patience)
                    .await,
            );
        }
        if is_message {
            held.message = Some(
                capacity
                    .messages
                    .share(&self.places.message, patience)
                    .await,
            );
        }
        held
    }
}

/// Adjusts the limits for as long as it is polled.
pub async fn watch(context: Arc<RunContext>) {
    let (capacity, net) = (&context.capacity, &context.target.net);
    let (mut served, mut quiet_since) = (net.served(), Instant::now());
    loop {
        sleep(TICK).await;
        if net.served() != served || net.awaits_quota() {
            (served, quiet_since) = (net.served(), Instant::now());
        }
        let is_quiet = |lull, which| quiet_since.elapsed() >= lull && capacity.count(which) > 0;
        if capacity.messages.has_queue()
            || is_quiet(LULL, CallHandle::is_open_stream)
            || is_quiet(context.grace(), CallHandle::is_in_flight)
        {
            adjust(&context).await;
            quiet_since = Instant::now();
        }
    }
}

/// Makes a cheap read on each interface, and acts on how long they take.
async fn adjust(context: &RunContext) {
    let (capacity, net) = (&context.capacity, &context.target.net);
    let working = || (context.interfaces.iter()).filter(|it| it.trouble.is_none());
    let usual = working()
        .map(|it| it.round_trip())
        .max()
        .unwrap_or_default();
    let patience = (context.grace() / 2).max(usual * 4);
    let unanswered = Mutex::new(working().map(|it| it.label()).collect::<Vec<_>>());
    let mut reads = pin!(join_all(working().map(|interface| async {
        if interface.await_answer(context.timeout()).await.is_ok() {
            lock(&unanswered).retain(|label| *label != interface.label());
        }
    })));

    let began = Instant::now();
    let (full, streams) = loop {
        let served = net.served();
        if timeout(patience, &mut reads).await.is_ok() {
            // The kit's own spacing of requests is not the agent's time.
            let spacing = net.gap() * (working().count() as u32 + 1);
            if began.elapsed() < PROMPT.max(usual * 3) + spacing && capacity.messages.has_queue() {
                capacity
                    .messages
                    .set_limit(|now| match now.limit.saturating_mul(2) {
                        ANY_NUMBER.. => usize::MAX,
                        doubled => doubled,
                    });
            }
            return;
        }
        if net.awaits_quota() {
            continue;
        }
        (capacity.messages).set_limit(|now| now.limit.min(now.taken.max(FIRST_MESSAGES)) / 2);
        // These very reads may have been served on the other interfaces.
        if net.served() - served < working().count() as u64 {
            let full = lock(&unanswered).clone();
            if let Some(streams) = capacity.hang_up(&full) {
                break (full, streams);
            }
        }
    };
    // The streams that wait in the agent's queue would each fill it again.
    while timeout(TICK, &mut reads).await.is_err() {
        capacity.hang_up(&full);
    }
    if lock(&unanswered).is_empty() {
        capacity.set_ceiling(&full, streams);
    }
}
