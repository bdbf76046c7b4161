//! Tests a subscriber, for `aaep::run`. The kit acts as the producer, and can see only what comes
//! back: replies, and whether the connection lasts.

mod attempt;
mod clarifications;
mod mock_producer;
mod questions;
mod review;
mod stimuli;
mod tester;

use std::{sync::Arc, time::Duration};

use tokio::{net::TcpStream, task::JoinSet, time::timeout};

use self::{
    mock_producer::{MockProducer, Peer},
    tester::Tester,
};
use super::{
    evidence::Observed,
    jws::Signer,
    producer::parse_endpoint,
    rule::Rule,
    wire::{
        HttpLayout, Log, Task, Waited, client,
        duplex::{self, Framing},
        host,
    },
};
use crate::{
    engine::{Fatal, console},
    net::{Net, server},
};

/// How long a subscriber below level 3 gets to speak first.
const FIRST_WORD: Duration = Duration::from_millis(400);

#[derive(Clone)]
pub struct Settings {
    /// The subscriber's address, or with `listen` the kit's own.
    pub address: String,
    pub listen: bool,
    pub framing: Option<Framing>,
    pub level: u8,
    pub rules: Vec<Rule>,
}

/// Gets hold of the subscriber, again and again if need be.
struct Caller<'a> {
    settings: &'a Settings,
    net: &'a Net,
    mock: Arc<MockProducer>,
    tasks: Vec<Task>,
    /// Each message goes in a POST of its own.
    posts: bool,
    /// It has let the whole wait for a handshake pass once, and is not waited for again.
    is_mute: bool,
}

pub async fn test(settings: &Settings, net: &Net, log: &Arc<Log>) -> Result<Observed, Fatal> {
    let mut caller = Caller {
        settings,
        net,
        mock: MockProducer::new(log, &settings.address, settings.level, Signer::new()?),
        tasks: vec![Task::spawn(Arc::clone(log).measure_lag())],
        posts: false,
        is_mute: false,
    };
    if settings.listen {
        caller.listen().await?;
    }
    let mock = Arc::clone(&caller.mock);
    let peer = tokio::select! {
        peer = caller.call() => peer.map_err(Fatal)?,
        () = log.stop.stopped() => return Err(Fatal(log.stop.reason().unwrap_or_default())),
    };
    let transport = match peer.writer.as_ref().map(|writer| writer.framing) {
        Some(Framing::Lines) => "tcp, ndjson",
        Some(Framing::Length) => "tcp, length",
        Some(Framing::NamedEvents) => HttpLayout::Sse.name(),
        Some(Framing::Whole) if !settings.address.starts_with("http") || settings.listen => {
            HttpLayout::Websocket.name()
        }
        _ => HttpLayout::Messages.name(),
    };
    let mut tester = Tester::new(caller, peer);
    tokio::select! {
        () = tester.run_tests() => {}
        () = log.stop.stopped() => {}
    }
    let mut verdicts = std::mem::take(&mut tester.verdicts);
    let name = review::review(&mock, &tester.issued, &mut verdicts);
    while let Some(peer) = mock.current() {
        mock.hang_up(peer.link);
    }
    Ok(Observed {
        verdicts,
        transport: transport.into(),
        name,
        ..Observed::default()
    })
}

async fn over_tcp(
    mock: Arc<MockProducer>,
    socket: TcpStream,
    framing: Option<Framing>,
    wait: Duration,
) {
    let framing = match framing {
        Some(framing) => framing,
        None => duplex::framing_of(&socket, wait)
            .await
            .unwrap_or(Framing::Lines),
    };
    host::converse(mock, duplex::tcp(socket, framing)).await;
}

impl Caller<'_> {
    /// At level 3 a handshake is due, and so gets the wait for any event.
    fn first_word(&self) -> Duration {
        match self.settings.level {
            3 if !self.is_mute => self.net.timeout(),
            _ => FIRST_WORD,
        }
    }

    async fn listen(&mut self) -> Result<(), Fatal> {
        let typed = self.settings.address.trim().trim_end_matches('/');
        let (scheme, place) = typed.split_once("://").unwrap_or(("http", typed));
        if !["http", "ws", "tcp"].contains(&scheme) {
            return Err(Fatal(format!(
                "--listen cannot serve {scheme}://; use http, ws or tcp"
            )));
        }
        let port = place.trim_start_matches(':');
        let place = port
            .parse::<u16>()
            .map_or(place.to_owned(), |port| format!("127.0.0.1:{port}"));
        let refuse = |error| Fatal(format!("cannot listen on {place}: {error}"));
        let (listener, address) = server::bind(&place).await.map_err(refuse)?;
        let mock = Arc::clone(&self.mock);
        let (framing, wait) = (self.settings.framing, self.first_word());
        self.tasks.push(match scheme {
            "tcp" => Task::spawn(async move {
                let mut sockets = JoinSet::new();
                while let Ok((socket, _)) = listener.accept().await {
                    while sockets.try_join_next().is_some() {}
                    sockets.spawn(over_tcp(Arc::clone(&mock), socket, framing, wait));
                }
            }),
            _ => {
                let router = host::router(
                    &mock,
                    &[HttpLayout::Messages, HttpLayout::Sse, HttpLayout::Websocket],
                );
                Task::spawn(server::serve(listener, router, None))
            }
        });
        let scheme = if scheme == "tcp" { "tcp" } else { "http" };
        console::out(&format!(
            "Waiting for the subscriber at {scheme}://{address}\n"
        ));
        Ok(())
    }

    async fn dial(&mut self) -> Result<(), String> {
        let (address, mock) = (self.settings.address.trim(), Arc::clone(&self.mock));
        let tcp = address
            .strip_prefix("tcp://")
            .or(Some(address).filter(|address| !address.contains("://")));
        let task = match tcp {
            Some(place) => {
                let connecting = timeout(
                    self.net.timeout(),
                    TcpStream::connect(place.trim_end_matches('/')),
                );
                let socket = connecting
                    .await
                    .map_err(|_| "no answer".to_owned())?
                    .map_err(|error| error.to_string())?;
                let wait = self.first_word();
                Task::spawn(over_tcp(mock, socket, self.settings.framing, wait))
            }
            None => {
                let (url, socket) = parse_endpoint(address).map_err(|fatal| fatal.0)?;
                self.posts = !socket;
                let told = Arc::clone(&mock);
                let posted = move |text: &str, lost| told.posted(text, lost);
                Task::spawn(host::converse(
                    mock,
                    client::dial(self.net, &url, socket, posted).await?,
                ))
            }
        };
        self.tasks.push(task);
        Ok(())
    }

    /// A connection, after any handshake that the subscriber opens it with.
    async fn call(&mut self) -> Result<Peer, String> {
        let mut wait = self.net.timeout();
        let (mock, address) = (Arc::clone(&self.mock), &self.settings.address);
        let patience = self.first_word();
        let mut arrivals = mock.arrivals.subscribe();
        let (known, began) = (mock.current(), tokio::time::Instant::now());
        if !self.settings.listen {
            self.dial()
                .await
                .map_err(|why| format!("cannot connect to {address}: {why}"))?;
            wait += patience;
        }
        if known.is_none() && timeout(wait, arrivals.changed()).await.is_err() {
            return Err(format!(
                "no subscriber connected in {wait:?}; --timeout sets the wait"
            ));
        }
        let link = mock.newest();
        if mock.peer(link).accepted.is_none() {
            // Time that went into telling the framing counts.
            let spent = if self.settings.listen {
                Duration::ZERO
            } else {
                began.elapsed()
            };
            let rest = patience.saturating_sub(spent).max(FIRST_WORD / 2) + mock.log.lag();
            let first = mock.log.cursor_at(link, 0).within(rest, |_| true).await;
            self.is_mute |= matches!(first, Waited::Silent);
        }
        Ok(mock.peer(link))
    }
}
