//! Tells `client` where credentials may go: the host that the user named, and those approved.

use url::{Host, Url};

use crate::engine::Fatal;

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

struct Approval {
    host: String,
    /// It was written `*.host`.
    subdomains: bool,
    port: Option<u16>,
    /// It was written `http://host`.
    plain: bool,
}

impl Approval {
    fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let (scheme, rest) = text.split_once("://").unwrap_or(("", text));
        let name = rest.strip_prefix("*.").unwrap_or(rest);
        // Under a scheme with no default port, the parser keeps a written 80 or 443.
        let port = Url::parse(&format!("any://{name}")).ok()?.port();
        let host = Url::parse(&format!("http://{name}"))
            .ok()?
            .host_str()?
            .to_owned();
        (!host.contains(['*', ','])).then_some(Self {
            host,
            subdomains: name != rest,
            port,
            plain: scheme.eq_ignore_ascii_case("http"),
        })
    }

    fn covers(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default();
        let named = match host.strip_suffix(&self.host) {
            Some(below) if self.subdomains => below.ends_with('.'),
            below => below == Some(""),
        };
        named && (self.port.is_none() || self.port == url.port_or_known_default())
    }
}

pub struct Trust {
    home: Url,
    approvals: Vec<Approval>,
}

impl Trust {
    pub fn new(home: &Url, approved: &[String]) -> Result<Self, Fatal> {
        let parse = |text: &String| {
            Approval::parse(text).ok_or_else(|| {
                Fatal::new(format!(
                    "--trust-host {text:?} is not a host; write `api.example.com`, \
                     `api.example.com:8443` or `*.example.com`"
                ))
            })
        };
        Ok(Self {
            home: home.clone(),
            approvals: approved.iter().map(parse).collect::<Result<_, _>>()?,
        })
    }

    /// None if credentials may go to this URL, and otherwise the flag that would let them.
    pub fn missing_approval(&self, url: &Url) -> Option<String> {
        let host = url.host_str().unwrap_or_default();
        let mut approvals = self.approvals.iter().filter(|each| each.covers(url));
        // Someone who named an encrypted address did not mean a secret to travel in the clear.
        if self.home.scheme() == "https" && url.scheme() != "https" {
            let approved = approvals.any(|approval| approval.plain);
            return (!approved).then(|| format!("--trust-host http://{host}"));
        }
        let approved = self.is_home(url) || approvals.next().is_some();
        (!approved).then(|| format!("--trust-host {host}"))
    }

    fn is_home(&self, url: &Url) -> bool {
        let this_machine = |url: &Url| {
            matches!(
                url.host_str(),
                Some("localhost" | "127.0.0.1" | "[::1]" | "0.0.0.0")
            )
        };
        let same_port = url.port_or_known_default() == self.home.port_or_known_default();
        url.host() == self.home.host()
            || (this_machine(url) && this_machine(&self.home) && same_port)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(home: &str, approved: &str, url: &str) -> bool {
        let approved: Vec<_> = approved.split_whitespace().map(String::from).collect();
        let trust = Trust::new(&home.parse().unwrap(), &approved).unwrap();
        trust.missing_approval(&url.parse().unwrap()).is_none()
    }

    #[test]
    fn credentials_go_to_the_named_host_and_approved_ones() {
        for (approved, url, allowed) in [
            ("", "https://A.test:50051/x", true),
            ("", "https://b.test", false),
            ("", "https://sub.a.test", false),
            ("", "https://a.test.b.test", false),
            ("", "https://a.test@b.test", false),
            ("", "http://a.test", false),
            ("a.test", "http://a.test", false),
            ("http://a.test", "http://a.test", true),
            ("B.test", "https://b.test:1", true),
            ("b.test", "https://ab.test", false),
            ("b.test:443", "https://b.test", true),
            ("b.test:80", "https://b.test", false),
            ("https://b.test/path", "https://b.test", true),
            ("*.b.test", "https://x.y.b.test", true),
            ("*.b.test", "https://xb.test", false),
        ] {
            let verdict = allows("https://a.test", approved, url);
            assert_eq!(verdict, allowed, "{approved} {url}");
        }
    }

    #[test]
    fn another_name_for_this_machine_counts_only_on_the_same_port() {
        assert!(allows("http://localhost:9", "", "http://127.0.0.1:9"));
        assert!(!allows("http://localhost:9", "", "http://127.0.0.1:8"));
        assert!(!allows("http://localhost:9", "", "http://127.0.0.2:9"));
    }

    #[test]
    fn approving_everything_is_refused() {
        let home = "https://a.test".parse().unwrap();
        for text in ["*", "", "a b"] {
            assert!(Trust::new(&home, &[text.into()]).is_err(), "{text}");
        }
    }
}
