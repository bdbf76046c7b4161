//! Probes a connection for the A2A checks, and upgrades one to a WebSocket for AAEP.

use bytes::Bytes;
use http_body_util::Empty;
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use rustls::ProtocolVersion;
use url::{Position, Url};

use super::{HttpRequest, Identity, Net, NetError, dial::BoxError, response};
use crate::engine::{Headers, Wire, spawn};

const HTTP_PROTOCOLS: &[&str] = &["h2", "http/1.1"];

impl Net {
    /// Opens a connection and closes it, to learn whether anything is there.
    pub async fn reach(&self, url: &Url, wire: Wire) -> Result<(), NetError> {
        let route = self.route(Identity::Primary, url);
        match wire {
            Wire::Grpc => route.open(&["h2"]).await.map(drop),
            // A proxy for plain HTTP takes whole requests, and need not open tunnels.
            _ if route.proxy.is_some() && url.scheme() == "http" => Ok(()),
            _ => route.open(HTTP_PROTOCOLS).await.map(drop),
        }
    }

    /// The newest version of TLS that both ends speak, from one handshake.
    pub async fn tls_version(&self, url: &Url) -> Result<ProtocolVersion, NetError> {
        let (_, version) = self
            .route(Identity::Primary, url)
            .open(HTTP_PROTOCOLS)
            .await?;
        version.ok_or_else(|| NetError::local(format!("{url} is not an https:// URL")))
    }

    /// Sends a request with `Upgrade` headers over HTTP/1.1. Gives the answer's status and headers
    /// and, after a 101, the connection.
    pub async fn upgrade(
        &self,
        request: HttpRequest,
    ) -> Result<(u16, Headers, Option<TokioIo<Upgraded>>), NetError> {
        let (credentials, _) = self.credentials(&request).await?;
        let outgoing = request.outgoing(&credentials, None)?;
        let recorder = self.recorder();
        recorder.request(request.wire, &request.label, &request.shown(&credentials));
        let route = self.route(request.identity, &request.url);
        let (socket, _) = route.open(&["http/1.1"]).await?;
        let handshake = async {
            let url = &outgoing.url;
            let mut built = http::Request::builder()
                .method(&outgoing.method)
                .uri(&url[Position::BeforePath..])
                .header("host", &url[Position::BeforeHost..Position::AfterPort])
                .body(Empty::<Bytes>::new())?;
            built.headers_mut().extend(outgoing.headers.clone());
            let (mut sender, connection) =
                hyper::client::conn::http1::handshake(TokioIo::new(socket)).await?;
            spawn(connection.with_upgrades());
            let answer = sender.send_request(built).await?;
            let (status, headers) = (
                answer.status().as_u16(),
                response::header_list(answer.headers()),
            );
            recorder.head(status, &headers);
            let upgraded = match status {
                101 => Some(TokioIo::new(hyper::upgrade::on(answer).await?)),
                _ => None,
            };
            Ok::<_, BoxError>((status, headers, upgraded))
        };
        match tokio::time::timeout(self.timeout(), handshake).await {
            Ok(outcome) => outcome.map_err(|error| route.explain(&*error, false)),
            Err(_) => Err(NetError::no_answer(self.timeout())),
        }
    }
}
