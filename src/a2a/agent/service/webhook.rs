//! Delivery of push notifications (§4.3.3, §13.2), to loopback only. The store calls it on each
//! event.

use std::{
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use http::{HeaderMap, HeaderValue, Method, header::AUTHORIZATION};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio_util::sync::{CancellationToken, DropGuard};
use url::{Host, Url};

use crate::{
    a2a::{
        agent::{
            call::{Error, put_header},
            chain::Next,
            json::text,
        },
        model::Dialect,
    },
    engine::spawn,
};

pub const TOKEN_HEADER: &str = "x-a2a-notification-token";

/// The low end of what §13.2 recommends.
const TIMEOUT: Duration = Duration::from_secs(10);
/// The waits before the second, third and fourth attempt.
const BACKOFF: [Duration; 3] = [
    Duration::from_millis(100),
    Duration::from_millis(400),
    Duration::from_millis(1600),
];

/// One attempt to hand one event to one webhook.
#[derive(Clone)]
pub struct Delivery {
    pub config: Value,
    /// The version that the webhook was registered in, and that its calls are written in.
    pub dialect: &'static Dialect,
    pub method: Method,
    pub headers: HeaderMap,
    pub payload: Value,
}

/// Makes an attempt, and tells whether the webhook acknowledged it.
pub type WebhookSender = Next<Delivery, bool>;

/// A config and its queue of events. Dropping it stops delivery at once, retries included.
pub struct Webhook {
    pub config: Value,
    pub serial: u64,
    queue: mpsc::UnboundedSender<Value>,
    _stop: DropGuard,
}

impl Webhook {
    pub fn new(config: Value, dialect: &'static Dialect, webhook_sender: WebhookSender) -> Self {
        static SERIAL: AtomicU64 = AtomicU64::new(1);
        let (queue, mut events) = mpsc::unbounded_channel();
        let stop = CancellationToken::new();
        let mut delivery = Delivery {
            config: config.clone(),
            dialect,
            method: Method::POST,
            headers: headers(&config).unwrap_or_default(),
            payload: Value::Null,
        };
        put_header(
            &mut delivery.headers,
            "content-type",
            dialect.rules.rest_media_types[0],
        );
        spawn(stop.clone().run_until_cancelled_owned(async move {
            while let Some(event) = events.recv().await {
                delivery.payload = event;
                let mut waits = BACKOFF.into_iter();
                while !webhook_sender.run(delivery.clone()).await
                    && let Some(wait) = waits.next()
                {
                    tokio::time::sleep(wait).await;
                }
            }
        }));
        Self {
            config,
            serial: SERIAL.fetch_add(1, Ordering::Relaxed),
            queue,
            _stop: stop.drop_guard(),
        }
    }

    pub fn notify(&self, event: &Value) {
        // The queue closes only when the runtime is shutting down.
        let _ = self.queue.send(event.clone());
    }
}

/// Refuses a config that the agent could not deliver to.
pub fn check(config: &Value) -> Result<(), Error> {
    loopback_url(config).and(headers(config)).map(drop)
}

/// The allowlist of §13.2: a test agent has no business calling any other machine.
fn loopback_url(config: &Value) -> Result<Url, Error> {
    let url = Url::parse(text(config, "/url")).map_err(|error| Error::invalid("url", error))?;
    let is_loopback = match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    if is_loopback && matches!(url.scheme(), "http" | "https") {
        return Ok(url);
    }
    Err(Error::invalid(
        "url",
        "this agent calls only HTTP webhooks on loopback",
    ))
}

fn headers(config: &Value) -> Result<HeaderMap, Error> {
    let value = |field: &str, text: &str| {
        HeaderValue::from_str(text.trim())
            .map_err(|_| Error::invalid(field, "does not fit in a header"))
    };
    let mut headers = HeaderMap::new();
    if let Some(given) = config.get("authentication") {
        let line = format!("{} {}", text(given, "/scheme"), text(given, "/credentials"));
        headers.insert(AUTHORIZATION, value("authentication", &line)?);
    }
    if config.get("token").is_some() {
        headers.insert(TOKEN_HEADER, value("token", text(config, "/token"))?);
    }
    Ok(headers)
}

/// The sender that really sends. It checks the address again, so that no layer can redirect it.
pub fn http_sender() -> WebhookSender {
    let clients: Arc<[OnceLock<Option<reqwest::Client>>; 2]> = Arc::default();
    Next::new(move |delivery: Delivery| {
        let body = match delivery.dialect.codec {
            Some(codec) => codec.write_delivery(delivery.payload),
            None => Some(delivery.payload),
        };
        let has_nothing_to_say = body.is_none();
        let request = loopback_url(&delivery.config).ok().and_then(|url| {
            let tls = url.scheme() == "https";
            let client = clients[usize::from(tls)]
                .get_or_init(|| client(tls))
                .as_ref()?;
            let request = client
                .request(delivery.method, url)
                .headers(delivery.headers);
            Some(request.body(body?.to_string()))
        });
        async move {
            let Some(request) = request else {
                return has_nothing_to_say;
            };
            let response = request.send().await;
            response.is_ok_and(|response| response.status().is_success())
        }
    })
}

fn client(tls: bool) -> Option<reqwest::Client> {
    let loopback = [
        SocketAddr::from((Ipv4Addr::LOCALHOST, 0)),
        SocketAddr::from((Ipv6Addr::LOCALHOST, 0)),
    ];
    let builder = reqwest::Client::builder()
        .no_proxy()
        .redirect(reqwest::redirect::Policy::none())
        .resolve_to_addrs("localhost", &loopback)
        .timeout(TIMEOUT);
    // Reading the system's certificates is slow, and plain HTTP needs none.
    let builder = if tls {
        builder
    } else {
        builder.tls_certs_only([])
    };
    builder.build().ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_loopback_urls_are_taken() {
        let taken = |url| check(&json!({"url": url})).is_ok();
        for url in [
            "http://127.0.0.1:1/a",
            "https://LOCALHOST/",
            "http://[::1]:1",
        ] {
            assert!(taken(url), "{url}");
        }
        for url in [
            "https://example.invalid/",
            "http://localhost.example.invalid/",
            "http://127.0.0.1@example.invalid/",
            "http://192.0.2.1/",
            "ftp://127.0.0.1/",
            "no url",
        ] {
            assert!(!taken(url), "{url}");
        }
    }

    #[tokio::test]
    async fn a_failed_delivery_is_retried_before_the_next_event_goes() {
        let (seen, mut attempts) = mpsc::unbounded_channel();
        let count = AtomicU64::new(0);
        let webhook_sender = Next::new(move |delivery: Delivery| {
            seen.send(delivery.payload).unwrap();
            std::future::ready(count.fetch_add(1, Ordering::Relaxed) > 0)
        });
        let webhook = Webhook::new(json!({}), crate::a2a::model::COMMON, webhook_sender);
        webhook.notify(&json!(1));
        webhook.notify(&json!(2));
        for expected in [1, 1, 2] {
            assert_eq!(attempts.recv().await, Some(json!(expected)));
        }
        drop(webhook);
        assert_eq!(attempts.recv().await, None);
    }
}
