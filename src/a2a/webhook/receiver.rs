//! The server that takes an agent's webhook calls.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
    sync::{Arc, Mutex},
};

use axum::{
    Router,
    body::to_bytes,
    extract::{Request, State},
    http::StatusCode,
};
use tokio::{net::TcpListener, sync::watch, task::JoinHandle};
use url::{Host, Url};
use uuid::Uuid;

use super::Delivery;
use crate::net::lock;
use crate::{
    a2a::{
        interface::Interface,
        watch::{Findings, deliveries},
    },
    engine::{self, Exchange, Halt, Response, Wire},
    net,
};

/// The kit's tasks make a handful of small events. More is a flood, and is refused.
const LARGEST_BODY: usize = 1 << 20;
const MOST_BYTES_PER_WEBHOOK: usize = 2 << 20;
const MOST_CALLS_PER_WEBHOOK: usize = 1000;

struct Hook {
    url: String,
    interface: Arc<Interface>,
    trial: String,
    deliveries: watch::Sender<Vec<Delivery>>,
}

type Hooks = Arc<Mutex<HashMap<String, Arc<Hook>>>>;

pub struct Receiver {
    origin: String,
    hooks: Hooks,
    server: JoinHandle<()>,
}

impl Receiver {
    /// Listens on loopback, or on every address if the agent is to come by another name.
    pub async fn start(host: Option<&str>) -> Result<Self, Halt> {
        let mut origin = Self::origin(host).map_err(Halt::KitError)?;
        let address: IpAddr = match (origin.host(), net::is_loopback(&origin)) {
            (Some(Host::Ipv6(address)), true) => address.into(),
            (Some(Host::Ipv4(address)), true) => address.into(),
            (_, true) => Ipv4Addr::LOCALHOST.into(),
            (Some(Host::Ipv6(_)), false) => Ipv6Addr::UNSPECIFIED.into(),
            (_, false) => Ipv4Addr::UNSPECIFIED.into(),
        };
        let port = origin.port().unwrap_or(0);
        let failed = |error| {
            Halt::KitError(format!(
                "cannot listen for webhook calls on {address}, port {port}: {error}"
            ))
        };
        let listener = TcpListener::bind((address, port)).await.map_err(failed)?;
        origin
            .set_port(Some(listener.local_addr().map_err(failed)?.port()))
            .ok();
        let hooks = Hooks::default();
        let router = Router::new()
            .fallback(receive)
            .with_state(Arc::clone(&hooks));
        let server = tokio::spawn(net::server::serve(listener, router, None));
        Ok(Self {
            origin: origin.origin().ascii_serialization(),
            hooks,
            server,
        })
    }

    /// Reads `--webhook-host`: a host, with a port if it must be a fixed one.
    pub fn origin(host: Option<&str>) -> Result<Url, String> {
        let host = host.unwrap_or("127.0.0.1");
        let bare = host.strip_prefix("http://").unwrap_or(host);
        let bare = if bare.parse::<Ipv6Addr>().is_ok() {
            format!("[{bare}]")
        } else {
            bare.to_owned()
        };
        let url = Url::parse(&format!("http://{bare}"))
            .ok()
            .filter(|url| url.path() == "/" && url.username().is_empty());
        url.ok_or_else(|| format!("--webhook-host takes HOST or HOST:PORT, not {host:?}"))
    }

    pub fn register(
        &self,
        interface: &Arc<Interface>,
        trial: &str,
    ) -> (String, watch::Receiver<Vec<Delivery>>) {
        let path = format!("/webhook/{}", Uuid::new_v4());
        let url = format!("{}{path}", self.origin);
        let (deliveries, heard) = watch::channel(Vec::new());
        let hook = Hook {
            url: url.clone(),
            interface: Arc::clone(interface),
            trial: trial.to_owned(),
            deliveries,
        };
        lock(&self.hooks).insert(path, Arc::new(hook));
        (url, heard)
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn receive(State(hooks): State<Hooks>, request: Request) -> StatusCode {
    let (head, body) = request.into_parts();
    let Some(hook) = lock(&hooks).get(head.uri.path()).cloned() else {
        return StatusCode::NOT_FOUND;
    };
    let Ok(body) = to_bytes(body, LARGEST_BODY).await else {
        return StatusCode::PAYLOAD_TOO_LARGE;
    };
    // Some agents check that an address is alive before they register it.
    if body.is_empty() && head.method.is_safe() {
        return StatusCode::OK;
    }
    if is_flooded(&hook.deliveries.borrow()) {
        return StatusCode::TOO_MANY_REQUESTS;
    }
    let headers = head.headers.iter().map(|(name, value)| {
        (
            name.to_string(),
            String::from_utf8_lossy(value.as_bytes()).into_owned(),
        )
    });
    let request = engine::Request {
        method: head.method.to_string(),
        url: hook.url.clone(),
        headers: headers.collect(),
        body: String::from_utf8_lossy(&body).into_owned(),
    };
    let mut findings = Findings::default();
    let payload = deliveries::check(&request, &mut findings);
    let exchange = Arc::new(Exchange {
        wire: Wire::Inbound,
        label: "webhook call".into(),
        request,
        response: Some(Response {
            status: 200,
            ..Response::default()
        }),
        ..Exchange::default()
    });
    findings.attach(&exchange, &hook.trial);
    lock(&hook.interface.board).post(&findings);
    hook.deliveries
        .send_modify(|all| all.push(Delivery { exchange, payload }));
    StatusCode::OK
}

fn is_flooded(deliveries: &[Delivery]) -> bool {
    let bytes: usize = deliveries
        .iter()
        .map(|delivery| delivery.exchange.request.body.len())
        .sum();
    deliveries.len() >= MOST_CALLS_PER_WEBHOOK || bytes >= MOST_BYTES_PER_WEBHOOK
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_host_may_have_a_port_or_be_an_ipv6_address() {
        let read = |host| Receiver::origin(Some(host)).map(String::from);
        assert_eq!(read("ci.example:8080").unwrap(), "http://ci.example:8080/");
        assert_eq!(read("::1").unwrap(), "http://[::1]/");
        assert!(
            read("https://ci.example/hook")
                .unwrap_err()
                .contains("HOST:PORT")
        );
    }
}
