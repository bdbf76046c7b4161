//! Starts sessions for the producer tests, and works out which session each request led to.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use chrono::{DateTime, Utc};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout};
use url::Url;

use super::{
    Settings,
    channel::Channel,
    conversation::Conversation,
    endpoint::{Endpoint, Route},
    prompts::Prompt,
};
use crate::{
    aaep::{
        message::{Kind, Message, Sent, merged},
        rule::Rule,
        verdicts::{Finding, Verdicts},
        wire::{
            Cursor, HttpLayout, PREFIX, Task, Waited,
            client::{self, under},
            retry::{Retries, Retry},
        },
    },
    engine::{Exchange, lock},
    net::{NetError, NetErrorKind, loss},
};

/// How long a doubtful session waits for a better match to appear.
const MATCH_WAIT: Duration = Duration::from_secs(1);
/// Requests that may lead to nothing before the kit stops making them.
const MAX_FAILED_STARTS: usize = 2;

/// The specification has no message that starts a session; these are the ones in use.
#[derive(Clone, Debug, PartialEq)]
pub enum Starter {
    Sessions(Url),
    Messages(Url),
    Frame,
}

/// A session that the kit started.
#[derive(Clone)]
pub struct OwnSession {
    pub link: usize,
    pub session: String,
    pub prompt: Prompt,
    /// It belongs to a test of level 3.
    pub negotiated: bool,
    /// The rule that an action in it would break, and the occasion, as in "after a close".
    pub guard: Option<(Rule, &'static str)>,
    /// The kit stopped waiting for it while events were still queued.
    pub backlogged: bool,
    pub request: Arc<Message>,
    pub concurrent: bool,
    pub until: DateTime<Utc>,
    /// How long it was silent when the kit gave up on it.
    pub silent_for: Option<Duration>,
    pub finished: bool,
}

#[derive(Default)]
pub struct Notes {
    pub own_sessions: Vec<OwnSession>,
    /// The POST that carried each request, by the request's index.
    pub posts: HashMap<usize, Arc<Exchange>>,
    pub starter: Option<Starter>,
    /// The tests of level 3 have begun.
    pub negotiating: bool,
    /// For the reports.
    pub remarks: Vec<String>,
    /// The producer repeats requests in `request_text`, so a session that differs is not ours.
    echoes: bool,
    failed_starts: usize,
    /// Requests that may stay open for as long as their session does.
    pending: Vec<Task>,
}

pub struct Driver<'a> {
    pub endpoint: Endpoint,
    pub settings: &'a Settings,
    notes: Arc<Mutex<Notes>>,
    verdicts: Mutex<Verdicts>,
    /// Sessions are told apart by when they appear, so only one is started at a time.
    turn: tokio::sync::Mutex<()>,
}

pub enum NoSession {
    /// The request was not taken.
    Refused(String),
    /// It was lost on the way, and no session followed.
    Lost(String),
    /// It was taken, and no session followed.
    Silent(Arc<Message>),
}

impl NoSession {
    pub fn reason(&self) -> String {
        match self {
            Self::Refused(why) | Self::Lost(why) => format!("no session could be started: {why}"),
            Self::Silent(_) => "a request led to no session".into(),
        }
    }
}

impl<'a> Driver<'a> {
    pub fn new(endpoint: Endpoint, settings: &'a Settings) -> Self {
        Self {
            endpoint,
            settings,
            notes: Arc::default(),
            verdicts: Mutex::default(),
            turn: tokio::sync::Mutex::default(),
        }
    }

    /// This and `verdicts` are locks: hold neither across an `await`.
    pub fn notes(&self) -> MutexGuard<'_, Notes> {
        lock(&self.notes)
    }

    pub fn verdicts(&self) -> MutexGuard<'_, Verdicts> {
        lock(&self.verdicts)
    }

    pub fn untestable(&self, rules: &[Rule], why: impl Into<String>) {
        self.verdicts().untestable(rules, why);
    }

    pub fn inapplicable(&self, rules: &[Rule], why: impl Into<String>) {
        self.verdicts().inapplicable(rules, why);
    }

    pub fn timeout(&self) -> Duration {
        self.endpoint.net.timeout()
    }

    fn starters(&self) -> Vec<Starter> {
        let base = &self.endpoint.base;
        let prefix = under(base, PREFIX);
        let sessions = |base| Starter::Sessions(under(base, "/sessions"));
        let messages = |base| Starter::Messages(under(base, "/messages"));
        let mut all = vec![
            sessions(base),
            messages(base),
            sessions(&prefix),
            messages(&prefix),
        ];
        match &self.endpoint.route {
            Route::Socket(_) => all.insert(0, Starter::Frame),
            Route::Subscribed(prefix) => all.push(Starter::Messages(under(prefix, "/replies"))),
            Route::Open { messages, .. } if all.contains(&Starter::Messages(messages.clone())) => {
                all.truncate(2)
            }
            Route::Open { messages, .. } => all.push(Starter::Messages(messages.clone())),
        }
        if self.settings.dialect == Some(HttpLayout::Messages) {
            all.remove(0);
        }
        all
    }

    /// Starts the first session, by whichever request the producer takes.
    pub async fn start_first<'c>(
        &'c self,
        channel: &'c Channel,
        prompt: &Prompt,
    ) -> Result<Conversation<'c>, NoSession> {
        let (mut refusals, mut unanswered) = (Vec::new(), None);
        let hasty = self.timeout().min(Duration::from_secs(3));
        let until = Instant::now() + self.timeout();
        for starter in self.starters() {
            match self.attempt(channel, &starter, prompt, hasty).await {
                Ok(conversation) => return Ok(conversation),
                Err(NoSession::Refused(why) | NoSession::Lost(why)) => refusals.push(why),
                Err(NoSession::Silent(request)) => {
                    // On a busy machine its session may be late, and be taken for that of the next.
                    loop {
                        let is_posted = starter == Starter::Frame
                            || self.notes().posts.contains_key(&request.index);
                        let wait = MATCH_WAIT / 4 + self.endpoint.log.lag() * 8;
                        match self
                            .own(channel, &starter, prompt, Arc::clone(&request), wait)
                            .await
                        {
                            Ok(conversation) => return Ok(conversation),
                            Err(NoSession::Silent(_)) if !is_posted && Instant::now() < until => {}
                            Err(_) => break,
                        }
                    }
                    unanswered = unanswered.or(Some((starter, request)));
                }
            }
        }
        let Some((starter, request)) = unanswered else {
            return Err(NoSession::Refused(refusals.join("; ")));
        };
        let wait = self.timeout() - hasty;
        match self.own(channel, &starter, prompt, request, wait).await {
            // Nothing says that a frame was understood.
            Err(_) if starter == Starter::Frame => {
                refusals.insert(0, "a user_input frame led to no event".into());
                Err(NoSession::Refused(refusals.join("; ")))
            }
            claimed => claimed,
        }
    }

    pub async fn start<'c>(
        &'c self,
        channel: &'c Channel,
        prompt: &Prompt,
        wait: Duration,
    ) -> Result<Conversation<'c>, NoSession> {
        let _turn = self.turn.lock().await;
        let starter = self.notes().starter.clone();
        let Some(starter) = starter.filter(|_| self.notes().failed_starts < MAX_FAILED_STARTS)
        else {
            return Err(NoSession::Refused(
                "earlier requests led to no session of their own".into(),
            ));
        };
        // A producer that serves one session at a time refuses or queues the next.
        let busy = || self.notes().own_sessions.iter().any(|own| !own.finished);
        let wait = if busy() { wait * 2 } else { wait };
        let until = Instant::now() + wait;
        loop {
            let was_busy = busy();
            match self.attempt(channel, &starter, prompt, wait).await {
                Err(NoSession::Refused(_) | NoSession::Lost(_))
                    if was_busy
                        && Instant::now() < until
                        && self.endpoint.log.ended(channel.link).is_none() =>
                {
                    sleep(Duration::from_millis(250)).await;
                }
                Err(NoSession::Silent(_)) if was_busy => {
                    self.notes().failed_starts += 1;
                    return Err(NoSession::Refused(
                        "the producer was busy with others; try --jobs 1".into(),
                    ));
                }
                Err(failure) => {
                    self.notes().failed_starts += 1;
                    return Err(failure);
                }
                started => return started,
            }
        }
    }

    /// Lets later sessions start, when earlier failures had a cause that is gone.
    pub fn allow_new_starts(&self) {
        if !self.verdicts().is_broken(Rule::SessionIdUnique) {
            self.notes().failed_starts = 0;
        }
    }

    /// A request that is lost and leads to no session is made again, for a session of its own.
    async fn attempt<'c>(
        &'c self,
        channel: &'c Channel,
        starter: &Starter,
        prompt: &Prompt,
        wait: Duration,
    ) -> Result<Conversation<'c>, NoSession> {
        let mut retries = Retries::default();
        loop {
            let started = self.request(channel, starter, prompt, wait).await;
            let is_lost = matches!(started, Err(NoSession::Lost(_)));
            if !is_lost || retries.after("the request").await != Retry::Again {
                return started;
            }
        }
    }

    async fn request<'c>(
        &'c self,
        channel: &'c Channel,
        starter: &Starter,
        prompt: &Prompt,
        wait: Duration,
    ) -> Result<Conversation<'c>, NoSession> {
        let log = &self.endpoint.log;
        if let Some(why) = log.ended(channel.link) {
            return Err(NoSession::Refused(why));
        }
        let input = json!({"kind": "user_input", "text": prompt.text});
        let (url, body) = match starter {
            Starter::Sessions(url) => (url, json!({"user_message": prompt.text})),
            Starter::Messages(url) => (url, input),
            Starter::Frame => {
                // A frame gets no answer that would tell which of the two forms is wanted.
                let both = merged(input, json!({"user_message": prompt.text}));
                let (request, _) = channel.send(&both, None).await;
                return self.own(channel, starter, prompt, request, wait).await;
            }
        };
        let request = log.sending(channel.link, &body.to_string(), Sent::default());
        let mut post = client::post(url, "start a session", &request.text);
        post.untimed = true;
        let (refused, refusal) = tokio::sync::oneshot::channel();
        let (net, log) = (self.endpoint.net.clone(), Arc::clone(log));
        let (notes, index) = (Arc::downgrade(&self.notes), request.index);
        let posting = Task::spawn(async move {
            let recorder = net.recorder();
            let answer = net.send_recorded(post, &recorder).await;
            let exchange = recorder.exchange();
            let url = exchange.request.url.clone();
            if let Some(notes) = notes.upgrade() {
                lock(&notes).posts.insert(index, Arc::new(exchange));
            }
            let failure = match answer {
                // Hanging up early could cancel a session that runs within its request.
                Ok(mut response) if response.is_success() => {
                    while let Ok(Some(_)) = response.chunk().await {}
                    return;
                }
                Ok(response) if loss::is_gateway_status(response.status) => {
                    net.losses()
                        .add(&NetError::gateway(&format!("HTTP {}", response.status)));
                    NoSession::Lost(format!("POST {url} answered {}", response.status))
                }
                Ok(response) => {
                    NoSession::Refused(format!("POST {url} answered {}", response.status))
                }
                Err(error) if error.is_lost() => {
                    net.losses().add(&error);
                    NoSession::Lost(error.message)
                }
                Err(error) => {
                    if error.kind == NetErrorKind::Connect {
                        log.stop
                            .stop(format!("the producer stopped answering: {error}"));
                    }
                    NoSession::Refused(error.message)
                }
            };
            refused.send(failure).ok();
        });
        self.notes().pending.push(posting);
        let mut claim = std::pin::pin!(self.own(channel, starter, prompt, request, wait));
        let failure = tokio::select! {
            biased;
            claimed = &mut claim => return claimed,
            Ok(failure) = refusal => failure,
        };
        // It may be only the answer that was lost.
        if matches!(failure, NoSession::Lost(_))
            && let Ok(Ok(talk)) = timeout(MATCH_WAIT * 2 + self.endpoint.log.lag(), claim).await
        {
            return Ok(talk);
        }
        Err(failure)
    }

    async fn own<'c>(
        &'c self,
        channel: &'c Channel,
        starter: &Starter,
        prompt: &Prompt,
        request: Arc<Message>,
        wait: Duration,
    ) -> Result<Conversation<'c>, NoSession> {
        let log = &self.endpoint.log;
        let cursor = log.cursor_at(channel.link, request.index);
        let Some(first) = self
            .first_event(cursor.clone(), prompt, &request, wait)
            .await
        else {
            return Err(log
                .ended(channel.link)
                .map_or(NoSession::Silent(request), NoSession::Refused));
        };
        let session = first.session().unwrap_or_default().to_owned();
        let mut notes = self.notes();
        notes.starter = Some(starter.clone());
        notes.echoes |= first.str("request_text") == Some(&prompt.text);
        let reused = notes.own_sessions.iter().any(|own| own.session == session);
        self.verdicts().check(Rule::SessionIdUnique, !reused, || {
            let got = format!("{session:?} again");
            Finding::of(&first, "session_id", "a new ID for a new request", got)
        });
        if reused {
            notes.failed_starts = MAX_FAILED_STARTS;
        }
        let negotiated = notes.negotiating;
        notes.own_sessions.push(OwnSession {
            link: channel.link,
            session: session.clone(),
            prompt: prompt.clone(),
            negotiated,
            guard: None,
            backlogged: false,
            request,
            concurrent: false,
            until: log.now(),
            silent_for: None,
            finished: false,
        });
        let number = notes.own_sessions.len() - 1;
        Ok(Conversation::new(self, channel, session, number, cursor))
    }

    /// The first event of the session that a request started.
    async fn first_event(
        &self,
        mut cursor: Cursor,
        prompt: &Prompt,
        request: &Message,
        wait: Duration,
    ) -> Option<Arc<Message>> {
        let earlier = self
            .endpoint
            .log
            .select(|event| event.index < request.index && event.session().is_some());
        let known: HashSet<_> = earlier.iter().filter_map(|event| event.session()).collect();
        let echoes = self.notes().echoes;
        let ours = self.notes().own_sessions.clone();
        let mut foreign = HashSet::new();
        let mut until = Instant::now() + wait;
        let mut doubtful = None;
        while let Waited::Got(event) = cursor.find(until, &|event| event.session().is_some()).await
        {
            let id = event.session().unwrap_or_default();
            let started = event.is(Kind::Started);
            let alike = resembles(&event.value["request_text"], &prompt.text);
            let doubt = if known.contains(id) {
                let redelivered = || earlier.iter().any(|other| other.value == event.value);
                let is_ours = ours.iter().any(|own| own.session == id);
                // Under a rate limit, a session's start can come after its first critical event.
                let had_start = || {
                    earlier
                        .iter()
                        .any(|it| it.is(Kind::Started) && it.session() == Some(id))
                };
                (started && is_ours && had_start() && !redelivered()).then_some(MATCH_WAIT * 3)
            } else if started && alike {
                return Some(event);
            } else if started && echoes {
                foreign.insert(id.to_owned());
                None
            } else {
                (!foreign.contains(id)).then_some(MATCH_WAIT)
            };
            if let Some(doubt) = doubt.filter(|_| doubtful.is_none()) {
                until = until.min(Instant::now() + doubt + self.endpoint.log.lag());
                doubtful = Some(event);
            }
        }
        doubtful
    }
}

/// Whether a session's `request_text` could be this prompt, cut short or with a secret masked.
fn resembles(request_text: &Value, prompt: &str) -> bool {
    let Some(text) = request_text.as_str() else {
        return true;
    };
    let ends = |text: &str| {
        let words: Vec<_> = text.split_whitespace().map(str::to_owned).collect();
        words[words.len().saturating_sub(4)..].to_vec()
    };
    let stem = text.trim().trim_end_matches(['.', '…']);
    prompt.trim().starts_with(stem) || text.contains(prompt.trim()) || ends(text) == ends(prompt)
}
