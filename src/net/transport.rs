//! Carries one request of `client` to its origin over a reused connection: reqwest for HTTP, and a
//! tonic channel for gRPC. Neither follows, decodes or judges anything.

use std::{
    cell::Cell,
    collections::HashMap,
    error::Error,
    io,
    sync::{
        Arc, Mutex, OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    task::Poll,
    time::Duration,
};

use bytes::Bytes;
use futures_util::stream;
use http::HeaderMap;
use http_body_util::{BodyExt, BodyStream, Full, StreamBody, combinators::UnsyncBoxBody};
use hyper_util::{client::proxy::matcher::Matcher, rt::TokioIo};
use tonic::transport::{Channel, Endpoint};
use tower::{ServiceExt, util::MapResponseLayer};
use url::Url;

use super::{
    NetError, Redactor, Settings,
    dial::{self, BoxError, Route, causes_of_type},
    tls::{Authorities, CertResolver, ClientCert},
};
use crate::engine::{Fatal, lock};

pub const USER_AGENT: &str = concat!("agent-tck/", env!("CARGO_PKG_VERSION"));

/// Of each kind, to one origin. Each holds tens of kilobytes, and a burst would leave hundreds.
const MOST_IDLE: usize = 16;
/// Under the two seconds after which the most impatient common servers drop an idle connection.
const IDLE_TIMEOUT: Duration = Duration::from_millis(1500);
const LONGEST_CONNECT: Duration = Duration::from_secs(10);
/// How much an HTTP/2 peer may send ahead on one stream, which the kit must then hold.
const STREAM_WINDOW: u32 = 64 * 1024;
const CONNECTION_WINDOW: u32 = 4 * 1024 * 1024;

pub type Body = UnsyncBoxBody<Bytes, BoxError>;

/// A request as it goes on the wire, secrets and all.
pub struct Outgoing {
    pub method: http::Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Bytes,
    pub grpc: bool,
    pub repeatable: bool,
    pub certificate: Option<ClientCert>,
}

pub struct Transport {
    authorities: Arc<Authorities>,
    proxies: Matcher,
    connect_timeout: Duration,
    redactor: Redactor,
    /// By origin and the address of the client certificate, since a connection proves an identity.
    pools: Mutex<HashMap<(String, usize), Arc<Pool>>>,
}

struct Pool {
    route: Route,
    http: OnceLock<Result<reqwest::Client, NetError>>,
    /// Keeps no connection for a later request.
    http_without_reuse: OnceLock<Result<reqwest::Client, NetError>>,
    /// A reused connection has ended before its answer, so what cannot be repeated gets a new one.
    drops_idle: AtomicBool,
    /// A gRPC call has a connection to itself, which comes back here only if the call ran to its
    /// end. Some servers answer one hang-up by closing the connection, under all other calls on it.
    idle_channels: Arc<Mutex<Vec<Channel>>>,
}

tokio::task_local! {
    /// Set when the request in this task opened a connection, and did not take an idle one.
    static CONNECTED: Cell<bool>;
}

impl Transport {
    pub fn new(settings: &Settings, redactor: &Redactor) -> Result<Self, Fatal> {
        Ok(Self {
            authorities: Authorities::load(&settings.ca_certs)?,
            proxies: Matcher::from_env(),
            // Shorter than the wait for an answer, so that the report names the connection.
            connect_timeout: settings.timeout.min(LONGEST_CONNECT).mul_f64(0.9),
            redactor: redactor.clone(),
            pools: Mutex::default(),
        })
    }

    pub fn route(&self, url: &Url, certificate: Option<ClientCert>) -> Route {
        let origin =
            Url::parse(&url.origin().ascii_serialization()).unwrap_or_else(|_| url.clone());
        let proxy = dial::proxy_for(&self.proxies, &origin);
        let credentials = proxy
            .as_ref()
            .and_then(|proxy| proxy.basic_auth()?.to_str().ok());
        if let Some(credentials) = credentials {
            self.redactor.add(credentials.trim_start_matches("Basic "));
        }
        Route {
            origin,
            proxy,
            authorities: Arc::clone(&self.authorities),
            resolver: CertResolver::new(certificate),
            connect_timeout: self.connect_timeout,
        }
    }

    pub async fn send(&self, request: &Outgoing) -> Result<http::Response<Body>, NetError> {
        let certificate = request.certificate.as_ref();
        let key = (
            request.url.origin().ascii_serialization(),
            certificate.map_or(0, |each| Arc::as_ptr(each).addr()),
        );
        let pool = Arc::clone(lock(&self.pools).entry(key).or_insert_with(|| {
            Arc::new(Pool {
                route: self.route(&request.url, certificate.cloned()),
                http: OnceLock::new(),
                http_without_reuse: OnceLock::new(),
                drops_idle: AtomicBool::new(false),
                idle_channels: Arc::default(),
            })
        }));
        let response = if request.grpc {
            pool.send_grpc(request).await?
        } else {
            pool.send_http(request).await?
        };
        pool.route.resolver.note_admission();
        Ok(response)
    }

    /// Closes the idle gRPC connections. Those of HTTP close by themselves.
    pub fn close_idle(&self) {
        for pool in lock(&self.pools).values() {
            lock(&pool.idle_channels).clear();
        }
    }
}

impl Pool {
    fn may_reuse(&self, request: &Outgoing) -> bool {
        request.repeatable || !self.drops_idle.load(Relaxed)
    }

    /// HTTP lets a server close an idle connection just as it is reused. That looks the same as a
    /// reset after the request arrived, so only a request that is safe to repeat goes again.
    fn may_resend(&self, request: &Outgoing, error: &(dyn Error + 'static)) -> bool {
        let dropped = was_dropped(error);
        self.drops_idle.fetch_or(dropped, Relaxed);
        was_not_processed(error) || (dropped && request.repeatable)
    }

    fn client(&self, reuse: bool) -> Result<reqwest::Client, NetError> {
        let cell = if reuse {
            &self.http
        } else {
            &self.http_without_reuse
        };
        cell.get_or_init(|| http_client(&self.route, reuse)).clone()
    }

    async fn send_http(&self, request: &Outgoing) -> Result<http::Response<Body>, NetError> {
        let client = self.client(self.may_reuse(request))?;
        let first = async { (execute(&client, request).await, CONNECTED.with(Cell::get)) };
        let outcome = match CONNECTED.scope(Cell::new(false), first).await {
            (Err(error), false) if !error.is_connect() && self.may_resend(request, &error) => {
                execute(&self.client(false)?, request).await
            }
            (outcome, _) => outcome,
        };
        let response = outcome.map_err(|error| {
            let connecting = error.is_connect();
            self.route.explain(&error.without_url(), connecting)
        })?;
        if self.route.proxy.is_some() && response.status() == 407 {
            let refusal = io::Error::other("proxy authorization required");
            return Err(self.route.explain(&refusal, true));
        }
        let response = http::Response::from(response);
        Ok(response.map(|body| {
            body.map_err(|error| error.without_url().into())
                .boxed_unsync()
        }))
    }

    async fn send_grpc(&self, request: &Outgoing) -> Result<http::Response<Body>, NetError> {
        // One that is not used closes, so that idle ones never outnumber the calls in flight.
        let mut idle = lock(&self.idle_channels)
            .pop()
            .filter(|_| self.may_reuse(request));
        let (channel, response) = loop {
            let reused = idle.is_some();
            let channel = idle.take().map_or_else(|| grpc_channel(&self.route), Ok)?;
            match channel.clone().oneshot(grpc_request(request)?).await {
                Ok(response) => break (channel, response),
                Err(error) if reused && self.may_resend(request, &error) => {}
                Err(error) => return Err(self.route.explain(&error, false)),
            }
        };
        let idle_channels = Arc::clone(&self.idle_channels);
        let mut lent = Some(channel);
        let give_back = stream::poll_fn(move |_| {
            let mut idle = lock(&idle_channels);
            if idle.len() < MOST_IDLE {
                idle.extend(lent.take());
            }
            Poll::Ready(None)
        });
        Ok(response.map(|body| {
            let frames = BodyStream::new(body.map_err(BoxError::from));
            StreamBody::new(stream::StreamExt::chain(frames, give_back)).boxed_unsync()
        }))
    }
}

fn note_connection<T>(connection: T) -> T {
    // A connection that lost the race against an idle one is finished in another task.
    CONNECTED.try_with(|connected| connected.set(true)).ok();
    connection
}

fn http_client(route: &Route, reuse: bool) -> Result<reqwest::Client, NetError> {
    let unusable = |error: reqwest::Error| {
        let (place, cause) = (route.describe(), dial::root_cause(&error));
        NetError::local(format!("cannot set up a client for {place}: {cause}"))
    };
    let mut builder = reqwest::Client::builder()
        .tls_backend_preconfigured(route.tls(&["h2", "http/1.1"])?)
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(route.connect_timeout)
        .pool_idle_timeout(IDLE_TIMEOUT)
        .pool_max_idle_per_host(if reuse { MOST_IDLE } else { 0 })
        .http2_initial_stream_window_size(STREAM_WINDOW)
        .http2_initial_connection_window_size(CONNECTION_WINDOW)
        .connector_layer(MapResponseLayer::new(note_connection))
        .no_proxy();
    if let Some(intercept) = &route.proxy {
        let mut proxy = reqwest::Proxy::all(intercept.uri().to_string()).map_err(unusable)?;
        if let Some(credentials) = intercept.basic_auth() {
            proxy = proxy.custom_http_auth(credentials.clone());
        }
        builder = builder.proxy(proxy);
    }
    builder.build().map_err(unusable)
}

async fn execute(
    client: &reqwest::Client,
    request: &Outgoing,
) -> reqwest::Result<reqwest::Response> {
    let mut built = reqwest::Request::new(request.method.clone(), request.url.clone());
    *built.headers_mut() = request.headers.clone();
    *built.body_mut() = Some(request.body.clone().into());
    client.execute(built).await
}

fn grpc_channel(route: &Route) -> Result<Channel, NetError> {
    let endpoint = Endpoint::from_shared(route.origin.to_string())
        .map_err(|error| NetError::local(format!("cannot use {}: {error}", route.origin)))?
        .initial_stream_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW);
    let route = route.clone();
    let connector = tower::service_fn(move |_| {
        let route = route.clone();
        async move {
            route
                .open(&["h2"])
                .await
                .map(|(socket, _)| TokioIo::new(socket))
        }
    });
    Ok(endpoint.connect_with_connector_lazy(connector))
}

fn grpc_request(request: &Outgoing) -> Result<http::Request<tonic::body::Body>, NetError> {
    let mut built = http::Request::post(request.url.as_str())
        .body(tonic::body::Body::new(Full::new(request.body.clone())))
        .map_err(|error| NetError::local(format!("cannot build the gRPC request: {error}")))?;
    *built.headers_mut() = request.headers.clone();
    Ok(built)
}

/// The connection ended before any answer began.
fn was_dropped(error: &(dyn Error + 'static)) -> bool {
    use io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    let hung_up = |error: &io::Error| {
        matches!(
            error.kind(),
            BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof
        )
    };
    let mut under_h2 = causes_of_type(error).filter_map(h2::Error::get_io);
    was_not_processed(error)
        || causes_of_type(error).any(hyper::Error::is_incomplete_message)
        || causes_of_type(error).any(hung_up)
        || under_h2.any(hung_up)
}

/// The request never left, or an HTTP/2 peer said that it had not begun on it.
fn was_not_processed(error: &(dyn Error + 'static)) -> bool {
    let unsent = |error: &hyper::Error| error.is_canceled() || error.is_closed();
    let turned_away = |error: &h2::Error| {
        error.is_remote()
            && (error.is_go_away() || error.reason() == Some(h2::Reason::REFUSED_STREAM))
    };
    causes_of_type(error).any(unsent) || causes_of_type(error).any(turned_away)
}
