//! A gateway in front of the reference agent, which a test tells how to behave.

use std::{
    io,
    net::SocketAddr,
    sync::{
        Arc, LazyLock, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
};

use axum::body::Body;
use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::{Request, Response, request::Parts};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper_util::{
    client::legacy::{Client, connect::HttpConnector},
    rt::{TokioExecutor, TokioIo},
    server::conn::auto,
};
use rustls::ServerConfig;
use serde_json::Value;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpSocket,
    runtime::Runtime,
    task::{JoinHandle, JoinSet},
};
use tokio_rustls::TlsAcceptor;

use crate::support::{Kit, Run, Server};

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

pub const BINDINGS: [&str; 3] = ["grpc", "jsonrpc", "http_json"];

/// A run against this address that also knows the two scenarios of `calls.acts.yaml`.
pub fn suite_at(url: &str) -> Kit {
    let kit = Kit::new().file("calls.acts.yaml", include_str!("calls.acts.yaml"));
    kit.args(["--sut-host", url, "--scenarios", "calls.acts.yaml"])
}

/// A run of just those two.
pub fn calls_to(url: &str) -> Kit {
    suite_at(url).args(["gets-through"])
}

#[derive(Clone)]
pub struct Seen {
    pub head: Parts,
    pub body: Bytes,
    /// An earlier request came on the same connection.
    pub reused: bool,
}

impl Seen {
    pub fn header(&self, name: &str) -> &str {
        self.head
            .headers
            .get(name)
            .map_or("", |value| value.to_str().unwrap())
    }

    pub fn path(&self) -> &str {
        self.head.uri.path()
    }

    /// None for the card, and whatever else is no call.
    pub fn binding(&self) -> Option<&'static str> {
        let prefixes = ["/lf.a2a", "/rpc", "/rest"];
        Some(
            BINDINGS[prefixes
                .iter()
                .position(|prefix| self.path().starts_with(prefix))?],
        )
    }

    pub fn is_grpc(&self) -> bool {
        self.binding() == Some("grpc")
    }

    pub fn mentions(&self, text: &str) -> bool {
        format!("{:?} {:?}", self.head, self.body).contains(text)
    }

    pub fn is_send(&self) -> bool {
        ["SendMessage", "SendStreamingMessage", "/message:"]
            .iter()
            .any(|name| self.mentions(name))
    }
}

pub enum Reply {
    Forward,
    With(Response<Body>),
    Never,
    HangUp,
    Around(Box<dyn FnOnce(Answering) -> Answering + Send>),
}

pub type Answering = BoxFuture<'static, io::Result<Response<Body>>>;

impl Reply {
    /// `wrap` gets the forwarding of the request, which has not begun.
    pub fn around<F>(wrap: impl FnOnce(Answering) -> F + Send + 'static) -> Self
    where
        F: Future<Output = io::Result<Response<Body>>> + Send + 'static,
    {
        Self::Around(Box::new(|forward| Box::pin(wrap(forward))))
    }
}

pub fn reply(status: u16, headers: &[(&str, &str)], body: impl Into<Body>) -> Reply {
    let start = Response::builder().status(status);
    let built = headers
        .iter()
        .fold(start, |built, (name, value)| built.header(*name, *value));
    Reply::With(built.body(body.into()).unwrap())
}

/// A refusal in the form of the request's binding.
pub fn refuse(seen: &Seen, http: u16, grpc: &str, headers: &[(&str, &str)]) -> Reply {
    if seen.is_grpc() {
        let status = [("content-type", "application/grpc"), ("grpc-status", grpc)];
        reply(200, &[&status, headers].concat(), "")
    } else {
        reply(http, headers, "")
    }
}

/// A loopback port that is ours, and that refuses connections until something listens on it.
pub struct Port {
    socket: TcpSocket,
    pub address: SocketAddr,
}

impl Port {
    pub fn new() -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
        let address = socket.local_addr().unwrap();
        Self { socket, address }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn listen(self) -> tokio::net::TcpListener {
        let _inside = RUNTIME.enter();
        self.socket.listen(1024).unwrap()
    }
}

type Rule = Box<dyn Fn(&Seen) -> Reply + Send + Sync>;
type CardEdit = Box<dyn Fn(&mut Value) + Send + Sync>;

pub struct Plan {
    agent: Server,
    pub port: Port,
    tls: Option<ServerConfig>,
    rule: Rule,
    edit: CardEdit,
}

impl Plan {
    /// `variants` are those of the agent behind the gateway.
    pub fn new(variants: &[&str]) -> Self {
        let args: Vec<_> = variants
            .iter()
            .flat_map(|name| ["--variant", name])
            .collect();
        Self::before(Server::reference(&args))
    }

    pub fn before(agent: Server) -> Self {
        Self {
            agent,
            port: Port::new(),
            tls: None,
            rule: Box::new(|_| Reply::Forward),
            edit: Box::new(|_| ()),
        }
    }

    pub fn tls(self, config: ServerConfig) -> Self {
        Self {
            tls: Some(config),
            ..self
        }
    }

    pub fn rule(self, rule: impl Fn(&Seen) -> Reply + Send + Sync + 'static) -> Self {
        Self {
            rule: Box::new(rule),
            ..self
        }
    }

    /// Changes the card, after its addresses have been made the gateway's.
    pub fn card(self, edit: impl Fn(&mut Value) + Send + Sync + 'static) -> Self {
        Self {
            edit: Box::new(edit),
            ..self
        }
    }

    pub fn start(self) -> Front {
        let scheme = if self.tls.is_some() { "https" } else { "http" };
        let acceptor = self.tls.map(|mut config| {
            config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
            TlsAcceptor::from(Arc::new(config))
        });
        let mut connector = HttpConnector::new();
        connector.set_nodelay(true);
        let gateway = Arc::new(Gateway {
            address: self.port.address,
            scheme,
            upstream: self.agent.url.clone(),
            client: Client::builder(TokioExecutor::new())
                .http2_only(true)
                .build(connector),
            rule: self.rule,
            edit: self.edit,
            seen: Mutex::default(),
        });
        let (listener, shared) = (self.port.listen(), Arc::clone(&gateway));
        let task = RUNTIME.spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((socket, _)) = listener.accept().await {
                socket.set_nodelay(true).ok();
                let (gateway, acceptor) = (Arc::clone(&shared), acceptor.clone());
                connections.spawn(async move {
                    match acceptor {
                        None => gateway.converse(socket).await,
                        Some(tls) => gateway.converse(tls.accept(socket).await.ok()?).await,
                    }
                });
            }
        });
        Front {
            url: format!("{scheme}://{}", gateway.address),
            address: gateway.address,
            gateway,
            task,
            _agent: self.agent,
        }
    }
}

struct Gateway {
    address: SocketAddr,
    scheme: &'static str,
    upstream: String,
    client: Client<HttpConnector, Full<Bytes>>,
    rule: Rule,
    edit: CardEdit,
    seen: Mutex<Vec<Seen>>,
}

impl Gateway {
    async fn converse(
        self: Arc<Self>,
        socket: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    ) -> Option<()> {
        let served = AtomicUsize::new(0);
        let service = hyper::service::service_fn(move |request| {
            Arc::clone(&self).answer(request, served.fetch_add(1, Ordering::Relaxed) > 0)
        });
        let mut builder = auto::Builder::new(TokioExecutor::new());
        builder.http2().max_pending_accept_reset_streams(1024);
        builder
            .serve_connection(TokioIo::new(socket), service)
            .await
            .ok()
    }

    async fn answer(
        self: Arc<Self>,
        request: Request<Incoming>,
        reused: bool,
    ) -> io::Result<Response<Body>> {
        let (head, body) = request.into_parts();
        let body = body.collect().await.map_err(io::Error::other)?.to_bytes();
        let seen = Seen { head, body, reused };
        self.seen.lock().unwrap().push(seen.clone());
        let reply = (self.rule)(&seen);
        match reply {
            Reply::Forward => self.forward(seen).await,
            Reply::With(response) => Ok(response),
            Reply::Around(wrap) => wrap(Box::pin(async move { self.forward(seen).await })).await,
            Reply::Never => std::future::pending().await,
            Reply::HangUp => Err(io::Error::other("told to hang up")),
        }
    }

    async fn forward(&self, Seen { mut head, body, .. }: Seen) -> io::Result<Response<Body>> {
        let is_card = head.uri.path().ends_with("/agent-card.json");
        let target = format!("{}{}", self.upstream, head.uri.path_and_query().unwrap());
        (head.uri, head.version) = (target.parse().unwrap(), http::Version::HTTP_2);
        head.headers.remove("host");
        let answer = self
            .client
            .request(Request::from_parts(head, Full::new(body)))
            .await;
        let (mut head, body) = answer.map_err(io::Error::other)?.into_parts();
        head.version = http::Version::HTTP_11;
        if !is_card || head.status != 200 {
            return Ok(Response::from_parts(head, Body::new(body)));
        }
        let body = body.collect().await.map_err(io::Error::other)?.to_bytes();
        let text = String::from_utf8_lossy(&body)
            .replace(
                &self.upstream,
                &format!("{}://{}", self.scheme, self.address),
            )
            .replace(
                self.upstream.trim_start_matches("http://"),
                &self.address.to_string(),
            );
        let mut card = serde_json::from_str(&text)?;
        (self.edit)(&mut card);
        head.headers.remove("content-length");
        Ok(Response::from_parts(head, card.to_string().into()))
    }
}

pub struct Front {
    pub url: String,
    pub address: SocketAddr,
    gateway: Arc<Gateway>,
    task: JoinHandle<()>,
    _agent: Server,
}

impl Front {
    /// A run of the whole suite against this gateway.
    pub fn suite(&self) -> Kit {
        suite_at(&self.url)
    }

    /// A run of one send and one stream on each binding.
    pub fn kit(&self) -> Kit {
        calls_to(&self.url)
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.gateway.seen.lock().unwrap().clone()
    }

    pub fn saw(&self, text: &str) -> bool {
        self.seen().iter().any(|seen| seen.mentions(text))
    }
}

impl Drop for Front {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// The run passed, and its messages got through on exactly these bindings.
#[track_caller]
pub fn passes_on(run: &Run, bindings: &[&str]) {
    let report = run.exits(0).report();
    for requirement in ["CORE-SEND-001", "CORE-STREAM-001"] {
        let transports = &report["per_requirement"][requirement]["transports"];
        let passed: Vec<_> = BINDINGS
            .into_iter()
            .filter(|name| transports[name] == "PASS")
            .collect();
        assert_eq!(passed, bindings, "{requirement}\n{}", run.output());
    }
}

/// Points the card's interfaces of these bindings, as the card spells them, at another origin.
pub fn move_interfaces(card: &mut Value, bindings: &[&str], origin: &str) {
    for interface in card["supportedInterfaces"].as_array_mut().unwrap() {
        if bindings
            .iter()
            .any(|name| interface["protocolBinding"] == *name)
        {
            let url: url::Url = interface["url"].as_str().unwrap().parse().unwrap();
            interface["url"] = format!("{origin}{}", url.path().trim_end_matches('/')).into();
        }
    }
}

pub const EVERY_INTERFACE: [&str; 3] = ["GRPC", "JSONRPC", "HTTP+JSON"];
