//! Acts as the producer in subscriber tests: answers handshakes, and records all else that comes.
//! Made by `subscriber::test`, and used by the `Tester` and `review`.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tokio::sync::watch;

use crate::{
    aaep::{
        compose,
        jws::Signer,
        message::{ACCEPTED, Message, RENEGOTIATE, REQUEST, Sent, merged, new_id},
        schema,
        terms::Terms,
        wire::{
            Log,
            duplex::{Ending, Framing, Writer},
            host::{Arrival, Host},
        },
    },
    engine::{Exchange, Request, Wire, lock},
};

pub const AGENT: &str = "agent-tck";

/// A subscriber that reconnects more often than this is looping.
const MOST_PEERS: usize = 1000;

/// One connection of the subscriber.
#[derive(Clone, Default)]
pub struct Peer {
    pub link: usize,
    /// None before its stream opens, and after it has closed.
    pub writer: Option<Writer>,
    /// The last `subscription.accepted` that it was sent.
    pub accepted: Option<Value>,
}

impl Peer {
    pub fn terms(&self) -> Terms {
        let honoured = self
            .accepted
            .as_ref()
            .map(|accepted| accepted["honored_capabilities"].clone());
        Terms(honoured.unwrap_or_default())
    }

    pub fn subscription(&self) -> Option<&str> {
        self.accepted.as_ref()?["subscription_id"].as_str()
    }
}

pub struct MockProducer {
    pub log: Arc<Log>,
    address: String,
    /// At level 3, a subscriber is given less than it asks for.
    narrows_terms: bool,
    signer: Signer,
    state: Mutex<State>,
    pub arrivals: watch::Sender<()>,
}

#[derive(Default)]
struct State {
    peers: Vec<Peer>,
    newest: usize,
    forging: bool,
}

impl MockProducer {
    pub fn new(log: &Arc<Log>, address: &str, level: u8, signer: Signer) -> Arc<Self> {
        Arc::new(Self {
            log: Arc::clone(log),
            address: address.into(),
            narrows_terms: level == 3,
            signer,
            state: Mutex::default(),
            arrivals: watch::Sender::new(()),
        })
    }

    /// The newest connection that is open.
    pub fn current(&self) -> Option<Peer> {
        lock(&self.state)
            .peers
            .iter()
            .rfind(|peer| peer.writer.is_some())
            .cloned()
    }

    /// The connection that opened last, though it may have closed since.
    pub fn newest(&self) -> usize {
        lock(&self.state).newest
    }

    pub fn peer(&self, link: usize) -> Peer {
        lock(&self.state)
            .peers
            .iter()
            .find(|peer| peer.link == link)
            .cloned()
            .unwrap_or_default()
    }

    /// Manifests are signed wrongly from now on.
    pub fn forge(&self) {
        lock(&self.state).forging = true;
    }

    /// Notes what became of the POST of a message.
    pub fn posted(&self, text: &str, lost: bool) {
        let waits = |it: &Message| {
            it.sent
                .as_ref()
                .is_some_and(|sent| sent.delivered.get().is_none())
        };
        let found = self.log.select(|it| waits(it) && it.text == text);
        let Some((message, sent)) = found.first().and_then(|it| Some((it, it.sent.as_ref()?)))
        else {
            return;
        };
        if lost {
            message.note_lost();
        }
        // A subscriber that may not know its terms starts over.
        if lost && message.has_type(ACCEPTED) {
            self.hang_up(message.link);
        }
        sent.delivered.get_or_init(|| self.log.now());
    }

    pub fn hang_up(&self, link: usize) {
        self.detach(link, Ending::Closed("the kit closed the connection".into()));
    }

    fn add(&self, state: &mut State) -> usize {
        if state.peers.len() == MOST_PEERS {
            self.log.stop.stop(format!(
                "the subscriber opened more than the kit's limit of {MOST_PEERS} connections"
            ));
            return MOST_PEERS - 1;
        }
        let link = self.log.add_link();
        let request = Request {
            url: self.address.clone(),
            ..Request::default()
        };
        self.log.describe_link(
            link,
            Exchange {
                wire: Wire::Socket,
                request,
                ..Exchange::default()
            },
        );
        state.peers.push(Peer {
            link,
            ..Peer::default()
        });
        state.peers.len() - 1
    }

    fn accept(&self, peer: &Peer, message: &Value, forging: bool) -> Value {
        // A malformed term is reported, and must not make the kit's own answer malformed.
        let mut asked = message["capabilities"]
            .as_object()
            .cloned()
            .unwrap_or_default();
        for mismatch in schema::mismatches("capabilities", &message["capabilities"]) {
            asked.shift_remove(mismatch.top_field());
        }
        let mut honoured = merged(merged(json!({}), peer.terms().0), asked.into());
        if self.narrows_terms && peer.accepted.is_none() {
            let rate = Terms(honoured.clone()).rate();
            honoured["max_events_per_second"] = json!(rate.map_or(1000, |rate| (rate - 1).max(1)));
        }
        let id = peer.subscription().map_or(new_id("sub"), str::to_owned);
        let mut accepted = compose::accepted(AGENT, &id, &honoured);
        if honoured["accept_signed_manifests_only"] == true {
            let manifest = compose::manifest(AGENT);
            let signed = if forging { &Value::Null } else { &manifest };
            accepted["signed_manifest"] = json!(self.signer.sign_as(&manifest, signed));
        }
        accepted
    }
}

impl Host for MockProducer {
    fn attach(self: &Arc<Self>, writer: Writer, subscription: Option<&str>) -> Option<usize> {
        let mut state = lock(&self.state);
        let waiting = |peer: &Peer| peer.writer.is_none() && self.log.ended(peer.link).is_none();
        let at = match state
            .peers
            .iter()
            .rposition(waiting)
            .filter(|_| writer.framing.is_one_way())
        {
            Some(at) => at,
            None => {
                // A stream that is opened again keeps its subscription.
                let same =
                    |peer: &&Peer| subscription.is_some() && peer.subscription() == subscription;
                let earlier = state.peers.iter().rfind(same);
                let resumed = earlier.and_then(|peer| peer.accepted.clone());
                let at = self.add(&mut state);
                state.peers[at].accepted = resumed;
                at
            }
        };
        let peer = &mut state.peers[at];
        if let Some(accepted) = peer
            .accepted
            .as_ref()
            .filter(|_| writer.framing == Framing::Events && subscription.is_none())
        {
            writer.send(accepted.to_string());
        }
        peer.writer = Some(writer);
        state.newest = peer.link;
        self.arrivals.send_replace(());
        Some(state.newest)
    }

    fn detach(&self, link: usize, ending: Ending) {
        // Whoever wakes at the end of the link must not still find it open here.
        let mut state = lock(&self.state);
        self.log.end_link(link, ending);
        state
            .peers
            .iter_mut()
            .filter(|peer| peer.link == link)
            .for_each(|peer| peer.writer = None);
    }

    fn receive(self: &Arc<Self>, arrival: Arrival, bytes: &[u8]) -> Option<Value> {
        let mut state = lock(&self.state);
        let requests = memchr::memmem::find(bytes, REQUEST.as_bytes()).is_some();
        let open = |peer: &Peer| peer.writer.is_some() && !(requests && peer.accepted.is_some());
        let at = match arrival {
            Arrival::Socket(link) => state.peers.iter().position(|peer| peer.link == link),
            Arrival::Asked if requests => None,
            _ => state.peers.iter().rposition(open).or(state
                .peers
                .len()
                .checked_sub(1)
                .filter(|_| !requests)),
        };
        let at = at.unwrap_or_else(|| self.add(&mut state));
        let message = self.log.received(state.peers[at].link, bytes)?;
        if !message.has_type(REQUEST) && !message.has_type(RENEGOTIATE) {
            return None;
        }
        let accepted = self.accept(&state.peers[at], &message.value, state.forging);
        let peer = &mut state.peers[at];
        let text = accepted.to_string();
        self.log.sending(peer.link, &text, Sent::default());
        if let Some(writer) = peer
            .writer
            .as_ref()
            .filter(|_| arrival != Arrival::Asked || !requests)
        {
            writer.send(text);
        }
        peer.accepted = Some(accepted.clone());
        Some(accepted)
    }
}
