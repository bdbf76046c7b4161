//! Opens one connection to a producer, with its subscription if any. Used by every producer test.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use serde_json::{Value, json};
use tokio::time::{Instant, sleep};
use url::Url;

use super::endpoint::{Endpoint, Route};
use crate::{
    aaep::{
        message::{ACCEPTED, CLOSE, Message, REJECTED, Sent, merged, new_id},
        terms::Terms,
        wire::{
            Log, MANIFEST_PATH, Task,
            client::{self, under},
            duplex::{Ending, Writer},
            retry::{Retries, Retry},
        },
    },
    engine::{Exchange, lock},
    net::{Fetched, HttpRequest, HttpResponse, Identity, Net, NetError, NetErrorKind, loss},
};

/// Servers send a stream's headers a moment before they add it to their listeners.
const ATTACH_PAUSE: Duration = Duration::from_millis(50);

/// Most answers to a handshake come within this.
const BRIEF: Duration = Duration::from_millis(300);

pub enum Refusal {
    /// An answer that is not this dialect's, and a line that shows it.
    Status(u16, String),
    /// The handshake was rejected.
    Rejected(String),
    Net(NetError),
}

impl From<NetError> for Refusal {
    fn from(error: NetError) -> Self {
        Self::Net(error)
    }
}

impl Refusal {
    fn of(exchange: &Exchange) -> Self {
        let request = &exchange.request;
        let (status, media) = exchange.response.as_ref().map_or((0, None), |response| {
            (response.status, response.headers.get("content-type"))
        });
        let media = media
            .filter(|_| status == 200)
            .map_or(String::new(), |media| format!(" with {media}"));
        Self::Status(
            status,
            format!(
                "{} {} answered {status}{media}",
                request.method, request.url
            ),
        )
    }

    pub fn is_lost(&self) -> bool {
        match self {
            Self::Status(status, _) => loss::is_gateway_status(*status),
            Self::Rejected(_) => false,
            Self::Net(error) => error.is_lost(),
        }
    }

    pub fn reason(&self) -> String {
        match self {
            Self::Status(_, why) | Self::Rejected(why) => why.clone(),
            Self::Net(error) => error.message.clone(),
        }
    }
}

enum Outbound {
    Posts(Url),
    /// None once the kit has hung up.
    Socket(Mutex<Option<Writer>>),
}

pub struct Channel {
    pub link: usize,
    /// The handshake that the kit sent.
    pub request: Option<Arc<Message>>,
    /// The POST of a handshake that was turned away with no AAEP answer.
    pub unanswered: Option<Arc<Exchange>>,
    /// The stream belongs to the subscription, and is not one that anybody may open.
    pub dedicated: bool,
    log: Arc<Log>,
    net: Net,
    outbound: Outbound,
    reader: Mutex<Option<Task>>,
    handshake_lost: bool,
    /// The subscription was closed or rejected.
    is_over: AtomicBool,
    /// Stands in for a subscription's ID where there was no handshake.
    invented: String,
}

impl Channel {
    /// `alive` says that the server has answered something, so that a stream whose headers are
    /// held back until its first event is worth waiting on.
    pub async fn open(
        endpoint: &Endpoint,
        request: Option<&Value>,
        identity: Identity,
        alive: bool,
    ) -> Result<Self, Refusal> {
        let (mut request, mut retries) = (request.cloned(), Retries::default());
        loop {
            let losses = endpoint.net.losses().count();
            let opened = Self::open_once(endpoint, request.as_ref(), identity, alive).await;
            let (lost, posted) = match (&opened, &endpoint.route) {
                (Ok(channel), Route::Socket(_)) => (channel.loses_answer().await, false),
                (Ok(channel), _) => (channel.handshake_lost || channel.loses_answer().await, true),
                // A stream that was lost after it reached the producer may have ended or taken its
                // subscription, so that the request which was sent again finds none.
                (Err(Refusal::Status(404 | 409 | 410, _)), Route::Subscribed(_)) => {
                    (endpoint.net.losses().count() > losses, true)
                }
                (Err(refusal), Route::Subscribed(_)) => (refusal.is_lost(), true),
                // The stream or socket has been asked for again and again.
                (Err(_), _) => (false, false),
            };
            if !lost || retries.after("the handshake").await != Retry::Again {
                return opened;
            }
            if let Ok(channel) = &opened {
                channel.unsubscribe().await;
            }
            let closed = opened.is_ok_and(|channel| channel.answer().is_some());
            endpoint
                .may_have_orphan
                .fetch_or(posted && !closed, Ordering::Relaxed);
            request = request.map(|it| merged(it, json!({"subscriber_id": new_id("agent-tck")})));
        }
    }

    /// Whether the connection breaks soon, before the answer to its handshake has come.
    async fn loses_answer(&self) -> bool {
        self.answer_within(BRIEF).await.is_none() && self.log.was_lost(self.link)
    }

    async fn open_once(
        endpoint: &Endpoint,
        request: Option<&Value>,
        identity: Identity,
        alive: bool,
    ) -> Result<Self, Refusal> {
        let channel = |outbound| Self {
            link: endpoint.log.add_link(),
            request: None,
            unanswered: None,
            dedicated: !matches!(endpoint.route, Route::Open { .. }),
            log: Arc::clone(&endpoint.log),
            net: endpoint.net.clone(),
            outbound,
            reader: Mutex::default(),
            handshake_lost: false,
            is_over: AtomicBool::default(),
            invented: new_id("sub"),
        };
        match &endpoint.route {
            Route::Socket(url) => {
                let (exchange, duplex) = client::websocket(&endpoint.net, url, identity).await?;
                let duplex = duplex.ok_or_else(|| Refusal::of(&exchange))?;
                let mut channel = channel(Outbound::Socket(Mutex::new(Some(duplex.writer))));
                endpoint.log.describe_link(channel.link, exchange);
                *lock(&channel.reader) =
                    Some(client::record(&endpoint.log, channel.link, duplex.reader));
                if let Some(request) = request {
                    channel.request = Some(channel.send(request, None).await.0);
                }
                Ok(channel)
            }
            Route::Subscribed(prefix) => {
                let mut channel = channel(Outbound::Posts(under(prefix, "/replies")));
                let (url, events) = (under(prefix, "/subscriptions"), under(prefix, "/events"));
                let posted = channel
                    .handshake(&url, request.unwrap_or(&Value::Null), identity)
                    .await?;
                match (channel.stream_named_by(&posted, &events), channel.answer()) {
                    (Some(url), _) => channel.listen(&url, identity, true).await?,
                    (None, Some(_)) => endpoint.log.end_link(channel.link, Ending::hung_up()),
                    (None, None) => return Err(Refusal::of(&posted)),
                }
                Ok(channel)
            }
            Route::Open { events, messages } => {
                let mut channel = channel(Outbound::Posts(messages.clone()));
                channel.listen(events, identity, alive).await?;
                if let Some(request) = request
                    && let Ok(posted) = channel.handshake(messages, request, identity).await
                    && let Some(url) = channel.stream_named_by(&posted, events)
                {
                    // An answer in the body alone means that the subscription has its own stream.
                    sleep(ATTACH_PAUSE * 3).await;
                    if channel.answers().len() == 1 {
                        channel.dedicated = channel.listen(&url, identity, true).await.is_ok();
                    }
                }
                Ok(channel)
            }
        }
    }

    async fn handshake(
        &mut self,
        url: &Url,
        request: &Value,
        identity: Identity,
    ) -> Result<Exchange, NetError> {
        let text = request.to_string();
        self.request = Some(self.log.sending(self.link, &text, Sent::default()));
        let fetched = self.post(url, &text, identity).await;
        self.handshake_lost = client::is_lost(&fetched);
        let Fetched { answer, exchange } = fetched;
        let refused = !answer
            .as_ref()
            .is_ok_and(|(status, _)| (200..300).contains(status));
        if refused && self.answer().is_none() {
            self.unanswered = Some(Arc::new(exchange.clone()));
        }
        if lock(&self.reader).is_none() {
            self.log.describe_link(self.link, exchange.clone());
        }
        answer.map(|_| exchange)
    }

    fn stream_named_by(&self, posted: &Exchange, events: &Url) -> Option<Url> {
        let response = posted.response.as_ref()?;
        let location = response
            .headers
            .get("location")
            .filter(|_| response.status < 300);
        if let Some(location) = location {
            return Url::parse(&posted.request.url).ok()?.join(location).ok();
        }
        let id = self
            .subscription()
            .filter(|_| response.body.contains(ACCEPTED))?;
        let mut url = events.clone();
        url.query_pairs_mut().append_pair("subscription_id", &id);
        Some(url)
    }

    async fn listen(&mut self, url: &Url, identity: Identity, alive: bool) -> Result<(), Refusal> {
        let (net, log, link) = (self.net.clone(), Arc::clone(&self.log), self.link);
        let request = client::get_events(url, identity);
        let mut head = Box::pin({
            let net = net.clone();
            async move { net.send(request).await }
        });
        let patience = match alive {
            true => (net.timeout() / 2).min(Duration::from_secs(3)),
            false => net.timeout(),
        };
        let held_back = async {
            sleep(patience).await;
            // On a busy machine any answer may be this late, so one to a later request must come first.
            if alive {
                let asked = Instant::now();
                net.fetch(HttpRequest::new(
                    "GET",
                    url.join(MANIFEST_PATH).unwrap_or(url.clone()),
                ))
                .await;
                sleep(asked.elapsed() + log.lag() * 4).await;
            }
        };
        let answered = tokio::select! {
            biased;
            response = &mut head => Some(response),
            () = held_back => None,
        };
        let reader = Some(match answered {
            Some(response) => read(&net, &log, link, response?)?,
            None if alive => Task::spawn(async move {
                match head
                    .await
                    .map_err(Refusal::Net)
                    .and_then(|head| read(&net, &log, link, head))
                {
                    Ok(_reader) => std::future::pending().await,
                    Err(Refusal::Net(error)) => log.end_link(link, client::ending(error)),
                    Err(refusal) => log.end_link(link, Ending::Closed(refusal.reason())),
                }
            }),
            None => {
                let why =
                    format!("GET {url} gave no answer in {patience:?}; --timeout sets the wait");
                return Err(NetError::new(NetErrorKind::Timeout, why).into());
            }
        });
        *lock(&self.reader) = reader;
        sleep(ATTACH_PAUSE).await;
        Ok(())
    }

    /// An answer to a handshake may come in the body, and is then logged as if from the stream.
    async fn post(&self, url: &Url, text: &str, identity: Identity) -> Fetched {
        let mut request = client::post(url, "message", text);
        request.identity = identity;
        let fetched = self.net.fetch(request).await;
        if let Ok((_, body)) = &fetched.answer {
            let names = |name: &str| memchr::memmem::find(body, name.as_bytes()).is_some();
            let plausible = body.len() <= 256 << 10 && (names(ACCEPTED) || names(REJECTED));
            if plausible && Message::parse(body).answers_handshake() {
                self.log.received(self.link, body);
            }
        }
        fetched
    }

    /// Gives the message as it was logged, and the POST that carried it if one did.
    pub async fn send(
        &self,
        message: &Value,
        session: Option<&str>,
    ) -> (Arc<Message>, Option<Exchange>) {
        self.send_text(&message.to_string(), session, Identity::Primary)
            .await
    }

    pub async fn send_text(
        &self,
        text: &str,
        session: Option<&str>,
        identity: Identity,
    ) -> (Arc<Message>, Option<Exchange>) {
        let sent = Sent {
            session: session.map(str::to_owned),
            anonymous: identity == Identity::Anonymous,
            ..Sent::default()
        };
        let message = self.log.sending(self.link, text, sent);
        let exchange = match &self.outbound {
            Outbound::Socket(writer) => {
                lock(writer).iter().for_each(|writer| writer.send(text));
                None
            }
            Outbound::Posts(url) => {
                let fetched = self.post(url, text, identity).await;
                if client::is_lost(&fetched) {
                    message.note_lost();
                }
                Some(fetched.exchange)
            }
        };
        if let Some(sent) = &message.sent {
            // A frame is not acknowledged, so it may take as long as the kit has ever been held up.
            let unseen = if exchange.is_none() {
                self.log.lag()
            } else {
                Duration::ZERO
            };
            sent.delivered.get_or_init(|| self.log.now() + unseen);
        }
        (message, exchange)
    }

    pub fn is_socket(&self) -> bool {
        matches!(self.outbound, Outbound::Socket(_))
    }

    /// Every answer to a handshake that this channel has carried.
    pub fn answers(&self) -> Vec<Arc<Message>> {
        self.log
            .select(|message| message.link == self.link && message.answers_handshake())
    }

    /// The answer to its own handshake.
    pub fn answer(&self) -> Option<Arc<Message>> {
        let request = self.request.as_ref()?;
        self.answers()
            .into_iter()
            .find(|answer| answer.index > request.index)
    }

    pub async fn answer_within(&self, wait: Duration) -> Option<Arc<Message>> {
        let request = self.request.as_ref()?;
        let wait = if self.unanswered.is_some() {
            ATTACH_PAUSE
        } else {
            wait
        };
        let mut cursor = self.log.cursor_at(self.link, request.index);
        cursor.receive(wait, Message::answers_handshake).await
    }

    fn accepted(&self) -> Option<Arc<Message>> {
        self.answer().filter(|answer| answer.has_type(ACCEPTED))
    }

    pub fn subscription(&self) -> Option<String> {
        self.accepted()?.str("subscription_id").map(str::to_owned)
    }

    /// What replies give as their `subscription_id`.
    pub fn name(&self) -> String {
        self.subscription().unwrap_or_else(|| self.invented.clone())
    }

    /// None without a handshake.
    pub fn terms(&self) -> Option<Terms> {
        let requested = &self.request.as_ref()?.value["capabilities"];
        Some(Terms::agreed(requested, &self.accepted()?.value))
    }

    /// The rate that the producer last said that it keeps.
    pub fn rate(&self) -> Option<u64> {
        let honoured =
            |answer: &Arc<Message>| Terms(answer.value["honored_capabilities"].clone()).rate();
        let latest = self.answers().iter().rev().find_map(honoured);
        latest.or_else(|| self.terms()?.rate())
    }

    /// Whether events may be waiting for the rate limit.
    pub fn is_backlogged(&self) -> bool {
        self.rate()
            .is_some_and(|rate| self.log.is_backlogged(self.link, rate))
    }

    /// Waits, at most this long, until no event is waiting for the rate limit.
    pub async fn drain(&self, longest: Duration) {
        let until = Instant::now() + longest;
        while self.is_backlogged() && Instant::now() < until {
            sleep(ATTACH_PAUSE).await;
        }
    }

    /// The producer has rejected the subscription.
    pub fn note_end(&self) {
        self.is_over.store(true, Ordering::Relaxed);
        self.log.release(self.link);
    }

    /// Whether the connection broke while its subscription stood.
    pub fn was_cut(&self) -> bool {
        self.log.was_lost(self.link)
    }

    /// Drops the connection without a word.
    pub fn hang_up(&self) {
        lock(&self.reader).take();
        if let Outbound::Socket(writer) = &self.outbound {
            lock(writer).take();
        }
    }

    /// Sends subscription.close once, and goes on listening. `session` is the one that it bears on.
    pub async fn close(&self, session: Option<&str>) -> Option<Arc<Message>> {
        let close = json!({
            "type": CLOSE,
            "subscription_id": self.subscription()?,
            "reason_code": "subscriber_shutdown",
            "reason_message": "The test is over.",
        });
        if !self.was_cut() {
            self.log.release(self.link);
        }
        let (sent, _) = self.send(&close, session).await;
        self.is_over.store(!sent.is_lost(), Ordering::Relaxed);
        Some(sent)
    }

    /// Makes sure that the subscription is closed, when no test rests on how.
    pub async fn unsubscribe(&self) {
        let mut retries = Retries::default();
        while !self.is_over.load(Ordering::Relaxed) {
            let is_lost = self.close(None).await.is_some_and(|sent| sent.is_lost());
            if !is_lost || retries.after(CLOSE).await != Retry::Again {
                return;
            }
        }
    }
}

fn read(net: &Net, log: &Arc<Log>, link: usize, response: HttpResponse) -> Result<Task, Refusal> {
    let exchange = response.exchange();
    let page = matches!(
        response.media_type().as_str(),
        "text/html" | "application/json"
    );
    if !response.is_success() || page {
        return Err(Refusal::of(&exchange));
    }
    log.describe_link(link, exchange);
    Ok(client::record(log, link, client::events(net, response)))
}
