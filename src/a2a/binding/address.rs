//! Where an interface listens, from the ways in which cards and users write that. Used by
//! discovery.

use url::Url;

use crate::a2a::model::Binding;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    /// Always `http` or `https`. For gRPC it has no path.
    pub url: Url,
    /// A gRPC address with no scheme. The URL says `https`, and the server may prove otherwise.
    pub tls_unknown: bool,
}

impl Address {
    /// What is missing from an HTTP address, such as its scheme or its host, comes from `base`.
    pub fn parse(binding: Binding, text: &str, base: &Url) -> Option<Self> {
        let text = text.trim();
        let (scheme, rest) = text.split_once("://").unwrap_or(("", text));
        let under = |scheme: &str, rest: &str| Url::parse(&format!("{scheme}://{rest}")).ok();
        let grpc = binding == Binding::Grpc;
        let (url, tls_unknown) = match (&*scheme.to_ascii_lowercase(), grpc) {
            ("http" | "https", _) => (Url::parse(text).ok(), false),
            ("", _) if text.starts_with('/') => (base.join(text).ok(), false),
            ("", false) => (under(base.scheme(), rest), false),
            ("grpcs", true) => (under("https", rest), false),
            ("" | "grpc", true) => (under("https", rest), true),
            // As in `dns:///host:port`, where the name server comes before the last slash.
            ("dns", true) => (under("https", rest.rsplit('/').next()?), true),
            _ => return None,
        };
        let mut url = url?;
        url.set_username("").and(url.set_password(None)).ok()?;
        url.set_fragment(None);
        if grpc {
            url.set_path("/");
            url.set_query(None);
        }
        Some(Self { url, tls_unknown })
    }

    /// The same host and port, without TLS.
    pub fn plain(&self) -> Url {
        let mut url = self.url.clone();
        let port = url.port_or_known_default();
        // Neither can fail between two schemes that have hosts.
        url.set_scheme("http").and(url.set_port(port)).ok();
        url
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(binding: Binding, text: &str) -> Option<(String, bool)> {
        let base = "http://card.test:8/.well-known/agent-card.json"
            .parse()
            .unwrap();
        Address::parse(binding, text, &base).map(|it| (it.url.into(), it.tls_unknown))
    }

    #[test]
    fn a_grpc_address_may_have_a_scheme_or_none() {
        for (text, url, tls_unknown) in [
            ("https://a.test/a2a/grpc", "https://a.test/", false),
            ("HTTP://a.test:5", "http://a.test:5/", false),
            ("a.test:5", "https://a.test:5/", true),
            ("[::1]:5", "https://[::1]:5/", true),
            ("dns:///a.test:5", "https://a.test:5/", true),
            ("grpcs://a.test:5", "https://a.test:5/", false),
        ] {
            assert_eq!(parse(Binding::Grpc, text), Some((url.into(), tls_unknown)));
        }
    }

    #[test]
    fn an_http_address_keeps_its_path_and_query() {
        for (text, url) in [
            ("https://a.test/rpc?v=1#top", "https://a.test/rpc?v=1"),
            ("/rpc/", "http://card.test:8/rpc/"),
            ("a.test:5/rpc", "http://a.test:5/rpc"),
        ] {
            assert_eq!(parse(Binding::JsonRpc, text), Some((url.into(), false)));
        }
        for text in ["", "ws://a.test", "file:///a", "not a url"] {
            assert_eq!(parse(Binding::JsonRpc, text), None, "{text}");
        }
    }
}
