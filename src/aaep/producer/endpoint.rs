//! Finds out which dialect a producer speaks, and at which URLs. Called first by `producer::test`.

use std::sync::{Arc, atomic::AtomicBool};

use serde_json::Value;
use url::Url;

use super::{
    Settings,
    channel::{Channel, Refusal},
    request, unshaped,
};
use crate::{
    aaep::{
        message::{REJECTED, show},
        wire::{HttpLayout, Log, PREFIX, client::under},
    },
    engine::Fatal,
    net::{Identity, Net, NetErrorKind},
};

/// The addresses of one dialect.
#[derive(Clone, Debug, PartialEq)]
pub enum Route {
    /// A stream that needs no handshake, and one address for everything that is posted.
    Open { events: Url, messages: Url },
    /// Appendix B.1, under this prefix.
    Subscribed(Url),
    /// Appendix B.2, as an http or https URL.
    Socket(Url),
}

#[derive(Clone)]
pub struct Endpoint {
    pub net: Net,
    pub log: Arc<Log>,
    /// The endpoint, without any path that belongs to a dialect.
    pub base: Url,
    pub route: Route,
    /// A handshake was lost, and may have made a subscription that the kit cannot close.
    pub may_have_orphan: Arc<AtomicBool>,
}

/// What the user typed, as an http or https URL, and whether it named a WebSocket.
pub fn parse_endpoint(typed: &str) -> Result<(Url, bool), Fatal> {
    let typed = typed.trim();
    let (scheme, rest) = typed.split_once("://").unwrap_or(("http", typed));
    let (scheme, socket) = match scheme.to_ascii_lowercase().as_str() {
        "http" => ("http", false),
        "https" => ("https", false),
        "ws" => ("http", true),
        "wss" => ("https", true),
        other => {
            return Err(Fatal(format!(
                "cannot use the scheme {other}://; use http, https, ws or wss"
            )));
        }
    };
    let url = Url::parse(&format!("{scheme}://{rest}"))
        .map_err(|error| Fatal(format!("the address is not a URL: {error}")))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Fatal::new(
            "the address holds credentials; pass them with --basic",
        ));
    }
    Ok((url, socket))
}

fn without(url: &Url, suffixes: &[&str]) -> Url {
    let path = url.path().trim_end_matches('/');
    let shorter = suffixes.iter().find_map(|suffix| path.strip_suffix(suffix));
    let mut url = url.clone();
    url.set_path(shorter.unwrap_or(path));
    url
}

/// The base, and the routes to try in order.
fn candidates(endpoint: &Url, socket: bool, dialect: Option<HttpLayout>) -> (Url, Vec<Route>) {
    let folder = without(
        endpoint,
        &[
            "/events",
            "/sessions",
            "/messages",
            "/subscriptions",
            "/replies",
            "/ws",
        ],
    );
    let base = without(&folder, &[PREFIX]);
    let prefix = under(&base, PREFIX);
    let open = |folder: &Url, messages| Route::Open {
        events: under(folder, "/events"),
        messages: under(folder, messages),
    };
    let sockets = [endpoint.clone(), under(&prefix, "/ws"), under(&base, "/ws")].map(Route::Socket);
    let plain = open(&base, "/messages");
    let appendix = Route::Subscribed(prefix.clone());
    let moved = [Route::Subscribed(base.clone()), open(&prefix, "/replies")];
    let mut routes = match dialect {
        Some(HttpLayout::Sessions | HttpLayout::Messages) => vec![plain],
        Some(HttpLayout::Sse) => [appendix].into_iter().chain(moved).collect(),
        Some(HttpLayout::Websocket) => sockets.into(),
        None if socket => sockets.into(),
        None => {
            // Only a handshake ties a stream to its terms, so Appendix B goes first.
            let streams = [appendix, plain].into_iter().chain(moved);
            streams.chain(sockets.into_iter().rev()).collect()
        }
    };
    routes.dedup();
    (base, routes)
}

impl Endpoint {
    /// The endpoint, and a first channel to it.
    pub async fn discover(
        net: &Net,
        log: &Arc<Log>,
        settings: &Settings,
    ) -> Result<(Self, Channel), Fatal> {
        let (typed, opening) = (&settings.endpoint, request(unshaped()));
        let (url, socket) = parse_endpoint(typed)?;
        let (base, routes) = candidates(&url, socket, settings.dialect);
        let mut tried = Vec::new();
        let (mut answered, mut locked, mut failures) = (false, false, 0);
        for route in routes {
            let endpoint = Self {
                net: net.clone(),
                log: Arc::clone(log),
                base: base.clone(),
                route,
                may_have_orphan: Arc::default(),
            };
            match endpoint.connect(&opening, settings.level, answered).await {
                Ok(channel) => return Ok((endpoint, channel)),
                Err(Refusal::Rejected(why)) => {
                    return Err(Fatal(format!(
                        "{typed} refuses the kit's subscription: {why}"
                    )));
                }
                Err(Refusal::Status(status, what)) => {
                    answered = true;
                    locked |= matches!(status, 401 | 403);
                    tried.push(what);
                }
                Err(Refusal::Net(error)) => {
                    failures += usize::from(error.kind == NetErrorKind::Timeout);
                    let hopeless = matches!(
                        error.kind,
                        NetErrorKind::Connect | NetErrorKind::Tls | NetErrorKind::Local
                    );
                    if hopeless || failures == 2 {
                        return Err(Fatal(format!("cannot reach {typed}: {error}")));
                    }
                    tried.push(error.message);
                }
            }
        }
        tried.dedup();
        let tried = tried.join("\n  ");
        Err(Fatal(match locked {
            true => format!(
                "{typed} demands credentials, or refuses those given; pass --bearer or --header:\n  {tried}"
            ),
            false => format!("{typed} speaks no AAEP dialect that the kit knows:\n  {tried}"),
        }))
    }

    /// A channel that is ready for sessions. Level 1 makes the handshake only where one is needed;
    /// the others make it wherever it might be understood.
    pub async fn connect(
        &self,
        request: &Value,
        level: u8,
        alive: bool,
    ) -> Result<Channel, Refusal> {
        let optional = matches!(self.route, Route::Open { .. });
        let request = (level > 1 || !optional).then_some(request);
        let channel = Channel::open(self, request, Identity::Primary, alive).await?;
        // Below level 3 a producer need not answer, so this wait is short.
        let brief = std::time::Duration::from_secs(1).min(self.net.timeout());
        match channel
            .answer_within(brief)
            .await
            .filter(|_| channel.subscription().is_none())
        {
            Some(answer) if answer.has_type(REJECTED) && !optional => {
                Err(Refusal::Rejected(show(&answer.value)))
            }
            _ => Ok(channel),
        }
    }
}
