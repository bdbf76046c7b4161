//! Tests a producer, for `aaep::run`: starts sessions, records them, and judges the recording.

mod channel;
mod consent;
mod conversation;
mod driver;
mod endpoint;
mod excuses;
mod manifest;
mod negotiation;
mod prompts;
mod review;
mod unconsented;

use std::{sync::Arc, time::Duration};

use futures_util::future::{join, join_all};
use serde_json::{Value, json};
use tokio::{sync::Semaphore, time::sleep};

use self::{
    channel::{Channel, Refusal},
    consent::Sessions,
    driver::{Driver, NoSession, Starter},
    endpoint::{Endpoint, Route},
    prompts::Intent,
    review::Stream,
};
pub use self::{
    endpoint::parse_endpoint,
    prompts::{Prompt, Prompts},
};
use super::{
    evidence::Observed,
    message::{ACCEPTED, Kind, REQUEST, VERSION, merged, new_id},
    rule::Rule,
    verdicts::Finding,
    wire::{
        HttpLayout, Log, Task, Waited,
        retry::{Retries, Retry},
    },
};
use crate::{
    engine::Fatal,
    net::{Identity, Net, is_loopback, jwk::Key},
};

/// How long the kit listens after the last session, for events that should not come.
const LINGER: Duration = Duration::from_millis(700);

#[derive(Clone)]
pub struct Settings {
    pub endpoint: String,
    pub level: u8,
    pub dialect: Option<HttpLayout>,
    pub prompts: Prompts,
    /// Listen for this long, and start nothing.
    pub watch: Option<Duration>,
    pub read_only: bool,
    pub has_credentials: bool,
    pub jobs: usize,
    /// Keys for signed manifests.
    pub keys: Vec<Key>,
    /// The selected tests. Traffic that none of them needs is not made.
    pub rules: Vec<Rule>,
}

impl Settings {
    /// The built-in confirmation prompt asks for an action, which a producer that never confirms
    /// would take.
    fn may_ask_for(&self, intent: Intent) -> bool {
        intent != Intent::Confirmation || !self.read_only || self.prompts.has(intent)
    }
}

/// A handshake from a subscriber that can reply, with these further capabilities.
fn request(capabilities: Value) -> Value {
    let replies = json!({
        "supports_confirmation_reply": true,
        "supports_clarification_reply": true,
        "supported_conformance_levels": [1, 2, 3],
    });
    json!({
        "type": REQUEST,
        "aaep_version": VERSION,
        // A producer may take a known subscriber for one that has come back (8.7).
        "subscriber_id": new_id("agent-tck"),
        "capabilities": merged(replies, capabilities),
    })
}

/// Terms under which a producer has no reason to hold anything back.
fn unshaped() -> Value {
    json!({
        "coalesce_boundaries": ["none", "word", "sentence", "paragraph", "completion"],
        "cognitive_load": "high",
    })
}

pub async fn test(settings: &Settings, net: &Net, log: &Arc<Log>) -> Result<Observed, Fatal> {
    let _meter = Task::spawn(Arc::clone(log).measure_lag());
    let (endpoint, channel) = tokio::select! {
        found = Endpoint::discover(net, log, settings) => found?,
        () = log.stop.stopped() => return Err(Fatal(log.stop.reason().unwrap_or_default())),
    };
    let driver = Driver::new(endpoint, settings);
    let mut streams = vec![Stream::of(&channel)];
    tokio::select! {
        driven = drive(&driver, channel, &mut streams) => driven?,
        () = log.stop.stopped() => {}
    }
    let dialect = match (&driver.endpoint.route, &driver.notes().starter) {
        (Route::Socket(_), _) => HttpLayout::Websocket,
        (Route::Subscribed(_), _) => HttpLayout::Sse,
        (_, Some(Starter::Messages(_))) => HttpLayout::Messages,
        _ => HttpLayout::Sessions,
    };
    Ok(review::review(&driver, &streams, dialect))
}

async fn drive(
    driver: &Driver<'_>,
    mut channel: Channel,
    streams: &mut Vec<Stream>,
) -> Result<(), Fatal> {
    let (settings, endpoint) = (driver.settings, &driver.endpoint);
    let guarded = inspect_transport(driver, &channel).await;
    if let Some(span) = settings.watch {
        let until = tokio::time::Instant::now() + span;
        // A producer may close a stream whenever it likes; a subscriber then opens another.
        while let Waited::Ended(_) = endpoint
            .log
            .cursor(channel.link)
            .find(until, &|_| false)
            .await
        {
            sleep(LINGER).await;
            let Some(next) = next_stream(driver, streams).await else {
                return Ok(());
            };
            channel = next;
            if tokio::time::Instant::now() >= until {
                break;
            }
        }
    } else {
        let mut retries = Retries::default();
        loop {
            let conversed = converse(driver, &channel, guarded).await;
            if conversed.is_ok() {
                channel.drain(driver.timeout()).await;
                sleep(LINGER).await;
            }
            // A stream that breaks cuts the sessions short, through no known fault of the producer.
            if !channel.was_cut() || retries.after("the event stream").await != Retry::Again {
                break conversed?;
            }
            channel.unsubscribe().await;
            let Some(next) = next_stream(driver, streams).await else {
                return Ok(());
            };
            channel = next;
            driver.allow_new_starts();
            driver
                .notes()
                .own_sessions
                .iter_mut()
                .for_each(|own| own.finished = true);
        }
        if endpoint.log.ended(channel.link).is_some() {
            one_stream_each(driver, streams).await;
            let Some(next) = next_stream(driver, streams).await else {
                return Ok(());
            };
            channel = next;
        }
    }
    if let Some(last) = streams.last_mut() {
        // An answer to the handshake may have come late.
        *last = Stream::of(&channel);
        let lasted = endpoint.log.ended(channel.link).is_none();
        last.until = lasted.then(|| endpoint.log.now());
    }
    channel.unsubscribe().await;
    drop(channel);
    if settings
        .rules
        .iter()
        .any(|rule| rule.conformance_level() == 3)
    {
        driver.notes().negotiating = true;
        negotiation::run(driver).await;
    }
    Ok(())
}

/// A new channel after the producer closed one. If there can be none, it has died.
async fn reopen(driver: &Driver<'_>) -> Option<Channel> {
    let (endpoint, level) = (&driver.endpoint, driver.settings.level);
    let again = endpoint.connect(&request(unshaped()), level, true).await;
    let died = |refusal: Refusal| {
        let why = format!("the producer stopped answering: {}", refusal.reason());
        endpoint.log.stop.stop(why)
    };
    again.map_err(died).ok()
}

async fn still_answers(driver: &Driver<'_>) -> bool {
    let Some(channel) = reopen(driver).await else {
        return false;
    };
    channel.unsubscribe().await;
    true
}

/// As `reopen`, for a channel whose sessions are to be judged.
async fn next_stream(driver: &Driver<'_>, streams: &mut Vec<Stream>) -> Option<Channel> {
    let channel = reopen(driver).await?;
    streams.push(Stream::of(&channel));
    Some(channel)
}

/// For a producer that ends the stream with the session, which cut the others short.
async fn one_stream_each(driver: &Driver<'_>, streams: &mut Vec<Stream>) {
    let why = "the producer closed the stream before the test was over";
    driver.untestable(&consent::need_accept(), why);
    driver.untestable(&[Rule::Blocks, Rule::RejectHonoured], why);
    for intent in Intent::ALL
        .into_iter()
        .filter(|intent| driver.settings.may_ask_for(*intent))
    {
        let Some(channel) = next_stream(driver, streams).await else {
            return;
        };
        driver.allow_new_starts();
        let prompt = driver.settings.prompts.first(intent);
        if let Ok(mut conversation) = driver.start(&channel, &prompt, driver.timeout()).await {
            conversation.finish("reject").await;
        }
        channel.unsubscribe().await;
    }
}

/// The sessions of levels 1 and 2, all at once.
async fn converse(driver: &Driver<'_>, channel: &Channel, guarded: bool) -> Result<(), Fatal> {
    let Settings {
        prompts,
        level,
        rules,
        ..
    } = driver.settings;
    let sessions = Sessions {
        driver,
        channel,
        slots: Semaphore::new(driver.settings.jobs),
        guarded,
        turn: Default::default(),
    };
    let slot = sessions.slots.acquire().await;
    let mut first = match driver
        .start_first(channel, &prompts.first(Intent::Plain))
        .await
    {
        Ok(first) => first,
        Err(NoSession::Refused(why)) => {
            let advice = "AAEP defines no way to start one. Start sessions yourself, and pass --watch SECONDS";
            return Err(Fatal(format!("cannot start a session: {why}.\n{advice}")));
        }
        Err(silent) => {
            sessions.no_session(&silent);
            return Ok(());
        }
    };
    let interactive = *level > 1
        && rules
            .iter()
            .any(|rule| rule.conformance_level() < 3 || consent::need_accept().contains(rule));
    let mut planned = Vec::new();
    // Those that wait for a timeout start first.
    for intent in Intent::ALL.into_iter().rev() {
        let withheld = !driver.settings.may_ask_for(intent);
        let all = prompts.all(intent).into_iter().enumerate();
        planned.extend(all.skip(usize::from(withheld || intent == Intent::Plain)));
    }
    let tool = prompts.first(Intent::Tool);
    let text = format!("api_key={} {}", review::DECOY_KEY, tool.text);
    planned.push((1, Prompt { text, ..tool }));
    let sessions = &sessions;
    let rest = planned.into_iter().map(|(nth, prompt)| async move {
        match prompt.intent {
            Intent::Confirmation if interactive => {
                sessions.ask(prompt, Kind::Confirmation, nth == 0).await
            }
            Intent::Clarification if interactive => {
                sessions.ask(prompt, Kind::Clarification, true).await
            }
            _ => sessions.observe(prompt).await,
        }
    });
    let opening = async {
        first.finish("reject").await;
        drop(slot);
    };
    join(opening, join_all(rest)).await;
    Ok(())
}

/// Tells whether the producer refuses anonymous subscribers.
async fn inspect_transport(driver: &Driver<'_>, channel: &Channel) -> bool {
    let endpoint = &driver.endpoint;
    let opening = Arc::new(endpoint.log.opening(channel.link));
    let guarded = driver.settings.has_credentials && {
        let handshake = request(json!({}));
        let handshake = (!matches!(endpoint.route, Route::Open { .. })).then_some(&handshake);
        match Channel::open(endpoint, handshake, Identity::Anonymous, true).await {
            Ok(stranger) => {
                let answer = stranger
                    .answer_within(driver.timeout().min(consent::GRACE))
                    .await;
                let open = endpoint.log.ended(stranger.link).is_none();
                stranger.unsubscribe().await;
                !answer.map_or(open, |answer| answer.has_type(ACCEPTED))
            }
            Err(_) => true,
        }
    };
    let exposed = endpoint.base.scheme() == "http" && !is_loopback(&endpoint.base);
    let headers = opening.response.as_ref().map(|response| &response.headers);
    let media = headers.map(|headers| headers.get("content-type").unwrap_or("no content type"));
    let check = |rule, holds, at, expected, got: &str| {
        let finding = || Finding::new(at, expected, got).shown_by(Some(Arc::clone(&opening)));
        driver.verdicts().check(rule, holds, finding);
    };
    let (rule, at) = (Rule::Authenticated, "the connection");
    if is_loopback(&endpoint.base) && !driver.settings.has_credentials {
        // 8.2.7 lets local development do without, if the test says so.
        driver.inapplicable(
            &[rule],
            "a producer on loopback, tested without credentials, counts as local development",
        );
        let remark = "No authentication was tested. That will do for local development, and not in production (§8.2.7)";
        driver.notes().remarks.push(remark.into());
    } else {
        let expected = "subscribers without credentials to be refused";
        check(rule, guarded, at, expected, "one was served");
        let expected = "TLS, since it leaves this host";
        check(rule, !exposed, at, expected, "plain text");
    }
    let (rule, expected) = (Rule::EventStreamType, "text/event-stream");
    match media.filter(|_| !channel.is_socket()) {
        Some(media) => {
            let holds = media.to_lowercase().starts_with(expected);
            check(rule, holds, "Content-Type", expected, media);
        }
        None => driver.inapplicable(&[rule], "no event stream's headers were seen"),
    }
    guarded
}
