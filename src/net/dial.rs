//! Opens connections for `transport` and `socket`, directly or through the proxy that the
//! environment names, and says why one failed.

use std::{env, error::Error, io, iter, sync::Arc, time::Duration};

use http::Uri;
use hyper_util::{
    client::{
        legacy::connect::proxy::Tunnel,
        proxy::matcher::{Intercept, Matcher},
    },
    rt::TokioIo,
};
use rustls::{CertificateError, ClientConfig, ProtocolVersion, pki_types::ServerName};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpStream,
};
use tokio_rustls::TlsConnector;
use tower::ServiceExt;
use url::Url;

use super::{
    NetError, NetErrorKind, descriptors, is_loopback,
    tls::{Authorities, CertResolver},
};

pub type BoxError = Box<dyn Error + Send + Sync>;

pub trait Socket: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Socket for T {}

/// A connection, and its version of TLS if it has one.
pub type Opened = (Box<dyn Socket>, Option<ProtocolVersion>);

/// The way to one origin.
#[derive(Clone)]
pub struct Route {
    pub origin: Url,
    pub proxy: Option<Intercept>,
    pub authorities: Arc<Authorities>,
    pub resolver: Arc<CertResolver>,
    pub connect_timeout: Duration,
}

/// A proxy on another machine cannot reach this one's loopback, whatever `NO_PROXY` omits.
pub fn proxy_for(proxies: &Matcher, origin: &Url) -> Option<Intercept> {
    let proxy = proxies.intercept(&origin.as_str().parse().ok()?)?;
    let nearby = Url::parse(&proxy.uri().to_string()).is_ok_and(|url| is_loopback(&url));
    let exempt = env::var("NO_PROXY").or_else(|_| env::var("no_proxy"));
    let is_exempt = exempt.is_ok_and(|list| is_exempt(&list, origin));
    (!is_exempt && (nearby || !is_loopback(origin))).then_some(proxy)
}

/// Reads the forms of `NO_PROXY` that the matcher does not: `*` for addresses too, a port,
/// `*.domain`, brackets, and spaces between entries.
fn is_exempt(list: &str, origin: &Url) -> bool {
    let mut entries = list.split([',', ' ', '\t']).filter(|it| !it.is_empty());
    entries.any(|entry| {
        let with_port = entry.rsplit_once(':');
        let with_port = with_port.filter(|(host, _)| host.ends_with(']') || !host.contains(':'));
        let (host, port) = with_port.map_or((entry, None), |(host, port)| (host, Some(port)));
        let bare = host.trim_start_matches('*').trim_matches(['[', ']']);
        let others = Matcher::builder().all("http://proxy.invalid");
        let others = others.no(bare.to_ascii_lowercase()).build();
        let is_named = |uri: Uri| others.intercept(&uri).is_none();
        port.is_none_or(|port| port.parse().ok() == origin.port_or_known_default())
            && (host == "*" || origin.as_str().parse().is_ok_and(is_named))
    })
}

impl Route {
    pub fn tls(&self, protocols: &[&str]) -> Result<ClientConfig, NetError> {
        self.authorities
            .config(Arc::clone(&self.resolver), protocols)
    }

    /// A connection to the origin, under TLS if its scheme says so.
    pub async fn open(&self, protocols: &[&str]) -> Result<Opened, NetError> {
        let opening = async {
            let origin: Uri = self.origin.as_str().parse()?;
            let socket = match &self.proxy {
                Some(proxy) => self.tunnel(proxy, &origin).await?,
                None => connect(&origin).await?,
            };
            secure(socket, &origin, self.tls(protocols)?).await
        };
        match tokio::time::timeout(self.connect_timeout, opening).await {
            Ok(opened) => opened.map_err(|error| self.explain(&*error, true)),
            Err(_) => Err(self.explain(&io::Error::from(io::ErrorKind::TimedOut), true)),
        }
    }

    async fn tunnel(&self, proxy: &Intercept, origin: &Uri) -> Result<Box<dyn Socket>, BoxError> {
        let config = self.authorities.config(CertResolver::new(None), &[])?;
        let to_proxy = tower::service_fn(move |proxy: Uri| {
            let config = config.clone();
            async move {
                let (socket, _) = secure(connect(&proxy).await?, &proxy, config).await?;
                Ok::<_, BoxError>(TokioIo::new(socket))
            }
        });
        let mut tunnel = Tunnel::new(proxy.uri().clone(), to_proxy);
        if let Some(credentials) = proxy.basic_auth() {
            tunnel = tunnel.with_auth(credentials.clone());
        }
        let (host, port) = (origin.host().unwrap_or_default(), port(origin));
        let opening: futures_util::future::BoxFuture<'_, _> =
            Box::pin(tunnel.oneshot(format!("http://{host}:{port}").parse()?));
        Ok(opening.await?.into_inner())
    }

    /// The origin, and the proxy if there is one.
    pub fn describe(&self) -> String {
        let origin = self.origin.origin().ascii_serialization();
        match &self.proxy {
            Some(proxy) => format!(
                "{origin} through the proxy {} (set by {}_PROXY or ALL_PROXY; NO_PROXY exempts a host)",
                proxy.uri(),
                self.origin.scheme().to_uppercase()
            ),
            None => origin,
        }
    }

    /// Turns a library's error into one that names the cause and what helps.
    pub fn explain(&self, error: &(dyn Error + 'static), connecting: bool) -> NetError {
        if let Some(ours) = causes_of_type::<NetError>(error).next() {
            return ours.clone();
        }
        if causes_of_type(error).any(descriptors::is_shortage) {
            return descriptors::shortage();
        }
        let (place, cause) = (self.describe(), root_cause(error));
        let nobody_there = |error: &io::Error| error.kind() == io::ErrorKind::ConnectionRefused;
        let refused = self.resolver.seems_refused() && !causes_of_type(error).any(nobody_there);
        let tls = |message: String| NetError::new(NetErrorKind::Tls, message);
        match causes_of_type(error).next() {
            Some(rustls::Error::InvalidCertificate(fault)) => {
                let help = match fault {
                    CertificateError::UnknownIssuer
                    | CertificateError::BadSignature
                    | CertificateError::Other(_) => {
                        "; if a private authority signed it, name that one's certificate with --ca-cert"
                    }
                    _ => "",
                };
                tls(format!(
                    "the TLS certificate of {place} is not trusted ({fault}){help}"
                ))
            }
            Some(rustls::Error::InvalidMessage(_)) => NetError::broken(format!(
                "{place} does not speak TLS; if it serves plain text, its URL must begin with http://"
            )),
            _ if refused && !self.resolver.has_certificate() => tls(format!(
                "{place} asked for a TLS client certificate and refused to go on without one \
                 ({cause}); give it with --client-cert and --client-key"
            )),
            _ if refused => tls(format!(
                "{place} ended the connection after it was shown the TLS client certificate ({cause}); check that it trusts that one"
            )),
            Some(_) => tls(format!("TLS with {place} failed: {cause}")),
            None if connecting => NetError::new(
                NetErrorKind::Connect,
                format!("cannot connect to {place}: {cause}"),
            ),
            None => NetError::broken(format!(
                "the connection to {place} ended without an answer: {cause}"
            )),
        }
    }
}

/// The error and those beneath it, including the ones that `io::Error` hides from `source`.
fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    iter::successors(Some(error), |&error| {
        match error.downcast_ref().and_then(io::Error::get_ref) {
            Some(inner) => Some(inner as &(dyn Error + 'static)),
            None => error.source(),
        }
    })
}

pub fn causes_of_type<'a, T: Error + 'static>(
    error: &'a (dyn Error + 'static),
) -> impl Iterator<Item = &'a T> {
    causes(error).filter_map(|cause| cause.downcast_ref())
}

pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    causes(error).last().unwrap_or(error).to_string()
}

fn bare_host(uri: &Uri) -> &str {
    uri.host().unwrap_or_default().trim_matches(['[', ']'])
}

fn is_https(uri: &Uri) -> bool {
    uri.scheme_str() == Some("https")
}

fn port(uri: &Uri) -> u16 {
    uri.port_u16()
        .unwrap_or(if is_https(uri) { 443 } else { 80 })
}

async fn connect(uri: &Uri) -> Result<Box<dyn Socket>, BoxError> {
    let socket = TcpStream::connect((bare_host(uri), port(uri))).await?;
    socket.set_nodelay(true)?;
    Ok(Box::new(socket))
}

async fn secure(
    socket: Box<dyn Socket>,
    uri: &Uri,
    config: ClientConfig,
) -> Result<Opened, BoxError> {
    if !is_https(uri) {
        return Ok((socket, None));
    }
    let name = ServerName::try_from(bare_host(uri).to_owned())?;
    let connector = TlsConnector::from(Arc::new(config));
    let secured = connector.connect(name, socket).await?;
    let version = secured.get_ref().1.protocol_version();
    Ok((Box::new(secured), version))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_takes_wildcards_and_ports() {
        for (list, url, exempt) in [
            ("*", "http://10.0.0.1", true),
            ("a.test, *", "https://b.test", true),
            ("a.test:8443", "https://x.a.test:8443", true),
            ("a.test:443", "https://a.test", true),
            ("a.test:443", "https://a.test:8443", false),
            ("b.test *.A.test", "https://x.a.test", true),
            ("*.a.test", "https://xa.test", false),
            ("10.0.0.1:80", "http://10.0.0.1", true),
            ("[fd00::1]:80", "http://[fd00::1]", true),
            ("fd00::80", "http://[fd00::1]", false),
            ("", "http://a.test", false),
        ] {
            assert_eq!(
                is_exempt(list, &url.parse().unwrap()),
                exempt,
                "{list} {url}"
            );
        }
    }
}
